//! Cluster Autoscaler's status ConfigMap: text up to 1.29, YAML since.

use nodewise_model::{Cluster, ConfigMap, Timestamp, drop_nulls};
use serde::Deserialize;

const TEXT_HEADING: &str = "Cluster-autoscaler status at ";

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Status {
    time: String,
    /// `Running` or `Initializing`.
    pub autoscaler_status: String,
    pub cluster_wide: Scope,
    pub node_groups: Vec<Scope>,
}

/// The whole cluster, or one group.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Scope {
    pub name: String,
    pub health: State,
    pub scale_up: State,
    pub scale_down: State,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct State {
    pub status: String,
    last_transition_time: String,
    pub cloud_provider_target: Option<u32>,
    pub min_size: Option<u32>,
    pub max_size: Option<u32>,
    pub backoff_info: Backoff,
    pub node_counts: NodeCounts,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct NodeCounts {
    /// The machines that have not become nodes within `--max-node-provision-time`.
    pub long_unregistered: u32,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Backoff {
    pub error_code: String,
    pub error_message: String,
}

impl Status {
    /// Whether the autoscaler has finished a loop, and manages nothing.
    pub fn lists_no_group(&self) -> bool {
        self.node_groups.is_empty()
            && self.autoscaler_status != "Initializing"
            && !self.cluster_wide.health.status.is_empty()
    }

    /// When the autoscaler last wrote it.
    pub fn time(&self) -> Option<Timestamp> {
        go_time(&self.time)
    }
}

impl Backoff {
    /// The cloud's code and message. Empty if there is neither.
    pub fn error(&self) -> String {
        let parts = [&*self.error_code, &self.error_message];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
    }
}

impl State {
    pub fn since(&self) -> Option<Timestamp> {
        go_time(&self.last_transition_time)
    }
}

pub(crate) fn find(cluster: &Cluster) -> Option<&ConfigMap> {
    cluster.config_maps.iter().next()
}

/// The status, or a sentence that says why it could not be read.
pub(crate) fn read(config_map: &ConfigMap) -> Result<Status, String> {
    let text = config_map.data.status.trim_start();
    let status = text.strip_prefix(TEXT_HEADING).map_or_else(|| from_yaml(text), |rest| Some(from_text(rest)));
    let says_something = |status: &Status| {
        !(status.autoscaler_status.is_empty()
            && status.cluster_wide.health.status.is_empty()
            && status.node_groups.is_empty())
    };
    status.filter(says_something).ok_or_else(|| {
        format!(
            "The status in ConfigMap {} could not be parsed in either of the autoscaler's forms, so its groups, sizes \
             and decisions are left out.",
            config_map.metadata.qualified_name()
        )
    })
}

fn from_yaml(text: &str) -> Option<Status> {
    let mut tree = nodewise_model::yaml::parse(text, Default::default()).ok()?;
    drop_nulls(&mut tree);
    serde_json::from_value(tree).ok()
}

fn from_text(text: &str) -> Status {
    let mut lines = text.lines().map(str::trim);
    let mut status = Status { time: lines.next().unwrap_or_default().into(), ..Status::default() };
    let mut condition = "";
    for line in lines {
        let (key, value) = line.split_once(':').map_or((line, ""), |(key, value)| (key, value.trim()));
        match key {
            "Initializing" => status.autoscaler_status = key.into(),
            "Name" => status.node_groups.push(Scope { name: value.into(), ..Scope::default() }),
            "Health" | "ScaleUp" | "ScaleDown" => {
                condition = key;
                *last_state(&mut status, condition) = text_state(value);
            }
            "LastTransitionTime" => last_state(&mut status, condition).last_transition_time = value.into(),
            _ => {}
        }
    }
    status
}

fn last_state<'a>(status: &'a mut Status, condition: &str) -> &'a mut State {
    let scope = status.node_groups.last_mut().unwrap_or(&mut status.cluster_wide);
    match condition {
        "ScaleUp" => &mut scope.scale_up,
        "ScaleDown" => &mut scope.scale_down,
        _ => &mut scope.health,
    }
}

/// From `Healthy (ready=3 cloudProviderTarget=3 (minSize=1, maxSize=9))`.
fn text_state(text: &str) -> State {
    let words = || text.split([' ', '(', ')', ',']);
    let number = |key: &str| words().find_map(|word| word.strip_prefix(key)?.parse().ok());
    State {
        status: words().next().unwrap_or_default().into(),
        cloud_provider_target: number("cloudProviderTarget="),
        min_size: number("minSize="),
        max_size: number("maxSize="),
        node_counts: NodeCounts { long_unregistered: number("longUnregistered=").unwrap_or(0) },
        ..State::default()
    }
}

/// RFC 3339, or `2024-01-02 03:04:05.1 +0000 UTC m=+86.2`. Go's zero time is none.
fn go_time(text: &str) -> Option<Timestamp> {
    let time = match text.split(' ').collect::<Vec<_>>()[..] {
        [date, time, offset, ..] => format!("{date}T{time}{offset}").parse(),
        _ => text.parse(),
    };
    time.ok().filter(|time| *time > Timestamp::UNIX_EPOCH)
}
