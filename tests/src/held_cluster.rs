//! A small cluster under Cluster Autoscaler, in which pods that are not safe to evict hold some nodes.

use serde_json::{Value, json};

/// A `small` node costs 73 a month on demand and 7.30 as spot, and a `large` one 730. `exotic` has no price.
pub const PRICES: &str = "type,price,spot price\nsmall,$0.10,$0.01\nlarge,$1,\n";

/// | Node | Type | Held by |
/// |---|---|---|
/// | `spare` | `small` | Its load. It has room for four more pods |
/// | `idle` | `small` | Nothing |
/// | `shared` | `large` | `shop/cart` and `1e5/report` |
/// | `spot` | `small` | `shop/search` |
/// | `unpriced` | `exotic` | `1e5/export` |
/// | `too-many` | `large` | `shop/heavy` and `shop/heavier`, which fit on `spare` only if the others stay |
pub fn objects() -> Vec<Value> {
    let node = |name: &str, instance_type: &str, capacity_type: &str, cores: u32| {
        let labels = json!({
            "eks.amazonaws.com/nodegroup": "web",
            "eks.amazonaws.com/capacityType": capacity_type,
            "node.kubernetes.io/instance-type": instance_type,
            "topology.kubernetes.io/zone": "a",
        });
        let size = json!({"cpu": cores.to_string(), "memory": "16Gi", "pods": if name == "spare" { "5" } else { "2" }});
        let status =
            json!({"capacity": size, "allocatable": size, "conditions": [{"type": "Ready", "status": "True"}]});
        // Only `spare` takes pods, so that the outcome does not depend on the order of the nodes.
        let taints = if name == "spare" { json!([]) } else { json!([{"key": "full", "effect": "NoSchedule"}]) };
        json!({"kind": "Node", "metadata": {"name": name, "labels": labels}, "spec": {"taints": taints}, "status": status})
    };
    let pod = |namespace: &str, name: &str, node: &str, cpu: &str, labels: Value| {
        let metadata = json!({
            "namespace": namespace,
            "name": name,
            "labels": labels,
            "annotations": {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"},
            "ownerReferences": [{"apiVersion": "apps/v1", "kind": "StatefulSet", "name": name, "controller": true}],
        });
        let spec = json!({"nodeName": node, "containers": [{"name": "main", "resources": {"requests": {"cpu": cpu}}}]});
        json!({"kind": "Pod", "metadata": metadata, "spec": spec, "status": {"phase": "Running"}})
    };
    let mut objects = vec![
        json!({"kind": "Namespace", "metadata": {"name": "shop", "labels": {"team": "sales"}}}),
        json!({"kind": "Namespace", "metadata": {"name": "1e5"}}),
        node("spare", "small", "ON_DEMAND", 8),
        node("idle", "small", "ON_DEMAND", 2),
        node("shared", "large", "ON_DEMAND", 16),
        node("spot", "small", "SPOT", 2),
        node("unpriced", "exotic", "ON_DEMAND", 4),
        node("too-many", "large", "ON_DEMAND", 16),
        pod("shop", "base", "spare", "5", json!({})),
        pod("shop", "cart", "shared", "100m", json!({})),
        pod("1e5", "report", "shared", "100m", json!({"team": "007"})),
        pod("shop", "search", "spot", "100m", json!({})),
        pod("1e5", "export", "unpriced", "100m", json!({})),
        pod("shop", "heavy", "too-many", "1400m", json!({})),
        pod("shop", "heavier", "too-many", "1400m", json!({})),
    ];
    let controller = |pod: &Value| {
        let metadata = json!({"namespace": pod["metadata"]["namespace"], "name": pod["metadata"]["name"]});
        json!({"kind": "StatefulSet", "metadata": metadata, "spec": {"replicas": 1}})
    };
    let controllers: Vec<Value> = objects.iter().filter(|object| object["kind"] == "Pod").map(controller).collect();
    objects.extend(controllers);
    objects
}

/// The autoscaler's flag that makes the nodes its own.
pub const GROUP_FLAG: &str = "--autoscaler-flag=nodes=0:10:web";
