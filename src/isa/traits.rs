//! What a kernel may ask of a back end. The traits hold only what some kernel uses.

#![allow(unsafe_op_in_unsafe_fn, reason = "the unsafe functions pass their own duty on")]

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::Pod;

use super::out_of_line;

/// A *token*: a zero-sized value that proves that the CPU runs one instruction set.
pub trait Isa: Copy + Send + Sync {
    /// The widest register.
    type F32: Register<Isa = Self>;
    /// Sixteen lanes on every back end, for results whose bits must not depend on the CPU.
    type F32x16: Vector<Isa = Self>;
    /// The widest register, as `f64`.
    type F64: Vector<f64, Isa = Self>;
    /// Sixteen lanes of `f64`.
    type F64x16: Vector<f64, Isa = Self>;
    /// The number of architectural vector registers.
    const REGISTERS: usize;
    /// Whether [`Self::stream_bytes`] differs from a plain store.
    const STREAMS: bool = false;
    /// Whether kernels have a copy for each length that they unroll. Few CPUs lack AVX2, so on x86
    /// the baseline has compact code, which keeps the library small.
    const UNROLLS: bool = true;

    /// [`Self::UNROLLS`], where the token's type has no name.
    #[inline(always)]
    fn unrolls(self) -> bool {
        Self::UNROLLS
    }

    /// Calls `kernel` from a function that is compiled with this instruction set.
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R;

    /// `work(argument)`. A back end that does not unroll has one copy of `work` for all callers.
    #[inline(always)]
    fn call<A, R>(self, argument: A, work: impl FnOnce(A) -> R) -> R {
        work(argument)
    }

    /// The widest register of integers, with 0 in every lane.
    fn integers(self) -> impl Integers<Isa = Self>;

    /// [`Vector::mul_add`] on single floats.
    #[inline(always)]
    fn mul_add(self, a: f32, factor: f32, addend: f32) -> f32 {
        a.mul_add(factor, addend)
    }

    /// Copies `len` bytes to the start of `lanes`. That is a buffer of zeros, which the caller then
    /// reads as whole registers.
    ///
    /// # Safety
    /// `len` bytes at `source` are readable, and `lanes` has at least as many.
    #[inline(always)]
    unsafe fn load_bytes(self, source: *const u8, len: usize, lanes: &mut [u8]) {
        copy_bytes(source, lanes.as_mut_ptr(), len, lanes.len())
    }

    /// [`Self::load_bytes`] from a slice.
    #[inline(always)]
    fn read_bytes(self, source: &[u8], lanes: &mut [u8]) {
        assert!(source.len() <= lanes.len());
        // SAFETY: both slices have that many bytes.
        unsafe { self.load_bytes(source.as_ptr(), source.len(), lanes) }
    }

    /// Copies the first `len` bytes of `lanes`, a buffer that the caller has just filled from whole
    /// registers.
    ///
    /// # Safety
    /// `len` bytes at `target` are writable, and `lanes` has at least as many.
    #[inline(always)]
    unsafe fn store_bytes(self, lanes: &[u8], target: *mut u8, len: usize) {
        copy_bytes(lanes.as_ptr(), target, len, lanes.len())
    }

    /// Writes `pieces` with non-temporal stores, which bypass the caches and so need not read the
    /// old content first.
    ///
    /// # Safety
    /// `target` is aligned to 32 bytes, and writable for all the pieces. This thread calls
    /// [`end_streaming`](super::end_streaming) before anything else uses that memory.
    #[inline(always)]
    unsafe fn stream_bytes(self, pieces: &[[u8; 32]], target: *mut [u8; 32]) {
        target.copy_from_nonoverlapping(pieces.as_ptr(), pieces.len())
    }
}

/// Copies `len` bytes. When `len` equals the constant `usual`, the copy compiles to a few moves.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[inline(always)]
unsafe fn copy_bytes(source: *const u8, target: *mut u8, len: usize, usual: usize) {
    if len == usual {
        source.copy_to_nonoverlapping(target, usual);
    } else {
        out_of_line();
        source.copy_to_nonoverlapping(target, len);
    }
}

/// The types that arithmetic is done in: `f32` and `f64`.
pub trait Real:
    Pod + Send + Sync + PartialOrd + From<f32> + Add<Output = Self> + Sub<Output = Self>
{
    /// The unsigned integer of the same size.
    type Bits: Pod;
    /// The widest register.
    type Widest<I: Isa>: Vector<Self, Isa = I>;
    /// Sixteen lanes on every back end, for results whose bits must not depend on the CPU.
    type X16<I: Isa>: Vector<Self, Isa = I>;
    /// Every bit but the sign.
    const MAGNITUDE: Self::Bits;

    /// The value of this type that is nearest to `x`.
    fn nearest(x: f64) -> Self;
}

impl Real for f32 {
    type Bits = u32;
    type Widest<I: Isa> = I::F32;
    type X16<I: Isa> = I::F32x16;
    const MAGNITUDE: u32 = u32::MAX >> 1;

    #[inline(always)]
    fn nearest(x: f64) -> Self {
        x as f32
    }
}

impl Real for f64 {
    type Bits = u64;
    type Widest<I: Isa> = I::F64;
    type X16<I: Isa> = I::F64x16;
    const MAGNITUDE: u64 = u64::MAX >> 1;

    #[inline(always)]
    fn nearest(x: f64) -> Self {
        x
    }
}

/// Lanes of floats. A value can only be made from a token, so its methods are safe.
///
/// Every operation gives the same bits on every back end with a fused multiply-add.
///
/// # Safety
/// The views check their bounds against [`Self::LANES`], and then call [`Self::load`] and
/// [`Self::store`]. So `LANES` is the true number of lanes, and for any `len` in `1..=LANES` the
/// loads and stores access exactly `len` floats.
pub unsafe trait Vector<T: Real = f32>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// The token that this type needs.
    type Isa: Isa;
    /// The result of a comparison.
    type Mask: Copy;
    /// The number of lanes.
    const LANES: usize;

    /// The token that this value was made from.
    fn isa(self) -> Self::Isa;

    /// `value` in every lane.
    fn splat(isa: Self::Isa, value: T) -> Self;

    /// Reads `len` floats into the first lanes and zeroes the rest.
    ///
    /// # Safety
    /// `len` is in `1..=LANES`, and that many floats at `source` are readable.
    unsafe fn load(isa: Self::Isa, source: *const T, len: usize) -> Self;

    /// [`Self::load`] without a branch for the lengths that need no mask. It suits a loop over an
    /// input, which no recent store can hold up.
    ///
    /// # Safety
    /// As for [`Self::load`].
    #[inline(always)]
    unsafe fn load_masked(isa: Self::Isa, source: *const T, len: usize) -> Self {
        Self::load(isa, source, len)
    }

    /// Writes the first `len` lanes and nothing else.
    ///
    /// # Safety
    /// `len` is in `1..=LANES`, and that many floats at `target` are writable.
    unsafe fn store(self, target: *mut T, len: usize);

    /// `self * factor + addend`, rounded once except on SSE2.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// `if self > other { self } else { other }`, so `other` if either is NaN.
    fn max(self, other: Self) -> Self;
    /// `if self < other { self } else { other }`, so `other` if either is NaN.
    fn min(self, other: Self) -> Self;

    /// The lanes where `self < other`. A NaN compares false.
    fn lt(self, other: Self) -> Self::Mask;
    /// The mask of the first `len` lanes. `len` may exceed `LANES`.
    fn first(isa: Self::Isa, len: usize) -> Self::Mask;
    /// `yes` in the lanes of `mask` and `no` in the others.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// Adds the lanes' bits as integers, wrapping.
    fn bits_add(self, other: Self) -> Self;
    /// Keeps the bits of `mask` in each lane.
    fn bits_and(self, mask: T::Bits) -> Self;
    /// Shifts each lane's bits left.
    fn bits_shl(self, count: u32) -> Self;
    /// Shifts each lane's bits right, filling with zeros.
    fn bits_shr(self, count: u32) -> Self;

    /// The sum of the lanes, by one fixed tree: the upper half is added to the lower half, again
    /// and again until one lane is left.
    fn sum(self) -> T;
    /// The greatest lane. Unspecified if one is NaN.
    fn greatest(self) -> T;

    /// Returns `self`, and makes the compiler compute all values that pass through here in program
    /// order.
    ///
    /// That keeps independent chains of operations interleaved. To save registers, the compiler
    /// would otherwise finish one chain before it starts the next, and the CPU does not look far
    /// enough ahead to overlap long chains.
    #[inline(always)]
    fn in_order(self) -> Self {
        self
    }

    /// Zero in every lane.
    #[inline(always)]
    fn zero(isa: Self::Isa) -> Self {
        Self::splat(isa, T::zeroed())
    }

    /// A vector of the same type as `self`, with `value` in every lane.
    #[inline(always)]
    fn constant(self, value: T) -> Self {
        Self::splat(self.isa(), value)
    }

    /// A vector of the same type as `self`, with these bits in every lane.
    #[inline(always)]
    fn constant_bits(self, bits: T::Bits) -> Self {
        self.constant(bytemuck::cast(bits))
    }

    /// The first `LANES` floats of `source`.
    #[inline(always)]
    fn read(isa: Self::Isa, source: &[T]) -> Self {
        // SAFETY: slicing has checked that there are `LANES` floats.
        unsafe { Self::load(isa, source[..Self::LANES].as_ptr(), Self::LANES) }
    }

    /// Writes the first `LANES` floats of `target`.
    #[inline(always)]
    fn write(self, target: &mut [T]) {
        // SAFETY: slicing has checked that there are `LANES` floats.
        unsafe { self.store(target[..Self::LANES].as_mut_ptr(), Self::LANES) }
    }

    /// Each lane without its sign.
    #[inline(always)]
    fn abs(self) -> Self {
        self.bits_and(T::MAGNITUDE)
    }

    /// `value` in the lanes where `self` is finite, and NaN where `self` is NaN. Where `self` is
    /// infinite, it is either `value` or `self`. The NaN is quiet, so it stays a NaN if its low
    /// bits are cut off.
    #[inline(always)]
    fn unless_nan(self, value: Self) -> Self {
        Self::select(self.abs().lt(self.constant(f32::INFINITY.into())), value, self + self)
    }

    /// `self` where it is above 0, and else `slope` times it.
    #[inline(always)]
    fn leaky(self, slope: Self) -> Self {
        Self::select(self.constant(T::zeroed()).lt(self), self, slope * self)
    }

    /// Each lane limited to `low..=high`. NaN stays NaN.
    #[inline(always)]
    fn clamp(self, low: T, high: T) -> Self {
        self.constant(high).min(self.constant(low).max(self))
    }
}

/// A vector of `f32` in one machine register. Its lanes form *quads*: groups of four, or 128 bits.
///
/// # Safety
/// `LANES` is 4, 8 or 16, and the unsafe methods access only the floats that they name. The views
/// check their bounds for exactly those.
pub unsafe trait Register: Vector {
    /// Whether a store that leaves some lanes out is about as fast as a whole one.
    const MASKS_STORES: bool = false;

    /// Every `STEP`-th element from `source` on, for a step of -1, 2, 3 or 4. Those in between are
    /// not read. An element takes one lane or two.
    ///
    /// # Safety
    /// `T` has four or eight bytes, and as many elements as fill the register are readable.
    #[inline(always)]
    unsafe fn load_spaced<T: Pod, const STEP: isize>(isa: Self::Isa, source: *const T) -> Self {
        let mut elements = [T::zeroed(); 16];
        for (index, element) in (0..).zip(&mut elements[..Self::LANES * 4 / size_of::<T>()]) {
            *element = source.offset(STEP * index).read();
        }
        Self::load(isa, elements.as_ptr().cast(), Self::LANES)
    }

    /// The reverse of [`Self::load_spaced`], for a step of 2, 3 or 4.
    ///
    /// # Safety
    /// Likewise, and those elements are writable.
    #[inline(always)]
    unsafe fn store_spaced<T: Pod, const STEP: isize>(self, target: *mut T) {
        let mut elements = [T::zeroed(); 16];
        self.store(elements.as_mut_ptr().cast(), Self::LANES);
        for (index, &element) in (0..).zip(&elements[..Self::LANES * 4 / size_of::<T>()]) {
            target.offset(STEP * index).write(element);
        }
    }

    /// The columns of `LANES` rows of `WIDTH` floats, which is from 2 to 8.
    ///
    /// # Safety
    /// The rows lie at `source` without gaps, and are readable.
    #[inline(always)]
    unsafe fn load_columns<const WIDTH: usize>(
        isa: Self::Isa,
        source: *const f32,
    ) -> [Self; WIDTH] {
        let mut columns = [Self::zero(isa); WIDTH];
        if WIDTH < 4 {
            for (col, column) in columns.iter_mut().enumerate() {
                *column = match WIDTH {
                    2 => Self::load_spaced::<f32, 2>(isa, source.add(col)),
                    _ => Self::load_spaced::<f32, 3>(isa, source.add(col)),
                };
            }
            return columns;
        }
        // The first four columns and the last four.
        for first in [0, WIDTH.saturating_sub(4)] {
            let mut quads = [Self::zero(isa); 4];
            for (row, quads) in quads.iter_mut().enumerate() {
                *quads = Self::load_quads(isa, source.add(row * WIDTH + first), 4 * WIDTH as isize);
            }
            columns[first..first + 4].copy_from_slice(&Self::transpose_quads(quads));
        }
        columns
    }

    /// Reads `LANES` integers into the upper halves of the lanes, and zeroes the lower halves.
    fn read_upper_halves(isa: Self::Isa, source: &[u16]) -> Self;
    /// Writes the upper half of each lane's bits.
    fn write_upper_halves(self, target: &mut [u16]);
    /// Writes the lowest byte of each lane's bits.
    #[inline(always)]
    fn write_low_bytes(self, target: &mut [u8]) {
        let mut lanes = [0.0; 16];
        self.write(&mut lanes);
        for (byte, lane) in target[..Self::LANES].iter_mut().zip(lanes) {
            *byte = lane.to_bits() as u8;
        }
    }
    /// Widens `LANES` IEEE binary16 values, which is exact in any floating-point mode.
    fn read_f16(isa: Self::Isa, source: &[u16]) -> Self;
    /// Narrows each lane to the nearest IEEE binary16, with ties to even.
    fn write_f16(self, target: &mut [u16]);
    /// The bits that are set in either.
    fn bits_or(self, other: Self) -> Self;
    /// The greater of two lanes without a sign, or a NaN if either is one.
    fn greater_magnitude(self, other: Self) -> Self;
    /// The same among all lanes.
    fn greatest_magnitude(self) -> f32;

    /// Reads quad `q` from `source + q * stride`.
    ///
    /// # Safety
    /// Four floats are readable at each of those addresses.
    unsafe fn load_quads(isa: Self::Isa, source: *const f32, stride: isize) -> Self;

    /// Writes quad `q` to `target + q * stride`.
    ///
    /// # Safety
    /// Four floats are writable at each of those addresses.
    unsafe fn store_quads(self, target: *mut f32, stride: isize);

    /// Transposes, for each `q`, the 4x4 matrix whose rows are quad `q` of the four vectors.
    fn transpose_quads(rows: [Self; 4]) -> [Self; 4];

    /// [`Self::transpose_quads`] for 2x2 matrices of elements that take two lanes each.
    fn transpose_pairs(rows: [Self; 2]) -> [Self; 2];

    /// For each of up to four groups, the [`Vector::sum`] of each of its registers, in the first four
    /// lanes. The other lanes are unspecified.
    fn sums<const N: usize>(groups: [[Self; 4]; N]) -> [Self; N];

    /// Whether the highest bit of any lane is set.
    fn any_sign(self) -> bool;

    /// The square root, rounded once.
    fn sqrt(self) -> Self;

    /// `1 / sqrt(self)` with a relative error below 4e-4. Its bits differ between CPUs.
    fn recip_sqrt_estimate(self) -> Self;
}

/// A register of `i32` lanes, each of which can also be read as four bytes. Sums wrap.
pub trait Integers: Copy {
    /// The back end that this type belongs to. The type may need further CPU features, and a value
    /// of it proves those.
    type Isa: Isa;
    /// The number of bytes.
    const BYTES: usize;
    /// Whether [`Self::add_products`] is faster than [`Self::add_saturated_pairs`].
    const PREFERS_EXACT: bool = false;
    /// What [`Self::add_signed_products`] adds to each weight. VNNI needs one unsigned factor.
    const SIGNED_OFFSET: i32 = 0;

    /// The token of the back end.
    fn isa(self) -> Self::Isa;

    /// [`Isa::enter`] with this type's features.
    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.isa().enter(kernel)
    }

    /// A register of the same type as `self`, with `value` in every lane.
    fn splat(self, value: i32) -> Self;

    /// A register of the same type as `self`, with the first `BYTES` bytes of `source`.
    fn read(self, source: &[u8]) -> Self;

    /// Adds to each lane the four products of its bytes in `unsigned` and `signed`.
    fn add_products(self, unsigned: Self, signed: Self) -> Self;

    /// [`Self::add_products`] in pairs: the sum of the first two products and that of the last two
    /// each saturate at the range of an `i16`.
    fn add_saturated_pairs(self, unsigned: Self, signed: Self) -> Self;

    /// Adds to each lane the four products of its signed bytes in `weights`, each plus
    /// [`Self::SIGNED_OFFSET`], and in `inputs`. No input is -128.
    fn add_signed_products(self, weights: Self, inputs: Self) -> Self;

    /// The low four bits of each byte, and the high four.
    fn nibbles(self) -> [Self; 2];

    /// [`Self::add_products`] for bytes below 16 and `inputs` other than -128. The sums start as
    /// zeros and take at most eight such steps. A back end may thus keep them in 16 bits, so only
    /// [`Self::nibble_sums_plus`] can read them.
    fn add_nibble_products(self, nibbles: Self, inputs: Self) -> Self;

    /// The sums that [`Self::add_nibble_products`] has left in `self`, plus `addend`.
    fn nibble_sums_plus(self, addend: Self) -> Self;

    /// The nearest float to each lane.
    fn to_floats(self) -> <Self::Isa as Isa>::F32;

    /// See [`Vector::in_order`].
    fn in_order(self) -> Self;

    /// The sum of the lanes of each register.
    fn sums(registers: [Self; 4]) -> [i32; 4];
}
