//! Reads the cloud's instance types and prices: from JSON, from a table of prices, or from Karpenter's metrics.

mod amount;
mod columns;
mod json;
mod metrics;
mod table;
#[cfg(test)]
mod tests;

use std::{fs::File, io::Read, path::Path};

use encoding_rs_io::DecodeReaderBytesBuilder;
use nodewise_model::InstanceTypes;

pub use self::metrics::PREFIX as METRICS_PREFIX;
use crate::{Error, Problem};

/// Every type of a large cloud takes a few megabytes, but a page of Karpenter's metrics also has a line for each pod.
pub const MAX_BYTES: usize = 256 << 20;
/// One region of a large cloud has about 20,000 offerings. A snapshot holds them all in one of its objects.
const MAX_OFFERINGS: usize = 100_000;

/// Why a text is no catalogue, with the line that shows it.
struct Fault {
    line: Option<usize>,
    problem: Problem,
}

impl Fault {
    fn at(line: usize, reason: String) -> Self {
        Self { line: Some(line), problem: Problem::Invalid(reason) }
    }

    fn of_whole(reason: impl Into<String>) -> Self {
        Problem::Invalid(reason.into()).into()
    }

    fn in_file(self, name: &str) -> Error {
        Error { line: self.line, ..self.problem.in_file(name) }
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self { line: None, problem }
    }
}

/// Reads a file in any of the three forms, which its content tells apart.
pub fn read(path: &Path) -> Result<InstanceTypes, Error> {
    let text = File::open(path).map_err(Problem::Io).and_then(decode).map_err(Fault::from);
    text.and_then(|text| parse(&text)).map_err(|fault| fault.in_file(&path.display().to_string()))
}

/// Reads a page of Karpenter's metrics. `name` says in an error where it is from.
pub fn from_metrics(name: &str, page: &str) -> Result<InstanceTypes, Error> {
    metrics::parse(page).and_then(checked).map_err(|fault| fault.in_file(name))
}

fn parse(text: &str) -> Result<InstanceTypes, Fault> {
    let is_metric =
        |line: &str| ["# HELP ", "# TYPE ", "karpenter_"].iter().any(|start| line.trim_start().starts_with(start));
    checked(if text.contains('\0') {
        return Err(Fault::of_whole(
            "this is not text in UTF-8 or marked UTF-16: unpack it, or save a workbook as CSV",
        ));
    } else if text.trim_start().starts_with(['[', '{']) {
        json::parse(text)?.into()
    } else if text.lines().any(is_metric) {
        metrics::parse(text)?
    } else {
        table::parse(text)?
    })
}

fn checked(types: InstanceTypes) -> Result<InstanceTypes, Fault> {
    match types.iter().map(|one| one.offerings.len().max(1)).sum() {
        0 => Err(Fault::of_whole("it lists no instance types")),
        1..=MAX_OFFERINGS => Ok(types),
        _ => Err(too_many_offerings()),
    }
}

fn too_many_offerings() -> Fault {
    Fault::of_whole(format!("it has more than the limit of {MAX_OFFERINGS} prices: keep those of the cluster's region"))
}

fn decode(file: File) -> Result<String, Problem> {
    let decoder = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(file);
    let mut text = String::new();
    if decoder.take(MAX_BYTES as u64 + 1).read_to_string(&mut text)? > MAX_BYTES {
        return Err(Problem::Invalid(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    Ok(text)
}
