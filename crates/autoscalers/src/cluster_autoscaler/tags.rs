//! The node-template tags of a cloud's scaling group. The cluster cannot show them, so the operator passes them on.

use super::value::FlagValue;
use crate::node_description::NodeDescription;

/// What the tags start with on AWS, and on Azure, where an underscore stands for each slash.
const AWS_PREFIX: &str = "k8s.io/cluster-autoscaler/node-template/";
const AZURE_PREFIX: &str = "k8s.io_cluster-autoscaler_node-template_";

/// `GROUP:label/KEY=VALUE`, `GROUP:taint/KEY=VALUE:EFFECT` or `GROUP:resources/NAME=AMOUNT`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tag {
    group: String,
    part: Part,
    key: String,
    value: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Label,
    Taint,
    Resource,
}

impl FlagValue for Vec<Tag> {
    const EXPECTED: &str = "GROUP:label/KEY=VALUE, GROUP:taint/KEY=VALUE:EFFECT or GROUP:resources/NAME=AMOUNT";

    /// Commas separate tags, because the chart can give each flag only once.
    fn parse(text: &str) -> Option<Self> {
        text.split(',').map(Tag::parse).collect()
    }
}

impl Tag {
    fn parse(text: &str) -> Option<Self> {
        let (name, value) = text.split_once('=')?;
        let (group, name) = name.rsplit_once(':')?;
        let name = match name.strip_prefix(AZURE_PREFIX) {
            Some(name) => name.replace('_', "/").replace("~2", "_"),
            None => name.strip_prefix(AWS_PREFIX).unwrap_or(name).into(),
        };
        let (part, key) = name.split_once('/')?;
        let part = match part {
            "label" => Part::Label,
            "taint" if value.contains(':') => Part::Taint,
            "resources" if value.parse::<nodewise_model::Quantity>().is_ok() => Part::Resource,
            _ => return None,
        };
        Some(Self { group: group.into(), part, key: key.into(), value: value.into() })
    }
}

/// The node that the tags describe for the group with one of these names.
pub(super) fn describe(tags: &[Tag], names: &[&str]) -> Option<NodeDescription> {
    let mut node = NodeDescription::generic();
    for Tag { part, key, value, .. } in tags.iter().filter(|tag| names.contains(&tag.group.as_str())) {
        match part {
            Part::Label => drop(node.labels.insert(key.clone(), value.clone())),
            Part::Taint => node.set_taint(&format!("{key}={value}")),
            Part::Resource => node.set_capacity(key, value),
        }
    }
    node.if_complete()
}
