//! Finds the pods that a selector matches. Replicas share their labels, so a selector is tried once for all of them.

use std::{cell::OnceCell, collections::BTreeMap, sync::Arc};

use nodewise_model::{Cluster, LabelSelector, Labels, Pod, PodAffinityTerm};
use rustc_hash::FxHashMap;

/// The pods of one namespace that have the same labels.
#[derive(Debug)]
pub struct PodClass<'a> {
    labels: &'a Labels,
    pub pods: Vec<usize>,
}

type ByLabel<'a> = OnceCell<FxHashMap<(&'a str, &'a str), Vec<usize>>>;

#[derive(Debug, Default)]
struct Namespace<'a> {
    by_address: FxHashMap<*const Labels, usize>,
    by_label: ByLabel<'a>,
}

#[derive(Debug, Default)]
pub struct PodClasses<'a> {
    pub all: Vec<PodClass<'a>>,
    namespaces: BTreeMap<&'a str, Namespace<'a>>,
    /// Of all namespaces together.
    by_label: ByLabel<'a>,
}

impl<'a> PodClasses<'a> {
    /// Returns the class of the pod at this position. All pods must be added before any is looked for.
    pub fn add(&mut self, position: usize, pod: &'a Pod) -> usize {
        let (namespace, labels) = (self.namespaces.entry(&pod.metadata.namespace).or_default(), &pod.metadata.labels);
        let class = *namespace.by_address.entry(Arc::as_ptr(labels)).or_insert_with(|| {
            self.all.push(PodClass { labels, pods: Vec::new() });
            self.all.len() - 1
        });
        self.all[class].pods.push(position);
        class
    }

    /// The namespaces that a term of a pod in `own_namespace` looks at. `None` means all of them.
    pub fn namespaces_of(
        &self,
        cluster: &Cluster,
        term: &'a PodAffinityTerm,
        own_namespace: &'a str,
    ) -> Option<Vec<&'a str>> {
        let mut names: Vec<&str> = term.namespaces.iter().map(String::as_str).collect();
        match &term.namespace_selector {
            Some(selector) if selector.is_empty() => return None,
            Some(selector) => {
                names.extend(self.namespaces.keys().filter(|name| cluster.selects_namespace(selector, name)))
            }
            None if names.is_empty() => names.push(own_namespace),
            None => {}
        }
        names.sort_unstable();
        names.dedup();
        Some(names)
    }

    pub fn selected(&self, namespaces: Option<&[&'a str]>, selector: &LabelSelector) -> Vec<usize> {
        let Some(names) = namespaces else { return self.selected_among(0..self.all.len(), &self.by_label, selector) };
        let namespaces = names.iter().filter_map(|name| self.namespaces.get(name));
        namespaces
            .flat_map(|one| self.selected_among(one.by_address.values().copied(), &one.by_label, selector))
            .collect()
    }

    /// `index` must be that of these classes.
    fn selected_among(
        &self,
        classes: impl Iterator<Item = usize> + Clone,
        index: &ByLabel<'a>,
        selector: &LabelSelector,
    ) -> Vec<usize> {
        let by_label = index.get_or_init(|| {
            let mut by_label = FxHashMap::<_, Vec<usize>>::default();
            for class in classes.clone() {
                for (key, value) in self.all[class].labels {
                    by_label.entry((key.as_str(), value.as_str())).or_default().push(class);
                }
            }
            by_label
        });
        let pairs = selector.match_labels.iter();
        let lists = selector.match_expressions.iter().filter(|wanted| wanted.operator == "In");
        let single = lists.filter(|wanted| wanted.values.len() == 1).map(|wanted| (&wanted.key, &wanted.values[0]));
        let having =
            pairs.chain(single).map(|(key, value)| by_label.get(&(&**key, &**value)).map_or(&[][..], Vec::as_slice));
        let matches = |class: &usize| selector.matches(self.all[*class].labels);
        match having.min_by_key(|classes| classes.len()) {
            Some(fewest) => fewest.iter().copied().filter(matches).collect(),
            None => classes.filter(matches).collect(),
        }
    }
}
