//! What happens to finished sums on their way into C.

use super::{PANEL, PanelRow};
use crate::isa::{Isa, Vector};
use crate::view::{Chunk, MatrixMut, Span};

/// The last step of a product.
pub trait Epilogue: Copy + Sync {
    /// Writes the block `c`, whose first column is `column` of the whole, from one row of `sums`
    /// for each of its rows. The block is at most a panel wide, and `column` starts a panel.
    fn store<I: Isa>(&self, isa: I, sums: &[PanelRow], c: MatrixMut, column: usize);
}

/// C = `alpha` A B + `beta` C. With a `beta` of zero, C is not read.
#[derive(Clone, Copy)]
pub struct Scale {
    pub alpha: f32,
    pub beta: f32,
}

impl Epilogue for Scale {
    #[inline(always)]
    fn store<I: Isa>(&self, isa: I, sums: &[PanelRow], c: MatrixMut, _: usize) {
        let (alpha, beta) = (I::F32x16::splat(isa, self.alpha), I::F32x16::splat(isa, self.beta));
        let columns = Chunk::at(0, c.cols());
        for (row, sums) in sums.iter().enumerate() {
            let mut value = alpha * Span::from(&sums[..]).load(isa, Chunk::at(0, PANEL));
            if self.beta != 0.0 {
                value = beta.mul_add(c.row(row).load(isa, columns), value);
            }
            c.row(row).store(columns, value);
        }
    }
}
