//! Whether a node's pods would fit on other nodes. Mirrors Cluster Autoscaler's `RemovalSimulator`, which places them
//! one at a time on the first node that fits, and never backtracks.

use std::cmp::Reverse;

use nodewise_model::{Node, Pod, Version};
use nodewise_placement::{NodeSet, Plan, Reason, claims::Doubt, without};

use crate::cluster_autoscaler::{pods::is_daemon, vacate};

/// Tries to remove nodes from a plan. Each method takes the pods that need a new node.
#[derive(Debug)]
pub struct RemovalSimulator<'a> {
    pub plan: Plan<'a>,
    /// The nodes that may take pods.
    pub(crate) destinations: NodeSet,
    /// The release of Cluster Autoscaler.
    pub(crate) version: Version,
}

/// What would become of a node's pods.
#[derive(Debug, Default)]
pub struct Removal<'a> {
    /// The pods that fit on no other node.
    pub stuck: Vec<&'a Pod>,
    /// What could not be judged about a pod, and was taken to allow every node.
    pub doubts: Vec<(&'a Pod, Doubt)>,
}

/// A pod that fits on no other node.
#[derive(Debug)]
pub struct StuckPod<'a> {
    pub pod: &'a Pod,
    /// Each reason with the number of nodes that it rules out, largest first.
    pub reasons: Vec<(Reason<'a>, usize)>,
    /// The rules about where it may run that keep it off a node which has all else that it needs.
    pub constraints: Vec<Reason<'a>>,
}

impl<'a> RemovalSimulator<'a> {
    /// Leaves the plan as it was.
    pub fn simulate(&mut self, node: &Node, pods: &[&'a Pod]) -> Removal<'a> {
        let (checkpoint, mut removal) = (self.plan.checkpoint(), Removal::default());
        let (pods, destinations) = self.vacate(node, pods);
        for pod in pods {
            let fit = self.plan.schedule(pod, &destinations);
            removal.stuck.extend(fit.node.is_none().then_some(pod));
            removal.doubts.extend(fit.doubts.into_iter().map(|doubt| (pod, doubt)));
        }
        self.plan.roll_back(checkpoint);
        removal
    }

    /// Like [`Self::simulate`], with the reasons. It visits every node for each pod that is stuck.
    pub fn explain(&mut self, node: &Node, pods: &[&'a Pod]) -> Vec<StuckPod<'a>> {
        let (checkpoint, mut stuck) = (self.plan.checkpoint(), Vec::new());
        let (pods, destinations) = self.vacate(node, pods);
        for pod in pods {
            if self.plan.schedule(pod, &destinations).node.is_none() {
                let rejections = self.plan.explain(pod, &destinations).rejections;
                let constraints = constraints(&rejections, &destinations & self.plan.nodes());
                let rejections = rejections.into_iter();
                let mut reasons: Vec<_> = rejections.map(|(reason, nodes)| (reason, nodes.count_ones(..))).collect();
                reasons.sort_by_key(|(_, nodes)| Reverse(*nodes));
                stuck.push(StuckPod { pod, reasons, constraints });
            }
        }
        self.plan.roll_back(checkpoint);
        stuck
    }

    /// Moves the pods and removes the node if they all fit elsewhere. Otherwise it changes nothing and returns `false`.
    pub fn remove(&mut self, node: &Node, pods: &[&'a Pod]) -> bool {
        let (checkpoint, position) = (self.plan.checkpoint(), self.position(node));
        let (pods, destinations) = self.vacate(node, pods);
        let all_fit = pods.into_iter().all(|pod| self.plan.schedule(pod, &destinations).node.is_some());
        match position.filter(|_| all_fit) {
            Some(node) => {
                self.plan.remove_node(node);
                self.plan.commit(checkpoint);
            }
            None => self.plan.roll_back(checkpoint),
        }
        all_fit
    }

    /// Takes the pods off the node, and after them those that the plan had put there. Returns them all, and the nodes
    /// that may take them. A node that has gone already has no pods.
    fn vacate(&mut self, node: &Node, pods: &[&'a Pod]) -> (Vec<&'a Pod>, NodeSet) {
        let mut destinations = self.destinations.clone();
        let Some(node) = self.position(node) else { return (Vec::new(), destinations) };
        // A pending pod that is expected on the node has been assessed with the node's own.
        let is_further = |added: &&Pod| !is_daemon(added) && !pods.iter().any(|pod| std::ptr::eq(*pod, *added));
        let pods: Vec<&Pod> = pods.iter().copied().chain(self.plan.added_pods(node).filter(is_further)).collect();
        vacate(self.version, &mut self.plan, node, &pods);
        destinations.remove(node);
        (pods, destinations)
    }

    fn position(&self, node: &Node) -> Option<usize> {
        self.plan.scheduler().nodes().position(node.name()).filter(|node| self.plan.nodes().contains(*node))
    }
}

/// A selector counts only if it allows no other node at all. Otherwise it is room that the pod lacks.
fn constraints<'a>(rejections: &[(Reason<'a>, NodeSet)], candidates: NodeSet) -> Vec<Reason<'a>> {
    let (constraints, others): (Vec<_>, Vec<_>) = rejections.iter().partition(|(reason, nodes)| match reason {
        Reason::NodeAffinity => candidates.is_subset(nodes),
        Reason::Skew(_) | Reason::Port(_) | Reason::PodAffinity => true,
        _ => matches!(reason, Reason::AntiAffinity(_) | Reason::OthersAntiAffinity(_)),
    });
    let open = others.into_iter().fold(candidates, |open, (_, nodes)| without(open, nodes));
    constraints.into_iter().filter(|(_, nodes)| !nodes.is_disjoint(&open)).map(|(reason, _)| reason.clone()).collect()
}

#[cfg(test)]
mod tests {
    use nodewise_model::{HOSTNAME_LABEL, ZONE_LABEL};
    use nodewise_testing::{NOW, cluster_of};
    use serde_json::{Value, json};

    use crate::{Autoscalers, Autoscaling};

    fn node(name: &str, cpu: u32) -> Value {
        json!({
            "kind": "Node",
            "metadata": {"name": name, "labels": {HOSTNAME_LABEL: name, ZONE_LABEL: name}},
            "status": {"allocatable": {"cpu": cpu.to_string(), "pods": "110"}},
        })
    }

    fn pod(name: &str, node: &str) -> Value {
        json!({
            "kind": "Pod",
            "metadata": {"name": name, "labels": {"app": "web"}},
            "spec": {"nodeName": node, "containers": [{"resources": {"requests": {"cpu": "1"}}}]},
        })
    }

    /// Tries each node in turn with this release of Cluster Autoscaler, removes it if it can go, and gives the names of
    /// the pods that were stuck.
    fn stuck_pods(version: &str, objects: &[Value], nodes: &[&str]) -> Vec<String> {
        let spec = json!({"template": {"spec": {"containers": [{"image": format!("cluster-autoscaler:v{version}")}]}}});
        let cluster =
            cluster_of(&[objects, &[json!({"kind": "Deployment", "metadata": {"name": "ca"}, "spec": spec})]].concat());
        let autoscaling = Autoscaling::discover(&cluster, &[], NOW);
        let autoscaler = Autoscalers::new(&autoscaling, &cluster, NOW).cluster_autoscaler;
        let scheduler = autoscaler.scheduler();
        let mut simulator = autoscaler.removal_simulator(&scheduler, &autoscaler.place_pending_pods(&scheduler));
        let stuck = nodes.iter().map(|name| {
            let (node, pods) = (cluster.nodes.named(name).unwrap(), cluster.pods_on(name).collect::<Vec<_>>());
            let stuck = simulator.simulate(node, &pods).stuck;
            let explained: Vec<_> = simulator.explain(node, &pods).iter().map(|stuck| stuck.pod).collect();
            assert_eq!(explained, stuck);
            assert_eq!(simulator.remove(node, &pods), stuck.is_empty());
            stuck.iter().map(|pod| pod.metadata.name.as_str()).collect::<Vec<_>>().join(" ")
        });
        stuck.collect()
    }

    #[test]
    fn moved_pods_take_room_and_move_again_with_their_new_node() {
        let objects = [node("a", 1), node("b", 2), node("c", 3), pod("p", "a"), pod("q", "b"), pod("r", "c")];
        for version in ["1.31.0", "1.34.0", "1.36.0"] {
            assert_eq!(stuck_pods(version, &objects, &["a", "c", "b", "c"]), ["", "r", "", "r q p"], "{version}");
        }
    }

    #[test]
    fn a_cordoned_node_takes_no_pod_even_if_it_tolerates_that() {
        let (mut cordoned, mut tolerant) = (node("b", 1), pod("p", "a"));
        cordoned["spec"] = json!({"unschedulable": true});
        tolerant["spec"]["tolerations"] = json!([{"operator": "Exists"}]);
        assert_eq!(stuck_pods("1.34.0", &[node("a", 1), cordoned, tolerant], &["a"]), ["p"]);
    }

    #[test]
    fn the_node_remains_a_spread_domain_in_some_releases() {
        let is_stuck = |policy: &str, version| {
            let mut objects = [node("a", 4), node("b", 4), pod("p", "a"), pod("q", "b")];
            objects[2]["spec"]["topologySpreadConstraints"] = json!([{
                "maxSkew": 1, "topologyKey": ZONE_LABEL, "whenUnsatisfiable": "DoNotSchedule",
                "labelSelector": {"matchLabels": {"app": "web"}}, "nodeTaintsPolicy": policy,
            }]);
            stuck_pods(version, &objects, &["a"]) == ["p"]
        };
        let versions = ["1.32.2", "1.32.3", "1.33.5"];
        assert_eq!(versions.map(|version| is_stuck("Ignore", version)), [true, false, true]);
        assert_eq!(versions.map(|version| is_stuck("Honor", version)), [true, false, false]);
    }
}
