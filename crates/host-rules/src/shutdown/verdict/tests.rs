use jiff::SignedDuration;
use nodewise_proto::{
    Verdict::{self, Failed, Passed, Unknown},
    time::{ProtoTime, to_proto},
    v1::{KubeletShutdownState, ShutdownRecord, Subject, WatchedMount, WatchedPod},
};
use serde_json::json;

use super::*;
use crate::shutdown::{grace_periods::NODE_CRITICAL, tests::TestNode};

pub(super) fn at(seconds: f64) -> Option<ProtoTime> {
    Some(to_proto(nodewise_testing::NOW + SignedDuration::from_secs_f64(seconds)))
}

/// A complete record whose watch ended with the last of these exits, and whose kubelet finished a second later.
pub(super) fn record(node: &TestNode, exits: &[(&str, f64)]) -> ShutdownRecord {
    let last = exits.iter().map(|(_, seconds)| *seconds).fold(0.0, f64::max);
    let pods = exits.iter().map(|&(name, seconds)| WatchedPod {
        namespace: "default".into(),
        name: name.into(),
        uid: name.into(),
        exit_time: at(seconds),
        ..WatchedPod::default()
    });
    let kubelet = KubeletShutdownState {
        path: "/state".into(),
        start_time: at(0.0),
        end_time: at(last + 1.0),
        ..Default::default()
    };
    ShutdownRecord {
        boot_id: "first".into(),
        next_boot_id: "second".into(),
        start_time: at(0.0),
        watched_until: at(last),
        plan: Some(node.plan()),
        pods: pods.collect(),
        kubelet: Some(kubelet),
        ..ShutdownRecord::default()
    }
}

fn data(unmount_time: Option<ProtoTime>) -> Vec<WatchedMount> {
    let driver = "nfs.csi.k8s.io".into();
    vec![WatchedMount { pod_uid: "app".into(), volume: "data".into(), driver, unmount_time, ..Default::default() }]
}

/// Of order, deadlines, unmounts, completion and, if it is judged, the host.
pub(super) fn verdicts(record: &ShutdownRecord) -> Vec<Verdict> {
    judge(record).0.checks.into_iter().map(|check| Verdict::of(&check.verdict)).collect()
}

#[test]
fn etcd_fails_the_order_only_where_it_lost_its_priority() {
    let node = |priority| TestNode::new().pod("web", 0, json!({})).manifest("etcd", priority);
    let early = record(&node(None), &[("web", 4.0), ("etcd-node", 0.5)]);
    assert_eq!(verdicts(&early), [Failed, Passed, Passed, Passed]);
    assert!(judge(&early).0.exits[0].too_early);
    assert_eq!(verdicts(&record(&node(Some(0)), &[("web", 4.0), ("etcd-node", 4.5)])), [Passed; 4]);
    assert_eq!(verdicts(&record(&node(Some(NODE_CRITICAL)), &[("web", 4.0), ("etcd-node", 4.5)])), [Passed; 4]);
}

#[test]
fn a_deadline_counts_from_the_start_of_the_pods_own_stage() {
    let node = TestNode::new().pod("web", 0, json!({})).pod("dns", NODE_CRITICAL, json!({}));
    for (web, dns, killed) in [(19.0, 28.0, [false, false]), (20.1, 29.0, [true, false]), (2.0, 12.1, [false, true])] {
        let exits = judge(&record(&node, &[("web", web), ("dns", dns)])).0.exits;
        assert_eq!([exits[0].killed, exits[1].killed], killed, "{web} {dns}");
    }
}

#[test]
fn a_slow_unmount_delays_the_next_stage() {
    let record = record(&TestNode::new().volume(0, NODE_CRITICAL), &[("app", 1.0), ("driver", 16.0)]);
    assert_eq!(verdicts(&ShutdownRecord { mounts: data(at(15.0)), ..record }), [Passed; 4]);
}

#[test]
fn an_unmount_after_its_stage_or_after_its_driver_fails() {
    let node = TestNode::new().volume(0, NODE_CRITICAL);
    for (unmounted, driver, why) in [
        (20.1, 25.0, None),
        (20.5, 25.0, Some("was unmounted only at +20.5s: its stage's time was up at +20.0s")),
        (2.1, 2.0, None),
        (9.0, 2.0, Some("was unmounted only at +9.0s: it needs default/driver, which exited at +2.0s")),
    ] {
        let record = record(&node, &[("app", 1.0), ("driver", driver)]);
        let verification = judge(&ShutdownRecord { mounts: data(at(unmounted)), ..record }).0;
        let expected = why.map(|why| format!("volume data of default/app {why}"));
        assert_eq!(verification.checks[2].violations, Vec::from_iter(expected));
        assert_eq!((verification.unmounts[0].late, verification.unmounts[0].left_mounted), (why.is_some(), false));
    }
}

#[test]
fn a_mount_that_outlives_its_driver_fails_and_one_that_outlives_the_watch_is_unknown() {
    let mut record = record(&TestNode::new().volume(0, NODE_CRITICAL), &[("app", 1.0), ("driver", 2.0)]);
    record.mounts = data(None);
    assert_eq!(verdicts(&record), [Passed, Passed, Failed, Passed]);
    assert!(judge(&record).0.unmounts[0].left_mounted);
    record.pods[1].exit_time = None;
    assert_eq!(verdicts(&record)[2], Unknown);
    assert!(!judge(&record).0.unmounts[0].left_mounted);
}

#[test]
fn a_pod_that_outlives_the_watch_is_unknown_unless_the_kubelet_finished_early() {
    let mut record = record(&TestNode::new().pod("web", 0, json!({})), &[("web", 18.0)]);
    record.pods[0].exit_time = None;
    assert_eq!(verdicts(&record), [Passed; 4]);
    record.kubelet.as_mut().unwrap().end_time = at(20.0);
    assert_eq!(verdicts(&record), [Passed, Unknown, Passed, Passed]);
}

#[test]
fn completion_is_unknown_until_the_boot_and_fails_if_the_kubelet_did_not_finish_or_begin() {
    let mut record = record(&TestNode::new().pod("web", 0, json!({})), &[("web", 1.0)]);
    record.kubelet.as_mut().unwrap().end_time = None;
    assert_eq!(
        verdicts(&ShutdownRecord { next_boot_id: "".into(), ..record.clone() }),
        [Passed, Passed, Passed, Unknown]
    );
    assert_eq!(verdicts(&record), [Passed, Passed, Passed, Failed]);
    record.kubelet.as_mut().unwrap().start_time = None;
    assert_eq!(verdicts(&record), [Unknown, Unknown, Unknown, Failed]);
    assert!(judge(&record).0.summary.contains("no graceful shutdown"));
}

#[test]
fn a_violation_names_the_workload_and_leaves_nodewise_out() {
    let labels = json!({"metadata": {"labels": {"app.kubernetes.io/name": "nodewise-aggregator"}}});
    let node = TestNode::new().pod("web", 0, json!({})).pod("aggregator", 0, labels);
    let (_, violations) = judge(&record(&node, &[("web", 20.1), ("aggregator", 20.1)]));
    let faults: Vec<Fault> = violations.into_iter().map(|violation| violation.fault).collect();
    assert_eq!(faults, [Fault::Killed(Subject::new("DaemonSet", "default", "web"))]);
}
