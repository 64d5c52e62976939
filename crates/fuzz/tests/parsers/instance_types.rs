//! Instance types and prices, in JSON, in a table and in Karpenter's metrics.

use nodewise_fuzz::{Format, fuzz, samples};
use serde_json::Value;

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    ",", ";", "\t", "|", ".", "$", "€", "USD", "/month", "per hour", "n/a", "spot", "price", "type", "zone", "currency", "E-",
    "’", "#", "{", "}", "=\"", "\\\"", "NaN", "+Inf", "null", "{},", "karpenter_cloudprovider_instance_type_",
];
const TABLES: &[&str] = &[
    "small,0.096\rbig,1.536",
    "sep=;\r\nPrices, March\r\n;;\r\nInstance Type;vCPUs;Price (EUR/h)\r\nsmall;2;0,096\r\nbig;32;1,536\r\n",
    "Name\tAPI Name\tOn Demand\tWindows On Demand\nSmall\tsmall\t$0.0960 hourly\t$1\nBig\tbig\t$1.536 hourly\t$2",
    "type,monthly cost\nsmall,USD 70.08\nbig,\"USD 1,121.28\"\nother,n/a\n",
    "type,zone,capacity type,price,spot price\nm,,ON_DEMAND,9.6E-02,\nm,a,,0.1,0.03\n",
];
const METRICS: &str = r#"# TYPE karpenter_cloudprovider_instance_type_cpu_cores gauge
karpenter_cloudprovider_instance_type_cpu_cores{instance_type="m"} 2
karpenter_cloudprovider_instance_type_memory_bytes{instance_type="m"} 8.589934592e+09
karpenter_cloudprovider_instance_type_offering_available{capacity_type="spot",instance_type="m",zone="a"} 1
karpenter_cloudprovider_instance_type_offering_price_estimate{capacity_type="spot",instance_type="m",zone="a"} 0.04 1780272000
"#;

#[test]
fn fuzz_instance_types() {
    fuzz(300, |fuzzer| {
        let recorded: Value =
            serde_json::from_slice(&samples::read("tests/cases/karpenter/instance-types.json")).unwrap();
        let json = format!("[{}]", recorded[0]);
        let samples: Vec<Vec<u8>> = TABLES.iter().copied().chain([METRICS, METRICS, &json]).map(Vec::from).collect();
        fuzzer.run(Format::Text, TOKENS, &samples, |_| {
            let Ok(types) = nodewise_dump::instance_types::read(fuzzer.input_file()) else { return false };
            for offering in types.iter().flat_map(|one| &one.offerings) {
                assert!(offering.price.is_none_or(|price| price.is_finite() && price >= 0.0), "{offering:?}");
            }
            true
        });
    });
}
