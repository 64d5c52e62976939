//! The shapes. In each, everything that the shape names grows with the number of nodes.

use nodewise_model::{HOSTNAME_LABEL, ZONE_LABEL};
use serde_json::{Value, json};

use super::sketch::{App, CREATED, DRIVER, GROUP_LABEL, NOW, Sketch, object, volume};
use crate::cluster::node_name;

pub struct Shape {
    pub name: &'static str,
    pub about: &'static str,
    pub apply: fn(&mut Sketch),
}

const fn shape(name: &'static str, about: &'static str, apply: fn(&mut Sketch)) -> Shape {
    Shape { name, about, apply }
}

pub const SHAPES: &[Shape] = &[
    shape("plain", "Ten pods a node, in Deployments of five", |_| {}),
    shape("bare-pods", "No pod has a controller", |sketch| sketch.running().for_each(|(_, app)| app.kind = "")),
    shape("templates", "Each pod has its own template and requests", templates),
    shape("budgets", "One namespace, with a budget for each workload", budgets),
    shape("long-selectors", "Selectors that list half of the nodes or workloads", long_selectors),
    shape("one-group", "All nodes are in one group", |sketch| sketch.regroup(1)),
    shape("small-volumes", "Two pending pods and two free local volumes a node, all too small", |sketch| {
        local_volumes(sketch, "1Gi");
    }),
    shape("free-volumes", "The same, with volumes that are large enough", |sketch| local_volumes(sketch, "100Gi")),
    shape("groups", "A group for every ten nodes, each with its own DaemonSets and pending pods", groups),
    shape("anti-affinity", "Pending pods, and anti-affinity to a workload's own pods in any namespace", |sketch| {
        anti_affinity(sketch, |app| app.selector());
    }),
    shape("shared-anti-affinity", "The same, to a label that many workloads have", |sketch| {
        anti_affinity(sketch, |app| {
            app.metadata["labels"]["exclusive"] = "true".into();
            json!({"matchLabels": {"exclusive": "true"}})
        });
    }),
    shape("tenants", "The same, to the pods of every other tenant", |sketch| {
        anti_affinity(sketch, |app| {
            app.metadata["labels"]["tenant"] = app.namespace.clone().into();
            let other = json!({"key": "tenant", "operator": "NotIn", "values": [app.namespace]});
            json!({"matchExpressions": [{"key": "tenant", "operator": "Exists"}, other]})
        });
    }),
    shape("namespaces", "Each workload has its own namespace", namespaces),
    shape("pending", "Two pending pods a node, each with its own requests", |sketch| pending(sketch, 0)),
    shape("preemption", "The same at a higher priority, and half of them too large for any node", |sketch| {
        pending(sketch, 1000);
    }),
    shape("spread", "Each workload spreads over zones and hosts", spread),
    shape("claims", "Half of the pods have a disk, and pending pods wait for a driver's capacity", claims),
    shape("classes", "A StorageClass for each StatefulSet", classes),
    shape("events", "An Event for each pod, and several for each pending one", events),
    shape("mistakes", "One namespace, in which each workload has a mistake", mistakes),
    shape("taints", "Each node has a taint of its own, and pending pods tolerate none", taints),
    shape("devices", "Each node has a ResourceSlice, and pods claim its devices", devices),
    shape("node-pools", "Karpenter, with a NodePool for every hundred nodes", |sketch| {
        sketch.regroup(sketch.size() / 100);
        sketch.has_karpenter = true;
    }),
];

fn templates(sketch: &mut Sketch) {
    let size = sketch.size();
    sketch.apps.retain(|app| !app.name.starts_with("app-"));
    sketch.apps.extend((0..10 * size).map(|index| {
        let mut app = App::new(format!("app-{index}"), index, [Some(index % size)]);
        app.request("memory", format!("{}Ki", 200_000 + index));
        app
    }));
}

/// A third select by an expression, one in seven allows nothing, and one in eleven has no status yet.
fn budgets(sketch: &mut Sketch) {
    let budgets = sketch.running().map(|(index, app)| {
        app.namespace = "shared".into();
        let selector = if index % 3 == 0 { among("app", [app.name.clone()]) } else { app.selector() };
        let mut budget = budget(&app.name, &selector, i32::from(index % 7 > 0));
        if index % 11 == 0 {
            budget["status"] = json!({});
        }
        budget
    });
    let budgets: Vec<_> = budgets.collect();
    sketch.others.extend(budgets);
}

fn budget(name: &str, selector: &Value, spare: i32) -> Value {
    let status =
        json!({"currentHealthy": 5, "desiredHealthy": 5 - spare, "disruptionsAllowed": spare, "expectedPods": 5});
    let spec = json!({"maxUnavailable": spare, "selector": selector});
    object("policy/v1", "PodDisruptionBudget", "shared", name, json!({"spec": spec, "status": status}))
}

fn among(key: &str, values: impl IntoIterator<Item = String>) -> Value {
    json!({"matchExpressions": [{"key": key, "operator": "In", "values": Vec::from_iter(values)}]})
}

/// The lists grow and their number does not, or the input would be a hundred times larger.
fn long_selectors(sketch: &mut Sketch) {
    let size = sketch.size();
    let half = |parity| among("app", (0..size).map(|index| format!("app-{}", 2 * index + parity)));
    sketch.others.extend([budget("even", &half(0), 1), budget("odd", &half(1), 1)]);
    for (index, app) in sketch.running() {
        app.namespace = "shared".into();
        if index < 4 {
            let terms = json!({"nodeSelectorTerms": [among(HOSTNAME_LABEL, (0..size / 2).map(node_name))]});
            app.spec["affinity"]["nodeAffinity"] = json!({"requiredDuringSchedulingIgnoredDuringExecution": terms});
        } else if index < 8 {
            app.avoid(json!({"labelSelector": half(index % 2), "topologyKey": HOSTNAME_LABEL}));
        }
    }
}

fn local_volumes(sketch: &mut Sketch, capacity: &str) {
    let size = sketch.size();
    let class = json!({"provisioner": "kubernetes.io/no-provisioner", "volumeBindingMode": "WaitForFirstConsumer"});
    sketch.others.push(object("storage.k8s.io/v1", "StorageClass", "", "local", class));
    sketch.others.extend((0..2 * size).map(|index| {
        let (name, node) = (format!("local-{index}"), node_name(index % size));
        let mut volume = volume(&name, &"local".into(), &capacity.into(), (HOSTNAME_LABEL, &node));
        volume["spec"]["local"] = json!({"path": format!("/mnt/{name}")});
        volume
    }));
    sketch.add_pending("db", 2 * size, 5, |index, app| app.claim("local", &format!("{}Gi", 10 + index % 50)));
}

fn groups(sketch: &mut Sketch) {
    let (size, groups) = (sketch.size(), sketch.size() / 10);
    sketch.regroup(groups);
    let selector = |group| json!({GROUP_LABEL: format!("pool-{group}")});
    for (group, agent) in (0..groups).flat_map(|group| ["logs", "metrics", "driver"].map(|agent| (group, agent))) {
        let mut app = App::daemon_set(format!("{agent}-{group}"), (group..size).step_by(groups));
        app.spec["nodeSelector"] = selector(group);
        sketch.apps.push(app);
    }
    sketch.add_pending("batch", 2 * size, 5, |index, app| {
        app.request("cpu", format!("{}m", 12_000 + index));
        if index % 4 == 0 {
            app.spec["nodeSelector"] = selector(index / 4 % groups);
        }
    });
}

/// One workload in four has the term, and every two workloads have a namespace.
fn anti_affinity(sketch: &mut Sketch, selector: fn(&mut App) -> Value) {
    let edit = |index: usize, app: &mut App| {
        app.namespace = format!("team-{}", index / 2);
        if index.is_multiple_of(4) || app.pods.contains(&None) {
            let term = json!({"labelSelector": selector(app), "namespaceSelector": {}, "topologyKey": HOSTNAME_LABEL});
            app.avoid(term);
        }
    };
    sketch.running().for_each(|(index, app)| edit(index, app));
    sketch.add_pending("apart", 2 * sketch.size(), 5, edit);
}

fn namespaces(sketch: &mut Sketch) {
    let namespaces = sketch.running().map(|(_, app)| {
        app.namespace.clone_from(&app.name);
        let mut budget = budget(&app.name, &app.selector(), 1);
        budget["metadata"]["namespace"] = app.name.clone().into();
        [object("v1", "Namespace", "", &app.name, json!({})), budget]
    });
    let objects: Vec<_> = namespaces.flatten().collect();
    sketch.others.extend(objects);
}

fn pending(sketch: &mut Sketch, priority: i32) {
    sketch.add_pending("job", 2 * sketch.size(), 1, |index, app| {
        app.request("cpu", if index % 2 == 0 { "13" } else { "20" });
        app.request("memory", format!("{}Ki", 200_000 + index));
        app.spec["priority"] = priority.into();
    });
}

fn spread(sketch: &mut Sketch) {
    let edit = |index: usize, app: &mut App| {
        let policy = if index.is_multiple_of(2) { "Honor" } else { "Ignore" };
        let constraint = |key| json!({"labelSelector": app.selector(), "maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "DoNotSchedule", "nodeTaintsPolicy": policy});
        app.spec["topologySpreadConstraints"] = json!([ZONE_LABEL, HOSTNAME_LABEL].map(constraint));
    };
    sketch.running().for_each(|(index, app)| edit(index, app));
    sketch.add_pending("even", sketch.size(), 5, edit);
}

fn claims(sketch: &mut Sketch) {
    sketch.running().filter(|(index, _)| index % 2 == 0).for_each(|(_, app)| app.claim("disk", "10Gi"));
    sketch.add_pending("db", sketch.size(), 5, |index, app| app.claim("disk", &format!("{}Gi", 100 + index % 50)));
    sketch.others.push(object(
        "storage.k8s.io/v1",
        "CSIDriver",
        "",
        DRIVER,
        json!({"spec": {"storageCapacity": true}}),
    ));
    sketch.others.extend((0..sketch.nodes.len()).map(|index| {
        let (node, capacity) = (node_name(index), format!("{}Gi", 50 + index % 75));
        let fields = json!({"storageClassName": "disk", "capacity": capacity, "nodeTopology": {"matchLabels": {HOSTNAME_LABEL: node}}});
        object("storage.k8s.io/v1", "CSIStorageCapacity", "kube-system", &node, fields)
    }));
}

fn classes(sketch: &mut Sketch) {
    let classes = sketch.running().filter(|(index, _)| index % 4 == 0).map(|(index, app)| {
        let zones = json!([{"matchLabelExpressions": [{"key": ZONE_LABEL, "values": [format!("eu-north-1{}", ["a", "b", "c", "d", "e"][index % 5])]}]}]);
        let name = app.name.clone();
        app.claim(&name, "10Gi");
        object("storage.k8s.io/v1", "StorageClass", "", &name, json!({"provisioner": DRIVER, "allowedTopologies": zones}))
    });
    let classes: Vec<_> = classes.collect();
    sketch.others.extend(classes);
}

fn events(sketch: &mut Sketch) {
    sketch.add_pending("db", sketch.size(), 5, |_, app| app.claim("disk", "10Gi"));
    for app in &sketch.apps {
        for (replica, node) in app.pods.iter().enumerate() {
            let reasons: &[&str] = match node {
                Some(_) => &[["ScaleDown", "FailedMount", "FailedAttachVolume", "Evicted"][replica % 4]],
                None => &["FailedScheduling", "NotTriggerScaleUp", "TriggeredScaleUp"],
            };
            let pod = app.pod_name(replica);
            sketch.others.extend(reasons.iter().map(|reason| {
                let source = if reason.contains("Scale") { "cluster-autoscaler" } else { "kubelet" };
                let fields = json!({
                    "involvedObject": {"kind": "Pod", "namespace": app.namespace, "name": pod, "uid": pod},
                    "reason": reason, "message": format!("{reason} for {pod}"), "source": {"component": source},
                    "type": "Warning", "count": 3, "firstTimestamp": CREATED, "lastTimestamp": NOW,
                });
                object("v1", "Event", &app.namespace, &format!("{pod}.{reason}"), fields)
            }));
        }
    }
}

fn mistakes(sketch: &mut Sketch) {
    for (index, app) in sketch.running() {
        app.namespace = "shared".into();
        match index % 5 {
            0 => app.spec["volumes"] = json!([{"name": "scratch", "emptyDir": {}}]),
            1 => app.spec["volumes"] = json!([{"name": "data", "hostPath": {"path": "/data"}}]),
            2 => app.spec["tolerations"] = json!([{"operator": "Exists"}]),
            3 => app.metadata["annotations"] = json!({"cluster-autoscaler.kubernetes.io/safe-to-evict": "False"}),
            _ => app.metadata["labels"]["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"] = "a".into(),
        }
    }
}

fn taints(sketch: &mut Sketch) {
    for (index, node) in sketch.nodes.iter_mut().enumerate() {
        node["spec"]["taints"] = json!([{"key": "dedicated", "value": index.to_string(), "effect": "NoSchedule"}]);
    }
    sketch.running().for_each(|(_, app)| app.spec["tolerations"] = json!([{"key": "dedicated", "operator": "Exists"}]));
    // The answer about a pending pod names each taint, so it would be quadratic if their number grew too.
    sketch.apps.retain(|app| !app.pods.contains(&None));
    sketch.add_pending("intolerant", 20, 1, |_, _| {});
}

/// Each node has four devices and a pod that holds one. As many pods again are pending, and each asks for two.
fn devices(sketch: &mut Sketch) {
    const VERSION: &str = "resource.k8s.io/v1";
    sketch.others.push(object(VERSION, "DeviceClass", "", "gpu", json!({"spec": {}})));
    for index in 0..sketch.size() {
        let (node, devices) = (node_name(index), ["a", "b", "c", "d"].map(|name| json!({"name": name})));
        let pool = json!({"name": node, "generation": 1, "resourceSliceCount": 1});
        let slice = json!({"spec": {"driver": "gpu.example", "nodeName": node, "pool": pool, "devices": devices}});
        sketch.others.push(object(VERSION, "ResourceSlice", "", &node, slice));
        for (name, place, count) in [("trainer", Some(index), 1), ("queued", None, 2)] {
            let mut app = App::new(format!("{name}-{index}"), index, [place]);
            app.spec["resourceClaims"] = json!([{"name": "gpu", "resourceClaimName": app.name}]);
            let request = json!({"name": "gpu", "exactly": {"deviceClassName": "gpu", "count": count}});
            let mut claim = json!({"spec": {"devices": {"requests": [request]}}});
            if place.is_some() {
                let results = json!([{"request": "gpu", "driver": "gpu.example", "pool": node, "device": "a"}]);
                let selector = json!({"nodeSelectorTerms": [among(HOSTNAME_LABEL, [node.clone()])]});
                let allocation = json!({"devices": {"results": results}, "nodeSelector": selector});
                claim["status"] = json!({"allocation": allocation, "reservedFor": [{"name": app.pod_name(0)}]});
            }
            sketch.others.push(object(VERSION, "ResourceClaim", &app.namespace, &app.name, claim));
            sketch.apps.push(app);
        }
    }
}
