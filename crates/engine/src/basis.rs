//! What every answer says about the evidence that it rests on.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use nodewise_findings::MAX_LISTED;
use nodewise_model::{ApiProblem, Cluster, Coverage, Kind};
use nodewise_proto::{time, v1::Basis};
use nodewise_rules::World;

use crate::{
    Provenance,
    caveat::{self, Caveat},
    kind_coverage,
    provenance::Source,
};

pub(crate) fn describe(world: &World, provenance: &Provenance) -> Basis {
    let cluster = &world.cluster;
    let names = |kinds: &[Kind]| kinds.iter().map(ToString::to_string).collect();
    let mut absent = kinds_with(cluster, |coverage| *coverage == Coverage::Absent);
    // Admission seldom decides an answer, so the rule and the command that read it say themselves when it is absent.
    absent.retain(|kind| is_served(world, *kind) && !Kind::ADMISSION.contains(kind));
    let (stale_kinds, oldest_stale) = (kinds_with(cluster, Coverage::is_stale), oldest_stale(cluster));
    let unreadable: BTreeSet<&String> = provenance.unreadable().collect();
    let mut basis = Basis {
        source: provenance.source.name().into(),
        now: Some(time::to_proto(world.now)),
        history_since: world.past.since.map(time::to_proto),
        coverage: Kind::ALL.iter().map(|kind| kind_coverage::to_proto(cluster, *kind, MAX_LISTED)).collect(),
        absent_kinds: names(&absent),
        absent_namespaces: cluster.absent_namespaces().iter().cloned().collect(),
        collect_command: if provenance.source == Source::Dump {
            collect_command(cluster, &absent)
        } else {
            String::new()
        },
        stale_kinds: names(&stale_kinds),
        stale_since: oldest_stale.map(|(since, _)| time::to_proto(since)),
        unavailable_kinds: names(&kinds_with(cluster, |coverage| matches!(coverage, Coverage::Unavailable(_)))),
        has_unreadable_objects: !unreadable.is_empty(),
        ..Basis::default()
    };
    let stale =
        oldest_stale.map(|(since, problem)| Caveat::Stale { kinds: stale_kinds, since, problem: problem.clone() });
    let mut others: Vec<Caveat> =
        unreadable.into_iter().cloned().map(Caveat::Unreadable).chain(unavailable(cluster)).collect();
    others.sort_by_cached_key(Caveat::to_string);
    let instance_types = world.options.instance_types_problem.clone().map(Caveat::InstanceTypes);
    caveat::append(&mut basis, stale.into_iter().chain(partial(cluster)).chain(instance_types).chain(others));
    basis
}

fn kinds_with(cluster: &Cluster, test: impl Fn(&Coverage) -> bool) -> Vec<Kind> {
    Kind::ALL.iter().copied().filter(|kind| test(cluster.coverage(*kind))).collect()
}

/// Whether the cluster is known to serve a kind. Most clusters lack the custom ones, so a dump need not have them.
fn is_served(world: &World, kind: Kind) -> bool {
    !kind.is_custom() || (matches!(kind, Kind::NodePool | Kind::NodeClaim) && world.karpenter().is_found())
}

fn oldest_stale(cluster: &Cluster) -> Option<(Timestamp, &ApiProblem)> {
    let stale = Kind::ALL.iter().filter_map(|kind| match cluster.coverage(*kind) {
        Coverage::Stale { since, problem } => Some((*since, problem)),
        _ => None,
    });
    stale.min_by_key(|(since, _)| *since)
}

/// One caveat for all the kinds that are denied, and one for each other problem.
fn unavailable(cluster: &Cluster) -> impl Iterator<Item = Caveat> {
    let (mut denied, mut by_problem) = (Vec::new(), BTreeMap::<&ApiProblem, Vec<Kind>>::new());
    for kind in Kind::ALL {
        match cluster.coverage(*kind) {
            Coverage::Unavailable(ApiProblem::Denied(_)) => denied.push(*kind),
            Coverage::Unavailable(problem) => by_problem.entry(problem).or_default().push(*kind),
            _ => {}
        }
    }
    let others = by_problem.into_iter().map(|(problem, kinds)| Caveat::Unavailable { kinds, problem: problem.clone() });
    others.chain((!denied.is_empty()).then_some(Caveat::Denied(denied)))
}

/// The kinds that a dump has in part by namespace, where its absent namespaces do not already say so.
fn partial(cluster: &Cluster) -> Option<Caveat> {
    let kinds = kinds_with(cluster, |coverage| match coverage {
        Coverage::Partial(omissions) => {
            omissions.unnamed_namespaces || !omissions.namespaces.is_subset(cluster.absent_namespaces())
        }
        _ => false,
    });
    (!kinds.is_empty()).then_some(Caveat::SomeNamespaces(kinds))
}

/// Lists the kinds that a dump lacks or has in part. Empty if there are none.
fn collect_command(cluster: &Cluster, absent: &[Kind]) -> String {
    let is_partial = |kind: Kind| matches!(cluster.coverage(kind), Coverage::Partial(_));
    let lacks_namespaces = !cluster.absent_namespaces().is_empty();
    let is_wanted = |kind: &&Kind| {
        absent.contains(kind)
            || is_partial(**kind)
            || (lacks_namespaces && kind.is_namespaced() && !kind.is_custom())
            // A list of Namespaces in the same file shows that the other lists are of the whole cluster.
            || (**kind == Kind::Namespace && (lacks_namespaces || Kind::ALL.iter().any(|kind| is_partial(*kind))))
    };
    let paths: Vec<_> = Kind::ALL.iter().filter(is_wanted).map(|kind| kind.list_path()).collect();
    match paths.is_empty() {
        true => String::new(),
        false => format!("for list in {}; do kubectl get --raw \"$list\"; done >> more.json", paths.join(" ")),
    }
}
