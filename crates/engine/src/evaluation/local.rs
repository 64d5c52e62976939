//! Host, node and namespace rules: those whose work is in proportion to what changed.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use nodewise_findings::Outcome;
use nodewise_model::Kind;
use nodewise_rules::{Check, Rule, World, registry};

use super::{
    assessment::{Assessment, Assessments, add_gap, differing_causes},
    changes::Changes,
    readiness::Readiness,
    reports,
};

#[derive(Default)]
pub(crate) struct LocalRules {
    judged: Option<World>,
    outcomes: BTreeMap<&'static str, Outcomes>,
    own: Assessments,
    reported: Assessments,
}

impl LocalRules {
    pub fn advance(&mut self, world: &World) -> Assessments {
        let changes = Changes::between(self.judged.as_ref(), world);
        for rule in registry::rules().filter(|rule| !matches!(rule.check, Check::Host | Check::Cluster(_))) {
            let Readiness { can_run, mut gaps } = Readiness::of(rule, world);
            let outcomes = self.outcomes.entry(rule.id).or_default();
            if can_run {
                outcomes.refresh(rule, world, &changes);
            } else {
                *outcomes = Outcomes::default();
            }
            let known = self.own.get(rule.id).cloned().unwrap_or_default();
            let outdated = changes.outdated(rule.id, &known, mem::take(&mut outcomes.changed_causes));
            // What a dump should have had depends on its nodes.
            let have_gaps_changed = mem::take(&mut outcomes.have_gaps_changed) || changes.touches_kind(Kind::Node);
            if outdated.is_empty() && !have_gaps_changed {
                continue;
            }
            let mut assessment = Assessment::clone(&known);
            assessment.merge(world, outcomes.by_name.values().flat_map(|outcome| &outcome.detections), &outdated);
            if have_gaps_changed {
                for (name, outcome) in &outcomes.by_name {
                    let node = (!matches!(rule.check, Check::Namespace(_))).then_some(name.as_str());
                    outcome.gaps.iter().for_each(|gap| add_gap(&mut gaps, gap, node));
                }
                assessment.gaps = gaps;
            }
            assessment.store(rule.id, &mut self.own);
        }
        reports::assess(world, &changes, &mut self.reported);
        self.judged = Some(world.clone());
        self.reported.clone().into_iter().chain(self.own.clone()).collect()
    }
}

/// One rule's outcomes, and how they differ from those that its assessment was made of.
#[derive(Default)]
struct Outcomes {
    /// By node or namespace, without those that are clear.
    by_name: BTreeMap<String, Outcome>,
    changed_causes: BTreeSet<String>,
    have_gaps_changed: bool,
}

impl Outcomes {
    fn refresh(&mut self, rule: &'static Rule, world: &World, changes: &Changes) {
        let cluster = &world.cluster;
        match rule.check {
            Check::Node(check) | Check::NodePods(check) => {
                for name in changes.stale_nodes(rule, |node| !self.by_name.contains_key(node)) {
                    let judge = |node| Outcome::of(rule, Some(name), |outcome| check(world, node, outcome));
                    self.replace(name, cluster.nodes.named(name).map(judge));
                }
            }
            Check::Namespace(check) => {
                let is_stale = changes.namespace_test(rule);
                let namespaces: BTreeSet<&str> = rule.inputs().flat_map(|kind| cluster.namespaces_with(kind)).collect();
                let gone = self.by_name.keys().filter(|name| !namespaces.contains(name.as_str()));
                for name in gone.cloned().collect::<Vec<_>>() {
                    self.replace(&name, None);
                }
                for namespace in namespaces {
                    if is_stale(namespace, !self.by_name.contains_key(namespace)) {
                        let outcome = Outcome::of(rule, None, |outcome| check(world, namespace, outcome));
                        self.replace(namespace, Some(outcome));
                    }
                }
            }
            Check::Host | Check::Cluster(_) => {}
        }
    }

    /// `None` stands for a node or a namespace that is gone.
    fn replace(&mut self, name: &str, new: Option<Outcome>) {
        let new = new.filter(|new| !new.detections.is_empty() || !new.gaps.is_empty());
        let both = [self.by_name.get(name), new.as_ref()];
        let [old_detections, new_detections] = both.map(|outcome| outcome.map_or(&[][..], |own| &own.detections));
        let [old_gaps, new_gaps] = both.map(|outcome| outcome.map_or(&[][..], |own| &own.gaps));
        if old_detections == new_detections && old_gaps == new_gaps {
            return;
        }
        self.have_gaps_changed |= old_gaps != new_gaps;
        let causes = differing_causes(old_detections, new_detections);
        self.changed_causes.extend(causes.into_iter().map(|(_, cause)| cause.into()));
        match new {
            Some(mut new) => {
                new.detections.shrink_to_fit();
                self.by_name.insert(name.into(), new)
            }
            None => self.by_name.remove(name),
        };
    }
}

#[cfg(test)]
mod tests {
    use nodewise_findings::{Gap, Unchecked};
    use nodewise_model::{Interner, Object};
    use nodewise_proto::v1::Subject;

    use super::*;

    #[test]
    fn a_rule_that_panics_on_one_node_is_answered_on_the_others() {
        let mut world = World::default();
        for name in ["a", "b", "c"] {
            let json = format!(r#"{{"metadata": {{"name": "{name}"}}}}"#);
            world.cluster.put(Object::from_json(Kind::Node, json.as_bytes()).unwrap(), &mut Interner::default());
        }
        let rule = registry::rules().next().unwrap().with_check(Check::Node(|_, node, outcome| {
            outcome.found("cause", Subject::node(node.name()), "Found.");
            assert_ne!(node.name(), "b", "on purpose");
        }));
        let mut outcomes = Outcomes::default();
        outcomes.refresh(Box::leak(Box::new(rule)), &world, &Changes::between(None, &world));
        let seen: Vec<_> =
            outcomes.by_name.values().map(|outcome| (outcome.detections.len(), outcome.gaps.clone())).collect();
        assert_eq!(seen, [(1, vec![]), (0, vec![Unchecked::missing_evidence(Gap::RulePanicked)]), (1, vec![])]);
    }
}
