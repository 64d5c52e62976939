//! What happens to a pod that is deleted, and to the one that its controller makes in its place.

use nodewise_model::{Pod, owner};

use super::{Event, Run, State};
use crate::{
    NoReplacement, Obstacle,
    controllers::{Controller, ordinal},
    timing::{self, JOB_BACKOFF, LONGEST_WAIT_FOR_ROOM},
    volumes,
};

impl<'a> Run<'_, 'a> {
    /// Deletes a pod from its node, and returns when it is gone if nothing keeps it.
    pub(super) fn delete(&mut self, pod: &'a Pod, node: usize) -> i64 {
        self.free_room(pod, node);
        self.tell_controller(pod, node)
    }

    /// Deletes a pod for kubectl. A replacement that is made only once the pod is gone races the waiting pods for what
    /// it frees, such as its zone under anti-affinity. For that one to win, the pod must keep its room until then.
    pub(super) fn evict(&mut self, pod: &'a Pod, node: usize) -> i64 {
        let races = self.queue.has_had_waiting_pods() && Controller::of(self.scene.cluster, pod).waits_for_deletion();
        if !(races && self.choices.overtakes()) {
            return self.delete(pod, node);
        }
        let gone_at = self.tell_controller(pod, node);
        self.at(gone_at, Event::Stopped(pod, node));
        gone_at
    }

    /// Ends a pod that is terminating on a node which stays. Until it has stopped, replacements cannot have its room,
    /// and then they race the pods that were waiting for it.
    pub(super) fn finish_terminating(&mut self, pod: &'a Pod, node: usize) {
        self.tell_controller(pod, node);
        match self.replica(pod).volumes_free_at.map(|stopped_at| stopped_at - self.now) {
            Some(..=1) => self.free_room(pod, node),
            Some(seconds) => self.at(self.now + seconds.min(LONGEST_WAIT_FOR_ROOM), Event::Stopped(pod, node)),
            None => {}
        }
    }

    /// Has a deleted pod replaced, and returns when it is gone if nothing keeps it.
    fn tell_controller(&mut self, pod: &'a Pod, node: usize) -> i64 {
        let was_terminating = pod.is_terminating() && self.replica(pod).deletions == 0;
        let stop = timing::to_stop(pod);
        let gone_at = self.now + if self.choices.is_hasty() { *stop.start() } else { *stop.end() };
        let stays = self.why_it_stays(pod, node);
        // A finalizer keeps the pod's name, but the pod stops and lets go of its volumes.
        let stops = stays.as_ref().is_none_or(|obstacle| matches!(obstacle, Obstacle::Finalizer(_)));
        self.count_deletion(pod);
        self.replica_mut(pod).volumes_free_at = stops.then_some(gone_at);

        let controller = Controller::of(self.scene.cluster, pod);
        let replaced_at = match controller {
            Controller::None => Err(NoReplacement::NoController),
            _ if was_terminating && !(controller.waits_for_deletion() && self.is_wanted(pod)) => {
                // Its replacement, if it has one, is a pod of the cluster already.
                self.replica_mut(pod).state = State::Awaited;
                return gone_at;
            }
            Controller::ReplicaSet => Ok(self.now),
            Controller::StatefulSet { .. } | Controller::Other => {
                stays.map_or(Ok(gone_at), |_| Err(NoReplacement::NeverGoes))
            }
            Controller::Job { waits_until_stopped: true, .. } if !stops => Err(NoReplacement::NeverGoes),
            Controller::Job { waits_until_stopped, failures_left, counts_by_index } => {
                let failed_at = if waits_until_stopped { gone_at } else { self.now };
                self.count_job_failure(pod, failures_left, counts_by_index).map(|()| failed_at + JOB_BACKOFF)
            }
        };
        self.replica_mut(pod).state = replaced_at.map_or_else(State::NotReplaced, |_| State::Awaited);
        match replaced_at {
            Ok(time) if time <= self.now => self.replace(pod),
            Ok(time) => self.at(time, Event::Replace(pod)),
            Err(_) => {}
        }
        gone_at
    }

    fn count_deletion(&mut self, pod: &'a Pod) {
        self.set_ready(pod, false);
        let replica = self.replica_mut(pod);
        (replica.deletions, replica.is_disrupted) = (replica.deletions + 1, true);
    }

    pub(super) fn free_room(&mut self, pod: &'a Pod, node: usize) {
        self.plan.remove_pod(pod, node);
        if self.plan.cordoned().contains(node) || self.lost_nodes.contains(node) {
            self.queue.pods_moved();
        } else {
            self.queue.room_appeared(node);
        }
    }

    /// Whether a terminating pod is to come back, and is not one that a scale-down removes.
    fn is_wanted(&self, pod: &Pod) -> bool {
        let replicas = owner::controller(self.scene.cluster, &pod.metadata).and_then(|owner| owner.spec.replicas);
        replicas.zip(ordinal(pod)).is_none_or(|(replicas, ordinal)| i64::from(ordinal) < i64::from(replicas))
    }

    /// The pods that have the same controller as this one, itself included.
    fn siblings(&mut self, pod: &'a Pod) -> Vec<&'a Pod> {
        let controller = |pod: &'a Pod| pod.metadata.controller().map(|owner| &owner.name);
        self.workloads.of(pod).pods.iter().copied().filter(|other| controller(other) == controller(pod)).collect()
    }

    fn count_job_failure(
        &mut self,
        pod: &'a Pod,
        allowed: Option<i32>,
        by_index: bool,
    ) -> Result<(), NoReplacement<'a>> {
        let (Some(allowed), Some(job)) = (allowed, pod.metadata.controller()) else { return Ok(()) };
        if by_index {
            let has_failed = i64::from(self.replica(pod).deletions) > i64::from(allowed);
            return if has_failed { Err(NoReplacement::JobIndexFails) } else { Ok(()) };
        }
        let failures = self.job_failures.entry((&pod.metadata.namespace, &job.name)).or_default();
        *failures += 1;
        if *failures <= allowed {
            return Ok(());
        }
        for other in self.siblings(pod).into_iter().filter(|other| !std::ptr::eq(*other, pod)) {
            if let State::On(node) = self.replica(other).state {
                self.free_room(other, node);
                self.count_deletion(other);
            }
            self.replica_mut(other).state = State::NotReplaced(NoReplacement::JobFails);
        }
        Err(NoReplacement::JobFails)
    }

    /// Has the controller make a pod's replacement, unless a StatefulSet's order holds it back.
    pub(super) fn replace(&mut self, pod: &'a Pod) {
        if !matches!(self.replica(pod).state, State::Awaited | State::NotReplaced(NoReplacement::WaitsFor(_))) {
            return;
        }
        if let Some(earlier) = self.unready_predecessor(pod) {
            self.replica_mut(pod).state = State::NotReplaced(NoReplacement::WaitsFor(earlier));
            self.held.entry(self.workloads.position(pod)).or_default().push(pod);
        } else {
            self.replica_mut(pod).state = State::Pending;
            self.queue.add(pod);
        }
    }

    fn unready_predecessor(&mut self, pod: &'a Pod) -> Option<&'a Pod> {
        if Controller::of(self.scene.cluster, pod) != (Controller::StatefulSet { is_ordered: true }) {
            return None;
        }
        let earlier = self.siblings(pod).into_iter().filter(|other| ordinal(other) < ordinal(pod));
        earlier.filter(|other| !self.replica(other).is_ready).min_by_key(|other| ordinal(other))
    }

    /// Plays the kubelet for a pod that has just got a node.
    pub(super) fn start(&mut self, pod: &'a Pod, node: usize) {
        let replica = self.replica(pod);
        let volumes_free_at = match replica.volumes_free_at {
            Some(time) if time <= self.now => Some(time),
            later => {
                if volumes::one_writer_volume(self.scene.cluster, pod).is_some() {
                    later
                } else {
                    Some(0)
                }
            }
        };
        let Some(volumes_free_at) = volumes_free_at.filter(|_| replica.is_healthy && !self.is_down(node)) else {
            return;
        };
        let begins = self.now.max(volumes_free_at).max(self.node_ready_at.get(&node).copied().unwrap_or(0));
        let start = timing::to_start(pod);
        let seconds = if self.choices.is_hasty() { *start.end() } else { *start.start() };
        self.at(begins + seconds, Event::Ready(pod, replica.deletions));
    }
}
