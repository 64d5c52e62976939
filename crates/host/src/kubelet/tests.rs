use std::{collections::BTreeMap, fs};

use nodewise_proto::json::Json;
use serde::Deserialize;
use serde_json::Value;

use super::*;
use crate::fixture::Tree;

const HEAD: &str = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fixture {
    process: BTreeMap<String, String>,
    files: BTreeMap<String, String>,
    /// Fields of the `Kubelet`, in JSON.
    expected: BTreeMap<String, Value>,
    found_without_process: String,
}

fn start(tree: &Tree, pid: u32, comm: &str, command: &str) {
    tree.write(&format!("/proc/{pid}/comm"), format!("{comm}\n"));
    tree.write(&format!("/proc/{pid}/cmdline"), command.replace(' ', "\0") + "\0");
}

fn found(tree: &Tree) -> Kubelet {
    find(&tree.root, &Overrides::default()).unwrap()
}

/// A running kubelet with these flags, and these files after their `apiVersion` and `kind`.
fn configured(flags: &str, files: &[(&str, &str)]) -> Kubelet {
    let tree = Tree::new();
    start(&tree, 7, "kubelet", &format!("kubelet {flags}"));
    files.iter().for_each(|(path, fields)| tree.write(path, format!("{HEAD}{fields}")));
    found(&tree)
}

#[test]
fn every_distribution_is_found_running_from_its_unit_and_by_its_paths() {
    let fixtures: Vec<_> =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/kubelet/fixtures")).unwrap().collect();
    assert_eq!(fixtures.len(), 13);
    for path in fixtures.into_iter().map(|entry| entry.unwrap().path()) {
        let fixture: Fixture = serde_saphyr::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
        let tree = Tree::new();
        let check = |found_by: &str| {
            let kubelet = found(&tree);
            assert_eq!((&*kubelet.found_by, &*kubelet.config_problem), (found_by, ""), "{path:?}");
            let json = serde_json::to_value(Json(&kubelet)).unwrap();
            for (field, expected) in &fixture.expected {
                assert_eq!(json[field], *expected, "{field} of {path:?} by {found_by}");
            }
        };
        fixture.files.iter().for_each(|(path, contents)| tree.write(path, contents));
        check(&fixture.found_without_process);
        if fixture.found_without_process == "unit" {
            let units = fixture.files.keys().filter(|path| path.contains("/systemd/"));
            units.for_each(|path| fs::remove_file(tree.path(path)).unwrap());
            check("usual-paths");
        }
        start(&tree, 900, &fixture.process["comm"], &fixture.process["cmdline"]);
        check("process");
    }
}

#[test]
fn drop_ins_merge_depth_first_in_byte_order_and_flags_come_last() {
    let kubelet = configured(
        "--config /k/main.yaml --config_dir=/k/d --feature-gates=B=false --feature-gates C=true",
        &[
            ("/k/main.yaml", "staticPodPath: ./pods/\nshutdownGracePeriod: 1m\nfeatureGates: {A: yes, B: yes}"),
            ("/k/d/.hidden.conf", "shutdownGracePeriodByPodPriority: [{priority: 1}, {priority: 2}]"),
            ("/k/d/10/nested.conf", "evictionHard: {nodefs.available: 1Gi}"),
            ("/k/d/9.conf", "shutdownGracePeriod: null\nshutdownGracePeriodByPodPriority: [{priority: 3}]"),
            ("/k/d/99.conf.bak", "staticPodPath: /ignored"),
            ("/k/d/z.conf", "podLogsDir: /logs"),
        ],
    );
    assert_eq!(kubelet.config_files[1..], ["/k/d/.hidden.conf", "/k/d/10/nested.conf", "/k/d/9.conf", "/k/d/z.conf"]);
    assert_eq!((&*kubelet.static_pod_path, &*kubelet.pod_logs_dir), ("/k/pods", "/logs"));
    assert_eq!((kubelet.shutdown_grace_period_millis, &*kubelet.shutdown_config_file), (0, "/k/d/9.conf"));
    assert_eq!(kubelet.shutdown_grace_period_by_pod_priority.iter().map(|band| band.priority).collect::<Vec<_>>(), [3]);
    assert_eq!(["A", "B", "C"].map(|gate| kubelet.feature_gates[gate]), [true, false, true]);
    assert_eq!((kubelet.eviction_hard.len(), &*kubelet.eviction_hard["nodefs.available"]), (5, "1Gi"));
}

#[test]
fn one_eviction_threshold_in_the_main_file_drops_the_defaults_unless_it_asks_for_them() {
    let count = |fields| configured("--config=/c", &[("/c", fields)]).eviction_hard.len();
    assert_eq!(count("evictionHard: {memory.available: 1Gi}"), 1);
    assert_eq!(count("evictionHard: {memory.available: 1Gi}\nmergeDefaultEvictionSettings: true"), 5);
}

#[test]
fn storage_settings_come_from_the_file_its_drop_ins_and_flags() {
    let file = "evictionHard: {nodefs.available: 1Gi}\nmergeDefaultEvictionSettings: true\n\
        evictionSoft: {nodefs.available: 20%}\ncontainerLogMaxSize: 50Mi\nlocalStorageCapacityIsolation: false";
    let kubelet = configured(
        "--config=/c --config-dir=/d --eviction-soft-grace-period=nodefs.available=2m --container-log-max-files=2",
        &[("/c", file), ("/d/a.conf", "evictionHard: {imagefs.available: 5%}")],
    );
    assert_eq!(
        [&kubelet.eviction_soft, &kubelet.eviction_soft_grace_period].map(|at| &*at["nodefs.available"]),
        ["20%", "2m"]
    );
    assert_eq!((kubelet.container_log_max_bytes, kubelet.storage_limits_unenforced), (100 << 20, true));
    let merged: Vec<_> = kubelet.eviction_default_since.keys().collect();
    assert_eq!(merged, ["imagefs.inodesFree", "memory.available", "nodefs.inodesFree"]);

    let stock = configured("--config=/c", &[("/c", "")]);
    assert_eq!((stock.container_log_max_bytes, stock.eviction_default_since["imagefs.inodesFree"]), (50 << 20, 30));
}

#[test]
fn a_flag_beats_the_file_and_an_override_beats_the_flag() {
    let tree = Tree::new();
    start(&tree, 7, "kubelet", "kubelet --config=/c --pod-manifest-path=/flag --root-dir=/flag");
    tree.write("/c", format!("{HEAD}staticPodPath: /file"));
    let kubelet = find(&tree.root, &Overrides { root_dir: Some("/given/".into()), ..Overrides::default() }).unwrap();
    assert_eq!((&*kubelet.static_pod_path, &*kubelet.root_dir), ("/flag", "/given"));
}

#[test]
fn a_bad_configuration_is_named_and_not_quoted() {
    let cases = [
        ("shutdownGracePeriod: 30", "shutdownGracePeriod is not a duration"),
        ("shutdownGracePeriodByPodPriority: [hunter2]", "is not a list of priority"),
        ("kind: hunter2", "its kind is not KubeletConfiguration"),
        ("a: [hunter2", "not valid YAML"),
    ];
    for (fields, expected) in cases {
        let kubelet = configured("--config=/c", &[("/c", fields)]);
        let problem = &kubelet.config_problem;
        assert!(problem.contains(expected) && problem.contains("/c") && !problem.contains("hunter2"), "{problem}");
        assert!(kubelet.static_pod_path_assumed);
    }
    assert!(configured("--config=/gone", &[]).config_problem.starts_with("cannot read the kubelet's configuration"));
}

#[test]
fn the_nodes_own_kubelet_is_told_from_its_namesakes() {
    let tree = Tree::new();
    start(&tree, 1, "kubelet", "kubelet --version");
    start(&tree, 2, "kubelet", "kubelet --root-dir=/kind");
    tree.write("/proc/2/status", "Uid:\t0\t0\t0\t0\nNSpid:\t2\t118\n");
    start(&tree, 3, "kubelet", "kubelet --root-dir=/user");
    tree.write("/proc/3/status", "Uid:\t1000\t1000\t1000\t1000\nNSpid:\t3\n");
    start(&tree, 4, "k3s", "k3s kubectl get pods");
    start(&tree, 5, "kubelet", "");
    tree.write("/proc/60/cmdline", "/usr/bin/kubelet --root-dir /real\n");
    let kubelet = found(&tree);
    assert_eq!((kubelet.pid, &*kubelet.root_dir), (Some(60), "/real"));
}

#[test]
fn a_copy_needs_at_least_the_kubelets_folders() {
    let tree = Tree::new();
    assert!(found(&tree).config_problem.contains("--kubelet-config"), "pods/ alone is judged, with that caveat");
    let only_manifests = Overrides { static_pod_path: Some("/m".into()), ..Overrides::default() };
    assert!(!find(&tree.root, &only_manifests).unwrap().config_problem.is_empty(), "the rest is still unknown");
    fs::remove_dir(tree.path("/var/lib/kubelet/pods")).unwrap();
    tree.write("/etc/kubernetes/kubelet.conf", "apiVersion: v1\nkind: Config\n");
    assert!(matches!(find(&tree.root, &Overrides::default()), Err(NoKubelet::Copy)));
}

#[test]
fn the_service_is_the_one_that_holds_the_process_or_else_the_only_one_that_could() {
    let tree = Tree::new();
    tree.write("/var/lib/rancher/rke2/agent/etc/kubelet.conf.d/00-rke2-defaults.conf", HEAD);
    tree.write("/usr/local/lib/systemd/system/rke2-server.service", "");
    assert_eq!(found(&tree).service, "rke2-server");
    tree.write("/usr/local/lib/systemd/system/rke2-agent.service", "");
    assert_eq!(found(&tree).service, "", "RKE2 installs both");
    tree.write("/etc/systemd/system/multi-user.target.wants/rke2-agent.service", "");
    start(&tree, 7, "kubelet", "kubelet --cluster-dns=10.43.0.10");
    tree.write("/proc/7/cgroup", "0::/system.slice/ssh.service\n");
    assert_eq!(found(&tree).service, "rke2-agent");
    tree.write("/proc/7/cgroup", "0::/../../system.slice/rke2-edge.service\n");
    assert_eq!(found(&tree).service, "rke2-edge");

    start(&tree, 5, "k3s-agent", "k3s agent");
    assert_eq!(found(&tree).service, "k3s-agent");
}

#[test]
fn json_is_told_by_its_contents_and_not_by_its_name() {
    let tree = Tree::new();
    start(&tree, 7, "kubelet", "kubelet --config=/config.json --config-dir=/d");
    tree.write("/config.json", HEAD);
    tree.write("/d/README", "");
    assert!(!found(&tree).shutdown_config_json);
    tree.write("/d/40.conf", r#"{"kind": "KubeletConfiguration", "shutdownGracePeriod": "9s"}"#);
    assert!(found(&tree).shutdown_config_json);
}
