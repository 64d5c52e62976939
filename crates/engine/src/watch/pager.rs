//! Lists a kind page by page, and carries on when a continue token expires.
//!
//! A token lasts until etcd's next compaction, which a large list on a slow link may never beat. The server's 410 then
//! offers a token for the rest as it is now. Where it does not, the list starts again in one piece, as in client-go's
//! `ListPager`. A later page that a busy server turns away is asked for again, so that the earlier ones are not wasted.

use std::time::Duration;

use kube::{Api, api::ListParams};
use nodewise_model::{ApiProblem, Kind};
use nodewise_tasks::Backoff;
use tokio::time::{sleep, timeout};

use super::{problem, raw::RawObject};

/// Half of client-go's page size, because a relist holds a page of every kind at once: as bytes, raw JSON and objects.
const PAGE_SIZE: u32 = 250;
/// A page can be megabytes, and the command line may be on a slow link.
const PAGE_TIMEOUT: Duration = Duration::from_secs(40);
const WHOLE_LIST_TIMEOUT: Duration = Duration::from_secs(120);
const PAGE_RETRIES: u32 = 4;
const MIN_RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(10);

pub(super) struct Pager<'a> {
    api: &'a Api<RawObject>,
    kind: Kind,
    request: ListParams,
    /// The first page's resource version. A watch from a later page's would miss changes to the earlier pages.
    first_version: Option<String>,
}

pub(super) struct Page {
    pub objects: Vec<RawObject>,
    /// Whether the list starts here, so that any earlier pages no longer count.
    pub is_first: bool,
    /// On the last page, the resource version for the watch that follows.
    pub watch_from: Option<String>,
}

impl<'a> Pager<'a> {
    pub fn new(api: &'a Api<RawObject>, kind: Kind, field_selector: Option<String>) -> Self {
        let request = ListParams { field_selector, ..ListParams::default() }.limit(PAGE_SIZE);
        Self { api, kind, request, first_version: None }
    }

    pub async fn next_page(&mut self) -> Result<Page, ApiProblem> {
        let (mut has_expired, mut retries) = (false, 0);
        let mut backoff = Backoff::new(MIN_RETRY_DELAY, MAX_RETRY_DELAY);
        let list = loop {
            let limit = if self.request.limit.is_some() { PAGE_TIMEOUT } else { WHOLE_LIST_TIMEOUT };
            match timeout(limit, self.api.list(&self.request)).await.map_err(|_| ApiProblem::TimedOut)? {
                Err(kube::Error::Api(status)) if status.code == 410 && self.request.continue_token.is_some() => {
                    let offered = status.metadata.and_then(|metadata| metadata.continue_);
                    let may_go_on = !has_expired && self.request.limit.is_some();
                    self.request.continue_token = offered.filter(|token| !token.is_empty() && may_go_on);
                    if self.request.continue_token.is_none() && self.request.limit.take().is_none() {
                        return Err(ApiProblem::WatchExpired);
                    }
                    has_expired = true;
                }
                Err(kube::Error::Api(status))
                    if matches!(status.code, 429 | 500..=504)
                        && self.request.continue_token.is_some()
                        && retries < PAGE_RETRIES =>
                {
                    let asked = Duration::from_secs(status.details.map_or(0, |more| more.retry_after_seconds).into());
                    sleep(backoff.next_delay().max(asked).min(MAX_RETRY_DELAY)).await;
                    retries += 1;
                }
                reply => break reply.map_err(|error| problem::of_error(&error, self.kind))?,
            }
        };
        let is_first = self.request.continue_token.is_none();
        if is_first {
            self.first_version = list.metadata.resource_version.filter(|version| !version.is_empty());
        }
        let next = list.metadata.continue_.filter(|token| !token.is_empty());
        if next.is_some() && next == self.request.continue_token {
            return Err(ApiProblem::Other("a list repeats its continue token".into()));
        }
        let no_version = || ApiProblem::Other("a list has no resourceVersion".into());
        let watch_from = next.is_none().then(|| self.first_version.take().ok_or_else(no_version)).transpose()?;
        self.request.continue_token = next;
        Ok(Page { objects: list.items, is_first, watch_from })
    }
}

#[cfg(test)]
mod tests {
    use std::{convert::Infallible, future::pending};

    use kube::{Client, client::Body, core::ApiResource};
    use serde_json::{Value, json};

    use super::*;

    fn page(version: &str, next: &str) -> Value {
        json!({"metadata": {"resourceVersion": version, "continue": next}, "items": []})
    }

    fn expired(offered: &str) -> Value {
        json!({"kind": "Status", "code": 410, "metadata": {"continue": offered}})
    }

    /// Lists from a server that answers these queries and hangs on any other. Returns how often the list started, and
    /// the version to watch from. Several replies to one query are given in turn, and the last is repeated.
    async fn list(replies: &[(&'static str, Value)]) -> Result<(usize, String), ApiProblem> {
        let mut replies = replies.to_vec();
        let server = tower::service_fn(move |request: http::Request<Body>| {
            let query = request.uri().query().unwrap_or_default().trim_start_matches('&');
            let matching: Vec<usize> = (0..replies.len()).filter(|index| replies[*index].0 == query).collect();
            let reply = match matching[..] {
                [] => None,
                [only] => Some(replies[only].1.clone()),
                [first, ..] => Some(replies.remove(first).1),
            };
            async move {
                let Some(reply) = reply else { return pending().await };
                let response = http::Response::builder().status(reply["code"].as_u64().unwrap_or(200) as u16);
                Ok::<_, Infallible>(response.body(Body::from(reply.to_string().into_bytes())).unwrap())
            }
        });
        let resource = ApiResource::erase::<k8s_openapi::api::core::v1::Pod>(&());
        let api = Api::all_with(Client::new(server, "default"), &resource);
        let (mut pager, mut starts) = (Pager::new(&api, Kind::Pod, None), 0);
        loop {
            let page = pager.next_page().await?;
            starts += usize::from(page.is_first);
            if let Some(version) = page.watch_from {
                return Ok((starts, version));
            }
        }
    }

    #[tokio::test(start_paused = true)]
    async fn an_offered_token_ends_the_list_and_the_watch_starts_from_the_first_page() {
        let replies = [
            ("limit=250", page("1", "a")),
            ("limit=250&continue=a", expired("b")),
            ("limit=250&continue=b", page("9", "")),
        ];
        assert_eq!(list(&replies).await, Ok((1, "1".into())));
    }

    #[tokio::test(start_paused = true)]
    async fn without_a_usable_token_the_list_starts_again_in_one_piece() {
        for offered in ["", "a"] {
            let replies =
                [("limit=250", page("1", "a")), ("limit=250&continue=a", expired(offered)), ("", page("9", ""))];
            assert_eq!(list(&replies).await, Ok((2, "9".into())));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_throttled_page_is_asked_for_again_a_few_times() {
        let throttled = ("limit=250&continue=a", json!({"kind": "Status", "code": 429}));
        let replies = [("limit=250", page("1", "a")), throttled, ("limit=250&continue=a", page("1", ""))];
        assert_eq!(list(&replies).await, Ok((1, "1".into())));
        assert_eq!(list(&replies[..2]).await, Err(ApiProblem::Other("status 429".into())));
    }

    #[tokio::test(start_paused = true)]
    async fn a_list_that_hangs_or_goes_in_circles_ends() {
        assert_eq!(list(&[("limit=250", page("1", "a"))]).await, Err(ApiProblem::TimedOut));
        let repeated = [("limit=250", page("1", "a")), ("limit=250&continue=a", page("1", "a"))];
        assert!(matches!(list(&repeated).await, Err(ApiProblem::Other(_))));
        let always_expired = [
            ("limit=250", page("1", "a")),
            ("limit=250&continue=a", expired("")),
            ("", page("1", "a")),
            ("continue=a", expired("a")),
        ];
        assert_eq!(list(&always_expired).await, Err(ApiProblem::WatchExpired));
    }
}
