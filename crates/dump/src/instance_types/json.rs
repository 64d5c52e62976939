//! Instance types in the JSON of Karpenter's kwok provider, with each type's `overhead` and `labels` added.

use nodewise_model::{
    CAPACITY_TYPE_LABEL, InstanceType, Labels, ON_DEMAND, Offering, Requirement, Resources, ZONE_LABEL,
};
use serde::Deserialize;

use crate::{Limit, Problem, limits::MAX_DOCUMENT};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedType {
    name: String,
    architecture: Option<String>,
    operating_systems: Option<Vec<String>>,
    resources: Option<Resources>,
    overhead: Option<Resources>,
    /// An empty value says that the type lacks the label.
    labels: Option<Labels>,
    offerings: Vec<ListedOffering>,
}

/// Go writes these names with capitals, and reads them in either case.
#[derive(Deserialize)]
struct ListedOffering {
    #[serde(alias = "Price")]
    price: Option<f64>,
    #[serde(alias = "Available")]
    available: Option<bool>,
    #[serde(alias = "Requirements")]
    requirements: Option<Vec<Requirement>>,
}

pub(super) fn parse(text: &str) -> Result<Vec<InstanceType>, Problem> {
    MAX_DOCUMENT.check(text.as_bytes()).map_err(Limit::from)?;
    let listed: Vec<ListedType> = serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => Problem::CutOff,
        false => Problem::Invalid(format!("this is not a JSON list of instance types: {error}")),
    })?;
    listed.into_iter().map(instance_type).collect()
}

fn instance_type(listed: ListedType) -> Result<InstanceType, Problem> {
    if listed.offerings.iter().any(|offering| offering.price.is_some_and(|price| price < 0.0)) {
        return Err(Problem::Invalid(format!("{} has a negative price", listed.name)));
    }
    let values = |value: String| if value.is_empty() { Vec::new() } else { vec![value] };
    let labels = (listed.labels.into_iter().flatten().map(|(key, value)| (key, values(value))))
        .chain(listed.architecture.map(|name| ("kubernetes.io/arch".into(), values(name))))
        .chain(listed.operating_systems.map(|names| ("kubernetes.io/os".into(), names)));
    Ok(InstanceType {
        name: listed.name,
        labels: labels.collect(),
        capacity: listed.resources.unwrap_or_default(),
        overhead: listed.overhead,
        offerings: listed.offerings.into_iter().map(offering).collect(),
    })
}

fn offering(listed: ListedOffering) -> Offering {
    let mut labels: Labels = (listed.requirements.into_iter().flatten())
        .filter_map(|Requirement { key, values, .. }| Some((key, values.into_iter().next()?)))
        .collect();
    Offering {
        zone: labels.remove(ZONE_LABEL),
        capacity_type: labels.remove(CAPACITY_TYPE_LABEL).unwrap_or_else(|| ON_DEMAND.into()),
        price: listed.price,
        is_available: listed.available.unwrap_or(true),
        labels,
    }
}

#[cfg(test)]
mod tests {
    use nodewise_model::SPOT;

    use super::*;

    #[test]
    fn a_type_has_its_labels_and_a_price_for_each_offering() {
        let text = r#"[{"name": "m5.large", "architecture": "amd64", "labels": {"gpus": ""}, "offerings": [
            {"Price": 0.03, "Available": false, "Requirements": [
                {"key": "karpenter.sh/capacity-type", "values": ["spot"]},
                {"key": "topology.kubernetes.io/zone", "values": ["a"]}]},
            {"price": 0.1}]}]"#;
        let [only] = &parse(text).unwrap()[..] else { panic!("one type is listed") };
        assert_eq!((only.labels["kubernetes.io/arch"].len(), only.labels["gpus"].len()), (1, 0));
        let prices = [("a", SPOT), ("b", SPOT), ("b", ON_DEMAND)].map(|(zone, sold)| only.price(Some(zone), sold));
        assert_eq!(prices, [Some(0.03), None, Some(0.1)]);
        assert!(!only.offerings[0].is_available && only.capacity.is_empty() && only.overhead.is_none());
    }

    #[test]
    fn what_is_wrong_is_named() {
        for (text, problem) in [
            (r#"[{"name": "a", "#, "cut off"),
            (r#"{"kind": "List"}"#, "not a JSON list of instance types"),
            (r#"[{"name": "a", "offerings": [{"Price": -1}]}]"#, "a has a negative price"),
        ] {
            assert!(parse(text).unwrap_err().to_string().contains(problem), "{text}");
        }
    }
}
