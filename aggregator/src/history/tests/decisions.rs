use nodewise_engine::dump::Dump;

use super::*;

/// A moment of a recorded run of the real Karpenter.
fn moment(name: &str) -> World {
    let path =
        format!("{}/../tests/cases/decisions/karpenter/consolidation-{name}.json.gz", env!("CARGO_MANIFEST_DIR"));
    let mut dump = Dump::default();
    dump.read(path.as_ref(), &|_| {}).unwrap();
    dump.into_engine(None, Default::default()).view().world.clone()
}

#[test]
fn an_action_that_was_seen_in_stages_is_one_entry_after_its_events_have_expired() {
    let folder = TempDir::new().unwrap();
    let mut world = World::default();
    for name in ["1-before", "2-empty-node-gone", "3-replacement-launched", "4-draining", "5-after"] {
        world = moment(name);
        Run::open_at(&folder, world.now).unwrap().see(&world, world.now);
    }
    let run = Run::open_at(&folder, world.now).unwrap();
    let entries =
        nodewise_rules::decisions::entries(&World::new(super::world(&[]).cluster, world.now), &run.past().decisions);
    let outline = |entry: &Decision| format!("{} {} {}", entry.kind, entry.node, entry.zone);
    let mut expected = ["NodeLaunch empty", "NodeLaunch oversized", "NodeRemoval empty", "NodeReplacement oversized"]
        .map(|start| format!("{start} us-east-1a"));
    expected.sort();
    let sorted = |mut lines: Vec<String>| {
        lines.sort();
        lines
    };
    assert_eq!(sorted(entries.iter().map(outline).collect()), expected);
    let message = &entries[3].message;
    assert!(message.contains("replaced oversized with ip-10-0-200-111") && message.ends_with("is gone."), "{message}");

    let logged = run.list(ListHistoryRequest::default());
    assert_eq!(sorted(logged.iter().flat_map(|entry| &entry.decision).map(outline).collect()), expected);
}
