//! The gradient of a divisor that is a vector: for each of its elements, a sum over all other axes.
//!
//! The vector is taken in strips, whose sums stay in scratch and which threads share. The order of
//! one element's additions follows the layouts alone.

use std::ops::Range;

use super::operation::quotient_gradients;
use super::planes::THREAD_WORK;
use crate::isa::{Isa, Vector, dispatch};
use crate::runtime::{Result, pool, scratch};
use crate::tensor::{Layout, Plan, Tensor, TensorMut};
use crate::vector::CompensatedSum;
use crate::view::{AnyMatrix, Axis, Dtype, Matrix, Read, SpanMut, Working, blocks, for_each_chunk};

/// The most elements of the vector in a strip.
const STRIP: usize = 256;
/// The rows of a block. With [`STRIP`] columns, no vector lane adds more than 16 terms plainly.
const HEIGHT: usize = 16;

/// `db` is apart from the inputs, and `dc` and `a` have one shape.
pub fn add(inputs: [Tensor; 3], db: TensorMut, axis: usize) -> Result<()> {
    let len = db.layout.count();
    let add_strip = if db.dtype == Dtype::F64 { add_strip::<f64> } else { add_strip::<f32> };
    let threads = pool::threads_for(inputs[0].layout.count(), THREAD_WORK);
    pool::share(threads, len, HEIGHT, &|part| {
        blocks(part, STRIP).try_for_each(|strip| add_strip(inputs, db, axis, strip))
    })
}

fn add_strip<W: Working>(
    [dc, a, b]: [Tensor; 3],
    db: TensorMut,
    axis: usize,
    strip: Range<usize>,
) -> Result<()> {
    let along = [dc, a].map(|tensor| tensor.layout.axes[axis]);
    let others = [dc, a].map(|tensor| tensor.layout.without_axis(axis));
    let mut plan = Plan::new(others.each_ref());
    let summed = plan.take_long(0, HEIGHT);
    // Vectors run across the strip if that is the way of memory, and the strip can fill them.
    let across = along[0].extent >= HEIGHT
        && (summed.extent < HEIGHT
            || along[0].stride.unsigned_abs() < summed.strides[0].unsigned_abs());

    scratch::with((2 * HEIGHT + 4) * STRIP, |scratch: &mut [W]| {
        let (vectors, buffers) = scratch.split_at_mut(4 * STRIP);
        vectors.fill(W::zeroed());
        let (vectors, buffers) = (Matrix::dense(vectors, 4, strip.len()), SpanMut::from(buffers));
        let sums = Sums {
            divisors: vectors.row(0),
            totals: vectors.row(1),
            excesses: vectors.row(2),
            partial: vectors.row(3),
        };
        let divisors = AnyMatrix::from(vectors.row_block(0..1));
        for_each_run(b, strip.clone(), |run, cols| run.copy_to(divisors.block(0..1, cols)));

        plan.for_each(|origins| {
            let planes = [0, 1].map(|n| [dc, a][n].plane(origins[n], along[n], summed.axis(n)));
            let (height, width) = if across { (STRIP, HEIGHT) } else { (HEIGHT, STRIP) };
            for own in blocks(0..strip.len(), height) {
                for terms in blocks(0..summed.extent, width) {
                    let block = [0, 1].map(|n| {
                        let block = planes[n]
                            .block(strip.start + own.start..strip.start + own.end, terms.clone());
                        direct(
                            if across { block.transposed() } else { block },
                            buffers.slice(n * HEIGHT * STRIP..buffers.len()),
                        )
                    });
                    sums.slice(own.clone()).add(&block, across);
                }
            }
        });

        // The old gradient takes the place of the divisors.
        for_each_run(db, strip.clone(), |run, cols| {
            run.read_only().copy_to(divisors.block(0..1, cols))
        });
        sums.subtract_from_divisors();
        for_each_run(db, strip, |run, cols| divisors.read_only().block(0..1, cols).copy_to(run));
    })
}

/// Visits the elements at the positions `range` in row-major order, as rows, each with its place in
/// that range.
fn for_each_run<Access: Copy>(
    tensor: Tensor<Access>,
    range: Range<usize>,
    mut visit: impl FnMut(AnyMatrix<Access>, Range<usize>),
) {
    let positions = Layout::dense(&[tensor.layout.count()]);
    let mut plan = Plan::new([&positions, tensor.layout]);
    let run = plan.take_innermost(0);
    plan.for_each_part(run.extent, range.clone(), &mut |[position, origin], cols| {
        let place = position + cols.start - range.start..position + cols.end - range.start;
        visit(tensor.plane(origin, Axis::UNIT, run.axis(1)).block(0..1, cols), place);
    });
}

/// The block in the working type with contiguous rows, in `buffer` if need be.
fn direct<'a, W: Working>(block: AnyMatrix<'a>, buffer: SpanMut<'a, W>) -> Matrix<'a, Read, W> {
    block.direct().unwrap_or_else(|| {
        let buffer = Matrix::dense(buffer, block.rows(), block.cols());
        block.copy_to(buffer.into());
        buffer.read_only()
    })
}

/// What is known for some elements of the vector.
#[derive(Clone, Copy)]
struct Sums<'a, W> {
    divisors: SpanMut<'a, W>,
    totals: SpanMut<'a, W>,
    excesses: SpanMut<'a, W>,
    /// The sums of the latest block.
    partial: SpanMut<'a, W>,
}

impl<W: Working> Sums<'_, W> {
    fn slice(self, range: Range<usize>) -> Self {
        let [divisors, totals, excesses, partial] =
            [self.divisors, self.totals, self.excesses, self.partial]
                .map(|span| span.slice(range.clone()));
        Self { divisors, totals, excesses, partial }
    }

    /// Adds the terms of a block of dc and a. Each of its columns belongs to one element if
    /// `across`, and else each of its rows.
    fn add(&self, block: &[Matrix<Read, W>; 2], across: bool) {
        dispatch!(|isa| self.add_on(isa, *block, across));
    }

    #[inline(always)]
    fn add_on<I: Isa>(self, isa: I, [dc, a]: [Matrix<Read, W>; 2], across: bool) {
        let zero = W::X16::<I>::zero(isa);
        if across {
            // Row by row, as the lines of a column may all fall into one set of the cache.
            self.partial.clear(isa);
            for row in 0..dc.rows() {
                for_each_chunk!(16, dc.cols(), |chunk| {
                    let b = self.divisors.load_or(isa, chunk, 1.0);
                    let inputs = [dc.row(row).load(isa, chunk), a.row(row).load(isa, chunk), b];
                    let sum: W::X16<I> = self.partial.load(isa, chunk);
                    self.partial.store(chunk, sum + quotient_gradients(inputs)[1]);
                });
            }
        } else {
            for row in 0..dc.rows() {
                let (b, mut sum) = (zero.constant(self.divisors.get(row)), zero);
                for_each_chunk!(16, dc.cols(), |chunk| {
                    let inputs = [dc.row(row).load(isa, chunk), a.row(row).load(isa, chunk), b];
                    // With a divisor of 0, an idle lane's term would be NaN.
                    let filled = W::X16::<I>::first(isa, chunk.len());
                    sum = sum + Vector::select(filled, quotient_gradients(inputs)[1], zero);
                });
                self.partial.set(row, sum.sum());
            }
        }
        for_each_chunk!(16, self.partial.len(), |chunk| {
            let term: W::X16<I> = self.partial.load(isa, chunk);
            CompensatedSum::add_to(self.totals, self.excesses, chunk, term);
        });
    }

    fn subtract_from_divisors(self) {
        for index in 0..self.totals.len() {
            self.divisors.set(index, self.divisors.get(index) - self.totals.get(index));
        }
    }
}
