//! The findings and gaps of one rule, gathered from all its runs.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use nodewise_findings::{Gap, Unchecked, fix, grouping};
use nodewise_proto::v1::{Detection, Finding};
use nodewise_rules::World;

/// Keyed by rule id. An assessment that did not change stays the same allocation, so views compare by pointer.
pub(crate) type Assessments = BTreeMap<String, Arc<Assessment>>;

/// The nodes that each gap concerns. The set is empty for a gap that concerns the whole cluster.
pub(super) type Gaps = BTreeMap<Unchecked, Arc<BTreeSet<String>>>;

/// What one rule makes of the whole cluster.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Assessment {
    /// In the order of their sort keys. The next assessment shares those whose detections stay the same.
    merged: Vec<Arc<Merged>>,
    pub gaps: Gaps,
}

#[derive(Debug, PartialEq)]
struct Merged {
    sort_key: String,
    cause: String,
    finding: Finding,
}

/// With this, an `Arc` compares the pointers before the values.
impl Eq for Merged {}

/// The causes whose findings must be merged again.
pub(super) enum Outdated {
    All,
    Causes(BTreeSet<String>),
}

impl Outdated {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Causes(causes) if causes.is_empty())
    }

    fn has(&self, cause: &str) -> bool {
        match self {
            Self::All => true,
            Self::Causes(causes) => causes.contains(cause),
        }
    }
}

impl Assessment {
    pub(super) fn new<'a>(world: &World, detections: impl IntoIterator<Item = &'a Detection>, gaps: Gaps) -> Self {
        let mut assessment = Self { merged: Vec::new(), gaps };
        assessment.merge(world, detections, &Outdated::All);
        assessment
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.merged.iter().map(|merged| &merged.finding)
    }

    /// Makes the outdated findings again from all of the rule's detections.
    pub(super) fn merge<'a>(
        &mut self,
        world: &World,
        detections: impl IntoIterator<Item = &'a Detection>,
        outdated: &Outdated,
    ) {
        let mut by_cause: BTreeMap<&str, Vec<&Detection>> = BTreeMap::new();
        for detection in detections.into_iter().filter(|detection| outdated.has(&detection.cause)) {
            by_cause.entry(&detection.cause).or_default().push(detection);
        }
        self.merged.retain(|merged| !outdated.has(&merged.cause));
        for (cause, detections) in by_cause {
            for mut finding in grouping::findings_with_silences(detections, |detection| world.silence_of(detection)) {
                complete(world, &mut finding);
                let sort_key = grouping::sort_key(&finding);
                self.merged.push(Arc::new(Merged { sort_key, cause: cause.into(), finding }));
            }
        }
        self.merged.sort_by(|one, other| one.sort_key.cmp(&other.sort_key));
    }

    pub(super) fn store(self, rule: &str, assessments: &mut Assessments) {
        let old = assessments.get(rule);
        if self.has_panicked() && !old.is_some_and(|old| old.has_panicked()) {
            tracing::error!(rule, "a rule panicked, and is reported as not checked");
        }
        if old.is_none_or(|old| **old != self) {
            assessments.insert(rule.into(), Arc::new(self));
        }
    }

    fn has_panicked(&self) -> bool {
        self.gaps.keys().any(|unchecked| unchecked.gap == Gap::RulePanicked)
    }
}

/// Marks these rules as not checked anywhere, because the loop that runs them has crashed.
pub(crate) fn all_failed<'a>(rules: impl Iterator<Item = &'a str>) -> Assessments {
    let gaps = [(Unchecked::missing_evidence(Gap::RulePanicked), Arc::default())].into();
    let failed = Arc::new(Assessment { merged: Vec::new(), gaps });
    rules.map(|rule| (rule.into(), Arc::clone(&failed))).collect()
}

pub(super) fn add_gap(gaps: &mut Gaps, gap: &Unchecked, node: Option<&str>) {
    let nodes = match gaps.get_mut(gap) {
        Some(nodes) => nodes,
        None => gaps.entry(gap.clone()).or_default(),
    };
    Arc::make_mut(nodes).extend(node.map(String::from));
}

/// The rule and the cause of each finding to which two lists of detections would not contribute the same.
pub(super) fn differing_causes<'a>(old: &'a [Detection], new: &'a [Detection]) -> Vec<(&'a str, &'a str)> {
    let mut by_cause: BTreeMap<(&str, &str), [Vec<&Detection>; 2]> = BTreeMap::new();
    for (side, detections) in [old, new].into_iter().enumerate() {
        for detection in detections {
            by_cause.entry((&detection.rule, &detection.cause)).or_default()[side].push(detection);
        }
    }
    by_cause.into_iter().filter(|(_, [old, new])| old != new).map(|(key, _)| key).collect()
}

/// Adds what only the cluster knows: the zones, the namespaces of static pods, and the notes on the fix.
fn complete(world: &World, finding: &mut Finding) {
    let of_nodes = finding.nodes.iter().filter_map(|node| world.cluster.nodes.named(node)?.zone());
    let zones: BTreeSet<&str> = of_nodes.chain(finding.zones.iter().map(String::as_str)).collect();
    finding.zones = zones.into_iter().map(String::from).collect();
    let namespaces: BTreeSet<&String> = static_pod_namespaces(world, finding).chain(&finding.namespaces).collect();
    finding.namespaces = namespaces.into_iter().cloned().collect();
    fix::add_notes(&world.cluster, finding);
}

/// Where a finding is about a manifest, the namespace of its static pod. It is looked up here, in the nodes' reports, so
/// that it is known for agents of every release.
fn static_pod_namespaces<'a>(world: &'a World, finding: &'a Finding) -> impl Iterator<Item = &'a String> {
    let file = finding.subject.iter().filter(|subject| subject.kind == "File");
    file.flat_map(move |file| {
        let observed = finding.nodes.iter().filter_map(|node| world.observation(node).ok()?.static_pods.as_ref());
        let manifests = observed.flat_map(|static_pods| &static_pods.manifests);
        manifests
            .filter(|manifest| manifest.path == file.name)
            .filter_map(|manifest| Some(&manifest.pod.as_ref()?.namespace))
    })
}
