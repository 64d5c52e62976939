//! Money, and who holds the nodes that it is spent on.

use nodewise_model::units;
use nodewise_proto::v1::{OwnerShare, Pricing, RankOwnersResponse, Saving, Subject};

use crate::{Render, Screen, Sheet, Tone, scale_down::render_autoscalers, sheet::Cell};

impl Render for RankOwnersResponse {
    fn render(&self, screen: &mut Screen) {
        let (pricing, total) = (self.pricing.as_ref(), self.total.clone().unwrap_or_default());
        if self.owners.is_empty() {
            screen.line([
                "No blocker holds a node that could otherwise go. `nodewise scale-down` shows what keeps each.",
            ]);
        } else {
            let max_holders = if screen.is_wide() { usize::MAX } else { 2 };
            let row = |owner: &str, saving: &Saving, unknown_nodes: u32, holders: String| {
                let unknown = if unknown_nodes > 0 { format!(", and {unknown_nodes} unknown") } else { String::new() };
                let amounts = [owner.into(), format!("{}{unknown}", short(saving.nodes)), short(saving.cores)];
                amounts
                    .into_iter()
                    .chain(pricing.map(|pricing| units::monthly(Some(saving), pricing)))
                    .chain([holders])
                    .collect::<Vec<_>>()
            };
            let of_owner = |owner: &OwnerShare| {
                row(
                    &owner.owner,
                    &owner.share.clone().unwrap_or_default(),
                    owner.unknown_node_count,
                    holders(owner, max_holders),
                )
            };
            let title = if self.label.is_empty() { "NAMESPACE".into() } else { self.label.to_uppercase() };
            let headers: Vec<&str> =
                [&title, "NODES", "CORES"].into_iter().chain(pricing.map(|_| "A MONTH")).chain(["HELD BY"]).collect();
            let of_total = row("(total)", &total, self.unknown_node_count, " ".into());
            screen.table(&headers, self.owners.iter().map(of_owner).chain([of_total]));
            screen.blank();
            screen.paragraph("", format!("These nodes could go together if nothing blocked them.{} One that several hold is split equally. --by-fix has the fixes.", replaced(Some(&total))));
            for owner in self.owners.iter().filter(|owner| owner.node_count > 0 && max_holders == usize::MAX) {
                screen.paragraph(
                    "  ",
                    format!("{} holds {}.", owner.owner, screen.names(&owner.nodes, owner.node_count)),
                );
            }
            if self.unknown_node_count > 0 {
                let note = "Unknown nodes would have no verdict without their blockers, and are in no figure.";
                screen.paragraph("Note: ", Tone::Warn.on(note));
            }
            render_pricing(pricing, [&total], screen);
        }
        render_autoscalers(self.autoscalers.as_ref(), screen);
        screen.not_checked(&self.not_checked);
        screen.basis(self.basis.as_ref());
    }

    /// There is no row for the total, which is the sum of a column.
    fn sheet(&self) -> Option<Sheet> {
        let headers = ["owner", "nodes", "cores", "monthly", "currency", "unpriced nodes", "unknown nodes", "held by"];
        let row = |owner: &OwnerShare| {
            let share = owner.share.clone().unwrap_or_default();
            [
                (&owner.owner).into(),
                Cell::number(share.nodes),
                Cell::number(share.cores),
                Cell::Number(share.monthly),
                currency(self.pricing.as_ref()),
                Cell::number(share.unpriced_node_count),
                Cell::number(owner.unknown_node_count),
                holders(owner, usize::MAX).into(),
            ]
        };
        Some(Sheet::new(headers, self.owners.iter().map(row), &self.not_checked, self.basis.as_ref()))
    }
}

fn holders(owner: &OwnerShare, limit: usize) -> String {
    let names = owner.holders.iter().map(Subject::to_string).chain(std::iter::repeat(String::new()));
    units::list(names.take(owner.holder_count as usize), limit.min(owner.holders.len()))
}

/// The currency has a column of its own, so that the amounts stay numbers.
pub(crate) fn currency(pricing: Option<&Pricing>) -> Cell {
    pricing.map_or("", |pricing| &pricing.currency).into()
}

/// A sentence to append, if cheaper nodes would take the place of some.
pub(crate) fn replaced(saving: Option<&Saving>) -> String {
    match saving.map_or(0, |saving| saving.replaced_node_count) {
        0 => String::new(),
        count => format!(" {count} of them would give way to a cheaper node, and only the difference counts."),
    }
}

/// With at most two decimals: `3`, `0.33`.
pub(crate) fn short(amount: f64) -> String {
    ((amount * 100.0).round() / 100.0).to_string()
}

/// How the money in these savings was worked out, and which nodes it leaves out.
pub(crate) fn render_pricing<'a>(
    pricing: Option<&Pricing>,
    savings: impl IntoIterator<Item = &'a Saving>,
    screen: &mut Screen,
) {
    let Some(Pricing { currency, hours_per_month }) = pricing else {
        return screen.paragraph("", Tone::Dim.on("With prices from --instance-types FILE, this shows money a month."));
    };
    let unit = if currency.is_empty() { ", in the prices' own currency" } else { "" };
    let method = format!("A month is {hours_per_month} hours{unit}.");
    screen.paragraph("", Tone::Dim.on(method));
    let savings: Vec<&Saving> = savings.into_iter().collect();
    let mut names: Vec<String> = savings.iter().flat_map(|saving| saving.unpriced_nodes.clone()).collect();
    names.sort();
    names.dedup();
    if let Some(count @ 1..) = savings.iter().map(|saving| saving.unpriced_node_count.max(names.len() as u32)).max() {
        let names = screen.names(&names, count);
        let note = format!("The money leaves out {names}: the prices lack that instance type, zone or capacity type.");
        screen.paragraph("Note: ", Tone::Warn.on(note));
    }
}
