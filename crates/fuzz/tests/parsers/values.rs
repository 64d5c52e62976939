//! The small languages inside objects and flags.

use nodewise_fuzz::{Format, fuzz};
use nodewise_model::{LabelSelector, Quantity, Requirement, Version, parse_duration, parse_go_duration, redact};
use nodewise_placement::{Options, Plan, Scheduler};
use serde_json::json;

#[rustfmt::skip]
const QUANTITY_TOKENS: &[&str] = &[
    "0", "9", ".", "+", "-", "e", "E", "e-", "n", "u", "m", "k", "G", "Ki", "Ei", "s", "h", "d", "µs", "v", "://", "@", "=", ":", "?",
    "\\\"", "''", "|\n ", "[", "}", "token", " Bearer ", "user=", "[redacted]", "-----BEGIN ", "-----END ",
];
#[rustfmt::skip]
const QUANTITIES: &[&str] = &[
    "100m", "1.5Gi", "129e6", "-.5", "+2.E-3", "9007199254740993m", "1h30m", "1.5w", "v1.32.4-gke.12", "https://a:b@c/?sig=d",
    r#"failed: {\"password\": \"a\", \"keys\": [1]} --token 'b' <secret>c</secret>"#, "- name: API_KEY\n  value: |\n    a\n",
];
#[rustfmt::skip]
const SELECTOR_TOKENS: &[&str] = &[
    "=", "==", "!=", "!", ",", "(", ")", " in ", " notin ", "[", "]", ".", "&&", "||", "<", " ? ", " : ", "//", "true", "a",
    "'a'", "[a, a]", "has(", "cel.bind(a, [a, a], ", ".matches('(a{999}){999}')", "quantity('1Ei')", "semver('1.2.3')",
];
const SELECTORS: &[&str] = &[
    "app=web,tier!=db",
    "topology.kubernetes.io/zone in (a, b),env notin (prod),gpu,!spot,a==",
    "device.driver == 'gpu.io' && device.attributes['gpu.io'].model in ['T4', \"A100\"]",
    "device.attributes['gpu.io'].model.lowerAscii().matches('^t4') || !('root' in device.attributes['pci.io'])",
    "device.capacity['gpu.io'].memory.compareTo(quantity('32Gi')) >= 0",
    "device.attributes['gpu.io'].cuda.isGreaterThan(semver('8.10.0')) // A comment",
    "cel.bind(a, device.attributes['pci.io'], has(a.root) ? a.root < 3 : false)",
];

/// Durations, versions and the redaction of free text are too small for targets of their own.
#[test]
fn fuzz_quantities() {
    fuzz(2000, |fuzzer| {
        let samples: Vec<Vec<u8>> = QUANTITIES.iter().map(|text| Vec::from(*text)).collect();
        fuzzer.run(Format::Text, QUANTITY_TOKENS, &samples, |input| {
            let text = String::from_utf8_lossy(input);
            redact::redacted(&text);
            let duration = parse_duration(&text).ok();
            assert!(parse_go_duration(&text).ok().is_none_or(|of_go| Some(of_go) == duration));
            let version = Version::parse(&text);
            assert!(version.is_none_or(|version| Version::parse(&version.to_string()) == Some(version)));
            let Ok(quantity) = text.parse::<Quantity>() else { return duration.is_some() || version.is_some() };
            assert_eq!(quantity.to_string().parse::<Quantity>().unwrap(), quantity);
            // Rust reads the forms without a suffix too, though not exactly.
            if let Some(number) = text.parse::<f64>().ok().filter(|number| number.abs() < 1e12) {
                assert!((quantity.millis() as f64 - 1000.0 * number).abs() < 1.5, "{quantity}");
            }
            true
        });
    });
}

fn as_kubectl_takes_it(Requirement { key, operator, values }: &Requirement) -> String {
    match operator.as_str() {
        "Exists" => key.clone(),
        "DoesNotExist" => format!("!{key}"),
        _ => format!("{key} {} ({})", operator.to_lowercase(), values.join(",")),
    }
}

/// Whether the scheduler gives a pod the one device there is. `None` if the expression cannot be evaluated.
fn selects_device(expression: &str) -> Option<bool> {
    let attributes = json!({"model": {"string": "A100"}, "cuda": {"version": "8.6.0"}, "pci.io/root": {"int": 2}});
    let device = json!({"name": "a", "attributes": attributes, "capacity": {"memory": {"value": "40Gi"}}});
    let object = |kind: &str, spec| json!({"kind": kind, "metadata": {"name": "a"}, "spec": spec});
    let cluster = nodewise_testing::cluster_of(&[
        json!({"kind": "Node", "metadata": {"name": "a"}, "status": {"allocatable": {"pods": "9"}}}),
        object(
            "ResourceSlice",
            json!({"driver": "gpu.io", "nodeName": "a", "pool": {"name": "a"}, "devices": [device]}),
        ),
        object("DeviceClass", json!({"selectors": [{"cel": {"expression": expression}}]})),
        object("ResourceClaim", json!({"devices": {"requests": [{"name": "a", "exactly": {"deviceClassName": "a"}}]}})),
        object("Pod", json!({"resourceClaims": [{"name": "a", "resourceClaimName": "a"}]})),
    ]);
    let scheduler = Scheduler::new(&cluster, Options { version: Version::v1(34, 0), expendable_below: None });
    let fit = Plan::new(&scheduler).first_fit(cluster.pods.get("default", "a").unwrap(), &scheduler.nodes().all());
    fit.doubts.is_empty().then_some(fit.node.is_some())
}

/// Label selectors, and device selectors in CEL.
#[test]
fn fuzz_selectors() {
    fuzz(200, |fuzzer| {
        assert_eq!([SELECTORS[2], SELECTORS[3]].map(selects_device), [Some(true), Some(false)]);
        let samples: Vec<Vec<u8>> = SELECTORS.iter().map(|text| Vec::from(*text)).collect();
        fuzzer.run(Format::Text, SELECTOR_TOKENS, &samples, |input| {
            let text = String::from_utf8_lossy(input);
            let labels = LabelSelector::parse(&text);
            if let Ok(selector) = &labels {
                let parts: Vec<_> = selector.match_expressions.iter().map(as_kubectl_takes_it).collect();
                assert_eq!(LabelSelector::parse(&parts.join(",")), labels);
            }
            let Some(is_selected) = selects_device(&text) else { return labels.is_ok() };
            assert_ne!(selects_device(&format!("!({text}\n)")), Some(is_selected));
            true
        });
    });
}
