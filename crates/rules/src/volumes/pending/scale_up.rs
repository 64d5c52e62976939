//! Whether an autoscaler will ask for a node for a pending pod now.

use std::collections::BTreeSet;

use nodewise_autoscalers::{ScaleUpObstacle, ScaleUpOption, missing_kind};
use nodewise_model::{Pod, units};

use super::{missing, new_node::Candidate};
use crate::World;

/// How many groups a sentence names.
const MAX_NAMED: usize = 3;

#[derive(Clone)]
pub(super) struct ScaleUp {
    pub happens: Option<bool>,
    /// Empty where the answer about a new node says it all.
    pub advice: String,
}

impl ScaleUp {
    pub fn of(world: &World, pod: &Pod, candidates: &[Candidate]) -> Self {
        let with = |answer| candidates.iter().filter(move |one| one.scales_up() == answer).map(|one| &one.option);
        let (happens, why) = if with(Some(true)).next().is_some() {
            (Some(true), growing(with(Some(true))))
        } else if with(None).next().is_some() {
            (None, held_back(with(None)))
        } else {
            let mut fitting = with(Some(false)).filter(|option| option.expects_fit() != Some(false)).peekable();
            let is_of_any_group = fitting.peek().is_some();
            (
                Some(false),
                if is_of_any_group { held_back(fitting) } else { "it knows of no new node that would fit".into() },
            )
        };
        let is_skipped = |one: &Candidate| one.option.obstacle.as_ref().is_some_and(ScaleUpObstacle::is_about_the_pod);
        let rests_on_groups = happens.filter(|happens| *happens || !candidates.iter().any(is_skipped));
        if let Some(kind) = rests_on_groups.and_then(|happens| missing::for_new_node(world, pod, happens)) {
            return Self { happens: None, advice: format!("Unknown: {}.", missing_kind(&world.cluster, kind)) };
        }
        let word = happens.map_or("Unknown", |happens| if happens { "Yes" } else { "No" });
        Self { happens, advice: format!("{word}: {why}.") }
    }
}

fn growing<'a>(options: impl Iterator<Item = &'a ScaleUpOption<'a>>) -> String {
    let options: Vec<_> = options.collect();
    let groups: BTreeSet<&str> = options.iter().map(|option| option.group.name.as_str()).collect();
    let but = options.iter().find_map(|option| option.obstacle.as_ref()).map(|obstacle| format!(", but {obstacle}"));
    let which = if groups.len() == 1 { "group" } else { "one of the groups" };
    format!(
        "the autoscaler will ask for a node of {which} {}{}",
        units::list(groups, MAX_NAMED),
        but.unwrap_or_default()
    )
}

/// Each group's reason. One that is about the pod is the same for all, and is given once.
fn held_back<'a>(options: impl Iterator<Item = &'a ScaleUpOption<'a>>) -> String {
    let reason = |option: &ScaleUpOption| {
        let why = match (&option.obstacle, option.objections.first()) {
            (Some(obstacle), _) if obstacle.is_about_the_pod() => return Some(obstacle.to_string()),
            (Some(obstacle), _) => obstacle.to_string(),
            (None, objection) => objection?.to_string(),
        };
        Some(if option.group.name.is_empty() { why } else { format!("for {}, {why}", option.group.name) })
    };
    let reasons: Vec<String> = options.filter_map(reason).collect::<BTreeSet<_>>().into_iter().collect();
    let more = reasons.len().checked_sub(MAX_NAMED).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    reasons.into_iter().take(MAX_NAMED).chain(more).collect::<Vec<_>>().join("; ")
}
