//! The whole command line: a command, and the flags that all commands share.

use clap::Parser;

use crate::{commands::Command, global::Global, source};

const EXAMPLES: &str = "\
Examples:
  nodewise                                 What is wrong in the current kube context, worst first
  nodewise findings --node worker-3        The evidence and the fixes for one node
  nodewise scale-down --by-fix             Which fix frees the most nodes
  nodewise pending shop/db-0               Why this pod has not started
  nodewise check deploy/                   What these manifests would break
  nodewise shutdown plan master-0          The order in which the kubelet will stop pods
  nodewise --from must-gather.tar.gz ui    Pages for a dump

Exit status: 0 answered; 1 --fail-on was met or a verification failed; 2 bad call or unreadable input;
3 no evidence to answer with.";

#[derive(Debug, Parser)]
#[command(name = "nodewise", version, about, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub global: Global,
    #[command(flatten)]
    pub source: source::Options,
}
