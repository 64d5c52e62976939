use nodewise_rules::NodeReport;

use super::{
    super::{list, status},
    *,
};

fn names(status: ShutdownStatus) -> Vec<String> {
    status.nodes.into_iter().map(|node| node.name).collect()
}

#[test]
fn filters_find_a_deleted_node_by_the_labels_that_it_had_and_keep_one_whose_labels_were_lost() {
    let mut fleet = Fleet::of(&["a", "b", "c", "lost"]);
    let labels = fleet.0.cluster.nodes.named("c").unwrap().metadata.labels.as_ref().into();
    fleet.delete("c");
    fleet.delete("lost");
    let deleted = NodeBoots { labels, ..fleet.at(1).0.past.boots.named("c").unwrap().clone() };
    fleet.0.past.boots.insert("", "c", Arc::new(deleted));

    let of_pool = fleet.ask(ShutdownFilter { node_selector: "pool=a".into(), ..since(0) });
    assert_eq!(of_pool.basis.as_ref().unwrap().caveat_details[0].cause, "labels-lost");
    assert_eq!(names(of_pool), ["a", "lost"]);
    assert_eq!(names(fleet.ask(ShutdownFilter { zone: "c".into(), ..since(0) })), ["c", "lost"]);
    assert_eq!(names(fleet.ask(since(1))), ["a", "b"]);
    assert_eq!(names(fleet.ask(ShutdownFilter { node_selector: "pool=c".into(), ..since(0) })), ["c", "lost"]);
    let misspelt = GetShutdownStatusRequest {
        filter: Some(ShutdownFilter { zone: "d".into(), ..since(0) }),
        ..Default::default()
    };
    assert_eq!(status(&fleet.view(), misspelt).unwrap_err().code(), tonic::Code::NotFound);
}

#[test]
fn a_namespace_selects_the_nodes_that_run_it_ran_it_or_may_have() {
    let mut fleet = Fleet::of(&["other", "ran", "runs", "unrecorded"]);
    let pod = json!({"metadata": {"namespace": "shop", "name": "web"}, "spec": {"nodeName": "runs"}});
    fleet.0.cluster.put(Object::from_json(Kind::Pod, pod.to_string().as_bytes()).unwrap(), &mut Interner::default());
    for (node, namespace) in [("other", "logs"), ("ran", "shop")] {
        let mut record = fleet.graceful(node, "1", "");
        let pods = vec![PlannedPod { namespace: namespace.into(), ..Default::default() }];
        record.plan.as_mut().unwrap().stages.push(ShutdownStage { pods, ..Default::default() });
        fleet.receive(record);
    }
    fleet.boot("unrecorded", "2");
    assert_eq!(
        names(fleet.ask(ShutdownFilter { namespace: "shop".into(), ..since(0) })),
        ["ran", "runs", "unrecorded"]
    );
}

#[test]
fn the_list_has_every_shutdown_in_order_and_records_alone_show_one_that_was_missed() {
    let mut fleet = Fleet::of(&["a"]);
    fleet.reboot("a", "1", "2");
    fleet.at(1).boot("a", "3");
    fleet.at(2).reboot("a", "3", "4");
    fleet.at(3);
    let listed = |fleet: &Fleet| {
        let shutdowns = list(&fleet.view(), ListShutdownsRequest::default()).unwrap().shutdowns;
        Vec::from_iter(shutdowns.iter().map(|one| format!("{} {}", one.boot_id, one.verdict)))
    };
    assert_eq!(listed(&fleet), ["1 passed", "2 unknown", "3 passed"]);
    fleet.0.past.boots = Default::default();
    assert_eq!(listed(&fleet), ["1 passed", "2 unknown", "3 passed"]);
    assert_eq!((&*fleet.verify("a"), lines(&fleet.ask(Default::default()))), ("passed", vec!["a up passed".into()]));
}

#[test]
fn five_thousand_nodes_are_paged_and_make_three_groups() {
    let all: Vec<String> = (0..5000).map(|index| format!("node-{index:04}")).collect();
    let mut fleet = Fleet::of(&Vec::from_iter(all.iter().map(String::as_str)));
    for name in &all {
        let observation = Observation { kubelet: Some(Kubelet::default()), ..Default::default() };
        let report = nodewise_host_rules::judge(name, observation, None, NOW);
        fleet.0.reports.insert("", name, Arc::new(NodeReport::new(report, NOW)));
    }
    all[..4000].iter().for_each(|name| fleet.reboot(name, "1", "2"));
    fleet.cut_power(&all[4999], "1", "2");
    let view = fleet.at(1).view();

    let mut request = GetShutdownStatusRequest { filter: Some(since(0)), ..Default::default() };
    let first = status(&view, request.clone()).unwrap();
    let groups = first
        .groups
        .iter()
        .map(|group| (&*group.example.as_ref().unwrap().verdict, group.node_count, group.nodes.len()));
    assert_eq!(Vec::from_iter(groups), [("failed", 1, 1), ("passed", 4000, 25), ("", 999, 25)]);
    assert_eq!((first.nodes.len(), &*first.roll.as_ref().unwrap().verdict), (500, "failed"));
    assert_eq!((&*first.nodes[0].arming, &*first.nodes[0].plan_faults[0]), ("off", "shutdown-not-configured"));
    request.page_token.clone_from(&first.next_page_token);
    let mut listed = names(first);
    while !request.page_token.is_empty() {
        let page = status(&view, request.clone()).unwrap();
        request.page_token.clone_from(&page.next_page_token);
        listed.extend(names(page));
    }
    assert_eq!(listed, all);
}
