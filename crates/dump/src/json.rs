//! Reads JSON documents: an object, a list object or a bare array. A list is streamed one item at a time.

use crate::{
    Problem,
    collector::{Collector, TypeMeta},
    error::Limit,
    input::Input,
    limits::MAX_OBJECT_BYTES,
    list::List,
    scan::{self, Extent},
};

/// Whether a text starts as JSON does, and not as YAML in flow style.
pub(crate) fn starts(text: &[u8]) -> bool {
    match text.trim_ascii_start() {
        [b'{', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'"' | b'}', ..]),
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'"' | b'{' | b'[' | b']', ..]),
        _ => false,
    }
}

pub(crate) fn read_document(input: &mut Input, collector: &mut Collector) -> Result<(), Problem> {
    if input.skip_space()? == Some(b'[') {
        let mut list = List::default();
        read_items(input, &mut list, collector)?;
        return collector.end_list(list, TypeMeta::default());
    }
    let line = input.line();
    // The document without its items: all of an object, or the few fields of a list.
    let mut fields = b"{}".to_vec();
    let mut list = None;
    // Whether a field was too large, in a document of a kind that nodewise does not read.
    let mut is_discarded = false;
    for_each_member(input, b'}', |input| {
        let key = take_value(input)?;
        expect(input, b':')?;
        if key == br#""items""# && list.is_none() && input.skip_space()? == Some(b'[') {
            let of = scan::type_of(&fields);
            list = Some(List { item_kind: of.item_kind(), is_other_kind: of.is_other_kind(), ..List::default() });
        }
        if let Some(list) = list.as_mut().filter(|_| key == br#""items""#)
            && input.skip_space()? == Some(b'[')
        {
            return read_items(input, list, collector);
        }
        let mut discard = || {
            is_discarded = is_discarded || scan::type_of(&fields).is_other_kind();
            is_discarded
        };
        let value = match take_value(input) {
            Err(problem) if is_too_large(&problem) && discard() => return skip_value(input),
            value => value?,
        };
        if fields.len() + key.len() + value.len() > MAX_OBJECT_BYTES {
            return if discard() { Ok(()) } else { Err(Limit::ObjectSize.into()) };
        }
        fields.pop();
        let comma: &[u8] = if fields.len() > 1 { b"," } else { b"" };
        fields.extend([comma, &key, b":", &value, b"}"].concat());
        Ok(())
    })?;
    let of = scan::type_of(&fields);
    match list {
        None if !of.is_list() => collector.object(line, of, &fields),
        list => collector.end_list(list.unwrap_or_default(), of)?,
    }
    Ok(())
}

fn read_items(input: &mut Input, list: &mut List, collector: &mut Collector) -> Result<(), Problem> {
    for_each_member(input, b']', |input| {
        let is_other_kind = |input: &Input| list.is_other_kind || scan::type_of(input.window()).is_other_kind();
        let extent = match next_value(input) {
            Err(problem) if is_too_large(&problem) && is_other_kind(input) => return skip_value(input),
            extent => extent?,
        };
        let json = &input.window()[..extent.length];
        match extent.of(json) {
            // An item may be a list itself, as in the output of `jq -s`.
            of if of.is_list() => return read_document(input, collector),
            of if json.starts_with(b"{") => collector.item(list, input.line(), of, json)?,
            _ => {}
        }
        input.consume(extent.length);
        Ok(())
    })
}

/// Walks the object or array that opens here, calling `read` at the start of each member.
fn for_each_member(
    input: &mut Input,
    close: u8,
    mut read: impl FnMut(&mut Input) -> Result<(), Problem>,
) -> Result<(), Problem> {
    input.consume(1);
    while input.skip_space()? != Some(close) {
        read(input)?;
        if input.skip_space()? != Some(close) {
            expect(input, b',')?;
        }
    }
    input.consume(1);
    Ok(())
}

fn expect(input: &mut Input, mark: u8) -> Result<(), Problem> {
    match input.skip_space()? {
        Some(byte) if byte == mark => input.consume(1),
        Some(_) => return Err(Problem::Invalid(format!("this is not valid JSON: expected `{}`", char::from(mark)))),
        None => return Err(input.cut_off()),
    }
    Ok(())
}

/// Widens the window until it starts with a whole value.
fn next_value(input: &mut Input) -> Result<Extent, Problem> {
    input.skip_space()?;
    loop {
        match scan::value(input.window())? {
            Some(extent) => return Ok(extent),
            None if input.extend()? => {}
            None => return Err(input.cut_off()),
        }
    }
}

fn take_value(input: &mut Input) -> Result<Vec<u8>, Problem> {
    let length = next_value(input)?.length;
    let value = input.window()[..length].to_vec();
    input.consume(length);
    Ok(value)
}

fn is_too_large(problem: &Problem) -> bool {
    matches!(problem, Problem::Limit(Limit::ObjectSize | Limit::Nesting))
}

/// Moves past a string, an object or an array of any size and depth, without keeping it.
fn skip_value(input: &mut Input) -> Result<(), Problem> {
    let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
    loop {
        let end = input.window().iter().position(|byte| {
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = true,
                b'"' => in_string = !in_string,
                b'{' | b'[' if !in_string => depth += 1,
                b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && !in_string
        });
        input.consume(end.map_or(input.window().len(), |end| end + 1));
        if end.is_some() {
            return Ok(());
        } else if !input.extend()? {
            return Err(Problem::CutOff);
        }
    }
}
