//! A `QueryService` that is made from the API's descriptors, so it knows every call and field without being told.
//!
//! Every field of a reply is set. Each text is a mark that names its place, such as `«ShutdownPlan.bypasses»`, so what a
//! view shows of a reply can be read from its output.

use std::{
    collections::BTreeSet,
    convert::Infallible,
    future::ready,
    sync::{Arc, LazyLock, Mutex},
};

use axum::{
    Router,
    body::{Body, Bytes},
    http::{HeaderMap, Uri, header::CONTENT_TYPE},
};
use http_body_util::{BodyExt, Full};
use nodewise_proto::{Bearer, QueryClient, query_client};
use prost::{Message, Name};
use prost_reflect::{DescriptorPool, DynamicMessage, FieldDescriptor, Kind, MapKey, MessageDescriptor, Value};
use tokio::net::TcpListener;
use tonic::transport::Channel;

static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| DescriptorPool::decode(nodewise_proto::DESCRIPTORS).unwrap());

/// A text field holds notes if its name ends with one of these.
const NOTE_FIELDS: [&str; 8] = ["note", "notes", "caveat", "caveats", "warning", "warnings", "gaps", "violations"];
/// Some fields are notes whatever they are called.
const NOTE_FIELDS_OF_TYPES: [(&str, &str); 3] =
    [("Caveat", "message"), ("NotChecked", "reason"), ("ShutdownPlan", "bypasses")];

/// Views show different things when a flag is set, when it is not, and when it is not known.
#[derive(Clone, Copy, Debug)]
pub struct Flags(Option<bool>);

impl Flags {
    pub const ALL: [Self; 3] = [Self(Some(true)), Self(Some(false)), Self(None)];
}

pub struct Marked {
    message: DynamicMessage,
    /// The places of its notes and caveats.
    pub notes: BTreeSet<String>,
}

impl Marked {
    pub fn new(name: &str, flags: Flags) -> Self {
        let descriptor = POOL.get_message_by_name(&format!("nodewise.v1.{name}")).unwrap();
        let mut filler = Filler { flags, notes: BTreeSet::new(), ancestors: Vec::new() };
        Self { message: filler.message(descriptor, name), notes: filler.notes }
    }

    pub fn typed<R: Name + Default>(flags: Flags) -> R {
        Self::new(R::NAME, flags).message.transcode_to().unwrap()
    }
}

struct Filler {
    flags: Flags,
    notes: BTreeSet<String>,
    ancestors: Vec<MessageDescriptor>,
}

impl Filler {
    fn message(&mut self, descriptor: MessageDescriptor, place: &str) -> DynamicMessage {
        let mut message = DynamicMessage::new(descriptor.clone());
        self.ancestors.push(descriptor.clone());
        for field in descriptor.fields() {
            let place = format!("{place}.{}", field.name());
            let Some(value) = self.value(&field, &place) else { continue };
            let value = match (field.is_map(), field.is_list()) {
                // The Node page asks for a node's cost by this label.
                (true, _) => Value::Map(
                    [(MapKey::String("kubernetes.io/hostname".into()), Value::String(format!("«{place}»")))].into(),
                ),
                (_, true) => Value::List(vec![value; 2]),
                _ => value,
            };
            // The only values that do not fit are those of maps to anything but text, which hold no notes.
            let _ = message.try_set_field(&field, value);
        }
        self.ancestors.pop();
        message
    }

    fn value(&mut self, field: &FieldDescriptor, place: &str) -> Option<Value> {
        Some(match field.kind() {
            _ if field.name() == "next_page_token" || is_typed_twin(field) => return None,
            // Only `check` sets a finding's place in a file, and it has no page.
            _ if field.name() == "location" => return None,
            Kind::Message(inner) if self.ancestors.iter().filter(|outer| **outer == inner).count() > 1 => return None,
            Kind::Message(inner) => Value::Message(self.message(inner, place)),
            Kind::String => {
                self.notes.extend(is_note(field).then(|| place.into()));
                // All replies of one source have the same basis, apart from their caveats.
                let shared = (field.parent_message().name() == "Basis" && !is_note(field))
                    .then(|| format!("Basis.{}", field.name()));
                Value::String(format!("«{}»", shared.as_deref().unwrap_or(place)))
            }
            Kind::Bool => Value::Bool(self.flags.0?),
            Kind::Double => Value::F64(0.5),
            Kind::Int32 => Value::I32(2),
            Kind::Uint32 => Value::U32(2),
            Kind::Int64 => Value::I64(2),
            Kind::Uint64 => Value::U64(2 << 20),
            _ => return None,
        })
    }
}

fn is_note(field: &FieldDescriptor) -> bool {
    NOTE_FIELDS.iter().any(|ending| field.name().ends_with(ending))
        || NOTE_FIELDS_OF_TYPES.contains(&(field.parent_message().name(), field.name()))
}

/// Whether this list of `Caveat` only repeats, as data, the list of sentences beside it.
fn is_typed_twin(field: &FieldDescriptor) -> bool {
    let is_sentences =
        |other: FieldDescriptor| other.kind() == Kind::String && matches!(other.name(), "notes" | "caveats");
    field.kind().as_message().is_some_and(|kind| kind.name() == "Caveat")
        && field.parent_message().fields().any(is_sentences)
}

/// The places whose marks are in this output.
pub fn marks(output: &str) -> BTreeSet<String> {
    // The terminal writes a table's headers in capitals, and one of them is a mark.
    let places = output.split('«').skip(1).filter_map(|rest| rest.split_once('»')).map(|(place, _)| place);
    places.filter(|place| place.contains(char::is_lowercase)).map(String::from).collect()
}

/// Each call's name, and that of its reply.
pub fn calls() -> Vec<(String, String)> {
    let service = POOL.get_service_by_name("nodewise.v1.QueryService").unwrap();
    service.methods().map(|method| (method.name().into(), method.output().name().into())).collect()
}

/// A client of a new server on loopback, and the names of the replies that the server has sent.
pub async fn serve(flags: Flags) -> (QueryClient, Arc<Mutex<BTreeSet<String>>>) {
    let sent = Arc::new(Mutex::new(BTreeSet::new()));
    let log = sent.clone();
    let answer = move |uri: Uri, _request: Bytes| {
        let (_, reply) = calls().into_iter().find(|(call, _)| uri.path().ends_with(&format!("/{call}"))).unwrap();
        let message = Marked::new(&reply, flags).message.encode_to_vec();
        log.lock().unwrap().insert(reply);
        let frame = [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat();
        let trailers = HeaderMap::from_iter([("grpc-status".parse().unwrap(), 0.into())]);
        let body = Full::new(Bytes::from(frame)).with_trailers(ready(Some(Ok::<_, Infallible>(trailers))));
        ready(([(CONTENT_TYPE, "application/grpc")], Body::new(body)))
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let channel = Channel::from_shared(format!("http://{}", listener.local_addr().unwrap())).unwrap().connect_lazy();
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    (query_client(channel, Bearer::default()), sent)
}
