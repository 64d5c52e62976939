//! Objects of one kind, cheap to copy and to compare.

use std::sync::Arc;

use crate::name_map::NameMap;

/// Values by namespace and name, in that order. The namespace of a cluster-scoped object is empty.
///
/// A clone shares everything, and a write copies only the neighbours of what it touches. So a reader can hold a
/// snapshot while a watch goes on, and what changed between two snapshots is found by comparing pointers.
#[derive(Debug)]
pub struct Table<T>(Arc<NameMap<NameMap<T>>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Table<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Table<T> {
    pub fn get(&self, namespace: &str, name: &str) -> Option<&T> {
        self.shared(namespace, name).map(Arc::as_ref)
    }

    /// A cluster-scoped object.
    pub fn named(&self, name: &str) -> Option<&T> {
        self.get("", name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.iter_shared().map(Arc::as_ref)
    }

    pub fn in_namespace<'a>(&'a self, namespace: &str) -> impl Iterator<Item = &'a T> + use<'a, T> {
        self.0.get(namespace).into_iter().flat_map(|names| names.values()).map(Arc::as_ref)
    }

    /// As [`Table::in_namespace`], with each name. Filtering by name is faster this way, since no value is loaded.
    pub fn with_names<'a>(&'a self, namespace: &str) -> impl Iterator<Item = (&'a str, &'a T)> + use<'a, T> {
        self.0.get(namespace).into_iter().flat_map(|names| names.iter()).map(|(name, value)| (name, &**value))
    }

    /// The namespaces that hold something.
    pub fn namespaces(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(namespace, _)| namespace)
    }

    pub fn len(&self) -> usize {
        self.0.values().map(|names| names.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    /// Returns the value that was replaced, if any.
    pub fn insert(&mut self, namespace: &str, name: &str, value: Arc<T>) -> Option<Arc<T>> {
        let namespaces = Arc::make_mut(&mut self.0);
        if let Some(names) = namespaces.get_mut(namespace) {
            return Arc::make_mut(names).insert(name, value);
        }
        let mut names = NameMap::default();
        names.insert(name, value);
        namespaces.insert(namespace, Arc::new(names));
        None
    }

    pub fn remove(&mut self, namespace: &str, name: &str) -> Option<Arc<T>> {
        self.shared(namespace, name)?;
        let namespaces = Arc::make_mut(&mut self.0);
        let names = Arc::make_mut(namespaces.get_mut(namespace)?);
        let removed = names.remove(name);
        if names.len() == 0 {
            namespaces.remove(namespace);
        }
        removed
    }

    pub(crate) fn get_mut(&mut self, namespace: &str, name: &str) -> Option<&mut T>
    where
        T: Clone,
    {
        let names = Arc::make_mut(Arc::make_mut(&mut self.0).get_mut(namespace)?);
        names.get_mut(name).map(Arc::make_mut)
    }

    /// Whether the two are clones and neither has been written since.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The namespace and name of each value that was added, replaced or removed since `before`.
    pub fn changed_since<'a>(&'a self, before: &'a Self) -> Vec<(&'a str, &'a str)> {
        let mut changed = Vec::new();
        if self.is_same(before) {
            return changed;
        }
        for namespace in NameMap::differing(Some(&self.0), Some(&before.0)) {
            let [now, then] = [self, before].map(|table| table.0.get(namespace).map(Arc::as_ref));
            changed.extend(NameMap::differing(now, then).into_iter().map(|name| (namespace, name)));
        }
        changed
    }

    /// As [`Table::get`], for a caller that keeps the value.
    pub fn shared(&self, namespace: &str, name: &str) -> Option<&Arc<T>> {
        self.0.get(namespace)?.get(name)
    }

    pub(crate) fn iter_shared(&self) -> impl Iterator<Item = &Arc<T>> {
        self.0.values().flat_map(|names| names.values())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_is_unaffected_by_writes_and_shows_what_they_were() {
        let mut table = Table::default();
        for (namespace, name) in [("a", "gone"), ("b", "early"), ("b", "kept"), ("b", "replaced"), ("c", "kept")] {
            table.insert(namespace, name, Arc::new(1));
        }
        let snapshot = table.clone();
        assert!(table.remove("c", "never").is_none() && table.is_same(&snapshot));

        table.remove("a", "gone");
        table.remove("b", "early");
        table.insert("b", "replaced", Arc::new(2));
        table.insert("d", "new", Arc::new(3));
        assert_eq!(table.changed_since(&snapshot), [("a", "gone"), ("b", "early"), ("b", "replaced"), ("d", "new")]);
        assert_eq!(table.namespaces().collect::<Vec<_>>(), ["b", "c", "d"]);
        assert_eq!(snapshot.iter().sum::<i32>(), 5);
    }
}
