//! Ties replacements and evictions to their removals. Karpenter names the node in neither, so reason and time decide.

use std::collections::{BTreeSet, HashMap};

use nodewise_model::{Cluster, Timestamp};

use super::{
    launch::Launch,
    removal::Removal,
    step::{Meaning, Step},
};

/// Karpenter marks a node and launches its replacement in one go. It then looks every 10 seconds at most whether that
/// is ready, and deletes the node if so.
const WITHIN_SECONDS: i64 = 15;
/// Events are dated to the second, and written a moment after what they tell of.
const SLACK_SECONDS: i64 = 2;
/// A pod is nominated as soon as its node is marked, which is up to ten minutes before its drain begins.
const NOMINATED_WITHIN_SECONDS: i64 = 600;

/// The moments that a removal and its replacement share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    Launch,
    Handover,
}

/// Moves each replacement into its removal, and returns the other launches.
pub(super) fn give_replacements<'m, 'a>(
    launches: Vec<Launch<'m, 'a>>,
    removals: &mut [Removal<'m, 'a>],
) -> Vec<Launch<'m, 'a>> {
    let may_be_replaced = |removal: &Removal| removal.plan().is_none_or(|(needs_replacement, _)| needs_replacement);
    let mut moments = BTreeSet::new();
    for (index, removal) in removals.iter().enumerate().filter(|(_, removal)| may_be_replaced(removal)) {
        let moment = removal
            .marked_at()
            .map(|time| (Moment::Launch, time))
            .or(removal.draining_since().map(|time| (Moment::Handover, time)));
        moments.extend(moment.map(|(moment, time)| (removal.reason(), moment, time.as_second(), index)));
    }
    let mut pairs = Vec::new();
    for (launch_index, launch) in launches.iter().enumerate() {
        let Some(reason) = launch.replacing_for() else { continue };
        let windows = [
            (Moment::Launch, Some(launch.start), -WITHIN_SECONDS, SLACK_SECONDS),
            (Moment::Handover, launch.ready_at(), -SLACK_SECONDS, WITHIN_SECONDS),
        ];
        for (moment, time, from, to) in windows {
            let Some(second) = time.map(Timestamp::as_second) else { continue };
            let near = moments.range((reason, moment, second + from, 0)..=(reason, moment, second + to, usize::MAX));
            pairs.extend(near.map(|(_, _, other, removal)| ((other - second).abs(), launch_index, *removal)));
        }
    }
    pairs.sort_unstable();

    // The closest are paired one to one. After that, a node may get more replacements, and nodes that were
    // consolidated at one moment may share theirs.
    let mut distances: HashMap<usize, i64> = HashMap::new();
    for is_first_round in [true, false] {
        for &(distance, launch, removal) in &pairs {
            let (removal, paired_at) = (&mut removals[removal], distances.get(&launch));
            let is_match = match paired_at {
                None => !is_first_round || removal.replacements.is_empty(),
                Some(closest) => {
                    !is_first_round
                        && removal.replacements.is_empty()
                        && removal.reason() == "Underutilized"
                        && distance - closest <= 1
                }
            };
            if is_match {
                removal.replacements.push(launches[launch].clone());
                distances.entry(launch).or_insert(distance);
            }
        }
    }
    launches
        .into_iter()
        .enumerate()
        .filter(|(index, _)| !distances.contains_key(index))
        .map(|(_, launch)| launch)
        .collect()
}

/// Moves the steps of pods that are gone into the one removal that can have caused each, and returns the other steps.
pub(super) fn give_pod_steps<'a>(
    mut loose: Vec<Step<'a>>,
    removals: &mut [Removal<'_, 'a>],
    cluster: &Cluster,
) -> Vec<Step<'a>> {
    let mut drains: Vec<Drain> =
        removals.iter().enumerate().filter_map(|(index, removal)| Drain::of(index, removal, cluster)).collect();
    drains.sort_by_key(|drain| drain.from);
    let (mut later, mut under_way) = (drains.into_iter().peekable(), Vec::new());
    loose.sort_by_key(|step| step.time);
    loose.retain(|step| {
        if !matches!(step.meaning, Meaning::Evicted { .. } | Meaning::Forced) {
            return true;
        }
        let second = step.time.as_second();
        under_way.extend(std::iter::from_fn(|| later.next_if(|drain| drain.from <= second)));
        under_way.retain(|drain: &Drain| second <= drain.until);
        let mut causes = under_way.iter().filter(|drain| drain.may_have_caused(step));
        let (Some(cause), None) = (causes.next(), causes.next()) else { return true };
        removals[cause.removal].steps.push(*step);
        false
    });

    // Where an evicted pod is expected to go is part of the same action.
    let mut evictions = BTreeSet::new();
    for (index, removal) in removals.iter().enumerate() {
        evictions.extend(removal.steps.iter().filter_map(|step| Some((step.pod()?, step.time.as_second(), index))));
    }
    loose.retain(|step| {
        let Some(pod) = step.pod().filter(|_| step.meaning == Meaning::Nominated) else { return true };
        let second = step.time.as_second();
        let near = (pod.clone(), second - NOMINATED_WITHIN_SECONDS, 0)..(pod, second + NOMINATED_WITHIN_SECONDS, 0);
        let Some((_, _, removal)) = evictions.range(near).next() else { return true };
        removals[*removal].steps.push(*step);
        false
    });
    loose
}

/// When a removal's pods were made to leave, in seconds.
struct Drain<'a> {
    removal: usize,
    from: i64,
    until: i64,
    reason: &'a str,
    has_deadline: bool,
}

impl<'a> Drain<'a> {
    fn of(index: usize, removal: &Removal<'_, 'a>, cluster: &Cluster) -> Option<Self> {
        let from = removal.draining_since()?.as_second() - SLACK_SECONDS;
        let last_seen =
            removal.steps.last().filter(|_| removal.machine.is_gone(cluster)).map(|step| step.time.as_second());
        // Karpenter repeats that a drain waits every two minutes.
        let until =
            removal.drained_at().map(|time| time.as_second() + SLACK_SECONDS).or(last_seen.map(|second| second + 120));
        Some(Self {
            removal: index,
            from,
            until: until.unwrap_or(i64::MAX),
            reason: removal.reason(),
            has_deadline: removal.deadline().is_some(),
        })
    }

    fn may_have_caused(&self, step: &Step) -> bool {
        let is_voluntary = |reason| matches!(reason, "Empty" | "Underutilized" | "Drifted");
        match step.meaning {
            Meaning::Evicted { reason } if is_voluntary(reason) => reason == self.reason,
            Meaning::Evicted { reason } => reason.is_empty() || !is_voluntary(self.reason),
            _ => self.has_deadline,
        }
    }
}
