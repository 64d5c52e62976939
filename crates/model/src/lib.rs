//! The parts of Kubernetes objects that nodewise judges.
//!
//! Each struct is a small subset of its API object, in the API's own shape. So one conversion, [`Object::from_json`],
//! serves watches, dumps and snapshots alike, and whatever is not named here, such as environment values, is never
//! kept. This crate does no I/O.

mod cluster;
mod container;
mod duration;
mod event;
mod intern;
mod kind;
mod meta;
mod name_map;
mod node;
mod object;
mod pod;
mod pod_spec;
mod pods_by_node;
mod quantity;
mod selector;
mod storage;
mod table;
mod version;
mod volume;
mod workload;

pub mod units;

pub use cluster::{Cluster, Coverage};
pub use container::*;
pub use duration::{InvalidDuration, parse_go_duration};
pub use event::*;
pub use intern::Interner;
pub use jiff::{SignedDuration, Timestamp};
pub use kind::Kind;
pub use meta::*;
pub use node::*;
pub use object::{InvalidObject, Object, Tables, drop_nulls};
pub use pod::*;
pub use pod_spec::*;
pub use quantity::{InvalidQuantity, Quantity, Resources};
pub use selector::*;
pub use storage::*;
pub use table::Table;
pub use version::Version;
pub use volume::*;
pub use workload::*;
