//! A static value that is safe across `fork`.

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

/// A value that is made on first use and never freed. Unlike a `OnceLock`, it has no state in which
/// `fork` could leave it stuck.
pub struct Leaked<T>(AtomicPtr<T>);

impl<T: Sync> Leaked<T> {
    pub const fn none() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    /// The value, from `make` if there is none. A thread that loses the race leaks its own.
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

    /// Has the next use make a new value.
    pub fn forget(&self) {
        self.0.store(ptr::null_mut(), Ordering::Release);
    }
}
