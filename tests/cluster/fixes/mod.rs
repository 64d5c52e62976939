//! Every printed command works: a fault is made, its commands are run as printed and in both orders, and it clears.

mod after_evictions;
mod attacher;
#[path = "../../cases/released/causes.rs"]
mod causes;
mod harness;
pub mod manifests;
mod node_harness;
mod on_kubelets;
mod on_logind;
mod on_nodes;
mod on_objects;
mod on_volumes;
mod registry;

/// Some rules, and the lab test that runs their printed commands.
type Proof = (&'static [&'static str], fn());
