//! A sparse vector meets a dense one.
//!
//! Entries take effect one after another, as an index may repeat. Each needs loads and stores of
//! its own, which bound the speed, so the loops are scalar and take four entries at a time.

use super::update::shrunk;
use crate::isa::{Baseline, Isa, Vector, out_of_line};
use crate::view::{Chunk, Span, SpanMut, for_few_chunks};

type Quad = <Baseline as Isa>::F32;

/// The greatest index, or 0 if there is none.
#[inline(always)]
pub fn greatest<I: Isa>(isa: I, indices: &[u32]) -> u32 {
    let (lanes, bits) = (I::F32::LANES, Span::from(bytemuck::cast_slice::<_, f32>(indices)));
    let Some(last) = indices.len().checked_sub(lanes) else {
        out_of_line();
        let all = Chunk::split(lanes, indices.len()).1;
        let Some(all) = all else { return 0 };
        return bits.load::<I::F32>(isa, all).greatest_bits();
    };
    // Vectors may overlap, which changes no maximum.
    let mut most = bits.load::<I::F32>(isa, Chunk::at(0, lanes));
    most = most.bits_max(bits.load(isa, Chunk::at(last, lanes)));
    if last > lanes {
        out_of_line();
        for chunk in Chunk::split(lanes, indices.len()).0 {
            most = most.bits_max(bits.load(isa, chunk));
        }
    }
    most.greatest_bits()
}

/// `for_each_group!(indices, |chunk, group| body)` runs the body on each four entries, and then on
/// each that is left. `group` is an array of their indices.
macro_rules! for_each_group {
    ($indices:expr, |$chunk:pat_param, $group:ident| $body:expr) => {{
        let len = $indices.len();
        for chunk in Chunk::split(4, len).0 {
            let ($chunk, $group) = (chunk, four(chunk.all_of($indices)));
            $body
        }
        for_few_chunks::<4>(
            1,
            len - len % 4..len,
            #[inline(always)]
            |chunk| {
                let ($chunk, $group) = (chunk, [*chunk.of($indices) as usize]);
                $body
            },
        );
    }};
}

/// Reads the indices in pairs, as loads are what the loops are short of.
#[inline(always)]
fn four(indices: &[u32]) -> [usize; 4] {
    let pairs: [u64; 2] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(indices));
    let [[a, b], [c, d]] = pairs.map(|pair| [pair as u32 as usize, (pair >> 32) as usize]);
    if cfg!(target_endian = "little") { [a, b, c, d] } else { [b, a, d, c] }
}

/// The sum of `x[i] * y[indices[i]]`.
#[inline(always)]
pub fn dot(x: Span, indices: &[u32], y: Span) -> f32 {
    let mut sum = Quad::ZERO;
    for_each_group!(indices, |chunk, group| {
        let mut gathered = [0.0; 4];
        for (lane, index) in gathered.iter_mut().zip(group) {
            *lane = y.get(index);
        }
        sum += x.load::<Quad>(Baseline, chunk) * Quad::from(gathered);
    });
    Vector::sum(sum)
}

/// `y[indices[i]] += factor * x[i]`.
#[inline(always)]
pub fn add_scaled(factor: f32, x: Span, indices: &[u32], y: SpanMut) {
    for_each_group!(indices, |chunk, group| {
        add_at(x.load::<Quad>(Baseline, chunk) * factor, group, y);
    });
}

/// [`super::add_scaled_and_shrink`] at the indices.
#[inline(always)]
pub fn add_scaled_and_shrink(
    factor: f32,
    x: Span,
    indices: &[u32],
    threshold: f32,
    y: SpanMut,
    z: SpanMut,
) {
    for_each_group!(indices, |chunk, group| {
        let sums = add_at(x.load::<Quad>(Baseline, chunk) * factor, group, y);
        let results = shrunk(sums, sums.constant(threshold)).to_array();
        for (index, result) in group.into_iter().zip(results) {
            z.set(index, result);
        }
    });
}

/// Adds the first lanes to the elements at the indices, in turn, and returns what each became.
#[inline(always)]
fn add_at<const N: usize>(terms: Quad, indices: [usize; N], y: SpanMut) -> Quad {
    let mut lanes = terms.to_array();
    for (lane, index) in lanes.iter_mut().zip(indices) {
        *lane += y.get(index);
        y.set(index, *lane);
    }
    lanes.into()
}

/// `y[indices[i]] = 0`.
#[inline(always)]
pub fn clear(indices: &[u32], y: SpanMut) {
    for_each_group!(indices, |_, group| for index in group {
        y.set(index, 0.0)
    });
}

/// [`clear`] on rows of `cols` elements with `gap` more between them, which the indices skip. They
/// and `cols` are below 2^31.
#[inline(always)]
pub fn clear_in_rows(indices: &[u32], cols: usize, gap: usize, y: SpanMut) {
    // With this many bits, a product is an exact division (Lemire, Kaser and Kurz, 2019).
    let reciprocal = (1u64 << 63).div_ceil(cols as u64);
    for_each_group!(indices, |_, group| for index in group {
        let row = (u128::from(reciprocal) * u128::from(2 * index as u64)) >> 64;
        y.set(index + row as usize * gap, 0.0);
    });
}
