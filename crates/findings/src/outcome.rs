//! Where a rule puts what it finds.

use std::panic::{AssertUnwindSafe, catch_unwind};

use nodewise_proto::{
    Severity,
    v1::{DataAtRisk, Detection, FixStep, Patch, Subject},
};

use crate::{Gap, Rule, Unchecked, fix};

/// The result of one run of one rule. With no detection and no gap, what it looked at is clear.
#[derive(Debug)]
pub struct Outcome {
    rule: &'static str,
    /// The severity of a detection that sets no other.
    severity: Severity,
    node: Option<String>,
    pub detections: Vec<Detection>,
    pub gaps: Vec<Unchecked>,
}

impl Outcome {
    /// If the run is about one `node`, each detection names it.
    pub fn new<Check>(rule: &Rule<Check>, node: Option<&str>) -> Self {
        Self {
            rule: rule.id,
            severity: rule.severity,
            node: node.map(String::from),
            detections: Vec::new(),
            gaps: Vec::new(),
        }
    }

    /// Runs a rule's check. If it panics, all that it found is dropped and the rule is not checked.
    pub fn of<Check>(rule: &Rule<Check>, node: Option<&str>, check: impl FnOnce(&mut Self)) -> Self {
        let mut outcome = Self::new(rule, node);
        // A rule is pure, so the outcome is all that it can leave half written.
        if catch_unwind(AssertUnwindSafe(|| check(&mut outcome))).is_err() {
            outcome = Self::new(rule, node);
            outcome.missing_evidence(Gap::RulePanicked);
        }
        // A rule that was cancelled has not failed, and its outcome must not be kept.
        nodewise_model::cancellation::check();
        outcome
    }

    /// Records a detection. Those with the same `cause` become one finding, which takes its message and fix from the
    /// first of the worst and gathers the nodes, evidence and patches of all. So the message names no single node or pod.
    ///
    /// `cause` is a key that is hashed into the finding's id and never shown. Build it from names and fixed words. It
    /// must not hold a count, a pod's name, a ReplicaSet's hash, a `Debug` name or text that is also shown, because the
    /// id would change with them.
    ///
    /// A silence on the subject hides the whole detection, so objects that can be silenced apart need one each.
    pub fn found(&mut self, cause: impl Into<String>, subject: Subject, message: impl Into<String>) -> Found<'_> {
        Found(self.detections.push_mut(Detection {
            rule: self.rule.into(),
            cause: cause.into(),
            severity: self.severity.to_string(),
            subject: Some(subject),
            nodes: self.node.iter().cloned().collect(),
            message: message.into(),
            ..Detection::default()
        }))
    }

    /// The detections as an agent sends them. An aggregator of 0.1.0 reads only a fix's text and patches.
    pub fn into_reported(mut self) -> Self {
        for detection in &mut self.detections {
            let steps = fix::Risk::of(&detection.at_risk).guard(&detection.fix_steps);
            (detection.fix, detection.patches) = (fix::text(&steps), fix::patches(&steps));
        }
        self
    }

    /// Records that this kind of source cannot show something.
    pub fn not_checked(&mut self, gap: Gap) {
        self.gaps.push(Unchecked::expected(gap));
    }

    /// As [`Self::not_checked`], for evidence that this source should have had, such as a file that cannot be read.
    pub fn missing_evidence(&mut self, gap: Gap) {
        self.gaps.push(Unchecked::missing_evidence(gap));
    }
}

/// A detection being filled in.
#[derive(Debug)]
pub struct Found<'a>(&'a mut Detection);

impl Found<'_> {
    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.0.severity = severity.to_string();
        self
    }

    /// Names a node that is affected. The engine adds its zone.
    pub fn node(&mut self, node: impl Into<String>) -> &mut Self {
        self.0.nodes.push(node.into());
        self
    }

    pub fn zone(&mut self, zone: impl Into<String>) -> &mut Self {
        self.0.zones.push(zone.into());
        self
    }

    /// Names namespaces that are affected, where the subject is not in them, as for a volume and its claim.
    pub fn namespaces(&mut self, names: impl IntoIterator<Item = impl Into<String>>) -> &mut Self {
        self.0.namespaces.extend(names.into_iter().map(Into::into));
        self
    }

    /// Names workloads with a pod that is pending because of this, so that a decision about the pod can cite it.
    pub fn waiting(&mut self, workloads: impl IntoIterator<Item = Subject>) -> &mut Self {
        self.0.waiting_workloads.extend(workloads);
        self
    }

    /// Adds one fact that was read or measured.
    pub fn evidence(&mut self, fact: impl Into<String>) -> &mut Self {
        self.0.evidence.push(fact.into());
        self
    }

    /// Adds a paragraph to the fix.
    pub fn fix(&mut self, advice: impl AsRef<str>) -> &mut Self {
        self.steps([fix::advice(advice.as_ref())])
    }

    /// Adds a shell command that changes something.
    pub fn command(&mut self, line: impl AsRef<str>) -> &mut Self {
        self.steps([fix::command(line.as_ref())])
    }

    pub fn read_only_command(&mut self, line: impl AsRef<str>) -> &mut Self {
        self.steps([fix::read_only_command(line.as_ref())])
    }

    /// Adds lines of a file on the node.
    pub fn file_lines(&mut self, file: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        self.steps([fix::file_lines(file, lines)])
    }

    pub fn patch(&mut self, patch: Patch) -> &mut Self {
        self.steps([fix::apply(patch)])
    }

    pub fn steps(&mut self, steps: impl IntoIterator<Item = FixStep>) -> &mut Self {
        self.0.fix_steps.extend(steps);
        self
    }

    /// Names data that following the fix can lose. The finding gathers it from all its detections.
    pub fn at_risk(&mut self, data: impl IntoIterator<Item = DataAtRisk>) -> &mut Self {
        self.0.at_risk.extend(data);
        self
    }
}
