//! A drain's rehearsal, worst first. Each part shows only its first few entries, unless `-o wide` asks for all.

use nodewise_model::local_data;
use nodewise_proto::v1::{DrainRehearsal, DrainingNode};
use nodewise_wording::drain::{self, Entry};

use crate::{Render, Screen, Span, Tone};

const MAX_SHOWN: usize = 4;

impl Render for DrainRehearsal {
    fn render(&self, screen: &mut Screen) {
        screen.drain_verdict(self);
        screen.drains_under_way(&self.under_way);
        for (title, entries) in drain::harms(self, screen.detail()) {
            screen.drain_part(title, &entries);
        }
        screen.lost_data(self);
        for (index, alternative) in self.alternatives.iter().enumerate() {
            screen.heading(drain::alternative(index));
            screen.paragraph("  ", &alternative.message);
            screen.steps("  ", "", &alternative.steps);
        }
        if !self.steps.is_empty() {
            screen.heading("To drain");
            screen.steps("  ", "", &self.steps);
        }
        if !self.caveats.is_empty() {
            screen.blank();
        }
        screen.notes(drain::notes(self));
        screen.basis(self.basis.as_ref());
    }
}

impl Screen {
    fn max_shown(&self) -> usize {
        self.detail().limit(MAX_SHOWN)
    }

    fn and_more(&mut self, indent: &str, total: usize) {
        if let more @ 1.. = total.saturating_sub(self.max_shown()) {
            self.line([Tone::Dim.on(format!("{indent}and {more} more, which -o wide lists"))]);
        }
    }

    fn drain_verdict(&mut self, answer: &DrainRehearsal) {
        self.line([drain::verdict(answer), Tone::Strong.on(format!("  {}", answer.description))]);
        if answer.nodes.len() > 1 {
            self.paragraph("  Nodes: ", self.names(&answer.nodes, answer.nodes.len() as u32));
        }
        drain::outlook(answer).into_iter().for_each(|outlook| self.paragraph("  ", outlook));
    }

    fn drains_under_way(&mut self, nodes: &[DrainingNode]) {
        if !nodes.is_empty() {
            self.heading("Under way");
        }
        let mut nodes: Vec<_> = nodes.iter().collect();
        nodes.sort_by_key(|node| node.waits.is_empty());
        for node in nodes.iter().take(self.max_shown()) {
            self.line([Span::from(format!("  {} {}: ", node.name, node.state)), Tone::Strong.on(drain::left(node))]);
            node.waits.iter().take(self.max_shown()).for_each(|wait| self.paragraph("    - ", &wait.message));
            self.and_more("    ", node.waits.len());
        }
        self.and_more("  ", nodes.len());
    }

    fn drain_part(&mut self, title: &str, entries: &[Entry]) {
        self.heading(title);
        let shown = &entries[..entries.len().min(self.max_shown())];
        for (index, entry) in shown.iter().enumerate() {
            let may = Tone::Warn.on(if entry.is_certain { "" } else { "  (may)" });
            self.line([Span::from(format!("  {}", entry.title)), may]);
            self.paragraph("    ", &entry.message);
            // Neighbours with the same fix show it once.
            if shown.get(index + 1).is_none_or(|next| next.fix != entry.fix) {
                self.fix("    ", entry.fix);
            }
        }
        self.and_more("  ", entries.len());
    }

    fn lost_data(&mut self, answer: &DrainRehearsal) {
        let Some(title) = drain::lost_data(answer) else { return };
        self.heading(title);
        answer
            .data_lost
            .iter()
            .take(self.max_shown())
            .for_each(|data| self.paragraph("  - ", local_data::describe(data)));
        self.and_more("  ", answer.data_lost.len());
        self.fix("  ", &answer.data_fix_steps);
    }
}
