//! The new node that each NodePool starts from, before it has pods. Mirrors `NodeClaimTemplate`.

use std::{cell::RefCell, cmp::Reverse, rc::Rc};

use nodewise_model::{HOSTNAME_LABEL, NodePool, Taint};
use rustc_hash::FxHashMap;

use super::{
    amounts::Amounts,
    catalogue::Catalogue,
    daemons::Daemon,
    labels,
    machines::Outlook,
    new_node::NewNode,
    requirements::{Requirements, Values},
};
use crate::karpenter::{
    node_pools,
    setup::{Karpenter, POOL_LABEL},
};

/// Each value of a label that a pool can launch a node with, and that pool's taints.
type Domains<'a> = Vec<(&'a str, &'a [Taint])>;

#[derive(Debug)]
pub struct Templates<'a> {
    pub catalogue: Catalogue<'a>,
    /// Of the pools that launch nodes, in the order in which pods try them.
    pub all: Vec<NewNode<'a>>,
    domains: RefCell<FxHashMap<&'a str, Rc<Domains<'a>>>>,
}

impl<'a> Templates<'a> {
    /// `provider` is the API group of the pools' node classes. EKS Auto Mode can run beside another Karpenter, and each
    /// sees only its own pools. With no provider there are none.
    pub fn new(karpenter: Karpenter<'a>, provider: Option<&str>, outlook: Outlook, daemons: &[Daemon<'a>]) -> Self {
        let catalogue = Catalogue::new(karpenter, outlook);
        let mut pools: Vec<&NodePool> = (karpenter.cluster.node_pools.iter())
            .filter(|pool| Some(node_pools::provider(pool)) == provider && node_pools::why_idle(pool).is_none())
            .collect();
        pools.sort_by_key(|pool| Reverse((pool.spec.weight, &pool.metadata.name)));
        let all = pools.into_iter().map(|pool| template(pool, &catalogue, daemons)).collect();
        Self { catalogue, all, domains: RefCell::default() }
    }

    /// Mirrors `buildDomainGroups`.
    pub fn domains(&self, key: &'a str) -> Rc<Domains<'a>> {
        let make = || {
            let (of_cloud, mut domains) = (self.catalogue.values(key), Domains::new());
            for NewNode { pool, requirements, .. } in &self.all {
                let listed = requirements.get(key).and_then(Values::listed).unwrap_or_default();
                let values = listed.iter().chain(of_cloud.iter().filter(|value| requirements.allows(key, value)));
                domains.extend(values.map(|value| (*value, &pool.spec.template.spec.taints[..])));
            }
            // Where an untainted pool has a domain, the others add nothing.
            domains.sort_by_key(|(value, taints)| (*value, taints.len()));
            domains.dedup_by(|later, earlier| later.0 == earlier.0 && (earlier.1.is_empty() || earlier.1 == later.1));
            Rc::new(domains)
        };
        Rc::clone(self.domains.borrow_mut().entry(key).or_insert_with(make))
    }
}

pub fn requirements_of(pool: &NodePool) -> Requirements<'_> {
    Requirements::of(pool.spec.template.spec.requirements.iter().map(|wanted| &wanted.requirement))
}

fn template<'a>(pool: &'a NodePool, catalogue: &Catalogue<'a>, daemons: &[Daemon<'a>]) -> NewNode<'a> {
    let spec = &pool.spec.template.spec;
    let mut requirements = requirements_of(pool).and(&Requirements::of_labels(&pool.spec.template.metadata.labels));
    requirements.add(POOL_LABEL, &Values::among([&*pool.metadata.name]));
    if let Some(key) = labels::of_node_class(&spec.node_class_ref) {
        requirements.add(key, &Values::among([&*spec.node_class_ref.name]));
    }
    let (mut requests, mut ports) = (Amounts::default(), Vec::new());
    // A DaemonSet counts if it could run on any node of the pool, whichever type is chosen.
    for daemon in daemons {
        if spec.taints.iter().all(|taint| daemon.tolerance.tolerates(taint))
            && daemon.alternatives.iter().any(|wanted| requirements.check(wanted).is_ok())
        {
            requests.add(&daemon.requests);
            ports.extend(&daemon.ports);
        }
    }
    let mut types = catalogue.all();
    requirements.iter().for_each(|(key, values)| catalogue.retain_labelled(&mut types, key, values));
    catalogue.retain_offered(&mut types, &requirements);
    requirements.add(HOSTNAME_LABEL, &Values::among(["a new hostname"]));
    let min_values = (spec.requirements.iter())
        .filter_map(|wanted| Some((labels::normalized(&wanted.requirement.key), wanted.min_values?)))
        .collect();
    NewNode { pool, requirements, min_values, types, requests, ports, pods: Vec::new(), host: 0 }
}
