//! A static value that is safe across `fork`.

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

/// A value that is made on first use and never freed. A `OnceLock` would hang in the child if
/// `fork` came during its initialisation, and this cannot.
pub struct Leaked<T>(AtomicPtr<T>);

impl<T: Sync> Leaked<T> {
    pub const fn none() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    /// The value, which `make` creates if there is none yet. If two threads race, the loser's value
    /// is leaked.
    pub fn get_or_try<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<&'static T, E> {
        let mut value = self.0.load(Ordering::Acquire);
        if value.is_null() {
            let own = Box::into_raw(Box::new(make()?));
            let race = self.0.compare_exchange(value, own, Ordering::AcqRel, Ordering::Acquire);
            value = race.err().unwrap_or(own);
        }
        // SAFETY: the pointer came from a box, which nothing frees or changes.
        Ok(unsafe { &*value })
    }

    /// Leaks the value, so that the next use makes a new one.
    pub fn forget(&self) {
        self.0.store(ptr::null_mut(), Ordering::Release);
    }
}
