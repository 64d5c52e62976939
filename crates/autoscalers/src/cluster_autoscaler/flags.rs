//! Cluster Autoscaler's flags, read as pflag reads them, each with where its value came from.

use nodewise_model::{Container, is_autoscaler_script};
use nodewise_proto::v1::AutoscalerSetting;

use super::{known_flags, value::FlagValue};
use crate::missing_evidence::{Influence, UnmirroredFlag};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Read,
    /// The command line was read and does not set this flag, so upstream's default applies.
    Default,
    Assumed,
    Overridden,
}

impl Origin {
    pub fn setting(self, name: &str, value: impl Into<String>, source: impl Into<String>) -> AutoscalerSetting {
        let origin = match self {
            Self::Read => "read",
            Self::Default => "default",
            Self::Assumed => "assumed",
            Self::Overridden => "overridden",
        };
        AutoscalerSetting { name: name.into(), value: value.into(), origin: origin.into(), source: source.into() }
    }
}

struct Given {
    name: String,
    value: Option<String>,
    /// The value was the next word, not what followed `=`.
    detached: bool,
    origin: Origin,
    source: String,
}

impl Given {
    /// The value as a flag of this type takes it.
    fn text<T: FlagValue>(&self) -> &str {
        if T::IS_SWITCH && self.detached { "true" } else { self.value.as_deref().unwrap_or_default() }
    }
}

/// The flags that were given, of which the last one wins. It records the source of each value that is read.
pub(super) struct Flags {
    given: Vec<Given>,
    /// The origin of a flag that nobody gave.
    fallback: Origin,
    asked: Vec<&'static str>,
    pub sources: Vec<AutoscalerSetting>,
    pub notes: Vec<String>,
    /// The operator's own overrides that name no flag, or whose value cannot be read.
    pub refused: Vec<String>,
    pub unmirrored: Vec<UnmirroredFlag>,
}

impl Flags {
    pub fn new(fallback: Origin) -> Self {
        Self {
            given: vec![],
            fallback,
            asked: vec![],
            sources: vec![],
            notes: vec![],
            refused: vec![],
            unmirrored: vec![],
        }
    }

    pub fn give(&mut self, name: &str, value: &str, origin: Origin, source: &str) {
        let (name, value) = (normal(name), Some(value.into()));
        self.given.push(Given { name, value, detached: false, origin, source: source.into() });
    }

    /// Adds a value at the lowest precedence, so that any value given earlier overrides it.
    pub fn give_first(&mut self, name: &str, value: &str, origin: Origin, source: &str) {
        self.give(name, value, origin, source);
        self.given.rotate_right(1);
    }

    pub fn give_command_line(&mut self, container: &Container, source: &str) {
        let split = |word: &String| match is_autoscaler_script(word) {
            true => shlex::split(word).unwrap_or_default(),
            false => vec![word.clone()],
        };
        let words = container.command.iter().chain(&container.args).flat_map(split);
        // A `--` before the first flag belongs to a wrapper such as tini. A later one ends the flags.
        let words = words.skip_while(|word| !word.starts_with("--") || word == "--");
        let mut words = words.take_while(|word| word != "--").peekable();
        while let Some(word) = words.next() {
            let Some(flag) = word.strip_prefix("--") else { continue };
            let (name, value, detached) = match flag.split_once('=') {
                Some((name, value)) => (name, Some(value.to_owned()), false),
                None => (flag, words.next_if(|next| !next.starts_with("--")), true),
            };
            self.given.push(Given { name: normal(name), value, detached, origin: Origin::Read, source: source.into() });
        }
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.given.iter().any(|given| given.name == name)
    }

    /// As [`Self::one`], for a flag that verdicts rest on. They are absent if its last value cannot be read.
    pub fn deciding<T: FlagValue>(&mut self, name: &'static str, default: &str) -> T {
        let last = self.given.iter().rfind(|given| given.name == name);
        if last.is_some_and(|given| T::parse(given.text::<T>()).is_none()) {
            let influence = Influence::Anything;
            self.unmirrored.push(UnmirroredFlag { name: name.into(), influence, has_unreadable_value: true });
        }
        self.one(name, default)
    }

    /// The last value that can be read, else the default.
    pub fn one<T: FlagValue>(&mut self, name: &'static str, default: &str) -> T {
        self.asked.push(name);
        let mut setting = self.fallback.setting(name, default, "upstream's default");
        for given @ Given { origin, source, .. } in self.given.iter().filter(|given| given.name == name) {
            let (text, word) = (given.text::<T>(), given.text::<String>());
            if T::IS_SWITCH && given.detached && bool::parse(word) == Some(false) {
                self.notes.push(format!("`--{name} {word}` in {source} means true. Write `--{name}={word}`."));
            }
            if T::parse(text).is_some() {
                setting = origin.setting(name, text, source);
                continue;
            }
            let problem = format!("--{name} takes {}, not {text:?}", T::EXPECTED);
            self.notes.push(format!("{problem} ({source}). That value is ignored."));
            self.refused.extend((*origin == Origin::Overridden).then_some(problem));
            if setting.origin == "default" {
                setting = Origin::Assumed.setting(name, default, "upstream's default");
            }
        }
        T::parse(&self.sources.push_mut(setting).value).unwrap_or_default()
    }

    /// Every value of a flag that can be repeated.
    pub fn all(&mut self, name: &'static str) -> Vec<String> {
        self.asked.push(name);
        let given = self.given.iter().filter(|given| given.name == name);
        let valued = given.filter_map(|given| Some((given, given.value.clone()?)));
        valued
            .inspect(|(given, value)| self.sources.push(given.origin.setting(name, value, &given.source)))
            .map(|(_, value)| value)
            .collect()
    }

    /// As [`Self::all`], without the values that cannot be read.
    pub fn all_of<T: FlagValue>(&mut self, name: &'static str) -> Vec<T> {
        let texts = self.all(name);
        let parse = |text: String| {
            let value = T::parse(&text);
            self.refused.extend(value.is_none().then(|| format!("--{name} takes {}, not {text:?}", T::EXPECTED)));
            value
        };
        texts.into_iter().filter_map(parse).collect()
    }

    /// Classifies the flags that no setting has read. The operator has said that those in `ignored` change no verdict.
    pub fn classify_the_rest(&mut self, ignored: &[String]) {
        for given @ Given { name, origin, source, .. } in &self.given {
            let is_overridden = *origin == Origin::Overridden;
            let influence = match known_flags::influence_of(name) {
                _ if self.asked.contains(&name.as_str()) || ignored.iter().any(|flag| normal(flag) == *name) => {
                    continue;
                }
                _ if known_flags::is_harmless(name) => {
                    self.notes
                        .extend(is_overridden.then(|| format!("The flag --{name} ({source}) changes no verdict.")));
                    continue;
                }
                Some(influence) => influence,
                None if is_overridden => {
                    self.refused.push(format!("Cluster Autoscaler has no flag --{name}{}", self.suggestion(name)));
                    continue;
                }
                None => {
                    self.notes
                        .push(format!("The flag --{name} ({source}) is unknown to nodewise{}", self.suggestion(name)));
                    Influence::Anything
                }
            };
            let is_off = match influence {
                Influence::KeepsMoreNodes => bool::parse(given.text::<bool>()) == Some(false),
                Influence::KeepsGpuNodes | Influence::Placement | Influence::Anything => false,
            };
            if !is_off {
                self.unmirrored.push(UnmirroredFlag { name: name.clone(), influence, has_unreadable_value: false });
            }
        }
    }

    /// The end of a sentence about a flag that does not exist.
    fn suggestion(&self, name: &str) -> String {
        let known = self.asked.iter().copied().chain(known_flags::names());
        let near =
            known.map(|known| (strsim::sorensen_dice(known, name), known)).filter(|(likeness, _)| *likeness > 0.55);
        let nearest = near.max_by(|one, other| one.0.total_cmp(&other.0));
        nearest.map_or(".".into(), |(_, known)| format!("; did you mean --{known}?"))
    }
}

fn normal(name: &str) -> String {
    name.trim_start_matches('-').replace('_', "-")
}
