//! The part of `scale-down-suppressed` that finds a cool-down that starts again before it ends.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_autoscalers::cluster_autoscaler::timers::ENDLESS;
use nodewise_autoscalers::{
    Assessor, Effect,
    cluster_autoscaler::{CANDIDATE_TAINT, events, set_flags},
    missing_kind,
};
use nodewise_findings::Outcome;
use nodewise_model::{Kind, SignedDuration, Timestamp, Version, units};
use nodewise_proto::{time::from_proto, v1::Decision};
use serde_json::json;

use crate::{
    World,
    scale_down::data_at_risk::{self, Risks},
};

/// A burst of scale-ups is ordinary until it has lasted this long, and three times the delay.
const SHORTEST: SignedDuration = SignedDuration::from_mins(30);
const MAX_REPEATS: u32 = 1000;

struct CoolDown {
    flag: &'static str,
    delay: SignedDuration,
    started_by: &'static [&'static str],
    cause: &'static str,
}

pub(super) fn check(world: &World, outcome: &mut Outcome) {
    let settings = world.cluster_autoscaler().settings;
    let cool_downs = [
        CoolDown {
            flag: "scale-down-delay-after-add",
            delay: settings.delay_after_add,
            started_by: &["ScaledUpGroup", "TriggeredScaleUp"],
            cause: "Scale-ups",
        },
        CoolDown {
            flag: "scale-down-delay-after-failure",
            delay: settings.delay_after_failure,
            started_by: &["ScaleDownFailed"],
            cause: "Failed deletions",
        },
    ];
    let present = events::decisions(world.cluster_autoscaler());
    for cool_down in cool_downs {
        let mut by_scope: BTreeMap<&str, Vec<&Decision>> = BTreeMap::new();
        for start in
            world.past.decisions.iter().chain(&present).filter(|one| cool_down.started_by.contains(&&*one.kind))
        {
            by_scope.entry(if settings.delay_is_local { &start.node_group } else { "" }).or_default().push(start);
        }
        for (group, starts) in by_scope {
            if let Some(since) = unbroken_since(&starts, cool_down.delay, world.now) {
                report(world, &cool_down, group, &starts, since, outcome);
            }
        }
    }
}

/// Since when the cool-down has been restarted each time before it ran out. `None` if that has not gone on for long.
fn unbroken_since(starts: &[&Decision], delay: SignedDuration, now: Timestamp) -> Option<Timestamp> {
    let times: BTreeSet<Timestamp> = starts.iter().flat_map(|start| repeats(start)).collect();
    let mut since = now;
    for time in times.into_iter().rev() {
        if since.duration_since(time) > delay {
            break;
        }
        since = time;
    }
    (now.duration_since(since) >= SHORTEST.max(delay.saturating_mul(3))).then_some(since)
}

/// An Event keeps only its first and last time, so its repeats are taken to be evenly spread.
fn repeats(decision: &Decision) -> Vec<Timestamp> {
    let Some(last) = from_proto(decision.time) else { return Vec::new() };
    let gaps = decision.count.saturating_sub(1).min(i32::MAX as u32);
    let step = from_proto(decision.first_time).and_then(|first| last.duration_since(first).checked_div(gaps as i32));
    let step = step.unwrap_or_default();
    (0..=gaps.min(MAX_REPEATS)).filter_map(|back| last.checked_sub(step.checked_mul(back as i32)?).ok()).collect()
}

fn report(
    world: &World,
    cool_down: &CoolDown,
    group: &str,
    starts: &[&Decision],
    since: Timestamp,
    outcome: &mut Outcome,
) {
    let CoolDown { flag, cause, .. } = cool_down;
    let settings = world.cluster_autoscaler().settings;
    // Without some of its pods, a busy node would look unneeded.
    let shows_all_pods = world.shows_all(Kind::Pod);
    if !shows_all_pods {
        outcome.not_checked(missing_kind(&world.cluster, Kind::Pod));
    }
    let mut assessor = Assessor::new(world.autoscalers());
    let waiting: Vec<_> = (world.cluster.nodes.iter())
        .filter(|node| !settings.delay_is_local || world.node_groups().group_name(node.name()) == group)
        .filter(|node| world.node_groups().scaler_of(node.name()).is_cluster_autoscaler())
        .filter(|node| {
            node.metadata.creation_timestamp.is_none_or(|created| world.now.duration_since(created) > SHORTEST)
        })
        .filter(|node| node.taint(CANDIDATE_TAINT).is_some() || (shows_all_pods && assessor.assess(node).is_clear()))
        .collect();
    if waiting.is_empty() {
        return;
    }
    let message = format!("{cause} come so often that --{flag} never runs out, so unneeded nodes stay.");
    let mut found =
        outcome.found(format!("cool-down {flag} {group}"), world.cluster_autoscaler().install.subject(), message);
    let recent = starts.iter().filter(|start| from_proto(start.time) >= Some(since) && !start.node_group.is_empty());
    let groups: BTreeSet<&str> = recent.map(|start| start.node_group.as_str()).collect();
    found.evidence(format!("the cool-down has not ended since {since:.0}")).evidence(settings.cite(flag));
    if !groups.is_empty() {
        found.evidence(format!("it is started by {}", units::list(&groups, 5)));
    }
    for node in waiting {
        found.node(node.name());
    }
    let change = if !settings.delay_is_local
        && settings.has_change(Version::v1(29, 2), &[])
        && world.cluster_autoscaler().install.takes_any_flag()
    {
        set_flags(
            world.cluster_autoscaler(),
            &[("scale-down-delay-type-local", json!(true))],
            "Keep each cool-down to the group that caused it.",
            Effect::FreesIdleNodes,
        )
    } else {
        // A delay this long is also reported by itself, and both fixes must leave the same value.
        let delay = if cool_down.delay >= ENDLESS { "10m" } else { "1m" };
        set_flags(world.cluster_autoscaler(), &[(flag, json!(delay))], "Shorten the delay.", Effect::FreesIdleNodes)
    };
    data_at_risk::add_fix(&mut found, change, &mut Risks::new(world));
}
