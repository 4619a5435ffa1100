//! The way into a vector routine. A call can last 3 ns, so the usual checks, whose errors need a
//! stack frame, run only after a few comparisons have found something unusual.

use std::ffi::c_int;

use super::indices::{ANY, out_of_range};
use crate::ffi::support::arguments::{at_least, checked, slice};
use crate::ffi::support::or_neutral;

/// `routine!(name, [scalars], count, [arrays], |isa| body)` runs the body on the back end in use,
/// with each array as a span of `count` floats. `idx => [arrays],` before the body names that many
/// indices, which become a slice, and the arrays that they point into.
///
/// # Safety
/// The arrays are that long, or cover every index. The body keeps within its spans, and so cannot
/// panic.
macro_rules! routine {
    (
        $name:literal, [$($scalar:ident: $type:ty),*], $count:ident, [$($array:ident),*],
        $($idx:ident => [$($indexed:ident),*],)?
        |$isa:ident| $(-> $result:ty)? $body:block
    ) => {
        $crate::isa::jump!(|
            $isa,
            $($scalar: $type,)*
            $($array: *const f32,)*
            $($idx: *const c_int, $($indexed: *const f32,)*)?
            $count: c_int
        | $(-> $result)? {
            use $crate::ffi::mlnet::routine::{Names, are_usual, unusual};
            use $crate::view::Span;

            const NAMES: &Names = &Names {
                function: $name,
                count: stringify!($count),
                arrays: &[$(stringify!($array),)* $(stringify!($idx), $(stringify!($indexed),)*)?],
                indices: &[$(stringify!($idx))?],
            };
            let arrays = [$($array.cast(),)* $($idx.cast(), $($indexed.cast(),)*)?];
            if !are_usual(arrays, $count) {
                return unusual(NAMES, arrays, $count);
            }
            let len = $count as usize;
            $(let $array = Span::from_raw($array, len);)*
            $(
                let $idx = std::slice::from_raw_parts($idx.cast::<u32>(), len);
                if $crate::vector::sparse::any_negative($isa, $idx) {
                    return unusual(NAMES, arrays, $count);
                }
                $(let $indexed = Span::from_raw($indexed, $crate::ffi::mlnet::routine::UNSTATED);)*
            )?
            $body
        })
    };
}

pub(super) use routine;

/// The length of an array that is only said to cover its indices. No index needs a check against
/// it.
pub const UNSTATED: usize = isize::MAX as usize / size_of::<f32>();

/// What a refusal names.
pub struct Names {
    pub function: &'static str,
    pub count: &'static str,
    pub arrays: &'static [&'static str],
    /// The one of them that holds indices, or nothing.
    pub indices: &'static [&'static str],
}

/// What a routine returns without running.
pub trait Outcome {
    const EMPTY: Self;
    const REFUSED: Self;
}

impl Outcome for () {
    const EMPTY: Self = ();
    const REFUSED: Self = ();
}

impl Outcome for f32 {
    const EMPTY: Self = 0.0;
    const REFUSED: Self = f32::NAN;
}

/// Whether there are elements, and each array could hold them.
#[inline(always)]
pub fn are_usual<const N: usize>(arrays: [*const u32; N], count: c_int) -> bool {
    let bits = arrays.iter().fold(0, |bits, array| bits | array.addr());
    count > 0 && bits.is_multiple_of(align_of::<u32>()) && !arrays.iter().any(|a| a.is_null())
}

/// Ends a call that has no elements, or else refuses it. The arguments go on in registers.
///
/// # Safety
/// The array of indices, if it is there and usable, has `count` elements.
#[inline(always)]
pub unsafe fn unusual<R: Outcome, const N: usize>(
    names: &Names,
    arrays: [*const u32; N],
    count: c_int,
) -> R {
    const { assert!(N <= 4) };
    let nth = |index: usize| arrays[index.min(N - 1)];
    // SAFETY: the caller vouches for the indices.
    unsafe { explain(nth(0), nth(1), nth(2), nth(3), count, names) }
}

#[cold]
#[inline(never)]
unsafe extern "C" fn explain<R: Outcome>(
    first: *const u32,
    second: *const u32,
    third: *const u32,
    fourth: *const u32,
    count: c_int,
    names: &Names,
) -> R {
    or_neutral(names.function, R::REFUSED, || {
        let len = at_least(0, names.count, count)?;
        for (&name, array) in names.arrays.iter().zip([first, second, third, fourth]) {
            if names.indices.contains(&name) {
                // SAFETY: the caller vouches for the indices.
                let indices = unsafe { slice(name, array, len) }?;
                out_of_range(name, indices, ANY).map_or(Ok(()), Err)?;
            } else {
                checked(name, array, len)?;
            }
        }
        Ok(R::EMPTY)
    })
}
