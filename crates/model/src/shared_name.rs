//! A name that many objects hold.

use std::{fmt, ops::Deref, sync::Arc};

/// The name of a pod's node. The pods of one node share its text.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SharedName(pub(crate) Arc<str>);

impl SharedName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for SharedName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for SharedName {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl From<&str> for SharedName {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl From<String> for SharedName {
    fn from(name: String) -> Self {
        Self(name.into())
    }
}

impl From<&SharedName> for String {
    fn from(name: &SharedName) -> Self {
        name.as_str().into()
    }
}

macro_rules! compare_with {
    ($($text:ty),*) => {$(
        impl PartialEq<$text> for SharedName {
            fn eq(&self, other: &$text) -> bool {
                self[..] == other[..]
            }
        }
    )*};
}
compare_with!(str, &str, String);

impl fmt::Display for SharedName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, formatter)
    }
}

impl fmt::Debug for SharedName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, formatter)
    }
}
