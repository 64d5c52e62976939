//! Lays out the parts of a prepared reply.

use nodewise_wording::{Note, Section, Table};

use crate::Screen;

impl Screen {
    pub fn notes(&mut self, notes: impl IntoIterator<Item = Note>) {
        for Note { label, span } in notes {
            self.paragraph(&format!("{label}: "), span);
        }
    }

    /// A table with no rows prints nothing.
    pub fn prepared_table(&mut self, Table { headers, rows }: Table) {
        if !rows.is_empty() {
            self.table(&Vec::from_iter(headers.iter().map(String::as_str)), rows);
        }
    }

    pub fn sections(&mut self, sections: impl IntoIterator<Item = Section>) {
        for Section { title, facts, table, remark, notes } in sections {
            self.heading(title);
            self.fields(facts);
            self.prepared_table(table);
            remark.into_iter().for_each(|remark| self.line([remark]));
            self.notes(notes);
        }
    }
}
