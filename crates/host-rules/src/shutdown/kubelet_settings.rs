//! The fix that sets the kubelet's grace periods, in the place where the node's distribution keeps them.
//!
//! Most distributions generate the kubelet's file, so an edit to it is undone, and on OpenShift degrades the node.

use nodewise_findings::{Found, fix};
use nodewise_model::node_layout::{Distribution, is_generated_drop_in};
use nodewise_proto::v1::{FixStep, ShutdownState, host_setting::Place};
use serde_json::Value;

use super::{arming, grace_periods::GracePeriods, logind_limit, openshift};
use crate::{
    Host,
    host_file::{Fields, HostFile},
    kubelet_service,
};

/// Sorts after the drop-ins that k3s, RKE2 and nodeadm write.
const OWN_DROP_IN: &str = "90-graceful-shutdown.conf";
const NODEADM_DROP_INS: &str = "/etc/kubernetes/kubelet/config.json.d";
const MICROK8S_ARGS: &str = "/var/snap/microk8s/current/args";
/// The only totals that GKE accepts, besides 0.
const GKE_TOTAL_SECONDS: [i64; 2] = [30, 120];

/// What makes the kubelet use the new settings.
#[derive(PartialEq, Eq)]
enum TakesEffect {
    AfterRestart,
    /// The distribution restarts the kubelet, or replaces the node.
    ByItself,
    /// The distribution has no such setting.
    Never,
}

/// Says how to give the kubelet these grace periods, and logind enough time for them.
pub fn configure(found: &mut Found, host: &Host, advice: &str, periods: &GracePeriods) {
    let total = periods.total_seconds();
    match (set(found, host, advice, periods), limit_below(host, total)) {
        (TakesEffect::Never, _) | (TakesEffect::ByItself, None) => {}
        (TakesEffect::ByItself, Some(logind)) => logind_limit::raise(found, host, logind, total),
        (TakesEffect::AfterRestart, _) => restart_with(found, host, total, "Then restart the kubelet:"),
    }
}

/// Says how to restart the kubelet so that logind allows it this long. `advice` is for when logind needs no change.
pub fn restart_with(found: &mut Found, host: &Host, total_seconds: i64, advice: &str) {
    match limit_below(host, total_seconds) {
        Some(logind) => logind_limit::raise(found, host, logind, total_seconds),
        None => kubelet_service::restart(found.fix(advice), host),
    }
}

/// logind's state, if it has a limit below this that the kubelet cannot raise.
fn limit_below<'a>(host: &Host<'a>, total_seconds: i64) -> Option<&'a ShutdownState> {
    host.observation.shutdown.as_ref().filter(|logind| {
        arming::overrules_kubelet(logind)
            && logind.file_limit_millis.is_some_and(|limit| arming::is_short(limit, total_seconds))
    })
}

fn set(found: &mut Found, host: &Host, advice: &str, periods: &GracePeriods) -> TakesEffect {
    let fields = &periods.config_fields();
    match host.distribution() {
        Distribution::OpenShift => on_openshift(found, host, advice, fields),
        Distribution::K3s => on_rancher(found, host, "k3s", advice, fields),
        Distribution::Rke2 => on_rancher(found, host, "rke2", advice, fields),
        Distribution::Bottlerocket => on_bottlerocket(found, advice, periods),
        Distribution::Talos => on_talos(found, advice, fields),
        Distribution::K0s => on_k0s(found, advice, fields),
        Distribution::EksAl2023 => on_al2023(found, host, advice, fields),
        Distribution::Gke => on_gke(found, advice, periods),
        Distribution::Aks => {
            no_setting(found, advice, "AKS has no setting for that, and generates the kubelet's flags")
        }
        Distribution::MicroK8s if host.kubelet.shutdown_config_file.is_empty() => on_microk8s(found, advice, fields),
        Distribution::Kubeadm => {
            in_own_file(found, host, advice, fields);
            found.fix(
                "kubeadm writes that file anew when a node joins or is upgraded, so set the same in its ConfigMap, \
                 with `kubectl -n kube-system edit configmap/kubelet-config`.",
            );
            TakesEffect::AfterRestart
        }
        Distribution::EksAl2 => {
            in_own_file(found, host, advice, fields);
            found.fix(
                "New nodes start from the image's file, so make the same edit in the user data, before bootstrap.sh.",
            );
            TakesEffect::AfterRestart
        }
        Distribution::MicroK8s | Distribution::Other => in_own_file(found, host, advice, fields),
    }
}

/// The fields of a whole KubeletConfiguration.
fn with_type(fields: &Fields) -> Vec<(&'static str, Value)> {
    let of_type = [("apiVersion", "kubelet.config.k8s.io/v1beta1".into()), ("kind", "KubeletConfiguration".into())];
    [&of_type, fields].concat()
}

fn in_own_file(found: &mut Found, host: &Host, advice: &str, fields: &Fields) -> TakesEffect {
    let file = HostFile::of_shutdown_settings(host.kubelet);
    match host.kubelet.shutdown_config_file.as_str() {
        "" => found
            .fix(format!("{advice} These settings have no flags, so put them in a file for the kubelet's --config:"))
            .steps([file.set(&with_type(fields))])
            .fix(NEW_DEFAULTS),
        path => found.fix(format!("{advice} Set this in {path}:")).steps([file.set(fields)]),
    };
    TakesEffect::AfterRestart
}

/// The kubelet's `applyLegacyDefaults` holds only while it has no file.
const NEW_DEFAULTS: &str = "With --config, the kubelet by default turns off anonymous requests and its read-only port, \
    and checks requests with the API server. Flags that say otherwise still win.";

/// Writes a drop-in, or edits it if the kubelet already has one of that name.
fn in_own_drop_in(found: &mut Found, host: &Host, path: &str, new_file: HostFile, fields: &Fields) {
    match host.kubelet.config_files.iter().any(|known| known == path) {
        true => found.fix(format!("Set this in {path}:")).steps([new_file.set(fields)]),
        false => found.steps([new_file.create(&with_type(fields))]),
    };
}

fn no_setting(found: &mut Found, advice: &str, reason: &str) -> TakesEffect {
    found.fix(format!("{advice} But {reason}. Drain a node before it powers off."));
    TakesEffect::Never
}

fn on_openshift(found: &mut Found, host: &Host, advice: &str, fields: &Fields) -> TakesEffect {
    let (path, pool) = (&host.kubelet.shutdown_config_file, openshift::pool(host));
    if path.starts_with("/etc/openshift/kubelet.conf.d/") {
        let lines = HostFile::of_shutdown_settings(host.kubelet).kept_in(Place::OpenshiftMachineConfig).set(fields);
        found.fix(format!(
            "{advice} {path} wins over any KubeletConfig, so change it in the MachineConfig that writes it:"
        ));
        found.steps([lines]);
    } else {
        let head = format!(
            "apiVersion: machineconfiguration.openshift.io/v1\nkind: KubeletConfig\nmetadata:\n  \
             name: graceful-shutdown-{pool}\nspec:\n  machineConfigPoolSelector:\n    matchLabels:\n      \
             pools.operator.machineconfiguration.openshift.io/{pool}: \"\"\n  kubeletConfig:"
        );
        let document = HostFile::yaml("").kept_in(Place::OpenshiftKubeletConfig);
        found
            .fix(format!(
                "{advice} An edit on the node marks it Degraded, so use a KubeletConfig. Only the last one of a pool \
                 counts, so see whether the pool has one, and if so add the settings to that:"
            ))
            .read_only_command("oc get kubeletconfigs -o yaml")
            .fix("Otherwise create this with `oc apply`:")
            .steps([document.set_below(&head, "spec.kubeletConfig", fields)]);
    }
    found.fix(openshift::ROLLOUT);
    TakesEffect::ByItself
}

/// At each start, k3s and RKE2 write their defaults into a drop-in folder, with copies of what `kubelet-arg` names.
fn on_rancher(found: &mut Found, host: &Host, product: &str, advice: &str, fields: &Fields) -> TakesEffect {
    const DROP_INS: &str = "/agent/etc/kubelet.conf.d";
    let kubelet = host.kubelet;
    match kubelet.shutdown_config_file.split_once(DROP_INS) {
        Some((data, name)) if is_generated_drop_in(&kubelet.shutdown_config_file) => {
            let path = format!("{data}{DROP_INS}/{OWN_DROP_IN}");
            found.fix(format!(
                "{advice} {} writes {} at each start, so add a drop-in that sorts after it:",
                kubelet.distribution,
                name.trim_start_matches('/')
            ));
            in_own_drop_in(found, host, &path, HostFile::yaml(&path), fields);
        }
        None if kubelet.shutdown_config_file.is_empty() => {
            let (path, folder) =
                (format!("/etc/rancher/{product}/{OWN_DROP_IN}"), format!("/etc/rancher/{product}/config.yaml.d"));
            let argument = [("kubelet-arg+", vec![format!("config={path}")].into())];
            found
                .fix(format!("{advice} These settings have no flags, so give the kubelet a file:"))
                .command(format!("mkdir -p {folder}"))
                .steps([HostFile::yaml(&path).create(&with_type(fields))])
                .steps([HostFile::yaml(&format!("{folder}/90-graceful-shutdown.yaml")).create(&argument)])
                .fix(format!(
                    "If the unit's own command has a --kubelet-arg, add --kubelet-arg=config={path} there too."
                ));
        }
        _ => return in_own_file(found, host, advice, fields),
    }
    TakesEffect::AfterRestart
}

fn on_bottlerocket(found: &mut Found, advice: &str, periods: &GracePeriods) -> TakesEffect {
    let Some(critical) = periods.critical_seconds() else {
        return no_setting(found, advice, "Bottlerocket has no setting for shutdownGracePeriodByPodPriority");
    };
    let seconds =
        [("shutdown-grace-period", periods.total_seconds()), ("shutdown-grace-period-for-critical-pods", critical)];
    let fields = seconds.map(|(name, seconds)| (name, Value::from(format!("{seconds}s"))));
    let document = HostFile::yaml("").kept_in(Place::BottlerocketSettings);
    let host_settings = document.set_below("", "settings.kubernetes", &fields).host_settings;
    let toml =
        ["[settings.kubernetes]".into()].into_iter().chain(fields.map(|(name, value)| format!("{name} = {value}")));
    let arguments = seconds.map(|(name, seconds)| format!("kubernetes.{name}={seconds}s")).join(" ");
    found
        .fix(format!(
            "{advice} Bottlerocket generates the kubelet's file from its settings. Put this in the user data:"
        ))
        .steps([FixStep { host_settings: host_settings.clone(), ..fix::file_lines("", toml) }])
        .fix("For a running node, run this in its control container. It restarts the kubelet:")
        .steps([FixStep { host_settings, ..fix::command(&format!("apiclient set {arguments}")) }]);
    TakesEffect::ByItself
}

fn on_talos(found: &mut Found, advice: &str, fields: &Fields) -> TakesEffect {
    let document = HostFile::yaml("").kept_in(Place::TalosMachineConfig);
    found
        .fix(format!(
            "{advice} Talos generates the kubelet's file. Set this with `talosctl --nodes ADDRESS edit machineconfig`, \
             which restarts the kubelet, and in the configuration for new nodes:"
        ))
        .steps([document.set_below("machine:\n  kubelet:\n    extraConfig:", "machine.kubelet.extraConfig", fields)]);
    TakesEffect::ByItself
}

fn on_k0s(found: &mut Found, advice: &str, fields: &Fields) -> TakesEffect {
    let document = HostFile::yaml("").kept_in(Place::K0sClusterConfig);
    let (head, parent) =
        ("spec:\n  workerProfiles:\n  - name: default\n    values:", "spec.workerProfiles[name=default].values");
    found
        .fix(format!(
            "{advice} k0s generates the kubelet's file from a worker profile. Set this in k0s.yaml on each controller, \
             under the name of the worker's --profile if it has one, and restart the controllers:"
        ))
        .steps([document.set_below(head, parent, fields)]);
    TakesEffect::AfterRestart
}

fn on_microk8s(found: &mut Found, advice: &str, fields: &Fields) -> TakesEffect {
    let path = format!("{MICROK8S_ARGS}/{OWN_DROP_IN}");
    found
        .fix(format!("{advice} These settings have no flags, so give the kubelet a file:"))
        .steps([HostFile::yaml(&path).create(&with_type(fields))])
        .command(format!(r"printf '\n%s\n' --config={path} >> {MICROK8S_ARGS}/kubelet"))
        .fix(NEW_DEFAULTS);
    TakesEffect::AfterRestart
}

fn on_al2023(found: &mut Found, host: &Host, advice: &str, fields: &Fields) -> TakesEffect {
    let deciding = &host.kubelet.shutdown_config_file;
    // A drop-in of the user's own may win over nodeadm's.
    if deciding.starts_with(NODEADM_DROP_INS) && !deciding.ends_with("-nodeadm.conf") {
        in_own_file(found, host, advice, fields);
        found.fix("The file goes with the node, so also change whatever puts it on new nodes.");
        return TakesEffect::AfterRestart;
    }
    let head = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n    config:";
    let document = HostFile::yaml("").kept_in(Place::EksNodeConfig);
    found
        .fix(format!(
            "{advice} nodeadm writes the kubelet's files at each boot. Put this in the user data of the launch template \
             or EC2NodeClass, and replace the nodes:"
        ))
        .steps([document.set_below(head, "spec.kubelet.config", fields)]);
    // nodeadm gives the kubelet a drop-in folder only when it has a drop-in of its own to put there.
    if !host.kubelet.config_files.iter().any(|path| path.starts_with(NODEADM_DROP_INS)) {
        return TakesEffect::ByItself;
    }
    let path = format!("{NODEADM_DROP_INS}/{OWN_DROP_IN}");
    found.fix("Until then, a running node can have a drop-in that sorts after nodeadm's.");
    in_own_drop_in(found, host, &path, HostFile::json(&path), fields);
    TakesEffect::AfterRestart
}

fn on_gke(found: &mut Found, advice: &str, periods: &GracePeriods) -> TakesEffect {
    let total = GKE_TOTAL_SECONDS.into_iter().find(|total| *total >= periods.total_seconds());
    let Some((total, critical)) = total.zip(periods.critical_seconds()) else {
        return no_setting(
            found,
            advice,
            "GKE generates the kubelet's file, and allows only two stages and 120s in all",
        );
    };
    let fields =
        [("shutdownGracePeriodSeconds", total.into()), ("shutdownGracePeriodCriticalPodsSeconds", critical.into())];
    let document = HostFile::yaml("").kept_in(Place::GkeNodeSystemConfig);
    found
        .fix(format!(
            "{advice} GKE generates the kubelet's file. From 1.35, a pool of Spot or preemptible VMs takes a total of \
             30s or 120s in its node system configuration:"
        ))
        .steps([document.set_below("kubeletConfig:", "kubeletConfig", &fields)])
        .fix(
            "Give that file to `gcloud container node-pools update POOL --system-config-from-file FILE`, which replaces \
             the pool's nodes. Other pools have no such setting: drain a node before it powers off.",
        );
    TakesEffect::ByItself
}
