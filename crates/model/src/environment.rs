//! Expands `$(VARIABLE)` in a container's command line, as the kubelet's `expansion.Expand` does.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

/// How many times its own size a container's text may grow by. Variables that refer to each other grow exponentially,
/// and anyone who can create a workload can write them.
const MAX_GROWTH: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct EnvVar {
    pub name: String,
    pub value: String,
}

impl EnvVar {
    /// Whether the variable may be expanded in a flag that is kept. One with a secret's name may not, and no flag that
    /// rules read takes a secret.
    fn is_setting(&self) -> bool {
        let name = self.name.to_ascii_uppercase();
        !self.value.is_empty() && !["CRED", "KEY", "PASS", "SECRET", "TOKEN"].iter().any(|word| name.contains(word))
    }
}

/// The words with their variables expanded. A reference stays as it is if its value is unknown or passes the limit.
pub(crate) fn expand<'a>(words: impl Iterator<Item = &'a String> + Clone, env: &[EnvVar]) -> Vec<String> {
    let size = words.clone().map(String::len).chain(env.iter().map(|variable| variable.value.len())).sum::<usize>();
    let mut expander = Expander { values: HashMap::new(), bytes_left: size * MAX_GROWTH };
    // A value can refer only to the variables before it.
    for variable in env {
        if variable.is_setting() {
            let value = expander.expand(&variable.value);
            expander.values.insert(&variable.name, value);
        } else {
            expander.values.remove(&*variable.name);
        }
    }
    words.map(|word| expander.expand(word)).collect()
}

struct Expander<'a> {
    values: HashMap<&'a str, String>,
    bytes_left: usize,
}

impl Expander<'_> {
    fn expand(&mut self, text: &str) -> String {
        let mut pieces = text.split("$(");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let known = piece.split_once(')').and_then(|(name, rest)| Some((self.values.get(name)?, rest)));
            match known.filter(|(value, _)| value.len() <= self.bytes_left) {
                Some((value, rest)) => {
                    self.bytes_left -= value.len();
                    expanded.extend([value, rest]);
                }
                None => expanded.extend(["$(", piece]),
            }
        }
        expanded
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variable(name: &str, value: &str) -> EnvVar {
        EnvVar { name: name.into(), value: value.into() }
    }

    #[test]
    fn a_value_sees_the_variables_before_it_and_the_last_definition_wins() {
        let env = [("A", "1"), ("B", "$(A)$(C)"), ("C", "3"), ("A", "$(A)0"), ("D", "4"), ("D", ""), ("TOKEN", "x")];
        let words = ["$(A) $(B) $(C)", "$(D) $(TOKEN) $(A"].map(String::from);
        let env = env.map(|(name, value)| variable(name, value));
        assert_eq!(expand(words.iter(), &env), ["10 1$(C) 3", "$(D) $(TOKEN) $(A"]);
    }

    #[test]
    fn variables_that_double_share_one_limit_across_all_words() {
        let doubling = (0..64).map(|step| variable(&format!("V{}", step + 1), &format!("$(V{step})$(V{step})")));
        let env: Vec<_> = [variable("V0", "x")].into_iter().chain(doubling).collect();
        for word in ["$(V12)", "$(V64)"] {
            let words = vec![word.to_owned(); 1000];
            assert!(expand(words.iter(), &env).concat().len() < 120_000, "{word}");
        }
    }
}
