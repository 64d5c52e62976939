//! Containers, without their environment and, for most, without their arguments.

use serde::{Deserialize, Serialize};

use crate::{
    Present, Resources,
    command_line::{AUTOSCALER, REGISTRATION_FLAG, autoscaler_words, is_program, registration_flag, starts_autoscaler},
    environment::{EnvVar, expand},
    redact::remove_login,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: String,
    pub image: String,
    /// Empty, except that Cluster Autoscaler keeps its flags' names and the values that rules read.
    pub command: Vec<String>,
    /// Pruned as `command` is, except that a CSI registrar keeps `--kubelet-registration-path=PATH`.
    pub args: Vec<String>,
    /// Empty, except that Karpenter keeps the settings that rules read, here and in `args`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) env: Vec<EnvVar>,
    /// Whether it has `envFrom`. Pruning clears this.
    #[serde(rename = "envFrom", deserialize_with = "crate::node::has_items", skip_serializing)]
    pub(crate) has_env_from: bool,
    pub resources: ResourceRequirements,
    /// Only the ports that have a `hostPort`.
    pub ports: Vec<ContainerPort>,
    pub volume_mounts: Vec<VolumeMount>,
    pub lifecycle: Lifecycle,
    pub startup_probe: Probe,
    pub readiness_probe: Probe,
    pub restart_policy: String,
}

impl Container {
    /// Whether this init container is a sidecar, which keeps running beside the ordinary containers.
    pub fn is_sidecar(&self) -> bool {
        self.restart_policy == "Always"
    }

    /// Recognizes the autoscaler by its image or its program. The container's name alone is not enough, because the
    /// autoscaler's operator, installer and placeholder pods have similar names.
    pub fn is_cluster_autoscaler(&self) -> bool {
        let image = self.image_name();
        (image.contains(AUTOSCALER) && !image.contains("operator"))
            || self.command.first().is_some_and(|word| is_program(word))
            || self.command.iter().chain(&self.args).any(|word| starts_autoscaler(word))
            || (self.name.ends_with(AUTOSCALER) && self.args.iter().any(|word| word.starts_with("--")))
    }

    /// `name:tag`, without the registry or a digest.
    pub fn image_name(&self) -> &str {
        self.image.split('@').next().and_then(|image| image.rsplit('/').next()).unwrap_or_default()
    }

    fn prune_command_line(&mut self) {
        let env = std::mem::take(&mut self.env);
        let words = || self.command.iter().chain(&self.args);
        if self.is_cluster_autoscaler() {
            // Each word keeps its place, since a fix appends to `args`, and a flag may take the next word.
            let mut command = autoscaler_words(expand(words(), &env).into_iter());
            self.args = command.split_off(self.command.len());
            self.command = command;
        } else {
            let is_registrar = words().any(|word| word.contains(REGISTRATION_FLAG));
            let flag = is_registrar.then(|| registration_flag(&expand(words(), &env))).flatten();
            (self.command, self.args) = (Vec::new(), Vec::from_iter(flag));
        }
    }

    pub(crate) fn prune(&mut self, host_network: bool) {
        remove_login(&mut self.image);
        if self.is_karpenter() {
            self.keep_karpenter_settings()
        } else {
            self.prune_command_line()
        }
        self.has_env_from = false;
        // With `hostNetwork`, the API server defaults `hostPort` to `containerPort`. Templates and rendered charts have
        // not been through that step.
        for port in self.ports.iter_mut().filter(|port| host_network && port.host_port == 0) {
            port.host_port = port.container_port;
        }
        self.ports.retain(|port| port.host_port > 0);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceRequirements {
    pub requests: Resources,
    pub limits: Resources,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerPort {
    pub container_port: i32,
    pub host_port: i32,
    #[serde(rename = "hostIP")]
    pub host_ip: String,
    pub protocol: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeMount {
    pub name: String,
    pub mount_path: String,
    pub read_only: bool,
}

/// A probe's command and headers can hold secrets, so only its delay is kept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Probe {
    pub initial_delay_seconds: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Lifecycle {
    pub pre_stop: Option<Present>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: String,
    pub restart_count: i32,
    pub state: ContainerState,
    pub last_state: ContainerState,
    /// What the runtime has applied, which differs from the spec during a resize.
    pub resources: Option<ResourceRequirements>,
    pub allocated_resources: Resources,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerState {
    pub terminated: Option<Terminated>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running: Option<Present>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting: Option<Box<Waiting>>,
}

impl ContainerState {
    /// Why the kubelet could not start the container, if it has tried.
    pub fn failure_to_start(&self) -> Option<&Waiting> {
        self.waiting.as_deref().filter(|why| !matches!(&*why.reason, "" | "ContainerCreating" | "PodInitializing"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Waiting {
    pub reason: String,
    /// Empty once the pod has started.
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Terminated {
    pub reason: String,
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::redact::REDACTED;

    fn kept(container: Value) -> Vec<String> {
        let mut container: Container = serde_json::from_value(container).unwrap();
        container.prune(false);
        let mut again = container.clone();
        again.prune(false);
        assert_eq!(again, container, "a snapshot must read back unchanged");
        [container.command, container.args].concat()
    }

    #[test]
    fn the_autoscaler_keeps_each_flags_name_and_only_the_values_that_are_read() {
        let args = "--nodes $(GROUP) --db=$(URL) --novel hidden --regional=true --scale-down-enabled hidden";
        let env = json!([{"name": "GROUP", "value": "1:3:web"}, {"name": "URL", "value": "hidden"}]);
        let args: Vec<_> = args.split(' ').collect();
        assert_eq!(
            kept(json!({"command": ["./cluster-autoscaler"], "args": args, "env": env})).join(" "),
            "cluster-autoscaler --nodes 1:3:web --db=[redacted] --novel [redacted] --regional=true \
             --scale-down-enabled [redacted]"
        );
    }

    #[test]
    fn of_a_script_only_the_autoscalers_command_is_kept() {
        let script =
            "login --as hidden && A=hidden exec /cluster-autoscaler \\\n --nodes=1:3:web --a hidden; b --hidden";
        let words = kept(json!({"command": ["sh", "-c", script]}));
        assert_eq!(shlex::split(&words[2]).unwrap(), ["exec", AUTOSCALER, "--nodes=1:3:web", "--a", REDACTED]);
    }

    #[test]
    fn other_containers_keep_only_a_registrars_socket() {
        assert_eq!(kept(json!({"command": ["sh", "-c", "helm install cluster-autoscaler --set a=b"]})), [""; 0]);
        let args = ["--secret=hidden", "--kubelet-registration-path", "$(SOCKET)"];
        let env = json!([{"name": "SOCKET", "value": "/plugins/a/csi.sock"}]);
        assert_eq!(kept(json!({"args": args, "env": env})), ["--kubelet-registration-path=/plugins/a/csi.sock"]);
    }
}
