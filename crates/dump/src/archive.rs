//! Reads tar and zip files. Dumps are streamed straight from them, and only nodes' file trees are unpacked to disk.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read},
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use tempfile::TempDir;
use zip::{ZipArchive, result::ZipError};

use crate::{
    Error, HostTree, Problem,
    archive_headers::{HeaderLimit, Skipping},
    byte_counter::ByteCounter,
    collector::Collector,
    error::Limit,
    layout::{ROOT_FOLDERS, is_dump_file},
    limits::{MAX_DEFLATE_EXPANSION, MAX_DIRECTORY_BYTES, MAX_FILES, MAX_PATH_BYTES, MAX_TAR_HEADER_BYTES},
    stream::Stream,
    text,
};

pub(crate) fn read_tar(
    name: &str,
    reader: &mut dyn Read,
    counter: &ByteCounter,
    collector: &mut Collector,
) -> Result<(), Error> {
    let failed = |error: io::Error| match error.to_string().as_str() {
        // The `tar` crate has no error kind for a truncated archive, so only its message identifies one.
        "failed to read entire block" => Problem::CutOff.in_file(name),
        _ => Problem::from(error).in_file(name),
    };
    let (mut hosts, mut paths, headers) = (HostTrees::default(), PathCounter::default(), HeaderLimit::default());
    let mut archive = tar::Archive::new(headers.watch(Skipping::new(reader)));
    let mut entries = archive.entries_with_seek().map_err(failed)?;
    let mut next = || headers.within(MAX_TAR_HEADER_BYTES, Limit::TarHeader, || entries.next());
    while let Some(entry) = next().map_err(|problem| problem.in_file(name))? {
        let mut entry = entry.map_err(failed)?;
        let path = entry.path().map_err(failed)?.into_owned();
        let kind = entry.header().entry_type();
        paths.add(&path).map_err(|limit| Problem::from(limit).in_file(name))?;
        if let Some(folder) = hosts.folder_for(&path).map_err(failed)? {
            // `unpack_in` never writes outside the folder, whatever the entry's path or earlier links say.
            if kind.is_file() || kind.is_symlink() || kind.is_hard_link() || kind.is_gnu_sparse() {
                entry.unpack_in(folder).map_err(failed)?;
            }
        } else if kind.is_file() {
            read_entry(name, &path, &mut entry, counter, collector)?;
        }
    }
    hosts.finish(collector);
    Ok(())
}

pub(crate) fn read_zip(
    name: &str,
    reader: &mut dyn Read,
    counter: &ByteCounter,
    collector: &mut Collector,
) -> Result<(), Error> {
    let failed = |error: io::Error| Problem::from(error).in_file(name);
    // A zip file's index is at its end, and standard input cannot seek, so the file is copied first.
    let mut copy = tempfile::tempfile().map_err(failed)?;
    io::copy(reader, &mut copy).map_err(failed)?;
    let (mut hosts, mut paths, headers) = (HostTrees::default(), PathCounter::default(), HeaderLimit::default());
    let opened = headers.within(MAX_DIRECTORY_BYTES, Limit::Directory, || ZipArchive::new(headers.watch(copy)));
    let mut archive = opened.map_err(|problem| problem.in_file(name))?.map_err(|error| match error {
        ZipError::InvalidArchive(_) => Problem::CutOff.in_file(name),
        other => failed(other.into()),
    })?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| failed(error.into()))?;
        let Some(path) = entry.enclosed_name().filter(|_| entry.is_file()) else { continue };
        paths.add(&path).map_err(|limit| Problem::from(limit).in_file(name))?;
        let mut contents = counter.expanded(entry, MAX_DEFLATE_EXPANSION);
        match hosts.folder_for(&path).map_err(failed)? {
            Some(folder) => write_new(&folder.join(path), &mut contents).map_err(failed)?,
            None => read_entry(name, &path, &mut contents, counter, collector)?,
        }
    }
    hosts.finish(collector);
    Ok(())
}

/// Reads one file of an archive as text. An archive inside an archive is not opened.
fn read_entry(
    archive: &str,
    path: &Path,
    contents: &mut dyn Read,
    counter: &ByteCounter,
    collector: &mut Collector,
) -> Result<(), Error> {
    if !is_dump_file(path) {
        return Ok(());
    }
    let name = format!("{archive}/{}", path.display());
    let stream = Stream::decompress(contents, counter).map_err(|error| Problem::from(error).in_file(&name));
    let result = stream.and_then(|mut stream| text::read(&name, &mut stream, collector));
    collector.skip_if_unread(result)
}

fn write_new(path: &Path, contents: &mut dyn Read) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    io::copy(contents, &mut File::create(path)?).map(drop)
}

/// Counts the paths of an archive, which are kept with its objects, lists and nodes.
#[derive(Default)]
struct PathCounter {
    count: usize,
    bytes: u64,
}

impl PathCounter {
    fn add(&mut self, path: &Path) -> Result<(), Limit> {
        let length = path.as_os_str().len();
        (self.count, self.bytes) = (self.count + 1, self.bytes + length as u64);
        if length > MAX_PATH_BYTES {
            Err(Limit::Path)
        } else if self.count > MAX_FILES {
            Err(Limit::Files)
        } else if self.bytes > MAX_DIRECTORY_BYTES {
            Err(Limit::Directory)
        } else {
            Ok(())
        }
    }
}

/// The nodes' file trees that were found so far. They are unpacked under one temporary folder.
#[derive(Default)]
struct HostTrees {
    folder: Option<Arc<TempDir>>,
    roots: BTreeMap<String, PathBuf>,
}

impl HostTrees {
    /// Where to unpack an entry, if it is part of a node's tree.
    fn folder_for(&mut self, entry: &Path) -> io::Result<Option<&Path>> {
        let names: Vec<_> = entry.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        let is_root = |parts: &[Component]| {
            parts[0].as_os_str() == "hosts" && ROOT_FOLDERS.iter().any(|folder| parts[2].as_os_str() == *folder)
        };
        let Some(start) = names.windows(3).position(is_root) else { return Ok(None) };
        self.roots.insert(names[start + 1].as_os_str().to_string_lossy().into(), names[..start + 2].iter().collect());
        if self.folder.is_none() {
            self.folder = Some(Arc::new(tempfile::tempdir()?));
        }
        Ok(self.folder.as_deref().map(TempDir::path))
    }

    fn finish(self, collector: &mut Collector) {
        let Some(folder) = self.folder else { return };
        for (node, root) in self.roots {
            let root = folder.path().join(root);
            // An archive could make the root itself a link to this machine's files.
            if root.ancestors().take_while(|path| *path != folder.path()).all(|path| !path.is_symlink()) {
                collector.host(HostTree { node, root, _unpacked: Some(Arc::clone(&folder)) });
            }
        }
    }
}
