//! A price as people and spreadsheets write it: `0.096`, `$0.096 hourly`, `0,096 €`, `USD 1,121.28/month`.

use nodewise_model::HOURS_PER_MONTH;

const CURRENCY_SIGNS: [char; 10] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '￥'];
const CURRENCY_CODES: [&str; 20] = [
    "AUD", "BRL", "CAD", "CHF", "CNY", "CZK", "DKK", "EUR", "GBP", "HKD", "INR", "JPY", "KRW", "MXN", "NOK", "NZD",
    "PLN", "SEK", "SGD", "USD",
];
/// What price lists put where they have no price.
const NO_PRICE: [&str; 10] = ["", "-", "–", "—", "n/a", "#n/a", "na", "null", "none", "unavailable"];

/// What the text around a number, or a column's heading, says about it.
#[derive(Clone, Debug, Default)]
pub(super) struct Unit {
    pub currency: Option<String>,
    /// How many hours the price is for.
    pub hours: Option<f64>,
}

impl Unit {
    pub fn of(text: &str) -> Self {
        let words = words(text);
        let code =
            words.iter().find_map(|word| CURRENCY_CODES.into_iter().find(|code| code.eq_ignore_ascii_case(word)));
        let sign = text.chars().find(|character| CURRENCY_SIGNS.contains(character));
        Self {
            currency: code.map(String::from).or(sign.map(String::from)),
            hours: words.iter().find_map(|word| hours_in(word)),
        }
    }
}

/// The lower-case words of a text, also those that are joined as in `pricePerHour`.
pub(super) fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower_case) = (String::new(), false);
    for character in text.chars() {
        spaced.extend((follows_lower_case && character.is_uppercase()).then_some(' '));
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
        follows_lower_case = character.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn hours_in(word: &str) -> Option<f64> {
    match word.strip_prefix("per").unwrap_or(word) {
        "h" | "hr" | "hrs" | "hour" | "hourly" => Some(1.0),
        "day" | "daily" => Some(24.0),
        "mo" | "month" | "monthly" => Some(HOURS_PER_MONTH.into()),
        "yr" | "year" | "yearly" | "annual" | "annually" => Some(f64::from(HOURS_PER_MONTH) * 12.0),
        _ => None,
    }
}

/// A cell's number, before it is known which mark the file has for decimals.
#[derive(Debug)]
pub(super) struct Amount {
    digits: String,
    pub unit: Unit,
}

impl Amount {
    /// `Ok(None)` for a cell that says there is no price.
    pub fn parse(cell: &str) -> Result<Option<Self>, String> {
        if NO_PRICE.iter().any(|mark| mark.eq_ignore_ascii_case(cell)) {
            return Ok(None);
        }
        let not_a_price = || format!("\"{}\" is not a price", shortened(cell));
        let (first, last) = (cell.find(|c: char| c.is_ascii_digit()), cell.rfind(|c: char| c.is_ascii_digit()));
        let (first, last) = first.zip(last).ok_or_else(not_a_price)?;
        let first = first - usize::from(cell[..first].ends_with(['.', ',']));
        let around = format!("{} {}", &cell[..first], &cell[last + 1..]);
        let is_unit = |word: &String| {
            hours_in(word).is_some()
                || Unit::of(word).currency.is_some()
                || ["per", "a", "an", "us"].contains(&word.as_str())
        };
        if around.contains(['-', '−', '(', '%']) || !words(&around).iter().all(is_unit) {
            return Err(not_a_price());
        }
        // Some languages group thousands with a space or an apostrophe.
        let digits = cell[first..=last].replace(|c: char| c.is_whitespace() || ['\'', '’'].contains(&c), "");
        Ok(Some(Self { digits, unit: Unit::of(&around) }))
    }

    /// The decimal mark that this number proves. `1,234` and `1.234` prove none.
    pub fn decimal_mark(&self) -> Option<char> {
        let position = self.digits.rfind(['.', ','])?;
        let (whole, mark, fraction) =
            (&self.digits[..position], self.digits[position..].chars().next()?, &self.digits[position + 1..]);
        let may_group_thousands = fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
        (!may_group_thousands && !whole.contains(mark)).then_some(mark)
    }

    /// `file_mark` is the decimal mark that the file's other numbers prove, if they agree on one.
    pub fn value(&self, file_mark: Option<char>, hours: f64) -> Result<f64, String> {
        let mark = self.decimal_mark().or(file_mark).unwrap_or('.');
        let grouping = if mark == '.' { ',' } else { '.' };
        // No machine costs thousands an hour, so such a number more likely has the other decimal mark.
        if self.decimal_mark().is_none() && self.digits.contains(grouping) && (file_mark.is_none() || hours == 1.0) {
            return Err(format!(
                "{} may have a decimal mark or a thousands separator: write it with four decimals, or with none",
                self.digits
            ));
        }
        let value =
            self.digits.replace(grouping, "").replace(mark, ".").parse().ok().filter(|value: &f64| value.is_finite());
        value.map(|value| value / hours).ok_or_else(|| format!("\"{}\" is not a price", shortened(&self.digits)))
    }
}

/// The start of a cell, for an error.
pub(super) fn shortened(cell: &str) -> String {
    cell.chars().take(40).collect()
}
