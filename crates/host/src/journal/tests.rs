//! The reader on real journals. `tests/journals/README.md` says how each boot ended.

use std::{fs, io::Read, os::unix::fs::FileExt, path::PathBuf};

use flate2::read::GzDecoder;

use super::*;
use crate::fixture::Tree;

const FOLDER: &str = "/var/log/journal/ef441b8ef29f751ab02e4544df001348";
const CLEAN: &str = "017f9a80-8b9f-4142-b874-e974b07c6a50";
const FAULTS: &str = "38c4d001-7e0a-49a6-86e9-00fe9740186b";
const POWER_CUT: &str = "2c3fb071-b35f-4651-b75c-ce8b659652c1";
const JSON: &str = "dcf93abb-cfd6-4ca1-966e-bca279292004";
const QUIET: &str = "4b00071f-e5b6-4f43-ad3d-7104a01f241f";
const BYPASS: &str = "ebffe6af-0d91-424f-9097-86c4651830cc";
const SOFT: &str = "d352beb7-a9f0-4b2c-9654-1f112f370ee8";
/// It holds the first three boots.
const OLDEST_FILE: &str = "system@000663e6ef3c36b2-34ee7f61d9aba3af.journal~";

fn unpack(tree: &Tree, recording: &str, folder: &str) {
    let recordings = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../tests/journals");
    for file in fs::read_dir(recordings.join(recording)).unwrap().map(|file| file.unwrap().path()) {
        let mut bytes = Vec::new();
        GzDecoder::new(fs::File::open(&file).unwrap()).read_to_end(&mut bytes).unwrap();
        tree.write(&format!("{folder}/{}", file.file_stem().unwrap().display()), bytes);
    }
}

fn tree(recording: &str) -> Tree {
    let tree = Tree::new();
    unpack(&tree, recording, FOLDER);
    tree
}

fn facts(tree: &Tree, boot: &str) -> ShutdownJournal {
    let journal = Journal::open(&tree.root).unwrap();
    journal.read(&journal.ending_of(boot).unwrap()).unwrap()
}

fn last_in(tree: &Tree, current_boot: &str) -> Result<ShutdownRecord, Problem> {
    tree.write("/proc/sys/kernel/random/boot_id", format!("{current_boot}\n"));
    last_shutdown(&tree.root, "worker", None)
}

fn milliseconds(journal: &ShutdownJournal) -> i128 {
    from_proto(journal.end_time).unwrap().duration_since(from_proto(journal.kubelet_start_time).unwrap()).as_millis()
}

/// Changes the bytes of a file in place.
fn edit(tree: &Tree, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let path = tree.path(&format!("{FOLDER}/{name}"));
    let mut bytes = fs::read(&path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_shutdown_with_faults_has_the_facts_that_journalctl_shows() {
    let journal = facts(&tree("six-boots"), FAULTS);
    let pods: Vec<_> = journal.pods.iter().map(|it| (&*it.name, it.grace_seconds, it.stopped_time.is_some())).collect();
    assert_eq!(pods, [("polite", 10, true), ("stubborn", 10, false)]);
    let units = journal.units.iter().map(|unit| {
        let path = unit.mount_path.trim_start_matches("/var/lib/kubelet/plugins/kubernetes.io/csi/nfs.csi.k8s.io/");
        (if path.is_empty() { &unit.name } else { path }, &*unit.outcome, unit.is_volume)
    });
    let expected = [
        ("deaf.service", "timed-out", false),
        ("hung/globalmount", "timed-out", true),
        ("busy/globalmount", "failed", true),
        ("/var", "failed", false),
        ("fine/globalmount", "stopped", true),
    ];
    assert_eq!(units.collect::<Vec<_>>(), expected);
    assert_eq!((&*journal.action, journal.host_finished, journal.left_open), ("power-off", true, false));
    assert!(!journal.incomplete && (15_300..15_500).contains(&milliseconds(&journal)), "{journal:?}");
}

#[test]
fn json_lines_are_followed_across_a_rotation_in_files_that_are_not_compact() {
    let journal = facts(&tree("six-boots"), JSON);
    let [pod] = &journal.pods[..] else { panic!("{journal:?}") };
    assert_eq!((&*pod.namespace, &*pod.name, pod.stopped_time.is_some()), ("default", "polite", true));
    assert!(journal.kubelet_start_time.is_some() && journal.host_finished && !journal.incomplete);
}

#[test]
fn each_boot_leads_to_the_one_before_and_says_how_that_ended() {
    let tree = tree("six-boots");
    let ended = |current| {
        let record = last_in(&tree, current).unwrap();
        let journal = record.journal.unwrap();
        assert!(record.next_boot_id == current && !journal.incomplete, "{journal:?}");
        (record.boot_id, journal.kubelet_start_time.is_some(), journal.host_stop_time.is_some(), journal.left_open)
    };
    assert_eq!(ended(FAULTS), (CLEAN.into(), true, true, false));
    assert_eq!(ended(BYPASS), (QUIET.into(), false, true, false));
    // These two boots share no file, and there are later ones.
    assert_eq!(ended(JSON), (POWER_CUT.into(), false, false, true));
    assert_eq!(last_in(&tree, CLEAN), Err(Problem::NoEarlierBoot));
}

#[test]
fn a_copy_with_no_boot_id_gives_its_newest_shutdown() {
    let tree = tree("six-boots");
    let record = last_shutdown(&tree.root, "worker", None).unwrap();
    assert_eq!((&*record.boot_id, &*record.next_boot_id, &*record.journal.unwrap().action), (BYPASS, "", ""));

    // The oldest file alone is what a copy of the running node would have had in its third boot.
    let running = Tree::new();
    running
        .write(&format!("{FOLDER}/system.journal"), fs::read(tree.path(&format!("{FOLDER}/{OLDEST_FILE}"))).unwrap());
    assert_eq!(last_shutdown(&running.root, "worker", None).unwrap().boot_id, FAULTS);
}

#[test]
fn a_soft_reboot_is_found_within_its_boot_even_in_a_volatile_journal() {
    for folder in [FOLDER.to_owned(), FOLDER.replace("/var/", "/run/")] {
        let tree = Tree::new();
        unpack(&tree, "soft-reboot", &folder);
        let record = last_in(&tree, SOFT).unwrap();
        assert_eq!((record.soft_reboot, &*record.boot_id, &*record.next_boot_id), (true, SOFT, SOFT));
        let journal = record.journal.unwrap();
        assert_eq!((&*journal.action, journal.pods.len(), journal.host_finished), ("soft-reboot", 1, true));
        // The real end of that boot is not taken for its soft reboot.
        assert_eq!(facts(&tree, SOFT).host_stop_time, None);
    }
}

#[test]
fn a_journal_of_another_machine_or_one_that_is_no_longer_kept_is_not_the_last_shutdown() {
    assert_eq!(last_in(&Tree::new(), CLEAN), Err(Problem::NotKept));
    let tree = tree("six-boots");
    assert_eq!(last_in(&tree, SOFT), Err(Problem::NotKept));

    // The node has the later boots in a folder of its own, and its image had the oldest file.
    let other = tree.path(&format!("/var/log/journal/{}/{OLDEST_FILE}", "0a".repeat(16)));
    fs::rename(tree.path(&format!("{FOLDER}/{OLDEST_FILE}")), other).unwrap();
    assert_eq!(last_in(&tree, JSON), Err(Problem::NoEarlierBoot));
    assert!(facts(&tree, CLEAN).host_finished);
}

#[test]
fn a_file_that_cannot_be_read_never_lets_an_older_boot_stand_in() {
    let tree = tree("six-boots");
    tree.write(&format!("{FOLDER}/system@1.journal~"), [0; 4096]);
    assert!(matches!(last_in(&tree, JSON), Err(Problem::Unreadable { path, .. }) if path.ends_with("@1.journal~")));
    assert_eq!(last_in(&tree, BYPASS).unwrap().boot_id, QUIET);
}

#[test]
fn a_shutdown_whose_start_was_rotated_away_is_incomplete() {
    let tree = tree("six-boots");
    for file in fs::read_dir(tree.path(FOLDER)).unwrap().map(|file| file.unwrap().path()) {
        if !file.ends_with("system.journal") {
            fs::remove_file(file).unwrap();
        }
    }
    let journal = facts(&tree, JSON);
    assert!(journal.incomplete && journal.kubelet_start_time.is_none(), "{journal:?}");
}

#[test]
fn a_tail_that_never_reached_the_disk_costs_only_its_own_entries() {
    let changes: [fn(&mut Vec<u8>); 2] = [
        |bytes| bytes.truncate(bytes.len() - 20_000),
        |bytes| bytes.iter_mut().rev().take(20_000).for_each(|byte| *byte = 0),
    ];
    for change in changes {
        let tree = tree("six-boots");
        let whole = facts(&tree, POWER_CUT);
        edit(&tree, OLDEST_FILE, change);
        let torn = facts(&tree, POWER_CUT);
        assert!(torn.left_open && torn.kubelet_ran && from_proto(torn.end_time) < from_proto(whole.end_time));
    }
}

#[test]
fn a_clock_that_is_set_back_during_a_shutdown_changes_neither_its_length_nor_the_order_of_boots() {
    let tree = tree("six-boots");
    let before = facts(&tree, FAULTS);
    let step = from_proto(before.host_stop_time).unwrap().as_microsecond() as u64;
    edit(&tree, OLDEST_FILE, |bytes| {
        let number = |bytes: &[u8], at: usize| u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap());
        let mut offset = number(bytes, 88) as usize;
        while offset < bytes.len() {
            let realtime = number(bytes, offset + 24);
            if bytes[offset] == 3 && realtime > step {
                bytes[offset + 24..offset + 32].copy_from_slice(&(realtime - 86_400_000_000).to_le_bytes());
            }
            offset += (number(bytes, offset + 8) as usize).next_multiple_of(8);
        }
    });
    assert_eq!(facts(&tree, FAULTS), before);
    assert_eq!(last_in(&tree, POWER_CUT).unwrap().boot_id, FAULTS);
    assert_eq!(last_in(&tree, JSON).unwrap().boot_id, POWER_CUT);
}

#[test]
fn the_state_file_counts_only_for_the_shutdown_that_it_was_written_in() {
    let tree = tree("six-boots");
    let state = |start: &str| {
        let times = format!(r#"{{"startTime": "2026-12-31T{start}Z", "endTime": "2026-12-31T{start}1Z"}}"#);
        tree.write("/var/lib/kubelet/graceful_node_shutdown_state", times);
        let state = last_in(&tree, BYPASS).unwrap().kubelet.unwrap();
        (state.earlier_start_time.is_some(), state.end_time.is_some(), !state.problem.is_empty())
    };
    assert_eq!(state("05:02:54.4"), (true, false, false));
    assert_eq!(state("05:03:00.5"), (false, true, false));
    assert_eq!(state("05:03:04.0"), (false, false, true));
}

#[test]
fn a_spent_budget_is_a_problem_and_never_a_shorter_answer() {
    let tree = tree("six-boots");
    let read = |reads, seconds| {
        let journal = Journal::with_budget(&tree.root, Budget::new(MAX_ENTRIES, reads, Duration::from_secs(seconds)))?;
        journal.read(&journal.ending_of(FAULTS)?)
    };
    assert_eq!(read(10_000, 600), Ok(facts(&tree, FAULTS)));
    for (reads, seconds) in [(10, 600), (1000, 600), (10_000, 0)] {
        assert_eq!(read(reads, seconds), Err(Problem::OverBudget));
    }
}

#[test]
fn a_long_boot_is_read_only_so_far_and_is_incomplete_only_if_that_cuts_into_its_shutdown() {
    let tree = tree("six-boots");
    let read = |boot, entries| {
        let journal = Journal::with_budget(&tree.root, Budget::new(entries, MAX_READS, MAX_TIME)).unwrap();
        journal.read(&journal.ending_of(boot).unwrap()).unwrap()
    };
    let (cut_into, power_cut) = (read(FAULTS, 40), read(POWER_CUT, 60));
    assert!(cut_into.incomplete && cut_into.kubelet_start_time.is_none(), "{cut_into:?}");
    assert!(!power_cut.incomplete && power_cut.left_open && power_cut.kubelet_ran, "{power_cut:?}");
}

/// Overwrites words of the headers and of the objects with zeros, extremes and other offsets, which make loops.
#[test]
fn damaged_files_are_read_within_the_budget_and_without_a_panic() {
    let mut changed_answers = 0;
    for (recording, boot) in [("six-boots", POWER_CUT), ("six-boots", QUIET), ("soft-reboot", SOFT)] {
        let tree = tree(recording);
        let sound = last_in(&tree, boot);
        let names = tree.root.list(FOLDER).unwrap();
        let open = |name| fs::File::options().read(true).write(true).open(tree.path(FOLDER).join(name)).unwrap();
        let files: Vec<fs::File> = names.iter().map(open).collect();
        for seed in 0..40 {
            let (mut random, mut undo) = (fastrand::Rng::with_seed(seed), Vec::new());
            for _ in 0..1 << random.u32(0..12) {
                let file = &files[random.usize(..files.len())];
                // Nearly all of the first 3.7 MB is an empty hash table.
                let objects = 3_730_000 / 8..file.metadata().unwrap().len() / 8;
                let offset = 8 * if random.u32(..200) == 0 { random.u64(1..34) } else { random.u64(objects.clone()) };
                let values =
                    [0, u64::MAX, 1 << 62, offset - 16 * (offset / 16).min(1), 8 * random.u64(objects), random.u64(..)];
                let mut old = [0; 8];
                file.read_exact_at(&mut old, offset).unwrap();
                file.write_all_at(&values[random.usize(..values.len())].to_le_bytes(), offset).unwrap();
                undo.push((file, offset, old));
            }
            let answer = last_shutdown(&tree.root, "worker", None);
            assert_ne!(answer, Err(Problem::OverBudget), "{recording}, seed {seed}");
            changed_answers += u32::from(answer != sound);
            undo.into_iter().rev().for_each(|(file, offset, old)| file.write_all_at(&old, offset).unwrap());
        }
    }
    assert!(changed_answers > 10, "the damage reached the reader only {changed_answers} times");
}
