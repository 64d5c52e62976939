//! A node's latest report, as it is held.
//!
//! What each pod holds on disk and has mounted is most of a report, and is read only about one node at a time. So it is
//! kept encoded and compressed.

use std::mem;

use jiff::Timestamp;
use nodewise_host_rules::node_storage::sum;
use nodewise_proto::v1::{NodeStorage, Observation, Report};
use prost::Message;

#[derive(Clone, Debug, PartialEq)]
pub struct NodeReport {
    /// Its storage lacks `pods`, `log_bytes` and the `volume_mounts` that have no server. [`Self::whole`] and
    /// [`Self::pod_storage`] have them.
    pub report: Report,
    /// By the aggregator's clock. Rules never compare a node's own clock with `now`.
    pub received: Timestamp,
    /// A `NodeStorage` with only those three fields.
    pod_storage: Box<[u8]>,
    /// Of the pods' writable layers and ConfigMap volumes together, in bytes a second.
    pub(crate) pod_growth: u64,
}

impl NodeReport {
    pub fn new(mut report: Report, received: Timestamp) -> Self {
        let mut of_pods = NodeStorage::default();
        if let Some(storage) = report.observation.as_mut().and_then(|observation| observation.storage.as_mut()) {
            (of_pods.pods, of_pods.log_bytes) = (mem::take(&mut storage.pods), mem::take(&mut storage.log_bytes));
            let with_servers =
                storage.volume_mounts.iter().filter(|mount| !mount.servers.is_empty()).cloned().collect();
            of_pods.volume_mounts = mem::replace(&mut storage.volume_mounts, with_servers);
        }
        let layers = of_pods.pods.iter().flat_map(|pod| &pod.containers).flat_map(|at| &at.writable_layer);
        let folders = layers.chain(of_pods.pods.iter().flat_map(|pod| &pod.config_volumes));
        Self {
            // Decoded vectors have spare capacity, and a clone has none.
            report: report.clone(),
            received,
            pod_storage: lz4_flex::block::compress_prepend_size(&of_pods.encode_to_vec())[..].into(),
            pod_growth: sum(folders.map(|folder| folder.growth_bytes_per_second)),
        }
    }

    /// The report as the agent made it.
    pub fn whole(&self) -> Report {
        Report { observation: self.whole_observation(), ..self.report.clone() }
    }

    pub fn whole_observation(&self) -> Option<Observation> {
        let mut observation = self.report.observation.clone()?;
        if let Some(storage) = &mut observation.storage {
            let NodeStorage { pods, log_bytes, volume_mounts, .. } = self.pod_storage();
            (storage.pods, storage.log_bytes, storage.volume_mounts) = (pods, log_bytes, volume_mounts);
        }
        Some(observation)
    }

    /// A storage with only `pods`, `log_bytes` and `volume_mounts`.
    pub fn pod_storage(&self) -> NodeStorage {
        let encoded = lz4_flex::block::decompress_size_prepended(&self.pod_storage).expect("it was compressed here");
        NodeStorage::decode(&*encoded).expect("it was encoded here")
    }

    pub fn has_network_mounts(&self) -> bool {
        let storage = self.report.observation.as_ref().and_then(|observation| observation.storage.as_ref());
        storage.is_some_and(|storage| !storage.volume_mounts.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use nodewise_proto::v1::{ContainerUsage, PodUsage, Usage, VolumeMount};

    use super::*;

    #[test]
    fn a_report_comes_back_as_it_was_given() {
        let growing = |growth_bytes_per_second| Some(Usage { growth_bytes_per_second, ..Usage::default() });
        let container = ContainerUsage { writable_layer: growing(1), logs: growing(20), ..ContainerUsage::default() };
        let pod = PodUsage { containers: vec![container], config_volumes: growing(300), ..PodUsage::default() };
        let storage = NodeStorage {
            pods: vec![pod, PodUsage::default()],
            log_bytes: [("uid".into(), 5)].into(),
            volume_mounts: [vec![], vec!["nfs".into()]]
                .map(|servers| VolumeMount { servers, ..VolumeMount::default() })
                .into(),
            problem: "kept".into(),
            ..NodeStorage::default()
        };
        let with = |storage| Some(Observation { storage, ..Observation::default() });
        for (observation, growth) in [(None, 0), (with(None), 0), (with(Some(storage)), 301)] {
            let report = Report { node: "a".into(), observation, ..Report::default() };
            let held = NodeReport::new(report.clone(), Timestamp::UNIX_EPOCH);
            assert_eq!((held.whole(), held.pod_growth, held.has_network_mounts()), (report, growth, growth > 0));
        }
    }
}
