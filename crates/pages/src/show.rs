//! Small conversions that templates call. They take references, as templates pass them.

use std::{borrow::Borrow, collections::BTreeMap};

use nodewise_model::units;
use nodewise_proto::{
    time::{ProtoTime, from_proto},
    v1::{NodeScaleDown, NotChecked, Subject, node_scale_down::State},
};

pub(crate) use crate::prose::prose;

/// The colours of the map's legend. A cell lists its nodes in this order, so those to act on come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Category {
    Removable,
    Blocked,
    Busy,
    Other,
}

impl Category {
    pub const ALL: [Self; 4] = [Self::Removable, Self::Blocked, Self::Busy, Self::Other];

    /// Its CSS class, and its value in a link.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Removable => "removable",
            Self::Blocked => "blocked",
            Self::Busy => "busy",
            Self::Other => "other",
        }
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::Removable => "removable",
            Self::Blocked => "blocked",
            Self::Busy => "over the threshold, or needed",
            Self::Other => "at minimum, unmanaged or unknown",
        }
    }
}

pub(crate) fn category(node: &NodeScaleDown) -> Category {
    match node.known_state() {
        State::Removable | State::RemovableAtALoss => Category::Removable,
        State::Blocked => Category::Blocked,
        State::OverThreshold | State::Needed => Category::Busy,
        State::AtMinimum | State::NotAutoscaled | State::Unknown | State::Unspecified => Category::Other,
    }
}

/// The verdict in the autoscaler's words.
pub(crate) fn reason(node: &NodeScaleDown) -> &str {
    match node.known_state() {
        State::Removable => "removable",
        State::RemovableAtALoss => "removable, at a loss",
        State::Unknown => "unknown",
        _ if node.blocking_reason.is_empty() => &node.reason,
        _ => &node.blocking_reason,
    }
}

/// The CSS variables of a node's bar.
pub(crate) fn bar(node: &NodeScaleDown) -> String {
    let counted = if node.daemon_sets_counted { node.daemon_set_share } else { 0.0 };
    let [used, daemons, threshold] = [node.utilization, counted, node.threshold.unwrap_or(0.0)].map(units::percent);
    format!("--used:{used};--daemons:{daemons};--threshold:{threshold}")
}

/// The same figures as a node's bar shows, as text.
pub(crate) fn utilization(node: &NodeScaleDown) -> String {
    let threshold = node.threshold.map(|threshold| format!(", threshold {}", units::percent(threshold)));
    let counted = if node.daemon_sets_counted { "" } else { " not counted" };
    let [used, daemons] = [node.utilization, node.daemon_set_share].map(units::percent);
    format!("{used} {} (DaemonSets {daemons}{counted}){}", node.utilization_resource, threshold.unwrap_or_default())
}

/// Each reason once, with the rules that were not checked because of it.
pub(crate) fn gaps(gaps: &[NotChecked]) -> Vec<(&str, String)> {
    let mut rules: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    gaps.iter().for_each(|gap| rules.entry(&gap.reason).or_default().push(&gap.rule));
    rules.into_iter().map(|(reason, rules)| (reason, rules.join(", "))).collect()
}

pub(crate) fn subject(subject: &Option<Subject>) -> String {
    subject.as_ref().map(ToString::to_string).unwrap_or_default()
}

pub(crate) fn time(time: &Option<ProtoTime>) -> String {
    from_proto(*time).map(|time| time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()).unwrap_or_default()
}

pub(crate) fn bytes(bytes: impl Borrow<u64>) -> String {
    units::bytes(*bytes.borrow())
}

/// How many of a total a capped list leaves out.
pub(crate) fn unlisted(listed: &[String], total: impl Borrow<u32>) -> usize {
    (*total.borrow() as usize).saturating_sub(listed.len())
}
