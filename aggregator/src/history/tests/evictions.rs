//! Evictions and usage samples, in the store and in its backup.

use nodewise_rules::GapCause;

use super::{
    backup::{Secrets, backup_sample, layout, open_sample, restored, save},
    *,
};
use crate::history::{
    backup::{format::SECRET_BYTES, saved::SavedHistory},
    usage::BYTES_PER_TURN,
};

fn evict(world: &mut World, workload: &str, name: &str, time: Timestamp) {
    let owner = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "name": workload, "controller": true});
    let status = json!({
        "phase": "Failed", "reason": "Evicted", "startTime": time,
        "message": r#"Usage of EmptyDir volume "cache" exceeds the limit "1Mi". "#,
    });
    let metadata = json!({"namespace": "shop", "name": name, "uid": name, "ownerReferences": [owner]});
    put(world, Kind::Pod, json!({"metadata": metadata, "spec": {"nodeName": "a"}, "status": status}));
}

/// Gives a node this many full series, the first of them of the pod `db-0`, which end at [`START`].
fn fill(world: &mut World, node: &str, count: usize) {
    let series = (0..count).map(|index| UsageSeries {
        pod_uid: if index == 0 { "db-0".into() } else { format!("{index:036}") },
        volume: "cache".into(),
        unix_seconds: (-31..=0).map(|step| START.as_second() + 10 * step).collect(),
        used_bytes: (1..=32).map(|step| step << 25).collect(),
        ..UsageSeries::default()
    });
    world.usage.insert("", node, Arc::new(NodeUsage { node: node.into(), series: series.collect() }));
}

fn recorded(run: &Run) -> Vec<Eviction> {
    run.past().evictions.iter().cloned().collect()
}

fn sampled_nodes(run: &Run) -> usize {
    run.engine.edit(|world| world.usage.len())
}

/// Records one eviction with its samples, and then sees the pod go.
fn with_one_eviction(folder: &TempDir) -> (Run, Secrets) {
    let (mut run, mut world) = (Run::open(folder).unwrap(), world(&["a"]));
    fill(&mut world, "a", 1);
    evict(&mut world, "db", "db-0", START);
    run.see(&world, START);
    run.writer.save_usage(&world, START, BYTES_PER_TURN).unwrap();
    run.see(&self::world(&["a"]), hours(1));
    let (mut secrets, mut layout) = (Secrets::new(), layout(&run, SECRET_BYTES));
    save(&mut run, &mut layout, &mut secrets);
    (run, secrets)
}

#[track_caller]
fn assert_has_the_eviction(run: &Run) {
    let [eviction] = recorded(run).try_into().unwrap();
    assert_eq!((&*eviction.name, &*eviction.cause, &*eviction.zone), ("db-0", "emptydir-limit", "zone-a"));
    assert_eq!((eviction.samples[0].used_bytes.len(), run.past().limits.evictions_removed_until), (32, None));
}

#[test]
fn an_eviction_and_its_samples_outlive_the_pod_a_restart_and_the_store() {
    let folder = TempDir::new().unwrap();
    let (run, secrets) = with_one_eviction(&folder);
    drop(run);
    let restarted = Run::open_at(&folder, hours(1)).unwrap();
    assert_has_the_eviction(&restarted);
    assert_eq!(sampled_nodes(&restarted), 1);
    assert_has_the_eviction(&restored(&secrets, hours(1)).0);
}

/// The samples hold the history of [`with_one_eviction`]. Never regenerate them: add new ones for each new version.
#[test]
fn a_version_3_store_and_a_backup_with_evictions_open_whole() {
    let stored = open_sample("version-3.db");
    assert_has_the_eviction(&stored.0);
    assert_eq!(sampled_nodes(&stored.0), 1);
    assert_has_the_eviction(&restored(&backup_sample("backup-2"), hours(5)).0);
}

#[test]
fn older_stores_and_backups_say_since_when_they_have_evictions_and_then_take_them() {
    let from_backup = restored(&backup_sample("backup-1"), hours(5));
    for (mut run, _folder) in [open_sample("version-1.db"), open_sample("version-2.db"), from_backup] {
        let limits = run.past().limits;
        assert!(limits.evictions_removed_until > Some(START), "{limits:?}");
        assert!(limits.gaps.iter().all(|gap| gap.cause != GapCause::BackupDamaged), "{limits:?}");
        let mut world = world(&["a"]);
        fill(&mut world, "a", 1);
        evict(&mut world, "db", "db-0", hours(5));
        run.see(&world, hours(5));
        run.writer.save_usage(&world, hours(5), BYTES_PER_TURN).unwrap();
        assert_eq!(recorded(&run).len(), 1);
    }
}

#[test]
fn a_store_that_lacks_only_an_eviction_of_the_backup_gets_it_once() {
    let (old_folder, new_folder) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (_, secrets) = with_one_eviction(&old_folder);
    let mut saved = SavedHistory::assemble(&secrets);
    let (mut new, evictions) = (Run::open(&new_folder).unwrap(), std::mem::take(&mut saved.contents.evictions));
    new.writer.restore(saved).unwrap();
    let is_in_store = |run: &Run| {
        let saved = SavedHistory::assemble(&secrets);
        run.wait(run.store.read(move |connection| saved.is_in_store(connection))).unwrap()
    };
    assert!(!is_in_store(&new));
    (0..2).for_each(|_| new.writer.restore(SavedHistory::assemble(&secrets)).unwrap());
    assert!(is_in_store(&new));
    assert_eq!(recorded(&new), evictions);
}

#[test]
fn an_eviction_is_recorded_once_the_first_lists_have_ended() {
    let folder = TempDir::new().unwrap();
    let (mut run, mut world) = (Run::open(&folder).unwrap(), world(&["a"]));
    evict(&mut world, "db", "db-0", START);
    for (coverage, count) in [(Coverage::Unavailable(nodewise_model::ApiProblem::Syncing), 0), (Coverage::Whole, 1)] {
        world.cluster.set_coverage(Kind::Job, coverage);
        run.see(&world, START);
        assert_eq!(recorded(&run).len(), count);
    }
}

#[test]
fn a_flood_from_one_workload_pushes_out_only_its_own_and_age_takes_the_rest() {
    let folder = TempDir::new().unwrap();
    let (mut run, mut world) = (Run::open(&folder).unwrap(), world(&["a"]));
    evict(&mut world, "db", "db-0", START);
    (0..500).for_each(|index| evict(&mut world, "flood", &format!("flood-{index}"), hours(1)));
    run.see(&world, hours(1));
    let (mut secrets, mut layout) = (Secrets::new(), layout(&run, 4000));
    save(&mut run, &mut layout, &mut secrets);
    run.writer.prune(&world.cluster, hours(1)).unwrap();

    for run in [&run, &restored(&secrets, hours(1)).0] {
        let kept = recorded(run);
        assert!(kept[0].name == "db-0" && (10..400).contains(&kept.len()), "{}", kept.len());
        assert_eq!(run.past().limits.evictions_removed_until, Some(hours(1)));
    }
    run.writer.prune(&world.cluster, hours(26)).unwrap();
    assert_eq!(recorded(&run), []);
}

#[test]
fn the_samples_of_5000_nodes_are_written_in_bounded_turns_and_go_with_their_node() {
    let folder = TempDir::new().unwrap();
    let names: Vec<String> = (0..5000).map(|index| format!("node-{index}")).collect();
    let (mut run, mut world) = (Run::open(&folder).unwrap(), world(&Vec::from_iter(names.iter().map(String::as_str))));
    names.iter().for_each(|node| fill(&mut world, node, 8));
    let stored = |run: &Run| {
        let select = "SELECT count(*), coalesce(sum(length(body)), 0) FROM usage";
        let read =
            run.store.read(move |connection| connection.query_row(select, [], |row| <(i64, i64)>::try_from(row)));
        run.wait(read).unwrap()
    };
    run.writer.save_usage(&world, START, BYTES_PER_TURN).unwrap();
    let (first_rows, first_bytes) = stored(&run);
    assert!(first_bytes < BYTES_PER_TURN as i64 + 4096, "{first_bytes}");
    // The nodes that have had their turn change again, and must not keep the others waiting.
    names.iter().for_each(|node| fill(&mut world, node, 8));
    run.writer.save_usage(&world, START, BYTES_PER_TURN).unwrap();
    assert_eq!(stored(&run).0, 2 * first_rows);

    run.writer.save_usage(&world, START, usize::MAX).unwrap();
    let (rows, bytes) = stored(&run);
    println!("{first_rows} rows in a turn, {bytes} bytes in all");
    assert!(rows == 5000 && bytes < 16 << 20, "{rows} rows of {bytes} bytes do not fit the share of a default store");
    world.usage.remove("", "node-1");
    run.writer.save_usage(&world, START, BYTES_PER_TURN).unwrap();
    assert_eq!(stored(&run).0, 4999);
}
