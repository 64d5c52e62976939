//! OpenShift's `ClusterAutoscaler`, whose operator turns its fields into flags and undoes any other change.

use serde_json::{Value, json};

/// Each flag, and its field under `spec`.
const FIELDS: &[(&str, &str)] = &[
    ("scale-down-enabled", "/scaleDown/enabled"),
    ("scale-down-delay-after-add", "/scaleDown/delayAfterAdd"),
    ("scale-down-delay-after-delete", "/scaleDown/delayAfterDelete"),
    ("scale-down-delay-after-failure", "/scaleDown/delayAfterFailure"),
    ("scale-down-unneeded-time", "/scaleDown/unneededTime"),
    ("scale-down-utilization-threshold", "/scaleDown/utilizationThreshold"),
    ("expendable-pods-priority-cutoff", "/podPriorityThreshold"),
    ("ignore-daemonsets-utilization", "/ignoreDaemonsetsUtilization"),
    ("skip-nodes-with-local-storage", "/skipNodesWithLocalStorage"),
    ("balance-similar-node-groups", "/balanceSimilarNodeGroups"),
    ("balancing-ignore-label", "/balancingIgnoredLabels"),
    ("startup-taint", "/startupTaints"),
    ("cores-total", "/resourceLimits/cores"),
    ("memory-total", "/resourceLimits/memory"),
    ("gpu-total", "/resourceLimits/gpus"),
    ("max-nodes-total", "/resourceLimits/maxNodesTotal"),
    ("new-pod-scale-up-delay", "/scaleUp/newPodScaleUpDelay"),
];

/// The flags that a `spec` stands for.
pub(super) fn flags(spec: &Value) -> Vec<(&'static str, String)> {
    let given = FIELDS.iter().filter_map(|(flag, path)| Some((*flag, texts(spec.pointer(path)?))));
    given.flat_map(|(flag, values)| values.into_iter().map(move |value| (flag, value))).collect()
}

/// One value for each time that the flag is given.
fn texts(field: &Value) -> Vec<String> {
    match field {
        Value::Null => vec![],
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(_) => {
            let gpu_type = field["type"].as_str().map(|name| format!("{name}:")).unwrap_or_default();
            vec![format!("{gpu_type}{}:{}", field["min"].as_i64().unwrap_or(0), field["max"])]
        }
        plain => vec![plain.to_string()],
    }
}

/// The merge patch that sets a flag, if some field stands for it.
pub(crate) fn patch(flag: &str, value: Value) -> Option<Value> {
    let (_, path) = FIELDS.iter().find(|(name, _)| *name == flag)?;
    let mut spec = path.rsplit('/').filter(|key| !key.is_empty()).fold(value, |inner, key| json!({key: inner}));
    // The API refuses a `scaleDown` block that lacks this field.
    if let Some(scale_down) = spec.get_mut("scaleDown").and_then(Value::as_object_mut) {
        scale_down.entry("enabled").or_insert(true.into());
    }
    Some(json!({"spec": spec}))
}
