//! Operations between a sparse vector and a dense one.
//!
//! The entries are applied in order, because an index may repeat. Each entry needs its own loads
//! and stores, and those limit the speed. So wide vectors would not help, and the loops take four
//! entries at a time.

use super::update::shrunk;
use crate::isa::{Baseline, Isa, Quad, Register, Vector, out_of_line};
use crate::view::{Chunk, Span, SpanMut};

/// Whether any index is 2^31 or more, and so negative to C.
#[inline(always)]
pub fn any_negative<I: Isa>(isa: I, indices: &[u32]) -> bool {
    let (lanes, bits) = (I::F32::LANES, Span::from(bytemuck::cast_slice::<_, f32>(indices)));
    if indices.len() < 4 {
        return ends(indices)
            .is_some_and(|[first, middle, last]| (first | middle | last) >> 31 != 0);
    }
    if indices.len() < 16 {
        let mut all = Quad::ZERO;
        cover(indices.len(), |chunk| all = all.bits_or(bits.load(Baseline, chunk)));
        return all.any_sign();
    }
    // The first and the last vector may overlap, which does no harm.
    let last = indices.len() - lanes;
    let mut all = bits.load::<I::F32>(isa, Chunk::at(0, lanes));
    all = all.bits_or(bits.load(isa, Chunk::at(last, lanes)));
    if last > lanes {
        out_of_line();
        for chunk in Chunk::split(lanes, indices.len()).0 {
            all = all.bits_or(bits.load(isa, chunk));
        }
    }
    all.any_sign()
}

/// The first, the middle and the last index. Of up to three, that is all of them.
#[inline(always)]
fn ends(indices: &[u32]) -> Option<[u32; 3]> {
    Some([*indices.first()?, indices[indices.len() / 2], *indices.last()?])
}

/// Visits quads that cover 4 to 16 elements. The last may overlap the one before it.
#[inline(always)]
fn cover(len: usize, mut visit: impl FnMut(Chunk)) {
    visit(Chunk::at(len - 4, 4));
    for start in [0, 4, 8].into_iter().take_while(|start| start + 4 < len) {
        visit(Chunk::at(start, 4));
    }
}

/// `for_each_group!(indices, |chunk, group| body)` runs the body on groups of four entries, and
/// then of two and one. `group` is an array of their indices.
macro_rules! for_each_group {
    ($indices:expr, |$chunk:pat_param, $group:ident| $body:expr) => {{
        let (eights, rest) = Chunk::split(8, $indices.len());
        for eight in eights {
            for chunk in eight.pieces(4) {
                let ($chunk, $group) = (chunk, read::<4>(chunk.all_of($indices)));
                $body
            }
        }
        if let Some(rest) = rest {
            for_each_group!(@ 4, rest, $indices, $chunk, $group, $body);
            for_each_group!(@ 2, rest, $indices, $chunk, $group, $body);
            for_each_group!(@ 1, rest, $indices, $chunk, $group, $body);
        }
    }};
    (@ $size:literal, $rest:ident, $indices:expr, $chunk:pat, $group:ident, $body:expr) => {
        if let Some(chunk) = $rest.binary_part($size) {
            let ($chunk, $group) = (chunk, read::<$size>(chunk.all_of($indices)));
            $body
        }
    };
}

/// Reads the indices two at a time, because the number of loads limits the loops' speed.
#[inline(always)]
fn read<const N: usize>(indices: &[u32]) -> [usize; N] {
    let mut group = [indices[0] as usize; N];
    for (group, &pair) in group.as_chunks_mut().0.iter_mut().zip(indices.as_chunks::<2>().0) {
        let pair: u64 = bytemuck::cast(pair);
        let [low, high] = [pair as u32 as usize, (pair >> 32) as usize];
        *group = if cfg!(target_endian = "little") { [low, high] } else { [high, low] };
    }
    group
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

/// `y[indices[i]] = 0`. Some are cleared twice, as groups that overlap need fewer jumps than exact ones.
#[inline(always)]
pub fn clear(indices: &[u32], y: SpanMut) {
    let len = indices.len();
    if len < 4 {
        if let Some([first, middle, last]) = ends(indices) {
            y.set(first as usize, 0.0);
            if len > 1 {
                y.set(middle as usize, 0.0);
                y.set(last as usize, 0.0);
            }
        }
    } else if len < 16 {
        cover(
            len,
            #[inline(always)]
            move |quad| clear_four(quad.all_of(indices), y),
        );
    } else {
        for eight in Chunk::split(8, len - 1).0 {
            clear_four(&eight.all_of(indices)[..4], y);
            clear_four(&eight.all_of(indices)[4..], y);
        }
        if (len - 1) % 8 >= 4 {
            clear_four(&indices[len - 8..], y);
        }
        clear_four(&indices[len - 4..], y);
    }
}

/// [`clear`] on the first four indices.
#[inline(always)]
fn clear_four(indices: &[u32], y: SpanMut) {
    for index in read::<4>(indices) {
        y.set(index, 0.0);
    }
}

/// [`clear`] on a matrix whose rows have `cols` elements and then a `gap` of padding. The indices
/// do not count the padding. They and `cols` are below 2^31.
#[inline(always)]
pub fn clear_in_rows(indices: &[u32], cols: usize, gap: usize, y: SpanMut) {
    if let [index] = *indices {
        return y.set(index as usize + (index / (cols as u32).max(1)) as usize * gap, 0.0);
    }
    // Divide by `cols` through a multiplication. The factor is 33 bits of its reciprocal, rounded up,
    // which makes the result exact (Granlund and Montgomery, 1994). A division of floats finds those
    // bits several times sooner than one of integers.
    let bits = (1.0 / cols as i32 as f64).to_bits();
    let (factor, shift) =
        (u64::from((bits >> 20) as u32) + (1 << 32) + 1, 1023 + 32 - (bits >> 52));
    for_each_group!(indices, |_, group| for index in group {
        let row = (factor * index as u64) >> shift;
        y.set(index + row as u32 as usize * gap, 0.0);
    });
}
