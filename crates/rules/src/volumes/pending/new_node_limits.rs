//! What a pod's volumes and selectors say about any new node, whichever group would add it.

use std::{collections::BTreeSet, fmt};

use nodewise_model::Pod;
use nodewise_placement::{Diagnosis, Reason, claims};

use crate::volumes::{
    drivers,
    node_index::NodeIndex,
    volume_topology::{Fault, VolumeTopology},
    zone_labels,
};

pub(super) struct NewNodeLimits<'a> {
    pub no_node_helps: Option<NoNodeHelps<'a>>,
    /// The zones in which a node would have to be. `None` means any zone.
    pub zones: Option<BTreeSet<String>>,
}

/// Why no node that could be added would take the pod.
#[derive(Clone)]
pub(super) enum NoNodeHelps<'a> {
    /// A filter's reason that holds for any node.
    Pod(Reason<'a>),
    ClaimReserved {
        node: &'a str,
    },
    LocalVolume {
        volume: &'a str,
    },
    /// A volume needs node labels that only this driver sets, and it is registered on no node.
    DriverMissing {
        keys: Vec<String>,
        driver: &'a str,
    },
    NoCommonZone,
}

impl<'a> NewNodeLimits<'a> {
    /// `diagnosis` is for the nodes that exist.
    pub fn of(index: &NodeIndex<'a>, pod: &Pod, diagnosis: &Diagnosis<'a>) -> Self {
        let mut reasons = diagnosis.rejections.iter().map(|(reason, _)| reason);
        let mut no_node_helps = reasons.find(|reason| reason.is_about_the_pod()).cloned().map(NoNodeHelps::Pod);
        let mut zones = zone_labels::selected_zones(index, &pod.spec);
        for claim in claims::of_pod(&index.world.cluster, pod) {
            if let Some(node) = claim.object.and_then(claims::reserved_node) {
                no_node_helps.get_or_insert(NoNodeHelps::ClaimReserved { node });
            }
            let Some(topology) = claim.volume().map(|volume| VolumeTopology::of(index, volume)) else { continue };
            no_node_helps = no_node_helps.or_else(|| NoNodeHelps::for_volume(index, &topology));
            if !topology.zones.is_empty() && zone_labels::are_named(&topology.zones) {
                zones = Some(zones.map_or(topology.zones.clone(), |so_far| &so_far & &topology.zones));
            }
        }
        if zones.as_ref().is_some_and(BTreeSet::is_empty) {
            no_node_helps.get_or_insert(NoNodeHelps::NoCommonZone);
        }
        Self { no_node_helps, zones }
    }
}

impl<'a> NoNodeHelps<'a> {
    fn for_volume(index: &NodeIndex, topology: &VolumeTopology<'a>) -> Option<Self> {
        if !topology.hosts.is_empty() {
            return Some(Self::LocalVolume { volume: &topology.first().metadata.name });
        }
        let Fault::LabelsMissing(keys) = topology.fault(index)? else { return None };
        let driver = drivers::missing_for_labels(index, topology, &keys, &index.nodes.all())?;
        Some(Self::DriverMissing { keys, driver })
    }
}

impl fmt::Display for NoNodeHelps<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pod(reason) => reason.fmt(out),
            Self::ClaimReserved { node } => write!(out, "a claim is reserved for node {node}"),
            Self::LocalVolume { volume } => write!(out, "volume {volume} is local to one node"),
            Self::DriverMissing { keys, driver } => {
                write!(out, "a new node would lack {} too, until {driver} is installed", keys.join(" and "))
            }
            Self::NoCommonZone => write!(out, "the pod's volumes and selectors have no zone in common"),
        }
    }
}
