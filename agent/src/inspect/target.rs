//! The node that `inspect` looks at.

use std::fs;

use anyhow::Context;
use jiff::Timestamp;
use nodewise_findings::grouping;
use nodewise_host::{HostRoot, kubelet::Overrides};
use nodewise_host_rules::{Host, node_storage, shutdown};
use nodewise_proto::v1::{Inspection, NodeContext, Observation};

use super::opt_in;
use crate::{host_options::HostOptions, node::saved_context, storage_scan, witness};

pub struct Target {
    pub root: HostRoot,
    pub name: String,
    pub overrides: Overrides,
    storage: storage_scan::Options,
    /// What an agent on this node last heard from the cluster.
    pub context: Option<NodeContext>,
}

impl Target {
    pub fn open(options: &HostOptions, storage: storage_scan::Options) -> anyhow::Result<Self> {
        let path = &options.host_root;
        fs::read_dir(path)
            .with_context(|| format!("--host-root {} is not a folder that can be read", path.display()))?;
        let (root, overrides) = (HostRoot::new(path), options.kubelet.overrides());
        let context = saved_context(&options.state_dir());
        let given = options.node.clone().filter(|name| !name.is_empty());
        let name = given.or_else(|| Some(context.as_ref()?.node.clone()));
        let name = name.unwrap_or_else(|| nodewise_host::node_name(&root, &overrides));
        Ok(Self { context: context.filter(|context| context.node == name), root, name, overrides, storage })
    }

    pub fn observe(&self) -> Observation {
        let mut observation = nodewise_host::observe(&self.root, &self.name, &self.overrides, self.context.as_ref());
        opt_in::add(&self.root, self.context.as_ref(), self.storage, &mut observation);
        witness::ask_logind_once(&self.root, &mut observation);
        observation
    }

    pub fn judge(&self, observation: Observation) -> Inspection {
        let (context, now) = (self.context.as_ref(), Timestamp::now());
        let host = Host::new(&self.name, &observation, context, now);
        let shutdown_plan = host.as_ref().map(shutdown::plan);
        let empty_dirs = host.as_ref().map(node_storage::empty_dirs).unwrap_or_default();
        let report = nodewise_host_rules::judge(&self.name, observation, context, now);
        Inspection {
            node: report.node,
            findings: grouping::findings(&report.detections),
            not_checked: report.not_checked,
            empty_dirs,
            shutdown_plan,
            observation: report.observation,
            last_shutdown: None,
        }
    }
}
