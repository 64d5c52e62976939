//! What a pod that has a node still waits for, whether or not that is a volume.

use std::fmt;

use nodewise_model::{ContainerStatus, Event, Kind, Pod, Waiting, owner};
use nodewise_placement::claims;
use nodewise_proto::{time, v1::StartingPod};

use super::volumes;
use crate::volumes::{
    node_index::NodeIndex,
    progress::{NodeState, Progress, State, VolumeIndex, is_past_volumes, start_of},
    text,
};

enum Cause<'a> {
    Terminating,
    NodeGone,
    NodeNotReady,
    Volume(&'a Progress<'a>),
    /// The kubelet has written no status for it.
    NotTakenUp,
    /// A container that the kubelet has tried to start, as when its image cannot be pulled.
    Container(&'a str, &'a Waiting),
    InitContainer(&'a str),
    Sandbox(&'a Event),
    /// Its volumes are mounted, and nothing has failed.
    ContainersStarting,
    Unknown,
}

pub(super) fn explain<'a>(nodes: &NodeIndex, index: &VolumeIndex<'a>, pod: &'a Pod) -> StartingPod {
    let (cluster, progress) = (&index.world.cluster, Progress::of_pod(index, pod));
    let cause = Cause::of(index, pod, &progress);
    StartingPod {
        namespace: pod.metadata.namespace.clone(),
        name: pod.metadata.name.clone(),
        workload: Some(owner::workload_of(cluster, pod)),
        node: pod.node_name.to_string(),
        since: start_of(pod).map(time::to_proto),
        cause: text::sentence(cause.to_string()),
        waits_for_volume: (!matches!(cause, Cause::Unknown)).then_some(matches!(cause, Cause::Volume(_))),
        volumes: progress.iter().map(|one| volumes::describe(nodes, one)).collect(),
        events: index.events().about(pod, &claims::of_pod(cluster, pod)),
    }
}

impl<'p> Cause<'p> {
    fn of<'a: 'p>(index: &VolumeIndex<'a>, pod: &'a Pod, progress: &'p [Progress<'a>]) -> Self {
        let status = &pod.status;
        let stuck = progress.iter().filter(|one| one.step().is_some() && !is_past_volumes(pod));
        // A volume with an error or a holder says more than one that is merely not mounted yet.
        let stuck = stuck.min_by_key(|one| (one.error.is_none(), one.step()));
        match (NodeState::of(index.world, &pod.node_name), stuck) {
            _ if pod.is_terminating() => return Self::Terminating,
            (NodeState::Gone, _) => return Self::NodeGone,
            (NodeState::NotReady(_), _) => return Self::NodeNotReady,
            (_, Some(stuck)) => return Self::Volume(stuck),
            _ if status.start_time.is_none() && status.container_statuses.is_empty() => return Self::NotTakenUp,
            _ => {}
        }
        let mut containers = status.init_container_statuses.iter().chain(status.container_statuses.iter());
        let is_unfinished = |one: &&ContainerStatus| {
            let is_sidecar = pod.spec.init_containers.iter().any(|own| own.name == one.name && own.is_sidecar());
            one.state.running.is_some() && !is_sidecar
        };
        let events = index.events().about_object("Pod", &pod.metadata);
        let of_sandbox = events.filter(|event| matches!(&*event.reason, "FailedCreatePodSandBox" | "NetworkNotReady"));
        if let Some((name, waiting)) = containers.find_map(|one| Some((&one.name, one.state.failure_to_start()?))) {
            Self::Container(name, waiting)
        } else if let Some(init) = status.init_container_statuses.iter().find(is_unfinished) {
            Self::InitContainer(&init.name)
        } else if is_past_volumes(pod) {
            Self::ContainersStarting
        } else if let Some(event) = of_sandbox.max_by_key(|event| event.last_time()) {
            Self::Sandbox(event)
        } else if index.world.shows_all(Kind::Event) && progress.iter().all(|one| matches!(one.state, State::Mounted)) {
            // The kubelet reports a failure of any other volume, such as a Secret, for as long as it lasts.
            Self::ContainersStarting
        } else {
            Self::Unknown
        }
    }
}

impl fmt::Display for Cause<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |message: &str| {
            if message.is_empty() { String::new() } else { format!(": {}", message.trim_end_matches('.')) }
        };
        match self {
            Self::Terminating => write!(out, "it is being deleted"),
            Self::NodeGone => write!(out, "its node no longer exists"),
            Self::NodeNotReady => write!(out, "its node is not ready"),
            Self::Volume(progress) => progress.fmt(out),
            Self::NotTakenUp => write!(out, "the node's kubelet has not reported on it yet"),
            Self::Container(name, Waiting { reason, message }) => {
                write!(out, "not a volume: container {name} is in {reason}{}", quoted(message))
            }
            Self::InitContainer(name) => write!(out, "not a volume: init container {name} is still running"),
            Self::Sandbox(event) => {
                write!(out, "not a volume: its sandbox or network cannot be set up{}", quoted(&event.message))
            }
            Self::ContainersStarting => {
                write!(
                    out,
                    "not a volume: nothing has failed, and the kubelet may be pulling images or starting containers"
                )
            }
            Self::Unknown => write!(out, "no error has been seen, and nothing shows whether its volumes are mounted"),
        }
    }
}
