//! What is left on the nodes that are being drained already, and what each pod waits for.

use nodewise_drain::Method;
use nodewise_model::{Kind, Node, Pod, PodDisruptionBudget, owner, units};
use nodewise_placement::budgets::status;
use nodewise_proto::v1::{DrainWait, DrainingNode};

use crate::{
    World,
    drains::{Departure, PodWait, Wait, Waits, describe_wait},
};

pub(super) fn of(world: &World, selected: &[&Node], method: Method) -> Vec<DrainingNode> {
    let mut waits = None;
    let departing =
        selected.iter().filter(|_| method != Method::Lose).filter_map(|node| Some((*node, Departure::of(node)?)));
    let described = departing.map(|(node, departure)| {
        let waits = waits.get_or_insert_with(|| Waits::new(world)).of(node);
        // Only an autoscaler or a machine controller waits for volumes to be detached.
        let is_awaited = |wait: &&Wait| matches!(wait, Wait::Pod(..)) || !matches!(departure, Departure::Cordoned(_));
        let waits = waits.iter().filter(is_awaited).map(|wait| describe(world, wait)).collect();
        DrainingNode { name: node.name().into(), state: departure.to_string(), waits }
    });
    described.collect()
}

fn describe(world: &World, wait: &Wait) -> DrainWait {
    let (subject, reason, detail) = match wait {
        Wait::Attachment(attachment) => {
            (owner::subject(Kind::VolumeAttachment, &attachment.metadata), "Attachment", None)
        }
        Wait::Pod(pod, wait) => {
            let (reason, detail) = match wait {
                PodWait::Admission(_) | PodWait::MaybeAdmission(_) => ("Admission", None),
                PodWait::Budgets(budgets) if budgets.len() > 1 => ("SeveralBudgets", None),
                PodWait::Budgets(budgets) => ("Budget", Some(shortfall(world, budgets[0]))),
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

/// The budget's counts, and the pods that it waits for.
fn shortfall(world: &World, budget: &PodDisruptionBudget) -> String {
    let status = status(&world.cluster, budget);
    let is_awaited = |pod: &&Pod| {
        !(pod.is_ready() || pod.is_finished() || pod.is_terminating()) && budget.selects(&pod.metadata.labels)
    };
    let awaited = world.cluster.pods.in_namespace(&budget.metadata.namespace).filter(is_awaited).map(|pod| {
        format!("{} {}", pod.metadata.name, if pod.node_name.is_empty() { "has no node" } else { "is not ready" })
    });
    let counts = format!(", which needs {} healthy and has {}", status.desired_healthy, status.current_healthy);
    match units::list(awaited, 2) {
        awaited if awaited.is_empty() => counts,
        awaited => format!("{counts}: {awaited}"),
    }
}
