//! Scale-down: a table of nodes, one node in full, and what a what-if changes.

use std::{collections::BTreeSet, io};

use nodewise_model::units::{self, percent};
use nodewise_proto::{
    json::{Json, JsonWithList},
    older::HasFix,
    v1::{Autoscalers, Blocker, ExplainScaleDownResponse, NodeScaleDown},
};
use nodewise_wording::scale_down::{self, describe_volume, outcome, reason, verdict};

use crate::{Render, Screen, Sheet, Span, Tone, sheet::Cell};

impl Render for ExplainScaleDownResponse {
    fn write_json(&self, out: impl io::Write) -> serde_json::Result<()> {
        let rest = Self {
            nodes: Vec::new(),
            basis: self.basis.clone(),
            next_page_token: self.next_page_token.clone(),
            autoscalers: self.autoscalers.clone(),
            not_checked: self.not_checked.clone(),
            what_if: self.what_if,
        };
        let nodes: Vec<_> = self.nodes.iter().map(Json).collect();
        serde_json::to_writer_pretty(out, &JsonWithList { rest: &rest, name: "nodes", list: &nodes })
    }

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
        self.heading("Scale-down");
        self.fields(scale_down::facts(node));
        self.notes(scale_down::notes(node));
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
    screen.notes(scale_down::notes_of_all(nodes, screen.detail()));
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
    let Some(autoscalers) = autoscalers else { return };
    screen.blank();
    screen.paragraph("", &autoscalers.summary);
    for (setting, origin) in scale_down::settings(autoscalers, screen.detail()) {
        screen.line([Span::from(format!("  {setting}")), Tone::Dim.on(format!("  ({origin})"))]);
    }
    screen.notes(scale_down::autoscaler_notes(autoscalers));
}
