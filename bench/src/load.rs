//! What a large cluster does to an aggregator: a stream from each node, and pods that come and go.
//!
//! Each simulated agent has its own address, TLS connection and token, runs the real host rules on the pods that it is
//! sent, and keeps the real agent's heartbeat and backoff. It reports when its pods change, and every minute as they grow.

use std::{
    net::Ipv4Addr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::Context;
use jiff::Timestamp;
use nodewise_proto::{
    Bearer,
    v1::{
        AgentMessage, Heartbeat, Hello, NodeContext, Observation, Report, agent_message::Body,
        aggregator_message::Body as Reply, ingest_service_client::IngestServiceClient,
    },
};
use nodewise_tests::{Aggregator, Claims, FakeApi, runtime};
use tokio::{sync::mpsc, task::JoinSet, time};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

use crate::{
    cluster::{Cluster, node_name},
    node_report,
};

const HEARTBEAT: Duration = Duration::from_secs(30);
const BETWEEN_NODE_CHANGES: Duration = Duration::from_secs(5);
/// The agent makes one report of the changes that come within this long of each other.
const DEBOUNCE: Duration = Duration::from_millis(250);
/// Agents first start as a DaemonSet's pods do, over some seconds. After a restart they all come back at once.
const BETWEEN_STARTS: Duration = Duration::from_millis(4);
const FIRST_ADDRESS: Ipv4Addr = Ipv4Addr::new(127, 1, 0, 1);
const FIRST_RETRY: Duration = Duration::from_millis(500);
const MAX_RETRY: Duration = Duration::from_secs(15);

pub fn api_with(cluster: Cluster) -> FakeApi {
    let api = FakeApi::with_nodes(&[]);
    cluster.objects().for_each(|object| api.apply(object));
    api
}

/// Starts an agent for each of these nodes. Dropping the set ends them.
pub fn agents(
    api: &FakeApi,
    aggregator: &Aggregator,
    nodes: impl Iterator<Item = usize>,
) -> anyhow::Result<JoinSet<()>> {
    let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(Aggregator::published_authority(api)));
    let endpoint = Endpoint::from_shared(format!("https://{}", aggregator.ingest))?.tls_config(tls)?;
    let observation = Arc::new(node_report::without_pods());
    let mut agents = JoinSet::new();
    for index in nodes {
        let (node, address) = (node_name(index), Ipv4Addr::from_bits(FIRST_ADDRESS.to_bits() + index as u32));
        let bearer = Bearer::new(&api.issue(Claims::of_agent(&node)))?;
        let agent = SimulatedAgent {
            node,
            bearer,
            endpoint: endpoint.clone().local_address(Some(address.into())),
            observation: Arc::clone(&observation),
            context: None,
            minute: 0,
        };
        agents.spawn_on(agent.run(BETWEEN_STARTS * index as u32), runtime().handle());
    }
    Ok(agents)
}

/// Deletes and creates this many pods a second, in turn, while `measure` runs. Now and then an empty node comes or goes.
pub fn with_churn<T>(api: &FakeApi, cluster: Cluster, per_second: u32, measure: impl FnOnce() -> T) -> T {
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let stopped = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            let (mut generations, mut random) = (vec![0; cluster.workload_pods()], fastrand::Rng::with_seed(1));
            let mut due = Instant::now();
            while !stopped.load(Ordering::Relaxed) {
                let slot = random.usize(..generations.len());
                let old = cluster.pod(slot, generations[slot]);
                let [namespace, name] =
                    ["namespace", "name"].map(|field| old["metadata"][field].as_str().unwrap_or_default());
                api.delete("Pod", namespace, name);
                generations[slot] += 1;
                api.apply(cluster.pod(slot, generations[slot]));
                due += 2 * Duration::from_secs(1) / per_second;
                thread::sleep(due.saturating_duration_since(Instant::now()));
            }
        });
        scope.spawn(|| {
            // The next index after that of the node on which the soak test runs a real agent.
            let spare = cluster.nodes + 1;
            while !stopped.load(Ordering::Relaxed) {
                api.apply(cluster.node(spare));
                thread::sleep(BETWEEN_NODE_CHANGES);
                api.delete("Node", "", &node_name(spare));
                thread::sleep(BETWEEN_NODE_CHANGES);
            }
        });
        let _stop = Stop(&stopped);
        measure()
    })
}

struct SimulatedAgent {
    node: String,
    bearer: Bearer,
    endpoint: Endpoint,
    observation: Arc<Observation>,
    context: Option<NodeContext>,
    minute: u64,
}

impl SimulatedAgent {
    async fn run(mut self, first_delay: Duration) {
        time::sleep(first_delay).await;
        let mut retry = FIRST_RETRY;
        loop {
            let started = Instant::now();
            let _ended = self.stream().await;
            retry = if started.elapsed() > HEARTBEAT { FIRST_RETRY } else { MAX_RETRY.min(retry * 2) };
            time::sleep(retry.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
        }
    }

    async fn stream(&mut self) -> anyhow::Result<()> {
        let (outbox, outgoing) = mpsc::unbounded_channel();
        let send = |body: Body| outbox.send(AgentMessage::from(body)).ok().context("the stream has ended");
        send(Body::Hello(Hello { node: self.node.clone(), ..Hello::default() }))?;
        send(Body::Report(self.report()))?;
        let mut client = IngestServiceClient::with_interceptor(self.endpoint.connect().await?, self.bearer.clone());
        let mut replies = client.attach(UnboundedReceiverStream::new(outgoing)).await?.into_inner();
        let first_beat =
            |period: Duration| time::interval_at(time::Instant::now() + period.mul_f64(fastrand::f64()), period);
        let (mut heartbeats, mut minutes) = (first_beat(HEARTBEAT), first_beat(Duration::from_secs(60)));
        let mut report_at = None;
        loop {
            tokio::select! {
                () = time::sleep_until(report_at.unwrap_or_else(time::Instant::now)), if report_at.is_some() => {
                    report_at = None;
                    send(Body::Report(self.report()))?;
                }
                _ = heartbeats.tick() => send(Body::Heartbeat(Heartbeat::default()))?,
                _ = minutes.tick() => {
                    self.minute += 1;
                    send(Body::Report(self.report()))?;
                }
                reply = replies.message() => match reply?.map(|reply| reply.body) {
                    Some(Some(Reply::Context(context))) => {
                        self.context = Some(context);
                        report_at.get_or_insert_with(|| time::Instant::now() + DEBOUNCE);
                    }
                    Some(_) => {}
                    None => return Ok(()),
                },
            }
        }
    }

    fn report(&self) -> Report {
        let pods = self.context.as_ref().map_or(&[][..], |context| &context.pods);
        let storage = Some(node_report::storage(pods, self.minute));
        let observation = Observation { storage, ..Observation::clone(&self.observation) };
        Report {
            sequence: self.minute,
            agent_version: env!("CARGO_PKG_VERSION").into(),
            ..nodewise_host_rules::judge(&self.node, observation, self.context.as_ref(), Timestamp::now())
        }
    }
}
