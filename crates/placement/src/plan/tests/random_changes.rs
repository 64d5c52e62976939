//! Random changes, checkpoints and rollbacks on one long-lived plan. After each step it must answer as a fresh plan does
//! for a cluster whose objects were really edited.

use std::collections::BTreeMap;

use nodewise_model::{Cluster, HOSTNAME_LABEL, Interner, Kind, Object, Pod, Taint, ZONE_LABEL};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::{affinity, node, pod, scheduler, spread};
use crate::{Plan, filters::taints::UNSCHEDULABLE};

const NODES: usize = 5;
const APPS: usize = 2;
const SPECS: usize = 11;

fn spec(sort: usize, app: usize, name: &str) -> Value {
    let (own, other) = (format!("app{app}"), format!("app{}", (app + 1) % APPS));
    match sort {
        0 => spread(&own, ZONE_LABEL, "Honor"),
        1 => spread(&own, HOSTNAME_LABEL, "Ignore"),
        2 => affinity("podAntiAffinity", &own, HOSTNAME_LABEL),
        3 => affinity("podAffinity", &other, ZONE_LABEL),
        4 => json!({"containers": [{"ports": [{"hostPort": 80}]}]}),
        5 | 6 => json!({"volumes": [{"awsElasticBlockStore": {"volumeID": format!("vol-{name}")}}]}),
        7 => json!({"volumes": [{"persistentVolumeClaim": {"claimName": "shared"}}]}),
        8 => json!({"volumes": [{"persistentVolumeClaim": {"claimName": "exclusive"}}]}),
        9 => json!({"tolerations": [{"operator": "Exists"}]}),
        _ => json!({}),
    }
}

/// Nodes with three cores and one attachment slot each, pods given as a node, an app and a sort of spec, and one
/// pending pod of each sort.
fn cluster(pods: &[(usize, usize, usize)]) -> Cluster {
    let mut objects = Vec::new();
    for index in 0..NODES {
        let (name, driver) = (format!("n{index}"), json!({"name": "ebs.csi.aws.com", "allocatable": {"count": 1}}));
        objects.push(node(&name, &format!("z{}", index % 3), 3));
        objects.push(json!({"kind": "CSINode", "metadata": {"name": name}, "spec": {"drivers": [driver]}}));
    }
    for (name, mode) in [("shared", "ReadWriteMany"), ("exclusive", "ReadWriteOncePod")] {
        let metadata = json!({"name": name, "annotations": {"pv.kubernetes.io/bind-completed": "yes"}});
        let (claim, csi) = (
            json!({"volumeName": name, "accessModes": [mode]}),
            json!({"driver": "ebs.csi.aws.com", "volumeHandle": name}),
        );
        objects.push(json!({"kind": "PersistentVolumeClaim", "metadata": metadata, "spec": claim}));
        objects.push(json!({"kind": "PersistentVolume", "metadata": {"name": name}, "spec": {"csi": csi}}));
    }
    let bound = pods.iter().map(|&(node, app, sort)| (format!("n{node}"), app, sort));
    for (index, (node, app, sort)) in bound.chain((0..SPECS).map(|sort| (String::new(), 0, sort))).enumerate() {
        let name = format!("p{index:02}");
        objects.push(pod(&name, &node, &format!("app{app}"), spec(sort, app, &name)));
    }
    nodewise_testing::cluster_of(&objects)
}

/// The same changes as in a plan, with no index or cache.
#[derive(Clone)]
struct Model<'a> {
    exists: [bool; NODES],
    cordoned: [bool; NODES],
    tainted: [bool; NODES],
    pods: Vec<(&'a Pod, usize)>,
}

impl Model<'_> {
    fn edit(&self, original: &Cluster, taint: &Taint) -> Cluster {
        let (mut cluster, interner) = (original.clone(), &mut Interner::default());
        for pod in original.pods.iter().filter(|pod| !pod.node_name.is_empty()) {
            cluster.remove(Kind::Pod, "default", &pod.metadata.name);
        }
        for (index, (pod, node)) in self.pods.iter().enumerate() {
            let mut pod = Pod { node_name: format!("n{node}").into(), ..(*pod).clone() };
            pod.metadata.name = format!("bound{index}");
            cluster.put(Object::Pod(pod.into()), interner);
        }
        for (index, mut node) in original.nodes.iter().cloned().enumerate() {
            node.spec.unschedulable = self.cordoned[index];
            node.spec.taints.extend(self.cordoned[index].then(|| UNSCHEDULABLE.clone()));
            node.spec.taints.extend(self.tainted[index].then(|| taint.clone()));
            if self.exists[index] {
                cluster.put(Object::Node(node.into()), interner);
            } else {
                cluster.remove(Kind::Node, "", node.name());
            }
        }
        cluster
    }
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Cordon,
    Uncordon,
    Taint,
    RemoveNode,
    AddPod,
    RemovePod,
    MovePod,
    Checkpoint,
    RollBack,
    Commit,
}

fn steps() -> impl Strategy<Value = Vec<(Step, usize, usize)>> {
    use Step::*;
    let sorts = vec![
        Cordon, Uncordon, Taint, RemoveNode, AddPod, AddPod, AddPod, RemovePod, MovePod, MovePod, Checkpoint,
        Checkpoint, RollBack, RollBack, Commit,
    ];
    vec((proptest::sample::select(sorts), 0..NODES, 0..1000usize), 10..30)
}

/// For each pending pod, its first fit and the nodes that each reason rules out.
type Answers = Vec<(Option<String>, BTreeMap<String, Vec<String>>)>;

fn answers<'a>(plan: &mut Plan<'a>, cluster: &'a Cluster) -> Answers {
    let (nodes, mut answers) = (plan.scheduler().nodes(), Answers::new());
    for pod in cluster.pending_pods() {
        let (fit, diagnosis) = (plan.first_fit(pod, &nodes.all()).node, plan.explain(pod, &nodes.all()));
        assert_eq!(fit, diagnosis.feasible.minimum(), "pod {}", pod.metadata.name);
        let rejections = diagnosis.rejections.iter();
        let rejections =
            rejections.map(|(reason, set)| (reason.to_string(), nodes.names(set).map(String::from).collect()));
        answers.push((fit.map(|node| nodes[node].name().into()), rejections.collect()));
    }
    answers
}

fn fresh_answers(cluster: &Cluster) -> Answers {
    answers(&mut Plan::new(&scheduler(cluster, 34)), cluster)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn a_plan_agrees_with_editing_the_cluster_and_undo_leaves_no_trace(
        pods in vec((0..NODES, 0..APPS, 0..SPECS), 6..14),
        steps in steps(),
        is_undone in any::<bool>(),
    ) {
        let cluster = cluster(&pods);
        let (scheduler, all_pods) = (scheduler(&cluster, 34), cluster.pods.iter().collect::<Vec<_>>());
        let taint = Taint { key: "dedicated".into(), effect: "NoSchedule".into(), ..Taint::default() };
        let mut plan = Plan::new(&scheduler);
        let pods = scheduler.snapshot.bound_pods().map(|(node, pod)| (pod, node)).collect();
        let mut model = Model { exists: [true; NODES], cordoned: [false; NODES], tainted: [false; NODES], pods };
        // Without an outermost checkpoint, changes become permanent, which the caches treat differently.
        let (outermost, mut open) = (is_undone.then(|| plan.checkpoint()), Vec::new());

        for (step, node, choice) in steps {
            match step {
                Step::Checkpoint => open.push((plan.checkpoint(), model.clone())),
                Step::RollBack => {
                    let Some((checkpoint, earlier)) = open.pop() else { continue };
                    plan.roll_back(checkpoint);
                    model = earlier;
                }
                Step::Commit => open.pop().into_iter().for_each(|(checkpoint, _)| plan.commit(checkpoint)),
                _ => change(&mut plan, &mut model, (step, node, choice), &all_pods, &taint),
            }
            prop_assert_eq!(answers(&mut plan, &cluster), fresh_answers(&model.edit(&cluster, &taint)));
        }
        if let Some(outermost) = outermost {
            open.into_iter().rev().for_each(|(checkpoint, _)| plan.commit(checkpoint));
            plan.roll_back(outermost);
            prop_assert_eq!(answers(&mut plan, &cluster), fresh_answers(&cluster));
        }
    }
}

/// Makes one change in both. Any change to a node that is gone restores it instead.
fn change<'a>(
    plan: &mut Plan<'a>,
    model: &mut Model<'a>,
    (step, node, choice): (Step, usize, usize),
    all_pods: &[&'a Pod],
    taint: &'a Taint,
) {
    match step {
        _ if !model.exists[node] => {
            plan.add_node(node, plan.scheduler().daemon_pods(node));
            model.exists[node] = true;
        }
        Step::RemoveNode => {
            plan.remove_node(node);
            (model.exists[node], model.cordoned[node], model.tainted[node]) = (false, false, false);
            model.pods.retain(|(_, on)| *on != node);
        }
        Step::Cordon => {
            plan.cordon(node);
            model.cordoned[node] = true;
        }
        Step::Uncordon => {
            plan.uncordon(node);
            model.cordoned[node] = false;
        }
        Step::Taint => {
            plan.taint(node, taint);
            model.tainted[node] = true;
        }
        Step::AddPod => {
            let pod = all_pods[choice % all_pods.len()];
            plan.add_pod(pod, node);
            model.pods.push((pod, node));
        }
        Step::RemovePod if !model.pods.is_empty() => {
            let (pod, from) = model.pods.remove(choice % model.pods.len());
            assert!(plan.remove_pod(pod, from));
        }
        Step::MovePod if !model.pods.is_empty() => {
            let (pod, from) = model.pods.remove(choice % model.pods.len());
            assert!(plan.remove_pod(pod, from));
            plan.add_pod(pod, node);
            model.pods.push((pod, node));
        }
        _ => {}
    }
}
