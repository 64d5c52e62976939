//! The whole command line: a command, and the flags that all commands share.

use std::ffi::OsString;

use clap::{ArgAction, ArgMatches, CommandFactory, FromArgMatches, Id, Parser, parser::ValueSource};

use crate::{commands::Command, global::Global, source};

const EXAMPLES: &str = "\
Examples:
  nodewise                                 What is wrong in the current kube context, worst first
  nodewise findings --node worker-3        The evidence and the fixes for one node
  nodewise scale-down --by-fix             Which fix frees the most nodes
  nodewise pending shop/db-0               Why this pod has not started
  nodewise check deploy/                   What these manifests would break
  nodewise shutdown plan master-0          The order in which the kubelet will stop pods
  nodewise --from must-gather.tar.gz ui    Pages for a dump

Exit status: 0 answered; 1 --fail-on was met, or a drain, check or verification failed; 2 bad call or unreadable input;
3 no evidence to answer with.";

#[derive(Debug, Parser)]
#[command(name = "nodewise", version, about, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub global: Global,
    #[command(flatten)]
    pub source: source::Options,
}

impl Arguments {
    /// Reads the words of a command line, of which the first is the program. `name` is the name that its help shows.
    ///
    /// Clap judges the flags before a command apart from those after it: one would not count as given for another that
    /// requires it, and a later `--from` would replace an earlier one. So all flags are moved behind the command first.
    pub fn read(name: &'static str, mut words: Vec<OsString>) -> Result<Self, clap::Error> {
        let definition = Self::command().bin_name(name);
        let (mut command, mut depth, mut moved) = (&definition, 0, Vec::new());
        while command.has_subcommands()
            && let Some((flags, position)) = flags_before_command(&definition, &words[depth..])
            && let Some(subcommand) = command.find_subcommand(&words[depth + position])
        {
            words[depth + 1..=depth + position].rotate_right(1);
            let is_given = |id: &&Id| flags.value_source(id.as_str()) == Some(ValueSource::CommandLine);
            moved.extend(definition.get_arguments().map(clap::Arg::get_id).filter(is_given).cloned());
            (command, depth) = (subcommand, depth + 1);
        }
        // A flag that takes one value may stand before the command, as in an alias, and be given again after it.
        let definition = definition.mut_args(|flag| match (flag.get_id().clone(), flag.get_action()) {
            (id, ArgAction::Set | ArgAction::SetTrue) if moved.contains(&id) => flag.overrides_with(id),
            _ => flag,
        });
        Self::from_arg_matches(&definition.try_get_matches_from(words)?)
    }
}

/// The shared flags that follow the first word, and the position of the word after them.
fn flags_before_command(definition: &clap::Command, words: &[OsString]) -> Option<(ArgMatches, usize)> {
    let only_flags = clap::Command::new("nodewise").args(definition.get_arguments()).allow_external_subcommands(true);
    let flags = only_flags.ignore_errors(true).try_get_matches_from(words).ok()?;
    let rest = flags.subcommand()?.1.get_raw("").map_or(0, |rest| rest.len());
    Some((flags, words.len().checked_sub(rest + 1)?))
}
