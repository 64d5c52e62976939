//! What every handler returns.

use askama::Template;
use axum::{
    http::StatusCode,
    response::{Html, IntoResponse, Response},
};
use tonic::{Code, Status};

pub(crate) type Page = Result<Html<String>, Failure>;

pub(crate) fn render(template: impl Template) -> Page {
    Ok(Html(template.render().map_err(|error| Status::internal(error.to_string()))?))
}

#[derive(Template)]
#[template(path = "failure.html")]
pub(crate) struct Failure {
    code: StatusCode,
    message: String,
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        let code = match status.code() {
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::InvalidArgument => StatusCode::BAD_REQUEST,
            Code::FailedPrecondition => StatusCode::CONFLICT,
            _ => StatusCode::BAD_GATEWAY,
        };
        Self { code, message: status.message().into() }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.code, Html(self.render().unwrap_or_default())).into_response()
    }
}
