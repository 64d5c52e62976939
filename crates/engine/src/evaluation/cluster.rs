//! Rules that look at the whole cluster at once.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use jiff::{SignedDuration, Timestamp};
use nodewise_findings::Outcome;
use nodewise_rules::{Check, World, registry};

use super::{
    assessment::{Assessment, Assessments, add_gap},
    changes::Changes,
    readiness::Readiness,
};

/// Time alone can change an outcome, so each rule runs at least this often.
const REFRESH: SignedDuration = SignedDuration::from_secs(15);

#[derive(Default)]
pub(crate) struct ClusterRules {
    /// Without its reports, since passes are seconds apart on a large cluster and it would keep the replaced ones alive.
    judged: Option<World>,
    reports_digest: u64,
    last_runs: BTreeMap<&'static str, Timestamp>,
    assessments: Assessments,
}

impl ClusterRules {
    pub fn advance(&mut self, world: &World) -> Assessments {
        let judged = self.judged.take().map(|judged| judged.with_reports_of(world));
        let (changes, reports_digest) = (Changes::between(judged.as_ref(), world), reports_digest(world));
        for rule in registry::rules() {
            let Check::Cluster(check) = rule.check else { continue };
            let is_due = self.last_runs.get(rule.id).is_none_or(|ran| world.now.duration_since(*ran).abs() >= REFRESH);
            if !is_due && reports_digest == self.reports_digest && !changes.touches_cluster(rule) {
                continue;
            }
            let Readiness { can_run, mut gaps } = Readiness::of(rule, world);
            let outcome = Outcome::of(rule, None, |outcome| {
                if can_run {
                    check(world, outcome);
                }
            });
            outcome.gaps.iter().for_each(|gap| add_gap(&mut gaps, gap, None));
            Assessment::new(world, &outcome.detections, gaps).store(rule.id, &mut self.assessments);
            self.last_runs.insert(rule.id, world.now);
        }
        (self.judged, self.reports_digest) = (Some(world.with_reports_of(&World::default())), reports_digest);
        self.assessments.clone()
    }
}

/// Changes when a report arrives, leaves or stops counting.
fn reports_digest(world: &World) -> u64 {
    let mut hasher = DefaultHasher::new();
    world.reports.with_names("").for_each(|(node, latest)| (node, latest.received).hash(&mut hasher));
    world.silent_nodes().for_each(|node| node.hash(&mut hasher));
    hasher.finish()
}
