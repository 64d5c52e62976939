//! What a fix can lose, and how that changes the fix.

use nodewise_model::local_data::describe;
use nodewise_proto::v1::{DataAtRisk, FixStep, data_at_risk, fix_step::Kind};

use super::step::{advice, step};
use crate::MAX_LISTED;

/// How many volumes the sentence names.
const MAX_NAMED: usize = 5;

/// The data that a fix puts at risk.
#[derive(Clone, Debug, Default)]
pub struct Risk {
    /// hostPaths and local volumes first, then the largest emptyDirs.
    listed: Vec<DataAtRisk>,
    count: usize,
}

impl Risk {
    pub fn of<'a>(data: impl IntoIterator<Item = &'a DataAtRisk>) -> Self {
        let key = |data: &'a DataAtRisk| {
            let holder = data.holder.as_ref().map(|holder| (&holder.namespace, &holder.name));
            (data.kind, std::cmp::Reverse(data.used_bytes), holder, &data.volume)
        };
        let mut data: Vec<&DataAtRisk> = data.into_iter().collect();
        data.sort_by_key(|data| key(data));
        data.dedup_by_key(|data| key(data));
        Self { count: data.len(), listed: data.into_iter().take(MAX_LISTED).cloned().collect() }
    }

    /// Whether it includes data that is meant to outlive its pod: a writable hostPath or a local volume.
    pub fn is_of_lasting_data(&self) -> bool {
        self.listed.first().is_some_and(|data| data.kind() != data_at_risk::Kind::EmptyDir)
    }

    /// The steps, after one that names the data. A fix that can lose lasting data gives no command to paste.
    pub fn guard(&self, steps: &[FixStep]) -> Vec<FixStep> {
        if self.listed.is_empty() {
            return steps.to_vec();
        }
        let mut named = self.listed.iter().take(MAX_NAMED).map(describe).collect::<Vec<_>>().join("; ");
        if self.count > MAX_NAMED {
            named += &format!("; and {} more", self.count - MAX_NAMED);
        }
        let sentence = match self.is_of_lasting_data() {
            true => format!(
                "Move or back up this data first, because it exists only on its node and the change below can lose it: \
                 {named}."
            ),
            false => format!("The change below can empty {named}."),
        };
        let warning = FixStep {
            at_risk: self.listed.clone(),
            at_risk_count: self.count as u32,
            ..step(Kind::DataAtRisk, &sentence)
        };
        let guarded = steps.iter().map(|step| match step.kind() {
            Kind::Patch | Kind::Command if self.is_of_lasting_data() => advice("No command is given for that."),
            _ => step.clone(),
        });
        let mut guarded: Vec<FixStep> = [warning].into_iter().chain(guarded).collect();
        guarded.dedup();
        guarded
    }
}
