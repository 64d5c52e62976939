//! How far each of a pod's volumes has come on its way from claim to mount, and what holds it up.
//!
//! `pending` shows this as it is. The rules wait until it has lasted longer than it does when all is well.

mod disk;
mod failure;
mod holder;
mod index;
mod mount_state;
mod on_node;
mod unbound;

use std::fmt;

use nodewise_model::{
    PersistentVolume, PersistentVolumeClaim, Pod, SignedDuration, StorageClass, Timestamp, Volume, VolumeAttachment,
};
use nodewise_placement::claims::{self, Claim, Doubt, Problem, UnusableClaim};

use self::on_node::OnNode;
pub(super) use self::{
    disk::{DiskId, is_for_one_node},
    failure::{Code, Failure},
    holder::{Hold, Holder, NodeState},
    index::VolumeIndex,
    mount_state::MountState,
    on_node::{is_awaiting_volumes, is_past_volumes, start_of},
    unbound::{BindFault, ClassFault},
};

/// For a state that will not end by itself. It only has to outlast objects that are applied one after another.
pub(super) const SETTLED: SignedDuration = SignedDuration::from_mins(1);
/// For errors, and for a volume on its way off a node. The attacher has tried seven times by then.
pub(super) const RETRIED: SignedDuration = SignedDuration::from_mins(2);
/// For an attach, a detach or a mount that is merely not done. The controller and the kubelet each wait two minutes.
pub(super) const SLOW: SignedDuration = SignedDuration::from_mins(5);
/// The same for provisioning. It is how long the scheduler waits for it.
const SLOW_PROVISIONING: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Class,
    Provision,
    Bind,
    Attach,
    Stage,
    Mount,
}

impl Step {
    /// As `PendingVolume.step` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::Provision => "provision",
            Self::Bind => "bind",
            Self::Attach => "attach",
            Self::Stage => "stage",
            Self::Mount => "mount",
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum State<'a> {
    Unknown(Doubt),
    /// Nothing is wrong with it. It goes on once the pod has a node.
    Waiting,
    NoClass(ClassFault<'a>),
    Provisioning(&'a StorageClass),
    Unbindable(BindFault<'a>),
    Unusable(Problem<'a>),
    DriverMissing(Step, &'a str),
    Held(Box<Holder<'a>>),
    /// The controller has made no VolumeAttachment, though nothing is in its way.
    AttachNotRequested,
    Attaching(&'a VolumeAttachment),
    Failing(Step),
    /// The agent or a timeout of the kubelet shows this, with no error that says why.
    NotMounted(Step),
    /// Nothing shows whether it is mounted.
    Unseen {
        is_attached: bool,
    },
    Mounted,
}

#[derive(Clone, Debug)]
pub(super) struct Progress<'a> {
    /// The claim's name, or else the volume's.
    pub name: String,
    pub has_claim: bool,
    pub claim: Option<&'a PersistentVolumeClaim>,
    pub volume: Option<&'a PersistentVolume>,
    pub state: State<'a>,
    pub since: Option<Timestamp>,
    pub error: Option<Failure<'a>>,
}

impl<'a> Progress<'a> {
    /// For each claim of a pod that has not started, and then for its other volumes that have failed.
    pub fn of_pod(index: &VolumeIndex<'a>, pod: &'a Pod) -> Vec<Self> {
        let claims = claims::of_pod(&index.world.cluster, pod);
        let all = claims.iter().map(|claim| Self::before_node(index, pod, claim));
        if pod.node_name.is_empty() {
            return all.collect();
        }
        let mut on_node = OnNode::of(index, pod);
        let in_pod = pod.spec.volumes.iter().filter(|volume| volume.claim_name("").is_some());
        let follow = |(progress, in_pod): (Self, &Volume)| match progress.state {
            State::Waiting | State::Unknown(_) => on_node.follow(&in_pod.name, progress),
            _ => progress,
        };
        let mut all: Vec<Self> = all.zip(in_pod).map(follow).collect();
        all.extend(on_node.others());
        all
    }

    /// Every volume that holds up a pod which is still wanted. A pod on a node that is down waits for that instead.
    pub fn of_waiting_pods<'i>(index: &'i VolumeIndex<'a>) -> impl Iterator<Item = (&'a Pod, Self)> + 'i {
        let is_on_live_node =
            |pod: &Pod| matches!(NodeState::of(index.world, &pod.node_name), NodeState::Ready(_) | NodeState::Unknown);
        let cluster = &index.world.cluster;
        let starting = cluster.pods.iter().filter(move |pod| is_awaiting_volumes(pod) && is_on_live_node(pod));
        let pods = cluster.pending_pods().chain(starting).filter(|pod| !pod.is_terminating());
        let all = pods.flat_map(move |pod| Self::of_pod(index, pod).into_iter().map(move |progress| (pod, progress)));
        all.filter(|(_, progress)| progress.step().is_some())
    }

    fn named(name: &str, state: State<'a>) -> Self {
        Self { name: name.into(), has_claim: false, claim: None, volume: None, state, since: None, error: None }
    }

    fn of_claim(claim: &'a PersistentVolumeClaim, volume: Option<&'a PersistentVolume>, state: State<'a>) -> Self {
        Self { has_claim: true, claim: Some(claim), volume, ..Self::named(&claim.metadata.name, state) }
    }

    fn before_node(index: &VolumeIndex<'a>, pod: &'a Pod, claim: &Claim<'a>) -> Self {
        let created = pod.metadata.creation_timestamp;
        let stopped = |name: &str, state| Self { has_claim: true, claim: claim.object, ..Self::named(name, state) };
        match (&claim.state, claim.object) {
            (claims::State::Bound(volume), Some(object)) => {
                // The scheduler keeps a second pod of a ReadWriteOncePod claim off every node.
                let is_for_one_pod = pod.node_name.is_empty() && is_for_one_pod(object);
                match is_for_one_pod.then(|| index.users(&DiskId::of(volume)).first()).flatten() {
                    Some(user) => {
                        let state = State::Held(Box::new(Holder::on(index, volume, &user.node_name)));
                        Self { since: created, ..Self::of_claim(object, Some(volume), state) }
                    }
                    None => Self::of_claim(object, Some(volume), State::Waiting),
                }
            }
            (claims::State::Unknown(doubt), _) => stopped(&doubt.claim, State::Unknown(doubt.clone())),
            (claims::State::Unusable(UnusableClaim { name, problem }), _) if !awaits_volume(*problem) => {
                Self { since: created, ..stopped(name, State::Unusable(*problem)) }
            }
            // Some tools strip the annotation that marks a claim as bound.
            (_, Some(object)) if object.status.phase == "Bound" => {
                Self::of_claim(object, index.world.cluster.volumes.named(&object.spec.volume_name), State::Waiting)
            }
            (_, Some(object)) => Self::of_unbound(index, object, Some(pod)),
            (_, None) => stopped("", State::Waiting),
        }
    }

    /// Where it is held up, if it is known to be.
    pub fn step(&self) -> Option<Step> {
        match self.state {
            State::Unknown(_) | State::Waiting | State::Unseen { .. } | State::Mounted => None,
            State::NoClass(_) => Some(Step::Class),
            State::Provisioning(_) => Some(Step::Provision),
            State::Unbindable(_) | State::Unusable(_) => Some(Step::Bind),
            State::Held(_) | State::AttachNotRequested | State::Attaching(_) => Some(Step::Attach),
            State::DriverMissing(step, _) | State::Failing(step) | State::NotMounted(step) => Some(step),
        }
    }

    /// The code of its error, unless that only says that an operation is taking long.
    pub fn refusal(&self) -> Option<Code> {
        self.error.map(|error| error.code).filter(|code| *code != Code::Unfinished)
    }

    /// Whether a driver has been at it for longer than it takes when all is well.
    pub fn is_overdue(&self, index: &VolumeIndex) -> bool {
        let patience = match (self.refusal(), self.step()) {
            (Some(_), _) => RETRIED,
            (None, Some(Step::Provision)) => SLOW_PROVISIONING,
            (None, _) => SLOW,
        };
        index.has_lasted(self.since, patience)
    }

    /// What it waits for, as the rest of a sentence that begins with its name.
    pub fn predicate(&self) -> String {
        let done = |step| {
            if step == Step::Attach {
                "attached"
            } else if step == Step::Stage {
                "staged"
            } else {
                "mounted"
            }
        };
        match &self.state {
            State::Unknown(doubt) => format!("cannot be followed, since its {} is not known", doubt.missing),
            State::Waiting => String::new(),
            State::NoClass(fault) => fault.to_string(),
            State::Provisioning(class) if self.refusal().is_some() => {
                format!("gets no volume, because {} fails to make one", class.provisioner)
            }
            State::Provisioning(class) => format!("waits for {} to make its volume", class.provisioner),
            State::Unbindable(fault) => fault.to_string(),
            State::Unusable(problem) => problem.to_string(),
            State::DriverMissing(_, driver) => format!("needs {driver}, which is not registered on the pod's node"),
            State::Held(holder) => format!("is held by {}", holder.name()),
            State::AttachNotRequested => "has no VolumeAttachment yet, which the controller manager makes".into(),
            State::Attaching(attachment) if self.refusal().is_some() => {
                format!("cannot be attached, because {} fails to do it", attachment.spec.attacher)
            }
            State::Attaching(attachment) => format!("waits for {} to attach it", attachment.spec.attacher),
            State::Failing(step) => format!("cannot be {}", done(*step)),
            State::NotMounted(Step::Stage) => "has no mount on the node yet, and no error says why".into(),
            State::NotMounted(_) => "is not mounted for the pod yet, and no error says why".into(),
            State::Unseen { is_attached: true } => "is attached, and nothing shows whether it is mounted".into(),
            State::Unseen { is_attached: false } => "is bound, and nothing shows whether it is mounted".into(),
            State::Mounted => "is mounted".into(),
        }
    }
}

/// `claim data waits for ebs.csi.aws.com to attach it`.
impl fmt::Display for Progress<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} {}", if self.has_claim { "claim" } else { "volume" }, self.name, self.predicate())
    }
}

pub(super) fn is_for_one_pod(claim: &PersistentVolumeClaim) -> bool {
    claim.spec.access_modes.iter().any(|mode| mode == "ReadWriteOncePod")
}

/// Whether the claim is sound, and only lacks a volume.
fn awaits_volume(problem: Problem) -> bool {
    use Problem::{ClassNotFound, NoClass, Prebound, UnboundImmediate};
    matches!(problem, Prebound { .. } | UnboundImmediate { .. } | NoClass | ClassNotFound { .. })
}
