//! Splits a file into its YAML or JSON documents, and lists into their items.

use std::sync::{Arc, OnceLock};

use nodewise_model::{drop_nulls, redact::without_quotation, size};
use serde_json::Value;

use super::{File, outline::Outline};
use crate::{
    Error, Limit, Problem,
    limits::{MAX_DOCUMENT, MAX_MANIFESTS, MAX_PARSED_MANIFEST_BYTES},
    markers::NOTICES,
    yaml_parser::{Fault, YamlParser},
};

/// When one of these keys repeats at the left margin, files were joined with no `---` between them.
const OPENING_KEYS: [&str; 2] = ["apiVersion:", "kind:"];
const UNRENDERED: &str =
    "this is a template that has not been rendered: pipe it in, as with `helm template CHART | nodewise check -`";

/// One value of a file. It need not be a Kubernetes object.
#[derive(Debug)]
pub struct Document {
    /// Without its nulls.
    pub value: Value,
    /// Where it starts, from 1.
    pub line: usize,
    /// The template that Helm's `# Source:` comment names. Empty without one.
    pub source: String,
    text: Arc<str>,
    /// Of the text, once a line has been asked for. The items of a list share it.
    outline: Arc<OnceLock<Option<Outline>>>,
    lines_before_text: usize,
    /// The line of the text's first `{{`.
    template_line: Option<usize>,
    /// The keys that lead to it in the text, if it is an item of a list.
    keys: Vec<String>,
}

impl Document {
    /// The line of a field, or else of the nearest one that holds it. An item of a list goes by its name or its index.
    pub fn line_of(&self, field: &[String]) -> usize {
        let outline = self.outline.get_or_init(|| Outline::of(&self.text));
        let line = outline.as_ref().and_then(|outline| outline.line_of(self.keys.iter().chain(field)));
        line.filter(|_| !field.is_empty()).map_or(self.line, |line| self.lines_before_text + line)
    }

    /// The text at a path such as `/metadata/name`. Empty if there is none.
    pub fn text_at(&self, pointer: &str) -> &str {
        self.value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    /// The document as it was written, or as JSON if it is an item of a list.
    pub fn to_text(&self) -> String {
        if self.keys.is_empty() { self.text.to_string() } else { self.value.to_string() }
    }

    /// The error for a document that holds a template's `{{`, if this one does.
    pub fn unrendered(&self, file: &File) -> Option<Error> {
        self.template_line.map(|line| file.error_at(line, UNRENDERED))
    }

    /// About how much memory it takes. The items of a list share one text.
    pub fn approximate_size(&self) -> usize {
        let text = if self.keys.is_empty() { self.text.len() } else { 0 };
        size_of::<Self>() + size::of_value(&self.value) + self.source.len() + text
    }

    fn into_items(mut self, outline: Option<&Outline>, found: &mut Found) -> Result<(), Limit> {
        let is_list = self.text_at("/kind").ends_with("List");
        let items = match &mut self.value {
            Value::Array(items) => std::mem::take(items),
            Value::Object(fields)
                if is_list && fields.get("items").map_or(fields["kind"] == "List", Value::is_array) =>
            {
                self.keys.push("items".into());
                fields.get_mut("items").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default()
            }
            Value::Null => return Ok(()),
            _ => return found.push(Ok(self)),
        };
        let own = outline.is_none().then(|| Outline::of(&self.text)).flatten();
        let outline = outline.or(own.as_ref());
        // The items of a typed list, such as a DeploymentList, have no kind of their own.
        let kind = self.text_at("/kind").strip_suffix("List").filter(|kind| !kind.is_empty());
        for (index, mut value) in items.into_iter().enumerate() {
            if let (Some(fields), Some(kind)) = (value.as_object_mut(), kind) {
                fields.entry("kind").or_insert(kind.into());
                fields.entry("apiVersion").or_insert(self.value["apiVersion"].clone());
            }
            let keys = [&self.keys[..], &[index.to_string()]].concat();
            let line = outline
                .and_then(|outline| outline.line_of(&keys))
                .map_or(self.line, |line| self.lines_before_text + line);
            Self {
                value,
                line,
                source: self.source.clone(),
                text: self.text.clone(),
                outline: self.outline.clone(),
                keys,
                ..self
            }
            .into_items(outline, found)?;
        }
        Ok(())
    }
}

/// The documents of a file that is read alone.
pub fn documents(file: &File) -> Vec<Result<Document, Error>> {
    Parser::default().documents(file)
}

/// Parses files of manifests within the limits that hold for all of them together.
#[derive(Default)]
pub struct Parser {
    yaml: YamlParser,
    kept_bytes: usize,
}

impl Parser {
    /// Each document of the file that is not empty, or why it cannot be read. No error quotes the file.
    pub fn documents(&mut self, file: &File) -> Vec<Result<Document, Error>> {
        // This takes the encoding from a byte-order mark where there is one.
        let (text, ..) = encoding_rs::UTF_8.decode(&file.bytes);
        if text.contains('\0') {
            return vec![Err(file.error_at(1, "this is not text in UTF-8, or in UTF-16 with a byte-order mark"))];
        }
        self.yaml.allow_for(text.as_bytes());
        let mut found = Found { documents: Vec::new(), bytes: self.kept_bytes };
        let parts = split(&text.replace("\r\n", "\n").replace('\r', "\n"));
        match parts.and_then(|parts| parts.into_iter().try_for_each(|part| self.parse(&part, file, &mut found))) {
            Ok(()) => found.documents,
            Err(limit) => vec![Err(Problem::from(limit).in_file(&file.name))],
        }
    }

    /// Notes that the caller keeps this much of a file, which leaves less for the files after it.
    pub fn keep(&mut self, bytes: usize) {
        self.kept_bytes += bytes;
    }

    fn parse(&mut self, part: &Part, file: &File, found: &mut Found) -> Result<(), Limit> {
        let Some(first_line) = part.first_line else { return Ok(()) };
        let mut add = |mut value: Value, text: &str, lines_before_text| {
            drop_nulls(&mut value);
            let (line, template_line) = (lines_before_text + 1, template_line(text, lines_before_text));
            let (source, text, outline, keys) = (part.source.clone(), text.into(), Arc::default(), Vec::new());
            Document { value, line, source, text, outline, lines_before_text, template_line, keys }
                .into_items(None, found)
        };
        if let Some(values) = json_values(&part.text)? {
            return values.into_iter().try_for_each(|(value, text, lines)| add(value, text, first_line - 1 + lines));
        }
        match self.yaml.parse(&part.text) {
            Ok(value) => add(value, &part.text, first_line - 1),
            Err(Fault::Syntax(error)) => found.push(Err(syntax_error(&error, &part.text, first_line - 1, file))),
            Err(Fault::Limit(Limit::AliasesInAll)) => Err(Limit::AliasesInAll),
            Err(Fault::Limit(limit)) => {
                found.push(Err(Error { line: Some(first_line), ..Problem::from(limit).in_file(&file.name) }))
            }
        }
    }
}

/// The documents of one file so far.
struct Found {
    documents: Vec<Result<Document, Error>>,
    /// With what is kept of earlier files.
    bytes: usize,
}

impl Found {
    fn push(&mut self, document: Result<Document, Error>) -> Result<(), Limit> {
        self.bytes += document.as_ref().map_or(0, Document::approximate_size);
        self.documents.push(document);
        if self.documents.len() > MAX_MANIFESTS {
            Err(Limit::Manifests)
        } else if self.bytes > MAX_PARSED_MANIFEST_BYTES {
            Err(Limit::ParsedManifests)
        } else {
            Ok(())
        }
    }
}

/// The text of one YAML document, from its first line that is no comment.
#[derive(Default)]
struct Part {
    text: String,
    /// `None` while it has only comments.
    first_line: Option<usize>,
    source: String,
    has_key: [bool; OPENING_KEYS.len()],
}

fn split(text: &str) -> Result<Vec<Part>, Limit> {
    let (mut parts, mut part) = (Vec::new(), Part::default());
    for (number, line) in (1..).zip(text.lines()) {
        if parts.len() > MAX_MANIFESTS {
            return Err(Limit::Manifests);
        }
        // Files that were joined with `cat` have a byte-order mark in the middle of the text.
        let mut line = line.trim_start_matches('\u{feff}');
        let after_marker = line.strip_prefix("---").or_else(|| line.strip_prefix("..."));
        if let Some(rest) = after_marker.filter(|rest| rest.chars().next().is_none_or(char::is_whitespace)) {
            parts.extend(Some(std::mem::take(&mut part)).filter(|part| part.first_line.is_some()));
            line = rest.trim_start();
        }
        if let Some(key) = OPENING_KEYS.iter().position(|key| line.starts_with(key)) {
            if part.has_key[key] {
                parts.push(std::mem::take(&mut part));
            }
            part.has_key[key] = true;
        }
        let is_notice = NOTICES.iter().any(|notice| line.as_bytes().starts_with(notice));
        if part.first_line.is_none()
            && (is_notice || !line.trim_start().starts_with(|first| !matches!(first, '#' | '%')))
        {
            part.source = line.strip_prefix("# Source: ").map_or(part.source, |source| source.trim().into());
        } else {
            part.first_line.get_or_insert(number);
            part.text.extend([line, "\n"]);
        }
    }
    parts.push(part);
    Ok(parts)
}

/// A value with its text and the number of lines before it.
type JsonValue<'a> = (Value, &'a str, usize);

/// `None` unless the text is JSON values and nothing else.
fn json_values(text: &str) -> Result<Option<Vec<JsonValue<'_>>>, Limit> {
    let (mut rest, mut lines, mut values) = (text.trim_start(), 0, Vec::new());
    if rest.starts_with(['{', '[']) {
        MAX_DOCUMENT.check(rest.as_bytes())?;
    }
    while rest.starts_with(['{', '[']) {
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter();
        let Some(Ok(value)) = stream.next() else { return Ok(None) };
        let (own, after) = rest.split_at(stream.byte_offset());
        values.push((value, own, lines));
        lines += rest[..rest.len() - after.trim_start().len()].matches('\n').count();
        rest = after.trim_start();
    }
    Ok(rest.is_empty().then_some(values))
}

fn syntax_error(error: &serde_saphyr::Error, text: &str, lines_before: usize, file: &File) -> Error {
    template_line(text, lines_before).map(|line| file.error_at(line, UNRENDERED)).unwrap_or_else(|| {
        let line = error.location().map_or(1, |at| at.line() as usize).clamp(1, text.lines().count().max(1));
        // The position in the parser's message is not the file's, so it is cut off.
        let reason = without_quotation(error.to_string().split(" at line ").next().unwrap_or_default());
        file.error_at(lines_before + line, format!("this is not valid YAML: {reason}"))
    })
}

/// It counts only in a document that is wrong in any case, since a rendered ConfigMap may hold the templates of another
/// program.
fn template_line(text: &str, lines_before: usize) -> Option<usize> {
    let is_action = |line: &str| line.contains("{{") && !line.trim_start().starts_with('#');
    text.lines().position(is_action).map(|index| lines_before + index + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: impl Into<Vec<u8>>) -> Vec<Result<Document, Error>> {
        documents(&File { name: "a.yaml".into(), bytes: text.into() })
    }

    fn places(text: impl Into<Vec<u8>>) -> Vec<(String, usize, usize, String)> {
        let field = ["spec", "volumes", "b"].map(String::from);
        let place = |one: Document| (one.text_at("/kind").into(), one.line, one.line_of(&field), one.source);
        read(text).into_iter().map(|document| place(document.unwrap())).collect()
    }

    #[test]
    fn places_are_the_same_in_every_encoding_and_line_end() {
        let text = "Pulled: x\n---\n# Source: c/empty.yaml\n---\n# Source: c/é.yaml\n\nkind: A\nspec:\n  volumes:\n  - name: a\n  - \
            emptyDir: {}\n    name: b\nkind: B\nspec: {}\n--- # a list\nkind: CList\nitems:\n- spec: {}\n- kind: D\n";
        let expected = [("A", 7, 11, "c/é.yaml"), ("B", 13, 14, ""), ("C", 18, 18, ""), ("D", 19, 19, "")];
        let expected = expected.map(|(kind, line, field, source)| (kind.to_owned(), line, field, source.to_owned()));
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf_16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.into(), windows.into_bytes(), utf_16, text.replace('\n', "\r").into_bytes()] {
            assert_eq!(places(bytes), expected);
        }
    }

    #[test]
    fn json_values_may_follow_each_other() {
        let text =
            "\n{\"kind\": \"A\"}\n\n[\n\t{\"kind\": \"B\",\n\t\"spec\": {\"volumes\": [\n\t\t{\"name\": \"b\"}]}}]";
        assert_eq!(places(text), [("A".into(), 2, 2, String::new()), ("B".into(), 5, 7, String::new())]);
    }

    #[test]
    fn a_limit_holds_across_documents_and_files() {
        let refusal = |parser: &mut Parser, text: &str| {
            let documents = parser.documents(&File { name: "a.yaml".into(), bytes: text.into() });
            documents.into_iter().find_map(Result::err).map(|error| error.problem)
        };
        let (mut parser, aliases) =
            (Parser::default(), format!("a: &a {}\nb: [{}]\n", "a".repeat(6400), "*a,".repeat(1000)));
        let refusals: Vec<_> = (0..10).map(|_| refusal(&mut parser, &aliases)).collect();
        assert!(matches!(refusals[..], [None, .., Some(Problem::Limit(Limit::AliasesInAll))]), "{refusals:?}");

        let many = refusal(&mut parser, &"a\n---\n".repeat(MAX_MANIFESTS + 2));
        assert!(matches!(many, Some(Problem::Limit(Limit::Manifests))));
        let wide = refusal(&mut parser, &format!("[{}0]", "{},".repeat(MAX_DOCUMENT.collections)));
        assert!(matches!(wide, Some(Problem::Limit(Limit::TooMany(_)))));
        parser.keep(MAX_PARSED_MANIFEST_BYTES);
        assert!(matches!(refusal(&mut parser, "a: 1"), Some(Problem::Limit(Limit::ParsedManifests))));
    }

    #[test]
    fn a_mistake_has_its_line_spares_the_other_documents_and_is_not_quoted() {
        let [good, bad, template] = &read("a: 1\n---\nb: 1\n  hunter2: [\n---\nc: 1\nd: {{ .Values.d }}\n")[..] else {
            panic!()
        };
        let [bad, template] = [bad, template].map(|one| one.as_ref().unwrap_err().to_string());
        assert!(
            good.is_ok() && bad.starts_with("a.yaml, line 4: this is not valid YAML") && !bad.contains("hunter2"),
            "{bad}"
        );
        assert_eq!(template, format!("a.yaml, line 7: {UNRENDERED}"));
    }
}
