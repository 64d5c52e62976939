//! What would become of some nodes' pods if Karpenter removed those nodes. Mirrors `SimulateScheduling`.

use nodewise_model::{INSTANCE_TYPE_LABEL, Node, NodePool, Pod};
use nodewise_placement::budgets::Budgets;
use nodewise_proto::v1::KarpenterNewNode;
use rustc_hash::FxHashMap;

use super::{
    method::Method,
    node_pools,
    obstacle::Obstacle,
    pending, pods, prices,
    scheduling::{Misfit, Outlook, Scheduler, Solution, Templates, lists_every_type},
    settings::Policies,
    setup::Karpenter,
    unknown::Unknown,
};

/// Every simulation also places the pods that are pending or being drained. Beyond this many such pods times nodes,
/// they are placed once, ahead of all the others.
const MAX_REPEATED_PLACEMENTS: usize = 500_000;

/// Judges any number of Karpenter's nodes. It indexes the cluster only once a pod needs a place.
#[derive(Debug)]
pub struct Simulator<'a> {
    pub(super) karpenter: Karpenter<'a>,
    pub(super) budgets: Budgets<'a>,
    /// What the instance types lack, if anything.
    pub(super) catalogue_gap: Option<Unknown>,
    /// By a NodePool's name, what its nodes show to be wrong with the instance types.
    pub(super) contradictions: FxHashMap<&'a str, Option<Unknown>>,
    scheduler: Option<Scheduler<'a>>,
    /// The pods that every simulation places beside those of its own nodes.
    waiting: Vec<usize>,
}

/// The nodes to remove, and how.
#[derive(Clone, Copy, Debug)]
pub(super) struct Command<'c, 'a> {
    pub nodes: &'c [&'c Node],
    /// That of the first node.
    pub pool: &'a NodePool,
    pub method: Method,
    pub policies: Policies,
}

#[derive(Debug, Default)]
pub(super) struct Trial<'a> {
    /// Why the nodes stay, if they do.
    pub obstacle: Option<Obstacle<'a>>,
    pub new_nodes: Vec<KarpenterNewNode>,
    /// The pod that best explains why a new node is needed, and what keeps it off the existing ones.
    pub displaced: Option<(&'a Pod, Misfit<'a>)>,
    /// What is not known, and could change the result.
    pub unknown: Option<Unknown>,
}

impl Trial<'_> {
    /// Whether the nodes go for sure, stay for sure, or neither.
    pub fn removes(&self) -> Option<bool> {
        self.unknown.is_none().then_some(self.obstacle.is_none())
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let action = |trial: &Self| trial.obstacle.is_none().then_some(trial.new_nodes.is_empty());
        action(self) == action(other)
    }
}

impl<'a> Simulator<'a> {
    pub fn new(karpenter: Karpenter<'a>) -> Self {
        let (budgets, catalogue_gap) =
            (Budgets::new(karpenter.cluster), Unknown::of_catalogue(karpenter.instance_types));
        Self {
            karpenter,
            budgets,
            catalogue_gap,
            contradictions: FxHashMap::default(),
            scheduler: None,
            waiting: Vec::new(),
        }
    }

    pub(super) fn scheduler(&mut self) -> &mut Scheduler<'a> {
        let Self { karpenter, budgets, scheduler, waiting, .. } = self;
        scheduler.get_or_insert_with(|| {
            let mut scheduler = Scheduler::new(*karpenter);
            *waiting = waiting_pods(*karpenter, &mut scheduler, budgets);
            scheduler
        })
    }

    /// Tries the command with each value that an unreadable setting may have.
    pub(super) fn try_command(&mut self, command: Command<'_, 'a>) -> Trial<'a> {
        let mut trial = self.try_with_any_cloud(command);
        for switch in self.karpenter.settings(command.pool).unreadable.iter().filter(|one| !command.policies.has(**one))
        {
            // A switch only ever lets more nodes go, or go with fewer replacements.
            if trial.unknown.is_none() && (trial.obstacle.is_some() || !trial.new_nodes.is_empty()) {
                let other = self.try_with_any_cloud(Command { policies: command.policies.with(*switch), ..command });
                if other.unknown.is_some() || !other.agrees_with(&trial) {
                    trial.unknown = Some(Unknown::Setting(*switch));
                }
            }
        }
        trial
    }

    /// The result stands if it is the same with all that the cloud may sell, and with only what it is known to sell.
    fn try_with_any_cloud(&mut self, command: Command<'_, 'a>) -> Trial<'a> {
        let mut possible = self.simulate(command, Outlook::Possible);
        if possible.obstacle.is_none() && possible.new_nodes.is_empty() {
            return possible;
        }
        if self.karpenter.settings(command.pool).may_have_overlays() {
            return Trial { unknown: Some(Unknown::Policy("NodeOverlay=true".into())), ..Trial::default() };
        }
        let unpriced = command.nodes.iter().find(|node| prices::of_node(self.karpenter, node).is_none());
        let own_price =
            unpriced.map(|node| Unknown::OwnPrice(node.metadata.label(INSTANCE_TYPE_LABEL).unwrap_or_default().into()));
        // A catalogue that lacks the node's own offering may be of another region, and rules no new node out.
        let is_ruled_out = matches!(possible.obstacle, Some(Obstacle::Unplaced(_) | Obstacle::SeveralNewNodes));
        if is_ruled_out && own_price.is_some() && lists_every_type(self.karpenter.instance_types) {
            return Trial { unknown: own_price, ..Trial::default() };
        }
        let label = possible.unknown.take();
        let Some(gap) = self.catalogue_gap.clone().or(label).or(own_price) else { return possible };
        let known = self.simulate(command, Outlook::Known);
        let pools = |trial: &Trial| trial.new_nodes.iter().map(|node| node.node_pool.clone()).collect::<Vec<_>>();
        // Prices are compared within the pool that the simulation chose, so that has to be the same too.
        let may_pick_another_pool =
            command.method == Method::Consolidation && possible.obstacle.is_none() && pools(&possible) != pools(&known);
        match possible.agrees_with(&known) && !may_pick_another_pool {
            true if possible.obstacle.is_none() => Trial { new_nodes: known.new_nodes, ..possible },
            is_sure => Trial { new_nodes: Vec::new(), unknown: (!is_sure).then_some(gap), ..possible },
        }
    }

    fn simulate(&mut self, command: Command<'_, 'a>, outlook: Outlook) -> Trial<'a> {
        let templates = self.scheduler().templates(Some(node_pools::provider(command.pool)), outlook);
        if templates.all.is_empty() {
            return Trial { obstacle: Some(Obstacle::NoPoolLaunches), ..Trial::default() };
        }
        let checkpoint = self.checkpoint();
        let mut pods = self.waiting.clone();
        command.nodes.iter().for_each(|node| pods.extend(self.vacate(node, command.method)));
        let max_new_nodes = if command.method == Method::Drift { usize::MAX } else { 1 };
        let solution = self.scheduler().solve(&pods, &templates, command.policies, max_new_nodes);
        self.roll_back(checkpoint);
        self.conclude(command, solution, &templates)
    }

    fn conclude(&self, command: Command<'_, 'a>, solution: Solution<'a>, templates: &Templates<'a>) -> Trial<'a> {
        let (karpenter, catalogue) = (self.karpenter, &templates.catalogue);
        let is_own = |pod: &Pod| command.nodes.iter().any(|node| pod.node_name == node.name());
        let unplaced = solution.unplaced.into_iter().find(|unplaced| !unplaced.pod.node_name.is_empty());
        let starting = solution.on_starting_nodes.into_iter().find(|(pod, _)| is_own(pod));
        let mut obstacle =
            unplaced.map(Obstacle::Unplaced).or(starting.map(|(pod, node)| Obstacle::StartingNode(pod, node)));
        let mut quotes: Vec<_> =
            solution.new_nodes.iter().map(|new| prices::quotes(karpenter, new, catalogue)).collect();
        match &solution.new_nodes[..] {
            _ if obstacle.is_some() || command.method == Method::Drift => {}
            [] => {}
            [new] => {
                match prices::cheaper(karpenter, command.nodes, new, quotes[0].clone(), catalogue, command.policies) {
                    Ok(cheaper) => quotes[0] = cheaper,
                    Err(why) => obstacle = Some(why),
                }
            }
            _ => obstacle = Some(Obstacle::SeveralNewNodes),
        }
        let label = solution.new_nodes.iter().find_map(|new| catalogue.unknown_label(&new.types, &new.requirements));
        Trial {
            obstacle,
            new_nodes: solution
                .new_nodes
                .iter()
                .zip(&quotes)
                .map(|(new, quotes)| prices::describe(new, quotes, catalogue))
                .collect(),
            displaced: solution
                .displaced
                .into_iter()
                .min_by_key(|(pod, misfit)| (!is_own(pod), !misfit.is_preference())),
            unknown: label.map(|key| Unknown::Label(key.into())),
        }
    }

    /// Takes a node out of the cluster, and returns the pods that then need a place. Consolidation is judged as if nothing
    /// protected them, so that a node's other blockers do not hide what its pods would need.
    fn vacate(&mut self, node: &Node, method: Method) -> Vec<usize> {
        let Some(scheduler) = &mut self.scheduler else { return Vec::new() };
        let state = &mut scheduler.state;
        let Some(position) = state.nodes.position(node) else { return Vec::new() };
        let mut moving = state.pods_on(position).to_vec();
        moving.retain(|pod| {
            let pod = state.pod(*pod);
            pods::needs_place(pod)
                && !(method == Method::Drift && pods::is_immovable(self.karpenter, pod, &mut self.budgets))
        });
        state.remove_node(position);
        moving.iter().for_each(|pod| state.move_pod(*pod, None));
        moving
    }

    /// Moves the node's pods and removes it, if Karpenter would launch nothing for them. Otherwise it changes nothing.
    pub fn remove(&mut self, node: &Node, policies: impl FnOnce(Policies) -> Policies) -> bool {
        let Some(pool) = self.karpenter.node_pool(node) else { return false };
        let policies = policies(self.karpenter.settings(pool).policies);
        let templates = self.scheduler().templates(Some(node_pools::provider(pool)), Outlook::Possible);
        let checkpoint = self.checkpoint();
        let pods = self.vacate(node, Method::Consolidation);
        let Solution { new_nodes, unplaced, on_starting_nodes, .. } =
            self.scheduler().solve(&pods, &templates, policies, 0);
        let all_fit = new_nodes.is_empty() && unplaced.is_empty() && on_starting_nodes.is_empty();
        let goes = all_fit && (pods.is_empty() || !templates.all.is_empty());
        if !goes {
            self.roll_back(checkpoint);
        }
        goes
    }

    /// Removes the node and returns the cheaper one that Karpenter would launch for it. That one takes no later pod.
    /// Otherwise it changes nothing, and the error says if the outcome is not known.
    pub fn replace(
        &mut self,
        node: &Node,
        policies: impl FnOnce(Policies) -> Policies,
    ) -> Result<Option<KarpenterNewNode>, Unknown> {
        let Some(pool) = self.karpenter.node_pool(node) else { return Ok(None) };
        let (method, policies) = (Method::Consolidation, policies(self.karpenter.settings(pool).policies));
        let Trial { obstacle, mut new_nodes, unknown, .. } =
            self.try_command(Command { nodes: &[node], pool, method, policies });
        unknown.map_or(Ok(()), Err)?;
        let replacement = new_nodes.pop().filter(|_| obstacle.is_none());
        if replacement.is_some() {
            let templates = self.scheduler().templates(Some(node_pools::provider(pool)), Outlook::Possible);
            let pods = self.vacate(node, method);
            self.scheduler().solve(&pods, &templates, policies, 1);
        }
        Ok(replacement)
    }

    pub fn checkpoint(&self) -> usize {
        self.scheduler.as_ref().map_or(0, |scheduler| scheduler.state.checkpoint())
    }

    pub fn roll_back(&mut self, checkpoint: usize) {
        self.scheduler.iter_mut().for_each(|scheduler| scheduler.state.roll_back(checkpoint));
    }
}

/// Takes the pods off the nodes that are being removed, and returns them with the pending pods that may get a node.
fn waiting_pods<'a>(karpenter: Karpenter<'a>, scheduler: &mut Scheduler<'a>, budgets: &mut Budgets<'a>) -> Vec<usize> {
    let state = &mut scheduler.state;
    let mut waiting: Vec<usize> = state.staying.zeroes().flat_map(|node| state.pods_on(node)).copied().collect();
    waiting
        .retain(|pod| pods::needs_place(state.pod(*pod)) && !pods::is_immovable(karpenter, state.pod(*pod), budgets));
    waiting.iter().for_each(|pod| state.move_pod(*pod, None));
    let pending: Vec<usize> =
        state.pending().filter(|pod| pending::is_provisioned(karpenter, state.pod(*pod))).collect();
    let mut pools: Vec<&NodePool> = karpenter.cluster.node_pools.iter().collect();
    pools.sort_by_key(|pool| node_pools::provider(pool));
    pools.dedup_by_key(|pool| node_pools::provider(pool));
    // A pod that no known type can hold either stays pending or soon has a node of its own.
    waiting.extend(pending.into_iter().filter(|pod| {
        pools.iter().any(|pool| {
            let templates = scheduler.templates(Some(node_pools::provider(pool)), Outlook::Known);
            scheduler.may_find_place(*pod, &templates, karpenter.settings(pool).policies)
        })
    }));
    if waiting.len() * scheduler.state.nodes.all.len() > MAX_REPEATED_PLACEMENTS {
        let (no_pools, policies) =
            (scheduler.templates(None, Outlook::Known), pools.first().map(|pool| karpenter.settings(pool).policies));
        scheduler.solve(&std::mem::take(&mut waiting), &no_pools, policies.unwrap_or_default(), 0);
    }
    scheduler.state.commit();
    waiting
}
