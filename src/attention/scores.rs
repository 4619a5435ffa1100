//! The scores of a few queries, from keys that are read where they lie.
//!
//! Each SIMD lane works on a different key, as in [`product`](super::product), so a score is the
//! same chain of multiply-adds. The keys are transposed in registers, four columns at a time.

use std::array::from_fn;
use std::iter::zip;

use super::LANES;
use crate::isa::{self, Isa, Register, Vector, dispatch_narrow, outline};
use crate::view::{AnyMatrix, Bf16, Chunk, Dtype, Element, F16, Matrix, MatrixMut, Read, Span};

/// Whether [`in_place`] takes these keys.
pub fn can_read(keys: AnyMatrix) -> bool {
    keys.rows() >= LANES && keys.cols().is_multiple_of(4) && keys.has_contiguous_rows()
}

/// `scores` = `queries` `keys`ᵀ. Meanwhile it prefetches what lies `ahead` bytes after each key.
pub fn in_place(queries: Matrix, keys: AnyMatrix, scores: MatrixMut, ahead: isize) {
    let call = &Call { queries, scores, ahead };
    match keys.dtype() {
        Dtype::F16 => dispatch_narrow!(|isa| call.run::<_, F16>(isa, keys.typed())),
        Dtype::Bf16 => dispatch_narrow!(|isa| call.run::<_, Bf16>(isa, keys.typed())),
        _ => dispatch_narrow!(|isa| call.run::<_, f32>(isa, keys.typed())),
    }
}

struct Call<'a> {
    queries: Matrix<'a>,
    scores: MatrixMut<'a>,
    ahead: isize,
}

impl Call<'_> {
    #[inline(always)]
    fn run<I: Isa, T: Element>(&self, isa: I, keys: Matrix<Read, T>) {
        match self.queries.rows() {
            rows if !I::UNROLLS => {
                (0..rows).for_each(|top| outline!(isa, self.rows::<I::F32, T, 1>(isa, keys, top)));
            }
            1 => outline!(isa, self.rows::<I::F32, T, 1>(isa, keys, 0)),
            2 => outline!(isa, self.rows::<I::F32, T, 2>(isa, keys, 0)),
            3 => outline!(isa, self.rows::<I::F32, T, 3>(isa, keys, 0)),
            _ => outline!(isa, self.rows::<I::F32, T, 4>(isa, keys, 0)),
        }
    }

    /// The scores of `ROWS` queries from `top` down, for two registers of keys at a time.
    #[inline(always)]
    fn rows<V: Register, T: Element, const ROWS: usize>(
        &self,
        isa: V::Isa,
        keys: Matrix<Read, T>,
        top: usize,
    ) {
        let (count, size, ahead) = (2 * V::LANES, keys.cols(), self.ahead);
        let queries: [Span; ROWS] = from_fn(|row| self.queries.row(top + row).slice(0..size));
        for index in 0..keys.rows().div_ceil(count) {
            // The last keys are moved back to fill the registers, and so some are scored twice.
            let first = (index * count).min(keys.rows() - count);
            let keys = keys.row_block(first..first + count);
            let mut sums = [[V::zero(isa); ROWS]; 2];
            for cols in Chunk::split(4, size).0 {
                // Four steps use up a cache line of each key, so each prefetches for a quarter of them.
                let (quarter, line) = (cols.start() / 4 % 4 * (count / 4), cols.start() & !15);
                for key in quarter..quarter + count / 4 {
                    isa::prefetch::<2>(keys.address(key, line).wrapping_byte_offset(ahead));
                }
                let keys = keys.cols_at(cols).opaque();
                for (half, sums) in sums.iter_mut().enumerate() {
                    let mut quads = [V::zero(isa); 4];
                    for (key, quads) in quads.iter_mut().enumerate() {
                        *quads = keys.load_quads(isa, half * V::LANES + key, 4, 0);
                    }
                    for (col, column) in zip(cols.elements(), V::transpose_quads(quads)) {
                        for (sum, query) in zip(&mut *sums, queries) {
                            *sum = query.broadcast::<V>(isa, col).mul_add(column, *sum);
                        }
                    }
                }
            }
            for (half, sums) in sums.into_iter().enumerate() {
                for (row, sum) in (top..).zip(sums) {
                    self.scores.row(row).store(Chunk::at(first + half * V::LANES, V::LANES), sum);
                }
            }
        }
    }
}
