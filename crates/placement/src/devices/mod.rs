//! The `DynamicResources` plugin: whether a node has free devices for a pod's ResourceClaims.
//!
//! Devices that several claims share by capacity, and those with a node selector of their own, are not mirrored. A pod
//! that could get one has a [`Doubt`](crate::claims::Doubt), and so has one with a selector that cannot be evaluated.

mod allocator;
mod cel;
mod cel_syntax;
mod claims;
mod in_use;
mod index;
#[cfg(test)]
mod tests;

pub use claims::claims_of;
pub(crate) use in_use::{DevicesInUse, Holdings};
pub(crate) use index::DeviceIndex;
pub use index::DeviceName;
