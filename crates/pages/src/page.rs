//! What every handler returns.

use askama::Template;
use axum::response::Html;
use tonic::Status;

use crate::failure::Failure;

pub(crate) type Page = Result<Html<String>, Failure>;

pub(crate) fn render(template: impl Template) -> Page {
    Ok(Html(template.render().map_err(|error| Status::internal(error.to_string()))?))
}
