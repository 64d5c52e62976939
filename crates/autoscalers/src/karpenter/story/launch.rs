//! The launch of a node.

use std::collections::BTreeSet;

use nodewise_model::{Cluster, Timestamp, units};
use nodewise_proto::{
    time::to_proto,
    v1::{Action, Decision, action::State},
};

use super::{
    LAUNCH, action_entry,
    machines::Machine,
    step::{Meaning, Step},
};

#[derive(Clone, Debug)]
pub(super) struct Launch<'m, 'a> {
    pub machine: &'m Machine<'a>,
    pub steps: Vec<Step<'a>>,
    pub start: Timestamp,
}

impl<'m, 'a> Launch<'m, 'a> {
    pub fn of(machine: &'m Machine<'a>, steps: Vec<Step<'a>>) -> Option<Self> {
        Some(Self { machine, start: steps.iter().map(Step::first_time).min()?, steps })
    }

    /// Why the node that this one replaces is disrupted. `None` if it replaces none.
    pub fn replacing_for(&self) -> Option<&'a str> {
        self.steps
            .iter()
            .find_map(|step| if let Meaning::Replacing { reason } = step.meaning { Some(reason) } else { None })
    }

    pub fn ready_at(&self) -> Option<Timestamp> {
        self.machine.initialized
    }

    /// The node's name, with its type where that is known.
    pub fn title(&self) -> String {
        match self.machine.known(|decision| &decision.instance_type) {
            "" => self.machine.name().into(),
            instance_type => format!("{} ({instance_type})", self.machine.name()),
        }
    }

    /// What went wrong, in Karpenter's words.
    pub fn failure(&self) -> Option<&'a str> {
        self.last(Meaning::LaunchFailed)
            .filter(|_| self.ready_at().is_none())
            .map(|step| step.decision.message.as_str())
    }

    fn last(&self, meaning: Meaning) -> Option<&Step<'a>> {
        self.steps.iter().rfind(|step| step.meaning == meaning)
    }

    pub fn entry(&self, cluster: &Cluster) -> Decision {
        let pods: BTreeSet<String> = self.steps.iter().filter_map(Step::pod).collect();
        let (reason, purpose) = match self.replacing_for() {
            Some(reason) => (reason, format!(" in place of another node. Reason: {reason}")),
            None if pods.is_empty() => ("", String::new()),
            None => {
                ("PendingPods", format!(" for {}: {}", units::count(pods.len(), "pending pod"), units::list(&pods, 3)))
            }
        };
        let (state, end) = match (self.ready_at(), self.failure()) {
            (Some(ready), _) => (
                State::Done,
                format!("It was ready after {}.", units::span(ready.duration_since(self.start).as_secs().max(0))),
            ),
            (None, Some(failure)) => (State::Failed, format!("That failed: {failure}")),
            (None, None) if self.machine.is_gone(cluster) => {
                (State::Failed, "It is gone, and was not seen to become ready.".into())
            }
            (None, None) => (State::Starting, "It is not ready yet.".into()),
        };
        Decision {
            kind: LAUNCH.into(),
            message: format!("Karpenter launched {}{purpose}. {end}", self.title()),
            reason: reason.into(),
            is_trouble: state == State::Failed,
            action: Some(Action {
                state: state.into(),
                end_time: self.ready_at().map(to_proto),
                replacements: Vec::new(),
            }),
            ..action_entry(self.machine, "launch", self.start, &self.steps)
        }
    }
}
