//! What an installation of the release has recorded, and whether it is still there.

use std::collections::BTreeSet;

use nodewise_tests::{
    BUSYBOX, Lab, items, rules_found,
    shutdown_lab::{WORKER, boot_id, exits_after, pod, start, wait_for_plan},
    text,
};
use serde_json::{Value, json};

use crate::release::wait_for_released_answer;

pub const BROKEN_MANIFEST: &str = "/etc/kubernetes/manifests/broken.yaml";
/// The node of a decision that only history knows of.
pub const REMOVED_NODE: &str = "removed";
/// These stay open. The first two are the agent's rules, and the last is the aggregator's.
const OPEN_RULES: [&str; 3] = ["static-pod-invalid", "static-pod-priority-unset", "eviction-annotation-ineffective"];

/// As the released command line prints it.
pub struct Past {
    pub history: Value,
    findings: Value,
    verification: Value,
    authority: Value,
}

impl Past {
    /// Makes a failed shutdown, a decision, a finding that has cleared and some that stay open.
    pub fn make(lab: &Lab) -> Self {
        let worker = lab.node(WORKER);
        let etcd = json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": "etcd", "namespace": "kube-system"},
            "spec": {
                "priorityClassName": "system-node-critical",
                "hostNetwork": true,
                "containers": [{"name": "main", "image": BUSYBOX, "command": ["sh", "-c", exits_after(0.1)]}],
            },
        });
        // With a class and no priority, the kubelet stops it beside the app and not after it.
        worker.write("/etc/kubernetes/manifests/etcd.yaml", etcd.to_string());
        start(lab, &[pod(WORKER, "app", &exits_after(3.0))]);
        lab.wait_for_pods("kube-system", "!test", 1);
        wait_for_plan(lab, WORKER, &["app", "etcd-worker"]);
        let ended = boot_id(lab, WORKER);
        worker.poweroff();
        worker.boot();
        let verification = wait_for_released_answer(lab, "shutdown verify worker", |verification| {
            verification["complete"] == true && verification["record"]["bootId"] == *ended
        });
        assert!(verification["verdict"] != "unknown" && !items(&verification["exits"]).is_empty(), "{verification:#}");

        let mut annotated = pod(WORKER, "annotated", &exits_after(0.1));
        annotated["metadata"]["annotations"] = json!({"cluster-autoscaler.kubernetes.io/safe-to-evict": "True"});
        start(lab, &[annotated]);
        worker.write(BROKEN_MANIFEST, "kind: [");
        worker.write("/etc/kubernetes/manifests/brief.yaml", "kind: [");
        wait_for_entry(lab, "opened", "brief.yaml");
        worker.exec("rm /etc/kubernetes/manifests/brief.yaml");
        wait_for_entry(lab, "cleared", "brief.yaml");
        make_decision(lab);

        OPEN_RULES.iter().for_each(|rule| wait_for_entry(lab, "opened", rule));
        let findings = wait_for_released_answer(lab, "findings", |answer| {
            OPEN_RULES.iter().all(|rule| rules_found(answer).contains(rule))
        });
        let history =
            wait_for_released_answer(lab, "history --kind shutdown", |one| !items(&one["entries"]).is_empty());
        assert_eq!(history["entries"][0]["shutdown"]["bootId"], *ended);
        let history = wait_for_released_answer(lab, "history", |_| true);
        Self { history, findings, verification, authority: authority(lab) }
    }

    /// What needs no store: the findings' ids, the shutdown that the agent keeps, and the authority that it trusts.
    #[track_caller]
    pub fn assert_nodes_are_remembered(&self, lab: &Lab) {
        lab.wait_for_answer(&["findings"], "the same findings", |answer| ids(answer) == ids(&self.findings));
        let verify = ["shutdown", "verify", WORKER, "--boot-id", self.boot_id()];
        let verification = lab.wait_for_answer(&verify, "the shutdown's record", |verification| {
            (verification["complete"] == true).then(|| verification.clone())
        });
        assert_eq!(verification["verdict"], self.verification["verdict"], "{verification:#}");
        let exits =
            |of: &Value| Vec::from_iter(items(&of["exits"]).iter().map(|exit| json!([exit["name"], exit["time"]])));
        assert_eq!(exits(&verification), exits(&self.verification));
        assert_eq!(authority(lab), self.authority);
    }

    /// Every entry is as it was, and no finding that stayed open was cleared or opened again, so each keeps its first time.
    #[track_caller]
    pub fn assert_history_is_kept(&self, lab: &Lab) {
        let history = wait_for_released_answer(lab, "history", |_| true);
        let (before, after) = (items(&self.history["entries"]), items(&history["entries"]));
        assert!(after.starts_with(before), "{before:#?}\n{after:#?}");
        assert_eq!(history["basis"]["historySince"], self.history["basis"]["historySince"]);
        let open = ids(&self.findings);
        for entry in &after[before.len()..] {
            let is_about_open = open.contains(entry["finding"]["id"].as_str().unwrap_or_default());
            assert!(!is_about_open || entry["kind"] == "changed", "{entry:#}");
            assert!(entry["kind"] != "shutdown" || entry["shutdown"]["bootId"] != self.boot_id(), "twice: {entry:#}");
        }
        let decisions = lab.nodewise_json(&["decisions", "--node", REMOVED_NODE]);
        assert_eq!(decisions["decisions"][0]["kind"], "ScaleDown", "{decisions:#}");
    }

    pub fn boot_id(&self) -> &str {
        text(&self.verification["record"]["bootId"])
    }

    pub fn verdict(&self) -> &str {
        text(&self.verification["verdict"])
    }
}

/// Waits for an entry of this kind whose finding holds these words.
#[track_caller]
pub fn wait_for_entry(lab: &Lab, kind: &str, words: &str) {
    wait_for_released_answer(lab, &format!("history --kind {kind}"), |history| {
        items(&history["entries"]).iter().any(|entry| entry["finding"].to_string().contains(words))
    });
}

fn make_decision(lab: &Lab) {
    lab.add_scale_down_event(REMOVED_NODE);
    wait_for_released_answer(lab, "history --kind decision", |history| !items(&history["entries"]).is_empty());
    lab.kubectl(&["-n", "default", "delete", "event", REMOVED_NODE]);
}

fn ids(answer: &Value) -> BTreeSet<&str> {
    let lasting = |finding: &&Value| [&OPEN_RULES[..], &["shutdown-failed"]].concat().contains(&text(&finding["rule"]));
    items(&answer["findings"]).iter().filter(lasting).map(|finding| text(&finding["id"])).collect()
}

fn authority(lab: &Lab) -> Value {
    let published = lab.get(&["configmap", "nodewise-ca", "-n", "nodewise"])["data"]["ca.crt"].clone();
    assert!(text(&published).contains("BEGIN CERTIFICATE"));
    published
}
