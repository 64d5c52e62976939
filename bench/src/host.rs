//! A generated node: a file tree with a kubelet, pods and mounts, and a real agent that reports on it.

use std::{fmt::Write, fs, net::SocketAddr, os::unix::fs::symlink, path::PathBuf};

use nodewise_tests::{Agent, Aggregator, Claims, FakeApi};
use serde_json::{Value, json};

use crate::cluster::{node_name, pod_spec, running_pod};

const MOUNTS: usize = 500;
const FILES_IN_EACH_EMPTY_DIR: usize = 20;
/// What an ordinary container leaves in its writable layer.
const FILES_IN_EACH_LAYER: [&str; 4] = ["etc/hostname", "run/app.pid", "tmp/cache", "tmp/lock"];
/// Each pod brings an image of its own.
const FILES_IN_EACH_IMAGE: usize = 200;
const SNAPSHOTS: &str = "/var/lib/containerd/io.containerd.snapshotter.v1.overlayfs/snapshots";
const KUBELET: &str = "host/proc/812";

pub struct Host {
    pub agent: Agent,
    node: usize,
    pods: Vec<Pod>,
    pods_added: usize,
}

struct Pod {
    name: String,
    uid: String,
    /// Its container's ID, and the number of its writable layer.
    number: usize,
}

impl Pod {
    fn log_folder(&self) -> String {
        format!("/var/log/pods/tenants_{}_{}", self.name, self.uid)
    }

    fn log_link(&self) -> String {
        format!("/var/log/containers/{}_tenants_main-{:064x}.log", self.name, self.number)
    }

    fn snapshots(&self) -> [String; 2] {
        [format!("{SNAPSHOTS}/{}", self.number), format!("{SNAPSHOTS}/image-{}", self.number)]
    }
}

impl Host {
    /// Its agent is not started yet.
    pub fn new(api: &FakeApi, aggregator: SocketAddr, node: usize) -> Self {
        let agent = Agent::prepare(&format!("https://{aggregator}"), &node_name(node));
        agent.write("token", api.issue(Claims::of_agent(&node_name(node))));
        agent.write("ca.crt", Aggregator::published_authority(api));
        agent.write(&format!("{KUBELET}/comm"), "kubelet\n");
        agent.write(&format!("{KUBELET}/cmdline"), "/usr/bin/kubelet\0--config=/var/lib/kubelet/config.yaml\0");
        Self { agent, node, pods: Vec::new(), pods_added: 0 }
    }

    /// Adds a pod with an emptyDir and a container to the API and the tree, and returns the emptyDir.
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
        self.pods_added += 1;
        let pod = Pod { name: name.into(), uid, number: self.pods_added };
        self.add_container(&pod)?;
        self.pods.push(pod);
        self.write_mount_table()?;
        Ok(empty_dir)
    }

    /// Writes its image, its writable layer and its log, as containerd and the kubelet lay them out.
    fn add_container(&self, pod: &Pod) -> anyhow::Result<()> {
        let [layer, image] = pod.snapshots();
        let in_layer = FILES_IN_EACH_LAYER.map(|file| format!("{layer}/fs/{file}"));
        let in_image = (0..FILES_IN_EACH_IMAGE).map(|file| format!("{image}/fs/usr/lib/{file}"));
        let log = format!("{}/main/0.log", pod.log_folder());
        let of_kubelet = [log.clone(), format!("/var/lib/kubelet/pods/{}/etc-hosts", pod.uid)];
        for file in in_layer.into_iter().chain(in_image).chain(of_kubelet) {
            self.agent.write(&format!("host{file}"), &pod.name);
        }
        fs::create_dir_all(self.on_host("/var/log/containers"))?;
        Ok(symlink(log, self.on_host(&pod.log_link()))?)
    }

    pub fn remove_oldest_pod(&mut self, api: &FakeApi) -> anyhow::Result<()> {
        let pod = self.pods.remove(0);
        api.delete("Pod", "tenants", &pod.name);
        fs::remove_file(self.on_host(&pod.log_link()))?;
        for folder in pod.snapshots().into_iter().chain([pod.log_folder()]) {
            fs::remove_dir_all(self.on_host(&folder))?;
        }
        Ok(fs::remove_dir_all(self.pod_folder(&pod.uid))?)
    }

    fn on_host(&self, path: &str) -> PathBuf {
        self.agent.path(format!("host{path}"))
    }

    fn pod_folder(&self, uid: &str) -> PathBuf {
        self.on_host("/var/lib/kubelet/pods").join(uid)
    }

    /// A token mount and a root for each pod. The rest are roots with no log, as sandboxes have.
    fn write_mount_table(&self) -> anyhow::Result<()> {
        let token = |pod: &Pod| {
            let path = format!("/var/lib/kubelet/pods/{}/volumes/kubernetes.io~projected/kube-api-access", pod.uid);
            (path, "tmpfs tmpfs rw,size=65536k".to_owned())
        };
        let root = |number: usize| {
            let folders = format!("lowerdir={SNAPSHOTS}/image-{number}/fs,upperdir={SNAPSHOTS}/{number}/fs");
            let path = format!("/run/containerd/io.containerd.runtime.v2.task/k8s.io/{number:064x}/rootfs");
            (path, format!("overlay overlay rw,{folders},workdir={SNAPSHOTS}/{number}/work"))
        };
        let numbers = self.pods.iter().map(|pod| pod.number).chain(self.pods_added + 1..);
        let mut table = String::from(
            "1 0 254:0 / / rw,relatime shared:1 - ext4 /dev/vda rw
",
        );
        for (index, (path, kind)) in (1..MOUNTS).zip(self.pods.iter().map(token).chain(numbers.map(root))) {
            writeln!(table, "{} 1 0:{index} / {path} rw,relatime shared:{index} - {kind}", index + 1)?;
        }
        self.agent.write(&format!("{KUBELET}/mountinfo"), table);
        Ok(())
    }
}
