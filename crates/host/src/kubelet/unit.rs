//! The command that a systemd service would run, from its unit, drop-ins and environment files.

use std::{cell::Cell, collections::BTreeMap};

use super::flags::{self, Flags};
use crate::{HostRoot, root::MAX_CONFIG_BYTES};

/// systemd's unit folders. If two hold a file of the same name, the earlier folder wins.
const UNIT_FOLDERS: [&str; 5] = [
    "/etc/systemd/system",
    "/run/systemd/system",
    "/usr/local/lib/systemd/system",
    "/usr/lib/systemd/system",
    "/lib/systemd/system",
];

/// A real unit has up to three. The command of one with more than this is unknown.
const MAX_ENVIRONMENT_FILES: usize = 32;
/// What all variables of a command may expand to. By default, Linux starts no program with longer arguments.
const MAX_EXPANDED_BYTES: usize = 2 << 20;
const QUOTES: [char; 2] = ['"', '\''];

pub(crate) type Environment = BTreeMap<String, String>;

/// The flags in the kubelet's unit. Returns `None` if they do not configure it, as when the real flags are in a script
/// or in a file that was not copied.
pub(super) fn kubelet_flags(root: &HostRoot) -> Option<Flags> {
    Some(command_flags(root, "kubelet.service")).filter(Flags::configure_kubelet)
}

/// The same, but only if the unit plainly runs the kubelet on the host. Another program's flags, such as those of
/// `docker run`, are not the kubelet's to refuse.
pub(super) fn direct_kubelet_flags(root: &HostRoot) -> Option<Flags> {
    let (words, files) = command(root, "kubelet.service");
    let mut programs = words.iter().take_while(|word| !word.starts_with('-'));
    let is_direct = programs.any(|program| program.rsplit('/').next() == Some("kubelet"));
    Some(Flags::parse(&words).read_from(files)).filter(|flags| is_direct && flags.configure_kubelet())
}

/// The flags in a service's `ExecStart`. Empty if there is no such service.
pub(super) fn command_flags(root: &HostRoot, unit: &str) -> Flags {
    let (words, files) = command(root, unit);
    Flags::parse(&words).read_from(files)
}

/// The words of a service's `ExecStart`, and the files that they come from.
fn command(root: &HostRoot, unit: &str) -> (Vec<String>, Vec<String>) {
    let unit_files = files(root, unit);
    let (mut command, mut environment, mut environment_files) = (String::new(), Environment::new(), Vec::new());
    for (key, value) in unit_files.iter().flat_map(|path| assignments(root, path)) {
        // A unit spells a percent sign twice, as in an eviction threshold.
        let value = value.replace("%%", "%");
        match (key.as_str(), value.is_empty()) {
            ("ExecStart", _) => command = value,
            ("Environment", true) => environment.clear(),
            ("Environment", false) => {
                environment.extend(flags::words(&value).iter().filter_map(|pair| assignment(pair)))
            }
            ("EnvironmentFile", true) => environment_files.clear(),
            ("EnvironmentFile", false) => environment_files.push(value.trim_start_matches('-').to_owned()),
            _ => {}
        }
    }
    if environment_files.len() > MAX_ENVIRONMENT_FILES {
        return (Vec::new(), unit_files);
    }
    environment.extend(environment_files.iter().flat_map(|path| environment_file(root, path)));
    (expand(&command, &environment), [unit_files, environment_files].concat())
}

pub(super) fn is_installed(root: &HostRoot, unit: &str) -> bool {
    !files(root, unit).is_empty()
}

/// The variables that a file sets. The map is empty if the file cannot be read.
pub(crate) fn environment_file(root: &HostRoot, path: &str) -> Environment {
    let unquote = |value: &str| {
        let inner = QUOTES.into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        inner.unwrap_or(value).replace("\\\"", "\"")
    };
    let lines = lines(root, path);
    let (mut environment, mut start) = (Environment::new(), 0_usize);
    // Without these, each quote that is never closed would cost a search to the end of the file.
    let last_closing = QUOTES.map(|quote| (quote, lines.iter().rposition(|line| line.ends_with(quote))));
    while let Some(line) = lines.get(start) {
        let closed_later = last_closing.iter().filter(|(_, last)| *last > Some(start)).map(|(quote, _)| *quote);
        let length = lines_of_value(line, &lines[start + 1..], closed_later);
        if let Some((name, value)) = assignment(&lines[start..start + length].join(" ")) {
            environment.insert(name, unquote(&value));
        }
        start += length;
    }
    environment
}

/// How many lines an assignment takes. A quoted value goes on until its quote is closed, with no need of a backslash.
fn lines_of_value(line: &str, later: &[String], mut quotes: impl Iterator<Item = char>) -> usize {
    let value = line.split_once('=').map_or("", |(_, value)| value.trim_start());
    let is_open = |quote: &char| value.strip_prefix(*quote).is_some_and(|rest| !rest.contains(*quote));
    let Some(quote) = quotes.find(is_open) else { return 1 };
    later.iter().position(|line| line.ends_with(quote)).map_or(1, |last| last + 2)
}

/// As systemd does: `$NAME` alone gives any number of words, and `${NAME}` is part of one. A flag whose value needs a
/// variable that was not found is left out, since the file that sets it may be written at boot, or missing from a copy.
/// A command that grows too long to run has no words.
pub(super) fn expand(command: &str, environment: &Environment) -> Vec<String> {
    let room = Cell::new(Some(MAX_EXPANDED_BYTES));
    let value = |name: &str| {
        let value = environment.get(name).map_or("", String::as_str);
        room.update(|room| room?.checked_sub(value.len()));
        if room.get().is_some() { value } else { "" }
    };
    let substitute = |word: &str| {
        let mut parts = word.split("${");
        let start = parts.next().unwrap_or_default().to_owned();
        parts
            .map(|part| part.split_once('}').unwrap_or(("", part)))
            .fold(start, |done, (name, rest)| done + value(name) + rest)
    };
    let expand_word = |word: String| match word.strip_prefix('$').filter(|name| !name.starts_with('{')) {
        Some(name) => flags::words(value(name)),
        None => vec![substitute(&word)],
    };
    let is_found = |part: &str| part.split_once('}').is_none_or(|(name, _)| environment.contains_key(name));
    let is_known = |word: &String| !word.starts_with("--") || word.split("${").skip(1).all(is_found);
    let words = flags::words(command).into_iter().filter(is_known).flat_map(expand_word).collect();
    if room.get().is_some() { words } else { Vec::new() }
}

/// The paths of the unit's file and then of its drop-ins, in name order.
fn files(root: &HostRoot, unit: &str) -> Vec<String> {
    let mut drop_ins = BTreeMap::new();
    for folder in UNIT_FOLDERS.map(|folder| format!("{folder}/{unit}.d")) {
        let names = root.list(&folder).unwrap_or_default().into_iter().filter_map(|name| name.into_string().ok());
        for name in names.filter(|name| name.ends_with(".conf")) {
            drop_ins.entry(name).or_insert_with_key(|name| format!("{folder}/{name}"));
        }
    }
    let main = UNIT_FOLDERS.iter().map(|folder| format!("{folder}/{unit}")).find(|path| root.exists(path));
    main.into_iter().chain(drop_ins.into_values()).collect()
}

fn assignments(root: &HostRoot, path: &str) -> Vec<(String, String)> {
    lines(root, path).iter().filter_map(|line| assignment(line)).collect()
}

/// A file's lines without its comments. One that ends in a backslash is joined to the next.
fn lines(root: &HostRoot, path: &str) -> Vec<String> {
    let text = root.read_text(path, MAX_CONFIG_BYTES).unwrap_or_default();
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.starts_with(['#', ';'])).collect();
    lines.join("\n").replace("\\\n", " ").lines().map(String::from).collect()
}

fn assignment(text: &str) -> Option<(String, String)> {
    text.split_once('=').map(|(key, value)| (key.trim().into(), value.trim().into()))
}
