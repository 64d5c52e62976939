use nodewise_proto::v1::{PodExit, ShutdownRecord, ShutdownVerification};
use nodewise_wording::{
    Table,
    shutdown::verification::{self, Event, Of, offset, seconds},
};

use crate::{Render, Screen, Tone};

const BAR_WIDTH: usize = 24;

impl Render for ShutdownVerification {
    fn render(&self, screen: &mut Screen) {
        screen.fields(verification::facts(self));
        screen.blank();
        if self.checks.is_empty() {
            screen.paragraph("", &self.summary);
        }
        checks(self, screen);
        if let Some(record) = &self.record {
            timeline(self, record, screen);
        }
        if !self.notes.is_empty() {
            screen.blank();
            screen.notes(verification::notes(self));
        }
        screen.basis(self.basis.as_ref());
    }
}

fn checks(verification: &ShutdownVerification, screen: &mut Screen) {
    let max_shown = screen.detail().limit(5);
    for check in &verification.checks {
        screen.line([format!("{:12}", check.name).into(), Tone::of_verdict(&check.verdict).on(&check.verdict)]);
        let mut details = verification::details(check).into_iter();
        details.by_ref().take(max_shown).for_each(|detail| screen.paragraph("  - ", detail));
        if let more @ 1.. = details.count() {
            screen.paragraph("  - ", Tone::Dim.on(format!("and {more} more, which -o wide lists")));
        }
    }
}

fn timeline(verification: &ShutdownVerification, record: &ShutdownRecord, screen: &mut Screen) {
    let pods = verification.exits.iter().chain(&verification.still_running);
    let ends = pods.flat_map(|exit| [exit.time, exit.deadline]).chain([record.watched_until]);
    let length = ends.filter_map(|time| seconds(record, time)).fold(1.0, f64::max);
    let rows = verification::events(verification).into_iter().map(|Event { time, subject, what, planned, of }| {
        let bar = if let Of::Pod(exit) = of { bar(exit, record, length) } else { String::new() };
        [offset(record, time).into(), subject.into(), what, planned.into(), Tone::Dim.on(bar)]
    });
    let table = Table::new(["TIME", "WHAT", "OBSERVED", "PLANNED", "STOPPING (#), TIME LEFT (-)"], rows);
    if !table.rows.is_empty() {
        screen.blank();
        screen.prepared_table(table.without_empty_columns());
    }
}

/// `#` while the pod was stopping, and `-` for the time that it had left. The full width is `length` seconds.
fn bar(exit: &PodExit, record: &ShutdownRecord, length: f64) -> String {
    let column = |time| seconds(record, time).map(|seconds| (seconds / length * (BAR_WIDTH - 1) as f64) as usize);
    let end = column(exit.time.or(record.watched_until)).unwrap_or(0);
    let (start, deadline) = (column(exit.stage_start_time).unwrap_or(0).min(end), column(exit.deadline));
    let mark = |column| match column {
        _ if (start..=end).contains(&column) => '#',
        _ if column > end && Some(column) <= deadline => '-',
        _ => '.',
    };
    (0..BAR_WIDTH).map(mark).collect()
}
