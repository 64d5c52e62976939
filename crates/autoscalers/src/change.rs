//! Edits that remove a blocker, each addressed to whatever owns the thing.

use std::collections::BTreeMap;

use nodewise_findings::fix::{self, Rollout};
use nodewise_model::{Cluster, Kind, Node, Pod, Workload, owner};
use nodewise_proto::v1::{FixStep, Subject};
use serde_json::{Value, json};

use crate::{karpenter::Switch, protection};

#[derive(Clone, Debug)]
pub struct Change {
    /// Two changes are the same if they make the same edit to the same owner.
    pub edit: Edit,
    pub owner: Subject,
    /// There is no patch where the thing is not an API object, or is not the operator's to patch.
    pub steps: Vec<FixStep>,
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Edit {
    /// Sets an annotation, or with no value removes it.
    Annotation { key: &'static str, value: Option<String> },
    /// Sets flags of Cluster Autoscaler, each given as `NAME=VALUE`.
    Flags(Vec<String>),
    /// Lets a PodDisruptionBudget allow one disruption.
    AllowOneDisruption,
    /// Sets a field under a NodePool's `spec.disruption`.
    DisruptionField { field: &'static str, value: &'static str },
    /// Raises the disruption budgets at these positions of a NodePool, which are always zero.
    OpenDisruptionBudgets(Vec<usize>),
    /// Turns on a setting of Karpenter's controller.
    Karpenter(Switch),
}

/// What a change lets the autoscaler do, which decides what data it puts at risk.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// It replaces no pod and lets no node go.
    Harmless,
    /// The pods of this workload, or this one pod, may be evicted or replaced, and their nodes may then go.
    EvictsPods(Subject),
    /// The nodes of the pods under this budget may go.
    LoosensBudget(Subject),
    FreesNode(String),
    /// The nodes of this group or NodePool may go.
    FreesGroup(String),
    /// Any of Karpenter's nodes may go.
    FreesKarpentersNodes,
    /// Cluster Autoscaler's nodes may go that are under the threshold, or would be without their DaemonSets.
    FreesIdleNodes,
    /// Any of Cluster Autoscaler's nodes may go, now or once it is idle.
    FreesAnyNode,
    /// The same, and a hostPath no longer keeps its node.
    IgnoresLocalStorage,
}

impl Change {
    /// The change in one line.
    pub fn title(&self) -> String {
        let owner = &self.owner;
        match &self.edit {
            Edit::Annotation { key, value } => match (key.rsplit('/').next().unwrap_or(key), value) {
                (name, Some(value)) => format!("Set {name}={value} on {owner}"),
                (name, None) => format!("Remove {name} from {owner}"),
            },
            Edit::Flags(pairs) => format!("Set --{}", pairs.join(" --")),
            Edit::AllowOneDisruption => format!("Allow one disruption in {owner}"),
            Edit::DisruptionField { field, value } => format!("Set {field}={value} on {owner}"),
            Edit::OpenDisruptionBudgets(_) => format!("Open the disruption budgets of {owner}"),
            Edit::Karpenter(switch) => format!("Set Karpenter's {}", switch.flag(true)),
        }
    }

    /// A merge patch.
    pub fn merge(edit: Edit, owner: Subject, advice: &str, body: &Value, effect: Effect) -> Self {
        let steps = vec![fix::advice(advice), fix::apply(fix::patch(owner.clone(), "merge", body))];
        Self { edit, owner, steps, effect }
    }

    /// Removes an annotation that keeps a node, and any other that is meant to.
    pub fn unprotect_node(node: &Node, key: &'static str) -> Self {
        let (subject, advice) = (Subject::node(node.name()), "If it need not stay, remove the annotation.");
        let edit = Edit::Annotation { key, value: None };
        let body = annotations(key, None, protection::keys(&node.metadata.annotations));
        Self::merge(edit, subject, advice, &body, Effect::FreesNode(node.name().into()))
    }

    /// Sets an annotation of a pod, or with no value removes it. The change goes to the workload's template where that
    /// can be patched, and to the pod where that cannot or would not reach it.
    ///
    /// If the annotation protects the pod now, the others that are meant to are removed with it. Left behind, they would
    /// be reported as ineffective, and the fix for that would bring the protection back.
    pub fn annotate_pod(cluster: &Cluster, pod: &Pod, key: &'static str, value: Option<&str>, advice: &str) -> Self {
        let workload = owner::workload_of(cluster, pod);
        let object = find_workload(cluster, &workload);
        let edit = Edit::Annotation { key, value: value.map(String::from) };
        let lifts = value.is_none() || protection::keys(&pod.metadata.annotations).any(|own| own == key);
        let of_pod = annotations(key, value, protection::keys(&pod.metadata.annotations).filter(|_| lifts));
        let own = owner::subject(Kind::Pod, &pod.metadata);
        let is_not_from_template =
            lifts && object.is_some_and(|object| object.template().metadata.annotation(key).is_none());
        if !has_template_to_patch(pod, &workload) || is_not_from_template {
            let lasting = match workload.kind.as_str() {
                "Pod" => String::new(),
                _ => format!(" Make the same change to what {workload} gives its pods, or new ones will lack it."),
            };
            let effect = Effect::EvictsPods(own.clone());
            return Self::merge(edit, own, &format!("{advice}{lasting}"), &of_pod, effect);
        }
        let mut body = fix::in_template(&workload.kind, of_pod.clone());
        for copy in object.filter(|_| lifts).into_iter().flat_map(|one| protection::keys(&one.metadata.annotations)) {
            body["metadata"]["annotations"][copy] = Value::Null;
        }
        let rollout = Rollout::of(cluster, &workload);
        let advice = if rollout.keeps_pods() { advice.into() } else { format!("{advice} That replaces its pods.") };
        let mut change = Self::merge(edit, workload.clone(), &advice, &body, Effect::EvictsPods(workload));
        change.steps.extend(rollout.keeps_pods().then(|| fix::apply(fix::patch(own, "merge", &of_pod))));
        change
    }

    /// The same change as advice alone, with the reason why it has no command.
    pub fn without_command(mut self, why: &str) -> Self {
        self.steps.retain(|step| step.patch.is_none());
        self.steps.push(fix::advice(why));
        self
    }
}

pub fn find_workload<'a>(cluster: &'a Cluster, subject: &Subject) -> Option<&'a Workload> {
    cluster.workloads(Kind::of("", &subject.kind)?)?.get(&subject.namespace, &subject.name)
}

/// Any owner of ReplicaSets, such as an Argo Rollout, keeps its template in `spec.template`. A Job's is immutable.
pub fn has_template_to_patch(pod: &Pod, workload: &Subject) -> bool {
    match pod.metadata.controller().and_then(|owner| Kind::of(&owner.api_version, &owner.kind)) {
        Some(Kind::Job) => workload.kind == "CronJob",
        kind => kind.is_some_and(|kind| Kind::WORKLOADS.contains(&kind)),
    }
}

/// The merge patch that sets or removes one annotation, and removes the others that are named.
fn annotations<'a>(key: &'a str, value: Option<&str>, removed: impl Iterator<Item = &'a str>) -> Value {
    let entries: BTreeMap<_, _> = removed.map(|key| (key, None)).chain([(key, value)]).collect();
    json!({"metadata": {"annotations": entries}})
}
