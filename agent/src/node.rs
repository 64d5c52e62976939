//! What the agent's tasks share. Each value has one writer, and the others watch it.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use nodewise_host::HostRoot;
use nodewise_proto::{
    AgentTask,
    v1::{NodeContext, Observation, ShutdownRecord},
};
use prost::Message;
use tokio::sync::watch;

use crate::health::Health;

/// The version in the name is that of the format.
const CONTEXT_FILE: &str = "context.v1.pb";

#[derive(Debug)]
pub struct Node {
    pub name: String,
    pub root: HostRoot,
    /// Empty if the host root is a copy that lacks the boot ID.
    pub boot_id: String,
    /// The only folder that the agent writes.
    pub state_dir: PathBuf,
    /// The node's pods and what else the cluster says about it. It comes from disk until the aggregator sends one.
    pub context: watch::Sender<Option<Arc<NodeContext>>>,
    /// Each scan writes its own part, and only when that has changed.
    pub observation: watch::Sender<Observation>,
    /// True from `PrepareForShutdown` on. Scans then stop, so that they hold no volume.
    pub shutting_down: watch::Sender<bool>,
    /// The last few shutdown records, oldest first. The link sends each new revision, and all after it connects.
    pub records: watch::Sender<Vec<ShutdownRecord>>,
    /// The newest revision that the aggregator has stored, by boot ID.
    pub acknowledged: watch::Sender<BTreeMap<String, u64>>,
    pub health: Health,
}

impl Node {
    pub fn new(name: String, root: HostRoot, state_dir: PathBuf) -> Self {
        Self {
            name,
            boot_id: boot_id(&root),
            context: watch::Sender::new(saved_context(&state_dir).map(Arc::new)),
            observation: watch::Sender::new(Observation {
                live: root.is_live(),
                system: nodewise_host::system::read(&root),
                ..Observation::default()
            }),
            shutting_down: watch::Sender::default(),
            records: watch::Sender::default(),
            acknowledged: watch::Sender::default(),
            health: Health::default(),
            root,
            state_dir,
        }
    }

    /// Lets a task write its part of the observation. `edit` returns whether anything changed, and so does this.
    pub fn publish(&self, task: AgentTask, edit: impl FnOnce(&mut Observation) -> bool) -> bool {
        let has_changed = self.observation.send_if_modified(edit);
        self.health.mark_current(task);
        has_changed
    }

    /// Replaces the saved context in one step, so that a power cut leaves the old one or the new.
    pub fn save_context(&self) -> io::Result<()> {
        let Some(context) = self.context.borrow().clone() else { return Ok(()) };
        let path = self.state_dir.join(CONTEXT_FILE);
        let draft = path.with_extension("draft");
        let mut file = File::create(&draft)?;
        file.write_all(&context.encode_to_vec())?;
        file.sync_all()?;
        fs::rename(draft, path)
    }
}

#[cfg(test)]
impl Node {
    /// A node whose copied tree has only a boot ID, with its state folder inside.
    pub fn on_empty_tree() -> (tempfile::TempDir, Arc<Self>) {
        let tree = tempfile::tempdir().unwrap();
        fs::create_dir_all(tree.path().join("proc/sys/kernel/random")).unwrap();
        fs::write(tree.path().join("proc/sys/kernel/random/boot_id"), "boot").unwrap();
        let node = Self::new("node".into(), HostRoot::new(tree.path()), tree.path().into());
        (tree, Arc::new(node))
    }
}

/// The node's boot ID. A pod's own /proc can show another.
pub fn boot_id(root: &HostRoot) -> String {
    root.read_text("/proc/sys/kernel/random/boot_id", 64).unwrap_or_default().trim().into()
}

/// The last context that the aggregator sent, so that a shutdown is understood with the API gone.
pub fn saved_context(state_dir: &Path) -> Option<NodeContext> {
    NodeContext::decode(fs::read(state_dir.join(CONTEXT_FILE)).ok()?.as_slice()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// These bytes are never written again: every later release must read them.
    #[test]
    fn a_context_of_format_1_opens() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("context.v1.pb"), b"\x0a\x01a\x1a\x10\x0a\x01u\x12\x04shop\x1a\x03web\x38\x2d")
            .unwrap();
        let context = saved_context(folder.path()).unwrap();
        let pod = &context.pods[0];
        assert_eq!(
            (&*context.node, &*pod.uid, &*pod.namespace, &*pod.name, pod.grace_seconds),
            ("a", "u", "shop", "web", 45)
        );
    }
}
