//! The gradient of a dividend or a divisor that is a vector, broadcast along one axis. For each of its
//! elements, that is a sum over all other axes.
//!
//! The vector is cut into strips, which the threads share, and a strip's sums stay in scratch
//! memory. The order of an element's additions depends only on the operands' layouts.

use std::ops::Range;

use super::operation::quotient_gradients;
use super::planes::THREAD_WORK;
use crate::isa::{Isa, Vector, dispatch};
use crate::runtime::{Result, pool, scratch};
use crate::tensor::{Boxes, Layout, Plan, Selection, Tensor, TensorMut};
use crate::vector::CompensatedSum;
use crate::view::{
    AnyMatrix, Axis, Dtype, Matrix, Read, Shared, SpanMut, Working, blocks, for_each_chunk,
};

/// The most elements of the vector in a strip. An odd number of cache lines keeps a buffer's rows in
/// different sets of the cache.
const STRIP: usize = 63 * 16;
/// The rows of a block. If they run along the sums, they are at most [`WIDTH`] long. So in either
/// direction a SIMD lane adds at most 16 terms without compensation.
pub const HEIGHT: usize = 16;
const WIDTH: usize = 256;
/// The terms that are gathered at a time, if their runs are short.
const GATHERED: usize = HEIGHT * STRIP / 2;

/// An input of c = a / b.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Dividend,
    Divisor,
}

impl Input {
    /// One term of this input's sum, from dc, the other input, and this one if it is the divisor. The
    /// divisor's gradient is minus its sum.
    #[inline(always)]
    fn term<W: Working, V: Vector<W>>(self, inputs @ [dc, other, _]: [V; 3]) -> V {
        match self {
            Self::Dividend => dc / other,
            Self::Divisor => quotient_gradients(inputs)[1],
        }
    }
}

/// Adds the gradient `of` the input that is a vector along `axis`. The tensors are dc, a and b, and
/// the other input has the shape of dc. `gradient` overlaps none of them.
pub fn add(of: Input, inputs: [Tensor; 3], gradient: TensorMut, axis: usize) -> Result<()> {
    let len = gradient.layout.count();
    let add_strip = if gradient.dtype == Dtype::F64 { add_strip::<f64> } else { add_strip::<f32> };
    let threads = pool::threads_for(inputs[0].layout.count(), THREAD_WORK);
    #[allow(unsafe_code)]
    // SAFETY: the threads take different elements of the gradient, which overlaps no input.
    let shared = unsafe { Shared::new((&inputs, &gradient)) };
    pool::share(threads, len, HEIGHT, &|part| {
        let (&inputs, &gradient) = shared.get();
        blocks(part, STRIP).try_for_each(|strip| add_strip(of, inputs, gradient, axis, strip))
    })
}

fn add_strip<W: Working>(
    of: Input,
    [dc, a, b]: [Tensor; 3],
    gradient: TensorMut,
    axis: usize,
    strip: Range<usize>,
) -> Result<()> {
    let whole = [dc, if of == Input::Divisor { a } else { b }];
    let along = whole.map(|tensor| tensor.layout.axes[axis]);
    let others = whole.map(|tensor| tensor.layout.without_axis(axis));
    let mut plan = Plan::new(others.each_ref());
    let in_order = plan.layouts();
    let summed = plan.take_long(0, HEIGHT);
    // Each SIMD lane works on a different element of the vector if those are closer in memory than
    // the terms of one sum, or if the sums are short. There must be enough elements to fill a
    // vector.
    let across = along[0].extent >= HEIGHT
        && (summed.extent < HEIGHT
            || along[0].stride.unsigned_abs() < summed.strides[0].unsigned_abs());

    // Along the sums, a short run would leave most of a block empty.
    let is_short =
        summed.extent * along[0].extent.min(HEIGHT) < 4 * WIDTH || summed.extent < 4 * HEIGHT;
    let gathered = in_order.filter(|_| !across && is_short && plan.steps() > 4);

    let block_len = HEIGHT * STRIP;
    scratch::with(4 * STRIP + 3 * block_len, |scratch: &mut [W]| {
        let (vectors, buffers) = scratch.split_at_mut(4 * STRIP);
        vectors[..4 * strip.len()].fill(W::zeroed());
        let (vectors, buffers) = (Matrix::dense(vectors, 4, strip.len()), SpanMut::from(buffers));
        let sums = Sums {
            divisors: vectors.row(0),
            totals: vectors.row(1),
            excesses: vectors.row(2),
            partial: vectors.row(3),
        };
        let divisors = AnyMatrix::from(vectors.row_block(0..1));
        if of == Input::Divisor {
            for_each_run(b, strip.clone(), |run, cols| run.copy_to(divisors.block(0..1, cols)));
        }

        // The planes have a row for each element of the vector from `first` on.
        let add_planes = |first: usize, planes: [AnyMatrix; 2]| {
            let (height, width) = if across { (STRIP, HEIGHT) } else { (HEIGHT, WIDTH) };
            for own in blocks(0..planes[0].rows(), height) {
                for terms in blocks(0..planes[0].cols(), width) {
                    let block = [0, 1].map(|n| {
                        let block = planes[n].block(own.clone(), terms.clone());
                        let buffer = buffers.slice(n * block_len..buffers.len());
                        direct(if across { block.transposed() } else { block }, buffer)
                    });
                    sums.slice(first + own.start..first + own.end).add(of, &block, across);
                }
            }
        };
        if let Some(layouts) = &gathered {
            let boxes = Boxes::new(&layouts[0], GATHERED / along[0].extent.min(HEIGHT));
            for own in blocks(strip.clone(), HEIGHT) {
                for positions in (0..boxes.count()).map(|index| boxes.positions(index)) {
                    let planes = [0, 1].map(|n| {
                        let origin = along[n].advance(layouts[n].origin, own.start);
                        let layout = &Layout { origin, axes: layouts[n].axes.clone() };
                        let (row, len) = (Axis { extent: own.len(), ..along[n] }, positions.len());
                        let buffer =
                            buffers.slice(2 * block_len + n * GATHERED..buffers.len()).bytes();
                        Selection {
                            shape: layout,
                            positions: positions.clone(),
                            row,
                            strides: [1, len],
                        }
                        .gather(whole[n].viewed_as(layout), buffer);
                        let dense =
                            [Axis { stride: len as isize, ..row }, Axis { extent: len, stride: 1 }];
                        AnyMatrix::within(buffer.read_only(), whole[n].dtype, 0, dense)
                    });
                    add_planes(own.start - strip.start, planes);
                }
            }
        } else {
            plan.for_each(|origins| {
                let planes = [0, 1].map(|n| whole[n].plane(origins[n], along[n], summed.axis(n)));
                add_planes(0, planes.map(|plane| plane.block(strip.clone(), 0..summed.extent)));
            });
        }

        // The divisors are no longer needed, so their memory takes the old gradient.
        for_each_run(gradient, strip.clone(), |run, cols| {
            run.read_only().copy_to(divisors.block(0..1, cols))
        });
        sums.apply_to_divisors(of);
        for_each_run(gradient, strip, |run, cols| {
            divisors.read_only().block(0..1, cols).copy_to(run)
        });
    })
}

/// Visits the tensor's elements `range`, counted in row-major order. Each call gets a run of them
/// as a matrix of one row, and the run's indices within `range`.
fn for_each_run<Access: Copy>(
    tensor: Tensor<Access>,
    range: Range<usize>,
    mut visit: impl FnMut(AnyMatrix<Access>, Range<usize>),
) {
    let positions = Layout::dense([tensor.layout.count()]);
    let mut plan = Plan::new([&positions, tensor.layout]);
    let run = plan.take_innermost(0);
    plan.for_each_part(run.extent, range.clone(), &mut |[position, origin], cols| {
        let place = position + cols.start - range.start..position + cols.end - range.start;
        visit(tensor.plane(origin, Axis::UNIT, run.axis(1)).block(0..1, cols), place);
    });
}

/// The block as contiguous rows of the working type. It is copied to `buffer` if necessary.
fn direct<'a, W: Working>(block: AnyMatrix<'a>, buffer: SpanMut<'a, W>) -> Matrix<'a, Read, W> {
    block.direct().unwrap_or_else(|| {
        let buffer = Matrix::dense(buffer, block.rows(), block.cols());
        block.copy_to(buffer.into());
        buffer.read_only()
    })
}

/// The divisors and the compensated sums of some elements of the vector.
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

    /// Adds the terms of a block of dc and the other input. If `across`, each column of the block
    /// belongs to one element of the vector, and otherwise each row does.
    fn add(&self, of: Input, block: &[Matrix<Read, W>; 2], across: bool) {
        match of {
            Input::Divisor => dispatch!(|isa| self.add_on(isa, Input::Divisor, *block, across)),
            Input::Dividend => dispatch!(|isa| self.add_on(isa, Input::Dividend, *block, across)),
        }
    }

    #[inline(always)]
    fn add_on<I: Isa>(self, isa: I, of: Input, [dc, other]: [Matrix<Read, W>; 2], across: bool) {
        let zero = W::X16::<I>::zero(isa);
        if across {
            // Go row by row, because the cache lines of a column may all fall into one set.
            self.partial.clear(isa);
            for row in 0..dc.rows() {
                for_each_chunk!(16, dc.cols(), |chunk| {
                    let b = self.divisors.load_or(isa, chunk, 1.0);
                    let inputs = [dc.row(row).load(isa, chunk), other.row(row).load(isa, chunk), b];
                    let sum: W::X16<I> = self.partial.load(isa, chunk);
                    self.partial.store(chunk, sum + of.term(inputs));
                });
            }
        } else {
            for row in 0..dc.rows() {
                let (b, mut sum) = (zero.constant(self.divisors.get(row)), zero);
                for_each_chunk!(16, dc.cols(), |chunk| {
                    let inputs = [dc.row(row).load(isa, chunk), other.row(row).load(isa, chunk), b];
                    // Mask the lanes past the end. With a divisor of 0, their terms would be NaN.
                    let filled = W::X16::<I>::first(isa, chunk.len());
                    sum = sum + Vector::select(filled, of.term(inputs), zero);
                });
                self.partial.set(row, sum.sum());
            }
        }
        for_each_chunk!(16, self.partial.len(), |chunk| {
            let term: W::X16<I> = self.partial.load(isa, chunk);
            CompensatedSum::add_to(self.totals, self.excesses, chunk, term);
        });
    }

    /// Turns the old gradient, which has replaced the divisors, into the new one.
    fn apply_to_divisors(self, of: Input) {
        for index in 0..self.totals.len() {
            let (old, total) = (self.divisors.get(index), self.totals.get(index));
            self.divisors.set(index, if of == Input::Divisor { old - total } else { old + total });
        }
    }
}
