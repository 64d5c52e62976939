//! Protects the pages from other sites, by checking the Host header and setting a content security policy.

use std::{net::IpAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};

/// Bars take their lengths from style attributes. Nothing else is inline, and nothing is from elsewhere.
const POLICY: &str = "default-src 'none'; style-src 'self'; style-src-attr 'unsafe-inline'; script-src 'self'; \
    img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// Whether the request is for loopback or for one of these names. This stops DNS rebinding: a site that points its name
/// at 127.0.0.1 could read the answers through the operator's browser.
pub fn is_for_own_host(request: &Request, names: &[String]) -> bool {
    let from_header = request.headers().get(header::HOST).map(|host| Authority::try_from(host.as_bytes()).ok());
    from_header.unwrap_or_else(|| request.uri().authority().cloned()).is_some_and(|authority| {
        // A certificate names an IPv6 address without the brackets that a URL has.
        let host = authority.host().trim_matches(['[', ']']);
        host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
            || names.iter().map(String::as_str).chain(["localhost"]).any(|name| name.eq_ignore_ascii_case(host))
    })
}

pub(crate) async fn guard(State(names): State<Arc<[String]>>, request: Request, next: Next) -> Response {
    if !is_for_own_host(&request, &names) {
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
