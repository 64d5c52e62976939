//! Reads the sentences in which the kubelet says why it evicted a pod (`pkg/kubelet/eviction/helpers.go`).
//!
//! The same text is the pod's `status.message`, the message of its `DisruptionTarget` condition and that of the Event.

use nodewise_model::{Meta, Quantity};
use nodewise_proto::{
    EvictionCause,
    v1::{Eviction, EvictionUsage, UsageKind},
};

/// The cause is unknown if the text is in no form that a kubelet is known to write.
pub fn read(message: &str) -> Eviction {
    let after = |marker: &str| message.split_once(marker).map(|(_, rest)| first_word(rest));
    let passed =
        |cause, limit: &str| Eviction { limit: limit.into(), limit_bytes: bytes(limit), ..Eviction::because(cause) };

    if let Some((volume, limit)) = after("Usage of EmptyDir volume ").zip(after(" exceeds the limit ")) {
        Eviction { volume: volume.into(), ..passed(EvictionCause::EmptyDirLimit, limit) }
    } else if let Some(limit) = after("exceeds the total limit of containers ") {
        passed(EvictionCause::PodEphemeralLimit, limit)
    } else if let Some((container, limit)) = after("Container ").zip(after(" its local ephemeral storage limit ")) {
        Eviction { container: container.into(), ..passed(EvictionCause::ContainerEphemeralLimit, limit) }
    } else if let Some(resource) = after("The node was low on resource: ") {
        let usage = offenders(message).filter_map(|(name, amount)| usage(resource, name, amount)).collect();
        Eviction { resource: resource.into(), usage, ..Eviction::because(EvictionCause::NodePressure) }
    } else if let Some((_, conditions)) = message.split_once("The node had condition: ") {
        let resource = conditions.trim_matches(['[', ']', '.', ' ']).into();
        Eviction { resource, ..Eviction::because(EvictionCause::RefusedUnderPressure) }
    } else if message.contains("in order to admit critical pod") {
        Eviction::because(EvictionCause::KubeletPreemption)
    } else if ["imminent node shutdown", "Node is shutting"].iter().any(|words| message.contains(words)) {
        Eviction::because(EvictionCause::NodeShutdown)
    } else {
        Eviction::because(EvictionCause::Unknown)
    }
}

/// An Event about pressure repeats the resource and the containers in annotations, which survive a cut or reworded text.
pub fn read_annotations(event: &Meta) -> Option<Eviction> {
    let resource = event.annotation("starved_resource")?;
    let list = |key| event.annotation(key).unwrap_or_default().split(',');
    let offenders = list("offending_containers").zip(list("offending_containers_usage"));
    let usage = offenders.filter_map(|(name, amount)| usage(resource, name, amount)).collect();
    Some(Eviction { resource: resource.into(), usage, ..Eviction::because(EvictionCause::NodePressure) })
}

/// The name and the amount in each `Container NAME was using AMOUNT, …`. A `Pod NAME was using …` has an empty name.
fn offenders(message: &str) -> impl Iterator<Item = (&str, &str)> {
    message.split(". ").filter_map(|sentence| {
        let (holder, amount) = sentence.split_once(" was using ")?;
        Some((holder.trim().strip_prefix("Container ").unwrap_or_default(), first_word(amount)))
    })
}

fn usage(resource: &str, container: &str, amount: &str) -> Option<EvictionUsage> {
    let kind = match resource {
        "memory" => UsageKind::Memory,
        "ephemeral-storage" => UsageKind::WritableLayerAndLogs,
        _ => return None,
    };
    Some(EvictionUsage {
        kind: kind.into(),
        name: container.into(),
        used_bytes: bytes(amount)?,
        source: "kubelet".into(),
        ..EvictionUsage::default()
    })
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default().trim_matches(['"', '.', ','])
}

fn bytes(quantity: &str) -> Option<u64> {
    quantity.parse::<Quantity>().ok()?.units().try_into().ok()
}
