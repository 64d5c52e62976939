//! The agent, on a copied host tree of its own.

use std::{
    fs,
    net::SocketAddr,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use nodewise_proto::v1::NodeContext;
use prost::Message;
use tempfile::TempDir;

use super::{Aggregator, Process};
use crate::{Claims, FakeApi, binary};

const KUBELET_CONFIG: &str = "\
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
staticPodPath: /etc/kubernetes/manifests
";

/// Its folder holds `host/`, `state/`, `token` and `ca.crt`.
pub struct Agent {
    /// `None` until it is started.
    process: Option<Process>,
    folder: TempDir,
    node: String,
    url: String,
}

impl Agent {
    /// An agent with its node's token and the published CA, which reports to this address.
    pub fn start(api: &FakeApi, aggregator: SocketAddr, node: &str) -> Self {
        let mut agent = Self::prepare(&format!("https://{aggregator}"), node);
        agent.write("token", api.issue(Claims::of_agent(node)));
        agent.write("ca.crt", Aggregator::published_authority(api));
        agent.restart();
        agent
    }

    /// Only a host with a kubelet's files: no token, no CA and no process yet.
    pub fn prepare(url: &str, node: &str) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        // Started by root, the agent becomes another user.
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).expect("the folder is ours");
        let agent = Self { process: None, folder, node: node.into(), url: url.into() };
        agent.write("host/var/lib/kubelet/config.yaml", KUBELET_CONFIG);
        agent.write("host/proc/sys/kernel/random/boot_id", format!("boot-of-{node}\n"));
        for folder in ["host/etc/kubernetes/manifests", "host/var/lib/kubelet/pods"] {
            fs::create_dir_all(agent.path(folder)).expect("room for the host");
        }
        agent
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(binary("nodewise-agent"));
        command.env_clear().args(["run", "--node", &self.node, "--aggregator", &self.url]);
        let paths = [
            ("--host-root", "host"),
            ("--state-dir", "state"),
            ("--token-file", "token"),
            ("--certificate-authority", "ca.crt"),
        ];
        for (flag, path) in paths {
            command.arg(flag).arg(self.path(path));
        }
        command
    }

    /// Kills it if it runs, and starts it.
    pub fn restart(&mut self) {
        self.process = None;
        self.process = Some(Process::spawn(&mut self.command()));
    }

    pub fn process(&mut self) -> &mut Process {
        self.process.as_mut().expect("the agent was started")
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(path)
    }

    /// Replaces a file in one step, as the kubelet does with a token.
    #[track_caller]
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let (draft, file) = (self.path("draft"), self.path(path));
        let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
        let written = folder.and_then(|()| fs::write(&draft, contents)).and_then(|()| fs::rename(draft, file));
        written.unwrap_or_else(|error| panic!("cannot write {path}: {error}"));
    }

    /// The names in the pod list that it has saved.
    pub fn saved_pods(&self) -> Option<Vec<String>> {
        let saved = fs::read(self.path("state/context.v1.pb")).ok()?;
        let context = NodeContext::decode(saved.as_slice()).expect("the saved context is whole");
        Some(context.pods.into_iter().map(|pod| pod.name).collect())
    }
}
