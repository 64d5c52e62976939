//! Real reboots of the guest, with an NFS server and its client among the pods.

use nodewise_tests::{Lab, items, lines_to_copy, shutdown_lab::boot_id, text};
use serde_json::Value;

use crate::guest::{
    GUEST, lab, start_nfs_server, start_nfs_writer, wait_for_answer, wait_for_plan, wait_until_healthy,
};

/// What `shutdown-dependency-inverted` prints for the server.
const FIX: &str = "  priorityClassName: system-node-critical";

/// Reboots the guest, and returns the exit status and answer of `shutdown verify`.
fn reboot(lab: &Lab) -> (Option<i32>, Value) {
    let boot = boot_id(lab, GUEST);
    lab.node(GUEST).reboot();
    assert_ne!(boot_id(lab, GUEST), boot);
    let verify = ["shutdown", "verify", GUEST, "--boot-id", &boot];
    let outcome = lab.nodewise(&[&verify[..], &["--wait", "--timeout=15m", "-o", "json"]].concat());
    println!("{}", lab.nodewise(&verify).stdout);
    (outcome.code, outcome.try_json().unwrap())
}

/// Starts the server with these lines in its spec, and the writer. Returns the plan's entry for the volume.
fn start_pods(lab: &Lab, server_spec: &str) -> Value {
    start_nfs_server(lab, server_spec);
    start_nfs_writer(lab);
    wait_for_plan(lab, |plan| plan["volumes"][0]["needs"][0] == "default/nfs-server")["volumes"][0].clone()
}

/// The checks that have this verdict.
fn checks<'a>(verification: &'a Value, verdict: &str) -> Vec<&'a str> {
    let checks = items(&verification["checks"]).iter().filter(|check| check["verdict"] == verdict);
    checks.map(|check| text(&check["name"])).collect()
}

fn exits(verification: &Value) -> Vec<&str> {
    items(&verification["exits"]).iter().map(|exit| text(&exit["name"])).collect()
}

fn time(entry: &Value) -> jiff::Timestamp {
    text(&entry["time"]).parse().unwrap()
}

#[test]
#[ignore = "needs the lab and QEMU: tests/vm/run"]
fn a_host_that_hangs_because_its_storage_server_stops_first_is_foretold_and_explained() {
    let lab = lab();
    assert_eq!(start_pods(&lab, "")["atRisk"], true);
    let inverted = ["findings", "--rule", "shutdown-dependency-inverted"];
    let answer = wait_for_answer(&lab, &inverted, "the warning", |answer| answer["findings"][0].is_object());
    assert_eq!(lines_to_copy(&answer["findings"][0]), ["spec:", FIX]);

    let (status, failed) = reboot(&lab);
    assert_eq!((status, exits(&failed)), (Some(1), vec!["nfs-server", "writer"]), "{failed:#}");
    assert_eq!(checks(&failed, "failed"), ["order", "unmounts", "host"], "{failed:#}");
    let volume = &failed["unmounts"][0];
    assert!(volume["pod"] == "default/writer" && volume["leftMounted"] == true, "{failed:#}");
    let hung = items(&failed["record"]["journal"]["units"]).iter().find(|unit| unit["mountPath"] == volume["path"]);
    assert!(hung.is_some_and(|unit| unit["outcome"] == "timed-out"), "{failed:#}");

    wait_for_answer(&lab, &["findings", "--rule", "shutdown-failed"], "the finding", |answer| {
        answer["findings"].to_string().contains("volume shared of default/writer")
    });
    println!("{}", lab.nodewise(&["findings", "--rule", "shutdown-failed"]).text());
}

#[test]
#[ignore = "needs the lab and QEMU: tests/vm/run"]
fn with_the_printed_fix_exits_and_unmounts_are_witnessed_and_the_reboot_passes() {
    let lab = lab();
    assert_eq!(start_pods(&lab, FIX)["atRisk"], false);

    let (status, passed) = reboot(&lab);
    assert_eq!((status, exits(&passed)), (Some(0), vec!["writer", "nfs-server"]), "{passed:#}");
    assert_eq!(checks(&passed, "passed"), ["order", "deadlines", "unmounts", "completion", "host"], "{passed:#}");
    let [writer, unmount, server] = [&passed["exits"][0], &passed["unmounts"][0], &passed["exits"][1]].map(time);
    assert!(writer < unmount && unmount < server, "{passed:#}");

    wait_until_healthy(&lab);
}
