//! Which files of a folder are read, and what each one is packed in.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use flate2::read::MultiGzDecoder;

use crate::{Error, HostTree, Item, Problem, archive, collector::Collector, error::Limit, limits, meter::Meter, text};

/// A folder below `hosts/` is a node's root if it has one of these.
pub(crate) const ROOT_FOLDERS: &[&str] = &["etc", "home", "lib", "opt", "proc", "run", "sys", "usr", "var"];
/// Enough to hold a tar file's magic, which is at 257.
const HEAD_BYTES: u64 = 262;

/// Reads a file, a folder, or standard input for `-`. `progress` is told of each run of bytes read.
pub fn read(path: &Path, progress: &dyn Fn(u64), found: &mut dyn FnMut(Item)) -> Result<(), Error> {
    let mut collector = Collector::new(found);
    let name = if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
    if path == Path::new("-") {
        let meter = Meter::new(progress);
        read_stream(&name, &mut meter.stored(io::stdin().lock()), Packing::ANY, &meter, &mut collector)?;
    } else if path.is_dir() {
        read_folder(path, progress, &mut collector)?;
    } else {
        read_file(path, progress, &mut collector)?;
    }
    collector.finish(&name)
}

/// What a stream may still be wrapped in. Nothing is unpacked twice, so a file that contains itself ends.
#[derive(Clone, Copy)]
pub(crate) struct Packing {
    gzip: bool,
    archive: bool,
}

impl Packing {
    const ANY: Self = Self { gzip: true, archive: true };
    pub const IN_ARCHIVE: Self = Self { gzip: true, archive: false };
}

pub(crate) fn read_stream(
    name: &str,
    reader: &mut dyn Read,
    packing: Packing,
    meter: &Meter,
    collector: &mut Collector,
) -> Result<(), Error> {
    let mut head = Vec::new();
    reader.take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| Problem::from(error).in_file(name))?;
    let mut whole = head.as_slice().chain(reader);
    if packing.gzip && head.starts_with(b"\x1f\x8b") {
        let mut expanded = meter.expanded(MultiGzDecoder::new(whole));
        read_stream(name, &mut expanded, Packing { gzip: false, ..packing }, meter, collector)
    } else if packing.archive && head.starts_with(b"PK\x03\x04") {
        archive::read_zip(name, &mut whole, meter, collector)
    } else if packing.archive && head.get(257..) == Some(b"ustar") {
        archive::read_tar(name, &mut whole, meter, collector)
    } else {
        text::read(name, &mut whole, collector)
    }
}

/// Whether a file in a folder or archive is worth reading. Logs, and the `._` files that macOS adds, are not.
pub(crate) fn is_dump_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let endings = [".json", ".jsonl", ".ndjson", ".yaml", ".yml"];
    !name.starts_with('.') && endings.iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending))
}

fn is_archive(path: &Path) -> bool {
    [".tar", ".tar.gz", ".tgz", ".zip"].iter().any(|ending| path.to_string_lossy().ends_with(ending))
}

fn read_file(path: &Path, progress: &dyn Fn(u64), collector: &mut Collector) -> Result<(), Error> {
    let name = path.display().to_string();
    let file = File::open(path).map_err(|error| Problem::Io(error).in_file(&name))?;
    if file.metadata().is_ok_and(|file| file.len() > limits::MOST_BYTES) {
        return Err(Problem::from(Limit::Size).in_file(&name));
    }
    let meter = Meter::new(progress);
    read_stream(&name, &mut meter.stored(file), Packing::ANY, &meter, collector)
}

/// Reads in name order, without following links to folders. Archives count only at the top: those deeper hold logs.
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
            let entries = fs::read_dir(&path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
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
        collector.among_others(result)?;
        if seen > limits::MOST_FILES {
            return Err(Problem::from(Limit::Files).in_file(&top.display().to_string()));
        }
    }
    Ok(())
}
