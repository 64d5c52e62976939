//! Looks for devices that meet some claims on one node, with backtracking as in the scheduler's structured allocator.

use nodewise_model::{Cluster, CounterSet, DeviceClaim, DeviceConstraint, Quantity, WantedDevices};
use rustc_hash::FxHashMap;

use super::{
    cel,
    cel_syntax::{self, Expression},
    index::DeviceIndex,
};

/// A search that needs more steps than this gives no answer.
const MAX_STEPS: u32 = 20_000;
/// The API's limit on the devices of one claim.
const MAX_DEVICES: usize = 32;

/// The search met something that is not mirrored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unknown;

/// Each selector that has been parsed, by its text.
pub(super) type Selectors<'a> = FxHashMap<&'a str, Option<Expression<'a>>>;

pub(super) struct Allocator<'s, 'a> {
    pub cluster: &'a Cluster,
    pub index: &'a DeviceIndex,
    pub selectors: &'s mut Selectors<'a>,
    pub is_in_use: &'s dyn Fn(usize) -> bool,
    /// The devices that the node can reach.
    pub reachable: Vec<usize>,
}

/// One request of one claim, with the devices that match each of its alternatives.
struct Request<'a> {
    /// The position of its claim.
    claim: usize,
    name: &'a str,
    constraints: &'a [DeviceConstraint],
    alternatives: Vec<(&'a WantedDevices, Vec<usize>)>,
}

#[derive(Clone, Copy)]
struct Choice<'r, 'a> {
    request: &'r Request<'a>,
    wanted: &'a WantedDevices,
    device: usize,
}

struct Search<'r, 'a> {
    index: &'a DeviceIndex,
    is_in_use: &'r dyn Fn(usize) -> bool,
    chosen: Vec<Choice<'r, 'a>>,
    steps: u32,
}

impl<'a> Allocator<'_, 'a> {
    /// For each claim, the devices that it would use up. `None` if the node does not have them all.
    pub fn allocate(mut self, claims: &[&'a DeviceClaim]) -> Result<Option<Vec<Vec<usize>>>, Unknown> {
        let mut requests = Vec::new();
        for (claim, DeviceClaim { requests: own, constraints }) in claims.iter().enumerate() {
            for request in own {
                let alternatives = request.alternatives().map(|wanted| Ok((wanted, self.matching(wanted)?)));
                let alternatives: Vec<_> = alternatives.collect::<Result<_, _>>()?;
                if alternatives.is_empty() {
                    return Err(Unknown);
                }
                requests.push(Request { claim, name: &request.name, constraints, alternatives });
            }
        }
        let mut search = Search { index: self.index, is_in_use: self.is_in_use, chosen: Vec::new(), steps: 0 };
        Ok(search.meet(&requests)?.then(|| {
            let mut by_claim = vec![Vec::new(); claims.len()];
            let held = search.chosen.iter().filter(|choice| !choice.wanted.admin_access);
            held.for_each(|choice| by_claim[choice.request.claim].push(choice.device));
            by_claim
        }))
    }

    fn matching(&mut self, wanted: &'a WantedDevices) -> Result<Vec<usize>, Unknown> {
        let Some(class) = self.cluster.device_classes.named(&wanted.device_class_name) else { return Ok(Vec::new()) };
        let mut matching = Vec::new();
        'devices: for &position in &self.reachable {
            let (slice, device) = self.index.get(position);
            for text in class.spec.selectors.iter().chain(&wanted.selectors).map(|one| one.cel.expression.as_str()) {
                let selector = self.selectors.entry(text).or_insert_with(|| cel_syntax::parse(text)).as_ref();
                if !selector.and_then(|selector| cel::selects(selector, &slice.driver, device)).ok_or(Unknown)? {
                    continue 'devices;
                }
            }
            if device.allow_multiple_allocations || slice.per_device_node_selection || wanted.capacity.is_some() {
                return Err(Unknown);
            }
            matching.push(position);
        }
        Ok(matching)
    }
}

impl<'r, 'a> Search<'r, 'a> {
    /// Whether these requests can be met beside what has been chosen. If so, their devices stay chosen.
    fn meet(&mut self, requests: &'r [Request<'a>]) -> Result<bool, Unknown> {
        let Some((request, later)) = requests.split_first() else { return Ok(true) };
        for (wanted, matching) in &request.alternatives {
            let count = if wanted.allocation_mode == "All" {
                matching.len().max(1)
            } else {
                wanted.count.unwrap_or(1) as usize
            };
            let choices = matching.iter().map(|&device| Choice { request, wanted, device });
            let choices: Vec<_> = choices.filter(|choice| self.is_allowed(choice)).collect();
            if count <= MAX_DEVICES && self.choose(count, &choices, later)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Tries each way to take `count` of the choices, and then to meet the later requests.
    fn choose(&mut self, count: usize, choices: &[Choice<'r, 'a>], later: &'r [Request<'a>]) -> Result<bool, Unknown> {
        if count == 0 {
            return self.meet(later);
        }
        for (place, choice) in choices.iter().enumerate().take((choices.len() + 1).saturating_sub(count)) {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return Err(Unknown);
            }
            if self.is_allowed(choice) {
                self.chosen.push(*choice);
                if self.choose(count - 1, &choices[place + 1..], later)? {
                    return Ok(true);
                }
                self.chosen.pop();
            }
        }
        Ok(false)
    }

    fn is_allowed(&self, choice: &Choice) -> bool {
        let (wanted, device) = (choice.wanted, self.index.get(choice.device).1);
        let mut taints = device.taints.iter().filter(|taint| matches!(&*taint.effect, "NoSchedule" | "NoExecute"));
        let is_free = || {
            !self.is_taken(choice.device)
                && device.consumes_counters.iter().all(|needed| self.has_counters(choice.device, needed))
        };
        (wanted.admin_access || is_free())
            && taints.all(|taint| wanted.tolerations.iter().any(|toleration| toleration.tolerates(taint)))
            && choice.request.constraints.iter().all(|constraint| self.keeps(constraint, choice))
    }

    fn is_taken(&self, device: usize) -> bool {
        (self.is_in_use)(device) || self.chosen.iter().any(|other| other.device == device && !other.wanted.admin_access)
    }

    /// Whether the other partitions of a physical device leave enough for this one.
    fn has_counters(&self, device: usize, needed: &CounterSet) -> bool {
        let (driver, pool, _) = self.index.name(device);
        let Some(pool) = self.index.pool(driver, pool) else { return false };
        needed.counters.iter().all(|(counter, amount)| {
            let sum = |sets: &[CounterSet]| -> Quantity {
                sets.iter()
                    .filter(|set| set.name == needed.name)
                    .filter_map(|set| Some(set.counters.get(counter)?.value))
                    .sum()
            };
            let taken = pool.devices.iter().filter(|other| self.is_taken(**other));
            let used: Quantity = taken.map(|other| sum(&self.index.get(*other).1.consumes_counters)).sum();
            used + amount.value <= pool.slices.iter().map(|slice| sum(&slice.spec.shared_counters)).sum()
        })
    }

    fn keeps(&self, constraint: &DeviceConstraint, choice: &Choice) -> bool {
        let applies = |Choice { request, wanted, .. }: &Choice| {
            let names_it =
                |named: &String| named == request.name || named.split_once('/') == Some((request.name, &wanted.name));
            request.claim == choice.request.claim
                && (constraint.requests.is_empty() || constraint.requests.iter().any(names_it))
        };
        let must_match = !constraint.match_attribute.is_empty();
        let attribute = if must_match { &constraint.match_attribute } else { &constraint.distinct_attribute };
        let value = |choice: &Choice| {
            let ((slice, device), (domain, name)) = (self.index.get(choice.device), attribute.split_once('/')?);
            cel::entry(&device.attributes, &slice.driver, domain, name)
        };
        let mut others = self.chosen.iter().filter(|other| applies(other));
        !applies(choice)
            || value(choice).is_some_and(|own| others.all(|other| (value(other) == Some(own)) == must_match))
    }
}
