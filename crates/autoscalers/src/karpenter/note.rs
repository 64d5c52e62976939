//! What is worth knowing about a node of Karpenter's, and does not decide its verdict.

use std::fmt;

use nodewise_model::units;

#[derive(Clone, Debug)]
pub enum Note {
    DriftHeldByPods,
    /// With the message of the budget's blocker.
    DriftHeldByBudget(String),
    DriftHeldByNodeLimit,
    DrainWaits {
        pods: Vec<String>,
        grace_period: Option<String>,
    },
    ZonesAssumed,
}

impl Note {
    /// docs/api.md lists the causes.
    pub fn cause(&self) -> &'static str {
        match self {
            Self::DriftHeldByPods | Self::DriftHeldByBudget(_) | Self::DriftHeldByNodeLimit => "drift-held",
            Self::DrainWaits { .. } => "drain-waits",
            Self::ZonesAssumed => "zones-assumed",
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let drifted = "It has drifted from its NodePool and is due to be replaced.";
        match self {
            Self::DriftHeldByPods => {
                write!(out, "{drifted} Its pods hold that up too, since its NodeClaim has no terminationGracePeriod.")
            }
            Self::DriftHeldByBudget(why) => write!(out, "{drifted} {why}"),
            Self::DriftHeldByNodeLimit => {
                write!(out, "{drifted} Its pool is above its replicas or at limits.nodes, and launches no replacement.")
            }
            Self::DrainWaits { pods, grace_period } => {
                write!(out, "The drain waits for pods that are protected ({}), ", units::list(pods, 3))?;
                match grace_period {
                    Some(period) => write!(out, "and deletes them after the terminationGracePeriod of {period}."),
                    None => write!(out, "for ever if need be, since the NodeClaim has no terminationGracePeriod."),
                }
            }
            Self::ZonesAssumed => write!(
                out,
                "Its pods' spread or preference depends on the cloud's zones, which were not given. They are taken to be those \
                 that the cluster shows, or else the first three of the region."
            ),
        }
    }
}
