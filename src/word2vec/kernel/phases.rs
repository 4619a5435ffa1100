//! CBOW's step in two halves, so that different threads can own the output and the input rows.

use std::ops::Range;

use super::context::Context;
use super::learn::{InputAndGradient, StepState};
use super::listed::{Inputs, Step, StepShape, take_steps};
use super::model::Model;
use super::windows::Windows;
use crate::isa::{NarrowIsa, dispatch_narrow};
use crate::view::{Exclusive, MatrixMut, SpanMut};

/// How many positions before their use the second half prefetches rows.
const LEAD: usize = 10;

/// The gradients of the contexts of some consecutive positions.
#[derive(Clone, Copy)]
pub struct Gradients<'a> {
    /// The first position.
    pub first: usize,
    /// A row per position.
    pub rows: MatrixMut<'a>,
}

impl Gradients<'_> {
    /// The positions whose words the gradients apply to, and perhaps some more at either end.
    pub fn reach(&self, windows: Windows, window: u32) -> Range<usize> {
        self.around(self.first..self.first + self.rows.rows(), window, 0..windows.words.len())
    }

    /// The positions of `limits` that lie within a window of some others.
    #[inline(always)]
    fn around(&self, others: Range<usize>, window: u32, limits: Range<usize>) -> Range<usize> {
        let start = others.start.saturating_sub(window as usize).max(limits.start);
        start..others.end.saturating_add(window as usize).min(limits.end)
    }
}

/// The first half, for steps whose inputs are rising positions. It forms each input from the context,
/// trains the output rows, and stores the input's gradient. It writes no input row.
///
/// It returns the loss that `state` ends with.
pub fn learn_targets<'a>(
    (inputs, mean): (MatrixMut<'a>, bool),
    outputs: MatrixMut<'a>,
    windows: Windows<'a>,
    steps: (StepShape, &[Step]),
    gradients: Gradients<'a>,
    hidden: [SpanMut<'a>; 2],
    mut state: StepState<'a, Exclusive>,
) -> Option<f64> {
    let contexts =
        Contexts { zeros: state.work, inputs, mean, windows, gradients, hidden, queued: 0 };
    let (learning, outputs) = (&mut state, &outputs);
    dispatch_narrow!(|isa| {
        learning.work.clear(isa);
        take_steps(isa, learning, contexts, outputs, steps);
    });
    state.loss
}

#[derive(Clone, Copy)]
struct Contexts<'a> {
    zeros: SpanMut<'a>,
    inputs: MatrixMut<'a>,
    mean: bool,
    windows: Windows<'a>,
    gradients: Gradients<'a>,
    /// The latest input, and the one before.
    hidden: [SpanMut<'a>; 2],
    /// The position up to which input rows have joined the prefetch queue.
    queued: usize,
}

impl<'a> Inputs<'a> for Contexts<'a> {
    #[inline(always)]
    fn form<I: NarrowIsa>(
        &mut self,
        isa: I,
        state: &mut StepState<Exclusive>,
        step: &Step,
        later: &Step,
    ) -> SpanMut<'a> {
        let Self { inputs, windows, gradients, .. } = *self;
        if step.is_first() {
            let later = later.input as usize;
            let [left, right] = windows.reaches[later].map(|reach| reach as usize);
            let new = self.queued.max(later - left)..self.queued.max(later + right + 1);
            self.queued = new.end;
            state.queue.push(inputs, &windows.words[new]);
            state.queue.catch_up(inputs.cols());
            gradients.rows.row(later - gradients.first).prefetch_for_writing();
            self.hidden = [self.hidden[1], self.hidden[0]];
            windows.context(step.input as usize, self.mean).combine(
                isa,
                inputs,
                self.hidden[0],
                state,
            );
        }
        self.hidden[0]
    }

    #[inline(always)]
    fn with_gradient(&self, step: &Step, vector: SpanMut<'a>) -> InputAndGradient<'a> {
        let position = step.input as usize;
        let to = self.gradients.rows.row(position - self.gradients.first);
        let factor = self.windows.context(position, self.mean).gradient_factor();
        InputAndGradient { vector, from: if step.is_first() { self.zeros } else { to }, factor, to }
    }

    #[inline(always)]
    fn row_to_prefetch(&self, _: &Step) -> *const f32 {
        // Nothing is left to prefetch, so name a row that is in the cache.
        self.zeros.address()
    }
}

/// The second half. To the input row of the word at each of the rising `positions`, it adds the
/// gradients of the contexts that hold that position. `covering` has room for all the gradients'
/// numbers.
pub fn apply_gradients(
    model: Model,
    windows: Windows,
    positions: &[u32],
    gradients: Gradients,
    covering: &mut [u32],
    mut state: StepState<Exclusive>,
) {
    let (Gradients { first, rows }, state) = (gradients, &mut state);
    let (Model { inputs, window, .. }, locks) = (model, model.input_rows());
    let centres = |position: u32| {
        let position = position as usize;
        gradients.around(position..position + 1, window, first..first + rows.rows())
    };
    dispatch_narrow!(|isa| {
        let (mut later, mut queued) = (positions.iter().skip(LEAD), 0);
        for &position in positions {
            if let Some(&later) = later.next() {
                inputs.row(windows.words[later as usize] as usize).prefetch_for_writing();
                let Range { start, end } = centres(later);
                for centre in queued.max(start)..end {
                    state.queue.push(rows, &[(centre - first) as u32]);
                }
                state.queue.catch_up(inputs.cols());
                queued = end;
            }
            // The contexts of the centres on either side reach towards this position.
            let (Range { start, end }, position, mut count) =
                (centres(position), position as usize, 0);
            for (side, centres) in
                [(1, start..end.min(position)), (0, start.max(position + 1)..end)]
            {
                for (centre, reach) in
                    centres.clone().zip(windows.reaches.get(centres).unwrap_or_default())
                {
                    covering[count] = (centre - first) as u32;
                    let distance = if side == 1 { position - centre } else { centre - position };
                    count += usize::from(distance <= reach[side] as usize);
                }
            }
            let word = &windows.words[position as usize..][..1];
            let all = Context { before: &covering[..count], after: &[], mean: false };
            if locks.lock_factor(word[0]) == 1.0 {
                all.add_to(isa, &rows, inputs.row(word[0] as usize), state);
            } else {
                all.combine(isa, rows, state.work, state);
                let word = Context { before: word, after: &[], mean: false };
                word.update(isa, inputs, state.work, |word| locks.lock_factor(word), state);
            }
        }
    });
}
