//! Paced and counted writes to the API server.

use std::time::Duration;

use nodewise_engine::Engine;
use tokio::time::{sleep, timeout};

use crate::{api_problem, metrics::Metrics};

const WRITE_INTERVAL: Duration = Duration::from_millis(200);
pub const RETRY_DELAY: Duration = Duration::from_secs(5);
const WRITE_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Publisher {
    /// It must not retry, so that each write is one request.
    pub client: kube::Client,
    pub engine: Engine,
    pub metrics: Metrics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Written,
    /// The node or the namespace has gone, or is going.
    Skipped,
    /// The API server will not take it, as under RBAC, a quota or an admission policy.
    Refused,
    /// The API server is busy or away. The write may have been made all the same.
    Unanswered,
}

/// Makes one kind of write, one after another.
pub struct Writer<'a> {
    metrics: &'a Metrics,
    kind: &'static str,
    /// As RBAC has it.
    action: &'static str,
    /// The namespace or node of the last write, if that was refused.
    last_refused: Option<String>,
}

impl Publisher {
    pub fn writer(&self, kind: &'static str, action: &'static str) -> Writer<'_> {
        Writer { metrics: &self.metrics, kind, action, last_refused: None }
    }
}

impl Writer<'_> {
    /// Makes one write about a namespace or a node, counts it, and waits until the next is allowed.
    pub async fn write<T>(&mut self, about: &str, request: impl Future<Output = kube::Result<T>>) -> Outcome {
        let (outcome, problem) = match timeout(WRITE_TIMEOUT, request).await.map(Result::err) {
            Ok(None) => (Outcome::Written, String::new()),
            Ok(Some(error)) => (Outcome::of(&error), api_problem::describe(self.action, error)),
            Err(_) => (Outcome::Unanswered, "the API server does not answer".into()),
        };
        let label = match outcome {
            Outcome::Written => "written",
            Outcome::Skipped => "skipped",
            Outcome::Refused | Outcome::Unanswered => {
                tracing::warn!(kind = self.kind, about, problem, "cannot publish");
                "failed"
            }
        };
        self.metrics.published(self.kind, label);
        // One namespace's quota or policy must not hold up the others. Refusals in several have a wider cause.
        let earlier = std::mem::replace(&mut self.last_refused, (outcome == Outcome::Refused).then(|| about.into()));
        let is_refused_widely = outcome == Outcome::Refused && earlier.is_some_and(|earlier| earlier != about);
        sleep(if is_refused_widely || outcome == Outcome::Unanswered { RETRY_DELAY } else { WRITE_INTERVAL }).await;
        outcome
    }
}

impl Outcome {
    fn of(error: &kube::Error) -> Self {
        let kube::Error::Api(status) = error else { return Self::Unanswered };
        match status.code {
            // An earlier attempt has made it, and its answer was lost.
            409 if status.reason == "AlreadyExists" => Self::Written,
            404 => Self::Skipped,
            403 if api_problem::is_namespace_terminating(status) => Self::Skipped,
            401 | 408 | 429 | 500.. => Self::Unanswered,
            _ => Self::Refused,
        }
    }
}

#[cfg(test)]
mod tests {
    use kube::core::Status;
    use tokio::time::Instant;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn only_an_outage_or_refusals_in_several_places_slow_the_writes_down() {
        let metrics = Metrics::default();
        let mut writer = Writer { metrics: &metrics, kind: "event", action: "create events", last_refused: None };
        for (about, code, pause) in [
            ("a", 403, WRITE_INTERVAL),
            ("a", 403, WRITE_INTERVAL),
            ("b", 403, RETRY_DELAY),
            ("c", 404, WRITE_INTERVAL),
            ("d", 422, WRITE_INTERVAL),
            ("d", 429, RETRY_DELAY),
        ] {
            let (start, error) = (Instant::now(), kube::Error::Api(Status::failure("", "").with_code(code).boxed()));
            writer.write::<()>(about, async { Err(error) }).await;
            assert_eq!(start.elapsed(), pause, "{code} in {about}");
        }
    }
}
