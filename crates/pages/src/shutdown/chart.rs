//! Stages, exits and unmounts on one time axis, in seconds from the start of the shutdown.

use nodewise_proto::{
    time::ProtoTime,
    v1::{ShutdownPlan, ShutdownVerification},
};
use nodewise_wording::{
    Span, Tone,
    shutdown::{
        plan,
        verification::{self, Event, Of},
    },
};

/// As many labels as fit across a phone.
const MAX_TICKS: f64 = 6.0;
/// A label beyond this share of the axis would stick out of it.
const LAST_LABEL: f64 = 0.88;

#[derive(Default)]
pub(super) struct Chart {
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub(super) struct Row {
    /// The heading that it is under, such as its stage.
    pub section: String,
    pub name: String,
    /// From its stage's start to when it would be killed.
    pub allowed: Option<(f64, f64)>,
    /// Its exit or unmount.
    pub observed: Option<f64>,
    /// What happened to it or is wrong with it, and then what the plan gives it.
    pub remark: Span,
    pub planned: String,
    pub is_violation: bool,
}

impl Chart {
    /// Each stage is drawn at its full length. A real one ends as soon as its pods have.
    pub fn planned(plan: &ShutdownPlan) -> Self {
        let (mut rows, mut start) = (Vec::new(), 0.0);
        for (stage, number) in plan.stages.iter().zip(1..) {
            for pod in &stage.pods {
                let name = format!("{}/{}", pod.namespace, pod.name);
                let is_early =
                    plan.dependencies.iter().any(|needed| needed.pod == name && !needed.too_early_for.is_empty());
                let role = if pod.role.is_empty() { String::new() } else { format!(", {}", pod.role) };
                rows.push(Row {
                    section: section(plan, number),
                    allowed: Some((start, start + pod.kill_after_seconds as f64)),
                    remark: plan::pod_note(pod),
                    planned: format!("priority {}, {} s{role}", pod.priority, pod.grace_seconds),
                    is_violation: is_early,
                    name,
                    observed: None,
                });
            }
            start += stage.grace_seconds as f64;
        }
        Self { rows }
    }

    pub fn observed(verification: &ShutdownVerification) -> Self {
        let Some(record) = &verification.record else { return Self::default() };
        let plan = record.plan.clone().unwrap_or_default();
        let at = |time: Option<ProtoTime>| verification::seconds(record, time).map(|seconds| seconds.max(0.0));
        let mut events = verification::events(verification);
        events.sort_by_key(|event| match event.of {
            Of::Pod(exit) => (0, exit.stage),
            Of::Volume => (1, 0),
            Of::Node => (2, 0),
        });
        let rows = events.into_iter().map(|Event { time, subject, mut what, planned, of }| {
            let (section, allowed) = match of {
                Of::Pod(exit) => {
                    (section(&plan, exit.stage as usize), at(exit.stage_start_time).zip(at(exit.deadline)))
                }
                Of::Volume => ("Volumes".into(), None),
                Of::Node => ("The node".into(), None),
            };
            what.text.extend(verification::seconds(record, time).map(|seconds| format!(", at {seconds:.1} s")));
            let is_violation = what.tone == Tone::Bad;
            Row { section, name: subject, allowed, observed: at(time), remark: what, planned, is_violation }
        });
        Self { rows: rows.collect() }
    }

    /// Each section's name and rows.
    pub fn sections(&self) -> Vec<(&str, &[Row])> {
        self.rows.chunk_by(|one, other| one.section == other.section).map(|rows| (&*rows[0].section, rows)).collect()
    }

    /// The label and CSS of each mark on the axis.
    pub fn ticks(&self) -> Vec<(String, String)> {
        let (step, end) = self.scale();
        let times = (0..).map(|tick| f64::from(tick) * step).take_while(|time| *time < LAST_LABEL * end);
        times.map(|time| (format!("{time} s"), format!("left:{:.2}%", 100.0 * time / end))).collect()
    }

    /// The CSS variables that place a row's marks.
    pub fn place(&self, row: &Row) -> String {
        let (step, end) = self.scale();
        let (from, until) = row.allowed.unwrap_or_default();
        let [step, from, until, at] = [step, from, until, row.observed.unwrap_or(0.0)].map(|time| 100.0 * time / end);
        format!("--step:{step:.3}%;--from:{from:.2}%;--until:{until:.2}%;--at:{at:.2}%")
    }

    /// The seconds between ticks, and at the end of the axis.
    fn scale(&self) -> (f64, f64) {
        let times = self.rows.iter().flat_map(|row| [row.observed, row.allowed.map(|(_, until)| until)]);
        let end = 1.03 * times.flatten().fold(1.0, f64::max);
        let magnitude = 10f64.powf((end / MAX_TICKS).log10().floor().max(0.0));
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * magnitude);
        (steps.find(|step| end / step <= MAX_TICKS).unwrap_or(10.0 * magnitude), end)
    }
}

/// Stages are counted from 1.
fn section(plan: &ShutdownPlan, number: usize) -> String {
    match number.checked_sub(1).and_then(|index| plan.stages.get(index)) {
        Some(stage) => format!("Stage {number}: priority {} and up, {} s", stage.priority, stage.grace_seconds),
        None => "Not in the plan".into(),
    }
}
