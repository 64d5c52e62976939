//! Why a pod does not go on an existing node, and why a NodePool makes no new one for it.

use std::fmt;

use nodewise_model::{HOSTNAME_LABEL, Taint, ZONE_LABEL, units};

use super::{
    amounts::{self, Amounts},
    requirements::{Conflict, Values},
    topology_group::Kind,
};

/// A spread constraint or an affinity term that bears on a pod.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TopologyRule<'a> {
    pub kind: Kind,
    pub key: &'a str,
    pub is_preference: bool,
}

/// Follows a pod's name in a sentence.
impl fmt::Display for TopologyRule<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let domains = match self.key {
            HOSTNAME_LABEL => "hosts".into(),
            ZONE_LABEL => "zones".into(),
            key => format!("values of {key}"),
        };
        let verb = if self.is_preference { "prefers" } else { "requires" };
        match self.kind {
            Kind::Spread { .. } => write!(out, "{verb} an even spread over {domains} (topologySpreadConstraints)"),
            Kind::Affinity => write!(out, "{verb} the same {domains} as certain pods (podAffinity)"),
            Kind::AntiAffinity => write!(out, "{verb} separate {domains} (podAntiAffinity)"),
            Kind::InverseAntiAffinity => write!(out, "is kept out of {domains} by other pods' podAntiAffinity"),
        }
    }
}

/// What rules out the last of the existing nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Misfit<'a> {
    NoOtherNode,
    Taints,
    Selector,
    Volumes,
    Room,
    HostPort(i32),
    AttachLimit,
    Topology(TopologyRule<'a>),
    /// With the first label that its preferred node affinity names.
    PreferredNodes(&'a str),
    Devices,
}

impl Misfit<'_> {
    pub fn is_preference(self) -> bool {
        matches!(self, Self::PreferredNodes(_) | Self::Topology(TopologyRule { is_preference: true, .. }))
    }
}

/// Follows a pod's name in a sentence.
impl fmt::Display for Misfit<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoOtherNode => write!(out, "has no other node to go to"),
            Self::Taints => write!(out, "tolerates the taints of no other node"),
            Self::Selector => write!(out, "selects no other node that it tolerates"),
            Self::Volumes => write!(out, "has volumes that can reach no other node that it could run on"),
            Self::Room => write!(out, "finds no room on the other nodes that it could run on"),
            Self::HostPort(port) => write!(out, "needs the host port {port}, which is taken wherever there is room"),
            Self::AttachLimit => write!(out, "has volumes that would pass the attach limit wherever there is room"),
            Self::Topology(rule) => write!(out, "{rule}"),
            Self::PreferredNodes(key) => write!(out, "prefers nodes by their label {key} (nodeAffinity)"),
            Self::Devices => write!(out, "has a resource claim, and Karpenter places no such pod"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TooFewValues<'a> {
    pub key: &'a str,
    pub needed: usize,
    pub found: usize,
}

impl fmt::Display for TooFewValues<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = units::count(self.found, "value");
        write!(out, "have only {found} of {}, and the pool's minValues asks for {}", self.key, self.needed)
    }
}

/// Why a NodePool makes no node for a pod.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal<'a> {
    /// No type is small enough for what is left of its limit on this resource.
    Limit(&'a str),
    Taint(&'a Taint),
    HostPort(i32),
    Label(Box<Conflict<'a>>),
    VolumeLabel(Box<Conflict<'a>>),
    VolumesDisagree,
    Topology(TopologyRule<'a>),
    NoTypeLabelled(&'a str, Box<Values<'a>>),
    NotOffered,
    /// With the requests of the pod and the pool's DaemonSets.
    TooLarge(Box<Amounts<'a>>),
    MinValues(TooFewValues<'a>),
}

/// A clause whose "it" is the pool.
impl fmt::Display for Refusal<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conflict = |out: &mut fmt::Formatter<'_>, who, Conflict { key, wanted, allowed }: &Conflict| match allowed {
            _ if *key == HOSTNAME_LABEL => write!(out, "{who} a node by its hostname, which no new node has"),
            Some(allowed) => write!(out, "{who} {key} {wanted}, and a new node would have it {allowed}"),
            None => write!(out, "{who} {key} {wanted}, a label that the pool does not define"),
        };
        match self {
            Self::Limit(resource) => write!(out, "its limit on {resource} leaves no room for a node that would do"),
            Self::Taint(taint) => write!(out, "the pod does not tolerate its taint {taint}"),
            Self::HostPort(port) => write!(out, "a DaemonSet takes the host port {port} on each of its nodes"),
            Self::Label(label) => conflict(out, "the pod needs", label),
            Self::VolumeLabel(label) => conflict(out, "the pod's volumes need", label),
            Self::VolumesDisagree => write!(out, "the pod's volumes allow no common node"),
            Self::Topology(rule) => write!(out, "the pod {rule}, which no new node of it satisfies"),
            Self::NoTypeLabelled(key, values) => write!(out, "none of its instance types has {key} {values}"),
            Self::NotOffered => {
                write!(out, "no instance type that it allows is offered in a zone and as a capacity type that would do")
            }
            Self::TooLarge(requests) => {
                let requests = requests.iter().filter(|(resource, _)| *resource != "pods");
                let requests = units::list(requests.map(|(resource, amount)| amounts::describe(resource, amount)), 6);
                write!(out, "none of its instance types holds the pod with the DaemonSets ({requests})")
            }
            Self::MinValues(count) => write!(out, "the instance types that fit {count}"),
        }
    }
}
