//! Words for what fills a disk, the same in findings and tables.

use crate::v1::{DiskShare, EvictionThreshold, disk_share::Kind};

impl EvictionThreshold {
    pub fn counts_inodes(&self) -> bool {
        self.signal.ends_with(".inodesFree")
    }

    /// `nodefs.available<10%`, with `for 2m` after a soft one.
    pub fn label(&self) -> String {
        let Self { signal, setting, grace_period, .. } = self;
        if grace_period.is_empty() {
            format!("{signal}<{setting}")
        } else {
            format!("{signal}<{setting} for {grace_period}")
        }
    }
}

impl DiskShare {
    /// Names the single folder, or else the kind that this is the total of.
    pub fn label(&self) -> String {
        let Self { namespace, pod, name, path, .. } = self;
        let pod = if namespace.is_empty() { format!("pod {pod}") } else { format!("pod {namespace}/{pod}") };
        match self.kind() {
            kind if self.pod.is_empty() && path.is_empty() => total_label(kind).into(),
            Kind::EmptyDir => format!("emptyDir {name} of {pod}"),
            Kind::WritableLayer => format!("the writable layer of {name} in {pod}"),
            Kind::Logs if !name.is_empty() => format!("the logs of {name} in {pod}"),
            Kind::HostPath if !name.is_empty() => format!("hostPath {path} of {pod}"),
            Kind::LocalVolume if !name.is_empty() => format!("claim {namespace}/{name} at {path}"),
            Kind::LocalVolume => format!("local volume {path}"),
            Kind::Images => format!("images in {path}"),
            kind if path.is_empty() => format!("{} of {pod}", total_label(kind)),
            _ => path.clone(),
        }
    }
}

fn total_label(kind: Kind) -> &'static str {
    match kind {
        Kind::EmptyDir => "emptyDirs",
        Kind::WritableLayer => "writable layers",
        Kind::Logs => "container logs",
        Kind::ConfigVolumes => "ConfigMap and gitRepo volumes",
        Kind::Images => "images and stopped containers",
        Kind::HostPath => "hostPaths",
        Kind::LocalVolume => "local volumes",
        Kind::System => "system logs, caches and temporary files",
        Kind::DeletedFiles => "deleted files that are still open",
        Kind::Reserved => "blocks reserved for root",
        Kind::Other | Kind::Unspecified => "the OS and other folders that are not walked",
    }
}
