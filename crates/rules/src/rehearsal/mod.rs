//! The answer to `drain`: the rehearsal of `nodewise_drain` in words, with fixes and with what agents measured.

mod alternatives;
mod commands;
mod control_plane;
mod data;
mod evidence;
mod future_nodes;
mod pods;
mod stalls;
#[cfg(test)]
mod tests;
mod under_way;
mod workloads;

use std::cell::RefCell;

use nodewise_drain::{Forecast, Method, Procedure, Rehearsal};
use nodewise_model::{Node, units};
use nodewise_placement::{Nodes, Plan, budgets::Budgets};
use nodewise_proto::v1::DrainRehearsal;

use self::{evidence::Evidence, future_nodes::FutureNodes};
use crate::World;

pub use nodewise_drain::Method as DrainMethod;

/// What the parts of an answer are made from.
struct Rehearsed<'r, 'a> {
    world: &'a World,
    nodes: &'a Nodes,
    procedure: &'r Procedure,
    forecast: &'r Forecast<'a>,
    evidence: &'r Evidence,
    /// The cluster as it is, for trying out fixes.
    plan: RefCell<Plan<'a>>,
    budgets: RefCell<Budgets<'a>>,
}

impl Rehearsed<'_, '_> {
    fn is_outage(&self) -> bool {
        self.procedure.method == Method::Lose
    }

    fn node_names(&self, positions: &[usize]) -> Vec<String> {
        positions.iter().map(|node| self.nodes[*node].name().into()).collect()
    }
}

/// Rehearses emptying these nodes of the world, in this order. The caller adds the basis.
pub fn rehearse(world: &World, selected: &[&Node], method: Method, autoscale: bool) -> DrainRehearsal {
    let future = FutureNodes::of(world, selected, method, autoscale);
    let nodes = future.scheduler.nodes();
    let positions = selected.iter().filter_map(|node| nodes.position(node.name())).collect();
    let procedure = Procedure { nodes: positions, method, waits_between_nodes: false };
    let mut rehearsal = Rehearsal::new(&future.scheduler, future.new_nodes(), world.now);
    let forecast = rehearsal.forecast(&procedure);
    let evidence = Evidence::of(world, selected, method, &forecast, &future);
    let plan = RefCell::new(Plan::new(&future.scheduler));
    let budgets = RefCell::new(Budgets::new(&world.cluster));
    let rehearsed =
        Rehearsed { world, nodes, plan, budgets, procedure: &procedure, forecast: &forecast, evidence: &evidence };

    // Nothing is recommended on evidence that is missing, and no node is replaced that has data of its own.
    let may_be_replaced = !selected.iter().any(|node| data::has_lasting_data(world, node));
    let better =
        if evidence.is_missing() { Vec::new() } else { rehearsal.alternatives(&procedure, &forecast, may_be_replaced) };
    let alternatives: Vec<_> = better.iter().map(|one| alternatives::describe(&rehearsed, one)).collect();
    let (completes, under_way) = (evidence.completes(&forecast, method), under_way::of(world, selected, method));
    let is_ready_to_start =
        completes == Some(true) && !evidence.is_missing() && under_way.is_empty() && alternatives.is_empty();
    let seconds = forecast.seconds.clone().unwrap_or(0..=0);
    let whole_seconds = |seconds: &i64| u32::try_from(*seconds).unwrap_or(u32::MAX);
    let mut answer = DrainRehearsal {
        completes,
        nodes: rehearsed.node_names(&procedure.nodes),
        order: rehearsed.node_names(better.last().map_or(&procedure.nodes, |best| &best.procedure.nodes)),
        method: method_name(method).into(),
        description: describe(selected, method, autoscale),
        stuck_pods: stalls::stuck_pods(&rehearsed),
        stalls: stalls::all(&rehearsed),
        outages: [control_plane::outages(&rehearsed), workloads::outages(&rehearsed)].concat(),
        unplaced: workloads::unplaced(&rehearsed),
        not_replaced: pods::not_replaced(&rehearsed),
        preempted: pods::preempted(&rehearsed),
        returned: pods::returned(&rehearsed),
        stranded_volumes: data::stranded(&rehearsed),
        data_lost: data::lost(&rehearsed, &forecast),
        shortest_seconds: whole_seconds(seconds.start()),
        longest_seconds: whole_seconds(seconds.end()),
        added_node_count: forecast.autoscaled_nodes as u32,
        steps: if is_ready_to_start { commands::of(&rehearsed, &procedure, &forecast) } else { Vec::new() },
        under_way,
        alternatives,
        caveats: evidence.caveats(&world.cluster),
        missing_evidence: evidence.is_missing(),
        ..DrainRehearsal::default()
    };
    sum_up_data(&mut answer);
    answer
}

/// Works out the totals and the fix for the lost data that the answer lists.
pub fn sum_up_data(answer: &mut DrainRehearsal) {
    let sizes = || answer.data_lost.iter().map(|data| data.used_bytes);
    answer.lost_bytes = sizes().flatten().fold(0, u64::saturating_add);
    answer.unmeasured_count = sizes().filter(Option::is_none).count() as u32;
    answer.data_fix_steps = data::fix(&answer.data_lost);
}

fn method_name(method: Method) -> &'static str {
    match method {
        Method::Drain => "drain",
        Method::Replace { .. } => "replace",
        Method::InPlace { .. } => "in-place",
        Method::Lose => "lose",
    }
}

fn describe(selected: &[&Node], method: Method, autoscale: bool) -> String {
    let nodes = match selected {
        [node] => node.name().into(),
        _ => units::count(selected.len(), "node"),
    };
    let what = match method {
        Method::Drain => format!("Drain of {nodes}"),
        Method::Replace { max_unavailable, surge } => {
            format!("Rolling replacement of {nodes}, with a surge of {surge} and {max_unavailable} unavailable")
        }
        Method::InPlace { max_unavailable } => format!("Rolling restart of {nodes}, {max_unavailable} at a time"),
        Method::Lose => format!("Loss of {nodes}"),
    };
    if autoscale { what + ", with the autoscaler" } else { what }
}
