use super::*;

#[test]
fn a_finding_opens_changes_and_clears_but_new_evidence_is_no_entry() {
    let (folder, mut world) = (TempDir::new().unwrap(), world(&["a", "b"]));
    let mut run = Run::open(&folder).unwrap();
    let steps: [(&str, &[(&str, &str)]); 6] = [
        ("a", &[("x", "warning")]),
        ("a", &[("x", "warning"), ("x", "warning")]),
        ("b", &[("x", "critical")]),
        ("b", &[]),
        ("a", &[]),
        ("a", &[]),
    ];
    for (hour, (node, causes)) in (0..).zip(steps) {
        report(&mut world, node, causes);
        run.see(&world, hours(hour));
    }
    let expected = [
        "opened: Found x.",
        "changed: From warning to critical. Now also on b.",
        "changed: From critical to warning. No longer on b.",
        "cleared: Cleared after 4h.",
    ];
    assert_eq!(run.lines(), expected);
}

#[test]
fn after_a_restart_a_finding_is_unknown_until_each_of_its_nodes_is_checked() {
    let (folder, mut before) = (TempDir::new().unwrap(), world(&["a", "b", "c"]));
    report(&mut before, "a", &[("x", "warning")]);
    report(&mut before, "b", &[("x", "critical")]);
    report(&mut before, "c", &[("y", "info")]);
    Run::open(&folder).unwrap().see(&before, START);

    let (mut run, mut after) = (Run::open(&folder).unwrap(), world(&["a", "b", "c"]));
    run.writer.record(&run.engine.view(), hours(1)).unwrap();
    run.see(&after, hours(1));
    for (node, causes) in [("a", [("x", "warning")]), ("b", [("x", "critical")])] {
        report(&mut after, node, &causes);
        run.see(&after, hours(1));
    }
    assert_eq!(run.lines(), ["opened: Found x.", "opened: Found y."]);

    after.cluster.remove(Kind::Node, "", "c");
    run.see(&after, hours(2));
    assert_eq!(run.lines()[2..], ["cleared: Cleared after 2h."]);
}

#[test]
fn a_decision_keeps_the_findings_that_were_open_and_outlives_its_event() {
    let (folder, mut cluster) = (TempDir::new().unwrap(), world(&["a", "b"]));
    let mut run = Run::open(&folder).unwrap();
    report(&mut cluster, "a", &[("then", "warning")]);
    run.see(&cluster, START);
    report(&mut cluster, "a", &[("later", "warning")]);
    remove_node_event(&mut cluster, "a", hours(1));
    remove_node_event(&mut cluster, "b", hours(-1));
    run.see(&cluster, hours(2));
    drop(run);

    let mut run = Run::open(&folder).unwrap();
    run.see(&cluster, hours(3));
    run.see(&world(&[]), hours(4));
    let [before_history, within] = &run.past().decisions.to_vec()[..] else { panic!("each is kept once") };
    assert!(before_history.findings_are_current && !within.findings_are_current);
    let subjects: Vec<_> = within.findings.iter().flat_map(|finding| &finding.subject).collect();
    assert_eq!(subjects, [&Subject::new("Pod", "shop", "then")]);
    assert_eq!(run.lines().iter().filter(|line| line.starts_with("decision")).count(), 2);
}

#[test]
fn a_credential_that_an_earlier_release_stored_is_not_served() {
    let folder = TempDir::new().unwrap();
    drop(Run::open(&folder).unwrap());
    let message = "refused: password=hunter2".into();
    let stored = Decision { id: "old".into(), time: Some(to_proto(START)), message, ..Decision::default() };
    let connection = rusqlite::Connection::open(options(&folder).store).unwrap();
    crate::history::decisions::save(&connection, START, &stored).unwrap();
    crate::history::decisions::log(&connection, START, &stored).unwrap();
    drop(connection);

    let run = Run::open(&folder).unwrap();
    assert_eq!(run.past().decisions[0].message, "refused: password=[redacted]");
    let entries = format!("{:?}", run.list(ListHistoryRequest::default()));
    assert!(entries.contains("password=[redacted]") && !entries.contains("hunter2"), "{entries}");
}

#[test]
fn requests_are_recorded_when_they_change() {
    let (folder, mut world) = (TempDir::new().unwrap(), world(&[]));
    for (hour, cpu) in (0..).zip(["100m", "0.1", "250m"]) {
        request_cpu(&mut world, cpu);
        Run::open(&folder).unwrap().see(&world, hours(hour));
    }
    let run = Run::open(&folder).unwrap();
    let recorded: Vec<_> = run.past().daemon_set_requests.iter().map(|then| (then.time, then.cpu_millis)).collect();
    assert_eq!(recorded, [(Some(to_proto(START)), 100), (Some(to_proto(hours(2))), 250)]);
    assert_eq!(run.lines()[1], "requests: Each pod requests 250m CPU and 0 B, instead of 100m CPU and 0 B.");
}

#[test]
fn a_shutdown_is_kept_once_at_its_highest_revision() {
    let folder = TempDir::new().unwrap();
    let mut run = Run::open(&folder).unwrap();
    for revision in [2, 3, 3, 1] {
        run.save(shutdown("a", "second", revision, hours(1)), hours(1));
    }
    run.save(shutdown("a", "first", 1, START), hours(2));
    let expected = [shutdown("a", "first", 1, START), shutdown("a", "second", 3, hours(1))];
    assert_eq!(run.past().shutdowns.named("a").unwrap(), &expected);
    assert_eq!(run.lines().len(), 2);
    drop(run);
    assert_eq!(Run::open(&folder).unwrap().past().shutdowns.named("a").unwrap(), &expected);
}
