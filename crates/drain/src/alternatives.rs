//! Looks for a way to empty the same nodes with fewer stalls and outages.

use crate::{Forecast, Method, Procedure, Rehearsal};

/// Each node that is emptied makes the scheduler try the unplaced workloads again. Past this many nodes times such
/// workloads, the cluster is plainly too full for another order to help, and the search would take minutes.
const MAX_RETRIES: usize = 100_000;

/// A procedure that does better than the one that was asked about.
#[derive(Debug)]
pub struct Alternative<'a> {
    pub procedure: Procedure,
    pub forecast: Forecast<'a>,
}

/// The stalled nodes, the outages and the unplaced workloads that may come of a procedure.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Harm([usize; 3]);

impl Harm {
    const NONE: Self = Self([0; 3]);

    fn of(forecast: &Forecast) -> Self {
        Self([forecast.most_stalled_nodes, forecast.outages.keys().count(), forecast.unplaced.keys().count()])
    }

    /// A drain that stalls spares the pods that hold it, so one that completes counts as better even if they go down.
    fn is_less_than(self, other: Self) -> bool {
        (self.0[0] == 0 && other.0[0] > 0)
            || (self != other && self.0.iter().zip(other.0).all(|(own, other)| *own <= other))
    }
}

impl<'a> Rehearsal<'a> {
    /// The simplest come first, and each does better than the one before. Nodes are replaced by new ones only if the
    /// procedure does so already, or they `may_be_replaced`.
    pub fn alternatives(
        &mut self,
        asked: &Procedure,
        forecast: &Forecast,
        may_be_replaced: bool,
    ) -> Vec<Alternative<'a>> {
        let (mut found, mut least) = (Vec::<Alternative>::new(), Harm::of(forecast));
        let mut best = asked.clone();
        let mut attempt = |procedure: Procedure, best: &mut Procedure| {
            if least == Harm::NONE || procedure == *best {
                return;
            }
            // Each run can only add to the harm, so a procedure is given up as soon as it is no better.
            let forecast = self.forecast_while(&procedure, |so_far| Harm::of(so_far).is_less_than(least));
            if Harm::of(&forecast).is_less_than(least) {
                // It outdoes an earlier alternative that is no simpler.
                found.pop_if(|earlier| earlier.procedure.method == procedure.method);
                (least, *best) = (Harm::of(&forecast), procedure.clone());
                found.push(Alternative { procedure, forecast });
            }
        };
        if asked.method == Method::Lose || asked.nodes.len() * forecast.unplaced.keys().count() > MAX_RETRIES {
            return found;
        }
        for nodes in orders(&asked.nodes, forecast) {
            attempt(Procedure { nodes, ..asked.clone() }, &mut best);
        }
        if asked.nodes.len() > 1 {
            attempt(Procedure { waits_between_nodes: true, ..best.clone() }, &mut best);
        }
        let in_place = Some(Method::InPlace { max_unavailable: 1 }).filter(|_| asked.nodes.len() > 1);
        let surge = Some(Method::Replace { max_unavailable: 0, surge: 1 });
        let methods = match asked.method {
            Method::Replace { .. } => [surge, None],
            _ => [in_place, surge.filter(|_| may_be_replaced)],
        };
        for method in methods.into_iter().flatten() {
            attempt(Procedure { method, waits_between_nodes: true, ..best.clone() }, &mut best);
        }
        found
    }
}

/// Other orders that are worth trying. A node stalls when an earlier one has spent a budget for good, so it may do
/// better first.
fn orders(nodes: &[usize], forecast: &Forecast) -> Vec<Vec<usize>> {
    let mut stalled_first = nodes.to_vec();
    stalled_first.sort_by_key(|node| !forecast.stalled_nodes.contains(node));
    let mut orders = vec![stalled_first, nodes.iter().rev().copied().collect()];
    if let &[a, b, c] = nodes {
        orders.extend([[a, c, b], [b, a, c], [b, c, a], [c, a, b]].map(Vec::from));
    }
    let mut tried = vec![nodes.to_vec()];
    orders.retain(|order| {
        !tried.contains(order) && {
            tried.push(order.clone());
            true
        }
    });
    orders
}
