//! Protobuf's JSON mapping, with defaults written out.

use std::sync::LazyLock;

use prost::Name;
use prost_reflect::{DescriptorPool, DeserializeOptions, DynamicMessage, MessageDescriptor, SerializeOptions};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(crate::DESCRIPTORS).expect("the build script wrote valid descriptors"));

fn descriptor<M: Name>() -> MessageDescriptor {
    POOL.get_message_by_name(&M::full_name()).expect("every generated message has a descriptor")
}

/// A message as serde sees it. Serialize a `Json(&message)`; deserialize a `Json<Message>`.
#[derive(Debug)]
pub struct Json<M>(pub M);

impl<M: Name> Serialize for Json<&M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        DynamicMessage::decode(descriptor::<M>(), self.0.encode_to_vec().as_slice())
            .map_err(ser::Error::custom)?
            .serialize_with_options(serializer, &SerializeOptions::new().skip_default_fields(false))
    }
}

impl<'de, M: Name + Default> Deserialize<'de> for Json<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A later release may have written fields that this one does not know.
        let options = DeserializeOptions::new().deny_unknown_fields(false);
        let message = DynamicMessage::deserialize_with_options(descriptor::<M>(), deserializer, &options)?;
        message.transcode_to().map(Json).map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::v1::{EmptyDir, NodeScaleDown};

    #[test]
    fn defaults_are_written_and_unknowns_are_absent() {
        let node = serde_json::to_value(Json(&NodeScaleDown::default())).unwrap();
        assert_eq!(node["nodeGroup"], "");
        assert!(node.get("removable").is_none());
    }

    #[test]
    fn wide_numbers_are_strings_and_later_fields_are_ignored() {
        let Json(read): Json<EmptyDir> = serde_json::from_value(json!({"usedBytes": "7", "addedLater": 1})).unwrap();
        assert_eq!(serde_json::to_value(Json(&read)).unwrap()["usedBytes"], "7");
    }
}
