//! One kind's lists and watches, and whether they are keeping it current.
//!
//! A quiet cluster and a dead connection both send nothing. To tell them apart, each watch asks the server to end it
//! after a short time, and the next resumes where it stopped. An event or that end proves that the objects are current.
//! kube's own watcher reports neither the end nor its absence, so it is not used.
//!
//! A list of a large kind is the costliest call there is, and a watch fails mostly when the server is overloaded. So a
//! failed watch is resumed, and the kind is listed again only when its resource version is of no more use.

#[cfg(test)]
mod tests;

use std::{future::pending, pin::pin, time::Duration};

use futures::StreamExt;
use jiff::Timestamp;
use kube::{
    Api, Client, Resource,
    api::{GetParams, ListParams, WatchEvent, WatchParams},
    core::{ApiResource, Request},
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
/// After this many watches have broken at one resource version, the change that follows it is taken to be the cause.
const MAX_BROKEN_WATCHES: u32 = 8;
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
    /// Watches from this version that started and then broke, unless the server said that it was busy.
    broken_watches: u32,
    /// Whether the last watch failed before it had been open for [`MIN_WATCH_LENGTH`].
    has_failed_to_start: bool,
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
        let is_resumed_after_failure = self.position.is_some() && self.is_watch_failing;
        let (mut position, is_start_proof) = match self.position.take() {
            Some(position @ Position { has_failed_to_start, .. }) => (position, has_failed_to_start),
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
        let checked = if is_resumed_after_failure { self.check_version(&position).await } else { Ok(()) };
        let watched = match checked {
            Ok(()) => self.watch(&mut position, is_start_proof).await,
            failed => failed,
        };
        let must_list = match &watched {
            Ok(()) => false,
            Err(ApiProblem::WatchExpired | ApiProblem::WatchSilent) => true,
            // Only a list finds out whether a custom resource has been removed, or has moved to another version.
            Err(ApiProblem::NotFound | ApiProblem::Denied(_)) if self.table.kind.is_optional() => true,
            Err(_) => position.broken_watches >= MAX_BROKEN_WATCHES,
        };
        self.position = Some(position).filter(|_| !must_list);
        self.is_watch_failing = watched.is_err();
        self.was_silent = watched == Err(ApiProblem::WatchSilent);
        watched
    }

    /// One broken or expired watch is routine, as when an API server restarts, so only a second failure is reported.
    fn note_failure(&mut self, failure: &ApiProblem) {
        self.failures = self.failures.saturating_add(1);
        if self.failures > 1 || failure.is_refusal() || !self.table.is_known() {
            self.table.mark_failed(failure, self.current_time());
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
                return Ok(Position { api, resource_version, broken_watches: 0, has_failed_to_start: false });
            }
        }
    }

    async fn is_not_installed(&self, resource: &ApiResource) -> bool {
        self.within(DISCOVERY_TIMEOUT, discovery::is_not_installed(self.client, resource)).await == Ok(true)
    }

    /// After a restore of etcd the server is behind the position. It would accept a watch from there and send nothing,
    /// but it refuses to get an object at that version, even one that does not exist.
    async fn check_version(&self, position: &Position) -> Result<(), ApiProblem> {
        let mut url = position.api.resource_url().to_owned();
        if self.table.kind.is_namespaced() {
            url.insert_str(url.rfind('/').unwrap_or(0), "/namespaces/default");
        }
        let request = Request::new(url).get("nodewise-version-check", &GetParams::at(&position.resource_version));
        let get = async {
            match self.client.request_text(request.map_err(kube::Error::BuildRequest)?).await {
                // Whether the kind is served and allowed is for the watch to show.
                Err(kube::Error::Api(status)) if matches!(status.code, 401..=405) => Ok(()),
                reply => reply.map(drop),
            }
        };
        match self.within(WATCH_MARGIN, get).await {
            Err(ApiProblem::WatchExpired) => {}
            reply => return reply,
        }
        // The cache of a quiet kind can be behind too. A list of one object gives etcd's own version.
        let one = self.within(WATCH_MARGIN, position.api.list(&ListParams::default().limit(1))).await?;
        let current = one.metadata.resource_version.unwrap_or_default();
        match (current.parse::<u64>(), position.resource_version.parse::<u64>()) {
            (Ok(current), Ok(reached)) if current >= reached => Ok(()),
            _ => Err(ApiProblem::WatchExpired),
        }
    }

    /// Watches until the server ends the watch. If `is_start_proof`, the kind counts as current as soon as the watch
    /// has stayed open for [`MIN_WATCH_LENGTH`].
    async fn watch(&mut self, position: &mut Position, mut is_start_proof: bool) -> Result<(), ApiProblem> {
        let Position { api, resource_version, broken_watches, has_failed_to_start } = position;
        *has_failed_to_start = true;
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
                () = sleep_until(started + MIN_WATCH_LENGTH), if is_start_proof => {
                    is_start_proof = false;
                    self.confirm();
                    continue;
                }
                () = sleep_until(overdue_at) => {
                    // It started well, so whether it counts as a failure again is for the next list to show.
                    self.failures = 0;
                    return Err(ApiProblem::WatchSilent);
                }
            };
            *has_failed_to_start = started.elapsed() < MIN_WATCH_LENGTH;
            let Some(event) = event else {
                if *has_failed_to_start {
                    return Err(ApiProblem::WatchEnded);
                }
                *broken_watches = 0;
                self.confirm();
                return Ok(());
            };
            let mut broken_by = |error: kube::Error| {
                *broken_watches += u32::from(!problem::is_throttled(&error));
                problem::of_error(&error, self.table.kind)
            };
            let reached = match event.map_err(&mut broken_by)? {
                WatchEvent::Added(object) | WatchEvent::Modified(object) => {
                    self.table.put(&object);
                    object.meta().resource_version.clone()
                }
                WatchEvent::Deleted(object) => {
                    self.table.remove(&object);
                    object.meta().resource_version.clone()
                }
                WatchEvent::Bookmark(bookmark) => Some(bookmark.metadata.resource_version),
                WatchEvent::Error(status) => return Err(broken_by(kube::Error::Api(status))),
            };
            if let Some(reached) = reached {
                (*resource_version, *broken_watches) = (reached, 0);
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
