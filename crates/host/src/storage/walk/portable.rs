//! Walks a folder by paths, for a copied tree on a system other than Linux.

use std::{
    fs::{self, Metadata},
    path::Path,
};

use super::counter::{EarlyEnd, Gap, MAX_OPEN_FOLDERS, Nested, UsageCounter};

pub(super) fn count(path: &Path, nested: &[Nested], counter: &mut UsageCounter) -> Result<(), EarlyEnd> {
    let top = fs::symlink_metadata(path)?;
    if !top.is_dir() {
        return Err(EarlyEnd::Abandoned);
    }
    let Entry { device, bytes, .. } = Entry::of(&top);
    counter.add(bytes, None)?;
    let skipped = nested.iter().filter(|at| at.device.is_none());
    let skipped: Vec<_> = skipped.map(|at| path.join(&*String::from_utf8_lossy(&at.path))).collect();
    let mut folders = vec![fs::read_dir(path)?];
    while let Some(folder) = folders.last_mut() {
        let Some(entry) = folder.next().and_then(|entry| counter.ok_or_note(entry)) else {
            folders.pop();
            continue;
        };
        if skipped.contains(&entry.path()) {
            continue;
        }
        let metadata = counter.ok_or_note(entry.metadata());
        let Some(metadata) = metadata.filter(|metadata| Entry::of(metadata).device == device) else { continue };
        let Entry { bytes, shared_inode, .. } = Entry::of(&metadata);
        counter.add(bytes, shared_inode)?;
        match metadata.is_dir() {
            true if folders.len() == MAX_OPEN_FOLDERS => counter.usage.gap = Some(Gap::TooDeep),
            true => folders.extend(counter.ok_or_note(fs::read_dir(entry.path()))),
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
