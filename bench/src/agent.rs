//! The agent on a full, quiet node, beside prometheus-node-exporter.

use std::{
    io::{self, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    process::Command,
    thread::sleep,
    time::{Duration, Instant},
};

use nodewise_tests::{Aggregator, FakeApi, Process, Proxy, items};

use crate::{
    cluster::node_name,
    host::Host,
    measure::{Usage, report, share_of_core},
};

pub const PODS: usize = 110;
const SCRAPE_INTERVAL: Duration = Duration::from_secs(15);

pub fn run(span: Duration) -> anyhow::Result<()> {
    let api = FakeApi::with_nodes(&[&node_name(0)]);
    let aggregator = Aggregator::start(&api, &[]);
    let wire = Proxy::to(aggregator.ingest);
    let mut host = Host::new(&api, wire.address(), 0);
    for index in 0..PODS {
        host.add_pod(&api, &format!("tenant-{index}"))?;
    }
    host.agent.restart();
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let peer = Process::spawn(Command::new("prometheus-node-exporter").arg(format!("--web.listen-address={address}")));
    aggregator.wait_for_answer(&["storage"], "every emptyDir and writable layer", |answer| {
        let with_layers = items(&answer["pods"]).iter().filter(|pod| pod["writableLayerBytes"] != "0");
        items(&answer["emptyDirs"]).len() == PODS && with_layers.count() == PODS
    });
    sleep(SCRAPE_INTERVAL);

    let ids = [host.agent.process().id(), peer.id()];
    let (started, bytes_before, before) = (Instant::now(), wire.bytes(), [Usage::of(ids[0])?, Usage::of(ids[1])?]);
    while started.elapsed() < span {
        scrape(address)?;
        sleep(SCRAPE_INTERVAL);
    }
    let (elapsed, [ours, theirs]) = (started.elapsed(), [Usage::of(ids[0])?, Usage::of(ids[1])?]);
    let (our_cpu, their_cpu) = (ours.cpu - before[0].cpu, theirs.cpu - before[1].cpu);

    println!(
        "{PODS} pods, each with an emptyDir, a writable layer, a log and an image, and 500 mounts, for {elapsed:.0?}"
    );
    report("agent", format!("{ours}; {our_cpu:.2?}, {}", share_of_core(our_cpu, elapsed)));
    report("prometheus-node-exporter", format!("{theirs}; {their_cpu:.2?}, {}", share_of_core(their_cpu, elapsed)));
    let memory = ours.resident as f64 / theirs.resident as f64;
    report(
        "against the peer",
        format!("{memory:.2} of the memory, {:.2} of the CPU", our_cpu.div_duration_f64(their_cpu)),
    );
    let per_minute = (wire.bytes() - bytes_before) as f64 * 60.0 / elapsed.as_secs_f64();
    report("TLS traffic, both ways", format!("{per_minute:.0} bytes a minute"));
    Ok(())
}

fn scrape(address: SocketAddr) -> io::Result<u64> {
    let mut socket = TcpStream::connect(address)?;
    socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n")?;
    io::copy(&mut socket, &mut io::sink())
}
