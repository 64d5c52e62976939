//! Finds the pods of a selector, a budget or a workload, without passing over their whole namespace each time.

use nodewise_model::{Cluster, LabelSelector, Pod, PodDisruptionBudget, owner};
use rustc_hash::FxHashMap;

use crate::label_index::LabelIndex;

/// A namespace is indexed on first use. Each answer is in name order, and includes finished pods.
#[derive(Debug)]
pub struct PodSearch<'a> {
    cluster: &'a Cluster,
    by_label: FxHashMap<String, (Vec<&'a Pod>, LabelIndex)>,
    /// By namespace, and then by a workload's kind and name.
    by_workload: FxHashMap<String, FxHashMap<(String, String), Vec<&'a Pod>>>,
}

impl<'a> PodSearch<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, by_label: FxHashMap::default(), by_workload: FxHashMap::default() }
    }

    pub fn selected(&mut self, namespace: &str, selector: &LabelSelector) -> Vec<&'a Pod> {
        let (pods, index) = self.by_label.entry(namespace.into()).or_insert_with(|| {
            let pods: Vec<&Pod> = self.cluster.pods.in_namespace(namespace).collect();
            let index = LabelIndex::of(pods.iter().map(|pod| &*pod.metadata.labels));
            (pods, index)
        });
        let selected = index.selected(selector, |position| &*pods[position].metadata.labels);
        selected.into_iter().map(|position| pods[position]).collect()
    }

    pub fn of_budget(&mut self, budget: &PodDisruptionBudget) -> Vec<&'a Pod> {
        let selector = budget.spec.selector.as_ref();
        selector.map(|selector| self.selected(&budget.metadata.namespace, selector)).unwrap_or_default()
    }

    /// The pods for which [`owner::workload_of`] gives this workload.
    pub fn of_workload(&mut self, namespace: &str, kind: &str, name: &str) -> &[&'a Pod] {
        let workloads = self.by_workload.entry(namespace.into()).or_insert_with(|| {
            let mut workloads: FxHashMap<_, Vec<&Pod>> = FxHashMap::default();
            for pod in self.cluster.pods.in_namespace(namespace) {
                let workload = owner::workload_of(self.cluster, pod);
                workloads.entry((workload.kind, workload.name)).or_default().push(pod);
            }
            workloads
        });
        workloads.get(&(kind.into(), name.into())).map_or(&[], Vec::as_slice)
    }
}
