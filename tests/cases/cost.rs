//! What held nodes cost, by fix and by owner, and the files that give the prices.

use std::fs;

use flate2::read::GzDecoder;
use nodewise_tests::{Outcome, held_cluster, items, nodewise_on, nodewise_on_objects, repository, text};
use serde_json::{Value, json};

fn ask(prices: Option<&[u8]>, arguments: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("prices.csv");
    let mut arguments = [arguments, &[held_cluster::GROUP_FLAG, "--assume-empty=pdb"]].concat();
    if let Some(prices) = prices {
        fs::write(&file, prices).unwrap();
        arguments.extend(["--instance-types", file.to_str().unwrap()]);
    }
    nodewise_on_objects(&held_cluster::objects(), &arguments)
}

fn priced(arguments: &[&str]) -> Outcome {
    ask(Some(held_cluster::PRICES.as_bytes()), arguments)
}

/// Each owner's nodes, cores and money, and then the total's.
fn shares(answer: &Value) -> Vec<String> {
    let line =
        |owner: &str, share: &Value| format!("{owner} {} {} {}", share["nodes"], share["cores"], share["monthly"]);
    let owners = items(&answer["owners"]).iter().map(|owner| line(text(&owner["owner"]), &owner["share"]));
    owners.chain([line("total", &answer["total"])]).collect()
}

#[test]
fn the_total_counts_each_node_once_and_only_nodes_that_can_go_together() {
    let answer = priced(&["scale-down", "--by-owner", "-o", "json"]).json();
    assert_eq!(shares(&answer), ["shop 1.5 10.0 372.3", "1e5 1.5 12.0 365.0", "total 3.0 22.0 737.3"]);
    assert_eq!(answer["total"]["unpricedNodes"], json!(["unpriced"]));
    let table = priced(&["scale-down", "--by-owner"]).text();
    assert!(table.contains("at least $737.30") && table.contains("The money leaves out unpriced"), "{table}");

    let of_shop = priced(&["scale-down", "--by-owner", "-n", "shop", "-o", "json"]).json();
    assert_eq!(shares(&of_shop), ["shop 1.5 10.0 372.3", "total 1.5 10.0 372.3"]);
}

#[test]
fn without_prices_the_owners_of_a_label_are_ranked_by_cores() {
    let answer = ask(None, &["scale-down", "--by-owner", "team", "-o", "json"]).json();
    let expected = ["sales 1.5 10.0 null", "007 0.5 8.0 null", "(unlabelled) 1.0 4.0 null", "total 3.0 22.0 null"];
    assert_eq!(shares(&answer), expected);
}

#[test]
fn a_node_with_no_verdict_is_in_no_figure() {
    let arguments = ["scale-down", "--by-owner", "-o", "json", held_cluster::GROUP_FLAG];
    let answer = nodewise_on_objects(&held_cluster::objects(), &arguments).json();
    assert_eq!((&answer["total"]["cores"], &answer["unknownNodeCount"]), (&json!(0.0), &json!(3)));
}

#[test]
fn fixes_are_ranked_by_money_and_an_unpriced_node_is_not_free() {
    let answer = priced(&["scale-down", "--by-fix", "-o", "json"]).json();
    let line = |fix: &Value| format!("{} {}", text(&fix["nodes"][0]), fix["saving"]["monthly"]);
    let mut lines: Vec<String> = items(&answer["fixes"]).iter().map(line).collect();
    lines[..2].sort();
    assert_eq!(lines, ["shared 730.0", "too-many 730.0", "spot 7.3", "unpriced null"]);
    assert_eq!(answer["removableSaving"]["monthly"], 73.0);
    let table = priced(&["scale-down", "--by-fix"]).text();
    assert!(table.contains("$730.00") && table.contains("no price"), "{table}");
}

#[test]
fn csv_keeps_names_as_text_and_amounts_as_numbers() {
    let sheet = priced(&["scale-down", "--by-owner", "-o", "csv"]).text();
    let rows: Vec<&str> = sheet.lines().collect();
    assert!(rows.len() == 3 && rows[2].starts_with(r#""'1e5",1.5,12,365,"$",1,0,"#), "{sheet}");
    for (view, rows) in [(&["scale-down", "-o", "csv"][..], 7), (&["scale-down", "--by-fix", "-o", "csv"], 5)] {
        assert_eq!(priced(view).text().lines().count(), rows);
    }
    let refused = priced(&["zones", "-o", "csv"]);
    assert!(refused.code == Some(2) && refused.stderr.contains("only `scale-down` has -o csv"), "{refused}");
}

#[test]
fn prices_are_read_as_windows_saves_them_and_a_bad_line_is_named() {
    let table = "\u{feff}Instance type\tPrice\r\nlarge\t1,50 €\r\n";
    let utf_16: Vec<u8> = table.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [table.as_bytes(), &utf_16] {
        assert!(ask(Some(file), &["scale-down", "--by-fix"]).text().contains("€1095.00"));
    }
    let refused = ask(Some(b"type,price\nlarge,ask us\n"), &["zones"]);
    assert!(refused.code == Some(2) && refused.stderr.contains("prices.csv, line 2"), "{refused}");
}

#[test]
fn a_snapshot_keeps_the_prices() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, priced(&["snapshot"]).text()).unwrap();
    assert!(nodewise_on(&file, &["scale-down", "--by-owner"]).text().contains("at least $737.30"));
}

#[test]
fn under_karpenter_a_replacement_saves_the_difference_and_a_preference_holds_a_node() {
    let types = format!("--instance-types={}/tests/cases/karpenter/instance-types.json", repository().display());
    let ask = |case: &str, view: &str| {
        nodewise_on(format!("tests/cases/karpenter/{case}/input"), &["scale-down", view, &types, "-o", "json"]).json()
    };
    let verdicts = ask("21-replace-by-price", "--selector=karpenter.sh/nodepool");
    let replaced =
        items(&verdicts["nodes"]).iter().map(|node| &node["karpenter"]).filter(|own| own["action"] == "replace");
    let price = |node: &Value| node["hourlyPrice"].as_f64().unwrap();
    let difference: f64 = replaced.map(|own| (price(own) - price(&own["newNodes"][0])) * 730.0).sum();
    let saving = &ask("21-replace-by-price", "--by-fix")["removableSaving"];
    assert!(
        saving["replacedNodeCount"] == 1 && (saving["monthly"].as_f64().unwrap() - difference).abs() < 0.01,
        "{saving}"
    );

    let case = "28-preferred-anti-affinity-respect";
    assert_eq!(shares(&ask(case, "--by-owner")), ["shop 1.0 2.0 55.845", "total 1.0 2.0 55.845"]);
    assert_eq!(ask(case, "--by-fix")["fixes"][0]["changes"], json!(["Set Karpenter's preference-policy=Ignore"]));
}

#[test]
fn replicas_that_avoid_each_other_each_get_a_cheaper_node() {
    let recorded = fs::File::open(repository().join("tests/cases/karpenter/21-replace-by-price/input/cluster.json.gz"));
    let lists = serde_json::Deserializer::from_reader(GzDecoder::new(recorded.unwrap())).into_iter::<Value>();
    let mut lists: Vec<Value> = lists.map(Result::unwrap).collect();
    // The two pools may now launch any type, and each has one node that is dearer than its pod needs.
    for object in lists.iter_mut().flat_map(|list| list["items"].as_array_mut().unwrap()) {
        let name = text(&object["metadata"]["name"]);
        let is_chosen = name.starts_with("one-type") || name.starts_with("same-size");
        if is_chosen && object["kind"] == "NodePool" {
            object["spec"]["template"]["spec"]["requirements"] = json!([]);
        } else if is_chosen && object["kind"] == "Pod" {
            let term = json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"a": "b"}}});
            object["metadata"]["labels"]["a"] = "b".into();
            object["spec"]["affinity"] =
                json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}});
        }
    }
    let types = format!("--instance-types={}/tests/cases/karpenter/instance-types.json", repository().display());
    let answer = nodewise_on_objects(&lists, &["scale-down", "--by-fix", &types, "-o", "json"]).json();
    assert_eq!(answer["removableSaving"]["replacedNodeCount"], 2);
}
