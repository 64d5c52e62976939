//! The value that each setting ends up with, and the flag or file that gives it.

use serde_json::{Value, json};

use super::fault::Place;
use crate::kubelet::flags::Flags;

#[derive(Debug)]
pub(super) struct File {
    pub path: String,
    /// Whether it is the `--config`, and not a drop-in.
    pub is_main: bool,
    pub is_json: bool,
    pub fields: Value,
}

/// A field's path, and the flag that overrides it. The flag is empty if there is none.
pub(super) type Names = (&'static str, &'static str);

#[derive(Debug)]
pub(super) struct Settings<'a> {
    pub files: Vec<File>,
    pub merged: Value,
    pub flags: &'a Flags,
}

impl<'a> Settings<'a> {
    pub fn new(files: Vec<File>, flags: &'a Flags) -> Self {
        let mut merged = json!({});
        files.iter().for_each(|file| json_patch::merge(&mut merged, &file.fields));
        Self { files, merged, flags }
    }

    /// The last file that sets the field at these keys.
    pub fn file_with<'k>(&self, keys: impl Iterator<Item = &'k str> + Clone) -> &str {
        let sets_it = |file: &&File| !keys.clone().fold(&file.fields, |parent, key| &parent[key]).is_null();
        self.files.iter().rfind(sets_it).map_or("", |file| &file.path)
    }

    pub fn field(&self, path: &str) -> (Place, &Value) {
        let value = path.split('.').fold(&self.merged, |parent, key| &parent[key]);
        (Place::field(path, self.file_with(path.split('.'))), value)
    }

    /// `None` if it is not set, or has another type.
    fn get<T>(
        &self,
        (path, flag): Names,
        of_flag: impl Fn(&str) -> Option<T>,
        of_field: impl Fn(&Value) -> Option<T>,
    ) -> Option<(Place, T)> {
        match self.flag(flag) {
            Some(text) => Some((Place::flag(flag), of_flag(text)?)),
            None => {
                let (place, value) = self.field(path);
                Some((place, of_field(value)?))
            }
        }
    }

    fn flag(&self, name: &str) -> Option<&str> {
        self.flags.get(name).filter(|_| !name.is_empty())
    }

    pub fn number(&self, names: Names) -> Option<(Place, i64)> {
        self.get(names, |text| text.parse().ok(), Value::as_i64)
    }

    pub fn is_true(&self, names: Names) -> bool {
        let of_flag = |text: &str| Some(text.is_empty() || text.starts_with(['t', 'T', '1']));
        self.get(names, of_flag, Value::as_bool).is_some_and(|(_, is_true)| is_true)
    }

    /// `None` also if it is empty, which stands for the default.
    pub fn text(&self, names: Names) -> Option<(Place, String)> {
        let found = self.get(names, |text| Some(text.to_owned()), |value| value.as_str().map(String::from));
        found.filter(|(_, text)| !text.is_empty())
    }

    pub fn list(&self, names: Names) -> Option<(Place, Vec<String>)> {
        let of_field = |list: &Value| list.as_array()?.iter().map(|item| item.as_str().map(String::from)).collect();
        self.get(names, |text| Some(text.split(',').map(String::from).collect()), of_field)
    }

    /// A map's keys and values, each with the place that gives it. `separator` is what the flag has between the two.
    pub fn entries(&self, (path, flag): Names, separator: char) -> Vec<(Place, String, String)> {
        if self.flag(flag).is_some() {
            return self.flags.pairs(flag, separator).map(|(key, value)| (Place::flag(flag), key, value)).collect();
        }
        let entries = self.merged[path].as_object().into_iter().flatten();
        let place = |key: &str| Place::field(path, self.file_with([path, key].into_iter()));
        entries.filter_map(|(key, value)| Some((place(key), key.clone(), value.as_str()?.into()))).collect()
    }

    /// Each feature gate that is set, and whether it is on. A flag's gates come last, and win.
    pub fn gates(&self) -> impl Iterator<Item = (Place, String, bool)> {
        let in_files = self.merged["featureGates"].as_object().into_iter().flatten().filter_map(|(gate, on)| {
            let file = self.file_with(["featureGates", gate.as_str()].into_iter());
            Some((Place::field("featureGates", file), gate.clone(), on.as_bool()?))
        });
        let in_flags = self.flags.pairs("feature-gates", '=');
        in_files.chain(in_flags.map(|(gate, on)| (Place::flag("feature-gates"), gate, on.starts_with(['t', 'T', '1']))))
    }
}
