//! Making a [`ConfigFault`].

use nodewise_proto::v1::{ConfigFault, config_fault::Kind};

/// A setting's name can come from the user's file, and this bounds it.
const MAX_NAME_CHARACTERS: usize = 120;

/// Where a setting is given.
#[derive(Clone, Debug)]
pub(super) struct Place {
    setting: String,
    file: String,
}

impl Place {
    pub fn field(path: &str, file: &str) -> Self {
        Self { setting: path.chars().take(MAX_NAME_CHARACTERS).collect(), file: file.into() }
    }

    /// Its file is looked for only once it is at fault.
    pub fn flag(name: &str) -> Self {
        Self::field(&format!("--{name}"), "")
    }

    pub fn whole_file(file: &str) -> Self {
        Self::field("", file)
    }

    pub fn fault(&self, kind: Kind, problem: impl Into<String>) -> ConfigFault {
        let Self { setting, file } = self.clone();
        ConfigFault { kind: kind.into(), setting, file, problem: problem.into(), since_minor: 0, until_minor: 0 }
    }

    pub fn bad_value(&self, problem: impl Into<String>) -> ConfigFault {
        self.fault(Kind::BadValue, problem)
    }

    /// A fault in one entry of a map. A flag has all its entries in one value, so the key goes into the sentence.
    pub fn bad_entry(&self, key: &str, problem: &str) -> ConfigFault {
        let key: String = key.chars().take(MAX_NAME_CHARACTERS).collect();
        self.bad_value(format!("has {key}, which {problem}"))
    }
}
