//! A generated cluster: 30 pods on each node, with a mix of constraints that exercises every costly scheduler filter.
//!
//! Four DaemonSets run everywhere. The other pods are workloads of 25 replicas in 200 namespaces, of which a tenth are
//! StatefulSets with zonal disks, a third have a budget, a fifth spread over zones, an eleventh avoid each other, and one
//! in 97 has an emptyDir. Two nodes in three are under the autoscaler's threshold, so their pods must be placed.

use serde_json::{Value, json};

const DAEMON_SETS: usize = 4;
const WORKLOAD_PODS_PER_NODE: usize = 26;
const REPLICAS: usize = 25;
const NAMESPACES: usize = 200;
const CREATED: &str = "2026-01-05T08:00:00Z";
const DRIVER: &str = "ebs.csi.aws.com";

#[derive(Clone, Copy, Debug)]
pub struct Cluster {
    pub nodes: usize,
    /// Half the nodes have no pod slot left and the others a taint, so nothing fits anywhere.
    pub is_full: bool,
}

impl Cluster {
    pub fn with_room(nodes: usize) -> Self {
        Self { nodes, is_full: false }
    }

    pub fn pod_count(self) -> usize {
        self.nodes * DAEMON_SETS + self.workload_pods()
    }

    pub fn workload_pods(self) -> usize {
        self.nodes * WORKLOAD_PODS_PER_NODE
    }

    pub fn objects(self) -> impl Iterator<Item = Value> {
        let class = object(
            "storage.k8s.io/v1",
            "StorageClass",
            "",
            "disk",
            json!({"provisioner": DRIVER, "volumeBindingMode": "WaitForFirstConsumer"}),
        );
        let daemon_set =
            |index| workload("DaemonSet", "kube-system", &format!("daemon-{index}"), &pod_spec("daemon", "100m"));
        let groups: Vec<String> = (0..9).map(|pool| format!("--nodes=0:5000:pool-{pool}")).collect();
        let container = json!({"name": "autoscaler", "image": "cluster-autoscaler:v1.34.3", "args": groups});
        let autoscaler =
            workload("Deployment", "kube-system", "cluster-autoscaler", &json!({"containers": [container]}));
        [class, autoscaler]
            .into_iter()
            .chain((0..DAEMON_SETS).map(daemon_set))
            .chain((0..self.nodes).flat_map(move |index| [self.node(index), csi_node(index)]))
            .chain((0..self.workload_pods().div_ceil(REPLICAS)).flat_map(|index| App(index).owners()))
            .chain((0..self.workload_pods()).flat_map(move |slot| self.disk(slot)).flatten())
            .chain((0..self.nodes * DAEMON_SETS).map(move |index| self.daemon_pod(index)))
            .chain((0..self.workload_pods()).map(move |slot| self.pod(slot, 0)))
    }

    /// The pod in a slot, after it has been replaced `generation` times.
    pub fn pod(self, slot: usize, generation: usize) -> Value {
        let app = App(slot / REPLICAS);
        let mut spec = app.spec();
        let (name, owner) = if app.is_stateful() {
            push(
                &mut spec["volumes"],
                json!({"name": "data", "persistentVolumeClaim": {"claimName": format!("data-{slot}")}}),
            );
            (format!("{}-{}", app.name(), slot % REPLICAS), ("StatefulSet", app.name()))
        } else {
            (format!("{}-{:02}g{generation}", app.replica_set(), slot % REPLICAS), ("ReplicaSet", app.replica_set()))
        };
        let mut pod = running_pod(&app.namespace(), &name, owner, spec, slot % self.nodes);
        pod["metadata"]["labels"] =
            json!({"app": app.name(), "pod-template-hash": "6d8977c9f6", "team": app.namespace()});
        pod["metadata"]["uid"] = uid(&format!("{name} {generation}")).into();
        if app.is_stateful() {
            pod["metadata"]["labels"]["statefulset.kubernetes.io/pod-name"] = name.into();
        }
        pod
    }

    pub fn node(self, index: usize) -> Value {
        let name = node_name(index);
        let is_tainted = self.is_full && index % 2 == 1;
        let slots = if self.is_full && !is_tainted { "30" } else { "110" };
        let size = json!({"cpu": if index % 9 < 3 { "12" } else { "16" }, "memory": "64Gi", "ephemeral-storage": "80Gi", "pods": slots});
        let condition = |r#type, status| json!({"type": r#type, "status": status, "reason": "Kubelet", "lastHeartbeatTime": CREATED, "lastTransitionTime": CREATED});
        let mut node = object(
            "v1",
            "Node",
            "",
            &name,
            json!({
                "spec": {"providerID": format!("aws:///{}/i-{index:017x}", zone(index))},
                "status": {
                    "allocatable": size, "capacity": size,
                    "addresses": [{"type": "InternalIP", "address": format!("10.0.{}.{}", index / 250, index % 250 + 1)}],
                    "conditions": [condition("MemoryPressure", "False"), condition("DiskPressure", "False"), condition("Ready", "True")],
                    "nodeInfo": {"kubeletVersion": "v1.34.3", "operatingSystem": "linux", "bootID": uid(&name)},
                },
            }),
        );
        node["metadata"]["labels"] = json!({
            "eks.amazonaws.com/nodegroup": format!("pool-{}", index % 9), "kubernetes.io/arch": "amd64",
            "fifth": (index % 5).to_string(),
            "kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "topology.ebs.csi.aws.com/zone": zone(index),
            "topology.kubernetes.io/region": "eu-north-1", "topology.kubernetes.io/zone": zone(index),
        });
        if is_tainted {
            node["spec"]["taints"] = json!([{"key": "closed", "effect": "NoSchedule"}]);
        }
        node
    }

    fn daemon_pod(self, index: usize) -> Value {
        let (owner, node) = (format!("daemon-{}", index / self.nodes), index % self.nodes);
        let mut spec = pod_spec("daemon", "100m");
        let pin = json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node_name(node)]}]});
        spec["affinity"] =
            json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [pin]}}});
        running_pod("kube-system", &format!("{owner}-{node:05}"), ("DaemonSet", owner), spec, node)
    }

    fn disk(self, slot: usize) -> Option<[Value; 2]> {
        let app = Some(App(slot / REPLICAS)).filter(App::is_stateful)?;
        let (claim_name, volume_name) = (format!("data-{slot}"), format!("pvc-{}", uid(&slot.to_string())));
        let term = json!({"matchExpressions": [{"key": "topology.ebs.csi.aws.com/zone", "operator": "In", "values": [zone(slot % self.nodes)]}]});
        let volume = object(
            "v1",
            "PersistentVolume",
            "",
            &volume_name,
            json!({"status": {"phase": "Bound"}, "spec": {
                "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "10Gi"}, "storageClassName": "disk",
                "claimRef": {"namespace": app.namespace(), "name": claim_name},
                "csi": {"driver": DRIVER, "volumeHandle": format!("vol-{slot:017x}")},
                "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
            }}),
        );
        let mut claim = object(
            "v1",
            "PersistentVolumeClaim",
            &app.namespace(),
            &claim_name,
            json!({"status": {"phase": "Bound"}, "spec": {
                "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "10Gi"}},
                "storageClassName": "disk", "volumeName": volume_name,
            }}),
        );
        claim["metadata"]["annotations"] = json!({"pv.kubernetes.io/bind-completed": "yes"});
        Some([volume, claim])
    }
}

struct App(usize);

impl App {
    fn name(&self) -> String {
        format!("app-{}", self.0)
    }

    fn replica_set(&self) -> String {
        format!("{}-6d8977c9f6", self.name())
    }

    fn namespace(&self) -> String {
        format!("team-{}", self.0 % NAMESPACES)
    }

    fn is_stateful(&self) -> bool {
        self.0 % 10 == 9
    }

    fn spec(&self) -> Value {
        let mut spec = pod_spec(&self.name(), &format!("{}m", 230 + self.0 % 40));
        let selector = json!({"matchLabels": {"app": self.name()}});
        if self.0.is_multiple_of(5) {
            spec["topologySpreadConstraints"] = json!([{"labelSelector": selector, "maxSkew": 2, "topologyKey": "topology.kubernetes.io/zone", "whenUnsatisfiable": "DoNotSchedule"}]);
        }
        if self.0.is_multiple_of(11) {
            let term = json!({"labelSelector": selector, "topologyKey": "kubernetes.io/hostname"});
            spec["affinity"] = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}});
        }
        if self.0 % 97 == 96 {
            push(&mut spec["volumes"], json!({"name": "scratch", "emptyDir": {}}));
        }
        spec
    }

    fn owners(&self) -> Vec<Value> {
        let (namespace, name, spec) = (self.namespace(), self.name(), self.spec());
        let mut owners =
            vec![workload(if self.is_stateful() { "StatefulSet" } else { "Deployment" }, &namespace, &name, &spec)];
        if !self.is_stateful() {
            let mut replica_set = workload("ReplicaSet", &namespace, &self.replica_set(), &spec);
            replica_set["metadata"]["ownerReferences"] = owned_by(("Deployment", name.clone()));
            owners.push(replica_set);
        }
        if self.0.is_multiple_of(3) {
            owners.push(object("policy/v1", "PodDisruptionBudget", &namespace, &name, json!({
                "spec": {"maxUnavailable": 1, "selector": {"matchLabels": {"app": name}}},
                "status": {"currentHealthy": REPLICAS, "desiredHealthy": REPLICAS - 1, "disruptionsAllowed": 1, "expectedPods": REPLICAS},
            })));
        }
        owners
    }
}

pub fn node_name(index: usize) -> String {
    format!("node-{index:05}.eu-north-1.compute.internal")
}

/// A pod with the fields that the API server and a kubelet add, which are most of a dump.
pub fn running_pod(namespace: &str, name: &str, owner: (&str, String), mut spec: Value, node: usize) -> Value {
    let token = format!("kube-api-access-{}", &uid(name)[..5]);
    push(
        &mut spec["volumes"],
        json!({"name": token, "projected": {"defaultMode": 420, "sources": [
            {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
            {"configMap": {"items": [{"key": "ca.crt", "path": "ca.crt"}], "name": "kube-root-ca.crt"}},
        ]}}),
    );
    spec["containers"][0]["volumeMounts"] =
        json!([{"mountPath": "/var/run/secrets/kubernetes.io/serviceaccount", "name": token, "readOnly": true}]);
    spec["nodeName"] = node_name(node).into();
    let conditions = ["Initialized", "Ready", "ContainersReady", "PodScheduled"]
        .map(|r#type| json!({"lastProbeTime": null, "lastTransitionTime": CREATED, "status": "True", "type": r#type}));
    let container = json!({
        "containerID": format!("containerd://{}", uid(name)), "image": spec["containers"][0]["image"], "lastState": {},
        "name": "main", "ready": true, "restartCount": 0, "state": {"running": {"startedAt": CREATED}},
    });
    let status = json!({"conditions": conditions, "containerStatuses": [container], "phase": "Running", "podIP": "10.244.3.17", "qosClass": "Burstable", "startTime": CREATED});
    let mut pod = object("v1", "Pod", namespace, name, json!({"spec": spec, "status": status}));
    pod["metadata"]["ownerReferences"] = owned_by(owner);
    pod
}

pub fn pod_spec(program: &str, cpu: &str) -> Value {
    let tolerate = |key| json!({"effect": "NoExecute", "key": key, "operator": "Exists", "tolerationSeconds": 300});
    json!({
        "containers": [{
            "env": [{"name": "LOG_LEVEL", "value": "info"}], "image": format!("registry.example/{program}:1.4.2"),
            "imagePullPolicy": "IfNotPresent", "name": "main", "resources": {"requests": {"cpu": cpu, "memory": "256Mi"}},
            "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
        }],
        "dnsPolicy": "ClusterFirst", "priority": 0, "restartPolicy": "Always", "schedulerName": "default-scheduler",
        "terminationGracePeriodSeconds": 30, "volumes": [],
        "tolerations": [tolerate("node.kubernetes.io/not-ready"), tolerate("node.kubernetes.io/unreachable")],
    })
}

fn object(api_version: &str, kind: &str, namespace: &str, name: &str, mut fields: Value) -> Value {
    fields["apiVersion"] = api_version.into();
    fields["kind"] = kind.into();
    fields["metadata"] = json!({"creationTimestamp": CREATED, "name": name, "resourceVersion": "1", "uid": uid(&format!("{kind} {name}"))});
    if !namespace.is_empty() {
        fields["metadata"]["namespace"] = namespace.into();
    }
    fields
}

fn workload(kind: &str, namespace: &str, name: &str, spec: &Value) -> Value {
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": spec});
    let status = json!({"replicas": REPLICAS, "updatedReplicas": REPLICAS});
    object(
        "apps/v1",
        kind,
        namespace,
        name,
        json!({"spec": {"replicas": REPLICAS, "template": template}, "status": status}),
    )
}

fn csi_node(index: usize) -> Value {
    let driver = json!({"name": DRIVER, "nodeID": format!("i-{index:017x}"), "allocatable": {"count": 25}, "topologyKeys": ["topology.ebs.csi.aws.com/zone"]});
    object("storage.k8s.io/v1", "CSINode", "", &node_name(index), json!({"spec": {"drivers": [driver]}}))
}

fn owned_by((kind, name): (&str, String)) -> Value {
    json!([{"apiVersion": "apps/v1", "controller": true, "kind": kind, "uid": uid(&format!("{kind} {name}")), "name": name}])
}

pub fn zone(node: usize) -> &'static str {
    ["eu-north-1a", "eu-north-1b", "eu-north-1c"][node % 3]
}

/// Deterministic: the same seed gives the same result.
fn uid(seed: &str) -> String {
    let mut random = fastrand::Rng::with_seed(
        seed.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(257).wrapping_add(byte.into())),
    );
    [8, 4, 4, 4, 12].map(|digits| (0..digits).map(|_| random.digit(16)).collect::<String>()).join("-")
}

fn push(list: &mut Value, item: Value) {
    list.as_array_mut().expect("a list").push(item);
}
