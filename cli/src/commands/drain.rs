use nodewise_proto::{
    Severity,
    v1::{DrainRehearsal, RehearseDrainRequest, data_at_risk::Kind},
};

use crate::{exit::Exit, session::Session};

const HELP: &str = "\
It only rehearses, and changes nothing in the cluster.

Exit status: 0 it completes, 1 it does not, 3 unknown. With --fail-on it is also 1 for an outage, a replacement with no
node, or lost data. `--fail-on critical` lets emptyDirs be lost.

Examples:
  nodewise drain worker-3
  nodewise drain --group web --surge 1
  nodewise drain --zone eu-west-1a --lose --autoscale
  nodewise drain worker-3 --watch";

#[derive(Debug, clap::Args)]
#[command(after_help = HELP)]
pub struct Options {
    /// The nodes, in the order in which they are emptied
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    /// The nodes of this node group or NodePool
    #[arg(long)]
    group: Option<String>,
    /// The nodes in this zone
    #[arg(long)]
    zone: Option<String>,
    /// Rehearse a rolling upgrade that empties this many nodes at a time, and then replaces them
    #[arg(long, value_name = "N")]
    max_unavailable: Option<u32>,
    /// Rehearse a rolling upgrade that adds this many new nodes before it empties as many old ones
    #[arg(long, value_name = "N")]
    surge: Option<u32>,
    /// In a rolling upgrade, restart and uncordon each node, and do not replace it
    #[arg(long, conflicts_with = "surge")]
    in_place: bool,
    /// Let the autoscaler add nodes for replacements that find none
    #[arg(long)]
    autoscale: bool,
    /// Rehearse an outage: the nodes stop with no eviction, and one-writer volumes stay attached
    #[arg(long, conflicts_with_all = ["max_unavailable", "surge", "in_place"])]
    lose: bool,
}

impl Options {
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        let limits = [self.max_unavailable, self.surge];
        anyhow::ensure!(
            limits == [None, None] || limits.iter().flatten().any(|limit| *limit > 0),
            "a rolling upgrade needs --max-unavailable or --surge of at least 1"
        );
        // `kubectl get nodes -o name` prints this prefix.
        let name = |given: &String| given.strip_prefix("node/").unwrap_or(given).into();
        let request = RehearseDrainRequest {
            nodes: self.nodes.iter().map(name).collect(),
            node_group: self.group.clone().unwrap_or_default(),
            zone: self.zone.clone().unwrap_or_default(),
            node_selector: session.selector(),
            max_unavailable: self.max_unavailable.unwrap_or(0),
            surge: self.surge.unwrap_or(0),
            in_place: self.in_place,
            autoscale: self.autoscale,
            lose: self.lose,
            namespace: session.namespace(),
            uncapped: true,
        };
        let answer = session.queries().rehearse_drain(request).await?.into_inner();
        let printed = session.print(&answer);
        // A closed pipe must not turn a failure into success.
        match self.exit(&answer, session.fail_on()) {
            Exit::Answered => Ok(printed.map(|()| Exit::Answered)?),
            _ if session.is_watching() => Ok(printed.map(|()| Exit::Answered)?),
            exit => Ok(exit),
        }
    }

    fn exit(&self, answer: &DrainRehearsal, fail_on: Option<Severity>) -> Exit {
        let does_harm = |least| {
            let loses_data =
                answer.data_lost.iter().any(|data| least != Severity::Critical || data.kind() != Kind::EmptyDir);
            loses_data || !answer.outages.is_empty() || !answer.unplaced.is_empty()
        };
        if answer.completes == Some(false) || fail_on.is_some_and(does_harm) {
            Exit::Failed
        } else if answer.missing_evidence || (answer.completes.is_none() && !self.lose) {
            Exit::NoEvidence
        } else {
            Exit::Answered
        }
    }
}
