//! What the verdict on a node of Karpenter's has that others lack.

use std::{collections::HashMap, sync::Arc};

use nodewise_autoscalers::{
    Reason,
    karpenter::{Disruption, Simulator, Together},
};
use nodewise_model::{Event, SignedDuration};
use nodewise_proto::v1::{KarpenterVerdict, NodeScaleDown};

use super::note::Note;
use crate::World;

/// The nodes that Karpenter would consolidate next in one step, which is the same for every verdict on a world.
struct NextStep(Option<Together>);

/// By node, the last reason that Karpenter gave for not consolidating it.
pub(super) struct UnconsolidatableEvents(HashMap<String, String>);

impl UnconsolidatableEvents {
    /// Karpenter repeats the Event every 15 minutes while its reason holds.
    const LIFETIME: SignedDuration = SignedDuration::from_mins(30);

    pub fn of(world: &World) -> Arc<Self> {
        world.memo(|| {
            let is_current =
                |event: &Event| event.last_time().is_none_or(|time| world.now.duration_since(time) <= Self::LIFETIME);
            let mut events: Vec<&Event> = (world.cluster.events.iter())
                .filter(|event| {
                    event.reason == "Unconsolidatable" && event.involved_object.kind == "Node" && is_current(event)
                })
                .collect();
            events.sort_by_key(|event| event.last_time());
            Self(events.into_iter().map(|event| (event.involved_object.name.clone(), event.message.clone())).collect())
        })
    }

    pub fn message(&self, node: &str) -> Option<&str> {
        self.0.get(node).map(String::as_str)
    }
}

/// For a node that no autoscaler manages, in a cluster that has Karpenter.
pub(super) fn untouched() -> KarpenterVerdict {
    KarpenterVerdict { action: "none".into(), ..KarpenterVerdict::default() }
}

/// Completes a verdict that has its blockers. `first_reason` is that of the first.
pub(super) fn complete(
    verdict: &mut NodeScaleDown,
    first_reason: Option<Reason>,
    disruption: Disruption,
    world: &World,
    simulator: &mut Simulator,
) {
    let Disruption { method, new_nodes, hourly_price, .. } = disruption;
    let (action, why) = match verdict.removable {
        None => ("", ""),
        Some(false) => ("none", ""),
        Some(true) if new_nodes.is_empty() => ("delete", method.why()),
        Some(true) => ("replace", method.why()),
    };
    let mut own =
        KarpenterVerdict { action: action.into(), why: why.into(), new_nodes, hourly_price, ..Default::default() };
    // Only a price can be beaten by removing more nodes at once.
    let is_about_price = |reason| {
        matches!(reason, Reason::NoCheaperNode | Reason::TooFewCheaperTypes | Reason::PreferenceTreatedAsRequirement)
    };
    if first_reason.is_some_and(is_about_price)
        && let NextStep(Some(together)) = &*world.memo(|| NextStep(simulator.together()))
        && together.nodes.contains(&verdict.name)
    {
        own.together_with = together.nodes.iter().filter(|name| **name != verdict.name).cloned().collect();
        own.together_replacement = together.replacement.clone();
        let replacement = together.replacement.as_ref().and_then(|node| node.instance_types.first());
        add_note(verdict, Note::GoesTogether { others: &own.together_with, replacement });
    }
    if verdict.removable.is_none()
        && let Some(event) = UnconsolidatableEvents::of(world).message(&verdict.name)
    {
        add_note(verdict, Note::Unconsolidatable(event));
    }
    verdict.karpenter = Some(own);
}

fn add_note(verdict: &mut NodeScaleDown, note: Note) {
    let caveat = note.into_caveat();
    verdict.notes.push(caveat.message.clone());
    verdict.caveats.push(caveat);
}
