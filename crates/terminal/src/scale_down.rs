//! Scale-down: a table of nodes, one node in full, and what a what-if changes.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_model::units::{self, percent};
use nodewise_proto::{
    older::HasFix,
    v1::{
        Autoscalers, Blocker, BlockingVolume, ExplainScaleDownResponse, KarpenterNewNode, NodeScaleDown,
        node_scale_down::State,
    },
};

use crate::{Render, Screen, Sheet, Span, Tone, sheet::Cell};

/// These decide most verdicts, so they are shown even at their defaults.
const MAIN_SETTINGS: &[&str] =
    &["version", "scale-down-utilization-threshold", "ignore-daemonsets-utilization", "skip-nodes-with-local-storage"];

impl Render for ExplainScaleDownResponse {
    fn render(&self, screen: &mut Screen) {
        match &self.nodes[..] {
            [] => screen.line(["No nodes match."]),
            [node] => {
                screen.fields([("Node", &node.name), ("Zone", &node.zone), ("Node group", &node.node_group)]);
                screen.scale_down(node);
            }
            nodes if self.what_if => render_changes(nodes, screen),
            nodes => render_table(nodes, screen),
        }
        render_autoscalers(self.autoscalers.as_ref(), screen);
        screen.not_checked(&self.not_checked);
        screen.basis(self.basis.as_ref());
    }

    fn sheet(&self) -> Option<Sheet> {
        let headers =
            ["node", "group", "zone", "utilization", "verdict", "blockers", "first blocker", "warnings", "notes"];
        let row = |node: &NodeScaleDown| {
            [
                (&node.name).into(),
                (&node.node_group).into(),
                (&node.zone).into(),
                Cell::number(node.utilization),
                outcome(node.removable, &node.reason, &node.blocking_reason).into(),
                Cell::number(node.blockers.len() as u32),
                node.blockers.first().map_or("", |blocker| &blocker.message).into(),
                node.warnings.join(" ").into(),
                node.notes.join(" ").into(),
            ]
        };
        Some(Sheet::new(headers, self.nodes.iter().map(row), &self.not_checked, self.basis.as_ref()))
    }
}

impl Screen {
    /// One node's verdict, with each blocker and its fix.
    pub(crate) fn scale_down(&mut self, node: &NodeScaleDown) {
        let threshold = node.threshold.map(|threshold| format!(", against a threshold of {}", percent(threshold)));
        let counted = if node.daemon_sets_counted { "counted in that" } else { "not counted" };
        let before = node.before.as_ref().map(|before| {
            format!(
                "{} at {}",
                outcome(before.removable, &before.reason, &before.blocking_reason),
                percent(before.utilization)
            )
        });
        self.heading("Scale-down");
        self.fields([
            ("Verdict", verdict(node)),
            ("Replacement", replacements(node).into()),
            ("Before", before.unwrap_or_default().into()),
            (
                "Utilization",
                format!(
                    "{} of {}{}",
                    percent(node.utilization),
                    node.utilization_resource,
                    threshold.unwrap_or_default()
                )
                .into(),
            ),
            ("DaemonSets", format!("{} with mirror pods, {counted}", percent(node.daemon_set_share)).into()),
            ("Pods to move", node.pods_to_move.to_string().into()),
        ]);
        for warning in &node.warnings {
            self.paragraph("Warning: ", Tone::Bad.on(warning));
        }
        for note in &node.notes {
            self.paragraph("Note: ", Tone::Dim.on(note));
        }
        for (index, blocker) in node.blockers.iter().enumerate() {
            self.blank();
            self.line([Tone::Warn.on(reason(&blocker.reason, &blocker.blocking_reason))]);
            self.paragraph("  ", &blocker.message);
            for volume in &blocker.volumes {
                self.paragraph("  - ", describe_volume(volume));
            }
            let has_same_fix = |other: &Blocker| other.fix == blocker.fix;
            let is_repeated = !blocker.fix.is_empty() && node.blockers[..index].iter().any(has_same_fix);
            if is_repeated { self.paragraph("  Fix: ", "As above.") } else { self.fix("  ", &blocker.steps()) }
        }
    }
}

fn render_table(nodes: &[NodeScaleDown], screen: &mut Screen) {
    let headers = ["NODE", "GROUP", "ZONE", "UTILIZATION", "DAEMONSETS", "VERDICT", "BLOCKERS", "FIRST BLOCKER"];
    let columns = if screen.is_wide() { headers.len() } else { headers.len() - 1 };
    let row = |node: &NodeScaleDown| {
        let cells: [Span; 8] = [
            (&node.name).into(),
            (&node.node_group).into(),
            (&node.zone).into(),
            format!("{} {}", percent(node.utilization), node.utilization_resource).into(),
            percent(node.daemon_set_share).into(),
            verdict(node),
            node.blockers.len().to_string().into(),
            node.blockers.first().map_or("", |blocker| &blocker.message).into(),
        ];
        cells.into_iter().take(columns)
    };
    screen.table(&headers[..columns], nodes.iter().map(row));
    screen.blank();
    let removable = nodes.iter().filter(|node| node.removable == Some(true)).count();
    let total = units::count(nodes.len(), "node");
    let unknown = match nodes.iter().filter(|node| node.removable.is_none()).count() {
        0 => String::new(),
        count => format!(", and {count} unknown"),
    };
    screen.paragraph("", format!(
        "{removable} of {total} can be removed, each judged alone{unknown}. `nodewise scale-down NODE` has a node's blockers and \
         their fixes, and --by-fix ranks the fixes."
    ));
    let max_shown = if screen.is_wide() { usize::MAX } else { 5 };
    let may_go = nodes.iter().filter(|node| node.removable != Some(false) && !node.warnings.is_empty());
    let warnings: Vec<String> = may_go.map(|node| format!("{}: {}", node.name, node.warnings.join(" "))).collect();
    for warning in warnings.iter().take(max_shown) {
        screen.paragraph("Warning: ", Tone::Bad.on(warning));
    }
    if warnings.len() > max_shown {
        screen.paragraph("Warning: ", format!("and {} more, which -o wide lists", warnings.len() - max_shown));
    }
    let mut by_note: BTreeMap<&String, Vec<&String>> = BTreeMap::new();
    for node in nodes {
        node.notes.iter().for_each(|note| by_note.entry(note).or_default().push(&node.name));
    }
    let max_names = if screen.is_wide() { usize::MAX } else { 2 };
    for (note, names) in by_note.iter().take(max_shown) {
        screen.paragraph("Note: ", Tone::Dim.on(format!("{}: {note}", units::list(names, max_names))));
    }
    if by_note.len() > max_shown {
        screen
            .paragraph("Note: ", Tone::Dim.on(format!("and {} more, which -o wide lists", by_note.len() - max_shown)));
    }
}

fn render_changes(nodes: &[NodeScaleDown], screen: &mut Screen) {
    let changed = || nodes.iter().filter_map(|node| Some((node, node.before.as_ref()?)));
    let is_wide = screen.is_wide();
    // A flag changes nearly every node's utilization, so a node is listed only if its verdict or blockers changed too.
    let shown = changed().filter(|(node, before)| {
        is_wide
            || before.removable != node.removable
            || before.reason != node.reason
            || before.blocker_count as usize != node.blockers.len()
    });
    let rows: Vec<[Span; 6]> = shown
        .map(|(node, before)| {
            [
                (&node.name).into(),
                (&node.node_group).into(),
                format!("{} -> {}", percent(before.utilization), percent(node.utilization)).into(),
                format!("{} -> {}", before.blocker_count, node.blockers.len()).into(),
                outcome(before.removable, &before.reason, &before.blocking_reason).into(),
                verdict(node),
            ]
        })
        .collect();
    if !rows.is_empty() {
        screen.table(&["NODE", "GROUP", "UTILIZATION", "BLOCKERS", "BEFORE", "AFTER"], rows);
        screen.blank();
    }
    let turned = |to: bool| {
        changed().filter(|(node, before)| node.removable == Some(to) && before.removable == Some(!to)).count()
    };
    let total = units::count(nodes.len(), "node");
    let summary = format!(
        "Of {total}, each judged alone, {} would become removable and {} blocked.",
        turned(true),
        turned(false)
    );
    screen.paragraph("", Tone::Strong.on(summary));
    for (node, _) in
        changed().filter(|(node, before)| node.removable != Some(false) && before.removable != node.removable)
    {
        node.warnings
            .iter()
            .for_each(|warning| screen.paragraph("Warning: ", Tone::Bad.on(format!("{}: {warning}", node.name))));
    }
    let unknown = changed().filter(|(node, _)| node.removable.is_none()).flat_map(|(node, _)| &node.notes);
    for note in unknown.collect::<BTreeSet<_>>().into_iter().take(if is_wide { usize::MAX } else { 5 }) {
        screen.paragraph("Note: ", Tone::Dim.on(note));
    }
}

pub(crate) fn render_autoscalers(autoscalers: Option<&Autoscalers>, screen: &mut Screen) {
    let Some(Autoscalers { summary, settings, notes, .. }) = autoscalers else { return };
    screen.blank();
    screen.paragraph("", summary);
    let is_wide = screen.is_wide();
    let shown = settings.iter().filter(|setting| {
        let is_set = matches!(&*setting.origin, "read" | "overridden") && !setting.name.starts_with("node");
        is_wide || is_set || MAIN_SETTINGS.contains(&&*setting.name)
    });
    for setting in shown {
        let origin = if is_wide || setting.origin == "assumed" {
            format!("{}: {}", setting.origin, setting.source)
        } else {
            setting.origin.clone()
        };
        screen
            .line([Span::from(format!("  {}={}", setting.name, setting.value)), Tone::Dim.on(format!("  ({origin})"))]);
    }
    for note in notes {
        screen.paragraph("Note: ", Tone::Warn.on(note));
    }
}

fn describe_volume(volume: &BlockingVolume) -> String {
    let content = match volume.used_bytes {
        Some(bytes) => format!(": eviction loses {}", units::measured_bytes(bytes, volume.partial)),
        None if volume.r#type == "emptyDir" => ": not measured by an agent".into(),
        None => String::new(),
    };
    let mounted = (!volume.containers.is_empty()).then(|| format!(", mounted by {}", volume.containers.join(", ")));
    let injected = if volume.injected { ", injected by a webhook" } else { "" };
    format!("{} {}{content}{}{injected}", volume.r#type, volume.name, mounted.unwrap_or_default())
}

fn verdict(node: &NodeScaleDown) -> Span {
    let tone = match node.known_state() {
        State::RemovableAtALoss => return Tone::Bad.on("removable, at a loss"),
        State::Removable => Tone::Good,
        State::OverThreshold | State::Needed | State::AtMinimum | State::NotAutoscaled => Tone::Plain,
        State::Blocked | State::Unknown | State::Unspecified => Tone::Warn,
    };
    let outcome = outcome(node.removable, &node.reason, &node.blocking_reason);
    match node.karpenter.as_ref().filter(|karpenter| !karpenter.why.is_empty()) {
        Some(karpenter) => tone.on(format!("{outcome} ({}: {})", karpenter.action, karpenter.why)),
        None => tone.on(outcome),
    }
}

/// The nodes that Karpenter would launch in place of this one.
fn replacements(node: &NodeScaleDown) -> String {
    let price = |price: Option<f64>| price.map(|price| format!(" at {price:.4} an hour")).unwrap_or_default();
    let Some(karpenter) = node.karpenter.as_ref().filter(|karpenter| karpenter.action == "replace") else {
        return String::new();
    };
    let describe = |new: &KarpenterNewNode| match new.instance_types.first() {
        Some(name) => format!("{} {name}{} from {}", new.capacity_type, price(new.hourly_price), new.node_pool),
        None => format!("a node from {}", new.node_pool),
    };
    format!(
        "{}, for this node{}",
        units::list(karpenter.new_nodes.iter().map(describe), 3),
        price(karpenter.hourly_price)
    )
}

fn outcome(removable: Option<bool>, first_reason: &str, blocking_reason: &str) -> String {
    match removable {
        Some(true) => "removable".into(),
        Some(false) => reason(first_reason, blocking_reason),
        None => "unknown".into(),
    }
}

fn reason(reason: &str, blocking_reason: &str) -> String {
    if blocking_reason.is_empty() { reason.into() } else { format!("{reason}/{blocking_reason}") }
}
