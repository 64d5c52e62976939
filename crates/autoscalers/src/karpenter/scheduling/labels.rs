//! The node labels that Karpenter and its providers for AWS, EKS Auto Mode and Azure know by name.

use nodewise_model::{
    BETA_INSTANCE_TYPE_LABEL, BETA_REGION_LABEL, BETA_ZONE_LABEL, CAPACITY_TYPE_LABEL, INSTANCE_TYPE_LABEL, Labels,
    NodeClassReference, REGION_LABEL, ZONE_LABEL,
};

use crate::karpenter::setup::POOL_LABEL;

pub const ARCHITECTURE: &str = "kubernetes.io/arch";
pub const OPERATING_SYSTEM: &str = "kubernetes.io/os";
pub const ZONE_ID: &str = "topology.k8s.aws/zone-id";
pub const AZURE_DISK_ZONE: &str = "topology.disk.csi.azure.com/zone";
const AWS_PREFIX: &str = "karpenter.k8s.aws/";
const AUTO_MODE_PREFIX: &str = "eks.amazonaws.com/";

/// Labels that Karpenter reads as another one (`NormalizedLabels`).
const ALIASES: &[(&str, &str)] = &[
    (BETA_ZONE_LABEL, ZONE_LABEL),
    (BETA_REGION_LABEL, REGION_LABEL),
    (BETA_INSTANCE_TYPE_LABEL, INSTANCE_TYPE_LABEL),
    ("beta.kubernetes.io/arch", ARCHITECTURE),
    ("beta.kubernetes.io/os", OPERATING_SYSTEM),
    ("topology.ebs.csi.aws.com/zone", ZONE_LABEL),
    ("topology.ebs.csi.eks.amazonaws.com/zone", ZONE_LABEL),
    (AZURE_DISK_ZONE, ZONE_LABEL),
    ("topology.gke.io/zone", ZONE_LABEL),
];

/// The well-known labels that do not follow from the instance type.
const OTHER_WELL_KNOWN: &[&str] = &[
    POOL_LABEL,
    ZONE_LABEL,
    CAPACITY_TYPE_LABEL,
    ZONE_ID,
    "karpenter.k8s.aws/capacity-reservation-id",
    "karpenter.k8s.aws/capacity-reservation-type",
    "eks.amazonaws.com/compute-type",
    "kubernetes.azure.com/cluster",
    "kubernetes.azure.com/mode",
    "kubernetes.azure.com/os-sku",
    "kubernetes.azure.com/scalesetpriority",
];

pub fn normalized(key: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| *alias == key).map_or(key, |(_, real)| real)
}

/// The value of a normalized key, which a node may have under an alias alone.
pub fn value<'a>(labels: &'a Labels, key: &str) -> Option<&'a str> {
    let mut aliases = ALIASES.iter().filter(|(_, real)| *real == key);
    labels.get(key).or_else(|| aliases.find_map(|(alias, _)| labels.get(alias))).map(String::as_str)
}

/// Whether a pod may ask for this label from a NodePool that does not mention it.
pub fn is_well_known(key: &str) -> bool {
    OTHER_WELL_KNOWN.contains(&key) || describes_machine(key)
}

/// Whether the instance type decides this label.
pub fn describes_machine(key: &str) -> bool {
    let is_of_provider = |(domain, name): (&str, &str)| {
        (domain.starts_with("karpenter.") || ["eks.amazonaws.com", "kubernetes.azure.com"].contains(&domain))
            && (name.starts_with("instance-") || name.starts_with("sku-"))
    };
    [INSTANCE_TYPE_LABEL, ARCHITECTURE, OPERATING_SYSTEM, REGION_LABEL, "node.kubernetes.io/windows-build"]
        .contains(&key)
        || key.split_once('/').is_some_and(is_of_provider)
}

/// The key under which a machine's label is kept. EKS Auto Mode has the AWS provider's labels under a prefix of its own,
/// and one catalogue serves both.
pub fn machine_key(key: &str) -> &str {
    key.strip_prefix(AWS_PREFIX).or_else(|| key.strip_prefix(AUTO_MODE_PREFIX)).unwrap_or(key)
}

/// What the name of an EC2 type such as `c7gn.xlarge` spells out, by [`machine_key`].
pub fn in_ec2_name(name: &str) -> Option<[(&'static str, &str); 5]> {
    let (family, size) = name.split_once('.')?;
    let (category, rest) = family.split_at(family.find(|letter: char| !letter.is_ascii_lowercase())?);
    let (generation, options) = rest.split_at(rest.find(|digit: char| !digit.is_ascii_digit()).unwrap_or(rest.len()));
    let is_graviton = options.contains('g') || family == "a1";
    (!["", "mac"].contains(&category) && !generation.is_empty()).then_some([
        ("instance-family", family),
        ("instance-size", size),
        ("instance-category", category),
        ("instance-generation", generation),
        (ARCHITECTURE, if is_graviton { "arm64" } else { "amd64" }),
    ])
}

/// The label that holds the name of a node's class.
pub fn of_node_class(class: &NodeClassReference) -> Option<&'static str> {
    let known = [
        "karpenter.k8s.aws/ec2nodeclass",
        "eks.amazonaws.com/nodeclass",
        "karpenter.azure.com/aksnodeclass",
        "karpenter.kwok.sh/kwoknodeclass",
    ];
    let key = format!("{}/{}", class.group, class.kind.to_ascii_lowercase());
    known.into_iter().find(|known| *known == key)
}
