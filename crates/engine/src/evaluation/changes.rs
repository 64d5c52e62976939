//! What differs between two worlds, in the terms that rules' scopes use.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use nodewise_findings::fix::Rollout;
use nodewise_model::{
    Kind,
    annotations::{SILENCE, SILENCE_REASON},
    owner,
};
use nodewise_proto::v1::{Detection, NotChecked};
use nodewise_rules::{Rule, World, drains::Departure};

/// Time alone can change an outcome, so every node and namespace is judged again once in this many seconds.
const REFRESH_SECONDS: i64 = 60;

pub(super) struct Changes<'a> {
    before: &'a World,
    after: &'a World,
    /// Whether something changed that any rule may depend on, so that all must run again.
    pub everything: bool,
    /// The namespaces in which each kind changed. That of a cluster-scoped kind is empty.
    namespaces: BTreeMap<Kind, BTreeSet<&'a str>>,
    /// The nodes whose object, pods, report or shutdown records changed.
    nodes: BTreeSet<&'a str>,
    /// Whether the autoscaler differs in any way, such as in a group's size.
    autoscaling: bool,
    /// Whether any report arrived, left or stopped counting.
    reports: bool,
    /// Whether that changed what any agent found or checked. Most reports differ only in their measurements.
    pub judgements: bool,
    /// Whether a silence was put on an object, changed there, or left with it.
    pub silences: bool,
    /// Whether what manages an object, or how a workload replaces its pods, may have changed. Fixes have notes on both.
    pub fix_notes: bool,
}

impl<'a> Changes<'a> {
    /// With no world before, everything has changed.
    pub fn between(before: Option<&'a World>, after: &'a World) -> Self {
        let everything = before.is_none_or(|before| {
            !after.cluster.has_coverage_of(&before.cluster)
                || !Arc::ptr_eq(&before.options, &after.options)
                || before.agents != after.agents
                || !after.autoscaling().treats_nodes_as(before.autoscaling())
        });
        let before = before.unwrap_or(after);
        let mut nodes: BTreeSet<&str> = after.reports.changed_since(&before.reports).iter().map(|key| key.1).collect();
        if before.has_silent_agents() || after.has_silent_agents() {
            let reporting = after.reports.iter().map(|latest| latest.report.node.as_str());
            nodes.extend(reporting.filter(|node| before.is_silent(node) != after.is_silent(node)));
        }
        let reports = everything || !nodes.is_empty();
        let judgements =
            everything || nodes.iter().any(|node| judgements_of(before, node) != judgements_of(after, node));

        nodes.extend(after.cluster.nodes_with_changed_pods(&before.cluster));
        nodes.extend(after.past.shutdowns.changed_since(&before.past.shutdowns).iter().map(|key| key.1));
        let mut namespaces = BTreeMap::<Kind, BTreeSet<&str>>::new();
        let (mut silences, mut fix_notes) = (false, false);
        for kind in Kind::ALL {
            for (namespace, name) in after.cluster.changed_since(&before.cluster, *kind) {
                namespaces.entry(*kind).or_default().insert(namespace);
                let silence_in = |world| silence_on(world, *kind, namespace, name);
                silences = silences || silence_in(before) != silence_in(after);
                let noted_in = |world| basis_of_fix_notes(world, *kind, namespace, name);
                fix_notes = fix_notes || noted_in(before).zip(noted_in(after)).is_some_and(|(old, new)| old != new);
                if is_named_after_its_node(*kind) {
                    nodes.insert(name);
                }
            }
        }
        // A namespace rule may ask which autoscaler has a pod's node, and whether that is being drained.
        for (_, node) in after.cluster.changed_since(&before.cluster, Kind::Node) {
            let state_in = |world: &World| {
                (world.node_groups().scaler_of(node), world.cluster.nodes.named(node).and_then(Departure::of))
            };
            if state_in(before) != state_in(after) {
                for pod in after.cluster.pods_on(node) {
                    namespaces.entry(Kind::Pod).or_default().insert(&pod.metadata.namespace);
                }
            }
        }
        let autoscaling = before.autoscaling() != after.autoscaling();
        Self { before, after, everything, namespaces, nodes, autoscaling, reports, judgements, silences, fix_notes }
    }

    pub fn touches_kind(&self, kind: Kind) -> bool {
        self.everything || self.namespaces.contains_key(&kind)
    }

    pub fn touches_cluster(&self, rule: &Rule) -> bool {
        let (then, now) = (&self.before.past, &self.after.past);
        self.reports
            || self.autoscaling
            || self.silences
            || self.fix_notes
            || rule.inputs().any(|kind| self.touches_kind(kind))
            || !then.shutdowns.is_same(&now.shutdowns)
            || !then.evictions.is_same(&now.evictions)
            || !Arc::ptr_eq(&then.decisions, &now.decisions)
            || !Arc::ptr_eq(&then.daemon_set_requests, &now.daemon_set_requests)
    }

    /// A test of whether a node rule must judge a node again.
    pub fn node_test(&self, rule: &Rule) -> impl Fn(&str) -> bool {
        let namespaces =
            self.namespaces_of(rule.inputs().filter(|kind| *kind != Kind::Pod && !is_named_after_its_node(*kind)));
        let all = self.everything || namespaces.contains("");
        move |node| {
            let pods = || self.after.cluster.pods_on(node);
            all || self.nodes.contains(node)
                || self.is_due(node)
                || (!namespaces.is_empty() && pods().any(|pod| namespaces.contains(pod.metadata.namespace.as_str())))
        }
    }

    /// A test of whether a namespace rule must judge a namespace again.
    pub fn namespace_test(&self, rule: &Rule) -> impl Fn(&str) -> bool {
        let namespaces = self.namespaces_of(rule.inputs());
        let all = self.everything || namespaces.contains("");
        move |namespace| all || namespaces.contains(namespace) || self.is_due(namespace)
    }

    fn namespaces_of(&self, kinds: impl Iterator<Item = Kind>) -> BTreeSet<&'a str> {
        kinds.filter_map(|kind| self.namespaces.get(&kind)).flatten().copied().collect()
    }

    /// Whether the periodic refresh of this node or namespace is due. A hash of the name spreads them over the period.
    fn is_due(&self, name: &str) -> bool {
        let [then, now] = [self.before, self.after].map(|world| world.now.as_second());
        let offset = || (BuildHasherDefault::<DefaultHasher>::default().hash_one(name) >> 32) as i64;
        then != now && (then + offset()) / REFRESH_SECONDS != (now + offset()) / REFRESH_SECONDS
    }
}

fn judgements_of<'a>(world: &'a World, node: &str) -> Option<(&'a [Detection], &'a [String], &'a [NotChecked])> {
    let report = world.report(node).ok()?;
    Some((&report.detections, &report.checked_rules, &report.not_checked))
}

fn basis_of_fix_notes(world: &World, kind: Kind, namespace: &str, name: &str) -> Option<impl PartialEq + use<>> {
    let is_patched = Kind::WORKLOADS.contains(&kind) || matches!(kind, Kind::PodDisruptionBudget | Kind::NodePool);
    let object = is_patched.then(|| world.cluster.object(kind, namespace, name))??;
    let metadata = object.metadata();
    let rollout = Rollout::of(&world.cluster, &owner::subject(kind, metadata));
    Some((metadata.labels.clone(), metadata.annotations.clone(), metadata.owner_references.clone(), rollout))
}

/// The rules that an object's annotations silence, and why.
fn silence_on(world: &World, kind: Kind, namespace: &str, name: &str) -> Option<(String, Option<String>)> {
    let object = world.cluster.object(kind, namespace, name)?;
    let annotation = |key| object.metadata().annotation(key).map(String::from);
    Some((annotation(SILENCE)?, annotation(SILENCE_REASON)))
}

fn is_named_after_its_node(kind: Kind) -> bool {
    matches!(kind, Kind::Node | Kind::CSINode)
}
