//! Groups steps by the machine that they are about, whether they name its Node or its NodeClaim.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use nodewise_model::{Cluster, Kind, SignedDuration, Timestamp};
use nodewise_proto::v1::Decision;

use super::step::{Meaning, Step};

/// The two copies of an Event are written one after the other, and dated to the second.
const TWIN_SECONDS: i64 = 1;
/// Karpenter's other controllers take a moment to notice that a node has become ready.
const LAUNCH_AFTERMATH: SignedDuration = SignedDuration::from_secs(5);

/// A NodeClaim and its Node. One of the names may be unknown.
#[derive(Debug, Default)]
pub(super) struct Machine<'a> {
    pub claim: &'a str,
    pub node: &'a str,
    /// Oldest first. Each has both names.
    pub steps: Vec<Step<'a>>,
    pub initialized: Option<Timestamp>,
    has_launch: bool,
}

impl<'a> Machine<'a> {
    /// A cloud gives a node's name out again, and a NodeClaim's is never reused.
    pub fn key(&self) -> &'a str {
        if self.claim.is_empty() { self.node } else { self.claim }
    }

    pub fn name(&self) -> &'a str {
        if self.node.is_empty() { self.claim } else { self.node }
    }

    /// The first value that any step has in this field.
    pub fn known(&self, field: fn(&Decision) -> &String) -> &'a str {
        self.steps.iter().map(|step| field(step.decision).as_str()).find(|value| !value.is_empty()).unwrap_or_default()
    }

    /// False too where the source cannot tell.
    pub fn is_gone(&self, cluster: &Cluster) -> bool {
        match !self.claim.is_empty() && cluster.has_all(Kind::NodeClaim) {
            true => cluster.node_claims.named(self.claim).is_none(),
            false => !self.node.is_empty() && cluster.knows(Kind::Node) && cluster.nodes.named(self.node).is_none(),
        }
    }

    pub fn is_of_launch(&self, step: &Step) -> bool {
        let is_during_launch = |time: Timestamp| {
            self.has_launch && self.initialized.is_none_or(|ready| time.duration_since(ready) <= LAUNCH_AFTERMATH)
        };
        match step.meaning {
            Meaning::Created | Meaning::Starting | Meaning::Replacing { .. } => true,
            Meaning::Initialized | Meaning::LaunchFailed => true,
            // A pod that is expected on a running node did not cause its launch.
            Meaning::Nominated => is_during_launch(step.first_time()),
            Meaning::Uninitialized => is_during_launch(step.time),
            // Deleting a NodeClaim that never got a node ends its launch.
            Meaning::Deleting { .. } => self.node.is_empty() && self.has_launch && self.initialized.is_none(),
            _ => false,
        }
    }
}

/// The machines, and the steps that are about none. `steps` must be in the order of time.
pub(super) fn group(steps: Vec<Step<'_>>) -> (Vec<Machine<'_>>, Vec<Step<'_>>) {
    let links = Links::of(&steps);
    let (mut machines, mut loose) = (BTreeMap::<(&str, &str), Machine>::new(), Vec::new());
    for step in steps {
        let (claim, node) = links.names(&step);
        if claim.is_empty() && node.is_empty() {
            loose.push(step);
        } else if !node.is_empty() || !links.told_by_node.contains(claim) {
            let machine =
                machines.entry((claim, node)).or_insert_with(|| Machine { claim, node, ..Machine::default() });
            machine.steps.push(Step { claim, node, ..step });
            machine.initialized = machine.initialized.or((step.meaning == Meaning::Initialized).then_some(step.time));
            machine.has_launch |= matches!(step.meaning, Meaning::Created | Meaning::Starting | Meaning::Initialized);
        }
    }
    (machines.into_values().collect(), loose)
}

/// Which NodeClaim had which Node.
#[derive(Default)]
struct Links<'a> {
    nodes: HashMap<&'a str, &'a str>,
    /// For each node's name, its NodeClaims by when each was first seen with it.
    claims: HashMap<&'a str, BTreeSet<(Timestamp, &'a str)>>,
    /// NodeClaims whose Events are copies of those of one of several Nodes. The Nodes' own say the same.
    told_by_node: HashSet<&'a str>,
}

impl<'a> Links<'a> {
    fn of(steps: &[Step<'a>]) -> Self {
        let mut links = Self::default();
        for step in steps.iter().filter(|step| !step.claim.is_empty() && !step.node.is_empty()) {
            links.add(step, step.node);
        }
        // Once a NodeClaim is gone, only the two copies of an Event show whose it was.
        let mut of_nodes: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for step in steps.iter().filter(|step| step.is_about("Node") && !step.node.is_empty()) {
            of_nodes.entry((step.twin_key(), step.first_time().as_second())).or_default().push(step.node);
        }
        for step in steps.iter().filter(|step| step.is_about("NodeClaim") && !step.claim.is_empty()) {
            if links.nodes.contains_key(step.claim) {
                continue;
            }
            let (key, second) = (step.twin_key(), step.first_time().as_second());
            let twins = of_nodes.range((key, second - TWIN_SECONDS)..=(key, second + TWIN_SECONDS));
            let mut unclaimed = twins.flat_map(|(_, nodes)| nodes).filter(|node| !links.claims.contains_key(**node));
            match (unclaimed.next(), unclaimed.next()) {
                (Some(node), None) => links.add(step, node),
                (Some(_), Some(_)) if step.meaning != Meaning::Uninitialized => {
                    links.told_by_node.insert(step.claim);
                }
                _ => {}
            }
        }
        links
    }

    fn add(&mut self, step: &Step<'a>, node: &'a str) {
        if self.nodes.insert(step.claim, node).is_none() {
            self.claims.entry(node).or_default().insert((step.first_time(), step.claim));
        }
    }

    fn names(&self, step: &Step<'a>) -> (&'a str, &'a str) {
        if !step.claim.is_empty() {
            return (step.claim, self.nodes.get(step.claim).copied().unwrap_or_default());
        }
        let claim = self.claims.get(step.node).and_then(|claims| {
            claims.iter().rev().find(|(since, _)| *since <= step.time).or(claims.first()).map(|(_, claim)| *claim)
        });
        (claim.unwrap_or_default(), step.node)
    }
}
