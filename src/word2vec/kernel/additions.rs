//! Additions to and from rows that are unlikely to be in the cache.
//!
//! They do little but wait for memory. So each is put off for a while, and its row is prefetched
//! during an earlier one.

use super::input_rows::InputRows;
use super::rows::add_scaled;
use crate::isa::{NarrowIsa, outline};
use crate::view::{MatrixMut, Sharing, SpanMut};

/// How many additions before its use a row is prefetched.
const LEAD: usize = 16;

/// `to += factor * addend`.
#[derive(Clone, Copy)]
struct Addition<'a> {
    to: SpanMut<'a>,
    factor: f32,
    addend: SpanMut<'a>,
}

/// A ring of the additions that are still to be done. They are done in order.
pub struct Additions<'a, S> {
    sharing: S,
    ring: [Option<Addition<'a>>; LEAD],
    pushed: usize,
}

impl<'a, S: Sharing> Additions<'a, S> {
    #[inline(always)]
    pub fn new(sharing: S) -> Self {
        Self { sharing, ring: [None; LEAD], pushed: 0 }
    }

    /// Adds `factor` times some rows of a matrix to `sum`.
    #[inline(always)]
    pub fn add_rows<I: NarrowIsa>(
        &mut self,
        isa: I,
        sum: SpanMut<'a>,
        factor: f32,
        matrix: MatrixMut<'a>,
        rows: &[u32],
    ) {
        outline!(isa, {
            for &row in rows {
                let addend = matrix.row(row as usize);
                self.push(isa, Addition { to: sum, factor, addend }, addend);
            }
        });
    }

    /// Adds a gradient to some input rows, times the lock factor and the `damping` of each. A frozen
    /// row keeps its bits.
    #[inline(always)]
    pub fn add_gradient<I: NarrowIsa>(
        &mut self,
        isa: I,
        gradient: SpanMut<'a>,
        inputs: &InputRows<'a>,
        rows: &[u32],
        damping: impl Fn(u32) -> f32,
    ) {
        for &row in rows {
            let (to, factor) =
                (inputs.rows.row(row as usize), damping(row) * inputs.lock_factor(row));
            if factor != 0.0 {
                self.push(isa, Addition { to, factor, addend: gradient }, to);
            }
        }
    }

    /// Does all that are left.
    #[inline(always)]
    pub fn finish<I: NarrowIsa>(&self, isa: I) {
        outline!(isa, {
            let (newer, older) = self.ring.split_at(self.pushed % LEAD);
            for &Addition { to, factor, addend } in older.iter().chain(newer).flatten() {
                add_scaled(isa, self.sharing, to, factor, addend, []);
            }
        });
    }

    /// Does the oldest addition, and meanwhile prefetches `cold_row`, which the new one will need.
    #[inline(always)]
    fn push<I: NarrowIsa>(&mut self, isa: I, new: Addition<'a>, cold_row: SpanMut) {
        match self.ring[self.pushed % LEAD].replace(new) {
            Some(Addition { to, factor, addend }) => {
                add_scaled(isa, self.sharing, to, factor, addend, [cold_row.address()]);
            }
            None => cold_row.prefetch_all(),
        }
        self.pushed += 1;
    }
}
