//! The nodes and shutdowns that a filter asks about.

use std::{collections::BTreeSet, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use nodewise_model::{Kind, LabelSelector, Labels, Meta, Node};
use nodewise_proto::{time::from_proto, v1::ShutdownFilter};
use nodewise_rules::{
    World,
    shutdown::{NodePast, Shutdown},
};
use tonic::Status;

use crate::{
    View,
    answers::shutdown::require_node,
    caveat::Caveat,
    lookup::{node_selector, not_found, require},
};

pub struct Selection<'a> {
    world: &'a World,
    filter: ShutdownFilter,
    selector: LabelSelector,
    pub since: Option<Timestamp>,
}

impl<'a> Selection<'a> {
    /// A misspelt name would match nothing and read as "all clear", so it is refused.
    pub fn new(view: &'a View, filter: ShutdownFilter) -> Result<Self, Status> {
        let world = &view.world;
        let selector = LabelSelector::parse(&filter.node_selector).map_err(Status::invalid_argument)?;
        let ago = |seconds| world.now.checked_sub(SignedDuration::from_secs(seconds)).unwrap_or(Timestamp::MIN);
        let since = from_proto(filter.since).or(filter.since_seconds.map(ago));
        if since.is_none() && filter.since.is_some() {
            return Err(Status::invalid_argument("since is not a time between the years -9999 and 9999"));
        }
        if names(world).is_empty() {
            require(&world.cluster, Kind::Node)?;
        }
        if !world.past.boots.iter().any(|known| !known.labels.is_empty() && selector.matches(&(&known.labels).into())) {
            node_selector(&world.cluster, &filter.node_selector)?;
        }
        if !filter.node.is_empty() {
            require_node(view, &filter.node)?;
        }
        view.require_namespace(&filter.namespace)?;
        if !filter.zone.is_empty() {
            let of_deleted: Vec<String> =
                world.past.boots.iter().filter_map(|known| zone_in(&(&known.labels).into())).collect();
            let zones =
                || world.cluster.nodes.iter().filter_map(Node::zone).chain(of_deleted.iter().map(String::as_str));
            if zones().all(|zone| zone != filter.zone) {
                return Err(not_found("zone", &filter.zone, zones()));
            }
        }
        Ok(Self { world, filter, selector, since })
    }

    /// By name, each with only the shutdowns in the time that is asked about.
    pub fn nodes(&self) -> Vec<NodePast<'a>> {
        let named =
            names(self.world).into_iter().filter(|name| self.filter.node.is_empty() || *name == self.filter.node);
        let mut nodes: Vec<NodePast> = named.map(|name| NodePast::of(self.world, name)).collect();
        nodes.retain_mut(|node| {
            node.shutdowns.retain(|shutdown| self.since.is_none_or(|since| shutdown.no_later_than >= since));
            !(node.is_gone && node.shutdowns.is_empty()) && self.may_have_labels(node) && self.may_run_namespace(node)
        });
        nodes
    }

    /// Says so if nodes were kept that the filter could not judge.
    pub fn caveat(&self, nodes: &[NodePast]) -> Option<Caveat> {
        let count = nodes.iter().filter(|node| node.labels.is_none()).count();
        (count > 0 && !(self.selector.is_empty() && self.filter.zone.is_empty())).then_some(Caveat::LabelsLost(count))
    }

    fn may_have_labels(&self, node: &NodePast) -> bool {
        let zone = &self.filter.zone;
        node.labels.as_ref().is_none_or(|labels| {
            self.selector.matches(labels) && (zone.is_empty() || zone_of(self.world, node).as_ref() == Some(zone))
        })
    }

    fn may_run_namespace(&self, node: &NodePast) -> bool {
        let namespace = &self.filter.namespace;
        let may_have_run = |shutdown: &Shutdown| {
            let stages =
                shutdown.record.ok().and_then(|record| record.plan.as_ref()).map_or(&[][..], |plan| &plan.stages);
            stages.is_empty() || stages.iter().flat_map(|stage| &stage.pods).any(|pod| pod.namespace == *namespace)
        };
        namespace.is_empty()
            || !self.world.cluster.knows(Kind::Pod)
            || self.world.cluster.pods_on(node.name).any(|pod| pod.metadata.namespace == *namespace)
            || node.shutdowns.iter().any(may_have_run)
    }
}

pub fn zone_of(world: &World, node: &NodePast) -> Option<String> {
    match world.cluster.nodes.named(node.name) {
        Some(node) => node.zone().map(String::from),
        None => zone_in(node.labels.as_ref()?),
    }
}

fn zone_in(labels: &Labels) -> Option<String> {
    let metadata = Meta { labels: Arc::new(labels.clone()), ..Meta::default() };
    Node { metadata, ..Node::default() }.zone().map(String::from)
}

/// Every node that is or was. A dump can have a node's files without its Node.
fn names(world: &World) -> BTreeSet<&str> {
    let (reporting, recorded) = (world.reports.with_names(""), world.past.shutdowns.with_names(""));
    let others = reporting.map(|(name, _)| name).chain(recorded.map(|(name, _)| name));
    let followed = world.past.boots.with_names("").map(|(name, _)| name);
    world.cluster.nodes.iter().map(Node::name).chain(others).chain(followed).collect()
}
