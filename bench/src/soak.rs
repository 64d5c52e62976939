//! Whether anything grows while pods come and go for a long time.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use nodewise_tests::{Aggregator, nodewise};

use crate::{
    agent::PODS,
    cluster::{Cluster, node_name},
    host::Host,
    load,
    measure::{Usage, report},
};

const NODES: usize = 500;
const CHANGES_PER_SECOND: u32 = 50;
const SAMPLES: u32 = 6;
const REAL_AGENTS_PODS_LAST: Duration = Duration::from_secs(2);

pub fn run(span: Duration) -> anyhow::Result<()> {
    let cluster = Cluster::with_room(NODES);
    let api = load::api_with(cluster);
    api.add_node(&node_name(NODES));
    let aggregator = Aggregator::start(&api, &[]);
    let _agents = load::agents(&api, &aggregator, 0..NODES)?;
    let mut host = Host::new(&api, aggregator.ingest, NODES);
    let mut names = (0..).map(|index| format!("tenant-{index}"));
    for name in names.by_ref().take(PODS) {
        host.add_pod(&api, &name)?;
    }
    host.agent.restart();
    println!(
        "{NODES} streams and {CHANGES_PER_SECOND} pod changes a second; a real agent has a pod replaced every {REAL_AGENTS_PODS_LAST:?}"
    );

    let (started, server) = (Instant::now(), format!("http://{}", aggregator.query));
    load::with_churn(&api, cluster, CHANGES_PER_SECOND, || {
        for sample in 1..=SAMPLES {
            for name in names.by_ref().take_while(|_| started.elapsed() < span * sample / SAMPLES) {
                host.remove_oldest_pod(&api)?;
                host.add_pod(&api, &name)?;
                nodewise(&["node", &node_name(NODES), "--server", &server]).text();
                sleep(REAL_AGENTS_PODS_LAST);
            }
            for (program, id) in [("aggregator", aggregator.process.id()), ("agent", host.agent.process().id())] {
                let usage = Usage::of(id)?;
                let figures = format!("{usage}, {} descriptors, {} threads", usage.descriptors, usage.threads);
                report(&format!("{program} after {:.0?}", started.elapsed()), figures);
            }
        }
        Ok(())
    })
}
