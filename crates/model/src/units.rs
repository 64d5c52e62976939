//! Amounts as people read them, the same in findings, tables and pages.

use nodewise_proto::v1::{Pricing, Saving};

/// `512 B`, `10.0 MiB`.
pub fn bytes(bytes: u64) -> String {
    let step = (bytes.max(1).ilog2() / 10) as usize;
    let unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][step];
    let decimals = usize::from(step > 0);
    format!("{:.decimals$} {unit}", bytes as f64 / (1u64 << (10 * step)) as f64)
}

/// A size that was measured, perhaps only in part: `10.0 MiB`, `at least 10.0 MiB`, or `not measured` for a part of nothing.
pub fn measured_bytes(amount: u64, is_partial: bool) -> String {
    match (amount, is_partial) {
        (_, false) => bytes(amount),
        (0, true) => "not measured".into(),
        (_, true) => format!("at least {}", bytes(amount)),
    }
}

/// The same as a share of a limit: `47% of 1.0 GiB`, `at least 47% of 1.0 GiB`, or the limit alone.
pub fn measured_share(amount: u64, is_partial: bool, limit: u64) -> String {
    let share = percent(amount as f64 / limit.max(1) as f64);
    match (amount, is_partial) {
        (_, false) => format!("{share} of {}", bytes(limit)),
        (0, true) => bytes(limit),
        (_, true) => format!("at least {share} of {}", bytes(limit)),
    }
}

/// `250m`, or `2` for whole cores.
pub fn cpu(millis: i64) -> String {
    if millis % 1000 == 0 { (millis / 1000).to_string() } else { format!("{millis}m") }
}

/// `47%` for 0.467.
pub fn percent(ratio: f64) -> String {
    format!("{:.0}%", ratio * 100.0)
}

/// The two largest units of a span: `45s`, `2m30s`, `3d4h`.
pub fn span(seconds: i64) -> String {
    let units = [(86_400, "d"), (3600, "h"), (60, "m"), (1, "s")];
    let Some(&[(large, large_name), (small, small_name)]) = units.windows(2).find(|pair| seconds >= pair[0].0) else {
        return format!("{seconds}s");
    };
    match seconds % large / small {
        0 => format!("{}{large_name}", seconds / large),
        rest => format!("{}{large_name}{rest}{small_name}", seconds / large),
    }
}

/// `$140.16`, `at least 140.16 CHF` where some nodes have no price, `no price` where none has, or `unknown`
/// where no node is sure to go.
pub fn monthly(saving: Option<&Saving>, Pricing { currency, .. }: &Pricing) -> String {
    let Some(Saving { monthly: Some(amount), unpriced_node_count, .. }) = saving else {
        return if saving.is_some_and(|saving| saving.unpriced_node_count > 0) { "no price" } else { "unknown" }.into();
    };
    let bound = if *unpriced_node_count > 0 { "at least " } else { "" };
    match currency.chars().count() {
        0 | 1 => format!("{bound}{currency}{amount:.2}"),
        _ => format!("{bound}{amount:.2} {currency}"),
    }
}

/// `1 node`, `3 nodes`.
pub fn count(count: usize, noun: &str) -> String {
    let ending = match (count, noun.ends_with(['s', 'x'])) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{count} {noun}{ending}")
}

/// Joins the first `limit` names and counts the rest: `a, b, c and 4 more`.
pub fn list<S: AsRef<str>>(names: impl IntoIterator<Item = S>, limit: usize) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(limit).map(|name| name.as_ref().to_owned()).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_read_naturally() {
        assert_eq!([0, 1023, 10 << 20, u64::MAX].map(bytes), ["0 B", "1023 B", "10.0 MiB", "16.0 EiB"]);
        assert_eq!([45, 60, 150, 3605, 273_600].map(span), ["45s", "1m", "2m30s", "1h", "3d4h"]);
        assert_eq!([count(1, "node"), count(0, "node"), count(2, "class")], ["1 node", "0 nodes", "2 classes"]);
        assert_eq!([list(["a", "b", "c"], 2), list(["a", "b"], 2)], ["a, b and 1 more", "a, b"]);
    }
}
