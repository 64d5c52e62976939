//! One line of `/proc/PID/mountinfo`, as proc_pid_mountinfo(5) describes it.

use std::{borrow::Cow, collections::HashMap, path::PathBuf};

use procfs_core::process::{MountInfo, MountOptFields};

/// File systems whose every call can wait on a server or a daemon. FUSE types are matched by their prefix.
const REMOTE_TYPES: &[&str] = &[
    "9p",
    "afs",
    "beegfs",
    "ceph",
    "cifs",
    "glusterfs",
    "gpfs",
    "lustre",
    "nfs",
    "nfs4",
    "smb3",
    "virtiofs",
    "wekafs",
];

/// A file system's device number, which all its binds share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Device {
    pub major: u32,
    pub minor: u32,
}

/// One mount. Its paths are bytes, because they need not be UTF-8.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mount {
    pub device: Device,
    /// The folder of the file system that is mounted: `/` unless this is a bind.
    pub root: Vec<u8>,
    pub point: Vec<u8>,
    /// Whether the mount is shared or a slave, so that an unmount in another namespace removes it too.
    pub propagates: bool,
    pub fs_type: String,
    pub source: Vec<u8>,
    super_options: HashMap<String, Option<String>>,
}

impl Mount {
    /// `None` for a line that is not a mount.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let info = MountInfo::from_line(&escape_non_utf8(line)).ok()?;
        let (major, minor) = info.majmin.split_once(':')?;
        let propagates = |tag: &MountOptFields| matches!(tag, MountOptFields::Shared(_) | MountOptFields::Master(_));
        Some(Self {
            device: Device { major: major.parse().ok()?, minor: minor.parse().ok()? },
            root: unescape(&info.root),
            point: unescape(info.mount_point.to_str()?),
            propagates: info.opt_fields.iter().any(propagates),
            fs_type: info.fs_type,
            source: unescape(info.mount_source.unwrap_or_default()),
            super_options: info.super_options,
        })
    }

    /// The mount point as text.
    pub fn path(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.point)
    }

    /// The value of a superblock option; empty for a flag.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.super_options.get(name).map(|value| value.as_deref().unwrap_or_default())
    }

    /// The folder that takes an overlay's writes.
    pub fn upper_dir(&self) -> Option<PathBuf> {
        String::from_utf8(unescape(self.option("upperdir")?)).ok().map(PathBuf::from)
    }

    pub fn is_fuse(&self) -> bool {
        matches!(self.fs_type.split('.').next(), Some("fuse" | "fuseblk"))
    }

    /// Whether even a `stat` of it can block for ever.
    pub fn is_remote(&self) -> bool {
        self.is_fuse() || REMOTE_TYPES.contains(&self.fs_type.as_str())
    }
}

/// `procfs` parses only UTF-8, and a pod can give a mount point any bytes. They pass through as the kernel's escapes.
fn escape_non_utf8(line: &[u8]) -> String {
    let mut text = String::with_capacity(line.len());
    for chunk in line.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:03o}")));
    }
    text
}

/// Decodes the kernel's `\ooo` escapes, which `procfs` leaves in place.
pub(crate) fn unescape(field: impl AsRef<[u8]>) -> Vec<u8> {
    let mut rest = field.as_ref();
    let mut decoded = Vec::with_capacity(rest.len());
    loop {
        let (byte, tail) = match rest {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', tail @ ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), tail)
            }
            [byte, tail @ ..] => (*byte, tail),
            [] => return decoded,
        };
        decoded.push(byte);
        rest = tail;
    }
}
