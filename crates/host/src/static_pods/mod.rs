use nodewise_proto::v1::{Kubelet, NodeContext, StaticPods};

use crate::HostRoot;

pub fn read(_root: &HostRoot, _kubelet: &Kubelet, _node: &str, _context: Option<&NodeContext>) -> StaticPods {
    StaticPods::default()
}
