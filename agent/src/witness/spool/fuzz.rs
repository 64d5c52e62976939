//! The fuzz target for the spool.

use nodewise_fuzz::{Format, fuzz};
use nodewise_proto::{
    time::ProtoTime,
    v1::{ShutdownJournal, ShutdownRecord, WatchedMount, WatchedPod},
};

use super::frames::{HEADER, MAX_SEARCHED_BYTES, frame, scan};

fn record(revision: u64) -> ShutdownRecord {
    ShutdownRecord {
        node: "worker".into(),
        boot_id: format!("boot-{}", revision / 2),
        revision,
        start_time: Some(ProtoTime { seconds: 1_780_272_000, nanos: 1 }),
        pods: vec![WatchedPod::default(); revision as usize],
        mounts: vec![WatchedMount::default()],
        journal: Some(ShutdownJournal { action: "reboot".into(), ..ShutdownJournal::default() }),
        ..ShutdownRecord::default()
    }
}

fn spool_of(records: &[ShutdownRecord]) -> Vec<u8> {
    HEADER.iter().copied().chain(records.iter().flat_map(frame)).collect()
}

/// The records, and whether the spool is damaged.
fn read(bytes: &[u8]) -> (Vec<ShutdownRecord>, bool) {
    let mut records = Vec::new();
    let scan = scan(bytes, |record| records.push(record));
    assert!(scan.end <= bytes.len());
    (records, scan.is_damaged)
}

/// Gives each frame a length that fits and its right checksum, so that what was changed in it is decoded.
fn mended(input: &[u8]) -> Vec<u8> {
    let (mut bytes, mut rest) = (HEADER.to_vec(), input.get(HEADER.len()..).unwrap_or_default());
    while let Some((&[a, b, c, d, ..], after)) = rest.split_first_chunk::<8>() {
        let body;
        (body, rest) = after.split_at(after.len().min(u32::from_le_bytes([a, b, c, d]) as usize));
        bytes.extend([&(body.len() as u32).to_le_bytes()[..], &crc32fast::hash(body).to_le_bytes(), body].concat());
    }
    bytes
}

#[test]
fn fuzz_spool() {
    fuzz(1000, |fuzzer| {
        let written: Vec<_> = (0..4).map(record).collect();
        let samples = [spool_of(&written), spool_of(&written[2..]), [spool_of(&written[..1]), vec![0; 32]].concat()];
        let frames: Vec<_> = written.iter().map(frame).collect();
        fuzzer.run(Format::Binary, &["\0\0\0\0\0\0\0\0", "\x01\0\0\0", "\0\x01\0\0"], &samples, |input| {
            let (found, is_damaged) = read(input);
            // Only a long input can make the search for the next frame reach its limit.
            let may_have_given_up = is_damaged && input.len().pow(2) / 2 > MAX_SEARCHED_BYTES;
            assert!(found.iter().all(|record| written.contains(record)), "a record was made up: {found:?}");
            for (record, frame) in written.iter().zip(&frames) {
                let is_whole = input.windows(frame.len()).any(|bytes| bytes == frame);
                if found.contains(record) || !may_have_given_up {
                    assert_eq!(found.contains(record), is_whole, "damage elsewhere must not cost {record:?}");
                }
            }
            let (mut decoded, _) = read(&mended(input));
            // An empty frame cannot be told from the zeros that a crash leaves.
            decoded.retain(|record| *record != ShutdownRecord::default());
            assert_eq!(read(&spool_of(&decoded)), (decoded, false));
            !found.is_empty()
        });
    });
}
