//! The shutdowns of many nodes: a line for each node, the verdict on a roll, and the list of earlier shutdowns.

mod groups;
mod roll;
mod rows;
mod selection;
#[cfg(test)]
mod tests;

use nodewise_proto::v1::{
    GetShutdownStatusRequest, ListShutdownsRequest, ListShutdownsResponse, NotChecked, ShutdownStatus,
};
use nodewise_rules::shutdown::{NodePast, Shutdown};
use tonic::Status;

use self::{
    rows::{PlanFaults, Row},
    selection::Selection,
};
use crate::{
    View,
    caveat::{self, Caveat},
    not_checked::Scope,
    paging::Cursor,
};

pub fn status(view: &View, request: GetShutdownStatusRequest) -> Result<ShutdownStatus, Status> {
    let cursor = Cursor::new("GetShutdownStatus", &request.page_token)?;
    let selection = Selection::new(view, request.filter.unwrap_or_default())?;
    let (nodes, faults, mut basis) = (selection.nodes(), PlanFaults::of(view), view.basis());
    let row = |node| Row::of(&view.world, node, &faults, selection.since.is_some());
    caveat::append(&mut basis, selection.caveat(&nodes));
    if !request.page_token.is_empty() {
        let (page, next_page_token) = cursor.page(&nodes, |node| node.name.into());
        let nodes = page.into_iter().map(|node| row(node).status).collect();
        return Ok(ShutdownStatus { nodes, basis: Some(basis), next_page_token, ..ShutdownStatus::default() });
    }

    let rows: Vec<Row> = nodes.iter().map(row).collect();
    let roll = selection.since.map(|since| roll::judge(&view.world, since, &rows, request.accept_replaced, &mut basis));
    if roll.is_none() && view.world.past.since.is_none() {
        caveat::append(&mut basis, [Caveat::NoShutdownHistory]);
    }
    let (page, next_page_token) = cursor.page(&rows, |row| row.status.name.clone());
    Ok(ShutdownStatus {
        nodes: page.into_iter().map(|row| row.status.clone()).collect(),
        basis: Some(basis),
        next_page_token,
        node_count: rows.len() as u32,
        groups: groups::of(&rows, request.uncapped),
        roll,
        not_checked: gaps_in_plans(view, &nodes, request.uncapped),
    })
}

pub fn list(view: &View, request: ListShutdownsRequest) -> Result<ListShutdownsResponse, Status> {
    let cursor = Cursor::new("ListShutdowns", &request.page_token)?;
    let selection = Selection::new(view, request.filter.unwrap_or_default())?;
    if view.world.past.since.is_none() {
        return Err(Status::failed_precondition(Caveat::NoShutdownHistory.to_string()));
    }
    let (nodes, mut basis) = (selection.nodes(), view.basis());
    let mut shutdowns: Vec<&Shutdown> = nodes.iter().flat_map(|node| &node.shutdowns).collect();
    shutdowns.sort_by_cached_key(|shutdown| sort_key(shutdown));
    let (page, next_page_token) = cursor.page(shutdowns, |shutdown| sort_key(shutdown));

    let coverage = roll::coverage(&view.world, selection.since);
    let limits = coverage.start_caveat().into_iter().chain(coverage.gap_caveats());
    caveat::append(&mut basis, selection.caveat(&nodes).into_iter().chain(limits));
    let shutdowns = page.into_iter().map(Shutdown::judge).collect();
    Ok(ListShutdownsResponse { shutdowns, basis: Some(basis), next_page_token })
}

fn sort_key(shutdown: &Shutdown) -> String {
    let time = shutdown.start_time().unwrap_or(shutdown.no_later_than);
    // An estimated time can be that of the node's next shutdown, so it sorts first.
    let is_recorded = shutdown.start_time().is_some();
    format!("{:018} {} {is_recorded} {}", time.as_microsecond().max(0), shutdown.node, shutdown.boot_id)
}

fn gaps_in_plans(view: &View, nodes: &[NodePast], uncapped: bool) -> Vec<NotChecked> {
    let scope = Scope { nodes: Some(nodes.iter().map(|node| node.name).collect()), namespace: "", uncapped };
    let mut gaps = view.not_checked_in(&scope);
    gaps.retain(|gap| nodewise_rules::shutdown::judges_plan(&gap.rule));
    gaps
}
