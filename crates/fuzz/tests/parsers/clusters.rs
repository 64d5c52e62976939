//! Inputs that the rules read. Each is followed by queries, since a value that parses can still be one that overflows.

use std::path::Path;

use futures::TryStreamExt;
use nodewise_engine::{Engine, Provenance, Queries, dump::Dump};
use nodewise_fuzz::{Format, fuzz, samples};
use nodewise_model::{Interner, Kind, Object};
use nodewise_proto::v1::{query_service_server::QueryService, *};
use nodewise_rules::WorldOptions;
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tonic::Request;

#[rustfmt::skip]
const SNAPSHOT_TOKENS: &[&str] = &[
    "", "é", "0", "-1", "0%", "100%", "200%", "2147483647%", "8Ei", "-8Ei", "1n", "9223372036854775807", "2562047h", "-2562047h",
    "NaN", "true", "True", "False", "Unknown", "Pending", "Failed", "Exists", "Gt", "NoExecute", "* * * * *", "/", "a/b/c",
];
#[rustfmt::skip]
const STATUS_TOKENS: &[&str] = &[
    "Name: a\n", "Health: ", "ScaleUp: ", "ScaleDown: ", "LastTransitionTime: ", "Initializing", "Backoff", "InProgress", "Unhealthy",
    "CandidatesPresent", "(", ")", "minSize=", "maxSize=", "longUnregistered=", " +0000 UTC", "- ", ": ", "null", "&a ", "*a", "{", "[",
    "backoffInfo: {errorCode: a, errorMessage: b}\n",
];
/// As the autoscaler wrote it up to 1.29.
const TEXT_STATUS: &str = "Cluster-autoscaler status at 2026-05-31 23:59:05.678 +0000 UTC:
Cluster-wide:
  Health:      Healthy (ready=3 unready=0 (resourceUnready=0) notStarted=0 registered=3 longUnregistered=0)
               LastTransitionTime: 0001-01-01 00:00:00 +0000 UTC
  ScaleDown:   CandidatesPresent (candidates=1)

NodeGroups:
  Name:        workers
  Health:      Healthy (ready=3 longUnregistered=1 cloudProviderTarget=3 (minSize=1, maxSize=9))
  ScaleUp:     Backoff (ready=3 cloudProviderTarget=3)
               LastTransitionTime: 2026-05-31 23:59:05.1 +0000 UTC m=+86.2
";

fn load(path: &Path) -> Option<Engine> {
    let mut dump = Dump::default();
    dump.read(path, &|_| {}).ok()?;
    Kind::ALL.iter().for_each(|kind| dump.assume_empty(*kind));
    Some(dump.into_engine(None, WorldOptions::default()))
}

async fn snapshot_of(engine: Engine) -> Vec<u8> {
    let chunks = Queries::new(engine, None).take_snapshot(Request::new(Default::default())).await.unwrap();
    chunks.into_inner().map_ok(|chunk| chunk.data).try_concat().await.unwrap()
}

/// A query may refuse. Only a panic, a hang or its memory is a fault.
async fn ask_about_autoscaling(queries: &Queries) {
    let _ = queries.list_findings(Request::new(Default::default())).await;
    let _ = queries.explain_scale_down(Request::new(Default::default())).await;
    let _ = queries.explain_pending(Request::new(Default::default())).await;
    let _ = queries.list_decisions(Request::new(Default::default())).await;
}

async fn ask_about_node(queries: &Queries, node: String) {
    let _ = queries.get_node(Request::new(GetNodeRequest { name: node.clone(), ..Default::default() })).await;
    let _ = queries.plan_shutdown(Request::new(PlanShutdownRequest { node: node.clone() })).await;
    let verification = VerifyShutdownRequest { node: node.clone(), ..Default::default() };
    let _ = queries.verify_shutdown(Request::new(verification)).await;
    let _ =
        queries.rehearse_drain(Request::new(RehearseDrainRequest { nodes: vec![node], ..Default::default() })).await;
}

#[test]
fn fuzz_snapshots() {
    fuzz(8, |fuzzer| {
        let runtime = Runtime::new().unwrap();
        let sets =
            ["autoscaler-1.36", "drain", "evictions", "incidents", "karpenter", "node", "scheduling", "shutdown"];
        let files = sets.into_iter().flat_map(|set| samples::files_below(format!("tests/cases/{set}")));
        let cases = files.filter(|file| file.ends_with("expected.json")).map(|file| file.with_file_name("input"));
        let engines = fuzzer.some_of(cases.collect()).into_iter().filter_map(|case| load(&case));
        let mut samples: Vec<_> = engines.map(|engine| runtime.block_on(snapshot_of(engine))).collect();
        // Only this one has live reports, shutdown records and history.
        samples.extend(vec![samples::read("tests/cases/fixtures/snapshot-v1.json.gz"); 1 + samples.len() / 5]);
        fuzzer.run(Format::JsonLines, SNAPSHOT_TOKENS, &samples, |input| {
            let Some(engine) = load(fuzzer.input_file()) else { return false };
            let nodes: Vec<String> = engine.view().world.cluster.nodes.iter().map(|node| node.name().into()).collect();
            let queries = Queries::new(engine, None);
            runtime.block_on(async {
                ask_about_autoscaling(&queries).await;
                let _ = queries.list_evictions(Request::new(Default::default())).await;
                let _ = queries.get_storage(Request::new(Default::default())).await;
                if let Some(node) = nodes.get(input.len() % nodes.len().max(1)) {
                    ask_about_node(&queries, node.clone()).await;
                }
            });
            true
        });
    });
}

#[test]
fn fuzz_autoscaler_status() {
    fuzz(20, |fuzzer| {
        let runtime = Runtime::new().unwrap();
        let case = samples::repository().join("tests/cases/autoscaler-1.36/max-size/input");
        let world = load(&case).unwrap().view().world.clone();
        let usual_notes = world.autoscaling().notes.clone();
        let recorded = world.cluster.objects(Kind::ConfigMap).next().unwrap().to_json().unwrap();
        let mut config_map: Value = serde_json::from_slice(&recorded).unwrap();
        let samples = [config_map["data"]["status"].as_str().unwrap(), TEXT_STATUS].map(Vec::from);
        fuzzer.run(Format::Text, STATUS_TOKENS, &samples, |input| {
            config_map["data"]["status"] = json!(String::from_utf8_lossy(input));
            let mut world = world.fork();
            let object = Object::from_json(Kind::ConfigMap, config_map.to_string().as_bytes()).unwrap();
            world.cluster.put(object, &mut Interner::default());
            let is_read = world.autoscaling().notes == usual_notes;
            runtime.block_on(ask_about_autoscaling(&Queries::new(Engine::fixed(world, Provenance::default()), None)));
            is_read
        });
    });
}
