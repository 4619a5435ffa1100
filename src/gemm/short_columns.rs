//! The kernel for one row of A and a B whose columns are contiguous and short, summed as chains.
//!
//! A dot product of so few terms would spend its time adding up lanes. Here each lane has a column
//! of its own. Four rows of B at a time are gathered from the columns, and transposed in registers.

use std::iter::zip;

use super::finish::Finish;
use crate::isa::{Isa, Register, Vector, outline, with_isa, with_narrow};
use crate::view::{Chunk, Matrix, for_width};

/// The longest columns for which this is faster than dot products.
const MAX_DEPTH: usize = 24;
/// The fewest columns: what fills a register of AVX2.
const MIN_COLUMNS: usize = 8;

#[inline(always)]
pub fn suits(b: Matrix) -> bool {
    b.cols() >= MIN_COLUMNS && b.rows() <= MAX_DEPTH && b.transposed().has_contiguous_rows()
}

/// `finish`(`a` `b`). C and the addend have one row, at any stride.
#[inline(never)]
pub fn multiply(a: &Matrix, b: &Matrix, finish: &Finish) {
    if b.cols() < 2 * MIN_COLUMNS {
        with_narrow!(|isa| by_layout(isa, a, b, finish));
    } else {
        with_isa!(|isa| by_layout(isa, a, b, finish));
    }
}

#[inline(always)]
fn by_layout<I: Isa>(isa: I, a: &Matrix, b: &Matrix, finish: &Finish) {
    // Without gaps, a few permutations turn whole registers of columns into rows.
    let is_dense = b.transposed().flatten().is_some() && finish.has_contiguous_rows();
    for_width!(
        if I::UNROLLS && is_dense { b.rows() } else { 0 },
        |DEPTH| outline!(isa, dense::<I, DEPTH>(isa, a, b, finish)),
        outline!(isa, spaced(isa, *a, b.transposed(), finish))
    )
}

/// B has `DEPTH` rows, and neither it nor C nor the addend has gaps.
#[inline(always)]
fn dense<I: Isa, const DEPTH: usize>(isa: I, a: &Matrix, b: &Matrix, finish: &Finish) {
    let mut factors = [I::F32::zero(isa); DEPTH];
    for (k, factor) in factors.iter_mut().enumerate() {
        *factor = Vector::splat(isa, a.get(0, k));
    }
    let columns = b.transposed();
    assert!(finish.has_contiguous_rows());
    in_registers(
        isa,
        columns.rows(),
        *finish,
        #[inline(always)]
        |chunk| {
            let mut sum = I::F32::zero(isa);
            for (factor, row) in zip(factors, columns.load_columns::<I::F32, DEPTH>(isa, chunk)) {
                sum = factor.mul_add(row, sum);
            }
            sum
        },
    );
}

/// `columns` has a row for each column of B.
#[inline(always)]
fn spaced<I: Isa>(isa: I, a: Matrix, columns: Matrix, finish: &Finish) {
    let a = a.block(0..1, 0..columns.cols());
    in_registers(
        isa,
        columns.rows(),
        *finish,
        #[inline(always)]
        |chunk| sum_chains(isa, a, columns.rows_at(chunk)),
    );
}

/// Finishes the `sums` of `n` columns, one register at a time.
#[inline(always)]
fn in_registers<I: Isa>(isa: I, n: usize, finish: Finish, sums: impl Fn(Chunk) -> I::F32) {
    let (Finish { c, alpha, bias, offset, beta, addend }, lanes) = (finish, I::F32::LANES);
    let [alpha, offset, beta] =
        [I::F32::splat(isa, alpha), I::F32::splat(isa, offset), I::F32::splat(isa, beta)];
    let (c, adds) = (c.block(0..1, 0..n), addend.rows() > 0);
    // The last register moves back over its neighbour. The addend may be C, so each register is
    // stored only after the next one is computed.
    let (mut done, mut waiting, mut values) = (0, Chunk::at(0, lanes), offset);
    while done < n {
        let chunk = Chunk::at(done.min(n - lanes), lanes);
        let bias = if bias.len() > 0 { bias.load(isa, chunk) } else { offset };
        let mut next = alpha.mul_add(sums(chunk), bias);
        if adds {
            next = beta.mul_add(addend.read(isa, 0, chunk), next);
        }
        if done > 0 {
            c.write(0, waiting, values);
        }
        (done, waiting, values) = (done + lanes, chunk, next);
    }
    c.write(0, waiting, values);
}

/// The product of `a` with each of one register's `columns`.
#[inline(always)]
fn sum_chains<V: Register>(isa: V::Isa, a: Matrix, columns: Matrix) -> V {
    let (depth, mut sum) = (columns.cols(), V::zero(isa));
    if depth < 4 {
        for k in 0..depth {
            let row: V = columns.transposed().gather(isa, k, Chunk::at(0, V::LANES));
            sum = sum.constant(a.get(0, k)).mul_add(row, sum);
        }
        return sum;
    }
    let mut done = 0;
    while done < depth {
        // The last four rows may include some that are done.
        let (first, mut quads) = (done.min(depth - 4), [V::zero(isa); 4]);
        for (index, quads) in quads.iter_mut().enumerate() {
            *quads = columns.load_quads(isa, index, 4, first);
        }
        for (k, row) in (first..).zip(V::transpose_quads(quads)) {
            if k >= done {
                sum = sum.constant(a.get(0, k)).mul_add(row, sum);
            }
        }
        done += 4;
    }
    sum
}
