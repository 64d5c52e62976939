//! The node's shutdown records: this boot's note, and each revision of its shutdown.

use std::{
    io,
    sync::{Arc, Mutex, PoisonError, mpsc},
    time::Duration,
};

use jiff::Timestamp;
use nodewise_host::{
    HostRoot,
    shutdown::{KubeletShutdown, kubelet_state_path, read_kubelet_state},
};
use nodewise_host_rules::{Host, shutdown};
use nodewise_proto::{
    AgentTask,
    time::{from_proto, to_proto},
    v1::{KubeletShutdownState, ShutdownRecord},
};
use nodewise_tasks::{blocking, on_thread};
use tokio::{
    sync::{oneshot, watch},
    time::timeout,
};

use super::{
    after_boot::{self, next_run},
    spool::{Contents, Spool},
};
use crate::node::Node;

/// The longest that the disk and the aggregator may delay the witness's exit, and so the shutdown.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(500);

/// Held by the thread that writes the spool. That of a crashed witness may still be writing when the next one starts.
pub type SpoolLock = Arc<Mutex<()>>;

pub struct Records {
    node: Arc<Node>,
    contents: Contents,
    /// The last revision of this boot's record, or where this run's revisions begin.
    revision: u64,
    to_spool: mpsc::Sender<ShutdownRecord>,
    /// The last revision that the spool has dealt with.
    spooled: watch::Receiver<u64>,
}

impl Records {
    /// Reads the spool, completes the previous boot's record if that is still to do, and offers all records to the link.
    ///
    /// The spool is written on a thread of its own, so that a slow disk delays neither the stream nor the times that
    /// are taken. The returned future ends when that thread does.
    pub async fn open(node: Arc<Node>, lock: SpoolLock) -> (Self, impl Future<Output = ()>) {
        let (to_spool, queue) = mpsc::channel();
        let (done, spooled) = watch::channel(0);
        let (opened, contents) = oneshot::channel();
        let shared = Arc::clone(&node);
        let writer = on_thread("spool", move || {
            let _only_writer = lock.lock().unwrap_or_else(PoisonError::into_inner);
            let (spool, contents) = open_spool(&shared);
            if opened.send(contents).is_ok() {
                write_queued(spool, &queue, &done);
            }
        });
        let Ok(mut contents) = contents.await else {
            writer.await;
            unreachable!("the thread sends the contents unless it panics, and awaiting it passes its panic on");
        };
        // After a restart of the witness, the link may hold revisions that never reached the spool.
        let known = node.records.borrow().clone();
        for record in known {
            if contents.records.iter().all(|other| other.boot_id != record.boot_id || other.revision < record.revision)
            {
                contents.put(record);
            }
        }
        let revision = next_run(contents.records.iter().find(|record| record.boot_id == node.boot_id));
        node.records.send_replace(contents.records.clone());
        (Self { node, contents, revision, to_spool, spooled }, writer)
    }

    /// Notes that the node is up, with what is needed to tell afterwards how it went down.
    pub async fn note_boot(&mut self) {
        self.store(self.blank_record().await);
    }

    /// As [`Records::note_boot`], unless nothing but pods has changed.
    pub async fn note_boot_if_changed(&mut self) {
        let without_pods = |note: &ShutdownRecord| {
            (note.kubelet.clone(), note.plan.as_ref().map(|plan| (plan.configured, plan.armed, plan.caveats.clone())))
        };
        let note = self.blank_record().await;
        if self.contents.note.as_ref().map(without_pods) != Some(without_pods(&note)) {
            self.store(note);
        }
    }

    /// The record of the shutdown that is beginning. One that an earlier run of the witness began is continued.
    pub async fn begin(&self) -> ShutdownRecord {
        match self.under_way() {
            Some(record) => record.clone(),
            None => self.blank_record().await,
        }
    }

    /// Ends the record of a shutdown that is no longer on, if there is one.
    pub async fn cancel_shutdown(&mut self) {
        let Some(record) = self.under_way().cloned() else { return };
        tracing::info!("the shutdown was called off");
        self.publish(&ShutdownRecord { cancelled: true, ..record });
        // What the kubelet wrote about this shutdown must not be taken for the next.
        self.contents.note.iter_mut().for_each(|note| note.kubelet = None);
        self.note_boot().await;
    }

    fn under_way(&self) -> Option<&ShutdownRecord> {
        self.contents.records.iter().find(|record| record.boot_id == self.node.boot_id && after_boot::is_open(record))
    }

    /// Streams and spools a new revision.
    pub fn publish(&mut self, record: &ShutdownRecord) {
        self.revision += 1;
        self.store(ShutdownRecord { revision: self.revision, ..record.clone() });
        self.node.records.send_replace(self.contents.records.clone());
    }

    /// Waits briefly for the last revision to be spooled and stored. A node that never boots again has no other chance.
    pub async fn flush(&mut self) {
        let mut acknowledged = self.node.acknowledged.subscribe();
        let (boot_id, last) = (&self.node.boot_id, self.revision);
        let stored = async {
            let _ = self.spooled.wait_for(|spooled| *spooled >= last).await;
            let _ = acknowledged.wait_for(|all| all.get(boot_id).is_some_and(|stored| *stored >= last)).await;
        };
        let _ = timeout(FLUSH_TIMEOUT, stored).await;
    }

    fn store(&mut self, record: ShutdownRecord) {
        self.contents.put(record.clone());
        if !self.node.boot_id.is_empty() {
            let _ = self.to_spool.send(record);
        }
    }

    /// Until a scan has found the kubelet, what an earlier run noted in this boot is kept.
    async fn blank_record(&self) -> ShutdownRecord {
        let (node, note) = (&self.node, self.contents.note.as_ref());
        let kubelet = self.kubelet_state().await;
        let observation = node.observation.borrow();
        let (context, now) = (node.context.borrow(), Timestamp::now());
        let plan = Host::new(&node.name, &observation, context.as_deref(), now).map(|host| shutdown::plan(&host));
        ShutdownRecord {
            node: node.name.clone(),
            boot_id: node.boot_id.clone(),
            start_time: Some(to_proto(now)),
            plan: plan.or_else(|| note?.plan.clone()),
            kubelet: Some(kubelet),
            ..ShutdownRecord::default()
        }
    }

    /// Where the kubelet's state file is, and which shutdown it told of before this boot's. It is read once a boot.
    async fn kubelet_state(&self) -> KubeletShutdownState {
        let (path, is_kubelet_known) = {
            let kubelet = &self.node.observation.borrow().kubelet;
            (kubelet_state_path(kubelet.as_ref()).unwrap_or_default(), kubelet.is_some())
        };
        let noted = self.contents.note.as_ref().and_then(|note| note.kubelet.as_ref());
        if let Some(noted) = noted.filter(|noted| noted.path == path || !is_kubelet_known) {
            return noted.clone();
        }
        let root = self.node.root.clone();
        let read = blocking(move || {
            let earlier_start_time = read_kubelet_state(&root, &path).ok().flatten().map(|it| to_proto(it.start_time));
            KubeletShutdownState { earlier_start_time, path, ..KubeletShutdownState::default() }
        });
        self.node.health.report_if_stuck(AgentTask::Witness, read).await
    }
}

fn open_spool(node: &Node) -> (Spool, Contents) {
    let mut spool = Spool::open(&node.state_dir, &node.boot_id);
    if let Some(problem) = spool.problem() {
        tracing::warn!(folder = %node.state_dir.display(), "{problem}");
        node.observation.send_modify(|observation| observation.spool_problem = problem);
    }
    let mut contents = spool.contents().clone();
    for record in after_boot::records(node, &mut contents) {
        contents.put(record.clone());
        save(&mut spool, record);
    }
    (spool, contents)
}

/// The shutdown in the kubelet's state file, unless it is the one that was there before. No clock is compared.
pub fn new_kubelet_shutdown(root: &HostRoot, kubelet: &KubeletShutdownState) -> io::Result<Option<KubeletShutdown>> {
    if kubelet.path.is_empty() {
        return Ok(None);
    }
    let its = read_kubelet_state(root, &kubelet.path)?;
    Ok(its.filter(|its| Some(its.start_time) != from_proto(kubelet.earlier_start_time)))
}

fn write_queued(mut spool: Spool, queue: &mpsc::Receiver<ShutdownRecord>, done: &watch::Sender<u64>) {
    while let Ok(first) = queue.recv() {
        let mut latest = Contents::default();
        [first].into_iter().chain(queue.try_iter()).for_each(|record| latest.put(record));
        for record in latest.note.into_iter().chain(latest.records) {
            let revision = record.revision;
            save(&mut spool, record);
            done.send_modify(|done| *done = revision.max(*done));
        }
    }
}

fn save(spool: &mut Spool, record: ShutdownRecord) {
    if let Err(error) = spool.save(record) {
        tracing::warn!(%error, "the shutdown spool cannot be written, so a shutdown would only be streamed: check --state-dir");
    }
}
