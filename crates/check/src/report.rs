//! Puts the answer together.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_findings::{MAX_LISTED, grouping};
use nodewise_model::{Cluster, Coverage, Kind, owner, units};
use nodewise_proto::{
    Severity,
    v1::{CheckManifestsRequest, ClusterEffect, Detection, Finding, NotChecked},
};
use nodewise_rules::World;

use crate::{
    Refusal,
    apply::STAND_IN_NODE,
    difference::{Change, Difference, Traced},
    effects::{Effects, NodeEffect},
    fixes,
    manifest::Manifest,
    node_files,
    rules::{LOCAL_STORAGE, ManifestRule, OVERHEAD_BLOCKS, OVERHEAD_GREW},
};

#[derive(Debug, Default)]
pub struct Judgement {
    /// Silenced ones included. Their lists are not capped.
    pub findings: Vec<Finding>,
    pub cured: Vec<Finding>,
    pub effects: Vec<ClusterEffect>,
    /// Gaps that the manifests have. The cluster's own are those of [`Self::rules_on_cluster`].
    pub not_checked: Vec<NotChecked>,
    /// The rules that were run on the cluster.
    pub rules_on_cluster: Vec<&'static str>,
    pub notes: Vec<String>,
    pub judged_count: usize,
}

pub fn judge(world: &World, request: &CheckManifestsRequest) -> Result<Judgement, Refusal> {
    let without_cluster = request.alone.then(|| without_cluster(world));
    let world = without_cluster.as_ref().unwrap_or(world);
    let mut judgement = Judgement::default();
    let mut manifests = Manifest::read_all(&request.objects, &mut judgement.notes)?;
    judgement.notes.extend(manifests.iter().find_map(|manifest| manifest.namespace_hint(&world.cluster)));
    // Where it takes several manifests to push a node over the threshold, the last is named, and this is the one to mend.
    manifests.sort_by_key(|manifest| manifest.kind() == Kind::DaemonSet);
    judgement.judged_count = manifests.len();
    if !manifests.is_empty() {
        judge_objects(Change::new(world, &manifests)?, request, &mut judgement)?;
    }
    for files in &request.node_files {
        let (findings, gaps) = node_files::judge(world, files);
        judgement.findings.extend(findings);
        judgement.not_checked.extend(gaps);
        judgement.judged_count += files.static_pods.as_ref().map_or(1, |pods| pods.manifests.len());
    }
    for findings in [&mut judgement.findings, &mut judgement.cured] {
        findings.sort_by_cached_key(|finding| {
            let place = finding.location.as_ref().map(|at| (at.file.clone(), at.line));
            (Severity::of(&finding.severity), place, grouping::sort_key(finding))
        });
    }
    Ok(judgement)
}

/// A world in which the manifests are all that there is.
fn without_cluster(world: &World) -> World {
    let mut alone = World::new(Cluster::default(), world.now);
    Kind::ALL.iter().for_each(|kind| alone.cluster.set_coverage(*kind, Coverage::Whole));
    alone.options = world.options.clone();
    alone
}

fn judge_objects(
    mut change: Change,
    request: &CheckManifestsRequest,
    judgement: &mut Judgement,
) -> Result<(), Refusal> {
    let mut difference = Difference::default();
    for rule in ManifestRule::all_for(change.manifests) {
        change.compare(rule, &mut difference)?;
        match request.alone {
            true => judgement.not_checked.extend(rule.gap_alone()),
            false => judgement.rules_on_cluster.push(rule.rule.id),
        }
    }
    judgement.not_checked.append(&mut difference.failed);
    let effects = Effects::between(&change.before.scheduled, &change.after.scheduled);
    judgement.effects = effects.to_proto(if request.uncapped { usize::MAX } else { MAX_LISTED });

    for group in by_cause(&change, difference.added) {
        let (manifest, world) = (&change.manifests[group[0].manifest], &change.after.stored);
        let mut detections: Vec<Detection> =
            group.iter().map(|one| fixes::addressed_to_templates(&one.detection)).collect();
        if detections[0].rule == LOCAL_STORAGE {
            // Each replica has the same volumes, and a pod that does not run yet has nothing in them.
            detections[1..].iter_mut().for_each(|replica| replica.evidence.clear());
        }
        let silence = |detection: &Detection| {
            let on_manifest = Detection {
                subject: Some(manifest.subject.clone()),
                rule: detection.rule.clone(),
                ..Detection::default()
            };
            world.silence_of(detection).or_else(|| world.silence_of(&on_manifest))
        };
        for mut finding in grouping::findings_with_silences(&detections, silence) {
            place(&mut finding, manifest, world);
            fixes::rewrite(&mut finding, &group, &change);
            add_effect(&mut finding, &effects, world);
            judgement.findings.push(finding);
        }
    }
    for group in by_cause(&change, difference.cured) {
        for finding in grouping::findings(group.iter().map(|one| &one.detection)) {
            let mut finding = Finding { fix: String::new(), patches: Vec::new(), fix_steps: Vec::new(), ..finding };
            place(&mut finding, &change.manifests[group[0].manifest], change.world);
            judgement.cured.push(finding);
        }
    }
    Ok(())
}

/// The detections of each cause at each manifest. No group is empty.
fn by_cause(change: &Change, all: Vec<Traced>) -> impl Iterator<Item = Vec<Traced>> + use<> {
    let mut groups: BTreeMap<_, Vec<Traced>> = BTreeMap::new();
    for mut traced in all {
        let manifest = &change.manifests[traced.manifest];
        // The rule addresses the autoscaler, whose settings are not what has changed.
        if traced.detection.rule == OVERHEAD_BLOCKS && manifest.kind() == Kind::DaemonSet {
            traced.detection.subject = Some(manifest.subject.clone());
        }
        groups
            .entry((traced.manifest, traced.detection.rule.clone(), traced.detection.cause.clone()))
            .or_default()
            .push(traced);
    }
    groups.into_values()
}

fn place(finding: &mut Finding, manifest: &Manifest, world: &World) {
    finding.location = Some(manifest.location.clone());
    finding.nodes.retain(|node| node != STAND_IN_NODE);
    finding.node_count = finding.nodes.len() as u32;
    let of_nodes = finding.nodes.iter().filter_map(|node| world.cluster.nodes.named(node)?.zone());
    let zones: BTreeSet<&str> = of_nodes.chain(finding.zones.iter().map(String::as_str)).collect();
    finding.zones = zones.into_iter().map(String::from).collect();
}

/// Begins the evidence with what happens to the nodes that the finding is about.
fn add_effect(finding: &mut Finding, effects: &Effects, world: &World) {
    let is_overhead = [OVERHEAD_BLOCKS, OVERHEAD_GREW].contains(&finding.rule.as_str());
    let effect = if is_overhead { NodeEffect::OverThreshold } else { NodeEffect::Blocked };
    let runs_subject = |node: &str| {
        world.cluster.pods_on(node).any(|pod| finding.subject == Some(owner::workload_of(&world.cluster, pod)))
    };
    let nodes: BTreeSet<&str> = match finding.rule.as_str() {
        OVERHEAD_GREW => effects.nodes(effect).into_iter().filter(|node| runs_subject(node)).collect(),
        "emptydir-fills-memory" => BTreeSet::new(),
        _ => finding.nodes.iter().map(String::as_str).filter(|node| effects.is_on(effect, node)).collect(),
    };
    if !nodes.is_empty() {
        finding.evidence.insert(0, format!("{}: {}", effect.describe(nodes.len()), units::list(&nodes, 3)));
        finding.evidence_count += 1;
    }
}
