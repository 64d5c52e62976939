//! How far a bound volume has come on its pod's node: attach, stage and mount.

use std::collections::BTreeMap;

use nodewise_model::{Event, Kind, PersistentVolume, Phase, Pod, Timestamp};
use nodewise_placement::translation::Plugin;

use super::{DiskId, Failure, Holder, MountState, Progress, SLOW, State, Step, VolumeIndex, failure::VolumeEvent};

/// What is known of one starting pod's volumes as a whole.
pub(super) struct OnNode<'i, 'a> {
    index: &'i VolumeIndex<'a>,
    pod: &'a Pod,
    /// The last failure of each volume, by the name that the Events give it.
    failures: BTreeMap<&'a str, (Step, Failure<'a>)>,
    multi_attach: BTreeMap<&'a str, Failure<'a>>,
    /// The kubelet's last timeout, with the pod's volumes that it names.
    timeout: Option<(Vec<&'a str>, Failure<'a>)>,
    are_all_mounted: bool,
}

impl<'i, 'a> OnNode<'i, 'a> {
    pub fn of(index: &'i VolumeIndex<'a>, pod: &'a Pod) -> Self {
        let mut events: Vec<&Event> = index.events().about_object("Pod", &pod.metadata).collect();
        events.sort_by_key(|event| event.last_time());
        let (mut failures, mut multi_attach, mut timeout) = (BTreeMap::new(), BTreeMap::new(), None);
        let mut has_tried_sandbox = false;
        for event in events {
            let (said, mut failure) = (VolumeEvent::of(event), Failure::of_event(event));
            has_tried_sandbox = event.reason == "FailedCreatePodSandBox" || (has_tried_sandbox && said.is_none());
            match said {
                Some(VolumeEvent::Failed { step, volume }) => {
                    let earlier: Option<&(Step, Failure)> = failures.get(volume).filter(|(same, _)| *same == step);
                    failure.first_time =
                        earlier.map_or(failure.first_time, |(_, one)| one.first_time.min(failure.first_time));
                    failures.insert(volume, (step, failure));
                }
                Some(VolumeEvent::MultiAttach { volume }) => drop(multi_attach.insert(volume, failure)),
                Some(VolumeEvent::TimedOut { unmounted }) => timeout = Some((unmounted, failure)),
                None => {}
            }
        }
        Self { index, pod, failures, multi_attach, timeout, are_all_mounted: has_tried_sandbox || is_past_volumes(pod) }
    }

    /// Fills in a claim that is bound, or whose volume was not collected. `name_in_pod` is that of the pod's volume.
    pub fn follow(&mut self, name_in_pod: &str, progress: Progress<'a>) -> Progress<'a> {
        let name = progress.claim.map_or("", |claim| &claim.spec.volume_name);
        let failure = self.failures.remove(name);
        let timeout = self.timeout.as_ref().filter(|(unmounted, _)| unmounted.contains(&name_in_pod));
        let timeout = timeout.map(|(_, failure)| *failure);
        let (state, since, error) = match (progress.volume, failure) {
            _ if self.is_mounted(name, failure.or(timeout.map(|timeout| (Step::Mount, timeout)))) => {
                (State::Mounted, None, None)
            }
            (Some(volume), _) => self
                .before_staging(volume, failure)
                .unwrap_or_else(|| self.after_attaching(name_in_pod, volume, failure, timeout)),
            (None, Some((step, failure))) => (State::Failing(step), failure.first_time, Some(failure)),
            (None, None) => return progress,
        };
        Progress { state, since, error, ..progress }
    }

    /// The volumes without a claim that Events name, such as a ConfigMap that does not exist.
    pub fn others(&self) -> Vec<Progress<'a>> {
        let open = self.failures.iter().filter(|(name, failure)| !self.is_mounted(name, Some(**failure)));
        let progress = |(name, (step, failure)): (&&str, &(Step, Failure<'a>))| Progress {
            since: failure.first_time,
            error: Some(*failure),
            ..Progress::named(name, State::Failing(*step))
        };
        open.map(progress).collect()
    }

    /// `None` once the volume is attached, needs no attaching, or nothing shows which.
    fn before_staging(&self, volume: &'a PersistentVolume, failure: Option<(Step, Failure<'a>)>) -> Option<Found<'a>> {
        let (index, node, disk) = (self.index, self.pod.node_name.as_str(), DiskId::of(volume));
        let (started, needs_attaching) = (start_of(self.pod), index.needs_attaching(volume));
        let own = index.attachment_on(&disk, node);
        let error = own.and_then(Failure::of_attachment).or(failure.map(|(_, failure)| failure));
        let is_attached =
            self.is_attached(&disk) || (own.is_none() && failure.is_some_and(|(step, _)| step > Step::Attach));
        if self.lacks_driver(volume, disk.driver) {
            let step = if is_attached || needs_attaching == Some(false) { Step::Stage } else { Step::Attach };
            return Some((State::DriverMissing(step, disk.driver), started, error));
        }
        if is_attached || needs_attaching == Some(false) {
            return None;
        }
        let is_detaching = own.is_some_and(|own| own.metadata.deletion_timestamp.is_some());
        let holder =
            Holder::elsewhere(index, volume, node).or_else(|| is_detaching.then(|| Holder::on(index, volume, node)));
        if let Some(holder) = holder {
            let said = self.multi_attach.get(volume.metadata.name.as_str()).copied();
            let error = holder.attachment.and_then(Failure::of_attachment).or(error).or(said);
            return Some((State::Held(Box::new(holder)), started, error));
        }
        match own {
            Some(own) if own.status.attached.is_some() => {
                Some((State::Attaching(own), own.metadata.creation_timestamp.or(started), error))
            }
            None if error.is_none() && needs_attaching.is_some() && !disk.driver.is_empty() => {
                index.world.shows_all(Kind::VolumeAttachment).then_some((State::AttachNotRequested, started, None))
            }
            _ => None,
        }
    }

    fn after_attaching(
        &self,
        name_in_pod: &str,
        volume: &'a PersistentVolume,
        failure: Option<(Step, Failure<'a>)>,
        timeout: Option<Failure<'a>>,
    ) -> Found<'a> {
        let (started, is_attached) = (start_of(self.pod), self.is_attached(&DiskId::of(volume)));
        // The controller's errors are over once the volume is attached. The kubelet's, from WaitForAttach, are not.
        let failure = failure.filter(|(_, failure)| !is_attached || failure.reason != "FailedAttachVolume");
        // The kubelet does not mount a volume that no container uses.
        let mut mounts = self.pod.spec.all_containers().flat_map(|container| &container.volume_mounts);
        let is_used = volume.spec.volume_mode == "Block" || mounts.any(|mount| mount.name == name_in_pod);
        match (failure, MountState::of(self.index.world, &self.pod.node_name, volume)) {
            (Some((step, failure)), _) => (State::Failing(step), failure.first_time, Some(failure)),
            (None, MountState::NotMounted) if is_used => (State::NotMounted(Step::Stage), started, timeout),
            (None, MountState::Mounted) if is_used => (State::NotMounted(Step::Mount), started, timeout),
            (None, _) if timeout.is_some() => (State::NotMounted(Step::Mount), started, timeout),
            (None, _) => (State::Unseen { is_attached }, None, None),
        }
    }

    fn is_attached(&self, disk: &DiskId<'a>) -> bool {
        let node = self.pod.node_name.as_str();
        match self.index.attachment_on(disk, node) {
            Some(own) if own.metadata.deletion_timestamp.is_some() => false,
            Some(own) if own.status.attached.is_some() => own.status.attached == Some(true),
            _ => self.index.reporting_nodes(disk).binary_search(&node).is_ok(),
        }
    }

    /// An in-tree volume needs the driver only where its plugin is migrated.
    fn lacks_driver(&self, volume: &PersistentVolume, driver: &str) -> bool {
        let Some(node) = self.index.world.cluster.csi_nodes.named(&self.pod.node_name) else { return false };
        let migrated = node.metadata.annotation("storage.alpha.kubernetes.io/migrated-plugins").unwrap_or_default();
        let uses_csi =
            Plugin::of(&volume.spec.source).is_none_or(|(plugin, _)| migrated.split(',').any(|one| one == plugin.name));
        uses_csi && !driver.is_empty() && node.spec.drivers.iter().all(|registered| registered.name != driver)
    }

    /// The kubelet changes a volume's ownership after it has mounted it, so a recent failure outweighs the mount table.
    fn is_mounted(&self, volume: &str, failure: Option<(Step, Failure)>) -> bool {
        let is_over =
            |(step, failure): (Step, Failure)| step < Step::Mount || self.index.has_lasted(failure.last_time, SLOW);
        let (world, node) = (self.index.world, &self.pod.node_name);
        let latest = world.reports.named(node).filter(|_| world.storage(node).is_ok());
        let mut mounts = latest.into_iter().flat_map(|latest| latest.pod_storage().volume_mounts);
        self.are_all_mounted
            || (failure.is_none_or(is_over)
                && mounts.any(|one| one.volume == volume && one.pod_uid == self.pod.host_uid()))
    }
}

/// A state, since when it has held, and its last error.
type Found<'a> = (State<'a>, Option<Timestamp>, Option<Failure<'a>>);

/// When the pod lost its sandbox, or the kubelet took it up, or else when it was made.
pub(in crate::volumes) fn start_of(pod: &Pod) -> Option<Timestamp> {
    let lost_sandbox = pod.condition("PodReadyToStartContainers").filter(|_| pod.status.phase == Phase::Running);
    lost_sandbox
        .and_then(|sandbox| sandbox.last_transition_time)
        .or(pod.status.start_time)
        .or(pod.metadata.creation_timestamp)
}

/// Whether the pod has a node, and nothing shows yet that its volumes are mounted.
pub(in crate::volumes) fn is_awaiting_volumes(pod: &Pod) -> bool {
    pod.is_starting() && !is_past_volumes(pod)
}

/// The kubelet mounts every volume before it makes the sandbox, pulls an image or starts any container.
pub(in crate::volumes) fn is_past_volumes(pod: &Pod) -> bool {
    let status = &pod.status;
    let mut states =
        status.init_container_statuses.iter().chain(status.container_statuses.iter()).map(|one| &one.state);
    let has_own_address = !status.pod_ip.is_empty() && !pod.spec.host_network;
    pod.condition("PodReadyToStartContainers").map_or(has_own_address, |sandbox| sandbox.is_true())
        || states.any(|state| state.running.is_some() || state.failure_to_start().is_some())
}
