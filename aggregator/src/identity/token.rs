//! A bearer token, and what it claims.

use std::fmt;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use http::{HeaderMap, header::AUTHORIZATION};
use jiff::Timestamp;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::refusal::Refusal;

/// A token for this audience is of no use at the API server, so the aggregator holds no credential of an agent's.
pub const AUDIENCE: &str = "nodewise";

/// The claims are unverified until a review passes. They choose a refusal's wording and the time of the next review,
/// and admit nobody.
pub struct Token {
    text: String,
    pub is_for_nodewise: bool,
    pub expires: Option<Timestamp>,
}

impl Token {
    pub fn new(text: String) -> Self {
        let claims = claims(&text).unwrap_or_default();
        let audience = &claims["aud"];
        Self {
            is_for_nodewise: audience == AUDIENCE
                || audience.as_array().is_some_and(|all| all.contains(&AUDIENCE.into())),
            expires: claims["exp"].as_i64().and_then(|second| Timestamp::from_second(second).ok()),
            text,
        }
    }

    pub fn from_headers(headers: &HeaderMap) -> Result<Self, Refusal> {
        let parts = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let (_, text) = parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).ok_or(Refusal::NoToken)?;
        Ok(Self::new(text.trim().into()))
    }

    pub fn reveal(&self) -> &str {
        &self.text
    }

    pub fn digest(&self) -> [u8; 32] {
        Sha256::digest(&self.text).into()
    }

    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= Timestamp::now())
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Token").finish_non_exhaustive()
    }
}

fn claims(token: &str) -> Option<Value> {
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_of_any_shape_are_read_without_failing() {
        for (claims, is_for_nodewise, has_expired) in [
            (r#"{"aud": ["api", "nodewise"], "exp": 1}"#, true, true),
            (r#"{"aud": "nodewise", "exp": 9223372036854775807}"#, true, false),
            (r#"{"aud": {"nodewise": 1}, "exp": "soon"}"#, false, false),
            ("[]", false, false),
            ("not JSON", false, false),
        ] {
            let token = Token::new(format!("header.{}.signature", BASE64_URL_SAFE_NO_PAD.encode(claims)));
            assert_eq!((token.is_for_nodewise, token.has_expired()), (is_for_nodewise, has_expired), "{claims}");
        }
    }
}
