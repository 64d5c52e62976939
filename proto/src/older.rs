//! Fills in the typed fields that 0.1.0 does not send, since its agents and aggregators talk to later programs.

use std::borrow::Cow;

use crate::v1::{
    Blocker, DiskShare, EvictionThreshold, FileSystem, Finding, FixStep, NodeDisk, NodeScaleDown, Patch, RankedFix,
    disk_share, fix_step::Kind, node_scale_down::State,
};

/// A message that carries a fix.
pub trait HasFix {
    /// The fix as steps, whether or not the sender gave them.
    fn steps(&self) -> Cow<'_, [FixStep]>;
}

macro_rules! has_fix {
    ($($message:ty),*) => {$(
        impl HasFix for $message {
            fn steps(&self) -> Cow<'_, [FixStep]> {
                match self.fix_steps.is_empty() {
                    true => steps_from_text(&self.fix, &self.patches).into(),
                    false => self.fix_steps.as_slice().into(),
                }
            }
        }
    )*};
}

has_fix!(Blocker, Finding, RankedFix);

/// Reads a `fix` field, in which each line is a paragraph and indented lines are to be copied.
pub fn steps_from_text(text: &str, patches: &[Patch]) -> Vec<FixStep> {
    let mut steps: Vec<FixStep> = Vec::new();
    for line in text.lines() {
        let indented = line.strip_prefix("    ");
        let patch = patches.iter().find(|patch| Some(patch.command.as_str()) == indented).cloned();
        let kind = match (indented, &patch) {
            (None, _) => Kind::Advice,
            (Some(_), Some(_)) => Kind::Patch,
            (Some(_), None) => Kind::LinesToCopy,
        };
        let line = indented.unwrap_or(line);
        match steps.last_mut() {
            Some(block) if kind == Kind::LinesToCopy && block.kind() == kind => block.text.extend(["\n", line]),
            _ => steps.push(FixStep { kind: kind.into(), text: line.into(), patch, ..FixStep::default() }),
        }
    }
    steps
}

impl NodeScaleDown {
    /// The `state` field, or what it would be if the sender had it. Never `Unspecified`.
    pub fn known_state(&self) -> State {
        match (self.state(), self.removable, self.reason.as_str()) {
            (State::Unspecified, None, _) => State::Unknown,
            (State::Unspecified, Some(true), _) if self.warnings.is_empty() => State::Removable,
            (State::Unspecified, Some(true), _) => State::RemovableAtALoss,
            (State::Unspecified, _, "NotUnderutilized") => State::OverThreshold,
            (State::Unspecified, _, "NodeGroupMinSizeReached") => State::AtMinimum,
            (State::Unspecified, _, "NotAutoscaled") => State::NotAutoscaled,
            (State::Unspecified, ..) => State::Blocked,
            (state, ..) => state,
        }
    }
}

impl NodeDisk {
    /// The `file_systems` field, or nodefs as far as the fields before it describe that.
    pub fn known_file_systems(&self) -> Cow<'_, [FileSystem]> {
        if !self.file_systems.is_empty() {
            return self.file_systems.as_slice().into();
        }
        let shares = [
            (disk_share::Kind::EmptyDir, Some(self.empty_dir_bytes), self.empty_dirs_partial),
            (disk_share::Kind::WritableLayer, Some(0), true),
            (disk_share::Kind::Logs, Some(self.log_bytes), true),
            (disk_share::Kind::DeletedFiles, self.deleted_file_bytes, false),
            (disk_share::Kind::Other, self.other_bytes, true),
        ];
        let share = |(kind, bytes, partial): (disk_share::Kind, Option<u64>, bool)| {
            Some(DiskShare { kind: kind.into(), used_bytes: bytes?, partial, ..DiskShare::default() })
        };
        let threshold = self.eviction_threshold_bytes.map(|bytes| EvictionThreshold {
            signal: "nodefs.available".into(),
            setting: bytes.to_string(),
            minimum_free: Some(bytes),
            is_met: self.is_below_threshold,
            ..EvictionThreshold::default()
        });
        let node_fs = FileSystem {
            roles: vec!["nodefs".into()],
            disk: self.disk,
            thresholds: threshold.into_iter().collect(),
            shares: shares.into_iter().filter_map(share).collect(),
            eviction_order: self.eviction_order.clone(),
            eviction_order_partial: true,
            ..FileSystem::default()
        };
        vec![node_fs].into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_that_is_only_text_becomes_paragraphs_patches_and_whole_blocks() {
        let patch = Patch { command: "kubectl patch".into(), ..Patch::default() };
        let fix = "Add this:\n    spec:\n      priority: 7\n    kubectl patch\nThen wait.".into();
        let finding = Finding { fix, patches: vec![patch.clone()], ..Finding::default() };
        let steps = finding.steps();
        assert_eq!(
            steps.iter().map(|step| (step.kind(), &*step.text)).collect::<Vec<_>>(),
            [
                (Kind::Advice, "Add this:"),
                (Kind::LinesToCopy, "spec:\n  priority: 7"),
                (Kind::Patch, "kubectl patch"),
                (Kind::Advice, "Then wait."),
            ]
        );
        assert_eq!(steps[2].patch, Some(patch));
    }

    #[test]
    fn a_state_that_was_sent_is_kept_and_a_missing_verdict_is_never_blocked() {
        let mut node = NodeScaleDown { reason: "NotUnderutilized".into(), ..NodeScaleDown::default() };
        assert_eq!(node.known_state(), State::Unknown);
        node.removable = Some(false);
        assert_eq!(node.known_state(), State::OverThreshold);
        node.set_state(State::Blocked);
        assert_eq!(node.known_state(), State::Blocked);
    }
}
