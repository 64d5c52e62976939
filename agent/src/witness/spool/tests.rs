use tempfile::TempDir;

use super::*;

fn record(boot: &str, revision: u64, size: usize) -> ShutdownRecord {
    ShutdownRecord { boot_id: boot.into(), revision, pods_problem: "x".repeat(size), ..ShutdownRecord::default() }
}

fn on_disk(folder: &TempDir) -> Vec<String> {
    let Contents { note, records } = Spool::open(folder.path()).contents;
    records.iter().chain(&note).map(|record| format!("{}{}", record.boot_id, record.revision)).collect()
}

fn spool_of(records: &[(&str, u64)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    let mut spool = Spool::open(folder.path());
    records.iter().for_each(|(boot, revision)| spool.save(record(boot, *revision, 4)).unwrap());
    folder
}

#[test]
fn format_1_stays_readable() {
    let folder = TempDir::new().unwrap();
    let file = b"nodewise shutdown spool 1\n\x05\0\0\0\x77\xf8\xd4\x31\x12\x01a\x18\x07";
    fs::write(folder.path().join("shutdowns.v1.spool"), file).unwrap();
    assert_eq!(on_disk(&folder), ["a7"]);
}

#[test]
fn a_write_torn_at_any_byte_costs_that_frame_alone() {
    let folder = spool_of(&[("a", 1), ("b", 1), ("b", 2)]);
    let path = folder.path().join(FILE);
    let whole = fs::read(&path).unwrap();
    for cut in whole.len() - frame(&record("b", 2, 4)).len()..whole.len() {
        for zeros in [0, 64] {
            fs::write(&path, [&whole[..cut], &vec![0; zeros]].concat()).unwrap();
            assert_eq!(on_disk(&folder), ["a1", "b1"], "cut at {cut}");
        }
        Spool::open(folder.path()).save(record("c", 0, 0)).unwrap();
        assert_eq!(on_disk(&folder), ["a1", "b1", "c0"], "cut at {cut}");
    }
}

#[test]
fn a_damaged_frame_is_skipped_and_a_foreign_file_replaced() {
    let folder = spool_of(&[("a", 1), ("b", 1)]);
    let file = OpenOptions::new().write(true).open(folder.path().join(FILE)).unwrap();
    file.write_all_at(b"z", HEADER.len() as u64 + 10).unwrap();
    assert_eq!(on_disk(&folder), ["b1"]);

    file.write_all_at(b"z", 0).unwrap();
    Spool::open(folder.path()).save(record("c", 1, 0)).unwrap();
    assert_eq!(on_disk(&folder), ["c1"]);
}

#[test]
fn the_file_and_the_number_of_records_are_capped() {
    let folder = TempDir::new().unwrap();
    let mut spool = Spool::open(folder.path());
    for (boot, revision) in ["a", "b", "c", "d", "e", "f", "g"].iter().flat_map(|boot| (0..4).map(move |n| (boot, n))) {
        spool.save(record(boot, revision, 100_000)).unwrap();
        assert!(fs::metadata(&spool.path).unwrap().len() <= CAPACITY / 2);
    }
    assert_eq!(on_disk(&folder), ["c3", "d3", "e3", "f3", "g3", "g0"]);
}

#[test]
fn on_a_full_disk_the_reserve_is_used_and_what_was_refused_is_written_later() {
    let folder = spool_of(&[("a", 1)]);
    let mut spool = Spool::open(folder.path());
    let draft = spool.path.with_extension("draft");
    std::os::unix::fs::symlink("/dev/full", &draft).unwrap();
    (1..=5).for_each(|revision| spool.save(record("b", revision, 400_000)).unwrap());
    assert_eq!(spool.save(record("b", 6, 400_000)).unwrap_err().kind(), io::ErrorKind::StorageFull);
    assert_eq!(on_disk(&folder), ["a1", "b5"]);

    fs::remove_file(draft).unwrap();
    spool.save(record("c", 0, 0)).unwrap();
    assert_eq!(on_disk(&folder), ["a1", "b6", "c0"]);
}
