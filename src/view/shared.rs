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
    /// An element that one thread writes through these views is used by no other thread meanwhile,
    /// unless all of them access it through [`LockFree`](super::LockFree).
    /// Apart from its views, `T` is `Send` and `Sync`.
    #[inline(always)]
    pub unsafe fn new(views: T) -> Self {
        Self(views)
    }

    #[inline(always)]
    pub fn get(&self) -> T {
        self.0
    }
}
