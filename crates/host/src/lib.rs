//! Reads a Kubernetes node's file tree, live or copied.
//!
//! Every function blocks, changes nothing, and holds no descriptor once it returns. What cannot be read is reported
//! inside the observation, never as a failure of the whole. The live parts are Linux-only.

pub mod cgroups;
pub mod journal;
pub mod kubelet;
pub mod mounts;
pub mod shutdown;
pub mod static_pods;
pub mod storage;
pub mod system;

mod document;
#[cfg(test)]
mod fixture;
mod name;
mod proc;
#[cfg(test)]
mod recorded_tests;
mod root;

pub use name::node_name;
use nodewise_proto::v1::{NodeContext, Observation};
pub use root::HostRoot;

/// Reads everything about a node once.
pub fn observe(
    root: &HostRoot,
    node: &str,
    overrides: &kubelet::Overrides,
    context: Option<&NodeContext>,
) -> Observation {
    let observation = Observation { live: root.is_live(), system: system::read(root), ..Observation::default() };
    match kubelet::find(root, overrides) {
        Ok(kubelet) => Observation {
            static_pods: Some(static_pods::read(root, &kubelet, node, context, None)),
            storage: Some(storage::read(root, &kubelet, context)),
            shutdown: Some(shutdown::read(root)),
            kubelet: Some(kubelet),
            ..observation
        },
        Err(error) => Observation { kubelet_problem: error.to_string(), ..observation },
    }
}
