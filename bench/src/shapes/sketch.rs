//! A cluster that a shape edits before it is written. Its objects have only the fields that matter, so that the time to
//! read them hides as little as possible.

use serde_json::{Value, json};

use crate::{
    cluster::{Cluster, node_name, zone},
    karpenter,
};

pub const CREATED: &str = "2026-01-05T08:00:00Z";
/// The time of the dump. By then every rule has lost its patience with what was made at the start.
pub const NOW: &str = "2026-01-06T08:00:00Z";
pub const GROUP_LABEL: &str = "eks.amazonaws.com/nodegroup";
pub const DRIVER: &str = "ebs.csi.aws.com";
const REPLICAS: usize = 5;
const NAMESPACES: usize = 20;

/// It starts with nine groups, a DaemonSet, ten other pods on each node, and a pending pod for every ten nodes.
pub struct Sketch {
    pub nodes: Vec<Value>,
    pub apps: Vec<App>,
    pub others: Vec<Value>,
    pub groups: usize,
    /// If so, the groups are its NodePools.
    pub has_karpenter: bool,
}

/// A workload and its pods.
#[derive(Clone)]
pub struct App {
    /// Empty for pods that have no controller.
    pub kind: &'static str,
    pub namespace: String,
    pub name: String,
    /// The pod template.
    pub metadata: Value,
    pub spec: Value,
    /// The node of each pod, or `None` for a pending one.
    pub pods: Vec<Option<usize>>,
    /// The spec of a claim that each pod has to itself. A pod with a node has a zonal disk for it.
    pub claim: Option<Value>,
}

impl Sketch {
    pub fn new(size: usize) -> Self {
        let nodes = (0..size).map(|index| Cluster::with_room(size).node(index)).collect();
        let running = (0..2 * size).map(|index| {
            let pods = (0..REPLICAS).map(|replica| Some((index * REPLICAS + replica) % size));
            App::new(format!("app-{index}"), index, pods)
        });
        let daemon = App::daemon_set("daemon".into(), 0..size);
        let class = json!({"provisioner": DRIVER, "volumeBindingMode": "WaitForFirstConsumer"});
        let others = vec![object("storage.k8s.io/v1", "StorageClass", "", "disk", class)];
        let mut sketch =
            Self { nodes, apps: running.chain([daemon]).collect(), others, groups: 9, has_karpenter: false };
        sketch.add_pending("large", size / 10, REPLICAS, |_, app| app.request("cpu", "15900m"));
        sketch
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The Deployments that have nodes, each with its number.
    pub fn running(&mut self) -> impl Iterator<Item = (usize, &mut App)> {
        self.apps.iter_mut().filter(|app| app.name.starts_with("app-")).enumerate()
    }

    pub fn add_pending(&mut self, name: &str, pods: usize, replicas: usize, edit: impl Fn(usize, &mut App)) {
        for index in 0..pods.div_ceil(replicas) {
            let mut app = App::new(format!("{name}-{index}"), index, vec![None; replicas]);
            edit(index, &mut app);
            self.apps.push(app);
        }
    }

    pub fn regroup(&mut self, groups: usize) {
        self.groups = groups;
        for (index, node) in self.nodes.iter_mut().enumerate() {
            node["metadata"]["labels"][GROUP_LABEL] = format!("pool-{}", index % groups).into();
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = Value> {
        let flags: Vec<String> = (0..self.groups).map(|pool| format!("--nodes=0:5000:pool-{pool}")).collect();
        let mut autoscaler = App::new("cluster-autoscaler".into(), 0, [Some(0)]);
        autoscaler.spec["containers"] = json!([{"name": "main", "image": "cluster-autoscaler:v1.34.3", "args": flags}]);
        let driver = json!({"spec": {"drivers": [{"name": DRIVER, "allocatable": {"count": 25}}]}});
        let csi_node = move |index| object("storage.k8s.io/v1", "CSINode", "", &node_name(index), driver.clone());
        let mut last = object("v1", "Namespace", "", "kube-system", json!({}));
        last["metadata"]["creationTimestamp"] = NOW.into();
        let budget = json!({"spec": {"maxUnavailable": 1, "selector": {"matchLabels": {"app": "dns"}}}});
        [autoscaler.workload(), last, object("policy/v1", "PodDisruptionBudget", "kube-system", "dns", budget)]
            .into_iter()
            .chain(self.nodes.iter().chain(&self.others).cloned())
            .chain((0..self.size()).map(csi_node))
            .chain(self.apps.iter().flat_map(App::objects))
            .flat_map(|object| if self.has_karpenter { karpenter::under_karpenter(object) } else { vec![object] })
            .chain((0..self.groups).filter(|_| self.has_karpenter).map(karpenter::node_pool))
    }

    /// A release for `check`: a new DaemonSet, and one workload in 40 with a larger request and an emptyDir.
    pub fn manifests(&self) -> impl Iterator<Item = Value> {
        let changed = self.apps.iter().filter(|app| !app.kind.is_empty()).step_by(40).cloned().map(|mut app| {
            app.request("memory", "1Gi");
            app.spec["volumes"] = json!([{"name": "scratch", "emptyDir": {}}]);
            app
        });
        changed.chain([App::daemon_set("new-daemon".into(), 0..0)]).map(|app| app.workload())
    }
}

impl App {
    pub fn new(name: String, index: usize, pods: impl IntoIterator<Item = Option<usize>>) -> Self {
        let requests = json!({"cpu": format!("{}m", 480 + index % 40), "memory": "256Mi"});
        Self {
            kind: "Deployment",
            namespace: format!("team-{}", index % NAMESPACES),
            metadata: json!({"labels": {"app": name}}),
            spec: json!({"containers": [{"name": "main", "image": name, "resources": {"requests": requests}}]}),
            name,
            pods: pods.into_iter().collect(),
            claim: None,
        }
    }

    pub fn daemon_set(name: String, nodes: impl Iterator<Item = usize>) -> Self {
        let mut app =
            Self { kind: "DaemonSet", namespace: "kube-system".into(), ..Self::new(name, 0, nodes.map(Some)) };
        app.request("cpu", "100m");
        app
    }

    pub fn request(&mut self, resource: &str, amount: impl Into<Value>) {
        self.spec["containers"][0]["resources"]["requests"][resource] = amount.into();
    }

    pub fn selector(&self) -> Value {
        json!({"matchLabels": {"app": self.name}})
    }

    pub fn avoid(&mut self, term: Value) {
        self.spec["affinity"]["podAntiAffinity"] = json!({"requiredDuringSchedulingIgnoredDuringExecution": [term]});
    }

    /// Makes it a StatefulSet.
    pub fn claim(&mut self, class: &str, size: &str) {
        let resources = json!({"requests": {"storage": size}});
        self.claim = Some(json!({"accessModes": ["ReadWriteOnce"], "storageClassName": class, "resources": resources}));
        self.kind = "StatefulSet";
    }

    pub fn pod_name(&self, replica: usize) -> String {
        format!("{}-{replica}", self.name)
    }

    fn workload(&self) -> Value {
        let (replicas, template) = (self.pods.len(), json!({"metadata": self.metadata, "spec": self.spec}));
        let mut spec = json!({"replicas": replicas, "selector": self.selector(), "template": template});
        if let Some(claim) = &self.claim {
            spec["volumeClaimTemplates"] = json!([{"metadata": {"name": "data"}, "spec": claim}]);
        }
        let fields = json!({"spec": spec, "status": {"replicas": replicas, "updatedReplicas": replicas}});
        object("apps/v1", self.kind, &self.namespace, &self.name, fields)
    }

    fn objects(&self) -> Vec<Value> {
        let mut objects = Vec::from_iter((!self.kind.is_empty()).then(|| self.workload()));
        if self.kind == "Deployment" {
            let mut replica_set = self.workload();
            replica_set["kind"] = "ReplicaSet".into();
            replica_set["metadata"]["ownerReferences"] = self.owner("Deployment");
            objects.push(replica_set);
        }
        for (replica, node) in self.pods.iter().enumerate() {
            let name = self.pod_name(replica);
            objects.extend(self.claim.iter().flat_map(|spec| self.storage(&name, spec, *node)));
            objects.push(self.pod(&name, *node));
        }
        objects
    }

    fn pod(&self, name: &str, node: Option<usize>) -> Value {
        let status = match node {
            Some(_) => json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}),
            None => {
                json!({"phase": "Pending", "conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]})
            }
        };
        let mut pod = object("v1", "Pod", &self.namespace, name, json!({"spec": self.spec, "status": status}));
        for (field, value) in self.metadata.as_object().into_iter().flatten() {
            pod["metadata"][field] = value.clone();
        }
        if let Some(node) = node {
            pod["spec"]["nodeName"] = node_name(node).into();
        }
        if self.claim.is_some() {
            let source = json!({"claimName": format!("data-{name}")});
            pod["spec"]["volumes"] = json!([{"name": "data", "persistentVolumeClaim": source}]);
        }
        if !self.kind.is_empty() {
            pod["metadata"]["ownerReferences"] =
                self.owner(if self.kind == "Deployment" { "ReplicaSet" } else { self.kind });
        }
        pod
    }

    fn storage(&self, pod: &str, spec: &Value, node: Option<usize>) -> Vec<Value> {
        let (name, fields) = (format!("data-{pod}"), json!({"spec": spec, "status": {"phase": "Pending"}}));
        let mut claim = object("v1", "PersistentVolumeClaim", &self.namespace, &name, fields);
        let Some(node) = node else { return vec![claim] };
        let size = &spec["resources"]["requests"]["storage"];
        let mut volume = volume(&name, &spec["storageClassName"], size, ("topology.kubernetes.io/zone", zone(node)));
        volume["spec"]["claimRef"] = json!({"namespace": self.namespace, "name": name});
        volume["spec"]["csi"] = json!({"driver": DRIVER, "volumeHandle": name});
        (volume["status"]["phase"], claim["status"]["phase"]) = ("Bound".into(), "Bound".into());
        claim["metadata"]["annotations"] = json!({"pv.kubernetes.io/bind-completed": "yes"});
        claim["spec"]["volumeName"] = name.clone().into();
        let attached =
            json!({"attacher": DRIVER, "nodeName": node_name(node), "source": {"persistentVolumeName": name}});
        let attachment = json!({"spec": attached, "status": {"attached": true}});
        vec![claim, volume, object("storage.k8s.io/v1", "VolumeAttachment", "", &name, attachment)]
    }

    fn owner(&self, kind: &str) -> Value {
        json!([{"apiVersion": "apps/v1", "controller": true, "kind": kind, "name": self.name, "uid": self.name}])
    }
}

/// An Available volume for the nodes that have a label.
pub fn volume(name: &str, class: &Value, size: &Value, (key, value): (&str, &str)) -> Value {
    let term = json!({"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]});
    let spec = json!({
        "accessModes": ["ReadWriteOnce"], "capacity": {"storage": size}, "storageClassName": class,
        "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
    });
    object("v1", "PersistentVolume", "", name, json!({"spec": spec, "status": {"phase": "Available"}}))
}

pub fn object(api_version: &str, kind: &str, namespace: &str, name: &str, mut fields: Value) -> Value {
    (fields["apiVersion"], fields["kind"]) = (api_version.into(), kind.into());
    fields["metadata"] = json!({"creationTimestamp": CREATED, "name": name, "uid": name});
    if !namespace.is_empty() {
        fields["metadata"]["namespace"] = namespace.into();
    }
    fields
}
