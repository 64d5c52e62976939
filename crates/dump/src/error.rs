//! Why a dump could not be read.

use std::{fmt, io};

use nodewise_model::{Location, size::TooMany};

use crate::limits::*;

/// Why a file could not be read, and where.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    pub file: String,
    pub line: Option<usize>,
    pub problem: Problem,
}

impl Error {
    pub(crate) fn invalid_at(location: &Location, reason: String) -> Self {
        Self { file: location.file.to_string(), line: Some(location.line), problem: Problem::Invalid(reason) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "{}, line {line}: {}", self.file, self.problem),
            None => write!(formatter, "{}: {}", self.file, self.problem),
        }
    }
}

const SAVE_AGAIN: &str = "save it again with `kubectl get ... -o json` or `-o yaml`";

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Io(io::Error),
    #[error("the file is cut off: save or copy it again")]
    CutOff,
    #[error("this is the text of `kubectl describe`, which leaves out what nodewise needs: {SAVE_AGAIN}")]
    Described,
    #[error("this is a table from `kubectl get`, which leaves out what nodewise needs: {SAVE_AGAIN}")]
    Table,
    #[error("it holds no Kubernetes objects: {SAVE_AGAIN}")]
    NoObjects,
    #[error("this is not text in UTF-8 or marked UTF-16, nor a gzip, xz, tar or zip file")]
    NotText,
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Limit(#[from] Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("it is larger than the limit of {} GiB", MAX_BYTES >> 30)]
    Size,
    #[error("one object is larger than the limit of {} MiB", MAX_OBJECT_BYTES >> 20)]
    ObjectSize,
    #[error("it is nested deeper than the limit of {MAX_NESTING} levels")]
    Nesting,
    #[error("its YAML aliases expand past the limit of {MAX_ALIASED_VALUES} values")]
    Aliases,
    #[error(
        "the YAML aliases up to here expand past the limit of {MAX_ALIASED_VALUES_IN_ALL} values in all, and \
         {ALIASED_VALUES_PER_BYTE} for each byte: save it as JSON"
    )]
    AliasesInAll,
    #[error("it has more than the limit of {MAX_YAML_NODES} keys and values: save it with `-o json` or `-o yaml`")]
    YamlNodes,
    #[error(transparent)]
    TooMany(#[from] TooMany),
    #[error("the objects up to here need more than the limit of {} MiB of memory", MAX_KEPT_BYTES >> 20)]
    Kept,
    #[error("there are more than the limit of {MAX_PODS} pods or {MAX_NODES} nodes")]
    PodsOrNodes,
    #[error("it expands past the limit of {0} times its size: if it really is a dump, unpack it first")]
    Expansion(u64),
    #[error("unpacking it needs more than the limit of {} MiB of memory: unpack it first", MAX_XZ_MEMORY_KIB >> 10)]
    DecoderMemory,
    #[error("it has more than the limit of {MAX_FILES} files")]
    Files,
    #[error("the path of an entry is longer than the limit of {} KiB", MAX_PATH_BYTES >> 10)]
    Path,
    #[error("an entry's name, link, attributes or sparse map pass the limit of {} MiB", MAX_TAR_HEADER_BYTES >> 20)]
    TarHeader,
    #[error("it is cut off, or its list of files is larger than the limit of {} MiB", MAX_DIRECTORY_BYTES >> 20)]
    Directory,
    #[error("it has more than the limit of {MAX_MANIFESTS} documents")]
    Manifests,
    #[error(
        "the manifests up to here need more than the limit of {} MiB of memory: check fewer at once",
        MAX_PARSED_MANIFEST_BYTES >> 20
    )]
    ParsedManifests,
    #[error("--with takes up to {} MiB of objects: give only those that change", MAX_CHANGED_BYTES >> 20)]
    Changed,
}

/// A reader reports a [`Limit`] inside an I/O error, which passes through the decompressors and is unwrapped here.
impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        match error.get_ref().and_then(|inner| inner.downcast_ref::<Limit>()) {
            Some(limit) => Self::Limit(*limit),
            None if error.kind() == io::ErrorKind::UnexpectedEof => Self::CutOff,
            None if error.kind() == io::ErrorKind::OutOfMemory => Self::Limit(Limit::DecoderMemory),
            None => Self::Io(error),
        }
    }
}

impl Problem {
    pub(crate) fn in_file(self, file: &str) -> Error {
        Error { file: file.into(), line: None, problem: self }
    }
}
