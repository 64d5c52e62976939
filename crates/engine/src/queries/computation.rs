//! Runs an answer off the runtime's threads, for only as long as somebody waits for it.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use nodewise_model::cancellation::Cancellation;
use nodewise_tasks::blocking;
use tokio::runtime::Handle;
use tonic::Status;

use super::{QueryClass, Turn};
use crate::engine::at_low_priority;

struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Dropping the future cancels the work. The turn lasts until the work has really stopped and freed what it held.
pub(super) async fn compute<T: Send + 'static>(
    turn: Option<Turn>,
    work: impl FnOnce() -> Result<T, Status> + Send + 'static,
) -> Result<T, Status> {
    let (cancellation, runtime) = (Cancellation::default(), Handle::current());
    let _cancel_on_drop = CancelOnDrop(cancellation.clone());
    let run = move || {
        let _context = runtime.enter();
        cancellation.run(work).unwrap_or_else(|| Err(Status::cancelled("the caller has left")))
    };
    isolated(blocking(move || match turn.as_ref().map(Turn::class) {
        // Agents and cheaper queries then never wait for a core behind these.
        Some(QueryClass::Simulation | QueryClass::Snapshot) => at_low_priority(run),
        _ => run(),
    }))
    .await
}

/// Turns a panic into the failure of this one call. The panic's message is left out, since it can quote the cluster.
pub(super) async fn isolated<T>(call: impl Future<Output = Result<T, Status>>) -> Result<T, Status> {
    let failed = |_| Status::internal("the query failed, which is a bug in nodewise: please report it, with the log");
    AssertUnwindSafe(call).catch_unwind().await.map_err(failed)?
}
