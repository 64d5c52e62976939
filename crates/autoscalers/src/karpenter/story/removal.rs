//! The removal of a node, from when it is first considered until the node is gone.

use std::collections::BTreeSet;

use nodewise_model::{Cluster, Condition, SignedDuration, Timestamp, units};
use nodewise_proto::{
    time::to_proto,
    v1::{Action, Decision, action::State},
};

use super::{
    action_entry,
    launch::Launch,
    machines::Machine,
    step::{Meaning, Step},
};

/// A drain that has lasted this long is shown as trouble.
const LONG_DRAIN: SignedDuration = SignedDuration::from_mins(15);

#[derive(Debug)]
pub(super) struct Removal<'m, 'a> {
    pub machine: &'m Machine<'a>,
    pub steps: Vec<Step<'a>>,
    pub replacements: Vec<Launch<'m, 'a>>,
    /// How many attempts to remove the node came before this one.
    attempt: usize,
    is_last_attempt: bool,
}

impl<'m, 'a> Removal<'m, 'a> {
    /// Each attempt to remove the machine. The steps that belong to none are added to `loose`.
    pub fn all_of(machine: &'m Machine<'a>, steps: Vec<Step<'a>>, loose: &mut Vec<Step<'a>>) -> Vec<Self> {
        let is_loose =
            |step: &Step| matches!(step.meaning, Meaning::Notice | Meaning::Nominated | Meaning::Uninitialized);
        if steps.iter().all(|step| is_loose(step) || step.meaning == Meaning::Leaving) {
            loose.extend(steps);
            return Vec::new();
        }
        let mut attempts: Vec<Self> = Vec::new();
        for step in steps {
            match attempts.last_mut() {
                _ if is_loose(&step) => loose.push(step),
                Some(current) if !current.is_followed_by(&step) => current.steps.push(step),
                current => {
                    current.into_iter().for_each(|current| current.is_last_attempt = false);
                    let attempt = attempts.len();
                    attempts.push(Self {
                        machine,
                        steps: vec![step],
                        replacements: Vec::new(),
                        attempt,
                        is_last_attempt: true,
                    });
                }
            }
        }
        attempts
    }

    /// Whether this step opens another attempt, which shows that Karpenter gave this one up.
    fn is_followed_by(&self, step: &Step) -> bool {
        matches!(step.meaning, Meaning::Marked { .. } | Meaning::Candidate { .. })
            && self.draining_since().is_none()
            && self.marked_at().is_some_and(|marked| step.time > marked)
    }

    fn first(&self, is_wanted: impl Fn(Meaning) -> bool) -> Option<Timestamp> {
        self.steps.iter().filter(|step| is_wanted(step.meaning)).map(Step::first_time).min()
    }

    fn last<T>(&self, pick: impl Fn(Meaning<'a>) -> Option<T>) -> Option<T> {
        self.steps.iter().rev().find_map(|step| pick(step.meaning))
    }

    pub fn marked_at(&self) -> Option<Timestamp> {
        self.first(|meaning| matches!(meaning, Meaning::Marked { .. }))
    }

    pub fn draining_since(&self) -> Option<Timestamp> {
        use Meaning::*;
        self.first(|meaning| {
            matches!(meaning, Deleting { .. } | Waiting | Deadline { .. } | Drained | Evicted { .. } | Forced)
        })
    }

    pub fn drained_at(&self) -> Option<Timestamp> {
        self.first(|meaning| meaning == Meaning::Drained)
    }

    /// When its drain would be forced, if it has such a time.
    pub fn deadline(&self) -> Option<&'a str> {
        self.last(|meaning| if let Meaning::Deadline { time } = meaning { Some(time) } else { None })
    }

    /// Empty if the cluster does not show it.
    pub fn reason(&self) -> &'a str {
        let stated = self.last(|meaning| match meaning {
            Meaning::Marked { reason } | Meaning::Deleting { reason } => {
                Some(reason).filter(|reason| !reason.is_empty())
            }
            _ => None,
        });
        // A drifted node that goes for no stated reason may as well have been deleted by a person.
        let considered = self.last(|meaning| match meaning {
            Meaning::Drifted { .. } => Some("Drifted"),
            Meaning::Candidate { .. } | Meaning::Rejected => Some("Underutilized"),
            _ => None,
        });
        stated.or(considered.filter(|_| self.draining_since().is_none())).unwrap_or_default()
    }

    /// What Karpenter said when it picked the node for consolidation: whether it needs a new one, and what that saves.
    pub fn plan(&self) -> Option<(bool, &'a str)> {
        let plan = self.last(|meaning| match meaning {
            Meaning::Candidate { needs_replacement, hourly_saving } => Some((needs_replacement, hourly_saving)),
            _ => None,
        });
        plan.filter(|_| self.reason() == "Underutilized")
    }

    fn state(&self, cluster: &Cluster) -> State {
        let claim = cluster.node_claims.named(self.machine.claim);
        let is_unmarked =
            claim.is_some_and(|claim| !claim.condition("DisruptionReason").is_some_and(Condition::is_true));
        match (self.marked_at(), self.draining_since()) {
            (None, None) if self.replacements.is_empty() => State::Considered,
            (Some(_), None) if !self.is_last_attempt || is_unmarked => State::Failed,
            _ if self.machine.is_gone(cluster) => State::Done,
            (_, Some(_)) => State::Draining,
            (_, None) => State::Starting,
        }
    }

    pub fn entry(&self, cluster: &Cluster, now: Timestamp) -> Decision {
        let state = self.state(cluster);
        let launched = self.replacements.iter().map(|launch| launch.start);
        let began = launched.chain(self.marked_at()).chain(self.draining_since()).min();
        let start = began.or(self.steps.last().map(|step| step.time)).unwrap_or(now);
        let is_replaced =
            !self.replacements.is_empty() || self.plan().is_some_and(|(needs_replacement, _)| needs_replacement);
        let kind = match (state, is_replaced) {
            (State::Considered, _) => "DisruptionCandidate",
            (_, true) => "NodeReplacement",
            (_, false) => "NodeRemoval",
        };
        let sentences =
            [Some(self.opening(state, is_replaced)), self.saving(), self.evictions(), self.ending(state, start, now)];
        let steps: Vec<Step> =
            self.steps.iter().chain(self.replacements.iter().flat_map(|launch| &launch.steps)).copied().collect();
        let is_slow = state == State::Draining
            && self.draining_since().is_some_and(|since| now.duration_since(since) > LONG_DRAIN);
        Decision {
            kind: kind.into(),
            message: sentences.into_iter().flatten().collect::<Vec<_>>().join(" "),
            reason: self.reason().into(),
            is_trouble: state == State::Failed || is_slow,
            action: Some(Action {
                state: state.into(),
                end_time: self.drained_at().filter(|_| state == State::Done).map(to_proto),
                replacements: self.replacements.iter().map(|launch| launch.machine.name().into()).collect(),
            }),
            ..action_entry(self.machine, &format!("removal {}", self.attempt), start, &steps)
        }
    }

    fn opening(&self, state: State, is_replaced: bool) -> String {
        let (present, past, plain) =
            if is_replaced { ("replacing", "replaced", "replace") } else { ("removing", "removed", "remove") };
        let verb = match state {
            State::Considered => format!("picked {} to {plain}", self.machine.name()),
            State::Done => format!("{past} {}", self.machine.name()),
            State::Failed => format!("began to {plain} {}", self.machine.name()),
            _ => format!("is {present} {}", self.machine.name()),
        };
        let with = match units::list(self.replacements.iter().map(Launch::title), 5) {
            names if names.is_empty() => names,
            names => format!(" with {names}"),
        };
        let drift = self.last(|meaning| if let Meaning::Drifted { cause } = meaning { Some(cause) } else { None });
        let why = match (self.reason(), drift) {
            ("", _) => "The cluster does not show why, as after an expiry or a deletion by hand.".into(),
            ("Drifted", Some(cause)) if !cause.is_empty() => format!("Reason: Drifted ({cause})."),
            (reason, _) => format!("Reason: {reason}."),
        };
        format!("Karpenter {verb}{with}. {why}")
    }

    fn saving(&self) -> Option<String> {
        let (_, saving) = self.plan().filter(|(_, saving)| !saving.is_empty())?;
        Some(format!("By its own estimate, that saves {saving} an hour."))
    }

    fn evictions(&self) -> Option<String> {
        let sentence = |is_wanted: fn(Meaning) -> bool, verb: &str, rest: &str| {
            let pods: BTreeSet<String> =
                self.steps.iter().filter(|step| is_wanted(step.meaning)).filter_map(Step::pod).collect();
            (!pods.is_empty()).then(|| format!("It {verb} {}{rest}.", units::list(&pods, 3)))
        };
        let evicted = sentence(|meaning| matches!(meaning, Meaning::Evicted { .. }), "evicted", "");
        let rest = " to keep the terminationGracePeriod, which overrides budgets and do-not-disrupt";
        let forced = sentence(|meaning| meaning == Meaning::Forced, "deleted", rest);
        evicted.into_iter().chain(forced).reduce(|one, other| format!("{one} {other}"))
    }

    fn ending(&self, state: State, start: Timestamp, now: Timestamp) -> Option<String> {
        let quoted =
            |meaning| self.steps.iter().rfind(|step| step.meaning == meaning).map(|step| &step.decision.message);
        let between = |from: Timestamp, to: Timestamp| units::span(to.duration_since(from).as_secs().max(0));
        let failure = self.replacements.iter().find_map(Launch::failure);
        Some(match (state, self.drained_at()) {
            (State::Considered, _) => match quoted(Meaning::Rejected) {
                Some(rejection) => format!("It then decided against that: {rejection}"),
                None => "It has not begun.".into(),
            },
            (State::Failed, _) => {
                format!("It gave up, and the node stayed{}", failure.map_or(".".into(), |why| format!(": {why}")))
            }
            (State::Starting, _) if self.replacements.iter().all(|launch| launch.ready_at().is_some()) => {
                "The drain has not begun.".into()
            }
            (State::Starting, _) => "The drain waits until the new node is ready.".into(),
            (State::Done, Some(drained)) => {
                format!("The node was drained after {}, and is gone.", between(start, drained))
            }
            (State::Done, None) => "The node is gone.".into(),
            (_, Some(_)) => "The node is drained, and its machine is being deleted.".into(),
            (_, None) => {
                let waiting = quoted(Meaning::Waiting).map(|why| format!(": {why}")).unwrap_or_default();
                let deadline = self.deadline().map(|time| format!(" Pods that are left will be deleted by {time}."));
                let span = between(self.draining_since()?, now);
                format!("The drain has lasted {span}{waiting}.{}", deadline.unwrap_or_default())
            }
        })
    }
}
