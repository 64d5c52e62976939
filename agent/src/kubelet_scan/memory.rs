//! Keeps the shutdown settings that the running kubelet read, for an agent that starts after they were edited.

use std::{fs, io, path::Path};

use nodewise_proto::v1::Kubelet;
use prost::Message;

/// The version in the name is that of the format.
const FILE: &str = "kubelet.v1.pb";

/// Saves a kubelet's settings if they are confirmed. Otherwise it takes those saved for the same process, if any were.
pub fn save_or_recall(state_dir: &Path, found: Kubelet) -> Kubelet {
    let path = state_dir.join(FILE);
    if found.shutdown_settings_confirmed {
        let process = Kubelet { pid: found.pid, start_time: found.start_time, ..Kubelet::default() };
        if let Err(error) = save(&path, &with_settings_of(found.clone(), process)) {
            tracing::warn!(%error, "cannot save the kubelet's shutdown settings: check the state folder");
        }
        return found;
    }
    let saved = fs::read(path).ok().and_then(|bytes| Kubelet::decode(bytes.as_slice()).ok());
    match saved
        .filter(|saved| saved.start_time.is_some() && (saved.pid, saved.start_time) == (found.pid, found.start_time))
    {
        Some(saved) => with_settings_of(saved, found),
        None => found,
    }
}

fn with_settings_of(source: Kubelet, kubelet: Kubelet) -> Kubelet {
    Kubelet {
        shutdown_grace_period_millis: source.shutdown_grace_period_millis,
        shutdown_grace_period_critical_pods_millis: source.shutdown_grace_period_critical_pods_millis,
        shutdown_grace_period_by_pod_priority: source.shutdown_grace_period_by_pod_priority,
        feature_gates: source.feature_gates,
        shutdown_settings_confirmed: true,
        ..kubelet
    }
}

/// It need not reach the disk, since the process that it is about does not outlive a power cut either.
fn save(path: &Path, kubelet: &Kubelet) -> io::Result<()> {
    let draft = path.with_extension("draft");
    fs::write(&draft, kubelet.encode_to_vec())?;
    fs::rename(draft, path)
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use nodewise_proto::time;

    use super::*;

    fn kubelet(started: i64, grace_millis: i64, is_confirmed: bool) -> Kubelet {
        Kubelet {
            pid: Some(7),
            start_time: Some(time::to_proto(Timestamp::from_second(started).unwrap())),
            shutdown_grace_period_millis: grace_millis,
            shutdown_settings_confirmed: is_confirmed,
            ..Kubelet::default()
        }
    }

    #[test]
    fn settings_are_recalled_only_for_the_process_that_read_them() {
        let folder = tempfile::tempdir().unwrap();
        save_or_recall(folder.path(), kubelet(5, 30_000, true));
        assert_eq!(save_or_recall(folder.path(), kubelet(5, 90_000, false)), kubelet(5, 30_000, true));
        assert_eq!(save_or_recall(folder.path(), kubelet(6, 90_000, false)), kubelet(6, 90_000, false));
    }

    /// These bytes are never written again: every later release must read them.
    #[test]
    fn settings_of_format_1_open() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("kubelet.v1.pb"), b"\x08\x07\x38\xe8\x07\x9a\x01\x02\x08\x05").unwrap();
        assert_eq!(save_or_recall(folder.path(), kubelet(5, 0, false)), kubelet(5, 1000, true));
    }
}
