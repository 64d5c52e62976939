//! Each change to nodes and pods, and its undoing.

use std::sync::Arc;

use nodewise_model::{Cluster, Kind, Pod, Taint, Version, ZONE_LABEL};
use nodewise_testing::cluster_of;
use serde_json::{Value, json};

use super::{node, pod, scheduler, spread};
use crate::{Options, Plan, Scheduler, claims::Doubt};

const A: usize = 0;
const B: usize = 1;

/// Nodes `a` and `b`, in zones of their own, with these objects.
fn two_nodes(cpu: u32, objects: impl IntoIterator<Item = Value>) -> Cluster {
    cluster_of(&[node("a", "one", cpu), node("b", "two", cpu)].into_iter().chain(objects).collect::<Vec<_>>())
}

fn plain(name: &str, node: &str) -> Value {
    pod(name, node, name, json!({}))
}

fn daemon(name: &str, node: &str) -> Value {
    let mut pod = plain(name, node);
    pod["metadata"]["ownerReferences"] = json!([{"kind": "DaemonSet", "name": name, "controller": true}]);
    pod
}

fn named<'a>(cluster: &'a Cluster, name: &str) -> &'a Pod {
    cluster.pods.get("default", name).unwrap()
}

fn first_fit<'a>(plan: &mut Plan<'a>, pod: &'a Pod) -> Option<usize> {
    plan.first_fit(pod, &plan.scheduler().nodes().all()).node
}

fn reasons<'a>(plan: &mut Plan<'a>, pod: &'a Pod, node: usize) -> Vec<String> {
    let diagnosis = plan.explain(pod, &plan.scheduler().nodes().set_of([node]));
    diagnosis.rejections.iter().map(|(reason, _)| reason.to_string()).collect()
}

fn names_on(plan: &Plan, node: usize) -> String {
    plan.pods_on(node).map(|pod| pod.metadata.name.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_moved_pod_frees_room_on_one_node_and_takes_it_on_the_other() {
    let cluster = two_nodes(1, [plain("p", "a"), plain("new", "")]);
    let (scheduler, p, new) = (scheduler(&cluster, 34), named(&cluster, "p"), named(&cluster, "new"));
    let mut plan = Plan::new(&scheduler);
    assert_eq!(first_fit(&mut plan, new), Some(B));
    plan.dry_run(|plan| {
        assert!(plan.remove_pod(p, A));
        plan.add_pod(p, B);
        assert_eq!(first_fit(plan, new), Some(A));
        assert_eq!(reasons(plan, new, B), ["insufficient cpu"]);
        assert!(!plan.remove_pod(p, A), "it has left already");
        assert_eq!([names_on(plan, A), names_on(plan, B)], ["", "p"]);
    });
    assert_eq!(first_fit(&mut plan, new), Some(B));
}

#[test]
fn a_node_that_was_found_full_has_room_again_after_a_rollback() {
    let cluster = two_nodes(1, [plain("new", "")]);
    let (scheduler, new) = (scheduler(&cluster, 34), named(&cluster, "new"));
    let (mut plan, all) = (Plan::new(&scheduler), scheduler.nodes().all());
    for _ in 0..2 {
        let placed = plan.dry_run(|plan| [(); 3].map(|()| plan.schedule(new, &all).node));
        assert_eq!(placed, [Some(A), Some(B), None]);
    }
}

#[test]
fn an_outer_checkpoint_undoes_what_an_inner_one_committed() {
    let cluster = two_nodes(4, [plain("p", ""), plain("q", ""), plain("r", "")]);
    let scheduler = scheduler(&cluster, 34);
    let ([p, q, r], mut plan) = (["p", "q", "r"].map(|name| named(&cluster, name)), Plan::new(&scheduler));
    plan.add_pod(p, A);
    plan.add_pod(q, A);
    let (outer, inner) = (plan.checkpoint(), plan.checkpoint());
    plan.add_pod(r, A);
    plan.remove_pod(p, A);
    plan.commit(inner);
    assert_eq!(names_on(&plan, A), "q r");
    plan.roll_back(outer);
    assert_eq!(names_on(&plan, A), "p q");
}

#[test]
#[should_panic(expected = "a newer checkpoint is still open")]
fn checkpoints_cannot_be_closed_out_of_order() {
    let scheduler = scheduler(&two_nodes(1, []), 34);
    let mut plan = Plan::new(&scheduler);
    let (outer, _inner) = (plan.checkpoint(), plan.checkpoint());
    plan.commit(outer);
}

#[test]
fn expendable_pods_take_no_room() {
    let cluster = two_nodes(1, [pod("filler", "a", "filler", json!({"priority": -11})), plain("new", "")]);
    let scheduler = scheduler(&cluster, 34);
    let mut plan = Plan::new(&scheduler);
    assert!(!plan.remove_pod(named(&cluster, "filler"), A));
    assert_eq!(
        [(); 2].map(|()| plan.schedule(named(&cluster, "new"), &scheduler.nodes().all()).node),
        [Some(A), Some(B)]
    );
}

#[test]
fn a_cordon_or_taint_keeps_off_only_pods_that_do_not_tolerate_it() {
    let tolerant = pod("tolerant", "", "x", json!({"tolerations": [{"operator": "Exists"}]}));
    let cluster = two_nodes(1, [plain("new", ""), tolerant]);
    let (scheduler, new) = (scheduler(&cluster, 34), named(&cluster, "new"));
    let taint = Taint { key: "dedicated".into(), effect: "NoSchedule".into(), ..Taint::default() };
    let mut plan = Plan::new(&scheduler);
    plan.dry_run(|plan| {
        plan.cordon(A);
        plan.taint(B, &taint);
        assert_eq!(
            [reasons(plan, new, A), reasons(plan, new, B)],
            [["cordoned"], ["untolerated taint dedicated:NoSchedule"]]
        );
        assert_eq!([first_fit(plan, new), first_fit(plan, named(&cluster, "tolerant"))], [None, Some(A)]);
    });
    assert_eq!(plan.explain(new, &scheduler.nodes().all()).feasible, scheduler.nodes().all());
}

#[test]
fn a_node_that_is_cordoned_in_the_cluster_can_be_uncordoned() {
    let mut cordoned = node("a", "one", 1);
    let taint = json!({"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"});
    cordoned["spec"] = json!({"unschedulable": true, "taints": [taint]});
    let cluster = cluster_of(&[cordoned, plain("new", "")]);
    let (scheduler, new) = (scheduler(&cluster, 34), named(&cluster, "new"));
    let mut plan = Plan::new(&scheduler);
    let uncordoned = plan.dry_run(|plan| {
        plan.uncordon(A);
        first_fit(plan, new)
    });
    assert_eq!([uncordoned, first_fit(&mut plan, new)], [Some(A), None]);
}

#[test]
fn a_cordoned_node_is_a_spread_domain_unless_the_constraint_honors_taints() {
    let fit_after = |policy: &str, change: fn(&mut Plan, usize)| {
        let web = |name, node| pod(name, node, "web", spread("web", ZONE_LABEL, policy));
        let cluster = two_nodes(4, [web("old", "b"), web("new", "")]);
        let scheduler = scheduler(&cluster, 34);
        let mut plan = Plan::new(&scheduler);
        change(&mut plan, A);
        first_fit(&mut plan, named(&cluster, "new"))
    };
    assert_eq!(fit_after("Ignore", |plan, node| plan.cordon(node)), None);
    assert_eq!(fit_after("Honor", |plan, node| plan.cordon(node)), Some(B));
    assert_eq!(fit_after("Ignore", |plan, node| plan.remove_node(node)), Some(B));
}

#[test]
fn a_restored_node_has_only_its_daemon_pods_and_is_not_cordoned() {
    let cluster = two_nodes(2, [daemon("logs", "a"), plain("p", "a"), plain("new", "")]);
    let (scheduler, new) = (scheduler(&cluster, 34), named(&cluster, "new"));
    let mut plan = Plan::new(&scheduler);
    plan.dry_run(|plan| {
        plan.cordon(A);
        plan.remove_node(A);
        assert_eq!((names_on(plan, A).as_str(), first_fit(plan, new)), ("", Some(B)));
        plan.add_node(A, scheduler.daemon_pods(A));
        assert_eq!((names_on(plan, A).as_str(), first_fit(plan, new)), ("logs", Some(A)));
    });
    assert_eq!((names_on(&plan, A).as_str(), first_fit(&mut plan, new)), ("logs p", Some(B)));
}

#[test]
fn a_future_node_takes_pods_only_while_it_is_added() {
    let cluster = cluster_of(&[node("a", "one", 2), daemon("logs", "a"), plain("p", "a"), plain("new", "")]);
    let future = vec![(Arc::new(serde_json::from_value(node("b", "one", 2)).unwrap()), None)];
    let options = Options { version: Version::v1(34, 0), expendable_below: None };
    let (scheduler, new) = (Scheduler::with_future_nodes(&cluster, options, future), named(&cluster, "new"));
    let mut plan = Plan::new(&scheduler);
    assert_eq!(first_fit(&mut plan, new), None);
    plan.dry_run(|plan| {
        plan.add_node(B, scheduler.daemon_pods(A));
        assert_eq!([(); 2].map(|()| plan.schedule(new, &scheduler.nodes().all()).node), [Some(B), None]);
        assert_eq!([names_on(plan, A), names_on(plan, B)], ["logs p", "logs new"]);
    });
    assert_eq!(first_fit(&mut plan, new), None);
}

#[test]
fn a_removed_pod_gives_up_its_host_port_claim_and_attachment() {
    let cluster = nodewise_testing::cluster(
        "
- {kind: Node, metadata: {name: a}, status: {allocatable: {pods: 9}}}
- {kind: CSINode, metadata: {name: a}, spec: {drivers: [{name: ebs.csi.aws.com, allocatable: {count: 1}}]}}
- kind: Pod
  metadata: {name: old}
  spec:
    nodeName: a
    containers: &port [{ports: [{hostPort: 80}]}]
    volumes: [&claim {persistentVolumeClaim: {claimName: data}}, {awsElasticBlockStore: {volumeID: vol-1}}]
- kind: Pod
  metadata: {name: new}
  spec: {containers: *port, volumes: [*claim, {awsElasticBlockStore: {volumeID: vol-2}}]}
- kind: PersistentVolumeClaim
  metadata: {name: data, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
  spec: {volumeName: data, accessModes: [ReadWriteOncePod]}
- {kind: PersistentVolume, metadata: {name: data}}
",
    );
    let (scheduler, new) = (scheduler(&cluster, 34), named(&cluster, "new"));
    let mut plan = Plan::new(&scheduler);
    let after_removal = plan.dry_run(|plan| {
        plan.remove_pod(named(&cluster, "old"), A);
        first_fit(plan, new)
    });
    assert_eq!(after_removal, Some(A));
    let in_use = "claim data is ReadWriteOncePod and another pod has it";
    assert_eq!(
        reasons(&mut plan, new, A),
        ["host port 80/TCP is taken", in_use, "at the attach limit of ebs.csi.aws.com"]
    );
}

#[test]
fn a_claim_of_a_kind_that_was_not_collected_is_a_doubt() {
    let volumes = json!({"volumes": [{"persistentVolumeClaim": {"claimName": "data"}}]});
    let mut cluster = two_nodes(1, [pod("new", "", "new", volumes)]);
    cluster.set_coverage(Kind::PersistentVolumeClaim, nodewise_model::Coverage::Absent);
    let scheduler = scheduler(&cluster, 34);
    let fit = Plan::new(&scheduler).first_fit(named(&cluster, "new"), &scheduler.nodes().all());
    assert_eq!(fit.node, Some(A));
    assert_eq!(fit.doubts, [Doubt::about_missing("data", Kind::PersistentVolumeClaim)]);
}
