//! Where answers come from. The first that applies: files, a server, the cluster's aggregator, the cluster's API.

mod cluster;
mod files;
mod mirror;
mod overwrite;
mod server;
mod snapshot;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use jiff::Timestamp;
use nodewise_api_client::Retries;
use nodewise_autoscalers::parse_override;
use nodewise_engine::{Engine, Provenance, Queries};
use nodewise_model::{Cluster, Kind};
use nodewise_proto::QueryClient;
use nodewise_rules::{Silence, World, WorldOptions};

pub use self::snapshot::download_snapshot;
use crate::stderr::warn;

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Source")]
pub struct Options {
    /// Read a dump: a file, folder, archive or snapshot, or - for standard input. Repeatable
    #[arg(long, global = true, value_name = "PATH")]
    from: Vec<PathBuf>,
    /// Judge a dump as of this time [default: the newest time in it]
    #[arg(long, global = true, value_name = "RFC3339", requires = "from")]
    now: Option<Timestamp>,
    /// Say that a kind which the dump lacks really has no objects, as kubectl spells it, such as pdb. Repeatable
    #[arg(long, global = true, value_name = "KIND", requires = "from", value_delimiter = ',', value_parser = parse_kind)]
    assume_empty: Vec<Kind>,
    #[command(flatten)]
    server: server::Options,
    #[command(flatten)]
    cluster: cluster::Options,
    /// An earlier dump of the same cluster, to show which DaemonSets have grown since
    #[arg(long, global = true, value_name = "DUMP")]
    baseline: Option<PathBuf>,
    /// The cloud's machine types and prices: JSON, a CSV of type and price, or a saved copy of Karpenter's /metrics
    #[arg(long, global = true, value_name = "FILE")]
    instance_types: Option<PathBuf>,
    /// Override what was read or assumed about the autoscaler. Repeatable
    #[arg(long, global = true, value_name = "FLAG=VALUE", allow_hyphen_values = true, value_parser = parse_override)]
    autoscaler_flag: Vec<(String, String)>,
    /// Count matching findings without listing them: rule=ID,namespace=NAME,reason=TEXT. Repeatable
    #[arg(long, global = true, value_name = "MATCH")]
    silence: Vec<Silence>,
}

fn parse_kind(name: &str) -> Result<Kind, String> {
    Kind::from_kubectl_name(name).ok_or_else(|| {
        let known: Vec<_> = Kind::ALL.iter().map(|kind| kind.plural()).collect();
        format!("nodewise reads no such kind. It reads {}", known.join(", "))
    })
}

/// What a command needs of its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    /// No cluster at all.
    Nothing,
    OneAnswer,
    /// Answers that stay current.
    Changes,
    /// What an aggregator has recorded, which no setting of this command can change.
    Records,
}

impl Options {
    /// The `--from`, `--baseline` or `--instance-types` that an existing file is, or is part of.
    pub fn input_containing(&self, file: &Path) -> Option<&PathBuf> {
        self.input_paths().find(|source| overwrite::is_part_of(file, source))
    }

    /// Whether a flag names the source, which is otherwise the current kube context.
    pub fn is_named(&self) -> bool {
        !self.from.is_empty() || self.server.is_named() || self.cluster.is_named()
    }

    pub fn reads_standard_input(&self) -> bool {
        self.input_paths().any(|path| path == Path::new("-"))
    }

    /// A source that knows no cluster, and has only this command's settings.
    pub fn without_cluster(&self) -> QueryClient {
        let (autoscaler_flags, silences) = (self.autoscaler_flag.clone(), self.silence.clone());
        let mut world = World::new(Cluster::default(), Timestamp::now());
        world.options = Arc::new(WorldOptions { autoscaler_flags, silences, ..WorldOptions::default() });
        Queries::new(Engine::fixed(world, Provenance::default()), None).in_process()
    }

    fn input_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.from.iter().chain(&self.baseline).chain(&self.instance_types)
    }

    pub async fn connect(self, needs: Needs) -> anyhow::Result<QueryClient> {
        let local = |engine| Ok(Queries::new(engine, None).in_process());
        if needs == Needs::Nothing {
            return Ok(self.without_cluster());
        }
        let has_local_settings = self.baseline.is_some()
            || self.instance_types.is_some()
            || !self.autoscaler_flag.is_empty()
            || !self.silence.is_empty();
        let baseline = self.baseline.map(|path| files::read(&[path])).transpose()?.map(|dump| dump.world.cluster);
        let instance_types = self.instance_types.as_deref().map(nodewise_dump::instance_types::read).transpose()?;
        let instance_types = Arc::new(instance_types.unwrap_or_default());
        let options = WorldOptions {
            autoscaler_flags: self.autoscaler_flag,
            baseline,
            silences: self.silence,
            instance_types,
            instance_types_problem: None,
        };
        if !self.from.is_empty() {
            let mut dump = files::read(&self.from)?;
            self.assume_empty.into_iter().for_each(|kind| dump.assume_empty(kind));
            return local(dump.into_engine(self.now, options));
        }
        let aggregator = match self.server.connect().await? {
            Some(server) => server,
            None => {
                let api_server = self.cluster.api_server().await?;
                let client = api_server.client(Retries::On)?;
                let Some(aggregator) = self.cluster.aggregator(&api_server, &client).await? else {
                    let mut world = World::default();
                    world.options = Arc::new(options);
                    return local(nodewise_engine::watch::without_agents(client, world, needs == Needs::Changes).await);
                };
                aggregator
            }
        };
        match (has_local_settings, needs) {
            (false, _) => Ok(aggregator),
            // An aggregator applies only its own settings. To apply others, its snapshot is judged in this process.
            (true, Needs::OneAnswer) => local(files::snapshot_of(aggregator).await?.into_engine(None, options)),
            (true, Needs::Records) => {
                warn(
                    "history is shown as it was recorded: --baseline, --instance-types, --autoscaler-flag and --silence do not change it",
                );
                Ok(aggregator)
            }
            (true, _) => local(mirror::follow(aggregator, options).await?),
        }
    }
}
