//! Where a pod may run, as kube-scheduler filters nodes.
