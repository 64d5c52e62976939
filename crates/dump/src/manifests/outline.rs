//! The line of each key and item of a YAML or JSON text.

use serde_saphyr::granit_parser::{Event, Options, Parser};

use crate::limits::MAX_NESTING;

#[derive(Debug, Default)]
pub(super) struct Outline {
    /// From 1. For the value of a mapping, it is the line of its key.
    line: usize,
    /// A scalar's.
    text: String,
    fields: Vec<(String, Outline)>,
    items: Vec<Outline>,
}

type Events<'a> = dyn Iterator<Item = (Event<'a>, usize)> + 'a;

impl Outline {
    pub fn of(text: &str) -> Option<Self> {
        let mut options = Options::default();
        options.set_emit_comments(false);
        let events = Parser::new_from_str_with_options(text, options).map_while(Result::ok);
        Self::next(&mut events.map(|(event, span)| (event, span.start.line())), 0)
    }

    /// The next value, or `None` at the end of the one that holds it.
    fn next(events: &mut Events, depth: usize) -> Option<Self> {
        let is_end = |event: &Event| matches!(event, Event::MappingEnd | Event::SequenceEnd);
        let (event, line) = loop {
            let (event, line) = events.next().filter(|(event, _)| !is_end(event) && depth <= 2 * MAX_NESTING)?;
            if event.is_node() {
                break (event, line);
            }
        };
        let mut outline = Self { line, ..Self::default() };
        match event {
            Event::Scalar(text, ..) => outline.text = text.into(),
            Event::SequenceStart(..) => outline.items.extend(std::iter::from_fn(|| Self::next(events, depth + 1))),
            Event::MappingStart(..) => {
                while let Some(key) = Self::next(events, depth + 1) {
                    outline.fields.push((key.text, Self { line: key.line, ..Self::next(events, depth + 1)? }));
                }
            }
            _ => {}
        }
        Some(outline)
    }

    /// The line of the deepest of these keys that is there. `None` if not even the first is.
    pub fn line_of<'a>(&self, keys: impl IntoIterator<Item = &'a String>) -> Option<usize> {
        let reached = keys.into_iter().scan(self, |outline, key| {
            *outline = outline.child(key)?;
            Some(outline.line)
        });
        reached.last()
    }

    fn child(&self, key: &str) -> Option<&Self> {
        let is_named = |item: &&Self| {
            item.field("name").or_else(|| item.field("metadata")?.field("name")).is_some_and(|name| name.text == key)
        };
        self.field(key)
            .or_else(|| self.items.get(key.parse::<usize>().ok()?))
            .or_else(|| self.items.iter().find(is_named))
    }

    /// Of two equal keys, the later one counts.
    fn field(&self, key: &str) -> Option<&Self> {
        self.fields.iter().rfind(|(own, _)| own == key).map(|(_, value)| value)
    }
}
