//! Finds samples among the repository's files.

use std::{
    env, fs,
    io::Read,
    path::{Path, PathBuf},
};

use flate2::read::GzDecoder;

/// It is found from the working folder, so that a copy of a test program runs in any checkout.
pub fn repository() -> PathBuf {
    let here = env::current_dir().expect("there is a working folder");
    here.ancestors().find(|folder| folder.join("Cargo.lock").exists()).expect("this runs in the repository").into()
}

/// The files below a folder of the repository, in name order.
pub fn files_below(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = fs::read_dir(repository().join(folder)).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| !path.is_symlink()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files_below(path) } else { vec![path] }).collect()
}

/// A file of the repository. One whose name ends in `.gz` is decompressed.
pub fn read(path: impl AsRef<Path>) -> Vec<u8> {
    let path = repository().join(path);
    let mut bytes = Vec::new();
    let read = fs::File::open(&path).and_then(|mut file| match path.extension() {
        Some(extension) if extension == "gz" => GzDecoder::new(file).read_to_end(&mut bytes),
        _ => file.read_to_end(&mut bytes),
    });
    read.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    bytes
}

/// The inputs that once made a target fail.
pub(crate) fn regressions(target: &str) -> Vec<Vec<u8>> {
    files_below(format!("crates/fuzz/regressions/{target}")).into_iter().map(read).collect()
}
