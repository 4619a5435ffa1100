//! The x86-64 back ends above SSE2, and the boilerplate that they share.
//!
//! A token exists only if the CPU has its features, and a vector only if a token did. That is why
//! the intrinsics in these modules are sound to call.

/// Implements the arithmetic operators of `$vector` by the named intrinsics.
macro_rules! operators {
    ($vector:ident: $($operator:ident::$method:ident = $intrinsic:ident),*) => {$(
        impl std::ops::$operator for $vector {
            type Output = Self;
            lanewise!($method(other) = $intrinsic);
        }
    )*};
}

/// Defines methods that hand vectors to an intrinsic.
macro_rules! lanewise {
    ($($method:ident($($argument:ident),*) = $intrinsic:ident),*) => {$(
        #[inline(always)]
        fn $method(self $(, $argument: Self)*) -> Self {
            // SAFETY: `self` proves the features.
            Self(unsafe { $intrinsic(self.0 $(, $argument.0)*) })
        }
    )*};
}

/// Defines methods that apply an integer intrinsic to the lanes' bits and a broadcast operand.
macro_rules! bitwise {
    ($splat:ident, $operand:ty: $($method:ident = $intrinsic:ident),*) => {$(
        #[inline(always)]
        fn $method(self, operand: $operand) -> Self {
            // SAFETY: `self` proves the features.
            unsafe {
                let bits = $intrinsic(bytemuck::cast(self.0), $splat(operand as _));
                Self(bytemuck::cast(bits))
            }
        }
    )*};
}

/// Defines `in_order` by an empty piece of assembly, which the compiler may not reorder.
macro_rules! in_order {
    ($feature:literal, $class:ident, $register:ty) => {
        #[inline(always)]
        fn in_order(self) -> Self {
            #[inline]
            #[target_feature(enable = $feature)]
            fn pass(mut value: $register) -> $register {
                // SAFETY: there is no instruction.
                unsafe {
                    std::arch::asm!(
                        "/* {} */",
                        inout($class) value,
                        options(nomem, nostack, preserves_flags),
                    );
                }
                value
            }
            // SAFETY: `self` proves the feature.
            Self(unsafe { pass(self.0) })
        }
    };
}

/// Defines `transpose_quads` and `transpose_pairs` by the shuffles that work within quads at every width.
macro_rules! transpose_quads {
    ($low:ident, $high:ident, $shuffle:ident) => {
        #[inline(always)]
        fn transpose_pairs([a, b]: [Self; 2]) -> [Self; 2] {
            // SAFETY: the vectors prove the features.
            unsafe { [Self($shuffle::<0x44>(a.0, b.0)), Self($shuffle::<0xEE>(a.0, b.0))] }
        }

        #[inline(always)]
        fn transpose_quads([a, b, c, d]: [Self; 4]) -> [Self; 4] {
            // SAFETY: the vectors prove the features.
            unsafe {
                let (ab01, ab23) = ($low(a.0, b.0), $high(a.0, b.0));
                let (cd01, cd23) = ($low(c.0, d.0), $high(c.0, d.0));
                [
                    Self($shuffle::<0x44>(ab01, cd01)),
                    Self($shuffle::<0xEE>(ab01, cd01)),
                    Self($shuffle::<0x44>(ab23, cd23)),
                    Self($shuffle::<0xEE>(ab23, cd23)),
                ]
            }
        }
    };
}

/// How one register's worth of memory and a register of every `step`-th element go together. The
/// masks have all bits set in the lanes that they select.
#[derive(Clone, Copy)]
struct Spacing<const LANES: usize> {
    /// The floats of that memory that belong to such elements, and the lane that each one is in.
    floats: [i32; LANES],
    lane_of: [i32; LANES],
    /// The lanes that have those floats, and the float that each one has.
    lanes: [i32; LANES],
    float_of: [i32; LANES],
}

impl<const LANES: usize> Spacing<LANES> {
    /// For elements of type `T`, in each register from the lowest one on.
    const fn of<T>(step: isize) -> [Self; 4] {
        let (width, zeros) = (size_of::<T>().div_ceil(4), [0; LANES]);
        let mut all = [Self { floats: zeros, lane_of: zeros, lanes: zeros, float_of: zeros }; 4];
        let mut lane = 0;
        while lane < LANES {
            let element = if step < 0 { LANES - 1 - lane } else { lane } / width;
            let place = element * step.unsigned_abs() * width + lane % width;
            let (part, float) = (&mut all[place / LANES], place % LANES);
            (part.floats[float], part.lane_of[float]) = (-1, lane as i32);
            (part.lanes[lane], part.float_of[lane]) = (-1, float as i32);
            lane += 1;
        }
        all
    }

    /// The lowest of a register's elements, if the first is at `first`.
    #[inline(always)]
    fn lowest<T>(first: *const T, step: isize) -> *const f32 {
        first.wrapping_offset((LANES * 4 / size_of::<T>() - 1) as isize * step.min(0)).cast()
    }
}

mod avx2;
mod avx512;
mod double;
mod integers;
mod narrow;
mod tokens;

pub use integers::Vnni;
pub use tokens::{Avx2, Avx512};
pub(crate) use tokens::{with_avx2, with_avx512};
