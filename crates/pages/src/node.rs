//! One node.

use askama::Template;
use axum::extract::{Query, State};
use nodewise_proto::{
    QueryClient,
    v1::{Decision, GetNodeRequest, GetStorageRequest, ListDecisionsRequest, NodeDetails, VolumeMount},
};
use serde::Deserialize;

use crate::{
    page::{Page, render},
    show,
    usage::Usage,
};

#[derive(Deserialize)]
pub(crate) struct Named {
    pub name: String,
}

#[derive(Template)]
#[template(path = "node.html")]
struct NodePage<'a> {
    node: &'a NodeDetails,
    empty_dirs: Vec<Usage<'a>>,
    mounts: Vec<VolumeMount>,
    decisions: Vec<Decision>,
}

pub(crate) async fn node(State(mut queries): State<QueryClient>, Query(Named { name }): Query<Named>) -> Page {
    let node = queries.get_node(GetNodeRequest { name: name.clone() }).await?.into_inner();
    let storage = queries.get_storage(GetStorageRequest { node: name.clone(), ..Default::default() }).await?;
    let decisions = queries.list_decisions(ListDecisionsRequest { node: name, ..Default::default() }).await?;
    render(NodePage {
        empty_dirs: node.empty_dirs.iter().map(|empty_dir| Usage::new(&node, empty_dir)).collect(),
        mounts: storage.into_inner().mounts,
        decisions: decisions.into_inner().decisions,
        node: &node,
    })
}
