//! A generated node: a file tree with a kubelet, pods and mounts, and a real agent that reports on it.

use std::{fmt::Write, fs, net::SocketAddr, path::PathBuf};

use nodewise_tests::{Agent, Aggregator, Claims, FakeApi};
use serde_json::{Value, json};

use crate::cluster::{node_name, pod_spec, running_pod};

const MOUNTS: usize = 500;
const FILES_IN_EACH_EMPTY_DIR: usize = 20;
const KUBELET: &str = "host/proc/812";

pub struct Host {
    pub agent: Agent,
    node: usize,
    /// Their names and UIDs.
    pods: Vec<(String, String)>,
}

impl Host {
    /// Its agent is not started yet.
    pub fn new(api: &FakeApi, aggregator: SocketAddr, node: usize) -> Self {
        let agent = Agent::prepare(&format!("https://{aggregator}"), &node_name(node));
        agent.write("token", api.issue(Claims::of_agent(&node_name(node))));
        agent.write("ca.crt", Aggregator::published_authority(api));
        agent.write(&format!("{KUBELET}/comm"), "kubelet\n");
        agent.write(&format!("{KUBELET}/cmdline"), "/usr/bin/kubelet\0--config=/var/lib/kubelet/config.yaml\0");
        Self { agent, node, pods: Vec::new() }
    }

    /// Adds a pod with an emptyDir to the API and the tree, and returns the emptyDir.
    pub fn add_pod(&mut self, api: &FakeApi, name: &str) -> anyhow::Result<PathBuf> {
        let mut spec: Value = pod_spec("tenant", "10m");
        spec["volumes"] = json!([{"name": "scratch", "emptyDir": {"sizeLimit": "100Gi"}}]);
        let pod = running_pod("tenants", name, ("ReplicaSet", "tenant".into()), spec, self.node);
        let uid = pod["metadata"]["uid"].as_str().unwrap_or_default().to_owned();
        let empty_dir = self.pod_folder(&uid).join("volumes/kubernetes.io~empty-dir/scratch");
        fs::create_dir_all(&empty_dir)?;
        for file in 0..FILES_IN_EACH_EMPTY_DIR {
            fs::write(empty_dir.join(file.to_string()), name)?;
        }
        api.apply(pod);
        self.pods.push((name.into(), uid));
        self.write_mount_table()?;
        Ok(empty_dir)
    }

    pub fn remove_oldest_pod(&mut self, api: &FakeApi) -> anyhow::Result<()> {
        let (name, uid) = self.pods.remove(0);
        api.delete("Pod", "tenants", &name);
        Ok(fs::remove_dir_all(self.pod_folder(&uid))?)
    }

    fn pod_folder(&self, uid: &str) -> PathBuf {
        self.agent.path("host/var/lib/kubelet/pods").join(uid)
    }

    /// A token mount for each pod, and the runtime's mounts for the rest.
    fn write_mount_table(&self) -> anyhow::Result<()> {
        let mut table = String::from("1 0 254:0 / / rw,relatime shared:1 - ext4 /dev/vda rw\n");
        for index in 1..MOUNTS {
            let (path, kind) = match self.pods.get(index - 1) {
                Some((_, uid)) => {
                    (format!("/var/lib/kubelet/pods/{uid}/volumes/kubernetes.io~projected/kube-api-access"), "tmpfs")
                }
                None => {
                    (format!("/run/containerd/io.containerd.runtime.v2.task/k8s.io/{index:064x}/rootfs"), "overlay")
                }
            };
            writeln!(
                table,
                "{} 1 0:{index} / {path} rw,relatime shared:{index} - {kind} {kind} rw,size=65536k",
                index + 1
            )?;
        }
        self.agent.write(&format!("{KUBELET}/mountinfo"), table);
        Ok(())
    }
}
