//! A better way to empty the same nodes, in words and commands.

use nodewise_drain::{Alternative, Forecast, Method};
use nodewise_findings::fix::advice;
use nodewise_model::units;
use nodewise_proto::v1::{DrainAlternative, Subject};

use super::{Rehearsed, commands, method_name};

pub(super) fn describe(rehearsed: &Rehearsed, alternative: &Alternative) -> DrainAlternative {
    let (Alternative { procedure, forecast }, before) = (alternative, rehearsed.forecast);
    let order = rehearsed.node_names(&procedure.nodes);
    let (kept_up, placed) = avoided(before, forecast);
    let (down, unplaced) = avoided(forecast, before);

    let mut changes = vec![match procedure.method {
        Method::InPlace { .. } if procedure.method != rehearsed.procedure.method => {
            "Take one node at a time, uncordon it afterwards".into()
        }
        Method::Replace { .. } if procedure.method != rehearsed.procedure.method => {
            "Before each node is drained, add one like it".into()
        }
        _ if procedure.nodes == rehearsed.procedure.nodes => "Keep the order".into(),
        _ => format!("Go in the order {}", units::list(&order, 4)),
    }];
    if procedure.waits_between_nodes && order.len() > 1 {
        changes.push("wait for replacements to be ready after each node".into());
    }
    let named = |workloads: &[&Subject]| units::list(workloads.iter().map(ToString::to_string), 2);
    let gains = [
        (forecast.completes() == Some(true) && before.completes() != Some(true)).then(|| "it completes".into()),
        (!kept_up.is_empty()).then(|| format!("there is no outage of {}", named(&kept_up))),
        (!placed.is_empty()).then(|| format!("there is room for {}", named(&placed))),
    ];
    let gains: Vec<String> = gains.into_iter().flatten().collect();
    let gains = if gains.is_empty() { "fewer nodes stall".into() } else { gains.join(", and ") };

    let costs = [(down, "may then go down"), (unplaced, "may then find no node")];
    let costs = costs.iter().filter(|(workloads, _)| !workloads.is_empty());
    let costs: String = costs.map(|(workloads, what)| format!(" But {} {what}.", named(workloads))).collect();

    let mut steps = commands::of(rehearsed, procedure, forecast);
    if matches!(procedure.method, Method::Replace { .. }) && procedure.method != rehearsed.procedure.method {
        steps.push(advice(
            "In a managed pool, that is an upgrade with a surge of 1 and no node unavailable. --surge 1 rehearses it.",
        ));
    }
    DrainAlternative {
        method: method_name(procedure.method).into(),
        waits_between_nodes: procedure.waits_between_nodes,
        completes: rehearsed.evidence.completes(forecast, procedure.method),
        message: format!("{}. Then {gains}.{costs}", changes.join(", and ")),
        order,
        steps,
    }
}

/// The workloads that go down, and those that find no node, in `one` forecast and not in the `other`.
fn avoided<'f>(one: &'f Forecast, other: &Forecast) -> (Vec<&'f Subject>, Vec<&'f Subject>) {
    let outages = one.outages.iter(one.runs).map(|(outage, _)| &outage.workload);
    let unplaced = one.unplaced.iter(one.runs).map(|(unplaced, _)| &unplaced.workload);
    (
        outages.filter(|workload| !other.goes_down(workload)).collect(),
        unplaced.filter(|workload| !other.is_unplaced(workload)).collect(),
    )
}
