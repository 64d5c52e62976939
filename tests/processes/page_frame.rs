//! What all pages share: filters, paging, the scope of `nodewise ui`, and the pages that stand in for an answer.

use nodewise_proto::v1::GetSummaryRequest;
use nodewise_tests::{Aggregator, EXAMPLE, FakeApi, Ui, runtime};
use tonic::{Code, Request, client::Grpc, transport::Endpoint};

#[track_caller]
fn assert_page(page: &str, status: u16, words: &[&str]) {
    assert!(page.starts_with(&format!("HTTP/1.0 {status}")) && page.contains("<nav"), "{page}");
    words.iter().for_each(|word| assert!(page.contains(word), "no {word} in {page}"));
}

#[test]
fn a_slip_in_a_filter_keeps_the_form_and_is_never_an_all_clear() {
    let ui = Ui::start(&["--from", EXAMPLE]);
    for (query, kept, corrected) in [
        ("severity=warning&namespace=shpo", "shpo", "severity=warning&#38;namespace=shop"),
        ("namespace=SHOP", "SHOP", "namespace=shop"),
        ("zone=europe-north-a", "europe-north-a", "zone=europe-north1-a"),
        ("node=genral-b", "genral-b", "node=general-b"),
        ("rule=agent-silnet", "agent-silnet", "rule=agent-silent"),
    ] {
        let words = [&format!(r#"value="{kept}""#), &format!(r#"href="/findings?{corrected}""#), "<form class="];
        assert_page(&ui.page(&format!("/findings?{query}")), 404, &words);
    }
    assert_page(&ui.page("/findings?id=0000"), 404, &[r#"value="0000""#, "mistyped or the finding has cleared"]);
    assert_page(&ui.page("/findings?namespace=+shop%20"), 200, &[r#"value="shop""#, "3 findings"]);
}

#[test]
fn a_bad_address_gets_a_page_that_says_what_is_wrong() {
    let api = FakeApi::with_nodes(&["a"]);
    let (ui, aggregator) = (Ui::start(&["--from", EXAMPLE]), Aggregator::start(&api, &[]));
    for (path, status, words) in [
        ("/findigns", 404, "There is no such page"),
        ("/node/a/b", 404, "There is no such page"),
        ("/node", 400, "lacks a name"),
        ("/findings?silenced=yes", 400, "must be true or false"),
        ("/findings?page=0", 400, "a number from 1 up"),
        ("/findings?severity=%FF", 400, "cannot be read"),
    ] {
        [ui.page(path), aggregator.page(path)].iter().for_each(|page| assert_page(page, status, &[words]));
    }

    let status = runtime().block_on(async {
        let channel = Endpoint::from_shared(format!("http://{}", aggregator.query)).unwrap().connect().await.unwrap();
        let mut client = Grpc::new(channel);
        client.ready().await.unwrap();
        let (path, codec) = ("/later.Service/Call".parse().unwrap(), tonic_prost::ProstCodec::<_, ()>::default());
        client.unary(Request::new(GetSummaryRequest::default()), path, codec).await.unwrap_err()
    });
    assert_eq!(status.code(), Code::Unimplemented, "{status}");
}

#[test]
fn a_namespace_and_a_selector_narrow_the_pages_and_are_shown() {
    let ui = Ui::start(&["--from", EXAMPLE, "-n", "shop", "-l", "topology.kubernetes.io/zone=europe-north1-b"]);
    for path in ["/", "/nodes", "/findings", "/fixes"] {
        let page = ui.page(path);
        assert_page(&page, 200, &["<strong>shop</strong>", "zone=europe-north1-b</strong>", "general-b"]);
        assert!(!page.contains("name=small-a") && !page.contains("pinned-hdd"), "{path}: {page}");
    }
}

#[test]
fn a_long_list_has_its_total_and_a_way_to_each_side() {
    let names: Vec<String> = (1..=230).map(|number| format!("node-{number:03}")).collect();
    let api = FakeApi::with_nodes(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let aggregator = Aggregator::start(&api, &[]);
    let middle = aggregator.page("/nodes?name=NODE&page=2");
    let ways = [r#"name=NODE&#38;page=1">Previous"#, r#"name=NODE&#38;page=3">Next"#];
    assert_page(&middle, 200, &["101 to 200 of 230 nodes", ">node-101<", ">node-200<", ways[0], ways[1]]);
    assert!(!middle.contains(">node-100<") && !middle.contains(">node-201<"));
    assert_page(&aggregator.page("/nodes?page=9"), 200, &["201 to 230 of 230 nodes"]);
}

#[test]
fn an_aggregator_that_is_down_is_named_as_the_cause() {
    let api = FakeApi::with_nodes(&["a"]);
    let mut aggregator = Aggregator::start(&api, &[]);
    let ui = Ui::start(&["--server", &aggregator.query.to_string()]);
    assert_page(&ui.page("/"), 200, &[]);
    aggregator.process.kill();
    for path in ["/", "/findings", "/node?name=a", "/shutdown?name=a"] {
        assert_page(&ui.page(path), 502, &["The aggregator does not answer", "<code>kubectl -n", "Try again"]);
    }
}
