//! One very large emptyDir.

use std::{
    fs::{self, File},
    process::Command,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::ensure;
use nodewise_tests::{Aggregator, FakeApi, binary, run as run_once};

use crate::{
    cluster::node_name,
    host::Host,
    measure::{Run, Usage, report, share_of_core},
};

const FILES_IN_EACH_FOLDER: usize = 1000;

pub fn run(files: usize, span: Duration) -> anyhow::Result<()> {
    let api = FakeApi::with_nodes(&[&node_name(0)]);
    let aggregator = Aggregator::start(&api, &[]);
    let mut host = Host::new(&api, aggregator.ingest, 0);
    let empty_dir = host.add_pod(&api, "tenant")?;
    for index in 0..files {
        let folder = empty_dir.join(format!("folder-{}", index / FILES_IN_EACH_FOLDER));
        if index % FILES_IN_EACH_FOLDER == 0 {
            fs::create_dir(&folder)?;
        }
        File::create(folder.join(format!("file-{index}")))?;
    }

    let mut inspect = Command::new(binary("nodewise-agent"));
    inspect.args(["inspect", "-o", "json", "--host-root"]).arg(host.agent.path("host"));
    let mut du = Command::new("du");
    du.args(["-sx", "-B1"]).arg(&empty_dir);
    let (ours, theirs) = (run_once(&mut inspect).json()["emptyDirs"][0]["usedBytes"].take(), run_once(&mut du).stdout);
    ensure!(ours.as_str() == theirs.split('\t').next(), "the walk found {ours} bytes, and du {theirs}");

    println!("{files} files, in the page cache");
    let (ours, theirs) = (Run::of(&inspect)?, Run::of(&du)?);
    report("nodewise-agent inspect", ours);
    report("du -sx", theirs);
    report("against du", ours.ratio(theirs));

    host.agent.restart();
    let started = Instant::now();
    sleep(span);
    let usage = Usage::of(host.agent.process().id())?;
    report(
        &format!("the agent for {span:.0?}, first walk included"),
        format!("{}; {usage}", share_of_core(usage.cpu, started.elapsed())),
    );
    Ok(())
}
