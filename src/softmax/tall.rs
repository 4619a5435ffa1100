//! Long rows that lie side by side. Each pass goes through the positions in pieces, which threads can
//! share even if there are only a few rows.
//!
//! As in [`super::long`], the pieces have a fixed length and their sums are added in order.

use super::across::{self, Kernel, Passes};
use super::stage::{Buffers, Operands};
use crate::isa::{Baseline, Real, Vector};
use crate::math::Exponential;
use crate::runtime::pool::{self, Threads};
use crate::runtime::{Result, scratch};
use crate::vector::CompensatedSum;
use crate::view::{Chunk, Matrix, Shared, blocks};

/// The positions of a piece. Rows of more are *tall*.
pub const PIECE: usize = 1024;
/// The values that the pieces of one round give, unless the threads need more to be busy.
const ROUND: usize = 16 << 10;

/// A kernel, and what it needs for a transposed plane.
#[derive(Clone, Copy)]
pub struct Tall<W> {
    pub kernel: Kernel<W>,
    pub fold: usize,
    pub buffer_len: usize,
    pub threads: Threads,
}

/// A few lanes. Merging the pieces is too little work for wider vectors.
type Lanes<W> = <W as Real>::Widest<Baseline>;

impl<W: Exponential> Tall<W> {
    /// The values of scratch for up to `count` rows, beyond those of the kernel.
    pub fn scratch_len(count: usize, threads: Threads) -> usize {
        (3 + Self::pieces_in_round(count, threads)) * count
    }

    fn pieces_in_round(count: usize, threads: Threads) -> usize {
        if threads.most() == 1 { 1 } else { (ROUND / count).max(4 * threads.most()) }
    }

    /// `own` is the calling thread's memory for the kernel.
    pub fn run(
        self,
        plane: &Operands,
        own: (Buffers<W>, &mut [W]),
        scratch: &mut [W],
    ) -> Result<()> {
        let (len, count) = (plane.output.rows(), plane.output.cols());
        let round = Self::pieces_in_round(count, self.threads).min(scratch.len() / count - 3);
        scratch[..count].fill(f32::NEG_INFINITY.into());
        scratch[count..3 * count].fill(W::zeroed());
        let all = Matrix::dense(scratch, 3 + round, count);
        let ([maxima, sums, excesses], found) =
            ([0, 1, 2].map(|row| all.row(row)), all.row_block(3..3 + round));

        for pass in usize::from(!self.kernel.forward)..3 {
            let passes =
                Passes { maximum: pass == 0, terms: pass == 1, results: pass == 2, maxima, sums };
            for positions in blocks(0..len, round * PIECE) {
                let (part, pieces) =
                    (&plane.row_block(positions.clone()), positions.len().div_ceil(PIECE));
                #[allow(unsafe_code)]
                // SAFETY: the threads take different pieces, each with its own row of `found`. They
                // only read what earlier passes have found.
                let shared = unsafe { Shared::new((part, passes, found)) };
                let compute = |index: usize, buffers: Buffers<W>, state: &mut [W]| {
                    let (part, mut passes, found) = shared.get();
                    match pass {
                        0 => passes.maxima = found.row(index),
                        1 => passes.sums = found.row(index),
                        _ => {}
                    }
                    let piece =
                        part.row_block(index * PIECE..positions.len().min((index + 1) * PIECE));
                    across::run(&self.kernel, &piece, self.fold, buffers, state, Some(passes));
                };
                if round == 1 {
                    compute(0, own.0, own.1);
                } else {
                    self.share(pieces, count, &compute)?;
                }
                for index in 0..if passes.results { 0 } else { pieces } {
                    for chunk in chunks::<W>(count) {
                        let piece: Lanes<W> = found.row(index).load(Baseline, chunk);
                        if passes.maximum {
                            maxima.store(chunk, piece.max(maxima.load(Baseline, chunk)));
                        } else {
                            CompensatedSum::add_to(sums, excesses, chunk, piece);
                        }
                    }
                }
            }
            if passes.terms {
                across::settle(sums, excesses);
            }
        }
        Ok(())
    }

    /// Has the threads `compute` that many pieces of `count` rows, each in memory of its own.
    fn share(self, pieces: usize, count: usize, compute: Piece<W>) -> Result<()> {
        let Self { kernel, fold, buffer_len, .. } = self;
        pool::share(self.threads, pieces, 1, &|pieces| {
            scratch::with(buffer_len + across::scratch_len(count, fold), |scratch| {
                let (buffers, state) = scratch.split_at_mut(buffer_len);
                let buffers = Buffers::new(buffers, kernel.forward, fold > 1);
                pieces.for_each(|index| compute(index, buffers, state));
            })
        })
    }
}

/// One pass over the piece with this number.
type Piece<'p, W> = &'p (dyn Fn(usize, Buffers<W>, &mut [W]) + Sync);

fn chunks<W: Real>(count: usize) -> impl Iterator<Item = Chunk> {
    Chunk::at(0, count).pieces(Lanes::<W>::LANES)
}
