use std::{fs, path::Path};

use nodewise_model::Kind;
use nodewise_rules::WorldOptions;
use serde_json::{Value, json};

use super::{Dump, ROOM, Room};
use crate::kind_coverage;

/// A list of one object in each of these namespaces.
fn list(kind: &str, namespaces: &[&str]) -> Value {
    let item = |namespace| json!({"metadata": {"name": "one", "namespace": namespace}, "spec": {}});
    json!({"apiVersion": "v1", "kind": format!("{kind}List"), "items": namespaces.iter().map(item).collect::<Vec<_>>()})
}

fn pods(namespaces: &[&str]) -> Value {
    list("Pod", namespaces)
}

/// The namespaces shop, web and spare, in a list of this kind.
fn namespaces(list_kind: &str) -> Value {
    let items = ["shop", "web", "spare"].map(|name| json!({"kind": "Namespace", "metadata": {"name": name}}));
    json!({"apiVersion": "v1", "kind": list_kind, "items": items})
}

fn states(of_pods: &str, of_services: &str) -> [String; 2] {
    [of_pods.into(), of_services.into()]
}

/// The absent namespaces of a folder with these files, and the coverage of pods and of services.
fn collected(files: &[(&str, &[Value])]) -> (String, [String; 2]) {
    let folder = tempfile::tempdir().unwrap();
    for (name, documents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).unwrap();
        fs::write(path, documents.iter().map(|document| format!("{document}\n")).collect::<String>()).unwrap();
    }
    let mut dump = Dump::default();
    dump.read(folder.path(), &|_| {}).unwrap();
    let view = dump.into_engine(None, WorldOptions::default()).view();
    let coverage = [Kind::Pod, Kind::Service].map(|kind| kind_coverage::to_proto(&view.world.cluster, kind, 0).state);
    (view.basis().absent_namespaces.join(" "), coverage)
}

#[test]
fn an_empty_namespace_is_not_absent_where_typed_lists_covered_it() {
    let (whole, typed, untyped) =
        ((String::new(), states("whole", "absent")), namespaces("NamespaceList"), namespaces("List"));
    let declared = ("ns.json", &[untyped][..]);
    assert_eq!(collected(&[declared, ("a.json", &[pods(&["shop", "web"])])]), whole, "one list across namespaces");
    assert_eq!(collected(&[("a.json", &[typed, pods(&["shop"])])]), whole, "one list of each kind");
    let each = [pods(&["shop"]), pods(&["web"]), pods(&[])];
    assert_eq!(collected(&[declared, ("a.json", &each)]), whole, "one list for each namespace");
    for path in ["namespaces/spare/core/pods.json", "cluster-resources/pods/spare.json", "spare/pods.json"] {
        assert_eq!(collected(&[declared, ("a.json", &each[..2]), (path, &[pods(&[])])]).0, "", "{path}");
    }
}

#[test]
fn a_namespace_stays_absent_where_it_may_have_been_left_out() {
    let partial = |absent: &str| (absent.to_owned(), states("partial", "absent"));
    let declared = ("ns.json", &[namespaces("NamespaceList")][..]);
    assert_eq!(collected(&[declared, ("a.json", &[pods(&["shop"])])]), partial("spare web"));
    assert_eq!(collected(&[declared, ("a.json", &[pods(&["shop"]), pods(&["web"])])]), partial("spare"));
    assert_eq!(collected(&[declared, ("a.json", &[pods(&["shop"]), pods(&[])])]), partial("spare web"));

    let mut untyped = pods(&["shop", "web"]);
    untyped["kind"] = json!("List");
    (0..2).for_each(|index| untyped["items"][index]["kind"] = json!("Pod"));
    assert_eq!(collected(&[declared, ("a.json", &[untyped])]), partial("spare"));

    let spec = json!({"claimRef": {"namespace": "spare", "name": "data"}});
    let bound =
        json!({"kind": "PersistentVolume", "metadata": {"name": "v"}, "spec": spec, "status": {"phase": "Bound"}});
    assert_eq!(collected(&[declared, ("a.json", &[pods(&["shop", "web"]), bound])]), partial("spare"));
}

#[test]
fn one_kind_can_be_whole_while_another_is_partial() {
    let lists = [list("Service", &["shop", "web"]), pods(&["shop"])];
    let found = collected(&[("ns.json", &[namespaces("List")]), ("a.json", &lists)]);
    assert_eq!(found, ("spare".into(), states("partial", "whole")));
}

#[test]
fn pods_that_were_collected_by_namespace_are_whole_only_if_every_namespace_was_visited() {
    let state_of_pods = |files: &[(&str, &[Value])]| collected(files).1[0].clone();
    let stream = [pods(&["kube-system"]), pods(&[]), pods(&["shop"]), pods(&[])];
    assert_eq!(state_of_pods(&[("a.json", &stream[..2])]), "partial", "cluster-info dump");
    assert_eq!(state_of_pods(&[("a.json", &stream)]), "whole", "cluster-info dump -A");

    for path in ["NAME/pods.json", "namespaces/NAME/core/pods.json", "cluster-resources/pods/NAME.json"] {
        let [system, public] = ["kube-system", "kube-public"].map(|name| path.replace("NAME", name));
        let files = [(system.as_str(), &stream[..1]), (public.as_str(), &stream[1..2])];
        assert_eq!([state_of_pods(&files[..1]), state_of_pods(&files)], ["partial", "whole"], "{path}");
    }
}

#[test]
fn a_node_shows_that_pods_are_missing_by_its_images_and_by_its_volumes() {
    let with = |status: Value, namespace: &str| {
        let node = json!({"kind": "Node", "metadata": {"name": "a"}, "status": status});
        let pod = json!({"kind": "Pod", "metadata": {"name": "p", "namespace": namespace}, "spec": {"nodeName": "a"}});
        collected(&[("a.json", &[node, pod])]).1[0].clone()
    };
    assert_eq!(with(json!({"images": [{}]}), "shop"), "partial");
    assert_eq!(with(json!({"images": [{}]}), "kube-system"), "whole");
    assert_eq!(with(json!({"volumesInUse": ["kubernetes.io/csi/disk^1"]}), "kube-system"), "partial");
}

#[test]
fn a_kind_is_partial_where_one_namespaces_list_is_missing() {
    let lists = [pods(&["a", "b", "c"]), list("Service", &["a"]), list("Service", &["b"])];
    assert_eq!(collected(&[("a.json", &lists)]).1, ["whole", "partial"]);
}

fn read_hundred(room: &Room, document: &dyn Fn(usize) -> Value) -> Result<(), String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, (0..100).map(|index| format!("{}\n", document(index))).collect::<String>()).unwrap();
    Dump::default().read_within(room, file.path(), &|_| {}).map_err(|error| error.to_string())
}

#[test]
fn a_pod_or_a_node_counts_once_however_many_copies_there_are() {
    for (kind, room) in [("Pod", Room { pods: 50, ..ROOM }), ("Node", Room { nodes: 50, ..ROOM })] {
        let read = |names: usize| {
            read_hundred(&room, &|index| json!({"kind": kind, "metadata": {"name": format!("a{}", index % names)}}))
        };
        assert_eq!(read(50), Ok(()));
        assert!(read(51).unwrap_err().contains("pods or"));
    }
}

#[test]
fn all_that_is_kept_counts_towards_one_limit_and_what_is_shared_counts_once() {
    let read = |document: &dyn Fn(usize) -> Value| read_hundred(&Room { bytes: 500_000, ..ROOM }, document);
    let pod = |name: usize, image: usize| {
        let containers = vec![json!({"image": format!("i{image}")}); 50];
        json!({"kind": "Pod", "metadata": {"name": format!("p{name}")}, "spec": {"containers": containers}})
    };
    assert_eq!(read(&|index| pod(index, 0)), Ok(()));
    let unreadable = |_| json!({"kind": "Node", "metadata": {"name": "a".repeat(10_000)}, "spec": 1});
    let boots =
        |_| json!({"apiVersion": "nodewise/v1", "kind": "NodeBoots", "message": {"boots": vec![json!({}); 50]}});
    for refusal in [read(&|index| pod(index, index)), read(&unreadable), read(&boots)] {
        assert!(refusal.as_ref().unwrap_err().contains("MiB of memory"), "{refusal:?}");
    }
}
