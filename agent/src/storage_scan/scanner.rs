//! The storage thread's state, and one step of its work. Between steps it holds no descriptor.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    time::{Duration, Instant, SystemTime},
};

use nodewise_host::storage::{self, HangWatch, Survey, Watched};
use nodewise_proto::v1::{DeletedFiles, Disk, Kubelet, NodeStorage, PinnedMount, UnresponsiveMount};

use super::{
    Options,
    leaving::Leaving,
    pace::Pace,
    probe::Prober,
    publish,
    settling::Settling,
    walks::{TICK, Walks},
};
use crate::node::Node;

/// For what sends no signal, such as a socket that appears.
const SURVEY_ANYWAY: Duration = Duration::from_secs(300);

#[derive(Debug)]
pub struct Scanner {
    options: Options,
    /// When the present tick began.
    tick: Option<Instant>,
    /// Without its volumes, which the walks have.
    survey: Survey,
    /// When that was taken, and the time on the pods' folder then.
    surveyed: Option<(Instant, Option<SystemTime>)>,
    wants_survey: bool,
    wants_pinned: bool,
    paces: Paces,
    settling: Suspects,
    walks: Walks,
    hang_watch: HangWatch,
    prober: Prober,
    unresponsive: Vec<UnresponsiveMount>,
    pinned: Vec<PinnedMount>,
    disk: Option<Disk>,
    log_bytes: BTreeMap<String, u64>,
    deleted_files: Option<DeletedFiles>,
}

#[derive(Debug)]
struct Paces {
    survey: Pace,
    pinned: Pace,
    logs: Pace,
    deleted_files: Pace,
}

#[derive(Debug, Default)]
struct Suspects {
    idle: Settling,
    unmounted: Settling,
    pinned: Settling,
}

impl Scanner {
    pub fn new(options: Options) -> Self {
        let seconds = Duration::from_secs;
        Self {
            options,
            tick: None,
            survey: Survey::default(),
            surveyed: None,
            wants_survey: true,
            wants_pinned: true,
            paces: Paces {
                survey: Pace::new(seconds(1), 200),
                pinned: Pace::new(seconds(10), 1000),
                logs: Pace::new(seconds(300), 1000),
                deleted_files: Pace::new(seconds(30), 1000),
            },
            settling: Suspects::default(),
            walks: Walks::default(),
            hang_watch: HangWatch::default(),
            prober: Prober::default(),
            unresponsive: Vec::new(),
            pinned: Vec::new(),
            disk: None,
            log_bytes: BTreeMap::new(),
            deleted_files: None,
        }
    }

    /// Does what is due and publishes it. Returns when the next step is due, if nothing changes before.
    pub fn step(&mut self, node: &Node, has_changed: bool, now: Instant) -> Instant {
        self.wants_survey |= has_changed;
        self.wants_pinned |= has_changed;
        if *node.shutting_down.borrow() {
            self.prober.advance(&node.root, &[], now);
            return now + TICK;
        }
        let Some(kubelet) = node.observation.borrow().kubelet.clone() else {
            publish(node, None);
            return now + TICK;
        };
        let running_tick = self.tick.filter(|tick| now < *tick + TICK);
        let tick = *self.tick.insert(running_tick.unwrap_or(now));
        self.survey(node, &kubelet, running_tick.is_none(), now);
        if running_tick.is_none() {
            self.look_around(node, &kubelet, now);
        }
        let leaving = Leaving::from_now_on(node);
        let more_walks = self.walks.walk_due(tick, &|uid| leaving.includes(uid)).then_some(now);
        let next_probe = self.probe(node, &leaving, now);
        publish(node, Some(self.storage()));
        let next_survey = self.paces.survey.rested().filter(|_| self.wants_survey);
        [more_walks, next_probe, next_survey].into_iter().flatten().fold(tick + TICK, Instant::min)
    }

    fn survey(&mut self, node: &Node, kubelet: &Kubelet, is_new_tick: bool, now: Instant) {
        let pods = node.root.resolve(Path::new(&kubelet.root_dir).join("pods"));
        let modified = pods.and_then(fs::metadata).and_then(|pods| pods.modified()).ok();
        let Suspects { idle, unmounted, .. } = &mut self.settling;
        self.wants_survey |= self.surveyed.is_none_or(|(time, then)| then != modified || now - time >= SURVEY_ANYWAY)
            || is_new_tick && (idle.is_pending() || unmounted.is_pending());
        let context = node.context.borrow().clone();
        let take = || Survey::take(&node.root, kubelet, context.as_deref());
        let Some(mut survey) = self.wants_survey.then(|| self.paces.survey.run(now, take)).flatten() else { return };

        idle.retain(&mut survey.storage.idle_pod_folders, now, |folder| folder.pod_uid.clone());
        let suspects = &mut survey.storage.mounts.get_or_insert_default().unmounted;
        unmounted.retain(suspects, now, |volume| volume.mount.as_ref().map(|at| at.path.clone()).unwrap_or_default());
        self.walks.track(std::mem::take(&mut survey.volumes));
        (self.survey, self.surveyed, self.wants_survey) = (survey, Some((now, modified)), false);
    }

    /// The looks that are made once a tick, or less often.
    fn look_around(&mut self, node: &Node, kubelet: &Kubelet, now: Instant) {
        let root = &node.root;
        if let Some(log_bytes) = self.paces.logs.run(now, || storage::log_bytes(root, kubelet)) {
            self.log_bytes = log_bytes;
        }
        if !root.is_live() {
            return;
        }
        let disk = storage::disk(root, kubelet);
        self.disk = self.disk.filter(|old| disk.is_some_and(|new| is_close(old, &new))).or(disk);
        self.unresponsive = self.hang_watch.look(root, kubelet, &self.survey.watched, now);
        if self.wants_pinned
            && let Some(mut pinned) = self.paces.pinned.run(now, || storage::pinned_mounts(root, kubelet))
        {
            self.wants_pinned = !pinned.is_empty();
            self.settling.pinned.retain(&mut pinned, now, |pinned| pinned.path.clone());
            self.pinned = pinned;
        }
        if self.options.deleted_files
            && let Some(files) = self.paces.deleted_files.run(now, || storage::deleted_files(root, kubelet))
        {
            self.deleted_files = Some(files);
        }
    }

    fn probe(&mut self, node: &Node, leaving: &Leaving, now: Instant) -> Option<Instant> {
        if !(self.options.probe_mounts && node.root.is_live()) {
            return None;
        }
        let staying: Vec<&Watched> =
            self.survey.watched.iter().filter(|at| !leaving.includes(&at.mount.pod_uid)).collect();
        self.prober.advance(&node.root, &staying, now)
    }

    fn storage(&mut self) -> NodeStorage {
        let mut storage = NodeStorage {
            empty_dirs: self.walks.measured(),
            disk: self.disk,
            log_bytes: self.log_bytes.clone(),
            deleted_files: self.deleted_files.clone(),
            ..self.survey.storage.clone()
        };
        let mounts = storage.mounts.get_or_insert_default();
        (mounts.pinned, mounts.unresponsive) = (self.pinned.clone(), self.unresponsive.clone());
        if self.options.probe_mounts {
            self.prober.report(&self.survey.watched, mounts);
        }
        storage
    }
}

/// A disk's free space never stands still, so only a change of 0.5% is news.
fn is_close(old: &Disk, new: &Disk) -> bool {
    old.capacity_bytes == new.capacity_bytes
        && old.available_bytes.abs_diff(new.available_bytes) <= new.capacity_bytes / 200
        && old.free_inodes.abs_diff(new.free_inodes) <= new.inodes / 200
}

#[cfg(test)]
#[path = "tests.rs"]
mod tests;
