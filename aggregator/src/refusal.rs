//! Every reason to turn a caller away. Each is counted, and tells the caller what to change.

use std::net::IpAddr;

use axum::{
    extract::Request,
    response::{IntoResponse, Response},
};
use http::{HeaderMap, StatusCode, header::CONTENT_TYPE};
use nodewise_proto::ingest::MAX_MESSAGE_BYTES;
use tonic::{Code, Status};
use tracing::warn;

use crate::{metrics::Metrics, rate_limiter::RateLimiter};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("this port needs TLS: use https://")]
    Plaintext,
    #[error("no bearer token was sent: give --token-file")]
    NoToken,
    #[error("the token is for another audience: ask for one with the audience nodewise")]
    WrongAudience,
    #[error("the token has expired: get a new one, and check that the kubelet can reach the API server")]
    ExpiredToken,
    #[error("the API server does not accept the token: check that it is this cluster's and that its pod still exists")]
    InvalidToken,
    #[error("{user} may not report: run the agent as {expected}, or set --agent-service-account")]
    WrongServiceAccount { user: String, expected: String },
    #[error(
        "the token is not that of a pod on this node: use the pod's own token, and set NODE_NAME from spec.nodeName"
    )]
    WrongNode,
    #[error("{0} may not query nodewise: bind the ClusterRole nodewise-viewer to it")]
    Forbidden(String),
    #[error("this Host is not one of the aggregator's names: connect to 127.0.0.1, or add the name with --tls-name")]
    WrongHost,
    #[error("the token cannot be checked now: {0}")]
    ReviewUnavailable(String),
    #[error("too many callers are waiting: try again later")]
    Overloaded,
    #[error("a message is over the limit of {} KiB or holds too many findings", MAX_MESSAGE_BYTES >> 10)]
    Oversized,
    #[error("this node sends too much, too fast: check that only one agent runs on it")]
    Flooding,
    #[error("a stream must begin with one hello, and hold only nodewise.v1 messages")]
    Malformed,
}

impl Refusal {
    /// The values of the metric's label.
    const REASONS: &[&str] = &[
        "expired_token",
        "flooding",
        "forbidden",
        "invalid_token",
        "malformed",
        "no_token",
        "overloaded",
        "oversized",
        "plaintext",
        "review_unavailable",
        "wrong_audience",
        "wrong_host",
        "wrong_node",
        "wrong_service_account",
    ];

    fn reason_and_code(&self) -> (&'static str, Code) {
        match self {
            Self::Plaintext => ("plaintext", Code::Unauthenticated),
            Self::NoToken => ("no_token", Code::Unauthenticated),
            Self::WrongAudience => ("wrong_audience", Code::Unauthenticated),
            Self::ExpiredToken => ("expired_token", Code::Unauthenticated),
            Self::InvalidToken => ("invalid_token", Code::Unauthenticated),
            Self::WrongServiceAccount { .. } => ("wrong_service_account", Code::PermissionDenied),
            Self::WrongNode => ("wrong_node", Code::PermissionDenied),
            Self::Forbidden(_) => ("forbidden", Code::PermissionDenied),
            Self::WrongHost => ("wrong_host", Code::PermissionDenied),
            Self::ReviewUnavailable(_) => ("review_unavailable", Code::Unavailable),
            Self::Overloaded => ("overloaded", Code::Unavailable),
            Self::Oversized => ("oversized", Code::ResourceExhausted),
            Self::Flooding => ("flooding", Code::ResourceExhausted),
            Self::Malformed => ("malformed", Code::InvalidArgument),
        }
    }
}

/// Counts every refusal, and logs as many as cannot fill a disk.
#[derive(Debug)]
pub struct Refusals {
    metrics: Metrics,
    log_lines: RateLimiter,
}

impl Refusals {
    pub fn new(metrics: Metrics) -> Self {
        metrics.expect_refusals(Refusal::REASONS);
        Self { metrics, log_lines: RateLimiter::new(1, 20) }
    }

    /// Returns what to tell the caller.
    pub fn refuse(&self, peer: IpAddr, refusal: &Refusal) -> Status {
        let (reason, code) = refusal.reason_and_code();
        self.metrics.refused(reason);
        if self.log_lines.try_acquire(1) {
            warn!(%peer, reason, problem = %refusal, "refused a caller");
        }
        Status::new(code, refusal.to_string())
    }

    /// As [`Self::refuse`], in the form that the request's protocol expects.
    pub fn respond(&self, request: &Request, peer: IpAddr, refusal: &Refusal) -> Response {
        let status = self.refuse(peer, refusal);
        if is_grpc(request.headers()) {
            return status.into_http();
        }
        let code = match status.code() {
            Code::Unauthenticated => StatusCode::UNAUTHORIZED,
            Code::PermissionDenied => StatusCode::FORBIDDEN,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        (code, status.message().to_owned()).into_response()
    }
}

fn is_grpc(headers: &HeaderMap) -> bool {
    headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
}
