//! The parts of Kubernetes objects that nodewise judges.
//!
//! Each struct is a small subset of its API object, in the API's own shape. One conversion, [`Object::from_json`],
//! serves watches, dumps and snapshots alike. It prunes every field that is not named here, such as environment values.
//! Annotations, flags and the fields of custom objects are kept only by exact name, and free text is redacted, so
//! nothing that is built on the model can leak a secret. This crate does no I/O.

mod admission;
mod cluster;
mod command_line;
mod condition;
mod container;
mod coverage;
mod custom;
mod devices;
mod duration;
mod environment;
mod event;
mod instance_types;
mod intern;
mod invalid;
mod karpenter;
mod karpenter_settings;
mod kind;
mod location;
mod meta;
mod name_map;
mod node;
mod nulls;
mod object;
mod pod;
mod pod_spec;
mod pod_status;
mod pods_by_node;
mod quantity;
mod rare;
mod replicas;
mod role;
mod selector;
mod shared_name;
mod sorted_map;
mod storage;
mod table;
mod version;
mod volume;
mod workload;

pub mod annotations;
pub mod cancellation;
pub mod local_data;
pub mod node_context;
pub mod node_layout;
pub mod owner;
pub mod redact;
pub mod requests;
pub mod size;
pub mod text;
pub mod units;
pub mod yaml;

pub use admission::*;
pub use cluster::Cluster;
pub use command_line::{autoscaler_flag_value, is_autoscaler_script};
pub use condition::{Condition, PodConditions};
pub use container::*;
pub use coverage::{ApiProblem, Coverage, Omissions};
pub use custom::Custom;
pub use devices::*;
pub use duration::{InvalidDuration, parse_duration, parse_go_duration};
pub use event::*;
pub use instance_types::*;
pub use intern::Interner;
pub use invalid::{Identity, InvalidObject};
pub use jiff::{SignedDuration, Timestamp};
pub use karpenter::*;
pub use karpenter_settings::{KarpenterSetting, SettingValue};
pub use kind::{Kind, STATUS_SELECTOR};
pub use location::Location;
pub use meta::*;
pub use node::*;
pub use nulls::drop_nulls;
pub use object::{Object, Tables};
pub use pod::*;
pub use pod_spec::*;
pub use pod_status::{CommonStatus, Phase, PodStatus, StopReason};
pub use quantity::{InvalidQuantity, Quantity, Resources};
pub use rare::Rare;
pub use replicas::ObjectReader;
pub use role::Role;
pub use selector::*;
pub use shared_name::SharedName;
pub use sorted_map::SortedMap;
pub use storage::*;
pub use table::Table;
pub use version::Version;
pub use volume::*;
pub use workload::*;
