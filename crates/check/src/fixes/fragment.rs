//! The part of a manifest that a fix changes, nested as the manifest has it.

use nodewise_model::Object;
use serde_json::{Value, json};

/// The maps whose keys are the user's, in which an empty value means something.
const FREE_MAPS: [&str; 4] = ["annotations", "labels", "matchLabels", "nodeSelector"];

/// What a list in a fragment does to the manifest's. Items that have a name are always matched by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lists {
    Replace,
    Append,
}

#[derive(Debug)]
pub(super) struct Fragment {
    fields: Value,
    lists: Lists,
    /// The keys of the manifest's field that is nearest to the change.
    pub field: Vec<String>,
}

impl Fragment {
    /// From a merge patch, or a strategic one.
    pub fn merging(mut fields: Value, object: &Value) -> Self {
        drop_needless_removals(&mut fields, object);
        Self { field: nearest_field(&fields, object), fields, lists: Lists::Replace }
    }

    /// From a JSON patch. A list that only gains items is given as those, since the model may have dropped the others.
    pub fn of_operations(operations: &[Value], object: &Value) -> Self {
        let edits: Vec<(&str, &Value)> = (operations.iter().filter(|operation| operation["op"] != "test"))
            .filter_map(|operation| Some((operation["path"].as_str()?, &operation["value"])))
            .collect();
        let only_appends = edits.iter().all(|(path, _)| path.ends_with("/-"));
        let (mut edited, mut changed) = (object.clone(), Vec::new());
        for (path, value) in edits {
            let Some((parent, key)) = path.rsplit_once('/') else { continue };
            let part = changed_part(path, object);
            match (edited.pointer_mut(parent), key.parse::<usize>()) {
                (Some(Value::Array(items)), Ok(index)) if index < items.len() && value.is_null() => {
                    drop(items.remove(index))
                }
                (Some(Value::Array(items)), Ok(index)) if index < items.len() => items[index] = value.clone(),
                (Some(Value::Array(items)), _) => {
                    if only_appends && !changed.contains(&part) {
                        items.clear();
                    }
                    items.push(value.clone());
                }
                (Some(Value::Object(fields)), _) => drop(fields.insert(key.into(), value.clone())),
                _ => continue,
            }
            changed.push(part);
        }
        let fields = only_parts(&edited, "", &changed).unwrap_or_default();
        let lists = if only_appends { Lists::Append } else { Lists::Replace };
        Self { field: nearest_field(&fields, object), fields, lists }
    }

    /// `None` if it changes nothing.
    pub fn to_yaml(&self) -> Option<String> {
        self.fields.as_object().filter(|fields| !fields.is_empty())?;
        serde_saphyr::to_string(&self.fields).ok()
    }

    /// The sentence that leads to the YAML, and says what is not plain from it.
    pub fn instruction(&self, place: &str) -> String {
        let is_plain_list =
            |value: &Value| value.as_array().is_some_and(|items| items.iter().all(|item| name_of(item).is_none()));
        let lists = match self.lists {
            _ if !any_value(&self.fields, &is_plain_list) => "",
            Lists::Replace => ", in place of the list that it has",
            Lists::Append => ", after the items that the list has",
        };
        let removals = if any_value(&self.fields, &Value::is_null) { ". A null removes its field" } else { "" };
        format!("Add this to {place}{lists}{removals}:")
    }
}

/// The fields that the model has of an object, without the empty ones that a manifest would leave out.
pub(super) fn fields_of(object: &Object) -> Value {
    let json = object.to_json().ok().and_then(|json| serde_json::from_slice(&json).ok());
    without_empty_fields(json.unwrap_or_default())
}

pub(super) fn without_empty_fields(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_empty_fields).collect(),
        Value::Object(fields) => {
            let kept = fields.into_iter().filter_map(|(key, value)| match FREE_MAPS.contains(&key.as_str()) {
                true => (value != json!({})).then_some((key, value)),
                false => {
                    (![Value::Null, json!(""), json!([])].contains(&value)).then(|| (key, without_empty_fields(value)))
                }
            });
            Value::Object(kept.collect())
        }
        other => other,
    }
}

fn name_of(item: &Value) -> Option<&str> {
    item["name"].as_str().or(item["metadata"]["name"].as_str())
}

fn any_value(value: &Value, test: &dyn Fn(&Value) -> bool) -> bool {
    test(value)
        || value.as_object().is_some_and(|fields| fields.values().any(|field| any_value(field, test)))
        || value.as_array().is_some_and(|items| items.iter().any(|item| any_value(item, test)))
}

/// Leaves out each `null` for a field that the manifest does not have.
fn drop_needless_removals(fields: &mut Value, object: &Value) {
    let Value::Object(fields) = fields else { return };
    fields.retain(|key, field| {
        drop_needless_removals(field, &object[key]);
        *field != json!({}) && !(field.is_null() && object[key].is_null())
    });
}

fn nearest_field(mut fields: &Value, mut object: &Value) -> Vec<String> {
    let (mut keys, mut is_item) = (Vec::new(), false);
    loop {
        let next = match (fields, object) {
            (Value::Object(own), Value::Object(theirs)) => {
                // An item's name only says which one is meant.
                let mut changed =
                    own.iter().filter(|(key, _)| !(is_item && matches!(key.as_str(), "name" | "metadata")));
                changed.find_map(|(key, field)| Some((key.as_str(), field, theirs.get(key)?)))
            }
            (Value::Array(own), Value::Array(theirs)) => own.iter().find_map(|item| {
                let name = name_of(item)?;
                Some((name, item, theirs.iter().find(|other| name_of(other) == Some(name))?))
            }),
            _ => None,
        };
        let Some((key, field, theirs)) = next else { return keys };
        keys.push(key.into());
        (is_item, fields, object) = (fields.is_array(), field, theirs);
    }
}

/// The pointer to what must be shown whole for a change at `path`: the first list whose items have no names.
fn changed_part(path: &str, object: &Value) -> String {
    let is_plain_list = |pointer: &&str| {
        object
            .pointer(pointer)
            .and_then(Value::as_array)
            .is_some_and(|items| items.iter().all(|item| name_of(item).is_none()))
    };
    path.match_indices('/').map(|(end, _)| &path[..end]).find(is_plain_list).unwrap_or(path).into()
}

/// The value with only these parts, and the names of the items that lead to them.
fn only_parts(value: &Value, pointer: &str, parts: &[String]) -> Option<Value> {
    if parts.iter().any(|part| part == pointer) {
        return Some(value.clone());
    }
    parts.iter().find(|part| part.starts_with(&format!("{pointer}/")))?;
    let below = |key: &str, value| only_parts(value, &format!("{pointer}/{key}"), parts);
    match value {
        Value::Object(fields) => {
            Some(fields.iter().filter_map(|(key, field)| Some((key.clone(), below(key, field)?))).collect())
        }
        Value::Array(items) => {
            let named = |(index, item): (usize, _)| {
                let mut kept = below(&index.to_string(), item)?;
                kept.as_object_mut()?.insert("name".into(), name_of(item)?.into());
                Some(kept)
            };
            Some(items.iter().enumerate().filter_map(named).collect())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_added_flag_is_shown_alone_under_its_containers_name() {
        let object = json!({"spec": {"containers": [{"name": "proxy"}, {"name": "main", "args": ["--a=[redacted]"]}]}});
        let add = |flag| json!({"op": "add", "path": "/spec/containers/1/args/-", "value": flag});
        let fragment = Fragment::of_operations(&[add("--b"), add("--c")], &object);
        assert_eq!(fragment.fields, json!({"spec": {"containers": [{"name": "main", "args": ["--b", "--c"]}]}}));
        assert_eq!(fragment.instruction("it"), "Add this to it, after the items that the list has:");
        assert_eq!(fragment.field, ["spec", "containers", "main", "args"]);
    }

    #[test]
    fn a_changed_item_without_a_name_is_shown_with_its_whole_list() {
        let object = json!({"spec": {"other": 1, "budgets": [{"nodes": "10%"}, {"nodes": "0", "reasons": ["Empty"]}]}});
        let fragment = Fragment::of_operations(
            &[json!({"op": "replace", "path": "/spec/budgets/1/nodes", "value": "1"})],
            &object,
        );
        assert_eq!(
            fragment.fields,
            json!({"spec": {"budgets": [{"nodes": "10%"}, {"nodes": "1", "reasons": ["Empty"]}]}})
        );
        assert_eq!(fragment.instruction("it"), "Add this to it, in place of the list that it has:");
    }

    #[test]
    fn text_that_yaml_could_misread_stays_text() {
        let fields = json!({"a": "true", "b": "no", "c": "1", "d": "x: y # z", "e": "0644", "f": "long,".repeat(40)});
        let yaml = Fragment::merging(fields.clone(), &Value::Null).to_yaml().unwrap();
        assert_eq!(nodewise_model::yaml::parse::<Value>(&yaml, Default::default()).unwrap(), fields, "{yaml}");
    }
}
