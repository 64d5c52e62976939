//! Fixes, ranked by what they save.

use nodewise_model::units;
use nodewise_proto::{
    older::HasFix,
    v1::{Pricing, RankFixesResponse, RankedFix},
};
use nodewise_wording::cost;

use crate::{
    Render, Screen, Sheet, Tone,
    cost::{currency, render_pricing},
    scale_down::render_autoscalers,
    sheet::Cell,
};

impl Render for RankFixesResponse {
    fn render(&self, screen: &mut Screen) {
        let pricing = self.pricing.as_ref();
        screen.paragraph("", cost::fixes_summary(self));
        screen.blank();
        match (self.fixes.is_empty(), self.data_losing_fixes.is_empty()) {
            (true, true) => screen.line(["No fix frees a further node. `nodewise scale-down` shows what keeps each."]),
            (true, false) => screen.line(["No fix frees a further node without putting data at risk."]),
            (false, _) => render_fixes(&self.fixes, 1, pricing, screen),
        }
        if !self.data_losing_fixes.is_empty() {
            screen.blank();
            screen.line([Tone::Bad.on(cost::DATA_LOSING_FIXES)]);
            render_fixes(&self.data_losing_fixes, self.fixes.len() + 1, pricing, screen);
        }
        screen.blank();
        if self.unranked_fix_count > 0 {
            let rest =
                format!("{} less promising fixes were not simulated; -l narrows the nodes.", self.unranked_fix_count);
            screen.paragraph("", Tone::Dim.on(rest));
        }
        render_pricing(pricing, cost::savings(self), screen);
        render_autoscalers(self.autoscalers.as_ref(), screen);
        screen.not_checked(&self.not_checked);
        screen.basis(self.basis.as_ref());
    }

    fn sheet(&self) -> Option<Sheet> {
        let headers =
            ["fix", "nodes", "cores", "monthly", "currency", "unpriced nodes", "unknown nodes", "can lose data"];
        let row = |fix: &RankedFix, can_lose_data: &str| {
            let saving = fix.saving.clone().unwrap_or_default();
            [
                fix.changes.join("; ").into(),
                Cell::number(fix.node_count),
                Cell::number(cost::cores(fix)),
                Cell::Number(saving.monthly),
                currency(self.pricing.as_ref()),
                Cell::number(saving.unpriced_node_count),
                Cell::number(fix.unknown_node_count),
                can_lose_data.into(),
            ]
        };
        let rows =
            self.fixes.iter().map(|fix| row(fix, "no")).chain(self.data_losing_fixes.iter().map(|fix| row(fix, "yes")));
        Some(Sheet::new(headers, rows, &self.not_checked, self.basis.as_ref()))
    }
}

/// A table of the fixes, numbered from `first`, and then the first few in full.
fn render_fixes(fixes: &[RankedFix], first: usize, pricing: Option<&Pricing>, screen: &mut Screen) {
    let rows = fixes.iter().zip(first..).map(|(fix, rank)| {
        let nodes = match fix.unknown_node_count {
            0 => fix.node_count.to_string(),
            unknown => format!("{} to {}", fix.node_count, fix.node_count + unknown),
        };
        let money = pricing.map(|pricing| units::monthly(fix.saving.as_ref(), pricing));
        [rank.to_string(), nodes, cost::short(cost::cores(fix))]
            .into_iter()
            .chain(money)
            .chain([fix.changes.join("; ")])
    });
    let headers: Vec<&str> =
        ["#", "NODES", "CORES"].into_iter().chain(pricing.map(|_| "A MONTH")).chain(["FIX"]).collect();
    screen.table(&headers, rows);
    let shown = if screen.is_wide() { usize::MAX } else { 5 };
    for (fix, rank) in fixes.iter().zip(first..).take(shown) {
        screen.heading(format!("{rank}. {}", fix.changes.join("; ")));
        if fix.node_count > 0 {
            screen.paragraph(
                "   ",
                format!("Frees {}.{}", screen.names(&fix.nodes, fix.node_count), cost::replaced(fix.saving.as_ref())),
            );
        }
        if fix.unknown_node_count > 0 {
            let names = screen.names(&fix.unknown_nodes, fix.unknown_node_count);
            screen.paragraph(
                "   ",
                format!("May free {names}: `nodewise scale-down --set` or `--with` says what is not known."),
            );
        }
        screen.fix("   ", &fix.steps());
    }
    if fixes.len() > shown {
        screen.blank();
        screen.line([Tone::Dim.on("-o wide has the rest in full.")]);
    }
}
