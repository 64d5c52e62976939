//! Writes the generated objects as `kubectl get -o yaml` does. None of their strings is long enough to be folded.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use serde_json::Value;

pub fn write_list(objects: impl Iterator<Item = Value>, path: &Path) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "apiVersion: v1\nitems:")?;
    for object in objects {
        write(&Value::Array(vec![object]), 0, &mut file)?;
    }
    writeln!(file, "kind: List\nmetadata:\n  resourceVersion: \"\"")?;
    file.flush()
}

/// Writes a value whose first line is already indented to this column.
fn write(value: &Value, column: usize, out: &mut impl Write) -> io::Result<()> {
    let indent = |index: usize| if index == 0 { 0 } else { column };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().enumerate().try_for_each(|(index, (key, field))| {
                write!(out, "{:1$}{key}:", "", indent(index))?;
                let inner = if field.is_array() { column } else { column + 2 };
                match field {
                    Value::Object(fields) if !fields.is_empty() => write!(out, "\n{:inner$}", "")?,
                    Value::Array(items) if !items.is_empty() => write!(out, "\n{:inner$}", "")?,
                    _ => write!(out, " ")?,
                }
                write(field, inner, out)
            })
        }
        Value::Array(items) if !items.is_empty() => items.iter().enumerate().try_for_each(|(index, item)| {
            write!(out, "{:1$}- ", "", indent(index))?;
            write(item, column + 2, out)
        }),
        Value::String(text) if !needs_quotes(text) => writeln!(out, "{text}"),
        other => writeln!(out, "{other}"),
    }
}

fn needs_quotes(text: &str) -> bool {
    ["", "True", "False", "yes"].contains(&text)
        || text.parse::<f64>().is_ok()
        || text.parse::<jiff::Timestamp>().is_ok()
}
