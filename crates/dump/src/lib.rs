//! Reads Kubernetes objects from dumps.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use nodewise_model::{Kind, Object};
use serde_json::Value;

/// The `apiVersion` of the documents in a snapshot that are not Kubernetes objects.
pub const SNAPSHOT_API_VERSION: &str = "nodewise/v1";

/// Something found in a dump.
#[derive(Debug)]
pub enum Item {
    Object(Object),
    /// A list of this kind, which shows that the kind was collected even if the list is empty.
    Listed(Kind),
    Host(HostTree),
    /// One of a snapshot's own documents, as JSON.
    Snapshot(Vec<u8>),
    /// An object or file that could not be read, with where and why.
    Skipped(String),
}

/// A copy of a node's root file system.
#[derive(Debug)]
pub struct HostTree {
    pub node: String,
    pub root: PathBuf,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// Reads a file or a folder.
pub fn read(path: &Path, progress: &(dyn Fn(u64) + Sync), found: &mut dyn FnMut(Item)) -> Result<(), Error> {
    let fail = |error: &dyn std::fmt::Display| Error(format!("{}: {error}", path.display()));
    if path.is_dir() {
        for entry in path.read_dir().map_err(|error| fail(&error))?.flatten() {
            if entry.file_name() == "hosts" {
                for host in entry.path().read_dir().map_err(|error| fail(&error))?.flatten() {
                    found(Item::Host(HostTree { node: host.file_name().to_string_lossy().into(), root: host.path() }));
                }
            } else if entry.path().extension().is_some_and(|end| end == "json" || end == "yaml" || end == "gz") {
                read(&entry.path(), progress, found)?;
            }
        }
        return Ok(());
    }
    let (file, mut text) = (std::fs::File::open(path).map_err(|error| fail(&error))?, String::new());
    let gzipped = path.extension().is_some_and(|end| end == "gz");
    let mut reader: Box<dyn Read> = if gzipped { Box::new(flate2::read::GzDecoder::new(file)) } else { Box::new(file) };
    reader.read_to_string(&mut text).map_err(|error| fail(&error))?;
    let documents: Vec<Value> = if text.starts_with('{') {
        serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>().map_err(|error| fail(&error))?
    } else {
        serde_saphyr::from_multiple(&text).map_err(|error| fail(&error))?
    };
    for object in documents.iter().flat_map(|one| one["items"].as_array().map_or(std::slice::from_ref(one), |all| all))
    {
        let [api_version, kind] = ["apiVersion", "kind"].map(|key| object[key].as_str().unwrap_or_default());
        let json = object.to_string().into_bytes();
        if api_version == SNAPSHOT_API_VERSION {
            found(Item::Snapshot(json));
        } else if let Some(kind) = Kind::of(api_version, kind) {
            found(Object::from_json(kind, &json).map_or_else(|error| Item::Skipped(error.to_string()), Item::Object));
        }
    }
    Ok(())
}
