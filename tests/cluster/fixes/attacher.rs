//! Stands in for external-attacher, which the lab does not have. It writes what that sidecar writes, and attaches nothing.

use std::{
    collections::BTreeSet,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use jiff::Timestamp;
use nodewise_tests::{Lab, items, text};
use serde_json::{Value, json};

pub const REFUSAL: &str = "rpc error: code = NotFound desc = the disk does not exist";
const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Attacher {
    /// The PersistentVolumes that it can neither attach nor detach.
    refused: Mutex<BTreeSet<String>>,
    is_stopped: AtomicBool,
}

/// Stops the attacher even if the test panics, since its thread would otherwise be awaited for ever.
struct StopOnDrop<'a>(&'a Attacher);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.is_stopped.store(true, Ordering::Relaxed);
    }
}

impl Attacher {
    /// Serves every VolumeAttachment for as long as `test` runs.
    pub fn during(lab: &Lab, test: impl FnOnce(&Self)) {
        let attacher = Self::default();
        thread::scope(|scope| {
            scope.spawn(|| {
                while !attacher.is_stopped.load(Ordering::Relaxed) {
                    items(&lab.get(&["volumeattachments"])["items"]).iter().for_each(|one| attacher.serve(lab, one));
                    thread::sleep(POLL_INTERVAL);
                }
            });
            let _stop = StopOnDrop(&attacher);
            test(&attacher);
        });
    }

    pub fn refuse(&self, volume: &str) {
        self.refused.lock().unwrap().insert(volume.into());
    }

    pub fn accept(&self, volume: &str) {
        self.refused.lock().unwrap().remove(volume);
    }

    fn serve(&self, lab: &Lab, attachment: &Value) {
        let (metadata, status) = (&attachment["metadata"], &attachment["status"]);
        // The object may go at any moment, and the next poll sees whatever is left to do.
        let patch = |more: &[&str], body: Value| {
            let words = ["patch", "volumeattachment", text(&metadata["name"]), "--type=merge", "-p", &body.to_string()];
            lab.try_kubectl(&[&words, more].concat());
        };
        let set_status = |status: Value| patch(&["--subresource=status"], json!({"status": status}));
        let is_refused =
            self.refused.lock().unwrap().contains(text(&attachment["spec"]["source"]["persistentVolumeName"]));
        let error = json!({"message": REFUSAL, "time": format!("{:.0}", Timestamp::now())});
        let is_detaching = !metadata["deletionTimestamp"].is_null();
        if !is_detaching && metadata["finalizers"].is_null() {
            patch(&[], json!({"metadata": {"finalizers": ["external-attacher/lab"]}}));
        }
        match (is_detaching, is_refused) {
            (true, true) if status["detachError"].is_null() => set_status(json!({"detachError": error})),
            (true, false) => patch(&[], json!({"metadata": {"finalizers": null}})),
            (false, _) if status["attached"] == true => {}
            (false, true) if status["attachError"].is_null() => set_status(json!({"attachError": error})),
            (false, false) => set_status(json!({"attached": true, "attachError": null})),
            _ => {}
        }
    }
}
