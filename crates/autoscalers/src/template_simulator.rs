//! Tries pods on the template nodes of some groups, as the scheduler would once such a node has joined.

use nodewise_model::Pod;
use nodewise_placement::Plan;

use crate::{
    groups::{NodeGroup, NodeGroups, Scaler},
    node_templates::{NodeTemplate, NodeTemplates},
    scale_up::{NodeSource, Objection, OptionsKey, ScaleUpOption, ScaleUpSimulator},
    scale_up_obstacle::ScaleUpObstacle,
    template_trials::{TemplateTrials, Trial},
};

pub(crate) struct TemplateSimulator<'a> {
    /// Each with its templates.
    groups: Vec<(&'a NodeGroup, &'a [NodeTemplate])>,
    trials: TemplateTrials<'a>,
}

impl<'a> TemplateSimulator<'a> {
    pub fn new(groups: &'a NodeGroups, templates: &'a NodeTemplates, is_own: fn(Scaler) -> bool) -> Self {
        let own = groups.all().iter().enumerate().filter(|(_, group)| is_own(group.scaler) && group.can_add_nodes());
        let groups: Vec<_> = own.map(|(position, group)| (group, templates.of_group(position))).collect();
        let placed = groups.iter().flat_map(|(_, templates)| *templates).map(|one| (one.as_it_will_be, one));
        Self { trials: TemplateTrials::new(placed.collect(), || Plan::new(&templates.scheduler)), groups }
    }

    pub fn groups(&self) -> &[(&'a NodeGroup, &'a [NodeTemplate])] {
        &self.groups
    }

    /// The option for each template of each group, in that order, with no obstacle yet.
    pub fn template_options(&mut self, pod: &'a Pod) -> Vec<ScaleUpOption<'a>> {
        let templates =
            self.groups.iter().flat_map(|&(group, templates)| templates.iter().map(move |one| (group, one)));
        templates.zip(self.trials.of(pod)).map(|((group, template), trial)| option(group, template, trial)).collect()
    }
}

fn option<'a>(group: &'a NodeGroup, template: &'a NodeTemplate, trial: Trial<'a>) -> ScaleUpOption<'a> {
    let Trial { fits, reasons, doubts } = trial;
    ScaleUpOption {
        group,
        zone: template.zone.clone(),
        source: if template.sample.is_empty() { NodeSource::Definition } else { NodeSource::Copy(&template.sample) },
        fits: if fits { doubts.is_empty().then_some(true) } else { Some(false) },
        autoscaler_expects_fit: None,
        objections: reasons
            .into_iter()
            .map(Objection::Filter)
            .chain(doubts.into_iter().map(Objection::Doubt))
            .collect(),
        obstacle: None,
    }
}

/// For the groups that no autoscaler has, which only a person can grow.
impl<'a> ScaleUpSimulator<'a> for TemplateSimulator<'a> {
    fn options(&mut self, pod: &'a Pod) -> Vec<ScaleUpOption<'a>> {
        let (mut of_templates, mut options) = (self.template_options(pod).into_iter(), Vec::new());
        for &(group, templates) in &self.groups {
            options.extend(of_templates.by_ref().take(templates.len()));
            if templates.is_empty() {
                options.push(ScaleUpOption::without_template(group, pod));
            }
        }
        for option in &mut options {
            option.obstacle = Some(ScaleUpObstacle::NotAutoscaled(option.group.exclusion));
        }
        options
    }

    fn options_key(&mut self, pod: &'a Pod) -> Option<OptionsKey<'a>> {
        Some(OptionsKey {
            node_selector: &pod.spec.node_selector,
            trials: vec![self.trials.key(pod)?],
            needs: None,
            skipped: None,
        })
    }
}
