//! `drain --from` on a large dump, against jq doing no more than parse it.

use std::process::Command;

use nodewise_tests::{items, nodewise_command, run as run_once};

use crate::{
    cluster::Cluster,
    dump::write_list,
    measure::{Run, report},
};

pub fn run(nodes: usize) -> anyhow::Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    for is_full in [false, true] {
        let cluster = Cluster { nodes, is_full };
        write_list(cluster.objects(), file.path())?;
        println!("{nodes} nodes, {} pods, {}", cluster.pod_count(), if is_full { "with no room" } else { "with room" });
        let peer = Run::of(Command::new("jq").arg(".items | length").arg(file.path()))?;
        report("  jq '.items | length'", peer);
        for flags in [&[][..], &["--surge", "10"], &["--lose"]] {
            let mut command = nodewise_command();
            command.args(["drain", "-l", "fifth=0", "-o", "json", "--from"]).arg(file.path()).args(flags);
            let answer = run_once(&mut command).try_json().map_err(anyhow::Error::msg)?;
            let count = |list: &str| items(&answer[list]).len();
            println!(
                "  {}: completes {}, {} stuck pods, {} unplaced, {} outages",
                answer["description"],
                answer["completes"],
                count("stuckPods"),
                count("unplaced"),
                count("outages")
            );
            let run = Run::of(&command)?;
            report("    nodewise drain", run);
            report("    against jq", run.ratio(peer));
        }
    }
    Ok(())
}
