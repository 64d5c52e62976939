//! The files that a kubelet reads from its static pod path, and what it makes of each.
//!
//! It follows the kubelet's `pkg/kubelet/config/file.go`: every name that does not start with a dot is read, in byte
//! order, folders are not entered, and of two valid files for one pod the later wins.

mod files;
mod flag_paths;
mod manifest;
mod names;
mod references;
#[cfg(test)]
mod tests;
mod types;
mod uid;
mod validation;

use std::{
    collections::{BTreeMap, HashSet},
    ffi::OsString,
    io,
    path::{Path, PathBuf},
};

use nodewise_model::node_layout::kubelet_version;
use nodewise_proto::v1::{Kubelet, Manifest, NodeContext, StaticPods};

use self::{files::ManifestFiles, manifest::Reader};
use crate::HostRoot;

pub use self::files::BEING_WRITTEN;

/// Bounds the time of a scan and the size of a report. No node runs nearly this many static pods.
const MAX_FILES: usize = 128;

/// A manifest that is checked before it is copied into the kubelet's folder.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The name that it would have in the manifest folder.
    pub name: OsString,
    /// Where it is now, on this machine.
    pub source: PathBuf,
}

impl Candidate {
    /// Where it would be on the node.
    fn path(&self, root: &HostRoot, kubelet: &Kubelet) -> PathBuf {
        let path = Path::new(&kubelet.static_pod_path);
        if is_single_file(root, path) { path.into() } else { path.join(&self.name) }
    }
}

/// Reads the kubelet's manifests. With a candidate, they are read as if it had been copied into place.
pub fn read(
    root: &HostRoot,
    kubelet: &Kubelet,
    node: &str,
    context: Option<&NodeContext>,
    candidate: Option<&Candidate>,
) -> StaticPods {
    if kubelet.static_pod_path.is_empty() {
        return StaticPods::default();
    }
    let (paths, problem) = list(root, kubelet, context);
    // Keyed by bytes, which is the kubelet's order.
    let mut sources: BTreeMap<OsString, _> = paths.into_iter().map(|path| (path.into(), None)).collect();
    sources.extend(candidate.map(|new| (new.path(root, kubelet).into(), Some(new.source.as_path()))));

    let reader = Reader { root, kubelet, node: node.to_lowercase(), version: kubelet_version(kubelet, context) };
    let mut files = ManifestFiles::new(&reader);
    let mut manifests: Vec<_> =
        sources.iter().filter_map(|(path, source)| files.read(path.as_ref(), *source)).collect();
    mark_in_effect(&mut manifests);
    uid::fill(root, kubelet, context, &mut manifests);
    StaticPods { manifests, problem: problem.unwrap_or_default() }
}

/// What a kubelet makes of these files, each with its path, if they are all that its folder holds. No node is read.
pub fn from_files(mut files: Vec<(&str, &[u8])>) -> StaticPods {
    files.sort();
    // No path exists below this one.
    let root = HostRoot::new("/dev/null");
    let reader = Reader { root: &root, kubelet: &Kubelet::default(), node: "node".into(), version: None };
    let mut manifests: Vec<_> =
        files.into_iter().map(|(path, bytes)| Manifest { path: path.into(), ..reader.manifest(bytes) }).collect();
    mark_in_effect(&mut manifests);
    StaticPods { manifests, problem: String::new() }
}

/// The paths to read, and the reason if some may be missing.
fn list(root: &HostRoot, kubelet: &Kubelet, context: Option<&NodeContext>) -> (Vec<PathBuf>, Option<String>) {
    let path = &kubelet.static_pod_path;
    let assumed =
        kubelet.static_pod_path_assumed.then(|| format!("only {path} was read, as {}", kubelet.config_problem));
    if is_single_file(root, path.as_ref()) {
        return (vec![path.into()], assumed);
    }
    match root.list(path) {
        Ok(mut names) => {
            names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
            let too_many = (names.len() > MAX_FILES).then(|| {
                format!("only the first {MAX_FILES} files in {path} were read: move out those that are not manifests")
            });
            (names.iter().take(MAX_FILES).map(|name| Path::new(path).join(name)).collect(), too_many.or(assumed))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let has_mirrors = context.is_some_and(|context| context.pods.iter().any(|pod| pod.mirror));
            let left_out = has_mirrors && !root.is_live() && !kubelet.has_static_pod_url;
            let problem = left_out.then(|| format!("the node has static pods, but the copy lacks {path}: copy it too"));
            (Vec::new(), problem.or(assumed))
        }
        Err(error) => (Vec::new(), Some(format!("cannot list {path}: {error}. {}", files::advice(&error)))),
    }
}

fn is_single_file(root: &HostRoot, path: &Path) -> bool {
    root.metadata(path).is_ok_and(|entry| !entry.is_dir())
}

fn mark_in_effect(manifests: &mut [Manifest]) {
    let mut taken = HashSet::new();
    for manifest in manifests.iter_mut().rev().filter(|manifest| !manifest.refused_for_references) {
        manifest.in_effect =
            manifest.pod.as_ref().is_some_and(|pod| taken.insert((pod.namespace.clone(), pod.name.clone())));
    }
}
