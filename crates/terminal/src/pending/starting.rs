//! Pods that have a node and have not started.

use nodewise_model::units;
use nodewise_proto::v1::StartingPod;

use super::{WAITS_FOR_VOLUME, group_by};
use crate::{Screen, Tone};

pub(super) fn group_alike(pods: &[StartingPod]) -> Vec<Vec<&StartingPod>> {
    group_by(pods, |pod| (pod.workload.as_ref().map(ToString::to_string), &pod.cause))
}

impl Screen {
    /// `pods` are alike, and there is at least one.
    pub(super) fn starting_pods(&mut self, pods: &[&StartingPod], is_detailed: bool) {
        let pod = pods[0];
        let verdict = match pod.waits_for_volume {
            Some(true) => Tone::Bad.on(WAITS_FOR_VOLUME),
            _ => Tone::Warn.on("NOT STARTED"),
        };
        let names: Vec<String> = pods.iter().map(|pod| pod.name.clone()).collect();
        self.pod_heading(verdict, &pod.namespace, &names, pod.workload.as_ref());
        let since = pod.since.map(|since| format!(", since {}", Self::time(Some(since)))).unwrap_or_default();
        self.paragraph("  Node:     ", format!("{}{since}", pod.node));
        self.paragraph("  Cause:    ", &pod.cause);
        if is_detailed {
            self.pending_part("Volumes", &pod.volumes, pod.volumes.len() as u32, Self::pending_volume);
            self.pod_events(&pod.events);
        } else {
            self.first_volume_error(&pod.volumes);
        }
    }

    pub(super) fn starting_total(&mut self, pods: &[StartingPod]) {
        if pods.is_empty() {
            return;
        }
        let for_volumes = pods.iter().filter(|pod| pod.waits_for_volume == Some(true)).count();
        let count = units::count(pods.len(), "pod");
        self.line([Tone::Strong.on(format!("{count} on a node and not started, {for_volumes} waiting for a volume."))]);
        if for_volumes > 0 {
            self.line([Tone::Dim.on("Once a wait is overdue, nodewise findings has the fix.")]);
        }
    }
}
