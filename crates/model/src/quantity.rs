//! Kubernetes quantities, parsed exactly.

use std::{fmt, iter::Sum, ops::Add, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::SortedMap;

/// Amounts by resource name.
pub type Resources = SortedMap<Quantity>;

/// An amount in thousandths, rounded up as the scheduler and the autoscaler round it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity(i128);

/// Kubernetes caps a quantity at what 63 bits hold.
const MAX_MILLIS: i128 = i64::MAX as i128 * 1000;

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a quantity such as 500m or 2Gi")]
pub struct InvalidQuantity(String);

impl Quantity {
    pub const ZERO: Self = Self(0);

    pub fn from_millis(millis: i64) -> Self {
        Self(millis.into())
    }

    pub fn from_units(units: i64) -> Self {
        Self(i128::from(units) * 1000)
    }

    /// Millicores, for CPU.
    pub fn millis(self) -> i64 {
        saturate(self.0)
    }

    /// Bytes, for memory and storage. Rounded up.
    pub fn units(self) -> i64 {
        saturate((self.0 + 999).div_euclid(1000))
    }

    fn parse(text: &str) -> Option<Self> {
        let (sign, text) =
            text.strip_prefix('-').map_or((1, text.strip_prefix('+').unwrap_or(text)), |rest| (-1, rest));
        let (number, suffix) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let mut digits = whole.chars().chain(fraction.chars());
        let mantissa = digits.try_fold(0u128, |sum, c| sum.checked_mul(10)?.checked_add(c.to_digit(10)?.into()))?;
        let (power_of_two, power_of_ten) = scale(suffix)?;
        let exponent = i64::from(power_of_ten) + 3 - i64::try_from(fraction.len()).ok()?;
        let tens = 10u128.saturating_pow(u32::try_from(exponent.unsigned_abs()).ok()?);
        let scaled = mantissa.saturating_mul(1 << power_of_two);
        let millis = if exponent < 0 { scaled.div_ceil(tens) } else { scaled.saturating_mul(tens) };
        Some(Self(sign * i128::try_from(millis).unwrap_or(MAX_MILLIS).min(MAX_MILLIS)))
    }
}

/// The powers of two and of ten that a suffix stands for.
fn scale(suffix: &str) -> Option<(usize, i32)> {
    if let Some(index) = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].iter().position(|known| *known == suffix) {
        return Some((10 * (index + 1), 0));
    }
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].into_iter().zip((-9..).step_by(3));
    let named = decimal.into_iter().find_map(|(known, power)| (known == suffix).then_some(power));
    named.or_else(|| suffix.strip_prefix(['e', 'E'])?.parse().ok()).map(|power| (0, power))
}

fn saturate(value: i128) -> i64 {
    i64::try_from(value).unwrap_or(if value < 0 { i64::MIN } else { i64::MAX })
}

impl FromStr for Quantity {
    type Err = InvalidQuantity;

    fn from_str(text: &str) -> Result<Self, InvalidQuantity> {
        Self::parse(text.trim()).ok_or_else(|| InvalidQuantity(text.into()))
    }
}

/// The shortest exact form with a binary suffix, `m`, or none.
impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 % 1000 != 0 {
            return write!(formatter, "{}m", self.0);
        }
        let units = self.0 / 1000;
        let step = if units == 0 { 0 } else { (units.trailing_zeros() / 10).min(6) };
        write!(formatter, "{}{}", units >> (10 * step), ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"][step as usize])
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrNumber)
    }
}

/// People write `cpu: 0.5` without quotes, and the API server accepts it.
struct TextOrNumber;

impl de::Visitor<'_> for TextOrNumber {
    type Value = Quantity;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a quantity such as 500m or 2Gi")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Quantity, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Quantity, E> {
        Ok(Quantity::from_units(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Quantity, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Quantity, E> {
        self.visit_str(&format!("{number:e}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn every_form_is_read_exactly() {
        for (text, millis) in [
            ("0", 0),
            ("100m", 100),
            (".5", 500),
            ("+2.", 2000),
            ("1.5Gi", 1_610_612_736_000),
            ("129e6", 129_000_000_000),
            ("1E3", 1_000_000),
            ("1k", 1_000_000),
            ("1n", 1),
            ("1e-999", 1),
            ("-1.5", -1500),
            ("9007199254740993m", 9_007_199_254_740_993),
        ] {
            assert_eq!(text.parse::<Quantity>().unwrap().millis(), millis, "{text}");
        }
        assert_eq!("1500m".parse::<Quantity>().unwrap().units(), 2);
        assert_eq!("99Ei".parse::<Quantity>().unwrap().units(), i64::MAX);
        assert_eq!(serde_json::from_str::<Quantity>("0.1").unwrap().millis(), 100);
    }

    #[test]
    fn near_misses_are_refused() {
        for text in ["", "Mi", ".", "1K", "1mi", "1GB", "1.2.3", "1 Gi", "1e", "--1"] {
            assert!(text.parse::<Quantity>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_is_printed_reads_back(number: i32, shift in 0..32u32, whole: bool) {
            let amount = i64::from(number) << shift;
            let quantity = if whole { Quantity::from_units(amount) } else { Quantity::from_millis(amount) };
            prop_assert_eq!(quantity.to_string().parse::<Quantity>().unwrap(), quantity);
        }

        #[test]
        fn no_text_passes_the_cap(text in "[-+]?[0-9.]{0,45}([eE]-?[0-9]{1,11}|[KMGTPE]i?|[numk])?") {
            prop_assert!(text.parse::<Quantity>().map_or(0, |quantity| quantity.0.abs()) <= MAX_MILLIS);
        }
    }
}
