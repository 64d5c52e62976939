use std::sync::Arc;

use nodewise_proto::{
    json::Json,
    v1::{Finding, Report},
};
use serde_json::{Value, json};

use super::*;
use crate::{NodeReport, World, testing};

const GIB: u64 = 1 << 30;

/// Each pod's name, priority and request, and the GiB in its writable layer and in its emptyDir.
const PODS: [(&str, i32, u64, u64, u64); 6] = [
    ("within", 0, 20, 3, 3),
    ("important", 10, 0, 9, 9),
    ("layer", 0, 0, 5, 1),
    ("volume", 0, 0, 2, 3),
    ("requested", 0, 4, 4, 4),
    ("critical", 2_000_000_000, 0, 1, 1),
];

/// Node `a` with a disk of 100 GiB, of which 30 are free. `changes` are merged into its observation.
fn world(version: &str, is_under_pressure: bool, changes: &Value) -> World {
    let condition = json!({"type": "DiskPressure", "status": if is_under_pressure { "True" } else { "False" }});
    let status = json!({"conditions": [condition], "nodeInfo": {"kubeletVersion": version}});
    let mut objects = vec![json!({"kind": "Node", "metadata": {"name": "a"}, "status": status})];
    let (mut pods, mut empty_dirs) = (Vec::new(), Vec::new());
    for (name, priority, request, layer, volume) in PODS {
        let container =
            json!({"name": "main", "resources": {"requests": {"ephemeral-storage": format!("{request}Gi")}}});
        let volumes = json!([{"name": "data", "hostPath": {"path": format!("/data/{name}")}}]);
        let spec = json!({"nodeName": "a", "priority": priority, "containers": [container], "volumes": volumes});
        let metadata = json!({"namespace": "shop", "name": name, "uid": name});
        objects.push(json!({"kind": "Pod", "metadata": metadata, "spec": spec, "status": {"phase": "Running"}}));
        let layer = json!({"usedBytes": layer * GIB, "inodes": 10 - layer});
        pods.push(json!({"podUid": name, "containers": [{"name": "main", "running": true, "writableLayer": layer, "logs": {}}]}));
        empty_dirs.push(json!({"podUid": name, "volume": "scratch", "usedBytes": volume * GIB}));
    }
    let hard = json!({"nodefs.available": "10%", "imagefs.available": "15%", "imagefs.inodesFree": "5%"});
    let disk = json!({
        "capacityBytes": 100 * GIB, "availableBytes": 30 * GIB, "reservedBytes": 5 * GIB,
        "inodes": 1000, "freeInodes": 900, "holdsLogs": true,
    });
    let images = json!({"kind": "IMAGES", "path": "/var/lib/containerd", "usage": {"usedBytes": 12 * GIB}});
    let mut observation = json!({
        "live": true,
        "kubelet": {"evictionHard": hard, "evictionDefaultSince": {"imagefs.inodesFree": 30}},
        "storage": {"disk": disk, "pods": pods, "emptyDirs": empty_dirs, "folders": [images], "runtime": {"layout": "SINGLE"}},
    });
    json_patch::merge(&mut observation, changes);
    let Json(report): Json<Report> = serde_json::from_value(json!({"node": "a", "observation": observation})).unwrap();
    let mut world = testing::world_of(&objects);
    world.reports.insert("", "a", Arc::new(NodeReport::new(report, world.now)));
    world
}

fn file_systems(version: &str, changes: &Value) -> Vec<FileSystem> {
    world(version, false, changes).with_host("a", describe).unwrap().unwrap().file_systems
}

fn order(file_system: &FileSystem) -> String {
    file_system.eviction_order.iter().map(|at| &*at.pod).collect::<Vec<_>>().join(" ")
}

fn finding(changes: &Value) -> Option<Finding> {
    testing::findings(&pressure::RULE, &world("v1.34.0", false, changes)).pop()
}

#[test]
fn the_shares_add_up_to_all_that_is_not_available() {
    let [single] = &file_systems("v1.34.0", &json!({}))[..] else { panic!() };
    let shares: Vec<_> = single.shares.iter().map(|share| (share.kind(), share.used_bytes / GIB)).collect();
    let measured = [(Kind::EmptyDir, 21), (Kind::WritableLayer, 24), (Kind::Logs, 0), (Kind::Images, 12)];
    assert_eq!(shares, [&measured[..], &[(Kind::Reserved, 5), (Kind::Other, 8)]].concat());
}

#[test]
fn each_file_system_ranks_pods_by_what_the_kubelet_takes_it_to_hold() {
    let orders = |version, layout| {
        let file_systems = file_systems(version, &json!({"storage": {"runtime": {"layout": layout}}}));
        file_systems.iter().map(order).collect::<Vec<_>>()
    };
    let (by_all, by_volumes) = ("layer volume requested important within", "volume layer important requested within");
    let by_layers = "layer volume important requested within";
    assert_eq!(orders("v1.34.0", "SINGLE"), [by_all]);
    assert_eq!(orders("v1.34.0", "SEPARATE_IMAGE_FS"), [by_volumes, by_layers]);
    assert_eq!(orders("v1.31.0", "SPLIT_IMAGE_FS"), [by_all, "layer volume requested within important"]);
    assert_eq!(orders("v1.30.0", "SPLIT_IMAGE_FS"), [by_volumes, by_layers]);
}

#[test]
fn a_shortage_of_inodes_ranks_by_inodes_where_the_kubelet_has_that_default() {
    let few_inodes = json!({"storage": {"disk": {"freeInodes": 40}}});
    let short = file_systems("v1.30.0", &few_inodes).remove(0);
    assert_eq!((short.ranked_by_inodes, &*order(&short)), (true, "volume layer requested within important"));
    assert!(!file_systems("v1.29.9", &few_inodes)[0].ranked_by_inodes);
}

#[test]
fn the_first_threshold_may_be_the_image_file_systems_or_a_soft_one() {
    let first = |kubelet: Value| file_systems("v1.34.0", &json!({"kubelet": kubelet}))[0].thresholds[0].label();
    assert_eq!(first(json!({})), "imagefs.available<15%");
    assert_eq!(first(json!({"evictionHard": {"imagefs.available": "100%"}})), "nodefs.available<10%");
    let soft =
        json!({"evictionSoft": {"nodefs.available": "20Gi"}, "evictionSoftGracePeriod": {"nodefs.available": "2m"}});
    assert_eq!(first(soft), "nodefs.available<20Gi for 2m");
}

#[test]
fn pressure_is_forecast_from_lasting_growth_or_from_a_folder_that_leaves_ten_minutes() {
    let growing = |kind, seconds: u64| {
        let usage = json!({"usedBytes": GIB, "growthBytesPerSecond": 15 * GIB / seconds});
        finding(&json!({"storage": {"folders": [{"kind": kind, "path": "/data/layer", "usage": usage}]}}))
    };
    let lasting = |seconds: u64| finding(&json!({"storage": {"disk": {"growthBytesPerSecond": 15 * GIB / seconds}}}));
    assert_eq!(
        [finding(&json!({})), lasting(4000), growing("IMAGES", 200), growing("HOST_PATH", 900)],
        [None, None, None, None]
    );
    assert!(lasting(1500).unwrap().evidence.iter().any(|fact| fact.ends_with("15% is met in under 30 minutes")));

    let found = growing("HOST_PATH", 200).unwrap();
    let evidence = found.evidence.join("\n");
    assert!(evidence.contains("nodefs holds hostPath /data/layer of pod shop/layer"), "{evidence}");
    assert!(found.severity == "warning" && evidence.contains("evicted next for nodefs: pod shop/layer"), "{evidence}");
}

#[test]
fn the_condition_needs_no_agent_and_then_names_what_could_fill_the_disk() {
    let mut world = world("v1.34.0", true, &json!({}));
    world.reports.remove("", "a");
    let [found] = &testing::findings(&pressure::RULE, &world)[..] else { panic!() };
    assert!(found.severity == "critical" && found.evidence[0].contains("hostPath /data/critical"), "{found:?}");
}
