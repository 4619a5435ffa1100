//! The choice of a kernel for a plane of rows, and of the buffers that lead to it.
//!
//! | Route | When | How |
//! |---|---|---|
//! | `Across` | 8 or more rows side by side in the output | A different row in each SIMD lane |
//! | `Short` | 8 or more rows of up to 56 elements, or a small plane | Likewise, without scratch |
//! | `Along` | Other rows of up to 32,768 elements | Three passes along each row, in cache |
//! | `Long` | Longer rows | Each pass in pieces, which threads can share |
//!
//! In this file each row of a matrix is a row of the softmax. The plane is transposed only as it
//! goes to `Across` or `Short`.

use super::formula::Formula;
use super::short::Order;
use super::stage::{Buffers, Direct, Operands, STAGED};
use super::tall::{self, Tall};
use super::{across, along, gathered, halves, integers, long, narrow, short};
use crate::math::Exponential;
use crate::runtime::pool::Threads;
use crate::runtime::{Result, scratch};
use crate::tensor::{Layout, Loop, Plan};
use crate::view::{Axis, blocks};

/// The fewest rows that are worth a SIMD lane each. Fewer would leave the vectors partly empty.
const MIN_ACROSS: usize = 8;
/// The most rows that [`across`] takes at once. Their scratch stays in L1.
const STRIP: usize = 1024;
/// This many rows of a transposed input use whole cache lines of it.
const LINE_OF_ROWS: usize = 16;
/// The elements of a plane that take about as long as its start.
const SMALL_PLANE: usize = 512;

/// Whether `count` neighbouring rows of `len` elements take less time to compute than [`across`]
/// takes to set up.
#[inline(always)]
pub fn is_small(len: usize, count: usize) -> bool {
    len <= short::MAX_LEN && len * count <= 96
}

/// The order of additions for a row whose elements lie `stride` apart, if other rows lie between
/// them. The stride is the most rows that there can be side by side.
///
/// The order does not depend on the row's length, so that padding a row changes no bit.
#[inline(always)]
pub fn order(stride: usize) -> Order {
    if stride >= MIN_ACROSS { Order::Across } else { Order::Along }
}

/// A formula's kernel for each route. Calling them through pointers lets all formulas share the
/// code around them.
struct Kernels<W> {
    forward: bool,
    across: across::Kernel<W>,
    short: fn(&Direct<W>, Order),
    along: fn(&Direct<W>),
    long: fn(&Operands, Threads) -> Result<()>,
}

/// How a plane of rows is computed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// The output's rows lie side by side.
    Across,
    /// The rows are short. They are transposed into a buffer unless they lie side by side already.
    Short(Order),
    /// The rows are contiguous, or are made so in a buffer.
    Along,
    /// As `Along`, but piece by piece.
    Long,
}

impl Route {
    /// The route for an output whose rows lie along the axis `row`, and which has these `other`
    /// axes.
    #[inline]
    pub fn choose(row: Axis, other: &Layout) -> Self {
        let neighbours = other.runs().find(|run| run.stride.unsigned_abs() == 1);
        match neighbours.filter(|_| order(row.stride.unsigned_abs()) == Order::Across) {
            Some(run) if is_small(row.extent, run.extent) => Self::Short(Order::Across),
            Some(_) => Self::Across,
            None => Self::for_rows(other.count(), row.extent),
        }
    }

    /// The route for `count` rows of `len` elements that do not lie side by side.
    #[inline(always)]
    pub fn for_rows(count: usize, len: usize) -> Self {
        match len {
            ..=short::MAX_LEN if count >= MIN_ACROSS => Self::Short(Order::Along),
            ..=long::PIECE => Self::Along,
            _ => Self::Long,
        }
    }

    /// The pieces that threads can share in a row of `len` elements.
    #[inline]
    pub fn pieces(self, len: usize) -> usize {
        match self {
            Self::Across => len.div_ceil(tall::PIECE),
            Self::Long => len.div_ceil(long::PIECE),
            Self::Short(_) | Self::Along => 1,
        }
    }

    /// Whether the kernel takes the plane transposed, with a SIMD lane for each row.
    #[inline]
    pub fn is_sideways(self) -> bool {
        matches!(self, Self::Across | Self::Short(_))
    }

    /// The most rows of a tile, if gathering them pays: the plan has several loops over them, of
    /// which the innermost is short, or jumps about in an input. `along` is as for
    /// [`Self::take_rows`].
    #[inline]
    pub fn gathered_rows(self, plan: &Plan<3>, along: [Axis; 3]) -> Option<usize> {
        let &Loop { extent: rows, strides } = plan.loops().first()?;
        let len = along[0].extent;
        let is_far = |stride: isize| stride.unsigned_abs() >= LINE_OF_ROWS;
        let jumps =
            (1..3).any(|input| is_far(strides[input]) && (len < 4 || is_far(along[input].stride)));
        let is_small = match self {
            Self::Across => rows < 2 * LINE_OF_ROWS || rows * len < 2 * SMALL_PLANE,
            Self::Short(_) => rows < LINE_OF_ROWS || rows * len < SMALL_PLANE,
            Self::Along | Self::Long => return None,
        };
        let most = gathered::rows_in_tile(len, jumps);
        let pays = is_small && most >= 2 * rows || jumps && most >= 4 * rows.min(LINE_OF_ROWS);
        (pays && plan.steps() > 4 * rows && plan.has_layouts()).then_some(most)
    }

    /// Takes the loop over a plane's rows out of the plan, and also returns how many of those rows
    /// should stay with one thread. The plan and `along` describe the output and the two inputs;
    /// `along` is the axis that each one's rows lie on.
    #[inline]
    pub fn take_rows(self, plan: &mut Plan<3>, along: [Axis; 3]) -> (Loop<3>, usize) {
        match self {
            Self::Across => (plan.take_innermost(0), narrow::FEW),
            Self::Short(_) => (plan.take_long(0, LINE_OF_ROWS), LINE_OF_ROWS),
            // Taking several rows at once also lets a strided input be read by whole cache lines.
            Self::Along | Self::Long => {
                let strided = (1..3).find(|&input| along[input].stride != 1);
                let taken =
                    plan.take_long(strided.unwrap_or(0), along::BLOCK.div_ceil(along[0].extent));
                let transposed = strided.is_some_and(|input| taken.strides[input] == 1);
                (taken, if transposed { 4 * LINE_OF_ROWS } else { 1 })
            }
        }
    }

    /// Computes the plane. If [`Self::pieces`] are several, the `threads` share each row.
    pub fn run<F: Formula, W: Exponential>(self, plane: &Operands, threads: Threads) -> Result<()> {
        if let (Self::Along, Some(plane)) = (self, &plane.direct::<W>()) {
            along::run::<F, W>(plane);
            return Ok(());
        }
        if const { F::FORWARD && size_of::<W>() == 4 }
            && self == Self::Along
            && halves::suits(plane)
        {
            return halves::run::<F>(plane);
        }
        let kernels = Kernels::<W> {
            forward: F::FORWARD,
            across: across::Kernel::of::<F>(),
            short: short::run::<F, W>,
            along: along::run::<F, W>,
            long: long::run::<F, W>,
        };
        self.run_staged(&kernels, plane, threads)
    }

    /// Computes the plane in groups of rows, each of which passes through the buffers if necessary.
    #[inline(never)]
    fn run_staged<W: Exponential>(
        self,
        kernels: &Kernels<W>,
        plane: &Operands,
        threads: Threads,
    ) -> Result<()> {
        let Staging { group, fold, via_output, buffer_len } =
            Staging::choose::<W>(self, plane, kernels.forward);
        let state_len = if self == Self::Across { across::scratch_len(group, fold) } else { 0 };
        let is_tall = self == Self::Across && plane.output.cols() > tall::PIECE;
        let tall_len = if is_tall { Tall::<W>::scratch_len(group, threads) } else { 0 };
        scratch::with(buffer_len + state_len + tall_len, |scratch| {
            let (buffers, scratch) = scratch.split_at_mut(buffer_len);
            let (state, for_pieces) = scratch.split_at_mut(state_len);
            let buffers = Buffers::<W>::new(buffers, kernels.forward, fold > 1);
            for rows in blocks(0..plane.output.rows(), group) {
                let mut plane = plane.row_block(rows);
                if integers::are_wide(plane.inputs[0].dtype()) {
                    integers::centre(plane.inputs[0], plane.output);
                    plane = Operands::in_place(plane.output);
                } else if via_output {
                    plane.inputs[0].copy_to(plane.output);
                    plane = Operands::in_place(plane.output);
                }
                match self {
                    Self::Across if is_tall => {
                        let tall = Tall { kernel: kernels.across, fold, buffer_len, threads };
                        tall.run(&plane.transposed(), (buffers, state), for_pieces)?;
                    }
                    Self::Across => across::run(
                        &kernels.across,
                        &plane.transposed(),
                        fold,
                        buffers,
                        state,
                        None,
                    ),
                    Self::Short(order) => {
                        buffers.compute(&plane.transposed(), |plane| (kernels.short)(plane, order));
                    }
                    Self::Along => buffers.compute(&plane, kernels.along),
                    Self::Long => (0..plane.output.rows()).try_for_each(|row| {
                        (kernels.long)(&plane.row_block(row..row + 1), threads)
                    })?,
                }
            }
            Ok(())
        })?
    }
}

/// How the rows of a plane pass through the buffers.
struct Staging {
    /// The number of rows that go through together.
    group: usize,
    /// See [`narrow::fold`].
    fold: usize,
    /// Whether a forward formula's input is copied to the output and computed in place there.
    /// Unlike a buffer, the output has room for any number of rows.
    via_output: bool,
    buffer_len: usize,
}

impl Staging {
    fn choose<W: Exponential>(route: Route, plane: &Operands, forward: bool) -> Self {
        let (count, len) = (plane.output.rows(), plane.output.cols());
        let sideways = route.is_sideways();
        let turned = if sideways { plane.transposed() } else { *plane };
        let direct = turned.direct::<W>().is_some();
        let fold = if route == Route::Across { narrow::fold::<W>(turned.output) } else { 1 };
        let transposed = !sideways && plane.inputs.iter().any(|input| input.is_transposed());

        // `room` is how many rows have buffers that fill about half of L2, rounded down to whole
        // cache lines of a transposed input. The buffers are `cramped` if a transposition needs
        // such a line of rows and it does not fit.
        let fitting = Buffers::<W>::CAPACITY / len;
        let room = fitting / if forward { 2 } else { 4 } / LINE_OF_ROWS * LINE_OF_ROWS;
        let cramped = (route == Route::Across || transposed) && room == 0 && fold == 1;
        let via_output = cramped && forward && !direct && turned.output.direct::<W>().is_some();
        let group = count.min(match route {
            Route::Across if fold > 1 => count,
            Route::Across if !direct && room >= 2 * LINE_OF_ROWS => room.min(STRIP),
            // Blocks of a transposed input are tall, and have to stay in L2.
            Route::Across if turned.inputs.iter().any(|it| it.is_transposed()) && !via_output => {
                STRIP / 4
            }
            Route::Across => STRIP,
            // An odd number of cache lines keeps the positions in different sets of the cache.
            Route::Short(_) => ((STAGED / len / LINE_OF_ROWS) | 1) * LINE_OF_ROWS,
            _ if via_output => LINE_OF_ROWS,
            _ if cramped => fitting.clamp(1, LINE_OF_ROWS),
            _ if transposed => room.min(4 * LINE_OF_ROWS),
            _ => (STAGED / len).max(1),
        });
        // The `Long` route has buffers of its own, on each thread.
        let buffered = (!direct || fold > 1) && !via_output && route != Route::Long;
        let buffer_len = if buffered { Buffers::<W>::len(group * len, forward) } else { 0 };
        Self { group, fold, via_output, buffer_len }
    }
}
