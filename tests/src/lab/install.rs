//! Installs nodewise on the lab from the project's own manifests.

use std::{fs, process::Command};

use serde_json::Value;

use super::Lab;
use crate::{binary, repository, run, run_with_input};

/// The image that the chart names unless told otherwise.
const DEFAULT_IMAGE: &str = concat!("localhost/nodewise:", env!("CARGO_PKG_VERSION"));
const TEST_IMAGE: &str = "lab.test/nodewise:test";

impl Lab {
    /// Applies `manifests/nodewise.yaml` with only the image changed, and waits for every running node's report.
    pub fn install(&self) {
        self.add_test_image();
        self.install_image(TEST_IMAGE);
    }

    /// The same, with an image that the nodes have already.
    pub fn install_image(&self, image: &str) {
        let manifest = fs::read_to_string(repository().join("manifests/nodewise.yaml")).expect("the manifest");
        self.deploy(&manifest, image);
    }

    /// Like [`Lab::install`], with these chart values. A second call changes the values.
    pub fn install_with(&self, values: &Value) {
        self.add_test_image();
        let mut render = self.command(repository().join("scripts/render-manifests"));
        self.deploy(&run_with_input(render.args(["--print", "--values", "-"]), values.to_string()).text(), TEST_IMAGE);
    }

    /// Waits until the aggregator is Ready and has a report from every running node.
    pub fn wait_for_nodewise(&self) {
        let nodes = self.running_nodes().len();
        self.kubectl(&["-n", "nodewise", "rollout", "status", "deployment/nodewise-aggregator", "--timeout=120s"]);
        self.wait_for_pods("nodewise", "app.kubernetes.io/name=nodewise-agent", nodes);
        self.wait_for_answer(&[], "every agent's report", |summary| summary["inspectedNodeCount"] == nodes);
    }

    fn deploy(&self, manifest: &str, image: &str) {
        assert!(manifest.contains(DEFAULT_IMAGE), "the manifest does not name {DEFAULT_IMAGE}");
        self.apply(manifest.replace(DEFAULT_IMAGE, image));
        self.wait_for_nodewise();
    }

    /// Gives the nodes `lab.test/nodewise:test`, which leaves out the command line to save the time of importing it.
    pub fn add_test_image(&self) {
        let root = tempfile::tempdir().expect("a temporary folder");
        let image = root.path().join("image");
        let programs = ["nodewise-agent", "nodewise-aggregator"].map(binary);
        run(Command::new("install").arg("-Dt").arg(image.join("usr/local/bin")).args(programs)).text();
        self.add_image(TEST_IMAGE, &image);
    }
}
