//! How threads share a product. Each computes whole elements of C, so their number changes no bit.

use std::ops::Range;

use super::{PANEL, tile};
use crate::runtime::{Result, pool};

/// The multiply-adds that are worth waking a thread for: about 100 microseconds.
const THREAD_WORK: usize = 5_000_000;
/// The fewest multiply-adds that a thread takes at once.
const PART_WORK: usize = 1_000_000;
/// Reading an operand takes about as long as multiplying it by this many rows or columns.
const READING: usize = 4;

/// Calls `part` with ranges of rows and columns that cover C. The columns start on a panel. `packs`
/// says whether each part packs its columns of B.
#[inline(always)]
pub fn run(
    sizes @ [m, n, k]: [usize; 3],
    packs: bool,
    part: impl Fn(Range<usize>, Range<usize>) -> Result<()> + Sync,
) -> Result<()> {
    if m == 0 || n == 0 {
        return Ok(());
    }
    let work = (m * n).max(m.max(n).saturating_mul(READING)).saturating_mul(k);
    match pool::threads_for(work, THREAD_WORK) {
        1 => part(0..m, 0..n),
        threads => share(threads, sizes, work, packs, &part),
    }
}

/// Cuts C into ranges of rows or of columns, which the threads take in turn.
fn share(
    threads: usize,
    [m, n, _]: [usize; 3],
    work: usize,
    packs: bool,
    part: &(dyn Fn(Range<usize>, Range<usize>) -> Result<()> + Sync),
) -> Result<()> {
    // Each part reads all of the operand that is not split, so split the larger one, unless it has
    // too few panels to share out evenly.
    let (tiles, panels) = (m.div_ceil(tile::MAX_ROWS), n.div_ceil(PANEL));
    let by_rows = m > n || (panels < 4 * threads && tiles > panels);
    let least = |units: usize| units.div_ceil(work.div_ceil(PART_WORK).max(1));
    if by_rows {
        // Each part packs all of B again, which only a part of many rows repays.
        let least = least(tiles).max(if packs { 32 } else { 2 });
        pool::share(threads, tiles, least, &|tiles| {
            part(tiles.start * tile::MAX_ROWS..m.min(tiles.end * tile::MAX_ROWS), 0..n)
        })
    } else {
        pool::share(threads, panels, least(panels), &|panels| {
            part(0..m, panels.start * PANEL..n.min(panels.end * PANEL))
        })
    }
}
