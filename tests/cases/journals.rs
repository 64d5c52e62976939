//! Verdicts from real journals alone, in `inspect` and from a dump.

use std::{fs, path::PathBuf};

use nodewise_tests::{
    inspect, items,
    journals::{self, BYPASS, CLEAN, FAULTS, JSON, POWER_CUT, QUIET, SOFT},
    nodewise_on, of_rule, text,
};
use serde_json::{Value, json};
use tempfile::TempDir;

struct Dump(TempDir);

impl Dump {
    fn new() -> Self {
        let dump = Self(TempDir::new().unwrap());
        dump.write(
            "var/lib/kubelet/config.yaml",
            "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n",
        );
        let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "worker"}});
        fs::write(dump.0.path().join("nodes.json"), node.to_string()).unwrap();
        dump
    }

    fn with(recording: &str) -> Self {
        let dump = Self::new();
        journals::unpack(recording, &dump.host());
        dump
    }

    fn host(&self) -> PathBuf {
        self.0.path().join("hosts/worker")
    }

    fn write(&self, path: &str, contents: &str) {
        let path = self.host().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// The last shutdown as of this boot, on which both programs must agree.
    fn verify(&self, current_boot: &str) -> (Option<i32>, Value) {
        self.write("proc/sys/kernel/random/boot_id", current_boot);
        let outcome = nodewise_on(self.0.path(), &["shutdown", "verify", "worker", "-o", "json"]);
        let (answer, inspection) = (outcome.try_json().unwrap(), inspect(self.host(), &["-o", "json"]).json());
        for field in ["verdict", "checks", "notes", "journalEvents"] {
            assert_eq!(answer[field], inspection["lastShutdown"][field], "{field}");
        }
        (outcome.code, answer)
    }
}

/// Of order, deadlines, unmounts, completion and, if it is judged, the host.
fn verdicts(answer: &Value) -> String {
    items(&answer["checks"]).iter().map(|check| text(&check["verdict"])).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_boot_gets_the_verdict_of_how_it_really_ended() {
    let dump = Dump::with("six-boots");
    for (current, ended, status, expected) in [
        (FAULTS, CLEAN, 3, "unknown passed unknown passed passed"),
        (POWER_CUT, FAULTS, 1, "unknown failed unknown passed failed"),
        (JSON, POWER_CUT, 1, "unknown unknown unknown failed"),
        (QUIET, JSON, 3, "unknown passed unknown passed passed"),
        (BYPASS, QUIET, 3, "unknown unknown unknown unknown passed"),
        ("", BYPASS, 1, "unknown unknown unknown failed passed"),
    ] {
        let (code, answer) = dump.verify(current);
        let found = (text(&answer["record"]["bootId"]), code, &*verdicts(&answer));
        assert_eq!(found, (ended, Some(status), expected), "{answer:#}");
    }
    // This is what the kubelet at -v=0 left.
    let state = r#"{"startTime":"2026-12-31T05:03:00.576492958Z","endTime":"2026-12-31T05:03:00.591322841Z"}"#;
    dump.write("var/lib/kubelet/graceful_node_shutdown_state", state);
    assert_eq!(verdicts(&dump.verify(BYPASS).1), "unknown unknown unknown passed passed");
    assert!(text(&dump.verify("").1["summary"]).contains("bypasses logind"));
}

#[test]
fn the_faults_are_named_in_the_verdict_and_in_findings_with_no_log_text() {
    let dump = Dump::with("six-boots");
    let answer = dump.verify(POWER_CUT).1;
    let volumes = "/var/lib/kubelet/plugins/kubernetes.io/csi/nfs.csi.k8s.io";
    let expected = json!([
        "deaf.service was killed at its timeout after 2.0s",
        format!("{volumes}/hung/globalmount hung in its unmount for 3.2s"),
        format!("{volumes}/busy/globalmount could not be unmounted"),
    ]);
    assert_eq!(answer["checks"][4]["violations"], expected);
    assert_eq!(
        answer["checks"][1]["violations"],
        json!(["default/stubborn had not stopped at its deadline, after 10s"])
    );
    // The unit's description, which systemd repeats in each of its lines, is a shell command.
    assert!(!answer.to_string().contains("trap") && !answer.to_string().contains("Shutdown manager"));

    let printed = inspect(dump.host(), &[]).text();
    assert!(printed.contains("hung in its unmount") && printed.contains("systemd took 5.4s"), "{printed}");
    let findings = nodewise_on(dump.0.path(), &["findings", "-o", "json"]).json();
    assert_eq!(of_rule(&findings["findings"], "shutdown-failed").len(), 3, "{findings:#}");

    dump.verify(FAULTS);
    let findings = nodewise_on(dump.0.path(), &["findings", "-o", "json"]).json();
    assert!(of_rule(&findings["findings"], "shutdown-failed").is_empty(), "{findings:#}");
}

#[test]
fn a_real_kernels_hangs_on_nfs_are_found() {
    let dump = Dump::with("virtual-machine");
    for (current, check, evidence, host) in [
        ("b1391dd8-a589-47bb-8732-a044f9fa654d", 4, ".scope was killed at its timeout after 90.", "failed"),
        ("f9cea689-f429-4b5d-ba74-0e3d724a97b7", 2, "still waiting for an unmount", "passed"),
        ("e6706572-73ec-4a1d-9ac3-1f24cbd8f394", 2, "still waiting for an unmount", "passed"),
        ("baa43039-1c1d-488c-be7c-a2c6ab180ae6", 4, "kubernetes.io~nfs/shared hung in its unmount for 90.", "failed"),
    ] {
        let answer = dump.verify(current).1;
        assert!(text(&answer["checks"][check]["violations"][0]).contains(evidence), "{:#}", answer["checks"]);
        assert_eq!(answer["checks"][4]["verdict"], host);
        assert!(!answer["checks"].to_string().contains("nodewise-agent"), "its own pods are never judged");
    }
}

#[test]
fn a_soft_reboot_is_the_last_shutdown_of_the_boot_that_it_kept() {
    let answer = Dump::with("soft-reboot").verify(SOFT).1;
    assert_eq!(
        (&answer["record"]["softReboot"], &*verdicts(&answer)),
        (&json!(true), "unknown passed unknown passed passed")
    );
}

#[test]
fn no_journal_and_a_damaged_one_are_unknown_and_say_why() {
    let dump = Dump::new();
    let summary = || text(&inspect(dump.host(), &["-o", "json"]).json()["lastShutdown"]["summary"]).to_owned();
    assert_eq!(dump.verify(CLEAN).0, Some(3));
    assert!(summary().contains("keeps no journal"), "{}", summary());

    dump.write(
        &format!("var/log/journal/{}/system.journal", "0a".repeat(16)),
        "Dec 31 05:01:36 worker kubelet[122]: text",
    );
    let (code, answer) = dump.verify(CLEAN);
    assert!(code == Some(3) && answer["basis"].to_string().contains("no journal's header"), "{answer:#}");
    assert!(summary().contains("system.journal cannot be read"), "{}", summary());
}
