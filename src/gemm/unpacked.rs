//! The loops around the kernels that take B as an ordinary matrix: [`direct`] and [`dots`].
//!
//! A product that the kernel can take as it is goes straight there. Any other is cut into blocks,
//! and what does not suit the kernel passes through scratch memory: a factor of another type or
//! layout on its way in, and the sums on their way to an activation.

use std::iter::{repeat, zip};
use std::ops::Range;

use super::finish::Finish;
use super::{
    CHAIN, Epilogue, Input, Order, PANEL, direct, dots, dots_across, matvec, short_columns, sweeps,
    tile,
};
use crate::runtime::{Result, scratch};
use crate::view::{self, Matrix, blocks, even_blocks};

/// The floats of a block of B. It stays in L2, and is read again for every few rows of A.
pub const BLOCK: usize = 32 << 10;
/// The sums that are held at a time. They stay in L1.
const SUMS: usize = 4096;
/// The floats of a band of A that is copied.
const STAGED: usize = 8192;
/// The most columns for which a column-major A is not transposed.
const FEW_COLUMNS: usize = 31;

/// Computes the given rows and columns of C. K is at least 1.
#[inline(never)]
pub fn multiply(
    a: Input,
    b: Input,
    order: Order,
    epilogue: &Epilogue,
    [rows, cols]: [Range<usize>; 2],
) -> Result<()> {
    let (m, n, k, corner) = (rows.len(), cols.len(), a.cols(), [rows.start, cols.start]);
    let (a, b) = (a.block(rows.clone(), 0..k), b.block(0..k, cols.clone()));
    if try_as_it_is(a, b, order, epilogue.linear().map(|it| it.block(rows, cols))) {
        return Ok(());
    }
    if let (None, Some(columns), Input::F32(b)) = (a.in_place(), a.transposed().in_place(), b)
        && n <= FEW_COLUMNS
        && match order {
            Order::Dots(_) => dots_across::suits(m, n, k),
            // Transposing A must take longer than transposing C does.
            _ => m >= PANEL && k <= CHAIN && n <= 8.max(k / 2),
        }
    {
        by_columns(columns, b, order, epilogue, corner)
    } else {
        in_blocks(a, b, order, epilogue, corner)
    }
}

/// Computes the product and returns true, if its kernel can take it in one piece.
#[inline(always)]
pub fn try_as_it_is(a: Input, b: Input, order: Order, finish: Option<Finish>) -> bool {
    let (Some(rows), Input::F32(b), Some(finish)) = (a.in_place(), b, finish) else { return false };
    let (k, n) = (b.rows(), b.cols());
    match order {
        Order::Dots(depth) => {
            let product = dots::Product { a: rows, b: b.transposed(), depth, finish };
            match b.transposed().has_contiguous_rows() {
                true => product.run(),
                false => return k * n <= BLOCK && with_copied_columns(&product).is_ok(),
            }
        }
        Order::Chains if k <= CHAIN && b.has_contiguous_rows() => {
            // Rows of A that take several tiles read B several times, so a large one is cut up.
            if k * n > BLOCK && (rows.rows() > sweeps::MAX_ROWS || sweeps::pay(rows.rows(), b)) {
                return false;
            }
            in_one_chain(rows, b, finish);
        }
        Order::Chains if rows.rows() == 1 && short_columns::suits(b) => {
            short_columns::multiply(&{ rows }, &{ b }, &{ finish });
        }
        Order::Chains if k <= CHAIN && k * n <= BLOCK / 4 => {
            return with_copied_rows(&{ rows }, &{ b }, &{ finish }).is_ok();
        }
        Order::OneRow { is_narrow: true } => {
            in_one_row(&{ rows }, &{ b }, &{ finish });
        }
        _ => return false,
    }
    true
}

/// Runs a product of dots whose B does not have contiguous columns.
#[inline(never)]
fn with_copied_columns(product: &dots::Product) -> Result<()> {
    let (n, k) = (product.b.rows(), product.b.cols());
    let stride = k.next_multiple_of(PANEL);
    scratch::with(n * stride, |scratch| {
        let columns = Matrix::dense(scratch, n, stride).col_block(0..k);
        view::copy_columns(product.b.transposed(), columns);
        dots::Product { b: columns.read_only(), ..*product }.run();
    })
}

/// [`in_one_chain`] for a B that does not have contiguous rows.
#[inline(never)]
fn with_copied_rows(a: &Matrix, b: &Matrix, finish: &Finish) -> Result<()> {
    let (k, n) = (b.rows(), b.cols());
    let stride = n.next_multiple_of(PANEL);
    scratch::with(k * stride, |scratch| {
        let rows = Matrix::dense(scratch, k, stride).col_block(0..n);
        view::copy_columns(b.transposed(), rows);
        in_one_chain_outlined(a, &rows.read_only(), finish);
    })
}

/// One row of A times a narrow B.
#[inline(never)]
fn in_one_row(a: &Matrix, b: &Matrix, finish: &Finish) {
    let [mut totals, mut later] = [[0.0; matvec::NARROW]; 2];
    for depth in blocks(0..b.rows(), CHAIN) {
        let sums = if depth.start == 0 { &mut totals } else { &mut later };
        matvec::scaled_rows(
            b.row_block(depth.clone()),
            a.row(0).slice(depth.clone()),
            (&mut sums[..b.cols()]).into(),
            true,
        );
        if depth.start > 0 {
            zip(&mut totals, later).for_each(|(total, sum)| *total += sum);
        }
    }
    finish.apply(Matrix::dense(&totals[..], 1, b.cols()));
}

/// `b` has contiguous rows. A single column of C fills the registers only as a row, in the transposed
/// product.
#[inline(always)]
fn in_one_chain(a: Matrix, b: Matrix, finish: Finish) {
    let mut product = direct::Product::new(a, b, finish);
    if b.cols() == 1 && a.rows() > 1 {
        let (a, b, finish) = (b.transposed(), a.transposed(), finish.column_as_row());
        if b.has_contiguous_rows() && finish.has_contiguous_rows() {
            product = direct::Product::new(a, b, finish);
        } else if short_columns::suits(b) {
            return short_columns::multiply(&{ a }, &{ b }, &{ finish });
        }
    }
    product.run();
}

#[inline(never)]
fn in_one_chain_outlined(a: &Matrix, b: &Matrix, finish: &Finish) {
    in_one_chain(*a, *b, *finish);
}

/// Computes the block of C whose first row and column are `top` and `left`.
#[inline(never)]
fn in_blocks(
    a: Input,
    b: Input,
    order: Order,
    epilogue: &Epilogue,
    [top, left]: [usize; 2],
) -> Result<()> {
    let (m, n, k) = (a.rows(), b.cols(), a.cols());
    let (is_dots, run) =
        if let Order::Dots(run) = order { (true, run.into()) } else { (false, CHAIN) };
    // Each kernel takes B with contiguous rows, but that of dots takes it transposed.
    let oriented = |b| if is_dots { Input::transposed(b) } else { b };
    let [stages_a, stages_b] = [a, oriented(b)].map(|factor| factor.in_place().is_none());
    let is_swept = match order {
        Order::Chains => b.in_place().is_some_and(|b| sweeps::pay(m, b)),
        Order::Dots(_) => false,
        Order::OneRow { .. } => true,
    };
    // K is cut where the order adds finished sums, so the cuts change no bit.
    // The kernel of dots makes those cuts itself.
    let depth = if is_dots && !stages_a && (!stages_b || k * n <= BLOCK) { k } else { k.min(run) };
    let linear = epilogue.linear().filter(|_| depth == k);
    let is_held = linear.is_none() || is_swept;

    let fitting = match is_held {
        _ if is_swept => SUMS / m,
        true => (BLOCK / depth).min(SUMS / m.min(tile::MAX_ROWS)),
        false => BLOCK / depth,
    };
    let width = n.min((fitting / (4 * PANEL)).max(1) * 4 * PANEL);
    let in_tiles = |rows: usize| (rows / (2 * tile::MAX_ROWS) * 2).max(1) * tile::MAX_ROWS;
    let height = m
        .min(if !is_held || m * width <= SUMS { m } else { in_tiles(SUMS / width) })
        .min(if stages_a { (STAGED / depth).next_multiple_of(PANEL) } else { m });

    let sums_len = if is_held { height * width.next_multiple_of(PANEL) } else { 0 };
    let b_len = if stages_b { (depth * width).next_multiple_of(PANEL) } else { 0 };
    scratch::with(2 * sums_len + b_len + if stages_a { height * depth } else { 0 }, |scratch| {
        let (sums, scratch) = scratch.split_at_mut(sums_len);
        let (partial, scratch) = scratch.split_at_mut(sums_len);
        let (b_buffer, a_buffer) = scratch.split_at_mut(b_len);
        for (cols, rows) in
            blocks(0..n, width).flat_map(|cols| repeat(cols).zip(blocks(0..m, height)))
        {
            let place = [top + rows.start..top + rows.end, left + cols.start..left + cols.end];
            for depth in blocks(0..k, depth) {
                let block = oriented(b.block(depth.clone(), cols.clone()));
                // If K is one block, the buffer still has it from the rows above.
                let b = match stages_b && rows.start > 0 && depth.len() == k {
                    true => Matrix::dense(&*b_buffer, block.rows(), block.cols()),
                    false => block.staged(b_buffer),
                };
                let a = a.block(rows.clone(), depth.clone()).staged(a_buffer);
                let finish = match linear {
                    Some(finish) => finish.block(place[0].clone(), place[1].clone()),
                    None => Finish::onto(
                        Matrix::dense(&mut *sums, rows.len(), cols.len()),
                        depth.start > 0,
                    ),
                };
                if let Order::Dots(depth) = order {
                    dots::Product { a, b, depth, finish }.run();
                } else if let Order::OneRow { is_narrow } = order {
                    let sums = Matrix::dense(&mut *partial, 1, cols.len());
                    matvec::scaled_rows(b, a.row(0), sums.row(0), is_narrow);
                    finish.apply(sums.read_only());
                } else if is_swept {
                    sweeps::chain(a, b, finish, partial);
                } else {
                    in_one_chain_outlined(&a, &b, &finish);
                }
            }
            if linear.is_none() {
                epilogue.store_rows(sums, place);
            }
        }
    })
}

/// The same for a column-major A, whose `columns` are given as rows. It computes the transposed
/// product, in which each SIMD lane has a row of C, and the additions keep their order.
#[inline(never)]
fn by_columns(
    columns: Matrix,
    b: Matrix,
    order: Order,
    epilogue: &Epilogue,
    [top, left]: [usize; 2],
) -> Result<()> {
    let (m, n) = (columns.cols(), b.cols());
    let height = m.min(SUMS / 2 / n / (4 * PANEL) * 4 * PANEL);
    let len = n * height.next_multiple_of(PANEL);
    scratch::with(len + if order == Order::Chains { len } else { PANEL * len }, |scratch| {
        let ((sums, spare), b) = (scratch.split_at_mut(len), b.transposed());
        for rows in even_blocks(0..m, height) {
            let columns = columns.col_block(rows.clone());
            let (rows, cols) = (top + rows.start..top + rows.end, left..left + n);
            let totals = Matrix::dense(&mut *sums, n, rows.len());
            match order {
                Order::Chains | Order::OneRow { .. } => {
                    sweeps::chain(b, columns, Finish::plain(totals), spare)
                }
                Order::Dots(depth) => dots_across::multiply(b, columns, depth, totals, spare),
            }
            if let Some(finish) = epilogue.linear().filter(|it| it.addend.rows() == 0)
                && (n > 1 || !finish.has_contiguous_columns())
            {
                finish.block(rows, cols).apply_to_columns(totals);
                continue;
            }
            if n > 1 {
                let by_rows = Matrix::dense(&mut *spare, rows.len(), n);
                view::copy(totals.read_only().transposed(), by_rows);
            }
            epilogue.store_rows(if n > 1 { spare } else { sums }, [rows, cols]);
        }
    })
}
