//! What the kubelet refuses as it decodes its files: another kind, and a field of the wrong type.

use nodewise_model::parse_go_duration;
use nodewise_proto::v1::{ConfigFault, config_fault::Kind};
use serde_json::Value;

use super::{
    fault::Place,
    settings::{File, Settings},
};
use crate::{
    document::Field,
    kubelet::{
        config::SHUTDOWN_FIELDS,
        known::{self, Type},
    },
};

const API_VERSION: &str = "kubelet.config.k8s.io/v1beta1";
const SECTIONS: &str = "authentication authentication.anonymous|webhook|x509 authorization authorization.webhook \
    logging memorySwap shutdownGracePeriodByPodPriority[]";

pub(super) fn type_of_file(file: &File) -> Option<ConfigFault> {
    // Unlike all others, these two keys are matched without regard to case.
    let has = |key: &str, wanted: &str| {
        let mut fields = file.fields.as_object().into_iter().flatten();
        fields.any(|(name, value)| name.eq_ignore_ascii_case(key) && value == wanted)
    };
    let fault = |problem: String| Place::whole_file(&file.path).fault(Kind::UnusableFile, problem);
    if !has("kind", "KubeletConfiguration") {
        return Some(fault("it must have `kind: KubeletConfiguration`".into()));
    }
    (!has("apiVersion", API_VERSION)).then(|| ConfigFault {
        since_minor: if file.is_main { 0 } else { 32 },
        ..fault(format!("it must have `apiVersion: {API_VERSION}`"))
    })
}

/// The main file is decoded by itself. Drop-ins are decoded once they are merged, so a later one can mend an earlier.
pub(super) fn types_of_fields(settings: &Settings, shutdown_config_file: &str) -> Vec<ConfigFault> {
    let mut faults = Vec::new();
    let mut add = |field: &str, file: &str, since_minor: u32, problem: &str| {
        let is_period = SHUTDOWN_FIELDS[..2].contains(&field) && file == shutdown_config_file;
        let kind = if is_period { Kind::ShutdownPeriods } else { Kind::BadValue };
        let fault = ConfigFault { since_minor, ..Place::field(field, file).fault(kind, problem) };
        if !faults.iter().any(|known: &ConfigFault| known.setting == fault.setting && known.file == fault.file) {
            faults.push(fault);
        }
    };
    let main = settings.files.iter().find(|file| file.is_main);
    if let Some(main) = main {
        for (field, since_minor, problem) in wrong_types(&main.fields) {
            add(&field, &main.path, since_minor, problem);
        }
        for (path, _, since_minor) in known::fields().filter(|(_, kind, _)| *kind == Type::Duration) {
            if main.fields.pointer(&format!("/{}", path.replace('.', "/"))) == Some(&Value::Null) {
                add(path, &main.path, since_minor, "has no value: give it a duration such as 30s, or take it out");
            }
        }
    }
    let refused = wrong_types(&settings.merged);
    for file in settings.files.iter().filter(|file| !file.is_main) {
        for (field, since_minor, problem) in wrong_types(&file.fields).into_iter().filter(|it| refused.contains(it)) {
            add(&field, &file.path, since_minor, problem);
        }
    }
    faults
}

/// Each field's path, the first minor version that has it, and what it must be.
fn wrong_types(fields: &Value) -> Vec<(String, u32, &'static str)> {
    let root = Field::root(fields);
    let sections = SECTIONS.split(' ').flat_map(|path| root.select(path)).filter(|field| !field.value.is_object());
    let mut wrong: Vec<_> = sections.map(|field| (field.path, 0, "must be a map of fields")).collect();
    let periods = root.get(SHUTDOWN_FIELDS[2]);
    if periods.is_set() && !periods.value.is_array() {
        wrong.push((periods.path, 0, "must be a list of priority and shutdownGracePeriodSeconds"));
    }
    for (path, kind, since_minor) in known::fields() {
        let parts = match kind {
            Type::TextList => Some((format!("{path}[]"), Type::Text)),
            Type::TextMap => Some((format!("{path}.*"), Type::Text)),
            Type::BoolMap => Some((format!("{path}.*"), Type::Bool)),
            _ => None,
        };
        for (path, kind) in [(path.to_owned(), kind)].into_iter().chain(parts) {
            let misfits = root.select(&path).into_iter().filter(|field| !fits(kind, field.value));
            wrong.extend(misfits.map(|field| (field.path, since_minor, demand(kind))));
        }
    }
    wrong
}

fn fits(kind: Type, value: &Value) -> bool {
    // YAML's `1.0` reaches the decoder as `1`.
    let is_whole_up_to = |most: f64| value.as_f64().is_some_and(|it| it.fract() == 0.0 && it.abs() <= most + 1.0);
    match kind {
        Type::Bool => value.is_boolean(),
        Type::Int32 => value.as_i64().map_or(is_whole_up_to(i32::MAX.into()), |it| i32::try_from(it).is_ok()),
        Type::Int64 => is_whole_up_to(i64::MAX as f64),
        Type::Duration | Type::OptionalDuration => value.as_str().is_some_and(|text| parse_go_duration(text).is_ok()),
        Type::Text => value.is_string(),
        Type::TextList => value.is_array(),
        Type::TextMap | Type::BoolMap => value.is_object(),
    }
}

fn demand(kind: Type) -> &'static str {
    match kind {
        Type::Bool => "must be true or false, without quotes",
        Type::Int32 => "must be a whole number up to 2147483647, without quotes or a unit",
        Type::Int64 => "must be a whole number, without quotes or a unit",
        Type::Duration | Type::OptionalDuration => "must be a duration with a unit, such as 30s",
        Type::Text => "must be text, so a number needs quotes",
        Type::TextList => "must be a list",
        Type::TextMap | Type::BoolMap => "must be a map",
    }
}
