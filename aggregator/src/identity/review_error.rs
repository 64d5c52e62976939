//! Tells a token that is bad from one that the API server could not judge.
//!
//! A TokenReview reports both as `status.error`, with no code. That is a list of what each authenticator said, in which
//! one that does not know the token adds "invalid bearer token" even when the one that does know it is down.

/// The ServiceAccount and OIDC authenticators have recognised the token, and reject it.
const REJECTIONS: &[&str] = &[
    "token has expired",
    "token is expired",
    "has been invalidated",
    "has been deleted",
    "\" not found",
    "does not match",
    "token audiences",
    "cryptographic primitive",
];
/// A webhook, an OIDC provider or etcd does not answer, in the words of Go and of the API server's own client.
const OUTAGES: &[&str] = &[
    "context canceled",
    "deadline exceeded",
    "timeout",
    "timed out",
    "dial tcp",
    "connection",
    ": eof",
    "x509:",
    "etcdserver:",
    "rpc error",
    "internal error",
    "error on the server",
    "unable to handle the request",
    "unavailable",
    "too many requests",
    "not initialized",
    "fetching keys",
];

/// Whether the review says nothing about the token. Any other error is a refusal, so that a token which is made to cause
/// an odd error cannot keep a stream open.
pub(super) fn is_outage(error: &str) -> bool {
    let error = error.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| error.contains(phrase));
    // A full API server always says "invalid" somewhere, so without it something else has failed.
    !error.is_empty() && !mentions(REJECTIONS) && (mentions(OUTAGES) || !error.contains("invalid"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_authenticator_that_failed_is_an_outage() {
        for rejection in [
            "",
            "invalid bearer token",
            "[invalid bearer token, token lookup failed]",
            "[invalid bearer token, service account token has expired]",
            "[invalid bearer token, service account token has been invalidated, context deadline exceeded]",
            r#"[invalid bearer token, serviceaccounts "timeout" not found]"#,
            r#"[invalid bearer token, token audiences ["a"] is invalid for the target audiences ["nodewise"]]"#,
            "[invalid bearer token, [invalid bearer token, square/go-jose: error in cryptographic primitive]]",
        ] {
            assert!(!is_outage(rejection), "{rejection}");
        }
        for outage in [
            r#"[invalid bearer token, Post "https://127.0.0.1:21362/authenticate": dial tcp: connection refused]"#,
            "[invalid bearer token, context deadline exceeded]",
            "[invalid bearer token, oidc: authenticator not initialized]",
            "[invalid bearer token, etcdserver: leader changed]",
            "[invalid bearer token, Internal error occurred: authentication failed unexpectedly]",
            "the webhook is down",
        ] {
            assert!(is_outage(outage), "{outage}");
        }
    }
}
