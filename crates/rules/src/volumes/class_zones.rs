//! The zones that a StorageClass names, as its provisioner reads them.

use std::collections::BTreeSet;

use nodewise_model::StorageClass;
use nodewise_placement::translation::{AWS, AZURE_DISK, CINDER, GCE, Plugin};

use super::{drivers, node_index::NodeIndex, text, zone_labels};

/// Where a class can make volumes.
pub(super) struct ClassZones {
    pub zones: BTreeSet<String>,
    /// The class's fields that name them, in one line.
    pub as_stored: String,
    /// What the driver is asked for, where an in-tree class is translated.
    pub as_translated: Option<String>,
}

/// `None` for a class that follows the nodes, or makes no volumes.
pub(super) fn of(index: &NodeIndex, class: &StorageClass) -> Option<ClassZones> {
    let plugin = Plugin::named(&class.provisioner);
    let (zones, as_stored) = by_parameter(class, plugin).unwrap_or_else(|| {
        let terms = &class.allowed_topologies;
        (zone_labels::listed_zones(index, terms), format!("allowedTopologies: {}", text::terms(terms)))
    });
    let key = plugin.and_then(|plugin| plugin.zone_key);
    let zones: BTreeSet<String> =
        zones.iter().map(|zone| zone_labels::as_driver_spells(key.unwrap_or_default(), zone).to_owned()).collect();
    let as_translated =
        plugin.zip(key).map(|(plugin, key)| format!("{key} In [{}] (for {})", text::zone_names(&zones), plugin.driver));
    (class.provisions() && !zones.is_empty()).then_some(ClassZones { zones, as_stored, as_translated })
}

fn by_parameter(class: &StorageClass, plugin: Option<&Plugin>) -> Option<(BTreeSet<String>, String)> {
    let names: &[&str] = match drivers::of_class(class) {
        driver if driver == CINDER.driver => &["availability"],
        // When a class names one of these drivers directly, the driver refuses a zone parameter and provisions nothing.
        driver if plugin.is_none() && [GCE, AWS, AZURE_DISK].iter().any(|known| known.driver == driver) => &[],
        _ => &["zone", "zones"],
    };
    let given = || class.parameters.iter().filter(|(key, _)| names.iter().any(|name| key.eq_ignore_ascii_case(name)));
    // The translation does not trim, so `a, b` names a zone that starts with a space.
    let zones: BTreeSet<String> = given().flat_map(|(_, value)| value.split(',')).map(String::from).collect();
    let fields: Vec<String> = given().map(|(key, value)| format!("parameters.{key}: {value}")).collect();
    (!zones.is_empty()).then(|| (zones, fields.join(", ")))
}
