use tempfile::TempDir;

use super::*;

fn record(boot: &str, revision: u64, size: usize) -> ShutdownRecord {
    ShutdownRecord { boot_id: boot.into(), revision, pods_problem: "x".repeat(size), ..ShutdownRecord::default() }
}

fn on_disk(folder: &TempDir) -> Vec<String> {
    let Contents { note, records } = Spool::open(folder.path(), "now").contents;
    records.iter().chain(&note).map(|record| format!("{}{}", record.boot_id, record.revision)).collect()
}

fn spool_of(records: &[(&str, u64)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    let mut spool = Spool::open(folder.path(), "now");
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
        Spool::open(folder.path(), "now").save(record("c", 0, 0)).unwrap();
        assert_eq!(on_disk(&folder), ["a1", "b1", "c0"], "cut at {cut}");
    }
    assert_eq!(Spool::open(folder.path(), "now").problem(), None, "a power cut is no damage");
}

#[test]
fn any_flipped_bit_costs_at_most_its_frame_and_is_reported_for_the_rest_of_the_boot() {
    let folder = spool_of(&[("a", 1), ("b", 1), ("c", 1)]);
    let path = folder.path().join(FILE);
    let (whole, frame_bytes) = (fs::read(&path).unwrap(), frame(&record("a", 1, 4)).len());
    assert_eq!(Spool::open(folder.path(), "now").problem(), None);
    for bit in 0..whole.len() * 8 {
        let mut damaged = whole.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        fs::write(&path, &damaged).unwrap();
        let mut expected = vec!["a1", "b1", "c1"];
        if let Some(offset) = (bit / 8).checked_sub(HEADER.len()) {
            expected.remove(offset / frame_bytes);
        }
        assert_eq!(on_disk(&folder), expected, "bit {bit}");
        assert_eq!(fs::read(folder.path().join("shutdowns.v1.damaged-now")).unwrap(), damaged, "bit {bit}");
    }
    Spool::open(folder.path(), "now").save(record("d", 0, 0)).unwrap();
    assert_eq!(on_disk(&folder), ["a1", "b1", "d0"]);
    assert_eq!(["now", "next"].map(|boot| Spool::open(folder.path(), boot).problem().is_some()), [true, false]);
}

#[test]
fn the_search_ends_in_damage_where_every_word_passes_for_a_length() {
    let [first, last] = ["a", "b"].map(|boot| frame(&record(boot, 1, 4)));
    let lengths = 500_000_u32.to_le_bytes().repeat(250_000);
    let mut boots = Vec::new();
    let scan = frames::scan(&[HEADER, &first, &lengths, &last].concat(), |record| boots.push(record.boot_id));
    assert!(scan.is_damaged && boots == ["a"], "{scan:?} {boots:?}");
}

#[test]
fn the_file_and_the_number_of_records_are_capped() {
    let folder = TempDir::new().unwrap();
    let mut spool = Spool::open(folder.path(), "now");
    for (boot, revision) in ["a", "b", "c", "d", "e", "f", "g"].iter().flat_map(|boot| (0..4).map(move |n| (boot, n))) {
        spool.save(record(boot, revision, 100_000)).unwrap();
        assert!(fs::metadata(&spool.path).unwrap().len() <= CAPACITY / 2);
    }
    assert_eq!(on_disk(&folder), ["c3", "d3", "e3", "f3", "g3", "g0"]);
}

#[test]
fn on_a_full_disk_the_reserve_is_used_and_what_was_refused_is_written_later() {
    let folder = spool_of(&[("a", 1)]);
    let mut spool = Spool::open(folder.path(), "now");
    let draft = spool.path.with_extension("draft");
    std::os::unix::fs::symlink("/dev/full", &draft).unwrap();
    (1..=5).for_each(|revision| spool.save(record("b", revision, 400_000)).unwrap());
    assert_eq!(spool.save(record("b", 6, 400_000)).unwrap_err().kind(), io::ErrorKind::StorageFull);
    assert_eq!(on_disk(&folder), ["a1", "b5"]);

    fs::remove_file(draft).unwrap();
    spool.save(record("c", 0, 0)).unwrap();
    assert_eq!(on_disk(&folder), ["a1", "b6", "c0"]);
}
