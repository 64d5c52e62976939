//! One request for a page: what its address asks for, and the source to ask.

use std::{convert::Infallible, str::FromStr};

use axum::{
    extract::{FromRequestParts, Query},
    http::request::Parts,
};
use nodewise_proto::QueryClient;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::failure::Failure;

const ESCAPED_IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// What every page is narrowed to. An empty field narrows nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    pub namespace: String,
    pub node_selector: String,
}

#[derive(Clone)]
pub(crate) struct Site {
    pub queries: QueryClient,
    pub scope: Scope,
}

pub(crate) struct Visit {
    site: Site,
    pub path: String,
    /// Without the spaces that come along when a name is pasted.
    parameters: Vec<(String, String)>,
}

impl FromRequestParts<Site> for Visit {
    type Rejection = Infallible;

    async fn from_request_parts(request: &mut Parts, site: &Site) -> Result<Self, Infallible> {
        // Any query is a list of pairs, so this cannot fail.
        let Query(given) = Query::<Vec<(String, String)>>::try_from_uri(&request.uri).unwrap_or_default();
        let parameters = given.into_iter().map(|(name, value)| (name, value.trim().into())).collect();
        Ok(Self { site: site.clone(), path: request.uri.path().into(), parameters })
    }
}

impl Visit {
    pub fn queries(&self) -> QueryClient {
        self.site.queries.clone()
    }

    pub fn scope(&self) -> &Scope {
        &self.site.scope
    }

    /// The namespace that the page's own filter names, or else that of the scope. Empty for all.
    pub fn namespace(&self) -> String {
        match self.get("namespace") {
            "" => self.scope().namespace.clone(),
            own => own.into(),
        }
    }

    /// The namespace and the name in a parameter that may be written as `NAMESPACE/NAME`.
    pub fn namespaced(&self, parameter: &str) -> (String, String) {
        match self.get(parameter).split_once('/') {
            Some((namespace, name)) => (namespace.into(), name.into()),
            None => (self.namespace(), self.get(parameter).into()),
        }
    }

    pub fn node_selector(&self) -> String {
        self.scope().node_selector.clone()
    }

    /// Every value of a parameter that may be repeated.
    pub fn all(&self, name: &str) -> Vec<&str> {
        self.parameters.iter().filter(|(given, _)| given == name).map(|(_, value)| value.as_str()).collect()
    }

    /// Empty if the parameter is absent, as it is for a field that was left blank.
    pub fn get(&self, name: &str) -> &str {
        self.all(name).pop().unwrap_or_default()
    }

    pub fn required(&self, name: &str) -> Result<String, Failure> {
        match self.get(name) {
            "" => Err(Failure::bad_query(format!("the address lacks a {name}, as in `{}?{name}=…`", self.path))),
            value => Ok(value.into()),
        }
    }

    /// `None` if the parameter is absent. `expected` completes "it must be …".
    pub fn parse<T: FromStr>(&self, name: &str, expected: &str) -> Result<Option<T>, Failure> {
        let text = Some(self.get(name)).filter(|text| !text.is_empty());
        let refuse = |text| Failure::bad_query(format!("`{name}` is {text:?}, and it must be {expected}"));
        text.map(|text| text.parse().map_err(|_| refuse(text))).transpose()
    }

    /// Whether a checkbox is ticked.
    pub fn flag(&self, name: &str) -> Result<bool, Failure> {
        Ok(self.parse(name, "true or false")?.unwrap_or(false))
    }

    /// This page's address.
    pub fn link(&self) -> String {
        link(&self.path, self.pairs())
    }

    /// This page's address with other values for one parameter.
    pub fn link_with<'a>(&'a self, name: &'a str, values: impl IntoIterator<Item = &'a str>) -> String {
        let others = self.pairs().filter(|(other, _)| *other != name);
        link(&self.path, others.chain(values.into_iter().map(|value| (name, value))))
    }

    /// This page's address with a mistyped value put right. `None` if the value did not come from the address.
    pub fn link_correcting(&self, given: &str, right: &str) -> Option<String> {
        // A value can be a list of names.
        let correct = |value: &str| match value == given {
            true => right.to_owned(),
            false => {
                value.split(' ').map(|word| if word == given { right } else { word }).collect::<Vec<_>>().join(" ")
            }
        };
        let corrected: Vec<(&str, String)> = self.pairs().map(|(name, value)| (name, correct(value))).collect();
        let address = link(&self.path, corrected.iter().map(|(name, value)| (*name, value.as_str())));
        (address != self.link()).then_some(address)
    }

    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.parameters.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

/// An address on this server. Empty parameters are left out, since they filter nothing.
pub(crate) fn link<'a>(path: &str, parameters: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let escape = |text| utf8_percent_encode(text, ESCAPED_IN_QUERY);
    let given = parameters.into_iter().filter(|(_, value)| !value.is_empty());
    let query: Vec<String> = given.map(|(name, value)| format!("{}={}", escape(name), escape(value))).collect();
    if query.is_empty() { path.into() } else { format!("{path}?{}", query.join("&")) }
}
