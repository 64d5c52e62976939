//! One moment of a cluster, with what the rules made of it.

use std::{
    any::Any,
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use nodewise_model::{Coverage, Kind, Node};
use nodewise_proto::{
    Severity,
    v1::{Basis, Finding},
};
use nodewise_rules::{Memos, World, registry};
use tonic::Status;

use crate::{
    Provenance, basis,
    evaluation::{Assessments, ClusterRules, LocalRules},
    index::Index,
    lookup::not_found,
};

pub struct View {
    pub world: World,
    pub(crate) provenance: Provenance,
    /// The index of a slightly earlier world, if the cluster is large enough to need one ahead of queries.
    pub(crate) prepared: Option<Arc<Index>>,
    assessments: OnceLock<Assessments>,
    memos: Memos,
}

impl View {
    pub(crate) fn unassessed(world: World, provenance: Provenance) -> Self {
        Self { world, provenance, prepared: None, assessments: OnceLock::new(), memos: Memos::default() }
    }

    pub(crate) fn assessed(world: World, provenance: Provenance, assessments: Assessments) -> Self {
        Self { assessments: assessments.into(), ..Self::unassessed(world, provenance) }
    }

    /// Every finding with all its nodes, silenced ones included, in the order of `grouping::sort_key`.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        Severity::ALL.into_iter().flat_map(|severity| {
            let all = self.assessments().values().flat_map(|assessment| assessment.findings());
            all.filter(move |finding| Severity::of(&finding.severity) == severity)
        })
    }

    /// Whether both views hold the very same findings and gaps, which costs a comparison for each rule.
    pub fn has_same_findings(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.assessments(), other.assessments());
        ours.len() == theirs.len() && ours.values().zip(theirs.values()).all(|(one, other)| Arc::ptr_eq(one, other))
    }

    /// Whether this finding's rule had its evidence on all the finding's nodes, so that its absence means it cleared.
    pub fn has_checked(&self, finding: &Finding) -> bool {
        let Some(assessment) = self.assessments().get(&finding.rule) else {
            // The finding of a rule that only newer agents know has cleared once all its nodes report or are gone.
            let cluster = &self.world.cluster;
            let is_gone = |node: &str| cluster.knows(Kind::Node) && cluster.nodes.named(node).is_none();
            return registry::rule(&finding.rule).is_none()
                && finding.nodes.iter().all(|node| self.world.report(node).is_ok() || is_gone(node));
        };
        !assessment.gaps.values().any(|nodes| nodes.is_empty() || finding.nodes.iter().any(|node| nodes.contains(node)))
    }

    /// What every answer says about its evidence.
    pub fn basis(&self) -> Basis {
        basis::describe(&self.world, &self.provenance)
    }

    /// The node of this name, or an error that suggests the nearest.
    pub fn node(&self, name: &str) -> Result<&Node, Status> {
        let nodes = &self.world.cluster.nodes;
        nodes.named(name).ok_or_else(|| match self.world.cluster.coverage(Kind::Node) {
            Coverage::Absent => Status::failed_precondition("the dump has no nodes: add `kubectl get nodes -o json`"),
            Coverage::Unavailable(problem) => Status::failed_precondition(problem.to_string()),
            _ => not_found("node", name, nodes.iter().map(Node::name)),
        })
    }

    /// `NOT_FOUND` for a namespace of which nothing is known, since an empty answer would read as "all clear".
    pub(crate) fn require_namespace(&self, name: &str) -> Result<(), Status> {
        let cluster = &self.world.cluster;
        // Where the API server gives neither list, a namespace may exist unseen, and the answer's gaps say so.
        let is_unavailable = |kind: &Kind| cluster.coverage(*kind).problem().is_some();
        if name.is_empty()
            || cluster.namespaces.named(name).is_some()
            || cluster.pods.in_namespace(name).next().is_some()
            || [Kind::Namespace, Kind::Pod].iter().all(is_unavailable)
        {
            return Ok(());
        }
        let mut known: BTreeSet<&str> = Kind::ALL.iter().flat_map(|kind| cluster.namespaces_with(*kind)).collect();
        known.extend(cluster.namespaces.iter().map(|namespace| namespace.metadata.name.as_str()));
        known.extend(cluster.volumes.iter().filter_map(|volume| Some(&*volume.spec.claim_ref.as_ref()?.namespace)));
        known.extend(cluster.absent_namespaces().iter().map(String::as_str));
        known.extend(self.world.past.decisions.iter().filter_map(|one| Some(&*one.subject.as_ref()?.namespace)));
        known.extend(self.world.past.evictions.namespaces());
        let observed = self.world.reports.iter().filter_map(|latest| latest.report.observation.as_ref());
        let manifests = observed.filter_map(|observed| observed.static_pods.as_ref()).flat_map(|pods| &pods.manifests);
        known.extend(manifests.filter_map(|manifest| Some(&*manifest.pod.as_ref()?.namespace)));
        if known.contains(name) { Ok(()) } else { Err(not_found("namespace", name, known.into_iter())) }
    }

    /// Computes a value once for this view and caches it for later queries. The value's type is the cache key.
    pub fn memo<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        self.memos.get(make)
    }

    /// The index to answer scale-down from. A prepared one serves unless it is too old for this question: it lacks the
    /// `node` that is asked about, or a watch has failed or recovered since.
    pub(crate) fn index(&self, node: &str) -> Arc<Index> {
        let has_node = |world: &World| world.cluster.nodes.named(node).is_some();
        let prepared = self.prepared.as_ref().filter(|index| {
            (has_node(&index.world) || !has_node(&self.world))
                && index.world.cluster.has_coverage_of(&self.world.cluster)
        });
        let prepared = prepared.map(|index| Arc::new(index.with_reports_of(&self.world)));
        prepared.unwrap_or_else(|| self.memo(|| Index::new(&self.world)))
    }

    pub(crate) fn assessments(&self) -> &Assessments {
        self.assessments.get_or_init(|| {
            let mut all = LocalRules::default().advance(&self.world);
            all.extend(ClusterRules::default().advance(&self.world));
            all
        })
    }
}

#[cfg(test)]
mod tests {
    use nodewise_model::{ApiProblem, Interner, Object};
    use nodewise_rules::NodeReport;

    use super::*;

    #[test]
    fn a_prepared_index_is_used_unless_it_lacks_the_node_or_a_watch_has_failed_since() {
        let mut world = World::default();
        let mut add_node = |name: &str| {
            let json = format!(r#"{{"metadata": {{"name": "{name}"}}}}"#);
            world.cluster.put(Object::from_json(Kind::Node, json.as_bytes()).unwrap(), &mut Interner::default());
            world.fork()
        };
        let prepared = Arc::new(Index::new(&add_node("old")));
        let mut view = View::unassessed(add_node("new"), Provenance::default());
        view.prepared = Some(Arc::clone(&prepared));
        let uses_prepared = |view: &View, node| Arc::ptr_eq(&view.index(node).scheduler, &prepared.scheduler);
        assert_eq!(["", "old", "misspelt", "new"].map(|node| uses_prepared(&view, node)), [true, true, true, false]);

        let report = NodeReport::new(Default::default(), view.world.now);
        view.world.reports.insert("", "old", Arc::new(report));
        assert!(view.index("old").world.report("old").is_ok(), "its reports are those of the view");

        view.world.cluster.set_coverage(Kind::Pod, Coverage::Unavailable(ApiProblem::Denied(Kind::Pod)));
        assert!(!uses_prepared(&view, "old"));
    }
}
