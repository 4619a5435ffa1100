//! How the threads share a call. Neither way changes a bit.
//!
//! The rows of each group are cut into *bands*. With enough of those, a thread takes whole bands.
//! Otherwise it takes single blocks of a band, and the caller merges their states in order.

use std::ops::Range;

use super::band::{Band, MAX_BAND};
use super::problem::{Problem, Rows};
use super::state::State;
use super::{BLOCK, SHORT_TILE_ROWS, TILE_ROWS, tiny};
use crate::runtime::pool::{self, Threads};
use crate::runtime::{Result, scratch};
use crate::view::{Shared, SpanMut, blocks};

/// The multiply-adds that are worth waking a thread for, and those for one that is awake.
const THREAD_WORK: usize = 2_000_000;
const AWAKE_WORK: usize = 200_000;

/// Bands are not cut below this many rows for the sake of the threads.
const MIN_BAND: usize = 8 * TILE_ROWS;
/// With this many bands for each thread, they all end at about the same time.
const BANDS_PER_THREAD: usize = 4;
/// The floats that the states of single blocks take, unless the threads need more to be busy.
const MAX_PENDING: usize = 64 << 10;

pub fn run(problem: &Problem) -> Result<()> {
    let Problem { groups, keys, size, value_size, .. } = *problem;
    let rows = problem.rows_per_group();
    // Reading the keys and the values takes about as long as a short tile does.
    let work = [groups, keys, size + value_size]
        .into_iter()
        .fold(rows.max(SHORT_TILE_ROWS), usize::saturating_mul);
    let threads = pool::threads_for(work, THREAD_WORK).or_if_awake(work, AWAKE_WORK);
    let wanted = if threads.most() > 1 { BANDS_PER_THREAD * threads.most() } else { 1 };

    let per_group = rows.div_ceil(MAX_BAND).max(wanted.div_ceil(groups).min(rows / MIN_BAND));
    let height = rows.div_ceil(per_group).next_multiple_of(TILE_ROWS).min(rows);
    let bands = Bands { problem, height, per_group: rows.div_ceil(height) };
    // Merging blocks is serial, so it only pays if whole bands would leave the threads idle for over
    // a fifth of the time.
    let turns = bands.count().next_multiple_of(threads.most());
    if keys > BLOCK && 5 * bands.count() < 4 * turns {
        bands.share_blocks(threads)
    } else {
        bands.share_whole(threads)
    }
}

#[derive(Clone, Copy)]
struct Bands<'a> {
    problem: &'a Problem<'a>,
    /// The rows of each band but a group's last.
    height: usize,
    per_group: usize,
}

impl Bands<'_> {
    fn count(self) -> usize {
        self.problem.groups * self.per_group
    }

    fn rows(self, band: usize) -> Rows {
        let start = band % self.per_group * self.height;
        let range = start..self.problem.rows_per_group().min(start + self.height);
        Rows { group: band / self.per_group, range }
    }

    fn state_len(self) -> usize {
        State::len(self.height, self.problem.value_size)
    }

    /// State `index` of those in `memory`, for these rows.
    fn state<'m>(self, memory: SpanMut<'m>, index: usize, rows: &Rows) -> State<'m> {
        let own = memory.slice(index * self.state_len()..memory.len());
        State::over(own, rows.range.len(), self.problem.value_size)
    }

    fn finish(self, rows: &Rows, state: State) {
        self.problem.write_output(rows, state.normalise().col_block(0..self.problem.value_size));
    }

    fn share_whole(self, threads: Threads) -> Result<()> {
        #[allow(unsafe_code)]
        // SAFETY: the bands write different rows of the output. The only input that it may
        // overlap is the queries, as the very same view, and a band reads only its own queries.
        let shared = unsafe { Shared::new(self) };
        pool::share(threads, self.count(), 1, &|bands| {
            let this = shared.get();
            if tiny::suits(this.problem) {
                return scratch::with(tiny::scratch_len(this.problem, this.height), |scratch| {
                    bands.for_each(|band| tiny::attend(this.problem, &this.rows(band), scratch));
                });
            }
            let (state_len, band_len) = (this.state_len(), Band::len(this.problem, this.height));
            scratch::with(state_len + band_len, |scratch| {
                let (memory, scratch) = scratch.split_at_mut(state_len);
                for rows in bands.map(|band| this.rows(band)) {
                    let state = this.state(memory.into(), 0, &rows);
                    Band::new(this.problem, &rows, scratch).attend(0..this.problem.keys, state);
                    this.finish(&rows, state);
                }
            })
        })
    }

    /// The blocks go in waves, so that the memory for their states does not grow with the keys.
    fn share_blocks(self, threads: Threads) -> Result<()> {
        let (count, per_block) = (self.count(), self.count() * self.state_len());
        // A wave must keep all threads busy. It does if each band has a block for each thread, or if
        // all the bands together have a few for each.
        let least = threads.most().min((BANDS_PER_THREAD * threads.most()).div_ceil(count));
        let wave_blocks = (MAX_PENDING / per_block).max(least);
        scratch::with((1 + wave_blocks) * per_block, |scratch| {
            let (merged, pending) = scratch.split_at_mut(per_block);
            let (merged, pending) = (SpanMut::from(merged), SpanMut::from(pending));
            let all = || (0..count).map(|band| (band, self.rows(band)));
            all().for_each(|(band, rows)| self.state(merged, band, &rows).clear());
            for wave in blocks(0..self.problem.keys, wave_blocks * BLOCK) {
                let per_band = wave.len().div_ceil(BLOCK);
                self.run_wave(threads, wave, pending)?;
                for (band, rows) in all() {
                    for task in band * per_band..(band + 1) * per_band {
                        self.state(merged, band, &rows).absorb(self.state(pending, task, &rows));
                    }
                }
            }
            all().for_each(|(band, rows)| self.finish(&rows, self.state(merged, band, &rows)));
            Ok(())
        })?
    }

    /// Fills `pending` with a state for each block of `keys`, band after band.
    fn run_wave(self, threads: Threads, keys: Range<usize>, pending: SpanMut) -> Result<()> {
        #[allow(unsafe_code)]
        // SAFETY: each task writes only its own state.
        let shared = unsafe { Shared::new((self, pending)) };
        let per_band = keys.len().div_ceil(BLOCK);
        pool::share(threads, self.count() * per_band, 1, &|tasks| {
            let (this, pending) = shared.get();
            scratch::with(Band::len(this.problem, this.height), |scratch| {
                for band in tasks.start / per_band..tasks.end.div_ceil(per_band) {
                    let (rows, first) = (this.rows(band), band * per_band);
                    let band = Band::new(this.problem, &rows, scratch);
                    for task in tasks.start.max(first)..tasks.end.min(first + per_band) {
                        let start = keys.start + (task - first) * BLOCK;
                        let state = this.state(pending, task, &rows);
                        band.attend(start..keys.end.min(start + BLOCK), state);
                    }
                }
            })
        })
    }
}
