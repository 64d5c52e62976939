//! Instance types in the metrics that Karpenter's cloud provider serves, in Prometheus's text format.

use std::collections::BTreeMap;

use nodewise_model::{InstanceType, InstanceTypes, ON_DEMAND, Offering, Quantity};

use super::{Fault, MAX_OFFERINGS, too_many_offerings};

/// What the name of every series that is read starts with.
pub const PREFIX: &str = "karpenter_cloudprovider_instance_type_";

/// A line with more labels is taken to be damaged. Real series have three.
const MAX_LABELS: usize = 100;

const NO_SERIES: &str = "it has no series karpenter_cloudprovider_instance_type_*: only the Karpenter replica that leads serves them, \
    and not for every cloud";

#[derive(Default)]
struct Catalogue<'a> {
    types: BTreeMap<&'a str, InstanceType>,
    /// By type, zone and capacity type.
    offerings: BTreeMap<(&'a str, Option<&'a str>, &'a str), Offering>,
}

pub(super) fn parse(page: &str) -> Result<InstanceTypes, Fault> {
    let mut catalogue = Catalogue::default();
    for (line, number) in page.lines().zip(1..) {
        if let Some(series) = line.trim().strip_prefix(PREFIX) {
            catalogue.add(series).map_err(|reason| Fault::at(number, reason.into()))?;
        }
        if catalogue.offerings.len().max(catalogue.types.len()) > MAX_OFFERINGS {
            return Err(too_many_offerings());
        }
    }
    let Catalogue { mut types, offerings } = catalogue;
    // Karpenter lists every zone and capacity type for each type. Those that do not exist are unavailable and free.
    for ((name, ..), offering) in offerings.into_iter().filter(|(_, one)| one.is_available || one.price.is_some()) {
        types.entry(name).or_default().offerings.push(offering);
    }
    if types.is_empty() {
        return Err(Fault::of_whole(NO_SERIES));
    }
    Ok(Vec::from_iter(types.into_iter().map(|(name, one)| InstanceType { name: name.into(), ..one })).into())
}

impl<'a> Catalogue<'a> {
    /// `series` is a line without the prefix.
    fn add(&mut self, series: &'a str) -> Result<(), &'static str> {
        let (metric, labels, value) = sample(series).ok_or("this series is cut off or damaged: save the page again")?;
        let label =
            |key| labels.iter().find(|(name, value)| *name == key && !value.is_empty()).map(|(_, value)| *value);
        let name = label("instance_type").ok_or("this series has no label instance_type");
        let amount = Some(value)
            .filter(|value| value.is_finite() && *value >= 0.0)
            .ok_or("this value is negative or not a number");
        match metric {
            "cpu_cores" | "memory_bytes" => {
                let quantity: Quantity = amount?.to_string().parse().map_err(|_| "this size is too large")?;
                let resource = if metric == "cpu_cores" { "cpu" } else { "memory" };
                self.types.entry(name?).or_default().capacity.insert(resource.into(), quantity);
            }
            "offering_available" | "offering_price_estimate" => {
                let (zone, capacity_type) = (label("zone"), label("capacity_type").unwrap_or(ON_DEMAND));
                let new = || Offering {
                    zone: zone.map(String::from),
                    capacity_type: capacity_type.into(),
                    ..Offering::default()
                };
                let offering = self.offerings.entry((name?, zone, capacity_type)).or_insert_with(new);
                if metric == "offering_available" {
                    offering.is_available = amount? > 0.0;
                } else if amount? > 0.0 && offering.price.replace(value).is_some_and(|earlier| earlier != value) {
                    return Err(
                        "an earlier line has another price for this type, zone and capacity type: save one page of one cluster",
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }
}

type Labels<'a> = Vec<(&'a str, &'a str)>;

/// Splits `name{key="value",...} 1.5`, which a timestamp may follow.
fn sample(line: &str) -> Option<(&str, Labels<'_>, f64)> {
    let (name, mut rest) = line.split_at(line.find(['{', ' ', '\t'])?);
    let mut labels = Vec::new();
    if let Some(mut inside) = rest.strip_prefix('{') {
        rest = loop {
            inside = inside.trim_start_matches([',', ' ']);
            if let Some(after) = inside.strip_prefix('}') {
                break after;
            }
            let (key, quoted) = inside.split_once("=\"").filter(|_| labels.len() < MAX_LABELS)?;
            let mut is_escaped = false;
            let end = quoted.find(|character| {
                let is_end = character == '"' && !is_escaped;
                is_escaped = character == '\\' && !is_escaped;
                is_end
            })?;
            labels.push((key, &quoted[..end]));
            inside = &quoted[end + 1..];
        };
    }
    Some((name, labels, rest.split_whitespace().next()?.parse().ok()?))
}
