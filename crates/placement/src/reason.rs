//! Why a filter rejects a node.

use std::fmt;

use nodewise_model::{PersistentVolume, PersistentVolumeClaim, Taint};

use crate::{
    claims::UnusableClaim,
    host_ports::HostPort,
    translation::{Plugin, TranslationError},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Reason<'a> {
    Cordoned,
    /// The pod does not tolerate this taint.
    Taint(&'a Taint),
    NodeAffinity,
    /// Another pod on the node uses this host port.
    Port(HostPort),
    TooManyPods,
    /// The node has too little of the resource with this name.
    Insufficient(String),
    /// The pod's volume with this name is a disk that another pod on the node uses.
    DiskInUse(&'a str),
    /// Another pod uses this `ReadWriteOncePod` claim.
    ClaimInUse(&'a PersistentVolumeClaim),
    /// The node cannot attach more volumes of the driver with this name.
    AttachLimit(&'a str),
    /// The driver with this name keeps pods off the nodes on which it is not registered.
    DriverMissing(&'a str),
    UnusableClaim(UnusableClaim<'a>),
    /// This in-tree volume cannot be translated for the driver that replaced its plugin.
    Untranslatable(&'a PersistentVolume, &'static Plugin, TranslationError),
    VolumeAffinity(&'a PersistentVolume),
    /// The claim's `selected-node` annotation names this other node.
    Reserved(&'a PersistentVolumeClaim, &'a str),
    /// No existing volume for this claim is on the node, and none can be provisioned there.
    NothingToBind(&'a PersistentVolumeClaim),
    /// No CSIStorageCapacity for the node is large enough for this claim.
    NoCapacity(&'a PersistentVolumeClaim),
    VolumeZone(&'a PersistentVolume),
    /// The node lacks this topology key of a spread constraint.
    SpreadLabel(&'a str),
    /// The pod would exceed the `maxSkew` of its constraint with this topology key.
    Skew(&'a str),
    PodAffinity,
    /// The pod's own anti-affinity term with this topology key rules the node out.
    AntiAffinity(&'a str),
    /// Another pod's anti-affinity term with this topology key rules the node out.
    OthersAntiAffinity(&'a str),
    /// The ResourceClaim with this name does not exist, or is being deleted.
    NoResourceClaim(&'a str),
    /// The ResourceClaim with this name has devices that the node cannot reach.
    DevicesElsewhere(&'a str),
    /// The node lacks free devices for the ResourceClaims with these names.
    NoDevices(Vec<&'a str>),
}

impl Reason<'_> {
    /// Whether it is about where the pod's volumes are or can be made.
    pub fn is_about_volumes(&self) -> bool {
        use Reason::{NoCapacity, NothingToBind, Reserved, VolumeAffinity, VolumeZone};
        matches!(self, VolumeAffinity(_) | VolumeZone(_) | Reserved(..) | NothingToBind(_) | NoCapacity(_))
    }

    /// Whether it would hold for any node, even a new one.
    pub fn is_about_the_pod(&self) -> bool {
        matches!(
            self,
            Self::UnusableClaim(_) | Self::Untranslatable(..) | Self::ClaimInUse(_) | Self::NoResourceClaim(_)
        )
    }
}

/// Completes "the node is rejected: ...".
impl fmt::Display for Reason<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cordoned => write!(out, "cordoned"),
            Self::Taint(taint) => write!(out, "untolerated taint {taint}"),
            Self::NodeAffinity => write!(out, "does not match the pod's node selector or affinity"),
            Self::Port(port) => write!(out, "host port {port} is taken"),
            Self::TooManyPods => write!(out, "too many pods"),
            Self::Insufficient(resource) => write!(out, "insufficient {resource}"),
            Self::DiskInUse(volume) => write!(out, "another pod there has the disk of volume {volume}"),
            Self::ClaimInUse(claim) => {
                write!(out, "claim {} is ReadWriteOncePod and another pod has it", claim.metadata.name)
            }
            Self::AttachLimit(driver) => write!(out, "at the attach limit of {driver}"),
            Self::DriverMissing(driver) => write!(out, "lacks the driver {driver}, which must be registered first"),
            Self::NoResourceClaim(claim) => write!(out, "resource claim {claim} does not exist, or is being deleted"),
            Self::DevicesElsewhere(claim) => write!(out, "cannot reach the devices of resource claim {claim}"),
            Self::NoDevices(claims) => write!(out, "no free devices for resource claim {}", claims.join(" and ")),
            Self::UnusableClaim(claim) => claim.fmt(out),
            Self::Untranslatable(volume, plugin, error) => {
                write!(out, "volume {} cannot be translated for {}: {error}", volume.metadata.name, plugin.driver)
            }
            Self::VolumeAffinity(volume) => {
                write!(out, "does not match the node affinity of volume {}", volume.metadata.name)
            }
            Self::Reserved(claim, node) => write!(out, "claim {} is reserved for node {node}", claim.metadata.name),
            Self::NothingToBind(claim) => {
                write!(out, "no volume for claim {} exists or can be made there", claim.metadata.name)
            }
            Self::NoCapacity(claim) => write!(out, "not enough free storage for claim {}", claim.metadata.name),
            Self::VolumeZone(volume) => {
                write!(out, "does not match the zone or region label of volume {}", volume.metadata.name)
            }
            Self::SpreadLabel(key) => write!(out, "lacks the label {key}, over which the pod spreads"),
            Self::Skew(key) => write!(out, "would exceed the pod's maxSkew over {key}"),
            Self::PodAffinity => write!(out, "is not near the pods that the pod's affinity requires"),
            Self::AntiAffinity(key) => write!(out, "shares its {key} with a pod that the pod's anti-affinity avoids"),
            Self::OthersAntiAffinity(key) => {
                write!(out, "shares its {key} with a pod whose anti-affinity avoids this one")
            }
        }
    }
}
