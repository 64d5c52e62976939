//! Objects and problems know their file and line.

use std::sync::Arc;

use super::*;

/// In each text, an object is named after the line on which it starts.
const NUMBERED_FORMS: [(&str, &[usize]); 10] = [
    (
        "\n{\"kind\": \"Pod\",\n \"metadata\": {\"name\": \"l2\"}}\n{\"kind\": \"Pod\", \"metadata\": {\"name\": \"l4\"}}",
        &[2, 4],
    ),
    (
        "{\"items\": [\n{\"metadata\":\n {\"name\": \"l2\"}},\n\n{\"metadata\": {\"name\": \"l5\"}}],\n\"kind\": \"PodList\"}",
        &[2, 5],
    ),
    ("[\n{\"kind\": \"PodList\", \"items\": [\n\n{\"metadata\": {\"name\": \"l4\"}}]}]", &[4]),
    ("---\n# Source: a.yaml\nkind: Pod\nmetadata: {name: l3}\n---\n\nkind: Pod\nmetadata:\n  name: l7\n", &[3, 7]),
    ("items:\n# A comment.\n- metadata:\n    name: l3\n\n- metadata: {name: l6}\nkind: PodList\n", &[3, 6]),
    ("kind: PodList\nitems:\n- metadata: &shared\n    name: l3\n- metadata:\n    <<: *shared\n    name: l5\n", &[3, 5]),
    ("kind: PodList\nitems: [\n  {metadata: {name: l3}},\n  {metadata: {name: l4}}]\n", &[3, 4]),
    ("# A bare sequence.\n- kind: Pod\n  metadata: {name: l2}\n- 7\n-\n- {kind: Pod, metadata: {name: l6}}\n", &[2, 6]),
    ("kind: List\nitems:\n- kind: PodList\n  items:\n  - metadata: {name: l5}\n  - metadata: {name: l6}\n", &[5, 6]),
    ("Warning: deprecated\nkind: Pod\nmetadata: {name: l2}\nkind: Pod\nmetadata: {name: l4}\n", &[2, 4]),
];

#[test]
fn an_object_knows_its_file_and_line_whether_or_not_it_can_be_read() {
    for (text, lines) in NUMBERED_FORMS {
        let packed = |text: &str| {
            let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            let files = [("in/a.yaml", text.to_owned())];
            [
                ("", text.into()),
                ("", gzip(&windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>())),
                ("/in/a.yaml", gzip(&tar(&files))),
                ("/in/a.yaml", zip(&files)),
            ]
        };
        for (file, bytes) in packed(text) {
            let found = objects_and_problems(bytes).0.into_iter().map(|object| {
                let location = object.metadata().location.as_ref().unwrap().to_string();
                format!("{}: {}", location.rsplit_once("/dump").unwrap().1, object.metadata().name)
            });
            let expected: Vec<_> = lines.iter().map(|line| format!("{file}, line {line}: l{line}")).collect();
            assert_eq!(found.collect::<Vec<_>>(), expected, "{text}");
        }
        for (file, bytes) in packed(&text.replace("name", "uid")) {
            let unnamed =
                |line| format!("{file}, line {line}: Pod (unnamed) could not be read: it has no metadata.name");
            let mut problems = objects_and_problems(bytes).1;
            problems.sort();
            assert_eq!(problems, lines.iter().map(unnamed).collect::<Vec<_>>(), "{text}");
        }
    }
}

#[test]
fn a_yaml_error_after_a_lists_items_names_its_own_line() {
    let (_, problems) =
        objects_and_problems("apiVersion: v1\nitems:\n- kind: Pod\n  metadata: {name: a}\nkind: a: b\n");
    assert!(problems[0].starts_with(", line 5: this is not valid YAML"), "{problems:?}");
}

#[test]
fn replicas_on_different_lines_share_their_spec_and_their_files_name() {
    let pod = |name| json!({"kind": "Pod", "metadata": {"name": name}, "spec": {"containers": [{"image": "web"}]}});
    let (objects, _) = objects_and_problems(format!("{}\n{}\n", pod("a"), pod("b")));
    let [Object::Pod(one), Object::Pod(other)] = &objects[..] else { panic!("{objects:?}") };
    let [here, there] = [one, other].map(|pod| pod.metadata.location.as_ref().unwrap());
    assert_eq!((here.line, there.line), (1, 2));
    assert!(Arc::ptr_eq(&one.spec, &other.spec) && Arc::ptr_eq(&here.file, &there.file));
}
