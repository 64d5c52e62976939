//! What the model keeps of an object, and which updates count as a change.
#![allow(clippy::unwrap_used)]

use nodewise_model::{Cluster, Interner, Kind, Object, Pod};
use serde_json::{Value, json};

const EARLIER: &str = "2026-06-01T00:00:00Z";
const LATER: &str = "2026-06-01T00:05:00Z";

fn object(kind: Kind, json: &Value) -> Object {
    Object::from_json(kind, json.to_string().as_bytes()).unwrap()
}

fn with_conditions(version: &str, conditions: Value) -> Value {
    json!({"metadata": {"name": "one", "resourceVersion": version}, "status": {"conditions": conditions}})
}

/// The engine runs rules on what `changed_since` returns.
#[test]
fn a_nodes_heartbeat_is_no_change_and_a_transition_is() {
    let (mut cluster, mut interner) = (Cluster::default(), Interner::default());
    let mut is_change = |version, status, heartbeat| {
        let ready = json!([{"type": "Ready", "status": status, "lastHeartbeatTime": heartbeat}]);
        let before = cluster.clone();
        cluster.put(object(Kind::Node, &with_conditions(version, ready)), &mut interner);
        !cluster.changed_since(&before, Kind::Node).is_empty()
    };
    let changes = [is_change("1", "True", EARLIER), is_change("2", "True", LATER), is_change("3", "False", LATER)];
    assert_eq!(changes, [true, false, true]);
}

#[test]
fn a_pod_keeps_its_readiness_and_the_time_of_it_through_a_snapshot() {
    for (status, time) in [("True", Some(LATER)), ("True", None), ("False", Some(LATER)), ("False", None)] {
        let conditions = json!([
            {"type": "PodScheduled", "status": "True", "lastTransitionTime": EARLIER},
            {"type": "Ready", "status": status, "lastTransitionTime": time},
            {"type": "PodResizePending", "status": "True", "reason": "Infeasible"},
        ]);
        let read = object(Kind::Pod, &with_conditions("", conditions));
        let Object::Pod(pod) = &read else { unreachable!() };
        let time = time.map(|time| time.parse().unwrap());
        assert_eq!((pod.is_ready(), pod.status.conditions.ready_transition_time), (status == "True", time));
        assert_eq!(read.latest_time(), time);
        assert!(pod.condition("PodScheduled").is_none() && pod.condition("PodResizePending").is_some());
        assert_eq!(Object::from_json(Kind::Pod, &read.to_json().unwrap()).unwrap(), read);
    }
}

#[test]
fn a_volume_of_unknown_size_is_not_too_small() {
    let claim = json!({"metadata": {"name": "one"}, "spec": {"resources": {"requests": {"storage": "2Gi"}}}});
    let Object::PersistentVolumeClaim(claim) = object(Kind::PersistentVolumeClaim, &claim) else { unreachable!() };
    let is_too_small = |capacity: Value| {
        let volume = json!({"metadata": {"name": "one"}, "spec": {"capacity": capacity}});
        let Object::PersistentVolume(volume) = object(Kind::PersistentVolume, &volume) else { unreachable!() };
        volume.is_too_small_for(&claim)
    };
    let capacities = [json!({"storage": "1Gi"}), json!({"storage": "2Gi"}), json!({"storage": "0"}), json!({})];
    assert_eq!(capacities.map(is_too_small), [true, false, true, false]);
}

/// With its two reference counts, a pod fills mimalloc's size class of 320 bytes. The next class is 384 bytes, which
/// would take 9 MiB more for 150,000 pods.
#[test]
fn a_pod_fits_its_allocation_size_class() {
    assert!(size_of::<Pod>() + 2 * size_of::<usize>() <= 320, "{}", size_of::<Pod>());
}
