//! Commands to print. Whatever came from the cluster or a node is quoted, so that it stays text when pasted.

use std::borrow::Cow;

use nodewise_model::text;
use nodewise_proto::v1::{Patch, Subject};
use serde_json::{Value, json};

/// One word of a shell command. It never spans lines, so no part of it can be copied as a command of its own.
pub fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_./:=,@".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else if word.contains(text::is_unprintable) {
        let escape = |byte: u8| if is_plain(byte.into()) { char::from(byte).into() } else { format!("\\{byte:03o}") };
        format!("$'{}'", word.bytes().map(escape).collect::<String>()).into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}

/// `kubectl -n NAMESPACE VERB kind/name`.
pub fn kubectl(verb: &str, target: &Subject) -> String {
    let object = format!("{}/{}", target.kind.to_lowercase(), target.name);
    match target.namespace.as_str() {
        "" => format!("kubectl {verb} {}", quote(&object)),
        namespace => format!("kubectl -n {} {verb} {}", quote(namespace), quote(&object)),
    }
}

/// A patch of the type `merge`, `strategic` or `json`.
pub fn patch(target: Subject, r#type: &str, body: &Value) -> Patch {
    let body = body.to_string();
    let command = format!("{} --type {type} -p {}", kubectl("patch", &target), quote(&body));
    Patch { target: Some(target), r#type: r#type.into(), body, command }
}

/// Nests a change to a pod where this kind keeps its template. A bare pod is its own template.
pub fn in_template(kind: &str, pod: Value) -> Value {
    match kind {
        "Pod" => pod,
        "CronJob" => json!({"spec": {"jobTemplate": {"spec": {"template": pod}}}}),
        _ => json!({"spec": {"template": pod}}),
    }
}

/// A patch of a workload's pod template. `None` for a kind whose template is fixed, or is not known.
pub fn template_patch(workload: &Subject, r#type: &str, pod: Value) -> Option<Patch> {
    const PATCHABLE: &[&str] =
        &["CronJob", "DaemonSet", "Deployment", "ReplicaSet", "ReplicationController", "StatefulSet"];
    let is_patchable = PATCHABLE.contains(&workload.kind.as_str());
    is_patchable.then(|| patch(workload.clone(), r#type, &in_template(&workload.kind, pod)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_exactly_the_words_that_were_meant() {
        let body = json!({"note": "it's $(true) `x` \"y\""});
        let patch = patch(Subject::new("Deployment", "a b", "web;true"), "merge", &body);
        let expected = ["kubectl", "-n", "a b", "patch", "deployment/web;true", "--type", "merge", "-p", &patch.body];
        assert_eq!(shlex::split(&patch.command).unwrap(), expected);
    }

    #[test]
    fn a_word_with_a_line_break_stays_on_one_line() {
        assert_eq!(quote("a\necho 'b'"), r"$'a\012echo\040\047b\047'");
    }
}
