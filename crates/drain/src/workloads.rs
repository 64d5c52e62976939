//! The pods of each workload, for telling when one has no ready pod left.

use nodewise_model::{Cluster, Pod, PodDisruptionBudget, owner};
use nodewise_placement::PodSearch;
use nodewise_proto::v1::Subject;
use rustc_hash::FxHashMap;

pub(crate) struct Workload<'a> {
    pub subject: Subject,
    /// Those that have not finished.
    pub pods: Vec<&'a Pod>,
    pub ready: i32,
}

/// A namespace is indexed on first use, so draining one node does not pass over every pod.
pub(crate) struct Workloads<'a> {
    cluster: &'a Cluster,
    pub all: Vec<Workload<'a>>,
    by_pod: FxHashMap<usize, usize>,
    search: PodSearch<'a>,
    /// By a budget's namespace and name.
    by_budget: FxHashMap<(&'a str, &'a str), Vec<&'a Pod>>,
}

/// A key for a pod of the cluster, which never moves in memory.
pub(crate) fn address(pod: &Pod) -> usize {
    std::ptr::from_ref(pod).addr()
}

/// Whether a pod counts as healthy for budgets, and as serving for its workload.
pub(crate) fn is_serving(pod: &Pod) -> bool {
    pod.is_ready() && !pod.is_terminating() && !pod.is_finished()
}

impl<'a> Workloads<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self {
            cluster,
            all: Vec::new(),
            by_pod: FxHashMap::default(),
            search: PodSearch::new(cluster),
            by_budget: FxHashMap::default(),
        }
    }

    /// The position in [`Self::all`] of the workload of a pod of the cluster.
    pub fn position(&mut self, pod: &'a Pod) -> usize {
        if !self.by_pod.contains_key(&address(pod)) {
            self.index(&pod.metadata.namespace);
        }
        self.by_pod[&address(pod)]
    }

    pub fn of(&mut self, pod: &'a Pod) -> &Workload<'a> {
        let position = self.position(pod);
        &self.all[position]
    }

    /// The pods that a budget selects, and that have not finished.
    pub fn under_budget(&mut self, budget: &'a PodDisruptionBudget) -> &[&'a Pod] {
        let (namespace, name) = (&*budget.metadata.namespace, &*budget.metadata.name);
        self.by_budget
            .entry((namespace, name))
            .or_insert_with(|| self.search.of_budget(budget).into_iter().filter(|pod| !pod.is_finished()).collect())
    }

    fn index(&mut self, namespace: &str) {
        let mut positions: FxHashMap<Subject, usize> = FxHashMap::default();
        for pod in self.cluster.pods.in_namespace(namespace) {
            let position = *positions.entry(owner::workload_of(self.cluster, pod)).or_insert_with_key(|subject| {
                self.all.push(Workload { subject: subject.clone(), pods: Vec::new(), ready: 0 });
                self.all.len() - 1
            });
            self.by_pod.insert(address(pod), position);
            self.all[position].pods.extend(Some(pod).filter(|pod| !pod.is_finished()));
            self.all[position].ready += i32::from(is_serving(pod));
        }
    }
}
