//! `nodewise-agent inspect`: one look at one node, with no cluster.

mod candidate;
mod last_shutdown;
mod opt_in;
mod target;

use std::{io, path::PathBuf, process::ExitCode};

use anyhow::Context;
use clap::{
    ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use nodewise_model::text::printable;
use nodewise_proto::{
    Severity,
    v1::{Inspection, Observation},
};
use nodewise_terminal::{Format, Output};

use self::target::Target;
use crate::{host_options::HostOptions, storage_scan};

const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
const NO_EVIDENCE: u8 = 3;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Options {
    /// How to print the answer
    #[arg(short, long, default_value = "table", value_name = "FORMAT", value_parser = formats())]
    output: Format,
    /// Exit with status 1 if a finding is this bad or worse, or 3 if evidence is missing: critical, warning or info
    /// [default: critical with --candidate]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
    /// Judge this manifest as if it were copied into the manifest folder, and list only the findings that concern it
    #[arg(long, value_name = "FILE")]
    candidate: Option<PathBuf>,
    /// The name that the candidate will have there [default: its own]
    #[arg(long = "as", value_name = "NAME", requires = "candidate")]
    candidate_name: Option<PathBuf>,
    #[command(flatten)]
    storage: storage_scan::Options,
    #[command(flatten)]
    host: HostOptions,
}

/// The other formats belong to commands of `nodewise`.
fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["table", "wide", "json", "yaml"]).try_map(|name| Format::from_str(&name, false))
}

pub fn run(options: &Options) -> anyhow::Result<ExitCode> {
    Ok(answer(options).unwrap_or_else(|error| {
        print_error(&format!("{error:#}"));
        BAD_INPUT.into()
    }))
}

fn answer(options: &Options) -> anyhow::Result<ExitCode> {
    let target = Target::open(&options.host, options.storage)?;
    let inspection = match &options.candidate {
        Some(file) => candidate::inspect(&target, file, options.candidate_name.as_deref())?,
        None => {
            let observation = target.observe();
            let last = last_shutdown::verify(&target, &options.host.state_dir(), observation.kubelet.as_ref());
            Inspection { last_shutdown: Some(last), ..target.judge(observation) }
        }
    };
    match Output::new(options.output).print(&inspection) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            return Err(error).context("cannot print the answer");
        }
        _ => {}
    }
    if let Some(reason) = inspection.observation.as_ref().and_then(lack_of_evidence) {
        print_error(reason);
        return Ok(NO_EVIDENCE.into());
    }
    // A candidate is checked in order to decide whether to install it, so that check is always a gate.
    let Some(least) = options.fail_on.or(options.candidate.as_ref().map(|_| Severity::Critical)) else {
        return Ok(ExitCode::SUCCESS);
    };
    if inspection.findings.iter().any(|finding| Severity::of(&finding.severity) <= least) {
        return Ok(FAILED.into());
    }
    if let Some(gap) = inspection.not_checked.iter().find(|gap| gap.missing_evidence) {
        print_error(&format!("evidence is missing, so {} was not checked: {}", gap.rule, gap.reason));
        return Ok(NO_EVIDENCE.into());
    }
    Ok(ExitCode::SUCCESS)
}

/// Why there is no answer at all: no kubelet, or a candidate that could not be judged.
fn lack_of_evidence(observation: &Observation) -> Option<&str> {
    let candidates = observation.static_pods.iter().flat_map(|all| &all.manifests).filter(|file| file.candidate);
    let reasons = candidates.map(|candidate| &candidate.unreadable).chain([&observation.kubelet_problem]);
    reasons.map(String::as_str).find(|reason| !reason.is_empty())
}

fn print_error(message: &str) {
    eprintln!("error: {}", printable(message));
}
