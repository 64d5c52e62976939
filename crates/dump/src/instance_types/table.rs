//! A table of instance types and prices, as a spreadsheet or a person saves it.

use std::collections::{BTreeMap, BTreeSet};

use csv::{ReaderBuilder, StringRecord, Trim};
use nodewise_model::{InstanceType, InstanceTypes, ON_DEMAND, Offering};

use super::{
    Fault, MAX_OFFERINGS,
    amount::{Amount, shortened},
    columns::{self, Columns},
    too_many_offerings,
};

/// A comma comes last, because a file with another delimiter may have commas in its numbers.
const DELIMITERS: [u8; 4] = [b';', b'\t', b'|', b','];
/// A title, a date and empty rows may stand above the header.
const MAX_ROWS_ABOVE_HEADER: usize = 20;
/// The reader holds a whole row, at many bytes for each cell however empty.
const MAX_CELLS: usize = 10_000_000;
const NO_HEADER: &str = "this is not a JSON list of instance types, a page of Karpenter's metrics, or a CSV file with a column of \
    types and one of prices: start a CSV file with the line `type,price`";

/// One price in the table.
struct Price {
    line: usize,
    name: String,
    zone: Option<String>,
    capacity_type: &'static str,
    amount: Option<Amount>,
    currency: Option<String>,
    hours: f64,
}

pub(super) fn parse(text: &str) -> Result<InstanceTypes, Fault> {
    if text.bytes().filter(|byte| DELIMITERS.contains(byte)).count() > MAX_CELLS {
        return Err(Fault::of_whole(format!("it has more than the limit of {MAX_CELLS} cells: keep fewer columns")));
    }
    // The reader counts lines by their line feeds, and leaves a row's last one until it reads the next row.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (delimiter, header_rows, columns) = layout(&text)?;
    let mut prices = Vec::new();
    for (line, row) in rows(&text, delimiter).skip(header_rows) {
        prices.extend(prices_in(line, &row, &columns).map_err(|reason| Fault::at(line, reason))?);
        if prices.len() > MAX_OFFERINGS {
            return Err(too_many_offerings());
        }
    }
    let mut types = InstanceTypes::from(types_of(&prices)?);
    types.currency = currency_of(&prices)?;
    if types.has_prices() { Ok(types) } else { Err(Fault::of_whole("it lists no prices")) }
}

/// The rows that hold anything, each with its line. Text that is already decoded cannot make a flexible reader fail.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes());
    let rows = reader.into_records().flatten().filter(|row| row.iter().any(|cell| !cell.is_empty()));
    rows.map(|row| {
        let (line, byte) =
            row.position().map_or((1, 0), |position| (position.line() as usize, position.byte() as usize));
        let empty_lines = text.as_bytes().iter().skip(byte).take_while(|byte| **byte == b'\n').count();
        (line + empty_lines, row)
    })
}

/// The delimiter, how many rows come before the prices, and the columns.
fn layout(text: &str) -> Result<(u8, usize, Columns), Fault> {
    for delimiter in DELIMITERS {
        for (index, (line, row)) in rows(text, delimiter).take(MAX_ROWS_ABOVE_HEADER).enumerate() {
            if let Some(columns) = Columns::of_header(&row) {
                return Ok((delimiter, index + 1, columns.map_err(|reason| Fault::at(line, reason))?));
            }
        }
    }
    let without_header = |delimiter| Some((delimiter, 0, Columns::of_first_row(&rows(text, delimiter).next()?.1)?));
    DELIMITERS.into_iter().find_map(without_header).ok_or_else(|| Fault::of_whole(NO_HEADER))
}

fn prices_in(line: usize, row: &StringRecord, columns: &Columns) -> Result<Vec<Price>, String> {
    let cell = |index: Option<usize>| index.and_then(|index| row.get(index)).filter(|cell| !cell.is_empty());
    let is_note = row.get(0).is_some_and(|first| first.starts_with('#')) || row.iter().skip(1).all(str::is_empty);
    if is_note || Columns::of_header(row).is_some() {
        return Ok(Vec::new());
    }
    if row.iter().skip(columns.count).any(|cell| !cell.is_empty()) {
        return Err("this row has more cells than the first: put quotes around a price with a comma".into());
    }
    let mut prices = Vec::new();
    for column in &columns.prices {
        let amount = Amount::parse(cell(Some(column.index)).unwrap_or_default())?;
        let unit = amount.as_ref().map(|amount| amount.unit.clone()).unwrap_or_default();
        let Some(name) = cell(Some(columns.name)) else {
            if amount.is_some() { return Err("this row has a price and no instance type".into()) } else { continue }
        };
        let capacity_type = match (column.capacity_type, cell(columns.capacity_type)) {
            (ON_DEMAND, Some(stated)) => columns::capacity_type(stated)?,
            (of_column, _) => of_column,
        };
        let currency = cell(columns.currency).map(shortened).or(unit.currency).or(column.unit.currency.clone());
        let (zone, hours) = (cell(columns.zone).map(String::from), unit.hours.or(column.unit.hours).unwrap_or(1.0));
        prices.push(Price { line, name: name.into(), zone, capacity_type, amount, currency, hours });
    }
    Ok(prices)
}

fn types_of(prices: &[Price]) -> Result<Vec<InstanceType>, Fault> {
    let marks: BTreeSet<char> = prices.iter().filter_map(|price| price.amount.as_ref()?.decimal_mark()).collect();
    let file_mark = marks.first().copied().filter(|_| marks.len() == 1);
    let (mut types, mut seen) = (BTreeMap::<&str, Vec<Offering>>::new(), BTreeMap::new());
    for Price { line, name, zone, capacity_type, amount, hours, .. } in prices {
        let price = amount.as_ref().map(|amount| amount.value(file_mark, *hours)).transpose();
        // Price lists put a zero where they have no price.
        let price = price.map_err(|reason| Fault::at(*line, reason))?.filter(|price| *price > 0.0);
        match seen.insert((name, zone, capacity_type), (line, price)) {
            None => {
                let offering = Offering {
                    zone: zone.clone(),
                    capacity_type: (*capacity_type).into(),
                    price,
                    ..Offering::default()
                };
                types.entry(name).or_default().push(offering);
            }
            Some((_, earlier)) if earlier == price => {}
            Some((earlier, _)) => {
                let advice = "keep the rows of one region and operating system";
                return Err(Fault::at(
                    *line,
                    format!("{} has another price on line {earlier}: {advice}", shortened(name)),
                ));
            }
        }
    }
    let with_name =
        |(name, offerings): (&str, _)| InstanceType { name: name.into(), offerings, ..InstanceType::default() };
    Ok(types.into_iter().map(with_name).collect())
}

/// Prices in different currencies cannot be added up.
fn currency_of(prices: &[Price]) -> Result<String, Fault> {
    let sign = |currency| match currency {
        "USD" => "$",
        "EUR" => "€",
        "GBP" => "£",
        other => other,
    };
    let mut stated = prices.iter().filter_map(|price| Some((price.line, sign(price.currency.as_deref()?))));
    let Some((first_line, first)) = stated.next() else { return Ok(String::new()) };
    match stated.find(|(_, other)| *other != first) {
        Some((line, other)) => Err(Fault::at(
            line,
            format!("this price is in {other}, and that on line {first_line} in {first}: use one currency"),
        )),
        None => Ok(first.into()),
    }
}
