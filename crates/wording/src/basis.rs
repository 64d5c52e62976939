//! The end of every answer: the rules that were not checked, and what the source lacks.

use std::collections::BTreeMap;

use nodewise_model::units;
use nodewise_proto::v1::{Basis, NotChecked};

use crate::{Detail, Note};

/// The gaps with one reason.
#[derive(Clone, Debug)]
pub struct Unchecked {
    /// The rules, and the nodes if the gap is about particular ones.
    pub what: String,
    pub reason: String,
}

pub fn not_checked(gaps: &[NotChecked], detail: Detail) -> Vec<Unchecked> {
    let mut by_reason: BTreeMap<(&str, u32, &[String]), Vec<&str>> = BTreeMap::new();
    for gap in gaps {
        by_reason.entry((&gap.reason, gap.node_count, &gap.nodes)).or_default().push(&gap.rule);
    }
    let entries = by_reason.into_iter().map(|((reason, node_count, nodes), rules)| {
        let place = if nodes.is_empty() { String::new() } else { format!(" on {}", detail.names(nodes, node_count)) };
        Unchecked { what: units::list(rules, detail.limit(2)) + &place, reason: reason.into() }
    });
    entries.collect()
}

pub fn caveats(basis: &Basis, detail: Detail) -> Vec<Note> {
    Note::first(basis.caveats.iter().map(Note::caveat), detail.limit(6))
}

/// What a dump lacks. The basis's `collect_command` must follow it.
pub fn incomplete_dump(basis: &Basis, detail: Detail) -> Option<Note> {
    let absences = [("no", &basis.absent_kinds), ("nothing from namespace", &basis.absent_namespaces)];
    let absences = absences.iter().filter(|(_, names)| !names.is_empty());
    let absences: Vec<_> =
        absences.map(|(words, names)| format!("{words} {}", units::list(*names, detail.limit(6)))).collect();
    let text = match absences.is_empty() {
        true => "the dump is not complete. Add --from more.json after:".into(),
        false => {
            format!("the dump has {}. If the cluster has some, add --from more.json after:", absences.join("; and "))
        }
    };
    (!basis.collect_command.is_empty()).then(|| Note::remark(text))
}
