//! The files that the kubelet reads under its `--config-dir`.

use std::{collections::BTreeMap, io, path::PathBuf};

use super::flags::{Copied, Flags};
use crate::HostRoot;

/// The most files and folders that are visited under one folder.
const MAX_ENTRIES: usize = 256;

/// What stands for the files that k3s copies into the folder at each start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Copies {
    /// The copies of the last start, where the tree has them.
    AsMade,
    /// Their sources. A copy whose source is gone still counts, since k3s deletes none.
    FromSources,
}

/// In the kubelet's order: depth first, and by bytes within each folder. An error names the folder.
pub(super) fn list(root: &HostRoot, flags: &Flags, copies: Copies) -> Result<Vec<String>, (String, io::Error)> {
    let Some(folder) = flags.path("config-dir") else { return Ok(Vec::new()) };
    // Paths compare by their components, which is that order.
    let mut by_place: BTreeMap<PathBuf, String> =
        conf_files(root, &folder)?.into_iter().map(|path| (PathBuf::from(&path), path)).collect();
    for Copied { source, copy } in &flags.copied {
        let was_left_out = !root.is_live() && !root.exists(source);
        if root.exists(copy) && (copies == Copies::AsMade || was_left_out) {
            continue;
        }
        let paths = if copy.ends_with(".conf") { vec![source.clone()] } else { conf_files(root, source)? };
        by_place.extend(paths.into_iter().map(|path| (path.replacen(source, copy, 1).into(), path)));
    }
    Ok(by_place.into_values().collect())
}

fn conf_files(root: &HostRoot, top: &str) -> Result<Vec<String>, (String, io::Error)> {
    let children = |folder: &str| {
        let names = root.list(folder).map_err(|error| (folder.to_owned(), error))?;
        Ok(names.iter().map(|name| format!("{folder}/{}", name.to_string_lossy())).collect::<Vec<_>>())
    };
    let (mut files, mut pending) = (Vec::new(), children(top)?);
    for _ in 0..=MAX_ENTRIES {
        let Some(path) = pending.pop() else { return Ok(files) };
        if root.link_metadata(&path).is_ok_and(|entry| entry.is_dir()) {
            pending.extend(children(&path)?);
        } else if path.ends_with(".conf") {
            files.push(path);
        }
    }
    Err((top.into(), io::Error::other(format!("it has more than {MAX_ENTRIES} entries"))))
}
