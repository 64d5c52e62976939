//! A line for each group of nodes that are alike, and the list of earlier shutdowns.

use nodewise_proto::{
    Verdict,
    v1::{ListShutdownsResponse, NodeShutdownStatus, ShutdownRoll, ShutdownStatus, ShutdownSummary},
};
use nodewise_wording::shutdown::fleet::{self, COLUMNS, cells, time};

use crate::{Render, Screen, Span, Tone};

impl Render for ShutdownStatus {
    fn render(&self, screen: &mut Screen) {
        let groups = || self.groups.iter().filter_map(|group| Some((group, group.example.as_ref()?)));
        if self.nodes.is_empty() {
            screen.line([fleet::NO_NODES]);
        } else if screen.is_wide() {
            let rows = self.nodes.iter().map(|node| {
                let more = [node.shutdown_count.to_string(), node.boot_id.clone(), node.zone.clone()].map(Span::from);
                [Span::from(&node.name)].into_iter().chain(cells(node)).chain(more)
            });
            screen.table(&[&["NODE"][..], &COLUMNS, &["SHUTDOWNS", "BOOT", "ZONE"]].concat(), rows);
        } else {
            let rows = groups().map(|(group, example)| {
                [Span::from(screen.names(&group.nodes, group.node_count))].into_iter().chain(cells(example))
            });
            let rows: Vec<_> = rows.collect();
            screen.table(&[&["NODES"][..], &COLUMNS].concat(), rows);
        }
        let described: Vec<&NodeShutdownStatus> =
            if screen.is_wide() { self.nodes.iter().collect() } else { groups().map(|(_, example)| example).collect() };
        explain(&described, screen);
        if let Some(roll) = &self.roll {
            render_roll(roll, screen);
        }
        screen.not_checked(&self.not_checked);
        explain_estimates(described.iter().any(|node| node.time_is_estimated), screen);
        screen.basis(self.basis.as_ref());
    }
}

/// Says why each of these nodes did not pass, and how to see more.
fn explain(nodes: &[&NodeShutdownStatus], screen: &mut Screen) {
    let unpassed =
        || nodes.iter().filter(|node| node.shutdown_count > 0 && Verdict::of(&node.verdict) != Verdict::Passed);
    screen.blank();
    for node in unpassed() {
        screen.paragraph("  - ", format!("{}: {}", node.name, node.summary));
    }
    let hints = [
        (
            unpassed().next().is_some(),
            "`nodewise shutdown list NODE` has a node's shutdowns, and `verify` their timelines.",
        ),
        (
            nodes.iter().any(|node| !node.plan_faults.is_empty()),
            "`nodewise findings --node NODE` has the fixes for a plan's faults.",
        ),
    ];
    screen.blank();
    for (_, hint) in hints.into_iter().filter(|(applies, _)| *applies) {
        screen.paragraph("", Tone::Dim.on(hint));
    }
}

fn render_roll(roll: &ShutdownRoll, screen: &mut Screen) {
    screen.blank();
    screen.line([Tone::Strong.on("Roll: "), verdict(&roll.verdict), format!(". {}", roll.summary).into()]);
    for gap in &roll.gaps {
        screen.paragraph("  - ", Tone::Warn.on(&gap.message));
    }
    if !roll.advice.is_empty() {
        screen.paragraph("  - ", &roll.advice);
    }
}

impl Render for ListShutdownsResponse {
    fn render(&self, screen: &mut Screen) {
        let row = |shutdown: &ShutdownSummary| {
            let why = if screen.is_wide() { shutdown.summary.clone() } else { shutdown.causes.join(", ") };
            let time = time(shutdown.time, shutdown.time_is_estimated);
            [time.into(), (&shutdown.node).into(), (&shutdown.boot_id).into(), verdict(&shutdown.verdict), why.into()]
        };
        let rows: Vec<[Span; 5]> = self.shutdowns.iter().map(row).collect();
        if rows.is_empty() {
            screen.line([fleet::NO_SHUTDOWNS]);
        } else {
            screen.table(&["TIME", "NODE", "BOOT", "VERDICT", "CAUSE"], rows);
            screen.blank();
            screen.line([Tone::Dim.on("`nodewise shutdown verify NODE --boot-id BOOT` has the timeline of each.")]);
        }
        explain_estimates(self.shutdowns.iter().any(|shutdown| shutdown.time_is_estimated), screen);
        screen.basis(self.basis.as_ref());
    }
}

fn verdict(verdict: &str) -> Span {
    Tone::of_verdict(verdict).on(verdict)
}

fn explain_estimates(has_any: bool, screen: &mut Screen) {
    if let Some(note) = fleet::notes(has_any) {
        screen.blank();
        screen.notes([note]);
    }
}
