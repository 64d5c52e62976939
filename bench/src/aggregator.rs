//! One aggregator under a whole cluster's load.

use std::{
    thread::{self, sleep},
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use nodewise_proto::{
    Bearer, QueryClient, query_client,
    v1::{GetNodeRequest, GetSummaryRequest, ListFindingsRequest},
};
use nodewise_tests::{Aggregator, FakeApi, nodewise, runtime};
use serde_json::json;
use tonic::transport::Endpoint;

use crate::{
    cluster::{Cluster, node_name, pod_spec, running_pod},
    load,
    measure::{Usage, report, share_of_core, spread},
};

const CHANGES_PER_SECOND: u32 = 200;
const MAX_WAIT: Duration = Duration::from_secs(300);
/// A namespace rule and a node rule, both of which fire on the probe pod.
const PROBED_RULES: [&str; 2] = ["eviction-annotation-ineffective", "pod-blocks-scale-down"];
/// A namespace whose pods are on nodes all over the cluster.
const PROBED_NAMESPACE: &str = "team-1";

pub fn run(nodes: usize, span: Duration) -> anyhow::Result<()> {
    let cluster = Cluster::with_room(nodes);
    let api = load::api_with(cluster);
    let started = Instant::now();
    let mut aggregator = Aggregator::start(&api, &[]);
    let queries = {
        let _runtime = runtime().enter();
        query_client(Endpoint::from_shared(format!("http://{}", aggregator.query))?.connect_lazy(), Bearer::default())
    };
    let _agents = load::agents(&api, &aggregator, 0..nodes)?;
    println!("{nodes} nodes with a TLS stream each, {} pods", cluster.pod_count());
    until_current(&queries, cluster)?;
    report("first start, until all is current", format!("{:.1?}", started.elapsed()));
    report("memory", Usage::of(aggregator.process.id())?);

    load::with_churn(&api, cluster, CHANGES_PER_SECOND, || {
        println!("under {CHANGES_PER_SECOND} pod changes a second");
        steady_state(&api, &aggregator, &queries, cluster, span)?;
        relist(&api, &queries, cluster)?;
        report("  memory, after that", Usage::of(aggregator.process.id())?);
        whole_cluster_queries(&aggregator)?;
        report("  memory, after those", Usage::of(aggregator.process.id())?);
        crate::query_storm::run(&aggregator, cluster)?;
        let killed = Instant::now();
        aggregator.restart();
        until_current(&queries, cluster)?;
        report("  from kill -9 until all is current", format!("{:.1?}", killed.elapsed()));
        report("  memory, after that", Usage::of(aggregator.process.id())?);
        Ok(())
    })
}

fn steady_state(
    api: &FakeApi,
    aggregator: &Aggregator,
    queries: &QueryClient,
    cluster: Cluster,
    span: Duration,
) -> anyhow::Result<()> {
    let received = || ["nodewise_reports_total", "nodewise_report_bytes_total"].map(|series| aggregator.metric(series));
    let [earlier_reports, earlier_bytes] = received();
    let (started, before) = (Instant::now(), Usage::of(aggregator.process.id())?);
    let repeat = |measure: &dyn Fn(usize) -> anyhow::Result<Duration>| {
        let rounds = (0..).take_while(|_| started.elapsed() < span);
        // The pause is random, so that queries do not synchronize with the aggregator's evaluation loop.
        rounds
            .inspect(|_| sleep(Duration::from_millis(fastrand::u64(..200))))
            .map(measure)
            .collect::<anyhow::Result<Vec<_>>>()
    };
    let (freshness, one_node) = thread::scope(|scope| {
        let freshness = scope.spawn(|| repeat(&|round| probe(api, queries, cluster, &format!("probe-{round}"))));
        let one_node = repeat(&|_| {
            let (asked, name) = (Instant::now(), node_name(fastrand::usize(..cluster.nodes)));
            runtime().block_on(queries.clone().get_node(GetNodeRequest { name, ..Default::default() }))?;
            Ok(asked.elapsed())
        });
        (freshness.join(), one_node)
    });
    let after = Usage::of(aggregator.process.id())?;
    report("  from a change to its findings", spread(freshness.ok().context("the probe panicked")??));
    report("  `node`, with its scale-down verdict", spread(one_node?));
    report("  CPU, with those queries", share_of_core(after.cpu - before.cpu, started.elapsed()));
    let [reports, bytes] = received();
    let (reports, bytes) = (reports - earlier_reports, bytes - earlier_bytes);
    let rate = reports / started.elapsed().as_secs_f64();
    report("  reports", format!("{rate:.0} a second, of {:.1} KiB on average", bytes / reports / 1024.0));
    report("  memory", after);
    Ok(())
}

/// Adds a bare pod with a wrong annotation to an idle node, and returns how long both its findings took to show.
fn probe(api: &FakeApi, queries: &QueryClient, cluster: Cluster, name: &str) -> anyhow::Result<Duration> {
    let idle_node = 9 * fastrand::usize(..cluster.nodes / 9) + 8;
    let mut pod = running_pod(PROBED_NAMESPACE, name, ("", String::new()), pod_spec("probe", "1m"), idle_node);
    pod["metadata"]["ownerReferences"] = json!([]);
    pod["metadata"]["annotations"] = json!({"cluster-autoscaler.kubernetes.io/safe-to-evict": "True"});
    let request = ListFindingsRequest {
        namespace: PROBED_NAMESPACE.into(),
        rules: PROBED_RULES.map(String::from).into(),
        ..Default::default()
    };
    api.apply(pod);
    let waited = wait(name, Duration::from_millis(20), || {
        let findings = runtime().block_on(queries.clone().list_findings(request.clone())).ok()?.into_inner().findings;
        let subjects = findings.iter().filter_map(|finding| finding.subject.as_ref());
        Some(subjects.filter(|subject| subject.name == name).count() == PROBED_RULES.len())
    });
    api.delete("Pod", PROBED_NAMESPACE, name);
    waited
}

fn whole_cluster_queries(aggregator: &Aggregator) -> anyhow::Result<()> {
    let server = format!("http://{}", aggregator.query);
    let (by_fix, by_owner) = (["scale-down", "--by-fix"], ["scale-down", "--by-owner"]);
    for (command, rounds) in [(&["scale-down"][..], 20), (&by_fix, 5), (&by_owner, 5), (&["findings"], 20)] {
        let once = |_| {
            let asked = Instant::now();
            let outcome = nodewise(&[command, &["--server", &server, "-o", "json"]].concat());
            ensure!(outcome.succeeded(), "{command:?} failed: {}", outcome.stderr);
            Ok(asked.elapsed())
        };
        report(
            &format!("  `nodewise {}`", command.join(" ")),
            spread((0..rounds).map(once).collect::<anyhow::Result<_>>()?),
        );
    }
    Ok(())
}

fn relist(api: &FakeApi, queries: &QueryClient, cluster: Cluster) -> anyhow::Result<()> {
    let (started, watches) = (Instant::now(), api.calls("watch", "pods"));
    api.expire_watches();
    wait("a new watch", Duration::from_millis(100), || Some(api.calls("watch", "pods") > watches))?;
    probe(api, queries, cluster, "probe-after-relist")?;
    report("  a relist of every kind", format!("{:.1?}", started.elapsed()));
    Ok(())
}

fn until_current(queries: &QueryClient, cluster: Cluster) -> anyhow::Result<Duration> {
    wait("every report and pod", Duration::from_millis(250), || {
        let summary = runtime().block_on(queries.clone().get_summary(GetSummaryRequest::default())).ok()?.into_inner();
        Some(summary.inspected_node_count as usize == cluster.nodes && summary.basis?.caveats.is_empty())
    })
}

fn wait(what: &str, pause: Duration, is_done: impl Fn() -> Option<bool>) -> anyhow::Result<Duration> {
    let started = Instant::now();
    while is_done() != Some(true) {
        ensure!(started.elapsed() < MAX_WAIT, "gave up waiting for {what}");
        sleep(pause);
    }
    Ok(started.elapsed())
}
