//! What a rehearsal does to each node of the map.

use std::collections::HashMap;

use nodewise_model::units;
use nodewise_proto::v1::{DrainRehearsal, NodeScaleDown};

use super::question::link_toggling;
use crate::{
    grid::{Colour, Tile},
    show,
    visit::Visit,
};

const STALLS: Colour = Colour { rank: 0, class: "stalls", label: "stalled" };
const LOST: Colour = Colour { rank: 1, class: "stalls", label: "lost" };
const MAY_STALL: Colour = Colour { rank: 2, class: "harmed", label: "may stall" };
const UNKNOWN: Colour = Colour { rank: 3, class: "harmed", label: "unknown" };
const AT_A_LOSS: Colour = Colour { rank: 4, class: "harmed", label: "emptied, at a loss" };
/// Not green, because a workload can go down although every node is emptied.
const EMPTIED: Colour = Colour { rank: 5, class: "emptied", label: "emptied" };
const AFFECTED: Colour = Colour { rank: 6, class: "affected", label: "not chosen, but affected" };
const NOT_CHOSEN: Colour = Colour { rank: 7, class: "other", label: "not chosen" };

/// What happens on one node.
#[derive(Clone, Copy, Default)]
struct Effects {
    /// Its place among the chosen nodes, from 1.
    turn: Option<usize>,
    stuck: usize,
    maybe_stuck: usize,
    not_replaced: usize,
    preempted: usize,
    returned: usize,
    lost_volumes: usize,
}

pub(super) fn of<'a>(visit: &Visit, nodes: &'a [NodeScaleDown], answer: Option<&DrainRehearsal>) -> Vec<Tile<'a>> {
    let by_node = answer.map(effects_by_node).unwrap_or_default();
    let tile = |node: &'a NodeScaleDown| {
        let effects = by_node.get(node.name.as_str()).copied().unwrap_or_default();
        let colour = answer.map_or(NOT_CHOSEN, |answer| effects.colour(answer));
        let has_order = answer.is_some_and(|answer| answer.nodes.len() > 1 && answer.method != "lose");
        let badge = match effects.turn {
            Some(turn) if has_order => format!("{turn}. {}", colour.label),
            _ if colour == NOT_CHOSEN => String::new(),
            _ => colour.label.into(),
        };
        let details = Some(effects.describe()).filter(|text| !text.is_empty());
        let details = details.unwrap_or_else(|| show::utilization(node));
        Tile { node, colour, address: link_toggling(visit, &node.name), badge, details }
    };
    nodes.iter().map(tile).collect()
}

fn effects_by_node(answer: &DrainRehearsal) -> HashMap<&str, Effects> {
    let mut all: HashMap<&str, Effects> = HashMap::new();
    answer.nodes.iter().zip(1..).for_each(|(node, turn)| all.entry(node).or_default().turn = Some(turn));
    for pod in &answer.stuck_pods {
        let effects = all.entry(&pod.node).or_default();
        *if pod.certain { &mut effects.stuck } else { &mut effects.maybe_stuck } += 1;
    }
    answer.not_replaced.iter().for_each(|pod| all.entry(&pod.node).or_default().not_replaced += 1);
    answer.preempted.iter().for_each(|pod| all.entry(&pod.node).or_default().preempted += 1);
    answer.returned.iter().for_each(|pod| all.entry(&pod.node).or_default().returned += 1);
    answer.data_lost.iter().for_each(|data| all.entry(&data.node).or_default().lost_volumes += 1);
    all
}

impl Effects {
    fn colour(&self, answer: &DrainRehearsal) -> Colour {
        match self.turn {
            None if self.describe().is_empty() => NOT_CHOSEN,
            None => AFFECTED,
            _ if answer.method == "lose" => LOST,
            _ if self.stuck > 0 => STALLS,
            _ if self.maybe_stuck > 0 => MAY_STALL,
            _ if answer.missing_evidence => UNKNOWN,
            _ if self.not_replaced + self.lost_volumes > 0 => AT_A_LOSS,
            _ => EMPTIED,
        }
    }

    fn describe(&self) -> String {
        let counts = [
            (self.stuck, "pod", "stuck"),
            (self.maybe_stuck, "pod", "may be stuck"),
            (self.not_replaced, "pod", "not replaced"),
            (self.preempted, "pod", "preempted"),
            (self.returned, "pod", "coming back"),
            (self.lost_volumes, "volume", "lost"),
        ];
        let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
        counts.map(|(count, noun, fate)| format!("{} {fate}", units::count(count, noun))).collect::<Vec<_>>().join(", ")
    }
}
