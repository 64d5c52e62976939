//! A small Kubernetes API server on loopback, for faults that a real one is slow to show.
//!
//! It gets, lists in pages, watches, creates and replaces objects of any kind, and reviews the tokens that it issued.
//! It validates nothing and asks no caller who it is. The cluster suite checks the same paths against the real server.

mod discovery;
mod objects;
mod routes;
mod tls_front;
mod tokens;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fs,
    net::SocketAddr,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use hyper_util::{
    rt::{TokioExecutor, TokioIo},
    server::conn::auto::Builder,
    service::TowerToHyperService,
};
use nodewise_model::Kind;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::watch;

use self::{objects::Objects, tokens::Tokens};
pub use self::{tls_front::TlsFront, tokens::Claims};
use crate::loopback::Server;

pub struct FakeApi {
    state: Shared,
    address: SocketAddr,
    server: Mutex<Option<Server>>,
    folder: TempDir,
}

/// A way to fail while the port stays open. It applies to the watches that are open, too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Every call is answered with this status.
    Status(u16),
    /// No call is answered, and no watch sends anything or ends.
    Hung,
    /// Open watches end, and new ones are answered with this status. Other calls work.
    RefusedWatches(u16),
    /// Watches start, and then neither send anything nor end. Other calls work.
    SilentWatches,
    /// Watches start, and then send an error with this status. Other calls work.
    ErrorInWatches(u16),
    /// Every page of a list but the first is answered with 410.
    ExpiredContinueTokens,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    objects: Objects,
    tokens: Tokens,
    fault: watch::Sender<Option<Fault>>,
    /// Resources by their plural, as are the keys of `calls`.
    denied: BTreeSet<String>,
    not_served: BTreeSet<String>,
    /// The statuses with which the next creates of a resource fail, and whether each is stored all the same.
    failures: BTreeMap<String, VecDeque<(u16, bool)>>,
    calls: BTreeMap<(&'static str, String), usize>,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FakeApi {
    /// A cluster of these Ready nodes.
    pub fn with_nodes(nodes: &[&str]) -> Self {
        let state = Shared::default();
        let server = serve(Server::ANY_PORT, &state);
        let folder = tempfile::tempdir().expect("a temporary folder");
        let api = Self { state, address: server.address, server: Mutex::new(Some(server)), folder };
        let kubeconfig = json!({
            "clusters": [{"name": "fake", "cluster": {"server": format!("http://{}", api.address)}}],
            "contexts": [{"name": "fake", "context": {"cluster": "fake", "namespace": "nodewise"}}],
            "current-context": "fake",
        });
        fs::write(api.kubeconfig(), kubeconfig.to_string()).expect("room for the kubeconfig");
        nodes.iter().for_each(|node| api.add_node(node));
        api
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.path().join("kubeconfig")
    }

    /// Creates or replaces an object.
    pub fn apply(&self, object: Value) {
        let plural = plural_of(object["kind"].as_str().expect("a kind"));
        self.state.lock().objects.put(&plural, object);
    }

    /// A Ready node in `zone-a`.
    pub fn add_node(&self, name: &str) {
        let size = json!({"cpu": "4", "memory": "16Gi", "pods": "110"});
        self.apply(json!({
            "kind": "Node",
            "metadata": {"name": name, "labels": {"topology.kubernetes.io/zone": "zone-a"}},
            "status": {"allocatable": size, "conditions": [{"type": "Ready", "status": "True"}]},
        }));
    }

    /// A running pod, whose UID is `uid-NAME`.
    pub fn add_pod(&self, namespace: &str, name: &str, node: &str) {
        self.apply(json!({
            "kind": "Pod",
            "metadata": {"namespace": namespace, "name": name, "uid": format!("uid-{name}")},
            "spec": {"nodeName": node, "containers": [{"name": "main", "image": "image"}]},
            "status": {"phase": "Running"},
        }));
    }

    /// The namespace of a cluster-scoped object is empty.
    pub fn get(&self, kind: &str, namespace: &str, name: &str) -> Option<Value> {
        self.state.lock().objects.get(&plural_of(kind), namespace, name)
    }

    pub fn list(&self, kind: &str, namespace: &str) -> Vec<Value> {
        let list = self.state.lock().objects.list(&plural_of(kind), Some(namespace), usize::MAX, None);
        crate::items(&serde_json::from_str::<Value>(&list).expect("a list")["items"]).to_vec()
    }

    pub fn delete(&self, kind: &str, namespace: &str, name: &str) {
        self.state.lock().objects.delete(&plural_of(kind), namespace, name);
    }

    /// Breaks every connection and refuses new ones. Objects can still be changed meanwhile.
    pub fn stop(&self) {
        *self.server.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    /// Serves again after [`FakeApi::stop`]. Like a real server, it has forgotten the changes before its start.
    pub fn resume(&self) {
        self.expire_watches();
        *self.server.lock().unwrap_or_else(PoisonError::into_inner) = Some(serve(self.address, &self.state));
    }

    /// `None` ends the fault for new calls. Those that hang stay so, as on a connection that was lost.
    pub fn set_fault(&self, fault: Option<Fault>) {
        self.state.lock().fault.send_replace(fault);
    }

    /// Ends every watch with 410 Gone.
    pub fn expire_watches(&self) {
        self.state.lock().objects.compact();
    }

    /// Answers 403 to every new call on this resource, given by its plural. `update secrets` denies only that verb,
    /// and `discovery` the discovery documents.
    pub fn deny(&self, resource: &str) {
        self.state.lock().denied.insert(resource.into());
    }

    /// Answers one more of the next creates of this resource with a status. With `is_stored`, only the answer is lost.
    pub fn fail_next_create(&self, resource: &str, code: u16, is_stored: bool) {
        self.state.lock().failures.entry(resource.into()).or_default().push_back((code, is_stored));
    }

    /// Makes all `tokenreviews` or `subjectaccessreviews` end with this error, as when a webhook is down.
    pub fn set_review_error(&self, resource: &'static str, error: Option<&'static str>) {
        self.state.lock().tokens.errors.insert(resource, error);
    }

    /// Answers 404 for a resource, as for a custom resource that is not installed.
    pub fn stop_serving(&self, resource: &str) {
        self.state.lock().not_served.insert(resource.into());
    }

    pub fn allow(&self, resource: &str) {
        self.state.lock().denied.remove(resource);
    }

    /// How often it was asked to `get`, `list`, `watch`, `create` or `update` a resource.
    pub fn calls(&self, verb: &'static str, resource: &str) -> usize {
        self.state.lock().calls.get(&(verb, resource.into())).copied().unwrap_or(0)
    }

    pub fn issue(&self, claims: Claims) -> String {
        self.state.lock().tokens.issue(claims)
    }

    /// Lets a ServiceAccount of the namespace `nodewise` get the non-resource URL `/nodewise/query`.
    pub fn add_viewer(&self, service_account: &str) {
        self.state.lock().tokens.add_viewer(service_account);
    }
}

fn serve(address: SocketAddr, state: &Shared) -> Server {
    let router = routes::router(state.clone());
    Server::start(address, move |socket| {
        let service = TowerToHyperService::new(router.clone());
        async move { Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(socket), service).await }
    })
}

fn plural_of(kind: &str) -> String {
    Kind::of("", kind).map_or_else(|| format!("{}s", kind.to_lowercase()), |kind| kind.plural().into())
}
