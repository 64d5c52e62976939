//! The settings of Karpenter's controller, where each came from, and how to change one.

use nodewise_findings::fix;
use nodewise_model::{Cluster, Container, KarpenterSetting, Kind, SettingValue, Version, Workload, owner};
use nodewise_proto::v1::{AutoscalerSetting, Subject};
use serde_json::json;

use crate::change::{Change, Edit, Effect};

const GATES: [&str; 5] = [SPOT_TO_SPOT, "StaticCapacity", "ReservedCapacity", "NodeOverlay", "NodeRepair"];
const SPOT_TO_SPOT: &str = "SpotToSpotConsolidation";

/// A setting that is off by default, and with which Karpenter removes more nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Switch {
    IgnorePreferences,
    BestEffortMinValues,
    SpotToSpot,
}

impl Switch {
    const ALL: [Self; 3] = [Self::IgnorePreferences, Self::BestEffortMinValues, Self::SpotToSpot];

    /// The setting, and its values for off and on.
    fn spelling(self) -> (KarpenterSetting, &'static str, &'static str) {
        match self {
            Self::IgnorePreferences => (KarpenterSetting::PreferencePolicy, "Respect", "Ignore"),
            Self::BestEffortMinValues => (KarpenterSetting::MinValuesPolicy, "Strict", "BestEffort"),
            Self::SpotToSpot => {
                (KarpenterSetting::FeatureGates, "SpotToSpotConsolidation=false", "SpotToSpotConsolidation=true")
            }
        }
    }

    /// What `--set` and `--autoscaler-flag` take to turn it on or off.
    pub fn flag(self, is_on: bool) -> String {
        let (setting, off, on) = self.spelling();
        format!("{}={}", setting.flag(), if is_on { on } else { off })
    }

    /// The first release that has it.
    pub(super) fn since(self) -> Version {
        match self {
            Self::IgnorePreferences => Version::v1(4, 0),
            Self::BestEffortMinValues => Version::v1(6, 0),
            Self::SpotToSpot => Version::v1(0, 0),
        }
    }
}

/// The switches that one simulation runs with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Policies([bool; 3]);

impl Policies {
    pub fn has(self, switch: Switch) -> bool {
        self.0[switch as usize]
    }

    pub fn with(mut self, switch: Switch) -> Self {
        self.0[switch as usize] = true;
        self
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// With each switch off that cannot be read.
    pub(super) policies: Policies,
    pub(super) unreadable: Vec<Switch>,
    /// A policy with a value that no mirrored release has, as `NAME=VALUE`.
    pub(super) unknown_policy: Option<String>,
    /// Whether its Deployment is scaled to zero.
    pub(super) is_stopped: bool,
    /// As `NAME=VALUE`, of which the last wins. `None` if they cannot be read.
    gates: Option<Vec<String>>,
    /// Its Deployment. A managed Karpenter has none.
    pub(super) controller: Option<Subject>,
    pub sources: Vec<AutoscalerSetting>,
}

/// Reads an override that is meant for Karpenter, under its flag's or its variable's name. `None` for any other.
pub(crate) fn parse_override(name: &str, value: &str) -> Option<Result<(String, String), String>> {
    let is_named = |switch: &Switch| [switch.spelling().0.flag(), &switch.spelling().0.variable()].contains(&name);
    let (setting, off, on) = Switch::ALL.into_iter().find(is_named)?.spelling();
    let is_valid = match setting {
        // Cluster Autoscaler has a flag of the same name.
        KarpenterSetting::FeatureGates if !GATES.iter().any(|gate| value.contains(gate)) => return None,
        KarpenterSetting::FeatureGates => value.split(',').all(|gate| parse_gate(gate).is_some()),
        _ => [off, on].contains(&value),
    };
    Some(
        is_valid
            .then(|| (setting.flag().into(), value.into()))
            .ok_or_else(|| format!("Karpenter's {name} takes {off} or {on}")),
    )
}

fn parse_gate(gate: &str) -> Option<(&str, bool)> {
    let (name, value) = gate.split_once('=')?;
    Some((name.trim(), value.trim().to_ascii_lowercase().parse().ok()?))
}

/// Karpenter's Deployment, and its container in that.
#[derive(Clone, Copy)]
pub(super) struct Controller<'a> {
    deployment: &'a Workload,
    pub container: &'a Container,
}

impl<'a> Controller<'a> {
    pub fn find(cluster: &'a Cluster) -> Option<Self> {
        cluster.deployments.iter().filter_map(Self::of).min_by_key(|controller| controller.is_stopped())
    }

    fn of(deployment: &'a Workload) -> Option<Self> {
        Some(Self {
            deployment,
            container: deployment.template().spec.containers.iter().find(|one| one.is_karpenter())?,
        })
    }

    fn is_stopped(self) -> bool {
        self.deployment.spec.replicas == Some(0)
    }
}

impl Settings {
    /// With no controller, `is_managed` says that the cloud runs Karpenter, and not that its Deployment is missing.
    pub(super) fn read(controller: Option<Controller>, is_managed: bool, overrides: &[(String, String)]) -> Self {
        let subject = controller.map(|controller| owner::subject(Kind::Deployment, &controller.deployment.metadata));
        let mut settings = Self { is_stopped: controller.is_some_and(Controller::is_stopped), ..Self::default() };
        for switch in Switch::ALL {
            let (setting, off, on) = switch.spelling();
            let (mut value, mut origin, mut source) = match subject.as_ref().zip(controller) {
                Some((subject, Controller { container, .. })) => match container.karpenter_setting(setting) {
                    Some(SettingValue::Flag(value) | SettingValue::Variable(value)) => {
                        (Some(value.into()), "read", subject.to_string())
                    }
                    Some(SettingValue::Indirect) => (None, "assumed", format!("{subject} takes it from elsewhere")),
                    None => (Some(off.to_owned()), "default", subject.to_string()),
                },
                // A cloud may turn a feature gate on without a trace in the cluster.
                None => {
                    let value = (is_managed && switch != Switch::SpotToSpot).then(|| off.into());
                    (value, "assumed", "no Deployment of Karpenter was found".into())
                }
            };
            for (_, given) in overrides.iter().filter(|(name, _)| name == setting.flag()) {
                let earlier = value.filter(|_| switch == Switch::SpotToSpot).map(|gates| format!("{gates},"));
                (value, origin, source) = (Some(earlier.unwrap_or_default() + given), "overridden", String::new());
            }
            let is_on = match value.as_deref() {
                None => {
                    settings.unreadable.push(switch);
                    false
                }
                Some(gates) if switch == Switch::SpotToSpot => {
                    settings.gates = Some(gates.split(',').map(String::from).collect());
                    settings.gate(SPOT_TO_SPOT) == Some(true)
                }
                Some(value) => {
                    if ![off, on].contains(&value) {
                        settings.unknown_policy = Some(format!("{}={value}", setting.variable()));
                    }
                    value == on
                }
            };
            settings.policies.0[switch as usize] = is_on;
            let value = value.unwrap_or_else(|| "unknown".into());
            settings.sources.push(AutoscalerSetting {
                name: setting.flag().into(),
                value,
                origin: origin.into(),
                source,
            });
        }
        Self { controller: subject, ..settings }
    }

    fn gate(&self, name: &str) -> Option<bool> {
        self.gates
            .iter()
            .flatten()
            .filter_map(|gate| parse_gate(gate))
            .rfind(|(own, _)| *own == name)
            .map(|(_, is_on)| is_on)
    }

    /// Where the gates are not shown, a static pool is itself the sign that they are in use.
    pub(super) fn scales_static_pools(&self) -> bool {
        self.gate("StaticCapacity").unwrap_or(self.gates.is_none() || self.controller.is_none())
    }

    /// NodeOverlays change prices and sizes, and are not read.
    pub(super) fn may_have_overlays(&self) -> bool {
        self.gate("NodeOverlay") == Some(true)
    }

    pub(super) fn uses_reservations(&self) -> bool {
        self.gate("ReservedCapacity").unwrap_or(true)
    }

    /// `None` where Karpenter is not the operator's to configure.
    pub(super) fn turn_on(&self, cluster: &Cluster, switch: Switch, advice: &str) -> Option<Change> {
        let (subject, (setting, _, on)) = (self.controller.as_ref()?, switch.spelling());
        let container = Controller::of(cluster.deployments.get(&subject.namespace, &subject.name)?)?.container;
        let (given, is_flag) = match container.karpenter_setting(setting) {
            Some(SettingValue::Flag(value)) => (value, true),
            Some(SettingValue::Variable(value)) => (value, false),
            Some(SettingValue::Indirect) => return None,
            None => ("", false),
        };
        let other_gates =
            given.split(',').filter(|gate| parse_gate(gate).is_some_and(|(name, _)| name != SPOT_TO_SPOT));
        let value = other_gates.chain([on]).collect::<Vec<_>>().join(",");
        let chart_value = match switch {
            Switch::IgnorePreferences => "preferencePolicy=Ignore",
            Switch::BestEffortMinValues => "minValuesPolicy=BestEffort",
            Switch::SpotToSpot => "featureGates.spotToSpotConsolidation=true",
        };
        let mut steps = vec![fix::advice(&format!("{advice} In Karpenter's chart, that is settings.{chart_value}."))];
        if is_flag {
            steps.push(fix::advice(&format!("Change its flag to --{}={value} in {subject}.", setting.flag())));
        } else {
            let own = json!({"name": container.name, "env": [{"name": setting.variable(), "value": value}]});
            let body = json!({"spec": {"template": {"spec": {"containers": [own]}}}});
            steps.push(fix::apply(fix::patch(subject.clone(), "strategic", &body)));
        }
        Some(Change {
            edit: Edit::Karpenter(switch),
            owner: subject.clone(),
            steps,
            effect: Effect::FreesKarpentersNodes,
        })
    }
}
