//! Values that are computed on first use and then kept.

use std::{
    any::{Any, TypeId},
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

type ByType = HashMap<TypeId, Arc<OnceLock<Arc<dyn Any + Send + Sync>>>>;

/// Holds at most one value of each type. Its owner does not have to know the types.
#[derive(Debug, Default)]
pub struct Memos(Arc<Mutex<ByType>>);

impl Memos {
    /// The value of this type, made now if there is none. Making one value does not block the others.
    pub fn get<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let memo = Arc::clone(self.lock().entry(TypeId::of::<T>()).or_default());
        Arc::clone(memo.get_or_init(|| Arc::new(make()))).downcast().expect("a memo has the type of its key")
    }

    /// Takes the value of this type from `other`, if that has made one.
    pub(crate) fn inherit<T: Any>(&self, other: &Self) {
        let made = other.lock().get(&TypeId::of::<T>()).filter(|memo| memo.get().is_some()).cloned();
        self.lock().extend(made.map(|memo| (TypeId::of::<T>(), memo)));
    }

    /// Unlike a clone, this also shares the values that either makes later.
    pub(crate) fn shared(&self) -> Self {
        Self(Arc::clone(&self.0))
    }

    fn lock(&self) -> MutexGuard<'_, ByType> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A clone shares the values that exist, and makes any others for itself.
impl Clone for Memos {
    fn clone(&self) -> Self {
        let mut finished = self.lock().clone();
        finished.retain(|_, memo| memo.get().is_some());
        Self(Arc::new(Mutex::new(finished)))
    }
}
