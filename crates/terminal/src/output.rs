//! Standard output, in the format that `-o` chose.

use std::{
    env,
    io::{self, BufWriter, IsTerminal, Write},
};

use nodewise_model::text::is_unprintable;
use nodewise_proto::json::Json;

use crate::{Render, Screen};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    /// Tables with more columns and detail
    Wide,
    Json,
    Yaml,
    /// For a spreadsheet. Only `scale-down` has it
    Csv,
    /// For code scanning. Only `check` has it
    Sarif,
    /// Annotations for GitHub Actions. Only `check` has it
    Github,
}

#[derive(Clone, Copy, Debug)]
pub struct Output {
    format: Format,
    width: Option<usize>,
    colour: bool,
}

impl Output {
    pub fn new(format: Format) -> Self {
        let is_terminal = io::stdout().is_terminal();
        let no_colour = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        Self {
            format,
            width: comfy_table::Table::new().width().map(usize::from).filter(|width| *width > 0),
            colour: is_terminal && !no_colour && env::var_os("TERM").is_none_or(|term| term != "dumb"),
        }
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// A reply as a table, whatever the format.
    pub fn table(&self, reply: &impl Render) -> String {
        let mut screen = Screen::new(self.width, self.colour, self.format == Format::Wide);
        reply.render(&mut screen);
        screen.into_text()
    }

    pub fn print<R: Render + prost::Name>(&self, reply: &R) -> io::Result<()> {
        let text = match self.format {
            Format::Table | Format::Wide => self.table(reply),
            Format::Json => {
                // The answer for a large cluster can be tens of megabytes, so it is not held as text.
                let mut stdout = BufWriter::with_capacity(64 << 10, Escaping(io::stdout().lock()));
                reply.write_json(&mut stdout)?;
                stdout.flush()?;
                "\n".into()
            }
            Format::Yaml => escaped(&serde_saphyr::to_string(&Json(reply)).map_err(io::Error::other)?),
            Format::Csv => {
                let sheet =
                    reply.sheet().ok_or_else(|| io::Error::other("only `scale-down` has -o csv: use -o json"))?;
                // A spreadsheet has no place for these, and they must not be lost.
                io::stderr().write_all(sheet.notes.as_bytes())?;
                sheet.to_csv()?
            }
            Format::Sarif | Format::Github => {
                return Err(io::Error::other("only `check` has -o sarif and -o github: use -o json"));
            }
        };
        self.write(text.as_bytes())
    }

    /// A closed pipe is an error of the kind `BrokenPipe`, never a panic.
    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes)?;
        stdout.flush()
    }
}

/// Passes on each write [`escaped`]. serde_json writes whole characters, and a `BufWriter` splits no write.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_plain = bytes.iter().fold(true, |all, byte| all & matches!(byte, b' '..=b'~' | b'\n'));
        match is_plain {
            true => self.0.write_all(bytes)?,
            false => self.0.write_all(escaped(&String::from_utf8_lossy(bytes)).as_bytes())?,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Escapes the control characters that JSON allows inside a string, because a terminal would act on them.
pub(crate) fn escaped(document: &str) -> String {
    let mut safe = String::with_capacity(document.len() + 1);
    for character in document.chars() {
        if character != '\n' && is_unprintable(character) {
            safe.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            safe.push(character);
        }
    }
    safe
}
