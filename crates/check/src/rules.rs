//! The rules whose outcome a manifest can change, and how each is run. The others judge what has happened in a cluster
//! or on a node, which cannot be foretold.

use std::collections::BTreeSet;

use nodewise_autoscalers::{budgets, local_storage};
use nodewise_findings::{Gap, Outcome, Unchecked};
use nodewise_model::{Coverage, Kind, Meta, Node, Object, owner};
use nodewise_placement::PodSearch;
use nodewise_proto::{
    Severity,
    v1::{Detection, NotChecked},
};
use nodewise_rules::{Check, Rule, World, registry, scale_down::spares_none};

use crate::{
    apply::{Applied, STAND_IN_NODE},
    manifest::Manifest,
};

pub(crate) const BUDGET: &str = "pdb-blocks-eviction";
pub(crate) const CLAIM_CLASS: &str = "claim-class-missing";
pub(crate) const CLASS_ZONE: &str = "storage-class-zone-has-no-nodes";
pub(crate) const DRIVER_MISSING: &str = "csi-driver-missing";
pub(crate) const LOCAL_STORAGE: &str = "local-storage-blocks-scale-down";
pub(crate) const OVERHEAD_BLOCKS: &str = "daemonset-overhead-blocks-scale-down";
pub(crate) const OVERHEAD_GREW: &str = "daemonset-overhead-grew";
pub(crate) const PLACEMENT: &str = "placement-blocks-scale-down";
const POD_BLOCKS: &str = "pod-blocks-scale-down";

/// What a rule's outcome rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    /// What pods are like, wherever they run. Only these rules need no cluster.
    Templates,
    /// Which pods serve an admission webhook.
    Admission,
    /// How full each node is.
    Load,
    Volumes,
}

const RULES: &[(&str, Input)] = &[
    (LOCAL_STORAGE, Input::Templates),
    (POD_BLOCKS, Input::Templates),
    (BUDGET, Input::Templates),
    ("eviction-annotation-ineffective", Input::Templates),
    ("pod-tolerates-cordon", Input::Templates),
    ("emptydir-fills-memory", Input::Templates),
    ("webhook-blocks-eviction", Input::Admission),
    (OVERHEAD_BLOCKS, Input::Load),
    (OVERHEAD_GREW, Input::Load),
    (PLACEMENT, Input::Load),
    ("scale-down-suppressed", Input::Load),
    ("node-unconsolidatable", Input::Load),
    ("local-volume-at-risk", Input::Load),
    (CLASS_ZONE, Input::Volumes),
    (CLAIM_CLASS, Input::Volumes),
    (DRIVER_MISSING, Input::Volumes),
    ("claim-cannot-bind", Input::Volumes),
    ("pod-volumes-conflict", Input::Volumes),
    ("volume-node-gone", Input::Volumes),
    ("volume-topology-label-missing", Input::Volumes),
    ("volume-zone-has-no-nodes", Input::Volumes),
];

#[derive(Clone, Copy)]
pub(crate) struct ManifestRule {
    pub rule: &'static Rule,
    pub input: Input,
}

impl ManifestRule {
    /// The rules that these manifests can concern.
    pub fn all_for(manifests: &[Manifest]) -> Vec<Self> {
        let all = RULES.iter().filter_map(|(id, input)| Some(Self { rule: registry::rule(id)?, input: *input }));
        all.filter(|rule| manifests.iter().any(|manifest| rule.is_concerned_by(manifest))).collect()
    }

    fn is_concerned_by(self, manifest: &Manifest) -> bool {
        let kind = manifest.kind();
        let is_of_storage =
            matches!(kind, Kind::PersistentVolume | Kind::PersistentVolumeClaim | Kind::StorageClass | Kind::CSIDriver);
        let spec = match &manifest.object {
            Object::Pod(pod) => Some(&pod.spec),
            _ => manifest.object.workload().map(|workload| &workload.template().spec),
        };
        let mut volumes = spec.iter().flat_map(|spec| &spec.volumes);
        match self.input {
            Input::Volumes => {
                is_of_storage
                    || volumes.any(|volume| volume.claim_name("").is_some() || volume.source.csi.is_some())
                    || manifest.object.workload().is_some_and(|set| !set.spec.volume_claim_templates.is_empty())
            }
            Input::Admission => spec.is_some() || kind == Kind::Service || Kind::ADMISSION.contains(&kind),
            Input::Templates | Input::Load => !is_of_storage && kind != Kind::Service,
        }
    }

    /// The gap of a rule that cannot run without nodes. The engine knows the gaps of a cluster.
    pub fn gap_alone(self) -> Option<NotChecked> {
        (self.input != Input::Templates).then(|| Unchecked::expected(Gap::NoCluster).to_proto(self.rule.id))
    }

    pub fn world(self, applied: &Applied) -> &World {
        match self.input {
            Input::Templates | Input::Admission => &applied.all_running,
            Input::Load => &applied.scheduled,
            Input::Volumes => &applied.stored,
        }
    }

    pub fn run(self, world: &World) -> Outcome {
        let (rule, cluster) = (self.rule, &world.cluster);
        let mut all = Outcome::new(rule, None);
        let is_unavailable = |kind: &Kind| matches!(cluster.coverage(*kind), Coverage::Unavailable(_));
        if rule.needs.iter().any(is_unavailable) || (cluster.nodes.is_empty() && self.input != Input::Templates) {
            return all;
        }
        let outcomes = match rule.check {
            Check::Node(check) | Check::NodePods(check) => {
                let stand_in =
                    Node { metadata: Meta { name: STAND_IN_NODE.into(), ..Meta::default() }, ..Node::default() };
                let nodes = cluster.nodes.iter().chain(cluster.nodes.is_empty().then_some(&stand_in));
                nodes.map(|node| Outcome::of(rule, Some(node.name()), |outcome| check(world, node, outcome))).collect()
            }
            Check::Namespace(check) => {
                let namespaces: BTreeSet<&str> = rule.inputs().flat_map(|kind| cluster.namespaces_with(kind)).collect();
                namespaces
                    .into_iter()
                    .map(|name| Outcome::of(rule, None, |outcome| check(world, name, outcome)))
                    .collect()
            }
            Check::Cluster(check) => vec![Outcome::of(rule, None, |outcome| check(world, outcome))],
            Check::Host => Vec::new(),
        };
        for mut outcome in outcomes {
            all.detections.append(&mut outcome.detections);
            all.gaps.append(&mut outcome.gaps);
        }
        match rule.id {
            BUDGET => find_closed_budgets_without_pods(world, &mut all),
            LOCAL_STORAGE | POD_BLOCKS => all.detections.iter_mut().for_each(|one| lower_if_short_lived(world, one)),
            _ => {}
        }
        all
    }

    /// The parts of a detection that count as new one by one, where a cause that is there already can grow.
    pub fn parts(self, world: &World, detection: &Detection) -> Vec<String> {
        match self.rule.id {
            OVERHEAD_BLOCKS => detection.nodes.clone(),
            CLASS_ZONE if !detection.zones.is_empty() => detection.zones.clone(),
            LOCAL_STORAGE => {
                let pods = detection.nodes.iter().flat_map(|node| world.cluster.pods_on(node));
                let pods = pods
                    .filter(|pod| detection.subject.as_ref().is_some_and(|of| of.namespace == pod.metadata.namespace));
                let own = pods.filter(|pod| detection.subject == Some(owner::workload_of(&world.cluster, pod)));
                own.flat_map(local_storage::blocking).map(|volume| volume.name.clone()).collect()
            }
            _ => vec![String::new()],
        }
    }
}

/// The rule waits for a budget's pods. A manifest is wrong before that, when an operator or another chart makes them.
fn find_closed_budgets_without_pods(world: &World, outcome: &mut Outcome) {
    let (cluster, mut pods) = (&world.cluster, PodSearch::new(&world.cluster));
    for budget in cluster.budgets.iter().filter(|budget| budget.spec.selector.is_some() && spares_none(budget)) {
        if !pods.of_budget(budget).is_empty() {
            continue;
        }
        let subject = owner::subject(Kind::PodDisruptionBudget, &budget.metadata);
        let message = "The budget allows no eviction even when every pod is healthy.";
        let mut found = outcome.found(format!("{subject} zero"), subject, message);
        found.evidence("it selects no pod that is known, and allows no eviction however many there will be");
        found.steps(budgets::loosen(budget, &[]).into_parts("").1);
        if let Some(why) = world.autoscaling().no_scale_down {
            found.severity(Severity::Info).evidence(format!("this is only info, because {why}"));
        } else if budgets::storage_engine_advice(budget).is_some() {
            found.severity(Severity::Info);
        }
    }
}

fn lower_if_short_lived(world: &World, detection: &mut Detection) {
    let Some(subject) = &detection.subject else { return };
    let pod = world.cluster.pods.get(&subject.namespace, &subject.name).filter(|_| subject.kind == "Pod");
    let ends = matches!(&*subject.kind, "Job" | "CronJob")
        || pod.is_some_and(|pod| matches!(&*pod.spec.restart_policy, "Never" | "OnFailure"));
    if ends && Severity::of(&detection.severity) != Severity::Info {
        detection.severity = Severity::Info.to_string();
        detection.evidence.insert(0, "this is only info, because its pods hold a node only until they finish".into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_rule_exists_and_is_the_engines() {
        for (id, _) in RULES {
            assert!(registry::rule(id).is_some_and(|rule| !matches!(rule.check, Check::Host)), "{id}");
        }
    }
}
