//! Guards queries and pages that are exposed beyond the pod's loopback.

use std::{net::IpAddr, sync::Arc};

use axum::{
    Extension, Router,
    extract::{Request, State},
    middleware::{self, Next},
    response::Response,
};

use super::{cache::Cache, reviews::Reviews, token::Token};
use crate::{
    listener::Peer,
    refusal::{Refusal, Refusals},
};

/// The non-resource URL that RBAC must let a viewer `get`.
const PERMISSION: &str = "/nodewise/query";

pub struct Viewers {
    reviews: Arc<Reviews>,
    refusals: Arc<Refusals>,
    admitted: Cache<()>,
}

impl Viewers {
    /// Lets no request reach `router` without a token whose user has the permission.
    pub fn guard(router: Router, reviews: Arc<Reviews>, refusals: Arc<Refusals>) -> Router {
        let viewers = Arc::new(Self { reviews, refusals, admitted: Cache::default() });
        router.layer(middleware::from_fn_with_state(viewers, check))
    }

    async fn admit(&self, token: Result<Token, Refusal>, peer: IpAddr) -> Result<(), Refusal> {
        let token = token?;
        let review = async {
            let user = self.reviews.authenticate(&token, peer).await?;
            let forbidden = Refusal::Forbidden(user.username.clone().unwrap_or_default());
            self.reviews.authorize(user, PERMISSION).await?.then_some(()).ok_or(forbidden)
        };
        self.admitted.verdict(&token, review).await
    }
}

async fn check(
    State(viewers): State<Arc<Viewers>>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Response {
    match viewers.admit(Token::from_headers(request.headers()), peer.address).await {
        Ok(()) => {
            peer.admit();
            next.run(request).await
        }
        Err(refusal) => viewers.refusals.respond(&request, peer.address, &refusal),
    }
}
