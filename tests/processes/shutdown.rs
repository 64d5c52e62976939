//! The witness on a copied tree, where there is no logind and a boot is a new boot ID.

use std::fs;

use nodewise_tests::{Agent, Aggregator, FakeApi, PATIENCE, Process, eventually, nodewise, nodewise_command};
use serde_json::Value;

const STATE_FILE: &str = "host/var/lib/kubelet/graceful_node_shutdown_state";

/// Kills the agent once it has noted its boot, lets `meanwhile` play the kubelet, and starts it in the next boot.
fn reboot(agent: &mut Agent, from: &str, to: &str, meanwhile: impl FnOnce(&Agent)) {
    // A note has its boot ID as field 2.
    let note = format!("\x12{}{from}", from.len() as u8 as char);
    eventually(PATIENCE, "the note of this boot", || {
        fs::read(agent.path("state/shutdowns.v1.spool"))
            .is_ok_and(|spool| String::from_utf8_lossy(&spool).contains(&note))
    });
    agent.process().kill();
    meanwhile(agent);
    agent.write("host/proc/sys/kernel/random/boot_id", to);
    agent.restart();
}

fn completion(aggregator: &Aggregator, boot: &str) -> Value {
    aggregator.wait_for_answer(&["shutdown", "verify", "a", "--boot-id", boot], "the record", |answer| {
        (answer["complete"] == true).then(|| answer["checks"][3].clone())
    })
}

#[test]
fn after_a_boot_the_kubelets_state_file_counts_only_if_it_is_new() {
    let api = FakeApi::with_nodes(&["a"]);
    let aggregator = Aggregator::start(&api, &[]);
    let mut agent = Agent::start(&api, aggregator.ingest, "a");
    let state =
        |start: &str, end: &str| format!(r#"{{"startTime": "{start}T00:00:00Z", "endTime": "{end}T00:00:09Z"}}"#);

    reboot(&mut agent, "boot-of-a", "second", |agent| agent.write(STATE_FILE, state("2026-06-01", "2026-06-01")));
    assert_eq!(completion(&aggregator, "boot-of-a")["verdict"], "passed");

    reboot(&mut agent, "second", "third", |_| {});
    assert!(completion(&aggregator, "second")["violations"][0].as_str().unwrap().contains("no graceful shutdown"));

    reboot(&mut agent, "third", "fourth", |agent| agent.write(STATE_FILE, state("2026-06-02", "0001-01-01")));
    assert!(
        completion(&aggregator, "third")["violations"][0].as_str().unwrap().contains("before the kubelet finished")
    );
}

#[test]
fn wait_outlasts_the_aggregator_and_gives_up_at_its_timeout() {
    let api = FakeApi::with_nodes(&["a"]);
    let mut aggregator = Aggregator::start(&api, &[]);
    let mut agent = Agent::start(&api, aggregator.ingest, "a");
    aggregator.wait_for_reports(1);
    let server = format!("http://{}", aggregator.query);
    let wait = |timeout| ["shutdown", "verify", "a", "--wait", "--timeout", timeout, "--server", &server];

    let late = nodewise(&wait("1s"));
    assert!(late.code == Some(3) && late.stderr.contains("--timeout passed"), "{late}");

    let mut waiting = Process::spawn(nodewise_command().args(wait("2m")));
    eventually(PATIENCE, "the wait to begin", || waiting.log().contains("waiting for"));
    aggregator.restart();
    reboot(&mut agent, "boot-of-a", "second", |_| {});
    assert_eq!(eventually(PATIENCE, "the wait to end", || waiting.exit_status()).code(), Some(1));
}
