//! Prunes a container's command line to Cluster Autoscaler's flags or a CSI registrar's socket.
//!
//! Any other word may be a secret, also on the command lines of those two programs.

use crate::redact::{REDACTED, redacted};

pub(crate) const AUTOSCALER: &str = "cluster-autoscaler";
pub(crate) const REGISTRATION_FLAG: &str = "-kubelet-registration-path";

/// The autoscaler's boolean flags that rules read. They never take the next word as their value.
const READ_SWITCHES: &str = "balance-similar-node-groups enable-csi-node-aware-scheduling \
    enable-dynamic-resource-allocation enable-provisioning-requests force-ds ignore-daemonsets-utilization \
    ignore-mirror-pods-utilization scale-down-delay-type-local scale-down-enabled scale-down-unready-enabled \
    skip-nodes-with-custom-controller-pods skip-nodes-with-local-storage skip-nodes-with-system-pods";
/// The autoscaler's other flags whose values rules read.
const READ_SETTINGS: &str = "allowed-scheduler-names balancing-ignore-label balancing-label \
    blocking-system-pod-distruption-timeout bypassed-scheduler-names cloud-provider cores-total \
    expendable-pods-priority-cutoff feature-gates gpu-total ignore-taint max-allocatable-difference-ratio \
    max-drain-parallelism max-free-difference-ratio max-nodes-total max-scale-down-parallelism \
    memory-difference-ratio memory-total min-replica-count namespace new-pod-scale-up-delay \
    node-group-auto-discovery node-template nodes scale-down-delay-after-add \
    scale-down-delay-after-delete scale-down-delay-after-failure scale-down-gpu-utilization-threshold \
    scale-down-unneeded-time scale-down-unready-time scale-down-utilization-threshold startup-taint \
    startup-taint-prefix status-config-map-name status-taint version";
/// Words that may stand before the program in a shell's command.
const LAUNCHERS: &[&str] = &["do", "dumb-init", "else", "env", "exec", "nice", "nohup", "then", "tini"];

/// The value of an autoscaler flag, redacted unless a rule reads it or it is a boolean. `flag` has no leading dashes.
pub fn autoscaler_flag_value(flag: &str, value: &str) -> String {
    let is_read = is_among(READ_SWITCHES, flag) || is_among(READ_SETTINGS, flag);
    if is_read || is_boolean(value) { redacted(value) } else { REDACTED.into() }
}

/// Whether a word is a whole command line that mentions the autoscaler, as `sh -c` takes it.
pub fn is_autoscaler_script(word: &str) -> bool {
    !word.starts_with('-') && word.contains(AUTOSCALER) && word.contains(char::is_whitespace)
}

/// Whether a word is a shell script that starts the autoscaler.
pub(crate) fn starts_autoscaler(word: &str) -> bool {
    is_autoscaler_script(word) && commands(word).iter().any(|command| runs_autoscaler(command))
}

/// Finds the registrar's flag in any spelling, and returns it as `--kubelet-registration-path=PATH`.
pub(crate) fn registration_flag(words: &[String]) -> Option<String> {
    let parts =
        words.iter().flat_map(|word| word.split(|character: char| character == '=' || character.is_whitespace()));
    let path = parts.skip_while(|part| !part.ends_with(REGISTRATION_FLAG)).nth(1)?.trim_matches(['"', '\'', ';']);
    path.contains('/').then(|| format!("-{REGISTRATION_FLAG}={}", redacted(path)))
}

/// Keeps every flag's name and the values that rules read. Each other word becomes [`REDACTED`].
pub(crate) fn autoscaler_words(words: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    for word in words {
        let open_flag = kept.last().and_then(|last| flag(last)).filter(|(_, value)| value.is_none());
        let pruned = match (flag(&word), open_flag) {
            (Some((name, Some(value))), _) => format!("--{name}={}", autoscaler_flag_value(name, value)),
            (Some(_), _) => word,
            _ if is_autoscaler_script(&word) => autoscaler_script(&word),
            (_, Some((name, _))) if is_among(READ_SETTINGS, name) => redacted(&word),
            _ if is_program(&word) => AUTOSCALER.into(),
            _ if word == "--" || is_boolean(&word) || is_variable(&word) => word,
            _ => REDACTED.into(),
        };
        kept.push(pruned);
    }
    kept
}

/// Reduces a shell script to the command that starts the autoscaler.
fn autoscaler_script(script: &str) -> String {
    let commands = commands(script);
    let mentions_autoscaler = |command: &&Vec<String>| command.iter().any(|word| word.contains(AUTOSCALER));
    let command =
        commands.iter().find(|command| runs_autoscaler(command)).or_else(|| commands.iter().rfind(mentions_autoscaler));
    let arguments = command.into_iter().flatten().skip_while(|word| !word.contains(AUTOSCALER)).skip(1);
    // A script within the script is not followed.
    let arguments = arguments.map(|word| if is_autoscaler_script(word) { REDACTED.into() } else { word.clone() });
    let words = autoscaler_words(arguments);
    let words = ["exec", AUTOSCALER].into_iter().chain(words.iter().map(String::as_str));
    shlex::try_join(words).unwrap_or_else(|_| format!("exec {AUTOSCALER}"))
}

/// Splits a shell script into simple commands, and each of those into words.
fn commands(script: &str) -> Vec<Vec<String>> {
    let script = script.replace("\\\n", " ");
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words =
        |command: &str| shlex::split(command).unwrap_or_else(|| command.split_whitespace().map(String::from).collect());
    lines.flat_map(|line| line.split([';', '&', '|'])).map(words).collect()
}

/// Whether the autoscaler is the program of a command, and not an argument as in `helm install cluster-autoscaler`.
fn runs_autoscaler(command: &[String]) -> bool {
    let is_prefix = |word: &&String| {
        word.contains('=') || word.starts_with('-') || LAUNCHERS.contains(&word.rsplit('/').next().unwrap_or_default())
    };
    command.iter().find(|word| !is_prefix(word)).is_some_and(|word| is_program(word))
}

/// The name and the value of `--name` or `--name=value`.
fn flag(word: &str) -> Option<(&str, Option<&str>)> {
    let flag = word.strip_prefix("--")?;
    let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
    let is_name = !name.is_empty() && name.chars().all(|one| one.is_ascii_alphanumeric() || "-_.".contains(one));
    is_name.then_some((name, value))
}

fn is_among(flags: &str, flag: &str) -> bool {
    let flag = flag.trim_start_matches('-').replace('_', "-");
    flags.split(' ').any(|known| known == flag)
}

pub(crate) fn is_program(word: &str) -> bool {
    word.rsplit('/').next() == Some(AUTOSCALER) && !word.contains(char::is_whitespace)
}

fn is_boolean(word: &str) -> bool {
    ["true", "false", "t", "f", "1", "0"].iter().any(|spelling| word.eq_ignore_ascii_case(spelling))
}

/// Whether a word is an unexpanded variable, such as `$(EXTRA_FLAGS)`. It is kept because it may stand for more flags.
fn is_variable(word: &str) -> bool {
    let name = word.strip_prefix('$').unwrap_or_default().trim_matches(['(', ')', '{', '}']);
    !name.is_empty() && name.chars().all(|one| one.is_ascii_uppercase() || "_@".contains(one))
}
