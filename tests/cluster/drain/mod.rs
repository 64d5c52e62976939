//! nodewise against real `kubectl drain`, controllers and scheduler, on random clusters.
//!
//! Many small clusters share one control plane, each with its own namespace and nodes. `NODEWISE_SEED` is the first
//! cluster's seed, and `NODEWISE_DRAINS` the number of clusters with API-only nodes. The recordings stay in
//! `target/drains`.

mod admission;
mod cluster;
mod kubectl;
mod kubelet;
mod manifests;
mod pods;
mod scenario;
mod settled;

use std::{env, fs, path::Path, sync::Mutex, thread};

use nodewise_tests::{Lab, drain_record::Agreement, repository};

use self::{cluster::Cluster, scenario::Scenario};
use crate::api::Api;

const API_ONLY_CLUSTERS: u64 = 100;
const CLUSTERS_WITH_KUBELETS: u64 = 3;
/// A drain mostly waits, since kubectl tries a refused eviction again only after five seconds.
const AT_ONCE: usize = 24;

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn nodewise_foretells_real_drains_of_random_clusters() {
    let number = |name, default| env::var(name).map_or(default, |text| text.parse().expect("a number"));
    let (first, count) = (number("NODEWISE_SEED", 1), number("NODEWISE_DRAINS", API_ONLY_CLUSTERS));
    let folder = repository().join("target/drains");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();

    let lab = Lab::up();
    let api = Api::of(&lab);
    manifests::priority_classes().iter().for_each(|class| drop(api.create(class)));
    let seeds = Mutex::new(first..first + count);
    let next_seed = || seeds.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..AT_ONCE {
            scope.spawn(|| {
                while let Some(seed) = next_seed() {
                    record(&lab, &api, &Scenario::of_api_only_nodes(seed), &folder);
                }
            });
        }
        for node in &Scenario::of_kubelets(first).nodes {
            let labels = format!(
                "{}={},{}={}",
                manifests::CLUSTER_LABEL,
                scenario::KUBELETS,
                nodewise_model::ZONE_LABEL,
                node.zone
            );
            lab.add_node(&node.name, &labels).boot();
        }
        for seed in first..first + CLUSTERS_WITH_KUBELETS {
            record(&lab, &api, &Scenario::of_kubelets(seed), &folder);
        }
    });
    Agreement::assert_on(&folder, (count + CLUSTERS_WITH_KUBELETS) as usize);
}

fn record(lab: &Lab, api: &Api, scenario: &Scenario, folder: &Path) {
    let mut cluster = Cluster::build(api, scenario);
    let dump = cluster.dump();
    kubectl::drain(lab, &mut cluster).save(&dump, &folder.join(format!("{}.json", scenario.namespace)));
    cluster.remove();
}
