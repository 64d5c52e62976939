//! What the kubelet would read if it started now, and what of that it would refuse.
//!
//! Only refusals that a real kubelet has shown are listed. It ignores a field that it does not know, so a misspelt one
//! is no fault.

mod arguments;
mod decoding;
mod fault;
mod settings;
mod shutdown;
#[cfg(test)]
mod tests;
mod values;

use std::io;

use nodewise_proto::v1::{ConfigFault, NextStart, config_fault::Kind};

use self::{
    fault::Place,
    settings::{File, Settings},
};
use super::{
    config::Problem,
    drop_ins::{self, Copies},
    flags::Flags,
};
use crate::{HostRoot, document, root::MAX_CONFIG_BYTES};

/// Bounds a report. The rest are found once these are corrected.
const MAX_FAULTS: usize = 20;

/// How far the flags and the lists of what upstream's kubelet refuses can be trusted on a node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trust<'a> {
    /// The flags of the running kubelet, which it has accepted.
    pub accepted: Option<&'a Flags>,
    /// Whether a file that the flags name, and that is not found, is really missing on the node.
    pub sees_all_files: bool,
    /// OpenShift's kubelet passes over unknown feature gates, and lets a node give itself a role.
    pub is_openshift: bool,
}

pub(super) fn read(root: &HostRoot, flags: &Flags, trust: Trust) -> NextStart {
    let mut reading = Reading { trust, ..Reading::default() };
    let main = flags.path("config").map(|path| (path, true));
    let drop_ins = drop_ins::list(root, flags, Copies::FromSources).unwrap_or_else(|(folder, error)| {
        reading.note_unreadable(folder, error);
        Vec::new()
    });
    for (path, is_main) in main.into_iter().chain(drop_ins.into_iter().map(|path| (path, false))) {
        match root.read(&path, MAX_CONFIG_BYTES) {
            Ok(bytes) => reading.add(path, is_main, &bytes),
            Err(error) => reading.note_unreadable(path, error),
        }
    }
    let mut next = reading.finish(flags);
    for fault in &mut next.faults {
        if let Some(flag) = fault.setting.strip_prefix("--") {
            fault.file = file_with_flag(root, flags, flag).unwrap_or_default();
        }
    }
    next
}

/// As if this were the kubelet's only file, and it had no flags.
pub(super) fn of_lone_file(path: &str, bytes: &[u8]) -> NextStart {
    let mut reading = Reading::default();
    reading.add(path.into(), !path.ends_with(".conf"), bytes);
    reading.finish(&Flags::default())
}

#[derive(Default)]
struct Reading<'a> {
    trust: Trust<'a>,
    files: Vec<File>,
    faults: Vec<ConfigFault>,
    problem: Option<Problem>,
}

impl Reading<'_> {
    fn add(&mut self, path: String, is_main: bool, bytes: &[u8]) {
        match document::parse(bytes) {
            Ok(document) => {
                let file = File { path, is_main, is_json: document.is_json, fields: document.value };
                self.faults.extend(decoding::type_of_file(&file));
                self.files.extend(file.fields.is_object().then_some(file));
            }
            Err(error @ document::Error::TooComplex) => {
                self.problem = Some(Problem::Unreadable(path, io::Error::other(error.to_string())));
            }
            Err(error) => self.faults.push(Place::whole_file(&path).fault(Kind::UnusableFile, error.to_string())),
        }
    }

    fn note_unreadable(&mut self, path: String, error: io::Error) {
        if self.trust.sees_all_files && error.kind() == io::ErrorKind::NotFound {
            self.faults.push(Place::whole_file(&path).fault(Kind::UnusableFile, "it does not exist"));
        } else {
            self.problem = Some(Problem::Unreadable(path, error));
        }
    }

    fn finish(self, flags: &Flags) -> NextStart {
        let is_whole = self.faults.is_empty() && self.problem.is_none();
        let (settings, mut faults) = (Settings::new(self.files, flags), self.faults);
        let next = shutdown::asked_for(&settings);
        faults.extend(arguments::faults(flags, self.trust));
        faults.extend(decoding::types_of_fields(&settings, &next.shutdown_config_file));
        // A file that was left out could override any value, or supply the one that is lacking.
        if is_whole {
            faults.extend(shutdown::faults(&settings, &next));
            faults.extend(values::faults(&settings, self.trust));
        }
        faults.truncate(MAX_FAULTS);
        NextStart { faults, problem: self.problem.map(|problem| problem.to_string()).unwrap_or_default(), ..next }
    }
}

/// The last of the flags' files that names this one outside a comment.
fn file_with_flag(root: &HostRoot, flags: &Flags, flag: &str) -> Option<String> {
    let names_it = |line: &str| {
        let words = line.split(|character: char| !character.is_alphanumeric() && !"-_.".contains(character));
        let mut names = words.map(|word| word.trim_start_matches('-').replace('_', "-"));
        // k3s makes `--node-labels` from its own `node-label`.
        names.any(|name| name == flag || (name == "node-label" && flag == "node-labels"))
    };
    let has_it = |path: &&String| {
        let text = root.read_text(path, MAX_CONFIG_BYTES).unwrap_or_default();
        text.lines().any(|line| !line.trim_start().starts_with(['#', ';']) && names_it(line))
    };
    flags.files.iter().rfind(has_it).cloned()
}
