//! Commands to print. Whatever came from the cluster or a node is quoted, so that it stays text when pasted.

use std::borrow::Cow;

use nodewise_proto::v1::{Patch, Subject};
use serde_json::{Value, json};

/// One word of a shell command.
pub fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_./:=,@".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}

/// Marks lines of a fix as a command or a file's contents.
pub fn verbatim(lines: &str) -> String {
    lines.lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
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
}
