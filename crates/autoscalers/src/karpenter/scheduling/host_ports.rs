//! Host ports, as Karpenter's `HostPortUsage` compares them.

use nodewise_model::{ContainerPort, PodSpec};

/// Unlike the scheduler, Karpenter does not count those of sidecars.
pub fn of(spec: &PodSpec) -> impl Iterator<Item = &ContainerPort> {
    spec.containers.iter().flat_map(|container| &container.ports)
}

/// The number of the first of a pod's ports that is taken.
pub fn first_taken(spec: &PodSpec, used: &[&ContainerPort]) -> Option<i32> {
    let is_tcp = |port: &ContainerPort| matches!(&*port.protocol, "" | "TCP");
    let is_on_every_address = |port: &ContainerPort| matches!(&*port.host_ip, "" | "0.0.0.0" | "::");
    let collide = |one: &ContainerPort, other: &ContainerPort| {
        one.host_port == other.host_port
            && (one.protocol == other.protocol || (is_tcp(one) && is_tcp(other)))
            && (one.host_ip == other.host_ip || is_on_every_address(one) || is_on_every_address(other))
    };
    of(spec).find(|port| used.iter().any(|other| collide(port, other))).map(|port| port.host_port)
}
