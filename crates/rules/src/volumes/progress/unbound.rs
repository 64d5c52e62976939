//! Why a claim has no volume.

use std::fmt;

use nodewise_model::{Kind, PersistentVolume, PersistentVolumeClaim, Pod, StorageClass};
use nodewise_placement::{claim_templates::default_classes, claims::Doubt};

use super::{Failure, Progress, State, VolumeIndex};

#[derive(Clone, Copy, Debug)]
pub(in crate::volumes) enum ClassFault<'a> {
    NotFound(&'a str),
    NoDefault,
    /// It names no class, and has not been given this default.
    DefaultNotApplied(&'a StorageClass),
    /// Its class is the empty string, to which no default applies.
    OptedOut,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::volumes) enum BindFault<'a> {
    NamedVolumeMissing(&'a str),
    /// The volume that it names, or that it once had, is reserved for another claim or an earlier one of its name.
    Reserved(&'a PersistentVolume),
    /// The volume that it names differs in class, size or mode.
    NamedVolumeUnfit(&'a str),
    /// Its class makes no volumes, and no existing one fits.
    NoVolumeFits(&'a str),
}

impl<'a> Progress<'a> {
    /// For a claim that is not bound. `pod` is one that waits for it.
    pub fn of_unbound(index: &VolumeIndex<'a>, claim: &'a PersistentVolumeClaim, pod: Option<&Pod>) -> Self {
        let class = index.world.cluster.storage_classes.named(claim.class_name());
        let class_created = class.and_then(|class| class.metadata.creation_timestamp);
        // What was said before the class was made, or made again, is about its absence or its old parameters.
        let events = index.events().about_object("PersistentVolumeClaim", &claim.metadata);
        let events = events.filter(|event| matches!(&*event.reason, "ProvisioningFailed" | "VolumeMismatch"));
        let error = Failure::latest(events.filter(|event| event.last_time() >= class_created));
        let state = state_of(index, claim, class, error.is_some());
        let created =
            claim.metadata.creation_timestamp.map(|created| class_created.map_or(created, |of| of.max(created)));
        let since = match (&state, error, pod) {
            (State::Provisioning(_), Some(error), _) => error.first_time.max(created),
            (State::Provisioning(class), None, _) if class.waits_for_consumer() => pod
                .filter(|pod| has_had_node_chosen_long(pod))
                .and_then(|pod| pod.metadata.creation_timestamp.max(created)),
            _ => created,
        };
        Self { since, error, ..Self::of_claim(claim, None, state) }
    }
}

/// Nothing records when the scheduler chose a node for a claim. A pod that it last found unschedulable may have got one
/// a moment ago. After ten minutes it gives up on the binding, and writes that in place of the older reason.
fn has_had_node_chosen_long(pod: &Pod) -> bool {
    pod.condition("PodScheduled").is_none_or(|condition| condition.message.contains("binding volumes"))
}

fn state_of<'a>(
    index: &VolumeIndex<'a>,
    claim: &'a PersistentVolumeClaim,
    class: Option<&'a StorageClass>,
    has_failed: bool,
) -> State<'a> {
    let (cluster, named) = (&index.world.cluster, claim.spec.volume_name.as_str());
    let if_all = |kind, state| match index.world.shows_all(kind) {
        true => state,
        false => State::Unknown(Doubt::about_missing(&claim.metadata.name, kind)),
    };
    let unbindable = |fault| if_all(Kind::PersistentVolume, State::Unbindable(fault));
    if !named.is_empty() {
        return match cluster.volumes.named(named) {
            Some(volume) if is_reserved_for_another(volume, claim) => State::Unbindable(BindFault::Reserved(volume)),
            Some(_) => State::Unbindable(BindFault::NamedVolumeUnfit(named)),
            None => unbindable(BindFault::NamedVolumeMissing(named)),
        };
    }
    let existing = index.unbound_volumes();
    let waits_for_node = class.is_some_and(StorageClass::waits_for_consumer) && claim.selected_node().is_none();
    if !has_failed && existing.has_one_for(claim) {
        return State::Waiting;
    }
    // A claim that was deleted and made again does not get its retained volume back.
    let was_its_own = |volume: &&PersistentVolume| {
        volume.class_name() == claim.class_name() && is_reserved_for_another(volume, claim)
    };
    let retained = existing.naming(claim).find(was_its_own).and_then(|one| cluster.volumes.named(&one.metadata.name));
    let without_class = |fault| if_all(Kind::StorageClass, State::NoClass(fault));
    match (class, retained, claim.requested_class()) {
        // A provisioner that gives up on a node removes the annotation, so a failure outlasts it.
        (Some(class), ..) if class.provisions() && waits_for_node && !has_failed => State::Waiting,
        (Some(class), ..) if class.provisions() => State::Provisioning(class),
        (_, Some(volume), _) => State::Unbindable(BindFault::Reserved(volume)),
        (Some(class), ..) => unbindable(BindFault::NoVolumeFits(&class.metadata.name)),
        (_, _, Some("")) => if_all(Kind::PersistentVolume, State::NoClass(ClassFault::OptedOut)),
        (_, _, Some(name)) => without_class(ClassFault::NotFound(name)),
        (_, _, None) => without_class(
            default_classes(cluster).first().copied().map_or(ClassFault::NoDefault, ClassFault::DefaultNotApplied),
        ),
    }
}

fn is_reserved_for_another(volume: &PersistentVolume, claim: &PersistentVolumeClaim) -> bool {
    volume.spec.claim_ref.as_ref().is_some_and(|reserved| {
        (&reserved.namespace, &reserved.name) != (&claim.metadata.namespace, &claim.metadata.name)
            || (!reserved.uid.is_empty() && reserved.uid != claim.metadata.uid)
    })
}

impl fmt::Display for ClassFault<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound(class) => write!(out, "names class {class}, which does not exist"),
            Self::NoDefault => write!(out, "names no class, and no class is the default"),
            Self::DefaultNotApplied(class) => {
                write!(out, "names no class, and has not been given the default, {}", class.metadata.name)
            }
            Self::OptedOut => {
                write!(out, "has the class \"\", which takes no default, and no volume without a class fits")
            }
        }
    }
}

impl fmt::Display for BindFault<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NamedVolumeMissing(volume) => write!(out, "names volume {volume}, which does not exist"),
            Self::NamedVolumeUnfit(volume) => write!(out, "names volume {volume} and is not bound to it"),
            Self::NoVolumeFits(class) => write!(out, "fits no Available volume, and its class {class} makes none"),
            Self::Reserved(volume) => {
                let (name, phase, claim) =
                    (&volume.metadata.name, &volume.status.phase, volume.spec.claim_ref.as_ref());
                let owner = claim.map(|claim| format!("{}/{}", claim.namespace, claim.name)).unwrap_or_default();
                match phase.as_str() {
                    "Released" | "Failed" => {
                        write!(
                            out,
                            "cannot have volume {name}, which is {phase} and still names its deleted claim {owner}"
                        )
                    }
                    _ => write!(out, "cannot have volume {name}, which belongs to claim {owner}"),
                }
            }
        }
    }
}
