//! Folds what Karpenter publishes into one entry for each action.
//!
//! Replacing one node leaves some twenty Events and conditions, on two Nodes, two NodeClaims and each pod. History
//! stores those steps as they are seen, and they are folded when someone asks. So an action that was seen in stages is
//! one entry, and steps that an earlier release stored are folded too.

mod launch;
mod machines;
mod matching;
mod removal;
mod repeats;
mod step;
#[cfg(test)]
mod tests;

use nodewise_findings::short_digest;
use nodewise_model::{Cluster, Timestamp};
use nodewise_proto::{
    time::to_proto,
    v1::{Action, Decision, Subject, action::State},
};

pub(super) use self::step::is_routine;
use self::{
    launch::Launch,
    machines::Machine,
    removal::Removal,
    step::{Meaning, Step},
};

const LAUNCH: &str = "NodeLaunch";

/// The entries that these steps make, in no order. Another autoscaler's decisions pass through unchanged.
pub fn fold(decisions: &[Decision], cluster: &Cluster, now: Timestamp) -> Vec<Decision> {
    let mut steps: Vec<Step> = decisions.iter().map(Step::of).filter(|step| step.meaning != Meaning::Routine).collect();
    steps.sort_by_key(|step| (step.time, &step.decision.id));
    let (machines, mut loose) = machines::group(steps);

    let (mut launches, mut removals) = (Vec::new(), Vec::new());
    for machine in &machines {
        let (of_launch, others): (Vec<Step>, Vec<Step>) =
            machine.steps.iter().partition(|step| machine.is_of_launch(step));
        launches.extend(Launch::of(machine, of_launch));
        removals.extend(Removal::all_of(machine, others, &mut loose));
    }
    let launches = matching::give_replacements(launches, &mut removals);
    let loose = matching::give_pod_steps(loose, &mut removals, cluster);

    let launches = launches.iter().map(|launch| launch.entry(cluster));
    launches.chain(removals.iter().map(|removal| removal.entry(cluster, now))).chain(repeats::fold(loose)).collect()
}

/// Whether an entry is here to stay. A candidate may come to nothing, and a launch or a nomination may yet turn out to be
/// part of a replacement.
pub fn is_settled(entry: &Decision) -> bool {
    match entry.action.as_ref().map(Action::state) {
        Some(State::Considered) => false,
        Some(State::Starting) => entry.kind != LAUNCH,
        Some(_) => true,
        None => Step::of(entry).meaning != Meaning::Nominated,
    }
}

/// What the entries of all actions share. `identity` tells it from the machine's other actions.
fn action_entry(machine: &Machine, identity: &str, start: Timestamp, steps: &[Step]) -> Decision {
    // The findings are those that were open when it began, if history has them.
    let recorded = steps
        .iter()
        .filter(|step| step.time >= start)
        .map(|step| step.decision)
        .find(|decision| !decision.findings_are_current && decision.node == machine.node);
    Decision {
        id: short_digest(&format!("{}\n{identity}", machine.key()), 8),
        time: Some(to_proto(start)),
        node: machine.node.into(),
        zone: machine.known(|decision| &decision.zone).into(),
        node_group: pool(machine.known(|decision| &decision.node_group), machine.claim),
        instance_type: machine.known(|decision| &decision.instance_type).into(),
        source: steps.first().map(|step| step.decision.source.clone()).unwrap_or_default(),
        subject: Some(match machine.node {
            "" => Subject::new("NodeClaim", "", machine.claim),
            node => Subject::node(node),
        }),
        count: 1,
        findings: recorded.map(|decision| decision.findings.clone()).unwrap_or_default(),
        findings_are_current: recorded.is_none(),
        steps: listed(steps),
        ..Decision::default()
    }
}

/// A NodeClaim is named after its NodePool, which tells the pool of a node that is gone.
fn pool(known: &str, claim: &str) -> String {
    if known.is_empty() { claim.rsplit_once('-').map_or("", |(pool, _)| pool) } else { known }.into()
}

/// Steps as an entry lists them: oldest first, and without findings of their own.
fn listed(steps: &[Step]) -> Vec<Decision> {
    let mut steps = steps.to_vec();
    steps.sort_by_key(|step| step.time);
    steps.iter().map(|step| Decision { findings: Vec::new(), ..step.decision.clone() }).collect()
}
