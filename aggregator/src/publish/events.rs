//! An Event for each finding that history sees open, change severity or clear. The API server expires them.
//!
//! Following history, and not the engine, means that a restart repeats nothing.

use futures::StreamExt;
use jiff::Timestamp;
use k8s_openapi::{
    api::{core::v1::ObjectReference, events::v1::Event},
    apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta},
};
use kube::api::{Api, PostParams};
use nodewise_engine::History;
use nodewise_model::{Cluster, Kind};
use nodewise_proto::{
    time::from_proto,
    v1::{Finding, HistoryEntry, HistoryFilter, Subject, WatchRequest},
};
use sha2::{Digest, Sha256};

use super::{
    publisher::{Outcome, Publisher, RETRY_DELAY},
    text::{camel_case, is_published, with_command},
};
use crate::history::{EntryKind, Store};

/// After this many, an Event is given up so that later ones are not held back for ever.
const MAX_ATTEMPTS: usize = 4;

pub async fn run(publisher: &Publisher, store: &Store) {
    let kinds = [EntryKind::Opened, EntryKind::Changed, EntryKind::Cleared].map(|kind| kind.as_str().into());
    let filter = HistoryFilter { kinds: kinds.into(), ..HistoryFilter::default() };
    let request = WatchRequest { filter: Some(filter), after_sequence: None };
    loop {
        if let Err(status) = follow(publisher, store, request.clone()).await {
            tracing::warn!(reason = status.message(), "some Events may not be published");
        }
        tokio::time::sleep(RETRY_DELAY).await;
    }
}

async fn follow(publisher: &Publisher, store: &Store, request: WatchRequest) -> Result<(), tonic::Status> {
    let mut entries = store.watch(request).await?;
    let mut writer = publisher.writer("event", "create events");
    while let Some(entry) = entries.next().await {
        let events = events(&entry?, &publisher.engine.view().world.cluster);
        for (namespace, event) in events {
            let api: Api<Event> = Api::namespaced(publisher.client.clone(), &namespace);
            for _ in 0..MAX_ATTEMPTS {
                if writer.write(&namespace, api.create(&PostParams::default(), &event)).await != Outcome::Unanswered {
                    break;
                }
            }
        }
    }
    Ok(())
}

/// An entry's Events, each with its namespace: one on the subject, or else one on each of the nodes that it lists.
fn events(entry: &HistoryEntry, cluster: &Cluster) -> Vec<(String, Event)> {
    let Some(finding) = entry.finding.as_ref().filter(|finding| is_published(finding)) else { return Vec::new() };
    let on_nodes = |nodes: &[String], is_cleared| -> Vec<_> {
        let nodes = nodes.iter().filter_map(|node| reference(&Subject::node(node), cluster));
        nodes.map(|node| event(entry, finding, node, is_cleared)).collect()
    };
    let is_cleared = EntryKind::of(&entry.kind) == Some(EntryKind::Cleared);
    let is_about_nodes = !entry.added_nodes.is_empty() || !entry.removed_nodes.is_empty();
    match (finding.subject.as_ref().and_then(|subject| reference(subject, cluster)), is_about_nodes) {
        (Some(subject), false) => vec![event(entry, finding, subject, is_cleared)],
        (Some(_), true) => Vec::new(),
        (None, false) => on_nodes(&finding.nodes, is_cleared),
        (None, true) => [on_nodes(&entry.added_nodes, false), on_nodes(&entry.removed_nodes, true)].concat(),
    }
}

/// `None` for a file, or an object that is gone. `kubectl describe` finds an object's Events by its UID.
fn reference(subject: &Subject, cluster: &Cluster) -> Option<ObjectReference> {
    let kind = Kind::of("", &subject.kind)?;
    let object = cluster.object(kind, &subject.namespace, &subject.name)?;
    Some(ObjectReference {
        api_version: Some(kind.api_version().into()),
        kind: Some(subject.kind.clone()),
        namespace: kind.is_namespaced().then(|| subject.namespace.clone()),
        name: Some(subject.name.clone()),
        uid: Some(object.metadata().uid.clone()),
        ..ObjectReference::default()
    })
}

fn event(entry: &HistoryEntry, finding: &Finding, regarding: ObjectReference, is_cleared: bool) -> (String, Event) {
    let (r#type, reason, note) = if is_cleared {
        let command = format!("nodewise history {}", finding.id);
        ("Normal", "FindingCleared".into(), with_command(&format!("{} has cleared.", finding.rule), &command))
    } else {
        let command = format!("nodewise findings {}", finding.id);
        let text = format!("{}: {}", camel_case(&finding.severity), finding.message);
        ("Warning", camel_case(&finding.rule), with_command(&text, &command))
    };
    let namespace = regarding.namespace.clone().unwrap_or_else(|| "default".into());
    let event = Event {
        metadata: ObjectMeta { name: Some(name(entry, finding, &regarding)), ..ObjectMeta::default() },
        event_time: Some(MicroTime(from_proto(entry.time).unwrap_or_else(Timestamp::now))),
        reporting_controller: Some("nodewise".into()),
        reporting_instance: Some("aggregator".into()),
        action: Some("Check".into()),
        type_: Some(r#type.into()),
        reason: Some(reason),
        note: Some(note),
        regarding: Some(regarding),
        ..Event::default()
    };
    (namespace, event)
}

/// The same at each attempt, so that one whose answer was lost does not lead to a second Event.
fn name(entry: &HistoryEntry, finding: &Finding, regarding: &ObjectReference) -> String {
    let (time, object) = (entry.time.unwrap_or_default(), regarding.name.as_deref().unwrap_or_default());
    let digest = Sha256::digest(format!("{} {} {} {object}", entry.sequence, time.seconds, time.nanos));
    let suffix = digest.iter().take(8).fold(0, |number, byte| (number << 8) | u64::from(*byte));
    format!("nodewise-{}-{suffix:016x}", finding.id)
}
