//! Follows systemd's stop jobs, and keeps the units that a reader must hear of.

use nodewise_proto::{UnitOutcome, time::ProtoTime, v1::HostUnit};

use crate::mounts::NODE_LOCAL_PLUGINS;

/// A node with 250 pods stops about 2,000 units at once.
const MAX_FOLLOWED: usize = 4000;
const MAX_LISTED: usize = 50;

#[derive(Debug, Default)]
pub struct Units {
    units: Vec<Unit>,
    /// Some units were not followed.
    pub overflowed: bool,
}

/// Smaller than a `HostUnit`, since there can be thousands at a time.
#[derive(Debug)]
struct Unit {
    name: String,
    outcome: UnitOutcome,
    stop_time: Option<ProtoTime>,
    end_time: Option<ProtoTime>,
}

impl Units {
    pub fn begin(&mut self, name: String, time: ProtoTime) {
        if let Some(place) = self.place_of(name) {
            self.units[place].stop_time.get_or_insert(time);
        }
    }

    pub fn end(&mut self, name: String, outcome: UnitOutcome, time: ProtoTime) {
        let Some(place) = self.place_of(name) else { return };
        let unit = &mut self.units[place];
        // The job of a unit that was killed still ends as done.
        if unit.outcome != UnitOutcome::TimedOut {
            (unit.outcome, unit.end_time) = (outcome, Some(time));
        }
        if unit.outcome == UnitOutcome::Stopped && !unit.is_notable(time) {
            self.units.remove(place);
        }
    }

    fn place_of(&mut self, name: String) -> Option<usize> {
        let known = self.units.iter().rposition(|unit| unit.name == name);
        if known.is_some() || self.units.len() == MAX_FOLLOWED {
            self.overflowed |= known.is_none();
            return known;
        }
        self.units.push(Unit { name, outcome: UnitOutcome::Unfinished, stop_time: None, end_time: None });
        Some(self.units.len() - 1)
    }

    /// The worst units, and how many more there are. If the host finished, so did every job, logged or not.
    pub fn finish(mut self, end: ProtoTime, host_finished: bool) -> (Vec<HostUnit>, u32) {
        self.units.retain(|unit| unit.outcome != UnitOutcome::Unfinished || (!host_finished && unit.is_notable(end)));
        let by_outcome =
            UnitOutcome::ALL.iter().flat_map(|outcome| self.units.iter().filter(move |unit| unit.outcome == *outcome));
        let listed = by_outcome.take(MAX_LISTED).map(|unit| {
            let mount_path = mount_path(&unit.name).unwrap_or_default();
            HostUnit {
                name: unit.name.clone(),
                is_volume: is_volume(&mount_path),
                mount_path,
                outcome: unit.outcome.as_str().into(),
                stop_time: unit.stop_time,
                end_time: unit.end_time,
            }
        });
        (listed.collect(), self.units.len().saturating_sub(MAX_LISTED) as u32)
    }
}

impl Unit {
    fn is_notable(&self, now: ProtoTime) -> bool {
        let is_slow = self.stop_time.is_some_and(|start| now.seconds - start.seconds >= UnitOutcome::SLOW_SECONDS);
        is_slow || mount_path(&self.name).is_some_and(|path| is_volume(&path))
    }
}

/// Undoes the escaping of systemd.unit(5). `None` unless the unit is a mount.
fn mount_path(unit: &str) -> Option<String> {
    let escaped = unit.strip_suffix(".mount")?.trim_start_matches('-').replace('-', "/");
    let mut parts = escaped.split("\\x");
    let mut path = [b"/", parts.next()?.as_bytes()].concat();
    for part in parts {
        let (code, rest) = part.split_at_checked(2).unwrap_or(("", part));
        path.extend(u8::from_str_radix(code, 16));
        path.extend(rest.as_bytes());
    }
    Some(String::from_utf8_lossy(&path).into())
}

/// The kubelet's root folder can be anywhere, so a volume is known by the folders below it.
fn is_volume(path: &str) -> bool {
    let plugin = path.split_once("/volumes/kubernetes.io~").and_then(|(_, rest)| rest.split('/').next());
    plugin.map_or(path.contains("/plugins/kubernetes.io/"), |plugin| !NODE_LOCAL_PLUGINS.contains(&plugin))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: i64) -> ProtoTime {
        ProtoTime { seconds, nanos: 0 }
    }

    #[test]
    fn a_volume_is_known_by_its_units_name() {
        let path =
            |plugin| mount_path(&format!(r"data-k-pods-a\x2db-volumes-kubernetes.io\x7e{plugin}-v.mount")).unwrap();
        assert_eq!(path("nfs"), "/data/k/pods/a-b/volumes/kubernetes.io~nfs/v");
        assert!(is_volume(&path("nfs")) && !is_volume(&path(r"empty\x2ddir")) && !is_volume("/var"));
        assert_eq!((mount_path("-.mount").as_deref(), mount_path("a.service")), (Some("/"), None));
    }

    #[test]
    fn a_job_that_the_journal_does_not_see_end_is_kept_only_if_it_was_slow() {
        let unfinished = |end, host_finished| {
            let mut units = Units::default();
            units.begin("var.mount".into(), at(0));
            units.finish(at(end), host_finished).0.len()
        };
        assert_eq!([unfinished(1, false), unfinished(90, false), unfinished(90, true)], [0, 1, 0]);
    }

    #[test]
    fn a_long_list_keeps_the_worst() {
        let mut units = Units::default();
        (0..60).for_each(|number| units.end(format!("{number}.mount"), UnitOutcome::Failed, at(1)));
        units.end("last.service".into(), UnitOutcome::TimedOut, at(2));
        let (listed, more) = units.finish(at(3), true);
        assert_eq!((&*listed[0].name, listed.len(), more), ("last.service", MAX_LISTED, 11));
    }
}
