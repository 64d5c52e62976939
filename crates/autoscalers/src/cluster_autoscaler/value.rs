//! The types of flags.

use nodewise_model::{SignedDuration, Version, parse_go_duration};

/// What a flag's text can be read as.
pub(super) trait FlagValue: Sized + Default {
    const EXPECTED: &str;
    /// A boolean flag is true when it stands alone, and pflag never takes the next word as its value.
    const IS_SWITCH: bool = false;

    fn parse(text: &str) -> Option<Self>;
}

impl FlagValue for bool {
    const EXPECTED: &str = "true or false";
    const IS_SWITCH: bool = true;

    fn parse(text: &str) -> Option<Self> {
        match text {
            "1" | "t" | "T" | "TRUE" | "true" | "True" => Some(true),
            "0" | "f" | "F" | "FALSE" | "false" | "False" => Some(false),
            _ => None,
        }
    }
}

impl FlagValue for f64 {
    const EXPECTED: &str = "a number";

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &f64| number.is_finite())
    }
}

impl FlagValue for i32 {
    const EXPECTED: &str = "a whole number";

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

impl FlagValue for SignedDuration {
    const EXPECTED: &str = "a duration such as 10m";

    fn parse(text: &str) -> Option<Self> {
        parse_go_duration(text).ok()
    }
}

impl FlagValue for String {
    const EXPECTED: &str = "text";

    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }
}

/// `min:max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub min: i64,
    pub max: i64,
}

impl FlagValue for Range {
    const EXPECTED: &str = "min:max";

    fn parse(text: &str) -> Option<Self> {
        let (min, max) = text.split_once(':')?;
        Some(Self { min: min.parse().ok()?, max: max.parse().ok()? })
    }
}

/// The limits on the GPUs of one type, which is the value of the provider's GPU label.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct GpuLimit(pub String, pub Range);

impl FlagValue for GpuLimit {
    const EXPECTED: &str = "type:min:max";

    fn parse(text: &str) -> Option<Self> {
        let (name, range) = text.split_once(':')?;
        Some(Self(name.into(), Range::parse(range)?))
    }
}

/// `1.31.5`, or `1.31` for the last patch of that minor.
pub(super) struct Release(pub Version);

impl Default for Release {
    fn default() -> Self {
        Self(Version::v1(0, 0))
    }
}

impl FlagValue for Release {
    const EXPECTED: &str = "a version such as 1.33.2";

    fn parse(text: &str) -> Option<Self> {
        let version = Version::parse(text).filter(|version| version.major == 1)?;
        Some(Self(if text.matches('.').count() == 1 { Version::v1(version.minor, u32::MAX) } else { version }))
    }
}
