//! The groups that Cluster Autoscaler is known to manage, under the cloud's names for them.

use nodewise_model::{Cluster, Labels};
use nodewise_proto::v1::Subject;

use super::{cluster_api, pool::Pool, settings::Settings, status::Status, tags};
use crate::{
    groups::{Exclusion, Thresholds},
    node_description::NodeDescription,
};

/// GKE cuts a longer pool name short in the names of its instance groups.
const GKE_SHORTEST_CUT: usize = 14;

#[derive(Debug, Default)]
pub(super) struct Listed {
    pub id: String,
    pub limits: Option<(u32, u32)>,
    pub target: Option<u32>,
    pub zone: Option<String>,
    pub template_labels: Labels,
    pub thresholds: Thresholds,
    pub object: Option<Subject>,
    pub description: Option<NodeDescription>,
    pub exclusion: Option<Exclusion>,
    pub is_rolling_out: bool,
}

pub(super) struct Listing {
    pub groups: Vec<Listed>,
    /// Whether a pool that is not here is surely not autoscaled.
    pub is_complete: bool,
}

impl Listing {
    /// Reads the status ConfigMap first. Cluster API's annotations and `--nodes` override it, since it only reports them.
    pub fn gather(cluster: &Cluster, status: Option<&Status>, settings: &Settings) -> Self {
        let mut listing = Self { groups: Vec::new(), is_complete: false };
        for group in status.iter().flat_map(|status| &status.node_groups) {
            let listed = listing.entry(&group.name);
            listed.limits = group.health.max_size.map(|max| (group.health.min_size.unwrap_or(0), max));
            listed.target = group.health.cloud_provider_target;
        }
        let in_status = !listing.groups.is_empty();
        cluster_api::groups(cluster, settings, &listing.groups).into_iter().for_each(|group| listing.add_object(group));
        settings.fixed_groups.iter().for_each(|flag| listing.add_flag(flag));
        for listed in listing.groups.iter_mut().filter(|listed| listed.description.is_none()) {
            listed.description = tags::describe(&settings.node_templates, &[&listed.id, pool_name(&listed.id)]);
        }
        listing.is_complete = in_status
            || status.is_some_and(Status::lists_no_group)
            || (!settings.fixed_groups.is_empty() && settings.discovery.is_empty())
            || listing.groups.iter().any(|listed| listed.object.is_some())
            || !(cluster.cluster_autoscalers.is_empty() || cluster.machine_sets.is_empty());
        listing
    }

    fn entry(&mut self, id: &str) -> &mut Listed {
        // GCE spells one instance group's URL with several hosts, so only the path is compared.
        let path = |id: &'_ str| id.find("/zones/").unwrap_or(0);
        let known = self.groups.iter().position(|listed| listed.id[path(&listed.id)..] == id[path(id)..]);
        let index = known.unwrap_or_else(|| {
            let zone = id.split_once("/zones/").and_then(|(_, rest)| rest.split('/').next()).map(String::from);
            self.groups.push(Listed { id: id.into(), zone, ..Listed::default() });
            self.groups.len() - 1
        });
        &mut self.groups[index]
    }

    fn add_flag(&mut self, flag: &str) {
        if let [min, max, id] = flag.splitn(3, ':').collect::<Vec<_>>()[..] {
            self.entry(id).limits = min.parse().ok().zip(max.parse().ok());
        }
    }

    fn add_object(&mut self, object: Listed) {
        let listed = self.entry(&object.id);
        *listed = Listed { target: object.target.or(listed.target), ..object };
    }
}

/// The pool's name in the autoscaler's name for a group, with what the cloud adds to it taken off.
pub(crate) fn pool_name(id: &str) -> &str {
    let name = id.rsplit('/').next().unwrap_or_default();
    let eks = || {
        let (pool, uuid) = name.strip_prefix("eks-")?.split_at_checked(name.len().checked_sub(4 + 37)?)?;
        (uuid.split('-').map(str::len).eq([0, 8, 4, 4, 4, 12])).then_some(pool)
    };
    let aks = || Some(name.strip_prefix("aks-")?.strip_suffix("-vmss")?.rsplit_once('-')?.0);
    let eksctl = || Some(name.strip_prefix("eksctl-")?.split_once("-nodegroup-")?.1.rsplit_once("-NodeGroup-")?.0);
    eks().or_else(aks).or_else(eksctl).unwrap_or(name)
}

impl Listed {
    /// Scores how well this group's name matches a pool's, in the cloud's naming pattern. The longest match wins.
    pub fn fit(&self, pool: Pool) -> Option<usize> {
        let name = pool_name(&self.id);
        if !pool.maker.is_empty() && self.id.starts_with("Machine") {
            // If the MachineSet cannot be read, its name still shows its MachineDeployment: that name and a hash.
            let unhashed = pool.maker.rsplit_once('-').filter(|_| self.id.starts_with("MachineDeployment/"));
            return (name == pool.maker).then_some(usize::MAX).or(unhashed.filter(|(top, _)| *top == name).map(|_| 1));
        }
        if pool.name.is_empty() {
            return None;
        }
        let is_kops = name.strip_prefix(pool.name).is_some_and(|cluster| cluster.starts_with('.'));
        if name == pool.name || self.id == pool.name || is_kops {
            return Some(pool.name.len());
        }
        let (cluster_and_pool, _hash) = name.strip_prefix("gke-")?.strip_suffix("-grp")?.rsplit_once('-')?;
        let ends_in = |length: &usize| {
            let cluster = pool.name.get(..*length).and_then(|cut| cluster_and_pool.strip_suffix(cut));
            cluster.is_some_and(|cluster| cluster.ends_with('-'))
        };
        (GKE_SHORTEST_CUT.min(pool.name.len())..=pool.name.len()).rfind(ends_in)
    }
}
