//! Protects the pages from other sites, by checking the Host header and setting a content security policy.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};

const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "::1"];
/// Bars take their lengths from style attributes. Nothing else is inline, and nothing is from elsewhere.
const POLICY: &str = "default-src 'none'; style-src 'self'; style-src-attr 'unsafe-inline'; script-src 'self'; \
    img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// Stops DNS rebinding: a site that points its name at 127.0.0.1 could read the pages through the operator's browser.
pub(crate) async fn guard(State(names): State<Arc<[String]>>, request: Request, next: Next) -> Response {
    let from_header = request.headers().get(header::HOST).map(|host| Authority::try_from(host.as_bytes()).ok());
    let authority = from_header.unwrap_or_else(|| request.uri().authority().cloned());
    let mut known = LOOPBACK_NAMES.into_iter().chain(names.iter().map(String::as_str));
    // A certificate names an IPv6 address without the brackets that a URL has.
    let is_known =
        |asked: Authority| known.any(|name| name.eq_ignore_ascii_case(asked.host().trim_matches(['[', ']'])));
    if !authority.is_some_and(is_known) {
        return (StatusCode::FORBIDDEN, "This Host is not one of this server's names. Use 127.0.0.1.\n")
            .into_response();
    }
    let mut response = next.run(request).await;
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
