//! Nodes' boots, in the store and in its backup.

use nodewise_rules::{Agents, shutdown::boots::is_deleted};

use super::{
    backup::{Secrets, backup_sample, layout, open_sample, restored, save},
    *,
};
use crate::history::backup::{format::SECRET_BYTES, saved::SavedHistory};

/// Each node is given with its boot ID.
fn fleet(nodes: &[(&str, &str)]) -> World {
    let mut world = world(&[]);
    world.agents = Agents::Expected { since: START };
    for (name, boot_id) in nodes {
        let metadata = json!({"name": name, "labels": {"pool": "web"}});
        put(&mut world, Kind::Node, json!({"metadata": metadata, "status": {"nodeInfo": {"bootID": boot_id}}}));
    }
    world
}

/// A boot that has ended is marked with `.`, and a deleted node is followed by its labels.
fn followed(run: &Run) -> Vec<String> {
    let describe = |known: &NodeBoots| {
        let boots = known.boots.iter().map(|boot| format!(" {}{}", boot.boot_id, boot.end_seen.map_or("", |_| ".")));
        let labels = is_deleted(known).then(|| format!(" deleted {:?}", known.labels));
        [known.node.clone()].into_iter().chain(boots).chain(labels).collect()
    };
    run.past().boots.iter().map(describe).collect()
}

const ROLLED: [&str; 2] = ["a 1. 2", r#"b 1. deleted {"pool": "web"}"#];

/// Sees `a` reboot and `b` be deleted.
fn rolled(folder: &TempDir, capacity: usize) -> (Run, Secrets) {
    let mut run = Run::open(folder).unwrap();
    run.see(&fleet(&[("a", "1"), ("b", "1")]), START);
    run.see(&fleet(&[("a", "2")]), hours(1));
    let (mut secrets, mut layout) = (Secrets::new(), layout(&run, capacity));
    save(&mut run, &mut layout, &mut secrets);
    (run, secrets)
}

#[test]
fn boots_outlive_the_node_a_restart_and_the_store() {
    let folder = TempDir::new().unwrap();
    let (run, secrets) = rolled(&folder, SECRET_BYTES);
    drop(run);
    assert_eq!(followed(&Run::open_at(&folder, hours(1)).unwrap()), ROLLED);
    assert_eq!(followed(&restored(&secrets, hours(1)).0), ROLLED);
}

/// The samples hold the history of [`rolled`]. Never regenerate them: add new ones for each new version.
#[test]
fn a_version_4_store_and_a_backup_with_boots_open_whole() {
    assert_eq!(followed(&open_sample("version-4.db").0), ROLLED);
    assert_eq!(followed(&restored(&backup_sample("backup-3"), hours(5)).0), ROLLED);
}

#[test]
fn what_happened_while_no_aggregator_ran_is_found_afterwards() {
    let (_, secrets) = rolled(&TempDir::new().unwrap(), SECRET_BYTES);
    let (mut run, _folder) = restored(&secrets, hours(2));
    run.see(&fleet(&[]), hours(2));
    assert_eq!(followed(&run)[0], "a 1. 2. deleted {}");

    // This one could not read the backup until it had seen the cluster.
    let folder = TempDir::new().unwrap();
    let mut late = Run::open_at(&folder, hours(2)).unwrap();
    late.see(&fleet(&[("a", "3")]), hours(2));
    late.writer.restore(SavedHistory::assemble(&secrets)).unwrap();
    assert_eq!(followed(&late), ["a 1. 2. 3", ROLLED[1]]);
    assert_eq!(late.past().boots.named("a").unwrap().first_seen, Some(to_proto(START)));
}

#[test]
fn only_deleted_nodes_expire_and_what_is_dropped_is_admitted() {
    let folder = TempDir::new().unwrap();
    let (mut run, _) = rolled(&folder, SECRET_BYTES);
    run.writer.prune(&fleet(&[("a", "2")]).cluster, hours(30)).unwrap();
    assert_eq!((followed(&run), run.past().limits.boots_removed_until), (vec![ROLLED[0].into()], Some(hours(1))));

    let (_, small) = rolled(&TempDir::new().unwrap(), 100);
    let (run, _folder) = restored(&small, hours(2));
    assert_eq!((followed(&run), run.past().limits.boots_removed_until), (vec![ROLLED[0].into()], Some(hours(1))));
}
