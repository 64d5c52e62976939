//! A node with a real systemd, containerd and kubelet.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use serde_json::Value;

use super::{Lab, script, script_command};
use crate::run;

const KUBELET_CONFIG: &str = "/var/lib/kubelet/config.yaml";

#[derive(Clone, Copy)]
pub struct LabNode<'a> {
    lab: &'a Lab,
    pub name: &'a str,
}

impl Lab {
    /// Creates a node's disk without booting it. `labels` is `key=value,key=value`.
    pub fn add_node<'a>(&'a self, name: &'a str, labels: &str) -> LabNode<'a> {
        script(&["add", name, labels]);
        self.node(name)
    }

    /// Creates a node that is a virtual machine, without booting it. Its files can be read and written from here only
    /// before its first boot, and through [`LabNode::exec`] after that.
    pub fn add_guest<'a>(&'a self, name: &'a str) -> LabNode<'a> {
        script(&["add-guest", name]);
        self.node(name)
    }

    /// Creates and boots nodes side by side, each given as its name and zone.
    pub fn boot_nodes(&self, nodes: &[(&str, &str)]) {
        thread::scope(|scope| {
            for (name, zone) in nodes {
                let node = self.add_node(name, &format!("topology.kubernetes.io/zone={zone}"));
                scope.spawn(move || node.boot());
            }
        });
    }

    /// A node that was added earlier.
    pub fn node<'a>(&'a self, name: &'a str) -> LabNode<'a> {
        LabNode { lab: self, name }
    }

    pub(super) fn running_nodes(&self) -> Vec<String> {
        script(&["running"]).lines().map(String::from).collect()
    }
}

impl LabNode<'_> {
    /// Returns when the node is Ready. A node that was off keeps its disk and gets a new boot ID.
    pub fn boot(&self) {
        script(&["boot", self.name]);
    }

    /// A graceful shutdown. Returns when the node is off.
    pub fn poweroff(&self) {
        script(&["poweroff", self.name]);
    }

    /// A guest's `systemctl reboot`. Returns when it is Ready again.
    pub fn reboot(&self) {
        script(&["reboot", self.name]);
    }

    /// A power cut.
    pub fn cut(&self) {
        script(&["cut", self.name]);
    }

    /// A command that runs on the node as root.
    pub fn command(&self, program: &str) -> Command {
        script_command(&["exec", self.name, program])
    }

    /// The output of a shell script that must succeed on the node.
    #[track_caller]
    pub fn exec(&self, script: &str) -> String {
        run(self.command("sh").args(["-ec", script])).text()
    }

    /// Where the test finds a path of the node. While the node is off, only `/var` and files written to it are there.
    pub fn path(&self, path: &str) -> PathBuf {
        let inside = path.trim_start_matches('/');
        let root = run(&mut script_command(&["root", self.name]));
        if root.succeeded() {
            return Path::new(root.stdout.trim_end()).join(inside);
        }
        let disk = Path::new(&script(&["state"])).join("nodes").join(self.name);
        if Path::new(inside).starts_with("var") { disk.join(inside) } else { disk.join("upper").join(inside) }
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
    }

    /// Writes a file and the folders above it, whether the node is on or off.
    #[track_caller]
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let file = self.path(path);
        let written = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, contents));
        written.unwrap_or_else(|error| panic!("cannot write {path}: {error}"));
    }

    /// Copies a program to `/usr/local/bin` on the node.
    pub fn install_program(&self, program: &Path) {
        run(Command::new("install").arg("-Dt").arg(self.path("/usr/local/bin")).arg(program)).text();
    }

    /// Merges `patch` into the kubelet's configuration, where `null` removes a field. The kubelet reads it as it starts.
    pub fn configure_kubelet(&self, patch: &Value) {
        let mut config: Value = serde_saphyr::from_str(&self.read(KUBELET_CONFIG)).expect("a YAML configuration");
        json_patch::merge(&mut config, patch);
        self.write(KUBELET_CONFIG, format!("{config:#}"));
    }

    /// The kubelet's own `/stats/summary`.
    pub fn stats_summary(&self) -> Value {
        self.lab.try_kubectl(&["get", "--raw", &format!("/api/v1/nodes/{}/proxy/stats/summary", self.name)]).json()
    }
}
