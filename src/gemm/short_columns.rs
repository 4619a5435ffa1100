//! The kernel for one row of A and a B whose columns are contiguous and short, summed as chains.
//!
//! A dot product of so few terms would spend its time adding up lanes. Here each lane has a column
//! of its own. Four rows of B at a time are gathered from the columns, and transposed in registers.

use super::finish::Finish;
use crate::isa::{Isa, Register, Vector, dispatch};
use crate::view::{Chunk, Matrix};

/// The longest columns for which this is faster than dot products.
const MAX_DEPTH: usize = 24;
/// The fewest columns: one register's worth on every back end.
const MIN_COLUMNS: usize = 16;

#[inline(always)]
pub fn suits(b: Matrix) -> bool {
    b.cols() >= MIN_COLUMNS && b.rows() <= MAX_DEPTH && b.transposed().has_contiguous_rows()
}

/// `finish`(`a` `b`). C and the addend have one row, at any stride.
#[inline(never)]
pub fn multiply(a: &Matrix, b: &Matrix, finish: &Finish) {
    // With a constant distance between the columns, gathering a row is a few permutations.
    let (n, columns) = (b.cols(), b.transposed());
    dispatch!(|isa| match (columns.flatten().filter(|_| isa.unrolls()), b.rows()) {
        (Some(all), 2) => in_registers(isa, *a, Matrix::dense(all, n, 2), finish),
        (Some(all), 3) => in_registers(isa, *a, Matrix::dense(all, n, 3), finish),
        _ => in_registers(isa, *a, columns, finish),
    });
}

/// `columns` has a row for each column of B.
#[inline(always)]
fn in_registers<I: Isa>(isa: I, a: Matrix, columns: Matrix, finish: &Finish) {
    let (n, lanes) = (columns.rows(), I::F32::LANES);
    let (a, Finish { c, alpha, bias, offset, beta, addend }) =
        (a.block(0..1, 0..columns.cols()), *finish);
    let [alpha, offset, beta] =
        [I::F32::splat(isa, alpha), I::F32::splat(isa, offset), I::F32::splat(isa, beta)];
    let (c, adds) = (c.block(0..1, 0..n), addend.rows() > 0);
    // The last register moves back over its neighbour. The addend may be C, so each register is
    // stored only after the next one is computed.
    let (mut done, mut waiting, mut values) = (0, Chunk::at(0, lanes), offset);
    while done < n {
        let chunk = Chunk::at(done.min(n - lanes), lanes);
        let bias = if bias.len() > 0 { bias.load(isa, chunk) } else { offset };
        let mut next = alpha.mul_add(sum_chains(isa, a, columns.rows_at(chunk)), bias);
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
