//! The walk by paths, for a copied tree on another system.

use std::{
    fs::{self, Metadata},
    path::Path,
};

use super::{Gap, Halt, MOST_OPEN_FOLDERS, NestedMount, Tally};

pub(super) fn count(path: &Path, _nested: &[NestedMount], tally: &mut Tally) -> Result<(), Halt> {
    let top = fs::symlink_metadata(path)?;
    if !top.is_dir() {
        return Err(Halt::Abandoned);
    }
    let Entry { device, bytes, .. } = Entry::of(&top);
    tally.add(bytes, None)?;
    let mut folders = vec![fs::read_dir(path)?];
    while let Some(folder) = folders.last_mut() {
        let Some(entry) = folder.next().and_then(|entry| tally.tolerate(entry)) else {
            folders.pop();
            continue;
        };
        let metadata = tally.tolerate(entry.metadata());
        let Some(metadata) = metadata.filter(|metadata| Entry::of(metadata).device == device) else { continue };
        let Entry { bytes, shared_inode, .. } = Entry::of(&metadata);
        tally.add(bytes, shared_inode)?;
        match metadata.is_dir() {
            true if folders.len() == MOST_OPEN_FOLDERS => tally.usage.gap = Some(Gap::TooDeep),
            true => folders.extend(tally.tolerate(fs::read_dir(entry.path()))),
            false => {}
        }
    }
    Ok(())
}

struct Entry {
    device: u64,
    bytes: u64,
    shared_inode: Option<u64>,
}

impl Entry {
    #[cfg(unix)]
    fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let shared_inode = (metadata.nlink() > 1 && !metadata.is_dir()).then(|| metadata.ino());
        Self { device: metadata.dev(), bytes: metadata.blocks().saturating_mul(512), shared_inode }
    }

    #[cfg(not(unix))]
    fn of(metadata: &Metadata) -> Self {
        Self { device: 0, bytes: metadata.len(), shared_inode: None }
    }
}
