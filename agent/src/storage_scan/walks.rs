//! Schedules the walks that measure folders, within a share of one core.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use nodewise_host::storage::{Folder, Urgency};
use nodewise_proto::{
    time,
    v1::{NodeStorage, Usage},
};

use super::{growth::Growth, throttle::with_cpu_time};

/// No folder is walked more often, and intervals are multiples of it, so that walks share their wake-ups.
pub const TICK: Duration = Duration::from_secs(10);
/// The share of one core that all walks together may take.
const CORE_SHARE: f64 = 0.007;
/// Urgent folders that did not change share `1 / QUIET_CPU_DIVISOR` of a core. They are still walked once a minute, which
/// is the kubelet's default `volumeStatsAggPeriod`.
const QUIET_CPU_DIVISOR: u32 = 10_000;
const MAX_QUIET_INTERVAL: Duration = Duration::from_secs(60);
/// After this long, what has been measured is published before the rest is walked.
const MAX_ROUND_TIME: Duration = Duration::from_millis(250);
/// A folder of low urgency gets at most `1 / LOW_CPU_DIVISOR` of a core, however it changes.
const LOW_CPU_DIVISOR: u32 = 1000;
/// Logs and layers always change a little. Less than this counts as quiet, and is reported only with other changes or
/// after [`MAX_QUIET_INTERVAL`].
const SMALL_CHANGE_BYTES: u64 = 1 << 20;

#[derive(Debug, Default)]
pub struct Walks {
    /// In the survey's order.
    folders: Vec<Tracked>,
    /// When the figures that have changed must be published.
    publish_at: Option<Instant>,
}

#[derive(Debug)]
struct Tracked {
    folder: Folder,
    state: State,
}

#[derive(Debug, Default)]
struct State {
    measured: Option<Usage>,
    growth: Growth,
    /// The CPU time of its last walk.
    cost: Duration,
    /// `None` until it has been walked.
    due: Option<Instant>,
    /// When the budget allows its next walk. A quiet folder is due later than that.
    affordable: Option<Instant>,
}

/// What one walk's interval depends on besides its own cost.
struct Load {
    sum_of_cost_roots: f64,
    folders: u32,
}

impl Walks {
    /// Takes the folders that there are now, and keeps what is known of those that stay.
    pub fn track(&mut self, folders: Vec<Folder>) {
        let mut before = BTreeMap::new();
        for tracked in self.folders.drain(..) {
            before.insert(tracked.folder.path.into_os_string(), (tracked.folder.urgency, tracked.state));
        }
        for folder in folders {
            let (urgency, mut state) =
                before.remove(folder.path.as_os_str()).unwrap_or((folder.urgency, State::default()));
            // The pod list can arrive after the first walk, with a limit that makes the folder urgent.
            if urgency != folder.urgency {
                state.due = state.affordable;
            }
            self.folders.push(Tracked { folder, state });
        }
    }

    /// Ends the rest of the quiet folders, since one of them may be what changed the disk.
    pub fn hasten(&mut self) {
        self.folders.iter_mut().for_each(|tracked| tracked.state.due = tracked.state.affordable);
    }

    /// Walks the folders that are due at `tick`, the cheapest first. Returns whether some are still due.
    /// `is_terminating` is asked, before and during a walk, whether a pod's folders must be let go.
    pub fn walk_due(&mut self, tick: Instant, is_terminating: &dyn Fn(&str) -> bool) -> bool {
        let mut load = Load {
            sum_of_cost_roots: self.folders.iter().map(|tracked| tracked.state.cost.as_secs_f64().sqrt()).sum(),
            folders: self.folders.len() as u32,
        };
        let mut due: Vec<&mut Tracked> =
            self.folders.iter_mut().filter(|at| at.state.due.is_none_or(|due| due <= tick)).collect();
        due.sort_by_key(|tracked| tracked.expected_cost());
        let started = Instant::now();
        for (index, tracked) in due.into_iter().enumerate() {
            if index > 0 && started.elapsed() + tracked.expected_cost() > MAX_ROUND_TIME {
                return true;
            }
            if let Some(delay) = tracked.walk(tick, &mut load, is_terminating) {
                self.publish_at = Some(self.publish_at.map_or(tick + delay, |earlier| earlier.min(tick + delay)));
            }
        }
        false
    }

    /// Whether figures have changed that should not wait any longer.
    pub fn has_news(&self, tick: Instant) -> bool {
        self.publish_at.is_some_and(|time| time <= tick)
    }

    /// Enters all figures into a copy of the last survey's storage.
    pub fn record(&mut self, storage: &mut NodeStorage) {
        self.publish_at = None;
        for Tracked { folder, state } in &self.folders {
            if let Some(usage) = &state.measured {
                folder.record(usage.clone(), storage);
            }
        }
    }
}

impl Tracked {
    /// The first walk of the images is taken to be long, so that the pods' figures are published before it.
    fn expected_cost(&self) -> Duration {
        if self.state.due.is_none() && self.folder.urgency == Urgency::Low { MAX_ROUND_TIME } else { self.state.cost }
    }

    /// If the figures have changed, returns how long they may wait to be published.
    fn walk(&mut self, tick: Instant, load: &mut Load, is_terminating: &dyn Fn(&str) -> bool) -> Option<Duration> {
        let Self { folder, state } = self;
        let stop = || is_terminating(&folder.pod_uid);
        state.due = Some(tick + TICK);
        state.affordable = state.due;
        if stop() {
            return None;
        }
        let (Some(mut fresh), cost) = with_cpu_time(|| folder.measure(&stop)) else {
            // Unless the walk was stopped, the folder has gone.
            return state.measured.take_if(|_| !stop()).map(|_| Duration::ZERO);
        };
        load.sum_of_cost_roots += cost.as_secs_f64().sqrt() - state.cost.as_secs_f64().sqrt();
        state.cost = cost;

        let old = state.measured.take();
        let same = old.as_ref().filter(|old| (old.used_bytes, old.inodes) == (fresh.used_bytes, fresh.inodes));
        // A folder that grew fast is followed until its rate has fallen, or that rate would outlast the writing.
        let is_small = |old: &&Usage| {
            old.used_bytes.abs_diff(fresh.used_bytes).max(old.growth_bytes_per_second * TICK.as_secs())
                < SMALL_CHANGE_BYTES
        };
        let is_quiet = if folder.is_empty_dir() { same } else { old.as_ref().filter(is_small) }.is_some();
        let pause = if folder.urgency == Urgency::Low { cost * LOW_CPU_DIVISOR } else { Duration::ZERO };
        // A second walk of the images would show only that they have not changed. A step in disk usage ends the rest.
        let rests = is_quiet || (old.is_none() && folder.urgency == Urgency::Low);
        let rest = if rests { quiet_interval(cost, load.folders) * patience(folder.urgency) } else { Duration::ZERO };
        let [affordable, interval] =
            [pause, pause.max(rest)].map(|at_least| interval(cost, load.sum_of_cost_roots, at_least));
        (state.affordable, state.due) = (Some(tick + affordable), Some(tick + interval));

        fresh.growth_bytes_per_second = state.growth.record(Instant::now(), fresh.used_bytes);
        // An unchanged folder must cause no new report, so it keeps its time and its stated interval. That interval
        // has a margin, since the cost of a walk varies.
        fresh.measured_time = same.map_or(Some(time::to_proto(Timestamp::now())), |old| old.measured_time);
        let promised = same.map(|old| old.interval_seconds).filter(|promised| interval.as_secs() <= (*promised).into());
        let longest_rest = MAX_QUIET_INTERVAL * patience(folder.urgency);
        let generous = || (interval * 2).max(longest_rest).as_secs().try_into().unwrap_or(u32::MAX);
        fresh.interval_seconds = promised.unwrap_or_else(generous);

        let has_changed = old.as_ref() != Some(&fresh);
        state.measured = Some(fresh);
        has_changed.then_some(if is_quiet && !folder.is_empty_dir() { MAX_QUIET_INTERVAL } else { Duration::ZERO })
    }
}

/// How many times longer than an urgent folder a quiet folder rests.
fn patience(urgency: Urgency) -> u32 {
    match urgency {
        Urgency::High => 1,
        Urgency::Normal => 10,
        Urgency::Low => 60,
    }
}

/// Each interval is in proportion to the square root of its walk's cost. Of all schedules that spend [`CORE_SHARE`],
/// that one gives measurements the lowest mean age.
fn interval(cost: Duration, sum_of_cost_roots: f64, at_least: Duration) -> Duration {
    let affordable = cost.as_secs_f64().sqrt() * sum_of_cost_roots / CORE_SHARE;
    TICK * ((affordable.max(at_least.as_secs_f64()) / TICK.as_secs_f64()).ceil() as u32).max(1)
}

fn quiet_interval(cost: Duration, folders: u32) -> Duration {
    (cost * QUIET_CPU_DIVISOR).saturating_mul(folders).min(MAX_QUIET_INTERVAL)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_volumes_stay_fresh_beside_large_ones_within_one_percent_of_a_core() {
        let costs = [[Duration::from_micros(30); 110].as_slice(), &[Duration::from_secs(2); 3]].concat();
        let sum_of_cost_roots = costs.iter().map(|cost| cost.as_secs_f64().sqrt()).sum();
        let share: f64 =
            costs.iter().map(|cost| cost.div_duration_f64(interval(*cost, sum_of_cost_roots, Duration::ZERO))).sum();
        assert!((0.005..0.01).contains(&share), "{share}");
        assert_eq!(interval(costs[0], sum_of_cost_roots, Duration::ZERO), TICK);
    }

    #[test]
    fn quiet_volumes_rest_longer_on_a_fuller_node() {
        let cost = Duration::from_micros(80);
        assert!(quiet_interval(cost, 10) < TICK);
        assert_eq!(quiet_interval(cost, 110), MAX_QUIET_INTERVAL);
    }
}
