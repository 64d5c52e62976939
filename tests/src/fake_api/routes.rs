//! The fake server's HTTP side.

use std::{collections::HashMap, convert::Infallible, future::pending, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{Query, State},
    http::{Method, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use tokio::{sync::mpsc, time::timeout};
use tokio_stream::wrappers::ReceiverStream;

use super::{Fault, Shared, discovery, objects::Objects};

/// What a path names.
struct Target<'a> {
    namespace: Option<&'a str>,
    resource: &'a str,
    name: Option<&'a str>,
}

pub fn router(state: Shared) -> Router {
    Router::new().fallback(answer).with_state(state)
}

async fn answer(
    State(shared): State<Shared>,
    Query(query): Query<HashMap<String, String>>,
    method: Method,
    uri: Uri,
    body: Bytes,
) -> Response {
    let document = discovery::document(uri.path(), &shared.lock().not_served);
    if let Some(document) = document {
        let is_denied = shared.lock().denied.contains("discovery");
        return if is_denied {
            failure(StatusCode::FORBIDDEN, "Forbidden")
        } else {
            document.to_string().into_response()
        };
    }
    let Some(target) = Target::of(uri.path()) else { return failure(StatusCode::NOT_FOUND, "NotFound") };
    let Target { namespace, resource, name } = target;
    let verb = match method {
        Method::GET if name.is_some() => "get",
        Method::GET if query.contains_key("watch") => "watch",
        Method::GET => "list",
        Method::POST => "create",
        Method::PUT => "update",
        _ => return failure(StatusCode::METHOD_NOT_ALLOWED, "MethodNotAllowed"),
    };
    *shared.lock().calls.entry((verb, resource.into())).or_default() += 1;
    let fault = *shared.lock().fault.borrow();
    match fault {
        Some(Fault::Status(code)) => return failure(status_code(code), "Fault"),
        Some(Fault::RefusedWatches(code)) if verb == "watch" => return failure(status_code(code), "Fault"),
        Some(Fault::Hung) => return pending().await,
        Some(Fault::ExpiredContinueTokens) if query.contains_key("continue") => {
            return failure(StatusCode::GONE, "Expired");
        }
        _ => {}
    }
    let mut state = shared.lock();
    if state.denied.contains(resource) || state.denied.contains(&format!("{verb} {resource}")) {
        return failure(StatusCode::FORBIDDEN, "Forbidden");
    }
    if state.not_served.contains(resource) {
        return failure(StatusCode::NOT_FOUND, "NotFound");
    }
    let number = |key| query.get(key).and_then(|value| value.parse::<usize>().ok());
    let object = serde_json::from_slice(&body).unwrap_or_default();
    let planned = state.failures.get_mut(resource).filter(|_| verb == "create").and_then(|next| next.pop_front());
    if let Some((code, is_stored)) = planned {
        if is_stored {
            write(&mut state.objects, &target, object);
        }
        return failure(status_code(code), "Fault");
    }
    match (verb, resource) {
        ("create", "tokenreviews") => state.tokens.review(object).to_string().into_response(),
        ("create", "subjectaccessreviews") => state.tokens.review_access(object).to_string().into_response(),
        ("get", _) => match state.objects.get(resource, namespace.unwrap_or_default(), name.unwrap_or_default()) {
            Some(object) => object.to_string().into_response(),
            None => failure(StatusCode::NOT_FOUND, "NotFound"),
        },
        ("list", _) => {
            let token = query.get("continue").map(String::as_str);
            state.objects.list(resource, namespace, number("limit").unwrap_or(usize::MAX), token).into_response()
        }
        ("watch", _) => {
            let length = number("timeoutSeconds").map_or(Duration::MAX, |seconds| Duration::from_secs(seconds as u64));
            watch(shared.clone(), resource.into(), number("resourceVersion").unwrap_or(0) as u64, length)
        }
        _ => write(&mut state.objects, &target, object),
    }
}

impl<'a> Target<'a> {
    fn of(path: &'a str) -> Option<Self> {
        let segments: Vec<_> = path.split('/').skip(if path.starts_with("/apis/") { 4 } else { 3 }).collect();
        let (namespace, rest) = match segments.as_slice() {
            ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (Some(*namespace), rest),
            rest => (None, rest),
        };
        Some(Self { namespace, resource: rest.first()?, name: rest.get(1).copied() })
    }
}

/// A create or an update. Both fail unless the writer has seen what is stored.
fn write(objects: &mut Objects, target: &Target, mut object: Value) -> Response {
    let metadata = &mut object["metadata"];
    metadata["namespace"] = target.namespace.into();
    let (name, is_create) = (metadata["name"].as_str().unwrap_or_default(), target.name.is_none());
    let namespace = objects.get("namespaces", "", target.namespace.unwrap_or_default()).unwrap_or_default();
    if is_create && namespace["status"]["phase"] == "Terminating" {
        let mut refusal = status(StatusCode::FORBIDDEN, "Forbidden");
        refusal["details"] = json!({"causes": [{"reason": "NamespaceTerminating", "field": "metadata.namespace"}]});
        return (StatusCode::FORBIDDEN, refusal.to_string()).into_response();
    }
    let stored = objects.get(target.resource, target.namespace.unwrap_or_default(), name).unwrap_or_default();
    if stored["metadata"]["resourceVersion"] != metadata["resourceVersion"] {
        return failure(StatusCode::CONFLICT, if is_create { "AlreadyExists" } else { "Conflict" });
    }
    objects.put(target.resource, object).to_string().into_response()
}

type Lines = mpsc::Sender<Result<String, Infallible>>;

/// Like a real server, it ends a watch after the time that the caller asked for.
fn watch(shared: Shared, resource: String, version: u64, length: Duration) -> Response {
    let (sender, lines) = mpsc::channel(1);
    tokio::spawn(async move {
        let mut faults = shared.lock().fault.subscribe();
        let fault = tokio::select! {
            biased;
            fault = async { *faults.wait_for(Option::is_some).await.ok()? } => fault,
            _ = timeout(length, send_changes(&shared, &resource, version, &sender)) => None,
        };
        match fault {
            Some(Fault::Hung | Fault::SilentWatches) => sender.closed().await,
            Some(Fault::ErrorInWatches(code)) => send_error(&sender, status_code(code), "Fault").await,
            Some(Fault::Status(_) | Fault::RefusedWatches(_) | Fault::ExpiredContinueTokens) | None => {}
        }
    });
    Body::from_stream(ReceiverStream::new(lines)).into_response()
}

async fn send_changes(shared: &Shared, resource: &str, mut version: u64, sender: &Lines) {
    let mut changed = shared.lock().objects.subscribe(resource);
    loop {
        let Some((events, newest)) = shared.lock().objects.changes_after(resource, version) else { break };
        version = newest;
        if sender.send(Ok(events)).await.is_err() || changed.changed().await.is_err() {
            return;
        }
    }
    send_error(sender, StatusCode::GONE, "Expired").await;
}

async fn send_error(sender: &Lines, code: StatusCode, reason: &str) {
    let event = json!({"type": "ERROR", "object": status(code, reason)});
    let _ = sender.send(Ok(format!("{event}\n"))).await;
}

fn status_code(code: u16) -> StatusCode {
    StatusCode::from_u16(code).expect("an HTTP status")
}

fn failure(code: StatusCode, reason: &str) -> Response {
    (code, status(code, reason).to_string()).into_response()
}

fn status(code: StatusCode, reason: &str) -> Value {
    json!({"kind": "Status", "status": "Failure", "code": code.as_u16(), "reason": reason, "message": reason})
}
