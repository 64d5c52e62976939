//! A sorted map for very many names, whose copies share all but the runs of entries that were written.
//!
//! A `BTreeMap` would give each name an allocation, which costs memory and a cache miss for each comparison, and would be
//! copied whole by the first write after a snapshot.

use std::{cmp::Ordering, fmt, sync::Arc};

/// Short enough to copy for one write, and long enough that the list of runs is too.
const LONGEST_RUN: usize = if cfg!(test) { 4 } else { 64 };

pub(crate) struct NameMap<T> {
    /// In order, and none is empty.
    runs: Vec<Arc<Run<T>>>,
    len: usize,
}

/// Neighbouring entries. Nothing in it has room to spare.
struct Run<T> {
    /// The names, one after another.
    text: String,
    /// Where each name ends in the text.
    ends: Vec<u32>,
    values: Vec<Arc<T>>,
}

impl<T> NameMap<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Arc<T>)> {
        self.runs.iter().flat_map(|run| run.iter())
    }

    pub fn values(&self) -> impl Iterator<Item = &Arc<T>> {
        self.runs.iter().flat_map(|run| &run.values)
    }

    pub fn get(&self, name: &str) -> Option<&Arc<T>> {
        let (run, index) = self.find(name)?;
        Some(&self.runs[run].values[index])
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut Arc<T>> {
        let (run, index) = self.find(name)?;
        Some(&mut Arc::make_mut(&mut self.runs[run]).values[index])
    }

    /// Returns the value that was there.
    pub fn insert(&mut self, name: &str, value: Arc<T>) -> Option<Arc<T>> {
        if self.runs.is_empty() {
            self.runs.push(Arc::new(Run::from_iter([])));
        }
        let (position, last) = (self.run_of(name), self.runs.len() - 1);
        let run = Arc::make_mut(&mut self.runs[position]);
        let index = match run.search(name) {
            Ok(index) => return Some(std::mem::replace(&mut run.values[index], value)),
            Err(index) => index,
        };
        run.insert(index, name, value);
        self.len += 1;
        if run.values.len() > LONGEST_RUN {
            // The API lists in name order, and halving would leave every run half empty.
            let kept = if (position, index) == (last, LONGEST_RUN) { LONGEST_RUN } else { LONGEST_RUN / 2 };
            let parts = [run.iter().take(kept).collect(), run.iter().skip(kept).collect()];
            self.runs.splice(position..=position, parts.map(Arc::new));
        }
        None
    }

    pub fn remove(&mut self, name: &str) -> Option<Arc<T>> {
        let (run, index) = self.find(name)?;
        let old = Arc::clone(&self.runs[run]);
        let rest = old.iter().take(index).chain(old.iter().skip(index + 1));
        self.runs.splice(run..=run, (old.values.len() > 1).then(|| Arc::new(rest.collect())));
        self.len -= 1;
        Some(Arc::clone(&old.values[index]))
    }

    /// The names, in order, whose values are not the same allocation in both. A map that is absent is empty.
    pub fn differing<'a>(one: Option<&'a Self>, other: Option<&'a Self>) -> Vec<&'a str> {
        let runs = |map: Option<&'a Self>| map.into_iter().flat_map(|map| &map.runs);
        let pairs = unlike(runs(one), runs(other), |run| run.name(0), |one, other| Arc::ptr_eq(one, other));
        let [ours, theirs] =
            [0, 1].map(|side| pairs.iter().filter_map(move |pair| pair[side]).flat_map(|run| run.iter()));
        let pairs = unlike(ours, theirs, |(name, _)| name, |(_, one), (_, other)| Arc::ptr_eq(one, other));
        pairs.into_iter().filter_map(|[one, other]| Some(one.or(other)?.0)).collect()
    }

    fn find(&self, name: &str) -> Option<(usize, usize)> {
        let run = self.run_of(name);
        Some((run, self.runs.get(run)?.search(name).ok()?))
    }

    /// The run that has the name, or would get it.
    fn run_of(&self, name: &str) -> usize {
        self.runs.get(1..).unwrap_or_default().partition_point(|run| run.name(0) <= name)
    }
}

/// Pairs the items of two sorted lists by name, and leaves out the pairs that are the same.
fn unlike<'a, I>(
    one: impl Iterator<Item = I>,
    other: impl Iterator<Item = I>,
    name: impl Fn(&I) -> &'a str,
    is_same: impl Fn(&I, &I) -> bool,
) -> Vec<[Option<I>; 2]> {
    let (mut one, mut other, mut pairs) = (one.peekable(), other.peekable(), Vec::new());
    loop {
        let order = match (one.peek(), other.peek()) {
            (None, None) => return pairs,
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (Some(ours), Some(theirs)) => name(ours).cmp(name(theirs)),
        };
        match [one.next_if(|_| order.is_le()), other.next_if(|_| order.is_ge())] {
            [Some(ours), Some(theirs)] if is_same(&ours, &theirs) => {}
            pair => pairs.push(pair),
        }
    }
}

impl<T> Run<T> {
    fn iter(&self) -> impl Iterator<Item = (&str, &Arc<T>)> + Clone {
        self.values.iter().enumerate().map(|(index, value)| (self.name(index), value))
    }

    fn name(&self, index: usize) -> &str {
        &self.text[self.start(index) as usize..self.ends[index] as usize]
    }

    fn start(&self, index: usize) -> u32 {
        index.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    /// As `binary_search`.
    fn search(&self, name: &str) -> Result<usize, usize> {
        let mut range = 0..self.values.len();
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            match self.name(middle).cmp(name) {
                Ordering::Less => range.start = middle + 1,
                Ordering::Equal => return Ok(middle),
                Ordering::Greater => range.end = middle,
            }
        }
        Err(range.start)
    }

    fn insert(&mut self, index: usize, name: &str, value: Arc<T>) {
        let start = self.start(index);
        self.text.reserve_exact(name.len());
        self.text.insert_str(start as usize, name);
        self.ends.reserve_exact(1);
        self.ends.insert(index, start);
        self.ends[index..].iter_mut().for_each(|end| *end += name.len() as u32);
        self.values.reserve_exact(1);
        self.values.insert(index, value);
    }
}

impl<'a, T: 'a> FromIterator<(&'a str, &'a Arc<T>)> for Run<T> {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a Arc<T>)>>(entries: I) -> Self {
        let (names, values): (Vec<&str>, Vec<&Arc<T>>) = entries.into_iter().unzip();
        let mut end = 0;
        let ends = names.iter().map(|name| {
            end += name.len() as u32;
            end
        });
        Self { ends: ends.collect(), text: names.concat(), values: values.iter().copied().map(Arc::clone).collect() }
    }
}

// Deriving these would ask the same of `T`.
impl<T> Clone for Run<T> {
    fn clone(&self) -> Self {
        Self { text: self.text.clone(), ends: self.ends.clone(), values: self.values.clone() }
    }
}

impl<T> Clone for NameMap<T> {
    fn clone(&self) -> Self {
        Self { runs: self.runs.clone(), len: self.len }
    }
}

impl<T> Default for NameMap<T> {
    fn default() -> Self {
        Self { runs: Vec::new(), len: 0 }
    }
}

impl<T: fmt::Debug> fmt::Debug for NameMap<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_and_its_snapshots_agree_with_a_plain_map(steps in prop::collection::vec(("[abé]{0,3}", 0..8u8), 0..120)) {
            let (mut map, mut plain) = (NameMap::default(), BTreeMap::<String, usize>::new());
            let mut snapshots = Vec::new();
            // Each write has a number of its own, so equal values are the same allocation.
            for (number, (name, action)) in steps.into_iter().enumerate() {
                prop_assert_eq!(map.get(&name).map(Arc::as_ref), plain.get(&name));
                match action {
                    0 => snapshots.push((map.clone(), plain.clone())),
                    1 | 2 => prop_assert_eq!(map.remove(&name).map(|old| *old), plain.remove(&name)),
                    3 => {
                        map.get_mut(&name).into_iter().for_each(|value| *value = Arc::new(number));
                        plain.entry(name).and_modify(|value| *value = number);
                    }
                    _ => prop_assert_eq!(map.insert(&name, Arc::new(number)).map(|old| *old), plain.insert(name, number)),
                }
            }
            snapshots.push((map.clone(), plain.clone()));
            for (then, plain_then) in &snapshots {
                prop_assert!(then.iter().map(|(name, value)| (name, &**value)).eq(plain_then.iter().map(|(name, value)| (&**name, value))));
                prop_assert_eq!(then.len(), plain_then.len());
                let names: BTreeSet<&str> = plain.keys().chain(plain_then.keys()).map(String::as_str).collect();
                let changed: Vec<_> = names.into_iter().filter(|name| plain.get(*name) != plain_then.get(*name)).collect();
                prop_assert_eq!(NameMap::differing(Some(&map), Some(then)), changed);
            }
        }
    }
}
