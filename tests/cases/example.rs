//! `examples/five-incidents`, which the README sends a new user to.

use nodewise_tests::{EXAMPLE, items, nodewise_on};

/// Each incident's rule, and what its finding must name.
const INCIDENTS: [(&str, &[&str]); 5] = [
    ("volume-topology-label-missing", &["archive-disk", "topology.gke.io/zone"]),
    ("storage-class-zone-has-no-nodes", &["pinned-hdd", "europe-north1-c"]),
    ("local-storage-blocks-scale-down", &["checkout", "general-b", "proxy-logs", "KiB"]),
    ("daemonset-overhead-blocks-scale-down", &["small-a", "log-shipper"]),
    ("static-pod-priority-unset", &["etcd.yaml", "priority: 2000001000"]),
];

#[test]
fn the_summary_names_all_five_incidents() {
    let summary = nodewise_on(EXAMPLE, &[]).text();
    for (rule, _) in INCIDENTS {
        assert!(summary.contains(rule), "{rule} is not in:\n{summary}");
    }
}

#[test]
fn each_incident_comes_with_its_cause() {
    for (rule, words) in INCIDENTS {
        let said = nodewise_on(EXAMPLE, &["findings", "--rule", rule, "-o", "json"]).json()["findings"].to_string();
        for word in words {
            assert!(said.contains(word), "{rule} does not mention {word}: {said}");
        }
    }
}

#[test]
fn the_sidecars_log_is_measured() {
    let answer = nodewise_on(EXAMPLE, &["storage", "general-b", "-o", "json"]).json();
    let logs = items(&answer["emptyDirs"]).iter().find(|dir| dir["volume"] == "proxy-logs").expect("the volume");
    // Allocated bytes depend on the file system that holds the checkout.
    assert_ne!(logs["usedBytes"], "0");
    assert_eq!(logs["inodes"], "2");
}

#[test]
fn the_autoscalers_decisions_come_with_the_incidents_that_they_led_to() {
    let answer = nodewise_on(EXAMPLE, &["decisions", "-o", "json"]).json();
    for (words, rule) in [
        ("group general-b size set", "local-storage-blocks-scale-down"),
        ("group small-a size set", "daemonset-overhead-blocks-scale-down"),
        ("didn't trigger scale-up", "volume-topology-label-missing"),
    ] {
        let decision = items(&answer["decisions"]).iter().find(|one| one["message"].to_string().contains(words));
        assert!(
            items(&decision.expect(words)["findings"]).iter().any(|open| open["rule"] == rule),
            "{words}: {answer}"
        );
    }
    let of_gone_node = nodewise_on(EXAMPLE, &["decisions", "--node", "small-a-2"]).text();
    assert!(of_gone_node.contains("empty node small-a-2 removed"), "{of_gone_node}");
}
