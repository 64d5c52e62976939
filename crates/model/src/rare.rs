//! A string or a list that nearly every object lacks.

use std::{fmt, ops::Deref, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// It takes one pointer where a `Box<str>` or a `Box<[T]>` takes two, which counts in a struct that exists 150,000 times.
/// Its clones share their contents.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Rare<T: ?Sized>(pub(crate) Option<Arc<Box<T>>>);

impl<T: ?Sized> Default for Rare<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: ?Sized> Clone for Rare<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl Deref for Rare<str> {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.as_ref().map_or("", |text| text)
    }
}

impl<T> Deref for Rare<[T]> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_ref().map_or(&[], |items| items)
    }
}

impl<T: ?Sized> From<Box<T>> for Rare<T> {
    fn from(value: Box<T>) -> Self {
        Self((size_of_val(&*value) > 0).then(|| Arc::new(value)))
    }
}

impl AsRef<str> for Rare<str> {
    fn as_ref(&self) -> &str {
        self
    }
}

impl fmt::Display for Rare<str> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(out)
    }
}

impl<T: ?Sized + Serialize> Serialize for Rare<T>
where
    Self: Deref<Target = T>,
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

impl<'de, T: ?Sized> Deserialize<'de> for Rare<T>
where
    Box<T>: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::<T>::deserialize(deserializer).map(Self::from)
    }
}
