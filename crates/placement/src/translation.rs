//! In-tree volumes as their CSI drivers see them. Mirrors kubernetes/csi-translation-lib.
//!
//! Kubernetes translates a copy in memory, so the stored object never shows the result.

use std::{collections::BTreeSet, fmt};

use nodewise_model::{
    BETA_REGION_LABEL, BETA_ZONE_LABEL, Labels, NodeSelectorTerm, PersistentVolume, REGION_LABEL, Requirement, Source,
    ZONE_LABEL,
};

/// An in-tree plugin and the driver that replaced it.
#[derive(Debug, PartialEq, Eq)]
pub struct Plugin {
    pub name: &'static str,
    pub driver: &'static str,
    /// The node label that the driver sets to the zone.
    pub zone_key: Option<&'static str>,
}

const fn plugin(name: &'static str, driver: &'static str, zone_key: Option<&'static str>) -> Plugin {
    Plugin { name, driver, zone_key }
}

pub const GCE: &Plugin = &plugin("kubernetes.io/gce-pd", "pd.csi.storage.gke.io", Some("topology.gke.io/zone"));
pub const AWS: &Plugin = &plugin("kubernetes.io/aws-ebs", "ebs.csi.aws.com", Some("topology.ebs.csi.aws.com/zone"));
pub const CINDER: &Plugin =
    &plugin("kubernetes.io/cinder", "cinder.csi.openstack.org", Some("topology.cinder.csi.openstack.org/zone"));
pub const AZURE_DISK: &Plugin =
    &plugin("kubernetes.io/azure-disk", "disk.csi.azure.com", Some("topology.disk.csi.azure.com/zone"));
pub const AZURE_FILE: &Plugin = &plugin("kubernetes.io/azure-file", "file.csi.azure.com", None);
pub const VSPHERE: &Plugin =
    &plugin("kubernetes.io/vsphere-volume", "csi.vsphere.vmware.com", Some("topology.csi.vmware.com/zone"));
pub const PORTWORX: &Plugin = &plugin("kubernetes.io/portworx-volume", "pxd.portworx.com", None);

pub const PLUGINS: [&Plugin; 7] = [GCE, AWS, CINDER, AZURE_DISK, AZURE_FILE, VSPHERE, PORTWORX];

impl Plugin {
    pub fn named(name: &str) -> Option<&'static Self> {
        PLUGINS.into_iter().find(|plugin| plugin.name == name)
    }

    /// The plugin of an in-tree source, and the name of its disk.
    pub fn of(source: &Source) -> Option<(&'static Self, &str)> {
        let disks = [
            (GCE, &source.gce_persistent_disk),
            (AWS, &source.aws_elastic_block_store),
            (CINDER, &source.cinder),
            (AZURE_DISK, &source.azure_disk),
            (VSPHERE, &source.vsphere_volume),
            (PORTWORX, &source.portworx_volume),
        ];
        let disk = disks.into_iter().find_map(|(plugin, disk)| Some((plugin, disk.as_ref()?.id.as_str())));
        disk.or(source.azure_file.map(|_| (AZURE_FILE, "")))
    }
}

/// The node affinity that the scheduler tests on a node where the plugin is migrated, if it differs from the stored one.
/// Mirrors `translateTopologyFromInTreeToCSI`.
pub fn translated_affinity(volume: &PersistentVolume) -> Option<(&'static Plugin, Vec<NodeSelectorTerm>)> {
    let (plugin, _) = Plugin::of(&volume.spec.source).filter(|(plugin, _)| [GCE, AWS, CINDER].contains(plugin))?;
    let driver_key = plugin.zone_key?;
    let stored = volume.affinity().unwrap_or_default();
    let zone_key = translated_zone_key(stored, &volume.metadata.labels);
    let mut terms = stored.to_vec();
    if !rename(&mut terms, zone_key, driver_key) {
        let zones = volume.metadata.label(zone_key).into_iter().flat_map(split_zones).filter(|zone| !zone.is_empty());
        let zones: BTreeSet<&str> = zones.collect();
        if !zones.is_empty() {
            terms.resize_with(terms.len().max(1), NodeSelectorTerm::default);
            terms.iter_mut().for_each(|term| term.match_expressions.push(Requirement::among(driver_key, &zones)));
        }
    }
    if zone_key == BETA_ZONE_LABEL {
        rename(&mut terms, BETA_REGION_LABEL, REGION_LABEL);
    }
    (terms != stored).then_some((plugin, terms))
}

/// The zones in a volume's label, which a regional disk joins with `__`.
pub fn split_zones(label: &str) -> impl Iterator<Item = &str> {
    label.split("__").map(str::trim)
}

/// Which of the standard and the beta zone key is translated, as in `getTopologyLabel`. The other stays as it is.
fn translated_zone_key(terms: &[NodeSelectorTerm], labels: &Labels) -> &'static str {
    let keys = [ZONE_LABEL, BETA_ZONE_LABEL];
    let is_required = |key: &&str| terms.iter().flat_map(|term| &term.match_expressions).any(|one| one.key == *key);
    let is_label = |key: &&str| labels.contains_key(key);
    keys.into_iter().find(is_required).or_else(|| keys.into_iter().find(is_label)).unwrap_or(ZONE_LABEL)
}

/// Renames a key in every term, but only if it has a value in one.
fn rename(terms: &mut [NodeSelectorTerm], from: &str, to: &str) -> bool {
    let requirements = terms.iter_mut().flat_map(|term| &mut term.match_expressions);
    let found: Vec<&mut Requirement> = requirements.filter(|requirement| requirement.key == from).collect();
    let has_values = found.iter().any(|requirement| !requirement.values.is_empty());
    found.into_iter().filter(|_| has_values).for_each(|requirement| requirement.key = to.into());
    has_values
}

/// Why an in-tree disk has no CSI volume handle. Each has the value that is at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TranslationError {
    InvalidEbsVolumeId(String),
    UnmanagedAzureDiskKind(String),
    /// The zone label of a regional GCE disk.
    ZonesNotInOneRegion(String),
}

impl fmt::Display for TranslationError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidEbsVolumeId(id) => write!(out, "{id} is not an EBS volume ID"),
            Self::UnmanagedAzureDiskKind(kind) => {
                write!(out, "the driver takes only Managed disks, and its kind is {kind}")
            }
            Self::ZonesNotInOneRegion(label) => write!(out, "the zones in its label, {label}, are not of one region"),
        }
    }
}

/// The volume handle that `TranslateInTreePVToCSI` gives an in-tree disk. `labels` are those of its PersistentVolume.
pub fn handle(source: &Source, labels: &Labels) -> Result<String, TranslationError> {
    let Some((plugin, disk)) = Plugin::of(source) else { return Ok(String::new()) };
    let azure_kind = source.azure_disk.as_ref().map_or("", |disk| &disk.kind);
    if plugin == GCE {
        gce_handle(disk, labels)
    } else if let Some(address) = disk.strip_prefix("aws://").filter(|_| plugin == AWS) {
        let id = address.split_once('/').map_or("", |(_, path)| path.trim_matches('/'));
        let is_valid = id.starts_with("vol-") && !id.contains('/');
        if is_valid { Ok(id.into()) } else { Err(TranslationError::InvalidEbsVolumeId(disk.into())) }
    } else if azure_kind.is_empty() || azure_kind.eq_ignore_ascii_case("Managed") {
        Ok(disk.into())
    } else {
        Err(TranslationError::UnmanagedAzureDiskKind(azure_kind.into()))
    }
}

fn gce_handle(disk: &str, labels: &Labels) -> Result<String, TranslationError> {
    let mut values = [BETA_ZONE_LABEL, ZONE_LABEL].into_iter().filter_map(|key| labels.get(key));
    let label = values.find(|label| !label.is_empty()).map_or("UNSPECIFIED", String::as_str);
    if !label.contains("__") {
        return Ok(format!("projects/UNSPECIFIED/zones/{label}/disks/{disk}"));
    }
    let mut regions = label.split("__").map(|zone| {
        let (region, _) = zone.rsplit_once('-')?;
        (region.matches('-').count() == 1).then_some(region)
    });
    match regions.next().flatten() {
        Some(region) if regions.all(|other| other == Some(region)) => {
            Ok(format!("projects/UNSPECIFIED/regions/{region}/disks/{disk}"))
        }
        _ => Err(TranslationError::ZonesNotInOneRegion(label.into())),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn volume(source: &str, labels: Value, affinity: &[(&str, &str)]) -> PersistentVolume {
        let expressions: Vec<_> = affinity.iter().map(|(key, value)| Requirement::among(key, [value])).collect();
        let required =
            (!affinity.is_empty()).then(|| json!({"nodeSelectorTerms": [{"matchExpressions": expressions}]}));
        let spec = json!({source: {"volumeID": "disk"}, "nodeAffinity": {"required": required}});
        serde_json::from_value(json!({"metadata": {"labels": labels}, "spec": spec})).unwrap()
    }

    fn translated(volume: &PersistentVolume) -> Option<String> {
        let (_, terms) = translated_affinity(volume)?;
        Some(terms[0].match_expressions.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))
    }

    #[test]
    fn one_family_of_keys_is_renamed() {
        let gce = |affinity: &[_]| translated(&volume("gcePersistentDisk", json!({}), affinity)).unwrap();
        let expected = "topology.gke.io/zone In [a]; topology.kubernetes.io/region In [r]";
        assert_eq!(gce(&[(ZONE_LABEL, "a"), (REGION_LABEL, "r")]), expected);
        assert_eq!(gce(&[(BETA_ZONE_LABEL, "a"), (BETA_REGION_LABEL, "r")]), expected);
        let both = gce(&[(ZONE_LABEL, "a"), (BETA_ZONE_LABEL, "a")]);
        assert_eq!(both, format!("topology.gke.io/zone In [a]; {BETA_ZONE_LABEL} In [a]"));
    }

    #[test]
    fn a_label_becomes_affinity_for_three_plugins_only() {
        let of = |source| translated(&volume(source, json!({BETA_ZONE_LABEL: "b__ a__"}), &[]));
        assert_eq!(of("awsElasticBlockStore").unwrap(), "topology.ebs.csi.aws.com/zone In [a, b]");
        assert_eq!(of("cinder").unwrap(), "topology.cinder.csi.openstack.org/zone In [a, b]");
        assert_eq!([of("azureDisk"), of("vsphereVolume")], [None, None]);
        assert_eq!(translated(&volume("gcePersistentDisk", json!({}), &[])), None);
    }

    #[test]
    fn handles_are_those_of_the_drivers() {
        let of = |source: Value, zones: &str| {
            handle(&serde_json::from_value(source).unwrap(), &[(ZONE_LABEL.into(), zones.into())].into())
        };
        let gce = |zones| of(json!({"gcePersistentDisk": {"pdName": "d"}}), zones);
        assert_eq!(gce("us-east1-b__us-east1-c").unwrap(), "projects/UNSPECIFIED/regions/us-east1/disks/d");
        assert!(gce("us-east1-b__us-west1-c").is_err() && gce("a__b").is_err());
        let aws = |id| of(json!({"awsElasticBlockStore": {"volumeID": id}}), "");
        assert_eq!([aws("aws://z/vol-1"), aws("aws:///vol-1"), aws("vol-1")].map(Result::unwrap), ["vol-1"; 3]);
        assert!(aws("aws://z/disk").is_err() && of(json!({"azureDisk": {"kind": "Shared"}}), "").is_err());
    }
}
