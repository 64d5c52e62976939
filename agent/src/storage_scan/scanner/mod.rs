//! The storage thread's state, and one step of its work. Between steps it holds no descriptor.

use std::{
    fs,
    path::Path,
    time::{Duration, Instant, SystemTime},
};

use nodewise_host::{
    cgroups::CONTAINER_LOGS,
    storage::{self, HangDetector, Survey, WatchedMount},
};
use nodewise_proto::{
    AgentTask,
    v1::{DeletedFiles, Kubelet, NodeStorage, PinnedMount, UnresponsiveMount},
};

use super::{
    debounce::Debounce,
    disk_watch::{Change, DiskWatch},
    options::Options,
    probe::Prober,
    terminating::TerminatingPods,
    throttle::Throttle,
    walks::{TICK, Walks},
};
use crate::node::Node;

/// Some changes wake nothing, such as a driver's own socket. They mostly follow one that does, so the next survey is
/// sooner after a change than after a timed survey that found nothing new.
const SURVEY_AFTER_CHANGE: Duration = Duration::from_secs(5 * 60);
const SURVEY_WHEN_QUIET: Duration = Duration::from_secs(15 * 60);

#[derive(Debug)]
pub struct Scanner {
    options: Options,
    /// When the present tick began.
    tick: Option<Instant>,
    /// The last survey of mounts and pod folders. Its folders have been moved to `walks`.
    survey: Survey,
    /// When the next survey is due, and when the folders of pods, of registrations and of containers' logs had been
    /// modified at the last.
    surveyed: Option<(Instant, [Option<SystemTime>; 3])>,
    wants_survey: bool,
    wants_pinned: bool,
    /// Whether `pinned` is complete, and no mount has changed since. Only then is a volume known not to be mounted.
    knows_pinned: bool,
    /// Whether anything but a walk has found a change since the last publication.
    has_news: bool,
    throttles: Throttles,
    debounces: Debounces,
    walks: Walks,
    hang_detector: HangDetector,
    prober: Prober,
    unresponsive: Vec<UnresponsiveMount>,
    pinned: Vec<PinnedMount>,
    node_fs: DiskWatch,
    image_fs: DiskWatch,
    deleted_files: Option<DeletedFiles>,
}

#[derive(Debug)]
struct Throttles {
    survey: Throttle,
    pinned: Throttle,
    deleted_files: Throttle,
}

#[derive(Debug, Default)]
struct Debounces {
    idle: Debounce,
    unmounted: Debounce,
    pinned: Debounce,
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
            knows_pinned: false,
            has_news: true,
            throttles: Throttles {
                survey: Throttle::new(seconds(1), 200),
                pinned: Throttle::new(seconds(10), 1000),
                deleted_files: Throttle::new(seconds(30), 1000),
            },
            debounces: Debounces::default(),
            walks: Walks::default(),
            hang_detector: HangDetector::default(),
            prober: Prober::default(),
            unresponsive: Vec::new(),
            pinned: Vec::new(),
            node_fs: DiskWatch::default(),
            image_fs: DiskWatch::default(),
            deleted_files: None,
        }
    }

    /// Does what is due and publishes it. Returns when the next step is due, if nothing changes before.
    pub fn step(&mut self, node: &Node, has_changed: bool, now: Instant) -> Instant {
        self.wants_survey |= has_changed;
        self.wants_pinned |= has_changed;
        self.knows_pinned &= !has_changed;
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
            self.periodic_checks(node, &kubelet, now);
        }
        let terminating = TerminatingPods::from_now_on(node);
        let more_walks = self.walks.walk_due(tick, &|uid| terminating.includes(uid)).then_some(now);
        let next_probe = self.probe(node, &terminating, now);
        self.publish_if_changed(node, tick);
        let next_survey = self.throttles.survey.next_run().filter(|_| self.wants_survey);
        [more_walks, next_probe, next_survey].into_iter().flatten().fold(tick + TICK, Instant::min)
    }

    fn survey(&mut self, node: &Node, kubelet: &Kubelet, is_new_tick: bool, now: Instant) {
        let root_dir = Path::new(&kubelet.root_dir);
        let modified = [root_dir.join("pods"), root_dir.join("plugins_registry"), CONTAINER_LOGS.into()]
            .map(|folder| node.root.resolve(folder).and_then(fs::metadata).and_then(|folder| folder.modified()).ok());
        let Debounces { idle, unmounted, .. } = &mut self.debounces;
        self.wants_survey |= self.surveyed.is_none_or(|(due, then)| then != modified || now >= due)
            || is_new_tick && (idle.is_pending() || unmounted.is_pending());
        let context = node.context.borrow().clone();
        let take = || Survey::take(&node.root, kubelet, context.as_deref());
        let Some(mut survey) = self.wants_survey.then(|| self.throttles.survey.run(now, take)).flatten() else {
            return;
        };

        idle.retain(&mut survey.storage.idle_pod_folders, now, |folder| folder.pod_uid.clone());
        let items = &mut survey.storage.mounts.get_or_insert_default().unmounted;
        unmounted.retain(items, now, |volume| volume.mount.as_ref().map(|at| at.path.clone()).unwrap_or_default());
        self.walks.track(std::mem::take(&mut survey.folders));
        self.has_news = true;
        let is_quiet = self.surveyed.is_some_and(|(due, _)| now >= due) && survey.storage == self.survey.storage;
        let due = now + if is_quiet { SURVEY_WHEN_QUIET } else { SURVEY_AFTER_CHANGE };
        (self.survey, self.surveyed, self.wants_survey) = (survey, Some((due, modified)), false);
    }

    /// The checks that run once a tick, or less often.
    fn periodic_checks(&mut self, node: &Node, kubelet: &Kubelet, now: Instant) {
        let root = &node.root;
        if !root.is_live() {
            return;
        }
        let node_disk = storage::disk(root, kubelet, Path::new(&kubelet.root_dir));
        let image_disk = self.survey.image_fs.as_ref().and_then(|folder| storage::disk(root, kubelet, folder));
        let change = self.node_fs.record(now, node_disk).max(self.image_fs.record(now, image_disk));
        if change == Change::Step {
            self.walks.hasten();
        }
        let unresponsive = self.hang_detector.check(root, kubelet, &self.survey.watched, now);
        self.has_news |= change != Change::None || unresponsive != self.unresponsive;
        self.unresponsive = unresponsive;
        if self.wants_pinned
            && let Some((mut pinned, is_whole)) =
                self.throttles.pinned.run(now, || storage::pinned_mounts(root, kubelet))
        {
            self.wants_pinned = !pinned.is_empty();
            self.debounces.pinned.retain(&mut pinned, now, |pinned| pinned.path.clone());
            let knows_pinned = is_whole && !self.debounces.pinned.is_pending();
            self.has_news |= pinned != self.pinned || knows_pinned != self.knows_pinned;
            (self.pinned, self.knows_pinned) = (pinned, knows_pinned);
        }
        if self.options.deleted_files
            && let Some(files) = self.throttles.deleted_files.run(now, || storage::deleted_files(root, kubelet))
        {
            self.has_news |= self.deleted_files.as_ref() != Some(&files);
            self.deleted_files = Some(files);
        }
    }

    fn probe(&mut self, node: &Node, terminating: &TerminatingPods, now: Instant) -> Option<Instant> {
        if !(self.options.probe_mounts && node.root.is_live()) {
            return None;
        }
        let staying: Vec<&WatchedMount> =
            self.survey.watched.iter().filter(|at| !terminating.includes(&at.mount.pod_uid)).collect();
        self.prober.advance(&node.root, &staying, now)
    }

    /// Putting the figures together costs more than the rest of a quiet step, so it is done only after a change.
    fn publish_if_changed(&mut self, node: &Node, tick: Instant) {
        // The watchdog's mark replaces the problem.
        let is_intact =
            node.observation.borrow().storage.as_ref().is_some_and(|at| at.problem == self.survey.storage.problem);
        if std::mem::take(&mut self.has_news) || self.walks.has_news(tick) || self.options.probe_mounts || !is_intact {
            publish(node, Some(self.storage()));
        } else {
            node.publish(AgentTask::StorageScan, |_| false);
        }
    }

    fn storage(&mut self) -> NodeStorage {
        let mut storage = NodeStorage {
            disk: self.node_fs.reported,
            deleted_files: self.deleted_files.clone(),
            ..self.survey.storage.clone()
        };
        storage.runtime.get_or_insert_default().image_disk = self.image_fs.reported;
        self.walks.record(&mut storage);
        let mounts = storage.mounts.get_or_insert_default();
        (mounts.pinned, mounts.unresponsive) = (self.pinned.clone(), self.unresponsive.clone());
        mounts.mounted_volumes.iter_mut().for_each(|mounted| mounted.copies_unknown = !self.knows_pinned);
        if self.options.probe_mounts {
            self.prober.report(&self.survey.watched, mounts);
        }
        storage
    }
}

impl Drop for Scanner {
    /// Ends the probe of a scan that has crashed, so that the restarted scan never runs a second one beside it.
    fn drop(&mut self) {
        self.prober.kill_and_wait();
    }
}

fn publish(node: &Node, storage: Option<NodeStorage>) {
    node.publish(AgentTask::StorageScan, |observation| {
        let is_new = observation.storage != storage;
        observation.storage = storage;
        is_new
    });
}

#[cfg(test)]
mod tests;
