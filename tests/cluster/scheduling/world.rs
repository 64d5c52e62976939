//! A cluster that is uneven in every way that a filter looks at.

use fastrand::Rng;
use nodewise_tests::{Lab, PATIENCE, eventually, items};
use serde_json::{Value, json};

use super::pods;
use crate::api::Api;

pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const ZONES: [&str; 3] = ["lab-east1-a", "lab-east1-b", "lab-east1-c"];
/// Few enough that nodewise lists every node in its answer about a pod.
pub const NODES: usize = 8;
pub const NAMESPACES: [&str; 2] = ["one", "two"];
pub const VOLUMES: usize = 36;
/// The scheduler is slow to forget a pod whose volume it awaits, so these stay apart from the others' selectors.
pub const UNBOUND_NAMESPACE: &str = "unbound";
pub const UNBOUND_CLAIMS: usize = 40;

const BETA_ZONE: &str = "failure-domain.beta.kubernetes.io/zone";
const GCE_ZONE: &str = "topology.gke.io/zone";
const GCE_DRIVER: &str = "pd.csi.storage.gke.io";
const EBS_ZONE: &str = "topology.ebs.csi.aws.com/zone";

pub fn pick<T>(random: &mut Rng, choices: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> T {
    random.choice(choices).unwrap()
}

pub fn build(lab: &Lab, api: &Api, random: &mut Rng) {
    for name in NAMESPACES.into_iter().chain([UNBOUND_NAMESPACE]) {
        api.create(&json!({"kind": "Namespace", "metadata": {"name": name, "labels": {"team": name}}}));
    }
    (0..NODES).for_each(|index| add_node(lab, api, random, index));
    (0..VOLUMES).for_each(|index| add_volume(api, random, index));
    add_unbound_claims(api, random);
    eventually(PATIENCE, "claims to be bound", || {
        let claims = lab.get(&["pvc", "-n", NAMESPACES[0]]);
        items(&claims["items"]).iter().filter(|claim| claim["status"]["phase"] == "Bound").count() == VOLUMES
    });
    eventually(PATIENCE, "service accounts", || {
        lab.try_kubectl(&["-n", UNBOUND_NAMESPACE, "get", "serviceaccount", "default"]).succeeded()
    });
    for index in 0..3 * NODES {
        api.create(&pods::resident(random, index));
    }
}

fn add_node(lab: &Lab, api: &Api, random: &mut Rng, index: usize) {
    let (name, zone) = (format!("node-{index}"), ZONES[index % ZONES.len()]);
    let mut labels = json!({"size": random.u8(1..5).to_string(), "pool": pick(random, ["web", "batch"])});
    // Node 7 has no zone at all.
    for (key, is_set) in [(ZONE, true), (BETA_ZONE, random.bool()), (GCE_ZONE, index != 2), (EBS_ZONE, random.bool())] {
        labels[key] = json!((is_set && index != 7).then_some(zone));
    }
    let spec = match index {
        3 => json!({"taints": [{"key": "dedicated", "value": "batch", "effect": "NoSchedule"}]}),
        4 => json!({"taints": [{"key": "soft", "effect": "PreferNoSchedule"}]}),
        5 => json!({"unschedulable": true}),
        _ => json!({}),
    };
    let gpus = index.is_multiple_of(4).then_some("2");
    let size = json!({"cpu": random.u8(3..7).to_string(), "pods": if index == 6 { "3" } else { "110" }, "example.com/gpu": gpus});
    lab.add_api_node(
        &name,
        &json!({"metadata": {"labels": labels}, "spec": spec, "status": {"allocatable": size, "capacity": size}}),
    );

    let plugins = if index == 1 { "" } else { "kubernetes.io/aws-ebs,kubernetes.io/gce-pd" };
    let driver = |name: &str, count: u8| json!({"name": name, "nodeID": "id", "allocatable": {"count": count}});
    api.create(&json!({
        "kind": "CSINode",
        "metadata": {"name": name, "annotations": {"storage.alpha.kubernetes.io/migrated-plugins": plugins}},
        "spec": {"drivers": [driver(GCE_DRIVER, random.u8(1..4)), driver("ebs.csi.aws.com", random.u8(1..4))]},
    }));
}

/// Bound to a claim of the same name. The first is for one pod alone.
fn add_volume(api: &Api, random: &mut Rng, index: usize) {
    let name = format!("data-{index}");
    let mut spec = match index % 4 {
        0 => json!({"csi": {"driver": GCE_DRIVER, "volumeHandle": name}}),
        1 => json!({"gcePersistentDisk": {"pdName": name}}),
        2 => json!({"awsElasticBlockStore": {"volumeID": format!("aws://zone/vol-{index}")}}),
        _ => json!({"nfs": {"server": "nfs.test", "path": "/"}}),
    };
    let zones = |random: &mut Rng| {
        let count = random.usize(1..3);
        random.choose_multiple(ZONES, count)
    };
    let term = |random: &mut Rng| {
        let (key, operator) = (pick(random, [ZONE, ZONE, BETA_ZONE, GCE_ZONE]), pick(random, ["In", "In", "NotIn"]));
        json!({"matchExpressions": [{"key": key, "operator": operator, "values": zones(random)}]})
    };
    let terms: Vec<Value> = (0..random.u8(0..3)).map(|_| term(random)).collect();
    if !terms.is_empty() {
        spec["nodeAffinity"] = json!({"required": {"nodeSelectorTerms": terms}});
    }
    let labels =
        if random.bool() { json!({pick(random, [ZONE, BETA_ZONE]): zones(random).join("__")}) } else { json!({}) };
    let mode = if index == 0 { "ReadWriteOncePod" } else { "ReadWriteOnce" };
    api.create(&volume(&name, labels, spec, mode));
    api.create(&claim(NAMESPACES[0], &name, json!({"volumeName": name, "accessModes": [mode]})));
}

fn add_unbound_claims(api: &Api, random: &mut Rng) {
    let class = |name: &str, provisioner: &str, allowed: Value| {
        let metadata = json!({"name": name});
        json!({"kind": "StorageClass", "metadata": metadata, "provisioner": provisioner, "volumeBindingMode": "WaitForFirstConsumer", "allowedTopologies": allowed})
    };
    api.create(&class("anywhere", "any.csi.test", json!([])));
    api.create(&class(
        "zonal",
        "any.csi.test",
        json!([{"matchLabelExpressions": [{"key": ZONE, "values": [ZONES[2]]}]}]),
    ));
    api.create(&class("tracked", "tracked.csi.test", json!([])));
    api.create(&class("by-hand", "kubernetes.io/no-provisioner", json!([])));
    api.create(
        &json!({"kind": "CSIDriver", "metadata": {"name": "tracked.csi.test"}, "spec": {"storageCapacity": true}}),
    );
    api.create(&json!({
        "kind": "CSIStorageCapacity", "metadata": {"name": "room", "namespace": UNBOUND_NAMESPACE},
        "storageClassName": "tracked", "capacity": "1Gi", "nodeTopology": {"matchLabels": {ZONE: ZONES[0]}},
    }));
    api.create(&claim(NAMESPACES[0], "unbound", json!({})));
    for index in 0..UNBOUND_CLAIMS {
        let (name, class) = (format!("unbound-{index}"), ["anywhere", "zonal", "tracked", "by-hand"][index % 4]);
        let mut spec =
            json!({"storageClassName": class, "resources": {"requests": {"storage": pick(random, ["1Gi", "2Gi"])}}});
        if class == "by-hand" {
            let on = json!({"matchExpressions": [{"key": HOSTNAME, "operator": "In", "values": [format!("node-{}", random.usize(..NODES))]}]});
            let local = json!({"local": {"path": "/data"}, "storageClassName": class, "nodeAffinity": {"required": {"nodeSelectorTerms": [on]}}});
            api.create(&volume(&name, json!({"for": name}), local, "ReadWriteOnce"));
            spec["selector"] = json!({"matchLabels": {"for": name}});
        }
        api.create(&claim(UNBOUND_NAMESPACE, &name, spec));
    }
}

fn volume(name: &str, labels: Value, mut spec: Value, mode: &str) -> Value {
    json_patch::merge(&mut spec, &json!({"capacity": {"storage": "1Gi"}, "accessModes": [mode]}));
    json!({"kind": "PersistentVolume", "metadata": {"name": name, "labels": labels}, "spec": spec})
}

/// Larger than any volume, unless `patch` names one or gives a size, so that it is bound to none by chance.
fn claim(namespace: &str, name: &str, patch: Value) -> Value {
    let size = if patch.get("volumeName").is_some() { "1Gi" } else { "9Gi" };
    let mut spec =
        json!({"storageClassName": "", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}});
    json_patch::merge(&mut spec, &patch);
    json!({"kind": "PersistentVolumeClaim", "metadata": {"name": name, "namespace": namespace}, "spec": spec})
}
