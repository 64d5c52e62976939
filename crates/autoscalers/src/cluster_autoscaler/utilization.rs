//! Utilization: requests over allocatable, of the fullest resource. Real usage and limits play no part.
//!
//! This mirrors `utilization.Calculate`.

use std::borrow::Cow;

use nodewise_model::{Node, Version, requests, units};

use super::{
    device_pools::{self, PoolUse},
    gpus, pods,
    settings::Settings,
    setup::ClusterAutoscaler,
};
use crate::assessment::Expected;

pub const IGNORE_DAEMON_SETS: &str = "ignore-daemonsets-utilization";
pub const IGNORE_MIRROR_PODS: &str = "ignore-mirror-pods-utilization";

/// What is requested of one resource, in thousandths.
#[derive(Clone, Debug, Default)]
pub struct ResourceRequests {
    pub resource: Cow<'static, str>,
    pub allocatable: f64,
    daemons: f64,
    mirrors: f64,
    others: f64,
}

/// Which pods' requests are subtracted from the node's allocatable, instead of being counted as use.
#[derive(Clone, Copy, Debug)]
struct Ignored {
    daemons: bool,
    mirrors: bool,
}

impl ResourceRequests {
    fn of(autoscaler: ClusterAutoscaler, node: &Node, expected: &Expected, resource: &'static str) -> Self {
        let allocatable = requests::amount(&node.status.allocatable, resource).millis() as f64;
        let mut requested = Self { resource: resource.into(), allocatable, ..Self::default() };
        let settings = autoscaler.settings;
        for pod in pods::seen_on(autoscaler, node.name()).chain(expected.pods.iter().copied()) {
            let (sum, is_ignored) = match (pods::is_daemon(pod), pod.is_mirror()) {
                (true, _) => (&mut requested.daemons, settings.ignore_daemon_sets),
                (_, true) => (&mut requested.mirrors, settings.ignore_mirror_pods),
                _ => (&mut requested.others, false),
            };
            if is_ignored || !pods::is_long_terminating(pod, autoscaler.now) {
                *sum += pods::request(pod, resource, settings.version) as f64;
            }
        }
        requested
    }

    /// A pool that cannot be read has nothing allocatable.
    fn of_pool(PoolUse { name, ratio }: PoolUse) -> Self {
        Self {
            resource: name.into(),
            allocatable: ratio.map_or(0.0, |_| 1.0),
            others: ratio.unwrap_or(0.0),
            ..Self::default()
        }
    }

    /// Infinite where ignored pods take the whole node, as in the autoscaler.
    fn ratio(&self, ignored: Ignored) -> f64 {
        let part = |amount, is_ignored| if is_ignored { (0.0, amount) } else { (amount, 0.0) };
        let (daemons, mirrors) = (part(self.daemons, ignored.daemons), part(self.mirrors, ignored.mirrors));
        let requested = self.others + daemons.0 + mirrors.0;
        if requested == 0.0 || self.allocatable == 0.0 {
            return 0.0;
        }
        requested / (self.allocatable - daemons.1 - mirrors.1)
    }

    /// The part of the node that DaemonSet and mirror pods request.
    pub fn overhead_share(&self) -> f64 {
        if self.allocatable == 0.0 { 0.0 } else { (self.daemons + self.mirrors) / self.allocatable }
    }

    /// An amount of this resource, given in thousandths.
    pub fn amount(&self, millis: i64) -> String {
        if self.resource == "memory" { units::bytes(millis.unsigned_abs() / 1000) } else { units::cpu(millis) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Measure {
    CpuAndMemory,
    Gpus,
    Devices,
}

#[derive(Clone, Debug)]
pub struct Utilization {
    measure: Measure,
    /// Not empty.
    resources: Vec<ResourceRequests>,
    ignored: Ignored,
    pub threshold: f64,
    /// Whether a node exactly at the threshold can go.
    admits_equal: bool,
}

impl Utilization {
    /// By the pods that are bound to the node.
    pub fn of(autoscaler: ClusterAutoscaler, node: &Node) -> Self {
        Self::expecting(autoscaler, node, &Expected::default())
    }

    pub(super) fn expecting(autoscaler: ClusterAutoscaler, node: &Node, expected: &Expected) -> Self {
        let (settings, gpu) = (autoscaler.settings, gpus::resource(node, autoscaler.settings));
        let own = autoscaler.groups.group_of(node.name()).map(|group| group.thresholds).unwrap_or_default();
        let threshold = match gpu {
            Some(_) => own.gpu.unwrap_or(settings.gpu_threshold),
            None => own.utilization.unwrap_or(settings.threshold),
        };
        let requests = |resource| ResourceRequests::of(autoscaler, node, expected, resource);
        let (measure, resources) = if let Some(gpu) = gpu.filter(|_| !gpus::are_devices(node, settings)) {
            (Measure::Gpus, vec![requests(gpu)])
        } else if let Some(pool) = device_pools::fullest(autoscaler, node, expected) {
            (Measure::Devices, vec![ResourceRequests::of_pool(pool)])
        } else {
            (Measure::CpuAndMemory, vec![requests("cpu"), requests("memory")])
        };
        let ignored = Ignored { daemons: settings.ignore_daemon_sets, mirrors: settings.ignore_mirror_pods };
        Self { measure, resources, ignored, threshold, admits_equal: admits_equal(settings) }
    }

    /// The resource that decides. A tie goes to memory.
    pub fn fullest(&self) -> &ResourceRequests {
        let (first, last) = (&self.resources[0], &self.resources[self.resources.len() - 1]);
        if first.ratio(self.ignored) > last.ratio(self.ignored) { first } else { last }
    }

    pub fn ratio(&self) -> f64 {
        self.fullest().ratio(self.ignored)
    }

    pub fn is_too_high(&self) -> bool {
        self.ratio() > self.threshold || (self.ratio() == self.threshold && !self.admits_equal)
    }

    /// Whether it is that of a pool of devices, which pods claim and do not request.
    pub fn is_of_devices(&self) -> bool {
        self.measure == Measure::Devices
    }

    pub fn lacks_allocatable(&self) -> bool {
        self.measure != Measure::Gpus && self.resources.iter().any(|requested| requested.allocatable == 0.0)
    }

    /// The fewest flags that would bring a node that is too busy under the threshold, and its utilization then.
    pub fn flags_to_get_under_threshold(&self) -> Option<(&'static [&'static str], f64)> {
        let options: [(&[&str], bool, bool); 3] = [
            (&[IGNORE_DAEMON_SETS], true, self.ignored.mirrors),
            (&[IGNORE_MIRROR_PODS], self.ignored.daemons, true),
            (&[IGNORE_DAEMON_SETS, IGNORE_MIRROR_PODS], true, true),
        ];
        options.into_iter().filter(|_| self.is_too_high()).find_map(|(flags, daemons, mirrors)| {
            let relieved = Self { ignored: Ignored { daemons, mirrors }, ..self.clone() };
            (!relieved.is_too_high()).then(|| (flags, relieved.ratio()))
        })
    }
}

pub fn admits_equal(settings: &Settings) -> bool {
    settings.has_change(Version::v1(35, 0), &[Version::v1(32, 6), Version::v1(33, 4), Version::v1(34, 3)])
}
