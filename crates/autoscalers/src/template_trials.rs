//! What the scheduler's filters say of a pod on each of some template nodes.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use nodewise_model::Pod;
use nodewise_placement::{Diagnosis, Newcomers, NodeSet, Plan, Reason, claims::Doubt};

use crate::node_templates::NodeTemplate;

/// Each template is judged as the only new node. For most pods, one pass of the filters does that for all of them.
pub(crate) struct TemplateTrials<'a> {
    /// Each with its position among the scheduler's nodes.
    templates: Vec<(usize, &'a NodeTemplate)>,
    together: Newcomers<'a>,
    /// It has none of the templates.
    pub plan: Plan<'a>,
}

/// One pod on one template.
pub(crate) struct Trial<'a> {
    pub fits: bool,
    pub reasons: Vec<Reason<'a>>,
    pub doubts: Vec<Doubt>,
}

/// Pods with the same key have the same trials.
#[derive(Debug, PartialEq)]
pub(crate) struct TrialsKey<'a>(Vec<(Reason<'a>, NodeSet)>);

impl Hash for TrialsKey<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|(_, nodes)| nodes.hash(hasher));
    }
}

impl<'a> TemplateTrials<'a> {
    /// `new_plan` gives the cluster to which a template is added.
    pub fn new(templates: Vec<(usize, &'a NodeTemplate)>, new_plan: impl Fn() -> Plan<'a>) -> Self {
        let added = templates.iter().map(|&(position, template)| (position, template.pods.iter().map(Arc::as_ref)));
        Self { together: Newcomers::new(new_plan(), added), plan: new_plan(), templates }
    }

    /// In the order of the templates.
    pub fn of(&mut self, pod: &'a Pod) -> Vec<Trial<'a>> {
        let together = self.together.explain(pod);
        let trials = self.templates.iter().map(|&(position, template)| match &together {
            Some(diagnosis) => Trial::at(position, diagnosis),
            None => Trial::at(position, &template.try_pod(&mut self.plan, position, pod)),
        });
        trials.collect()
    }

    /// `None` where the trials would have to be made to tell, or name what only this pod has.
    pub fn key(&mut self, pod: &'a Pod) -> Option<TrialsKey<'a>> {
        let Diagnosis { rejections, doubts, .. } = self.together.explain(pod)?;
        let is_its_own = rejections.iter().any(|(reason, _)| reason.is_about_volumes() || reason.is_about_the_pod());
        (doubts.is_empty() && !is_its_own).then_some(TrialsKey(rejections))
    }
}

impl<'a> Trial<'a> {
    fn at(position: usize, diagnosis: &Diagnosis<'a>) -> Self {
        let failed = diagnosis.rejections.iter().filter(|(_, nodes)| nodes.contains(position));
        Self {
            fits: diagnosis.feasible.contains(position),
            reasons: failed.map(|(reason, _)| reason.clone()).collect(),
            doubts: diagnosis.doubts.clone(),
        }
    }
}
