use std::{collections::HashSet, sync::Arc};

use nodewise_findings::MAX_LISTED;
use nodewise_model::{Kind, Node};
use nodewise_proto::v1::{
    Autoscalers, EarlierVerdict, ExplainScaleDownRequest, ExplainScaleDownResponse, NodeScaleDown, RankFixesRequest,
    RankFixesResponse, RankOwnersRequest, RankOwnersResponse,
};
use nodewise_rules::{
    World,
    scale_down::{self, Detail, Judge, owners},
};
use tonic::Status;

use super::{KeptWhatIf, what_if::Changed};
use crate::{
    View, basis,
    caveat::{self, Caveat},
    index::Index,
    lookup::node_selector,
    paging::Cursor,
};

/// A page ends with the node that takes it past this many blockers, since every pod can be one. A what-if's does not,
/// because its cluster may have to be made again for each page.
const BLOCKERS_PER_PAGE: usize = 1000;

/// The cluster as it is, and as a what-if would leave it.
type Compared = (Arc<Index>, Option<Changed>);

pub fn explain(
    view: &View,
    request: ExplainScaleDownRequest,
    kept: &KeptWhatIf,
) -> Result<ExplainScaleDownResponse, Status> {
    let cursor = Cursor::new("ExplainScaleDown", &request.page_token)?;
    view.require_namespace(&request.namespace)?;
    let (index, changed): Compared = match kept.take(&request.what_if, &request.page_token) {
        Some(compared) => compared,
        None => {
            let index = view.index(&request.node);
            let changed = Changed::of(&index.world, request.what_if.clone())?;
            (index, changed)
        }
    };
    let world = changed.as_ref().map_or(&index.world, |changed| &changed.world);
    let (nodes, mut next_page_token, detail) = match request.node.as_str() {
        "" => {
            let (nodes, next) = cursor
                .page(selected(view, world, &request.node_selector, &request.namespace)?, |node| node.name().into());
            (nodes, next, Detail::Brief)
        }
        name => {
            (vec![world.cluster.nodes.named(name).map_or_else(|| view.node(name), Ok)?], String::new(), Detail::Full)
        }
    };
    let mut present = Judge::new(&index.world, &index.scheduler);
    let changed_scheduler = changed.is_some().then(|| world.scheduler());
    let mut future = changed_scheduler.as_ref().map(|scheduler| Judge::new(world, scheduler));
    let (mut verdicts, mut blockers) = (Vec::<NodeScaleDown>::with_capacity(nodes.len()), 0);
    for node in nodes {
        if let Some(last) = verdicts.last().filter(|_| blockers > BLOCKERS_PER_PAGE && changed.is_none()) {
            next_page_token = cursor.token_after(&last.name);
            break;
        }
        let verdict = match &mut future {
            None => present.verdict(node, detail),
            Some(future) => {
                let before = index.world.cluster.nodes.named(node.name()).map(|node| present.verdict(node, detail));
                with_difference(future.verdict(node, detail), before)
            }
        };
        blockers += verdict.blockers.len();
        verdicts.push(verdict);
    }
    drop((present, future));
    let reply = ExplainScaleDownResponse {
        nodes: verdicts,
        basis: Some(basis::describe(&index.world, &view.provenance)),
        next_page_token,
        autoscalers: Some(autoscalers(world, changed.as_ref())),
        not_checked: scale_down::gaps(world),
        what_if: changed.is_some(),
    };
    kept.keep(request.what_if, &reply.next_page_token, (index, changed));
    Ok(reply)
}

pub fn rank_fixes(view: &View, request: RankFixesRequest) -> Result<RankFixesResponse, Status> {
    view.require_namespace(&request.namespace)?;
    let index = view.index("");
    let changed = Changed::of(&index.world, request.what_if)?;
    let world = changed.as_ref().map_or(&index.world, |changed| &changed.world);
    let changed_scheduler = changed.is_some().then(|| world.scheduler());
    let scheduler = changed_scheduler.as_ref().unwrap_or(&index.scheduler);
    let mut ranking =
        Judge::new(world, scheduler).rank_fixes(selected(view, world, &request.node_selector, &request.namespace)?);
    if !request.uncapped {
        for fix in ranking.fixes.iter_mut().chain(&mut ranking.data_losing_fixes) {
            fix.nodes.truncate(MAX_LISTED);
            fix.unknown_nodes.truncate(MAX_LISTED);
            fix.saving.iter_mut().for_each(|saving| saving.unpriced_nodes.truncate(MAX_LISTED));
        }
        ranking.removable_saving.unpriced_nodes.truncate(MAX_LISTED);
    }
    Ok(RankFixesResponse {
        basis: Some(basis::describe(&index.world, &view.provenance)),
        fixes: ranking.fixes,
        data_losing_fixes: ranking.data_losing_fixes,
        unknown_node_count: ranking.unknown,
        removable_node_count: ranking.removable,
        removable_saving: Some(ranking.removable_saving),
        pricing: scale_down::pricing(world),
        unranked_fix_count: ranking.unranked,
        autoscalers: Some(autoscalers(world, changed.as_ref())),
        not_checked: scale_down::gaps(world),
    })
}

pub fn rank_owners(view: &View, request: RankOwnersRequest) -> Result<RankOwnersResponse, Status> {
    view.require_namespace(&request.namespace)?;
    let index = view.index("");
    let changed = Changed::of(&index.world, request.what_if)?;
    let world = changed.as_ref().map_or(&index.world, |changed| &changed.world);
    let changed_scheduler = changed.is_some().then(|| world.scheduler());
    let scheduler = changed_scheduler.as_ref().unwrap_or(&index.scheduler);
    // Every namespace's nodes are tried, so that a share is the same however it is asked for.
    let held = Judge::new(world, scheduler).held_nodes(selected(view, world, &request.node_selector, "")?);
    let (mut owners, mut total) = owners::shares(world, &held, &request.label, &request.namespace);
    if !request.uncapped {
        for owner in &mut owners {
            owner.nodes.truncate(MAX_LISTED);
            owner.holders.truncate(MAX_LISTED);
            owner.share.iter_mut().for_each(|share| share.unpriced_nodes.truncate(MAX_LISTED));
        }
        total.saving.unpriced_nodes.truncate(MAX_LISTED);
    }
    Ok(RankOwnersResponse {
        basis: Some(basis::describe(&index.world, &view.provenance)),
        owners,
        total: Some(total.saving),
        unknown_node_count: total.unknown_nodes,
        pricing: scale_down::pricing(world),
        label: request.label,
        autoscalers: Some(autoscalers(world, changed.as_ref())),
        not_checked: scale_down::gaps(world),
    })
}

pub fn judge_node(view: &View, name: &str) -> Option<NodeScaleDown> {
    let Index { world, scheduler } = &*view.index(name);
    Some(Judge::new(world, scheduler).verdict(world.cluster.nodes.named(name)?, Detail::Full))
}

fn selected<'a>(
    view: &View,
    world: &'a World,
    selector: &str,
    namespace: &str,
) -> Result<impl Iterator<Item = &'a Node> + use<'a>, Status> {
    if !world.cluster.knows(Kind::Node) {
        // Its error says why no node is known.
        view.node("")?;
    }
    let selector = node_selector(&world.cluster, selector)?;
    let pods = world.cluster.pods.in_namespace(namespace).filter(|pod| !pod.is_finished());
    let with_pods: Option<HashSet<&str>> = (!namespace.is_empty()).then(|| pods.map(|pod| &*pod.node_name).collect());
    Ok(world.cluster.nodes.iter().filter(move |node| {
        selector.matches(&node.metadata.labels) && with_pods.as_ref().is_none_or(|names| names.contains(node.name()))
    }))
}

fn autoscalers(world: &World, changed: Option<&Changed>) -> Autoscalers {
    let autoscaling = world.autoscaling();
    let of_settings = autoscaling.notes.iter().cloned().map(Caveat::AutoscalerSettings);
    let of_what_if = changed.into_iter().flat_map(|changed| &changed.notes).cloned().map(Caveat::WhatIf);
    let caveats: Vec<_> = of_settings.chain(of_what_if).map(|caveat| caveat.to_proto()).collect();
    Autoscalers { notes: caveat::messages(&caveats), caveats, ..autoscaling.describe() }
}

fn with_difference(after: NodeScaleDown, before: Option<NodeScaleDown>) -> NodeScaleDown {
    let brief = |verdict: &NodeScaleDown| EarlierVerdict {
        removable: verdict.removable,
        utilization: verdict.utilization,
        reason: verdict.reason.clone(),
        blocking_reason: verdict.blocking_reason.clone(),
        blocker_count: verdict.blockers.len() as u32,
    };
    NodeScaleDown { before: before.as_ref().map(brief).filter(|before| *before != brief(&after)), ..after }
}
