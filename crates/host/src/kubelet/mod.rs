//! Finds a node's kubelet and works out its effective configuration.
//!
//! Its flags come from the first of these that the tree has: its process, its systemd unit, or its distribution's
//! usual paths.

mod config;
mod distribution;
mod drop_ins;
mod embedded;
pub(crate) mod flags;
mod known;
mod launch;
mod next_start;
mod process;
mod service;
#[cfg(test)]
mod tests;
pub(crate) mod unit;

use std::{
    path::PathBuf,
    time::{Duration, SystemTime},
};

use jiff::Timestamp;
use nodewise_model::node_layout::{Distribution, is_generated_drop_in};
use nodewise_proto::{
    time,
    v1::{Kubelet, NextStart},
};

pub(crate) use self::service::runs_kubelet;
use self::{
    distribution::Layout,
    drop_ins::Copies,
    flags::Flags,
    launch::{Launch, UNKNOWN_LAUNCH},
};
use crate::{HostRoot, proc};

/// The user's settings for the kubelet, which override what is found. Paths are as the node spells them.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub config: Option<String>,
    pub config_dir: Option<String>,
    pub root_dir: Option<String>,
    pub static_pod_path: Option<String>,
    pub version: Option<String>,
}

impl Overrides {
    fn flags(&self) -> Flags {
        let named = [
            ("config", &self.config),
            ("config-dir", &self.config_dir),
            ("root-dir", &self.root_dir),
            ("pod-manifest-path", &self.static_pod_path),
        ];
        named.into_iter().filter_map(|(name, value)| Some((name, value.as_deref()?))).collect()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum NoKubelet {
    #[error(
        "no kubelet is running under {0}, and it has no kubelet unit or configuration. If this is a node, start its \
         kubelet or pass --kubelet-config; in a pod, mount the node's / and pass it as --host-root"
    )]
    Live(PathBuf),
    #[error(
        "no kubelet was found: the tree has no kubelet in proc/, no kubelet unit and nothing at the usual paths. It \
         must be a node's root file system, or a copy with at least the kubelet's configuration file"
    )]
    Copy,
}

pub fn find(root: &HostRoot, overrides: &Overrides) -> Result<Kubelet, NoKubelet> {
    Ok(describe(root, &Launch::find(root, process::find(root), overrides)?, overrides))
}

/// A kubelet reads its configuration once, so what was found holds for as long as its process runs. This reads only
/// what is on disk again. `None` if that process has gone.
pub fn refresh(root: &HostRoot, known: &Kubelet, overrides: &Overrides) -> Option<Kubelet> {
    let process = process::read(root, known.pid.filter(|_| is_running(root, known))?)?;
    let next_start = Some(Launch::find(root, Some(process), overrides).ok()?.next_start(root, overrides));
    Some(Kubelet { next_start, changed_config_files: changed_config_files(root, known), ..known.clone() })
}

/// What a kubelet would make of a configuration file, if that were its only one and it had no flags.
pub fn next_start_with(path: &str, contents: &[u8]) -> NextStart {
    next_start::of_lone_file(path, contents)
}

/// Whether the node runs Talos. It needs no kubelet to be running.
pub fn is_talos(root: &HostRoot) -> bool {
    unit::environment_file(root, "/etc/os-release").get("ID").is_some_and(|id| id == "talos")
        || Layout::detect(root, None).distribution == Distribution::Talos
}

fn describe(root: &HostRoot, launch: &Launch, overrides: &Overrides) -> Kubelet {
    let Launch { start, layout, flags, .. } = launch;
    let is_changed = |path: &String| launch.is_changed(root, path);
    let next_start = launch.next_start(root, overrides);

    // k3s makes its copies some seconds after it starts, so until then they are those of the start before.
    let is_as_started = start.is_some() && !next_start.config_files.iter().chain(&flags.files).any(is_changed);
    let copies = if is_as_started { Copies::FromSources } else { Copies::AsMade };
    let mut kubelet = Kubelet {
        pid: launch.process.as_ref().map(|process| process.pid),
        start_time: start.map(time::to_proto),
        found_by: launch.found_by.into(),
        distribution: layout.distribution.name().into(),
        service: launch.service.clone(),
        version: overrides.version.clone().unwrap_or_default(),
        root_dir: flags.path("root-dir").unwrap_or_else(|| layout.root_dir(launch.is_guessed).into()),
        hostname_override: flags.get("hostname-override").unwrap_or_default().trim().to_lowercase(),
        next_start: Some(next_start),
        ..config::effective(root, flags, copies)
    };
    if launch.is_unknown {
        kubelet.config_problem = UNKNOWN_LAUNCH.into();
    }
    if !kubelet.config_problem.is_empty() && kubelet.static_pod_path.is_empty() {
        kubelet.static_pod_path = layout.manifests.into();
        kubelet.static_pod_path_assumed = true;
    }
    kubelet.changed_config_files = changed_config_files(root, &kubelet);
    // A drop-in that was deleted shows only in the time of its folder. k3s and RKE2 fill theirs as they start.
    let folder = flags.path("config-dir").filter(|folder| !folder.ends_with("/agent/etc/kubelet.conf.d"));
    kubelet.shutdown_settings_confirmed = start.is_some()
        && kubelet.config_problem.is_empty()
        && !kubelet.config_files.iter().chain(&flags.files).chain(&folder).any(is_changed);
    kubelet
}

/// Whether the process that was found still runs, and its PID has not been reused. It costs two small reads.
pub fn is_running(root: &HostRoot, kubelet: &Kubelet) -> bool {
    kubelet.start_time.is_some()
        && kubelet.pid.and_then(|pid| proc::start_time(root, pid).map(time::to_proto)) == kubelet.start_time
}

/// The configuration files that were written after the kubelet read them.
fn changed_config_files(root: &HostRoot, kubelet: &Kubelet) -> Vec<String> {
    let Some(start) = time::from_proto(kubelet.start_time) else { return Vec::new() };
    kubelet.config_files.iter().filter(|path| was_written_after(root, path, start)).cloned().collect()
}

/// Whether someone wrote a file after a kubelet with this start read it. What k3s writes as it starts does not count.
fn was_written_after(root: &HostRoot, path: &str, start: Timestamp) -> bool {
    // The boot time is in whole seconds, and a kubelet takes a moment to reach its files.
    let read_by = SystemTime::from(start) + Duration::from_secs(2);
    !is_generated_drop_in(path) && root.metadata(path).and_then(|file| file.modified()).is_ok_and(|at| at > read_by)
}
