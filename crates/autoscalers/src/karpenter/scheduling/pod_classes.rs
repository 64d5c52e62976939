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

#[derive(Debug, Default)]
struct Namespace<'a> {
    by_address: FxHashMap<*const Labels, usize>,
    by_label: OnceCell<FxHashMap<(&'a str, &'a str), Vec<usize>>>,
}

#[derive(Debug, Default)]
pub struct PodClasses<'a> {
    pub all: Vec<PodClass<'a>>,
    namespaces: BTreeMap<&'a str, Namespace<'a>>,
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

    /// The namespaces that a term of a pod in `own_namespace` looks at.
    pub fn namespaces_of(&self, cluster: &Cluster, term: &'a PodAffinityTerm, own_namespace: &'a str) -> Vec<&'a str> {
        let mut names: Vec<&str> = term.namespaces.iter().map(String::as_str).collect();
        match &term.namespace_selector {
            Some(selector) => {
                names.extend(self.namespaces.keys().filter(|name| cluster.selects_namespace(selector, name)))
            }
            None if names.is_empty() => names.push(own_namespace),
            None => {}
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    pub fn selected(&self, namespace: &str, selector: &LabelSelector) -> Vec<usize> {
        let Some(namespace) = self.namespaces.get(namespace) else { return Vec::new() };
        let by_label = namespace.by_label.get_or_init(|| {
            let mut by_label = FxHashMap::<_, Vec<usize>>::default();
            for class in namespace.by_address.values() {
                for (key, value) in self.all[*class].labels {
                    by_label.entry((key.as_str(), value.as_str())).or_default().push(*class);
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
            None => namespace.by_address.values().copied().filter(matches).collect(),
        }
    }
}
