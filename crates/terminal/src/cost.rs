//! Money, and who holds the nodes that it is spent on.

use nodewise_proto::v1::{OwnerShare, Pricing, RankOwnersResponse, Saving};
use nodewise_wording::cost;

use crate::{Render, Screen, Sheet, Tone, scale_down::render_autoscalers, sheet::Cell};

impl Render for RankOwnersResponse {
    fn render(&self, screen: &mut Screen) {
        if self.owners.is_empty() {
            screen.line([cost::NO_OWNERS, " `nodewise scale-down` shows what keeps each."]);
        } else {
            screen.prepared_table(cost::owners(self, screen.detail()));
            screen.blank();
            screen.paragraph("", format!("{} --by-fix has the fixes.", cost::owners_summary(self)));
            let is_wide = screen.is_wide();
            for owner in self.owners.iter().filter(|owner| owner.node_count > 0 && is_wide) {
                screen.paragraph(
                    "  ",
                    format!("{} holds {}.", owner.owner, screen.names(&owner.nodes, owner.node_count)),
                );
            }
            screen.notes(cost::unknown_nodes(self));
            render_pricing(self.pricing.as_ref(), &self.total, screen);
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
                cost::holders(owner, usize::MAX).into(),
            ]
        };
        Some(Sheet::new(headers, self.owners.iter().map(row), &self.not_checked, self.basis.as_ref()))
    }
}

/// The currency has a column of its own, so that the amounts stay numbers.
pub(crate) fn currency(pricing: Option<&Pricing>) -> Cell {
    pricing.map_or("", |pricing| &pricing.currency).into()
}

/// How the money in these savings was worked out, and which nodes it leaves out.
pub(crate) fn render_pricing<'a>(
    pricing: Option<&Pricing>,
    savings: impl IntoIterator<Item = &'a Saving>,
    screen: &mut Screen,
) {
    screen.paragraph("", Tone::Dim.on(cost::pricing_method(pricing)));
    screen.notes(cost::unpriced_nodes(pricing, savings, screen.detail()));
}
