use std::{path::Path, sync::Arc};

use jiff::SignedDuration;
use nodewise_model::{ApiProblem, Coverage, Interner, Kind, Object, ZONE_LABEL};
use nodewise_proto::v1::{Detection, Finding, NotChecked, Report};
use nodewise_rules::{NodeReport, World, WorldOptions};
use serde_json::json;

use super::{Assessments, ClusterRules, LocalRules};
use crate::{Provenance, View, dump::Dump};

const STATIC_POD_RULE: &str = "static-pod-priority-unset";
const NODE_RULE: &str = "local-storage-blocks-scale-down";

fn five_incidents() -> World {
    let mut dump = Dump::default();
    dump.read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/five-incidents"), &|_| {}).unwrap();
    dump.into_engine(None, WorldOptions::default()).view().world.fork()
}

fn view(world: &World) -> View {
    View::unassessed(world.fork(), Provenance::default())
}

fn first(view: &View, rule: &str) -> Option<Finding> {
    view.findings().find(|finding| finding.rule == rule).cloned()
}

fn gaps(view: &View, rule: &str) -> Vec<NotChecked> {
    view.not_checked().into_iter().filter(|gap| gap.rule == rule).collect()
}

#[derive(Default)]
struct AllRules(LocalRules, ClusterRules);

impl AllRules {
    fn advance(&mut self, world: &World) -> Assessments {
        let world = world.fork();
        self.0.advance(&world).into_iter().chain(self.1.advance(&world)).collect()
    }
}

fn made_by(node: &str, mut report: Report) -> Report {
    report.detections.iter_mut().for_each(|detection| detection.nodes = vec![node.into()]);
    Report { node: node.into(), ..report }
}

/// This is also what holds each rule to the inputs that it declares.
#[test]
fn judging_only_what_changed_gives_the_same_as_judging_everything() {
    let (mut world, mut interner, mut random) = (five_incidents(), Interner::default(), fastrand::Rng::with_seed(7));
    let objects: Vec<Object> = Kind::ALL.iter().flat_map(|kind| world.cluster.objects(*kind)).collect();
    let reports: Vec<_> = world.reports.iter().cloned().map(Arc::new).collect();
    let mut incremental = AllRules::default();
    let mut distinct: Vec<Assessments> = Vec::new();
    for _ in 0..400 {
        let (object, latest) = (&objects[random.usize(..objects.len())], &reports[random.usize(..reports.len())]);
        let (kind, metadata) = (object.kind(), object.metadata());
        let step = random.u8(..13);
        match step {
            0 => drop(world.reports.remove("", &latest.report.node)),
            1 => drop(world.reports.insert("", &latest.report.node, Arc::clone(latest))),
            2..5 => world.cluster.remove(kind, &metadata.namespace, &metadata.name),
            5 => {
                let other = reports[random.usize(..reports.len())].whole();
                let received = latest.received + SignedDuration::from_nanos(random.i64(1..1 << 30));
                let changed = NodeReport::new(made_by(&latest.report.node, other), received);
                world.reports.insert("", &latest.report.node, Arc::new(changed));
            }
            6 => {
                let heard = world.now - SignedDuration::from_secs(if random.bool() { 91 } else { 0 });
                world.heard.insert("", &latest.report.node, Arc::new(heard));
            }
            7 => {
                let Some(mut node) = world.cluster.nodes.named(&latest.report.node).cloned() else { continue };
                Arc::make_mut(&mut node.metadata.labels).insert(ZONE_LABEL.into(), format!("zone-{}", random.u8(..3)));
                world.cluster.put(Object::Node(Arc::new(node)), &mut interner);
            }
            _ => world.cluster.put(object.clone(), &mut interner),
        }
        let (followed, whole) = (incremental.advance(&world), AllRules::default().advance(&world));
        for (rule, assessment) in &whole {
            assert_eq!(followed.get(rule), Some(assessment), "{rule}, after step {step} on {kind} {}", metadata.name);
        }
        if !distinct.contains(&whole) {
            distinct.push(whole);
        }
    }
    assert!(distinct.len() > 30, "the edits changed the findings only {} times", distinct.len());
}

#[test]
fn a_pass_that_changes_nothing_keeps_every_allocation() {
    let (mut world, mut rules) = (five_incidents(), AllRules::default());
    let before = View::assessed(world.fork(), Provenance::default(), rules.advance(&world));
    world.now += SignedDuration::from_secs(61);
    assert!(View::assessed(world.fork(), Provenance::default(), rules.advance(&world)).has_same_findings(&before));
}

#[test]
fn a_changed_detection_leaves_the_findings_of_other_causes_as_they_are() {
    let (mut world, mut rules) = (five_incidents(), AllRules::default());
    let mut with_message = |message: &str| {
        let mut report = world.reports.named("small-a").unwrap().whole();
        let detection = |cause: &str, message: &str| Detection {
            rule: STATIC_POD_RULE.into(),
            cause: cause.into(),
            message: message.into(),
            ..Detection::default()
        };
        report.detections = vec![detection("steady", "steady"), detection("changing", message)];
        world.reports.insert("", "small-a", Arc::new(NodeReport::new(report, world.now)));
        Arc::clone(&rules.advance(&world)[STATIC_POD_RULE])
    };
    let [before, after] = ["one", "two"].map(&mut with_message);
    let is_new = |finding: &&Finding| !before.findings().any(|old| std::ptr::eq(old, *finding));
    assert_eq!(after.findings().filter(is_new).map(|finding| &*finding.message).collect::<Vec<_>>(), ["two"]);
}

#[test]
fn the_autoscaler_is_looked_for_again_only_where_it_may_have_changed() {
    let inherits = |kind: Kind, image: &str, seconds: i64| {
        let mut world = five_incidents();
        world.now = "2026-01-05T08:00:00Z".parse().unwrap();
        let (earlier, spec) = (world.fork(), json!({"containers": [{"name": "main", "image": image}]}));
        let spec = if kind == Kind::Deployment { json!({"template": {"spec": spec}}) } else { spec };
        let object = json!({"metadata": {"name": "new", "namespace": "shop"}, "spec": spec}).to_string();
        world.cluster.put(Object::from_json(kind, object.as_bytes()).unwrap(), &mut Interner::default());
        world.now += SignedDuration::from_secs(seconds);
        let (known, later) = (earlier.autoscaling(), world.fork());
        later.inherit_from(&earlier);
        std::ptr::eq(known, later.autoscaling())
    };
    for kind in [Kind::Pod, Kind::Deployment] {
        assert!(inherits(kind, "web:1", 59), "{kind}");
        assert!(!inherits(kind, "web:1", 60) && !inherits(kind, "cluster-autoscaler:v1.34.3", 0), "{kind}");
    }
    assert!(!inherits(Kind::Node, "", 0));
}

#[test]
fn a_denied_kind_or_a_silent_agent_is_a_gap_and_never_a_clear() {
    let mut world = five_incidents();
    let [on_host, on_node] = [STATIC_POD_RULE, NODE_RULE].map(|rule| first(&view(&world), rule).unwrap());
    assert!(view(&world).has_checked(&on_host));

    world.cluster.set_coverage(Kind::Pod, Coverage::Unavailable(ApiProblem::Denied(Kind::Pod)));
    world.heard.insert("", &on_host.nodes[0], Arc::new(world.now - SignedDuration::from_secs(91)));
    let after = view(&world);
    for finding in [&on_host, &on_node] {
        assert!(first(&after, &finding.rule).is_none() && !after.has_checked(finding), "{}", finding.rule);
    }
    assert!(gaps(&after, NODE_RULE).iter().any(|gap| gap.cause == "denied" && gap.kind == "Pod"));
    assert!(gaps(&after, STATIC_POD_RULE).iter().any(|gap| gap.nodes == on_host.nodes && gap.cause == "agent-silent"));
}

#[test]
fn agents_may_be_newer_or_older_but_cannot_speak_for_the_engine() {
    let mut world = five_incidents();
    let mut latest = world.reports.named("small-a").unwrap().clone();
    let detection = |rule: &str| Detection { rule: rule.into(), nodes: vec!["small-a".into()], ..Detection::default() };
    latest.report.detections.extend([detection("from-a-later-release"), detection("volume-node-gone")]);
    latest.report.checked_rules.retain(|rule| rule != STATIC_POD_RULE);
    world.reports.insert("", "small-a", Arc::new(latest));

    let view = view(&world);
    assert_eq!(first(&view, "from-a-later-release").unwrap().zones, [view.node("small-a").unwrap().zone().unwrap()]);
    assert_eq!(first(&view, "volume-node-gone"), None);
    assert!(gaps(&view, STATIC_POD_RULE).iter().any(|gap| gap.nodes == ["small-a"] && gap.cause == "agent-too-old"));
}

#[test]
fn an_annotation_silences_a_finding_as_soon_as_it_is_put_on_its_namespace() {
    let (mut world, mut rules) = (five_incidents(), AllRules::default());
    assert_eq!(rules.advance(&world)[NODE_RULE].findings().next().unwrap().silenced_reason, "");

    let annotations = json!({"nodewise/silence": format!("other, {NODE_RULE}"), "nodewise/silence-reason": "a cache"});
    let namespace = json!({"metadata": {"name": "shop", "annotations": annotations}}).to_string();
    world.cluster.put(Object::from_json(Kind::Namespace, namespace.as_bytes()).unwrap(), &mut Interner::default());
    let after = rules.advance(&world);
    assert_eq!(after[NODE_RULE].findings().next().unwrap().silenced_reason, "a cache");
    assert_eq!(after[STATIC_POD_RULE].findings().next().unwrap().silenced_reason, "");
}

#[test]
fn a_silence_on_one_node_leaves_the_same_file_on_another_reported() {
    let (mut world, mut rules) = (five_incidents(), AllRules::default());
    let mut twin = world.reports.named("control-plane").unwrap().clone();
    twin.report.node = "small-a".into();
    twin.report.detections.iter_mut().for_each(|detection| detection.nodes = vec!["small-a".into()]);
    world.reports.insert("", "small-a", Arc::new(twin));
    let before = rules.advance(&world)[STATIC_POD_RULE].findings().next().unwrap().clone();
    assert_eq!(before.nodes, ["control-plane", "small-a"]);

    let node = json!({"metadata": {"name": "small-a", "annotations": {"nodewise/silence": "*"}}}).to_string();
    world.cluster.put(Object::from_json(Kind::Node, node.as_bytes()).unwrap(), &mut Interner::default());
    let after = rules.advance(&world);
    let open = after[STATIC_POD_RULE].findings().find(|finding| finding.id == before.id).unwrap();
    assert!(open.nodes == ["control-plane"] && open.silenced_reason.is_empty(), "{open:?}");
}
