//! Between jiff's timestamps and protobuf's.

pub use prost_types::Timestamp as ProtoTime;

/// The protobuf form of a time.
pub fn to_proto(time: jiff::Timestamp) -> ProtoTime {
    ProtoTime { seconds: time.as_second(), nanos: time.subsec_nanosecond() }.normalized()
}

/// The time in a message's field. `None` if it is absent or out of range.
pub fn from_proto(time: Option<ProtoTime>) -> Option<jiff::Timestamp> {
    time.and_then(|time| jiff::Timestamp::new(time.seconds, time.nanos).ok())
}
