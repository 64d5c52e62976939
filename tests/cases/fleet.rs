//! `shutdown status` and `shutdown list` on dumps, and on the snapshot of a release that did not follow boots.

use nodewise_tests::{Outcome, items, nodewise_command, nodewise_on, repository, run, run_with_input, text};
use serde_json::json;

const LONGHORN: &str = "--from tests/cases/reports/15-reboot-with-storage-engine-volumes/input";
const FIXED: &str = "--from tests/cases/reports/15-reboot-with-storage-engine-volumes-fixed/input";
const ONE_HOST_OF_TWO: &str = "--from tests/cases/reports/16-shutdown-settings-given-as-flags/input";
const SNAPSHOT: &str = "--from tests/cases/fixtures/snapshot-v1.json.gz";

fn shutdown(arguments: &str, source: &str) -> Outcome {
    run(nodewise_command().current_dir(repository()).arg("shutdown").args(arguments.split(' ')).args(source.split(' ')))
}

#[test]
fn a_dump_with_hosts_gives_plans_and_no_verdicts() {
    let node = &shutdown("status -o json", LONGHORN).json()["nodes"][0];
    assert_eq!(
        json!(["name", "armed", "planFaults", "verdict"].map(|field| &node[field])),
        json!(["home-1", false, ["shutdown-not-configured"], "unknown"])
    );
    for (arguments, source, status) in [
        ("status --fail-on", LONGHORN, 1),
        ("status --fail-on critical", LONGHORN, 0),
        ("status --fail-on --silence rule=shutdown-not-configured,reason=drained", LONGHORN, 0),
        ("status --fail-on", FIXED, 0),
        ("status --fail-on", ONE_HOST_OF_TWO, 1),
        ("status --fail-on", &ONE_HOST_OF_TWO.replace("/input", "-fixed/input"), 3),
        ("status", &format!("{FIXED}/cluster.yaml.gz"), 3),
        ("status --since 1h --fail-on", FIXED, 3),
        ("list", FIXED, 3),
        ("status --since yesterday", FIXED, 2),
        ("status --zone nowhere", FIXED, 2),
        ("status -n nowhere", FIXED, 2),
        ("status -l pool=none", FIXED, 2),
    ] {
        let outcome = shutdown(arguments, source);
        assert_eq!(outcome.code, Some(status), "{outcome}");
    }
}

#[test]
fn each_listed_shutdown_can_be_verified_and_the_worst_decides_a_roll() {
    let listed = shutdown("list worker -o json", SNAPSHOT).json();
    let listed = items(&listed["shutdowns"]);
    assert!(listed.len() > 1 && listed.iter().any(|one| one["verdict"] == "failed"), "{listed:#?}");
    for one in listed {
        let verified = shutdown(&format!("verify worker --boot-id {} -o json", text(&one["bootId"])), SNAPSHOT);
        assert_eq!(verified.try_json().unwrap()["verdict"], one["verdict"]);
    }
    assert_eq!(shutdown("status --since 52w --fail-on", SNAPSHOT).code, Some(1));
    let quiet = shutdown("status --since 0s --fail-on", SNAPSHOT);
    assert!(quiet.code == Some(3) && quiet.stdout.contains("has not followed"), "{quiet}");
}

#[test]
fn only_a_node_that_could_have_a_plan_keeps_the_gate_from_passing() {
    for (labels, cause, status) in [
        (json!({"kubernetes.io/os": "windows"}), "runs-no-agent", 0),
        (json!({"eks.amazonaws.com/compute-type": "fargate"}), "runs-no-agent", 0),
        (json!({"kubernetes.io/os": "linux"}), "no-history", 3),
    ] {
        let node = json!({"kind": "Node", "metadata": {"name": "other", "labels": labels}});
        let mut command = nodewise_command();
        command.current_dir(repository()).args("shutdown status --fail-on -o json --from -".split(' '));
        let gate = run_with_input(command.args(FIXED.split(' ')), node.to_string());
        assert_eq!(gate.try_json().unwrap()["nodes"][1]["causes"], json!([cause]), "{gate}");
        let is_explained = gate.stderr.contains("cannot be decided") && gate.stderr.contains("will shut down: other");
        assert_eq!((gate.code, is_explained), (Some(status), status == 3), "{gate}");
    }
}

#[test]
fn a_snapshot_of_the_release_does_not_claim_to_have_recorded_evictions() {
    let evictions =
        nodewise_on(SNAPSHOT.trim_start_matches("--from "), &["evictions", "--since=1s", "-o", "json"]).json();
    assert_eq!(evictions["coverage"]["since"], evictions["basis"]["now"]);
    assert_eq!(evictions["coverage"]["reachesBeforeHistory"], true);
}
