//! The kubelet's eviction thresholds for one file system, and how long it has until each is met.

use nodewise_host_rules::{Host, node_storage::sum};
use nodewise_model::{Quantity, node_layout::kubelet_version};
use nodewise_proto::v1::{Disk, EvictionThreshold, disk_share::Kind};

use super::{HOUR, Watched, shares::Folder};

/// A folder's growth may have lasted for only a minute, so it predicts no further than this many seconds.
const RECENT_GROWTH_HORIZON: u64 = 600;

/// The one that is met first comes first. The kubelet ignores `containerfs` settings, and copies those of the file
/// system that holds the writable layers.
pub(super) fn of(host: &Host, watched: &Watched, folders: &[Folder]) -> Vec<EvictionThreshold> {
    let kubelet = host.kubelet;
    let minor = kubelet_version(kubelet, host.context).map_or(u64::MAX, |version| version.minor.into());
    let hard = kubelet.eviction_hard.iter().map(|setting| (setting, None));
    let hard =
        hard.filter(|((signal, _), _)| kubelet.eviction_default_since.get(*signal).is_none_or(|since| minor >= *since));
    let soft = kubelet.eviction_soft.iter().map(|setting| (setting, kubelet.eviction_soft_grace_period.get(setting.0)));
    let applies = |signal: &str| {
        watched.is_node_fs && signal.starts_with("nodefs.") || watched.is_image_fs && signal.starts_with("imagefs.")
    };
    // `parseThresholdStatement` ignores these two.
    let settings = hard
        .chain(soft)
        .filter(|((signal, setting), _)| applies(signal) && !["0%", "100%"].contains(&setting.as_str()));
    let mut judged: Vec<(f64, EvictionThreshold)> = Vec::new();
    for ((signal, setting), grace_period) in settings {
        let (signal, setting, grace_period) =
            (signal.clone(), setting.clone(), grace_period.cloned().unwrap_or_default());
        let threshold = EvictionThreshold { signal, setting, grace_period, ..EvictionThreshold::default() };
        match &watched.disk {
            Some(disk) => judged.extend(judge(threshold, disk, folders)),
            None => judged.push((f64::from(threshold.counts_inodes()), threshold)),
        }
    }
    let urgency = |at: &EvictionThreshold| (at.is_met != Some(true), at.seconds_left.unwrap_or(u64::MAX));
    judged
        .sort_by(|(room, one), (other_room, other)| urgency(one).cmp(&urgency(other)).then(room.total_cmp(other_room)));
    judged.into_iter().map(|(_, threshold)| threshold).collect()
}

/// Also gives the share of the file system that is free above the threshold. `None` if the threshold cannot apply, as
/// one on inodes does not where the file system has no fixed number of them.
fn judge(threshold: EvictionThreshold, disk: &Disk, folders: &[Folder]) -> Option<(f64, EvictionThreshold)> {
    let (capacity, free) = if threshold.counts_inodes() {
        (disk.inodes, disk.free_inodes)
    } else {
        (disk.capacity_bytes, disk.available_bytes)
    };
    let minimum = match threshold.setting.strip_suffix('%') {
        _ if capacity == 0 => return None,
        Some(percent) => (capacity as f64 * percent.parse::<f64>().ok()? / 100.0) as u64,
        None => threshold.setting.parse::<Quantity>().ok()?.units().try_into().ok()?,
    };
    let (room, is_met) = (free.saturating_sub(minimum), free < minimum);
    let seconds_left = match threshold.counts_inodes() {
        _ if is_met => None,
        true => room.saturating_mul(HOUR).checked_div(disk.growth_inodes_per_hour),
        false => {
            let soon = room.checked_div(recent_growth(folders, room)).filter(|left| *left <= RECENT_GROWTH_HORIZON);
            soon.into_iter().chain(room.checked_div(disk.growth_bytes_per_second)).min()
        }
    };
    let judged = EvictionThreshold { minimum_free: Some(minimum), is_met: Some(is_met), seconds_left, ..threshold };
    Some(((free as f64 - minimum as f64) / capacity as f64, judged))
}

/// The growth of the folders that could take this much more. A pull ends, logs are rotated, and a pod that meets its own
/// limit first is evicted for that.
fn recent_growth(folders: &[Folder], room: u64) -> u64 {
    let unbounded = folders.iter().filter(|Folder { share, limit }| {
        !matches!(share.kind(), Kind::Images | Kind::Logs)
            && limit.is_none_or(|limit| limit.saturating_sub(share.used_bytes) >= room)
    });
    sum(unbounded.map(|folder| folder.share.growth_bytes_per_second))
}
