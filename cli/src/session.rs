//! What a command works with: a source to ask and a way to print.

use std::io::{self, IsTerminal};

use nodewise_model::Kind;
use nodewise_proto::{
    QueryClient, Severity,
    v1::{Basis, GetSummaryRequest, ListFindingsRequest, Summary},
};
use nodewise_terminal::{Format, Output};
use nodewise_wording::older::{self, IgnoredFilter};

use crate::{
    answer::Answer,
    exit::Exit,
    global::Global,
    source::{self, Needs},
    stderr::warn,
};

pub struct Session {
    queries: QueryClient,
    global: Global,
    pub output: Output,
    /// Under `--watch`, what was last shown, so that only a change is printed.
    shown: Option<String>,
    /// What the answer lacks that no rule reports, and which keeps `--fail-on` from passing.
    pub missing_evidence: Vec<String>,
}

impl Session {
    pub async fn open(source: source::Options, global: Global, needs: Needs) -> anyhow::Result<Self> {
        let needs = match needs {
            Needs::OneAnswer if global.watch => Needs::Changes,
            // Without a cluster there would be no findings, and `--fail-on` would always pass.
            Needs::Nothing if global.fail_on.is_some() => Needs::OneAnswer,
            needs => needs,
        };
        let (queries, output) = (source.connect(needs).await?, Output::new(global.output));
        Ok(Self { queries, output, global, shown: None, missing_evidence: Vec::new() })
    }

    /// After a lost connection, the next call connects again.
    pub fn queries(&self) -> QueryClient {
        self.queries.clone()
    }

    /// `-n`, or empty for all namespaces.
    pub fn namespace(&self) -> String {
        self.global.namespace.clone().unwrap_or_default()
    }

    /// The namespace and the name in an `NS/POD` argument. Without a namespace of its own, it takes that of `-n`.
    pub fn pod_named(&self, argument: Option<&str>) -> anyhow::Result<(String, String)> {
        let (asked, flag) = (argument.unwrap_or_default(), self.namespace());
        let (namespace, name) = match asked.split_once('/') {
            // As `kubectl get -o name` prints it.
            Some(("pod" | "pods", name)) => (flag.as_str(), name),
            Some((namespace, name)) => (namespace, name),
            None => (flag.as_str(), asked),
        };
        anyhow::ensure!(flag.is_empty() || flag == namespace, "{asked:?} is not in namespace {flag:?}: leave out -n");
        Ok((namespace.into(), name.into()))
    }

    pub fn wants_namespace(&self, namespace: &str) -> bool {
        self.global.namespace.as_ref().is_none_or(|wanted| wanted.is_empty() || wanted == namespace)
    }

    /// Refuses a mistyped `-n`, for a command whose own call does not. The source is asked only if the namespace is not
    /// among those `seen` in the answer, and then for as little as can be.
    pub async fn require_namespace(&self, seen: &[&str]) -> Result<(), tonic::Status> {
        let namespace = self.namespace();
        if !namespace.is_empty() && !seen.contains(&namespace.as_str()) {
            let rules = nodewise_rules::shutdown::rules().take(1).map(String::from).collect();
            self.queries().list_findings(ListFindingsRequest { namespace, rules, ..Default::default() }).await?;
        }
        Ok(())
    }

    /// Refuses the reply of an aggregator that is too old to have applied `-n` to this call.
    pub fn require_narrowed(&self, basis: &Option<Basis>) -> Result<(), IgnoredFilter> {
        IgnoredFilter::Namespace.refuse(&self.namespace(), basis)
    }

    /// The summary of what `-n` and `-l` select.
    pub async fn summary(&self) -> anyhow::Result<Summary> {
        let request = GetSummaryRequest { namespace: self.namespace(), node_selector: self.selector() };
        let summary = self.queries().get_summary(request).await?.into_inner();
        self.require_narrowed(&summary.basis)?;
        IgnoredFilter::NodeSelector.refuse(&self.selector(), &summary.basis)?;
        Ok(summary)
    }

    /// `-l`, or empty.
    pub fn selector(&self) -> String {
        self.global.selector.clone().unwrap_or_default()
    }

    /// The status of an answer about the whole cluster, which says nothing if neither nodes nor pods could be listed.
    /// `--fail-on` decides for itself, since agents' findings can meet it without either.
    pub fn exit_for(&self, basis: Option<&Basis>) -> Exit {
        let unavailable = basis.map(|basis| &basis.unavailable_kinds[..]).unwrap_or_default();
        let sees_nothing =
            [Kind::Node, Kind::Pod].iter().all(|kind| unavailable.iter().any(|name| name == kind.name()));
        if sees_nothing && self.fail_on().is_none() { Exit::NoEvidence } else { Exit::Answered }
    }

    pub fn fail_on(&self) -> Option<Severity> {
        self.global.fail_on
    }

    /// Whether the answer should have every name and all the evidence.
    pub fn is_wide(&self) -> bool {
        self.global.output == Format::Wide
    }

    pub fn is_watching(&self) -> bool {
        self.global.watch
    }

    pub fn print(&mut self, reply: &impl Answer) -> io::Result<()> {
        if self.global.watch {
            // Every reply differs in its timestamp, so the rendered tables are compared instead.
            let table = self.output.table(reply);
            if self.shown.as_ref() == Some(&table) {
                return Ok(());
            }
            let separator = match self.output.format() {
                Format::Json => "",
                Format::Yaml => "---\n",
                _ if io::stdout().is_terminal() => "\x1b[H\x1b[2J",
                _ if self.shown.is_some() => "\n",
                _ => "",
            };
            self.output.write(separator.as_bytes())?;
            self.shown = Some(table);
        }
        let printed = self.output.print(reply);
        // This goes to standard error in every format, since JSON shows what such an aggregator left out as empty.
        reply.basis().and_then(older::note).into_iter().for_each(warn);
        printed
    }

    pub fn warn_once(&mut self, message: String) {
        if self.shown.as_ref() != Some(&message) {
            warn(&message);
            self.shown = Some(message);
        }
    }
}
