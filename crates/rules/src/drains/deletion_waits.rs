//! What a node that is being removed still waits for.

use std::collections::BTreeMap;

use nodewise_autoscalers::{Scaler, karpenter};
use nodewise_model::{Kind, Node, Pod, PodDisruptionBudget, RefusedBy, VolumeAttachment};
use nodewise_placement::{
    admission::{Admission, Answer},
    budgets::{self, Budgets, Health, Refusal},
};

use super::is_drained;
use crate::World;

#[derive(Clone, Debug)]
pub(crate) enum Wait<'a> {
    Pod(&'a Pod, PodWait<'a>),
    Attachment(&'a VolumeAttachment),
}

#[derive(Clone, Debug)]
pub(crate) enum PodWait<'a> {
    Admission(RefusedBy<'a>),
    Budgets(Vec<&'a PodDisruptionBudget>),
    DoNotDisrupt,
    /// The pod is past its grace period, on a node whose kubelet cannot confirm that it stopped.
    KubeletGone,
    /// The pod is past its grace period, and has finalizers.
    Finalizers,
    /// The pod is past its grace period, and its kubelet has not stopped it.
    NotStopped,
    MaybeAdmission(RefusedBy<'a>),
    /// The pod is within its grace period.
    Stopping,
    /// Nothing that can be seen refuses its eviction.
    NotEvicted,
}

impl Wait<'_> {
    fn rank(&self) -> u8 {
        let Self::Pod(_, wait) = self else { return 9 };
        match wait {
            PodWait::Admission(_) => 0,
            PodWait::Budgets(_) => 1,
            PodWait::DoNotDisrupt => 2,
            PodWait::KubeletGone => 3,
            PodWait::Finalizers => 4,
            PodWait::NotStopped => 5,
            PodWait::MaybeAdmission(_) => 6,
            PodWait::Stopping => 7,
            PodWait::NotEvicted => 8,
        }
    }
}

/// The indexes that the nodes of one run share.
pub(crate) struct Waits<'a> {
    world: &'a World,
    admission: Admission<'a>,
    budgets: Budgets<'a>,
    attachments: BTreeMap<&'a str, Vec<&'a VolumeAttachment>>,
}

impl<'a> Waits<'a> {
    pub fn new(world: &'a World) -> Self {
        let cluster = &world.cluster;
        let mut attachments = BTreeMap::<_, Vec<_>>::new();
        for attachment in cluster.attachments.iter() {
            attachments.entry(&*attachment.spec.node_name).or_default().push(attachment);
        }
        Self { world, admission: Admission::new(cluster), budgets: Budgets::new(cluster), attachments }
    }

    /// The most telling comes first. Volumes are detached only after their pods have gone, so they count only then.
    pub fn of(&mut self, node: &'a Node) -> Vec<Wait<'a>> {
        let world = self.world;
        let is_karpenters = world.node_groups().scaler_of(node.name()) == Scaler::Karpenter;
        // Karpenter evicts DaemonSets' pods too, and no pod that would come straight back.
        let tolerates_taint = |pod: &Pod| {
            let mut tolerations = pod.spec.tolerations.iter();
            node.taint(karpenter::DISRUPTED_TAINT).is_some_and(|taint| tolerations.any(|one| one.tolerates(taint)))
        };
        let pods = world.cluster.pods_on(node.name()).filter(|pod| match is_karpenters {
            true => !pod.is_finished() && !pod.is_mirror() && !tolerates_taint(pod),
            false => is_drained(pod),
        });
        let mut waits: Vec<_> = pods.map(|pod| Wait::Pod(pod, self.of_pod(pod, node, is_karpenters))).collect();
        if waits.is_empty() {
            waits.extend(self.attachments.get(node.name()).into_iter().flatten().map(|one| Wait::Attachment(one)));
        }
        waits.sort_by_key(Wait::rank);
        waits
    }

    /// The kinds that could show more than [`Self::of`] does, and were not collected.
    pub fn missing_kinds(&self) -> impl Iterator<Item = Kind> {
        let kinds = [Kind::PodDisruptionBudget, Kind::VolumeAttachment, Kind::ValidatingWebhookConfiguration];
        kinds.into_iter().filter(|kind| !self.world.cluster.knows(*kind))
    }

    fn of_pod(&mut self, pod: &'a Pod, node: &Node, is_karpenters: bool) -> PodWait<'a> {
        // A pod's deletion time is the end of its grace period.
        match pod.metadata.deletion_timestamp {
            Some(deadline) if self.world.now <= deadline => return PodWait::Stopping,
            Some(_) if !node.is_ready() => return PodWait::KubeletGone,
            Some(_) if !pod.metadata.finalizers.is_empty() => return PodWait::Finalizers,
            Some(_) => return PodWait::NotStopped,
            None if is_karpenters && karpenter::pods::is_protected(self.world.karpenter(), pod) => {
                return PodWait::DoNotDisrupt;
            }
            None => {}
        }
        let answers = self.admission.on_eviction(pod);
        if let Some((check, _)) = answers.iter().find(|(_, answer)| answer.surely_refuses()) {
            return PodWait::Admission(check.name);
        }
        let covering = self.budgets.covering(pod);
        match budgets::check_eviction(Health::of(pod), covering, |budget| self.budgets.status(budget)) {
            Err(Refusal::SeveralBudgets(budgets)) => PodWait::Budgets(budgets),
            Err(Refusal::Stale(budget) | Refusal::Exhausted(budget)) => PodWait::Budgets(vec![budget]),
            Ok(_) => (answers.iter().find(|(_, answer)| *answer == Answer::MayRefuse))
                .map_or(PodWait::NotEvicted, |(check, _)| PodWait::MaybeAdmission(check.name)),
        }
    }
}
