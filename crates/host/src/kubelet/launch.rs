//! How the kubelet was started, and what it would make of its files if it were started now.

use jiff::Timestamp;
use nodewise_model::node_layout::Distribution;
use nodewise_proto::v1::NextStart;

use super::{
    NoKubelet, Overrides,
    distribution::Layout,
    embedded,
    flags::Flags,
    next_start::{self, Trust},
    process::Process,
    service, unit, was_written_after,
};
use crate::{HostRoot, proc};

pub(super) struct Launch {
    pub process: Option<Process>,
    pub start: Option<Timestamp>,
    pub found_by: &'static str,
    pub layout: &'static Layout,
    pub service: String,
    /// With the user's overrides.
    pub flags: Flags,
    pub is_guessed: bool,
    /// Whether its flags are guessed, and name no configuration.
    pub is_unknown: bool,
}

pub(super) const UNKNOWN_LAUNCH: &str = "the kubelet's command line and configuration file were not found: copy \
    proc/PID/cmdline and the files that it names, or pass --kubelet-config";

impl Launch {
    pub fn find(root: &HostRoot, process: Option<Process>, overrides: &Overrides) -> Result<Self, NoKubelet> {
        let own_flags = process.as_ref().map(|process| process.flags(root)).or_else(|| unit::kubelet_flags(root));
        let layout = Layout::detect(root, own_flags.as_ref());
        let found_by = match (&process, &own_flags) {
            (Some(_), _) => "process",
            (None, Some(_)) => "unit",
            (None, None) => "usual-paths",
        };
        let is_guessed = own_flags.is_none();
        let flags = own_flags.unwrap_or_else(|| layout.usual_flags(root));
        let is_configured = flags.configure_kubelet() || overrides.config.is_some() || overrides.config_dir.is_some();
        let flags = flags.then(overrides.flags());
        if is_guessed && flags.is_empty() && (root.is_live() || !layout.has_folders(root)) {
            return Err(if root.is_live() { NoKubelet::Live(root.path().into()) } else { NoKubelet::Copy });
        }
        let service = service::find(root, process.as_ref(), layout.services).unwrap_or_default();
        let start = process.as_ref().and_then(|process| proc::start_time(root, process.pid));
        Ok(Self {
            process,
            start,
            found_by,
            layout,
            service,
            flags,
            is_guessed,
            is_unknown: is_guessed && !is_configured,
        })
    }

    pub fn is_changed(&self, root: &HostRoot, path: &str) -> bool {
        self.start.is_some_and(|start| was_written_after(root, path, start))
    }

    pub fn next_start(&self, root: &HostRoot, overrides: &Overrides) -> NextStart {
        let Self { layout, service, flags, .. } = self;
        let has_own_process = self.process.as_ref().is_some_and(|process| !process.is_embedded());
        let is_from_unit = self.found_by == "unit";
        let on_disk = match layout.distribution {
            Distribution::Rke2 if has_own_process && service.starts_with("rke2") => Some(embedded::rke2(root)),
            _ if has_own_process && !["", "kubelet"].contains(&service.as_str()) => None,
            _ if has_own_process || is_from_unit => unit::direct_kubelet_flags(root),
            _ => Some(flags.clone()),
        };
        let trust = Trust {
            accepted: has_own_process.then_some(flags),
            sees_all_files: root.is_live() && on_disk.is_some() && overrides.flags().is_empty(),
            is_openshift: layout.distribution == Distribution::OpenShift,
        };
        let next_flags = match on_disk {
            // The process shows its flags exactly, where its files can only be interpreted.
            Some(on_disk) if self.start.is_some() && !on_disk.files.iter().any(|path| self.is_changed(root, path)) => {
                flags.with_sources_of(on_disk)
            }
            Some(on_disk) => on_disk.then(overrides.flags()),
            None if is_from_unit => flags.configuration_only(),
            None => flags.clone(),
        };
        let next_start = next_start::read(root, &next_flags, trust);
        if self.is_unknown { NextStart { problem: UNKNOWN_LAUNCH.into(), ..next_start } } else { next_start }
    }
}
