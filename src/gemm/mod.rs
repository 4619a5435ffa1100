//! The matrix product C = epilogue(A B), for A of M by K and B of K by N.
//!
//! An element of C is summed in one of two orders, and the form of B alone decides which:
//!
//! - *Panels* ([`blocked`]): one chain of multiply-adds over k. A block of K resumes the running
//!   sum, so tile shapes, cache sizes and threads change no bit.
//! - *Dots* ([`dots`]): a dot product over sixteen lanes. It needs no packing, and wastes no lanes
//!   on a narrow B.

mod blocked;
mod dots;
mod epilogue;
mod pack;
mod tile;

pub use epilogue::{Epilogue, Scale};
pub use pack::Packed;

use crate::isa::dispatch;
use crate::runtime::{Result, num_threads, pool};
use crate::view::{Matrix, MatrixMut};

/// The columns in a panel of B, on every back end.
pub const PANEL: usize = 16;

/// One row of a panel, or the sums for one row of C under a panel.
pub type PanelRow = [f32; PANEL];

/// The multiply-adds that make a task worth waking a thread for: about 100 microseconds.
const TASK_WORK: usize = 5_000_000;

/// B, in the form that fixes the order of additions.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    /// Packed into panels beforehand.
    Panels(pack::Panels<'a>),
    /// Any K by N matrix, which is packed into panels block by block.
    Unpacked(Matrix<'a>),
    /// The transpose of B with contiguous rows, each of which meets a row of A in a dot product.
    Dots(Matrix<'a>),
}

impl<'a> Operand<'a> {
    /// The faster form of a `b` that is used once, with `rows` rows of A.
    pub fn used_once(b: Matrix<'a>, rows: usize) -> Self {
        /// Up to here, packing B costs more than the dot products lose.
        const FEW_ROWS: usize = 8;
        let suits_dots = rows <= FEW_ROWS || pack::is_narrow(b.rows(), b.cols());
        if suits_dots && b.transposed().has_contiguous_rows() {
            Self::Dots(b.transposed())
        } else {
            Self::Unpacked(b)
        }
    }
}

/// A product, or the part of one that a task computes.
#[derive(Clone, Copy)]
struct Product<'a, E> {
    a: Matrix<'a>,
    b: Operand<'a>,
    c: MatrixMut<'a>,
    epilogue: &'a E,
}

/// Computes C. The rows of `a` and `c` are contiguous, and `c` overlaps neither input.
pub fn multiply(a: Matrix, b: Operand, c: MatrixMut, epilogue: &impl Epilogue) -> Result<()> {
    assert_eq!(a.rows(), c.rows());
    let (m, n, k) = (c.rows(), c.cols(), a.cols());
    if m == 0 || n == 0 {
        return Ok(());
    }
    // A few rows take as long as reading B does, which is about as long as four rows take.
    let work = m.max(4).saturating_mul(n).saturating_mul(k);
    // Each task reads all of the operand that is not split, so split the larger one.
    let (by_rows, units) = if m > n { (true, m) } else { (false, n.div_ceil(PANEL)) };
    let tasks = num_threads().min(work / TASK_WORK).clamp(1, units);
    pool::run(tasks, &|task| {
        let (start, end) = (units * task / tasks, units * (task + 1) / tasks);
        let (rows, cols) =
            if by_rows { (start..end, 0..n) } else { (0..m, start * PANEL..n.min(end * PANEL)) };
        let product = Product { a: a.row_block(rows.clone()), b, c: c.row_block(rows), epilogue };
        match b {
            Operand::Dots(b) => {
                dispatch!(|isa| dots::multiply(isa, product, b, cols));
                Ok(())
            }
            _ => blocked::multiply(product, cols),
        }
    })
}
