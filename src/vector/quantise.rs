//! Conversions between floats and unsigned bytes that have a scale and a zero point.
//!
//! The vector traits have no bytes, so these are plain loops without branches, which the compiler
//! vectorises for each back end. Each step is one IEEE operation, so all give the same bits.

use crate::isa::dispatch;
use crate::math::ROUNDER;
use crate::view::{Matrix, MatrixMut, Read, Span, SpanMut};

/// Rounds a float to the nearest integer with ties to even, adds a zero point, and limits the sum
/// to 0..=255. Nothing overflows, and NaN gives 0.
#[derive(Clone, Copy, Default)]
pub struct ByteRounding {
    /// The zero point's multiple of [`Self::COARSE`], which is added before rounding.
    coarse: f32,
    /// The rest, which is added after it.
    fine: i32,
}

impl ByteRounding {
    /// A large zero point is no float, but its multiple of this is. Adding that multiple is exact
    /// for each value whose byte does not saturate, and it changes no tie, as it is even.
    const COARSE: i32 = 1 << 12;

    pub fn new(zero_point: i32) -> Self {
        let fine = zero_point % Self::COARSE;
        Self { coarse: (zero_point - fine) as f32, fine }
    }

    #[inline(always)]
    fn apply(self, value: f32) -> u8 {
        let (low, high) = (-self.fine as f32, (255 - self.fine) as f32);
        let value = value + self.coarse;
        // NaN fails the first comparison, and so becomes `low`.
        let value = if value > low { value } else { low };
        let value = if value < high { value } else { high };
        ((value + ROUNDER).to_bits() as u8).wrapping_add(self.fine as u8)
    }
}

/// `bytes[i] = rounding(floats[i] * factor)`.
pub fn quantise(floats: Span, factor: f32, rounding: ByteRounding, bytes: SpanMut<u8>) {
    dispatch!(|_isa| fill(
        bytes,
        floats.len(),
        #[inline(always)]
        move |i| rounding.apply(floats.get(i) * factor)
    ));
}

/// `floats[i] = (bytes[i] + offset) * scale`. The sum wraps.
pub fn dequantise(bytes: Span<Read, u8>, offset: i32, scale: f32, floats: SpanMut) {
    dispatch!(|_isa| fill(
        floats,
        bytes.len(),
        #[inline(always)]
        move |i| offset.wrapping_add(bytes.get(i).into()) as f32 * scale
    ));
}

/// `bytes[i][j] = rounding((sums[i][j] + bias[j]) * factors[j])`. The sum wraps.
pub fn requantise(
    sums: Matrix<Read, i32>,
    bias: &[i32],
    factors: &[f32],
    rounding: ByteRounding,
    bytes: MatrixMut<u8>,
) {
    dispatch!(|_isa| {
        let cols = sums.cols();
        let (bias, factors) = (&bias[..cols], &factors[..cols]);
        for row in 0..sums.rows() {
            let sums = sums.row(row);
            fill(
                bytes.row(row),
                cols,
                #[inline(always)]
                move |j| rounding.apply(sums.get(j).wrapping_add(bias[j]) as f32 * factors[j]),
            );
        }
    });
}

/// `output[i] = element(i)` for i below `len`. The one bounds check comes before the loop, where it
/// does not keep the compiler from using vectors.
#[inline(always)]
fn fill<T: bytemuck::Pod>(output: SpanMut<T>, len: usize, element: impl Fn(usize) -> T) {
    let output = output.slice(0..len);
    for index in 0..len {
        output.set(index, element(index));
    }
}
