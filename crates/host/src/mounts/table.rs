//! One line of `/proc/PID/mountinfo`, as proc_pid_mountinfo(5) describes it.

use std::borrow::Cow;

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

/// Paths are bytes, which need not be UTF-8.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mount<'a> {
    pub device: Device,
    /// The folder of the file system that is mounted: `/` unless this is a bind.
    pub root: Cow<'a, [u8]>,
    pub point: Cow<'a, [u8]>,
    /// Whether unmounts elsewhere reach it.
    pub propagates: bool,
    pub fs_type: &'a str,
    pub source: Cow<'a, [u8]>,
    options: &'a [u8],
}

impl<'a> Mount<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        // The source can be empty, so only single spaces separate.
        let mut fields = line.split(|byte| *byte == b' ');
        let (major, minor) = str::from_utf8(fields.nth(2)?).ok()?.split_once(':')?;
        let (root, point) = (unescape(fields.next()?), unescape(fields.next()?));
        let tags = fields.by_ref().skip(1).take_while(|field| *field != b"-");
        let propagates = tags.filter(|tag| tag.starts_with(b"shared:") || tag.starts_with(b"master:")).count() > 0;
        Some(Self {
            device: Device { major: major.parse().ok()?, minor: minor.parse().ok()? },
            root,
            point,
            propagates,
            fs_type: str::from_utf8(fields.next()?).ok()?,
            source: unescape(fields.next()?),
            options: fields.next().unwrap_or_default(),
        })
    }

    /// The mount point as text.
    pub fn path(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.point)
    }

    /// The value of a superblock option; empty for a flag.
    pub fn option(&self, name: &str) -> Option<&'a str> {
        let options = self.options.split(|byte| *byte == b',').filter_map(|option| str::from_utf8(option).ok());
        let mut pairs = options.map(|option| option.split_once('=').unwrap_or((option, "")));
        pairs.find_map(|(key, value)| (key == name).then_some(value))
    }

    pub fn is_fuse(&self) -> bool {
        matches!(self.fs_type.split('.').next(), Some("fuse" | "fuseblk"))
    }

    /// Whether even a `stat` of it can block for ever.
    pub fn is_remote(&self) -> bool {
        self.is_fuse() || REMOTE_TYPES.contains(&self.fs_type)
    }
}

/// Decodes the kernel's `\ooo` escapes.
fn unescape(field: &[u8]) -> Cow<'_, [u8]> {
    if !field.contains(&b'\\') {
        return field.into();
    }
    let (mut decoded, mut rest) = (Vec::with_capacity(field.len()), field);
    loop {
        let (byte, tail) = match rest {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', tail @ ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), tail)
            }
            [byte, tail @ ..] => (*byte, tail),
            [] => return decoded.into(),
        };
        decoded.push(byte);
        rest = tail;
    }
}
