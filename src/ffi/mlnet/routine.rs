//! The way into a vector routine. A call can last 3 ns, so the usual checks, whose errors need a
//! stack frame, run only after a few comparisons have found something unusual.

use std::ffi::c_int;

use super::indices::{ANY, out_of_range};
use crate::ffi::support::arguments::{at_least, checked, slice};
use crate::ffi::support::or_neutral;

/// `routine!(name, [scalars], count, [arrays], |isa| body)` runs the body on the back end in use,
/// with each array as a span of `count` floats. An array is written `src: const` or `dst: mut`.
/// `idx => [arrays],` before the body names that many indices, which become a slice, and the arrays
/// that they point into. With `in place below SHORT` after the count, a call of fewer elements
/// runs on the baseline, without a jump.
///
/// The body runs inside the panic guard. That costs nothing where the compiler proves that it cannot
/// panic.
///
/// # Safety
/// The arrays are that long, or cover every index.
macro_rules! routine {
    (
        $name:literal, [$($scalar:ident: $type:ty),*], $count:ident $(in place below $short:expr)?,
        [$($array:ident: $access:tt),*],
        $($idx:ident => [$($indexed:ident: $indexed_access:tt),*],)?
        |$isa:ident| $(-> $result:ty)? $body:block
    ) => {
        $crate::isa::jump!($(if (1..$short).contains(&$count),)? |
            $isa,
            $($scalar: $type,)*
            $($array: *$access f32,)*
            $($idx: *const c_int, $($indexed: *$indexed_access f32,)*)?
            $count: c_int
        | $(-> $result)? {
            use $crate::ffi::mlnet::routine::{Names, Outcome, are_usual, unusual};
            use $crate::ffi::support::arguments::Pointer;

            const NAMES: &Names = &Names {
                function: $name,
                count: stringify!($count),
                arrays: &[$(stringify!($array),)* $(stringify!($idx), $(stringify!($indexed),)*)?],
                indices: &[$(stringify!($idx))?],
            };
            // As an `int`, the closure would pack it with a scalar, by way of memory.
            let len = $count as usize;
            // This closure has the back end's target features, which `#[inline(always)]` would take
            // from it.
            let run = move || {
                let $count = len as c_int;
                let arrays = [
                    $($array as *const u32,)* $($idx as *const u32, $($indexed as *const u32,)*)?
                ];
                if !are_usual(arrays, $count) {
                    return unusual(NAMES, arrays, $count);
                }
                $(let $array = $array.span(len);)*
                $(
                    let $idx = std::slice::from_raw_parts($idx.cast::<u32>(), len);
                    if $crate::vector::sparse::any_negative($isa, $idx) {
                        return unusual(NAMES, arrays, $count);
                    }
                    $(let $indexed = $indexed.span($crate::ffi::mlnet::routine::UNSTATED);)*
                )?
                $body
            };
            $crate::ffi::support::catching($name, run).unwrap_or(Outcome::REFUSED)
        })
    };
}

pub(super) use routine;

/// The length of an array that is only said to cover its indices. No index needs a check against
/// it.
pub const UNSTATED: usize = isize::MAX as usize / size_of::<f32>();

/// The fewest elements on which wide registers repay the jump to their code.
pub(super) const SHORT: c_int = 16;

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
    explain(nth(0), nth(1), nth(2), nth(3), count, names)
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
                let indices = slice(name, array, len)?;
                out_of_range(name, indices, ANY).map_or(Ok(()), Err)?;
            } else {
                checked(name, array, len)?;
            }
        }
        Ok(R::EMPTY)
    })
}
