//! The fuzz targets for parsers that a library exposes. The spool's is in the agent, and the framing's in the aggregator.

#![allow(clippy::unwrap_used)]

mod archives;
mod clusters;
mod dumps;
mod hosts;
mod instance_types;
mod journal;
mod values;
