//! Joins the pods of a shutdown record with their stages in its plan, and estimates when each stage began.
//!
//! The kubelet does not say when a stage begins. The first begins with logind's signal, and the agent's own stage with
//! its SIGTERM. Any other begins, at the earliest, when the one before has nothing left to wait for or runs out of
//! time.

use std::{collections::BTreeMap, sync::LazyLock};

use jiff::{SignedDuration, Timestamp};
use nodewise_model::Role;
use nodewise_proto::{
    time::{from_proto, to_proto},
    v1::{PodExit, ShutdownPlan, ShutdownRecord, WatchedPod},
};

use crate::shutdown::dependencies::{self, StagedPod};

/// The pods of a stage get their SIGTERM within this of one another.
const SIGNAL_SPREAD: SignedDuration = SignedDuration::from_millis(500);

static NO_PLAN: LazyLock<ShutdownPlan> = LazyLock::new(ShutdownPlan::default);

#[derive(Debug)]
pub struct Timeline<'a> {
    pub record: &'a ShutdownRecord,
    pub plan: &'a ShutdownPlan,
    pub start: Timestamp,
    pub watched_until: Timestamp,
    /// By `namespace/name`.
    pub pods: BTreeMap<String, ObservedPod<'a>>,
    /// The paths of the mounts that were not unmounted in time.
    pub failed_mounts: Vec<&'a str>,
    stage_starts: Vec<Timestamp>,
}

#[derive(Debug)]
pub struct ObservedPod<'a> {
    pub watched: &'a WatchedPod,
    /// Absent if the plan did not have it.
    pub staged: Option<StagedPod<'a>>,
    pub exit: Option<Timestamp>,
    pub killed: bool,
    pub too_early: bool,
}

impl<'a> Timeline<'a> {
    pub fn of(record: &'a ShutdownRecord) -> Self {
        let plan = record.plan.as_ref().unwrap_or(&NO_PLAN);
        let planned: BTreeMap<String, StagedPod> =
            dependencies::staged_pods(plan).map(|staged| (staged.name(), staged)).collect();
        let pods = record.pods.iter().map(|watched| {
            let name = format!("{}/{}", watched.namespace, watched.name);
            let (staged, exit) = (planned.get(&name).copied(), from_proto(watched.exit_time));
            (name, ObservedPod { watched, staged, exit, killed: false, too_early: false })
        });
        let start = from_proto(record.start_time).unwrap_or_default();
        let watched_until = from_proto(record.watched_until).unwrap_or(start);
        let mut timeline = Self {
            record,
            plan,
            start,
            watched_until,
            pods: pods.collect(),
            failed_mounts: Vec::new(),
            stage_starts: Vec::new(),
        };
        for stage in 0..plan.stages.len() {
            timeline.stage_starts.push(timeline.estimate_start(stage));
        }
        timeline
    }

    fn estimate_start(&self, stage: usize) -> Timestamp {
        let Some(before) = stage.checked_sub(1) else { return self.start };
        let time_up = self.time_up(before);
        let earliest = self.finished(before).map_or(time_up, |finished| finished.min(time_up));
        let has_witness = self.plan.stages[stage].pods.iter().any(|pod| pod.role == Role::Witness.name());
        let signalled = from_proto(self.record.witness_stop_time).filter(|_| has_witness);
        match signalled {
            Some(signalled) => earliest.clamp(signalled.checked_sub(SIGNAL_SPREAD).unwrap_or(signalled), signalled),
            None => earliest,
        }
    }

    /// When a stage had nothing left to wait for, if that was seen.
    fn finished(&self, stage: usize) -> Option<Timestamp> {
        let mut last = self.stage_starts[stage];
        for pod in self.pods.values().filter(|pod| pod.staged.is_some_and(|staged| staged.stage == stage)) {
            last = last.max(pod.exit?).max(from_proto(pod.watched.sandbox_exit_time).unwrap_or(last));
            let mounts = self.record.mounts.iter().filter(|mount| mount.pod_uid == pod.watched.uid);
            for mount in mounts.filter(|mount| self.plan.waits_for_unmounts && !mount.pod_uid.is_empty()) {
                last = last.max(from_proto(mount.unmount_time)?);
            }
        }
        Some(last)
    }

    /// When the kubelet stops waiting for a stage.
    pub fn time_up(&self, stage: usize) -> Timestamp {
        after(self.stage_starts[stage], self.plan.stages[stage].grace_seconds)
    }

    /// `None` for a pod that was already being deleted, which keeps its own deadline.
    pub fn deadline(&self, StagedPod { stage, pod }: StagedPod) -> Option<Timestamp> {
        pod.deletion_grace_seconds.is_none().then(|| after(self.stage_starts[stage], pod.kill_after_seconds))
    }

    /// `+1.2s`, from the shutdown's start.
    pub fn offset(&self, time: Timestamp) -> String {
        format!("{:+.1}s", time.duration_since(self.start).as_secs_f64())
    }

    /// The pods that exited, in that order, and those that were not seen to.
    pub fn exits(&self) -> (Vec<PodExit>, Vec<PodExit>) {
        let mut pods: Vec<&ObservedPod> = self.pods.values().collect();
        pods.sort_by_key(|pod| pod.exit);
        let exits = pods.into_iter().map(|pod| PodExit {
            namespace: pod.watched.namespace.clone(),
            name: pod.watched.name.clone(),
            time: pod.exit.map(to_proto),
            stage: pod.staged.map_or(0, |staged| staged.stage as u32 + 1),
            stage_start_time: pod.staged.map(|staged| to_proto(self.stage_starts[staged.stage])),
            deadline: pod.staged.and_then(|staged| self.deadline(staged)).map(to_proto),
            killed: pod.killed,
            too_early: pod.too_early,
            already_gone: pod.watched.already_gone,
        });
        exits.partition(|exit| exit.time.is_some())
    }
}

fn after(time: Timestamp, seconds: i64) -> Timestamp {
    time.checked_add(SignedDuration::from_secs(seconds.max(0))).unwrap_or(Timestamp::MAX)
}
