//! Every form of a dump gives the objects of the clean file, or a message that names the cause.
#![allow(clippy::unwrap_used)]

mod limits;
mod lines;
mod problems;

use std::{fs, io::Write, path::Path, process::Command};

use flate2::{Compression, write::GzEncoder};
use nodewise_dump::{Error, Item};
use nodewise_model::Object;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

const CLEAN: [&str; 3] = ["Node one", "Pod shop/web", "Pod shop/zebra"];

fn objects() -> [Value; 3] {
    let pod = |name| json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "shop"}});
    [
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "one", "labels": {"note": "é}\"]"}}}),
        pod("web"),
        pod("zebra"),
    ]
}

fn list(kind: &str, items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "items": items, "kind": kind, "metadata": {"resourceVersion": ""}})
}

fn kindless(objects: &[Value]) -> Vec<Value> {
    objects.iter().map(|object| json!({"metadata": object["metadata"]})).collect()
}

fn yaml(value: &Value) -> String {
    serde_saphyr::to_string(value).unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The program packs it, since the crate has no encoder.
fn xz(options: &str, bytes: &[u8]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Command::new("xz").args(["--stdout", options]).arg(file.path()).output().expect("xz is installed").stdout
}

fn tar(files: &[(&str, String)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, path, text.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(files: &[(&str, String)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (path, text) in files {
        archive.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn read_path(path: &Path) -> Result<Vec<String>, Error> {
    let mut seen = Vec::new();
    nodewise_dump::read(path, &|_| {}, &mut |item| match item {
        Item::Object(object) => seen.push(format!("{} {}", object.kind(), object.metadata().qualified_name())),
        Item::Host(host) => {
            seen.push(format!("host {} {}", host.node, fs::read_to_string(host.root.join("etc/a.yaml")).unwrap()))
        }
        Item::Lost { .. } => {}
        Item::Skipped(problem) => seen.push(format!("skipped {}", problem.rsplit_once("dump").unwrap().1)),
        Item::Listed(_) | Item::Incomplete(_) | Item::Snapshot(_) => {}
    })?;
    seen.sort();
    Ok(seen)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<String>, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("dump"), bytes).unwrap();
    read_path(&folder.path().join("dump"))
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    read(bytes).unwrap_err().to_string().rsplit_once("/dump").unwrap().1.into()
}

/// The objects of a file that is called `dump`, and the problems with it.
fn objects_and_problems(bytes: impl AsRef<[u8]>) -> (Vec<Object>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("dump"), bytes).unwrap();
    let (mut objects, mut problems) = (Vec::new(), Vec::new());
    nodewise_dump::read(&folder.path().join("dump"), &|_| {}, &mut |item| match item {
        Item::Object(object) => objects.push(object),
        Item::Skipped(problem) => problems.push(problem.rsplit_once("/dump").unwrap().1.into()),
        _ => {}
    })
    .unwrap();
    (objects, problems)
}

fn text_forms() -> Vec<(&'static str, String)> {
    let all = objects();
    let (nodes, pods) = all.split_at(1);
    let (node_list, pod_list) = (list("NodeList", &kindless(nodes)), list("PodList", &kindless(pods)));
    let logs = "==== START logs for container a of pod b/c ====\n{\"kind\":\"Node\"\nno end==== END logs for container a of pod b/c ====\n";
    vec![
        ("list", format!("{:#}\n", list("List", &all))),
        ("one on each line", all.iter().map(|object| format!("{object}\n")).collect()),
        ("bare array", json!(all).to_string()),
        ("list of lists", json!([list("List", nodes), pod_list]).to_string()),
        ("API lists", format!("{node_list}{pod_list}")),
        ("cluster-info dump", format!("{node_list:#}\n{logs}{pod_list:#}\n{logs}")),
        ("cluster-info dump in YAML", format!("{}---\n{}{logs}", yaml(&node_list), yaml(&pod_list))),
        ("YAML list", yaml(&list("List", &all))),
        ("YAML appended", yaml(&all[0]) + &yaml(&list("List", pods))),
        ("Markdown", format!("```yaml\n{}```\n\n```json\n{pod_list:#}\n```", yaml(&node_list))),
        ("YAML then JSON", format!("{}Warning: deprecated\n{pod_list:#}", yaml(&node_list))),
        ("helm", all.iter().map(|object| format!("---\n# Source: a.yaml\n{}spec:\n---\n", yaml(object))).collect()),
        (
            "anchors across items",
            "kind: List\nitems:\n  - {kind: Node, metadata: {name: one}}\n  - kind: Pod\n    metadata: &shop\n      name: web\n      \
             namespace: shop\n  - {kind: Pod, metadata: {<<: *shop, name: zebra}}\n"
                .into(),
        ),
    ]
}

#[test]
fn every_text_form_in_every_encoding_gives_the_same_objects() {
    for (form, text) in text_forms() {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), windows.as_bytes(), &utf16, &gzip(&utf16)] {
            assert_eq!(read(bytes).unwrap(), CLEAN, "{form}");
        }
    }
}

#[test]
fn a_bundle_reads_the_same_as_a_folder_a_tar_and_a_zip() {
    let all = objects();
    let files = [
        ("bundle/cluster-resources/nodes.json", json!(kindless(&all[..1])).to_string()),
        ("bundle/cluster-resources/pods/shop.json", json!({"items": kindless(&all[1..2])}).to_string()),
        ("bundle/cluster-resources/pods/shop-errors.json", json!(["forbidden"]).to_string()),
        ("bundle/namespaces/shop/pods/zebra/zebra.yaml", format!("---\n{}", yaml(&all[2]))),
        ("bundle/namespaces/shop/pods/zebra/current.log", "{ not a dump".into()),
        ("bundle/._nodes.json", "\0\0".into()),
        ("bundle/version.yaml", "versionNumber: 1".into()),
        ("bundle/hosts/one/etc/a.yaml", "kind: Pod".into()),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in &files {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), text).unwrap();
    }
    let expected = [&CLEAN[..], &["host one kind: Pod"]].concat();
    assert_eq!(read_path(folder.path()).unwrap(), expected);
    for archive in [tar(&files), gzip(&tar(&files)), xz("-1", &tar(&files)), zip(&files)] {
        assert_eq!(read(&archive).unwrap(), expected);
        assert!(refusal(&archive[..archive.len() / 2 + 9]).contains("cut off"));
    }
}

#[test]
fn an_insights_archive_gives_kinds_by_folder() {
    let all = kindless(&objects());
    let files = [
        ("config/node/one.json", all[0].to_string()),
        ("config/pod/shop/web.json", all[1].to_string()),
        ("conditional/namespaces/shop/pods/zebra/zebra.json", all[2].to_string()),
        ("config/pdbs/node/web.json", json!({"metadata": {"name": "web", "namespace": "node"}}).to_string()),
        ("config/version.json", json!({"metadata": {"name": "version"}}).to_string()),
        ("config/node/other.json", json!({"apiVersion": "longhorn.io/v1", "metadata": {"name": "other"}}).to_string()),
        ("namespaces/shop/pods/web/virt-launcher.json", json!({"level": "info"}).to_string()),
    ];
    assert_eq!(read(gzip(&tar(&files))).unwrap(), [&CLEAN[..], &["PodDisruptionBudget node/web"]].concat());
}

#[test]
fn an_anchor_serves_later_items_and_an_ampersand_in_a_string_is_none() {
    let text = "kind: List\nitems:\n\
        - kind: Pod\n  metadata: &meta {name: web, namespace: &ns shop}\n\
        - kind: Secret\n  data: |\n    other: &ns kube-system\n\
        - kind: Pod\n  a: b: c\n\
        - kind: Pod\n  spec: {<<: *meta}\n  metadata: &meta {name: zebra, namespace: *ns}\n\
        - kind: Service\n  metadata: *meta\n\
        - kind: Job\n  metadata: {name: 7e91234, namespace: *ns}\n";
    let seen = read(text).unwrap();
    assert_eq!(seen[..4], ["Job shop/7e91234", "Pod shop/web", "Pod shop/zebra", "Service shop/zebra"]);
    assert!(seen.len() == 5 && seen[4].starts_with("skipped , line 9: this is not valid YAML"), "{seen:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// `PROPTEST_CASES` turns this into a longer fuzzing run.
    #[test]
    fn a_damaged_dump_gives_objects_or_a_located_error(
        form in prop::sample::select(text_forms()),
        damage in prop::collection::vec((any::<prop::sample::Index>(), 0..12usize, r#"[-{}\[\]":,#&*\\ \n\t.é]{0,4}"#), 1..6),
    ) {
        let mut bytes = form.1.into_bytes();
        for (place, removed, inserted) in damage {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed), inserted.bytes());
        }
        let lines = bytes.split(|byte| *byte == b'\n').count();
        match read(&bytes) {
            Ok(seen) => prop_assert!(seen.iter().filter(|item| !item.starts_with("skipped")).count() <= CLEAN.len()),
            Err(error) => prop_assert!(error.line.is_none_or(|line| line <= lines + 1), "{error}"),
        }
    }
}
