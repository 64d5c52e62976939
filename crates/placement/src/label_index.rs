//! Finds the label sets that a selector matches, without trying them all.

use std::hash::BuildHasher;

use nodewise_model::{LabelSelector, Labels, Requirement, has_labels};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// A shorter list of values is read faster than a value is hashed.
const LONG_LIST: usize = 8;

/// An index of a list of label sets, which it names by their positions.
#[derive(Debug, Default)]
pub(crate) struct LabelIndex {
    len: usize,
    /// The hash of each label of each set, with that set, sorted.
    by_label: Box<[Entry]>,
}

type Entry = (u32, u32);

impl LabelIndex {
    pub fn of<'a>(sets: impl IntoIterator<Item = &'a Labels>) -> Self {
        let (mut len, mut by_label) = (0, Vec::new());
        for labels in sets {
            by_label.extend(labels.iter().map(|(key, value)| (hash_of_label(key, value), len as u32)));
            len += 1;
        }
        by_label.sort_unstable();
        Self { len, by_label: by_label.into() }
    }

    /// The positions of the sets that match, sorted. `labels_at` gives the set at a position.
    pub fn selected<'a>(&self, selector: &LabelSelector, labels_at: impl Fn(usize) -> &'a Labels) -> Vec<usize> {
        let matcher = Matcher::new(selector);
        let matches = |position: &usize| matcher.matches(labels_at(*position));
        match self.candidates(selector) {
            Some(lists) => sorted(lists.into_iter().flatten().map(|(_, position)| *position as usize).filter(matches)),
            None => (0..self.len).filter(matches).collect(),
        }
    }

    /// How many sets [`Self::selected`] would try.
    pub fn candidate_count(&self, selector: &LabelSelector) -> usize {
        self.candidates(selector).map_or(self.len, |lists| count(&lists))
    }

    /// The sets that meet the selector's rarest demand. `None` if it demands no particular label.
    fn candidates(&self, selector: &LabelSelector) -> Option<Vec<&[Entry]>> {
        let with_any = |(key, values): (&str, Vec<&str>)| values.iter().map(|one| self.with_label(key, one)).collect();
        demands(selector).map(with_any).min_by_key(|lists: &Vec<_>| count(lists))
    }

    /// The sets with this label, and any whose label has the same hash.
    fn with_label(&self, key: &str, value: &str) -> &[Entry] {
        let hash = hash_of_label(key, value);
        let later = &self.by_label[self.by_label.partition_point(|(other, _)| *other < hash)..];
        &later[..later.partition_point(|(other, _)| *other == hash)]
    }
}

/// Each key that a selector requires, with the values that it may have.
pub(crate) fn demands(selector: &LabelSelector) -> impl Iterator<Item = (&str, Vec<&str>)> {
    let pairs = selector.match_labels.iter().map(|(key, value)| (key.as_str(), vec![value.as_str()]));
    let sets = selector.match_expressions.iter().filter(|requirement| requirement.operator == "In");
    pairs.chain(sets.map(|set| (set.key.as_str(), set.values.iter().map(String::as_str).collect())))
}

/// A selector that is ready to be matched many times, however long its lists of values are.
#[derive(Debug)]
pub(crate) struct Matcher<'a> {
    labels: &'a Labels,
    /// Each with its values, if they are many.
    requirements: Vec<(&'a Requirement, Option<FxHashSet<&'a str>>)>,
}

impl<'a> Matcher<'a> {
    pub fn new(selector: &'a LabelSelector) -> Self {
        let with_values = |requirement: &'a Requirement| {
            let is_long = requirement.values.len() >= LONG_LIST && matches!(&*requirement.operator, "In" | "NotIn");
            (requirement, is_long.then(|| requirement.values.iter().map(String::as_str).collect()))
        };
        Self {
            labels: &selector.match_labels,
            requirements: selector.match_expressions.iter().map(with_values).collect(),
        }
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        has_labels(labels, self.labels)
            && self.requirements.iter().all(|(requirement, values)| match values {
                Some(values) => {
                    let is_listed = labels.get(&requirement.key).is_some_and(|value| values.contains(value.as_str()));
                    is_listed == (requirement.operator == "In")
                }
                None => requirement.matches(labels),
            })
    }
}

pub(crate) fn sorted(positions: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut positions: Vec<usize> = positions.collect();
    positions.sort_unstable();
    positions.dedup();
    positions
}

fn count(lists: &[&[Entry]]) -> usize {
    lists.iter().map(|list| list.len()).sum()
}

fn hash_of_label(key: &str, value: &str) -> u32 {
    FxBuildHasher.hash_one((key, value)) as u32
}

#[cfg(test)]
mod tests {
    use proptest::{collection, prelude::*, test_runner::RngSeed};

    use super::*;

    fn labels(most: usize) -> impl Strategy<Value = Labels> {
        collection::vec(("[a-c]", "[u-z]"), 0..=most).prop_map(Labels::from_iter)
    }

    fn requirement() -> impl Strategy<Value = Requirement> {
        let values = collection::vec("[m-x]", 0..2 * LONG_LIST);
        ("[a-c]", "In|NotIn|Exists|DoesNotExist", values).prop_map(|(key, operator, values)| Requirement {
            key,
            operator,
            values,
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_index_finds_what_trying_every_set_finds(
            sets in collection::vec(labels(4), 0..30),
            match_labels in labels(1),
            match_expressions in collection::vec(requirement(), 0..3),
        ) {
            let selector = LabelSelector { match_labels, match_expressions };
            let expected: Vec<usize> = (0..sets.len()).filter(|position| selector.matches(&sets[*position])).collect();
            prop_assert_eq!(LabelIndex::of(&sets).selected(&selector, |position| &sets[position]), expected);
        }
    }
}
