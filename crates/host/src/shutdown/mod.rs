use nodewise_proto::v1::{Kubelet, ShutdownState};

use crate::HostRoot;

pub fn read(_root: &HostRoot, _kubelet: &Kubelet) -> ShutdownState {
    ShutdownState::default()
}
