//! Money, who holds the nodes that it is spent on, and what fixes would save.

use nodewise_model::units;
use nodewise_proto::v1::{OwnerShare, Pricing, RankFixesResponse, RankOwnersResponse, RankedFix, Saving, Subject};

use crate::{Detail, Note, Table};

pub const NO_OWNERS: &str = "No blocker holds a node that could otherwise go.";
/// The title of `data_losing_fixes`.
pub const DATA_LOSING_FIXES: &str = "These can lose a hostPath or a local volume, so they have no command";

/// A row for each owner, and then one for the total.
pub fn owners(reply: &RankOwnersResponse, detail: Detail) -> Table {
    let pricing = reply.pricing.as_ref();
    let row = |owner: &str, saving: &Option<Saving>, unknown_nodes: u32, holders: String| {
        let saving = saving.clone().unwrap_or_default();
        let unknown = if unknown_nodes > 0 { format!(", and {unknown_nodes} unknown") } else { String::new() };
        let amounts = [owner.into(), format!("{}{unknown}", short(saving.nodes)), short(saving.cores)];
        let money = pricing.map(|pricing| units::monthly(Some(&saving), pricing));
        amounts.into_iter().chain(money).chain([holders]).map(Into::into).collect()
    };
    let of_owner =
        |owner: &OwnerShare| row(&owner.owner, &owner.share, owner.unknown_node_count, holders(owner, detail.limit(2)));
    let total = row("(total)", &reply.total, reply.unknown_node_count, " ".into());
    let title = if reply.label.is_empty() { "Namespace" } else { &reply.label };
    let headers = [title, "Nodes", "Cores"].into_iter().chain(pricing.map(|_| "A month")).chain(["Held by"]);
    Table {
        headers: headers.map(String::from).collect(),
        rows: reply.owners.iter().map(of_owner).chain([total]).collect(),
    }
}

/// What the table of owners counts.
pub fn owners_summary(reply: &RankOwnersResponse) -> String {
    format!(
        "These nodes could go together if nothing blocked them.{} One that several hold is split equally.",
        replaced(reply.total.as_ref())
    )
}

pub fn unknown_nodes(reply: &RankOwnersResponse) -> Option<Note> {
    let text = "Unknown nodes would have no verdict without their blockers, and are in no figure.";
    (reply.unknown_node_count > 0).then(|| Note::caveat(text))
}

/// What can go with no fix at all.
pub fn fixes_summary(reply: &RankFixesResponse) -> String {
    let already = units::count(reply.removable_node_count as usize, "node");
    let unknown = match reply.unknown_node_count {
        0 => String::new(),
        count => format!(", and {count} more with no blocker and no verdict may"),
    };
    let money = reply
        .pricing
        .as_ref()
        .filter(|_| reply.removable_node_count > 0)
        .map(|pricing| format!(" (a month: {})", units::monthly(reply.removable_saving.as_ref(), pricing)));
    let (money, replaced) = (money.unwrap_or_default(), replaced(reply.removable_saving.as_ref()));
    format!("{already} can go already{money}{unknown}.{replaced} Each fix is judged alone, on what remains after that.")
}

/// An earlier aggregator sends no saving.
pub fn cores(fix: &RankedFix) -> f64 {
    fix.saving.as_ref().map_or(fix.cores, |saving| saving.cores)
}

/// Every saving that the reply shows.
pub fn savings(reply: &RankFixesResponse) -> impl Iterator<Item = &Saving> {
    let of_fixes = reply.fixes.iter().chain(&reply.data_losing_fixes).flat_map(|fix| &fix.saving);
    of_fixes.chain(&reply.removable_saving)
}

/// How money was worked out, or how to get it shown.
pub fn pricing_method(pricing: Option<&Pricing>) -> String {
    let Some(Pricing { currency, hours_per_month }) = pricing else {
        return "With prices from --instance-types FILE, this shows money a month.".into();
    };
    let unit = if currency.is_empty() { ", in the prices' own currency" } else { "" };
    format!("A month is {hours_per_month} hours{unit}.")
}

/// The nodes that the money in these savings leaves out.
pub fn unpriced_nodes<'a>(
    pricing: Option<&Pricing>,
    savings: impl IntoIterator<Item = &'a Saving>,
    detail: Detail,
) -> Option<Note> {
    let savings: Vec<&Saving> = savings.into_iter().collect();
    let mut names: Vec<String> = savings.iter().flat_map(|saving| saving.unpriced_nodes.clone()).collect();
    names.sort();
    names.dedup();
    let count = savings.iter().map(|saving| saving.unpriced_node_count.max(names.len() as u32)).max()?;
    let names = detail.names(&names, count);
    let text = format!("The money leaves out {names}: the prices lack that instance type, zone or capacity type.");
    (pricing.is_some() && count > 0).then(|| Note::caveat(text))
}

pub fn holders(owner: &OwnerShare, limit: usize) -> String {
    let names = owner.holders.iter().map(Subject::to_string).chain(std::iter::repeat(String::new()));
    units::list(names.take(owner.holder_count as usize), limit.min(owner.holders.len()))
}

/// A sentence to append, if cheaper nodes would take the place of some.
pub fn replaced(saving: Option<&Saving>) -> String {
    match saving.map_or(0, |saving| saving.replaced_node_count) {
        0 => String::new(),
        count => format!(" {count} of them would give way to a cheaper node, and only the difference counts."),
    }
}

/// With at most two decimals: `3`, `0.33`.
pub fn short(amount: f64) -> String {
    ((amount * 100.0).round() / 100.0).to_string()
}
