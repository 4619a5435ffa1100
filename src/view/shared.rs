//! The one way for a view to reach another thread.

/// Views, or values that hold views, which several threads use at once.
///
/// A view is neither `Send` nor `Sync`, because any number of others may write its elements. Making
/// this wrapper is `unsafe`, so each place that shares views has to say why the threads do not race.
#[derive(Clone, Copy)]
pub struct Shared<T>(T);

// SAFETY: whoever made the value has taken on the duty of a constructor.
unsafe impl<T> Send for Shared<T> {}
// SAFETY: likewise.
unsafe impl<T> Sync for Shared<T> {}

impl<T: Copy> Shared<T> {
    /// # Safety
    /// An element that one thread writes through these views is used by no other thread meanwhile.
    /// Apart from its views, `T` is `Send` and `Sync`.
    #[inline(always)]
    pub unsafe fn new(views: T) -> Self {
        Self(views)
    }

    /// Weights that a trainer's workers update without locks, as in Hogwild (Niu et al., 2011).
    ///
    /// That is a data race, which Rust leaves undefined. It is harmless in practice only because
    /// each access is a load or a store through a raw pointer, and any bits are a valid float.
    ///
    /// # Safety
    /// Threads race on floats alone, and no access relies on their values to stay in bounds. Apart
    /// from its views, `T` is `Send` and `Sync`.
    #[inline(always)]
    pub unsafe fn lock_free(weights: T) -> Self {
        Self(weights)
    }

    #[inline(always)]
    pub fn get(&self) -> T {
        self.0
    }
}
