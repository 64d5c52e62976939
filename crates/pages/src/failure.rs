//! The page that stands in for one with no answer. It says why, and what to do.

use std::error::Error;

use askama::Template;
use axum::{
    Extension,
    extract::Request,
    http::StatusCode,
    middleware::Next,
    response::{Html, IntoResponse, Response},
};
use nodewise_proto::status::{Suggestion, is_connection_lost};
use tonic::{Code, Status};

use crate::{form::Form, page::Page, show, visit::Visit};

#[derive(Clone)]
pub(crate) struct Failure {
    cause: Cause,
    message: String,
    suggestion: Option<Suggestion>,
    /// The filters of the page that was asked for, so that a slip can be put right where it was made.
    form: Option<Box<Form>>,
}

/// A server puts this in a request's extensions to have the page say why it is not made.
#[derive(Clone)]
pub struct Refused(pub Status);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    NoSuchPage,
    BadQuery,
    UnknownName,
    NoEvidence,
    Busy,
    TooSlow,
    Unreachable,
    Refused,
    OlderAggregator,
    Fault,
}

impl Cause {
    fn code(self) -> StatusCode {
        match self {
            Self::NoSuchPage | Self::UnknownName => StatusCode::NOT_FOUND,
            Self::BadQuery => StatusCode::BAD_REQUEST,
            Self::NoEvidence => StatusCode::CONFLICT,
            Self::Busy => StatusCode::SERVICE_UNAVAILABLE,
            Self::TooSlow => StatusCode::GATEWAY_TIMEOUT,
            Self::Unreachable | Self::Refused | Self::OlderAggregator | Self::Fault => StatusCode::BAD_GATEWAY,
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::NoSuchPage => "There is no such page",
            Self::BadQuery => "The question cannot be read",
            Self::UnknownName => "Nothing has that name",
            Self::NoEvidence => "There is no evidence to answer with",
            Self::Busy => "The aggregator is busy",
            Self::TooSlow => "The answer takes too long",
            Self::Unreachable => "The aggregator does not answer",
            Self::Refused => "The aggregator refuses the token",
            Self::OlderAggregator => "The aggregator cannot answer this",
            Self::Fault => "The query failed",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::NoSuchPage => "Choose one of the pages above.",
            Self::BadQuery | Self::UnknownName => "Nothing was checked. Correct it, or choose a page above.",
            Self::NoEvidence | Self::Busy | Self::TooSlow => "Nothing was checked, so this is no all-clear.",
            Self::Unreachable => {
                "It may be restarting, and each request connects again. If this lasts, look at it with \
                 `kubectl -n nodewise get pods`, and check the port-forward or the address of `--server`."
            }
            Self::Refused => "Start `nodewise ui` again with a current token in `--token-file`.",
            Self::OlderAggregator => "It is older than this `nodewise`. Upgrade it to see this page.",
            Self::Fault => "Try again. If it fails again, the log of the aggregator or of `nodewise ui` says more.",
        }
    }
}

impl Failure {
    fn new(cause: Cause, message: String) -> Self {
        Self { cause, message, suggestion: None, form: None }
    }

    pub fn bad_query(message: String) -> Self {
        Self::new(Cause::BadQuery, message)
    }

    pub fn with_form(self, form: Form) -> Self {
        Self { form: Some(Box::new(form)), ..self }
    }
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        if is_connection_lost(&status) {
            let causes = std::iter::successors(status.source(), |cause| (*cause).source());
            let root = causes.last().map(ToString::to_string).unwrap_or_default();
            return Self::new(Cause::Unreachable, format!("the connection failed: {root}"));
        }
        let cause = match status.code() {
            Code::NotFound => Cause::UnknownName,
            Code::InvalidArgument => Cause::BadQuery,
            Code::FailedPrecondition => Cause::NoEvidence,
            Code::ResourceExhausted => Cause::Busy,
            Code::DeadlineExceeded => Cause::TooSlow,
            Code::Unavailable => Cause::Unreachable,
            Code::Unauthenticated | Code::PermissionDenied => Cause::Refused,
            // A server that lacks a call sends no message.
            Code::Unimplemented if status.message().is_empty() => {
                return Self::new(Cause::OlderAggregator, "the aggregator is too old for this question".into());
            }
            Code::Unimplemented => Cause::OlderAggregator,
            _ => Cause::Fault,
        };
        Self { suggestion: Suggestion::of(&status), ..Self::new(cause, status.message().into()) }
    }
}

/// The body is added by `explain`, which has the visit that the page's frame needs.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.cause.code(), Extension(self)).into_response()
    }
}

#[derive(Template)]
#[template(path = "failure.html")]
struct FailurePage<'a> {
    visit: &'a Visit,
    failure: &'a Failure,
}

impl FailurePage<'_> {
    /// The suggested name, and this page's address with it.
    fn correction(&self) -> Option<(&str, String)> {
        let Suggestion { given, nearest } = self.failure.suggestion.as_ref()?;
        Some((nearest, self.visit.link_correcting(given, nearest)?))
    }

    fn can_retry(&self) -> bool {
        matches!(self.failure.cause, Cause::Busy | Cause::Unreachable | Cause::Fault)
    }
}

/// Turns a handler's `Failure` into its page.
pub(crate) async fn explain(visit: Visit, mut request: Request, next: Next) -> Response {
    let mut response = match request.extensions_mut().remove::<Refused>() {
        Some(Refused(status)) => Failure::from(status).into_response(),
        None => next.run(request).await,
    };
    let Some(failure) = response.extensions_mut().remove::<Failure>() else { return response };
    let page = FailurePage { visit: &visit, failure: &failure }.render().unwrap_or_default();
    (response.status(), Html(page)).into_response()
}

pub(crate) async fn no_such_page(visit: Visit) -> Page {
    Err(Failure::new(Cause::NoSuchPage, format!("nothing is served at {:?}", visit.path)))
}
