//! The lines that the kubelet's shutdown manager logs from `-v=1`.
//!
//! The kubelet writes to its standard error, so the journal has each line as one field. It is klog's text or JSON, and
//! k0s quotes either once more. The messages and keys are those of `pkg/kubelet/nodeshutdown`.

/// Every line of interest has this in it.
pub const PREFIX: &str = "Shutdown manager ";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KubeletLine {
    Began,
    CalledOff,
    Stopping { namespace: String, name: String, grace_seconds: i64 },
    Stopped { namespace: String, name: String },
    StageTimedOut,
    Finished,
}

impl KubeletLine {
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.replace('\\', "");
        let (_, message) = line.split_once(PREFIX)?;
        if message.starts_with("processing shutdown event") {
            Some(Self::Began)
        } else if message.starts_with("completed processing shutdown event") {
            Some(Self::Finished)
        } else if message.starts_with("detected new shutdown event") {
            (name_at(value_of(message, "event")?) == "false").then_some(Self::CalledOff)
        } else if message.starts_with("killing pod with gracePeriod") {
            let ((namespace, name), grace) = (pod(message)?, name_at(value_of(message, "gracePeriod")?));
            Some(Self::Stopping { namespace, name, grace_seconds: grace.parse().ok()? })
        } else if message.starts_with("pod killing time out") {
            Some(Self::StageTimedOut)
        } else if message.starts_with("finished killing pod") {
            pod(message).map(|(namespace, name)| Self::Stopped { namespace, name })
        } else {
            None
        }
    }
}

fn pod(message: &str) -> Option<(String, String)> {
    let pod = value_of(message, "pod")?;
    let (namespace, name) =
        if pod.starts_with('{') { (value_of(pod, "namespace")?, value_of(pod, "name")?) } else { pod.split_once('/')? };
    Some((name_at(namespace).into(), name_at(name).into()))
}

/// The rest of a line from the start of a key's value, in either format.
fn value_of<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!(" {key}=")).or_else(|| text.split_once(&format!("\"{key}\":")))?;
    Some(rest.trim_start_matches('"'))
}

/// The name or number that a text begins with. Nothing else of a log leaves the node.
pub fn name_at(text: &str) -> &str {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || matches!(character, '-' | '.');
    text.split(|character| !is_in_name(character)).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_json_and_quoted_lines_say_the_same() {
        let stopping = KubeletLine::Stopping { namespace: "shop".into(), name: "web-0.a".into(), grace_seconds: 7 };
        for line in [
            r#"I1225 11:53:14.5 1 m.go:151] "Shutdown manager killing pod with gracePeriod" pod="shop/web-0.a" gracePeriod=7"#,
            r#"{"msg":"Shutdown manager killing pod with gracePeriod","pod":{"name":"web-0.a","namespace":"shop"},"gracePeriod":7}"#,
            r#"level=info msg="I1225 \"Shutdown manager killing pod with gracePeriod\" pod=\"shop/web-0.a\" gracePeriod=7" component=kubelet"#,
        ] {
            assert_eq!(KubeletLine::parse(line).as_ref(), Some(&stopping), "{line}");
        }
    }

    #[test]
    fn only_a_false_event_calls_a_shutdown_off() {
        let parse = |event| {
            KubeletLine::parse(&format!(
                r#""Shutdown manager detected new shutdown event, isNodeShuttingDownNow" {event}"#
            ))
        };
        assert_eq!((parse("event=false"), parse("event=true")), (Some(KubeletLine::CalledOff), None));
    }
}
