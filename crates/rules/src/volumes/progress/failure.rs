//! The errors that drivers, controllers and the kubelet report. Their fixed wording is read here and nowhere else.

use nodewise_model::{Event, Timestamp, VolumeAttachment, VolumeError};

use super::Step;

#[derive(Clone, Copy, Debug)]
pub(in crate::volumes) struct Failure<'a> {
    pub source: &'a str,
    pub reason: &'a str,
    pub message: &'a str,
    pub first_time: Option<Timestamp>,
    pub last_time: Option<Timestamp>,
    pub code: Code,
}

/// The gRPC status codes to which the CSI specification gives a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::volumes) enum Code {
    /// The call ran out of time, or an earlier one is still under way. A slow operation looks like this too.
    Unfinished,
    InvalidArgument,
    NotFound,
    Denied,
    Exhausted,
    FailedPrecondition,
    Other,
}

impl<'a> Failure<'a> {
    pub fn of_event(event: &'a Event) -> Self {
        let Event { reason, message, .. } = event;
        let (first_time, last_time) = (event.first_time(), event.last_time());
        Self { source: event.component(), reason, message, first_time, last_time, code: Code::of(message) }
    }

    /// Unlike an Event, this stays for as long as the attach or the detach fails.
    pub fn of_attachment(attachment: &'a VolumeAttachment) -> Option<Self> {
        let (reason, error) = match attachment.metadata.deletion_timestamp {
            Some(_) => ("detachError", &attachment.status.detach_error),
            None => ("attachError", &attachment.status.attach_error),
        };
        let VolumeError { message, time } = error.as_deref()?;
        let source = &attachment.spec.attacher;
        Some(Self { source, reason, message, first_time: *time, last_time: *time, code: Code::of(message) })
    }

    /// The last of some Events, with the time of the first.
    pub fn latest(events: impl IntoIterator<Item = &'a Event>) -> Option<Self> {
        events.into_iter().map(Self::of_event).reduce(|one, other| Self {
            first_time: one.first_time.into_iter().chain(other.first_time).min(),
            ..if other.last_time > one.last_time { other } else { one }
        })
    }
}

impl Code {
    fn of(message: &str) -> Self {
        let name = message.split_once("rpc error: code = ").and_then(|(_, rest)| rest.split(' ').next());
        let timeouts = ["timed out waiting for", "context deadline exceeded", "attachment timeout"];
        match name {
            Some("DeadlineExceeded" | "Aborted" | "Canceled") => Self::Unfinished,
            Some("InvalidArgument" | "OutOfRange") => Self::InvalidArgument,
            Some("NotFound") => Self::NotFound,
            Some("PermissionDenied" | "Unauthenticated") => Self::Denied,
            Some("ResourceExhausted") => Self::Exhausted,
            Some("FailedPrecondition") => Self::FailedPrecondition,
            None if timeouts.iter().any(|words| message.contains(words)) => Self::Unfinished,
            _ => Self::Other,
        }
    }

    /// A part of findings' ids, so it must never change.
    pub fn key(code: Option<Self>) -> &'static str {
        match code {
            None | Some(Self::Unfinished) => "unanswered",
            Some(Self::InvalidArgument) => "invalid",
            Some(Self::NotFound) => "not-found",
            Some(Self::Denied) => "denied",
            Some(Self::Exhausted) => "exhausted",
            Some(Self::FailedPrecondition) => "precondition",
            Some(Self::Other) => "other",
        }
    }
}

/// What an Event about a pod says of its volumes.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum VolumeEvent<'a> {
    /// `volume` is the PersistentVolume's name for a claim, and else the name in the pod.
    Failed { step: Step, volume: &'a str },
    /// The controller writes this once, and never withdraws it.
    MultiAttach { volume: &'a str },
    /// The kubelet's wait ran out, with the volumes of these names in the pod not mounted.
    TimedOut { unmounted: Vec<&'a str> },
}

impl<'a> VolumeEvent<'a> {
    pub fn of(event: &'a Event) -> Option<Self> {
        if !["FailedAttachVolume", "FailedMount", "FailedMapVolume"].contains(&event.reason.as_str()) {
            return None;
        }
        if let Some((_, rest)) = event.message.split_once("unmounted volumes=[") {
            return Some(Self::TimedOut { unmounted: rest.split(']').next()?.split(' ').collect() });
        }
        let (operation, rest) = event.message.split_once(" for volume \"")?;
        let (volume, _) = rest.split_once('"')?;
        let is_one_of = |names: &[&str]| names.iter().any(|name| operation.contains(name));
        let step = if is_one_of(&["Multi-Attach"]) {
            return Some(Self::MultiAttach { volume });
        } else if is_one_of(&["AttachVolume.", ".WaitForAttach"]) {
            Step::Attach
        } else if is_one_of(&[".MountDevice", ".SetUpDevice"]) {
            Step::Stage
        } else {
            Step::Mount
        };
        Some(Self::Failed { step, volume })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_operation_belongs_to_its_step() {
        for (operation, step) in [
            ("AttachVolume.Attach failed", Step::Attach),
            ("MountVolume.WaitForAttach failed", Step::Attach),
            ("(combined from similar events): MountVolume.MountDevice failed", Step::Stage),
            ("MapVolume.SetUpDevice failed", Step::Stage),
            ("MapVolume.MapPodDevice failed", Step::Mount),
            ("MountVolume.NewMounter initialization failed", Step::Mount),
        ] {
            let message = format!(r#"{operation} for volume "data" : no MountDevice for volume "other""#);
            let event = Event { reason: "FailedMount".into(), message, ..Event::default() };
            assert_eq!(VolumeEvent::of(&event), Some(VolumeEvent::Failed { step, volume: "data" }), "{operation}");
        }
    }
}
