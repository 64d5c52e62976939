//! How many queries of each class run, wait, and have been turned away.

use nodewise_engine::{Admission, QueryClass};
use prometheus_client::{
    metrics::{counter::Counter, family::Family, gauge::Gauge},
    registry::Registry,
};

use super::own::Labels;

pub fn register(admission: &Admission, registry: &mut Registry) {
    let [running, waiting] = [(); 2].map(|()| Family::<Labels<1>, Gauge>::default());
    let [refused, timed_out] = [(); 2].map(|()| Family::<Labels<1>, Counter>::default());
    for class in QueryClass::ALL {
        let (labels, counts) = ([("class", class.as_str())], admission.counts(class));
        running.get_or_create(&labels).set(counts.running as i64);
        waiting.get_or_create(&labels).set(counts.waiting as i64);
        refused.get_or_create(&labels).inc_by(counts.refused);
        timed_out.get_or_create(&labels).inc_by(counts.timed_out);
    }
    registry.register("queries_running", "Queries that have a turn", running);
    registry.register("queries_waiting", "Queries that wait for a turn", waiting);
    registry.register("queries_refused", "Queries that got no turn in time", refused);
    registry.register("queries_timed_out", "Queries that were stopped at their deadline", timed_out);
}
