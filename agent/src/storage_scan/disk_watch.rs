//! Follows one file system's free space.

use std::time::Instant;

use nodewise_proto::v1::Disk;

use super::growth::LastingGrowth;

/// Free space changes all the time, so only a change of `1 / STEPS` of the disk is reported.
const STEPS: u64 = 200;

#[derive(Debug, Default)]
pub struct DiskWatch {
    pub reported: Option<Disk>,
    bytes: LastingGrowth,
    inodes: LastingGrowth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    None,
    Growth,
    /// The free space or the free inodes have moved by a step, so some folder has changed.
    Step,
}

impl DiskWatch {
    pub fn record(&mut self, now: Instant, seen: Option<Disk>) -> Change {
        let fresh = seen.map(|disk| {
            let used_bytes = disk.capacity_bytes.saturating_sub(disk.available_bytes);
            let inodes = self.inodes.record(now, disk.inodes.saturating_sub(disk.free_inodes), disk.inodes / STEPS);
            Disk {
                growth_bytes_per_second: self.bytes.record(now, used_bytes, disk.capacity_bytes / STEPS) as u64,
                growth_inodes_per_hour: (inodes * 3600.0) as u64,
                ..disk
            }
        });
        let growth = |disk: &Disk| (disk.growth_bytes_per_second, disk.growth_inodes_per_hour);
        let change = match (&self.reported, &fresh) {
            (None, None) => Change::None,
            (Some(old), Some(new)) if is_close(old, new) && growth(old) == growth(new) => Change::None,
            (Some(old), Some(new)) if is_close(old, new) => Change::Growth,
            _ => Change::Step,
        };
        if change != Change::None {
            self.reported = fresh;
        }
        change
    }
}

fn is_close(old: &Disk, new: &Disk) -> bool {
    old.capacity_bytes == new.capacity_bytes
        && old.available_bytes.abs_diff(new.available_bytes) <= new.capacity_bytes / STEPS
        && old.free_inodes.abs_diff(new.free_inodes) <= new.inodes / STEPS
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// The highest rate that is reported for a disk of 100 GB in an hour, in MB a second.
    fn highest_rate(used_megabytes: impl Fn(u64) -> u64) -> u64 {
        let (mut watch, start) = (DiskWatch::default(), Instant::now());
        let rates = (0..3600).step_by(10).map(|second| {
            let available_bytes = (100_000 - used_megabytes(second)) * 1_000_000;
            let disk = Disk { capacity_bytes: 100_000_000_000, available_bytes, ..Disk::default() };
            watch.record(start + Duration::from_secs(second), Some(disk));
            watch.reported.unwrap().growth_bytes_per_second / 1_000_000
        });
        rates.max().unwrap()
    }

    #[test]
    fn an_image_pull_has_no_rate_and_a_steady_writer_has_one_despite_dips() {
        assert_eq!(highest_rate(|second| (second.clamp(280, 570) - 280) * 100), 0);
        assert_eq!(highest_rate(|second| 1000 + second * 5 - if second % 20 == 10 { 200 } else { 0 }), 5);
    }
}
