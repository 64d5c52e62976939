//! What the test binaries share: the built programs, ways to run and await them, and the lab.
//!
//! These helpers panic with a message instead of returning an error, because a test could only fail on one.

mod answer;
pub mod drain_record;
mod fake_api;
pub mod held_cluster;
pub mod journals;
mod lab;
mod loopback;
pub mod manifest_samples;
pub mod older_aggregator;
mod outcome;
mod processes;
mod programs;
pub mod shutdown_lab;
mod wait;

pub use answer::{is_clear, items, lines_to_copy, of_rule, rules_found, text};
pub use fake_api::{Claims, FakeApi, Fault, TlsFront};
pub use lab::{BUSYBOX, Lab, LabNode, PortForward};
pub use loopback::{http_get, runtime};
pub use outcome::{Outcome, run, run_with_input};
pub use processes::{Agent, AgentStream, Aggregator, ForwardProxy, Process, Proxy, Ui};
pub use programs::{
    EXAMPLE, agent_command, binary, inspect, nodewise, nodewise_command, nodewise_json, nodewise_on,
    nodewise_on_objects, repository,
};
pub use wait::{Attempt, PATIENCE, eventually};
