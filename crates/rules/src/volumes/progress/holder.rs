//! A node that has a volume, and what keeps the volume there.

use nodewise_model::{Kind, Node, PersistentVolume, Phase, Pod, Timestamp, VolumeAttachment, units};

use super::{
    MountState, VolumeIndex,
    disk::{self, DiskId},
    mount_state::just_heard,
};
use crate::{World, volumes::text::MAX_NAMED};

#[derive(Clone, Copy, Debug)]
pub(in crate::volumes) enum NodeState<'a> {
    Ready(&'a Node),
    NotReady(&'a Node),
    Gone,
    /// The Node was not collected.
    Unknown,
}

impl<'a> NodeState<'a> {
    pub fn of(world: &'a World, name: &str) -> Self {
        match world.cluster.nodes.named(name) {
            Some(node) if node.condition("Ready").is_some_and(|ready| !ready.is_true()) => Self::NotReady(node),
            Some(node) => Self::Ready(node),
            None if world.shows_all(Kind::Node) => Self::Gone,
            None => Self::Unknown,
        }
    }

    pub fn node(self) -> Option<&'a Node> {
        if let Self::Ready(node) | Self::NotReady(node) = self { Some(node) } else { None }
    }

    /// Since when it has been not ready, if it is.
    pub fn down_since(self) -> Option<Timestamp> {
        if let Self::NotReady(node) = self { node.condition("Ready")?.last_transition_time } else { None }
    }

    /// Whether its agent has spoken since it stopped being ready, which proves that the machine is on.
    pub fn is_still_on(self, world: &World) -> bool {
        let heard = self.node().and_then(|node| just_heard(world, node.name()));
        heard.zip(self.down_since()).is_some_and(|(heard, down)| heard > down)
    }
}

/// What keeps a volume on a node. Each has a rule and a fix of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::volumes) enum Hold {
    RunningPod,
    TerminatingPod,
    DeadNode,
    /// Nothing but the attachment itself.
    Attachment,
}

#[derive(Clone, Debug)]
pub(in crate::volumes) struct Holder<'a> {
    pub volume: &'a PersistentVolume,
    pub node: &'a str,
    pub state: NodeState<'a>,
    pub attachment: Option<&'a VolumeAttachment>,
    pub pods: Vec<&'a Pod>,
    /// Whether every pod that could use the volume was collected.
    pub are_pods_known: bool,
    /// Whether the node lists it in `volumesInUse`.
    pub is_in_use: bool,
    pub mount: MountState,
}

impl<'a> Holder<'a> {
    pub fn on(index: &VolumeIndex<'a>, volume: &'a PersistentVolume, node: &'a str) -> Self {
        let (world, disk) = (index.world, DiskId::of(volume));
        let state = NodeState::of(world, node);
        let mut in_use = state.node().into_iter().flat_map(|node| &node.status.volumes_in_use);
        let namespace = volume.spec.claim_ref.as_ref().map_or("", |claim| &claim.namespace);
        let is_complete = |kind| world.cluster.coverage(kind).is_complete_in(namespace);
        Self {
            volume,
            node,
            state,
            attachment: index.attachment_on(&disk, node),
            pods: index.users_on(&disk, node).to_vec(),
            are_pods_known: is_complete(Kind::Pod) && is_complete(Kind::PersistentVolumeClaim),
            is_in_use: in_use.any(|name| DiskId::from_unique_name(name).as_ref() == Some(&disk)),
            mount: MountState::of(world, node, volume),
        }
    }

    /// The other node that keeps a one-node volume from being attached to `wanted_on`.
    pub fn elsewhere(index: &VolumeIndex<'a>, volume: &'a PersistentVolume, wanted_on: &str) -> Option<Self> {
        if !disk::is_for_one_node(volume) || index.needs_attaching(volume) == Some(false) {
            return None;
        }
        let disk = DiskId::of(volume);
        // An attach that never succeeded does not stop the controller from trying another node.
        let attachments = index.attachments(&disk).iter().filter(|one| one.status.attached != Some(false));
        let recorded =
            attachments.map(|one| one.spec.node_name.as_str()).chain(index.reporting_nodes(&disk).iter().copied());
        // In-tree iSCSI has no VolumeAttachments, and a dump may lack them, but a pod that runs must have the volume.
        let is_awaited = index.needs_attaching(volume).is_some() && index.attachment_on(&disk, wanted_on).is_none();
        let running = index.users(&disk).iter().filter(|pod| is_awaited && pod.status.phase != Phase::Pending);
        let node = recorded.chain(running.map(|pod| pod.node_name.as_str())).find(|node| *node != wanted_on)?;
        Some(Self::on(index, volume, node))
    }

    /// When the controller asked the driver to detach it, if it has.
    pub fn detach_requested(&self) -> Option<Timestamp> {
        self.attachment?.metadata.deletion_timestamp
    }

    pub fn hold(&self) -> Hold {
        match self.state {
            _ if self.detach_requested().is_some() => Hold::Attachment,
            NodeState::Gone => Hold::Attachment,
            NodeState::NotReady(_) => Hold::DeadNode,
            _ if self.pods.is_empty() => Hold::Attachment,
            _ if self.pods.iter().all(|pod| pod.is_terminating()) => Hold::TerminatingPod,
            _ => Hold::RunningPod,
        }
    }

    /// `None` unless a current report or a pod settles it. A pod that wants the volume may mount it at any moment.
    pub fn is_forced_detach_safe(&self) -> Option<bool> {
        match (self.mount.is_mounted(), self.state) {
            (Some(true), _) => Some(false),
            (_, NodeState::Ready(_)) if !self.pods.is_empty() => Some(false),
            (Some(false), _) if self.pods.is_empty() && self.are_pods_known => Some(true),
            _ => None,
        }
    }

    /// `pod shop/db-0 on node a`, or `node a, which no longer exists`.
    pub fn name(&self) -> String {
        let names = self.pods.iter().map(|pod| pod.metadata.qualified_name());
        let pods = match self.pods.len() {
            0 => String::new(),
            1 => format!("pod {} on ", units::list(names, 1)),
            _ => format!("pods {} on ", units::list(names, MAX_NAMED)),
        };
        let remark = match (self.state, self.hold()) {
            (NodeState::Gone, _) => ", which no longer exists",
            (NodeState::NotReady(_), _) => ", which is not ready",
            (_, Hold::TerminatingPod) => ", where it is still being stopped",
            _ if self.pods.is_empty() && self.are_pods_known => ", where no pod uses it",
            _ => "",
        };
        format!("{pods}node {}{remark}", self.node)
    }

    /// What the API and the node each say, as clauses.
    pub fn facts(&self) -> Vec<String> {
        let attachment = self.attachment.map(|one| match one.metadata.deletion_timestamp {
            Some(since) => format!("VolumeAttachment {} has been detaching since {since}", one.metadata.name),
            None => format!("its VolumeAttachment is {}", one.metadata.name),
        });
        let in_use = self.is_in_use.then(|| match self.is_forced_detach_safe() {
            Some(true) => "the node lists it in volumesInUse, and that entry is stale".into(),
            _ => "the node lists it in volumesInUse".into(),
        });
        // With a pod running there, it adds nothing to say that no agent looked.
        let is_plain = self.hold() == Hold::RunningPod && self.mount.is_mounted().is_none();
        let mount = (!is_plain && self.state.node().is_some()).then(|| self.mount.to_string());
        [attachment, in_use, mount].into_iter().flatten().collect()
    }
}
