use std::sync::Arc;

use nodewise_proto::v1::{NodeUsage, UsageKind, UsageSeries, usage_growth::Trend};

use super::*;

/// Samples of the emptyDir `cache`, each as the seconds before the eviction and a size in MiB.
fn cache(samples: &[(i64, u64)]) -> UsageSeries {
    UsageSeries {
        pod_uid: "uid".into(),
        volume: "cache".into(),
        unix_seconds: samples.iter().map(|(before, _)| NOW.as_second() - before).collect(),
        used_bytes: samples.iter().map(|(_, size)| size << 20).collect(),
        interval_seconds: 60,
        ..UsageSeries::default()
    }
}

fn with_samples(message: &str, series: Vec<UsageSeries>, heard_before: i64) -> Eviction {
    let mut world = testing::world_of(&[failed("Evicted", message)]);
    world.usage.insert("", "a", Arc::new(NodeUsage { node: "a".into(), series }));
    world.heard.insert("", "a", Arc::new(ago(heard_before).parse().unwrap()));
    explained(&world).remove(0)
}

#[test]
fn a_limit_is_said_to_hold_only_where_usage_levelled_off_above_the_old_one() {
    for (samples, heard_before, limit, words) in [
        (&[(120, 10), (110, 60), (100, 110)][..], 0, Some(160), "5.0 MiB/s over 20s, and had levelled off"),
        (&[(30, 10), (20, 60), (10, 110)], 0, None, "had not been seen to level off"),
        // It writes every 100 seconds, so 70 quiet ones prove nothing.
        (&[(270, 10), (170, 60), (70, 110)], 0, None, "had not been seen to level off"),
        // The agent went silent after the last sample.
        (&[(320, 10), (310, 60), (300, 110)], 300, None, "The samples end 5m before"),
        (&[(3000, 10)], 0, None, "the samples missed the last writes"),
        (&[(10, 110)], 0, None, "do not show whether"),
        (&[], 0, None, "No agent's samples"),
    ] {
        let eviction = with_samples(FULL_CACHE, vec![cache(samples)], heard_before);
        assert_eq!(eviction.sufficient_limit_bytes, limit.map(|size: u64| size << 20), "{samples:?}");
        assert!(eviction.advice.contains(words), "{samples:?}: {}", eviction.advice);
    }
}

#[test]
fn the_rate_is_of_the_last_rise_and_the_clean_up_is_left_out() {
    let samples = [(90_000, 1), (300, 80), (40, 20), (20, 70), (-5, 155), (-10, 0)];
    let eviction = with_samples(FULL_CACHE, vec![cache(&samples)], -20);
    let growth = eviction.growth.unwrap();
    assert_eq!((growth.trend(), growth.bytes_per_second, growth.over_seconds), (Trend::Growing, Some(3 << 20), 45));
    assert_eq!(eviction.usage[0].used_bytes, 155 << 20);
}

#[test]
fn each_limit_counts_what_the_kubelet_counts() {
    let other = |kind: UsageKind, volume: &str, container: &str, size| UsageSeries {
        kind: kind.into(),
        volume: volume.into(),
        container: container.into(),
        ..cache(&[(1000, size)])
    };
    let series = vec![
        cache(&[(1000, 1)]),
        other(UsageKind::MemoryEmptyDir, "shm", "", 2),
        other(UsageKind::WritableLayer, "", "main", 4),
        other(UsageKind::Logs, "", "main", 8),
        other(UsageKind::Logs, "", "sidecar", 16),
        UsageSeries { end_unix_seconds: NOW.as_second() - 900, ..other(UsageKind::WritableLayer, "", "init", 32) },
        UsageSeries { pod_uid: "neighbour".into(), ..cache(&[(1000, 64)]) },
    ];
    for (message, counted, other_pods) in [
        (FULL_CACHE, 1, 0),
        (r#"Container main exceeded its local ephemeral storage limit "10Mi". "#, 12, 0),
        ("Pod ephemeral local storage usage exceeds the total limit of containers 20Mi. ", 29, 0),
        ("The node was low on resource: ephemeral-storage. ", 29, 64),
    ] {
        let eviction = with_samples(message, series.clone(), 0);
        assert_eq!(eviction.growth.unwrap().peak_bytes >> 20, counted, "{message}");
        assert_eq!(eviction.other_pods.iter().map(|pod| pod.used_bytes >> 20).sum::<u64>(), other_pods, "{message}");
    }
}
