//! What a verdict of Karpenter's depends on, and neither the cluster nor the operator has told.

use std::fmt;

use nodewise_model::InstanceTypes;

use super::{
    scheduling::{is_complete, lists_every_type},
    settings::Switch,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Unknown {
    InstanceTypes,
    /// The catalogue is a list of prices, without sizes or zones.
    Sizes,
    /// The catalogue lacks some types' overhead or prices.
    Details,
    /// The catalogue gives a running node's type a smaller disk than the node has.
    DiskSize,
    Label(String),
    /// The price of this type, as the node has it.
    OwnPrice(String),
    /// As `NAME=VALUE`.
    Policy(String),
    Setting(Switch),
    /// A static pool shrinks, and Karpenter takes any of several nodes.
    WhichSurplusNode,
}

impl Unknown {
    /// What keeps a catalogue from settling every question about new nodes.
    pub(super) fn of_catalogue(types: &InstanceTypes) -> Option<Self> {
        match (types.is_empty(), lists_every_type(types)) {
            (true, _) => Some(Self::InstanceTypes),
            (false, false) => Some(Self::Sizes),
            (false, true) => (!is_complete(types)).then_some(Self::Details),
        }
    }

    /// docs/api.md lists the causes.
    pub fn cause(&self) -> &'static str {
        match self {
            Self::InstanceTypes | Self::Sizes | Self::Details | Self::DiskSize | Self::Label(_) | Self::OwnPrice(_) => {
                "prices-unknown"
            }
            Self::Policy(_) | Self::WhichSurplusNode => "not-mirrored",
            Self::Setting(_) => "autoscaler-unknown",
        }
    }
}

/// What is missing, and what would settle it.
impl fmt::Display for Unknown {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let depends = "that depends on what Karpenter can launch";
        match self {
            Self::InstanceTypes => {
                write!(out, "{depends}; give the cloud's instance types and prices with --instance-types FILE")
            }
            Self::Sizes => {
                write!(out, "{depends}, and the instance types that were given lack sizes or zones; give them as JSON")
            }
            Self::Details => write!(
                out,
                "{depends}, and the instance types that were given lack some of their overhead or prices; give them as JSON"
            ),
            Self::DiskSize => {
                write!(out, "{depends}, and its nodes have larger disks than the instance types that were given")
            }
            Self::Label(key) => {
                write!(out, "{depends}, and the instance types that were given do not say which have the label {key}")
            }
            Self::OwnPrice(name) => {
                write!(
                    out,
                    "the instance types that were given have no price for {name} in this node's zone and capacity type"
                )
            }
            Self::Policy(policy) => write!(out, "Karpenter's policy {policy} is not one that nodewise knows"),
            Self::Setting(switch) => write!(
                out,
                "that depends on a setting of Karpenter that the cluster does not show; give --autoscaler-flag {} or {}",
                switch.flag(false),
                switch.flag(true)
            ),
            Self::WhichSurplusNode => {
                write!(
                    out,
                    "its pool has more nodes than replicas, and Karpenter deletes any of the nodes that are like this one"
                )
            }
        }
    }
}
