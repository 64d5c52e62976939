//! Reads Kubernetes objects from the dumps that people really have.
//!
//! ```text
//! folder ─> file ─> gzip, xz, tar, zip ─> text ─> JSON and YAML documents ─> lists ─> one object at a time
//! ```
//!
//! Everything streams, so memory does not grow with a dump's size. An object that cannot be read is reported and
//! skipped. A file that is cut off, is not a dump or passes one of the [`limits`] is an error that says so.
//! What is wrong with a kind that nodewise does not read is no problem at all.

pub mod instance_types;
pub mod limits;
pub mod manifests;

mod archive;
mod archive_headers;
mod byte_counter;
mod collector;
mod converter;
mod error;
mod files;
mod input;
mod item;
mod json;
mod layout;
mod list;
mod markers;
mod relevance;
mod scan;
mod stream;
mod text;
mod typed_list;
mod yaml;
mod yaml_anchors;
mod yaml_block;
mod yaml_node;
mod yaml_parser;

pub use error::{Error, Limit, Problem};
pub use files::{read, read_until_full};
pub use item::{HostTree, Item, LATER_SNAPSHOT_API_VERSION, SNAPSHOT_API_VERSION};
pub use typed_list::{ListScope, TypedList};
