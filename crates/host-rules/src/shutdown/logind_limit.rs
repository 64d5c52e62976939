//! The fix that raises logind's `InhibitDelayMaxSec`.

use nodewise_findings::{Found, fix};
use nodewise_model::node_layout::Distribution;
use nodewise_proto::v1::{
    FixStep, HostSetting, ShutdownState,
    host_setting::{Action, Place},
};
use serde_json::json;

use super::{arming, openshift};
use crate::{Host, host_file::HostFile, kubelet_service};

/// Says how to raise the limit with a drop-in that sorts after the one that wins now, and then arm the kubelet.
pub fn raise(found: &mut Found, host: &Host, logind: &ShutdownState, seconds: i64) {
    let name = match arming::winning_drop_in(logind) {
        Some(winner) if winner > "zz-kubelet.conf" => format!("{}_kubelet.conf", winner.trim_end_matches(".conf")),
        _ => "zz-kubelet.conf".into(),
    };
    let path = format!("/etc/systemd/logind.conf.d/{name}");
    match host.distribution() {
        Distribution::OpenShift => in_machine_config(found, host, &path, seconds),
        Distribution::Bottlerocket | Distribution::Talos => {
            let limit = logind.live_limit_millis.into_iter().chain(logind.file_limit_millis).min();
            let limit = limit.unwrap_or(arming::TALOS_LIMIT_MILLIS);
            found.fix(format!(
                "{} has no setting for logind's limit, so keep the grace periods within {}s in all.",
                host.kubelet.distribution,
                limit / 1000
            ));
        }
        Distribution::Aks | Distribution::EksAl2 | Distribution::EksAl2023 | Distribution::Gke => {
            on_node(found, host, path, seconds);
            found.fix(
                "That goes with the node, so give new nodes the same drop-in, from their user data or a DaemonSet.",
            );
        }
        _ => on_node(found, host, path, seconds),
    }
}

fn on_node(found: &mut Found, host: &Host, path: String, seconds: i64) {
    // The command appends, because a file of that name may hold other settings. The last value wins.
    let append = fix::command(&format!(r"printf '\n[Login]\nInhibitDelayMaxSec={seconds}\n' >> {}", fix::quote(&path)));
    let setting = HostSetting {
        file: path,
        setting: "Login.InhibitDelayMaxSec".into(),
        action: Action::Set.into(),
        value: seconds.to_string(),
        place: Place::NodeFile.into(),
    };
    found
        .fix("Give logind a drop-in that sorts last and reload it. Then restart the kubelet, which asks only at its start:")
        .command("mkdir -p /etc/systemd/logind.conf.d")
        .steps([FixStep { host_settings: vec![setting], ..append }])
        .command("systemctl kill --signal=HUP systemd-logind");
    kubelet_service::restart(found, host);
}

fn in_machine_config(found: &mut Found, host: &Host, path: &str, seconds: i64) {
    let pool = openshift::pool(host);
    let head = format!(
        "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nmetadata:\n  \
         name: 99-{pool}-inhibit-delay\n  labels:\n    machineconfiguration.openshift.io/role: {pool}\nspec:\n  \
         config:\n    ignition:\n      version: 3.2.0\n    storage:"
    );
    let source = format!("data:,%5BLogin%5D%0AInhibitDelayMaxSec%3D{seconds}%0A");
    let files = [("files", json!([{"path": path, "mode": 0o644, "overwrite": true, "contents": {"source": source}}]))];
    let document = HostFile::yaml("").kept_in(Place::OpenshiftMachineConfig);
    found
        .fix("Give logind a drop-in that sorts last, by creating this with `oc apply`:")
        .steps([document.set_below(&head, "spec.config.storage", &files)])
        .fix(openshift::ROLLOUT);
}
