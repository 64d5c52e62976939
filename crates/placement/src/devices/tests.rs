use nodewise_model::{Cluster, Device, Version};
use nodewise_testing::cluster_of;
use serde_json::{Value, json};

use super::{cel, cel_syntax};
use crate::{Options, Plan, Scheduler};

#[test]
fn selectors_are_evaluated_or_left_unknown() {
    let device: Device = serde_json::from_value(json!({
        "attributes": {"model": {"string": "A100"}, "cuda": {"version": "8.6.0"}, "pci.io/root": {"int": 2}},
        "capacity": {"memory": {"value": "40Gi"}},
    }))
    .unwrap();
    let deep = format!("{}true{}", "(".repeat(5000), ")".repeat(5000));
    for (selector, expected) in [
        ("device.driver == 'gpu.io' && device.attributes['gpu.io'].model in ['T4', \"A100\"]", Some(true)),
        ("device.attributes['gpu.io'].model.lowerAscii().matches('^t4')", Some(false)),
        ("device.capacity['gpu.io'].memory.compareTo(quantity('32Gi')) >= 0", Some(true)),
        ("device.attributes['gpu.io'].cuda.isGreaterThan(semver('8.10.0'))", Some(false)),
        ("cel.bind(pci, device.attributes['pci.io'], has(pci.root) ? pci.root < 3 : false)", Some(true)),
        ("!('model' in device.attributes['pci.io']) // of another domain", Some(true)),
        ("device.attributes['gpu.io'].absent == 1 && device.driver == 'nic.io'", Some(false)),
        ("device.attributes['gpu.io'].absent == 1", None),
        ("device.attributes['pci.io'].root + 1 == 3", None),
        ("device.driver ==", None),
        (&deep, None),
    ] {
        let result = cel_syntax::parse(selector).and_then(|parsed| cel::selects(&parsed, "gpu.io", &device));
        assert_eq!(result, expected, "{selector}");
    }
}

/// Nodes `a` and `b` with these devices, a pod `p` on `a` whose claim holds `d0` there, and these further objects.
fn cluster(on_a: &[Value], on_b: &[Value], claim: Value, more: &[Value]) -> Cluster {
    let node = |name| json!({"kind": "Node", "metadata": {"name": name}, "status": {"allocatable": {"pods": "9"}}});
    let slice = |node, devices: &[Value]| {
        let counters = json!([{"name": "gpu", "counters": {"memory": {"value": "2"}}}]);
        let spec = json!({"driver": "gpu.io", "nodeName": node, "pool": {"name": node}, "devices": devices, "sharedCounters": counters});
        json!({"kind": "ResourceSlice", "metadata": {"name": node}, "spec": spec})
    };
    let on_a_only =
        json!({"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["a"]}]}]});
    let allocation =
        json!({"devices": {"results": [{"driver": "gpu.io", "pool": "a", "device": "d0"}]}, "nodeSelector": on_a_only});
    let status = json!({"allocation": allocation, "reservedFor": vec![json!({}); 1 + more.len()]});
    let objects = [
        node("a"),
        node("b"),
        slice("a", on_a),
        slice("b", on_b),
        json!({"kind": "DeviceClass", "metadata": {"name": "gpu"}}),
        json!({"kind": "ResourceClaim", "metadata": {"name": "shared"}, "spec": {"devices": claim}, "status": status}),
        pod("p"),
    ];
    cluster_of(&[&objects, more].concat())
}

fn pod(name: &str) -> Value {
    json!({"kind": "Pod", "metadata": {"name": name}, "spec": {"nodeName": "a", "resourceClaims": [{"name": "gpu", "resourceClaimName": "shared"}]}})
}

fn devices(roots: &[i32]) -> Vec<Value> {
    let device = |(index, root)| json!({"name": format!("d{index}"), "attributes": {"root": {"int": root}}});
    roots.iter().enumerate().map(device).collect()
}

fn wanting(count: u32) -> Value {
    json!({"requests": [{"name": "main", "exactly": {"deviceClassName": "gpu", "count": count}}]})
}

fn scheduler(cluster: &Cluster) -> Scheduler {
    Scheduler::new(cluster, Options { version: Version::v1(34, 0), expendable_below: None })
}

/// Whether `p` can move to `b`.
fn moves(on_b: &[Value], claim: Value) -> Option<bool> {
    let cluster = cluster(&devices(&[0]), on_b, claim, &[]);
    let (scheduler, pod) = (scheduler(&cluster), cluster.pods.get("default", "p").unwrap());
    let mut plan = Plan::new(&scheduler);
    plan.remove_pod(pod, 0);
    let fit = plan.first_fit(pod, &scheduler.nodes().set_of([1]));
    fit.doubts.is_empty().then_some(fit.node.is_some())
}

#[test]
fn a_pod_needs_devices_that_meet_its_whole_claim() {
    assert_eq!([2, 3].map(|count| moves(&devices(&[0, 1]), wanting(count))), [Some(true), Some(false)]);

    let mut together = wanting(2);
    together["constraints"] = json!([{"matchAttribute": "gpu.io/root"}]);
    assert_eq!(
        [&[0, 1][..], &[0, 1, 1]].map(|roots| moves(&devices(roots), together.clone())),
        [Some(false), Some(true)]
    );

    let either = json!({"requests": [{"firstAvailable": [{"deviceClassName": "absent"}, {"deviceClassName": "gpu"}]}]});
    assert_eq!(moves(&devices(&[0]), either), Some(true));
    assert_eq!(moves(&[json!({"taints": [{"key": "broken", "effect": "NoSchedule"}]})], wanting(1)), Some(false));
    assert_eq!(moves(&[json!({"allowMultipleAllocations": true})], wanting(1)), None);

    let partition =
        |size: &str| json!({"consumesCounters": [{"counterSet": "gpu", "counters": {"memory": {"value": size}}}]});
    let partitions = [partition("2"), partition("1"), partition("1")];
    assert_eq!([2, 3].map(|count| moves(&partitions, wanting(count))), [Some(true), Some(false)]);
}

#[test]
fn a_shared_claim_moves_only_with_its_last_user_and_returns_on_rollback() {
    let cluster = cluster(&devices(&[0]), &devices(&[0]), wanting(1), &[pod("q")]);
    let scheduler = scheduler(&cluster);
    let [p, q] = ["p", "q"].map(|name| cluster.pods.get("default", name).unwrap());
    let (mut plan, all, b) = (Plan::new(&scheduler), scheduler.nodes().all(), scheduler.nodes().set_of([1]));
    plan.remove_pod(p, 0);
    assert_eq!(plan.first_fit(p, &b).node, None);
    plan.dry_run(|plan| {
        plan.remove_pod(q, 0);
        assert_eq!(plan.schedule(p, &b).node, Some(1));
        assert_eq!(plan.first_fit(q, &all).node, Some(1));
    });
    assert_eq!(plan.explain(p, &all).feasible, scheduler.nodes().set_of([0]));
}
