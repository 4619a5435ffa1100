//! The loops around the kernels, which cut a product into blocks that stay in the caches.
//!
//! ```text
//!             A                     B                      C
//!      +------+------+       +------+------+        +------+------+
//!      | band |      |       |block |      |        |######|      |
//!      +------+      |   x   +------+      |   =    +------+      |
//!      |      |      |       |      |      |        | slab |      |
//!      +------+------+       +------+------+        +------+------+
//!       depth                 width
//!
//! for each slab of C                   as large as the scratch memory allows
//!   for each block of K                the depth: at most 1,536, or 6,144 if quantised
//!     pack the block of B              unless it is packed already
//!     for each band of A's rows        fills half of L2
//!       for each strip of B's panels   in `tile`
//!         for each tile of the band    the sums stay in registers
//! ```
//!
//! In BLIS's terms the width is NC, the depth is KC and the height of a band is MC. Unlike BLIS,
//! these loops read A in place.
//!
//! The scratch memory holds up to three things: the slab's partial sums if K has several blocks, a
//! packed block of B if B is not packed already, and a band of A if that must be converted to
//! `f32` or quantised.

use std::ops::Range;

use super::finish::Finish;
use super::panels::Panels;
use super::prefetch::NextBlock;
use super::sums::Sums;
use super::{DOT_DEPTH, Epilogue, Input, Operand, PANEL, Packed, dots, float_tile, tile};
use crate::isa::{cpu, with_isa};
use crate::runtime::{Result, scratch};
use crate::view::{Matrix, blocks, even_blocks};

/// The longest block of K. Up to here one long block is faster than several short ones, even though
/// a panel outgrows L1. The blocks decide the order of the additions, so this must not depend on
/// the machine.
const MAX_DEPTH: usize = 1536;
/// The same for quantised weights, which then take about as many bytes.
const MAX_QUANTISED_DEPTH: usize = 4 * MAX_DEPTH;
/// The most partial sums that are carried from one block of K to the next.
const MAX_CARRIED: usize = 64 << 10;

/// Computes the given rows and columns of C. The first column is the start of a panel. The columns
/// before `chained` are summed as chains, and the others as dots.
pub fn multiply(
    a: Input,
    b: Operand,
    epilogue: &Epilogue,
    [rows, cols]: [Range<usize>; 2],
    chained: usize,
) -> Result<()> {
    let (k, plain) = (a.cols(), b.plain());
    let is_quantised = b.input_len() > 0;
    let even = even_blocks(0..k, if is_quantised { MAX_QUANTISED_DEPTH } else { MAX_DEPTH });
    // A block of K must not end within one of the weight format's blocks.
    let mask = b.block_depth() - 1;
    let aligned = move |index: usize| k.min((index + mask) & !mask);
    let carries = even.len() > 1;
    let depth = if carries { aligned(k.div_ceil(even.len())) } else { k };
    let depths = even.map(move |depth| aligned(depth.start)..aligned(depth.end));

    let quantised_len =
        if is_quantised { depth.div_ceil(b.block_depth()) * b.input_len() } else { 0 };
    let band_rows = match rows.len() {
        few @ ..=tile::MAX_ROWS => few,
        many => band_rows(if is_quantised { quantised_len } else { depth }).min(many),
    };
    let slab_cols = match plain {
        Some(_) => packed_cols(rows.len(), depth, carries),
        None if carries => MAX_CARRIED / band_rows / PANEL * PANEL,
        None => cols.len(),
    };
    let width = slab_cols.min(cols.len()).next_multiple_of(PANEL);
    let most_rows = if carries { MAX_CARRIED / width / band_rows * band_rows } else { usize::MAX };
    let slab_rows = rows.len().min(most_rows);

    let carried_width = if carries { width } else { 0 };
    let b_len = if plain.is_some() { padded(depth) * width } else { 0 };
    let a_len = if a.in_place().is_some() { 0 } else { band_rows * depth };
    let len = slab_rows * carried_width + b_len + a_len + band_rows * quantised_len;
    scratch::with(len, |scratch| {
        let (carried, scratch) = scratch.split_at_mut(slab_rows * carried_width);
        let (b_buffer, scratch) = scratch.split_at_mut(b_len);
        let (a_buffer, quantised) = scratch.split_at_mut(a_len);
        for rows in even_blocks(rows, slab_rows) {
            let mut blocks_of_b = blocks(cols.clone(), slab_cols)
                .flat_map(|cols| depths.clone().map(move |depth| (depth, cols.clone())))
                .peekable();
            while let Some((depth, cols)) = blocks_of_b.next() {
                let block = Block::of(b, depth.clone(), cols.clone(), chained, b_buffer);
                let next = plain.zip(blocks_of_b.peek().cloned());
                let next = next.map(|(b, (depth, cols))| b.block(depth, cols).as_next_block());
                for band in even_blocks(rows.clone(), band_rows) {
                    let mut sums = Sums {
                        epilogue,
                        corner: [band.start, cols.start],
                        rows: band.len(),
                        carried: carried[(band.start - rows.start) * carried_width..]
                            .as_chunks_mut()
                            .0,
                        resume: depth.start > 0,
                        finish: depth.end == k,
                    };
                    // Only the last band prefetches the next block of B, just before it is needed.
                    let next = next.filter(|_| band.end == rows.end);
                    let a = a.block(band, depth.clone()).staged(a_buffer);
                    block.multiply(a, next, quantised, &mut sums);
                }
            }
        }
    })
}

/// The height of a band: the rows of A that fill half of L2, rounded up to whole tiles.
fn band_rows(depth: usize) -> usize {
    /// Taller bands gain nothing when the rows are short, and each row keeps a cache line of C in
    /// use.
    const MOST: usize = 32 * tile::MAX_ROWS;
    rows_in(cpu::cache_bytes(2) / 2, depth).clamp(1, MOST).next_multiple_of(tile::MAX_ROWS)
}

/// How many columns of an unpacked B to pack at a time, when A has that many `rows`. `carries` says
/// whether K has several blocks.
fn packed_cols(rows: usize, depth: usize, carries: bool) -> usize {
    let l2 = cpu::cache_bytes(2);
    let (bytes, most) = match (rows <= rows_in(4 * l2, depth), carries) {
        // A is small. The block shares L2 with a band of A, and with the next block as it arrives.
        (true, _) => (l2 / 4, 16 * PANEL),
        // A is large, and all of it is read for each block. That costs more than a wide block in L3
        // does.
        (false, false) => (4 * l2, 32 * PANEL),
        // The scratch for partial sums is limited. A wider block would leave room for too few rows
        // to repay the packing.
        (false, true) => (4 * l2, 8 * PANEL),
    };
    1 << rows_in(bytes, depth).clamp(2 * PANEL, most).ilog2()
}

/// How many rows of `len` floats fit in `bytes`.
fn rows_in(bytes: usize, len: usize) -> usize {
    bytes / (size_of::<f32>() * len.max(1))
}

/// The distance from one packed panel to the next, in panel rows. Panels are written at the same
/// time, and an odd distance keeps them in different cache sets.
fn padded(depth: usize) -> usize {
    depth | 1
}

/// A block of B as the kernels read it.
struct Block<'a> {
    /// The columns that are summed as chains.
    chains: Option<Chains<'a>>,
    /// The leftover columns, transposed: each is a contiguous row.
    dots: Option<Matrix<'a>>,
    /// The number of panels that `chains` takes.
    panels: usize,
}

enum Chains<'a> {
    /// These rows and columns of packed weights, in any format.
    Packed(&'a Packed, [Range<usize>; 2]),
    /// Panels that were packed into scratch memory for this call.
    Scratch(Panels<'a, f32>),
}

impl<'a> Block<'a> {
    /// The rows `depth` and columns `cols` of `b`, which are packed into `buffer` if need be.
    fn of(
        b: Operand<'a>,
        depth: Range<usize>,
        cols: Range<usize>,
        chained: usize,
        buffer: &'a mut [f32],
    ) -> Self {
        let border = chained.clamp(cols.start, cols.end);
        let panels = (border - cols.start).div_ceil(PANEL);
        let [in_panels, leftover] = [cols.start..border, border..cols.end]
            .map(|cols| Some(cols).filter(|cols| !cols.is_empty()));
        match b {
            Operand::Packed(b) => Self {
                chains: in_panels.map(|cols| Chains::Packed(b, [depth.clone(), cols])),
                dots: leftover.map(|cols| b.leftover(depth, cols)),
                panels,
            },
            Operand::Plain(b) => {
                let stride = padded(depth.len());
                let (buffer, rest) = buffer.split_at_mut(stride * panels * PANEL);
                let packed =
                    in_panels.map(|cols| b.block(depth.clone(), cols).pack(buffer, stride));
                Self {
                    chains: packed.map(Chains::Scratch),
                    dots: leftover.map(|cols| b.block(depth, cols).transposed().staged(rest)),
                    panels,
                }
            }
        }
    }

    /// Multiplies a band of A by the block, and prefetches `next` meanwhile.
    fn multiply(&self, a: Matrix, next: Option<NextBlock>, scratch: &mut [f32], sums: &mut Sums) {
        match &self.chains {
            Some(Chains::Packed(b, block)) => b.multiply(&a, block, scratch, sums),
            Some(Chains::Scratch(b)) => float_tile::multiply(a, *b, next, sums),
            None => {}
        }
        if let Some(b) = self.dots {
            add_leftover(a, b, &mut sums.after(self.panels));
        }
    }
}

/// Multiplies a band of A by the leftover columns, which are the rows of `b`.
fn add_leftover(a: Matrix, b: Matrix, sums: &mut Sums) {
    const HEIGHT: usize = 24;
    let [top, left] = sums.corner;
    if let Some(finish) = sums.epilogue.linear().filter(|_| sums.finish && !sums.resume) {
        let finish = finish.block(top..top + a.rows(), left..left + b.rows());
        return dots::Product { a, b, depth: DOT_DEPTH, finish }.run();
    }
    for rows in blocks(0..a.rows(), HEIGHT) {
        let panel = &mut [[0.0; PANEL]; HEIGHT][..rows.len()];
        if let Some(resumed) = sums.resumed(0, rows.start) {
            panel.copy_from_slice(&resumed[..rows.len()]);
        }
        let c = Matrix::dense(panel.as_flattened_mut(), rows.len(), PANEL).col_block(0..b.rows());
        let finish = Finish::onto(c, sums.resume);
        dots::Product { a: a.row_block(rows.clone()), b, depth: DOT_DEPTH, finish }.run();
        with_isa!(|isa| sums.put(isa, [rows, 0..1], panel));
    }
}
