//! Small conversions that templates call. They take references, as templates pass them.

use std::{borrow::Borrow, collections::BTreeMap};

use nodewise_model::units;
use nodewise_proto::{
    time::{ProtoTime, from_proto},
    v1::{NodeScaleDown, NotChecked, Subject},
};

/// How a node is coloured. The order is that of a map's cell: what can be acted on comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Removable,
    Blocked,
    Busy,
    Other,
}

impl Verdict {
    pub const ALL: [Self; 4] = [Self::Removable, Self::Blocked, Self::Busy, Self::Other];

    pub fn of(node: &NodeScaleDown) -> Self {
        match (node.removable, node.reason.as_str()) {
            (Some(true), _) => Self::Removable,
            (None, _) | (_, "NotAutoscaled" | "NodeGroupMinSizeReached") => Self::Other,
            (_, "NotUnderutilized") => Self::Busy,
            _ => Self::Blocked,
        }
    }

    /// Its CSS class, and its value in a link.
    pub fn name(&self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::Removable => "removable",
            Self::Blocked => "blocked",
            Self::Busy => "over the threshold",
            Self::Other => "at minimum, unmanaged or unknown",
        }
    }
}

pub(crate) fn verdict(node: &NodeScaleDown) -> Verdict {
    Verdict::of(node)
}

/// The verdict in the autoscaler's words.
pub(crate) fn reason(node: &NodeScaleDown) -> &str {
    match node.removable {
        Some(true) => "removable",
        None => "unknown",
        Some(false) if node.blocking_reason.is_empty() => &node.reason,
        Some(false) => &node.blocking_reason,
    }
}

/// The CSS variables of a node's bar.
pub(crate) fn bar(node: &NodeScaleDown) -> String {
    let counted = if node.daemon_sets_counted { node.daemon_set_share } else { 0.0 };
    let [used, daemons, threshold] = [node.utilization, counted, node.threshold.unwrap_or(0.0)].map(units::percent);
    format!("--used:{used};--daemons:{daemons};--threshold:{threshold}")
}

/// The bar in words.
pub(crate) fn utilization(node: &NodeScaleDown) -> String {
    let threshold = node.threshold.map(|threshold| format!(", threshold {}", units::percent(threshold)));
    let counted = if node.daemon_sets_counted { "" } else { " not counted" };
    let [used, daemons] = [node.utilization, node.daemon_set_share].map(units::percent);
    format!("{used} {} (DaemonSets {daemons}{counted}){}", node.utilization_resource, threshold.unwrap_or_default())
}

/// A fix as runs of prose and of lines to copy, each with whether it is the latter.
pub(crate) fn fix_parts(fix: &str) -> Vec<(bool, String)> {
    let lines: Vec<_> =
        fix.lines().map(|line| line.strip_prefix("    ").map_or((false, line), |rest| (true, rest))).collect();
    let runs = lines.chunk_by(|one, other| one.0 && other.0);
    runs.map(|run| (run[0].0, run.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n"))).collect()
}

/// Each reason once, with the rules that it stops.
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
