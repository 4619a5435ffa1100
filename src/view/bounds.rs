//! The check of a view's bounds.

/// `assert!` without a message of its own. Kernels inline thousands of these checks, and passing a
/// message would double the code with which each one fails.
macro_rules! assert_bounds {
    ($condition:expr) => {
        if !$condition {
            $crate::view::bounds::out_of_bounds()
        }
    };
}

pub(super) use assert_bounds;

#[cold]
#[inline(never)]
#[track_caller]
pub(super) fn out_of_bounds() -> ! {
    panic!("an access does not fit its view")
}
