//! The final record of a shutdown, made once the node is back from the kubelet's state file and the journal.

use jiff::SignedDuration;
use nodewise_host::{
    journal::{Ending, Journal, Problem},
    kubelet,
    shutdown::KubeletShutdown,
};
use nodewise_proto::{
    time::{from_proto, to_proto},
    v1::{ShutdownJournal, ShutdownRecord},
};

use super::{records::new_kubelet_shutdown, spool::Contents};
use crate::node::Node;

/// A revision can reach the aggregator and not the spool, so a new run of the witness skips this many numbers.
const REVISIONS_PER_RUN: u64 = 1 << 20;
/// The kubelet and the witness hear one signal, so starts further apart than this are those of two shutdowns.
const MAX_START_DIFFERENCE: SignedDuration = SignedDuration::from_secs(60);

/// Where the revisions of a new run of the witness begin.
pub fn next_run(record: Option<&ShutdownRecord>) -> u64 {
    record.map_or(0, |record| record.revision.saturating_add(REVISIONS_PER_RUN))
}

/// Whether a record is of a shutdown that has been neither called off nor completed.
pub fn is_open(record: &ShutdownRecord) -> bool {
    !record.cancelled && record.next_boot_id.is_empty()
}

/// The final records that the spool lacks, oldest first. A note whose boot has ended is taken out of `contents`.
pub fn records(node: &Node, contents: &mut Contents) -> Vec<ShutdownRecord> {
    if node.boot_id.is_empty() {
        return Vec::new();
    }
    let journal = Journal::open(&node.root);
    let journal = journal.as_ref().map_err(Problem::clone);
    let last = journal.clone().and_then(Journal::last_ending).ok();
    let mut records = Vec::new();
    if let Some(note) = contents.note.take_if(|note| note.boot_id != node.boot_id)
        && record_of(contents, &note.boot_id).is_none_or(|record| record.next_boot_id.is_empty() || record.soft_reboot)
    {
        let is_its_end = |ending: &Ending| ending.boot_id == note.boot_id && !ending.is_soft_reboot;
        let facts = journal.clone().and_then(|journal| match last.as_ref().filter(|it| is_its_end(it)) {
            Some(ending) => journal.read(ending),
            None => journal.read(&journal.ending_of(&note.boot_id)?),
        });
        let facts = facts.unwrap_or_else(|it| ShutdownJournal { problem: it.to_string(), ..Default::default() });
        records.push(completed(node, note, contents, facts));
    }
    if let (Ok(journal), Some(last)) = (journal, last) {
        let is_its_end = |record: &ShutdownRecord| record.boot_id == last.boot_id && !record.soft_reboot;
        if last.is_soft_reboot && last.boot_id == node.boot_id {
            records.extend(soft_reboot(node, journal, &last, contents));
        } else if !last.is_soft_reboot && !contents.records.iter().chain(&records).any(is_its_end) {
            records.extend(unwitnessed(node, journal, &last, contents));
        }
    }
    records
}

fn record_of<'a>(contents: &'a Contents, boot_id: &str) -> Option<&'a ShutdownRecord> {
    contents.records.iter().find(|record| record.boot_id == boot_id)
}

/// The boot ID cannot show a soft reboot, so its time decides whether the note and the record are from before it.
fn soft_reboot(node: &Node, journal: &Journal, ending: &Ending, contents: &mut Contents) -> Option<ShutdownRecord> {
    let facts = journal.read(ending).ok()?;
    let end = from_proto(facts.end_time);
    let is_earlier = |record: &ShutdownRecord| from_proto(record.start_time) <= end;
    let is_it = |record: &ShutdownRecord| record.journal.as_ref().is_some_and(|known| known.end_time == facts.end_time);
    let note = contents.note.take_if(|note| is_earlier(note));
    if record_of(contents, &node.boot_id).is_some_and(|record| is_it(record) || !is_earlier(record)) {
        return None;
    }
    match note {
        Some(note) => Some(ShutdownRecord { soft_reboot: true, ..completed(node, note, contents, facts) }),
        None => unwitnessed(node, journal, ending, contents),
    }
}

fn unwitnessed(node: &Node, journal: &Journal, ending: &Ending, contents: &Contents) -> Option<ShutdownRecord> {
    let kubelet = kubelet::find(&node.root, &kubelet::Overrides::default()).ok();
    let record = journal.record(ending, &node.name, kubelet.as_ref());
    let record = record.inspect_err(|problem| tracing::info!("the last shutdown has no record: {problem}")).ok()?;
    Some(ShutdownRecord { revision: record.revision.max(next_run(record_of(contents, &record.boot_id))), ..record })
}

fn completed(node: &Node, note: ShutdownRecord, contents: &Contents, journal: ShutdownJournal) -> ShutdownRecord {
    let known = record_of(contents, &note.boot_id);
    let revision = next_run(known.or(Some(&note)));
    let mut record = known.filter(|record| is_open(record)).cloned().unwrap_or(note);
    let announced = record.watched_until.and(record.start_time);
    record.start_time =
        announced
            .or(journal.kubelet_start_time)
            .or(journal.host_stop_time)
            .or(from_proto(journal.end_time).max(from_proto(record.start_time)).map(to_proto));
    let kubelet = record.kubelet.get_or_insert_default();
    let is_another = |its: &KubeletShutdown| {
        from_proto(announced).is_some_and(|start| its.start_time.duration_since(start).abs() > MAX_START_DIFFERENCE)
    };
    match new_kubelet_shutdown(&node.root, kubelet) {
        Ok(None) => {}
        Ok(Some(its)) if is_another(&its) => kubelet.problem = format!("{} tells of a later shutdown", kubelet.path),
        Ok(Some(its)) => {
            (kubelet.start_time, kubelet.end_time) = (Some(to_proto(its.start_time)), its.end_time.map(to_proto));
            record.start_time = announced.or(kubelet.start_time);
        }
        Err(error) => kubelet.problem = format!("{} cannot be read: {error}", kubelet.path),
    }
    ShutdownRecord { revision, next_boot_id: node.boot_id.clone(), journal: Some(journal), ..record }
}

#[cfg(test)]
mod tests {
    use std::{fs, io, path::Path};

    use nodewise_host::HostRoot;

    use super::*;

    #[test]
    fn a_soft_reboot_completes_the_record_of_its_witness_once() {
        let tree = tempfile::tempdir().unwrap();
        let folder = tree.path().join("run/log/journal").join("0a".repeat(16));
        fs::create_dir_all(&folder).unwrap();
        let recording = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/journals/soft-reboot");
        for file in fs::read_dir(recording).unwrap().map(|file| file.unwrap().path()) {
            let mut packed = flate2::read::GzDecoder::new(fs::File::open(&file).unwrap());
            io::copy(&mut packed, &mut fs::File::create(folder.join(file.file_stem().unwrap())).unwrap()).unwrap();
        }
        let mut node = Node::new("node".into(), HostRoot::new(tree.path()), tree.path().into());
        node.boot_id = "d352beb7-a9f0-4b2c-9654-1f112f370ee8".into();
        let at = |time: &str| Some(to_proto(format!("2026-12-31T{time}Z").parse().unwrap()));
        let note = ShutdownRecord { boot_id: node.boot_id.clone(), start_time: at("05:06:25"), ..Default::default() };
        let witnessed =
            ShutdownRecord { revision: 4, start_time: at("05:06:30"), watched_until: at("05:06:32"), ..note.clone() };

        let mut contents = Contents { note: Some(note), records: vec![witnessed.clone()] };
        let [completed] = &records(&node, &mut contents)[..] else { panic!("{contents:?}") };
        assert!(completed.soft_reboot && !completed.from_journal && completed.revision > 4 && !is_open(completed));
        assert_eq!((completed.watched_until, &contents.note), (witnessed.watched_until, &None));

        // An agent that restarts later in the boot, or during its next shutdown, leaves the spool as it is.
        let next = ShutdownRecord { start_time: at("06:00:00"), ..witnessed };
        for record in [completed.clone(), next] {
            assert_eq!(records(&node, &mut Contents { note: None, records: vec![record] }), []);
        }
    }
}
