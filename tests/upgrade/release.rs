//! The released programs, image and chart, and the lab that they are installed on.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use nodewise_tests::{
    Attempt, Lab, Outcome, PATIENCE, eventually, items, run,
    shutdown_lab::{self, HOME, WORKER},
    text,
};
use serde_json::Value;

pub const AGENT: &str = "app.kubernetes.io/name=nodewise-agent";
pub const AGGREGATOR: &str = "app.kubernetes.io/name=nodewise-aggregator";
pub const RELEASED_IMAGE: &str = "lab.test/nodewise:released";
/// The image of [`Lab::add_test_image`].
pub const CURRENT_IMAGE: &str = "lab.test/nodewise:test";

/// A path in the folder that `tests/upgrade/build-release` fills.
pub fn released(path: &str) -> PathBuf {
    Path::new(&env::var_os("NODEWISE_RELEASE_DIR").expect("tests/upgrade/run sets NODEWISE_RELEASE_DIR")).join(path)
}

/// Two nodes that have the released image. [`WORKER`] is cordoned, so that the aggregator does not go down with it.
pub fn lab() -> Lab {
    let (lab, folder) = (Lab::up(), tempfile::tempdir().unwrap());
    let archive = folder.path().join("released.tar");
    let mut build = Command::new(released("source/scripts/build-image"));
    run(build.arg("--binaries").arg(released("")).arg("--archive").arg(&archive).arg(RELEASED_IMAGE)).text();
    run(Command::new("buildah").args(["rmi", RELEASED_IMAGE])).text();
    lab.load_image(&archive);
    thread::scope(|scope| {
        for node in [HOME, WORKER].map(|name| shutdown_lab::add_node(&lab, name)) {
            scope.spawn(move || node.boot());
        }
    });
    lab.kubectl(&["label", "node", WORKER, "pool=web"]);
    lab.kubectl(&["cordon", WORKER]);
    lab
}

#[track_caller]
pub fn helm(lab: &Lab, arguments: &[&str]) -> String {
    run(lab.command("helm").current_dir(nodewise_tests::repository()).arg("--namespace=nodewise").args(arguments))
        .text()
}

/// Installs the released chart as its manual says.
pub fn install_chart(lab: &Lab, flags: &[&str]) {
    lab.kubectl(&["create", "namespace", "nodewise"]);
    lab.kubectl(&["label", "namespace", "nodewise", "pod-security.kubernetes.io/enforce=privileged"]);
    let (chart, image) =
        (released("source/manifests/chart"), "--set=image.repository=lab.test/nodewise,image.tag=released");
    helm(lab, &[&["install", "nodewise", chart.to_str().unwrap(), image], flags].concat());
    wait_for_images(lab, RELEASED_IMAGE, RELEASED_IMAGE);
}

/// Waits until only these images run, and the aggregator has a report from both agents.
#[track_caller]
pub fn wait_for_images(lab: &Lab, aggregator: &str, agents: &str) {
    for (selector, image, count) in [(AGGREGATOR, aggregator, 1), (AGENT, agents, 2)] {
        eventually(2 * PATIENCE, &format!("{selector} to run {image}"), || {
            let pods = lab.get(&["pods", "-n", "nodewise", "-l", selector]);
            let images = items(&pods["items"]).iter().map(|pod| text(&pod["spec"]["containers"][0]["image"]));
            images.eq(vec![image; count])
        });
        lab.wait_for_pods("nodewise", selector, count);
    }
    lab.wait_for_answer(&[], "both agents' reports", |summary| summary["inspectedNodeCount"] == 2);
}

/// The released command line, in the lab's kube context.
pub fn released_nodewise(lab: &Lab, arguments: &[&str]) -> Outcome {
    run(lab.command(released("nodewise")).args(arguments))
}

/// Repeats a call of the released command line until `accept` takes its JSON answer, and returns that answer.
#[track_caller]
pub fn wait_for_released_answer<A: Attempt>(lab: &Lab, command: &str, accept: impl Fn(&Value) -> A) -> Value {
    eventually(PATIENCE, command, || {
        let answer = released_nodewise(lab, &Vec::from_iter(command.split(' ').chain(["-o", "json"]))).try_json()?;
        accept(&answer).into_result().map_err(|_| format!("{answer:#}"))?;
        Ok::<_, String>(answer)
    })
}
