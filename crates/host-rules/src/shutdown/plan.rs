//! The order in which a kubelet will stop its pods.
//!
//! This mirrors `killPods` in the kubelet's `nodeshutdown` package. The kubelet takes the pods that have not finished,
//! reads static ones from their files, and looks only at `spec.priority`. A pod without that field counts as priority
//! 0, whatever its class and its mirror pod say.

use nodewise_findings::{Gap, Outcome};
use nodewise_model::{Role, Version, node_layout::kubelet_version};
use nodewise_proto::v1::{PlannedPod, ShutdownDependency, ShutdownPlan, ShutdownStage, Subject};

use super::{
    arming::{self, Arming},
    caveats,
    dependencies::{self, Dependency},
    grace_periods::GracePeriods,
    volumes,
};
use crate::{
    Host,
    static_pods::{
        self, KubeletPod,
        classes::{self, Admission},
    },
};

/// The kubelet's `minimumGracePeriodInSeconds`: it always leaves this long between SIGTERM and SIGKILL.
const MIN_GRACE_SECONDS: i64 = 2;
/// A pod with this `terminationGracePeriodSeconds` and no preStop hook has not asked for any time.
const DEFAULT_GRACE_SECONDS: i64 = 30;
const WAITS_FOR_UNMOUNTS_SINCE: Version = Version::v1(32, 0);

pub fn plan(host: &Host) -> ShutdownPlan {
    let logind = host.observation.shutdown.clone().unwrap_or_default();
    let version = kubelet_version(host.kubelet, host.context);
    let mut plan = ShutdownPlan {
        node: host.node.into(),
        config_file: host.kubelet.shutdown_config_file.clone(),
        waits_for_unmounts: version.is_none_or(|version| version >= WAITS_FOR_UNMOUNTS_SINCE),
        ..ShutdownPlan::default()
    };
    match GracePeriods::of(host.kubelet) {
        _ if !host.kubelet.config_problem.is_empty() => plan.armed_reason.clone_from(&host.kubelet.config_problem),
        None => {
            (plan.configured, plan.armed) = (Some(false), Some(false));
            plan.armed_reason = "the kubelet's configuration does not set shutdownGracePeriod".into();
        }
        Some(periods) => {
            plan.total_seconds = periods.total_seconds();
            let arming = Arming::of(host.kubelet, &logind, plan.total_seconds);
            (plan.configured, plan.armed) = (Some(true), arming.is_armed());
            plan.armed_reason = arming.reason(&logind, plan.total_seconds);
            plan.bypasses = arming::bypasses(host.kubelet, &logind);
            add_pods(&mut plan, host, &periods);
        }
    }
    ShutdownPlan { logind: Some(logind), ..plan }
}

/// The plan for a rule that judges its pods, with what it lacks recorded as not checked. `None` if there is no plan.
pub fn to_judge(host: &Host, outcome: &mut Outcome) -> Option<(ShutdownPlan, GracePeriods)> {
    if !host.kubelet.config_problem.is_empty() {
        outcome.missing_evidence(Gap::unreadable(&host.kubelet.config_problem));
        return None;
    }
    let periods = GracePeriods::of(host.kubelet)?;
    caveats::unknown_pods(host).into_iter().for_each(|gap| outcome.not_checked(gap));
    Some((plan(host), periods))
}

/// The stages and volumes that the plan would have with these periods.
pub fn with_periods(host: &Host, periods: &GracePeriods) -> ShutdownPlan {
    let mut plan = ShutdownPlan::default();
    add_pods(&mut plan, host, periods);
    plan
}

fn add_pods(plan: &mut ShutdownPlan, host: &Host, periods: &GracePeriods) {
    let mut pods = static_pods::kubelet_pods(host.observation, host.context);
    pods.retain(|known| !["Succeeded", "Failed"].contains(&known.pod.phase.as_str()));

    let empty = periods.all().iter().map(|period| (period.priority, period.grace_seconds));
    plan.stages =
        empty.map(|(priority, grace_seconds)| ShutdownStage { priority, grace_seconds, pods: vec![] }).collect();
    for known in &pods {
        let stage = &mut plan.stages[periods.index_of(known.pod.priority.unwrap_or(0))];
        stage.pods.push(planned_pod(host, known, periods, stage.grace_seconds));
    }
    plan.stages.retain(|stage| !stage.pods.is_empty());

    let mounts = host.observation.storage.as_ref().map_or(&[][..], |storage| &storage.volume_mounts);
    plan.volumes = volumes::planned(&pods.iter().map(|known| &known.pod).collect::<Vec<_>>(), mounts);
    add_dependencies(plan);

    plan.caveats = caveats::all(host, plan).iter().map(ToString::to_string).collect();
}

fn planned_pod(host: &Host, known: &KubeletPod, periods: &GracePeriods, stage_seconds: i64) -> PlannedPod {
    let pod = &known.pod;
    let priority = pod.priority.unwrap_or(0);
    // The API server turns a negative grace into one second, and so does the kubelet for a file.
    let requested_grace_seconds = if pod.grace_seconds < 0 { 1 } else { pod.grace_seconds };
    let grace_seconds = requested_grace_seconds.min(stage_seconds);
    let suggested_priority = suggested_priority(host, known).filter(|suggested| *suggested != priority);
    PlannedPod {
        namespace: pod.namespace.clone(),
        name: pod.name.clone(),
        grace_seconds,
        kill_after_seconds: grace_seconds.max(MIN_GRACE_SECONDS),
        requested_grace_seconds,
        deletion_grace_seconds: pod.deletion_time.and(pod.deletion_grace_seconds.or(Some(requested_grace_seconds))),
        priority,
        priority_class_name: pod.priority_class_name.clone(),
        suggested_priority,
        stops_before_suggested: suggested_priority
            .is_some_and(|other| periods.index_of(other) > periods.index_of(priority)),
        role: role(host, known).map(Role::name).unwrap_or_default().into(),
        owner: known.manifest.map(|manifest| Subject::file(&manifest.path)).or_else(|| pod.owner.clone()),
        uid: pod.uid.clone(),
        has_pre_stop: pod.has_pre_stop,
        grace_truncated: asks_for_time(pod.has_pre_stop, requested_grace_seconds)
            && grace_seconds < requested_grace_seconds
            && pod.deletion_time.is_none(),
        pending: pod.phase == "Pending" && (known.manifest.is_none() || known.mirror.is_some()),
    }
}

pub fn asks_for_time(has_pre_stop: bool, grace_seconds: i64) -> bool {
    has_pre_stop || grace_seconds > DEFAULT_GRACE_SECONDS
}

/// The priority that a static pod's class stands for, which the API shows and the kubelet does not use.
fn suggested_priority(host: &Host, known: &KubeletPod) -> Option<i32> {
    known.manifest?;
    match classes::admission(host, &known.pod.priority_class_name) {
        Admission::Class { value, .. } => Some(value),
        Admission::NoSuchClass | Admission::Unknown => known.mirror?.priority,
    }
}

fn role(host: &Host, known: &KubeletPod) -> Option<Role> {
    let role = Role::parse(&known.pod.role);
    if known.manifest.is_none() && known.mirror.is_none() {
        return role.filter(|role| !role.is_control_plane());
    }
    let own_name = known.pod.name.strip_suffix(&format!("-{}", host.node.to_lowercase()));
    role.or_else(|| Role::of_control_plane(own_name?))
}

fn add_dependencies(plan: &mut ShutdownPlan) {
    let mut dependencies = Vec::new();
    let mut at_risk = Vec::new();
    for (pod, mut of_provider) in dependencies::by_provider(plan) {
        let role = of_provider.first().map(|dependency| dependency.role().name()).unwrap_or_default().into();
        of_provider.retain(Dependency::is_inverted);
        at_risk.extend(of_provider.iter().filter_map(|dependency| dependency.volume.cloned()));
        dependencies.push(ShutdownDependency { pod, role, too_early_for: dependencies::users(&of_provider) });
    }
    plan.dependencies = dependencies;
    plan.volumes.iter_mut().for_each(|volume| volume.at_risk = at_risk.contains(volume));
}
