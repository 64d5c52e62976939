use nodewise_model::{ON_DEMAND, SPOT};

use super::*;

fn parsed(text: &str) -> Result<InstanceTypes, String> {
    parse(text).map_err(|fault| fault.in_file("prices").to_string())
}

fn price(types: &InstanceTypes, name: &str, zone: &str, capacity_type: &str) -> Option<f64> {
    types.named(name)?.price(Some(zone), capacity_type).map(|price| (price * 1e6).round() / 1e6)
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for (text, currency) in [
        ("type,price\nsmall,0.096\nbig,1.536\n", ""),
        ("small,0.096\rbig,1.536", ""),
        ("sep=;\r\nPrices, March\r\n;;\r\nInstance Type;vCPUs;Price (EUR/h)\r\nsmall;2;0,096\r\nbig;32;1,536\r\n", "€"),
        (
            "Name\tAPI Name\tOn Demand\tWindows On Demand\nSmall\tsmall\t$0.0960 hourly\t$1\nBig\tbig\t$1.536 hourly\t$2",
            "$",
        ),
        ("pricePerHour,instanceType\n\"0,096 €\",small\n\"1,536 €\",big\n# from the bill\n", "€"),
        ("type,monthly cost\nsmall,USD 70.08\nbig,\"USD 1,121.28\"\nother,n/a\n", "$"),
        ("type,hourly,monthly\nsmall,9.6E-02,70\nbig,1.536,1121\n", ""),
    ] {
        let types = parsed(text).unwrap_or_else(|problem| panic!("{text}: {problem}"));
        let prices = ["small", "big", "other"].map(|name| price(&types, name, "a", ON_DEMAND));
        assert_eq!((prices, types.currency.as_str()), ([Some(0.096), Some(1.536), None], currency), "{text}");
    }
}

#[test]
fn a_table_may_price_zones_and_spot_apart() {
    for text in [
        "type,zone,capacity type,price\nm,,ON_DEMAND,0.1\nm,a,Spot,0.03\n",
        "type,az,price,spot price\nm,a,0.1,0.03\nm,b,0.1,\n",
    ] {
        let types = parsed(text).unwrap();
        let prices = [("b", ON_DEMAND), ("a", SPOT), ("b", SPOT)].map(|(zone, sold)| price(&types, "m", zone, sold));
        assert_eq!(prices, [Some(0.1), Some(0.03), None], "{text}");
    }
}

const METRICS: &str = r#"# HELP karpenter_cloudprovider_instance_type_cpu_cores VCPUs cores for a given instance type.
karpenter_cloudprovider_instance_type_cpu_cores{instance_type="m"} 2
karpenter_cloudprovider_instance_type_memory_bytes{instance_type="m"} 8.589934592e+09
karpenter_cloudprovider_instance_type_offering_available{capacity_type="reserved",instance_type="m",zone="a"} 0
karpenter_cloudprovider_instance_type_offering_available{capacity_type="spot",instance_type="m",zone="a"} 0
karpenter_cloudprovider_instance_type_offering_price_estimate{capacity_type="reserved",instance_type="m",zone="a"} 0
karpenter_cloudprovider_instance_type_offering_price_estimate{job="a\"},b",capacity_type="spot",instance_type="m",zone="a"} 0.04 1780272000
karpenter_nodes_allocatable{node_name="one"} 3
"#;

#[test]
fn metrics_give_sizes_and_offerings_and_a_price_of_zero_is_none() {
    let types = parsed(METRICS).unwrap();
    let only = types.named("m").unwrap();
    assert_eq!((only.capacity["cpu"].millis(), only.capacity["memory"].units()), (2000, 8 << 30));
    let offerings: Vec<_> =
        only.offerings.iter().map(|one| (&*one.capacity_type, one.price, one.is_available)).collect();
    assert_eq!(offerings, [(SPOT, Some(0.04), false)]);
}

#[test]
fn what_cannot_be_read_for_certain_is_refused_with_its_line() {
    let too_many: String = (0..=MAX_OFFERINGS).map(|index| format!("t{index},1\n")).collect();
    for (text, problem) in [
        ("type,price\r\n\r\nm,0,096\r\n", "prices, line 3: this row has more cells"),
        ("type;price\nm;1,536\n", "line 2: 1,536 may have a decimal mark"),
        ("type;price\nm;0,5\nn;1.536\n", "line 3: 1.536 may have a decimal mark"),
        ("type,price\nm,-1\n", "line 2: \"-1\" is not a price"),
        ("type,price\nm,5 cents\n", "line 2: \"5 cents\" is not a price"),
        ("type,price\nm,1\nm,2\n", "line 3: m has another price on line 2"),
        ("type,price\nm,$1\nn,€2\n", "line 3: this price is in €"),
        ("type,list price,net price\nm,2,1\n", "line 1: several columns could be the on-demand price"),
        ("type,price,lifecycle\nm,1,cheap\n", "line 2: \"cheap\" is not a capacity type"),
        ("type,price\n", "it lists no prices"),
        ("NAME  STATUS\none  Ready\n", "start a CSV file with the line `type,price`"),
        ("PK\u{3}\u{4}\0", "save a workbook as CSV"),
        (&METRICS[..METRICS.find("zone").unwrap()], "line 4: this series is cut off"),
        ("# TYPE go_goroutines gauge\ngo_goroutines 9\n", "only the Karpenter replica that leads"),
        (&too_many, "more than the limit"),
        (&",".repeat(10_000_001), "limit of 10000000 cells"),
        (&format!("[{}]", "{},".repeat(1_000_000)), "limit of 1000000 maps and lists"),
        (&format!("{METRICS_PREFIX}cpu_cores{{{}}} 1", "instance_type=\"a\",".repeat(101)), "cut off or damaged"),
    ] {
        let error = parsed(text).unwrap_err();
        assert!(error.contains(problem), "{error}");
    }
}
