//! Which groups Cluster Autoscaler would grow for a pending pod. Mirrors `RunOnce` and the `ScaleUpOrchestrator`.

use nodewise_model::{Pod, parse_go_duration};
use nodewise_placement::{NodeSet, Plan};

use super::{pods, scale_up_limits::ScaleUpLimits, setup::ClusterAutoscaler};
use crate::{
    groups::{NodeGroup, Scaler},
    node_templates::{NodeTemplate, NodeTemplates},
    scale_up::{ScaleUpOption, ScaleUpSimulator},
    scale_up_obstacle::ScaleUpObstacle,
    template_simulator::TemplateSimulator,
};

pub(super) struct ScaleUp<'a> {
    autoscaler: ClusterAutoscaler<'a>,
    /// The new nodes as the scheduler will find them.
    real: TemplateSimulator<'a>,
    /// The cluster as the autoscaler sees it, without expendable pods.
    plan: Plan<'a>,
    destinations: NodeSet,
    limits: ScaleUpLimits<'a>,
}

impl<'a> ScaleUp<'a> {
    pub fn new(autoscaler: ClusterAutoscaler<'a>, templates: &'a NodeTemplates) -> Self {
        let real = TemplateSimulator::new(autoscaler.groups, templates, Scaler::is_cluster_autoscaler);
        let (mut plan, destinations) = autoscaler.snapshot(&templates.scheduler);
        for pod in autoscaler.cluster.pods.iter().filter(|pod| pods::is_expendable(autoscaler, pod)) {
            if let Some(node) = templates.scheduler.nodes().position(&pod.node_name) {
                plan.remove_pod(pod, node);
            }
        }
        let limits = ScaleUpLimits::of(autoscaler, templates.scheduler.nodes(), real.groups());
        Self { autoscaler, real, plan, destinations, limits }
    }

    /// Why the autoscaler does not try the pod on any group.
    fn skips(&mut self, pod: &'a Pod) -> Option<ScaleUpObstacle> {
        let autoscaler = self.autoscaler;
        // The default scheduler is about to mark a pod that it has not seen yet.
        let will_be_marked = pod.condition("PodScheduled").is_none_or(|scheduled| scheduled.reason.is_empty())
            && matches!(pod.spec.scheduler_name.as_str(), "" | "default-scheduler");
        Some(if !pod.status.nominated_node_name.is_empty() {
            ScaleUpObstacle::PodIsNominated(pod.status.nominated_node_name.to_string())
        } else if !will_be_marked && !pods::is_unschedulable(autoscaler, pod) {
            ScaleUpObstacle::PodNotMarked
        } else if pods::is_expendable(autoscaler, pod) {
            ScaleUpObstacle::PodIsExpendable
        } else if pods::is_daemon(pod) {
            ScaleUpObstacle::PodOfDaemonSet
        } else if self.is_new(pod) {
            ScaleUpObstacle::PodIsNew
        } else {
            let fit = self.plan.first_fit(pod, &self.destinations);
            let node = fit.node.filter(|_| fit.doubts.is_empty())?;
            ScaleUpObstacle::FitsExistingNode(self.plan.scheduler().nodes()[node].name().into())
        })
    }

    /// Mirrors `filterOutYoungPods`, in which the pod's annotation can only lengthen the delay.
    fn is_new(&self, pod: &Pod) -> bool {
        let own = pod.metadata.annotation("cluster-autoscaler.kubernetes.io/pod-scale-up-delay");
        let own = own.and_then(|text| parse_go_duration(text).ok()).unwrap_or_default();
        let delay = own.max(self.autoscaler.settings.new_pod_delay);
        let age = pod.metadata.creation_timestamp.map(|created| self.autoscaler.now.duration_since(created));
        delay.is_positive() && age.is_some_and(|age| age <= delay)
    }

    fn of_group(
        &mut self,
        group: &'a NodeGroup,
        templates: &'a [NodeTemplate],
        pod: &'a Pod,
    ) -> Vec<ScaleUpOption<'a>> {
        if templates.is_empty() {
            let obstacle = self.limits.obstacle(group, None);
            return vec![ScaleUpOption { obstacle, ..ScaleUpOption::without_template(group, pod) }];
        }
        let mut options = Vec::new();
        for template in templates {
            let mut option = self.real.option(group, template, pod);
            if self.autoscaler.install.is_found() {
                let simulated = template.try_pod(&mut self.plan, template.as_simulated, pod);
                let fits = !simulated.feasible.is_clear();
                option.autoscaler_expects_fit = Some(fits).filter(|_| !fits || simulated.doubts.is_empty());
            }
            option.obstacle = self.limits.obstacle(group, Some(template));
            options.push(option);
        }
        if options.iter().any(|option| option.autoscaler_expects_fit == Some(false)) {
            let fitting = options.iter_mut().filter(|option| option.autoscaler_expects_fit == Some(true));
            fitting.for_each(|option| _ = option.obstacle.get_or_insert(ScaleUpObstacle::GroupSpansZones));
        }
        options
    }
}

impl<'a> ScaleUpSimulator<'a> for ScaleUp<'a> {
    fn options(&mut self, pod: &'a Pod) -> Vec<ScaleUpOption<'a>> {
        let groups = self.real.groups().to_vec().into_iter();
        let mut options: Vec<_> = groups.flat_map(|(group, templates)| self.of_group(group, templates, pod)).collect();
        if !self.autoscaler.install.is_found() {
            return options;
        }
        let is_coming =
            |option: &&ScaleUpOption| option.expects_fit() == Some(true) && self.limits.is_growing(option.group);
        let on_its_way = options.iter().find(is_coming).map(|option| option.group.name.clone());
        if let Some(obstacle) = self.skips(pod).or(on_its_way.map(ScaleUpObstacle::NodeOnItsWay)) {
            options.iter_mut().for_each(|option| option.obstacle = Some(obstacle.clone()));
        }
        options
    }
}
