//! What is left on the nodes that are being drained already, and what each pod waits for.

use nodewise_drain::Method;
use nodewise_model::{Kind, Node, Pod, PodDisruptionBudget, owner, units};
use nodewise_placement::budgets::Budgets;
use nodewise_proto::v1::{DrainWait, DrainingNode};
use rustc_hash::FxHashMap;

use crate::{
    World,
    drains::{Departure, PodWait, Wait, Waits, describe_wait},
};

pub(super) fn of(world: &World, selected: &[&Node], method: Method) -> Vec<DrainingNode> {
    let (mut waits, mut shortfalls) =
        (None, Shortfalls { budgets: Budgets::new(&world.cluster), known: FxHashMap::default() });
    let departing =
        selected.iter().filter(|_| method != Method::Lose).filter_map(|node| Some((*node, Departure::of(node)?)));
    let described = departing.map(|(node, departure)| {
        let waits = waits.get_or_insert_with(|| Waits::new(world)).of(node);
        // Only an autoscaler or a machine controller waits for volumes to be detached.
        let is_awaited = |wait: &&Wait| matches!(wait, Wait::Pod(..)) || !matches!(departure, Departure::Cordoned(_));
        let waits = waits.iter().filter(is_awaited).map(|wait| describe(wait, &mut shortfalls)).collect();
        DrainingNode { name: node.name().into(), state: departure.to_string(), waits }
    });
    described.collect()
}

fn describe<'a>(wait: &Wait<'a>, shortfalls: &mut Shortfalls<'a>) -> DrainWait {
    let (subject, reason, detail) = match wait {
        Wait::Attachment(attachment) => {
            (owner::subject(Kind::VolumeAttachment, &attachment.metadata), "Attachment", None)
        }
        Wait::Pod(pod, wait) => {
            let (reason, detail) = match wait {
                PodWait::Admission(_) | PodWait::MaybeAdmission(_) => ("Admission", None),
                PodWait::Budgets(budgets) if budgets.len() > 1 => ("SeveralBudgets", None),
                PodWait::Budgets(budgets) => ("Budget", Some(shortfalls.of(budgets[0]))),
                PodWait::DoNotDisrupt => ("DoNotDisrupt", None),
                PodWait::KubeletGone => ("NodeDown", Some(", and the node is not ready".into())),
                PodWait::Finalizers => ("Finalizer", None),
                PodWait::NotStopped => ("DeletionOverdue", None),
                PodWait::Stopping => (
                    "GracePeriod",
                    pod.metadata.deletion_timestamp.map(|end| format!(", until {end:.0} at the latest")),
                ),
                PodWait::NotEvicted => ("NotEvicted", Some(", and nothing is seen to refuse that".into())),
            };
            (owner::subject(Kind::Pod, &pod.metadata), reason, detail)
        }
    };
    DrainWait {
        subject: Some(subject),
        reason: reason.into(),
        message: describe_wait(wait) + &detail.unwrap_or_default(),
    }
}

/// Many pods can wait for one budget.
struct Shortfalls<'a> {
    budgets: Budgets<'a>,
    known: FxHashMap<(&'a str, &'a str), String>,
}

impl<'a> Shortfalls<'a> {
    fn of(&mut self, budget: &'a PodDisruptionBudget) -> String {
        let known = self.known.entry((&budget.metadata.namespace, &budget.metadata.name));
        known.or_insert_with(|| shortfall(&mut self.budgets, budget)).clone()
    }
}

/// The budget's counts, and the pods that it waits for.
fn shortfall<'a>(budgets: &mut Budgets<'a>, budget: &'a PodDisruptionBudget) -> String {
    let status = budgets.status(budget);
    let is_awaited = |pod: &&Pod| !(pod.is_ready() || pod.is_finished() || pod.is_terminating());
    let awaited = budgets.pods.of_budget(budget).into_iter().filter(is_awaited).map(|pod| {
        format!("{} {}", pod.metadata.name, if pod.node_name.is_empty() { "has no node" } else { "is not ready" })
    });
    let counts = format!(", which needs {} healthy and has {}", status.desired_healthy, status.current_healthy);
    match units::list(awaited, 2) {
        awaited if awaited.is_empty() => counts,
        awaited => format!("{counts}: {awaited}"),
    }
}
