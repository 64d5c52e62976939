//! Whether each NodePool would launch a node for a pending pod.

use std::fmt;

use nodewise_model::{
    INSTANCE_TYPE_LABEL, Node, NodeAffinity, NodePool, Pod, PodAffinity, Toleration, ZONE_LABEL, requests,
};
use nodewise_placement::attachments::may_attach;
use rustc_hash::FxHashMap;

use super::{
    node_pools::{self, Idle},
    pending::{self, PassedOver},
    prices,
    scheduling::{Amounts, NewNode, Outlook, Refusal, Values, lists_every_type},
    settings::{Policies, Switch},
    simulator::Simulator,
    unknown::Unknown,
};
use crate::{
    groups::{NodeGroup, Scaler},
    scale_up::{NodeSource, Objection, OptionsKey, ScaleUpOption, ScaleUpSimulator},
    scale_up_obstacle::ScaleUpObstacle,
};

/// Why a NodePool makes no node for a pod, or may not.
#[derive(Clone, Debug)]
pub enum PoolObjection<'a> {
    PassedOver(PassedOver<'a>),
    Idle(Idle<'a>),
    Refused(Refusal<'a>),
    Unknown(Unknown),
}

impl PoolObjection<'_> {
    /// Whether the pool is simply not meant for the pod, which says less than any other objection.
    pub fn is_for_other_pods(&self) -> bool {
        matches!(self, Self::Refused(Refusal::Taint(_)) | Self::Idle(Idle::Static))
    }
}

impl fmt::Display for PoolObjection<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PassedOver(why) => why.fmt(out),
            Self::Idle(why) => why.fmt(out),
            Self::Refused(why) => why.fmt(out),
            Self::Unknown(why) => why.fmt(out),
        }
    }
}

/// With its node selector, all that Karpenter reads of a pod that has no volume, port or rule about other pods.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct PodNeeds<'a> {
    requests: Amounts<'a>,
    node_affinity: &'a NodeAffinity,
    tolerations: &'a [Toleration],
}

/// Where Karpenter puts a pod: on an existing node, which is an obstacle to any new one, or on a new node of this pool.
type Placement<'a> = (Option<ScaleUpObstacle>, Option<&'a NodePool>);
/// One pod's placement by provider and policies, which nearly all pools have in common.
type Placements<'a> = FxHashMap<(&'a str, Policies), Placement<'a>>;

impl<'a> ScaleUpSimulator<'a> for Simulator<'a> {
    fn options(&mut self, pod: &'a Pod) -> Vec<ScaleUpOption<'a>> {
        let karpenter = self.karpenter;
        let position = self.scheduler().state.position_of(pod);
        let checkpoint = self.checkpoint();
        position.iter().for_each(|position| self.scheduler().state.move_pod(*position, None));
        let groups = karpenter.groups.all().iter().filter(|group| group.scaler == Scaler::Karpenter);
        let mut placements = Placements::default();
        let option = |group: &'a NodeGroup| match karpenter.cluster.node_pools.named(&group.name).zip(position) {
            Some((pool, position)) => self.option(group, pool, position, &mut placements),
            None => ScaleUpOption::without_template(group, pod),
        };
        let options = groups.map(option).collect();
        self.roll_back(checkpoint);
        options
    }

    fn options_key(&mut self, pod: &'a Pod) -> Option<OptionsKey<'a>> {
        let (state, spec) = (&self.scheduler().state, &*pod.spec);
        let position = state.position_of(pod).filter(|_| pod.node_name.is_empty())?;
        let has_terms = |terms: &PodAffinity| !(terms.required.is_empty() && terms.preferred.is_empty());
        let minds_other_pods = has_terms(&spec.affinity.pod_affinity)
            || has_terms(&spec.affinity.pod_anti_affinity)
            || !spec.topology_spread_constraints.is_empty()
            || state.topology.avoiding(position).next().is_some()
            || spec.all_containers().any(|container| !container.ports.is_empty());
        (!minds_other_pods && !may_attach(pod) && spec.resource_claims.is_empty()).then(|| OptionsKey {
            node_selector: &spec.node_selector,
            trials: Vec::new(),
            needs: Some(PodNeeds {
                requests: state.footprints[position].requests.clone(),
                node_affinity: &spec.affinity.node_affinity,
                tolerations: &spec.tolerations,
            }),
            skipped: pending::why_not_waiting(pod),
        })
    }
}

impl<'a> Simulator<'a> {
    fn option(
        &mut self,
        group: &'a NodeGroup,
        pool: &'a NodePool,
        position: usize,
        placements: &mut Placements<'a>,
    ) -> ScaleUpOption<'a> {
        let (karpenter, pod) = (self.karpenter, self.scheduler().state.pod(position));
        let ruled_out = |objection| ScaleUpOption {
            zone: String::new(),
            fits: Some(false),
            objections: vec![Objection::NodePool(objection)],
            ..ScaleUpOption::without_template(group, pod)
        };
        let passed_over = pending::why_passed_over(karpenter, pod).map(PoolObjection::PassedOver);
        if let Some(objection) = passed_over.or_else(|| node_pools::why_idle(pool).map(PoolObjection::Idle)) {
            return ruled_out(objection);
        }
        let option = match self.launch(pool, position, Outlook::Possible) {
            Err(Refusal::Limit(resource)) => {
                let limit = pool.spec.limits.get(resource).copied().unwrap_or_default();
                let limit = format!("spec.limits.{resource}={limit} of NodePool {}", pool.metadata.name);
                let obstacle = Some(ScaleUpObstacle::LimitReached(limit));
                let at_limit = ruled_out(PoolObjection::Refused(Refusal::Limit(resource)));
                return ScaleUpOption { obstacle, autoscaler_expects_fit: Some(true), ..at_limit };
            }
            Err(Refusal::MinValues(_))
                if karpenter.settings(pool).unreadable.contains(&Switch::BestEffortMinValues) =>
            {
                let unknown = PoolObjection::Unknown(Unknown::Setting(Switch::BestEffortMinValues));
                return ScaleUpOption { fits: None, ..ruled_out(unknown) };
            }
            Err(refusal)
                if !matches!(refusal, Refusal::Taint(_))
                    && let Some(gap) = self.contradiction(group) =>
            {
                return ScaleUpOption { fits: None, ..ruled_out(PoolObjection::Unknown(gap)) };
            }
            Err(refusal) => return ruled_out(PoolObjection::Refused(refusal)),
            Ok(possible) => match self.launch(pool, position, Outlook::Known) {
                Ok(known) => self.fitting(group, &known),
                Err(_) => {
                    ScaleUpOption { fits: None, ..ruled_out(PoolObjection::Unknown(self.unknown_about(&possible))) }
                }
            },
        };
        let doubt = option.fits.is_none().then_some(ScaleUpObstacle::InstanceTypesUnknown);
        ScaleUpOption { obstacle: self.obstacle(pool, position, placements).or(doubt), ..option }
    }

    /// A catalogue that has none of a pool's running nodes may be of another region, and one that gives them smaller
    /// disks than they have is of another node class. Neither rules a new node out.
    fn contradiction(&mut self, group: &'a NodeGroup) -> Option<Unknown> {
        let found = self.contradictions.remove(&*group.name).unwrap_or_else(|| self.find_contradiction(group));
        self.contradictions.entry(&group.name).or_insert(found).clone()
    }

    fn find_contradiction(&self, group: &NodeGroup) -> Option<Unknown> {
        let (cluster, types) = (self.karpenter.cluster, self.karpenter.instance_types);
        let nodes = || group.nodes.iter().filter_map(|name| cluster.nodes.named(name));
        let first = nodes().next().filter(|_| lists_every_type(types))?;
        let disk = |resources| requests::amount(resources, "ephemeral-storage").units();
        if nodes().all(|node| prices::of_node(self.karpenter, node).is_none()) {
            return Some(Unknown::OwnPrice(first.metadata.label(INSTANCE_TYPE_LABEL).unwrap_or_default().into()));
        }
        let has_larger_disk = |node: &'a Node| {
            types.of_node(node).is_some_and(|listed| disk(&listed.capacity) < disk(&node.status.allocatable))
        };
        nodes().any(has_larger_disk).then_some(Unknown::DiskSize)
    }

    fn launch(&mut self, pool: &'a NodePool, position: usize, outlook: Outlook) -> Result<NewNode<'a>, Refusal<'a>> {
        let policies = self.karpenter.settings(pool).policies;
        let templates = self.scheduler().templates(Some(node_pools::provider(pool)), outlook);
        let template =
            templates.all.iter().find(|template| std::ptr::eq(template.pool, pool)).ok_or(Refusal::NotOffered)?;
        self.scheduler().launch_alone(position, template, &templates, policies)
    }

    fn fitting(&mut self, group: &'a NodeGroup, node: &NewNode<'a>) -> ScaleUpOption<'a> {
        let templates = self.scheduler().templates(Some(node_pools::provider(node.pool)), Outlook::Known);
        let cheapest = prices::quotes(self.karpenter, node, &templates.catalogue).first().map(|quote| quote.position);
        let only_zone = node.requirements.get(ZONE_LABEL).and_then(Values::listed).filter(|zones| zones.len() == 1);
        ScaleUpOption {
            group,
            zone: only_zone.unwrap_or_default().concat(),
            source: cheapest.map_or(NodeSource::Unknown, |one| {
                NodeSource::InstanceType(templates.catalogue.machines[one].name.into())
            }),
            fits: Some(true),
            autoscaler_expects_fit: None,
            objections: Vec::new(),
            obstacle: None,
        }
    }

    fn unknown_about(&mut self, node: &NewNode<'a>) -> Unknown {
        let templates = self.scheduler().templates(Some(node_pools::provider(node.pool)), Outlook::Possible);
        let label =
            templates.catalogue.unknown_label(&node.types, &node.requirements).map(|key| Unknown::Label(key.into()));
        self.catalogue_gap.clone().or(label).unwrap_or(Unknown::Details)
    }

    /// What keeps a pool from launching a node that would fit.
    fn obstacle(&mut self, pool: &'a NodePool, position: usize, known: &mut Placements<'a>) -> Option<ScaleUpObstacle> {
        let (settings, pod) = (self.karpenter.settings(pool), self.scheduler().state.pod(position));
        if settings.is_stopped {
            return Some(ScaleUpObstacle::AutoscalerStopped);
        }
        pending::why_not_waiting(pod).or_else(|| {
            let (provider, policies) = (node_pools::provider(pool), settings.policies);
            let (existing, chosen) = known
                .entry((provider, policies))
                .or_insert_with(|| self.placement(position, provider, policies))
                .clone();
            let chosen = chosen.filter(|chosen| !std::ptr::eq(*chosen, pool));
            existing.or(chosen.map(|chosen| ScaleUpObstacle::OtherGroupChosen(chosen.metadata.name.clone())))
        })
    }

    fn placement(&mut self, position: usize, provider: &'a str, policies: Policies) -> Placement<'a> {
        let checkpoint = self.checkpoint();
        let scheduler = self.scheduler();
        let templates = scheduler.templates(Some(provider), Outlook::Known);
        let solution = scheduler.solve(&[position], &templates, policies, 1);
        let existing = scheduler.state.node_of(position).map(|node| match node.pool() {
            Some(pool) if !node.is_initialized => ScaleUpObstacle::NodeOnItsWay(pool.into()),
            _ => ScaleUpObstacle::FitsExistingNode(node.name.into()),
        });
        self.roll_back(checkpoint);
        (existing, solution.new_nodes.first().map(|node| node.pool))
    }
}
