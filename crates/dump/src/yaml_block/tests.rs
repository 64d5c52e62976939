//! Holds the conversion to the full parser. `PROPTEST_CASES` makes the random tests longer.

use nodewise_model::yaml;
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::Value;

use super::*;

/// As `kubectl get -o yaml --show-managed-fields` writes an item.
const POD: &str = r#"- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod"}
      note: 'it''s: a long text that kubectl has folded, because it passes the eightieth
        column'
    creationTimestamp: "2026-01-05T08:00:00Z"
    labels:
      commit: 7e91234
      pod-template-hash: 6d8977c9f6
    managedFields:
    - fieldsV1:
        f:spec:
          k:{"name":"main"}:
            .: {}
    uid: 0b3f5286-6754-171a-7e3c-b5aa7f37ce9e
  spec:
    containers:
    - args:
      - --level=2
      - -c
      - |-
        a: &b *c

        # No comment.
      - '*'
      image: registry.example/web:1.4
      resources:
        requests:
          cpu: 250m
    priority: -10
    volumes: []
  status:
    conditions:
    - lastProbeTime: null
      message: "0/3 nodes are available:\n\tcafé \
        \ and more"
    podIP: 10.244.3.17
    ready: true
"#;

/// Words and marks that have a meaning in some place.
const PIECES: &[&str] = &[
    "a",
    "key",
    "kind",
    "items",
    "y",
    "No",
    "ON",
    "true",
    "True",
    "null",
    "Null",
    "~",
    "inf",
    "NaN",
    ".inf",
    ".NaN",
    "0",
    "1",
    "7",
    "9999999999",
    "0x",
    "0o",
    "0b",
    "f",
    "e",
    "E",
    "_",
    ".",
    "+",
    "-",
    "- ",
    "--",
    "---",
    "...",
    ":",
    ": ",
    "?",
    "? ",
    ",",
    "#",
    " #",
    "&a ",
    "*a",
    "!",
    "!!str ",
    "<<",
    "=",
    "|",
    "|-",
    "|+",
    "|2",
    ">",
    "'",
    "\"",
    "\\",
    "{",
    "}",
    "{}",
    "[",
    "]",
    "[]",
    "%",
    "@",
    "`",
    "/",
    "$",
    "(",
    " ",
    "  ",
    "\t",
    "\r",
    "\n",
    "\n  ",
    "\n    ",
    "\n      ",
    "\0",
    "\u{7f}",
    "\u{85}",
    "\u{2028}",
    "\u{feff}",
    "é",
];

fn pieces(count: Range<usize>) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), count).prop_map(|pieces| pieces.concat())
}

/// Fails if the text is converted to anything but what the full parser reads. Returns whether it was converted.
fn agrees(text: &str) -> bool {
    let (object, is_item) = match (document(text.as_bytes()), item(text.as_bytes())) {
        (Some(object), _) => (object, false),
        (_, Some(object)) => (object, true),
        _ => return false,
    };
    let ours: Value = serde_json::from_slice(&object.json).unwrap_or_else(|error| panic!("{error}: {text:?}"));
    if let Some(kind) = ours["kind"].as_str().filter(|kind| kind.chars().all(char::is_alphanumeric)) {
        assert_eq!(object.type_meta().kind, kind);
    }
    let theirs = yaml::parse::<Value>(text, Default::default()).map_err(|error| error.to_string());
    // Either way an object is passed on as JSON text, and parsing that may round a float.
    let theirs = theirs.map(|value| serde_json::from_str::<Value>(&value.to_string()).unwrap());
    assert_eq!(Ok(if is_item { Value::Array(vec![ours]) } else { ours }), theirs, "{text:?}");
    true
}

#[test]
fn what_kubectl_writes_is_converted() {
    let unlisted: String = POD.lines().map(|line| format!("{}\n", line.get(2..).unwrap_or_default())).collect();
    assert!(agrees(POD) && agrees(&POD.replace('\n', "\r\n")) && agrees(&unlisted));
    assert_eq!(item(POD.as_bytes()).unwrap().type_meta(), TypeMeta { api_version: "v1", kind: "Pod" });
}

#[test]
fn any_two_pieces_are_read_alike_as_a_key_a_value_and_an_entry() {
    let words = PIECES.iter().flat_map(|one| PIECES.iter().chain(&[""]).map(move |other| format!("{one}{other}")));
    let texts =
        words.flat_map(|word| [format!("{word}: a\n"), format!("a: {word}\nb: c\n"), format!("a:\n- {word}\n")]);
    assert!(texts.filter(|text| agrees(text)).count() > 5000);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_object_is_read_alike(damage in prop::collection::vec((any::<Index>(), 0..4usize, pieces(0..3)), 1..3)) {
        let mut text: Vec<char> = POD.chars().collect();
        for (place, removed, inserted) in damage {
            let start = place.index(text.len());
            text.splice(start..text.len().min(start + removed), inserted.chars());
        }
        agrees(&String::from_iter(text));
    }

    #[test]
    fn lines_at_any_indentation_are_read_alike(
        lines in prop::collection::vec(("( |  |    )?(- )?(- )?(a: |b: |kind: )?", pieces(0..3)), 1..7),
    ) {
        let lines: Vec<String> = lines.into_iter().map(|(start, value)| format!("{start}{value}\n")).collect();
        for count in 1..=lines.len() {
            agrees(&format!("a:\n{}", lines[..count].concat()));
            agrees(&format!("- a: {}", lines[..count].concat()));
        }
    }

    #[test]
    fn what_is_nearly_a_number_is_read_alike(words in prop::collection::vec("[-+]?(0[xob])?[-+0-9_.eaf:]{1,6}", 10)) {
        for word in words {
            agrees(&format!("a: {word}\n"));
            agrees(&format!("{word}: a\n"));
        }
    }
}
