//! What a change adds to the rules' detections and what it takes away, each traced to the manifest that does it.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use nodewise_findings::Gap;
use nodewise_model::Kind;
use nodewise_proto::{
    Severity,
    v1::{Detection, NotChecked, Subject},
};
use nodewise_rules::World;

use crate::{
    Refusal,
    apply::{Applied, apply},
    manifest::Manifest,
    rules::{DRIVER_MISSING, Input, ManifestRule, OVERHEAD_BLOCKS, OVERHEAD_GREW},
};

/// After this many trials of a rule, a detection about a manifest's own object is put down to that manifest if it may be the cause.
/// Each trial costs as much as the cluster is large, and each such detection could need two of its own.
const MAX_TRIALS: usize = 16;

/// A detection that a manifest adds or cures.
pub(crate) struct Traced {
    /// The manifest's position in the change.
    pub manifest: usize,
    pub detection: Detection,
    /// The parts of it that are new: see [`ManifestRule::parts`].
    pub parts: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Difference {
    pub added: Vec<Traced>,
    pub cured: Vec<Traced>,
    pub failed: Vec<NotChecked>,
}

/// The cause, the subject and the part.
type Key = (String, Option<Subject>, String);

/// What one rule finds in one state of the cluster: how bad each key is at worst, where a silence counts as least.
struct Seen(HashMap<Key, (bool, Severity)>);

impl Seen {
    fn of(rule: ManifestRule, world: &World, detections: &[Detection]) -> Self {
        let mut all = HashMap::new();
        for detection in detections {
            let rank = rank(world, detection);
            for part in rule.parts(world, detection) {
                let worst = all.entry(key(detection, &part)).or_insert(rank);
                *worst = rank.min(*worst);
            }
        }
        Self(all)
    }

    /// Whether the key is there, and is at least this bad.
    fn has(&self, key: &Key, rank: (bool, Severity)) -> bool {
        self.0.get(key).is_some_and(|worst| *worst <= rank)
    }
}

const LEAST: (bool, Severity) = (true, Severity::Info);

fn rank(world: &World, detection: &Detection) -> (bool, Severity) {
    (world.silence_of(detection).is_some(), Severity::of(&detection.severity))
}

fn key(detection: &Detection, part: &str) -> Key {
    (detection.cause.clone(), detection.subject.clone(), part.into())
}

pub(crate) struct Change<'a> {
    pub world: &'a World,
    pub manifests: &'a [Manifest],
    pub before: Applied,
    pub after: Applied,
    positions: HashMap<&'a Subject, usize>,
    /// The positions of the manifests that are more than ordinary load.
    not_ordinary: BTreeSet<usize>,
    /// By rule and by how many of the manifests are applied.
    part_way: HashMap<(&'static str, usize), Seen>,
}

impl<'a> Change<'a> {
    pub fn new(world: &'a World, manifests: &'a [Manifest]) -> Result<Self, Refusal> {
        let after = apply_first(world, manifests, manifests.len())?;
        let before = apply_first(world, manifests, 0)?;
        let positions = manifests.iter().map(|manifest| &manifest.subject).zip(0..).collect();
        let not_ordinary = (0..manifests.len()).filter(|position| !manifests[*position].is_ordinary_load()).collect();
        Ok(Self { world, manifests, before, after, positions, not_ordinary, part_way: HashMap::new() })
    }

    pub fn position_of(&self, subject: Option<&Subject>) -> Option<usize> {
        self.positions.get(subject?).copied()
    }

    pub fn compare(&mut self, rule: ManifestRule, difference: &mut Difference) -> Result<(), Refusal> {
        let (before, after) = (rule.world(&self.before).shared(), rule.world(&self.after).shared());
        let (then, now) = (rule.run(&before), rule.run(&after));
        if let Some(failure) = then.gaps.iter().chain(&now.gaps).find(|one| one.gap == Gap::RulePanicked) {
            difference.failed.push(failure.to_proto(rule.rule.id));
            return Ok(());
        }
        let (seen_then, seen_now) =
            (Seen::of(rule, &before, &then.detections), Seen::of(rule, &after, &now.detections));
        let grown = (rule.rule.id == OVERHEAD_GREW).then(|| grown(rule, &before, &after));

        for detection in grown.as_ref().unwrap_or(&now.detections) {
            let rank = rank(&after, detection);
            let mut parts = rule.parts(&after, detection);
            parts.retain(|part| grown.is_some() || !seen_then.has(&key(detection, part), rank));
            // A driver that the change installs has not had the chance to register.
            let is_installed = rule.rule.id == DRIVER_MISSING && self.position_of(detection.subject.as_ref()).is_some();
            if let Some(part) = parts.first().filter(|_| !is_installed)
                && let Some(manifest) = self.trace(rule, detection, |seen| seen.has(&key(detection, part), rank))?
            {
                difference.added.push(Traced { manifest, detection: detection.clone(), parts });
            }
        }
        // A workload that is left with any blocking volume, or a class with any empty zone, is not cured.
        let remaining = now.detections.iter().chain(grown.iter().flatten()).filter(|_| rule.rule.id != OVERHEAD_BLOCKS);
        let remaining: BTreeSet<_> =
            remaining.map(|one| (&one.cause, one.subject.as_ref().map(Subject::to_string))).collect();
        for detection in then.detections.iter().filter(|detection| before.silence_of(detection).is_none()) {
            let Some(part) = rule.parts(&before, detection).into_iter().next() else { continue };
            let is_gone = |seen: &Seen| !seen.has(&key(detection, &part), LEAST);
            if is_gone(&seen_now)
                && !remaining.contains(&(&detection.cause, detection.subject.as_ref().map(Subject::to_string)))
                && let Some(manifest) = self.trace(rule, detection, is_gone)?
            {
                difference.cured.push(Traced { manifest, detection: detection.clone(), parts: Vec::new() });
            }
        }
        Ok(())
    }

    /// The manifest to name for a detection: its subject's, or else the one with which `has_changed` turns true.
    ///
    /// `None` where ordinary pods merely fill or free the nodes of others. That depends on where they happen to land.
    fn trace(
        &mut self,
        rule: ManifestRule,
        detection: &Detection,
        has_changed: impl Fn(&Seen) -> bool,
    ) -> Result<Option<usize>, Refusal> {
        let own = self.position_of(detection.subject.as_ref());
        if rule.rule.id == OVERHEAD_GREW || (own.is_some() && rule.input != Input::Load) {
            return Ok(own);
        }
        let (mut unchanged, mut changed) = (0, self.manifests.len());
        // Each step applies manifests to the whole cluster, so the search ends as soon as none is left to name.
        loop {
            let (own, middle) = (own.filter(|own| (unchanged..changed).contains(own)), unchanged.midpoint(changed));
            let is_all_ordinary = self.not_ordinary.range(unchanged..changed).next().is_none();
            let trials = self.part_way.keys().filter(|(id, _)| *id == rule.rule.id).count();
            let is_spent = trials >= MAX_TRIALS && !self.part_way.contains_key(&(rule.rule.id, middle));
            if rule.input == Input::Load && is_all_ordinary && (own.is_none() || is_spent) {
                return Ok(own);
            } else if changed - unchanged <= 1 {
                return Ok(Some(unchanged));
            }
            if has_changed(self.part_way(rule, middle)?) { changed = middle } else { unchanged = middle }
        }
    }

    fn part_way(&mut self, rule: ManifestRule, count: usize) -> Result<&Seen, Refusal> {
        let key = (rule.rule.id, count);
        if !self.part_way.contains_key(&key) {
            let applied = apply_first(self.world, self.manifests, count)?;
            let world = rule.world(&applied);
            self.part_way.insert(key, Seen::of(rule, world, &rule.run(world).detections));
        }
        Ok(&self.part_way[&key])
    }
}

/// Applies the first `count` manifests, and the cluster's own copies of the others.
fn apply_first(world: &World, manifests: &[Manifest], count: usize) -> Result<Applied, Refusal> {
    let (new, rest) = manifests.split_at(count);
    let all: Vec<_> = new.iter().cloned().chain(rest.iter().filter_map(|one| one.as_stored(&world.cluster))).collect();
    apply(world, &all, &manifests.iter().map(|manifest| &*manifest.subject.namespace).collect())
}

/// The DaemonSets whose requests the change raises. The rule finds them with the cluster as it is for its baseline.
fn grown(rule: ManifestRule, before: &World, after: &World) -> Vec<Detection> {
    let mut compared = after.fork();
    Arc::make_mut(&mut compared.options).baseline = Some(before.cluster.clone());
    let mut detections = rule.run(&compared).detections;
    for detection in &mut detections {
        detection.evidence.push("the baseline is the cluster as it is now".into());
        let Some(Subject { namespace, name, .. }) = &detection.subject else { continue };
        let has_pods = || {
            let mut owners = before.cluster.pods.in_namespace(namespace).filter_map(|pod| pod.metadata.controller());
            owners.any(|owner| owner.kind == Kind::DaemonSet.name() && owner.name == *name)
        };
        // Every new DaemonSet requests something. It has a warning of its own if that keeps a node.
        if before.cluster.daemon_sets.get(namespace, name).is_none() && !has_pods() {
            detection.severity = Severity::Info.to_string();
            detection.evidence.insert(0, "this is only info, because the DaemonSet is new".into());
        }
    }
    detections
}
