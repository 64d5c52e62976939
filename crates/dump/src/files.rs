//! Reads standard input, a file or a folder.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use crate::{
    Error, HostTree, Item, Problem, archive,
    byte_counter::ByteCounter,
    collector::Collector,
    error::Limit,
    layout::{ROOT_FOLDERS, is_archive, is_dump_file},
    limits,
    stream::Stream,
    text,
};

/// Reads a file, a folder, or standard input for `-`. `progress` is called with the number of bytes of each read.
pub fn read(path: &Path, progress: &dyn Fn(u64), found: &mut dyn FnMut(Item)) -> Result<(), Error> {
    read_until_full(path, progress, &mut |item| {
        found(item);
        Ok(())
    })
}

/// As [`read`], for a caller that keeps the items. It ends the read by returning the limit that they have passed.
pub fn read_until_full(
    path: &Path,
    progress: &dyn Fn(u64),
    found: &mut dyn FnMut(Item) -> Result<(), Limit>,
) -> Result<(), Error> {
    let mut collector = Collector::new(found);
    let name = if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
    if path == Path::new("-") {
        let counter = ByteCounter::new(progress);
        read_stream(&name, counter.stored(io::stdin().lock()), &counter, &mut collector)?;
    } else if path.is_dir() {
        read_folder(path, progress, &mut collector)?;
    } else {
        read_file(path, progress, &mut collector)?;
    }
    collector.finish(&name)
}

/// Reads an archive or a text, either of which may be compressed.
fn read_stream(name: &str, stored: impl Read, counter: &ByteCounter, collector: &mut Collector) -> Result<(), Error> {
    let mut stream = Stream::decompress(stored, counter).map_err(|error| Problem::from(error).in_file(name))?;
    if stream.is_zip() {
        archive::read_zip(name, &mut stream, counter, collector)
    } else if stream.is_tar() {
        archive::read_tar(name, &mut stream, counter, collector)
    } else {
        text::read(name, &mut stream, collector)
    }
}

fn read_file(path: &Path, progress: &dyn Fn(u64), collector: &mut Collector) -> Result<(), Error> {
    let name = path.display().to_string();
    let file = File::open(path).map_err(|error| Problem::Io(error).in_file(&name))?;
    if file.metadata().is_ok_and(|file| file.len() > limits::MAX_BYTES) {
        return Err(Problem::from(Limit::Size).in_file(&name));
    }
    let counter = ByteCounter::new(progress);
    read_stream(&name, counter.stored(file), &counter, collector)
}

/// Reads a folder in name order, without following links to folders. Only archives at its top level are opened, because
/// deeper ones hold logs.
fn read_folder(top: &Path, progress: &dyn Fn(u64), collector: &mut Collector) -> Result<(), Error> {
    let mut waiting = vec![top.to_owned()];
    let mut seen = 0;
    while let Some(path) = waiting.pop() {
        let parent = path.parent().unwrap_or(top);
        let is_host = || parent.ends_with("hosts") && ROOT_FOLDERS.iter().any(|folder| path.join(folder).is_dir());
        let result = if parent == top.join("hosts") && path.is_dir() || is_host() {
            let node = path.file_name().unwrap_or_default().to_string_lossy().into();
            collector.host(HostTree { node, root: path, _unpacked: None });
            Ok(())
        } else if path == top || (path.is_dir() && !path.is_symlink() && !path.ends_with(".git")) {
            let entries = fs::read_dir(&path)
                .and_then(|entries| entries.take(limits::MAX_FILES + 1).map(|entry| Ok(entry?.path())).collect());
            entries.map_err(|error| Problem::Io(error).in_file(&path.display().to_string())).map(
                |mut entries: Vec<_>| {
                    entries.sort_by(|one, other| other.cmp(one));
                    seen += entries.len();
                    waiting.append(&mut entries);
                },
            )
        } else if path.is_file() && (is_dump_file(&path) || (parent == top && is_archive(&path))) {
            read_file(&path, progress, collector)
        } else {
            Ok(())
        };
        collector.skip_if_unread(result)?;
        if seen > limits::MAX_FILES {
            return Err(Problem::from(Limit::Files).in_file(&top.display().to_string()));
        }
    }
    Ok(())
}
