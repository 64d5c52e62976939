//! Where a world came from, and what its source lacked.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_model::{Cluster, Coverage, Kind};
use nodewise_proto::{time, v1::Basis};
use nodewise_rules::World;

/// Other ConfigMaps are large and private, so only this one is ever asked for. RBAC can grant a list of one name.
pub(crate) const STATUS_SELECTOR: &str = "metadata.name=cluster-autoscaler-status";

#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub source: Source,
    pub absent_namespaces: Vec<String>,
    /// By what each is about, so that it can be withdrawn.
    pub caveats: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    #[default]
    Aggregator,
    Api,
    Dump,
}

impl Provenance {
    pub(crate) fn basis(&self, world: &World) -> Basis {
        let absent: Vec<Kind> =
            built_in_kinds().filter(|kind| *world.cluster.coverage(*kind) == Coverage::Absent).collect();
        let caveats: BTreeSet<String> = self.caveats.values().cloned().chain(unavailable(&world.cluster)).collect();
        Basis {
            source: format!("{:?}", self.source).to_lowercase(),
            now: Some(time::to_proto(world.now)),
            history_since: world.past.since.map(time::to_proto),
            collect_command: self.collect_command(&absent),
            absent_kinds: absent.iter().map(ToString::to_string).collect(),
            absent_namespaces: self.absent_namespaces.clone(),
            caveats: caveats.into_iter().collect(),
        }
    }

    fn collect_command(&self, absent: &[Kind]) -> String {
        let is_wanted =
            |kind: &Kind| absent.contains(kind) || (kind.is_namespaced() && !self.absent_namespaces.is_empty());
        let plurals: Vec<_> =
            built_in_kinds().filter(|kind| is_wanted(kind) && *kind != Kind::ConfigMap).map(Kind::plural).collect();
        let lists = [
            (!plurals.is_empty()).then(|| plurals.join(",")),
            is_wanted(&Kind::ConfigMap).then(|| format!("configmaps --field-selector {STATUS_SELECTOR}")),
        ];
        let commands: Vec<_> =
            lists.iter().flatten().map(|list| format!("kubectl get {list} -A -o json >> more.json")).collect();
        commands.join("; ")
    }
}

fn built_in_kinds() -> impl Iterator<Item = Kind> {
    Kind::ALL.iter().copied().filter(|kind| !kind.is_custom())
}

/// Why kinds cannot be read. Reasons that differ only in the kind that they name become one.
fn unavailable(cluster: &Cluster) -> impl Iterator<Item = String> {
    let mut plurals_by_wording: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for kind in Kind::ALL {
        let Coverage::Unavailable(reason) = cluster.coverage(*kind) else { continue };
        let wording = reason.split_once(kind.plural());
        plurals_by_wording.entry(wording.unwrap_or((reason, ""))).or_default().extend(wording.map(|_| kind.plural()));
    }
    plurals_by_wording.into_iter().map(|((before, after), plurals)| format!("{before}{}{after}", plurals.join(", ")))
}
