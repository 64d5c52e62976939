//! What a command works with: a source to ask and a way to print.

use std::io::{self, IsTerminal};

use nodewise_model::Kind;
use nodewise_proto::{
    QueryClient, Severity,
    v1::{Basis, GetSummaryRequest},
};
use nodewise_terminal::{Format, Output, Render};

use crate::{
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
}

impl Session {
    pub async fn open(source: source::Options, global: Global, needs: Needs) -> anyhow::Result<Self> {
        let needs = match needs {
            Needs::OneAnswer if global.watch => Needs::Changes,
            // Without a cluster there would be no findings, and `--fail-on` would always pass.
            Needs::Nothing if global.fail_on.is_some() => Needs::OneAnswer,
            needs => needs,
        };
        Ok(Self { queries: source.connect(needs).await?, output: Output::new(global.output), global, shown: None })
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

    /// Refuses a mistyped `-n`, for a command whose own call does not.
    pub async fn require_namespace(&self) -> Result<(), tonic::Status> {
        if let Some(namespace) = self.global.namespace.clone() {
            self.queries().get_summary(GetSummaryRequest { namespace, node_selector: String::new() }).await?;
        }
        Ok(())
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

    pub fn print<R: Render + prost::Name>(&mut self, reply: &R) -> io::Result<()> {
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
        self.output.print(reply)
    }

    pub fn warn_once(&mut self, message: String) {
        if self.shown.as_ref() != Some(&message) {
            warn(&message);
            self.shown = Some(message);
        }
    }
}
