//! Dumps and manifests, in JSON and YAML.

use std::{collections::BTreeMap, fs, path::Path};

use nodewise_dump::{Error, Item, Problem, manifests};
use nodewise_fuzz::{Format, Fuzzer, fuzz, samples};
use nodewise_model::{Kind, Object};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

#[rustfmt::skip]
const JSON_TOKENS: &[&str] = &[
    "{", "}", "[", "]", ",", ":", "{},", "[],", "null", "true", "\\\"", "\\\\", "\\ud800", "        ", "List", "PodList",
    "Pod", "Secret", "v1", "nodewise/v1", r#""items":[],"#, r#""kind":"List","#, r#"{"kind":"List","items":["#, "\n---\n",
    "\n```\n", "\nWarning: ", "\nError from server", "\n==== START logs for container ", "\n==== END logs for container ",
];
#[rustfmt::skip]
const YAML_TOKENS: &[&str] = &[
    "- ", ": ", "? ", "#", "|\n", ">-\n", "|2+\n", "{", "}", "[", "]", ",", "&a ", "*a", "&b [*a, *a] ", "*b", "<<: *a\n", "~",
    "!!binary ", "!x ", "---\n", "...\n", "%YAML 1.1\n", "items:\n", "kind: List\n", "kind: PodList\n", "apiVersion: v1\n",
    "- {}\n", "0644", "0x1f", "7e91234", ".inf", ".nan", "yes", "***HIDDEN***", "{{ .Values }}", "# Source: a\n", "```\n",
];
const ANCHORS: &str = "apiVersion: v1\nitems:\n- apiVersion: v1\n  kind: Node\n  metadata: &a\n    name: a\n    labels: &b \
    {sha: 7e91234}\n- apiVersion: v1\n  kind: Pod\n  metadata:\n    <<: *a\n    annotations: *b\nkind: List\n";

/// The objects in a file, as the model keeps them.
pub fn objects_in(path: &Path) -> Result<Vec<String>, Error> {
    let mut objects = Vec::new();
    let mut keep = |item| objects.extend(if let Item::Object(object) = item { Some(as_text(&object)) } else { None });
    nodewise_dump::read(path, &|_| {}, &mut keep).map(|()| objects)
}

fn as_text(object: &Object) -> String {
    String::from_utf8(object.to_json().unwrap()).unwrap()
}

/// Of each kind in the recorded cases, the largest object that is still quick to read.
fn recorded_objects(fuzzer: &Fuzzer) -> Vec<Value> {
    let sets = ["autoscaler-1.36", "drain", "karpenter"].map(|set| samples::files_below(format!("tests/cases/{set}")));
    let dumps = sets.into_iter().flatten().filter(|path| path.ends_with("cluster.json.gz"));
    let mut largest = BTreeMap::<String, (usize, Value)>::new();
    for path in fuzzer.some_of(dumps.collect()) {
        for document in serde_json::Deserializer::from_slice(&samples::read(path)).into_iter::<Value>() {
            for object in document.unwrap()["items"].as_array().into_iter().flatten() {
                let (size, kept) = (object.to_string().len(), largest.entry(object["kind"].to_string()).or_default());
                if (kept.0..4000).contains(&size) {
                    *kept = (size, object.clone());
                }
            }
        }
    }
    largest.into_values().map(|(_, object)| object).filter(Value::is_object).collect()
}

/// Single objects, lists, typed lists and bare arrays.
fn documents(fuzzer: &Fuzzer) -> Vec<Value> {
    let objects = recorded_objects(fuzzer);
    let mut documents = objects.clone();
    for pair in objects.chunks(2) {
        let mut item = pair[0].clone();
        let kind = item.as_object_mut().unwrap().remove("kind").unwrap_or_default();
        let list_kind = format!("{}List", kind.as_str().unwrap_or_default());
        documents.push(json!({"apiVersion": item["apiVersion"], "kind": list_kind, "items": [item]}));
        documents.extend([json!({"apiVersion": "v1", "kind": "List", "items": pair}), json!(pair)]);
    }
    // The spec of neighbouring replicas is parsed only once, by a path of its own.
    let pod = objects.iter().find(|object| object["kind"] == "Pod").unwrap();
    let replicas = ["a", "b"].map(|node| {
        let mut replica = pod.clone();
        (replica["metadata"]["name"], replica["spec"]["nodeName"]) = (node.into(), node.into());
        replica
    });
    documents.extend(vec![json!({"apiVersion": "v1", "kind": "List", "items": replicas}); documents.len() / 8]);
    documents
}

/// Reads the input as `check` does. Every line that it names must be in the file.
fn read_as_manifests(input: &[u8]) -> Vec<Result<manifests::Document, Error>> {
    let lines = 1..=1 + input.iter().filter(|byte| b"\r\n".contains(byte)).count();
    let field = ["spec", "containers", "0", "name"].map(String::from);
    let documents =
        manifests::Parser::default().documents(&manifests::File { name: "input".into(), bytes: input.into() });
    for document in documents.iter().take(4) {
        match document {
            Ok(document) => assert!(lines.contains(&document.line) && lines.contains(&document.line_of(&field))),
            Err(error) => assert!(error.line.is_none_or(|line| lines.contains(&line)), "{error}"),
        }
    }
    documents
}

/// The objects of manifests, which only the full YAML parser reads. `None` if any document is not one, or
/// has `items`, which make it a list in a dump whatever its kind.
fn objects_of(documents: Vec<Result<manifests::Document, Error>>) -> Option<Vec<String>> {
    let object = |document: manifests::Document| {
        let kind = Kind::of(document.text_at("/apiVersion"), document.text_at("/kind"))?;
        if document.value.get("items").is_some() {
            return None;
        }
        Object::from_json(kind, document.value.to_string().as_bytes()).ok().as_ref().map(as_text)
    };
    documents.into_iter().map(|document| object(document.ok()?)).collect()
}

fn sorted(objects: &[String]) -> Vec<&String> {
    let mut objects = Vec::from_iter(objects);
    objects.sort();
    objects
}

/// Whether a text is YAML alone. Between a dump's documents there may be lines that manifests cannot have.
fn has_only_yaml(text: &str) -> bool {
    let starts = [" ", "- ", "apiVersion: ", "data:", "items:", "kind: ", "metadata:", "spec:", "status:"];
    text.ends_with('\n') && text.lines().all(|line| starts.iter().any(|start| line.starts_with(start)))
}

/// The objects that serde_json finds in one object or one flat list. `None` for any other text, and where a repeated or
/// escaped key leaves the answer open.
fn objects_by_serde_json(input: &[u8]) -> Option<Vec<String>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Document<'a> {
        api_version: &'a str,
        kind: &'a str,
        #[serde(borrow)]
        items: Option<Vec<&'a RawValue>>,
    }
    fn parse(text: &str) -> Option<Document<'_>> {
        serde_json::from_str(text).ok().filter(|_| text.starts_with('{') && !text.contains("\\u00"))
    }
    let text = str::from_utf8(input).ok()?;
    let texts = match parse(text)? {
        Document { kind: "List", items: Some(items), .. } => items.into_iter().map(RawValue::get).collect(),
        _ => vec![text],
    };
    let mut objects = Vec::new();
    for text in texts {
        let document = parse(text).filter(|document| document.items.is_none())?;
        let kind = Kind::of(document.api_version, document.kind)?;
        objects.extend(Object::from_json(kind, text.as_bytes()).ok().as_ref().map(as_text));
    }
    Some(objects)
}

#[test]
fn fuzz_json() {
    fuzz(200, |fuzzer| {
        let forms = |document: Value| [document.to_string().into_bytes(), format!("{document:#}\n").into_bytes()];
        let samples: Vec<_> = documents(&fuzzer).into_iter().flat_map(forms).collect();
        fuzzer.run(Format::Text, JSON_TOKENS, &samples, |input| {
            read_as_manifests(input);
            let found = objects_in(fuzzer.input_file());
            match (&found, objects_by_serde_json(input)) {
                (Err(Error { problem: Problem::Limit(_), .. }), _) | (_, None) => {}
                (Ok(found), Some(expected)) => assert_eq!(*found, expected),
                (Err(error), Some(expected)) => assert!(expected.is_empty(), "{error}"),
            }
            found.is_ok_and(|objects| !objects.is_empty())
        });
    });
}

#[test]
fn fuzz_yaml() {
    fuzz(50, |fuzzer| {
        let as_yaml = |document: &Value| serde_saphyr::to_string(document).unwrap().into_bytes();
        let mut samples: Vec<_> = fuzzer.some_of(documents(&fuzzer)).iter().map(as_yaml).collect();
        samples.extend(["examples/pull-request.yaml", "examples/five-incidents/events.yaml"].map(samples::read));
        samples.extend(vec![ANCHORS.into(); 1 + samples.len() / 4]);
        let windows_file = fuzzer.input_file().with_extension("windows");
        fuzzer.run(Format::Text, YAML_TOKENS, &samples, |input| {
            let of_manifests = objects_of(read_as_manifests(input));
            let found = objects_in(fuzzer.input_file()).ok();
            // PowerShell saves the same text in UTF-16 with other line ends.
            if let Some(text) = str::from_utf8(input).ok().filter(|text| !text.contains(['\r', '\u{feff}'])) {
                let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
                fs::write(&windows_file, Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
                assert_eq!(objects_in(&windows_file).ok(), found);
                if let (Some(found), Some(of_manifests)) = (&found, of_manifests)
                    && found.len() == of_manifests.len()
                    && has_only_yaml(text)
                {
                    // In a dump, an item without a kind waits for its list's, so the order can differ.
                    assert_eq!(sorted(found), sorted(&of_manifests));
                }
            }
            found.is_some_and(|objects| !objects.is_empty())
        });
    });
}
