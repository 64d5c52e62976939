//! What is wrong with a dump is named, and spares the rest of it.

use super::*;

#[test]
fn a_dump_that_ends_inside_a_log_is_read_and_says_so() {
    let start = format!("{}\n==== START logs for container a of pod b/c ====\n", list("List", &objects()));
    for end in ["", "{\"half\": ", "a line\n==== END lo"] {
        let caveat = "skipped , line 2: the file ends inside this log, so later namespaces may be missing";
        assert_eq!(read(format!("{start}{end}")).unwrap(), [&CLEAN[..], &[caveat]].concat());
    }
}

#[test]
fn a_kind_in_the_wrong_case_is_named() {
    let seen = read("kind: Poddisruptionbudget\n---\napiVersion: example.com/v1\nkind: POD\n").unwrap();
    assert_eq!(seen, ["skipped , line 1: Kubernetes has no kind `Poddisruptionbudget`: write `PodDisruptionBudget`"]);
}

#[test]
fn a_redacted_value_does_not_hide_its_object() {
    let text = "- kind: NodeClaim\n  metadata: {name: one}\n  status:\n    ***HIDDEN***:80: ***HIDDEN***\n";
    assert_eq!(read(text).unwrap(), ["NodeClaim one"]);
}

#[test]
fn an_object_of_another_kind_may_be_invalid_deep_or_large() {
    let deep = format!("{}\"]\\\"\"{}", "[".repeat(100), "]".repeat(100));
    let node = objects()[0].to_string();
    let large = format!("  {}\n", "a".repeat(1 << 20)).repeat(33);
    for text in [
        format!("kind: Report\nspec: *unknown\n---\n{node}"),
        format!("- apiVersion: longhorn.io/v1\n  kind: Node\n  spec: a: b\n- {node}\n"),
        format!("kind: Report\nspec: {deep}\n---\n{node}"),
        format!("kind: Report\nspec: |\n{large}---\n{node}"),
        format!("{{\"apiVersion\": \"example.com/v1\", \"spec\": {deep}}}{node}"),
        format!("[{{\"kind\": \"Report\", \"spec\": {deep}}}, {node}]"),
        format!("{{\"kind\": \"ReportList\", \"items\": [{{\"spec\": {deep}}}]}}{node}"),
    ] {
        assert_eq!(read(&text).unwrap(), ["Node one"], "{text:.80}");
    }
}

#[test]
fn a_broken_file_in_a_bundle_is_reported_only_if_it_could_hold_what_is_read() {
    let with =
        |path, text: &str| read(tar(&[(path, text.into()), ("all.json", json!(objects()).to_string())])).unwrap();
    for (path, text) in [
        ("metrics.json", &*format!("{{\"series\": {}", "[".repeat(100))),
        ("app/log.json", "{\"level\": \"info\"}\n{\"level\": \"in"),
        ("app/config.yaml", "address: a: b\n"),
        ("roles.json", "{\"kind\": \"RoleList\", \"items\": [{\"metadata\": \"***HIDDEN***}]}"),
        ("cluster-resources/custom-resources/nodes.longhorn.io/a.json", "[{\"kind\": \"Node\", "),
    ] {
        assert_eq!(with(path, text), CLEAN, "{path}");
    }
    for (path, text) in [
        ("cluster-resources/pods/shop.json", "{\"ite"),
        ("cluster-resources/custom-resources/nodepools.karpenter.sh.json", "[{\"apiVersion\": "),
        ("more.json", "{\"kind\": \"PodList\", "),
        ("more.json", "\0\0"),
        ("chart.yaml", "kind: {{ .Values.kind }}\nspec: a: b\n"),
        ("chart.yaml", "apiVersion: {{ include \"version\" }}\nkind: Deployment\nspec: a: b\n"),
    ] {
        let seen = with(path, text);
        assert!(seen.len() == 4 && seen[3].starts_with(&format!("skipped /{path}")), "{seen:?}");
    }
}

#[test]
fn one_bad_object_is_named_and_the_rest_are_read() {
    let bad = json!({"kind": "Node", "metadata": {"name": "bad"}, "status": {"capacity": {"cpu": "lots"}}});
    let seen = read(format!("[\n{bad},\n{}]", objects()[0])).unwrap();
    assert_eq!(
        seen,
        ["Node one", "skipped , line 2: Node bad could not be read: a value is malformed, at or near cpu"]
    );

    let seen =
        read("apiVersion: v1\nitems:\n- kind: Pod\n  a: b: c\n- {kind: Node, metadata: {name: one}}\nkind: List\n")
            .unwrap();
    assert!(seen[0] == "Node one" && seen[1].starts_with("skipped , line 4: this is not valid YAML"), "{seen:?}");
}

#[test]
fn what_is_not_a_dump_is_called_what_it_is() {
    let whole = list("List", &objects());
    let first_lines = |text: String| text.lines().take(9).collect::<Vec<_>>().join("\n");
    for (text, expected) in [
        ("\nName:               one\nRoles:   <none>\n".into(), ", line 2: this is the text of `kubectl describe`"),
        ("NAMESPACE   NAME   READY\nshop   web   1/1\n".into(), ", line 1: this is a table"),
        (first_lines(format!("{whole:#}")), ", line 9: the file is cut off"),
        (first_lines(yaml(&whole)), ", line 9: the file is cut off"),
        (
            "Error from server (Forbidden): nodes is forbidden\n".into(),
            ", line 1: kubectl failed here: Error from server",
        ),
        (yaml(&whole).replace('\n', "\r"), ", line 1: its lines end in a bare carriage return"),
        ("node/one\nnode/two\n".into(), ": it holds no Kubernetes objects"),
        (String::new(), ": it holds no Kubernetes objects"),
    ] {
        assert!(refusal(&text).starts_with(expected), "{}", refusal(&text));
    }
}

#[test]
fn what_is_skipped_is_lost_to_its_kind() {
    let folder = tempfile::tempdir().unwrap();
    let invalid_yaml = "metadata:\n  ownerReferences:\n  - kind: Job\n  name: [\nkind: Pod\n";
    let node = |name: &str, spec: &str| format!("---\nkind: Node\nmetadata:\n  name: {name}\nspec: {spec}\n");
    let text = format!("{}{}---\n{invalid_yaml}", node("good", "{}"), node("bad", "7"));
    fs::write(folder.path().join("a.yaml"), text).unwrap();
    fs::write(folder.path().join("storageclasses.json"), "{\"items\": [").unwrap();
    let mut lost = Vec::new();
    let mut note = |item| {
        if let Item::Lost { kind, name, .. } = item {
            lost.push(format!("{kind} {name}"));
        }
    };
    nodewise_dump::read(folder.path(), &|_| {}, &mut note).unwrap();
    assert_eq!(lost, ["Node bad", "Pod ", "StorageClass "]);
}

#[test]
fn the_items_of_a_list_that_have_no_kind_are_counted_at_the_first() {
    let [node, pods @ ..] = &objects();
    let one =
        read(format!("{:#}", list("List", &[&kindless(&pods[..1])[..], std::slice::from_ref(node)].concat()))).unwrap();
    assert_eq!(one, ["Node one", "skipped , line 4: this item of a list has no `kind`, so it is left out"]);
    let two = read(yaml(&list("List", &kindless(pods)))).unwrap();
    assert_eq!(two, ["skipped , line 3: this item of a list and 1 more have no `kind`, so they are left out"]);

    let of_other_kinds = [
        ("cluster-resources/ingress/shop.json", list("List", &kindless(pods)).to_string()),
        ("roles.json", list("RoleList", &kindless(pods)).to_string()),
        ("results.json", json!([{"kind": "analyzer"}, {"name": "a"}]).to_string()),
        ("node.json", node.to_string()),
    ];
    assert_eq!(read(tar(&of_other_kinds)).unwrap(), ["Node one"]);
}
