//! The kubelet among a node's processes.

use super::{
    embedded,
    flags::{self, Flags},
};
use crate::{
    HostRoot,
    proc::{self, Status},
};

/// A program that is a kubelet, or has one inside.
#[derive(Clone, Copy, Debug)]
enum Program {
    Kubelet,
    K3s,
    Kubelite,
}

impl Program {
    fn named(name: &str) -> Option<Self> {
        match name {
            "kubelet" => Some(Self::Kubelet),
            "k3s" | "k3s-agent" | "k3s-server" => Some(Self::K3s),
            "kubelite" => Some(Self::Kubelite),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(super) struct Process {
    pub pid: u32,
    program: Program,
    words: Vec<String>,
    is_root: bool,
}

impl Process {
    /// The flags of the kubelet that this process is or holds.
    pub fn flags(&self, root: &HostRoot) -> Flags {
        let own = Flags::parse(&self.words);
        match self.program {
            Program::Kubelet => own,
            Program::K3s => embedded::k3s(root, own),
            Program::Kubelite => embedded::microk8s(root, &own),
        }
    }

    /// Whether the kubelet runs inside another program, so that its flags are known only from that program's files.
    pub fn is_embedded(&self) -> bool {
        !matches!(self.program, Program::Kubelet)
    }

    /// The unit that k3s's installer makes for a process with this subcommand. `None` for another program.
    pub fn k3s_service(&self) -> Option<&'static str> {
        let is_agent = self.words.get(1).is_some_and(|subcommand| subcommand == "agent");
        matches!(self.program, Program::K3s).then_some(if is_agent { "k3s-agent" } else { "k3s" })
    }
}

/// Finds the node's kubelet. Any user can give a process that name, so a process of root is preferred.
pub(super) fn find(root: &HostRoot) -> Option<Process> {
    let kubelets = proc::pids(root).ok()?.into_iter().filter_map(|pid| read(root, pid));
    kubelets.min_by_key(|process| (!process.is_root, process.pid))
}

pub(super) fn read(root: &HostRoot, pid: u32) -> Option<Process> {
    // Reading `cmdline` waits for a process that is stuck on a hung mount, so the name rules most processes out first.
    let program = match proc::program_name(root, pid) {
        Some(name) => Program::named(&name)?,
        None => Program::named(command_line(root, pid)?.first()?.rsplit('/').next()?)?,
    };
    let words = command_line(root, pid)?;
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let serves = match program {
        Program::K3s => has(&["server", "agent"]),
        Program::Kubelet | Program::Kubelite => !has(&["--version", "--help", "-h"]),
    };
    let status = Status::of_process(root, pid).unwrap_or_default();
    let values = |name| status.field(name).unwrap_or_default().split_whitespace();
    // A kubelet in a PID namespace of its own belongs to a cluster inside a container, such as kind.
    let is_nested = values("NSpid").count() > 1;
    let is_root = values("Uid").next().is_none_or(|user| user == "0");
    (serves && !is_nested).then_some(Process { pid, program, words, is_root })
}

/// `None` for a process that has exited.
fn command_line(root: &HostRoot, pid: u32) -> Option<Vec<String>> {
    let words = match proc::command_line(root, pid)? {
        // k3s rewrites its command line as one word, and a copy may have been made with `ps`.
        line if line.len() == 1 => flags::words(&line[0]),
        words => words,
    };
    (!words.is_empty()).then_some(words)
}
