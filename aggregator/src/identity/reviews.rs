//! Asks the API server about tokens, at a rate that cannot hurt it and that one caller cannot use up.

use std::{
    fmt::Debug,
    hash::{BuildHasher, RandomState},
    net::IpAddr,
    time::Duration,
};

use k8s_openapi::api::{
    authentication::v1::{TokenReview, TokenReviewSpec, UserInfo},
    authorization::v1::{NonResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec},
};
use kube::{Api, Resource, api::PostParams};
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    sync::Semaphore,
    time::{sleep, timeout},
};

use super::{
    review_error::is_outage,
    token::{AUDIENCE, Token},
};
use crate::{api_problem, rate_limiter::RateLimiter, refusal::Refusal};

/// 5,000 agents are admitted in 20 seconds.
const PER_SECOND: u32 = 250;
/// Each wait is short enough that a caller hears why before it gives up.
const MAX_WAIT: Duration = Duration::from_secs(15);
const API_TIMEOUT: Duration = Duration::from_secs(10);
/// Callers are sharded by address, and each shard runs only a few reviews at once. A bad token keeps its permit for
/// [`DELAY_AFTER_BAD_TOKEN`], so one address causes at most 32 bad reviews a second and holds up no other shard.
const SHARDS: usize = 256;
const REVIEWS_PER_SHARD: usize = 8;
const DELAY_AFTER_BAD_TOKEN: Duration = Duration::from_millis(250);
/// Each review under way takes a connection, so a slow API server would otherwise get thousands of TLS handshakes too.
const MAX_UNDER_WAY: usize = 64;

pub struct Reviews {
    client: kube::Client,
    rate_limiter: RateLimiter,
    under_way: Semaphore,
    shards: [Semaphore; SHARDS],
    shard_hasher: RandomState,
}

impl Reviews {
    /// The client must not retry, or a throttled review would cost many requests and still count as one.
    pub fn new(client: kube::Client) -> Self {
        Self {
            client,
            rate_limiter: RateLimiter::new(PER_SECOND, PER_SECOND),
            under_way: Semaphore::new(MAX_UNDER_WAY),
            shards: std::array::from_fn(|_| Semaphore::new(REVIEWS_PER_SHARD)),
            shard_hasher: RandomState::new(),
        }
    }

    /// The token's user. One that does not claim nodewise's audience is reviewed for the API server's own.
    pub(super) async fn authenticate(&self, token: &Token, peer: IpAddr) -> Result<UserInfo, Refusal> {
        let shard = &self.shards[self.shard_hasher.hash_one(peer) as usize % SHARDS];
        let _permit = timeout(MAX_WAIT, shard.acquire()).await.map_err(|_| Refusal::Overloaded)?;
        let user = Box::pin(self.review_token(token)).await;
        if user.is_err() {
            sleep(DELAY_AFTER_BAD_TOKEN).await;
        }
        user
    }

    /// Whether RBAC lets the user `get` this non-resource URL.
    pub(super) async fn authorize(&self, user: UserInfo, path: &str) -> Result<bool, Refusal> {
        let spec = SubjectAccessReviewSpec {
            non_resource_attributes: Some(NonResourceAttributes { path: Some(path.into()), verb: Some("get".into()) }),
            user: user.username,
            uid: user.uid,
            groups: user.groups,
            extra: user.extra,
            ..SubjectAccessReviewSpec::default()
        };
        let review = self.create(SubjectAccessReview { spec, ..SubjectAccessReview::default() }).await?;
        let status = review.status.unwrap_or_default();
        let has_failed = status.evaluation_error.is_some_and(|error| !error.is_empty());
        if has_failed && !status.allowed && status.denied != Some(true) {
            return Err(part_failed("authorizers"));
        }
        Ok(status.allowed)
    }

    async fn review_token(&self, token: &Token) -> Result<UserInfo, Refusal> {
        let audiences = token.is_for_nodewise.then(|| vec![AUDIENCE.to_owned()]);
        let spec = TokenReviewSpec { token: token.reveal().into(), audiences };
        let review = self.create(TokenReview { spec, ..TokenReview::default() }).await?;
        let status = review.status.unwrap_or_default();
        let Some(user) = status.user.filter(|_| status.authenticated == Some(true)) else {
            if status.error.as_deref().is_some_and(is_outage) {
                return Err(part_failed("authenticators"));
            }
            return Err(if token.has_expired() { Refusal::ExpiredToken } else { Refusal::InvalidToken });
        };
        // An authenticator that knows nothing of audiences passes a token without naming the one asked for.
        if token.is_for_nodewise && !status.audiences.iter().flatten().any(|audience| audience == AUDIENCE) {
            return Err(Refusal::WrongAudience);
        }
        Ok(user)
    }

    async fn create<K>(&self, review: K) -> Result<K, Refusal>
    where
        K: Resource<DynamicType = ()> + Clone + Debug + Serialize + DeserializeOwned,
    {
        let _permit = timeout(MAX_WAIT, self.under_way.acquire()).await.map_err(|_| Refusal::Overloaded)?;
        self.rate_limiter.wait(MAX_WAIT).await.ok_or(Refusal::Overloaded)?;
        let api = Api::all(self.client.clone());
        let problem = match timeout(API_TIMEOUT, api.create(&PostParams::default(), &review)).await {
            Ok(Ok(review)) => return Ok(review),
            Ok(Err(error)) => api_problem::describe(&format!("create {}", K::plural(&())), error),
            Err(_) => "the API server does not answer".into(),
        };
        Err(Refusal::ReviewUnavailable(problem))
    }
}

/// The server's own words are left out. They name its webhooks, and the caller has not proved who it is.
fn part_failed(parts: &str) -> Refusal {
    Refusal::ReviewUnavailable(format!(
        "one of the API server's {parts} has failed: try again, or read that server's log"
    ))
}
