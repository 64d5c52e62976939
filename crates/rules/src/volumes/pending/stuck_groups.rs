//! The node groups that a pending pod waits on in vain.

use nodewise_autoscalers::{NodeTemplates, ScaleUpObstacle, ScaleUpOption, Scaler};
use nodewise_model::Pod;
use nodewise_placement::Plan;

use super::{new_node::Candidate, new_node_limits::NewNodeLimits, simulators::Simulators};
use crate::{World, volumes::node_index::NodeIndex};

pub(crate) struct StuckGroups<'a> {
    index: NodeIndex<'a>,
    plan: Plan<'a>,
    simulators: Simulators<'a, Vec<ScaleUpOption<'a>>>,
}

impl<'a> StuckGroups<'a> {
    /// `templates` must be of the same world.
    pub fn new(world: &'a World, templates: &'a NodeTemplates) -> Self {
        let simulators = Simulators::new(world, templates);
        Self { index: NodeIndex::of(world), plan: Plan::new(&templates.scheduler), simulators }
    }

    /// The options that would suit the pod and have an obstacle. Empty if some node or group may take it.
    pub fn of(&mut self, pod: &'a Pod) -> Vec<ScaleUpOption<'a>> {
        let diagnosis = self.plan.explain(pod, &self.plan.scheduler().nodes().existing());
        if !diagnosis.feasible.is_clear() {
            return Vec::new();
        }
        let limits = NewNodeLimits::of(&self.index, pod, &diagnosis);
        self.simulators.conclude(pod, &limits, |candidates| stuck(pod, candidates, &limits))
    }
}

fn stuck<'a>(pod: &Pod, candidates: Vec<Candidate<'a>>, limits: &NewNodeLimits) -> Vec<ScaleUpOption<'a>> {
    let mut options: Vec<_> = candidates.into_iter().map(|candidate| candidate.option).collect();
    // A NodePool at its limit counts as unable to make a node, although one of its nodes would fit.
    let is_at_limit = |option: &ScaleUpOption| {
        option.group.scaler == Scaler::Karpenter
            && matches!(option.obstacle, Some(ScaleUpObstacle::LimitReached(_)))
            && limits.no_node_helps.is_none()
    };
    options.retain(|option| is_at_limit(option) || (option.fits != Some(false) && option.expects_fit() != Some(false)));
    let may_grow = |option: &ScaleUpOption| {
        option.fits == Some(true) && option.obstacle.as_ref().is_none_or(|one| one.stops_scale_up().is_none())
    };
    if options.iter().any(may_grow) {
        return Vec::new();
    }
    options.retain(|option| option.fits == Some(true) || is_at_limit(option) || is_likely_meant(option, pod));
    options
}

/// For a group whose node is not known: the autoscaler has tried to grow it, or the pod selects it.
fn is_likely_meant(option: &ScaleUpOption, pod: &Pod) -> bool {
    matches!(option.obstacle, Some(ScaleUpObstacle::BackedOff(_) | ScaleUpObstacle::NodesNeverRegister(_)))
        || option.group.is_selected_by(pod)
}
