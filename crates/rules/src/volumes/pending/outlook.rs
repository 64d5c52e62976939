//! What will happen by itself to a pod that fits no node now: a preemption, or a claim that its controller makes.

use std::cell::OnceCell;

use nodewise_model::{Cluster, Kind, Pod, owner, units};
use nodewise_placement::{Options, Plan, Scheduler, claim_templates, cluster_version};
use nodewise_proto::v1::Preemption;
use rustc_hash::FxHashMap;

/// `minCandidateNodesAbsolute`: the scheduler compares at least this many nodes.
const PREEMPTION_CANDIDATES: usize = 100;

pub(super) struct Outlook<'a> {
    cluster: &'a Cluster,
    /// By a pod's namespace and the addresses of its spec and labels, which replicas share.
    preemptions: FxHashMap<(&'a str, usize, usize), Option<Preemption>>,
    /// The cluster with every claim that a template will make for a pending pod. Few clusters need it.
    with_new_claims: OnceCell<Scheduler>,
}

impl<'a> Outlook<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, preemptions: FxHashMap::default(), with_new_claims: OnceCell::new() }
    }

    pub fn preemption(&mut self, plan: &mut Plan<'a>, pod: &'a Pod) -> Option<Preemption> {
        // With pods missing, others might be chosen, or more be needed.
        if !self.cluster.has_all(Kind::Pod) {
            return None;
        }
        let key = (
            &*pod.metadata.namespace,
            std::ptr::from_ref(&*pod.spec).addr(),
            std::ptr::from_ref(&*pod.metadata.labels).addr(),
        );
        let found = self.preemptions.entry(key).or_insert_with(|| {
            let found = plan.preemption(pod, PREEMPTION_CANDIDATES, None)?;
            let node = plan.scheduler().nodes()[found.node].name();
            let names = units::list(found.victims.iter().map(|victim| victim.metadata.qualified_name()), 3);
            let despite = if found.budget_violations > 0 { ", although a budget allows no disruption" } else { "" };
            Some(Preemption {
                node: node.into(),
                victims: found.victims.iter().map(|victim| owner::subject(Kind::Pod, &victim.metadata)).collect(),
                message: format!("The scheduler can make room on {node} by preempting {names}{despite}."),
            })
        });
        found.clone()
    }

    /// A sentence, for a pod that lacks a claim which a template describes.
    pub fn with_new_claims(&self, pod: &Pod) -> Option<String> {
        let cluster = self.cluster;
        let claims = Some(claim_templates::to_be_made(cluster, pod, false)).filter(|claims| !claims.is_empty())?;
        let scheduler = self.with_new_claims.get_or_init(|| {
            let all = cluster.pending_pods().flat_map(|pod| claim_templates::to_be_made(cluster, pod, false));
            let options = Options { version: cluster_version(cluster), expendable_below: None };
            Scheduler::new(&claim_templates::with_claims(cluster, all), options)
        });
        let diagnosis = Plan::new(scheduler).explain(pod, &scheduler.nodes().all());
        let then = match diagnosis.feasible.count_ones(..) {
            0 => format!("Even then, {}", diagnosis.ruled_out()),
            count => format!("Then the pod fits {}", units::count(count, "node")),
        };
        let names = units::list(claims.iter().map(|claim| &claim.metadata.name), 3);
        Some(format!("A controller makes {names} from a template, unless a quota or admission refuses. {then}."))
    }
}
