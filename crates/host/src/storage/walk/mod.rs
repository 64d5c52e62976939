//! A folder's usage as the kubelet counts it (`pkg/volume/util/fs`), within a budget.
//!
//! Every entry on the folder's own device counts its allocated blocks and one inode, the folder included. A file with
//! several names counts once, symlinks are not followed, and what vanishes meanwhile is ignored.

mod counter;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;
#[cfg(test)]
mod tests;

use std::path::Path;

#[cfg(target_os = "linux")]
use linux::count;
#[cfg(not(target_os = "linux"))]
use portable::count;

use self::counter::UsageCounter;
pub use self::counter::{Budget, Gap, Nested, Usage};

/// `None` if the folder is not there, or `stop` said to give up.
pub fn walk(folder: &Path, nested: &[Nested], budget: Budget, stop: &dyn Fn() -> bool) -> Option<Usage> {
    let mut counter = UsageCounter::new(budget, stop);
    let end = count(folder, nested, &mut counter);
    counter.finish(end)
}

/// What one file takes on its disk. Zero if it is not there.
pub fn allocated_bytes(file: &Path) -> u64 {
    let metadata = std::fs::symlink_metadata(file);
    #[cfg(unix)]
    return metadata.map_or(0, |file| std::os::unix::fs::MetadataExt::blocks(&file).saturating_mul(512));
    #[cfg(not(unix))]
    return metadata.map_or(0, |file| file.len());
}
