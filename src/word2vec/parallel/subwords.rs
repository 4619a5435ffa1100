//! FastText as word2vec on the sums of its words' rows.
//!
//! A word has some twenty rows, which it shares with other words. But the steps see only their sum,
//! and give all of them the same gradient. So for each segment of text:
//!
//! 1. Add up the rows of each distinct word.
//! 2. Train those sums, just as word2vec trains its input rows.
//! 3. Add the gradient that each sum has had to the rows of its word. A task owns a range of rows.
//!
//! The rows of a word are then touched twice in a segment, however often it occurs.
//!
//! Words that share an n-gram do not see each other's gradients within a segment. Together they
//! would overshoot if there were too many, as with ids that all start alike. So the update of such a
//! row is scaled down to that of the most steps that may be held back.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::batch::{Batch, most_held_back, uses_at};
use crate::isa::LINE;
use crate::runtime::{AlignedBuffer, Result, Team, TryGrow, try_zeroed};
use crate::view::{Matrix, MatrixMut, Shared, SpanMut};
use crate::word2vec::kernel::{Family, Model, Subwords, WordSums, near};

/// The words that one task adds up.
const WORDS_PER_TASK: usize = 64;
/// The most slots of the table of loads, which should fit the L2 cache.
const MAX_SLOTS: usize = 1 << 16;

/// What is kept from one segment to the next, for its memory.
#[derive(Default)]
pub struct Sums {
    /// The segment's distinct words. For each: its rows, and its uses as an input.
    words: Vec<u32>,
    counts: Vec<u32>,
    uses: Vec<u32>,
    /// Where each word of the vocabulary is in `words`. The entries of absent words are stale.
    places: Vec<u32>,
    /// The same for the word at each position of the batch.
    positions: Vec<u32>,
    gains: Vec<f32>,
    matrices: AlignedBuffer,
    loads: Vec<f32>,
}

/// A model whose input rows are the sums.
#[derive(Clone, Copy)]
pub struct Summed<'a> {
    pub model: Model<'a>,
    /// The input row of each word that the segment's contexts hold.
    pub row_of_word: &'a [u32],
    /// The same by position.
    pub row_at: &'a [u32],
}

impl Sums {
    /// Has `steps` train on the positions `segment`, and applies the result to the model's rows.
    pub fn train<R>(
        &mut self,
        team: &mut Team,
        (model, subwords): (Model, Subwords),
        (batch, segment): (&Batch, Range<usize>),
        steps: impl FnOnce(&mut Team, Summed) -> Result<R>,
    ) -> Result<R> {
        self.list_words(&model, &subwords, batch, near(segment, batch.reach, 0..batch.kept()))?;
        let entries: usize = self.counts.iter().map(|&count| count as usize).sum();
        reset(&mut self.loads, entries.next_power_of_two().clamp(2, MAX_SLOTS))?;
        reset(&mut self.gains, self.words.len())?;
        let Self { words, counts, uses, places, positions, gains, matrices, loads } = self;
        let [sums, gradients] = two_matrices(matrices, words.len(), model.inputs.cols())?;
        let loads = Loads { slots: loads[..].as_mut().into(), multiplier: batch.seed as u32 | 1 };
        let tasks = words.len().div_ceil(WORDS_PER_TASK);
        let own = |task: usize| task * WORDS_PER_TASK..words.len().min((task + 1) * WORDS_PER_TASK);
        let word_sums = WordSums { words, sums, gradients, gains: gains[..].as_mut().into() };
        #[allow(unsafe_code)]
        // SAFETY: a task writes only its own words' sums and gains, and one writes the loads.
        let shared = unsafe { Shared::new((model, subwords, word_sums, loads)) };
        team.run(1 + tasks, &|task| {
            let (model, subwords, sums, loads) = shared.get();
            match task.checked_sub(1) {
                None => loads.count(&subwords, words, uses, most_held_back(&model, batch.alpha)),
                Some(task) => sums.gather(&model, &subwords, own(task)),
            }
            Ok(())
        })?;

        let summed =
            Model { inputs: sums, locks: gains, family: Family::Summed { counts }, ..model };
        let result = steps(team, Summed { model: summed, row_of_word: places, row_at: positions })?;

        let word_sums = WordSums { words, sums, gradients, gains: gains[..].as_mut().into() };
        #[allow(unsafe_code)]
        // SAFETY: a task writes only what belongs to its own words, and then to its own buckets.
        let shared = unsafe { Shared::new((model, subwords, word_sums, loads)) };
        team.run(tasks, &|task| {
            let (model, _, sums, _) = shared.get();
            sums.find_gradients(&model, own(task));
            Ok(())
        })?;
        let (tasks, buckets) = (tasks.min(team.threads()), subwords.rows.rows());
        team.run(tasks, &|task| {
            let (_, subwords, sums, loads) = shared.get();
            let [start, end] = [task, task + 1].map(|task| (task * buckets / tasks) as u32);
            sums.scatter(&subwords, start..end, |row| loads.damping(row));
            Ok(())
        })?;
        Ok(result)
    }

    fn list_words(
        &mut self,
        model: &Model,
        subwords: &Subwords,
        batch: &Batch,
        range: Range<usize>,
    ) -> Result<()> {
        let Self { words, counts, uses, places, positions, .. } = self;
        if places.len() != model.word_count() {
            *places = try_zeroed(model.word_count())?;
        }
        if positions.len() != batch.kept() {
            reset(positions, batch.kept())?;
        }
        reset(words, range.len())?;
        reset(uses, range.len())?;
        let (windows, mut len) = (batch.windows(), 0);
        for position in range {
            let word = windows.words[position];
            let known = places[word as usize] as usize;
            // With the word put at the end beforehand, no branch depends on whether it is new.
            words[len] = word;
            let place = select_unpredictable(words[known.min(len)] == word, known.min(len), len);
            len += usize::from(place == len);
            (places[word as usize], positions[position]) = (place as u32, place as u32);
            uses[place] = uses[place].saturating_add(uses_at(model, &windows, position));
        }
        words.truncate(len);
        counts.clear();
        counts.make_room(len)?;
        counts.extend(words.iter().map(|&word| 1 + subwords.table.of(word).len() as u32));
        Ok(())
    }
}

/// How many steps each n-gram row takes part in, as a multiple of the most that may be held back.
///
/// Rows are hashed into slots, differently in each batch. A collision only damps a little more.
#[derive(Clone, Copy)]
struct Loads<'a> {
    /// Their number is a power of two.
    slots: SpanMut<'a>,
    multiplier: u32,
}

impl Loads<'_> {
    fn count(&self, subwords: &Subwords, words: &[u32], uses: &[u32], most: f32) {
        for (&word, &uses) in words.iter().zip(uses) {
            // The steps of one word do see each other, so alone it never overshoots.
            let load = (uses as f32 / most).min(1.0);
            for &row in subwords.table.of(word) {
                self.slots.set(self.slot(row), self.slots.get(self.slot(row)) + load);
            }
        }
    }

    #[inline(always)]
    fn damping(&self, row: u32) -> f32 {
        1.0 / self.slots.get(self.slot(row)).max(1.0)
    }

    #[inline(always)]
    fn slot(&self, row: u32) -> usize {
        ((u64::from(row.wrapping_mul(self.multiplier)) * self.slots.len() as u64) >> 32) as usize
    }
}

/// Makes `items` that many zeros.
fn reset<T: Copy + Default>(items: &mut Vec<T>, len: usize) -> Result<()> {
    items.clear();
    items.make_room(len).map(|()| items.resize(len, T::default()))
}

/// Two matrices in `buffer`, whose rows start on cache lines.
fn two_matrices(
    buffer: &mut AlignedBuffer,
    rows: usize,
    cols: usize,
) -> Result<[MatrixMut<'_>; 2]> {
    let stride = cols.next_multiple_of(LINE);
    if buffer.len() < 2 * rows * stride {
        *buffer = AlignedBuffer::default();
        *buffer = AlignedBuffer::zeroed(2 * (rows + rows / 4) * stride)?;
        buffer.prefer_huge_pages();
    }
    let both = Matrix::with_stride(buffer[..].as_mut().into(), 2 * rows, cols, stride);
    Ok([both.row_block(0..rows), both.row_block(rows..2 * rows)])
}
