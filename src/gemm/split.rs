//! How threads share a product. Each computes whole elements of C, so their number changes no bit.

use std::ops::Range;

use super::PANEL;
use crate::runtime::{Result, num_threads, pool};

/// The multiply-adds that make a task worth waking a thread for: about 100 microseconds.
const TASK_WORK: usize = 5_000_000;

/// Calls `part` with ranges of rows and columns that cover C. The columns start on a panel.
#[inline(always)]
pub fn run(
    [m, n, k]: [usize; 3],
    part: impl Fn(Range<usize>, Range<usize>) -> Result<()> + Sync,
) -> Result<()> {
    if m == 0 || n == 0 {
        return Ok(());
    }
    // A few rows take as long as reading B does, which is about as long as four rows take. The same
    // goes for a few columns and A.
    let work = m.max(4).saturating_mul(n).max(m.saturating_mul(4)).saturating_mul(k);
    let wanted = num_threads().min(work / TASK_WORK);
    if wanted <= 1 {
        return part(0..m, 0..n);
    }
    // Each task reads all of the operand that is not split, so split the larger one, unless it has
    // too few panels to share out evenly.
    let panels = n.div_ceil(PANEL);
    let columns_waste = panels.next_multiple_of(wanted) - panels > panels / 8;
    let by_rows = m > n || (columns_waste && m >= 4 * wanted);
    let units = if by_rows { m } else { panels };
    let tasks = wanted.min(units);
    pool::run(tasks, &|task| {
        let (start, end) = (units * task / tasks, units * (task + 1) / tasks);
        if by_rows { part(start..end, 0..n) } else { part(0..m, start * PANEL..n.min(end * PANEL)) }
    })
}
