//! The destination of a kernel's sums: scratch memory if more blocks of K follow, and else the
//! epilogue.

use std::ops::Range;

use super::finish::Finish;
use super::{Epilogue, PANEL, PanelRow};
use crate::isa::Isa;

/// The sums of a block of C, for one block of K. Rows and panels are counted from the block's
/// corner.
pub struct Sums<'a> {
    pub epilogue: &'a Epilogue<'a>,
    /// The block's first row and column in C.
    pub corner: [usize; 2],
    pub rows: usize,
    /// The partial sums that are carried between blocks of K, one panel after another. It is empty
    /// if K is one block.
    pub carried: &'a mut [PanelRow],
    /// Whether earlier blocks of K have left sums in `carried`.
    pub resume: bool,
    /// Whether this is the last block of K.
    pub finish: bool,
}

impl<'a> Sums<'a> {
    /// The block that starts `panels` further right.
    #[inline(always)]
    pub fn after(&mut self, panels: usize) -> Sums<'_> {
        Sums {
            corner: [self.corner[0], self.corner[1] + panels * PANEL],
            carried: self.carried.get_mut(panels * self.rows..).unwrap_or_default(),
            ..*self
        }
    }

    /// The sums that earlier blocks of K have left for `panel`, from `row` down. `None` in the
    /// first block.
    #[inline(always)]
    pub fn resumed(&self, panel: usize, row: usize) -> Option<&[PanelRow]> {
        self.resume.then(|| &self.carried[panel * self.rows + row..])
    }

    /// The steps that finish `panels` straight from registers, if that is possible. They count rows
    /// from the top of C, not from the block's corner.
    #[inline(always)]
    pub fn direct(&self, panels: Range<usize>) -> Option<Finish<'a>> {
        let cols = self.corner[1] + panels.start * PANEL..self.corner[1] + panels.end * PANEL;
        let finish = self.epilogue.linear().filter(|it| self.finish && cols.end <= it.c.cols())?;
        Some(finish.block(0..finish.c.rows(), cols))
    }

    /// Finishes or carries the sums of `rows` and `panels`. `sums` holds one panel after another.
    #[inline(always)]
    pub fn put<I: Isa>(
        &mut self,
        isa: I,
        [rows, panels]: [Range<usize>; 2],
        sums: &mut [PanelRow],
    ) {
        if self.finish {
            let [top, left] = self.corner;
            let cols = left + panels.start * PANEL..left + panels.end * PANEL;
            self.epilogue.store(isa, sums, [top + rows.start..top + rows.end, cols]);
        } else {
            for (index, panel) in panels.enumerate() {
                let sums = &sums[index * rows.len()..][..rows.len()];
                self.carried[panel * self.rows..][rows.clone()].copy_from_slice(sums);
            }
        }
    }
}
