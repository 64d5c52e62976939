//! What a real `kubectl drain` did to a cluster, and how nodewise's answer is held against that.
//!
//! A recording is a gzipped file with the record on its first line, and then a dump from before the drain. nodewise
//! passes over the record, so the file can be given to `--from` as it is.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
    process::Command,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{items, nodewise_on, run, text};

/// Pods are `NAMESPACE/NAME`, and workloads `NAMESPACE/KIND/NAME`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub struct DrainRecord {
    /// In the order in which they were drained.
    pub nodes: Vec<String>,
    pub stuck_pods: BTreeSet<String>,
    /// The pods of each budget that let some of them go. Which ones went was a race.
    pub budget_of_pod: BTreeMap<String, String>,
    pub unplaced: BTreeSet<String>,
    /// The StatefulSets that never made a replacement, which may be called unplaced too.
    pub not_replaced: BTreeSet<String>,
    pub outages: BTreeSet<String>,
}

impl DrainRecord {
    pub fn save(&self, dump: &[Value], file: &Path) {
        let record = serde_json::to_value(self).expect("a record");
        let lines: String = [record].iter().chain(dump).map(|line| format!("{line}\n")).collect();
        fs::write(file, lines).expect("room for the recording");
        run(Command::new("gzip").arg("-9nf").arg(file)).text();
    }

    fn read(file: &Path) -> Self {
        let lines = run(Command::new("gzip").arg("-dc").arg(file)).text();
        serde_json::from_str(lines.lines().next().unwrap_or_default()).expect("a record on the first line")
    }
}

/// How often something happened, and how often nodewise said that it would or may.
#[derive(Debug, Default)]
struct Tally {
    happened: usize,
    certain: usize,
    possible: usize,
}

/// The comparison of many recordings.
#[derive(Debug, Default)]
pub struct Agreement {
    drains: usize,
    completed: usize,
    /// The answers without `completes`.
    undecided: usize,
    stuck_pods: Tally,
    unplaced: Tally,
    outages: Tally,
}

impl Agreement {
    /// Fails if nodewise contradicts or misses anything in a folder of recordings, or agrees only by hedging.
    #[track_caller]
    pub fn assert_on(folder: &Path, at_least: usize) {
        let mut files: Vec<_> =
            fs::read_dir(folder).expect("a folder").map(|one| one.expect("a file").path()).collect();
        files.sort();
        let (mut all, mut faults) = (Self::default(), Vec::new());
        for file in files {
            let record = DrainRecord::read(&file);
            let nodes: Vec<&str> = record.nodes.iter().map(String::as_str).collect();
            let answer = nodewise_on(&file, &[&["drain", "-o", "json"], &nodes[..]].concat()).try_json();
            let found = answer.map_or_else(|problem| vec![problem], |answer| all.add(&record, &answer));
            faults.extend(found.iter().map(|fault| format!("{} {}: {fault}", file.display(), nodes.join(" "))));
        }
        println!("{all:#?}");
        assert!(faults.is_empty(), "{} disagreements:\n{}", faults.len(), faults.join("\n"));

        assert!(all.drains >= at_least, "only {} drains were recorded", all.drains);
        assert!(all.completed.min(all.drains - all.completed) * 5 >= all.drains, "one outcome is rare");
        assert!(all.undecided * 10 <= all.drains, "more than a tenth of the answers have no verdict");
        for Tally { happened, certain, possible } in [all.stuck_pods, all.unplaced, all.outages] {
            // Where pods start and how they race is chance. The same 103 clusters have had from 19 to 32 outages.
            assert!(happened * 10 >= all.drains, "one of the things compared is rare");
            assert!(possible * 2 <= certain, "more than a third of a list's entries only may happen");
        }
    }

    fn add(&mut self, record: &DrainRecord, answer: &Value) -> Vec<String> {
        let (completes, mut faults) = (record.stuck_pods.is_empty(), Vec::new());
        self.drains += 1;
        self.completed += usize::from(completes);
        match answer["completes"].as_bool() {
            None => self.undecided += 1,
            Some(said) => faults.extend((said != completes).then(|| format!("completes was {completes}"))),
        }
        let none = (BTreeSet::new(), BTreeMap::new());
        for (key, tally, happened, also_true, alike) in [
            ("stuckPods", &mut self.stuck_pods, &record.stuck_pods, &none.0, &record.budget_of_pod),
            ("unplaced", &mut self.unplaced, &record.unplaced, &record.not_replaced, &none.1),
            ("outages", &mut self.outages, &record.outages, &none.0, &none.1),
        ] {
            let mut groups = BTreeMap::<String, Tally>::new();
            let group = |name: &String| alike.get(name).unwrap_or(name).clone();
            happened.iter().for_each(|name| groups.entry(group(name)).or_default().happened += 1);
            for (name, is_certain) in listed(&answer[key]) {
                let own = groups.entry(group(&name)).or_default();
                *(if is_certain { &mut own.certain } else { &mut own.possible }) += 1;
            }
            for (name, own) in groups {
                let is_missed = own.happened > own.certain + own.possible;
                let is_invented = own.certain > own.happened && !also_true.contains(&name);
                faults.extend((is_missed || is_invented).then(|| format!("{key} {name}: {own:?}")));
                tally.happened += own.happened;
                tally.certain += own.certain;
                tally.possible += own.possible;
            }
        }
        faults
    }
}

/// The names in one of the lists of `drain`, each with whether it is certain.
pub fn listed(list: &Value) -> BTreeMap<String, bool> {
    let name = |entry: &Value| {
        let parts = ["namespace", "kind", "name"].into_iter().filter_map(|key| entry.get(key));
        parts.map(text).collect::<Vec<_>>().join("/")
    };
    items(list).iter().map(|entry| (name(entry), entry["certain"] == true)).collect()
}

#[test]
fn a_missed_or_invented_entry_is_a_disagreement_and_a_budgets_pods_stand_in_for_each_other() {
    let record = DrainRecord {
        stuck_pods: ["a/web-0".into()].into(),
        budget_of_pod: ["a/web-0", "a/web-1"].map(|pod| (pod.into(), "web".into())).into(),
        ..DrainRecord::default()
    };
    let faults = |completes: Option<bool>, pods: &[(&str, bool)]| {
        let pods =
            pods.iter().map(|(name, certain)| serde_json::json!({"namespace": "a", "name": name, "certain": certain}));
        Agreement::default()
            .add(&record, &serde_json::json!({"completes": completes, "stuckPods": Vec::from_iter(pods)}))
            .len()
    };
    assert_eq!(faults(Some(false), &[("web-1", true)]), 0);
    assert_eq!(faults(None, &[("web-0", false), ("other", false)]), 0);
    assert_eq!(faults(Some(true), &[]), 2);
    assert_eq!(faults(Some(false), &[("web-0", true), ("web-1", true)]), 1);
    assert_eq!(faults(Some(false), &[("other", true)]), 2);
}
