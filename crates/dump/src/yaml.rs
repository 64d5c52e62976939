//! Reads YAML documents. The text is split by its indentation and parsed one fragment at a time. So a list of any
//! length fits in memory, a bad item does not affect the others, and outputs that were appended without `---` are told
//! apart. A fragment in kubectl's own style is turned into JSON directly, and any other goes through the full parser.

use nodewise_model::redact::without_quotation;
use serde_saphyr::Spanned;

use crate::{
    Problem,
    collector::{Collector, TypeMeta},
    error::Limit,
    input::Input,
    limits::MAX_OBJECT_BYTES,
    list::List,
    markers::interrupts_yaml,
    relevance::yaml_is_other_kind,
    yaml_anchors::Anchors,
    yaml_block::{self, Object},
    yaml_node::Node,
    yaml_parser::{Fault, YamlParser},
};

/// When one of these keys repeats at the left margin, another document has begun.
const OPENING_KEYS: [&str; 3] = ["apiVersion:", "kind:", "items:"];
/// What a support bundle writes over an address or a password. At the start of a value, YAML takes it for an alias.
const REDACTION: &str = "***HIDDEN***";

pub(crate) fn read_document(input: &mut Input, collector: &mut Collector) -> Result<(), Problem> {
    if opens_item(input.peek_line()?.trim_ascii_start()) {
        let list = read_items(input, collector)?;
        return collector.end_list(list, TypeMeta::default());
    }
    // The document without its items: all of an object, or the few fields of a list.
    let mut fields = Fragment::at(input);
    let mut seen = [false; OPENING_KEYS.len()];
    let mut list = None;
    loop {
        let line = input.peek_line()?;
        let key = OPENING_KEYS.iter().position(|key| line.starts_with(key.as_bytes()));
        let is_repeat = key.is_some_and(|key| std::mem::replace(&mut seen[key], true));
        if line.is_empty() || is_repeat || (!fields.text.is_empty() && interrupts_yaml(line)) {
            break;
        }
        if line.trim_ascii_end() == b"items:" {
            input.skip_line()?;
            list = Some(read_items(input, collector)?);
            fields.resume_at(input);
        } else {
            fields.take_lines(input, Some(0))?;
        }
    }
    // kubectl writes a list's `kind` after its `items`, so a list without one was cut off.
    if let [true, false, true] = seen {
        return Err(Problem::CutOff);
    }
    collector.yaml.allow_for(&fields.text);
    if let Some(object) = fields.block_object(yaml_block::document).filter(|_| list.is_none()) {
        collector.object(fields.line, object.type_meta(), &object.json);
        return Ok(());
    }
    let at_end = input.peek(1)?.is_empty();
    let document = fields.parse(at_end, collector)?;
    if list.is_none() && document.items.is_none() && !document.type_meta().is_list() {
        collector.object(fields.line, document.type_meta(), document.fields.to_string().as_bytes());
    } else {
        let mut list = list.unwrap_or_default();
        collect_items(&document, &fields, &mut list, collector)?;
        collector.end_list(list, document.type_meta())?;
    }
    Ok(())
}

fn read_items(input: &mut Input, collector: &mut Collector) -> Result<List, Problem> {
    let mut list = List::default();
    let mut fragment = Fragment::at(input);
    let mut margin = None;
    let mut anchors = Anchors::default();
    loop {
        let line = input.peek_line()?;
        let content = line.trim_ascii_start();
        let indent = line.len() - content.len();
        let opens_item = opens_item(content) && indent == *margin.get_or_insert(indent);
        let is_past_items = line.is_empty() || (indent == 0 && !opens_item && !line.starts_with(b"#"));
        let at_end = line.is_empty();
        if is_past_items || opens_item {
            collector.yaml.allow_for(&fragment.text);
            if let Some(object) = fragment.block_object(yaml_block::item) {
                collector.item(&mut list, fragment.line, object.type_meta(), &object.json)?;
            } else {
                fragment.link(&mut anchors, margin.unwrap_or_default(), &mut collector.yaml);
                let items = fragment.parse(at_end, collector)?;
                collect_items(&items, &fragment, &mut list, collector)?;
            }
            fragment = Fragment::at(input);
        }
        if is_past_items {
            return Ok(list);
        }
        fragment.take_lines(input, margin)?;
    }
}

fn opens_item(content: &[u8]) -> bool {
    matches!(content, [b'-', b' ' | b'\r' | b'\n', ..])
}

/// Passes each item of a node to the collector. An item may be a list itself.
fn collect_items(node: &Node, fragment: &Fragment, list: &mut List, collector: &mut Collector) -> Result<(), Problem> {
    for Spanned { value: item, referenced, .. } in node.items.iter().flatten() {
        if item.type_meta().is_list() {
            let mut inner = List::default();
            collect_items(item, fragment, &mut inner, collector)?;
            collector.end_list(inner, item.type_meta())?;
        } else if item.fields.is_object() {
            let line = fragment.line_in_file(referenced.line() as usize);
            collector.item(list, line, item.type_meta(), item.fields.to_string().as_bytes())?;
        }
    }
    Ok(())
}

/// Lines that are parsed together.
struct Fragment {
    /// The line of the file on which the fragment starts.
    line: usize,
    text: Vec<u8>,
    /// Whether lines are left out, because they belong to an oversized object of a kind that nodewise does not read.
    is_discarded: bool,
    /// Where a list's items were cut out: the number of lines before the cut, and the line of the file after it.
    cut: Option<(usize, usize)>,
}

impl Fragment {
    fn at(input: &Input) -> Self {
        Self { line: input.line(), text: Vec::new(), is_discarded: false, cut: None }
    }

    /// Notes that the input has moved past lines that are not part of this fragment.
    fn resume_at(&mut self, input: &Input) {
        self.cut = Some((self.line_count(), input.line()));
    }

    /// Takes the next line, and as many of those after it as are at hand and indented by more than `margin`.
    fn take_lines(&mut self, input: &mut Input, margin: Option<usize>) -> Result<(), Problem> {
        self.extend(input.peek_line()?)?;
        input.skip_line()?;
        let indented = margin.map_or(&[][..], |margin| input.peek_indented(margin));
        self.extend(indented)?;
        input.consume(indented.len());
        Ok(())
    }

    fn extend(&mut self, lines: &[u8]) -> Result<(), Limit> {
        if !self.is_discarded {
            self.text.extend(lines);
            if self.text.len() > MAX_OBJECT_BYTES {
                self.is_discarded = yaml_is_other_kind(&self.text);
                if !self.is_discarded {
                    return Err(Limit::ObjectSize);
                }
            }
        }
        Ok(())
    }

    /// The one object that the fragment holds, if that needs no full parser.
    fn block_object(&self, convert: fn(&[u8]) -> Option<Object>) -> Option<Object> {
        (!self.is_discarded).then(|| convert(&self.text))?.filter(|object| !object.type_meta().is_list())
    }

    /// Gives an item the anchors that it needs from earlier items, and passes on its own.
    fn link(&mut self, anchors: &mut Anchors, indent: usize, parser: &mut YamlParser) {
        if !self.is_discarded
            && let Some(line) = anchors.link(str::from_utf8(&self.text).unwrap_or_default(), indent, parser)
        {
            self.text.splice(..0, line.into_bytes());
            self.line -= 1;
        }
    }

    /// Parses the fragment. If it is not valid YAML, this reports the problem and returns an empty node.
    fn parse(&self, at_end: bool, collector: &mut Collector) -> Result<Node, Problem> {
        if self.is_discarded {
            return Ok(Node::default());
        }
        let text = String::from_utf8_lossy(&self.text);
        let parsed = match collector.yaml.parse(&text) {
            Err(Fault::Syntax(_)) if text.contains(REDACTION) => {
                collector.yaml.parse(&text.replace(REDACTION, "HIDDEN"))
            }
            parsed => parsed,
        };
        let may_be_cut_off = at_end && !text.ends_with('\n');
        let (line, reason) = match parsed {
            Ok(node) => return Ok(node),
            Err(Fault::Limit(Limit::AliasesInAll)) => return Err(Limit::AliasesInAll.into()),
            Err(Fault::Syntax(error))
                if may_be_cut_off && self.line_in_file(self.line_count() + 1) <= self.line_of(&error) =>
            {
                return Err(Problem::CutOff);
            }
            Err(_) if yaml_is_other_kind(&self.text) => return Ok(Node::default()),
            Err(Fault::Limit(limit @ Limit::YamlNodes)) => {
                (self.line, format!("this object could not be read: {limit}"))
            }
            Err(Fault::Limit(limit)) => return Err(limit.into()),
            Err(Fault::Syntax(error)) => {
                // The position in the parser's message is relative to the fragment, so it is cut off.
                let reason = without_quotation(error.to_string().split(" at line ").next().unwrap_or_default());
                (self.line_of(&error), format!("this is not valid YAML: {reason}"))
            }
        };
        collector.skip_invalid_text(line, reason, &self.text, self.kind_name());
        Ok(Node::default())
    }

    /// The `kind` of a fragment that cannot be parsed: a key in the column of its first key, unlike an owner's.
    fn kind_name(&self) -> Option<&str> {
        let lines = self.text.split(|byte| *byte == b'\n').filter_map(|line| str::from_utf8(line).ok());
        let mut keys = lines
            .filter_map(|line| {
                let key = line.trim_start_matches([' ', '-']);
                (key.contains(':') && !key.starts_with('#')).then_some((line.len() - key.len(), key))
            })
            .peekable();
        let (top, _) = *keys.peek()?;
        keys.find_map(|(column, key)| key.strip_prefix("kind:").filter(|_| column == top)).map(str::trim)
    }

    fn line_of(&self, error: &serde_saphyr::Error) -> usize {
        self.line_in_file(error.location().map_or(1, |location| location.line() as usize))
    }

    /// Converts a line number of the parser's, which counts from 1 at the start of the fragment.
    fn line_in_file(&self, line: usize) -> usize {
        let index = line.saturating_sub(1);
        match self.cut {
            Some((before, resumed)) if index >= before => resumed + index - before,
            _ => self.line + index,
        }
    }

    fn line_count(&self) -> usize {
        memchr::memchr_iter(b'\n', &self.text).count()
    }
}
