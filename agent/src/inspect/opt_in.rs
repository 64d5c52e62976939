//! The storage checks that are made only when asked for, and only on a running node.

use std::{
    thread,
    time::{Duration, Instant},
};

use nodewise_host::storage::{Survey, deleted_files};
use nodewise_proto::v1::Observation;

use super::Target;
use crate::storage_scan::Prober;

/// Each hung mount takes ten seconds. Those not reached by then are listed as not checked.
const LONGEST_PROBING: Duration = Duration::from_secs(45);

pub(super) fn add(target: &Target, observation: &mut Observation) {
    let Target { root, context, storage: asked, .. } = target;
    let Observation { live: true, kubelet: Some(kubelet), storage: Some(storage), .. } = observation else { return };
    if asked.deleted_files {
        storage.deleted_files = Some(deleted_files(root, kubelet));
    }
    if let Some(mounts) = storage.mounts.as_mut().filter(|_| asked.probe_mounts) {
        let watched = Survey::take(root, kubelet, context.as_ref()).watched;
        let (all, deadline) = (Vec::from_iter(&watched), Instant::now() + LONGEST_PROBING);
        let mut prober = Prober::default();
        while let Some(next) = prober.advance(root, &all, Instant::now()).filter(|next| *next < deadline) {
            thread::sleep(next.saturating_duration_since(Instant::now()));
        }
        prober.report(&watched, mounts);
    }
}
