//! A table for a spreadsheet, written as CSV.

use std::io;

use csv::{QuoteStyle, WriterBuilder};
use nodewise_model::text::printable;
use nodewise_proto::v1::{Basis, NotChecked};

use crate::Screen;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// The other words that a spreadsheet reads as part of a number, a time or a truth value.
const VALUE_WORDS: [&str; 9] = ["e", "a", "p", "am", "pm", "t", "z", "true", "false"];

#[derive(Debug)]
pub struct Sheet {
    rows: Vec<Vec<String>>,
    /// What limits the answer, for standard error.
    pub(crate) notes: String,
}

pub(crate) enum Cell {
    Text(String),
    /// `None` leaves the cell empty, which a sum skips.
    Number(Option<f64>),
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl Cell {
    pub fn number(value: impl Into<f64>) -> Self {
        Self::Number(Some(value.into()))
    }

    fn written(self) -> String {
        match self {
            Self::Text(text) => as_text(printable(&text)),
            Self::Number(number) => number.map(|number| number.to_string()).unwrap_or_default(),
        }
    }
}

impl Sheet {
    pub(crate) fn new<const N: usize>(
        headers: [&str; N],
        rows: impl IntoIterator<Item = [Cell; N]>,
        not_checked: &[NotChecked],
        basis: Option<&Basis>,
    ) -> Self {
        let mut notes = Screen::default();
        notes.not_checked(not_checked);
        notes.basis(basis);
        let rows = [headers.map(Cell::from)].into_iter().chain(rows).map(|row| row.map(Cell::written).into());
        Self { rows: rows.collect(), notes: notes.into_text() }
    }

    /// Text is always quoted, so that a spreadsheet that splits at semicolons cannot start a cell inside it.
    pub(crate) fn to_csv(&self) -> io::Result<String> {
        let mut writer = WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(Vec::new());
        self.rows.iter().try_for_each(|row| writer.write_record(row))?;
        String::from_utf8(writer.into_inner().map_err(|error| error.into_error())?).map_err(io::Error::other)
    }
}

/// Puts an apostrophe, the spreadsheets' mark for text, before what they would run as a formula or turn into a number
/// or a date. Quotes alone prevent neither.
fn as_text(text: String) -> String {
    let is_value_word = |word: &str| {
        let word = word.to_lowercase();
        VALUE_WORDS.contains(&word.as_str()) || (word.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(&word)))
    };
    let mut words = text.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty());
    let starts_plainly = text.starts_with(|first: char| first.is_alphanumeric() || first == '(');
    let is_currency_sign = matches!(text.as_str(), "$" | "€" | "£" | "¥");
    if text.is_empty() || is_currency_sign || (starts_plainly && !words.all(is_value_word)) {
        text
    } else {
        format!("'{text}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_that_a_spreadsheet_would_change_is_marked() {
        for changed in
            ["=1+1", "+a", "-b", "@c", " =d", "'e", "1e5", "007", "1-2", "mar-1", "2am", "TRUE", "(5)", "#N/A"]
        {
            assert_eq!(as_text(changed.into()), format!("'{changed}"));
        }
        for kept in ["", "shop", "3scale", "(cluster)", "ip-10-0-1-2", "marketing"] {
            assert_eq!(as_text(kept.into()), kept);
        }
    }

    #[test]
    fn numbers_stay_numbers_and_no_text_can_start_another_cell() {
        let row = ["x;=1,\"y\"\n=2".into(), Cell::number(0.5), "007".into()];
        let written = Sheet::new(["name", "cost", "team"], [row], &[], None).to_csv().unwrap();
        assert_eq!(written, "\"name\",\"cost\",\"team\"\n\"x;=1,\"\"y\"\"\\n=2\",0.5,\"'007\"\n");
    }
}
