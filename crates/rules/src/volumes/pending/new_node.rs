//! Whether a new node would help a pod that fits none of those there are, and whether an autoscaler will add one.

use std::{collections::BTreeSet, fmt};

use nodewise_autoscalers::{Exclusion, NodeSource, Objection, ScaleUpObstacle, ScaleUpOption, Scaler, missing_kind};
use nodewise_model::{Pod, units};
use nodewise_placement::Diagnosis;
use nodewise_proto::v1::NewNode;

use super::{
    missing,
    new_node_limits::{NewNodeLimits, NoNodeHelps},
    scale_up::ScaleUp,
    simulators::Simulators,
};
use crate::volumes::{node_index::NodeIndex, text};

#[derive(Clone)]
pub(super) struct NewNodes {
    pub helps: Option<bool>,
    pub advice: String,
    /// Whether the autoscaler would add a node that the pod cannot use.
    pub is_useless: bool,
    /// Those that help come first.
    pub options: Vec<NewNode>,
    /// Of all options, listed or not.
    pub count: u32,
    pub scale_up: ScaleUp,
}

/// An autoscaler's option, with what the pod's volumes and selectors add where its node is not known.
pub(super) struct Candidate<'a> {
    pub option: ScaleUpOption<'a>,
    ruled_out: Option<RuledOut<'a>>,
}

enum RuledOut<'a> {
    AnyNode(NoNodeHelps<'a>),
    /// The group is in none of these zones.
    WrongZone(BTreeSet<String>),
}

impl NewNodes {
    /// For an answer that needs no look at the node groups. It is also that to whether an autoscaler adds a node.
    pub fn settled(helps: Option<bool>, advice: &str) -> Self {
        let scale_up = ScaleUp { happens: helps, advice: String::new() };
        Self { helps, advice: advice.into(), is_useless: false, options: Vec::new(), count: 0, scale_up }
    }

    /// `diagnosis` is for the nodes that exist.
    pub fn of<'a>(
        index: &NodeIndex<'a>,
        simulators: &mut Simulators<'a, Self>,
        pod: &'a Pod,
        diagnosis: &Diagnosis<'a>,
        max_listed: usize,
    ) -> Self {
        let limits = NewNodeLimits::of(index, pod, diagnosis);
        simulators.conclude(pod, &limits, |candidates| Self::among(index, pod, candidates, &limits, max_listed))
    }

    fn among(
        index: &NodeIndex,
        pod: &Pod,
        mut candidates: Vec<Candidate>,
        limits: &NewNodeLimits,
        max_listed: usize,
    ) -> Self {
        candidates.sort_by_cached_key(|candidate| (candidate.rank(), &candidate.option.group.name));
        let useless = candidates.iter().find(|one| one.misleads_autoscaler() && one.may_be_added());
        let (mut helps, mut advice) = verdict(pod, &candidates, limits);
        let rests_on_groups = helps.filter(|helps| *helps || limits.no_node_helps.is_none());
        if let Some(kind) = rests_on_groups.and_then(|helps| missing::for_new_node(index.world, pod, helps)) {
            (helps, advice) = (None, format!("Unknown: {}.", missing_kind(&index.world.cluster, kind)));
        }
        if let Some(Candidate { option, .. }) = useless {
            advice += &format!(" The autoscaler expects one {option} to fit, so it adds nodes in vain.");
        }
        Self {
            helps,
            advice,
            is_useless: useless.is_some(),
            options: candidates.iter().take(max_listed).map(Candidate::to_proto).collect(),
            count: candidates.len() as u32,
            scale_up: ScaleUp::of(index.world, pod, &candidates),
        }
    }
}

/// `candidates` has the best first.
fn verdict(pod: &Pod, candidates: &[Candidate], limits: &NewNodeLimits) -> (Option<bool>, String) {
    if let Some(best) = candidates.first().map(|best| &best.option).filter(|best| best.fits == Some(true)) {
        return (Some(true), format!("Yes: one {best} would fit."));
    }
    if let Some(why) = &limits.no_node_helps {
        return (Some(false), format!("No: {why}."));
    }
    let needed = limits.zones.as_ref().map(|zones| format!(" It would have to be in {}.", text::zone_names(zones)));
    // The autoscaler does not take an empty group without a capacity for a group, so it counts only if the pod selects it.
    let counts = |one: &&Candidate| {
        one.option.group.exclusion != Some(Exclusion::NoCapacity) || one.option.group.is_selected_by(pod)
    };
    let groups: Vec<_> = candidates.iter().filter(counts).collect();
    let unknown: Vec<_> = groups.iter().filter(|one| one.option.fits.is_none()).collect();
    let of_pool = |one: &&&Candidate| matches!(one.option.objections[..], [Objection::NodePool(_)]);
    if let Some(pool) = unknown.iter().copied().find(of_pool) {
        return (None, format!("Unknown: {}.", pool.reasons().concat()));
    }
    if !unknown.is_empty() || groups.is_empty() {
        // Several groups can read the same, as those without a name do.
        let places = units::list(unknown.iter().map(|one| one.option.to_string()).collect::<BTreeSet<_>>(), 3);
        let advice = format!("Unknown: no template is known for a node {places}");
        return (None, format!("{}.{}", advice.trim_end(), needed.unwrap_or_default()));
    }
    let in_zone = groups.iter().filter(|one| {
        one.option.group.scaler == Scaler::Karpenter
            || limits.zones.as_ref().is_none_or(|zones| zones.contains(&one.option.zone))
    });
    let distance = |objection: &Objection| match objection {
        Objection::NodePool(objection) if objection.is_for_other_pods() => 2,
        _ => 1,
    };
    let advice = match in_zone.min_by_key(|one| one.option.objections.iter().map(distance).sum::<u32>()) {
        Some(nearest) => format!("No: even one {} is ruled out: {}.", nearest.option, nearest.reasons().join(", ")),
        None => format!("No: no group is known to add nodes in the right zone.{}", needed.unwrap_or_default()),
    };
    (Some(false), advice)
}

impl<'a> Candidate<'a> {
    pub fn new(mut option: ScaleUpOption<'a>, limits: &NewNodeLimits<'a>) -> Self {
        let group = option.group;
        let zones_are_fixed = group.has_fixed_zones() && !group.zones.is_empty();
        let elsewhere = limits.zones.as_ref().filter(|zones| zones_are_fixed && zones.is_disjoint(&group.zones));
        let why =
            || limits.no_node_helps.clone().map(RuledOut::AnyNode).or(elsewhere.cloned().map(RuledOut::WrongZone));
        // Karpenter disregards a local volume's hostname and a missing driver, and launches a node all the same.
        let is_misled = group.scaler == Scaler::Karpenter
            && group.object.is_some()
            && option.fits != Some(false)
            && limits.no_node_helps.is_some();
        if is_misled {
            option.autoscaler_expects_fit = Some(true);
        }
        let is_explained = matches!(option.objections[..], [Objection::NodePool(_)]);
        let ruled_out = (is_misled || (option.source == NodeSource::Unknown && !is_explained)).then(why).flatten();
        if ruled_out.is_some() {
            option.fits = Some(false);
        }
        Self { option, ruled_out }
    }

    pub fn scales_up(&self) -> Option<bool> {
        match (&self.ruled_out, &self.option.obstacle) {
            // The autoscaler does not translate volumes, so it may not see that the driver's labels are missing.
            (Some(RuledOut::AnyNode(NoNodeHelps::DriverMissing { .. })), obstacle) => {
                obstacle.as_ref().and_then(ScaleUpObstacle::stops_scale_up).filter(|stops| *stops).map(|_| false)
            }
            _ => self.option.scales_up(),
        }
    }

    fn rank(&self) -> u8 {
        match self.option.fits {
            Some(true) => u8::from(self.scales_up() != Some(true)),
            _ if self.misleads_autoscaler() => 2,
            None => 3,
            Some(false) => 4,
        }
    }

    fn may_be_added(&self) -> bool {
        self.scales_up() != Some(false)
    }

    fn misleads_autoscaler(&self) -> bool {
        self.option.fits == Some(false) && self.option.autoscaler_expects_fit == Some(true)
    }

    fn reasons(&self) -> Vec<String> {
        match &self.ruled_out {
            Some(why) => vec![why.to_string()],
            None => self.option.objections.iter().map(ToString::to_string).collect(),
        }
    }

    fn to_proto(&self) -> NewNode {
        let ScaleUpOption { group, zone, source, fits, autoscaler_expects_fit, obstacle, .. } = &self.option;
        NewNode {
            node_group: group.name.clone(),
            zone: zone.clone(),
            fits: *fits,
            autoscaler_expects_fit: *autoscaler_expects_fit,
            reasons: self.reasons(),
            template_node: if let NodeSource::Copy(sample) = source { (*sample).into() } else { String::new() },
            instance_type: if let NodeSource::InstanceType(name) = source { name.clone() } else { String::new() },
            obstacle: obstacle.as_ref().map(ToString::to_string).unwrap_or_default(),
            obstacle_reason: obstacle.as_ref().map_or("", ScaleUpObstacle::name).into(),
            scales_up: self.scales_up(),
        }
    }
}

impl fmt::Display for RuledOut<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AnyNode(why) => why.fmt(out),
            Self::WrongZone(zones) => write!(out, "is not in {}", text::zone_names(zones)),
        }
    }
}
