//! The targets of negative sampling.
//!
//! Which words are drawn does not depend on the weights. So they are drawn ahead of their use, and
//! their rows are prefetched meanwhile.

use super::prefetch::PrefetchQueue;
use super::random::Random;
use super::sampler::Sampler;
use super::targets::Targets;
use crate::isa::{Isa, outline};
use crate::view::MatrixMut;

/// The most samples in one list of targets.
const MAX_SAMPLES: usize = 15;
/// How many samples before its use a row joins the prefetch queue.
pub const LEAD: usize = 16;
/// How many samples a batch draws at once.
const BLOCK: usize = 128;

/// The settings and weights of negative sampling.
#[derive(Clone, Copy)]
pub struct NegativeSampling<'a> {
    /// The negatives that are drawn for each step.
    pub draws: usize,
    /// The running sums of the words' weights. Unless `draws` is 0, there is at least one, and the
    /// last is not 0.
    pub cumulative: &'a [u32],
    /// The output vectors, a row per word.
    pub outputs: MatrixMut<'a>,
}

/// A source of negative samples.
pub trait Negatives {
    /// The next `count` samples, at most [`MAX_SAMPLES`]. It also queues the rows of the `count`
    /// samples that come [`LEAD`] places later.
    fn take<I: Isa>(&mut self, isa: I, count: usize, queue: &mut PrefetchQueue) -> &[u32];
}

/// Consecutive draws of the generator.
#[derive(Clone, Copy)]
pub struct Stream {
    /// The state before the first.
    pub random: Random,
    pub draws: usize,
}

impl Stream {
    /// All draws that follow from a state.
    pub fn endless(random: Random) -> Self {
        Self { random, draws: usize::MAX }
    }
}

/// The negatives of a batch. They are drawn a block at a time, so more are drawn than are used.
pub struct BatchNegatives<'a> {
    sampler: Sampler<'a>,
    outputs: MatrixMut<'a>,
    /// What is left of the present stream, and the streams after it.
    stream: Stream,
    later: &'a [Stream],
    /// The samples from index `next` on have not been taken yet.
    samples: [u32; BLOCK],
    next: usize,
}

impl<'a> BatchNegatives<'a> {
    /// The samples of one stream after another. The table is not empty.
    pub fn new(
        NegativeSampling { cumulative, outputs, .. }: NegativeSampling<'a>,
        streams: &'a [Stream],
    ) -> Self {
        let (sampler, stream) = (Sampler::new(cumulative), Stream { random: Random(0), draws: 0 });
        Self { sampler, outputs, stream, later: streams, samples: [0; _], next: BLOCK }
    }

    #[inline(always)]
    fn refill<I: Isa>(&mut self, isa: I) {
        outline!(isa, {
            self.samples.copy_within(self.next.., 0);
            let mut rest = &mut self.samples[BLOCK - self.next..];
            // The samples past the last stream are stale, and only ever prefetched.
            while !rest.is_empty() {
                if self.stream.draws == 0 {
                    let Some(&next) = self.later.split_off_first() else { break };
                    self.stream = next;
                }
                let (now, later) = rest.split_at_mut(rest.len().min(self.stream.draws));
                self.sampler.fill(now, &mut self.stream.random);
                (self.stream.draws, rest) = (self.stream.draws - now.len(), later);
            }
            self.next = 0;
        });
    }
}

impl Negatives for BatchNegatives<'_> {
    #[inline(always)]
    fn take<I: Isa>(&mut self, isa: I, count: usize, queue: &mut PrefetchQueue) -> &[u32] {
        if self.next > BLOCK - LEAD - MAX_SAMPLES {
            self.refill(isa);
        }
        let samples = &self.samples[self.next..];
        self.next += count;
        queue.push(self.outputs, &samples[LEAD..][..count]);
        &samples[..count]
    }
}

/// Negatives that have all been drawn already.
pub struct DrawnNegatives<'a> {
    /// Those that are left, and then [`LEAD`] more that are only prefetched.
    pub samples: &'a [u32],
    pub outputs: MatrixMut<'a>,
}

impl Negatives for DrawnNegatives<'_> {
    #[inline(always)]
    fn take<I: Isa>(&mut self, _: I, count: usize, queue: &mut PrefetchQueue) -> &[u32] {
        queue.push(self.outputs, &self.samples[LEAD..][..count]);
        self.samples.split_off(..count).unwrap_or_default()
    }
}

/// The negatives of a single step. A caller in a loop usually passes the random state on to its
/// next call, so the rows of those later calls can be prefetched now.
pub struct StepNegatives<'a> {
    sampler: Sampler<'a>,
    outputs: MatrixMut<'a>,
    random: &'a mut Random,
    /// The state [`LEAD`] draws after `random`.
    later: Random,
    samples: [u32; MAX_SAMPLES],
}

impl<'a> StepNegatives<'a> {
    /// `random` advances by the samples that are taken.
    #[inline(always)]
    pub fn new(
        NegativeSampling { cumulative, outputs, .. }: NegativeSampling<'a>,
        random: &'a mut Random,
    ) -> Self {
        let mut later = *random;
        later.skip(LEAD as u64);
        Self { sampler: Sampler::new(cumulative), outputs, random, later, samples: [0; _] }
    }
}

impl Negatives for StepNegatives<'_> {
    #[inline(always)]
    fn take<I: Isa>(&mut self, _: I, count: usize, queue: &mut PrefetchQueue) -> &[u32] {
        let samples = &mut self.samples[..count];
        self.sampler.fill(samples, &mut self.later);
        queue.push(self.outputs, samples);
        for sample in &mut *samples {
            *sample = self.sampler.sample(self.random);
        }
        samples
    }
}

/// The targets of one step: the word with label 1, and then its negatives with label 0. A negative
/// that equals the word is left out. More than [`MAX_SAMPLES`] negatives come in several lists.
pub struct TargetLists {
    /// The word, and then the negatives of the current list.
    rows: [u32; 1 + MAX_SAMPLES],
    begun: bool,
    draws_left: usize,
}

impl TargetLists {
    #[inline(always)]
    pub fn new(word: u32, draws: usize) -> Self {
        Self { rows: [word; _], begun: false, draws_left: draws }
    }

    /// The next list, and whether it is the last.
    #[inline(always)]
    pub fn next<I: Isa>(
        &mut self,
        isa: I,
        negatives: &mut impl Negatives,
        queue: &mut PrefetchQueue,
    ) -> Option<(Targets<'_>, bool)> {
        static BITS: [u8; 1 + MAX_SAMPLES] = [0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1];
        if self.begun && self.draws_left == 0 {
            return None;
        }
        let (word, count) = (self.rows[0], self.draws_left.min(MAX_SAMPLES));
        // Only the first list includes the word.
        let mut list = usize::from(self.begun)..1;
        for &sample in negatives.take(isa, count, queue) {
            self.rows[list.end] = sample;
            list.end += usize::from(sample != word);
        }
        (self.begun, self.draws_left) = (true, self.draws_left - count);
        Some((Targets { rows: &self.rows[list.clone()], bits: &BITS[list] }, self.draws_left == 0))
    }
}
