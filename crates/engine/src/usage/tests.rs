use jiff::Timestamp;
use nodewise_proto::v1::{ContainerUsage, EmptyDir, Observation, PodUsage, Report};

use super::*;

fn report(world: &mut World, node: &str, second: i64, storage: NodeStorage) {
    let before = world.clone();
    let observation = Observation { storage: Some(storage), ..Observation::default() };
    let report = Report { node: node.into(), observation: Some(observation), ..Report::default() };
    let received = Timestamp::from_second(second).unwrap();
    world.reports.insert("", node, Arc::new(NodeReport::new(report, received)));
    world.heard.insert("", node, Arc::new(received));
    sample(world, &before);
}

fn empty_dirs(sizes: impl IntoIterator<Item = (String, u64)>) -> NodeStorage {
    let of = |(pod_uid, used_bytes)| EmptyDir { pod_uid, volume: "cache".into(), used_bytes, ..EmptyDir::default() };
    NodeStorage { empty_dirs: sizes.into_iter().map(of).collect(), ..NodeStorage::default() }
}

#[test]
fn a_day_of_samples_keeps_its_start_its_peak_and_its_last_minutes() {
    let mut series = UsageSeries::default();
    for second in (0..=86_400).step_by(10) {
        add(&mut series, second, if second == 40_000 { u64::MAX } else { second as u64 });
    }
    let times = &series.unix_seconds;
    assert_eq!((times.len(), times[0], times[MAX_SAMPLES - 1]), (MAX_SAMPLES, 0, 86_400));
    assert!(times.contains(&40_000), "{times:?}");
    assert!(times.iter().filter(|time| **time >= 86_400 - 600).count() >= 10, "{times:?}");
}

#[test]
fn layers_and_logs_are_sampled_and_outlive_their_pod_for_a_while() {
    let holding = |used_bytes| {
        let usage = Some(Usage { used_bytes, ..Usage::default() });
        let container =
            ContainerUsage { name: "main".into(), writable_layer: usage.clone(), logs: usage, running: true };
        let pod = PodUsage { pod_uid: "uid".into(), containers: vec![container], ..PodUsage::default() };
        NodeStorage { pods: vec![pod], ..NodeStorage::default() }
    };
    let mut world = World::default();
    for (second, storage) in [(10, holding(1)), (20, holding(2)), (30, holding(2)), (40, NodeStorage::default())] {
        report(&mut world, "a", second, storage);
    }
    let series = &world.usage.named("a").unwrap().series;
    let brief: Vec<_> = series.iter().map(|one| (one.kind(), &one.used_bytes[..], one.end_unix_seconds)).collect();
    assert_eq!(brief, [(UsageKind::WritableLayer, &[1, 2][..], 30), (UsageKind::Logs, &[1, 2][..], 30)]);

    report(&mut world, "a", 30 + KEEP_ENDED_SECONDS, NodeStorage::default());
    assert!(world.usage.is_empty());
}

#[test]
fn in_a_large_cluster_a_node_keeps_the_volume_under_a_limit_and_the_largest() {
    let cluster = nodewise_testing::cluster(
        "- {kind: Pod, metadata: {name: limited, uid: '2'}, spec: {nodeName: a, volumes: [{name: cache, emptyDir: {sizeLimit: 3Mi}}]}}",
    );
    let mut world = World::new(cluster, Timestamp::UNIX_EPOCH);
    let silent = Arc::new(NodeReport::new(Report::default(), Timestamp::UNIX_EPOCH));
    (0..5000).for_each(|node| drop(world.reports.insert("", &node.to_string(), Arc::clone(&silent))));
    report(&mut world, "a", 0, empty_dirs((0..100).map(|size| (size.to_string(), size << 20))));
    let kept: Vec<&str> = world.usage.named("a").unwrap().series.iter().map(|one| &*one.pod_uid).collect();
    assert_eq!(kept, ["2", "99", "98", "97", "96", "95", "94", "93"]);
}
