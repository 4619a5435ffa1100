//! The routes from a plane of lanes to a kernel. Here each row of a matrix is a lane.
//!
//! An input that lies the wrong way is copied into the output, a few lanes at a time, and the
//! kernel works there in place. Short lanes, and an output that lies the wrong way, use a buffer.

use super::{across, along, short};
use crate::isa::{Isa, Vector};
use crate::tensor::{Layout, Loop, Plan};
use crate::vector::{self, CompensatedSum};
use crate::view::{self, Axis, Element, Matrix, MatrixMut, Read, blocks};

/// The short lanes that are transposed together. A power of two would crowd them into few cache
/// sets.
const SHORT_GROUP: usize = 80;
/// The lanes that one sweep across takes. Their scratch stays in L1.
const STRIP: usize = 1024;
/// The elements that are copied before a kernel takes them. They stay in L2.
pub const PIECE: usize = 128 * along::BLOCK;
/// The lanes that use whole cache lines of a transposed input.
const LINE_OF_LANES: usize = 16;

/// How a plane of lanes is computed.
#[derive(Clone, Copy)]
pub enum Route {
    /// The output's lanes are contiguous.
    Along,
    /// The output's lanes lie side by side.
    Across,
    /// The lanes are short, so they are laid side by side in a buffer.
    Short,
    /// The lanes are made contiguous in a buffer.
    Staged,
}

impl Route {
    /// The route for an output with this `lane` and these `other` axes.
    #[inline]
    pub fn choose(lane: Axis, other: &Layout) -> Self {
        /// Fewer lanes side by side would leave vectors part empty.
        const ENOUGH: usize = 8;
        let neighbours =
            other.axes.iter().any(|axis| axis.extent > 1 && axis.stride.unsigned_abs() == 1);
        // The lane's stride is how many neighbours there can be.
        if neighbours && lane.stride.unsigned_abs() >= ENOUGH {
            Self::Across
        } else if lane.extent <= short::MAX_LEN && other.count() >= ENOUGH {
            Self::Short
        } else if lane.stride == 1 {
            Self::Along
        } else {
            Self::Staged
        }
    }

    /// Takes the loop over lanes that this route runs itself from a plan for the output and the
    /// input.
    #[inline]
    pub fn take_lanes(self, plan: &mut Plan<2>, input_lane: Axis) -> Loop<2> {
        match self {
            Self::Across => plan.take_innermost(0),
            Self::Short => plan.take_long(0, LINE_OF_LANES),
            // Several lanes at once also serve to read a strided input by whole cache lines.
            Self::Along | Self::Staged => plan.take_long(
                usize::from(input_lane.stride != 1),
                along::BLOCK.div_ceil(input_lane.extent),
            ),
        }
    }

    /// The floats of scratch for `lanes` lanes of `len` elements.
    pub fn scratch_len(self, lanes: usize, len: usize) -> usize {
        match self {
            Self::Along => 0,
            Self::Across => lanes.min(STRIP) * across::SCRATCH_PER_LANE,
            Self::Short => lanes.min(SHORT_GROUP) * len,
            Self::Staged => (lanes * len).min(PIECE),
        }
    }

    #[inline(always)]
    pub fn run<I: Isa>(self, isa: I, input: Matrix, output: MatrixMut, scratch: &mut [f32]) {
        let (lanes, len) = (input.rows(), input.cols());
        let group = match self {
            Self::Along if input.has_contiguous_rows() => lanes,
            Self::Along if input.row_stride() == 1 => (PIECE / len).max(LINE_OF_LANES),
            Self::Along | Self::Staged => (PIECE / len).max(1),
            Self::Across => STRIP,
            Self::Short => SHORT_GROUP,
        };
        for rows in blocks(0..lanes, group) {
            let (input, output) = (input.row_block(rows.clone()), output.row_block(rows));
            match self {
                Self::Along => along::softmax(isa, contiguous(isa, input, output), output),
                Self::Across => {
                    let (input, output) = (input.transposed(), output.transposed());
                    across::softmax(isa, contiguous(isa, input, output), output, scratch);
                }
                Self::Short => {
                    let buffer = Matrix::dense(&mut *scratch, len, input.rows());
                    view::copy(isa, input.transposed(), buffer);
                    short::softmax(isa, buffer);
                    view::copy(isa, buffer.read_only(), output.transposed());
                }
                Self::Staged if len <= PIECE => {
                    let buffer = Matrix::dense(&mut *scratch, input.rows(), len);
                    along::softmax(isa, contiguous(isa, input, buffer), buffer);
                    view::copy(isa, buffer.read_only(), output);
                }
                Self::Staged => in_pieces(isa, input, output, scratch),
            }
        }
    }
}

/// `input` if its rows are contiguous, and else a copy of it in `spare`.
#[inline(always)]
fn contiguous<'a, I: Isa>(isa: I, input: Matrix<'a>, spare: MatrixMut<'a>) -> Matrix<'a> {
    if input.has_contiguous_rows() {
        return input;
    }
    view::copy(isa, input, spare);
    spare.read_only()
}

/// One lane that outgrows the buffer: each pass takes it piece by piece. The last computes the
/// exponentials again, as the output may be too narrow to hold them.
#[inline(always)]
pub fn in_pieces<I: Isa, T: Element>(
    isa: I,
    input: Matrix<Read, T>,
    output: MatrixMut<T>,
    scratch: &mut [f32],
) {
    let buffer = Matrix::dense(scratch, 1, PIECE);
    let (mut max, mut sum) = (f32::NEG_INFINITY, CompensatedSum::zero(isa));
    for pass in 0..3 {
        for cols in blocks(0..input.cols(), PIECE) {
            let piece = buffer.col_block(0..cols.len());
            view::copy(isa, input.col_block(cols.clone()), piece);
            let (x, y) = (piece.row(0).read_only(), piece.row(0));
            if pass == 0 {
                max = max.max(along::maximum(isa, x));
                continue;
            }
            let raised = along::exponentiate::<I>(x, max, y, sum, 0);
            if pass == 1 {
                sum = raised;
            } else {
                vector::scale(isa, 1.0 / sum.total.sum(), x, y);
                view::copy(isa, piece.read_only(), output.col_block(cols));
            }
        }
    }
}
