//! Evictions: each in full when there are few, and otherwise a line for each.

use nodewise_proto::v1::{Eviction, ListEvictionsResponse};
use nodewise_wording::evictions;

use crate::{Render, Screen, Span, Tone};

const MAX_IN_FULL: usize = 3;

impl Render for ListEvictionsResponse {
    fn render(&self, screen: &mut Screen) {
        if self.evictions.is_empty() {
            screen.line([evictions::NONE]);
        } else if screen.is_wide() || self.evictions.len() <= MAX_IN_FULL {
            self.evictions.iter().for_each(|eviction| render_in_full(eviction, screen));
        } else {
            screen.table(&["TIME", "POD", "NODE", "CAUSE", "WHY", "HELD MOST"], self.evictions.iter().map(row));
            screen.blank();
            screen
                .line([Tone::Dim.on("Name a pod, or add -o wide, for its usage and the limit that would have held.")]);
        }
        if let Some(note) = evictions::notes(&self.evictions) {
            screen.blank();
            screen.notes([note]);
        }
        screen.basis(self.basis.as_ref());
    }
}

fn row(eviction: &Eviction) -> [Span; 6] {
    [
        evictions::time(eviction).into(),
        format!("{}/{}", eviction.namespace, eviction.name).into(),
        (&eviction.node).into(),
        Tone::Warn.on(&eviction.cause),
        (&eviction.summary).into(),
        evictions::largest_holder(eviction).into(),
    ]
}

fn render_in_full(eviction: &Eviction, screen: &mut Screen) {
    screen.heading(format!("{}/{}", eviction.namespace, eviction.name));
    screen.fields(evictions::facts(eviction));
    let holders = evictions::holders(eviction, screen.detail());
    if !holders.rows.is_empty() {
        screen.blank();
        screen.prepared_table(holders);
    }
}
