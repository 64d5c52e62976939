//! The state of a pod's claims, which the scheduler works out before it looks at any node.
//!
//! Mirrors `podHasPVCs` and `GetPodVolumeClaims` of the `VolumeBinding` plugin.

use std::fmt;

use nodewise_model::{Cluster, Kind, PersistentVolume, PersistentVolumeClaim, Pod, StorageClass, Volume};

#[derive(Clone, Debug)]
pub struct Claim<'a> {
    /// `None` if the pod names a claim that is not in the cluster.
    pub object: Option<&'a PersistentVolumeClaim>,
    pub is_ephemeral: bool,
    pub state: State<'a>,
}

#[derive(Clone, Debug)]
pub enum State<'a> {
    Bound(&'a PersistentVolume),
    /// Its class is `WaitForFirstConsumer`, so it gets a volume once the scheduler has chosen a node.
    Delayed(&'a StorageClass),
    Unusable(UnusableClaim<'a>),
    Unknown(Doubt),
}

/// A claim that keeps its pod off every node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnusableClaim<'a> {
    pub name: String,
    pub problem: Problem<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem<'a> {
    NotFound,
    /// The controller of ephemeral volumes has not created the claim yet.
    EphemeralNotCreated,
    /// The claim has the name of the pod's ephemeral volume, but another owner.
    EphemeralNotOwned,
    Terminating,
    Lost {
        volume: &'a str,
    },
    VolumeNotFound {
        volume: &'a str,
    },
    /// The claim names a volume, and the binding has not been completed.
    Prebound {
        volume: &'a str,
    },
    /// The claim is not bound, and its class has the binding mode `Immediate`.
    UnboundImmediate {
        class: &'a str,
    },
    NoClass,
    ClassNotFound {
        class: &'a str,
    },
}

/// A claim that cannot be judged, because it or what it refers to was not collected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub claim: String,
    pub missing: Kind,
    /// The object of that kind is there, and uses something that is not mirrored.
    pub is_unmirrored: bool,
}

impl Doubt {
    pub fn about_missing(claim: &str, missing: Kind) -> Self {
        Self { claim: claim.into(), missing, is_unmirrored: false }
    }
}

impl<'a> Claim<'a> {
    pub fn volume(&self) -> Option<&'a PersistentVolume> {
        if let State::Bound(volume) = self.state { Some(volume) } else { None }
    }
}

/// In the order of the pod's volumes.
pub fn of_pod<'a>(cluster: &'a Cluster, pod: &Pod) -> Vec<Claim<'a>> {
    pod.spec.volumes.iter().filter_map(|volume| claim(cluster, pod, volume)).collect()
}

/// The node for which an unbound claim is being provisioned, by its `selected-node` annotation.
pub fn reserved_node(claim: &PersistentVolumeClaim) -> Option<&str> {
    claim.selected_node().filter(|_| claim.spec.volume_name.is_empty() && claim.metadata.deletion_timestamp.is_none())
}

fn claim<'a>(cluster: &'a Cluster, pod: &Pod, volume: &Volume) -> Option<Claim<'a>> {
    let name = volume.claim_name(&pod.metadata.name)?;
    let object = cluster.claims.get(&pod.metadata.namespace, &name);
    let is_ephemeral = volume.ephemeral.is_some();
    let unusable = |problem| State::Unusable(UnusableClaim { name: name.clone(), problem });
    let not_found = |kind: Kind, namespace: &str, missing: &str, problem| match cluster
        .coverage(kind)
        .rules_out(namespace, missing)
    {
        true => unusable(problem),
        false => State::Unknown(Doubt::about_missing(&name, kind)),
    };
    let is_owned =
        |claim: &PersistentVolumeClaim| claim.metadata.controller().is_some_and(|owner| owner.uid == pod.metadata.uid);
    let state = match object.map(|claim| (claim, claim.spec.volume_name.as_str())) {
        None if is_ephemeral => {
            not_found(Kind::PersistentVolumeClaim, &pod.metadata.namespace, &name, Problem::EphemeralNotCreated)
        }
        None => not_found(Kind::PersistentVolumeClaim, &pod.metadata.namespace, &name, Problem::NotFound),
        Some((claim, volume)) if claim.status.phase == "Lost" => unusable(Problem::Lost { volume }),
        Some((claim, _)) if claim.metadata.deletion_timestamp.is_some() => unusable(Problem::Terminating),
        Some((claim, _)) if is_ephemeral && !is_owned(claim) => unusable(Problem::EphemeralNotOwned),
        Some((claim, volume)) if claim.is_bound() => match cluster.volumes.named(volume) {
            Some(volume) => State::Bound(volume),
            None => not_found(Kind::PersistentVolume, "", volume, Problem::VolumeNotFound { volume }),
        },
        Some((_, volume)) if !volume.is_empty() => unusable(Problem::Prebound { volume }),
        Some((claim, _)) => match (claim.class_name(), cluster.storage_classes.named(claim.class_name())) {
            (_, Some(class)) if class.waits_for_consumer() => State::Delayed(class),
            (class, Some(_)) => unusable(Problem::UnboundImmediate { class }),
            ("", None) => unusable(Problem::NoClass),
            (class, None) => not_found(Kind::StorageClass, "", class, Problem::ClassNotFound { class }),
        },
    };
    Some(Claim { object, is_ephemeral, state })
}

impl fmt::Display for UnusableClaim<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "claim {} {}", self.name, self.problem)
    }
}

impl fmt::Display for Problem<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Problem::NotFound => write!(out, "does not exist"),
            Problem::EphemeralNotCreated => write!(out, "has not been made for its ephemeral volume yet"),
            Problem::EphemeralNotOwned => write!(out, "was not made for this pod"),
            Problem::Terminating => write!(out, "is being deleted"),
            Problem::Lost { volume } => write!(out, "has lost volume {volume}"),
            Problem::VolumeNotFound { volume } => write!(out, "is bound to volume {volume}, which does not exist"),
            Problem::Prebound { volume } => write!(out, "names volume {volume} and is not bound to it"),
            Problem::UnboundImmediate { class } => {
                write!(out, "is not bound, and its class {class} binds before scheduling")
            }
            Problem::NoClass => write!(out, "is not bound and has no class"),
            Problem::ClassNotFound { class } => write!(out, "is not bound, and its class {class} does not exist"),
        }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_unmirrored {
            return write!(out, "resource claim {} has a selector or a device that nodewise cannot judge", self.claim);
        }
        write!(out, "claim {} cannot be followed, since its {} is not known", self.claim, self.missing)
    }
}
