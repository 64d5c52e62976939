//! The values that a node's labels may have. Mirrors Karpenter's `Requirement` and `Requirements`.

use std::{collections::BTreeMap, fmt};

use nodewise_model::{Labels, PodSpec, Requirement, units};

use super::labels;

/// A set of values of one label. With none, the label must be absent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Values<'a> {
    /// Whether the set holds every value that is not listed.
    is_complement: bool,
    /// Sorted.
    listed: Vec<&'a str>,
    /// Inclusive bounds, which only a complement has.
    least: Option<i64>,
    most: Option<i64>,
}

impl<'a> Values<'a> {
    pub const ANY: Self = Self { is_complement: true, listed: Vec::new(), least: None, most: None };

    pub fn among(values: impl IntoIterator<Item = &'a str>) -> Self {
        let mut listed: Vec<&str> = values.into_iter().collect();
        listed.sort_unstable();
        listed.dedup();
        Self { listed, ..Self::default() }
    }

    pub fn except(values: impl IntoIterator<Item = &'a str>) -> Self {
        Self { is_complement: true, ..Self::among(values) }
    }

    fn of(requirement: &'a Requirement) -> Self {
        // Outside any zone, Azure's disk driver writes an empty zone and its nodes have the zone 0.
        let values = requirement.values.iter().map(|value| match value.as_str() {
            "" if requirement.key == labels::AZURE_DISK_ZONE => "0",
            value => value,
        });
        let bound = requirement.values.first().and_then(|value| value.parse::<i64>().ok());
        match (requirement.operator.as_str(), bound) {
            ("In" | "", _) => Self::among(values),
            ("NotIn", _) => Self::except(values),
            ("Exists", _) => Self::ANY,
            ("Gt", Some(bound)) => Self { least: Some(bound.saturating_add(1)), ..Self::ANY },
            ("Gte", Some(_)) => Self { least: bound, ..Self::ANY },
            ("Lt", Some(bound)) => Self { most: Some(bound.saturating_sub(1)), ..Self::ANY },
            ("Lte", Some(_)) => Self { most: bound, ..Self::ANY },
            _ => Self::default(),
        }
    }

    /// `None` if there is no end to them.
    pub fn listed(&self) -> Option<&[&'a str]> {
        (!self.is_complement).then_some(&self.listed)
    }

    pub fn has(&self, value: &str) -> bool {
        let is_within =
            |number: i64| self.least.is_none_or(|least| number >= least) && self.most.is_none_or(|most| number <= most);
        self.listed.binary_search(&value).is_ok() != self.is_complement
            && (self.least.or(self.most).is_none() || value.parse().is_ok_and(is_within))
    }

    /// True of `NotIn` and `DoesNotExist`.
    pub fn allows_absence(&self) -> bool {
        self.is_complement != self.listed.is_empty()
    }

    /// Whether one node can satisfy both.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let overlap = match (self.listed(), other.listed()) {
            (Some(values), _) => values.iter().any(|value| other.has(value)),
            (_, Some(values)) => values.iter().any(|value| self.has(value)),
            (None, None) => self.intersection(other).is_complement,
        };
        overlap || (self.allows_absence() && other.allows_absence())
    }

    pub fn intersection(&self, other: &Self) -> Self {
        match (self.listed(), other.listed()) {
            (Some(values), _) => Self::among(values.iter().copied().filter(|value| other.has(value))),
            (_, Some(values)) => Self::among(values.iter().copied().filter(|value| self.has(value))),
            (None, None) => match (self.least.max(other.least), self.most.into_iter().chain(other.most).min()) {
                (Some(least), Some(most)) if least > most => Self::default(),
                (least, most) => Self { least, most, ..Self::except(self.listed.iter().chain(&other.listed).copied()) },
            },
        }
    }
}

/// Follows the label's key in a sentence.
impl fmt::Display for Values<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = units::list(&self.listed, 4);
        match (self.is_complement, self.listed.is_empty()) {
            (false, true) => write!(out, "absent"),
            (false, false) => write!(out, "in [{listed}]"),
            (true, false) => write!(out, "not in [{listed}]"),
            (true, true) => write!(out, "set"),
        }?;
        self.least.iter().try_for_each(|least| write!(out, " to at least {least}"))?;
        self.most.iter().try_for_each(|most| write!(out, " to at most {most}"))
    }
}

/// By normalized key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Requirements<'a>(BTreeMap<&'a str, Values<'a>>);

/// A label that a new node cannot have as it is wanted.
#[derive(Clone, Debug, PartialEq)]
pub struct Conflict<'a> {
    pub key: &'a str,
    pub wanted: Values<'a>,
    /// `None` if the NodePool does not define the label.
    pub allowed: Option<Values<'a>>,
}

impl<'a> Requirements<'a> {
    pub fn of(requirements: impl IntoIterator<Item = &'a Requirement>) -> Self {
        let mut all = Self::default();
        requirements.into_iter().for_each(|requirement| all.add(&requirement.key, &Values::of(requirement)));
        all
    }

    pub fn of_labels(labels: &'a Labels) -> Self {
        let mut all = Self::default();
        labels.iter().for_each(|(key, value)| all.add(key, &Values::among([value.as_str()])));
        all
    }

    /// A pod's node selector with each term of its required node affinity. There is always at least one.
    pub fn alternatives_of(spec: &'a PodSpec) -> Vec<Self> {
        let selector = Self::of_labels(&spec.node_selector);
        let terms = spec.affinity.node_affinity.required.iter().flat_map(|required| &required.node_selector_terms);
        let with_terms: Vec<Self> = terms.map(|term| selector.and(&Self::of(&term.match_expressions))).collect();
        if with_terms.is_empty() { vec![selector] } else { with_terms }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'a str, &Values<'a>)> {
        self.0.iter().map(|(key, values)| (*key, values))
    }

    pub fn get(&self, key: &str) -> Option<&Values<'a>> {
        self.0.get(key)
    }

    pub fn allows(&self, key: &str, value: &str) -> bool {
        self.get(key).is_none_or(|values| values.has(value))
    }

    pub fn add(&mut self, key: &'a str, values: &Values<'a>) {
        let entry = self.0.entry(labels::normalized(key));
        entry.and_modify(|own| *own = own.intersection(values)).or_insert_with(|| values.clone());
    }

    pub fn and(&self, other: &Self) -> Self {
        let mut both = self.clone();
        other.iter().for_each(|(key, values)| both.add(key, values));
        both
    }

    /// Whether they agree on every label that both mention (`Intersects`).
    pub fn agrees_with(&self, other: &Self) -> bool {
        other.iter().all(|(key, theirs)| self.get(key).is_none_or(|own| own.agrees_with(theirs)))
    }

    /// Whether a new node with these requirements can also meet the wanted ones (`Compatible`). It can get a
    /// well-known label that is not mentioned here, and no other.
    pub fn check(&self, wanted: &Self) -> Result<(), Box<Conflict<'a>>> {
        let conflicts = |(key, values): &(&str, &Values)| match self.get(key) {
            Some(own) => !own.agrees_with(values),
            None => !values.allows_absence() && !labels::is_well_known(key),
        };
        match wanted.iter().find(conflicts) {
            Some((key, values)) => {
                Err(Conflict { key, wanted: values.clone(), allowed: self.get(key).cloned() }.into())
            }
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use nodewise_model::ZONE_LABEL;

    use super::*;

    fn requirement(text: &str) -> Requirement {
        let mut words = text.split(' ').map(String::from);
        Requirement { key: words.next().unwrap(), operator: words.next().unwrap(), values: words.collect() }
    }

    #[test]
    fn a_new_node_meets_what_its_pool_defines_or_leaves_open() {
        let pool = ["team In a b", "generation Gt 4", "generation Lte 7", "gpu DoesNotExist"].map(requirement);
        for (wanted, is_met) in [
            ("team In b c", true),
            ("team NotIn a b", false),
            ("generation In 4 8", false),
            ("generation Lt 6", true),
            ("generation Gte 8", false),
            ("gpu NotIn a", true),
            ("gpu Exists", false),
            ("other In a", false),
            ("other NotIn a", true),
            ("topology.ebs.csi.aws.com/zone In a", true),
            ("eks.amazonaws.com/instance-family In m7i", true),
            ("karpenter.azure.com/sku-family In D", true),
        ] {
            let verdict = Requirements::of(&pool).check(&Requirements::of([&requirement(wanted)])).is_ok();
            assert_eq!(verdict, is_met, "{wanted}");
        }
    }

    #[test]
    fn aliases_of_one_label_are_intersected() {
        let both = ["topology.ebs.csi.aws.com/zone In a b", "failure-domain.beta.kubernetes.io/zone NotIn a"];
        assert_eq!(Requirements::of(&both.map(requirement)).get(ZONE_LABEL), Some(&Values::among(["b"])));
    }
}
