//! Runs the full YAML parser within the limits, of which one holds for all the texts of a read together.

use std::collections::HashMap;

use nodewise_model::yaml;
use serde::de::DeserializeOwned;
use serde_saphyr::{
    budget::BudgetBreach,
    granit_parser::{self, Event, Parser},
};

use crate::{Limit, limits::*};

/// A long string costs as much as one value for each time that it has this many bytes.
const BYTES_PER_VALUE: usize = 32;

pub(crate) enum Fault {
    Limit(Limit),
    Syntax(Box<serde_saphyr::Error>),
}

pub(crate) struct YamlParser {
    /// How many more values the texts with aliases may expand to.
    values_left: usize,
}

impl Default for YamlParser {
    fn default() -> Self {
        Self { values_left: MAX_ALIASED_VALUES_IN_ALL }
    }
}

impl YamlParser {
    /// Raises the limit on aliases for this much text of the file.
    pub fn allow_for(&mut self, text: &[u8]) {
        self.values_left = self.values_left.saturating_add(text.len() * ALIASED_VALUES_PER_BYTE);
    }

    pub fn parse<T: DeserializeOwned>(&mut self, text: &str) -> Result<T, Fault> {
        if text.contains('*') && text.contains('&') {
            self.count_aliases(text).map_err(Fault::Limit)?;
        }
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! {
                max_depth: MAX_NESTING,
                max_nodes: MAX_YAML_NODES,
                max_events: MAX_OBJECT_BYTES,
                enforce_alias_anchor_ratio: false,
            },
        };
        yaml::parse(text, options).map_err(|error| match (&error, error.to_string()) {
            (serde_saphyr::Error::Budget { breach, .. }, _) => Fault::Limit(match breach {
                BudgetBreach::Depth { .. } => Limit::Nesting,
                BudgetBreach::Nodes { .. } => Limit::YamlNodes,
                _ => Limit::Aliases,
            }),
            (_, message) if message.contains("recursion limit") => Fault::Limit(Limit::Nesting),
            (_, message) if message.contains("alias replay") => Fault::Limit(Limit::Aliases),
            _ => Fault::Syntax(Box::new(error)),
        })
    }

    /// Works out how large the text is with its aliases expanded, up to its first mistake, without expanding them.
    fn count_aliases(&mut self, text: &str) -> Result<(), Limit> {
        let mut options = granit_parser::Options::default();
        options.set_emit_comments(false);
        let (mut written, mut aliased) = (0, 0);
        // The size of each anchor, and for each open map or list its anchor and the count at its start.
        let (mut sizes, mut open) = (HashMap::new(), Vec::new());
        for (event, _) in Parser::new_from_str_with_options(text, options).map_while(Result::ok) {
            let closed = match event {
                Event::Scalar(value, _, anchor, _) => {
                    let start = written + aliased;
                    written += 1 + value.len() / BYTES_PER_VALUE;
                    Some((anchor, start))
                }
                Event::SequenceStart(_, anchor, _) | Event::MappingStart(_, anchor, _) => {
                    open.push((anchor, written + aliased));
                    written += 1;
                    None
                }
                Event::SequenceEnd | Event::MappingEnd => open.pop(),
                Event::Alias(anchor) => {
                    aliased += sizes.get(&anchor).unwrap_or(&0);
                    None
                }
                _ => None,
            };
            // The parser gives the number 0 to a value without an anchor.
            sizes.extend(
                closed.filter(|(anchor, _)| *anchor > 0).map(|(anchor, start)| (anchor, written + aliased - start)),
            );
            if aliased > MAX_ALIASED_VALUES {
                break;
            }
        }
        // A text that is refused is never expanded, so only what was read of it counts.
        let is_refused = aliased > MAX_ALIASED_VALUES;
        let spent = if is_refused { written } else { written + aliased };
        self.values_left = self.values_left.checked_sub(spent).ok_or(Limit::AliasesInAll)?;
        if is_refused { Err(Limit::Aliases) } else { Ok(()) }
    }
}
