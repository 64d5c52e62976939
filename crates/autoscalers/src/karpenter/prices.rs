//! Whether one new node in place of some old ones saves money. Mirrors the end of `computeConsolidation`.

use nodewise_model::{CAPACITY_TYPE_LABEL, INSTANCE_TYPE_LABEL, Node, RESERVED, SPOT};
use nodewise_proto::v1::KarpenterNewNode;

use super::{
    obstacle::Obstacle,
    scheduling::{Catalogue, NewNode, Outlook, Quote, TypeSet, Values},
    settings::{Policies, Switch},
    setup::Karpenter,
};

/// With fewer, Karpenter would keep moving to the spot type that is cheapest and most often interrupted.
pub(super) const MIN_CHEAPER_SPOT_TYPES: usize = 15;
const MAX_TYPES_LISTED: usize = 5;

pub(super) fn of_node(karpenter: Karpenter, node: &Node) -> Option<f64> {
    karpenter.instance_types.of_node(node)?.price(node.zone(), node.metadata.label(CAPACITY_TYPE_LABEL)?)
}

/// What each type of a new node would cost. A node that can use a reservation is tied to it (`FinalizeScheduling`).
pub(super) fn quotes(karpenter: Karpenter, new: &NewNode, catalogue: &Catalogue) -> Vec<Quote> {
    let mut requirements = new.requirements.clone();
    if !karpenter.settings(new.pool).uses_reservations() {
        requirements.add(CAPACITY_TYPE_LABEL, &Values::except([RESERVED]));
    }
    let mut quotes = catalogue.quotes(&new.types, &requirements);
    if quotes.iter().any(|quote| quote.capacity_type == RESERVED) {
        quotes.retain(|quote| quote.capacity_type == RESERVED);
    }
    quotes
}

/// Keeps the quotes with which Karpenter would replace the old nodes, or says why it would not.
pub(super) fn cheaper<'a>(
    karpenter: Karpenter<'a>,
    old: &[&Node],
    new: &NewNode<'a>,
    mut quotes: Vec<Quote>,
    catalogue: &Catalogue<'a>,
    policies: Policies,
) -> Result<Vec<Quote>, Obstacle<'a>> {
    let is_spot_to_spot = old.iter().all(|node| node.metadata.label(CAPACITY_TYPE_LABEL) == Some(SPOT))
        && new.requirements.allows(CAPACITY_TYPE_LABEL, SPOT)
        && quotes.iter().all(|quote| quote.capacity_type != RESERVED);
    if is_spot_to_spot && !policies.has(Switch::SpotToSpot) {
        return Err(Obstacle::SpotToSpotDisabled);
    }
    let (unknown_old, unknown_new) = match catalogue.outlook {
        Outlook::Possible => (f64::INFINITY, 0.0),
        Outlook::Known => (0.0, f64::INFINITY),
    };
    let price = |node: &&Node| of_node(karpenter, node).unwrap_or(unknown_old);
    let keep_below =
        |quotes: &mut Vec<Quote>, limit: f64| quotes.retain(|quote| quote.price.unwrap_or(unknown_new) < limit);
    quotes.retain(|quote| !is_spot_to_spot || quote.capacity_type == SPOT);
    keep_below(&mut quotes, old.iter().map(price).sum());
    let name = |quote: &Quote| catalogue.machines[quote.position].name;
    if old.len() > 1 {
        // Replacing several nodes by one of their own types is no better than deleting the others.
        let is_offered =
            |node: &&&Node| quotes.iter().any(|quote| node.metadata.label(INSTANCE_TYPE_LABEL) == Some(name(quote)));
        let limit = old.iter().filter(is_offered).map(price).fold(f64::INFINITY, f64::min);
        keep_below(&mut quotes, limit);
    }
    if quotes.is_empty() {
        return Err(Obstacle::NotCheaper);
    }
    let mut types = TypeSet::with_capacity(catalogue.machines.len());
    types.extend(quotes.iter().map(|quote| quote.position));
    if let Some(too_few) = new.too_few_values(&types, catalogue) {
        return Err(Obstacle::TooFewCheaperValues(new.pool, too_few));
    }
    let count = catalogue.count_values(&types, INSTANCE_TYPE_LABEL, MIN_CHEAPER_SPOT_TYPES);
    if is_spot_to_spot && old.len() == 1 && count < MIN_CHEAPER_SPOT_TYPES {
        return Err(Obstacle::TooFewSpotTypes(count));
    }
    Ok(quotes)
}

pub(super) fn describe(new: &NewNode, quotes: &[Quote], catalogue: &Catalogue) -> KarpenterNewNode {
    let names = quotes.iter().map(|quote| catalogue.machines[quote.position].name).filter(|name| !name.is_empty());
    KarpenterNewNode {
        node_pool: new.pool.metadata.name.clone(),
        instance_type_count: names.clone().count() as u32,
        instance_types: names.take(MAX_TYPES_LISTED).map(String::from).collect(),
        hourly_price: quotes.first().and_then(|quote| quote.price),
        capacity_type: quotes.first().map_or("", |quote| quote.capacity_type).into(),
    }
}
