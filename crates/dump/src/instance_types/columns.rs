//! Which column of a table of prices holds what, going by its heading.

use csv::StringRecord;
use nodewise_model::{ON_DEMAND, RESERVED, SPOT, units};

use super::amount::{Amount, Unit, shortened, words};

/// Headings without their spaces and punctuation. Where a table has several, the earliest here wins.
const TYPE_HEADINGS: &[&str] = &[
    "apiname",
    "instancetype",
    "instancetypes",
    "instancetypename",
    "nodekubernetesioinstancetype",
    "machinetype",
    "armskuname",
    "vmsize",
    "vmtype",
    "nodetype",
    "instancename",
    "instance",
    "type",
    "machine",
    "sku",
    "flavor",
    "name",
    "size",
];
const ZONE_HEADINGS: &[&str] = &["zone", "availabilityzone", "az"];
const CAPACITY_TYPE_HEADINGS: &[&str] = &["capacitytype", "lifecycle", "market", "purchaseoption"];
const PRICE_WORDS: &[&str] = &["price", "prices", "pricing", "cost", "costs", "rate", "demand", "ondemand", "spot"];
/// These mark a price that is not what a whole Linux node costs by the hour.
const OTHER_PRICE_WORDS: &[&str] =
    &["windows", "rhel", "sles", "sql", "reserved", "savings", "cpu", "vcpu", "core", "gb", "gib", "date", "updated"];

#[derive(Debug)]
pub(super) struct Columns {
    pub name: usize,
    pub zone: Option<usize>,
    pub capacity_type: Option<usize>,
    pub currency: Option<usize>,
    /// At most one for each capacity type.
    pub prices: Vec<PriceColumn>,
    pub count: usize,
}

#[derive(Debug)]
pub(super) struct PriceColumn {
    pub index: usize,
    pub capacity_type: &'static str,
    pub unit: Unit,
}

impl Columns {
    /// `None` if the row does not head a table of types and prices.
    pub fn of_header(row: &StringRecord) -> Option<Result<Self, String>> {
        let headings: Vec<String> = row.iter().map(|heading| words(heading).concat()).collect();
        let find =
            |wanted: &[&str]| wanted.iter().find_map(|wanted| headings.iter().position(|heading| heading == wanted));
        let name = find(TYPE_HEADINGS)?;
        let mut prices: Vec<PriceColumn> =
            row.iter().enumerate().filter_map(|(index, heading)| price_column(index, heading)).collect();
        if prices.is_empty() {
            return None;
        }
        for capacity_type in [ON_DEMAND, SPOT] {
            // A monthly price beside an hourly one says the same, less exactly.
            let hours = |column: &PriceColumn| column.unit.hours.unwrap_or(1.0);
            let is_rival = |column: &&PriceColumn| column.capacity_type == capacity_type;
            let shortest = prices.iter().filter(is_rival).map(hours).fold(f64::INFINITY, f64::min);
            prices.retain(|column| !is_rival(&column) || hours(column) == shortest);
            if prices.iter().filter(is_rival).count() > 1 {
                let names =
                    prices.iter().filter(is_rival).map(|column| format!("\"{}\"", shortened(&row[column.index])));
                return Some(Err(format!(
                    "several columns could be the {capacity_type} price ({}): keep one",
                    units::list(names, 4)
                )));
            }
        }
        let (zone, capacity_type, currency) =
            (find(ZONE_HEADINGS), find(CAPACITY_TYPE_HEADINGS), find(&["currency", "currencycode"]));
        Some(Ok(Self { name, zone, capacity_type, currency, prices, count: row.len() }))
    }

    /// The columns of a table with no header, if this row is just a type and a price.
    pub fn of_first_row(row: &StringRecord) -> Option<Self> {
        let price = PriceColumn { index: 1, capacity_type: ON_DEMAND, unit: Unit::default() };
        (row.len() == 2 && matches!(Amount::parse(&row[1]), Ok(Some(_)))).then(|| Self {
            name: 0,
            zone: None,
            capacity_type: None,
            currency: None,
            prices: vec![price],
            count: 2,
        })
    }
}

fn price_column(index: usize, heading: &str) -> Option<PriceColumn> {
    let (words, unit) = (words(heading), Unit::of(heading));
    let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let is_only_a_period =
        unit.hours.is_some() && words.iter().filter(|word| *word != "per").count() == 1 && words.concat().len() > 5;
    let is_joined = ["priceperhour", "hourlyprice", "hourlycost", "costperhour"].contains(&words.concat().as_str());
    let is_price = has_any(PRICE_WORDS) || unit.currency.is_some() || is_only_a_period || is_joined;
    let capacity_type = if has_any(&["spot", "preemptible"]) { SPOT } else { ON_DEMAND };
    // A price in a unit that is not known would be wrong many times over, so such a column is not taken.
    let has_other_unit = has_any(&["cent", "cents", "hours", "min", "minute", "sec", "second", "week", "weekly"]);
    (is_price && !has_other_unit && !has_any(OTHER_PRICE_WORDS)).then_some(PriceColumn { index, capacity_type, unit })
}

/// The capacity type that a cell names, in any cloud's words.
pub(super) fn capacity_type(cell: &str) -> Result<&'static str, String> {
    match words(cell).concat().as_str() {
        "" | "ondemand" | "regular" | "standard" | "normal" => Ok(ON_DEMAND),
        "spot" | "preemptible" => Ok(SPOT),
        "reserved" => Ok(RESERVED),
        _ => Err(format!("\"{}\" is not a capacity type: write on-demand, spot or reserved", shortened(cell))),
    }
}
