//! The one cause to act on, out of all the reasons that the filters give for a pending pod.

use nodewise_model::{Kind, Pod, units};
use nodewise_placement::{
    Diagnosis, Reason, RuledOut,
    claims::{self, Claim, State},
};

use crate::volumes::{
    conflict::{self, Conflict},
    drivers,
    node_index::NodeIndex,
    progress::{self, Progress},
    text::{self, MAX_NAMED},
    volume_topology::{Fault, VolumeTopology},
};

/// Why the scheduler does not try a pod at all.
#[derive(Clone, Copy)]
pub(super) enum Hold {
    Terminating,
    SchedulingGates,
}

impl Hold {
    pub fn of(pod: &Pod) -> Option<Self> {
        let gated = (!pod.spec.scheduling_gates.is_empty()).then_some(Self::SchedulingGates);
        pod.is_terminating().then_some(Self::Terminating).or(gated)
    }
}

pub(super) enum Cause<'a> {
    Held(Hold),
    /// The pod fits `count` nodes, of which `first` is the position of one.
    Fits {
        count: usize,
        first: usize,
        but: Option<MissingProvisioner<'a>>,
    },
    MissingProvisioner(MissingProvisioner<'a>),
    /// A claim that is held up. `fits` is the verdict of the filters, if they pass the pod all the same.
    Claim {
        fits: Option<Box<Self>>,
        progress: Box<Progress<'a>>,
    },
    /// A reason that holds for any node.
    Pod(Reason<'a>),
    NoNodes,
    /// The pod fits no node, and what is missing could change that.
    NoKnownNode,
    ReservedNodeGone {
        claim: &'a str,
        node: &'a str,
    },
    /// `missing_driver` would set the labels that the nodes lack, if that is the fault.
    Volume {
        topology: Box<VolumeTopology<'a>>,
        fault: Fault,
        missing_driver: Option<&'a str>,
    },
    Conflict(Conflict<'a>),
    NoNodeSelected,
    RuledOut(RuledOut<'a>),
}

/// An unbound claim whose class's driver is registered on no node. The scheduler does not check that, so the claim
/// waits for ever.
pub(super) struct MissingProvisioner<'a> {
    claim: &'a str,
    driver: &'a str,
}

impl<'a> Cause<'a> {
    /// For a pod that the scheduler does try.
    pub fn of(index: &NodeIndex<'a>, pod: &Pod, claims: &[Claim<'a>], diagnosis: &Diagnosis<'a>) -> Self {
        let missing_provisioner = || claims.iter().find_map(|claim| MissingProvisioner::of(index, claim));
        if let Some(first) = diagnosis.feasible.minimum() {
            return Self::Fits { count: diagnosis.feasible.count_ones(..), first, but: missing_provisioner() };
        }
        if let Some((reason, _)) = diagnosis.rejections.iter().find(|(reason, _)| reason.is_about_the_pod()) {
            return missing_provisioner().map_or_else(|| Self::Pod(reason.clone()), Self::MissingProvisioner);
        }
        if index.nodes.is_empty() {
            return Self::NoNodes;
        }
        let of_claims = claims.iter().find_map(|claim| Self::of_claim(index, pod, claim));
        of_claims.or_else(|| conflict::of(index, pod).map(Self::Conflict)).unwrap_or_else(|| Self::of_nodes(diagnosis))
    }

    /// The filters know only that a claim is unbound or in use, and do not wait for a provisioner at all.
    pub fn or_stuck_claim(self, claims: &[Progress<'a>]) -> Self {
        use progress::State::{Held, NoClass, Provisioning, Unbindable};
        let stuck =
            claims.iter().find(|one| matches!(one.state, NoClass(_) | Provisioning(_) | Unbindable(_) | Held(_)));
        match (stuck.cloned().map(Box::new), &self) {
            (Some(progress), Self::Fits { but: None, .. }) => Self::Claim { fits: Some(Box::new(self)), progress },
            (Some(progress), Self::Pod(_)) => Self::Claim { fits: None, progress },
            (Some(progress), Self::RuledOut(_)) if !matches!(progress.state, Provisioning(_)) => {
                Self::Claim { fits: None, progress }
            }
            _ => self,
        }
    }

    /// `None` unless the claim alone rules out every node that the pod could run on.
    fn of_claim(index: &NodeIndex, pod: &Pod, claim: &Claim<'a>) -> Option<Self> {
        let Some(volume) = claim.volume() else {
            let node = claims::reserved_node(claim.object?).filter(|node| index.nodes.position(node).is_none())?;
            return Some(Self::ReservedNodeGone { claim: &claim.object?.metadata.name, node });
        };
        let topology = VolumeTopology::of(index, volume);
        let open = &index.open_to(pod) & &topology.colocated;
        let (lacking, keys) = topology.lacking(index, open.clone());
        let on_open_nodes =
            (!lacking.is_clear() && open.is_disjoint(&topology.accepting)).then_some(Fault::LabelsMissing(keys));
        let fault = on_open_nodes.or_else(|| topology.fault(index))?;
        let missing_driver = match &fault {
            Fault::LabelsMissing(keys) => drivers::missing_for_labels(index, &topology, keys, &lacking),
            _ => None,
        };
        Some(Self::Volume { topology: Box::new(topology), fault, missing_driver })
    }

    fn of_nodes(diagnosis: &Diagnosis<'a>) -> Self {
        let ruled_out = diagnosis.ruled_out();
        match ruled_out.reasons.first() {
            Some((Reason::NodeAffinity, _)) => Self::NoNodeSelected,
            _ => Self::RuledOut(ruled_out),
        }
    }

    pub fn sentence(&self, index: &NodeIndex, pod: &Pod) -> String {
        text::sentence(self.clause(index, pod))
    }

    pub fn clause(&self, index: &NodeIndex, pod: &Pod) -> String {
        match self {
            Self::Held(Hold::Terminating) => "it is being deleted".into(),
            Self::Held(Hold::SchedulingGates) => "its scheduling gates have not been removed".into(),
            Self::Fits { count, first, but } => {
                let but = but.as_ref().map(|missing| format!(", but {}", missing.clause())).unwrap_or_default();
                format!("it fits {}, such as {}{but}", units::count(*count, "node"), index.nodes[*first].name())
            }
            Self::MissingProvisioner(missing) => missing.clause(),
            Self::Claim { fits: Some(fits), progress } => format!("{}, but {progress}", fits.clause(index, pod)),
            Self::Claim { fits: None, progress } => progress.to_string(),
            Self::Pod(reason) => reason.to_string(),
            Self::NoKnownNode => "it fits no node as far as is known, but part of the cluster is missing".into(),
            Self::NoNodes => "the cluster has no nodes".into(),
            Self::ReservedNodeGone { claim, node } => {
                format!("claim {claim} is reserved for node {node}, which no longer exists")
            }
            Self::Volume { topology, fault, missing_driver } => {
                format!(
                    "volume {} {}",
                    topology.first().metadata.name,
                    describe_fault(topology, fault, *missing_driver)
                )
            }
            Self::Conflict(conflict) => {
                let sides = if conflict.is_with_selector() { "its volumes and its selectors" } else { "its volumes" };
                format!("{sides} allow no common node: {}", conflict.describe(index, &pod.spec).join("; "))
            }
            Self::NoNodeSelected => {
                format!("no node matches its selector and node affinity: {}", text::selectors(&pod.spec))
            }
            Self::RuledOut(ruled_out) => ruled_out.to_string(),
        }
    }
}

impl<'a> MissingProvisioner<'a> {
    fn of(index: &NodeIndex<'a>, claim: &Claim<'a>) -> Option<Self> {
        let (cluster, object) =
            (&index.world.cluster, claim.object.filter(|_| !matches!(claim.state, State::Bound(_)))?);
        let class =
            cluster.storage_classes.named(object.class_name()).filter(|_| object.spec.volume_name.is_empty())?;
        let driver = drivers::of_class(class);
        let is_missing =
            cluster.has_all(Kind::CSINode) && cluster.has_all(Kind::Node) && index.nodes.with_driver(driver).is_clear();
        (is_missing && drivers::is_csi(index, class)).then_some(Self { claim: &object.metadata.name, driver })
    }

    fn clause(&self) -> String {
        format!("claim {} gets no volume, because {} is registered on no node", self.claim, self.driver)
    }
}

fn describe_fault(topology: &VolumeTopology, fault: &Fault, missing_driver: Option<&str>) -> String {
    match fault {
        Fault::LabelsMissing(keys) => {
            let how = if topology.is_translated_to(keys) { " once it is translated to CSI" } else { "" };
            let why = missing_driver.map(|driver| format!(" because {driver} is not registered")).unwrap_or_default();
            format!("needs the node label {}{how}, which the nodes lack{why}", keys.join(" and "))
        }
        Fault::NodeGone => format!("is on node {}, which no longer exists", units::list(&topology.hosts, MAX_NAMED)),
        Fault::EmptyZone => format!("is in {}, where there is no node", text::zone_names(&topology.zones)),
        Fault::Unmatched => format!("requires {}, and no node matches", topology.as_stored()),
    }
}
