//! A command line's long flags, as Go's pflag reads them.

use std::{collections::BTreeSet, path::Path};

/// Flags in command-line order. If a name repeats, the last one wins.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    given: Vec<(String, String)>,
    /// The flags that are followed by a word of their own, as in `--name value`.
    pub(super) followed_by_word: BTreeSet<String>,
    /// The units, environment files or settings that they were read from. A later one wins.
    pub(super) files: Vec<String>,
    pub(super) copied: Vec<Copied>,
}

/// A file or folder that k3s copies into the kubelet's `--config-dir` at each start, in place of passing its flag on.
#[derive(Clone, Debug)]
pub(super) struct Copied {
    pub source: String,
    pub copy: String,
}

impl Flags {
    /// Takes `--name=value` and `--name value`. Other words are skipped.
    pub fn parse<S: AsRef<str>>(words: &[S]) -> Self {
        let flag_at = |index: usize| {
            let flag = words[index].as_ref().strip_prefix("--")?;
            let next = words.get(index + 1).map(AsRef::as_ref).filter(|next| !next.starts_with('-'));
            Some(flag.split_once('=').unwrap_or((flag, next.unwrap_or_default())))
        };
        let followed = words.windows(2).filter(|pair| !pair[1].as_ref().starts_with('-'));
        let followed =
            followed.filter_map(|pair| pair[0].as_ref().strip_prefix("--")).filter(|name| !name.contains('='));
        Self {
            followed_by_word: followed.map(|name| name.replace('_', "-")).collect(),
            ..(0..words.len()).filter_map(flag_at).collect()
        }
    }

    /// These flags, followed by others that win over them.
    pub fn then(mut self, later: Self) -> Self {
        self.given.extend(later.given);
        self.followed_by_word.extend(later.followed_by_word);
        self.files.extend(later.files);
        self.copied.extend(later.copied);
        self
    }

    pub(super) fn read_from(self, files: Vec<String>) -> Self {
        Self { files, ..self }
    }

    /// These flags, as having come from where the others do.
    pub(super) fn with_sources_of(&self, others: Self) -> Self {
        Self { files: others.files, copied: others.copied, ..self.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.given.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.given.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.iter().filter(move |(flag, _)| *flag == name).map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }

    /// The entries of a flag such as `a=1,b=2`, over all the times that it is given.
    pub(super) fn pairs(&self, name: &str, separator: char) -> impl Iterator<Item = (String, String)> {
        let entries = self.all(name).flat_map(|list| list.split(','));
        let pairs = entries.filter_map(move |entry| entry.split_once(separator));
        pairs.map(|(key, value)| (key.trim().into(), value.trim().into()))
    }

    /// A path that is not empty, made absolute.
    pub(super) fn path(&self, name: &str) -> Option<String> {
        self.get(name).map(|path| absolute("/", path)).filter(|path| !path.is_empty())
    }

    /// Only the flags that name the kubelet's files.
    pub(super) fn configuration_only(&self) -> Self {
        self.iter().filter(|(name, _)| ["config", "config-dir"].contains(name)).collect()
    }

    /// Whether these say where a kubelet's configuration is, or are that configuration themselves.
    pub(super) fn configure_kubelet(&self) -> bool {
        ["config", "config-dir", "pod-manifest-path", "cluster-dns"].iter().any(|name| self.get(name).is_some())
    }
}

impl<N: AsRef<str>, V: Into<String>> FromIterator<(N, V)> for Flags {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(flags: I) -> Self {
        let given = flags.into_iter().map(|(name, value)| (name.as_ref().replace('_', "-"), value.into())).collect();
        Self { given, ..Self::default() }
    }
}

/// Resolves a path against `base`, and removes `.` and a trailing slash. An empty path stays empty. The base of a
/// systemd service is `/`.
pub(super) fn absolute(base: impl AsRef<Path>, path: &str) -> String {
    match path {
        "" => String::new(),
        _ => base.as_ref().join(path).components().collect::<std::path::PathBuf>().to_string_lossy().into_owned(),
    }
}

/// Splits text into words as a shell or systemd would. If a quote is not closed, it splits at white space only.
pub(super) fn words(text: &str) -> Vec<String> {
    shlex::split(text).unwrap_or_else(|| text.split_whitespace().map(String::from).collect())
}
