//! Evaluates a device selector. `None` stands both for an error and for what is not mirrored.

use std::{borrow::Cow, cmp::Ordering};

use nodewise_model::{Device, DeviceAttribute, Quantity, SortedMap, Version};
use regex_lite::RegexBuilder;

use super::cel_syntax::Expression;

/// A pattern is compiled for each device, and a dozen bytes such as `(a{999}){999}` would compile to megabytes.
const MAX_PATTERN_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, PartialEq)]
enum Value<'a> {
    Bool(bool),
    Int(i64),
    Text(Cow<'a, str>),
    Quantity(Quantity),
    Version(Version),
    List(Vec<Self>),
    Device,
    /// `device.attributes` or `device.capacity`, or with a domain one entry of it.
    Map(Map, Option<Cow<'a, str>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Map {
    Attributes,
    Capacity,
}

pub(super) fn selects(selector: &Expression, driver: &str, device: &Device) -> Option<bool> {
    Scope { driver, device, bound: Vec::new() }.truth(selector)
}

/// An attribute or a capacity. A driver may leave out its own name as the domain.
pub(super) fn entry<'a, T>(entries: &'a SortedMap<T>, driver: &str, domain: &str, name: &str) -> Option<&'a T> {
    entries.get(name).filter(|_| domain == driver).or_else(|| entries.get(&format!("{domain}/{name}")))
}

struct Scope<'a> {
    driver: &'a str,
    device: &'a Device,
    /// The variables of `cel.bind`, innermost last.
    bound: Vec<(&'a str, Value<'a>)>,
}

impl<'a> Scope<'a> {
    fn truth(&mut self, expression: &Expression<'a>) -> Option<bool> {
        if let Value::Bool(truth) = self.value(expression)? { Some(truth) } else { None }
    }

    fn value(&mut self, expression: &Expression<'a>) -> Option<Value<'a>> {
        Some(match expression {
            Expression::Int(number) => Value::Int(*number),
            Expression::Text(text) => Value::Text((*text).into()),
            Expression::Name(name @ ("true" | "false")) => Value::Bool(*name == "true"),
            Expression::Name("device") => Value::Device,
            Expression::Name(name) => self.bound.iter().rfind(|(own, _)| own == name)?.1.clone(),
            // Lists of lists are not mirrored, since each `cel.bind` of one could multiply its size.
            Expression::List(items) => Value::List(
                self.values(items).filter(|items| !items.iter().any(|item| matches!(item, Value::List(_))))?,
            ),
            Expression::Call(function, operands) => self.call(function, operands)?,
        })
    }

    fn values(&mut self, expressions: &[Expression<'a>]) -> Option<Vec<Value<'a>>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    /// The calls that need not evaluate every operand.
    fn call(&mut self, function: &str, operands: &[Expression<'a>]) -> Option<Value<'a>> {
        match (function, operands) {
            // A side that decides the result hides an error on the other.
            ("&&" | "||", [left, right]) => {
                let (deciding, sides) = (function == "||", [self.truth(left), self.truth(right)]);
                if sides.contains(&Some(deciding)) { Some(deciding) } else { sides[0].and(sides[1]) }.map(Value::Bool)
            }
            ("?", [condition, then, otherwise]) => {
                let chosen = if self.truth(condition)? { then } else { otherwise };
                self.value(chosen)
            }
            ("has", [Expression::Call("[]", parts)]) => match &self.values(parts)?[..] {
                [map, name] => self.apply("in", &[name.clone(), map.clone()]),
                _ => None,
            },
            ("bind", [Expression::Name("cel"), Expression::Name(name), value, body]) => {
                let value = self.value(value)?;
                self.bound.push((name, value));
                let result = self.value(body);
                self.bound.pop();
                result
            }
            _ => self.values(operands).and_then(|values| self.apply(function, &values)),
        }
    }

    fn apply(&self, function: &str, operands: &[Value<'a>]) -> Option<Value<'a>> {
        use Value::{Bool, Text};
        Some(match (function, operands) {
            ("[]", [Value::Device, Text(field)]) => match &**field {
                "driver" => Text(self.driver.into()),
                "attributes" => Value::Map(Map::Attributes, None),
                "capacity" => Value::Map(Map::Capacity, None),
                "allowMultipleAllocations" => Bool(self.device.allow_multiple_allocations),
                _ => return None,
            },
            ("[]", [Value::Map(map, None), Text(domain)]) => Value::Map(*map, Some(domain.clone())),
            ("[]", [Value::Map(Map::Attributes, Some(domain)), Text(name)]) => {
                attribute(entry(&self.device.attributes, self.driver, domain, name)?)?
            }
            ("[]", [Value::Map(Map::Capacity, Some(domain)), Text(name)]) => {
                Value::Quantity(entry(&self.device.capacity, self.driver, domain, name)?.value)
            }
            ("in", [Text(name), Value::Map(map, Some(domain))]) => Bool(match map {
                Map::Attributes => entry(&self.device.attributes, self.driver, domain, name).is_some(),
                Map::Capacity => entry(&self.device.capacity, self.driver, domain, name).is_some(),
            }),
            ("in", [item, Value::List(items)]) => Bool(items.contains(item)),
            ("!", [Bool(truth)]) => Bool(!truth),
            ("quantity", [Text(text)]) => Value::Quantity(text.parse().ok()?),
            ("semver", [Text(text)]) => version(text)?,
            ("lowerAscii", [Text(text)]) => Text(text.to_ascii_lowercase().into()),
            ("startsWith", [Text(text), Text(part)]) => Bool(text.starts_with(&**part)),
            ("endsWith", [Text(text), Text(part)]) => Bool(text.ends_with(&**part)),
            ("contains", [Text(text), Text(part)]) => Bool(text.contains(&**part)),
            ("matches", [Text(text), Text(pattern)]) => {
                Bool(RegexBuilder::new(pattern).size_limit(MAX_PATTERN_BYTES).build().ok()?.is_match(text))
            }
            ("compareTo", [left, right]) => Value::Int(compare(left, right)? as i64),
            (_, [left, right]) => Bool(match (function, compare(left, right)?) {
                ("==", order) => order.is_eq(),
                ("!=", order) => order.is_ne(),
                ("<" | "isLessThan", order) => order.is_lt(),
                (">" | "isGreaterThan", order) => order.is_gt(),
                ("<=", order) => order.is_le(),
                (">=", order) => order.is_ge(),
                _ => return None,
            }),
            _ => return None,
        })
    }
}

fn attribute(attribute: &DeviceAttribute) -> Option<Value<'_>> {
    let text = || attribute.string.as_deref().map(|text| Value::Text(text.into()));
    let plain = attribute.int.map(Value::Int).or(attribute.bool.map(Value::Bool)).or_else(text);
    plain.or_else(|| version(attribute.version.as_ref()?))
}

/// The order of pre-releases is not mirrored.
fn version<'a>(text: &str) -> Option<Value<'a>> {
    Version::parse(text).filter(|_| !text.contains('-')).map(Value::Version)
}

fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    Some(match (left, right) {
        (Value::Bool(left), Value::Bool(right)) => left.cmp(right),
        (Value::Int(left), Value::Int(right)) => left.cmp(right),
        (Value::Text(left), Value::Text(right)) => left.cmp(right),
        (Value::Quantity(left), Value::Quantity(right)) => left.cmp(right),
        (Value::Version(left), Value::Version(right)) => left.cmp(right),
        _ => return None,
    })
}
