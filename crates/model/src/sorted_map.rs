//! A map for the few entries of labels, requests and the like.

use std::{collections::BTreeMap, fmt, iter::Map, marker::PhantomData, ops::Index, slice, vec};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Up to this length, testing each key for equality is faster than ordering a few, since most differ in length.
const MAX_SCANNED_LENGTH: usize = 16;

/// Values by name, in name order. It takes only the room of its entries, where the smallest `BTreeMap` takes that of
/// eleven. An insertion moves the entries after it, so add many with `extend`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SortedMap<V>(Vec<(String, V)>);

type Iter<'a, V> = Map<slice::Iter<'a, (String, V)>, fn(&(String, V)) -> (&String, &V)>;

impl<V> SortedMap<V> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&V> {
        self.get_key_value(key).map(|(_, value)| value)
    }

    pub fn get_key_value(&self, key: &str) -> Option<(&String, &V)> {
        self.position(key).map(|index| (&self.0[index].0, &self.0[index].1))
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut V> {
        self.position(key).map(|index| &mut self.0[index].1)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    pub fn iter(&self) -> Iter<'_, V> {
        self.0.iter().map(|(key, value)| (key, value))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&String, &mut V)> {
        self.0.iter_mut().map(|(key, value)| (&*key, value))
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &String> + Clone {
        self.0.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + Clone {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    /// Returns the value that was replaced, if any.
    pub fn insert(&mut self, key: String, value: V) -> Option<V> {
        match self.0.binary_search_by(|(own, _)| own.cmp(&key)) {
            Ok(index) => return Some(std::mem::replace(&mut self.0[index].1, value)),
            Err(index) => self.0.insert(index, (key, value)),
        }
        None
    }

    pub fn remove(&mut self, key: &str) -> Option<V> {
        self.position(key).map(|index| self.0.remove(index).1)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&String, &mut V) -> bool) {
        self.0.retain_mut(|(key, value)| keep(key, value));
        self.0.shrink_to_fit();
    }

    fn position(&self, key: &str) -> Option<usize> {
        if self.0.len() <= MAX_SCANNED_LENGTH {
            self.0.iter().position(|(own, _)| own == key)
        } else {
            self.0.binary_search_by(|(own, _)| own.as_str().cmp(key)).ok()
        }
    }
}

impl<V> Default for SortedMap<V> {
    fn default() -> Self {
        Self::new()
    }
}

/// Of two entries with one key, the later one stays.
impl<V> Extend<(String, V)> for SortedMap<V> {
    fn extend<I: IntoIterator<Item = (String, V)>>(&mut self, entries: I) {
        self.0.extend(entries);
        if !self.0.is_sorted_by(|one, next| one.0 < next.0) {
            self.0.reverse();
            self.0.sort_by(|one, other| one.0.cmp(&other.0));
            self.0.dedup_by(|one, other| one.0 == other.0);
        }
    }
}

impl<V> FromIterator<(String, V)> for SortedMap<V> {
    fn from_iter<I: IntoIterator<Item = (String, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        map.extend(entries);
        map
    }
}

impl<V, const N: usize> From<[(String, V); N]> for SortedMap<V> {
    fn from(entries: [(String, V); N]) -> Self {
        entries.into_iter().collect()
    }
}

/// The API's messages hold their maps in this form.
impl<V: Clone> From<&BTreeMap<String, V>> for SortedMap<V> {
    fn from(map: &BTreeMap<String, V>) -> Self {
        map.clone().into_iter().collect()
    }
}

impl<V: Clone> From<&SortedMap<V>> for BTreeMap<String, V> {
    fn from(map: &SortedMap<V>) -> Self {
        map.0.iter().cloned().collect()
    }
}

impl<V> IntoIterator for SortedMap<V> {
    type Item = (String, V);
    type IntoIter = vec::IntoIter<(String, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, V> IntoIterator for &'a SortedMap<V> {
    type Item = (&'a String, &'a V);
    type IntoIter = Iter<'a, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<V> Index<&str> for SortedMap<V> {
    type Output = V;

    fn index(&self, key: &str) -> &V {
        self.get(key).expect("the map has this key")
    }
}

impl<V: fmt::Debug> fmt::Debug for SortedMap<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self).finish()
    }
}

impl<V: Serialize> Serialize for SortedMap<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self)
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for SortedMap<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(PhantomData))
    }
}

struct Entries<V>(PhantomData<V>);

impl<'de, V: Deserialize<'de>> de::Visitor<'de> for Entries<V> {
    type Value = SortedMap<V>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a map")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_agrees_with_a_plain_map(
            first in prop::collection::vec(("[abé]{0,3}", any::<u8>()), 0..40),
            steps in prop::collection::vec(("[abé]{0,3}", any::<u8>()), 0..20),
        ) {
            let fields: Vec<String> = first.iter().map(|(key, value)| format!("\"{key}\": {value}")).collect();
            let mut map: SortedMap<u8> = serde_json::from_str(&format!("{{{}}}", fields.join(","))).unwrap();
            let mut plain = BTreeMap::from_iter(first);
            for (key, value) in steps {
                prop_assert_eq!(map.get(&key), plain.get(&key));
                match value % 3 {
                    0 => prop_assert_eq!(map.remove(&key), plain.remove(&key)),
                    1 => prop_assert_eq!(map.insert(key.clone(), value), plain.insert(key, value)),
                    _ => {
                        map.extend([(key.clone(), value)]);
                        plain.insert(key, value);
                    }
                }
            }
            prop_assert_eq!(serde_json::to_string(&map).unwrap(), serde_json::to_string(&plain).unwrap());
        }
    }
}
