//! Where a kernel's sums come from and go to, for one block of K.

use super::{Epilogue, PANEL, PanelRow};
use crate::isa::{Isa, outline};

/// The sums of a block of C. Rows and panels count from its corner.
pub struct Sums<'a> {
    pub epilogue: &'a Epilogue<'a>,
    /// The block's first row and column in C.
    pub corner: [usize; 2],
    pub rows: usize,
    /// The running sums between blocks of K, panel after panel. Empty if K is one block.
    pub carried: &'a mut [PanelRow],
    /// Whether earlier blocks of K have left their sums.
    pub resume: bool,
    /// Whether this is the last block of K.
    pub finish: bool,
}

impl Sums<'_> {
    /// The block that starts `panels` further right.
    #[inline(always)]
    pub fn after(&mut self, panels: usize) -> Sums<'_> {
        Sums {
            corner: [self.corner[0], self.corner[1] + panels * PANEL],
            carried: self.carried.get_mut(panels * self.rows..).unwrap_or_default(),
            ..*self
        }
    }

    /// The running sums under `panel`, from `row` down, unless they start from zero.
    #[inline(always)]
    pub fn resumed(&self, panel: usize, row: usize) -> Option<&[PanelRow]> {
        self.resume.then(|| &self.carried[panel * self.rows + row..])
    }

    /// Takes the sums under `panel`, from `row` down.
    #[inline(always)]
    pub fn put<I: Isa>(&mut self, isa: I, panel: usize, row: usize, sums: &mut [PanelRow]) {
        outline!(isa, {
            if self.finish {
                let [top, left] = self.corner;
                self.epilogue.store(isa, sums, top + row, left + panel * PANEL);
            } else {
                self.carried[panel * self.rows + row..][..sums.len()].copy_from_slice(sums);
            }
        });
    }
}
