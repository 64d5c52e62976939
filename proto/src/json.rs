//! Protobuf's JSON mapping, with defaults written out.

use std::{collections::BTreeMap, sync::LazyLock};

use prost::{
    DecodeError, Name, decode_length_delimiter,
    encoding::{DecodeContext, decode_key, skip_field},
};
use prost_reflect::{DescriptorPool, DeserializeOptions, DynamicMessage, Kind, MessageDescriptor, SerializeOptions};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer, de,
    ser::{self, SerializeMap},
};

/// Without the comments and their places, which would be most of the pool's memory.
const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/bare_descriptors.bin"));

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(DESCRIPTORS).expect("the build script wrote valid descriptors"));

fn descriptor<M: Name>() -> MessageDescriptor {
    POOL.get_message_by_name(&M::full_name()).expect("every generated message has a descriptor")
}

/// A message as serde sees it. Serialize a `Json(&message)`; deserialize a `Json<Message>`.
#[derive(Debug)]
pub struct Json<M>(pub M);

impl<M: Name> Serialize for Json<&M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        JsonWithList::<M, ()> { rest: self.0, name: "", list: &[] }.serialize(serializer)
    }
}

/// A message with one of its lists given apart, because it is so long that even its encoding should not be held whole.
#[derive(Debug)]
pub struct JsonWithList<'a, M, E> {
    pub rest: &'a M,
    /// The list's name in JSON.
    pub name: &'static str,
    pub list: &'a [E],
}

/// A `DynamicMessage` takes several times the memory of the typed message, so only one entry of a list is held as one.
impl<M: Name, E: Serialize> Serialize for JsonWithList<'_, M, E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (descriptor, bytes) = (descriptor::<M>(), self.rest.encode_to_vec());
        let (mut messages, others) = split_fields(&descriptor, &bytes).map_err(ser::Error::custom)?;
        let others = serde_json::to_value(Encoded(descriptor.clone(), &others)).map_err(ser::Error::custom)?;
        let mut object = serializer.serialize_map(None)?;
        for field in descriptor.fields() {
            let name = field.json_name();
            match (messages.remove(&field.number()), others.get(name)) {
                _ if name == self.name => object.serialize_entry(name, self.list)?,
                (Some(list), _) if field.is_list() => object.serialize_entry(name, &list)?,
                (Some(one), _) => object.serialize_entry(name, &one[0])?,
                (None, Some(other)) => object.serialize_entry(name, other)?,
                (None, None) => {}
            }
        }
        object.end()
    }
}

struct Encoded<'a>(MessageDescriptor, &'a [u8]);

impl Serialize for Encoded<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        DynamicMessage::decode(self.0.clone(), self.1)
            .map_err(ser::Error::custom)?
            .serialize_with_options(serializer, &SerializeOptions::new().skip_default_fields(false))
    }
}

type ByField<'a> = BTreeMap<u32, Vec<Encoded<'a>>>;

/// The messages that a message holds, by the number of their field, and the encoding of all its other fields.
fn split_fields<'a>(
    descriptor: &MessageDescriptor,
    mut bytes: &'a [u8],
) -> Result<(ByField<'a>, Vec<u8>), DecodeError> {
    let (mut messages, mut others) = (ByField::new(), Vec::new());
    while !bytes.is_empty() {
        let from_key = bytes;
        let (number, wire_type) = decode_key(&mut bytes)?;
        let mut from_value = bytes;
        skip_field(wire_type, number, &mut bytes, DecodeContext::default())?;
        match descriptor.get_field(number).filter(|field| !field.is_map()).map(|field| field.kind()) {
            Some(Kind::Message(inner)) => {
                let length = decode_length_delimiter(&mut from_value)?;
                messages.entry(number).or_default().push(Encoded(inner, &from_value[..length]));
            }
            _ => others.extend_from_slice(&from_key[..from_key.len() - bytes.len()]),
        }
    }
    Ok((messages, others))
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
    use crate::v1::{Basis, Blocker, EmptyDir, NodeScaleDown, NodeStorage};

    #[test]
    fn defaults_are_written_and_unknowns_are_absent() {
        let node = serde_json::to_value(Json(&NodeScaleDown::default())).unwrap();
        assert_eq!(node["nodeGroup"], "");
        assert!(node.get("removable").is_none());
    }

    #[test]
    fn a_message_is_written_in_parts_as_it_would_be_whole() {
        fn check<M: Name>(message: M) {
            let whole = serde_json::to_string(&Encoded(descriptor::<M>(), &message.encode_to_vec())).unwrap();
            assert_eq!(serde_json::to_string(&Json(&message)).unwrap(), whole);
        }
        let blockers = vec![Blocker::default(), Blocker { pods: vec!["a".into()], ..Blocker::default() }];
        check(NodeScaleDown { blockers, removable: Some(false), utilization: 0.1, ..NodeScaleDown::default() });
        check(NodeStorage { log_bytes: [("uid".into(), 5)].into(), ..NodeStorage::default() });
        check(Basis { now: Some(prost_types::Timestamp { seconds: 1, nanos: 0 }), ..Basis::default() });
        check(Basis::default());
    }

    #[test]
    fn wide_numbers_are_strings_and_later_fields_are_ignored() {
        let Json(read): Json<EmptyDir> = serde_json::from_value(json!({"usedBytes": "7", "addedLater": 1})).unwrap();
        assert_eq!(serde_json::to_value(Json(&read)).unwrap()["usedBytes"], "7");
    }
}
