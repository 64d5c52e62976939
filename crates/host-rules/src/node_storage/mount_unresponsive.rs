use nodewise_findings::{Gap, Outcome};
use nodewise_proto::{
    Severity,
    v1::{Subject, UnresponsiveMount, VolumeMount},
};

use super::{pods::PodRef, scan};
use crate::{Host, Rule};

pub static RULE: Rule = Rule {
    id: "mount-unresponsive",
    severity: Severity::Critical,
    summary: "A network or FUSE mount hangs or is stale.",
    explanation: "Whatever touches a hung mount blocks and may not even be killable. The pod cannot terminate, the \
        kubelet stops measuring its volumes, and the node can hang at power-off.\n\
        By default no mount is touched. The signs are an iSCSI or NVMe connection that is down, NFS requests that get \
        no reply for a minute, a FUSE queue that has not shrunk for 30 seconds, and a thread of the pod that stays in \
        uninterruptible sleep for a minute. A saturated mount can show the last three as well, so they give a warning, \
        unless the node cannot even connect to the NFS server. A mount that nothing uses may show none: \
        with --probe-mounts the agent calls statfs on each, one at a time, from a process that it can abandon.",
    fix: "Bring the server or the FUSE daemon back, then replace the pods whose mounts stay stale.",
    needs: &[],
    reads: &[],
    check,
};

fn check(host: &Host, outcome: &mut Outcome) {
    if !host.observation.live {
        return outcome.not_checked(Gap::NeedsLiveNode);
    }
    let Some(table) = scan::mount_table(host, outcome) else { return };
    if table.unprobed_count > 0 {
        outcome.not_checked(if table.probing { Gap::MountsNotProbed } else { Gap::MountProbesOff });
    }
    for UnresponsiveMount { mount, sign, certain } in &table.unresponsive {
        let Some(mount) = mount else { continue };
        let (cause, subject, what) = origin(host, mount);
        let (severity, verb) = if *certain { (RULE.severity, "does not") } else { (Severity::Warning, "seems not to") };
        outcome
            .found(
                cause,
                subject,
                format!("{what} {verb} answer. Pods that touch it block or fail, and may not terminate."),
            )
            .severity(severity)
            .namespaces((!mount.pod_uid.is_empty()).then(|| PodRef::of_mount(host, mount).workload().namespace))
            .evidence(format!("{}: {sign}", place(host, mount)))
            .fix(advice(mount));
    }
}

/// The cause, its subject, and its name in a sentence. All mounts of one server or one FUSE driver fail together.
fn origin(host: &Host, mount: &VolumeMount) -> (String, Subject, String) {
    let VolumeMount { fs_type, driver, path, .. } = mount;
    let servers = mount.servers.join(", ");
    let subject = match (mount.pod_uid.as_str(), driver.as_str()) {
        (_, "") if mount.pod_uid.is_empty() => Subject::file(path),
        (_, "") => PodRef::of_mount(host, mount).workload(),
        _ => Subject::new("CSIDriver", "", driver),
    };
    match servers.as_str() {
        "" => (format!("{subject} {fs_type}"), subject, format!("A {fs_type} mount")),
        _ => (servers.clone(), subject, format!("Storage at {servers}")),
    }
}

fn place(host: &Host, mount: &VolumeMount) -> String {
    if mount.pod_uid.is_empty() {
        return format!("{}: {}", host.node, mount.path);
    }
    let pod_ref = PodRef::of_mount(host, mount);
    let volume =
        pod_ref.claim(&mount.volume).map_or(format!("volume {}", mount.volume), |claim| format!("claim {claim}"));
    format!("{}, {volume}, at {}", pod_ref.label(), mount.path)
}

fn advice(mount: &VolumeMount) -> &'static str {
    if mount.fs_type.starts_with("fuse") {
        "Check the FUSE daemon, which usually runs in the CSI driver's pod on that node or in a sidecar. A mount does \
         not recover once its daemon has restarted: delete the pods that use it, so that it is made again. That \
         empties their emptyDirs."
    } else {
        "Bring the server back, or the network path to it, before draining or rebooting the node: unmounting needs it \
         too. Then delete the pods whose mounts stay stale, which empties their emptyDirs."
    }
}
