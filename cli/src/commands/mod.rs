//! One module for each command.

mod check;
mod decisions;
mod drain;
mod evictions;
mod findings;
mod fleet;
mod history;
mod pending;
mod scale_down;
mod shutdown;
mod snapshot;
mod storage;
mod ui;
mod zones;

use clap::Subcommand;
use nodewise_proto::v1::{ExplainRulesRequest, GetNodeRequest, ListEvictionsRequest, ListFindingsRequest, WhatIf};

use crate::{exit::Exit, session::Session, source::Needs};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// One screen, worst first. This is what `nodewise` alone prints
    Summary,
    /// Everything found, with evidence and fixes
    Findings(findings::Options),
    /// All that is known about one node
    #[command(after_help = "Example:\n  nodewise node worker-3 -o wide")]
    Node { node: String },
    /// Whether the autoscaler can remove each node, and what would free it
    ScaleDown(scale_down::Options),
    /// What a drain, a rolling upgrade or an outage would break, or what holds a drain that is under way
    Drain(drain::Options),
    /// What these manifests would break if they were applied, with the YAML that mends it
    Check(check::Options),
    /// What the autoscaler did, with the findings open at that time
    Decisions(decisions::Options),
    /// Why each pod that has not started waits, for a node or for a volume
    Pending(pending::Options),
    /// Nodes, groups, volumes and classes by zone
    Zones(zones::Options),
    /// emptyDir usage, mounts, and what fills the disk
    Storage(storage::Options),
    /// Why pods were evicted, and what held the bytes then
    Evictions(evictions::Options),
    /// The order in which a node will stop its pods, and what happened last time
    Shutdown(shutdown::Options),
    /// Changes over time
    History(history::Options),
    /// What a rule means, or the list of rules
    #[command(after_help = "Example:\n  nodewise explain static-pod-priority-unset")]
    Explain { rule: Option<String> },
    /// Write all that is known to one file, for --from
    Snapshot(snapshot::Options),
    /// Serve the web pages on this machine, for any source
    Ui(ui::Options),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(nodewise completions bash)")]
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn needs(&self) -> Needs {
        match self {
            Self::Explain { .. } | Self::Completions { .. } => Needs::Nothing,
            Self::Ui(_) => Needs::Changes,
            Self::History(_) => Needs::Records,
            _ => Needs::OneAnswer,
        }
    }

    /// `definition` gives the whole command line, from which completions are generated.
    pub async fn run(&self, session: &mut Session, definition: fn() -> clap::Command) -> anyhow::Result<Exit> {
        let mut queries = session.queries();
        match self {
            Self::Summary => {
                let summary = session.summary().await?;
                session.print(&summary)?;
                return Ok(session.exit_for(summary.basis.as_ref()));
            }
            Self::Node { node } => {
                let request =
                    GetNodeRequest { name: node.clone(), namespace: session.namespace(), uncapped: session.is_wide() };
                let details = queries.get_node(request).await?.into_inner();
                session.require_narrowed(&details.basis)?;
                session.print(&details)?;
            }
            Self::Explain { rule } => {
                let request = ExplainRulesRequest { rule: rule.clone().unwrap_or_default() };
                session.print(queries.explain_rules(request).await?.get_ref())?;
            }
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut definition(), "nodewise", &mut script);
                session.output.write(&script)?;
            }
            Self::Findings(options) => return options.run(session).await,
            Self::ScaleDown(options) => return options.run(session).await,
            Self::Drain(options) => return options.run(session).await,
            Self::Check(_) => unreachable!("`check` opens a session of its own"),
            Self::Decisions(options) => return options.run(session).await,
            Self::Pending(options) => return options.run(session).await,
            Self::Zones(options) => return options.run(session).await,
            Self::Storage(options) => return options.run(session).await,
            Self::Evictions(options) => return options.run(session).await,
            Self::Shutdown(options) => return options.run(session).await,
            Self::History(options) => return options.run(session).await,
            Self::Snapshot(options) => {
                anyhow::ensure!(session.namespace().is_empty(), "a snapshot holds every namespace: leave out -n");
                return options.run(session).await;
            }
            Self::Ui(options) => return options.run(session).await,
        }
        Ok(Exit::Answered)
    }

    /// A rehearsal is judged by what it breaks and a roll by its shutdowns, and not by the findings of today.
    pub fn decides_fail_on(&self) -> bool {
        matches!(self, Self::Drain(_)) || matches!(self, Self::Shutdown(options) if options.is_roll())
    }

    /// The findings that `--fail-on` judges: those of the node, the namespace and the changes that the command names.
    pub fn fail_on_scope(&self, session: &Session) -> anyhow::Result<ListFindingsRequest> {
        let on_node = |node: Option<&str>| ListFindingsRequest {
            node: node.unwrap_or_default().into(),
            ..findings::Options::default().request(session)
        };
        Ok(match self {
            Self::Findings(options) => options.request(session),
            Self::Node { node } => ListFindingsRequest { node_selector: String::new(), ..on_node(Some(node)) },
            Self::ScaleDown(options) => {
                let what_if = Some(options.what_if()?).filter(|what_if| *what_if != WhatIf::default());
                ListFindingsRequest { what_if, ..on_node(options.node()) }
            }
            Self::Shutdown(options) => options.fail_on_scope(on_node(None)),
            Self::Storage(options) => on_node(options.node()),
            Self::Evictions(options) => {
                let ListEvictionsRequest { namespace, node, zone, .. } = options.request(session)?;
                ListFindingsRequest { namespace, node, zone, ..on_node(None) }
            }
            // Its selector is for pods, and would match no node.
            Self::Pending(options) => {
                let namespace = options.request(session)?.namespace;
                ListFindingsRequest { namespace, node_selector: String::new(), ..on_node(None) }
            }
            _ => on_node(None),
        })
    }
}
