//! The settings of Karpenter's controller that change its decisions. Its other variables and flags are pruned.

use crate::{
    Container,
    environment::{EnvVar, expand},
    redact::redacted,
};

/// Every release of Karpenter's chart sets this variable, whatever the image is called.
const SERVICE_VARIABLE: &str = "KARPENTER_SERVICE";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum KarpenterSetting {
    PreferencePolicy,
    MinValuesPolicy,
    FeatureGates,
}

impl KarpenterSetting {
    pub const ALL: [Self; 3] = [Self::PreferencePolicy, Self::MinValuesPolicy, Self::FeatureGates];

    /// Without its dashes.
    pub fn flag(self) -> &'static str {
        match self {
            Self::PreferencePolicy => "preference-policy",
            Self::MinValuesPolicy => "min-values-policy",
            Self::FeatureGates => "feature-gates",
        }
    }

    pub fn variable(self) -> String {
        self.flag().to_ascii_uppercase().replace('-', "_")
    }
}

/// How a container sets one of Karpenter's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingValue<'a> {
    Flag(&'a str),
    Variable(&'a str),
    /// A variable whose value is elsewhere, as in a ConfigMap.
    Indirect,
}

impl Container {
    /// Whether this is Karpenter's controller, for any cloud.
    pub fn is_karpenter(&self) -> bool {
        let has_image = self.image.contains("karpenter")
            && matches!(self.image_name().split(':').next(), Some("controller" | "karpenter" | "karpenter-controller"));
        has_image || self.env.iter().any(|variable| variable.name == SERVICE_VARIABLE)
    }

    /// A flag beats a variable, and the last of either wins.
    pub fn karpenter_setting(&self, setting: KarpenterSetting) -> Option<SettingValue<'_>> {
        let (prefix, name) = (format!("--{}=", setting.flag()), setting.variable());
        let flag = self.args.iter().rev().find_map(|word| word.strip_prefix(&prefix));
        flag.map(SettingValue::Flag).or_else(|| {
            let value = &self.env.iter().rfind(|variable| variable.name == name)?.value;
            Some(if value.is_empty() { SettingValue::Indirect } else { SettingValue::Variable(value) })
        })
    }

    /// Keeps the settings' variables, and their flags as `--name=value`.
    pub(crate) fn keep_karpenter_settings(&mut self) {
        let words = expand(self.command.iter().chain(&self.args), &self.env);
        let flags = words.iter().enumerate().filter_map(|(position, word)| {
            let flag = word.strip_prefix('-')?.trim_start_matches('-');
            let (name, value) = flag.split_once('=').or_else(|| Some((flag, words.get(position + 1)?)))?;
            let is_setting = KarpenterSetting::ALL.iter().any(|setting| setting.flag() == name);
            is_setting.then(|| format!("--{name}={}", redacted(value)))
        });
        (self.command, self.args) = (Vec::new(), flags.collect());
        let kept = std::mem::take(&mut self.env).into_iter().filter_map(|EnvVar { name, value }| {
            if KarpenterSetting::ALL.iter().any(|setting| setting.variable() == name) {
                Some(EnvVar { name, value: redacted(&value) })
            } else {
                (name == SERVICE_VARIABLE).then(|| EnvVar { name, value: String::new() })
            }
        });
        // `envFrom` may set any variable that `env` does not, and comes first. No value stands for an unknown one.
        let indirect = KarpenterSetting::ALL.iter().filter(|_| self.has_env_from);
        self.env =
            indirect.map(|setting| EnvVar { name: setting.variable(), value: String::new() }).chain(kept).collect();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_settings_are_kept_and_they_read_back() {
        let env = json!([
            {"name": "KARPENTER_SERVICE", "value": "hidden"},
            {"name": "CLUSTER_ENDPOINT", "value": "hidden"},
            {"name": "PREFERENCE_POLICY", "value": "Respect"},
            {"name": "FEATURE_GATES", "value": "SpotToSpotConsolidation=true"},
            {"name": "MIN_VALUES_POLICY", "valueFrom": {}},
        ]);
        let args = ["--cluster-name", "hidden", "-preference-policy", "Ignore"];
        let mut container: Container =
            serde_json::from_value(json!({"image": "mirror/autoscaling:1.13.0", "env": env, "args": args})).unwrap();
        container.prune(false);
        let saved = serde_json::to_string(&container).unwrap();
        assert!(!saved.contains("hidden"), "{saved}");

        let mut again: Container = serde_json::from_str(&saved).unwrap();
        again.prune(false);
        assert_eq!(again, container);
        assert_eq!(
            KarpenterSetting::ALL.map(|setting| again.karpenter_setting(setting).unwrap()),
            [
                SettingValue::Flag("Ignore"),
                SettingValue::Indirect,
                SettingValue::Variable("SpotToSpotConsolidation=true")
            ]
        );
    }
}
