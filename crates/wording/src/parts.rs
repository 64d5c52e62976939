//! What a prepared reply is made of.

use nodewise_proto::{
    Severity, Verdict,
    time::{ProtoTime, from_proto},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Strong,
    Dim,
    Good,
    Warn,
    Bad,
}

impl Tone {
    pub fn on(self, text: impl Into<String>) -> Span {
        Span { text: text.into(), tone: self }
    }

    /// Its class in a page's stylesheet.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Strong => "strong",
            Self::Dim => "quiet",
            Self::Good => "good",
            Self::Warn => "warn",
            Self::Bad => "bad",
        }
    }

    /// The tone of a finding's `severity`.
    pub fn of_severity(severity: &str) -> Self {
        match Severity::of(severity) {
            Severity::Critical => Self::Bad,
            Severity::Warning => Self::Warn,
            Severity::Info => Self::Dim,
        }
    }

    /// The tone of a shutdown's `verdict`.
    pub fn of_verdict(verdict: &str) -> Self {
        match Verdict::of(verdict) {
            Verdict::Passed => Self::Good,
            Verdict::Failed => Self::Bad,
            Verdict::Unknown => Self::Warn,
        }
    }
}

/// Text in one tone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub tone: Tone,
}

impl<T: Into<String>> From<T> for Span {
    fn from(text: T) -> Self {
        Tone::Plain.on(text)
    }
}

/// How much is said. A view that can fold things away asks for all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Brief,
    Full,
}

impl Detail {
    pub fn is_full(self) -> bool {
        self == Self::Full
    }

    /// How many items of a list to show.
    pub fn limit(self, when_brief: usize) -> usize {
        if self.is_full() { usize::MAX } else { when_brief }
    }

    /// The first few of a capped list, and how many more there are in all.
    pub fn names(self, names: &[String], total: u32) -> String {
        let shown = &names[..names.len().min(self.limit(3))];
        match (total as usize).saturating_sub(shown.len()) {
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        }
    }
}

/// Something that limits an answer, or that someone should know before acting on it. No view may leave one out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// "Note" or "Warning".
    pub label: &'static str,
    pub span: Span,
}

impl Note {
    /// What acting on the answer would lose or break.
    pub fn warning(text: impl Into<String>) -> Self {
        Self { label: "Warning", span: Tone::Bad.on(text) }
    }

    /// Why the answer may be wrong or incomplete.
    pub fn caveat(text: impl Into<String>) -> Self {
        Self { label: "Note", span: Tone::Warn.on(text) }
    }

    pub fn remark(text: impl Into<String>) -> Self {
        Self { label: "Note", span: Tone::Dim.on(text) }
    }

    /// The first few of `notes`, and one more that counts the rest.
    pub(crate) fn first(notes: impl IntoIterator<Item = Self>, limit: usize) -> Vec<Self> {
        let mut notes: Vec<Self> = notes.into_iter().collect();
        let more = notes.len().saturating_sub(limit);
        if let Some(rest) = notes.get_mut(limit) {
            rest.span.text = format!("and {more} more, which -o wide lists");
            notes.truncate(limit + 1);
        }
        notes
    }
}

/// Names and values. A value that is empty is not shown.
pub type Facts = Vec<(&'static str, Span)>;

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub headers: Vec<String>,
    /// Each has a cell for each header.
    pub rows: Vec<Vec<Span>>,
}

impl Table {
    pub fn new<const N: usize>(headers: [&str; N], rows: impl IntoIterator<Item = [impl Into<Span>; N]>) -> Self {
        let rows = rows.into_iter().map(|row| row.map(Into::into).into());
        Self { headers: headers.map(String::from).into(), rows: rows.collect() }
    }

    /// The table without the columns that have these headers.
    pub fn without(mut self, headers: &[&str]) -> Self {
        while let Some(column) = self.headers.iter().position(|header| headers.contains(&header.as_str())) {
            self.headers.remove(column);
            self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
        self
    }

    pub fn without_empty_columns(&self) -> Self {
        let is_empty = |column: &usize| self.rows.iter().all(|row| row[*column].text.trim().is_empty());
        let empty: Vec<&str> = (0..self.headers.len()).filter(is_empty).map(|column| &*self.headers[column]).collect();
        self.clone().without(&empty)
    }
}

/// One topic of an answer. Its parts are shown in this order, and the empty ones not at all.
#[derive(Clone, Debug, Default)]
pub struct Section {
    pub title: String,
    pub facts: Facts,
    pub table: Table,
    /// Why the table has no rows, or which rows it leaves out.
    pub remark: Option<Span>,
    pub notes: Vec<Note>,
}

impl Section {
    pub(crate) fn of_facts(title: &str, facts: impl Into<Facts>) -> Self {
        Self { title: title.into(), facts: facts.into(), ..Self::default() }
    }

    pub(crate) fn of_table(title: impl Into<String>, table: Table) -> Self {
        Self { title: title.into(), table, ..Self::default() }
    }
}

/// A time in a reply, to the second and in UTC. Empty if it is absent.
pub fn time(time: Option<ProtoTime>) -> String {
    from_proto(time).map(|time| format!("{time:.0}")).unwrap_or_default()
}
