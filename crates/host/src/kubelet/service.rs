//! The systemd unit that runs the kubelet, which a fix must restart.

use super::{process::Process, unit};
use crate::{HostRoot, proc};

/// A unit runs a kubelet only if its name has one of these. One that was started by hand is in another's cgroup, such
/// as that of `ssh.service`.
const PROGRAMS: &[&str] = &["kubelet", "k0s", "k3s", "microk8s", "rke2"];

/// The unit that holds the process, or else the only one of the `usual` ones that is enabled, or that is installed.
pub(super) fn find(root: &HostRoot, process: Option<&Process>, usual: &[&str]) -> Option<String> {
    let only = |holds: &dyn Fn(&str) -> bool| {
        let matching: Vec<_> = usual.iter().filter(|name| holds(&format!("{name}.service"))).collect();
        <[_; 1]>::try_from(matching).ok().map(|[name]| (*name).to_owned())
    };
    let is_enabled =
        |unit: &str| root.link_metadata(format!("/etc/systemd/system/multi-user.target.wants/{unit}")).is_ok();
    process
        .and_then(|process| holding(root, process.pid).or_else(|| process.k3s_service().map(String::from)))
        .or_else(|| only(&is_enabled))
        .or_else(|| only(&|unit| unit::is_installed(root, unit)))
}

fn holding(root: &HostRoot, pid: u32) -> Option<String> {
    let cgroups = proc::cgroups(root, pid)?;
    let mut units = cgroups.0.iter().filter_map(|cgroup| cgroup.pathname.rsplit('/').next());
    units.find(|unit| runs_kubelet(unit))?.strip_suffix(".service").map(String::from)
}

pub(crate) fn runs_kubelet(unit: &str) -> bool {
    unit.ends_with(".service") && PROGRAMS.iter().any(|program| unit.contains(program))
}
