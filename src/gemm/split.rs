//! How threads share a product. Each computes whole elements of C, so their number changes no bit.

use std::ops::Range;

use super::{PANEL, tile};
use crate::runtime::Result;
use crate::runtime::pool::{self, Threads};

/// The multiply-adds that are worth waking a thread for: about 40 microseconds.
const THREAD_WORK: usize = 2_000_000;
/// The same for a thread that is awake, after what it takes to move the data there and back.
const AWAKE_WORK: usize = 200_000;
/// The fewest multiply-adds that a thread takes at once.
const PART_WORK: usize = 1_000_000;
/// Reading an operand takes about as long as multiplying it by this many rows or columns.
const READING: usize = 4;
/// An element of A or C takes about as long as this many multiply-adds to reach a core that has
/// another L3. B does not count: a thread gets the same columns at each call, and keeps them.
const MOVING: usize = 32;

/// The fewest rows or columns of C at which a kernel keeps its speed.
#[derive(Clone, Copy)]
pub struct Grain {
    pub rows: usize,
    pub cols: usize,
}

impl Grain {
    /// For a kernel that has nothing to prepare.
    pub const FINE: Self = Self { rows: 2 * tile::MAX_ROWS, cols: PANEL };
}

/// Whether a product is not empty, and too small for any second thread.
#[inline(always)]
pub fn is_small([m, n, k]: [usize; 3]) -> bool {
    let work = (m * n).saturating_mul(k);
    (1..2 * AWAKE_WORK / READING).contains(&work)
        && pool::threads_for(work, THREAD_WORK).most() == 1
}

/// Calls `part` with ranges of rows and columns that cover C. The columns start on a panel.
#[inline(always)]
pub fn run(
    sizes @ [m, n, k]: [usize; 3],
    grain: impl FnOnce() -> Grain,
    part: impl Fn(Range<usize>, Range<usize>) -> Result<()> + Sync,
) -> Result<()> {
    if m == 0 || n == 0 {
        return Ok(());
    }
    let work = (m * n).max(m.max(n).saturating_mul(READING)).saturating_mul(k);
    let mut threads = pool::threads_for(work, THREAD_WORK);
    if work >= 2 * AWAKE_WORK {
        let moving = m.saturating_mul(k + n).saturating_mul(MOVING);
        threads = threads.or_if_awake(work.saturating_sub(moving), AWAKE_WORK);
    }
    if threads.most() == 1 { part(0..m, 0..n) } else { share(threads, sizes, work, grain(), &part) }
}

/// Cuts C into ranges of rows or of columns.
fn share(
    threads: Threads,
    [m, n, _]: [usize; 3],
    work: usize,
    grain: Grain,
    part: &(dyn Fn(Range<usize>, Range<usize>) -> Result<()> + Sync),
) -> Result<()> {
    // Each part reads all of the operand that is not split, so split the larger one, unless it has
    // too few panels to share out evenly.
    let (tiles, panels) = (m.div_ceil(tile::MAX_ROWS), n.div_ceil(PANEL));
    let few_panels = panels < 4 * threads.most();
    let by_rows = m > n || (few_panels && tiles > panels);
    let (len, unit, least) = match by_rows {
        true => (m, tile::MAX_ROWS, grain.rows),
        // A tile of few rows needs two panels at least to hide the latency of a multiply-add.
        false if tiles == 1 && !few_panels => (n, 2 * PANEL, grain.cols),
        false => (n, PANEL, grain.cols),
    };
    let least = least.max(len / work.div_ceil(PART_WORK).max(1));
    pool::share(threads, len.div_ceil(unit), least.div_ceil(unit), &move |units| {
        let own = units.start * unit..len.min(units.end * unit);
        if by_rows { part(own, 0..n) } else { part(0..m, own) }
    })
}
