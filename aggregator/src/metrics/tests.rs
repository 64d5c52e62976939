use std::{collections::BTreeSet, sync::Arc, time::Duration};

use nodewise_engine::{Admission, Engine, HeldByGroup, Provenance, QueryLimits};
use nodewise_model::{ApiProblem, Coverage, Interner, Kind, Object};
use nodewise_proto::v1::{Detection, Report, Saving, Subject};
use nodewise_rules::{NodeReport, World};

use super::{http::encode, *};

const ALERTS: &str = include_str!("../../../manifests/chart/monitoring/alerts.yaml");
const DASHBOARD: &str = include_str!("../../../manifests/chart/monitoring/dashboard.json");
const MANUAL: &str = include_str!("../../../docs/monitoring.md");

/// A page for one node, whose agent reports one finding for each of these rule ids.
fn page(rules: &[&str]) -> String {
    let mut world = World::default();
    Kind::ALL.iter().for_each(|kind| world.cluster.set_coverage(*kind, Coverage::Whole));
    world.cluster.set_coverage(Kind::Job, Coverage::Unavailable(ApiProblem::Denied(Kind::Job)));
    let node = Object::from_json(Kind::Node, br#"{"metadata": {"name": "a"}}"#).unwrap();
    world.cluster.put(node, &mut Interner::default());
    world.past.since = Some(world.now);
    let detection = |rule: &&str| Detection {
        rule: (*rule).into(),
        severity: format!("severity of {rule}"),
        subject: Some(Subject::node("a")),
        nodes: vec!["a".into()],
        ..Detection::default()
    };
    let report = Report { node: "a".into(), detections: rules.iter().map(detection).collect(), ..Report::default() };
    world.reports.insert("", "a", Arc::new(NodeReport::new(report, world.now)));
    let silence = "rule=silenced,reason=known".parse().unwrap();
    Arc::make_mut(&mut world.options).silences.push(silence);

    let metrics = Metrics::default();
    metrics.expect_refusals(&["no_token"]);
    metrics.published("event", "written");
    let share = Saving { nodes: 0.5, cores: 2.0, monthly: Some(10.0), ..Saving::default() };
    let shares = (0..1000).map(|index| (format!("team-{index}"), "web".into(), share.clone())).collect();
    metrics.held.set(Some(HeldByGroup { shares, unpriced_nodes: 0, unknown_nodes: 0, time: world.now }));
    metrics.count_crashes("events")(nodewise_tasks::TaskEvent::Crashed);
    let admission = Admission::new(QueryLimits { concurrency: 1, wait: Duration::MAX, timeout: Duration::MAX });
    encode(metrics, &Engine::fixed(world, Provenance::default()).view(), &admission).unwrap()
}

fn metric_names(text: &str) -> BTreeSet<&str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with("nodewise_")).collect()
}

#[test]
fn an_agent_cannot_choose_a_label_and_a_cleared_finding_leaves_no_series() {
    let found = page(&["new-rule", "newer-rule", "silenced"]);
    for series in [
        r#"nodewise_findings{rule="other",severity="warning"} 2"#,
        r#"nodewise_findings_silenced{rule="other",severity="warning"} 1"#,
        r#"nodewise_affected_nodes{rule="other"} 1"#,
        r#"nodewise_kind_unavailable{kind="Job"} 1"#,
        "nodewise_nodes_reporting 1",
    ] {
        assert!(found.lines().any(|line| line == series), "{series} is not in\n{found}");
    }
    assert!(!page(&[]).contains(r#"rule="other""#));
}

#[test]
fn held_nodes_have_a_bounded_number_of_series_that_add_up() {
    let page = page(&[]);
    let series = page.lines().filter_map(|line| line.strip_prefix("nodewise_held_monthly_cost{")?.rsplit_once(' '));
    let costs: Vec<f64> = series.map(|(_, value)| value.parse().unwrap()).collect();
    assert_eq!((costs.len(), costs.iter().sum::<f64>()), (held::MAX_SERIES + 1, 10_000.0));
}

#[test]
fn the_manual_lists_every_metric_and_the_alerts_and_dashboard_use_no_other() {
    let page = page(&["new-rule", "silenced"]);
    let samples: String = page.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect();
    let served = metric_names(&samples);
    assert_eq!(metric_names(MANUAL), served);
    for sample in samples.lines() {
        let (name, labels) = sample.split_once(['{', ' ']).unwrap();
        let labels = labels.split(',').filter_map(|label| Some(format!("`{}`", label.split_once('=')?.0)));
        let row = MANUAL.lines().find(|row| row.starts_with("| `") && row.contains(&format!("`{name}`"))).unwrap();
        assert_eq!(row.split('|').nth(2).unwrap().trim(), labels.collect::<Vec<_>>().join(", "), "labels of {name}");
    }
    serde_json::from_str::<serde_json::Value>(DASHBOARD).unwrap();
    for file in [ALERTS, DASHBOARD] {
        let used = metric_names(file);
        assert!(!used.is_empty() && used.is_subset(&served), "{:?}", used.difference(&served));
    }
}
