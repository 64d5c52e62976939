//! One node.

use askama::Template;
use nodewise_proto::{
    all_pages,
    older::HasFix,
    v1::{Decision, GetNodeRequest, GetStorageRequest, ListDecisionsRequest, NodeDetails, VolumeMount},
};

use crate::{
    page::{Page, render},
    show,
    usage::Usage,
    visit::Visit,
};

#[derive(Template)]
#[template(path = "node.html")]
struct NodePage<'a> {
    visit: &'a Visit,
    node: &'a NodeDetails,
    empty_dirs: Vec<Usage<'a>>,
    mounts: Vec<VolumeMount>,
    decisions: Vec<Decision>,
    /// Why decisions may be missing.
    decision_notes: Vec<String>,
}

pub(crate) async fn node(visit: Visit) -> Page {
    let (mut queries, name) = (visit.queries(), visit.required("name")?);
    let node = queries
        .get_node(GetNodeRequest { name: name.clone(), namespace: visit.namespace(), ..Default::default() })
        .await?
        .into_inner();
    let storage = queries
        .get_storage(GetStorageRequest { node: name.clone(), namespace: visit.namespace(), ..Default::default() })
        .await?;
    let decisions = all_pages(
        move |page_token| {
            let request = ListDecisionsRequest { node: name.clone(), page_token, ..Default::default() };
            let mut queries = queries.clone();
            async move { queries.list_decisions(request).await }
        },
        |reply| &mut reply.next_page_token,
        |whole, page| whole.decisions.extend(page.decisions),
    )
    .await?;
    // The page's footer shows the caveats that every answer has, so they are not repeated below the decisions.
    let is_shown = |caveat: &String| node.basis.iter().any(|basis| basis.caveats.contains(caveat));
    let caveats = decisions.basis.into_iter().flat_map(|basis| basis.caveats).filter(|caveat| !is_shown(caveat));
    render(NodePage {
        empty_dirs: node.empty_dirs.iter().map(|empty_dir| Usage::new(&node, empty_dir)).collect(),
        mounts: storage.into_inner().mounts,
        decisions: decisions.decisions,
        decision_notes: decisions.notes.into_iter().chain(caveats).collect(),
        node: &node,
        visit: &visit,
    })
}
