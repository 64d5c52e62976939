//! What differs between two worlds, in the terms that rules' scopes use.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    ptr,
    sync::Arc,
};

use nodewise_findings::fix::Rollout;
use nodewise_model::{
    Kind,
    annotations::{SILENCE, SILENCE_REASON},
    owner,
};
use nodewise_rules::{Check, Rule, World, drains::Departure};

use super::assessment::{Assessment, Outdated};

/// Time alone can change an outcome, so every node and namespace is judged again once in this many seconds.
const REFRESH_SECONDS: i64 = 60;

pub(super) struct Changes<'a> {
    pub before: &'a World,
    after: &'a World,
    /// Whether something changed that any rule may depend on, so that all must run again.
    pub everything: bool,
    /// The namespaces in which each kind changed. That of a cluster-scoped kind is empty.
    namespaces: BTreeMap<Kind, BTreeSet<&'a str>>,
    /// The nodes whose object, pods or shutdown records changed, and those whose periodic refresh is due.
    nodes: BTreeSet<&'a str>,
    /// The nodes whose object was added, changed or deleted.
    pub node_objects: Vec<&'a str>,
    /// Whether the autoscaler differs in any way, such as in a group's size.
    autoscaling: bool,
    /// The nodes whose report arrived, left or stopped counting.
    pub reports: BTreeSet<&'a str>,
    /// Whether a silence was put on an object, changed there, or left with it.
    silences: bool,
    /// Whether what manages an object, or how a workload replaces its pods, may have changed. Fixes have notes on both.
    fix_notes: bool,
}

impl<'a> Changes<'a> {
    /// With no world before, everything has changed.
    pub fn between(before: Option<&'a World>, after: &'a World) -> Self {
        if let Some(before) = before {
            after.inherit_from(before);
        }
        let is_inherited = before.is_some_and(|before| ptr::eq(before.autoscaling(), after.autoscaling()));
        let everything = before.is_none_or(|before| {
            !after.cluster.has_coverage_of(&before.cluster)
                || !Arc::ptr_eq(&before.options, &after.options)
                || before.agents != after.agents
                || !(is_inherited || after.autoscaling().treats_nodes_as(before.autoscaling()))
        });
        let before = before.unwrap_or(after);
        let mut reports: BTreeSet<&str> =
            after.reports.changed_since(&before.reports).iter().map(|key| key.1).collect();
        let heard = after.heard.changed_since(&before.heard).into_iter().map(|key| key.1);
        reports.extend(heard.filter(|node| before.is_silent(node) != after.is_silent(node)));

        let mut nodes = BTreeSet::new();
        if before.now.as_second() != after.now.as_second() {
            reports.extend(after.silent_nodes().filter(|node| !before.is_silent(node)));
            reports.extend(before.silent_nodes().filter(|node| !after.is_silent(node)));
            let names = after.cluster.nodes.with_names("").map(|(name, _)| name);
            nodes.extend(names.filter(|name| is_due(before, after, name)));
        }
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
        let node_objects: Vec<&str> =
            after.cluster.nodes.changed_since(&before.cluster.nodes).iter().map(|key| key.1).collect();
        for &node in &node_objects {
            let state_in = |world: &World| {
                (world.node_groups().scaler_of(node), world.cluster.nodes.named(node).and_then(Departure::of))
            };
            if state_in(before) != state_in(after) {
                for pod in after.cluster.pods_on(node) {
                    namespaces.entry(Kind::Pod).or_default().insert(&pod.metadata.namespace);
                }
            }
        }
        let autoscaling = !is_inherited && before.autoscaling() != after.autoscaling();
        Self { before, after, everything, namespaces, nodes, node_objects, autoscaling, reports, silences, fix_notes }
    }

    pub fn touches_kind(&self, kind: Kind) -> bool {
        self.everything || self.namespaces.contains_key(&kind)
    }

    pub fn touches_cluster(&self, rule: &Rule) -> bool {
        let (then, now) = (&self.before.past, &self.after.past);
        self.everything
            || self.autoscaling
            || self.silences
            || self.fix_notes
            || rule.inputs().any(|kind| self.touches_kind(kind))
            || !then.shutdowns.is_same(&now.shutdowns)
            || !then.evictions.is_same(&now.evictions)
            || !Arc::ptr_eq(&then.decisions, &now.decisions)
            || !Arc::ptr_eq(&then.daemon_set_requests, &now.daemon_set_requests)
    }

    /// The nodes that a node rule must judge again. Some may be gone.
    pub fn stale_nodes(&self, rule: &Rule, was_clear: impl Fn(&str) -> bool) -> BTreeSet<&'a str> {
        let inputs = rule.inputs().filter(|kind| *kind != Kind::Pod && !is_named_after_its_node(*kind));
        let (of_storage, others): (Vec<_>, Vec<_>) =
            inputs.partition(|kind| matches!(kind, Kind::PersistentVolume | Kind::PersistentVolumeClaim));
        let by_evidence = self.nodes_reached_by(of_storage).into_iter().chain(self.reports.iter().copied());
        let by_evidence = by_evidence.filter(|node| matches!(rule.check, Check::Node(_)) || !was_clear(node));
        self.nodes_reached_by(others).into_iter().chain(self.nodes.iter().copied()).chain(by_evidence).collect()
    }

    /// The nodes with a pod in a namespace where one of these kinds changed. A node may be listed many times.
    fn nodes_reached_by(&self, kinds: Vec<Kind>) -> Vec<&'a str> {
        let (cluster, namespaces) = (&self.after.cluster, self.namespaces_of(kinds.into_iter()));
        if self.everything || namespaces.contains("") {
            return cluster.nodes.with_names("").map(|(name, _)| name).collect();
        }
        let pods = namespaces.iter().flat_map(|namespace| cluster.pods.in_namespace(namespace));
        pods.map(|pod| &*pod.node_name).collect()
    }

    /// A test of whether a namespace rule must judge a namespace again, given whether it was clear there.
    ///
    /// A Node can raise a finding only under the empty namespace or in that of one of its pods. Any node may be part of
    /// the evidence of one that is raised already.
    pub fn namespace_test(&self, rule: &Rule) -> impl Fn(&str, bool) -> bool {
        let mut namespaces = self.namespaces_of(rule.inputs().filter(|kind| *kind != Kind::Node));
        let all = self.everything || namespaces.contains("");
        let reads_changed_node = !self.node_objects.is_empty() && rule.inputs().any(|kind| kind == Kind::Node);
        if reads_changed_node {
            let pods = self.node_objects.iter().flat_map(|node| self.after.cluster.pods_on(node));
            namespaces.extend(pods.map(|pod| pod.metadata.namespace.as_str()).chain([""]));
        }
        move |namespace, was_clear| {
            all || namespaces.contains(namespace)
                || (reads_changed_node && !was_clear)
                || is_due(self.before, self.after, namespace)
        }
    }

    /// The findings of a rule that must be merged again, given the causes whose detections have changed.
    ///
    /// A finding's zones come from its nodes, and a silence or a patch may be on an object that is no input of its rule.
    pub fn outdated(&self, rule: &str, known: &Assessment, causes: BTreeSet<String>) -> Outdated {
        let has_moved = |node: &&&str| {
            let [then, now] = [self.before, self.after].map(|world| world.cluster.nodes.named(node)?.zone());
            then != now
        };
        let is_named =
            |node: &&str| known.findings().any(|one| one.nodes.binary_search_by(|own| own.as_str().cmp(node)).is_ok());
        let may_all_differ = self.silences
            || self.fix_notes
            || is_due(self.before, self.after, rule)
            || self.node_objects.iter().filter(has_moved).any(is_named);
        if self.everything || (may_all_differ && known.findings().next().is_some()) {
            Outdated::All
        } else {
            Outdated::Causes(causes)
        }
    }

    fn namespaces_of(&self, kinds: impl Iterator<Item = Kind>) -> BTreeSet<&'a str> {
        kinds.filter_map(|kind| self.namespaces.get(&kind)).flatten().copied().collect()
    }
}

/// Whether the periodic refresh of a node, a namespace or a rule is due. A hash of the name spreads them over the period.
fn is_due(before: &World, after: &World, name: &str) -> bool {
    let [then, now] = [before, after].map(|world| world.now.as_second());
    let period_of = |second: i64| {
        let offset = (BuildHasherDefault::<DefaultHasher>::default().hash_one(name) >> 32) as i64;
        (second + offset) / REFRESH_SECONDS
    };
    then != now && period_of(then) != period_of(now)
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
