//! Text for people: wrapped and coloured on a terminal, plain and unwrapped in a pipe.

use std::{fmt::Write, io};

use comfy_table::{Attribute, Cell, Color, ColumnConstraint, ContentArrangement, Table, presets};
use nodewise_model::text::printable;
use nodewise_proto::{
    json::Json,
    time::ProtoTime,
    v1::{FixStep, fix_step::Kind},
};
use nodewise_wording::{Detail, Span, Tone};
use textwrap::WordSplitter;

use crate::Sheet;

/// Prose is hard to read in longer lines.
const MAX_PROSE_WIDTH: usize = 120;
/// A column with no value longer than this holds names, which are never broken, so that they can be copied.
const MAX_NAME_LENGTH: usize = 63;

/// A reply that people can read.
pub trait Render {
    fn render(&self, screen: &mut Screen);

    /// The reply as one table for a spreadsheet, if it is one.
    fn sheet(&self) -> Option<Sheet> {
        None
    }

    fn write_json(&self, out: impl io::Write) -> serde_json::Result<()>
    where
        Self: prost::Name + Sized,
    {
        serde_json::to_writer_pretty(out, &Json(self))
    }
}

#[derive(Debug, Default)]
pub struct Screen {
    text: String,
    /// Absent in a pipe.
    width: Option<usize>,
    colour: bool,
    wide: bool,
}

impl Screen {
    pub fn new(width: Option<usize>, colour: bool, wide: bool) -> Self {
        Self { text: String::new(), width, colour, wide }
    }

    /// Whether `-o wide` asked for more columns and detail.
    pub fn is_wide(&self) -> bool {
        self.wide
    }

    pub fn detail(&self) -> Detail {
        if self.wide { Detail::Full } else { Detail::Brief }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// An empty line, unless there is one already or nothing above it.
    pub fn blank(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn heading(&mut self, title: impl Into<String>) {
        self.blank();
        self.line([Tone::Strong.on(title)]);
    }

    /// One line, never wrapped.
    pub fn line(&mut self, spans: impl IntoIterator<Item = impl Into<Span>>) {
        for Span { text, tone } in spans.into_iter().map(Into::into) {
            let code = match tone {
                _ if !self.colour => None,
                Tone::Plain => None,
                Tone::Strong => Some("1"),
                Tone::Dim => Some("2"),
                Tone::Good => Some("32"),
                Tone::Warn => Some("33"),
                Tone::Bad => Some("1;31"),
            };
            let _ = match code {
                Some(code) => write!(self.text, "\x1b[{code}m{}\x1b[0m", printable(&text)),
                None => write!(self.text, "{}", printable(&text)),
            };
        }
        self.text.push('\n');
    }

    /// Prose after a `lead` such as `"  - "`. Further lines are indented by the width of the lead.
    pub fn paragraph(&mut self, lead: &str, prose: impl Into<Span>) {
        let Span { text, tone } = prose.into();
        let hang = " ".repeat(lead.chars().count());
        let room = self.width.map_or(usize::MAX, |width| width.min(MAX_PROSE_WIDTH).saturating_sub(hang.len()).max(20));
        // Names and paths are never split, so that they can be copied.
        let options = textwrap::Options::new(room).break_words(false).word_splitter(WordSplitter::NoHyphenation);
        // Escaping comes first, or a line break in the cluster's text would start a line here.
        for (index, line) in textwrap::wrap(&printable(&text), options).into_iter().enumerate() {
            self.line([Span::from(if index == 0 { lead } else { &hang }), tone.on(line)]);
        }
    }

    pub fn fix(&mut self, indent: &str, steps: &[FixStep]) {
        self.steps(indent, "Fix: ", steps);
    }

    /// Steps after a label. Prose is wrapped, while commands and file contents stay whole, so that they can be copied.
    pub fn steps(&mut self, indent: &str, label: &str, steps: &[FixStep]) {
        let hang = format!("{indent}{}", " ".repeat(label.len()));
        for (index, step) in steps.iter().enumerate() {
            let lead = if index == 0 { format!("{indent}{label}") } else { hang.clone() };
            match step.kind() {
                Kind::Advice => self.paragraph(&lead, &step.text),
                Kind::DataAtRisk => self.paragraph(&lead, Tone::Warn.on(&step.text)),
                Kind::Patch | Kind::Command | Kind::ReadOnlyCommand | Kind::FileLines | Kind::LinesToCopy => {
                    for line in step.text.lines() {
                        self.line([format!("{hang}  ").into(), Tone::Good.on(line)]);
                    }
                }
            }
        }
    }

    /// Names and values in two columns. A value that is empty is left out.
    pub fn fields<'a>(&mut self, fields: impl IntoIterator<Item = (&'a str, impl Into<Span>)>) {
        let mut fields: Vec<(&str, Span)> = fields.into_iter().map(|(name, value)| (name, value.into())).collect();
        fields.retain(|(_, value)| !value.text.is_empty());
        let width = fields.iter().map(|(name, _)| name.len() + 1).max().unwrap_or(0);
        for (name, value) in fields {
            self.paragraph(&format!("{:width$}  ", format!("{name}:")), value);
        }
    }

    /// A table without borders, like kubectl's. An empty cell shows as `-`.
    pub fn table(
        &mut self,
        headers: &[&str],
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Span>>>,
    ) {
        let mut table = Table::new();
        table.load_style(presets::NOTHING).force_no_tty();
        table.set_header(headers.iter().map(|header| cell(Tone::Strong.on(header.to_uppercase()))));
        for row in rows {
            table.add_row(row.into_iter().map(|span| cell(span.into())));
        }
        if let Some(width) = self.width.and_then(|width| u16::try_from(width).ok()) {
            table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
        }
        if self.colour {
            table.enforce_styling().style_text_only();
        }
        let is_name = |cell: &Cell| cell.content().len() <= MAX_NAME_LENGTH && cell.content().matches(' ').count() < 3;
        let holds_names: Vec<bool> =
            (0..headers.len()).map(|index| table.column_cells_iter(index).flatten().all(is_name)).collect();
        for (column, holds_names) in table.column_iter_mut().zip(holds_names) {
            column.set_padding((0, 2)).set_constraint(if holds_names {
                ColumnConstraint::ContentWidth
            } else {
                ColumnConstraint::LowerBoundary(comfy_table::Width::Fixed(24))
            });
        }
        let _ = writeln!(self.text, "{}", table.trim_fmt());
    }

    /// A time in a reply, to the second and in UTC. Empty if it is absent.
    pub fn time(time: Option<ProtoTime>) -> String {
        nodewise_wording::time(time)
    }
}

fn cell(Span { text, tone }: Span) -> Cell {
    let cell = Cell::new(if text.is_empty() { "-".into() } else { printable(&text) });
    match tone {
        Tone::Plain => cell,
        Tone::Strong => cell.add_attribute(Attribute::Bold),
        Tone::Dim => cell.add_attribute(Attribute::Dim),
        Tone::Good => cell.fg(Color::DarkGreen),
        Tone::Warn => cell.fg(Color::DarkYellow),
        Tone::Bad => cell.fg(Color::DarkRed).add_attribute(Attribute::Bold),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_shown_and_never_sent() {
        let hostile = "a\x1b[2Jb\r\n\u{9b}\u{202e}";
        let mut screen = Screen::new(Some(80), false, false);
        screen.heading(hostile);
        screen.paragraph("", hostile);
        screen.table(&["NAME"], [[hostile]]);
        assert_eq!(screen.into_text().matches(r"a\u{1b}[2Jb\r\n\u{9b}\u{202e}").count(), 3);
    }

    #[test]
    fn a_long_name_is_not_split_at_its_hyphens() {
        let mut screen = Screen::new(Some(20), false, false);
        screen.paragraph("", "on ip-10-42-1-12.eu-north-1.compute.internal now");
        assert_eq!(screen.into_text(), "on\nip-10-42-1-12.eu-north-1.compute.internal\nnow\n");
    }

    #[test]
    fn prose_wraps_and_commands_stay_whole() {
        let mut screen = Screen::new(Some(30), false, false);
        let step = |kind: Kind, text: &str| FixStep { kind: kind.into(), text: text.into(), ..FixStep::default() };
        let advice = step(Kind::Advice, "Run this on the workload that owns the pod:");
        screen.fix("", &[advice, step(Kind::Patch, "kubectl patch deployment/web --type merge")]);
        let expected = "Fix: Run this on the workload\n     that owns the pod:\n       kubectl patch deployment/web --type merge\n";
        assert_eq!(screen.into_text(), expected);
    }
}
