//! systemd's time spans, as systemd.time(7) defines them.

/// Reads `30`, `2min`, `1min 30s`, `1.5 h` or `infinity`. A number without a unit is in seconds.
pub fn millis(text: &str) -> Option<u64> {
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut rest = text.trim();
    if rest == "infinity" {
        return Some(u64::MAX);
    }
    let mut total = 0.0;
    loop {
        let (number, tail) = rest.split_at(rest.find(|character| !is_numeric(character)).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        total += number.parse::<f64>().ok()? * millis_in(unit.trim())?;
        rest = tail;
        if rest.is_empty() {
            return Some(total as u64);
        }
    }
}

fn millis_in(unit: &str) -> Option<f64> {
    Some(match unit {
        "us" | "usec" | "µs" | "μs" => 1e-3,
        "ms" | "msec" => 1.0,
        "" | "s" | "sec" | "second" | "seconds" => 1e3,
        "m" | "min" | "minute" | "minutes" => 60e3,
        "h" | "hr" | "hour" | "hours" => 3600e3,
        "d" | "day" | "days" => 86_400e3,
        "w" | "week" | "weeks" => 604_800e3,
        "M" | "month" | "months" => 2_629_800e3,
        "y" | "year" | "years" => 31_557_600e3,
        _ => return None,
    })
}
