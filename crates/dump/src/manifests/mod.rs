//! Reads manifests as `kubectl apply` would, and keeps the place of each object and field.
//!
//! A dump is large, and what is wrong in it is skipped. Manifests are small, and each mistake in them is reported.

mod documents;
mod outline;

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

pub use self::documents::{Document, Parser, documents};
use crate::{
    Error, Problem,
    error::Limit,
    limits::{MAX_FILES, MAX_MANIFEST_BYTES},
};

/// The name of the file that `-` stands for.
pub const STANDARD_INPUT: &str = "standard input";

/// The files below a folder, in name order. Hidden ones are left out, and links to folders are not followed.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let (mut waiting, mut files) = (vec![folder.to_owned()], Vec::new());
    while let Some(path) = waiting.pop() {
        let entries = fs::read_dir(&path).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
        for entry in entries.map_err(|error| Problem::Io(error).in_file(&path.display().to_string()))? {
            match entry.path() {
                _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
                path if path.is_file() => files.push(path),
                path if path.is_dir() && !path.is_symlink() => waiting.push(path),
                _ => {}
            }
        }
        if files.len() + waiting.len() > MAX_FILES {
            return Err(Problem::from(Limit::Files).in_file(&folder.display().to_string()));
        }
    }
    files.sort();
    Ok(files)
}

pub struct File {
    /// The path as it was given.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl File {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let is_piped = path == Path::new("-");
        let name = if is_piped { STANDARD_INPUT.into() } else { path.display().to_string() };
        let mut bytes = Vec::new();
        let mut fill = |source: &mut dyn Read| source.take(MAX_MANIFEST_BYTES + 1).read_to_end(&mut bytes);
        let read =
            if is_piped { fill(&mut io::stdin()) } else { fs::File::open(path).and_then(|mut file| fill(&mut file)) };
        match read {
            Err(error) => Err(Problem::Io(error).in_file(&name)),
            Ok(size) if size as u64 > MAX_MANIFEST_BYTES => {
                let reason = format!("it is larger than the limit of {} MiB", MAX_MANIFEST_BYTES >> 20);
                Err(Problem::Invalid(reason).in_file(&name))
            }
            Ok(_) => Ok(Self { name, bytes }),
        }
    }

    pub fn error_at(&self, line: usize, reason: impl Into<String>) -> Error {
        Error { file: self.name.clone(), line: Some(line), problem: Problem::Invalid(reason.into()) }
    }
}
