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

use super::{Token, token::AUDIENCE};
use crate::{api_problem, budget::Budget, refusal::Refusal};

/// 5,000 agents are admitted in 20 seconds.
const PER_SECOND: u32 = 250;
/// Each wait is short enough that a caller hears why before it gives up.
const PATIENCE: Duration = Duration::from_secs(15);
const API_TIMEOUT: Duration = Duration::from_secs(10);
/// Callers are spread over lanes by address. A bad token holds its place for [`PENALTY`], so one address gets at most
/// 32 bad reviews a second, and the other lanes go on.
const LANES: usize = 256;
const PLACES_IN_LANE: usize = 8;
const PENALTY: Duration = Duration::from_millis(250);

pub struct Reviews {
    client: kube::Client,
    budget: Budget,
    lanes: [Semaphore; LANES],
    lane_hasher: RandomState,
}

impl Reviews {
    pub fn new(client: kube::Client) -> Self {
        Self {
            client,
            budget: Budget::new(PER_SECOND, PER_SECOND),
            lanes: std::array::from_fn(|_| Semaphore::new(PLACES_IN_LANE)),
            lane_hasher: RandomState::new(),
        }
    }

    /// The token's user. One that does not claim nodewise's audience is reviewed for the API server's own.
    pub(super) async fn authenticate(&self, token: &Token, peer: IpAddr) -> Result<UserInfo, Refusal> {
        let lane = &self.lanes[self.lane_hasher.hash_one(peer) as usize % LANES];
        let _place = timeout(PATIENCE, lane.acquire()).await.map_err(|_| Refusal::Overloaded)?;
        let user = Box::pin(self.review_token(token)).await;
        if user.is_err() {
            sleep(PENALTY).await;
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
        Ok(review.status.is_some_and(|status| status.allowed))
    }

    async fn review_token(&self, token: &Token) -> Result<UserInfo, Refusal> {
        let audiences = token.is_for_nodewise.then(|| vec![AUDIENCE.to_owned()]);
        let spec = TokenReviewSpec { token: token.reveal().into(), audiences };
        let review = self.create(TokenReview { spec, ..TokenReview::default() }).await?;
        let status = review.status.unwrap_or_default();
        let Some(user) = status.user.filter(|_| status.authenticated == Some(true)) else {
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
        self.budget.wait(PATIENCE).await.ok_or(Refusal::Overloaded)?;
        let api = Api::all(self.client.clone());
        let problem = match timeout(API_TIMEOUT, api.create(&PostParams::default(), &review)).await {
            Ok(Ok(review)) => return Ok(review),
            Ok(Err(error)) => api_problem::describe(&format!("create {}", K::plural(&())), error),
            Err(_) => "the API server does not answer".into(),
        };
        Err(Refusal::ReviewUnavailable(problem))
    }
}
