//! The scores of a few queries, from keys that are read where they lie.
//!
//! Each SIMD lane works on a different key, as in [`product`](super::product), so a score is the
//! same chain of multiply-adds. The keys are transposed in registers, four columns at a time.

use std::array::from_fn;
use std::iter::zip;

use super::prefetch::Prefetcher;
use super::{BLOCK, LANES, SHORT_TILE_ROWS};
use crate::isa::{Isa, Register, Vector, dispatch, dispatch_narrow, outline};
use crate::view::{
    AnyMatrix, Bf16, Chunk, Dtype, Element, F16, Matrix, MatrixMut, Read, Span, even_blocks,
};

/// Whether [`in_place`] takes these keys.
pub fn can_read(keys: AnyMatrix) -> bool {
    keys.rows() >= LANES && keys.cols() >= 4 && keys.has_contiguous_rows()
}

/// `scores` = `queries` `keys`ᵀ. Meanwhile `ahead` moves on at the pace of the keys.
pub fn in_place(queries: Matrix, keys: AnyMatrix, scores: MatrixMut, ahead: &mut Prefetcher) {
    let call = &mut Call { queries, scores, ahead };
    // AVX-512 takes 32 keys at a time. That only pays in 16 bits, as `f32` is bound by memory.
    let is_long = keys.rows() >= 2 * LANES;
    match keys.dtype() {
        Dtype::F16 if is_long => dispatch!(|isa| call.run::<_, F16>(isa, keys.typed())),
        Dtype::Bf16 if is_long => dispatch!(|isa| call.run::<_, Bf16>(isa, keys.typed())),
        Dtype::F16 => dispatch_narrow!(|isa| call.run::<_, F16>(isa, keys.typed())),
        Dtype::Bf16 => dispatch_narrow!(|isa| call.run::<_, Bf16>(isa, keys.typed())),
        _ => dispatch_narrow!(|isa| call.run::<_, f32>(isa, keys.typed())),
    }
    let rest = keys.cols() / 4 * 4..keys.cols();
    if !rest.is_empty() {
        add_rest(queries.col_block(rest.clone()), keys.block(0..keys.rows(), rest), scores);
    }
}

/// Continues the chains with the last one to three columns.
#[inline(never)]
fn add_rest(queries: Matrix, keys: AnyMatrix, scores: MatrixMut) {
    let columns = &mut [0.0; 3 * BLOCK];
    let columns = Matrix::dense(&mut columns[..], keys.cols(), BLOCK);
    keys.transposed().copy_to(columns.col_block(0..keys.rows()).into());
    dispatch_narrow!(|isa| add_columns(isa, queries, columns.read_only(), keys.rows(), scores));
}

#[inline(always)]
fn add_columns<I: Isa>(isa: I, queries: Matrix, columns: Matrix, count: usize, scores: MatrixMut) {
    for (row, col) in
        (0..queries.rows()).flat_map(|row| (0..columns.rows()).map(move |col| (row, col)))
    {
        let (factor, scores) = (I::F32::splat(isa, queries.get(row, col)), scores.row(row));
        for keys in Chunk::split(I::F32::LANES, count.next_multiple_of(LANES)).0 {
            scores.store(
                keys,
                factor.mul_add(columns.row(col).load(isa, keys), scores.load(isa, keys)),
            );
        }
    }
}

struct Call<'a> {
    queries: Matrix<'a>,
    scores: MatrixMut<'a>,
    ahead: &'a mut Prefetcher,
}

impl Call<'_> {
    #[inline(always)]
    fn run<I: Isa, T: Element>(&mut self, isa: I, keys: Matrix<Read, T>) {
        let tallest = if I::UNROLLS { SHORT_TILE_ROWS } else { 1 };
        for rows in even_blocks(0..self.queries.rows(), tallest) {
            let (call, top) = (&mut *self, rows.start);
            match rows.len() {
                2 if I::UNROLLS => outline!(isa, call.rows::<I::F32, T, 2>(isa, keys, top)),
                3 if I::UNROLLS => outline!(isa, call.rows::<I::F32, T, 3>(isa, keys, top)),
                4 if I::UNROLLS => outline!(isa, call.rows::<I::F32, T, 4>(isa, keys, top)),
                _ => outline!(isa, call.rows::<I::F32, T, 1>(isa, keys, top)),
            }
        }
    }

    /// The scores of `ROWS` queries from `top` down, for two registers of keys at a time.
    #[inline(always)]
    fn rows<V: Register, T: Element, const ROWS: usize>(
        &mut self,
        isa: V::Isa,
        keys: Matrix<Read, T>,
        top: usize,
    ) {
        let (count, size, mut ahead) = (2 * V::LANES, keys.cols(), *self.ahead);
        let queries: [Span; ROWS] = from_fn(|row| self.queries.row(top + row).slice(0..size));
        for index in 0..keys.rows().div_ceil(count) {
            // The last keys are moved back to fill the registers, and so some are scored twice.
            let first = (index * count).min(keys.rows() - count);
            let keys = keys.row_block(first..first + count);
            let mut sums = [[V::zero(isa); ROWS]; 2];
            for cols in Chunk::split(4, size).0 {
                let per_step = Prefetcher::STEP / (count * size_of::<T>());
                if cols.start().is_multiple_of(per_step) {
                    ahead.step();
                }
                let keys = keys.cols_at(cols).opaque();
                let mut columns = [[V::zero(isa); 4]; 2];
                for (half, columns) in columns.iter_mut().enumerate() {
                    for (key, quads) in columns.iter_mut().enumerate() {
                        *quads = keys.load_quads::<V>(isa, half * V::LANES + key, 4, 0).in_order();
                    }
                    *columns = V::transpose_quads(*columns);
                    columns.iter_mut().for_each(|column| *column = column.in_order());
                }
                for (index, col) in cols.elements().enumerate() {
                    for (row, query) in queries.iter().enumerate() {
                        let factor: V = query.broadcast(isa, col);
                        for (sums, columns) in zip(&mut sums, &columns) {
                            sums[row] = factor.mul_add(columns[index], sums[row]).in_order();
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
        *self.ahead = ahead;
    }
}
