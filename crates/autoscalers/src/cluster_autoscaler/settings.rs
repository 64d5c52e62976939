//! The settings that Cluster Autoscaler judges nodes by.

use nodewise_model::{Cluster, SignedDuration, Version};
use nodewise_proto::v1::AutoscalerSetting;

use super::{
    flags::{Flags, Origin},
    install::{self, Install, Program},
    openshift,
    tags::Tag,
    value::{GpuLimit, Range, Release},
};
use crate::missing_evidence::{Influence, UnmirroredFlag};

const OLDEST_KNOWN: u32 = 27;
const NEWEST_KNOWN: u32 = 36;
const OVERRIDE: &str = "given to nodewise";
const SYSTEM_POD_TIMEOUT: &str = "blocking-system-pod-distruption-timeout";

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The release whose behaviour is mirrored. Where only the minor is known, its last patch.
    pub version: Version,
    pub cloud_provider: String,
    pub enabled: bool,
    pub unready_enabled: bool,
    pub threshold: f64,
    pub gpu_threshold: f64,
    pub ignore_daemon_sets: bool,
    pub ignore_mirror_pods: bool,
    pub skip_system_pods: bool,
    pub skip_local_storage: bool,
    pub skip_custom_controller_pods: bool,
    /// The age at which a kube-system pod without a budget stops blocking. `None` where it never does.
    pub system_pod_timeout: Option<SignedDuration>,
    pub min_replica_count: i32,
    /// A pod of lower priority is expendable.
    pub expendable_cutoff: i32,
    pub unneeded_time: SignedDuration,
    pub unready_time: SignedDuration,
    pub delay_after_add: SignedDuration,
    pub delay_after_delete: SignedDuration,
    pub delay_after_failure: SignedDuration,
    pub delay_is_local: bool,
    pub max_parallelism: i32,
    pub max_drain_parallelism: i32,
    pub cores: Range,
    pub memory_gib: Range,
    pub(super) gpus: Vec<GpuLimit>,
    /// Zero for no limit.
    pub max_nodes: i32,
    pub new_pod_delay: SignedDuration,
    /// It does not wait for these schedulers to mark a pod `Unschedulable`.
    pub(super) bypassed_schedulers: Vec<String>,
    /// A template node gets every DaemonSet's pod, even those that the node it copies lacks.
    pub(crate) forces_daemon_sets: bool,
    /// Whether it looks at dynamic resource allocation.
    pub uses_devices: bool,
    pub(crate) status_taints: Vec<String>,
    pub startup_taints: Vec<String>,
    pub startup_taint_prefixes: Vec<String>,
    pub balance: bool,
    pub balancing_ignored_labels: Vec<String>,
    pub balancing_labels: Vec<String>,
    pub memory_difference: f64,
    pub allocatable_difference: f64,
    pub free_difference: f64,
    /// Each as `min:max:name`.
    pub(super) fixed_groups: Vec<String>,
    pub discovery: Vec<String>,
    pub(super) node_templates: Vec<Tag>,
    /// Where each of the above came from.
    pub(crate) sources: Vec<AutoscalerSetting>,
    /// Flags that can change a verdict, and that the above do not reflect.
    pub(super) unmirrored: Vec<UnmirroredFlag>,
    /// Why some of the operator's own overrides are refused.
    refused_overrides: Vec<String>,
}

/// Reads an operator's `FLAG=VALUE`, with or without the flag's dashes. A flag alone is true. It refuses a flag that the
/// autoscaler does not have and a value that it would not take, since an answer that left them out would mislead.
pub fn parse_override(text: &str) -> Result<(String, String), String> {
    let text = text.trim_start_matches('-');
    let (flag, value) = text.split_once('=').unwrap_or((text, "true"));
    if flag.is_empty() {
        return Err("write FLAG=VALUE, such as ignore-daemonsets-utilization=true".into());
    }
    let (cluster, overrides) = (Cluster::default(), [(flag.to_owned(), value.to_owned())]);
    let settings = Settings::read(&cluster, &install::find(&cluster, &overrides).0, &overrides, &mut Vec::new());
    match settings.refused_overrides.into_iter().next() {
        Some(problem) => Err(problem),
        None => Ok((flag.into(), value.into())),
    }
}

impl Settings {
    pub(super) fn read(
        cluster: &Cluster,
        program: &Program,
        overrides: &[(String, String)],
        notes: &mut Vec<String>,
    ) -> Self {
        let mut flags = given_flags(cluster, program, overrides);
        let version = version(cluster, program, &mut flags);
        let has_system_pod_timeout = version >= Version::v1(33, 0)
            || flags.is_given(SYSTEM_POD_TIMEOUT)
            || (program.install == Install::Gke && newest_kubelet(cluster) >= Some(Version::v1(32, 4)));
        let bypassed = flags.all("bypassed-scheduler-names");
        let devices_default = if version >= Version::v1(35, 0) { "true" } else { "false" };
        let mut settings = Self {
            version,
            enabled: flags.deciding("scale-down-enabled", "true"),
            threshold: flags.deciding("scale-down-utilization-threshold", "0.5"),
            gpu_threshold: flags.deciding("scale-down-gpu-utilization-threshold", "0.5"),
            ignore_daemon_sets: flags.deciding("ignore-daemonsets-utilization", "false"),
            ignore_mirror_pods: flags.deciding("ignore-mirror-pods-utilization", "false"),
            skip_system_pods: flags.deciding("skip-nodes-with-system-pods", "true"),
            skip_local_storage: flags.deciding("skip-nodes-with-local-storage", "true"),
            skip_custom_controller_pods: flags.deciding("skip-nodes-with-custom-controller-pods", "true"),
            system_pod_timeout: has_system_pod_timeout.then(|| flags.deciding(SYSTEM_POD_TIMEOUT, "1h")),
            min_replica_count: flags.deciding("min-replica-count", "0"),
            expendable_cutoff: flags.deciding("expendable-pods-priority-cutoff", "-10"),
            unready_enabled: flags.deciding("scale-down-unready-enabled", "true"),
            unneeded_time: flags.one("scale-down-unneeded-time", "10m"),
            unready_time: flags.one("scale-down-unready-time", "20m"),
            delay_after_add: flags.one("scale-down-delay-after-add", "10m"),
            delay_after_delete: flags.one("scale-down-delay-after-delete", "0s"),
            delay_after_failure: flags.one("scale-down-delay-after-failure", "3m"),
            delay_is_local: flags.one("scale-down-delay-type-local", "false"),
            max_parallelism: flags.one("max-scale-down-parallelism", "10"),
            max_drain_parallelism: flags.one("max-drain-parallelism", "1"),
            cores: flags.deciding("cores-total", "0:320000"),
            memory_gib: flags.deciding("memory-total", "0:6400000"),
            gpus: flags.all_of("gpu-total"),
            max_nodes: flags.one("max-nodes-total", "0"),
            new_pod_delay: flags.one("new-pod-scale-up-delay", "0s"),
            bypassed_schedulers: bypassed.iter().flat_map(|names| names.split(',')).map(String::from).collect(),
            forces_daemon_sets: flags.one("force-ds", "false"),
            uses_devices: flags.one::<bool>("enable-dynamic-resource-allocation", devices_default)
                && version >= Version::v1(32, 0),
            status_taints: flags.all("status-taint"),
            startup_taints: [flags.all("startup-taint"), flags.all("ignore-taint")].concat(),
            startup_taint_prefixes: flags.all("startup-taint-prefix"),
            balance: flags.one("balance-similar-node-groups", "false"),
            balancing_ignored_labels: flags.all("balancing-ignore-label"),
            balancing_labels: flags.all("balancing-label"),
            memory_difference: flags.one("memory-difference-ratio", "0.015"),
            allocatable_difference: flags.one("max-allocatable-difference-ratio", "0.05"),
            free_difference: flags.one("max-free-difference-ratio", "0.05"),
            cloud_provider: flags.one("cloud-provider", ""),
            fixed_groups: flags.all("nodes"),
            discovery: flags.all("node-group-auto-discovery"),
            node_templates: flags.all_of::<Vec<Tag>>("node-template").concat(),
            sources: Vec::new(),
            unmirrored: Vec::new(),
            refused_overrides: Vec::new(),
        };
        // `install::find` has already used this override. Reading it here lists it among the settings in answers.
        flags.all(install::CHOICE);
        let ignored = flags.all("ignore");
        flags.classify_the_rest(&ignored);
        settings.unmirrored = flags.unmirrored;
        // Only the maximum of GPUs is mirrored.
        if settings.gpus.iter().any(|GpuLimit(_, range)| range.min > 0) && !ignored.contains(&"gpu-total".into()) {
            let (name, influence) = ("gpu-total".into(), Influence::KeepsGpuNodes);
            settings.unmirrored.push(UnmirroredFlag { name, influence, has_unreadable_value: false });
        }
        notes.append(&mut flags.notes);
        (settings.sources, settings.refused_overrides) = (flags.sources, flags.refused);
        settings
    }

    /// Whether this release has a change that came with `first`, and went into these patches of earlier minors.
    pub fn has_change(&self, first: Version, backports: &[Version]) -> bool {
        self.version >= first
            || backports.iter().any(|patch| self.version.minor == patch.minor && self.version >= *patch)
    }

    /// Whether it may look at devices by a flag that cannot be seen.
    pub(super) fn may_use_devices_unseen(&self) -> bool {
        !self.uses_devices
            && self.version >= Version::v1(32, 0)
            && self.is_assumed("enable-dynamic-resource-allocation")
    }

    /// Whether a taint marks a node that is still starting, by a flag.
    pub fn is_startup_taint(&self, key: &str) -> bool {
        self.startup_taints.iter().any(|startup| startup == key)
            || self.startup_taint_prefixes.iter().any(|prefix| key.starts_with(prefix))
    }

    /// `--flag=value (where it came from)`, as evidence.
    pub fn cite(&self, flag: &str) -> String {
        let Some(AutoscalerSetting { value, origin, source, .. }) = self.source(flag) else {
            return format!("--{flag}");
        };
        match origin.as_str() {
            "read" => format!("--{flag}={value} (read from {source})"),
            "assumed" => format!("--{flag}={value} (assumed: {source})"),
            _ => format!("--{flag}={value} ({source})"),
        }
    }

    pub fn is_assumed(&self, flag: &str) -> bool {
        self.source(flag).is_some_and(|setting| setting.origin == "assumed")
    }

    fn source(&self, flag: &str) -> Option<&AutoscalerSetting> {
        self.sources.iter().rfind(|setting| setting.name == flag)
    }
}

/// From the weakest to the strongest: a platform's defaults, the command line, OpenShift's object, the operator.
fn given_flags(cluster: &Cluster, program: &Program, overrides: &[(String, String)]) -> Flags {
    let is_visible = program.container.is_some() || matches!(program.install, Install::OpenShift(_));
    let mut flags = Flags::new(if is_visible { Origin::Default } else { Origin::Assumed });
    let managed = match program.install {
        Install::Gke => Some(("GKE's default", "gce")),
        Install::Aks => Some(("AKS's default", "azure")),
        _ => None,
    };
    if let Some((source, provider)) = managed {
        flags.give("skip-nodes-with-local-storage", "false", Origin::Assumed, source);
        flags.give("cloud-provider", provider, Origin::Assumed, source);
    }
    if let Some((container, holder)) = &program.container {
        flags.give_command_line(container, &holder.to_string());
    }
    if let Some(resource) = cluster.cluster_autoscalers.named("default") {
        for (name, value) in openshift::flags(&resource.spec) {
            flags.give(name, &value, Origin::Read, "ClusterAutoscaler default");
        }
    }
    for (name, value) in overrides {
        flags.give(name, value, Origin::Overridden, OVERRIDE);
    }
    flags
}

/// By the image's tag, else by the kubelets, since each minor of the autoscaler is made for that of Kubernetes.
fn version(cluster: &Cluster, program: &Program, flags: &mut Flags) -> Version {
    if let Some((container, holder)) = &program.container {
        let image = container.image_name();
        match image.split_once(':').map(|(_, tag)| tag) {
            Some(tag) if Version::parse(tag).is_some_and(|version| version.major == 1) => {
                flags.give_first(
                    "version",
                    tag.trim_start_matches('v'),
                    Origin::Read,
                    &format!("the image of {holder}"),
                );
            }
            _ if matches!(program.install, Install::OpenShift(_)) => {}
            _ => flags.notes.push(format!(
                "The image {image} names no known version of Cluster Autoscaler, so one is assumed. Give the real one \
                 with --autoscaler-flag version=1.MINOR.PATCH."
            )),
        }
    }
    let (minor, source) = match newest_kubelet(cluster) {
        Some(kubelet) => (kubelet.minor, "the kubelets' minor version"),
        None => (NEWEST_KNOWN, "the newest that nodewise knows"),
    };
    flags.give_first("version", &format!("1.{minor}"), Origin::Assumed, source);
    let Release(version) = flags.one("version", "");
    if !(OLDEST_KNOWN..=NEWEST_KNOWN).contains(&version.minor) {
        flags.notes.push(format!(
            "Cluster Autoscaler 1.{} is an unknown version: nodewise knows 1.{OLDEST_KNOWN} to 1.{NEWEST_KNOWN}, and \
             judges by the nearest of those.",
            version.minor
        ));
    }
    version
}

fn newest_kubelet(cluster: &Cluster) -> Option<Version> {
    cluster.nodes.iter().filter_map(|node| Version::parse(&node.status.node_info.kubelet_version)).max()
}
