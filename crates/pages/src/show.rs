//! Small conversions that templates call. They take references, as templates pass them.

use std::borrow::Borrow;

use nodewise_model::units;
use nodewise_proto::{
    time::{ProtoTime, from_proto},
    v1::{FindingCounts, NodeScaleDown, NotChecked, Subject, node_scale_down::State},
};
use nodewise_wording::{Tone, findings, scale_down};

use crate::grid::Colour;
pub(crate) use crate::prose::prose;

/// The colours of the map's legend, with those to act on first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Category {
    Blocked,
    Risky,
    Removable,
    Unknown,
    Busy,
    Other,
}

impl Category {
    pub const ALL: [Self; 6] = [Self::Blocked, Self::Risky, Self::Removable, Self::Unknown, Self::Busy, Self::Other];

    pub fn colour(self) -> Colour {
        let (class, label) = match self {
            Self::Blocked => ("blocked", "blocked"),
            Self::Risky => ("risky", "removable, with a warning"),
            Self::Removable => ("removable", "removable"),
            Self::Unknown => ("undecided", "unknown"),
            Self::Busy => ("busy", "over the threshold, or needed"),
            Self::Other => ("other", "at minimum, or unmanaged"),
        };
        Colour { rank: self as u8, class, label }
    }

    /// Its CSS class, and its value in a link.
    pub fn name(&self) -> &'static str {
        self.colour().class
    }
}

pub(crate) fn category(node: &NodeScaleDown) -> Category {
    match node.known_state() {
        State::Removable if scale_down::verdict(node).tone == Tone::Good => Category::Removable,
        State::Removable | State::RemovableAtALoss => Category::Risky,
        State::Blocked => Category::Blocked,
        State::OverThreshold | State::Needed => Category::Busy,
        State::AtMinimum | State::NotAutoscaled => Category::Other,
        State::Unknown | State::Unspecified => Category::Unknown,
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

pub(crate) fn tally(counts: &Option<FindingCounts>, gaps: &[NotChecked]) -> String {
    findings::tally(counts.unwrap_or_default(), !gaps.is_empty()).text
}

pub(crate) fn count(count: impl Borrow<u32>, noun: &str) -> String {
    units::count(*count.borrow() as usize, noun)
}

pub(crate) fn subject(subject: &Option<Subject>) -> String {
    subject.as_ref().map(ToString::to_string).unwrap_or_default()
}

pub(crate) fn time(time: &Option<ProtoTime>) -> String {
    from_proto(*time).map(|time| time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()).unwrap_or_default()
}

/// How many of a total a capped list leaves out.
pub(crate) fn unlisted(listed: &[String], total: impl Borrow<u32>) -> usize {
    (*total.borrow() as usize).saturating_sub(listed.len())
}
