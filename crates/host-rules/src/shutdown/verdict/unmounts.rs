//! Checks that each volume was unmounted while that was still possible.

use nodewise_proto::{
    time::from_proto,
    v1::{VolumeUnmount, WatchedMount, WatchedPod},
};

use super::{
    check_result::{CheckResult, Fault, RecordGap, Violation},
    timeline::{ObservedPod, Timeline},
};

pub fn check(timeline: &mut Timeline) -> CheckResult {
    let mut result = CheckResult::default();
    for mount in timeline.record.mounts.iter().filter(|mount| mount.unmount_time.is_none()) {
        let user = timeline.pods.iter().find(|(_, pod)| is_mount_of(mount, pod.watched));
        let volume = match user {
            Some((_, pod)) if pod.staged.is_some_and(|staged| staged.is_nodewise()) => continue,
            Some((name, _)) => format!("volume {} of {name}", mount.volume),
            None => mount.path.clone(),
        };
        match why_left(timeline, mount, user) {
            Some(why) => {
                let evidence = format!("{volume} was left mounted: {why}");
                result.violations.push(Violation { fault: Fault::LeftMounted(mount.driver.clone()), evidence });
                timeline.left_mounted.push(&mount.path);
            }
            None => result.gaps.push(RecordGap::StillMounted { volume }),
        }
    }
    result
}

/// Why a volume that was still mounted at the end of the watch could no longer be unmounted. `None` if it still could.
fn why_left(timeline: &Timeline, mount: &WatchedMount, user: Option<(&String, &ObservedPod)>) -> Option<String> {
    let volumes = timeline.plan.volumes.iter().filter(|volume| match user {
        Some((name, _)) => volume.pod == *name && volume.name == mount.volume,
        None => !mount.driver.is_empty() && volume.driver == mount.driver,
    });
    let exits =
        volumes.flat_map(|volume| &volume.needs).filter_map(|name| Some((timeline.pods.get(name)?.exit?, name)));
    if let Some((exit, name)) = exits.min() {
        return Some(format!("it needs {name}, which exited at {}", timeline.offset(exit)));
    }
    let time_up = user.and_then(|(_, pod)| pod.staged).map(|staged| timeline.time_up(staged.stage));
    if let Some(time_up) = time_up.filter(|time_up| *time_up <= timeline.watched_until) {
        return Some(format!("its stage's time was up at {}", timeline.offset(time_up)));
    }
    let none_left = timeline.record.pods_problem.is_empty() && timeline.pods.values().all(|pod| pod.exit.is_some());
    (none_left && !mount.driver.is_empty()).then(|| "no pod was left to unmount it".into())
}

fn is_mount_of(mount: &WatchedMount, pod: &WatchedPod) -> bool {
    !mount.pod_uid.is_empty() && mount.pod_uid == pod.uid
}

/// The record's mounts in the order in which they were unmounted, followed by those that never were.
pub fn listed(timeline: &Timeline) -> Vec<VolumeUnmount> {
    let record = timeline.record;
    let unmounts = record.mounts.iter().map(|mount| {
        let user = record.pods.iter().find(|pod| is_mount_of(mount, pod));
        VolumeUnmount {
            volume: mount.volume.clone(),
            pod: user.map(|pod| format!("{}/{}", pod.namespace, pod.name)).unwrap_or_default(),
            path: mount.path.clone(),
            time: mount.unmount_time,
            left_mounted: mount.unmount_time.is_none() && timeline.left_mounted.contains(&mount.path.as_str()),
            late: false,
        }
    });
    let mut unmounts: Vec<VolumeUnmount> = unmounts.collect();
    unmounts.sort_by_key(|unmount| (unmount.time.is_none(), from_proto(unmount.time)));
    unmounts
}
