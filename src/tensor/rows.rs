//! Runs a kernel that takes contiguous rows of `f32` on tensors of any strides, in f32, f16 or bf16.

use std::array::from_fn;
use std::iter::zip;

use super::{Layout, Operand, Plan, Spare};
use crate::isa::LINE;
use crate::runtime::{Result, pool, scratch};
use crate::view::{AnyMatrix, Axis, Dtype, Matrix, MatrixMut, Shared, Write};

/// The most inputs of a kernel.
const INPUTS: usize = 3;
/// The elements of a tensor that a kernel gets at a time, so that their copies stay in L1.
const PIECE: usize = 2048;
/// The elements that repay the start of a piece.
const LEAST_PIECE: usize = 256;
/// The most that it gets for the sake of a transposed tensor, unless one row is longer.
const MAX_PIECE: usize = 32 * PIECE;
/// The elements that are worth waking a thread for, and those for one that is awake. A thread that
/// is awake still has to fetch them from the caller's cache.
const THREAD_WORK: usize = 100_000;
const AWAKE_WORK: usize = 30_000;

/// It computes each row of the output from that row of each input, which may be the very same row.
type Kernel<'a> = &'a (dyn Fn(&[Matrix], MatrixMut) + Sync);

/// How much of a row a kernel needs at once.
#[derive(Clone, Copy)]
pub enum Needs<'a> {
    WholeRows,
    /// The same, but if the first input is column-major, this kernel does the work instead. It takes
    /// the transposed matrices.
    WholeRowsOrColumns(Kernel<'a>),
    /// Any columns will do, as each element is on its own.
    Elements,
}

/// Applies `kernel` along the last axis. The inputs' other axes broadcast to those of `out`.
///
/// Each input comes with the length of its rows, to which a last axis of 1 is repeated.
pub fn for_rows(
    inputs: &[(Operand, usize)],
    out: Operand<Write>,
    needs: Needs,
    kernel: Kernel,
) -> Result<()> {
    for operand in inputs.iter().map(|input| input.0).chain([out.read_only()]) {
        operand.require_type(Dtype::COMPUTED_IN_F32, None)?;
    }
    let out_width = out.row_len();
    let [in_out, layouts @ ..] = &mut <[Layout; 1 + INPUTS]>::default();
    let (out, spares) = (out.tensor(in_out)?, &mut <[Spare; INPUTS]>::default());
    let (mut tensors, mut widths) = ([out.read_only(); 1 + INPUTS], [out_width; 1 + INPUTS]);
    for (index, (&(input, width), (layout, spare))) in zip(inputs, zip(layouts, spares)).enumerate()
    {
        let tensor = input.tensor(layout)?;
        (tensors[1 + index], widths[1 + index]) = (tensor.apart_from(&[out], spare)?, width);
    }
    if out.layout.count() == 0 {
        return Ok(());
    }
    // The plan gets every axis if the kernel takes any elements, and else all but the last.
    let takes_any = matches!(needs, Needs::Elements);
    let planned = out.layout.axes.len() - usize::from(!takes_any);
    let outer = &mut <[Layout; 1 + INPUTS]>::default();
    for (outer, tensor) in zip(&mut *outer, tensors) {
        broadcast_first_axes(tensor.layout, out.layout, planned, outer);
    }
    let mut plan = Plan::new(outer.each_ref());
    let cols: [Axis; 1 + INPUTS] = if takes_any {
        let along = plan.take_long(0, LINE);
        from_fn(|index| along.axis(index))
    } else {
        from_fn(|index| match tensors[index].layout.axes.last() {
            Some(&own) if own.extent != 1 => own,
            _ => Axis { extent: widths[index], stride: 0 },
        })
    };
    // Where a tensor's rows are strided, its columns may be contiguous. Copying it as a transpose
    // then uses all of each cache line.
    let strided =
        (1..=inputs.len()).chain([0]).find(|&index| cols[index].stride.unsigned_abs() > 1);
    let fewest = match strided {
        Some(_) if takes_any => 2,
        Some(_) => LINE,
        None => 8,
    };
    let rows = plan.take_long(strided.unwrap_or(0), (LEAST_PIECE / cols[0].extent).max(fewest));
    let is_column_major = (1..cols[1].stride.abs()).contains(&rows.strides[1].abs());
    let (kernel, sideways) = match needs {
        Needs::WholeRowsOrColumns(other) if is_column_major && rows.extent >= LINE => (other, true),
        _ => (kernel, false),
    };
    let least_rows = rows.extent.min(match strided {
        _ if sideways => 8 * LINE,
        Some(_) => LINE,
        None => 1,
    });

    let widths = cols.map(|axis| axis.extent);
    let width = if takes_any { widths[0].min(PIECE / least_rows) } else { widths[0] };
    let height = (PIECE / width).max(least_rows.min(MAX_PIECE / width)).clamp(1, rows.extent);
    let across = widths[0].div_ceil(width);
    let pieces = rows.extent.div_ceil(height) * across;
    let is_direct = |index: usize| {
        let along = if sideways { rows.axis(index) } else { cols[index] };
        tensors[index].dtype == Dtype::F32 && along.is_contiguous()
    };
    let copies = (0..=inputs.len()).filter(|&index| !is_direct(index)).count();

    let work = out.layout.count();
    let threads = pool::threads_for(work, THREAD_WORK).or_if_awake(work, AWAKE_WORK);
    #[allow(unsafe_code)]
    // SAFETY: the pieces write different elements of the output, which overlaps an input only where
    // both are the same view.
    let shared = unsafe { Shared::new((&tensors[..=inputs.len()], out)) };
    pool::share(threads, plan.steps() * pieces, AWAKE_WORK / (height * width), &|range| {
        let (tensors, out) = shared.get();
        scratch::with(copies * height * width, |scratch| {
            plan.for_each_part(pieces, range, &mut |origins, pieces| {
                for piece in pieces {
                    let (top, left) = (piece / across * height, piece % across * width);
                    let cut = |index: usize| {
                        [top..rows.extent.min(top + height), left..widths[index].min(left + width)]
                    };
                    let input = |index: usize| {
                        let ([down, along], tensor) = (cut(index), tensors[index]);
                        tensor
                            .plane(origins[index], rows.axis(index), cols[index])
                            .block(down, along)
                    };
                    let [down, along] = cut(0);
                    let out = out.plane(origins[0], rows.axis(0), cols[0]).block(down, along);
                    let inputs = &mut (1..tensors.len())
                        .map(input)
                        .map(|it| if sideways { it.transposed() } else { it });
                    staged(inputs, if sideways { out.transposed() } else { out }, scratch, kernel);
                }
            });
        })
    })
}

/// Fills `outer` with the first `count` axes of `own`, once that is broadcast to `target`.
fn broadcast_first_axes(own: &Layout, target: &Layout, count: usize, outer: &mut Layout) {
    let missing = target.axes.len() - own.axes.len();
    outer.origin = own.origin;
    for (index, extent) in target.extents().take(count).enumerate() {
        let own = index.checked_sub(missing).map(|index| own.axes[index]);
        outer
            .axes
            .push(own.filter(|own| own.extent == extent).unwrap_or(Axis { extent, stride: 0 }));
    }
}

/// Calls the kernel, with a copy in `scratch` of each matrix that it cannot take as it is.
fn staged<'a>(
    inputs: &mut dyn Iterator<Item = AnyMatrix<'a>>,
    out: AnyMatrix<Write>,
    mut scratch: &mut [f32],
    kernel: Kernel,
) {
    let mut buffer = |rows: usize, cols: usize| {
        Matrix::dense(scratch.split_off_mut(..rows * cols).expect("there is room"), rows, cols)
    };
    let inputs = arrayvec::ArrayVec::<Matrix, INPUTS>::from_iter(inputs.map(|input| {
        input.direct().unwrap_or_else(|| {
            let copy = buffer(input.rows(), input.cols());
            input.copy_to(copy.into());
            copy.read_only()
        })
    }));
    if let Some(out) = out.direct() {
        return kernel(&inputs, out);
    }
    let copy = buffer(out.rows(), out.cols());
    kernel(&inputs, copy);
    AnyMatrix::from(copy.read_only()).copy_to(out);
}
