//! The types of a pod's commonly written fields. The kubelet converts nothing: `value: 8080` is not a string.

use nodewise_model::Quantity;
use serde::Deserialize;
use serde_json::Value;

use crate::document::Field;

/// Selects a pod's containers of both kinds.
pub(super) const CONTAINERS: &str = "spec.initContainers|containers[]";

#[derive(Clone, Copy)]
enum Type {
    Amount,
    Boolean,
    Int32,
    Int64,
    List,
    Map,
    Text,
}

const POD_FIELDS: &[(&str, Type)] = &[
    ("metadata|spec", Type::Map),
    ("metadata.name|namespace|uid", Type::Text),
    ("metadata.labels|annotations", Type::Map),
    ("metadata.labels|annotations.*", Type::Text),
    ("spec.containers|initContainers|volumes|tolerations|hostAliases|imagePullSecrets", Type::List),
    ("spec.containers|initContainers|volumes|tolerations|hostAliases|imagePullSecrets[]", Type::Map),
    ("spec.securityContext|nodeSelector|affinity|dnsConfig", Type::Map),
    ("spec.priority", Type::Int32),
    ("spec.terminationGracePeriodSeconds|activeDeadlineSeconds", Type::Int64),
    ("spec.priorityClassName|preemptionPolicy|restartPolicy|dnsPolicy|serviceAccountName", Type::Text),
    ("spec.hostNetwork|hostPID|hostIPC|automountServiceAccountToken|enableServiceLinks", Type::Boolean),
    ("spec.nodeSelector.*", Type::Text),
    ("spec.securityContext.runAsUser|runAsGroup|fsGroup", Type::Int64),
    ("spec.securityContext.runAsNonRoot", Type::Boolean),
    ("spec.tolerations[].key|operator|value|effect", Type::Text),
    ("spec.volumes[].name", Type::Text),
    ("spec.volumes[].hostPath|emptyDir", Type::Map),
    ("spec.volumes[].hostPath.path|type", Type::Text),
    ("spec.volumes[].emptyDir.sizeLimit", Type::Amount),
];

const CONTAINER_FIELDS: &[(&str, Type)] = &[
    ("name|image|imagePullPolicy|workingDir", Type::Text),
    ("command|args|env|envFrom|ports|volumeMounts", Type::List),
    ("command|args[]", Type::Text),
    ("env|envFrom|ports|volumeMounts[]", Type::Map),
    ("env[].name|value", Type::Text),
    ("ports[].containerPort|hostPort", Type::Int32),
    ("ports[].name|protocol", Type::Text),
    ("volumeMounts[].name|mountPath|subPath", Type::Text),
    ("volumeMounts[].readOnly", Type::Boolean),
    ("resources|securityContext|lifecycle|livenessProbe|readinessProbe|startupProbe", Type::Map),
    ("resources.requests|limits", Type::Map),
    ("resources.requests|limits.*", Type::Amount),
    ("securityContext.privileged|allowPrivilegeEscalation|readOnlyRootFilesystem|runAsNonRoot", Type::Boolean),
    ("securityContext.runAsUser|runAsGroup", Type::Int64),
    ("securityContext.capabilities.add|drop", Type::List),
    ("lifecycle.preStop|postStart.exec.command", Type::List),
    ("lifecycle.preStop|postStart.exec.command[]", Type::Text),
];

const PROBE_FIELDS: &[(&str, Type)] = &[
    ("initialDelaySeconds|timeoutSeconds|periodSeconds|successThreshold|failureThreshold", Type::Int32),
    ("exec|httpGet|tcpSocket|grpc", Type::Map),
    ("exec.command", Type::List),
    ("exec.command[]", Type::Text),
];

/// Selects a container's probes.
pub(super) const PROBES: &str = "livenessProbe|readinessProbe|startupProbe";

pub(super) fn faults(pod: &Field) -> Vec<String> {
    let mut faults = mismatches(pod, POD_FIELDS);
    for container in pod.select(CONTAINERS) {
        faults.extend(mismatches(&container, CONTAINER_FIELDS));
        faults.extend(container.select(PROBES).iter().flat_map(|probe| mismatches(probe, PROBE_FIELDS)));
    }
    faults
}

fn mismatches(parent: &Field, fields: &[(&str, Type)]) -> Vec<String> {
    let mut faults = Vec::new();
    for (pattern, expected) in fields {
        let wrong = parent.select(pattern).into_iter().filter(|field| !expected.admits(field.value));
        faults.extend(wrong.map(|field| format!("{} must be {}", field.path, expected.description())));
    }
    faults
}

impl Type {
    fn admits(self, value: &Value) -> bool {
        // YAML's `30.0` and `1e3` reach the kubelet as whole numbers.
        let whole = value.as_f64().filter(|number| number.fract() == 0.0);
        match self {
            Self::Amount => Quantity::deserialize(value).is_ok(),
            Self::Boolean => value.is_boolean(),
            Self::Int32 => whole.is_some_and(|number| i32::try_from(number as i64).is_ok()),
            Self::Int64 => whole.is_some(),
            Self::List => value.is_array(),
            Self::Map => value.is_object(),
            Self::Text => value.is_string(),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Amount => "a quantity such as 500m or 2Gi",
            Self::Boolean => "true or false, without quotes",
            Self::Int32 => "a whole number of 32 bits, without quotes",
            Self::Int64 => "a whole number, without quotes",
            Self::List => "a list",
            Self::Map => "a map of fields",
            Self::Text => "a string: put it in quotes",
        }
    }
}
