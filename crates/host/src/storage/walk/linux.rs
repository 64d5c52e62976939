//! Walks a folder with `openat`. No path is resolved below the folder, so a pod cannot redirect the walk by swapping a
//! folder for a symlink, and `PATH_MAX` does not limit the depth.

use std::{
    ffi::{CStr, CString},
    io,
    mem::MaybeUninit,
    os::fd::{AsFd, OwnedFd},
    path::Path,
};

use nix::{
    NixPath,
    fcntl::{AT_FDCWD, OFlag, openat},
    sys::stat::Mode,
};
// nix has no `statx`, and its `Dir` takes a buffer of 32 KiB for each open folder.
use rustix::fs::{self, AtFlags, FileType, RawDir, Statx, StatxFlags};

use super::counter::{EarlyEnd, Gap, MAX_OPEN_FOLDERS, Nested, UsageCounter};
use crate::mounts::Device;

/// Reading pauses at this many subfolders, so that a wide folder is never held in memory.
const MAX_WAITING: usize = 64;

struct Folder<'a> {
    descriptor: OwnedFd,
    is_read: bool,
    /// Subfolders that are counted and not yet entered.
    waiting: Vec<CString>,
    /// What is skipped below it, by their paths from here, in order.
    foreign: Vec<&'a [u8]>,
}

pub(super) fn count(path: &Path, nested: &[Nested], counter: &mut UsageCounter) -> Result<(), EarlyEnd> {
    let descriptor = open(AT_FDCWD, path)?;
    let top = stat(&descriptor, c"")?;
    let device = device_of(&top);
    counter.add(bytes_of(&top), None)?;
    let mut foreign: Vec<&[u8]> =
        nested.iter().filter(|mount| mount.device != Some(device)).map(|at| &*at.path).collect();
    foreign.sort_unstable();

    let mut buffer = [MaybeUninit::uninit(); 8 << 10];
    let mut folders = vec![Folder { descriptor, is_read: false, waiting: Vec::new(), foreign }];
    while let Some(mut folder) = folders.pop() {
        if folder.waiting.is_empty() {
            folder.read_entries(device, &mut buffer, counter)?;
        }
        let Some(name) = folder.waiting.pop() else { continue };
        let child = counter.ok_or_note(folder.enter(&name));
        // A folder with nothing left in it is closed first, so a chain of any depth takes one descriptor.
        if !(folder.is_read && folder.waiting.is_empty()) {
            folders.push(folder);
        }
        if folders.len() < MAX_OPEN_FOLDERS {
            folders.extend(child);
        } else {
            counter.usage.gap = Some(Gap::TooDeep);
        }
    }
    Ok(())
}

impl Folder<'_> {
    /// Counts entries until there are no more, or enough subfolders wait.
    fn read_entries(
        &mut self,
        device: Device,
        buffer: &mut [MaybeUninit<u8>],
        counter: &mut UsageCounter,
    ) -> Result<(), EarlyEnd> {
        let mut entries = RawDir::new(&self.descriptor, buffer);
        while self.waiting.len() < MAX_WAITING || !entries.is_buffer_empty() {
            let Some(entry) = entries.next().and_then(|entry| counter.ok_or_note(entry)) else {
                self.is_read = true;
                break;
            };
            let name = entry.file_name();
            if name == c"." || name == c".." || self.foreign.binary_search(&name.to_bytes()).is_ok() {
                continue;
            }
            let found = counter.ok_or_note(stat(&self.descriptor, name));
            let Some(found) = found.filter(|found| device_of(found) == device) else { continue };
            let is_folder = FileType::from_raw_mode(found.stx_mode.into()).is_dir();
            counter.add(bytes_of(&found), (found.stx_nlink > 1 && !is_folder).then_some(found.stx_ino))?;
            if is_folder {
                self.waiting.push(name.into());
            }
        }
        Ok(())
    }

    fn enter(&self, name: &CStr) -> io::Result<Self> {
        let below = self.foreign.iter().filter_map(|path| path.strip_prefix(name.to_bytes())?.strip_prefix(b"/"));
        let descriptor = open(&self.descriptor, name)?;
        Ok(Self { descriptor, is_read: false, waiting: Vec::new(), foreign: below.collect() })
    }
}

fn open(parent: impl AsFd, name: &(impl NixPath + ?Sized)) -> io::Result<OwnedFd> {
    let flags = OFlag::O_RDONLY | OFlag::O_DIRECTORY | OFlag::O_NOFOLLOW | OFlag::O_CLOEXEC;
    Ok(openat(parent, name, flags, Mode::empty())?)
}

fn stat(parent: impl AsFd, name: &CStr) -> io::Result<Statx> {
    // Should a mount be newer than the table, these flags keep the call from reaching its server.
    let flags = AtFlags::SYMLINK_NOFOLLOW | AtFlags::EMPTY_PATH | AtFlags::NO_AUTOMOUNT | AtFlags::STATX_DONT_SYNC;
    Ok(fs::statx(parent, name, flags, StatxFlags::TYPE | StatxFlags::NLINK | StatxFlags::INO | StatxFlags::BLOCKS)?)
}

fn device_of(found: &Statx) -> Device {
    Device { major: found.stx_dev_major, minor: found.stx_dev_minor }
}

fn bytes_of(found: &Statx) -> u64 {
    found.stx_blocks.saturating_mul(512)
}
