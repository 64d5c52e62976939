//! One kind's lists and watches, and whether they are keeping it current.
//!
//! A quiet cluster and a dead connection both send nothing. To tell them apart, each watch asks the server to end it
//! after a short time, and the next resumes where it stopped. An event or that end proves that the objects are current.
//! kube's own watcher reports neither the end nor its absence, so it is not used.

use std::{future::pending, pin::pin, time::Duration};

use futures::StreamExt;
use jiff::Timestamp;
use kube::{
    Api, Client, Resource,
    api::{WatchEvent, WatchParams},
    core::ApiResource,
};
use nodewise_model::{ApiProblem, Coverage, Kind, STATUS_SELECTOR};
use nodewise_tasks::{Backoff, TaskEvent};
use tokio::{
    task::consume_budget,
    time::{Instant, sleep, sleep_until, timeout},
};

use super::{
    discovery,
    pager::Pager,
    problem,
    raw::RawObject,
    table::{Listed, Table},
};
use crate::Engine;

const DISCOVERY_TIMEOUT: Duration = Duration::from_secs(10);
const WATCH_LENGTH: Duration = Duration::from_secs(20);
/// How late the start or the end of a watch may be.
const WATCH_MARGIN: Duration = Duration::from_secs(10);
/// A server that cannot serve a watch ends it sooner than this.
const MIN_WATCH_LENGTH: Duration = Duration::from_secs(1);
/// Objects are stale once nothing has proved them current for this long, even if a list is still under way.
const STALE_AFTER: Duration = Duration::from_secs(45);
const MIN_RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(15);
/// How often to look for a custom resource that is not installed.
const NOT_SERVED_RETRY: Duration = Duration::from_secs(300);

/// Keeps one kind current, for ever. After a panic the kind is marked as stale until it has been listed again.
pub(super) async fn supervise(engine: &Engine, client: &Client, kind: Kind) {
    let on_event = |event| {
        if event == TaskEvent::Crashed {
            Table { engine, kind }.mark_failed(&ApiProblem::WatchCrashed, Timestamp::now());
        }
    };
    let name = format!("watch-{}", kind.plural());
    nodewise_tasks::supervise(&name, || Feed::new(engine, client, kind).follow(), on_event).await;
}

pub(super) struct Feed<'a> {
    table: Table<'a>,
    client: &'a Client,
    /// Where a watch can resume. `None` when the kind must be listed first.
    position: Option<Position>,
    /// When the objects were last known to be current.
    current_at: Instant,
    /// Attempts that have failed since then.
    failures: u32,
    /// Whether the last failure was a watch's. A successful list then does not show that the kind will stay current.
    is_watch_failing: bool,
    /// Whether the last watch stayed open past its timeout without sending anything.
    was_silent: bool,
}

struct Position {
    api: Api<RawObject>,
    resource_version: String,
}

impl<'a> Feed<'a> {
    pub fn new(engine: &'a Engine, client: &'a Client, kind: Kind) -> Self {
        Self {
            table: Table { engine, kind },
            client,
            position: None,
            current_at: Instant::now(),
            failures: 0,
            is_watch_failing: false,
            was_silent: false,
        }
    }

    pub async fn list_once(mut self) {
        match self.list().await {
            Ok(Some(_)) => self.table.mark_current(Coverage::Whole),
            Ok(None) => self.table.mark_current(Coverage::NotServed),
            Err(failure) => self.table.mark_failed(&failure, self.current_time()),
        }
    }

    async fn follow(mut self) {
        let mut backoff = Backoff::new(MIN_RETRY_DELAY, MAX_RETRY_DELAY);
        loop {
            if let Err(failure) = self.advance().await {
                if self.failures == 0 {
                    backoff.reset();
                }
                self.note_failure(&failure);
                sleep(backoff.next_delay()).await;
            }
        }
    }

    /// Lists the kind if that is needed, and then watches it once.
    async fn advance(&mut self) -> Result<(), ApiProblem> {
        let (mut position, is_list_trusted) = match self.position.take() {
            Some(position) => (position, false),
            None => {
                let before = self.was_silent.then(|| self.objects());
                let Some(position) = self.list_or_go_stale().await? else {
                    self.table.mark_current(Coverage::NotServed);
                    self.failures = 0;
                    sleep(NOT_SERVED_RETRY).await;
                    self.confirm();
                    return Ok(());
                };
                // A watch that was silent while nothing changed did no harm. One that missed changes will miss more.
                let missed_changes =
                    before.is_some_and(|before| !self.objects().changed_since(&before, self.table.kind).is_empty());
                if missed_changes {
                    self.table.mark_failed(&ApiProblem::WatchSilent, self.current_time());
                } else if !self.is_watch_failing {
                    self.table.mark_current(Coverage::Whole);
                }
                self.current_at = Instant::now();
                (position, !missed_changes)
            }
        };
        let watched = self.watch(&mut position, is_list_trusted).await;
        self.position = Some(position);
        self.is_watch_failing = watched.is_err();
        self.was_silent = watched == Err(ApiProblem::WatchSilent);
        watched
    }

    /// One broken or expired watch is routine, as when an API server restarts, so only a second failure is reported.
    fn note_failure(&mut self, failure: &ApiProblem) {
        self.failures = self.failures.saturating_add(1);
        let is_reported = self.failures > 1 || failure.is_refusal() || !self.table.is_known();
        if is_reported {
            self.table.mark_failed(failure, self.current_time());
        }
        if is_reported || matches!(failure, ApiProblem::WatchExpired | ApiProblem::WatchSilent) {
            self.position = None;
        }
    }

    /// Records that the objects are current as of now.
    fn confirm(&mut self) {
        if self.failures > 0 {
            self.table.mark_current(Coverage::Whole);
        }
        (self.current_at, self.failures) = (Instant::now(), 0);
    }

    fn current_time(&self) -> Timestamp {
        Timestamp::now() - self.current_at.elapsed()
    }

    fn objects(&self) -> nodewise_model::Cluster {
        self.table.engine.edit(|world| world.cluster.clone())
    }

    async fn list_or_go_stale(&mut self) -> Result<Option<Position>, ApiProblem> {
        let (table, since, stale_at) = (self.table, self.current_time(), self.current_at + STALE_AFTER);
        // After a second failure the kind is marked already, and with a better reason.
        let is_unmarked = self.failures < 2 && table.is_known();
        let go_stale = async {
            sleep_until(stale_at).await;
            table.mark_failed(&ApiProblem::TimedOut, since);
            pending().await
        };
        tokio::select! {
            listed = self.list() => listed,
            never = go_stale, if is_unmarked => never,
        }
    }

    /// Lists from the first API version that serves the kind. `None` if none does.
    async fn list(&mut self) -> Result<Option<Position>, ApiProblem> {
        let kind = self.table.kind;
        let mut api_versions = vec![kind.api_version()];
        if kind.groups().any(|group| group == "cluster.x-k8s.io") {
            api_versions.extend(["cluster.x-k8s.io/v1beta1", "cluster.x-k8s.io/v1beta2"]);
            api_versions.dedup();
        }
        let resources = match kind {
            Kind::MachineTemplate => {
                Vec::from_iter(self.within(DISCOVERY_TIMEOUT, discovery::machine_templates(self.client)).await?)
            }
            _ => api_versions.iter().map(|version| discovery::resource(version, kind.name(), kind.plural())).collect(),
        };
        for resource in resources {
            match self.list_resource(resource).await {
                // Every cluster has the other kinds, so for them a 404 says nothing about their objects.
                Err(ApiProblem::NotFound) if kind.is_optional() => {}
                listed => return listed.map(Some),
            }
        }
        self.table.keep_only(&Listed::default());
        Ok(None)
    }

    async fn list_resource(&self, resource: ApiResource) -> Result<Position, ApiProblem> {
        let api = Api::<RawObject>::all_with(self.client.clone(), &resource);
        let mut pager = Pager::new(&api, self.table.kind, self.field_selector());
        let mut listed = Listed::default();
        loop {
            let page = match pager.next_page().await {
                Err(ApiProblem::Denied(_)) if self.is_not_installed(&resource).await => Err(ApiProblem::NotFound),
                page => page,
            }?;
            if page.is_first {
                listed = Listed::default();
            }
            for object in page.objects {
                self.table.put_listed(&object, &mut listed);
                // A page arrives whole, and converting it should not hold up the streams that share this thread.
                consume_budget().await;
            }
            if let Some(resource_version) = page.watch_from {
                self.table.keep_only(&listed);
                return Ok(Position { api, resource_version });
            }
        }
    }

    async fn is_not_installed(&self, resource: &ApiResource) -> bool {
        self.within(DISCOVERY_TIMEOUT, discovery::is_not_installed(self.client, resource)).await == Ok(true)
    }

    /// Watches until the server ends the watch. After a trusted list, the kind counts as current as soon as the watch
    /// has stayed open for [`MIN_WATCH_LENGTH`].
    async fn watch(&mut self, position: &mut Position, mut is_list_trusted: bool) -> Result<(), ApiProblem> {
        let Position { api, resource_version } = position;
        let request = WatchParams { field_selector: self.field_selector(), ..WatchParams::default() }
            .timeout(WATCH_LENGTH.as_secs() as u32);
        let from = resource_version.clone();
        let mut events = pin!(self.within(WATCH_MARGIN, api.watch(&request, &from)).await?);
        let started = Instant::now();
        loop {
            // Working through a backlog can take a watch past its end, which is not silence.
            let overdue_at = self.current_at.max(started + WATCH_LENGTH) + WATCH_MARGIN;
            let event = tokio::select! {
                biased;
                event = events.next() => event,
                () = sleep_until(started + MIN_WATCH_LENGTH), if is_list_trusted => {
                    is_list_trusted = false;
                    self.confirm();
                    continue;
                }
                () = sleep_until(overdue_at) => {
                    // It started well, so whether it counts as a failure again is for the next list to show.
                    self.failures = 0;
                    return Err(ApiProblem::WatchSilent);
                }
            };
            let reached = match event.transpose().map_err(|error| problem::of_error(&error, self.table.kind))? {
                Some(WatchEvent::Added(object) | WatchEvent::Modified(object)) => {
                    self.table.put(&object);
                    object.meta().resource_version.clone()
                }
                Some(WatchEvent::Deleted(object)) => {
                    self.table.remove(&object);
                    object.meta().resource_version.clone()
                }
                Some(WatchEvent::Bookmark(bookmark)) => Some(bookmark.metadata.resource_version),
                Some(WatchEvent::Error(status)) => return Err(problem::of_status(status.code, self.table.kind)),
                None if started.elapsed() < MIN_WATCH_LENGTH => {
                    return Err(ApiProblem::WatchEnded);
                }
                None => {
                    self.confirm();
                    return Ok(());
                }
            };
            if let Some(reached) = reached {
                *resource_version = reached;
            }
            self.confirm();
            consume_budget().await;
        }
    }

    async fn within<T>(&self, limit: Duration, call: impl Future<Output = kube::Result<T>>) -> Result<T, ApiProblem> {
        let reply = timeout(limit, call).await.map_err(|_| ApiProblem::TimedOut)?;
        reply.map_err(|error| problem::of_error(&error, self.table.kind))
    }

    fn field_selector(&self) -> Option<String> {
        (self.table.kind == Kind::ConfigMap).then(|| STATUS_SELECTOR.into())
    }
}

#[cfg(test)]
mod tests {
    use std::{
        convert::Infallible,
        sync::{Arc, Mutex},
    };

    use kube::client::Body;
    use nodewise_rules::World;

    use super::*;

    /// An API server with no nodes, whose watches stay open. `status` is given the seconds since the start.
    fn follow_nodes(status: fn(u64) -> u16) -> (Engine, Arc<Mutex<Vec<Instant>>>) {
        let (engine, requests, start) =
            (Engine::new(World::default()), Arc::new(Mutex::new(Vec::new())), Instant::now());
        let seen = Arc::clone(&requests);
        let server = tower::service_fn(move |request: http::Request<Body>| {
            seen.lock().unwrap().push(Instant::now());
            async move {
                if request.uri().query().is_some_and(|query| query.contains("watch=true")) {
                    sleep(Duration::from_secs(5)).await;
                }
                let code = status(start.elapsed().as_secs());
                let body = format!(r#"{{"code": {code}, "metadata": {{"resourceVersion": "1"}}, "items": []}}"#);
                Ok::<_, Infallible>(http::Response::builder().status(code).body(Body::from(body.into_bytes())).unwrap())
            }
        });
        let shared = engine.clone();
        tokio::spawn(async move { supervise(&shared, &Client::new(server, "default"), Kind::Node).await });
        (engine, requests)
    }

    fn coverage(engine: &Engine) -> Coverage {
        engine.edit(|world| world.cluster.coverage(Kind::Node).clone())
    }

    #[tokio::test(start_paused = true)]
    async fn failed_lists_back_off_to_the_cap() {
        let (engine, requests) = follow_nodes(|_| 403);
        sleep(Duration::from_secs(120)).await;
        assert_eq!(coverage(&engine), Coverage::Unavailable(ApiProblem::Denied(Kind::Node)));
        let delays: Vec<_> = requests.lock().unwrap().windows(2).map(|pair| pair[1] - pair[0]).collect();
        assert!((MIN_RETRY_DELAY..=MIN_RETRY_DELAY * 2).contains(&delays[0]), "{delays:?}");
        assert!(delays[4..].iter().all(|delay| (MAX_RETRY_DELAY / 2..=MAX_RETRY_DELAY).contains(delay)), "{delays:?}");
    }

    #[tokio::test(start_paused = true)]
    async fn a_feed_that_panics_marks_its_kind_and_lists_it_again() {
        let (engine, _) = follow_nodes(|seconds| if seconds == 0 { panic!("on purpose") } else { 200 });
        sleep(Duration::from_millis(100)).await;
        assert_eq!(coverage(&engine), Coverage::Unavailable(ApiProblem::WatchCrashed));
        sleep(Duration::from_secs(4)).await;
        assert_eq!(coverage(&engine), Coverage::Whole);
    }
}
