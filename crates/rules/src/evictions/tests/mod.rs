//! The messages are in the forms that upstream's source gives them. `tests/cases/evictions` has recorded ones.

mod causes;
mod rule;
mod usage;

use jiff::SignedDuration;
use nodewise_proto::v1::Eviction;
use nodewise_testing::NOW;
use serde_json::{Value, json};

use crate::{World, testing};

const FULL_CACHE: &str = r#"Usage of EmptyDir volume "cache" exceeds the limit "100Mi". "#;
const POD: &str = "web-7d9f8c6b5-x2k4q";

fn ago(seconds: i64) -> String {
    (NOW - SignedDuration::from_secs(seconds)).to_string()
}

fn merged(mut object: Value, change: &Value) -> Value {
    json_patch::merge(&mut object, change);
    object
}

fn spec() -> Value {
    json!({"containers": [{"name": "main"}], "volumes": [{"name": "cache", "emptyDir": {"sizeLimit": "100Mi"}}]})
}

/// A running pod of the Deployment `web`, on node `a`.
fn pod(change: &Value) -> Value {
    let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-7d9f8c6b5", "controller": true});
    let metadata = json!({
        "name": POD, "uid": "uid", "creationTimestamp": ago(1_000_000),
        "labels": {"pod-template-hash": "7d9f8c6b5"}, "ownerReferences": [owner],
    });
    let spec = merged(spec(), &json!({"nodeName": "a"}));
    merged(json!({"kind": "Pod", "metadata": metadata, "spec": spec, "status": {"phase": "Running"}}), change)
}

fn failed(reason: &str, message: &str) -> Value {
    let unready = json!({"type": "Ready", "status": "False", "lastTransitionTime": ago(0)});
    pod(&json!({"status": {"phase": "Failed", "reason": reason, "message": message, "conditions": [unready]}}))
}

fn event(component: &str, reason: &str, message: &str) -> Value {
    json!({
        "kind": "Event", "metadata": {"name": reason}, "type": "Normal", "reason": reason, "message": message,
        "involvedObject": {"kind": "Pod", "namespace": "default", "name": POD, "uid": "uid"},
        "source": {"component": component, "host": "a"}, "firstTimestamp": ago(2), "lastTimestamp": ago(2),
    })
}

fn deployment(spec: &Value) -> Value {
    json!({"kind": "Deployment", "metadata": {"name": "web"}, "spec": {"template": {"spec": spec}}})
}

fn explained(world: &World) -> Vec<Eviction> {
    super::all(world).iter().map(super::explained).collect()
}

fn evictions(objects: &[Value]) -> Vec<Eviction> {
    explained(&testing::world_of(objects))
}

#[track_caller]
fn only(objects: &[Value]) -> Eviction {
    let [eviction] = evictions(objects).try_into().unwrap();
    eviction
}
