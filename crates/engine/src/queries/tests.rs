use std::{path::Path, time::Duration};

use nodewise_model::{Interner, Kind, Object, cancellation::Cancellation};
use nodewise_rules::{World, WorldOptions};
use serde_json::json;
use tonic::Code;

use super::*;
use crate::{Provenance, dump::Dump};

const BLOCKED: &str = "incidents/03-sidecar-volume-not-listed/input";
const KARPENTER: &str = "incidents/07-karpenter-retired-key/input";
const PENDING: &str = "incidents/01-in-tree-disk-without-driver/input";

struct BrokenHistory;

#[tonic::async_trait]
impl History for BrokenHistory {
    async fn list(&self, _: ListHistoryRequest) -> Result<ListHistoryResponse, Status> {
        panic!("on purpose")
    }

    async fn watch(&self, _: WatchRequest) -> Result<HistoryStream, Status> {
        panic!("on purpose")
    }

    async fn problems(&self) -> Vec<String> {
        Vec::new()
    }
}

#[tokio::test]
async fn a_panic_fails_only_its_own_call() {
    let queries = Queries::new(Engine::new(World::default()), Some(Arc::new(BrokenHistory)));
    let mut client = queries.in_process();
    let in_an_answer =
        queries.answer::<_, ()>(Request::new(GetNodeRequest::default()), |_, _| panic!("on purpose")).await;
    let in_history = client.list_history(ListHistoryRequest::default()).await;
    for status in [in_an_answer.unwrap_err(), in_history.unwrap_err()] {
        assert!(status.code() == Code::Internal && !status.message().contains("on purpose"), "{status}");
    }
    client.get_summary(GetSummaryRequest::default()).await.unwrap();
}

fn recorded(case: &str) -> Arc<View> {
    let mut dump = Dump::default();
    dump.read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases").join(case), &|_| {}).unwrap();
    dump.into_engine(None, WorldOptions::default()).view()
}

fn what_if() -> Option<WhatIf> {
    Some(WhatIf { flags: vec!["ignore-daemonsets-utilization=true".into()], objects: Vec::new() })
}

/// Whether the answer stops short when it is cancelled after its start. It must then come out whole when asked again.
fn stops<A: PartialEq + std::fmt::Debug>(case: &str, answer: impl Fn(&View) -> Result<A, Status>) -> bool {
    let (view, cancellation) = (recorded(case), Cancellation::default());
    let cancelled = cancellation.run(|| {
        cancellation.cancel();
        answer(&view)
    });
    assert_eq!(answer(&view).unwrap(), answer(&recorded(case)).unwrap());
    cancelled.is_none()
}

#[test]
fn every_simulation_stops_when_cancelled_and_leaves_nothing_half_made() {
    use answers::{check, drain, findings, pending, scale_down};
    let kept = KeptWhatIf::default();
    for case in [BLOCKED, KARPENTER] {
        assert!(stops(case, |view| scale_down::explain(view, Default::default(), &kept)));
        assert!(stops(case, |view| scale_down::rank_fixes(view, Default::default())));
        assert!(stops(case, |view| scale_down::rank_owners(view, Default::default())));
    }
    for what_if in [None, what_if()] {
        let request = ListFindingsRequest { what_if, ..Default::default() };
        assert!(stops(BLOCKED, |view| findings::list(view, request.clone(), &kept)));
    }
    assert!(stops(BLOCKED, |view| {
        let nodes = view.world.cluster.nodes.iter().map(|node| node.name().into()).collect();
        drain::rehearse(view, RehearseDrainRequest { nodes, ..Default::default() })
    }));
    assert!(stops(PENDING, |view| pending::explain(view, Default::default())));
    let pod = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "default", "name": "new"}}"#;
    let request = CheckManifestsRequest {
        objects: vec![ManifestObject { json: pod.into(), ..Default::default() }],
        ..Default::default()
    };
    assert!(stops(BLOCKED, |view| check::manifests(view, request.clone())));
}

fn many_nodes(count: usize) -> Engine {
    let (mut world, mut interner) = (World::default(), Interner::default());
    Kind::ALL.iter().for_each(|kind| world.cluster.set_coverage(*kind, nodewise_model::Coverage::Whole));
    for index in 0..count {
        let json = format!(r#"{{"metadata": {{"name": "node-{index:03}"}}}}"#);
        world.cluster.put(Object::from_json(Kind::Node, json.as_bytes()).unwrap(), &mut interner);
    }
    Engine::fixed(world, Provenance::default())
}

#[tokio::test(start_paused = true)]
async fn a_what_if_is_made_once_for_its_pages_unless_the_caller_is_slow() {
    for (pause, nodes_on_last_page) in [(1, 1), (60, 2)] {
        let engine = many_nodes(501);
        let queries = Queries::new(engine.clone(), None);
        let page = async |page_token| {
            let request = ExplainScaleDownRequest { what_if: what_if(), page_token, ..Default::default() };
            queries.explain_scale_down(Request::new(request)).await.unwrap().into_inner()
        };
        let token = page(String::new()).await.next_page_token;
        // A node that comes between the pages shows which cluster the second is made from.
        engine.mirror(&many_nodes(502));
        tokio::time::sleep(Duration::from_secs(pause)).await;
        assert_eq!(page(token).await.nodes.len(), nodes_on_last_page);
    }
}

#[tokio::test]
async fn a_page_of_verdicts_ends_early_where_nodes_have_many_blockers() {
    let names = ["a", "b", "c"];
    let nodes = names.map(|name| json!({"kind": "Node", "metadata": {"name": name}}));
    let bare_pod = |index: usize| json!({"kind": "Pod", "metadata": {"name": format!("{index}")}, "spec": {"nodeName": names[index % 3]}});
    // Each pod is two blockers: it has no controller, and no other node has room for it.
    let objects: Vec<_> = nodes.into_iter().chain((0..3 * 300).map(bare_pod)).collect();
    let world = World::new(nodewise_testing::cluster_of(&objects), nodewise_testing::NOW);
    let queries = Queries::new(Engine::fixed(world, Provenance::default()), None);
    let page = async |page_token| {
        let request = Request::new(ExplainScaleDownRequest { page_token, ..Default::default() });
        let reply = queries.explain_scale_down(request).await.unwrap().into_inner();
        (reply.nodes.into_iter().map(|node| node.name).collect::<String>(), reply.next_page_token)
    };
    let (first, token) = page(String::new()).await;
    assert_eq!((first, page(token).await), ("ab".into(), ("c".into(), String::new())));
}
