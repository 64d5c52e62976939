//! Which groups Cluster Autoscaler would grow for a pending pod. Mirrors `RunOnce` and the `ScaleUpOrchestrator`.

use nodewise_model::{Pod, parse_go_duration};
use nodewise_placement::NodeSet;

use super::{pods, scale_up_limits::ScaleUpLimits, setup::ClusterAutoscaler};
use crate::{
    groups::Scaler,
    node_templates::NodeTemplates,
    scale_up::{OptionsKey, ScaleUpOption, ScaleUpSimulator},
    scale_up_obstacle::ScaleUpObstacle,
    template_simulator::TemplateSimulator,
    template_trials::TemplateTrials,
};

pub(super) struct ScaleUp<'a> {
    autoscaler: ClusterAutoscaler<'a>,
    /// The new nodes as the scheduler will find them.
    real: TemplateSimulator<'a>,
    /// The same as the autoscaler sees them, in a cluster without expendable pods.
    simulated: TemplateTrials<'a>,
    destinations: NodeSet,
    /// For each option, in their order, what stands in its way whatever the pod, and whether its group is growing.
    limits: Vec<(Option<ScaleUpObstacle>, bool)>,
}

impl<'a> ScaleUp<'a> {
    pub fn new(autoscaler: ClusterAutoscaler<'a>, templates: &'a NodeTemplates) -> Self {
        let (scheduler, nodes) = (&templates.scheduler, templates.scheduler.nodes());
        let real = TemplateSimulator::new(autoscaler.groups, templates, Scaler::is_cluster_autoscaler);
        let expendable = autoscaler.cluster.pods.iter().filter(|pod| pods::is_expendable(autoscaler, pod));
        let expendable: Vec<_> = expendable.filter_map(|pod| Some((pod, nodes.position(&pod.node_name)?))).collect();
        let placed = real.groups().iter().flat_map(|(_, templates)| *templates).map(|one| (one.as_simulated, one));
        let simulated = TemplateTrials::new(placed.collect(), || {
            let mut plan = autoscaler.snapshot(scheduler);
            expendable.iter().for_each(|&(pod, node)| _ = plan.remove_pod(pod, node));
            plan
        });
        let (of_groups, mut limits) = (ScaleUpLimits::of(autoscaler, nodes, real.groups()), Vec::new());
        for &(group, templates) in real.groups() {
            let is_growing = of_groups.is_growing(group);
            let templates = templates.iter().map(Some).chain(templates.is_empty().then_some(None));
            limits.extend(templates.map(|template| (of_groups.obstacle(group, template), is_growing)));
        }
        Self { autoscaler, destinations: autoscaler.destinations(&simulated.plan), real, simulated, limits }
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
            let fit = self.simulated.plan.first_fit(pod, &self.destinations);
            let node = fit.node.filter(|_| fit.doubts.is_empty())?;
            ScaleUpObstacle::FitsExistingNode(self.simulated.plan.scheduler().nodes()[node].name().into())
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
}

impl<'a> ScaleUpSimulator<'a> for ScaleUp<'a> {
    fn options(&mut self, pod: &'a Pod) -> Vec<ScaleUpOption<'a>> {
        let (is_found, mut of_templates) = (self.autoscaler.install.is_found(), self.real.template_options(pod));
        if is_found {
            for (option, trial) in of_templates.iter_mut().zip(self.simulated.of(pod)) {
                option.autoscaler_expects_fit = (!trial.fits || trial.doubts.is_empty()).then_some(trial.fits);
            }
        }
        let (mut of_templates, mut options) = (of_templates.into_iter(), Vec::with_capacity(self.limits.len()));
        for &(group, templates) in self.real.groups() {
            let first = options.len();
            options.extend(of_templates.by_ref().take(templates.len()));
            options.extend(templates.is_empty().then(|| ScaleUpOption::without_template(group, pod)));
            let spans_zones = options[first..].iter().any(|option| option.autoscaler_expects_fit == Some(false));
            for (option, (obstacle, _)) in options[first..].iter_mut().zip(&self.limits[first..]) {
                let is_by_chance = spans_zones && option.autoscaler_expects_fit == Some(true);
                option.obstacle = obstacle.clone().or(is_by_chance.then_some(ScaleUpObstacle::GroupSpansZones));
            }
        }
        if !is_found {
            return options;
        }
        let mut growing = options.iter().zip(&self.limits).filter(|(_, (_, is_growing))| *is_growing);
        let coming = growing.find(|(option, _)| option.expects_fit() == Some(true));
        let on_its_way = coming.map(|(option, _)| ScaleUpObstacle::NodeOnItsWay(option.group.name.clone()));
        if let Some(obstacle) = self.skips(pod).or(on_its_way) {
            options.iter_mut().for_each(|option| option.obstacle = Some(obstacle.clone()));
        }
        options
    }

    fn options_key(&mut self, pod: &'a Pod) -> Option<OptionsKey<'a>> {
        let mut key = self.real.options_key(pod)?;
        if self.autoscaler.install.is_found() {
            key.trials.push(self.simulated.key(pod)?);
            key.skipped = self.skips(pod);
        }
        Some(key)
    }
}
