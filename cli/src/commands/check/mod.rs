mod input;
mod node_files;
mod objects;

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::ensure;
use nodewise_api_client::NoKubeconfig;
use nodewise_dump::manifests::STANDARD_INPUT;
use nodewise_proto::{
    QueryClient, Severity,
    v1::{Basis, CheckManifestsRequest, CheckManifestsResponse, NotChecked, SourceLocation, UnreadableInput},
};
use nodewise_terminal::{Format, Output, Repository};

use self::{input::Input, node_files::FileType};
use crate::{
    exit::Exit,
    global::Global,
    source::{self, Needs},
    stderr::warn,
};

/// A chart that was not rendered has a mistake in every file.
const MAX_PROBLEMS_SHOWN: usize = 10;

const EXAMPLES: &str = "\
The manifests are judged against --from, --server or the current kube context, and alone if there is none. Only what they
add or cure is reported. -n gives the namespace of objects that name none.

Examples:
  helm template shop ./chart -n shop | nodewise check - -n shop
  nodewise check deploy/ --from cluster.json.gz -o sarif > nodewise.sarif
  nodewise check --no-cluster image/etc/kubernetes/manifests image/var/lib/kubelet/config.yaml

Exit status: 0 nothing new; 1 a new warning, or what --fail-on names; 2 input that is empty or is not manifests;
3 the cluster withheld what a rule needs.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Rendered manifests, static pods or kubelet configuration: files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Judge the manifests alone, even if there is a kube context
    #[arg(long)]
    no_cluster: bool,
    /// What the files are [default: told by their paths and contents]
    #[arg(long = "as", value_name = "TYPE", value_enum)]
    file_type: Option<FileType>,
    /// The chart's folder, so that -o sarif and -o github point at its templates
    #[arg(long, value_name = "FOLDER")]
    chart: Option<PathBuf>,
}

impl Options {
    /// The manifests are read first, so that a mistake in them is told without waiting for a cluster.
    pub async fn run(&self, source: source::Options, global: Global) -> anyhow::Result<Exit> {
        let is_piped = self.paths.iter().any(|path| path == Path::new("-"));
        ensure!(
            !(is_piped && source.reads_standard_input()),
            "standard input can hold the manifests or the dump, not both"
        );
        ensure!(!(self.no_cluster && source.is_named()), "--no-cluster leaves out the source that another flag names");
        ensure!(
            !global.watch && global.selector.is_none(),
            "`check` judges the whole cluster once: leave out -w and -l"
        );
        let namespace = global.namespace.as_deref().map(str::trim).filter(|name| !name.is_empty()).unwrap_or("default");
        let input = Input::read(&self.paths, self.file_type, namespace);
        input.problems.iter().take(MAX_PROBLEMS_SHOWN).for_each(|problem| warn(&problem.to_string()));
        if let more @ 1.. = input.problems.len().saturating_sub(MAX_PROBLEMS_SHOWN) {
            warn(&format!("and {more} more mistakes in the input"));
        }

        let mut reply = if input.has_manifests() {
            let (mut queries, alone) = self.connect(source).await?;
            let (objects, node_files) = (input.objects.clone(), input.node_files.clone());
            let request = CheckManifestsRequest { objects, node_files, alone, uncapped: global.output == Format::Wide };
            queries.check_manifests(request).await?.into_inner()
        } else if matches!(global.output, Format::Sarif | Format::Github) {
            // A review shows only what is printed, so the mistakes are printed too.
            CheckManifestsResponse {
                basis: Some(Basis { source: "manifests".into(), ..Basis::default() }),
                ..Default::default()
            }
        } else {
            return Ok(Exit::BadCall);
        };
        complete(&mut reply, &input);
        let repository = Repository {
            top: env::current_dir().unwrap_or_default(),
            chart: self.chart.clone(),
            piped: STANDARD_INPUT,
        };
        // A closed pipe, as after `| head`, must not turn a failure into a pass.
        match Output::new(global.output).print_check(&reply, &repository).map_err(anyhow::Error::from) {
            Err(error) if Exit::of(&error) != Exit::Answered => Err(error),
            _ => Ok(exit(&reply, global.fail_on)),
        }
    }

    /// The source, and whether it has no cluster. One that is there and cannot be reached is an error, since a gate
    /// that fell back on fewer rules would pass what it is meant to stop.
    async fn connect(&self, source: source::Options) -> anyhow::Result<(QueryClient, bool)> {
        let (alone, is_named) = (source.without_cluster(), source.is_named());
        if self.no_cluster {
            return Ok((alone, true));
        }
        match source.connect(Needs::OneAnswer).await {
            Ok(queries) => Ok((queries, false)),
            Err(error) if is_named => Err(error),
            Err(error) if error.is::<NoKubeconfig>() => Ok((alone, true)),
            Err(error) => {
                warn("the current kube context was asked: give --no-cluster to judge the manifests alone");
                Err(error)
            }
        }
    }
}

/// Adds what only this side knows, since the text of the manifests is never sent.
fn complete(reply: &mut CheckManifestsResponse, input: &Input) {
    for location in reply.findings.iter_mut().filter_map(|finding| finding.location.as_mut()) {
        location.line = input.line_of(location);
    }
    reply.ignored_count = input.ignored_count;
    let unreadable = input.problems.iter().map(|error| UnreadableInput {
        location: Some(SourceLocation {
            file: error.file.clone(),
            line: error.line.unwrap_or(1) as u32,
            ..Default::default()
        }),
        message: error.problem.to_string(),
    });
    reply.unreadable = unreadable.collect();
}

/// Without `--fail-on`, a dump is taken as it is, and only a cluster that withholds a kind leaves the answer open.
fn exit(reply: &CheckManifestsResponse, fail_on: Option<Severity>) -> Exit {
    let least = fail_on.unwrap_or(Severity::Warning);
    let leaves_open = |gap: &NotChecked| {
        gap.missing_evidence && (fail_on.is_some() || matches!(&*gap.cause, "denied" | "failing" | "rule-failed"))
    };
    if !reply.unreadable.is_empty() {
        Exit::BadCall
    } else if reply.findings.iter().any(|finding| Severity::of(&finding.severity) <= least) {
        Exit::Failed
    } else if let Some(gap) = reply.not_checked.iter().find(|gap| leaves_open(gap)) {
        warn(&format!("the manifests cannot pass, since {} was not checked: {}", gap.rule, gap.reason));
        Exit::NoEvidence
    } else {
        Exit::Answered
    }
}
