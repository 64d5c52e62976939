//! Finds the file of a repository that a location stands for.

use std::path::{Component, PathBuf};

use nodewise_proto::v1::SourceLocation;

/// A review shows an annotation only at a path from the top of its repository.
#[derive(Clone, Debug, Default)]
pub struct Repository {
    /// Absolute paths below this folder are made relative.
    pub top: PathBuf,
    /// The folder of the chart that the manifests were rendered from.
    pub chart: Option<PathBuf>,
    /// The name that stands for standard input, which is no file.
    pub piped: &'static str,
}

/// A file, with forward slashes, and the line if it is known.
pub(super) struct Place {
    pub path: String,
    pub line: Option<u32>,
}

impl Repository {
    /// A line of the rendered text says nothing about its template, so a template is named without one.
    pub(super) fn place_of(&self, SourceLocation { file, line, source, .. }: &SourceLocation) -> Option<Place> {
        // Helm starts the path with the chart's name, which need not be that of its folder.
        let (path, line) = match (&self.chart, source.split_once('/')) {
            (Some(chart), Some((_, template))) => (chart.join(template), None),
            _ if file != self.piped => (PathBuf::from(file), Some(*line)),
            _ if source.is_empty() => return None,
            _ => (PathBuf::from(source), None),
        };
        let parts = path.strip_prefix(&self.top).unwrap_or(&path).components().filter_map(|part| match part {
            Component::CurDir => None,
            Component::RootDir => Some(String::new()),
            named => Some(named.as_os_str().to_string_lossy().into()),
        });
        Some(Place { path: parts.collect::<Vec<_>>().join("/"), line })
    }
}
