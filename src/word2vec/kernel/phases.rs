//! CBOW's step in two halves, so that different threads can own the output and the input rows.

use std::ops::Range;

use super::bag::Bag;
use super::family::Family;
use super::gradients::Gradients;
use super::input_rows::InputRows;
use super::learn::{InputAndGradient, StepState};
use super::listed::{Inputs, Step, StepShape, take_steps};
use super::model::{Architecture, Model};
use super::sigmoid::Sigmoid;
use super::windows::Windows;
use crate::isa::{NarrowIsa, dispatch_narrow, outline};
use crate::view::{Exclusive, MatrixMut, SpanMut};

/// How many positions before their use the second half prefetches rows.
const LEAD: usize = 10;

/// The positions of `limits` that lie within a window of some `others`.
#[inline(always)]
pub fn near(others: Range<usize>, window: u32, limits: Range<usize>) -> Range<usize> {
    let start = others.start.saturating_sub(window as usize).max(limits.start);
    start..others.end.saturating_add(window as usize).min(limits.end)
}

/// The first half, for steps whose inputs are rising positions. It forms each input from the context,
/// trains the output rows, and stores the input's gradient. It writes no input row.
///
/// It returns the loss that `state` ends with.
pub fn learn_targets<'a>(
    model: &'a Model<'a>,
    outputs: MatrixMut<'a>,
    windows: Windows<'a>,
    steps: (StepShape, &[Step]),
    gradients: Gradients<'a>,
    [first, second, gradient]: [SpanMut<'a>; 3],
    mut state: StepState<'a, Exclusive>,
) -> Option<f64> {
    state.sigmoid = Sigmoid::of(model, true);
    let contexts = Contexts {
        inputs: model.inputs,
        mean: model.architecture == Architecture::Cbow { mean: true },
        with_bags: Some(model).filter(|model| !matches!(model.family, Family::Word2Vec)),
        windows,
        gradients,
        hidden: [first, second],
        gradient,
        zeros: state.work,
        queued: 0,
    };
    let (learning, outputs) = (&mut state, &outputs);
    dispatch_narrow!(|isa| {
        learning.work.clear(isa);
        take_steps(isa, learning, contexts, outputs, steps);
    });
    state.loss
}

#[derive(Clone, Copy)]
struct Contexts<'a> {
    inputs: MatrixMut<'a>,
    mean: bool,
    /// The model, if its inputs are more than the words of a context.
    with_bags: Option<&'a Model<'a>>,
    windows: Windows<'a>,
    gradients: Gradients<'a>,
    /// The latest input, and the one before.
    hidden: [SpanMut<'a>; 2],
    /// The latest gradient, before it is packed.
    gradient: SpanMut<'a>,
    zeros: SpanMut<'a>,
    /// The position up to which input rows have joined the prefetch queue.
    queued: usize,
}

impl Contexts<'_> {
    #[inline(never)]
    fn gradient_factor(&self, position: usize) -> f32 {
        match self.with_bags {
            None => self.windows.context(position, self.mean).gradient_factor(),
            Some(model) => Bag::at(model, &self.windows, position).gradient_factor(),
        }
    }
}

impl<'a> Inputs<'a> for Contexts<'a> {
    /// A list holds the positions of one task, and so depends on the number of threads.
    const READS_EARLY: bool = false;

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
            gradients.row(later).prefetch_for_writing();
            self.hidden = [self.hidden[1], self.hidden[0]];
            let (position, hidden) = (step.input as usize, self.hidden[0]);
            match self.with_bags {
                None => windows.context(position, self.mean).combine(isa, inputs, hidden, state),
                Some(model) => {
                    let windows = &self.windows;
                    outline!(isa, Bag::at(model, windows, position).form(isa, hidden, state));
                }
            }
        }
        self.hidden[0]
    }

    #[inline(always)]
    fn with_gradient(&self, step: &Step, vector: SpanMut<'a>) -> InputAndGradient<'a> {
        let factor = if self.mean { 1.0 } else { self.gradient_factor(step.input as usize) };
        let from = if step.is_first() { self.zeros } else { self.gradient };
        InputAndGradient { vector, from, factor, to: self.gradient }
    }

    #[inline(always)]
    fn finish<I: NarrowIsa>(&self, isa: I, step: &Step) {
        let (position, size) = (step.input as usize, self.inputs.cols());
        if self.gradient.len() == size {
            return self.gradients.set(isa, position, self.gradient);
        }
        let (gradients, gradient) = (self.gradients, self.gradient);
        outline!(isa, {
            for slot in 0..gradient.len() / size {
                let slice = gradient.slice(slot * size..(slot + 1) * size);
                gradients.slot(slot, size).set(isa, position, slice);
            }
        });
    }

    #[inline(always)]
    fn row_to_prefetch(&self, _: &Step) -> *const f32 {
        // Nothing is left to prefetch, so name a row that is in the cache.
        self.zeros.address()
    }
}

/// The second half. To the input row of the word at each of the rising `positions`, it adds the
/// gradients of the contexts that hold that position. `covering` has room for all the gradients'
/// positions.
pub fn apply_gradients(
    model: Model,
    windows: Windows,
    positions: &[u32],
    gradients: Gradients,
    covering: &mut [u32],
) {
    let (inputs, gradients) = (model.input_rows(), &gradients);
    let centres =
        |position: usize| near(position..position + 1, model.window, gradients.positions());
    dispatch_narrow!(|isa| {
        let (mut later, mut prefetched) = (positions.iter().skip(LEAD), 0);
        for &position in positions {
            if let Some(&later) = later.next() {
                inputs.rows.row(windows.words[later as usize] as usize).prefetch_for_writing();
                let Range { start, end } = centres(later as usize);
                (prefetched.max(start)..end)
                    .for_each(|centre| gradients.row(centre).prefetch_all());
                prefetched = end;
            }
            // Find the centres on either side whose contexts reach as far as this position.
            let (position, mut count) = (position as usize, 0);
            let Range { start, end } = centres(position);
            for (side, centres) in
                [(1, start..end.min(position)), (0, start.max(position + 1)..end)]
            {
                let reaches = windows.reaches.get(centres.clone()).unwrap_or_default();
                for (centre, reach) in centres.zip(reaches) {
                    covering[count] = centre as u32;
                    let distance = if side == 1 { position - centre } else { centre - position };
                    count += usize::from(distance <= reach[side] as usize);
                }
            }
            let word = windows.words[position];
            let (row, factor) = (inputs.rows.row(word as usize), inputs.lock_factor(word));
            if factor != 0.0 {
                gradients.add_to(isa, &covering[..count], factor, row);
            }
        }
    });
}

/// The second half for the rows of the tags that `owns` accepts. Each gets the gradients of all the
/// positions of its documents. `room` has room for all the gradients' positions.
pub fn apply_to_tags(
    tags: &InputRows,
    windows: &Windows,
    gradients: &Gradients,
    owns: impl Fn(u32) -> bool,
    room: &mut [u32],
) {
    room.iter_mut().zip(gradients.positions()).for_each(|(slot, at)| *slot = at as u32);
    let span = |position: &u32| windows.tag_spans[*position as usize];
    let documents = room[..gradients.positions().len()].chunk_by(|a, b| span(a) == span(b));
    dispatch_narrow!(|isa| {
        for positions in documents {
            for &tag in windows.tags(positions[0] as usize) {
                let factor = tags.lock_factor(tag);
                if factor != 0.0 && owns(tag) {
                    gradients.add_to(isa, positions, factor, tags.rows.row(tag as usize));
                }
            }
        }
    });
}

/// The second half for inputs whose rows lie end to end. Each row that `owns` accepts, a word's or a
/// tag's, gets its own slice of each gradient.
pub fn apply_slices(
    (model, null_word): (&Model, u32),
    windows: &Windows,
    gradients: &Gradients,
    owns: impl Fn(u32) -> bool,
) {
    dispatch_narrow!(|isa| {
        for position in gradients.positions() {
            for (slot, (inputs, row)) in
                Bag::at(model, windows, position).slots(null_word).enumerate()
            {
                let factor = inputs.lock_factor(row);
                if factor != 0.0 && owns(row) {
                    let row = inputs.rows.row(row as usize);
                    gradients.slot(slot, row.len()).add_to(isa, &[position as u32], factor, row);
                }
            }
        }
    });
}
