//! The sigmoid table, the generator and the search.

use std::ffi::c_ulonglong;

use crate::ffi::support::arguments::{reference_mut, sizes, slice};
use crate::ffi::support::or_neutral;
use crate::word2vec::kernel::{Random, SIGMOID, lower_bound};

/// The static table S of 1000 floats, where `S[p]` is the sigmoid of `12 p / 1000 - 6`.
#[unsafe(no_mangle)]
pub extern "C" fn w2v_exp_table() -> *const f32 {
    SIGMOID.as_ptr()
}

/// One draw. It returns the state s shifted right by 16 bits, and then sets the state to
/// `(25214903917 s + 11) mod 2^48`. 0 if refused.
///
/// # Safety
/// `next_random` is readable and writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn random_int32(next_random: *mut c_ulonglong) -> c_ulonglong {
    or_neutral("random_int32", 0, || {
        // SAFETY: `Random` is a transparent wrapper of a `u64`.
        Ok(reference_mut("next_random", next_random.cast::<Random>())?.draw())
    })
}

/// The least p from `lo` up to `hi` with `a[p] >= x`, or `hi` if there is none; `lo` if `hi <= lo`.
/// 0 if refused.
///
/// # Safety
/// `a` has at least `hi` elements, which never fall.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bisect_left(
    a: *mut u32,
    x: c_ulonglong,
    lo: c_ulonglong,
    hi: c_ulonglong,
) -> c_ulonglong {
    or_neutral("bisect_left", 0, || {
        if hi <= lo {
            return Ok(lo);
        }
        sizes([("hi", hi as usize)])?;
        let candidates = &slice("a", a, hi as usize)?[lo as usize..];
        Ok(lo + lower_bound(candidates, x) as u64)
    })
}
