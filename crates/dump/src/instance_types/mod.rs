//! Reads the file that `--instance-types` names.

mod json;

use std::{fs::File, io::Read, path::Path};

use encoding_rs_io::DecodeReaderBytesBuilder;
use nodewise_model::InstanceTypes;

use crate::{Error, Problem};

/// Every type of a large cloud, in every zone, takes a few megabytes.
const MAX_BYTES: u64 = 256 << 20;

pub fn read(path: &Path) -> Result<InstanceTypes, Error> {
    let types = File::open(path).map_err(Problem::Io).and_then(decode).and_then(|text| parse(&text));
    types.map_err(|problem| problem.in_file(&path.display().to_string()))
}

/// Reads a catalogue from its text.
pub fn parse(text: &str) -> Result<InstanceTypes, Problem> {
    let types = json::parse(text)?;
    if types.is_empty() { Err(Problem::Invalid("it lists no instance types".into())) } else { Ok(types.into()) }
}

fn decode(file: File) -> Result<String, Problem> {
    let decoder = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(file);
    let mut text = String::new();
    if decoder.take(MAX_BYTES + 1).read_to_string(&mut text)? as u64 > MAX_BYTES {
        return Err(Problem::Invalid(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    Ok(text)
}
