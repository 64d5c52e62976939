//! History and metrics, read through the command line and `/metrics`.

use std::{fs, process::Stdio};

use nodewise_tests::{AgentStream, Aggregator, FakeApi, PATIENCE, eventually, nodewise, nodewise_command, text};

const NONE: &[&str] = &[];

#[test]
fn a_restart_neither_clears_nor_reopens_what_has_not_been_checked_again() {
    let api = FakeApi::with_nodes(&["a", "b"]);
    let mut aggregator = Aggregator::start(&api, &[]);
    let b = AgentStream::of_node(&api, &aggregator, "b");
    b.report_invalid("b", &["/stays", "/goes"]);
    eventually(PATIENCE, "both findings", || aggregator.metric("nodewise_history_entries_total") >= 2.0);
    aggregator.wait_for_file_history(&["opened /goes", "opened /stays"]);

    aggregator.restart();
    // This entry shows that history has looked at a view without the other node's report.
    let a = AgentStream::of_node(&api, &aggregator, "a");
    a.report_invalid("a", &["/new"]);
    aggregator.wait_for_file_history(&["opened /goes", "opened /stays", "opened /new"]);
    let b = AgentStream::of_node(&api, &aggregator, "b");
    b.report_invalid("b", &["/stays"]);
    aggregator.wait_for_file_history(&["opened /goes", "opened /stays", "opened /new", "cleared /goes"]);

    let server = format!("http://{}", aggregator.query);
    let table = nodewise(&["history", "--server", &server, "--node", "b", "--kind", "cleared"]).text();
    let row: Vec<&str> = table.lines().nth(1).unwrap().split_whitespace().skip(1).take(6).collect();
    assert_eq!(row, ["cleared", "static-pod-invalid", "File", "/goes", "Cleared", "after"], "{table}");
    assert!(table.contains("History goes back to") && !table.contains("/stays"), "{table}");
}

#[test]
fn a_node_or_an_id_that_nothing_knows_gets_a_note_and_one_that_is_gone_does_not() {
    let api = FakeApi::with_nodes(&["quiet", "worker"]);
    let aggregator = Aggregator::start(&api, &[]);
    let stream = AgentStream::settled(&api, &aggregator, "worker");
    stream.report_invalid("worker", &["/broken"]);
    aggregator.wait_for_file_history(&["opened /broken"]);
    let listed = aggregator.ask(&["history", "--rule=static-pod-invalid", "-o", "json"]).json();
    let id = text(&listed["entries"][0]["finding"]["id"]);
    let note = |filter: &[&str]| {
        let answer = aggregator.ask(&[&["history", "--kind=decision"], filter].concat());
        assert!(answer.succeeded(), "{answer}");
        answer.stderr
    };
    assert!(note(&["--node=wroker"]).contains(r#"has a node named "wroker"; did you mean "worker"?"#));
    assert!(note(&[&format!("{id}x")]).contains(&format!(r#"did you mean "{id}"?"#)));

    drop(stream);
    api.delete("Node", "", "worker");
    eventually(PATIENCE, "the node to go", || aggregator.ask(&["findings", "--node=worker"]).code == Some(2));
    assert_eq!([note(&["--node=quiet"]), note(&["--node=worker"]), note(&[id])], ["", "", ""]);
}

#[test]
fn following_prints_each_entry_once_through_a_restart_and_a_new_store() {
    let api = FakeApi::with_nodes(&["a"]);
    let mut aggregator = Aggregator::start(&api, &[]);
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut follow = nodewise_command();
    follow.args(["history", "--follow", "--kind", "opened", "--server", &format!("http://{}", aggregator.query)]);
    let mut follower = KillOnDrop(follow.stdout(output.reopen().unwrap()).stderr(Stdio::null()).spawn().unwrap());
    let printed = || fs::read_to_string(&output).unwrap();

    for path in ["/first", "/second", "/third"] {
        if path != "/first" {
            aggregator.process.kill();
            if path == "/third" {
                fs::remove_file(&aggregator.store).unwrap();
            }
            aggregator.restart();
        }
        let stream = AgentStream::of_node(&api, &aggregator, "a");
        stream.report_invalid("a", &[path]);
        eventually(PATIENCE, path, || printed().contains(path));
    }
    assert_eq!(printed().matches("The kubelet refuses").count(), 3, "{}", printed());
    assert_eq!(follower.0.try_wait().unwrap(), None);
}

#[test]
fn a_series_goes_with_its_finding_and_the_probes_outlast_the_api_server() {
    let api = FakeApi::with_nodes(&["a"]);
    let aggregator = Aggregator::start(&api, &[]);
    let series = r#"nodewise_findings{rule="static-pod-invalid",severity="warning"}"#;
    let stream = AgentStream::of_node(&api, &aggregator, "a");
    stream.report_invalid("a", &["/one", "/two"]);
    eventually(PATIENCE, "the series", || aggregator.http_get("/metrics").1.contains(&format!("{series} 2\n")));
    stream.report_invalid("a", NONE);
    eventually(PATIENCE, "the series to go", || !aggregator.http_get("/metrics").1.contains(series));
    assert_eq!((aggregator.metric("nodewise_reports_total"), aggregator.metric("nodewise_agent_streams")), (2.0, 1.0));

    drop(stream);
    eventually(PATIENCE, "the stream to be counted out", || aggregator.metric("nodewise_agent_streams") == 0.0);
    api.stop();
    assert_eq!(["/healthz", "/readyz"].map(|probe| aggregator.http_get(probe).0), [200, 200]);
}

struct KillOnDrop(std::process::Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
