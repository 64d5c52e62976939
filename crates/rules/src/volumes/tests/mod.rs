//! Each test changes one thing in a healthy cluster, and then the least that makes it healthy again.

mod attaching;
mod pending;
mod rules;
mod stale_attachments;
mod stuck;
mod unbound_claims;

use std::collections::BTreeMap;

use nodewise_model::{HOSTNAME_LABEL, ZONE_LABEL};
use nodewise_proto::v1::Finding;
use serde_json::{Value, json};

use crate::{World, testing};

const DRIVER: &str = "pd.csi.storage.gke.io";
const DRIVER_KEY: &str = "topology.gke.io/zone";
const POOL: &str = "cloud.google.com/gke-nodepool";
const NODES: [&str; 4] = ["a1", "a2", "b1", "b2"];

/// Objects by `Kind/name`.
#[derive(Clone)]
struct Scene(BTreeMap<String, Value>);

impl Scene {
    /// Zones `a` and `b`, each with an autoscaled group of two nodes on which the driver is registered.
    fn healthy() -> Self {
        let mut scene = Self(BTreeMap::new());
        for name in NODES {
            let zone = &name[..1];
            let labels =
                json!({HOSTNAME_LABEL: name, ZONE_LABEL: zone, DRIVER_KEY: zone, POOL: format!("pool-{zone}")});
            let status =
                json!({"allocatable": {"cpu": 4, "pods": 9}, "conditions": [{"type": "Ready", "status": "True"}]});
            let migrated = json!({"storage.alpha.kubernetes.io/migrated-plugins": "kubernetes.io/gce-pd"});
            let csi_node = json!({"metadata": {"annotations": migrated}, "spec": {"drivers": [{"name": DRIVER}]}});
            scene = scene.with(&format!("Node/{name}"), json!({"metadata": {"labels": labels}, "status": status}));
            scene = scene.with(&format!("CSINode/{name}"), csi_node);
        }
        scene.with_groups(&[("a", 2, 9), ("b", 2, 9)])
    }

    /// Adds an object, or merges into it.
    fn with(mut self, object: &str, patch: Value) -> Self {
        let (kind, name) = object.split_once('/').unwrap();
        let entry = self.0.entry(object.into()).or_insert_with(|| json!({"kind": kind, "metadata": {"name": name}}));
        json_patch::merge(entry, &patch);
        self
    }

    fn without(mut self, object: &str) -> Self {
        self.0.remove(object).unwrap();
        self
    }

    /// The autoscaler's status, from each group's zone, target and maximum size.
    fn with_groups(self, groups: &[(&str, u32, u32)]) -> Self {
        let group = |(zone, target, max): &(&str, u32, u32)| {
            let name = format!("https://gce.test/zones/{zone}/instanceGroups/pool-{zone}");
            json!({"name": name, "health": {"cloudProviderTarget": target, "minSize": 0, "maxSize": max}})
        };
        let status = json!({"autoscalerStatus": "Running", "nodeGroups": groups.iter().map(group).collect::<Vec<_>>()});
        self.with("ConfigMap/cluster-autoscaler-status", json!({"data": {"status": status.to_string()}}))
    }

    fn labelled(self, node: &str, labels: Value) -> Self {
        self.with(&format!("Node/{node}"), json!({"metadata": {"labels": labels}}))
    }

    fn without_driver(self, nodes: &[&str]) -> Self {
        nodes.iter().fold(self, |scene, node| {
            let scene = scene.labelled(node, json!({DRIVER_KEY: null}));
            scene.with(&format!("CSINode/{node}"), json!({"spec": {"drivers": []}}))
        })
    }

    /// A volume that requires one label, and its claim of the same name.
    fn with_volume(self, name: &str, mut spec: Value, key: &str, value: &str) -> Self {
        let term = json!({"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]});
        spec["nodeAffinity"] = json!({"required": {"nodeSelectorTerms": [term]}});
        spec["claimRef"] = json!({"namespace": "default", "name": name});
        let bound = json!({"annotations": {"pv.kubernetes.io/bind-completed": "yes"}});
        self.with(&format!("PersistentVolume/{name}"), json!({"spec": spec}))
            .with(&format!("PersistentVolumeClaim/{name}"), json!({"metadata": bound, "spec": {"volumeName": name}}))
    }

    fn with_disk(self, name: &str, zone: &str) -> Self {
        self.with_volume(name, json!({"csi": {"driver": DRIVER, "volumeHandle": name}}), DRIVER_KEY, zone)
    }

    fn with_in_tree_disk(self, name: &str, zone: &str) -> Self {
        self.with_volume(name, json!({"gcePersistentDisk": {"pdName": name}}), ZONE_LABEL, zone)
    }

    /// A pod that the scheduler has given up on. `spec` is merged in.
    fn with_pod(self, name: &str, claims: &[&str], spec: Value) -> Self {
        let volumes: Vec<_> = claims.iter().map(|name| json!({"persistentVolumeClaim": {"claimName": name}})).collect();
        let status = json!({"conditions": [{"type": "PodScheduled", "status": "False"}]});
        let pod = format!("Pod/{name}");
        self.with(&pod, json!({"spec": {"volumes": volumes}, "status": status})).with(&pod, json!({"spec": spec}))
    }

    fn world(&self) -> World {
        testing::world_of(&self.0.values().cloned().collect::<Vec<_>>())
    }

    /// `severity rule` for each finding of the volume rules.
    fn fired(&self) -> Vec<String> {
        findings(&self.world()).iter().map(|finding| format!("{} {}", finding.severity, finding.rule)).collect()
    }

    #[track_caller]
    fn assert_quiet(&self) {
        assert_eq!(self.fired(), [""; 0]);
    }

    #[track_caller]
    fn assert_mentions(&self, words: &str) {
        let text = format!("{:?}", findings(&self.world()));
        assert!(text.contains(words), "{words:?} is not in {text}");
    }
}

fn findings(world: &World) -> Vec<Finding> {
    super::RULES.iter().flat_map(|rule| testing::findings(rule, world)).collect()
}
