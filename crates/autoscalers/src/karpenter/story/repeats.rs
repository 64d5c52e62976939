//! Folds the steps that belong to no action: those that say the same of the same thing become one entry.

use std::collections::BTreeMap;

use nodewise_findings::short_digest;
use nodewise_proto::{
    time::to_proto,
    v1::{Decision, Subject},
};

use super::{
    listed, pool,
    step::{Meaning, Step},
};

/// `steps` must be in the order of time.
pub(super) fn fold(steps: Vec<Step>) -> Vec<Decision> {
    let (mut entries, mut repeats) = (Vec::new(), BTreeMap::<String, Vec<Step>>::new());
    for step in steps {
        // Cluster Autoscaler's taint makes the same kind of decision as Karpenter's.
        if step.meaning == Meaning::Other || step.decision.source == "taint" {
            entries.push(step.decision.clone());
        } else {
            repeats
                .entry(format!("{}\n{}\n{}", step.decision.kind, topic(&step), step.decision.message))
                .or_default()
                .push(step);
        }
    }
    entries.extend(repeats.iter().filter_map(|(key, steps)| entry(key, steps)));
    entries
}

/// What a step is about: a namespace's pods, a machine, or any other object.
fn topic(step: &Step) -> String {
    match (&step.decision.subject, step.claim, step.node) {
        (Some(pod), ..) if step.is_about("Pod") => format!("pods of {}", pod.namespace),
        (subject, "", "") => subject.as_ref().map(Subject::to_string).unwrap_or_default(),
        (_, "", name) | (_, name, _) => name.into(),
    }
}

fn entry(key: &str, steps: &[Step]) -> Option<Decision> {
    let (of_claim, others): (Vec<&Step>, Vec<&Step>) = steps.iter().partition(|step| step.is_about("NodeClaim"));
    let count = |steps: &[&Step]| steps.iter().map(|step| step.decision.count).fold(0, u32::saturating_add);
    let last = others.last().or(of_claim.last())?;
    let mut subject = last.decision.subject.clone();
    if let Some(subject) =
        subject.as_mut().filter(|_| others.iter().any(|step| step.decision.subject != last.decision.subject))
    {
        subject.name.clear();
    }
    Some(Decision {
        id: short_digest(key, 8),
        node: last.node.into(),
        node_group: pool(&last.decision.node_group, last.claim),
        subject,
        // The NodeClaim's Events are copies of the Node's.
        count: count(&of_claim).max(count(&others)),
        first_time: steps.iter().map(Step::first_time).min().map(to_proto),
        steps: if steps.len() > 1 { listed(steps) } else { Vec::new() },
        ..last.decision.clone()
    })
}
