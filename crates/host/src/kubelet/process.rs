//! The kubelet among a node's processes.

use nodewise_proto::time::ProtoTime;

use super::{
    MOST_FILE_BYTES, embedded,
    flags::{self, Flags},
};
use crate::HostRoot;

/// The unit of times in `/proc/PID/stat`, which is the same on every architecture that Kubernetes runs on.
const TICKS_PER_SECOND: i64 = 100;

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
}

/// The node's own kubelet. Any user can give a process that name, so one of root's comes first.
pub(super) fn find(root: &HostRoot) -> Option<Process> {
    let pids = root.list("/proc").ok()?.into_iter().filter_map(|name| name.to_str()?.parse().ok());
    pids.filter_map(|pid| read(root, pid)).min_by_key(|process| (!process.is_root, process.pid))
}

fn read(root: &HostRoot, pid: u32) -> Option<Process> {
    // Reading `cmdline` waits for a process that is stuck on a hung mount. Reading `comm` does not.
    let program = match file(root, pid, "comm") {
        Some(name) => Program::named(name.trim())?,
        None => Program::named(command_line(root, pid)?.first()?.rsplit('/').next()?)?,
    };
    let words = command_line(root, pid)?;
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let serves = match program {
        Program::K3s => has(&["server", "agent"]),
        Program::Kubelet | Program::Kubelite => !has(&["--version", "--help", "-h"]),
    };
    let status = file(root, pid, "status").unwrap_or_default();
    let values = |key| status.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default().split_whitespace();
    // One with a PID namespace of its own belongs to a cluster inside a container, such as kind.
    let is_nested = values("NSpid:").count() > 1;
    let is_root = values("Uid:").next().is_none_or(|user| user == "0");
    (serves && !is_nested).then_some(Process { pid, program, words, is_root })
}

/// `None` for a process that has exited.
fn command_line(root: &HostRoot, pid: u32) -> Option<Vec<String>> {
    let line = file(root, pid, "cmdline")?;
    let line = line.trim_end_matches(['\0', '\n', ' ']);
    // k3s rewrites its command line as one word, and a copy may have been made with `ps`.
    let words = if line.contains('\0') { line.split('\0').map(String::from).collect() } else { flags::words(line) };
    (!words.is_empty()).then_some(words)
}

/// To the second. `None` once the process has exited, and in a copy, whose times mean nothing.
pub(super) fn start_time(root: &HostRoot, pid: u32) -> Option<ProtoTime> {
    let stat = file(root, pid, "stat").filter(|_| root.is_live())?;
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| *state != "Z")?;
    let ticks: i64 = fields.nth(18)?.parse().ok()?;
    let system = root.read_text("/proc/stat", MOST_FILE_BYTES).ok()?;
    let boot: i64 = system.lines().find_map(|line| line.strip_prefix("btime "))?.parse().ok()?;
    Some(ProtoTime { seconds: boot + ticks / TICKS_PER_SECOND, nanos: 0 })
}

fn file(root: &HostRoot, pid: u32, name: &str) -> Option<String> {
    root.read_text(format!("/proc/{pid}/{name}"), MOST_FILE_BYTES).ok()
}
