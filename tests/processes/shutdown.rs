//! The witness on a copied tree, where there is no logind and a boot is a new boot ID.

use std::fs;

use nodewise_tests::{
    Agent, Aggregator, FakeApi, PATIENCE, Process, eventually, inspect,
    journals::{self, CLEAN, FAULTS, JSON, POWER_CUT, SOFT},
    nodewise, nodewise_command,
};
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

/// Starts an agent for the first time, in this boot of a recorded journal.
fn install(api: &FakeApi, aggregator: &Aggregator, recording: &str, boot: &str) -> Agent {
    let mut agent = Agent::prepare(&format!("https://{}", aggregator.ingest), "a");
    agent.write("token", api.issue(nodewise_tests::Claims::of_agent("a")));
    agent.write("ca.crt", Aggregator::published_authority(api));
    journals::unpack(recording, &agent.path("host"));
    agent.write("host/proc/sys/kernel/random/boot_id", boot);
    agent.restart();
    agent
}

fn verified(aggregator: &Aggregator, boot: &str, is_it: impl Fn(&Value) -> bool) -> Value {
    aggregator.wait_for_answer(&["shutdown", "verify", "a", "--boot-id", boot], "the record", |answer| {
        (answer["complete"] == true && is_it(&answer["record"])).then(|| answer.clone())
    })
}

#[test]
fn the_journal_tells_of_shutdowns_before_the_install_and_of_boots_without_an_agent() {
    let api = FakeApi::with_nodes(&["a"]);
    let aggregator = Aggregator::start(&api, &[]);
    let mut agent = install(&api, &aggregator, "six-boots", FAULTS);
    let before_install = verified(&aggregator, CLEAN, |_| true);
    assert!(before_install["verdict"] == "unknown" && before_install["record"]["fromJournal"] == true);

    // The agent does not run in the boot that the power cut ends.
    reboot(&mut agent, FAULTS, JSON, |_| {});
    let noted = verified(&aggregator, FAULTS, |_| true);
    assert!(noted["record"]["fromJournal"] == false && noted["checks"][4]["verdict"] == "failed", "{noted:#}");
    let missed = verified(&aggregator, POWER_CUT, |_| true);
    assert!(missed["summary"].as_str().unwrap().contains("lost power"), "{missed:#}");

    let state_dir = agent.path("state").display().to_string();
    let inspection = inspect(agent.path("host"), &["--node", "a", "--state-dir", &state_dir, "-o", "json"]).json();
    assert_eq!(inspection["lastShutdown"]["record"], missed["record"]);
}

#[test]
fn a_soft_reboot_has_a_record_until_the_boot_really_ends_and_does_not_end_a_later_wait() {
    let api = FakeApi::with_nodes(&["a"]);
    let aggregator = Aggregator::start(&api, &[]);
    let mut agent = install(&api, &aggregator, "soft-reboot", SOFT);
    verified(&aggregator, SOFT, |record| record["softReboot"] == true);

    let server = format!("http://{}", aggregator.query);
    let late = nodewise(&["shutdown", "verify", "a", "--wait", "--timeout=1s", "--server", &server]);
    assert!(late.code == Some(3) && late.stderr.contains("since the node's last soft reboot"), "{late}");

    // The spool names the boot twice in the soft reboot's record, and a third time in the note.
    let spool = agent.path("state/shutdowns.v1.spool");
    eventually(PATIENCE, "the note", || String::from_utf8_lossy(&fs::read(&spool).unwrap()).matches(SOFT).count() > 2);
    reboot(&mut agent, SOFT, "second", |_| {});
    let ended = verified(&aggregator, SOFT, |record| record["nextBootId"] == "second");
    assert!(ended["record"]["softReboot"] == false && ended["verdict"] == "failed", "{ended:#}");
}
