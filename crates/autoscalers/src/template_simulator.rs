//! Tries pods on the template nodes of some groups, as the scheduler would once such a node has joined.

use nodewise_model::Pod;
use nodewise_placement::{Diagnosis, Plan};

use crate::{
    groups::{NodeGroup, NodeGroups, Scaler},
    node_templates::{NodeTemplate, NodeTemplates},
    scale_up::{NodeSource, Objection, ScaleUpOption, ScaleUpSimulator},
    scale_up_obstacle::ScaleUpObstacle,
};

pub(crate) struct TemplateSimulator<'a> {
    /// Each with its templates.
    groups: Vec<(&'a NodeGroup, &'a [NodeTemplate])>,
    plan: Plan<'a>,
}

impl<'a> TemplateSimulator<'a> {
    pub fn new(groups: &'a NodeGroups, templates: &'a NodeTemplates, is_own: fn(Scaler) -> bool) -> Self {
        let own = groups.all().iter().enumerate().filter(|(_, group)| is_own(group.scaler) && group.can_add_nodes());
        let groups = own.map(|(position, group)| (group, templates.of_group(position))).collect();
        Self { groups, plan: Plan::new(&templates.scheduler) }
    }

    pub fn groups(&self) -> &[(&'a NodeGroup, &'a [NodeTemplate])] {
        &self.groups
    }

    /// The option for one of a group's templates, with no obstacle yet.
    pub fn option(&mut self, group: &'a NodeGroup, template: &'a NodeTemplate, pod: &'a Pod) -> ScaleUpOption<'a> {
        let Diagnosis { feasible, rejections, doubts, .. } =
            template.try_pod(&mut self.plan, template.as_it_will_be, pod);
        let of_filters = rejections.into_iter().map(|(reason, _)| Objection::Filter(reason));
        ScaleUpOption {
            group,
            zone: template.zone.clone(),
            source: if template.sample.is_empty() {
                NodeSource::Definition
            } else {
                NodeSource::Copy(&template.sample)
            },
            fits: if feasible.is_clear() { Some(false) } else { doubts.is_empty().then_some(true) },
            autoscaler_expects_fit: None,
            objections: of_filters.chain(doubts.into_iter().map(Objection::Doubt)).collect(),
            obstacle: None,
        }
    }
}

/// For the groups that no autoscaler has, which only a person can grow.
impl<'a> ScaleUpSimulator<'a> for TemplateSimulator<'a> {
    fn options(&mut self, pod: &'a Pod) -> Vec<ScaleUpOption<'a>> {
        let mut options = Vec::new();
        for (group, templates) in self.groups.clone() {
            options.extend(templates.iter().map(|template| self.option(group, template, pod)));
            if templates.is_empty() {
                options.push(ScaleUpOption::without_template(group, pod));
            }
        }
        for option in &mut options {
            option.obstacle = Some(ScaleUpObstacle::NotAutoscaled(option.group.exclusion));
        }
        options
    }
}
