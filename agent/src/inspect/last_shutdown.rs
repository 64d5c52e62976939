//! The node's last shutdown: as its agent recorded it, or else from the journal.

use std::path::Path;

use nodewise_host::journal;
use nodewise_host_rules::shutdown::verdict::judge;
use nodewise_proto::{
    Verdict,
    v1::{Kubelet, ShutdownRecord, ShutdownVerification},
};

use super::target::Target;
use crate::{node, witness};

pub fn verify(target: &Target, state_dir: &Path, kubelet: Option<&Kubelet>) -> ShutdownVerification {
    let current_boot_id = node::boot_id(&target.root);
    let by_journal = journal::last_shutdown(&target.root, &target.name, kubelet);
    let is_last = |saved: &ShutdownRecord| match &by_journal {
        Ok(last) => saved.boot_id == last.boot_id && is_same_end(saved, last),
        Err(_) => saved.next_boot_id == current_boot_id,
    };
    let mut saved = witness::saved_records(state_dir).into_iter().rev();
    let saved = saved.find(|saved| saved.node == target.name && !saved.next_boot_id.is_empty() && is_last(saved));
    let verification = match saved.map_or(by_journal, Ok) {
        Ok(record) => judge(&record).0,
        Err(problem) => ShutdownVerification {
            verdict: Verdict::Unknown.as_str().into(),
            summary: format!("No agent recorded it, and {problem}."),
            ..ShutdownVerification::default()
        },
    };
    ShutdownVerification { node: target.name.clone(), current_boot_id, ..verification }
}

/// One boot can have several soft reboots before its real end.
fn is_same_end(saved: &ShutdownRecord, last: &ShutdownRecord) -> bool {
    let end = |record: &ShutdownRecord| record.journal.as_ref().and_then(|journal| journal.end_time);
    !saved.soft_reboot && !last.soft_reboot || end(saved) == end(last)
}
