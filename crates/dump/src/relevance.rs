//! Tells, without parsing it, whether a text could hold an object that nodewise reads. If not, a problem with the text
//! takes nothing from the answer, and is not reported.

use std::path::Path;

use memchr::memmem;
use nodewise_model::Kind;

use crate::{
    item::is_of_snapshot,
    layout::{is_other_custom_resource, kind_of_list_file, kind_of_object_file},
};

/// Whether an `apiVersion` and a `kind`, either of which may be empty, show a kind that nodewise does not read.
pub(crate) fn is_other_kind(api_version: &str, kind: &str) -> bool {
    let is_in_group = |kind: &Kind| Kind::of(api_version, kind.name()).is_some();
    match kind {
        _ if is_of_snapshot(api_version) => false,
        "" => !Kind::ALL.iter().any(is_in_group),
        "List" => false,
        _ => Kind::of(api_version, kind.strip_suffix("List").unwrap_or(kind)).is_none(),
    }
}

/// Judges a file by its path and its first bytes. Every `kind` counts, even an owner's, so this errs towards yes.
pub(crate) fn file_may_matter(path: &Path, head: &[u8]) -> bool {
    if is_other_custom_resource(path) {
        return false;
    }
    let by_folder = |is_namespaced| kind_of_object_file(path, is_namespaced);
    if kind_of_list_file(path).or_else(|| by_folder(false)).or_else(|| by_folder(true)).is_some() {
        return true;
    }
    let mut kinds = memmem::find_iter(head, "kind").filter_map(|at| value_after_key(&head[at + 4..])).peekable();
    match kinds.peek() {
        Some(_) => kinds.any(|kind| kind.is_empty() || !is_other_kind("", kind)),
        None => ["apiVersion", "metadata"].iter().any(|key| memmem::find(head, key.as_bytes()).is_some()),
    }
}

/// Whether the YAML of one object, or of one item of a list, is of a kind that nodewise does not read.
pub(crate) fn yaml_is_other_kind(text: &[u8]) -> bool {
    let is_margin = |byte: &&u8| b" -".contains(byte);
    let lines = text.split(|byte| *byte == b'\n').map(|line| line.split_at(line.iter().take_while(is_margin).count()));
    let lines = lines.filter(|(_, content)| !content.trim_ascii().is_empty() && !content.starts_with(b"#"));
    let column = lines.clone().next().map(|(margin, _)| margin.len());
    let own = lines.filter(|(margin, _)| Some(margin.len()) == column);
    let field = |key: &[u8]| own.clone().find_map(|(_, content)| value_after_key(content.strip_prefix(key)?));
    let kind = field(b"kind").filter(|kind| kind.starts_with(char::is_uppercase));
    is_other_kind(field(b"apiVersion").unwrap_or_default(), kind.unwrap_or_default())
}

/// The word in a text such as `: Pod` or `": "apps/v1"`. It is empty for a template's `: {{ … }}`.
fn value_after_key(text: &[u8]) -> Option<&str> {
    let text = text.strip_prefix(b"\"").unwrap_or(text).strip_prefix(b":")?;
    let text = &text[text.iter().take_while(|byte| b" \"'".contains(byte)).count()..];
    let length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"./-".contains(byte)).count();
    str::from_utf8(&text[..length]).ok()
}
