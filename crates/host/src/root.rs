//! A node's root file system, seen from outside.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, Read},
    path::{Component, Path, PathBuf},
};

#[cfg(target_os = "linux")]
use nix::sys::statfs::{PROC_SUPER_MAGIC, statfs};

/// The limit for reading a unit, an environment file or a configuration file. No real one comes near it.
pub(crate) const MAX_CONFIG_BYTES: u64 = 1 << 20;
/// The kernel's `MAXSYMLINKS`.
const MAX_SYMLINKS: usize = 40;

/// A node's root folder. Its methods take paths as the node spells them, and no symlink leads out of the root.
#[derive(Clone, Debug)]
pub struct HostRoot {
    path: PathBuf,
    live: bool,
}

impl HostRoot {
    /// The root is a live node if its `proc/` is a mounted procfs, and otherwise a copy.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        #[cfg(target_os = "linux")]
        let live = statfs(&path.join("proc")).is_ok_and(|proc| proc.filesystem_type() == PROC_SUPER_MAGIC);
        #[cfg(not(target_os = "linux"))]
        let live = false;
        Self { path, live }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_live(&self) -> bool {
        self.live
    }

    /// The path on this machine for a path on the node, with every symlink resolved as the node would.
    pub fn resolve(&self, path: impl AsRef<Path>) -> io::Result<PathBuf> {
        Ok(self.path.join(self.walk(path.as_ref(), None)?))
    }

    /// The node's own name for a path, without symlinks, as its mount table has it.
    pub fn canonical(&self, path: impl AsRef<Path>) -> io::Result<PathBuf> {
        Ok(Path::new("/").join(self.walk(path.as_ref(), None)?))
    }

    /// As [`HostRoot::canonical`], but fails before it touches a path for which `may_touch` is false.
    pub(crate) fn canonical_if(&self, path: &Path, may_touch: &dyn Fn(&Path) -> bool) -> io::Result<PathBuf> {
        Ok(Path::new("/").join(self.walk(path, Some(may_touch))?))
    }

    /// The metadata of a path, following symlinks.
    pub fn metadata(&self, path: impl AsRef<Path>) -> io::Result<fs::Metadata> {
        fs::metadata(self.resolve(path)?)
    }

    /// The metadata of a path, without following a symlink at its end.
    pub fn link_metadata(&self, path: impl AsRef<Path>) -> io::Result<fs::Metadata> {
        match (path.as_ref().parent(), path.as_ref().file_name()) {
            (Some(folder), Some(name)) => fs::symlink_metadata(self.resolve(folder)?.join(name)),
            _ => self.metadata(path),
        }
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.resolve(path).is_ok()
    }

    /// A regular file of at most `limit` bytes. Anything else is refused unopened, since a FIFO would block.
    pub fn read(&self, path: impl AsRef<Path>, limit: u64) -> io::Result<Vec<u8>> {
        let path = self.resolve(path)?;
        let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, format!("larger than {limit} bytes"));
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
        }
        if metadata.len() > limit {
            return Err(too_large());
        }
        // Files in /proc give their size as zero.
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        File::open(path)?.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
    }

    /// As [`HostRoot::read`], decoded by its byte-order mark or else as UTF-8.
    pub fn read_text(&self, path: impl AsRef<Path>, limit: u64) -> io::Result<String> {
        Ok(encoding_rs::UTF_8.decode(&self.read(path, limit)?).0.into_owned())
    }

    /// The names in a folder, in byte order.
    pub fn list(&self, path: impl AsRef<Path>) -> io::Result<Vec<OsString>> {
        let entries = fs::read_dir(self.resolve(path)?)?;
        let mut names = entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
        names.sort();
        Ok(names)
    }

    fn walk(&self, path: &Path, may_touch: Option<&dyn Fn(&Path) -> bool>) -> io::Result<PathBuf> {
        let mut walked = PathBuf::new();
        self.walk_from(&mut walked, path, may_touch, &mut 0)?;
        Ok(walked)
    }

    fn walk_from(
        &self,
        walked: &mut PathBuf,
        path: &Path,
        may_touch: Option<&dyn Fn(&Path) -> bool>,
        symlinks: &mut usize,
    ) -> io::Result<()> {
        for component in path.components() {
            match component {
                Component::Prefix(_) | Component::RootDir => walked.clear(),
                Component::CurDir => {}
                Component::ParentDir => drop(walked.pop()),
                Component::Normal(name) => {
                    walked.push(name);
                    if may_touch.is_some_and(|may_touch| !may_touch(&Path::new("/").join(&walked))) {
                        return Err(io::ErrorKind::PermissionDenied.into());
                    }
                    let here = self.path.join(&walked);
                    if fs::symlink_metadata(&here)?.is_symlink() {
                        if *symlinks == MAX_SYMLINKS {
                            return Err(io::Error::other("too many levels of symbolic links"));
                        }
                        *symlinks += 1;
                        walked.pop();
                        self.walk_from(walked, &fs::read_link(here)?, may_touch, symlinks)?;
                    }
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Tree;

    #[test]
    fn no_symlink_or_parent_leads_out_of_the_root() {
        let (tree, outside) = (Tree::new(), Tree::new());
        outside.write("/secret", "outside");
        tree.write("/etc/hostname", "inside");
        tree.link("/absolute", "/etc");
        tree.link("/deep/relative", &format!("{}etc/hostname", "../".repeat(30)));
        tree.link("/escape", outside.path("/secret").to_str().unwrap());

        for path in ["/absolute/hostname", "/deep/relative", "/../../etc/hostname", "absolute/../etc/./hostname"] {
            assert_eq!(tree.root.read_text(path, 64).unwrap(), "inside", "{path}");
            assert_eq!(tree.root.canonical(path).unwrap(), Path::new("/etc/hostname"));
        }
        assert_eq!(tree.root.read("/escape", 64).unwrap_err().kind(), io::ErrorKind::NotFound);
        assert!(tree.root.link_metadata("/escape").unwrap().is_symlink());
    }

    #[test]
    fn a_symlink_loop_is_an_error() {
        let tree = Tree::new();
        tree.link("/a", "b");
        tree.link("/b", "/a/a");
        assert_eq!(tree.root.resolve("/a").unwrap_err().to_string(), "too many levels of symbolic links");
    }

    #[test]
    fn only_regular_files_within_the_limit_are_read() {
        let tree = Tree::new();
        tree.write("/four", "1234");
        assert_eq!(tree.root.read("/four", 4).unwrap(), b"1234");
        assert_eq!(tree.root.read("/four", 3).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
        assert_eq!(tree.root.read("/var", 4).unwrap_err().kind(), io::ErrorKind::InvalidInput);
    }

    #[test]
    fn a_copy_of_proc_is_not_live() {
        let tree = Tree::new();
        tree.write("/proc/1/comm", "systemd\n");
        assert!(!tree.root.is_live());
    }
}
