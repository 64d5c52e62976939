#![cfg(target_os = "linux")]

use std::{
    cell::Cell,
    ffi::OsStr,
    fs::{self, File},
    os::unix::{ffi::OsStrExt, fs::symlink},
    process::Command,
    time::Duration,
};

use nix::{
    fcntl::{OFlag, open, openat},
    sys::stat::{Mode, major, minor, mkdirat, stat},
    unistd::mkfifo,
};
use tempfile::TempDir;

use super::{counter::ENTRIES_BETWEEN_CHECKS, *};
use crate::mounts::Device;

fn usage_of(folder: &Path) -> Usage {
    walk(folder, &[], Budget::VOLUME, &|| false).unwrap()
}

/// Bytes and inodes by `du`, which counts as the kubelet does.
fn du(folder: &Path) -> (u64, u64) {
    let figure = |unit: &str| {
        let output = Command::new("du").args(["-sx", unit]).arg(folder).output().unwrap();
        String::from_utf8_lossy(&output.stdout).split('\t').next().unwrap().parse().unwrap()
    };
    (figure("-B1"), figure("--inodes"))
}

fn with_files(count: usize) -> TempDir {
    let folder = TempDir::new().unwrap();
    (0..count).for_each(|index| drop(File::create(folder.path().join(index.to_string())).unwrap()));
    folder
}

/// The standard library's removal recurses, and takes a descriptor for each level.
fn remove_deep(folder: TempDir) {
    assert!(Command::new("find").arg(folder.keep()).arg("-delete").status().unwrap().success());
}

#[test]
fn links_holes_loops_and_odd_names_count_as_du_counts_them() {
    let folder = TempDir::new().unwrap();
    let at = |name: &str| folder.path().join(name);
    for index in 0..600 {
        fs::create_dir_all(at(&format!("wide/{index}"))).unwrap();
        fs::write(at(&format!("wide/{index}/file")), "x").unwrap();
    }
    fs::write(at("data"), vec![1; 100_000]).unwrap();
    fs::hard_link(at("data"), at("wide/7/again")).unwrap();
    File::create(at("sparse")).unwrap().set_len(1 << 30).unwrap();
    fs::create_dir(folder.path().join(OsStr::from_bytes(b"\xff\n\xfe"))).unwrap();
    for (name, target) in [("loop", "loop"), ("up", ".."), ("out", "/usr")] {
        symlink(target, at(name)).unwrap();
    }
    mkfifo(&at("fifo"), Mode::S_IRWXU).unwrap();

    let mut by_paths = UsageCounter::new(Budget::VOLUME, &|| false);
    let end = portable::count(folder.path(), &[], &mut by_paths);
    for usage in [usage_of(folder.path()), by_paths.finish(end).unwrap()] {
        assert_eq!((usage.bytes, usage.inodes), du(folder.path()));
        assert!(usage.gap.is_none());
    }
    assert!(walk(&at("out"), &[], Budget::VOLUME, &|| false).is_none(), "a symlink is no volume");
}

#[test]
fn a_chain_10_000_deep_is_counted_whole() {
    let folder = TempDir::new().unwrap();
    let mut level = open(folder.path(), OFlag::O_DIRECTORY, Mode::empty()).unwrap();
    for _ in 0..10_000 {
        mkdirat(&level, "down", Mode::S_IRWXU).unwrap();
        level = openat(&level, "down", OFlag::O_DIRECTORY, Mode::empty()).unwrap();
    }
    drop(level);
    let usage = usage_of(folder.path());
    remove_deep(folder);
    assert_eq!((usage.inodes, usage.gap.is_none()), (10_001, true));
}

#[test]
fn a_deep_tree_that_needs_a_descriptor_for_each_level_is_cut_and_labelled() {
    let folder = TempDir::new().unwrap();
    // A level needs no descriptor if the way down happens to be entered last, so it has a folder on each side.
    let mut path = folder.path().to_owned();
    for level in 0..600 {
        for name in [format!("a{level}"), level.to_string(), format!("z{level}")] {
            fs::create_dir(path.join(name)).unwrap();
        }
        path.push(level.to_string());
    }
    let usage = usage_of(folder.path());
    remove_deep(folder);
    assert!(matches!(usage.gap, Some(Gap::TooDeep)), "{usage:?}");
    assert!((256..1800).contains(&usage.inodes), "{usage:?}");
}

#[test]
fn a_spent_budget_gives_a_labelled_lower_bound_and_a_stop_gives_nothing() {
    let folder = with_files(1000);
    let within = |budget| walk(folder.path(), &[], budget, &|| false).unwrap();
    let few = within(Budget { entries: 100, ..Budget::VOLUME });
    assert_eq!((few.inodes, few.gap.unwrap().to_string()), (100, "it has more than 100 entries".into()));
    assert!(within(Budget { entries: 1001, ..Budget::VOLUME }).gap.is_none());
    assert!(matches!(within(Budget { time: Duration::ZERO, ..Budget::VOLUME }).gap, Some(Gap::TooSlow(_))));
    assert!(walk(folder.path(), &[], Budget::VOLUME, &|| true).is_none());
}

#[test]
fn what_vanishes_during_the_walk_is_no_error() {
    let folder = with_files(1000);
    (0..30).for_each(|index| fs::create_dir(folder.path().join(format!("folder-{index}"))).unwrap());
    let removed = Cell::new(false);
    let remove_all = || {
        if !removed.replace(true) {
            fs::remove_dir_all(folder.path()).unwrap();
        }
        false
    };
    let usage = walk(folder.path(), &[], Budget::VOLUME, &remove_all).unwrap();
    assert_eq!((usage.inodes, usage.gap.is_none()), (ENTRIES_BETWEEN_CHECKS, true));
}

#[test]
fn the_table_alone_decides_that_a_mount_of_another_device_is_skipped() {
    let folder = TempDir::new().unwrap();
    for name in ["a/foreign/inside", "a/bind/inside", "foreign"] {
        fs::create_dir_all(folder.path().join(name)).unwrap();
    }
    let own = stat(folder.path()).unwrap().st_dev;
    let nested = [
        Nested { path: b"a/foreign".into(), device: Some(Device { major: 999, minor: 1 }) },
        Nested { path: b"a/bind".into(), device: Some(Device { major: major(own) as u32, minor: minor(own) as u32 }) },
    ];
    assert_eq!(walk(folder.path(), &nested, Budget::VOLUME, &|| false).unwrap().inodes, 5);
}
