use nodewise_proto::{
    json::Json,
    v1::{Detection, NodeContext, Observation},
};
use serde_json::{Value, json};

use super::*;
use crate::{Host, testing};

const MIB: u64 = 1 << 20;

fn message<M: prost::Name + Default>(value: Value) -> M {
    serde_json::from_value::<Json<M>>(value).unwrap().0
}

fn live(mut storage: Value) -> Observation {
    json_patch::merge(&mut storage, &json!({"mounts": {"count": 50}}));
    let kubelet = json!({"rootDir": "/data/kubelet", "evictionHard": {"nodefs.available": "10%"}});
    message(json!({"live": true, "kubelet": kubelet, "storage": storage}))
}

/// One running pod of a Deployment, with UID `u`.
fn web(changes: Value) -> NodeContext {
    let owner = json!({"kind": "Deployment", "namespace": "shop", "name": "web"});
    let mut pod = json!({"uid": "u", "namespace": "shop", "name": "web-1", "phase": "Running", "owner": owner});
    json_patch::merge(&mut pod, &changes);
    message(json!({"time": "2026-05-31T23:00:00Z", "pods": [pod]}))
}

fn scratch(used: u64, growth: u64) -> Value {
    json!({"podUid": "u", "volume": "scratch", "usedBytes": used, "growthBytesPerSecond": growth})
}

/// Each detection's severity, then `?` for each gap.
fn verdict(rule: &'static Rule, observation: &Observation, context: Option<&NodeContext>) -> String {
    let outcome = testing::judge_host(rule, observation, context);
    let severities = outcome.detections.iter().map(|found| found.severity.as_str());
    severities.chain(outcome.gaps.iter().map(|_| "?")).collect::<Vec<_>>().join(" ")
}

fn only(rule: &'static Rule, observation: &Observation, context: &NodeContext) -> Detection {
    let [found] = testing::judge_host(rule, observation, Some(context)).detections.try_into().unwrap();
    found
}

#[test]
fn a_size_limit_is_near_by_share_or_by_time_left() {
    let rule = &emptydir_near_limit::RULE;
    let volumes = json!([{"name": "scratch", "sizeLimitBytes": 100 * MIB}]);
    let (pod, critical) =
        (web(json!({"volumes": volumes})), web(json!({"volumes": volumes, "priority": 2_000_000_000})));
    let at = |used, growth| live(json!({"emptyDirs": [scratch(used * MIB, growth)]}));
    for (used, growth, expected) in [
        (79, 0, ""),
        (80, 0, "warning"),
        (95, 0, "critical"),
        (10, 20_000, ""),
        (10, 30_000, "warning"),
        (10, MIB, "critical"),
    ] {
        assert_eq!(verdict(rule, &at(used, growth), Some(&pod)), expected, "{used} MiB, {growth} B/s");
    }
    assert_eq!(verdict(rule, &at(99, 0), Some(&critical)), "info");
    assert_eq!(verdict(rule, &at(99, 0), None), "?");
    assert_eq!(only(rule, &at(81, 0), &pod), only(rule, &at(88, 0), &pod), "evidence does not tick");
    assert!(only(rule, &at(81, 0), &pod).patches[0].body.contains(r#""sizeLimit":"200Mi""#));
    let partial = live(json!({"emptyDirs": [{"podUid": "u", "volume": "scratch", "partial": true}]}));
    assert_eq!(verdict(rule, &partial, Some(&pod)), "?");
}

#[test]
fn a_pods_limit_counts_its_disk_volumes_and_logs_once() {
    let pod = web(json!({"ephemeralLimitBytes": 100 * MIB}));
    let other = |medium| json!({"podUid": "u", "volume": "other", "usedBytes": 30 * MIB, "medium": medium});
    let with = |medium| live(json!({"emptyDirs": [scratch(40 * MIB, 0), other(medium)], "logBytes": {"u": 10 * MIB}}));
    assert_eq!(verdict(&emptydir_near_limit::RULE, &with(""), Some(&pod)), "warning");
    assert_eq!(verdict(&emptydir_near_limit::RULE, &with("Memory"), Some(&pod)), "?", "layers are unknown");
}

/// A node on which container `main` of pod `u` runs, beside `init`, which has ended and left large logs.
fn with_container(layout: &str, layer: u64, logs: u64, log_growth: u64) -> Observation {
    let logs = json!({"usedBytes": logs * MIB, "growthBytesPerSecond": log_growth});
    let main = json!({"name": "main", "running": true, "writableLayer": {"usedBytes": layer * MIB}, "logs": logs});
    let init = json!({"name": "init", "logs": {"usedBytes": 500 * MIB}});
    let pods = json!([{"podUid": "u", "containers": [init, main], "hostsFileBytes": 4096}]);
    let mut observation = live(json!({"pods": pods, "runtime": {"layout": layout}}));
    observation.kubelet.as_mut().unwrap().container_log_max_bytes = 50 * MIB;
    observation
}

#[test]
fn a_containers_limit_counts_its_logs_and_its_layer_unless_images_are_apart() {
    let rule = &emptydir_near_limit::RULE;
    let limited =
        |pod: u64| web(json!({"ephemeralLimitBytes": pod * MIB, "containerEphemeralLimits": {"main": 100 * MIB}}));
    for (layout, layer, logs, pod_limit, expected) in [
        ("SINGLE", 60, 10, 300, ""),
        ("SINGLE", 60, 25, 300, "warning"),
        ("SINGLE", 60, 25, 100, "warning"),
        ("SEPARATE_IMAGE_FS", 60, 25, 300, ""),
        ("SEPARATE_IMAGE_FS", 60, 25, 100, "warning"),
        ("SEPARATE_IMAGE_FS", 0, 96, 300, "critical"),
    ] {
        let observation = with_container(layout, layer, logs, 0);
        assert_eq!(verdict(rule, &observation, Some(&limited(pod_limit))), expected, "{layout} {layer} {logs}");
    }
    let mut observation = with_container("SINGLE", 60, 25, 0);
    let found = only(rule, &observation, &limited(300));
    assert!(found.message.starts_with("Container main") && found.evidence[0].ends_with("layer of container main"));

    let context = limited(300);
    let pods = pod_storage(&Host::new("n", &observation, Some(&context), nodewise_testing::NOW).unwrap());
    assert_eq!((pods[0].used_bytes, pods[0].partial), (85 * MIB + 4096, false));

    observation.kubelet.as_mut().unwrap().storage_limits_unenforced = true;
    assert_eq!(verdict(rule, &observation, Some(&context)), "info");
}

#[test]
fn growing_logs_count_only_if_rotation_lets_them_reach_the_limit() {
    let with_limit = |limit: u64| {
        let pod = web(json!({"ephemeralLimitBytes": limit * MIB}));
        verdict(&emptydir_near_limit::RULE, &with_container("SINGLE", 0, 5, MIB), Some(&pod))
    };
    assert_eq!([with_limit(40), with_limit(100)], ["critical", ""]);
}

#[test]
fn opt_in_checks_say_how_to_turn_them_on_and_a_copy_is_never_clear() {
    let mut observation = live(json!({"mounts": {"unprobedCount": 1}}));
    for (rule, flag) in [(&deleted_files_held::RULE, "--deleted-files"), (&mount_unresponsive::RULE, "--probe-mounts")]
    {
        observation.live = true;
        assert!(testing::judge_host(rule, &observation, None).gaps[0].gap.to_string().contains(flag));
        observation.live = false;
        assert_eq!(
            testing::judge_host(rule, &observation, None).gaps,
            [nodewise_findings::Unchecked::expected(nodewise_findings::Gap::NeedsLiveNode)]
        );
    }
    assert_eq!(verdict(&mount_unresponsive::RULE, &live(json!({})), None), "", "nothing there can hang");
}

#[test]
fn deleted_files_count_by_their_share_of_the_disk() {
    let holding = |mib: u64| {
        let disk = json!({"capacityBytes": 1000 * MIB, "availableBytes": 200 * MIB});
        let holders =
            json!([{"podUid": "u", "command": "java", "bytes": mib * MIB}, {"command": "cron", "bytes": MIB}]);
        live(json!({"disk": disk, "deletedFiles": {"holders": holders}}))
    };
    let verdicts = [40, 50, 300].map(|mib| verdict(&deleted_files_held::RULE, &holding(mib), Some(&web(json!({})))));
    assert_eq!(verdicts, ["", "warning", "critical"]);
}

#[test]
fn a_hung_mount_is_named_with_its_pod_and_claim() {
    let mount = json!({"path": "/m", "podUid": "u", "volume": "pv-1", "fsType": "nfs4", "servers": ["10.0.0.9"]});
    let observation = live(json!({"mounts": {"unresponsive": [{"mount": mount, "sign": "silent", "certain": true}]}}));
    let pod = web(json!({"volumes": [{"name": "data", "claim": "orders", "persistentVolume": "pv-1"}]}));
    let found = only(&mount_unresponsive::RULE, &observation, &pod);
    assert_eq!((&*found.cause, &*found.evidence[0]), ("10.0.0.9", "pod shop/web-1, claim orders, at /m: silent"));
}

#[test]
fn one_leak_on_two_paths_is_one_finding() {
    let stacks = json!([{"path": "/mnt/it's", "count": 8}, {"path": "/srv/data", "count": 7}]);
    let found = only(&mount_leak::RULE, &live(json!({"mounts": {"stacks": stacks, "limit": 100}})), &web(json!({})));
    assert_eq!((&*found.severity, found.evidence.len()), ("warning", 2));
    assert!(found.fix.contains(r"-gt 1 ]; do umount '/mnt/it'\''s' || break; done"));
    assert!(found.fix.ends_with("do umount /srv/data || break; done"));
    assert_eq!(verdict(&mount_leak::RULE, &live(json!({"mounts": {"limit": 62}})), None), "critical");
    assert_eq!(verdict(&mount_leak::RULE, &live(json!({"mounts": {"limit": 63}})), None), "");
}

#[test]
fn an_orphan_needs_age_a_newer_list_and_no_static_pod() {
    let (rule, pods) = (&orphan_pod_directory::RULE, web(json!({})));
    let folder = |uid: &str, time: &str| live(json!({"idlePodFolders": [{"podUid": uid, "modifiedTime": time}]}));
    let old = "2026-05-01T00:00:00Z";
    assert_eq!(verdict(rule, &folder("a-b", old), Some(&pods)), "warning");
    assert_eq!(verdict(rule, &folder("a-b", old), None), "?");
    assert_eq!(verdict(rule, &folder("u", old), Some(&pods)), "");
    assert_eq!(verdict(rule, &folder("a-b", "2026-05-31T23:30:00Z"), Some(&pods)), "?", "the list is older");
    assert_eq!(verdict(rule, &folder("a-b", "2026-05-31T23:59:00Z"), Some(&pods)), "");

    let manifests = json!({"manifests": [{"inEffect": true, "pod": {"namespace": "kube-system", "name": "etcd-n"}}]});
    let hashed = Observation { static_pods: Some(message(manifests)), ..folder("565647d2f94f78a1", old) };
    assert_eq!(verdict(rule, &hashed, Some(&pods)), "", "it may be that of the static pod with no mirror");
}

#[test]
fn an_unmounted_volume_matters_only_while_its_pod_runs() {
    let observation = live(json!({"mounts": {"unmounted": [{"mount": {"podUid": "u", "driver": "disk.csi"}}]}}));
    let changes = [json!({}), json!({"phase": "Pending"}), json!({"deletionTime": "2026-05-31T23:59:00Z"})];
    let verdicts = changes.map(|changes| verdict(&volume_not_mounted::RULE, &observation, Some(&web(changes))));
    assert_eq!(verdicts, ["critical", "", ""]);
}

#[test]
fn a_driver_must_use_the_kubelets_folder_or_an_alias_of_it() {
    let with = |paths: &[&str]| {
        let volumes: Vec<Value> = paths.iter().map(|path| json!({"hostPath": path})).collect();
        let observation = live(json!({"rootAliases": ["/link"]}));
        verdict(&csi_kubelet_dir_mismatch::RULE, &observation, Some(&web(json!({"volumes": volumes}))))
    };
    assert_eq!(with(&["/var/lib/kubelet/plugins_registry/"]), "critical");
    assert_eq!(with(&["/data/kubelet/plugins_registry", "/var/lib/kubelet/pods"]), "critical");
    assert_eq!(with(&["/link/plugins_registry", "/data/kubelet", "/var/log/pods"]), "");
    assert_eq!(with(&["/var/lib/kubelet"]), "", "it is no driver");
}
