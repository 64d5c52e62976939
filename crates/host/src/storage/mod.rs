#[cfg(test)]
pub(crate) mod fixture;

use nodewise_proto::v1::{Kubelet, NodeContext, NodeStorage};

use crate::HostRoot;

pub fn read(_root: &HostRoot, _kubelet: &Kubelet, _context: Option<&NodeContext>) -> NodeStorage {
    NodeStorage::default()
}
