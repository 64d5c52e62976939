//! A folder that is measured by a walk, and where its figures go in the report.

use std::path::PathBuf;

use nodewise_proto::v1::{EmptyDir, NodeStorage, Usage};

use super::walk::{self, Budget, Gap, Nested};

/// Smaller logs are left out of `NodeStorage::log_bytes`.
const MIN_LISTED_LOG_BYTES: u64 = 1 << 20;

/// A folder that can be measured. It holds no descriptor.
#[derive(Clone, Debug)]
pub struct Folder {
    /// The folder's path on this machine, under the host root.
    pub path: PathBuf,
    /// The pod whose end a walk could hold up. Empty if there is none.
    pub pod_uid: String,
    pub urgency: Urgency,
    pub(super) nested: Vec<Nested>,
    /// The type of a remote file system that is mounted on the folder itself.
    pub(super) covered_by: Option<String>,
    pub(super) slot: Slot,
}

/// How soon a change in a folder must be noticed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// It is an emptyDir, or counts against a limit.
    High,
    /// It matters once the disk runs low.
    Normal,
    /// It holds images or the system's files, and is costly to walk.
    Low,
}

/// A place in the survey's `NodeStorage`. The numbers are indexes into `pods`, their `containers`, and `folders`.
#[derive(Clone, Debug)]
pub(super) enum Slot {
    EmptyDir(Box<EmptyDir>),
    WritableLayer { pod: usize, container: usize },
    Logs { pod: usize, container: usize },
    ConfigVolumes { pod: usize },
    NodeFolder(usize),
}

impl Folder {
    pub(super) fn new(path: PathBuf, slot: Slot, urgency: Urgency) -> Self {
        Self { path, pod_uid: String::new(), urgency, nested: Vec::new(), covered_by: None, slot }
    }

    pub fn is_empty_dir(&self) -> bool {
        matches!(self.slot, Slot::EmptyDir(_))
    }

    /// Measures the folder. `stop` is called about every millisecond. Returns `None` if that says to stop, or if the
    /// folder has gone.
    pub fn measure(&self, stop: &dyn Fn() -> bool) -> Option<Usage> {
        let mut usage = match &self.covered_by {
            Some(fs_type) => walk::Usage { gap: Some(Gap::Covered(fs_type.clone())), ..walk::Usage::default() },
            None => walk::walk(&self.path, &self.nested, Budget::VOLUME, stop)?,
        };
        // The kubelet measures what is in these folders, and not the folders themselves.
        if matches!(self.slot, Slot::Logs { .. } | Slot::ConfigVolumes { .. }) {
            usage.bytes -= usage.top_bytes;
            usage.inodes = usage.inodes.saturating_sub(1);
        }
        let problem = usage.gap.map(|gap| gap.to_string()).unwrap_or_default();
        Some(Usage { used_bytes: usage.bytes, inodes: usage.inodes, problem, ..Usage::default() })
    }

    /// Enters the folder's figures into a copy of the `storage` of the survey that found it.
    pub fn record(&self, usage: Usage, storage: &mut NodeStorage) {
        match self.slot {
            Slot::EmptyDir(ref named) => storage.empty_dirs.push(EmptyDir {
                used_bytes: usage.used_bytes,
                inodes: usage.inodes,
                growth_bytes_per_second: usage.growth_bytes_per_second,
                measured_time: usage.measured_time,
                interval_seconds: usage.interval_seconds,
                partial: !usage.problem.is_empty(),
                problem: usage.problem,
                ..(**named).clone()
            }),
            Slot::WritableLayer { pod, container } => {
                storage.pods[pod].containers[container].writable_layer = Some(usage);
            }
            Slot::Logs { pod, container } => {
                let pod = &mut storage.pods[pod];
                pod.containers[container].logs = Some(usage);
                let logs = pod.containers.iter().filter_map(|container| container.logs.as_ref());
                let total = logs.map(|logs| logs.used_bytes).fold(0, u64::saturating_add);
                if total >= MIN_LISTED_LOG_BYTES {
                    storage.log_bytes.insert(pod.pod_uid.clone(), total);
                }
            }
            Slot::ConfigVolumes { pod } => {
                let total = storage.pods[pod].config_volumes.take().unwrap_or_default();
                let used_bytes = total.used_bytes.saturating_add(usage.used_bytes);
                storage.pods[pod].config_volumes =
                    Some(Usage { used_bytes, inodes: total.inodes + usage.inodes, ..usage });
            }
            Slot::NodeFolder(index) => storage.folders[index].usage = Some(usage),
        }
    }
}
