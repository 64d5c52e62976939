//! Each way of sharing work between pods or nodes must give what doing it for each one would.

use nodewise_model::{Cluster, HOSTNAME_LABEL, Pod, PodAffinityTerm, ZONE_LABEL};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

use super::{affinity, node, pod, scheduler, spread};
use crate::{Diagnosis, Newcomers, Plan, Reason};

const NODES: usize = 6;

fn nodes(cores: u32) -> impl Iterator<Item = Value> {
    (0..NODES).map(move |index| node(&format!("n{index}"), &format!("z{}", index % 4), cores))
}

/// A position past the last node stands for none.
fn node_name(position: usize) -> String {
    if position < NODES { format!("n{position}") } else { String::new() }
}

fn term() -> impl Strategy<Value = Value> {
    let expression = ("In|NotIn|NotIn", vec("[a-c]", 1..3))
        .prop_map(|(operator, values)| json!({"key": "app", "operator": operator, "values": values}));
    let scopes = vec![
        json!({}),
        json!({"namespaces": ["x"]}),
        json!({"namespaceSelector": {}}),
        json!({"namespaceSelector": {"matchLabels": {"tier": "gold"}}, "namespaces": ["z"]}),
        json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "y"}}}),
    ];
    (vec(expression, 0..3), select(scopes), select(vec![HOSTNAME_LABEL, ZONE_LABEL])).prop_map(
        |(all, mut term, key)| {
            (term["labelSelector"], term["topologyKey"]) = (json!({"matchExpressions": all}), key.into());
            term
        },
    )
}

fn matches(cluster: &Cluster, term: &PodAffinityTerm, owner: &Pod, other: &Pod) -> bool {
    let namespace = &other.metadata.namespace;
    let is_in_scope = match &term.namespace_selector {
        Some(selector) => cluster.selects_namespace(selector, namespace),
        None => term.namespaces.is_empty() && *namespace == owner.metadata.namespace,
    };
    (is_in_scope || term.namespaces.contains(namespace))
        && term.label_selector.as_ref().is_some_and(|selector| selector.matches(&other.metadata.labels))
}

fn reasons_at(diagnosis: &Diagnosis, node: usize) -> Vec<String> {
    let failed = diagnosis.rejections.iter().filter(|(_, nodes)| nodes.contains(node));
    sorted(failed.map(|(reason, _)| reason.to_string()).collect())
}

fn sorted(mut reasons: Vec<String>) -> Vec<String> {
    reasons.sort();
    reasons.dedup();
    reasons
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn anti_affinity_is_that_of_comparing_every_pair_of_pods(
        pods in vec((0..NODES + 4, "[x-z]", "[a-c]", vec(term(), 0..3)), 4..12),
    ) {
        let mut objects: Vec<Value> = nodes(99).collect();
        objects.push(json!({"kind": "Namespace", "metadata": {"name": "x", "labels": {"tier": "gold"}}}));
        for (index, (node, namespace, app, terms)) in pods.into_iter().enumerate() {
            let spec = json!({"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}});
            let mut object = pod(&format!("p{index}"), &node_name(node), &app, spec);
            object["metadata"]["namespace"] = namespace.into();
            objects.push(object);
        }
        let cluster = nodewise_testing::cluster_of(&objects);
        let scheduler = scheduler(&cluster, 34);
        let (nodes, mut plan) = (scheduler.nodes(), Plan::new(&scheduler));
        let mut placed: Vec<(usize, &Pod)> = scheduler.snapshot.bound_pods().collect();
        for (turn, pod) in cluster.pending_pods().enumerate() {
            let diagnosis = plan.explain(pod, &nodes.all());
            for node in 0..NODES {
                let mut expected = Vec::new();
                for &(other_node, other) in &placed {
                    for (owner, target) in [(pod, other), (other, pod)] {
                        for term in &owner.spec.affinity.pod_anti_affinity.required {
                            let key = &*term.topology_key;
                            let is_near = nodes[node].metadata.label(key) == nodes[other_node].metadata.label(key);
                            let reason = if std::ptr::eq(owner, pod) { Reason::AntiAffinity(key) } else { Reason::OthersAntiAffinity(key) };
                            expected.extend((is_near && matches(&cluster, term, owner, target)).then(|| reason.to_string()));
                        }
                    }
                }
                prop_assert_eq!(reasons_at(&diagnosis, node), sorted(expected));
            }
            plan.add_pod(pod, turn % NODES);
            placed.push((turn % NODES, pod));
        }
    }

    #[test]
    fn new_nodes_tried_together_answer_as_each_does_alone(pods in vec((0..NODES, "[ab]"), 4..14)) {
        let mut objects: Vec<Value> = nodes(3).collect();
        for (index, (node, app)) in pods.iter().enumerate() {
            // The last three nodes are the new ones, and start with pods that only one pending pod minds.
            objects.push(pod(&format!("p{index}"), &node_name(*node), if *node < 3 { app } else { "daemon" }, json!({})));
        }
        objects.push(pod("first-daemon", "n5", "daemon", json!({})));
        let specs = [
            json!({}),
            spread("a", ZONE_LABEL, "Honor"),
            spread("a", HOSTNAME_LABEL, "Ignore"),
            affinity("podAntiAffinity", "b", ZONE_LABEL),
            affinity("podAffinity", "b", ZONE_LABEL),
        ];
        objects.extend(specs.into_iter().zip(0..).map(|(spec, index)| pod(&format!("q{index}"), "", "a", spec)));
        objects.push(pod("minds-daemons", "", "a", affinity("podAffinity", "daemon", ZONE_LABEL)));
        let cluster = nodewise_testing::cluster_of(&objects);
        let scheduler = scheduler(&cluster, 34);
        let without_new = || {
            let mut plan = Plan::new(&scheduler);
            (3..NODES).for_each(|node| plan.remove_node(node));
            plan
        };
        let mut together = Newcomers::new(without_new(), (3..NODES).map(|node| (node, scheduler.snapshot.pods_on(node))));
        for pod in cluster.pending_pods() {
            let diagnosis = together.explain(pod);
            prop_assert_eq!(diagnosis.is_none(), pod.metadata.name == "minds-daemons");
            let Some(diagnosis) = diagnosis else { continue };
            for node in 3..NODES {
                let mut plan = without_new();
                plan.add_node(node, scheduler.snapshot.pods_on(node));
                let alone = plan.explain(pod, &scheduler.nodes().set_of([node]));
                prop_assert_eq!(reasons_at(&diagnosis, node), reasons_at(&alone, node));
            }
        }
    }
}

#[test]
fn a_node_that_is_too_full_for_one_request_still_takes_a_slightly_smaller_one() {
    let asking = |name, cpu| pod(name, "", "a", json!({"containers": [{"resources": {"requests": {"cpu": cpu}}}]}));
    let cluster = nodewise_testing::cluster_of(&[node("n", "z", 1), asking("p", "1001m"), asking("q", "1000m")]);
    let scheduler = scheduler(&cluster, 34);
    let mut plan = Plan::new(&scheduler);
    let fits: Vec<_> = cluster.pending_pods().map(|pod| plan.first_fit(pod, &scheduler.nodes().all()).node).collect();
    assert_eq!(fits, [None, Some(0)]);
}

#[test]
fn preemption_counts_the_room_of_a_higher_pod_that_the_plan_has_removed() {
    let asking = json!({"priority": 5, "containers": [{"resources": {"requests": {"cpu": "2"}}}]});
    let cluster = nodewise_testing::cluster_of(&[
        node("n", "z", 2),
        pod("high", "n", "a", json!({"priority": 9})),
        pod("low", "n", "a", json!({"priority": 1})),
        pod("waiting", "", "a", asking),
    ]);
    let (scheduler, named) = (scheduler(&cluster, 34), |name| cluster.pods.get("default", name).unwrap());
    let mut plan = Plan::new(&scheduler);
    assert!(plan.preemption(named("waiting"), 1, None).is_none());
    plan.remove_pod(named("high"), 0);
    assert_eq!(plan.preemption(named("waiting"), 1, None).unwrap().victims, [named("low")]);
}
