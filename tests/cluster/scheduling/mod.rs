//! nodewise against the real kube-scheduler, on random pods over API-only nodes.
//!
//! The scheduler gets the pods one at a time and each is deleted again, so it judges every one against the cluster
//! that nodewise is given as a dump. `NODEWISE_SEED` chooses another cluster and other pods.

mod messages;
mod pods;
mod world;

use std::{collections::BTreeMap, env, fs};

use fastrand::Rng;
use nodewise_tests::{Lab, PATIENCE, eventually, items, nodewise_json};
use serde_json::{Value, json};

use crate::api::Api;

const PODS: usize = 560;
const KINDS: &str =
    "nodes,namespaces,pods,pv,pvc,storageclasses,csinodes,csidrivers,csistoragecapacities,volumeattachments";

/// What the scheduler did with a pod.
#[derive(Debug)]
enum Verdict {
    Placed(String),
    Refused(String),
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn nodewise_agrees_with_the_scheduler_on_random_pods() {
    let seed = env::var("NODEWISE_SEED").map_or(1, |seed| seed.parse().expect("NODEWISE_SEED is a number"));
    let (lab, mut random) = (Lab::up(), Rng::with_seed(seed));
    let api = Api::of(&lab);
    world::build(&lab, &api, &mut random);
    let mut wanted: Vec<Value> = (0..PODS).map(|index| pods::any(&mut random, &format!("pod-{index}"))).collect();
    wanted.extend((0..world::UNBOUND_CLAIMS).map(|index| pods::with_unbound_claim(&mut random, index)));

    let dump = tempfile::tempdir().unwrap();
    fs::write(dump.path().join("cluster.json"), lab.get(&[KINDS, "-A"]).to_string()).unwrap();
    let (pods, verdicts): (Vec<Value>, Vec<Verdict>) = wanted.iter().map(|pod| schedule(&api, pod)).unzip();
    fs::write(dump.path().join("pods.json"), json!({"kind": "List", "items": pods}).to_string()).unwrap();
    let answer = nodewise_json(&["pending", "--from", dump.path().to_str().unwrap()]);
    assert_eq!(items(&answer["pods"]).len(), pods.len());

    let (mut seen, mut disagreements) = (BTreeMap::<&str, usize>::new(), Vec::new());
    for (pod, verdict) in wanted.iter().zip(&verdicts) {
        let ours = items(&answer["pods"]).iter().find(|ours| ours["name"] == pod["metadata"]["name"]).unwrap();
        if !agree(ours, verdict) {
            disagreements.push(format!("{verdict:?}\n  nodewise: {}\n  pod: {pod}", ours["nodeSets"]));
        }
        let occurred = match verdict {
            Verdict::Placed(_) => vec!["placed"],
            Verdict::Refused(message) => messages::of_scheduler(message).into_keys().chain(["refused"]).collect(),
        };
        occurred.into_iter().for_each(|what| *seen.entry(what).or_default() += 1);
    }
    println!("seed {seed}, {} pods: {seen:#?}", pods.len());
    assert!(disagreements.is_empty(), "{} disagreements:\n{}", disagreements.len(), disagreements.join("\n"));
    assert!(seen["placed"].min(seen["refused"]) > PODS / 5, "one verdict is rare");
    let unseen: Vec<_> = messages::all().filter(|reason| !seen.contains_key(reason)).collect();
    assert!(unseen.is_empty(), "no pod was refused with {unseen:?}");
}

/// A pod that is placed must be on a node that nodewise says it fits. One that is refused must be so for the same
/// first reasons, on as many nodes.
fn agree(ours: &Value, verdict: &Verdict) -> bool {
    let sets = items(&ours["nodeSets"]);
    match verdict {
        Verdict::Placed(node) => {
            let fits = |set: &Value| items(&set["reasons"]).is_empty() && items(&set["nodes"]).contains(&json!(node));
            ours["schedulable"] == true && sets.iter().any(fits)
        }
        Verdict::Refused(message) => ours["schedulable"] == false && messages::agree(message, sets),
    }
}

/// Returns the pod as the API server admitted it.
fn schedule(api: &Api, pod: &Value) -> (Value, Verdict) {
    let (namespace, name) = (pod["metadata"]["namespace"].as_str().unwrap(), pod["metadata"]["name"].as_str().unwrap());
    let (admitted, home) = (api.create(pod), format!("/api/v1/namespaces/{namespace}"));
    let verdict = eventually(PATIENCE, &format!("a verdict on {name}"), || {
        let now = api.call("GET", &format!("{home}/pods/{name}"), &Value::Null);
        let is_refusal = |condition: &&Value| condition["type"] == "PodScheduled" && condition["status"] == "False";
        let refusal = items(&now["status"]["conditions"]).iter().find(is_refusal);
        // No provisioner runs, so for a claim that needs one the scheduler's choice shows on the claim.
        let chosen = now["spec"]["nodeName"].as_str().map(String::from).or_else(|| {
            let path = format!("{home}/persistentvolumeclaims/{name}");
            let claim = (namespace == world::UNBOUND_NAMESPACE).then(|| api.call("GET", &path, &Value::Null))?;
            claim["metadata"]["annotations"]["volume.kubernetes.io/selected-node"].as_str().map(String::from)
        });
        chosen.map(Verdict::Placed).or(refusal.map(|it| Verdict::Refused(it["message"].as_str().unwrap().into())))
    });
    api.call("DELETE", &format!("{home}/pods/{name}?gracePeriodSeconds=0"), &Value::Null);
    (admitted, verdict)
}
