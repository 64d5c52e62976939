//! Finds the instance types that meet some requirements, and what they cost.

use std::{cell::RefCell, collections::BTreeSet};

use fixedbitset::FixedBitSet;
use nodewise_model::{CAPACITY_TYPE_LABEL, ON_DEMAND, RESERVED, SPOT, ZONE_LABEL};
use rustc_hash::FxHashMap;

use super::{
    amounts::Amounts,
    labels,
    machines::{self, Machine, Outlook},
    requirements::{Requirements, Values},
};
use crate::karpenter::setup::Karpenter;

/// Positions in [`Catalogue::machines`].
pub type TypeSet = FixedBitSet;

/// The order in which a cloud tries the capacity types that a NodeClaim allows.
const LAUNCH_ORDER: [&str; 3] = [RESERVED, SPOT, ON_DEMAND];

#[derive(Debug)]
pub struct Catalogue<'a> {
    pub outlook: Outlook,
    pub machines: Vec<Machine<'a>>,
    /// The cloud's zones as far as the cluster shows them, if the catalogue does not list them.
    pub assumed_zones: Option<Vec<&'a str>>,
    markets: Vec<Market<'a>>,
    by_label: RefCell<FxHashMap<(&'a str, Values<'a>), TypeSet>>,
    /// The last requests that were asked about, the types that were tried for them, and those that hold them.
    last_requests: RefCell<(Amounts<'a>, TypeSet, TypeSet)>,
}

/// The types that are sold on the same terms: one capacity type in one zone.
#[derive(Debug)]
struct Market<'a> {
    terms: Requirements<'a>,
    types: TypeSet,
    /// By type.
    prices: Vec<Option<f64>>,
}

/// What one type costs, for the capacity type that it would be launched as.
#[derive(Clone, Copy, Debug)]
pub struct Quote {
    pub position: usize,
    pub capacity_type: &'static str,
    /// In its dearest zone, which is what Karpenter compares (`WorstLaunchPrice`). `None` if unknown.
    pub price: Option<f64>,
}

impl<'a> Catalogue<'a> {
    pub fn new(karpenter: Karpenter<'a>, outlook: Outlook) -> Self {
        let (machines, mut markets) = (machines::all(karpenter, outlook), Vec::<Market>::new());
        let mut by_terms = FxHashMap::default();
        for (position, machine) in machines.iter().enumerate() {
            for offer in &machine.offers {
                let market = *by_terms.entry(&offer.terms).or_insert_with(|| {
                    let (types, prices) = (TypeSet::with_capacity(machines.len()), vec![None; machines.len()]);
                    markets.push(Market { terms: offer.terms.clone(), types, prices });
                    markets.len() - 1
                });
                markets[market].types.insert(position);
                markets[market].prices[position] = offer.price;
            }
        }
        let assumed_zones =
            (!machines::lists_every_type(karpenter.instance_types)).then(|| karpenter.zones(outlook).collect());
        Self {
            outlook,
            machines,
            assumed_zones,
            markets,
            by_label: RefCell::default(),
            last_requests: RefCell::default(),
        }
    }

    pub fn all(&self) -> TypeSet {
        self.such_that(|_| true)
    }

    fn such_that(&self, test: impl Fn(&Machine<'a>) -> bool) -> TypeSet {
        let mut types = TypeSet::with_capacity(self.machines.len());
        types.extend((0..self.machines.len()).filter(|position| test(&self.machines[*position])));
        types
    }

    pub fn retain(&self, types: &mut TypeSet, test: impl Fn(&Machine<'a>) -> bool) {
        let mut kept = TypeSet::with_capacity(types.len());
        types.ones().filter(|position| test(&self.machines[*position])).for_each(|position| kept.insert(position));
        *types = kept;
    }

    /// Keeps the types that have room for these requests. One pod is tried on one pool after another, with the same.
    pub fn retain_holding(&self, types: &mut TypeSet, requests: &Amounts<'a>) {
        let (last, tried, holding) = &mut *self.last_requests.borrow_mut();
        if last != requests || tried.is_empty() {
            let none = TypeSet::with_capacity(self.machines.len());
            (*last, *tried, *holding) = (requests.clone(), none.clone(), none);
        }
        holding.extend(types.difference(tried).filter(|position| self.machines[*position].holds(requests)));
        tried.union_with(types);
        types.intersect_with(holding);
    }

    /// Keeps the types that can have a label with one of these values.
    pub fn retain_labelled(&self, types: &mut TypeSet, key: &'a str, values: &Values<'a>) {
        let mut by_label = self.by_label.borrow_mut();
        types.intersect_with(by_label.entry((key, values.clone())).or_insert_with(|| {
            let must_be_shown = self.outlook == Outlook::Known && labels::describes_machine(key);
            self.such_that(|machine| match machine.labels.get(labels::machine_key(key)) {
                Some(own) => own.agrees_with(values),
                None => !must_be_shown || (machine.has_all_labels && values.allows_absence()),
            })
        }));
    }

    /// Keeps the types that are for sale in a zone and as a capacity type that these requirements allow.
    pub fn retain_offered(&self, types: &mut TypeSet, requirements: &Requirements) {
        let mut offered = TypeSet::with_capacity(types.len());
        self.markets_for(requirements).for_each(|market| offered.union_with(&market.types));
        types.intersect_with(&offered);
    }

    fn markets_for(&self, requirements: &Requirements) -> impl Iterator<Item = &Market<'a>> {
        self.markets.iter().filter(|market| requirements.agrees_with(&market.terms))
    }

    /// The first of these labels that some of the types may or may not have.
    pub fn unknown_label(&self, types: &TypeSet, requirements: &Requirements<'a>) -> Option<&'a str> {
        let lacks = |key| types.ones().any(|one| !self.machines[one].labels.contains_key(labels::machine_key(key)));
        requirements.iter().map(|(key, _)| key).find(|key| labels::describes_machine(key) && lacks(key))
    }

    /// How many values of a label the types have between them, which is what `minValues` is about. It is asked
    /// for every pod, so counting stops at `enough`.
    pub fn count_values(&self, types: &TypeSet, key: &str, enough: usize) -> usize {
        let mut values = self.sold_values(types, key);
        for machine in types.ones().map(|position| &self.machines[position]) {
            match machine.labels.get(labels::machine_key(key)).and_then(Values::listed) {
                _ if values.len() >= enough => break,
                Some(listed) => values.extend(listed),
                None if self.outlook == Outlook::Possible && labels::describes_machine(key) => return usize::MAX,
                None => {}
            }
        }
        values.len()
    }

    /// Every value of a label that some type is known to have.
    pub fn values(&self, key: &str) -> BTreeSet<&'a str> {
        let listed = self.machines.iter().filter_map(|machine| machine.labels.get(labels::machine_key(key))?.listed());
        listed.flatten().copied().chain(self.sold_values(&self.all(), key)).collect()
    }

    /// The values of a label that comes with an offering, such as the zone.
    fn sold_values(&self, types: &TypeSet, key: &str) -> BTreeSet<&'a str> {
        let markets = self.markets.iter().filter(|market| !market.types.is_disjoint(types));
        let zones = self.assumed_zones.iter().flatten().filter(|_| key == ZONE_LABEL);
        markets.filter_map(|market| market.terms.get(key)?.listed()).flatten().chain(zones).copied().collect()
    }

    /// The types that are for sale under these requirements, cheapest first and those with no price last.
    pub fn quotes(&self, types: &TypeSet, requirements: &Requirements) -> Vec<Quote> {
        let by_capacity_type = LAUNCH_ORDER.map(|sold_as| {
            let markets = self.markets_for(requirements);
            (sold_as, markets.filter(|market| market.terms.allows(CAPACITY_TYPE_LABEL, sold_as)).collect::<Vec<_>>())
        });
        let quote = |position| {
            by_capacity_type.iter().find_map(|(capacity_type, markets)| {
                let selling = markets.iter().filter(|market| market.types.contains(position));
                let price =
                    selling.map(|market| market.prices[position]).reduce(|one, other| Some(one?.max(other?)))?;
                Some(Quote { position, capacity_type, price })
            })
        };
        let mut quotes: Vec<Quote> = types.ones().filter_map(quote).collect();
        quotes.sort_by(|one, other| one.price.unwrap_or(f64::MAX).total_cmp(&other.price.unwrap_or(f64::MAX)));
        quotes
    }
}
