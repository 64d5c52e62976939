//! Fills an engine from the Kubernetes API.
//!
//! Objects are converted as they arrive and put straight into the tables, so a relist never holds a second copy. A kind
//! that cannot be read is marked with the reason, and the others carry on.

mod failure;
mod raw;
#[cfg(test)]
mod tests;

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    pin::pin,
    time::Duration,
};

use futures::{StreamExt, future::join_all};
use kube::{
    Api, Client,
    core::ApiResource,
    runtime::watcher::{self, Event},
};
use nodewise_model::{Coverage, Kind, Object};
use nodewise_rules::{Agents, World};
use tokio::time::sleep;

use self::{failure::Failure, raw::RawObject};
use crate::{Engine, Source, provenance::STATUS_SELECTOR};

/// Half the usual, since a relist holds a page of every kind at once, in three forms.
const PAGE_SIZE: u32 = 250;
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(10);
/// How often to look for a custom resource that is not installed.
const NOT_SERVED_RETRY: Duration = Duration::from_secs(300);
/// Each object that cannot be read is logged, and this many are named in answers.
const MOST_CAVEATS: usize = 40;

/// Keeps the engine's cluster current, for ever.
pub async fn run(engine: Engine, client: Client) {
    join_all(Kind::ALL.iter().map(|kind| Feed::new(&engine, &client, *kind).follow())).await;
}

/// An engine that reads a cluster directly, with no agents. It has one view, unless it should `follow` changes.
pub async fn without_agents(client: Client, mut world: World, follow: bool) -> Engine {
    world.agents = Agents::Absent;
    let engine = Engine::new(world);
    engine.edit_state(|state| state.provenance.source = Source::Api);
    join_all(Kind::ALL.iter().map(|kind| Feed::new(&engine, &client, *kind).list_once())).await;
    let (world, provenance, _) = engine.current();
    let engine = Engine::fixed(world, provenance);
    if follow {
        tokio::spawn(run(engine.clone(), client));
        tokio::spawn(engine.clone().run());
    }
    engine
}

/// One kind's lists and watches.
struct Feed<'a> {
    engine: &'a Engine,
    client: &'a Client,
    kind: Kind,
    /// During a list, a hash of each name so far: whatever else is in the table has been deleted.
    listed: HashSet<u64>,
    hasher: RandomState,
    retry: Duration,
}

impl<'a> Feed<'a> {
    fn new(engine: &'a Engine, client: &'a Client, kind: Kind) -> Self {
        Self { engine, client, kind, listed: HashSet::new(), hasher: RandomState::new(), retry: FIRST_RETRY }
    }

    async fn list_once(mut self) {
        if let Err(failure) = self.read(false).await {
            self.engine.edit_state(|state| failure.record(self.kind, state));
        }
    }

    async fn follow(mut self) {
        while let Err(failure) = self.read(true).await {
            self.engine.edit_state(|state| failure.record(self.kind, state));
            sleep(if failure == Failure::NotServed { NOT_SERVED_RETRY } else { self.retry }).await;
            self.retry = LONGEST_RETRY.min(self.retry * 2);
        }
    }

    /// Reads from the first API version that serves the kind.
    async fn read(&mut self, follow: bool) -> Result<(), Failure> {
        let mut api_versions = vec![self.kind.api_version()];
        if self.kind.groups().any(|group| group == "cluster.x-k8s.io") {
            api_versions.extend(["cluster.x-k8s.io/v1beta1", "cluster.x-k8s.io/v1beta2"]);
            api_versions.dedup();
        }
        for api_version in api_versions {
            match self.read_version(api_version, follow).await {
                Err(Failure::NotServed) => {}
                result => return result,
            }
        }
        Err(Failure::NotServed)
    }

    async fn read_version(&mut self, api_version: &str, follow: bool) -> Result<(), Failure> {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let resource = ApiResource {
            group: group.into(),
            version: version.into(),
            api_version: api_version.into(),
            kind: self.kind.name().into(),
            plural: self.kind.plural().into(),
        };
        let field_selector = (self.kind == Kind::ConfigMap).then(|| STATUS_SELECTOR.into());
        let config = watcher::Config { field_selector, page_size: Some(PAGE_SIZE), ..watcher::Config::default() };
        let mut events = pin!(watcher::watcher(Api::<RawObject>::all_with(self.client.clone(), &resource), config));
        while let Some(event) = events.next().await {
            match event {
                Ok(Event::Init) => self.listed.clear(),
                Ok(Event::InitApply(object)) => {
                    self.listed.insert(self.hasher.hash_one(object.key()));
                    self.put(&object);
                }
                Ok(Event::InitDone) => {
                    self.finish_list();
                    if !follow {
                        break;
                    }
                }
                Ok(Event::Apply(object)) => self.put(&object),
                Ok(Event::Delete(object)) => self.remove(&object),
                // A broken or expired watch, which the watcher resumes or relists by itself.
                Err(watcher::Error::WatchFailed(_) | watcher::Error::WatchError(_)) => sleep(FIRST_RETRY).await,
                Err(error) => return Err(Failure::from(error)),
            }
            // A page arrives whole, and converting it should not hold up the streams that share this thread.
            tokio::task::consume_budget().await;
        }
        Ok(())
    }

    fn put(&self, raw: &RawObject) {
        let mut converted = Object::from_json(self.kind, raw.json());
        converted.iter_mut().for_each(Object::thin);
        self.engine.edit_state(|state| {
            let caveats = &mut state.provenance.caveats;
            match converted {
                Ok(object) => {
                    if !caveats.is_empty() {
                        caveats.remove(&self.caveat_key(raw));
                    }
                    state.world.cluster.put(object, &mut state.interner);
                }
                Err(invalid) => {
                    tracing::warn!(%invalid, "skipped an object");
                    if caveats.len() < MOST_CAVEATS {
                        caveats.insert(self.caveat_key(raw), invalid.to_string());
                    }
                }
            }
        });
    }

    fn remove(&self, raw: &RawObject) {
        let (namespace, name) = raw.key();
        self.engine.edit_state(|state| {
            state.provenance.caveats.remove(&self.caveat_key(raw));
            state.world.cluster.remove(self.kind, namespace, name);
        });
    }

    fn finish_list(&mut self) {
        let listed = std::mem::take(&mut self.listed);
        let before = self.engine.edit(|world| world.cluster.clone());
        let is_gone = |object: &Object| {
            let metadata = object.metadata();
            !listed.contains(&self.hasher.hash_one((metadata.namespace.as_str(), metadata.name.as_str())))
        };
        let gone: Vec<Object> = before.objects(self.kind).filter(is_gone).collect();
        self.engine.edit_state(|state| {
            for object in &gone {
                state.world.cluster.remove(self.kind, &object.metadata().namespace, &object.metadata().name);
            }
            state.world.cluster.set_coverage(self.kind, Coverage::Complete);
            state.provenance.caveats.remove(self.kind.name());
        });
        self.retry = FIRST_RETRY;
    }

    fn caveat_key(&self, raw: &RawObject) -> String {
        format!("{} {:?}", self.kind, raw.key())
    }
}
