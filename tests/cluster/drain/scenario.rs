//! A random small cluster, and which of its nodes are drained. The scheduler chooses where its pods start.

use fastrand::Rng;
use nodewise_model::{HOSTNAME_LABEL, Kind, ZONE_LABEL};
use serde_json::{Value, json};

/// The name of the one set of nodes with real kubelets, which their clusters use in turn.
pub const KUBELETS: &str = "kubelets";
const ZONES: [&str; 3] = ["zone-a", "zone-b", "zone-c"];

pub struct Scenario {
    pub namespace: String,
    /// The value of the label that its nodes have and its pods select.
    pub node_set: String,
    pub nodes: Vec<Node>,
    pub workloads: Vec<Workload>,
    pub budgets: Vec<Budget>,
    pub drained: Vec<String>,
}

pub struct Node {
    pub name: String,
    pub zone: &'static str,
    pub cores: u8,
    pub has_ssd: bool,
    pub is_dedicated: bool,
    /// It joins once the pods are placed, and so is empty.
    pub is_spare: bool,
}

pub struct Workload {
    pub name: String,
    /// `Pod` stands for some pods with no controller.
    pub kind: Kind,
    pub replicas: usize,
    /// Merged into the workload's spec.
    pub spec: Value,
    /// Merged into the pods' spec.
    pub pod_spec: Value,
    /// Merged into the container.
    pub container: Value,
    /// For each replica of a StatefulSet, the node label to which its volume is tied.
    pub volumes: Vec<(&'static str, String)>,
    pub fault: Option<Fault>,
}

/// What is done to one pod of a workload before the dump is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Unready,
    NeverStarts,
    Finished,
    /// It stops when the drain begins.
    Terminating,
    Finalizer,
}

pub struct Budget {
    /// Empty for a selector that matches every pod.
    pub workloads: Vec<String>,
    pub spec: Value,
}

impl Budget {
    pub fn covers(&self, workload: &str) -> bool {
        self.workloads.is_empty() || self.workloads.iter().any(|name| name == workload)
    }
}

impl Workload {
    pub fn is_ordered(&self) -> bool {
        self.spec["podManagementPolicy"] == "OrderedReady"
    }
}

impl Scenario {
    pub fn of_api_only_nodes(seed: u64) -> Self {
        let (mut random, name) = (Rng::with_seed(seed), format!("seed-{seed:03}"));
        let (count, zones, is_tight) = (random.usize(3..=5), random.usize(2..=3), chance(&mut random, 40));
        let node = |index: usize| Node {
            name: format!("{name}-node-{index}"),
            zone: ZONES[index % zones],
            cores: if is_tight { random.u8(2..=4) } else { 16 },
            has_ssd: index == 0 || random.bool(),
            is_dedicated: index > 1 && chance(&mut random, 15),
            is_spare: index > 1 && index == count - 1 && chance(&mut random, 35),
        };
        let nodes = (0..count).map(node).collect();
        Self::on(nodes, name.clone(), name, &mut random)
    }

    pub fn of_kubelets(seed: u64) -> Self {
        let node = |index: usize| Node {
            name: format!("kubelet-{index}"),
            zone: ZONES[index % 2],
            cores: 0,
            has_ssd: false,
            is_dedicated: false,
            is_spare: false,
        };
        Self::on((0..3).map(node).collect(), format!("kubelets-{seed:03}"), KUBELETS.into(), &mut Rng::with_seed(seed))
    }

    pub fn has_kubelets(&self) -> bool {
        self.node_set == KUBELETS
    }

    fn on(nodes: Vec<Node>, namespace: String, node_set: String, random: &mut Rng) -> Self {
        let mut drained: Vec<_> = nodes.iter().filter(|node| !node.is_spare).map(|node| node.name.clone()).collect();
        random.shuffle(&mut drained);
        drained.truncate(pick(random, [1, 1, 1, 2, 2, 3]).min(nodes.len() - 1));
        let mut scenario = Self { namespace, node_set, nodes, workloads: Vec::new(), budgets: Vec::new(), drained };
        for index in 0..if scenario.has_kubelets() { 2 } else { random.usize(2..=5) } {
            let mut workload = scenario.workload(index, random);
            constrain(&mut workload, random);
            if !scenario.has_kubelets() {
                scenario.add_what_needs_no_kubelet(&mut workload, random);
            }
            scenario.add_budgets(&workload, random);
            scenario.workloads.push(workload);
        }
        if chance(random, 5) {
            scenario.budgets.retain(|_| chance(random, 30));
            scenario.budgets.push(Budget { workloads: Vec::new(), spec: limit(3, random) });
        }
        scenario
    }

    fn workload(&self, index: usize, random: &mut Rng) -> Workload {
        use Kind::{DaemonSet, Deployment, Job, Pod, ReplicaSet, StatefulSet};
        let kind = match self.has_kubelets() {
            true => [Deployment, StatefulSet][index],
            false => {
                let usual = [Deployment, Deployment, Deployment, StatefulSet, StatefulSet, ReplicaSet];
                if chance(random, 75) { pick(random, usual) } else { pick(random, [Job, Pod, DaemonSet]) }
            }
        };
        let replicas = if matches!(kind, Job | Pod) { random.usize(1..=2) } else { pick(random, [1, 2, 2, 3, 3, 4]) };
        let spec = match kind {
            StatefulSet => json!({"podManagementPolicy": pick(random, ["OrderedReady", "Parallel"])}),
            Job => json!({"backoffLimit": pick(random, [0, 6, 6])}),
            _ => json!({}),
        };
        let name = format!("{}-{}", kind.name().to_lowercase(), ["a", "b", "c", "d", "e"][index]);
        Workload { name, kind, replicas, spec, pod_spec: json!({}), container: json!({}), volumes: vec![], fault: None }
    }

    fn add_what_needs_no_kubelet(&self, workload: &mut Workload, random: &mut Rng) {
        let Workload { kind, pod_spec, .. } = workload;
        if *kind == Kind::DaemonSet {
            return;
        }
        workload.container["resources"] = json!({"requests": {"cpu": pick(random, ["100m", "500m", "1", "1", "2"])}});
        // A Job backs off for longer after each lost pod, so it is never preempted.
        if *kind == Kind::Job {
            pod_spec["priorityClassName"] = "never-preempts".into();
        } else if chance(random, 20) {
            pod_spec["priorityClassName"] = "high".into();
        }
        if chance(random, 12) {
            pod_spec["nodeSelector"] = json!({"disk": "ssd"});
        }
        if *kind == Kind::StatefulSet && chance(random, 60) {
            let is_local = chance(random, 35);
            let usable: Vec<&Node> = self.nodes.iter().filter(|node| !node.is_spare && !node.is_dedicated).collect();
            let places = usable.iter().cycle().take(workload.replicas);
            let place = |node: &&Node| match is_local {
                true => (HOSTNAME_LABEL, node.name.clone()),
                false => (ZONE_LABEL, node.zone.into()),
            };
            workload.volumes = places.map(place).collect();
        }
        use Fault::{Finalizer, Finished, NeverStarts, Terminating, Unready};
        let fault = pick(random, [Unready, Unready, Unready, NeverStarts, Finished, Terminating, Finalizer]);
        // A StatefulSet deletes a finished pod at once.
        let is_possible = *kind != Kind::Job && (*kind, fault) != (Kind::StatefulSet, Finished);
        workload.fault = (is_possible && chance(random, 28)).then_some(fault);
    }

    fn add_budgets(&mut self, workload: &Workload, random: &mut Rng) {
        for percent in [55, 6] {
            if chance(random, percent) {
                let mut workloads = vec![workload.name.clone()];
                workloads.extend(self.workloads.last().filter(|_| chance(random, 6)).map(|other| other.name.clone()));
                self.budgets.push(Budget { workloads, spec: limit(workload.replicas, random) });
            }
        }
    }
}

/// Limits where the pods can run, in ways that hold on any node.
fn constrain(workload: &mut Workload, random: &mut Rng) {
    let own = json!({"matchLabels": {"app": workload.name}});
    let key = pick(random, [HOSTNAME_LABEL, HOSTNAME_LABEL, ZONE_LABEL]);
    let spec = &mut workload.pod_spec;
    if workload.kind == Kind::DaemonSet {
        spec["tolerations"] = json!([{"operator": "Exists"}]);
        return;
    }
    match random.u8(..100) {
        0..14 => {
            let terms = json!([{"labelSelector": own, "topologyKey": key}]);
            spec["affinity"] = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}});
        }
        14..28 => {
            spec["topologySpreadConstraints"] = json!([{
                "maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": own,
                "nodeTaintsPolicy": pick(random, ["Ignore", "Ignore", "Honor"]),
            }]);
        }
        28..38 => workload.container["ports"] = json!([{"containerPort": 80, "hostPort": random.u16(8080..=8081)}]),
        _ => {}
    }
    match random.u8(..100) {
        0..5 => spec["tolerations"] = json!([{"key": "node.kubernetes.io/unschedulable", "operator": "Exists"}]),
        5..25 => spec["tolerations"] = json!([{"key": "dedicated", "operator": "Exists"}]),
        _ => {}
    }
}

fn limit(replicas: usize, random: &mut Rng) -> Value {
    let mut spec = match random.bool() {
        true => {
            json!({"maxUnavailable": pick(random, [json!(1), json!(1), json!(1), json!(2), json!(0), json!("10%"), json!("50%")])})
        }
        false => {
            json!({"minAvailable": pick(random, [json!(1), json!(replicas - 1), json!(replicas - 1), json!(replicas), json!("50%"), json!("70%")])})
        }
    };
    if chance(random, 25) {
        spec["unhealthyPodEvictionPolicy"] = "AlwaysAllow".into();
    }
    spec
}

fn chance(random: &mut Rng, percent: u8) -> bool {
    random.u8(..100) < percent
}

fn pick<T, const N: usize>(random: &mut Rng, choices: [T; N]) -> T {
    random.choice(choices).unwrap()
}
