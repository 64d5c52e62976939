use std::collections::{BTreeMap, BTreeSet};

use nodewise_findings::{Gap, MAX_LISTED, Unchecked};
use nodewise_host_rules::{Host, node_storage};
use nodewise_model::{LabelSelector, Node};
use nodewise_proto::v1::{GetStorageRequest, GetStorageResponse, NotChecked};
use nodewise_rules::{World, node_disk};
use tonic::Status;

use crate::{View, paging::Cursor};

/// A page ends with the node that brings it to this many rows, which keeps it under gRPC's default 4 MiB.
const MAX_ROWS: usize = 8000;
/// These gaps belong to no rule, so this stands in their `rule` field.
const ANSWER: &str = "storage";

pub fn get(view: &View, request: GetStorageRequest) -> Result<GetStorageResponse, Status> {
    let cursor = Cursor::new("GetStorage", &request.page_token)?;
    view.require_namespace(&request.namespace)?;
    let selector = LabelSelector::parse(&request.node_selector).map_err(Status::invalid_argument)?;
    let mut nodes = nodes(view, &request.node)?;
    if !selector.is_empty() {
        let known = &view.world.cluster.nodes;
        nodes.retain(|name| known.named(name).is_some_and(|node| selector.matches(&node.metadata.labels)));
    }
    let (page, next_page_token) = cursor.page(&nodes, |node| node.to_string());
    let mut reply = GetStorageResponse { basis: Some(view.basis()), next_page_token, ..GetStorageResponse::default() };
    for node in page {
        // A node without a report is among the gaps.
        let _ = view.world.with_host(node, |host| add(&mut reply, host, &request.namespace));
        if rows(&reply) >= MAX_ROWS && nodes.last() != Some(node) {
            reply.next_page_token = cursor.token_after(node);
            break;
        }
    }
    Ok(GetStorageResponse {
        not_checked: gaps(view, &nodes, if request.uncapped { usize::MAX } else { MAX_LISTED }),
        ..reply
    })
}

/// Pods and disks have lists of their own, so each counts as several rows.
fn rows(reply: &GetStorageResponse) -> usize {
    reply.empty_dirs.len() + reply.mounts.len() + 2 * reply.pods.len() + 10 * reply.disks.len()
}

/// The node that was asked for, or all nodes. A dump can have a node's files without its Node.
fn nodes<'a>(view: &'a View, asked: &'a str) -> Result<BTreeSet<&'a str>, Status> {
    let world = &view.world;
    if asked.is_empty() {
        let reporting = world.reports.iter().map(|latest| latest.report.node.as_str());
        return Ok(world.cluster.nodes.iter().map(Node::name).chain(reporting).collect());
    }
    if world.reports.named(asked).is_none() {
        view.node(asked)?;
    }
    Ok([asked].into())
}

fn add(reply: &mut GetStorageResponse, host: &Host, namespace: &str) {
    let is_wanted = |of: &str| namespace.is_empty() || of == namespace;
    reply.empty_dirs.extend(node_storage::empty_dirs(host).into_iter().filter(|at| is_wanted(&at.namespace)));
    reply.mounts.extend(node_storage::mounts(host).into_iter().filter(|at| is_wanted(&at.namespace)));
    reply.pods.extend(node_storage::pod_storage(host).into_iter().filter(|at| is_wanted(&at.namespace)));
    reply.disks.extend(node_disk::describe(host));
}

/// The gaps of all pages, with the nodes that each concerns.
fn gaps(view: &View, nodes: &BTreeSet<&str>, max_listed: usize) -> Vec<NotChecked> {
    let world = &view.world;
    let mut nodes_by_gap: BTreeMap<Gap, Vec<&str>> = BTreeMap::new();
    for node in nodes {
        for gap in gaps_on(world, node) {
            nodes_by_gap.entry(gap).or_default().push(node);
        }
    }
    if nodes.is_empty() {
        nodes_by_gap.insert(Gap::NoNodeSelected, Vec::new());
    }
    let to_proto = |(gap, nodes): (Gap, Vec<&str>)| {
        let mut known = nodes.iter().filter_map(|name| world.cluster.nodes.named(name));
        let unchecked = Unchecked { gap, is_missing_evidence: known.any(|node| world.expects_report(node)) };
        NotChecked {
            node_count: nodes.len() as u32,
            nodes: nodes.into_iter().take(max_listed).map(String::from).collect(),
            ..unchecked.to_proto(ANSWER)
        }
    };
    let mut gaps: Vec<NotChecked> = nodes_by_gap.into_iter().map(to_proto).collect();
    gaps.sort_by(|one, other| one.reason.cmp(&other.reason));
    gaps
}

fn gaps_on(world: &World, node: &str) -> Vec<Gap> {
    match world.storage(node) {
        Ok(storage) => {
            let problems = [&*storage.problem, storage.mounts.as_ref().map_or("", |table| &table.problem)];
            problems.into_iter().filter(|problem| !problem.is_empty()).map(Gap::unreadable).collect()
        }
        Err(gap) => vec![gap],
    }
}
