//! The backup's bytes, with a map in the place of the Secrets. The process tests cover the API's side.

use std::{collections::BTreeMap, fs};

use nodewise_rules::GapCause;

use super::*;
use crate::history::backup::{
    format::{Header, SECRET_BYTES},
    layout::Layout,
    part::{LOG_SEGMENTS, Part},
    saved::SavedHistory,
};

pub type Secrets = BTreeMap<Part, Vec<u8>>;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/history/tests");
const SMALL_SECRET: usize = 4000;

pub fn layout(run: &Run, capacity: usize) -> Layout {
    Layout::new(capacity, run.wait(run.store.generation()), std::iter::empty(), &[])
}

/// Returns the parts that were written.
pub fn save(run: &mut Run, layout: &mut Layout, secrets: &mut Secrets) -> Vec<Part> {
    run.writer.mark_stopped().unwrap();
    let writes = layout.plan(&run.store, Header { stopped: true, ..Header::default() }).unwrap();
    for (part, bytes) in &writes {
        secrets.remove(part);
        secrets.extend(bytes.clone().map(|bytes| (*part, bytes)));
    }
    writes.into_iter().map(|(part, _)| part).collect()
}

pub fn restored(secrets: &Secrets, now: Timestamp) -> (Run, TempDir) {
    let folder = TempDir::new().unwrap();
    let mut run = Run::open_at(&folder, now).unwrap();
    run.writer.restore(SavedHistory::assemble(secrets)).unwrap();
    (run, folder)
}

pub fn open_sample(name: &str) -> (Run, TempDir) {
    let folder = TempDir::new().unwrap();
    fs::copy(format!("{SAMPLES}/{name}"), options(&folder).store).unwrap();
    (Run::open_at(&folder, hours(5)).unwrap(), folder)
}

pub fn backup_sample(name: &str) -> Secrets {
    let read = |part: Part| fs::read(format!("{SAMPLES}/{name}/{}.gz", part.secret_name("history"))).ok();
    Part::all().filter_map(|part| Some((part, read(part)?))).collect()
}

fn entries(run: &Run) -> Vec<HistoryEntry> {
    run.list(ListHistoryRequest::default())
}

/// Records and saves a round of new findings each hour.
fn busy_hours(folder: &TempDir, count: i64) -> (Run, Layout, Secrets) {
    let (mut run, mut world) = (Run::open(folder).unwrap(), world(&["a"]));
    let (mut layout, mut secrets) = (layout(&run, SMALL_SECRET), Secrets::new());
    for hour in 0..count {
        report_many(&mut world, "a", &format!("round-{hour}"), 30);
        run.see(&world, hours(hour));
        save(&mut run, &mut layout, &mut secrets);
    }
    (run, layout, secrets)
}

/// The samples hold the same history as `version-1.db`. Never regenerate them: add new ones for each new version.
#[test]
fn a_version_1_backup_and_a_version_2_store_open_whole() {
    let (original, _folder) = open_sample("version-1.db");
    for (mut run, _folder) in [restored(&backup_sample("backup-1"), hours(5)), open_sample("version-2.db")] {
        assert_eq!(entries(&run), entries(&original));
        let (past, expected) = (run.past(), original.past());
        assert_eq!((past.since, past.shutdowns.named("a")), (Some(START), expected.shutdowns.named("a")));
        assert_eq!((past.decisions, past.daemon_set_requests), (expected.decisions, expected.daemon_set_requests));
        run.see(&world(&["b"]), hours(5));
        assert_eq!(run.lines()[8..], ["cleared: Cleared after 5h."]);
    }
}

#[test]
fn a_full_ring_keeps_the_newest_entries_and_says_since_when() {
    let folder = TempDir::new().unwrap();
    let (mut run, mut layout, mut secrets) = busy_hours(&folder, 60);
    assert_eq!(secrets.len(), LOG_SEGMENTS + 4);
    assert!(secrets.values().all(|bytes| bytes.len() <= SMALL_SECRET + 200));
    assert_eq!(save(&mut run, &mut layout, &mut secrets), [Part::State], "nothing else has changed");

    let (new, _folder) = restored(&secrets, hours(59));
    let (all, kept) = (entries(&run), entries(&new));
    assert!(all.ends_with(&kept) && (200..all.len()).contains(&kept.len()), "{} of {}", kept.len(), all.len());
    assert_eq!(new.past().since.map(to_proto), all[all.len() - kept.len() - 1].time);

    run.writer.prune(&world(&["a"]).cluster, hours(100)).unwrap();
    save(&mut run, &mut layout, &mut secrets);
    assert_eq!(secrets.len(), 4, "what has expired leaves the Secrets too");
}

#[test]
fn any_one_secret_can_be_damaged_or_emptied_and_the_loss_is_a_gap() {
    let folder = TempDir::new().unwrap();
    let (run, _, secrets) = busy_hours(&folder, 8);
    let all = entries(&run);
    for (part, is_emptied) in secrets.keys().flat_map(|part| [(*part, true), (*part, false)]) {
        let mut secrets = secrets.clone();
        let mut bytes = secrets.remove(&part).unwrap();
        let in_checksum = bytes.len() - 6;
        bytes[in_checksum] ^= 0x10;
        secrets.extend((!is_emptied).then_some((part, bytes)));

        let (new, _folder) = restored(&secrets, hours(7));
        let (kept, gaps) = (entries(&new), new.past().limits.gaps.clone());
        assert!(kept.len() > all.len() / 3 && kept.is_sorted_by(|one, next| one.sequence < next.sequence), "{part:?}");
        assert!(gaps.iter().any(|gap| gap.cause == GapCause::BackupDamaged), "{part:?}");
        for lost in
            all.iter().filter(|old| !kept.iter().any(|new| (new.time, &new.finding) == (old.time, &old.finding)))
        {
            let time = nodewise_proto::time::from_proto(lost.time).unwrap();
            assert!(gaps.iter().any(|gap| gap.contains(time)), "{part:?}: {time} is not in {gaps:?}");
        }
    }
}

#[test]
fn a_late_restore_repeats_nothing_that_both_stores_saw() {
    let (folder, mut world) = (TempDir::new().unwrap(), world(&["a"]));
    let mut old = Run::open(&folder).unwrap();
    request_cpu(&mut world, "1");
    remove_node_event(&mut world, "a", START);
    report(&mut world, "a", &[("stays", "warning")]);
    old.see(&world, START);
    old.save(shutdown("a", "boot", 1, START), START);
    let (mut secrets, mut layout) = (Secrets::new(), layout(&old, SECRET_BYTES));
    save(&mut old, &mut layout, &mut secrets);

    let new_folder = TempDir::new().unwrap();
    let mut new = Run::open_at(&new_folder, hours(1)).unwrap();
    report(&mut world, "a", &[("stays", "warning"), ("new", "warning")]);
    new.see(&world, hours(1));
    new.save(shutdown("a", "boot", 2, START), hours(1));
    new.writer.restore(SavedHistory::assemble(&secrets)).unwrap();
    assert_eq!(new.lines(), [old.lines(), vec!["opened: Found new.".into()]].concat());
    let past = new.past();
    assert_eq!((past.shutdowns.named("a").unwrap()[0].revision, past.daemon_set_requests.len()), (2, 1));
    assert_eq!(past.limits.gaps.iter().map(|gap| (gap.start, gap.end)).collect::<Vec<_>>(), [(START, Some(hours(1)))]);
}

#[test]
fn the_manifests_make_every_secret() {
    let manifests = include_str!("../../../../manifests/nodewise.yaml");
    let made =
        manifests.lines().filter_map(|line| line.strip_prefix("  name: ")).filter(|name| name.contains("history"));
    let mut names = [
        made.map(String::from).collect::<Vec<_>>(),
        Part::all().map(|part| part.secret_name("nodewise-history")).collect(),
    ];
    names.iter_mut().for_each(|names| names.sort());
    assert_eq!(names[0], names[1]);
}
