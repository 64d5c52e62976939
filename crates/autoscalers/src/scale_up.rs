//! What an autoscaler would do for a pod that has no node: for each of its groups, the node that it could add.

use std::{
    fmt,
    hash::{Hash, Hasher},
};

use nodewise_model::{Labels, Pod};
use nodewise_placement::{Reason, claims::Doubt};

use crate::{
    groups::NodeGroup,
    karpenter::{PodNeeds, PoolObjection},
    scale_up_obstacle::ScaleUpObstacle,
    template_trials::TrialsKey,
};

/// One autoscaler's own way to try pods on new nodes. It may keep indexes, so use one for many pods.
pub trait ScaleUpSimulator<'a> {
    /// At least one option for each of its groups. The pod is judged as if no other were pending.
    fn options(&mut self, pod: &'a Pod) -> Vec<ScaleUpOption<'a>>;

    /// `None` if nothing short of making the options tells which pods have the same.
    fn options_key(&mut self, _pod: &'a Pod) -> Option<OptionsKey<'a>> {
        None
    }
}

/// Pods with the same key have the same options. With hundreds of groups, it is far cheaper to make than they are.
#[derive(Debug, PartialEq)]
pub struct OptionsKey<'a> {
    pub(crate) node_selector: &'a Labels,
    pub(crate) trials: Vec<TrialsKey<'a>>,
    pub(crate) needs: Option<PodNeeds<'a>>,
    /// Why the autoscaler does not try the pod.
    pub(crate) skipped: Option<ScaleUpObstacle>,
}

impl Eq for OptionsKey<'_> {}

impl Hash for OptionsKey<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.node_selector, &self.trials, &self.needs).hash(hasher);
        if let Some(ScaleUpObstacle::FitsExistingNode(node) | ScaleUpObstacle::PodIsNominated(node)) = &self.skipped {
            node.hash(hasher);
        }
    }
}

/// One node that a group could add, like an `expander.Option` of Cluster Autoscaler.
#[derive(Clone, Debug)]
pub struct ScaleUpOption<'a> {
    pub group: &'a NodeGroup,
    /// Empty if it is not known.
    pub zone: String,
    pub source: NodeSource<'a>,
    /// Whether the scheduler would put the pod on the node. `None` if that is not known.
    pub fits: Option<bool>,
    /// What the autoscaler concludes, where its idea of the node differs from the real one. Otherwise `fits` decides.
    pub autoscaler_expects_fit: Option<bool>,
    /// Why `fits` is not true.
    pub objections: Vec<Objection<'a>>,
    /// What stands in the way even if the pod fits.
    pub obstacle: Option<ScaleUpObstacle>,
}

/// Where the size, labels and taints of a new node come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NodeSource<'a> {
    /// It is a copy of the node with this name.
    Copy(&'a str),
    /// The group's definition describes it.
    Definition,
    /// The autoscaler chose this machine type for the pod.
    InstanceType(String),
    Unknown,
}

/// Why the pod would not fit a new node, or may not.
#[derive(Clone, Debug)]
pub enum Objection<'a> {
    Filter(Reason<'a>),
    Doubt(Doubt),
    NoTemplate,
    NodePool(PoolObjection<'a>),
}

impl<'a> ScaleUpOption<'a> {
    /// For a group whose next node is not known. Only a label that its definition promises can rule it out.
    pub fn without_template(group: &'a NodeGroup, pod: &Pod) -> Self {
        let differs =
            |(key, value): (&String, &String)| group.template_labels.get(key).is_some_and(|given| given != value);
        let is_unselected = pod.spec.node_selector.iter().any(differs);
        let objection = if is_unselected { Objection::Filter(Reason::NodeAffinity) } else { Objection::NoTemplate };
        let only_zone = group.zones.first().filter(|_| group.has_fixed_zones() && group.zones.len() == 1);
        Self {
            group,
            zone: only_zone.cloned().unwrap_or_default(),
            source: NodeSource::Unknown,
            fits: is_unselected.then_some(false),
            autoscaler_expects_fit: None,
            objections: vec![objection],
            obstacle: None,
        }
    }

    /// Whether the autoscaler takes the pod to fit, rightly or not.
    pub fn expects_fit(&self) -> Option<bool> {
        self.autoscaler_expects_fit.or(self.fits)
    }

    /// Whether the autoscaler may ask for this node now. `None` if that is not known.
    pub fn scales_up(&self) -> Option<bool> {
        match (self.expects_fit(), self.obstacle.as_ref().map_or(Some(false), ScaleUpObstacle::stops_scale_up)) {
            (Some(false), _) | (_, Some(true)) => Some(false),
            (Some(true), Some(false)) => Some(true),
            _ => None,
        }
    }
}

/// Completes "a node ...", as in `of group web in zone-a`.
impl fmt::Display for ScaleUpOption<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.group.name.as_str(), &self.source) {
            ("", NodeSource::Copy(sample)) => write!(out, "like {sample}")?,
            ("", _) => write!(out, "outside any known group")?,
            (group, NodeSource::InstanceType(name)) => write!(out, "{name} of group {group}")?,
            (group, _) => write!(out, "of group {group}")?,
        }
        if self.zone.is_empty() { Ok(()) } else { write!(out, " in {}", self.zone) }
    }
}

impl fmt::Display for Objection<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Filter(reason) => reason.fmt(out),
            Self::NodePool(objection) => objection.fmt(out),
            Self::Doubt(doubt) => doubt.fmt(out),
            Self::NoTemplate => write!(out, "its size, labels and taints are not known"),
        }
    }
}
