//! Fifty whole-cluster queries at once, and what the aggregator's other users notice of them.

use std::{
    collections::BTreeMap,
    thread,
    time::{Duration, Instant},
};

use anyhow::Context;
use nodewise_proto::{Bearer, QueryClient, query_client, v1::*};
use nodewise_tests::{Aggregator, runtime};
use tonic::{Status, transport::Endpoint};

use crate::{
    cluster::{Cluster, node_name},
    measure::{Usage, report, share_of_core, spread},
};

const CALLERS: usize = 50;
/// Each caller asks again until then. It is longer than a heartbeat's period and a query's wait together.
const SPAN: Duration = Duration::from_secs(45);
const PAUSE: Duration = Duration::from_millis(100);

pub fn run(aggregator: &Aggregator, cluster: Cluster) -> anyhow::Result<()> {
    let endpoint = Endpoint::from_shared(format!("http://{}", aggregator.query))?;
    let connect = || anyhow::Ok(query_client(runtime().block_on(endpoint.connect())?, Bearer::default()));
    let (started, before) = (Instant::now(), Usage::of(aggregator.process.id())?);
    let (mut client, reports) = (connect()?, aggregator.metric("nodewise_reports_total"));
    let mut callers = Vec::new();
    for caller in 0..CALLERS {
        let client = connect()?;
        callers.push(runtime().spawn(async move {
            let mut outcomes = Vec::new();
            while started.elapsed() < SPAN {
                let outcome = ask(client.clone(), caller, cluster).await;
                outcomes.push(outcome.map_or_else(|status| format!("{:?}", status.code()), |()| "answered".into()));
                tokio::time::sleep(PAUSE).await;
            }
            outcomes
        }));
    }

    let (mut one_node, mut fewest_streams) = (Vec::new(), f64::MAX);
    while callers.iter().any(|caller| !caller.is_finished()) {
        let (asked, name) = (Instant::now(), node_name(fastrand::usize(..cluster.nodes)));
        runtime().block_on(client.get_node(GetNodeRequest { name, ..Default::default() }))?;
        one_node.push(asked.elapsed());
        if one_node.len() % 10 == 1 {
            fewest_streams = fewest_streams.min(aggregator.metric("nodewise_agent_streams"));
        }
        thread::sleep(PAUSE);
    }
    let mut outcomes = BTreeMap::<String, usize>::new();
    for caller in callers {
        for outcome in runtime().block_on(caller).context("a caller panicked")? {
            *outcomes.entry(outcome).or_default() += 1;
        }
    }

    let (after, span) = (Usage::of(aggregator.process.id())?, started.elapsed());
    let outcomes: Vec<String> = outcomes.iter().map(|(outcome, count)| format!("{count} {outcome}")).collect();
    let reports = (aggregator.metric("nodewise_reports_total") - reports) * 60.0 / span.as_secs_f64();
    report(&format!("  {CALLERS} whole-cluster callers, for {span:.0?}"), outcomes.join(", "));
    report("    `node`, meanwhile", spread(one_node));
    report("    agents", format!("at least {fewest_streams} connected, {reports:.0} reports a minute"));
    report("    CPU", share_of_core(after.cpu - before.cpu, span));
    report("    memory", after);
    Ok(())
}

async fn ask(mut client: QueryClient, caller: usize, cluster: Cluster) -> Result<(), Status> {
    let what_if = Some(WhatIf { flags: vec!["ignore-daemonsets-utilization=true".into()], objects: Vec::new() });
    match caller % 7 {
        0 => client.rank_fixes(RankFixesRequest::default()).await.map(drop),
        1 => client.rank_owners(RankOwnersRequest::default()).await.map(drop),
        2 => client.explain_scale_down(ExplainScaleDownRequest::default()).await.map(drop),
        3 => client.explain_scale_down(ExplainScaleDownRequest { what_if, ..Default::default() }).await.map(drop),
        4 => client.list_findings(ListFindingsRequest { what_if, ..Default::default() }).await.map(drop),
        5 => {
            let nodes = (0..cluster.nodes).step_by(5).map(node_name).collect();
            client.rehearse_drain(RehearseDrainRequest { nodes, ..Default::default() }).await.map(drop)
        }
        _ => {
            let mut chunks = client.take_snapshot(TakeSnapshotRequest {}).await?.into_inner();
            while chunks.message().await?.is_some() {}
            Ok(())
        }
    }
}
