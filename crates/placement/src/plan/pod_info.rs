//! What a pod takes from its node. Replicas take the same, so it is worked out once for all of them.

use std::rc::Rc;

use nodewise_model::Pod;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    attachments::{self, Disk},
    claims::{self, Claim},
    devices::Holdings,
    filters::resources::{self, Request, RunningKey, SpecKey},
    host_ports::{self, HostPort},
    scheduler::Scheduler,
    snapshot::address,
};

#[derive(Clone, Debug)]
pub(super) struct PodInfo<'a> {
    pub pod: &'a Pod,
    pub resources: Rc<PodResources>,
    /// Its equivalence group in the pod index.
    pub group: Option<usize>,
    /// Set once it is on a node.
    pub devices: Holdings<'a>,
    /// `None` for a pod with no claim or disk, as most are.
    pub(super) volumes: Option<Rc<PodVolumes<'a>>>,
}

/// Equal values are one allocation, so the address identifies the value.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct PodResources {
    pub requests: Vec<Request>,
    pub ports: Vec<HostPort>,
}

#[derive(Debug)]
pub(super) struct PodVolumes<'a> {
    claims: Box<[Claim<'a>]>,
    disks: Box<[Disk<'a>]>,
}

impl<'a> PodInfo<'a> {
    pub fn claims(&self) -> &[Claim<'a>] {
        self.volumes.as_deref().map_or(&[], |volumes| &volumes.claims)
    }

    pub fn disks(&self) -> &[Disk<'a>] {
        self.volumes.as_deref().map_or(&[], |volumes| &volumes.disks)
    }
}

#[derive(Debug)]
pub(super) struct PodInfos<'a> {
    scheduler: &'a Scheduler,
    distinct: FxHashSet<Rc<PodResources>>,
    of_new_pods: FxHashMap<SpecKey<'a>, Rc<PodResources>>,
    of_running_pods: FxHashMap<RunningKey<'a>, Rc<PodResources>>,
    /// By the address of a pod. It saves following the same claims for each step of one move.
    volumes: FxHashMap<usize, Rc<PodVolumes<'a>>>,
}

impl<'a> PodInfos<'a> {
    pub fn new(scheduler: &'a Scheduler) -> Self {
        Self {
            scheduler,
            distinct: FxHashSet::default(),
            of_new_pods: FxHashMap::default(),
            of_running_pods: FxHashMap::default(),
            volumes: FxHashMap::default(),
        }
    }

    /// For a pod that is being scheduled. It counts at its spec, whatever a resize has left it with.
    pub fn of_new(&mut self, pod: &'a Pod) -> PodInfo<'a> {
        nodewise_model::cancellation::check();
        let scheduler = self.scheduler;
        let resources = self.of_new_pods.entry(resources::spec_key(&pod.spec)).or_insert_with(|| {
            intern(&mut self.distinct, scheduler, pod, scheduler.free.requests_of_new(&scheduler.snapshot, pod))
        });
        let resources = Rc::clone(resources);
        self.with_resources(pod, resources)
    }

    /// For a pod on the node that it has in the cluster.
    pub fn of_running(&mut self, pod: &'a Pod) -> PodInfo<'a> {
        let scheduler = self.scheduler;
        let resources = self.of_running_pods.entry(resources::running_key(pod)).or_insert_with(|| {
            intern(&mut self.distinct, scheduler, pod, scheduler.free.requests_of_running(&scheduler.snapshot, pod))
        });
        let resources = Rc::clone(resources);
        self.with_resources(pod, resources)
    }

    /// Replicas do not share volumes, so that cache would otherwise grow with the cluster.
    pub fn forget_volumes(&mut self) {
        self.volumes = FxHashMap::default();
    }

    fn with_resources(&mut self, pod: &'a Pod, resources: Rc<PodResources>) -> PodInfo<'a> {
        let group = self.scheduler.pod_index().group_of(&self.scheduler.snapshot, pod);
        PodInfo { pod, resources, group, devices: None, volumes: self.volumes(pod) }
    }

    fn volumes(&mut self, pod: &'a Pod) -> Option<Rc<PodVolumes<'a>>> {
        let snapshot = &self.scheduler.snapshot;
        attachments::may_attach(pod).then(|| {
            Rc::clone(self.volumes.entry(address(pod)).or_insert_with(|| {
                let claims = claims::of_pod(&snapshot.cluster, pod);
                Rc::new(PodVolumes { disks: attachments::disks(snapshot, pod, &claims).into(), claims: claims.into() })
            }))
        })
    }
}

fn intern(
    distinct: &mut FxHashSet<Rc<PodResources>>,
    scheduler: &Scheduler,
    pod: &Pod,
    requests: Vec<Request>,
) -> Rc<PodResources> {
    let resources = PodResources { requests, ports: host_ports::of(&scheduler.snapshot, &pod.spec) };
    distinct.get(&resources).cloned().unwrap_or_else(|| {
        let resources = Rc::new(resources);
        distinct.insert(Rc::clone(&resources));
        resources
    })
}
