use nodewise_proto::v1::Kubelet;

use crate::HostRoot;

/// What the operator says about the kubelet, which beats what is found.
#[derive(Clone, Debug, Default)]
pub struct Overrides {}

#[derive(Debug, thiserror::Error)]
#[error("no kubelet was found")]
pub struct NoKubelet;

pub fn find(_root: &HostRoot, _overrides: &Overrides) -> Result<Kubelet, NoKubelet> {
    Err(NoKubelet)
}
