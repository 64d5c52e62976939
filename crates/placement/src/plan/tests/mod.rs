//! The cluster suite compares the filters with the real scheduler. These tests cover what it cannot: changes that
//! accumulate and are undone, and releases other than the one that it runs.

mod changes;
mod evictions;
mod random_changes;
mod shared_results;

use nodewise_model::{Cluster, HOSTNAME_LABEL, Version, ZONE_LABEL};
use serde_json::{Value, json};

use crate::{Options, Plan, Scheduler};

fn node(name: &str, zone: &str, cpu: u32) -> Value {
    json!({
        "kind": "Node",
        "metadata": {"name": name, "labels": {HOSTNAME_LABEL: name, ZONE_LABEL: zone}},
        "status": {"allocatable": {"cpu": cpu.to_string(), "pods": "110"}},
    })
}

/// A pod that requests one core. `spec` is merged into its spec.
fn pod(name: &str, node: &str, app: &str, spec: Value) -> Value {
    let mut pod = json!({
        "kind": "Pod",
        "metadata": {"name": name, "labels": {"app": app}},
        "spec": {"nodeName": node, "containers": [{"resources": {"requests": {"cpu": "1"}}}]},
    });
    json_patch::merge(&mut pod["spec"], &spec);
    pod
}

fn spread(app: &str, key: &str, taints_policy: &str) -> Value {
    json!({"topologySpreadConstraints": [{
        "maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "DoNotSchedule",
        "labelSelector": {"matchLabels": {"app": app}}, "nodeTaintsPolicy": taints_policy,
    }]})
}

fn affinity(sort: &str, app: &str, key: &str) -> Value {
    let term = json!({"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}});
    json!({"affinity": {sort: {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}})
}

fn scheduler(cluster: &Cluster, minor: u32) -> Scheduler {
    Scheduler::new(cluster, Options { version: Version::v1(minor, 0), expendable_below: Some(-10) })
}

#[test]
fn later_releases_change_verdicts() {
    let cluster = nodewise_testing::cluster(
        "
- kind: Node
  metadata: {name: a.internal, labels: {kubernetes.io/hostname: a, topology.kubernetes.io/zone: z}}
  status: {allocatable: {pods: 9}}
- kind: Pod
  metadata: {name: resident}
  spec: {nodeName: a.internal, initContainers: [{restartPolicy: Always, ports: [{hostPort: 80}]}]}
- {kind: Pod, metadata: {name: port}, spec: {containers: [{ports: [{hostPort: 80}]}]}}
- {kind: Pod, metadata: {name: beta}, spec: {volumes: [{persistentVolumeClaim: {claimName: beta}}]}}
- {kind: Pod, metadata: {name: local}, spec: {volumes: [{persistentVolumeClaim: {claimName: local}}]}}
- kind: PersistentVolumeClaim
  metadata: {name: beta, annotations: &bound {pv.kubernetes.io/bind-completed: 'yes'}}
  spec: {volumeName: beta}
- {kind: PersistentVolumeClaim, metadata: {name: local, annotations: *bound}, spec: {volumeName: local}}
- {kind: PersistentVolume, metadata: {name: beta, labels: {failure-domain.beta.kubernetes.io/zone: z}}}
- kind: PersistentVolume
  metadata: {name: local}
  spec:
    nodeAffinity:
      required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a]}]}]}
",
    );
    let placed = |minor| {
        let scheduler = scheduler(&cluster, minor);
        let pods = cluster
            .pending_pods()
            .filter(|pod| Plan::new(&scheduler).first_fit(pod, &scheduler.nodes().all()).node.is_some());
        pods.map(|pod| pod.metadata.name.as_str()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!([26, 28, 29, 32, 34].map(placed), ["local port", "port", "beta port", "beta local port", "beta local"]);
}
