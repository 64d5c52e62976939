//! Recognizes the files that a kubelet reads, and reads them as it would.

use std::path::Path;

use nodewise_dump::{
    Error,
    manifests::{Document, File},
};
use nodewise_proto::v1::{Kubelet, Observation};

pub(super) const KUBELET_KIND: &str = "KubeletConfiguration";
/// A kubelet takes every file in a folder that ends like one of these for a static pod.
const KUBELET_FOLDERS: [&str; 3] = ["etc/kubernetes/manifests", "etc/kubelet.d", "agent/pod-manifests"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum FileType {
    /// Objects for the API server
    Objects,
    /// Files for a kubelet's manifest folder
    StaticPod,
    /// A KubeletConfiguration, or a drop-in for one
    KubeletConfig,
}

impl FileType {
    pub fn of_path(path: &Path) -> Option<Self> {
        let folder = std::path::absolute(path).ok()?.parent()?.to_owned();
        let is_file = path.is_file() && KUBELET_FOLDERS.iter().any(|ending| folder.ends_with(ending));
        is_file.then_some(Self::StaticPod)
    }

    /// Nothing in a static pod says that it is one. So a Pod counts if it is alone in its file, Helm did not render it,
    /// and either its folder's name or its own fields mark it as part of a node.
    pub fn of_contents(file: &File, documents: &[Result<Document, Error>]) -> Self {
        let [Ok(document)] = documents else { return Self::Objects };
        let folder = Path::new(&file.name).parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let is_of_node = folder.to_lowercase().contains("static")
            || document.text_at("/spec/priorityClassName").starts_with("system-")
            || document.text_at("/metadata/labels/tier") == "control-plane"
            || (document.text_at("/metadata/namespace") == "kube-system"
                && document.value["spec"]["hostNetwork"] == true);
        match document.text_at("/kind") {
            KUBELET_KIND => Self::KubeletConfig,
            "Pod" if is_of_node && document.source.is_empty() => Self::StaticPod,
            _ => Self::Objects,
        }
    }
}

pub(super) fn static_pods(files: &[File]) -> Observation {
    let files = files.iter().map(|file| (file.name.as_str(), &file.bytes[..]));
    // Rules make light of a wrong priority where graceful shutdown is known to be off.
    let kubelet = Kubelet { config_problem: "the kubelet's configuration is not known".into(), ..Kubelet::default() };
    let static_pods = Some(nodewise_host::static_pods::from_files(files.collect()));
    Observation { kubelet: Some(kubelet), static_pods, ..Observation::default() }
}

pub(super) fn kubelet_config(name: &str, text: &[u8]) -> Observation {
    let kubelet =
        Kubelet { next_start: Some(nodewise_host::kubelet::next_start_with(name, text)), ..Kubelet::default() };
    Observation { kubelet: Some(kubelet), ..Observation::default() }
}
