//! Steps of negative sampling whose targets have all been drawn beforehand.
//!
//! Knowing the later steps allows two things that gensim's order does not:
//!
//! - Each step prefetches exactly the rows of the step that comes [`LEAD`] later.
//! - An update has to wait long for the sums of its products and for their sigmoids. Work for the
//!   next step fills that wait.
//!
//! ```text
//! skip-gram  | products 1 | update 0 | sigmoids 1 | products 2 | update 1 | sigmoids 2 | ...
//! CBOW       | input 1 | update 0 | products 1 | sigmoids 1 | input 2 | update 1 | ...
//! ```

// Indices keep these arrays in registers, where iterators over them often do not.
#![allow(clippy::needless_range_loop)]

use bytemuck::{Pod, Zeroable};

use super::learn::{GROUP, InputAndGradient, StepState, dot_products, update};
use super::sigmoid::Predictions;
use super::targets::{padded_len, unpadded_len, with_len};
use crate::isa::{NarrowIsa, Vector, outline};
use crate::view::{Exclusive, MatrixMut, SpanMut};

/// How many steps before their use rows are prefetched.
const LEAD: usize = 4;

/// An input and up to [`GROUP`] output rows. A word with more targets takes several steps.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Step {
    /// The number of the input: a word for skip-gram, and a position for CBOW.
    pub input: u32,
    rows: [u32; GROUP],
    /// A bit for each row that teaches nothing.
    ignored: u8,
    /// 1 if the step forms its input, and 0 if it goes on with that of the step before.
    is_first: u8,
    /// 1 if the first row is the word that is predicted. All other rows are negatives.
    has_target: u8,
    /// Which of the input's [`StepShape::terms`] it belongs to.
    pub(super) term: u8,
}

impl Step {
    /// A step on the target alone, for a shape whose negatives are apart.
    #[inline(always)]
    pub fn on_target(input: u32, target: u32) -> Self {
        Self { input, rows: [target; GROUP], ignored: !1, is_first: 1, has_target: 1, term: 0 }
    }

    /// Whether it is the first step of its input.
    #[inline(always)]
    pub fn is_first(&self) -> bool {
        self.is_first != 0
    }
}

/// How a word and its negatives are divided into steps of equal length.
#[derive(Clone, Copy)]
pub struct StepShape {
    /// Whether the steps have only the negatives, and the word takes [`Step::on_target`].
    pub is_apart: bool,
    /// The rows of all steps.
    targets: usize,
    /// The steps for each word.
    pub steps: usize,
    rows: usize,
}

impl StepShape {
    /// For `draws` negatives, of which there is at least one.
    pub fn new(draws: usize, is_apart: bool) -> Self {
        let targets = usize::from(!is_apart) + draws;
        let steps = targets.div_ceil(GROUP);
        Self { is_apart, targets, steps, rows: targets.div_ceil(steps).max(2) }
    }

    /// In how many places an input is trained. Each gives one term of its gradient.
    pub fn terms(self) -> usize {
        1 + usize::from(self.is_apart)
    }

    /// The scratch that the steps of some words take, in numbers of 32 bits.
    pub fn room(self, words: usize) -> usize {
        words * self.steps * size_of::<Step>() / size_of::<u32>()
    }

    /// Writes the steps that train `input` towards `target`. `draw` gives two negatives for each
    /// number below [`Self::draws`]. One that equals the target is ignored.
    #[inline(always)]
    pub fn fill(
        self,
        steps: &mut [Step],
        input: u32,
        target: u32,
        draw: impl Fn(usize) -> [u32; 2],
    ) {
        steps[0] = self.step(0, input, target, &draw);
        for index in 1..self.steps {
            steps[index] = self.step(index, input, target, &draw);
        }
    }

    /// The numbers that [`Self::fill`] draws with.
    #[inline(always)]
    pub fn draws(self) -> usize {
        self.steps * GROUP / 2
    }

    /// It draws for all columns, as that costs less than branches would.
    #[inline(always)]
    fn step(
        self,
        index: usize,
        input: u32,
        target: u32,
        draw: &impl Fn(usize) -> [u32; 2],
    ) -> Step {
        let (mut rows, mut ignored) = ([target; GROUP], 0);
        for two in 0..GROUP / 2 {
            [rows[2 * two], rows[2 * two + 1]] = draw(index * GROUP / 2 + two);
        }
        for column in 0..GROUP {
            ignored |= u8::from(rows[column] == target) << column;
        }
        let has_target = index == 0 && !self.is_apart;
        if has_target {
            (rows[0], ignored) = (target, ignored & !1);
        }
        // The last step may have columns to spare.
        ignored |= u8::MAX << (self.targets - index * self.rows).min(GROUP);
        let [is_first, has_target, term] = [index == 0, has_target, self.is_apart].map(u8::from);
        Step { input, rows, ignored, is_first, has_target, term }
    }
}

/// How the input of a step is formed from rows.
pub trait Inputs<'a>: Copy {
    /// Whether a step's products are computed before the update of the step ahead of it. A row that
    /// both use is then read one update early, though it gets both updates. So the result depends on
    /// which steps are neighbours in a list.
    const READS_EARLY: bool;

    /// Forms the input of `step`, which lasts while the next step's is formed. `later` is the step
    /// [`LEAD`] ahead.
    fn form<I: NarrowIsa>(
        &mut self,
        isa: I,
        state: &mut StepState<Exclusive>,
        step: &Step,
        later: &Step,
    ) -> SpanMut<'a>;

    /// Where the gradient of `step` goes. `vector` is its input.
    fn with_gradient(&self, step: &Step, vector: SpanMut<'a>) -> InputAndGradient<'a>;

    /// Is called once the gradient of `step` is where it goes.
    #[inline(always)]
    fn finish<I: NarrowIsa>(&self, _: I, _step: &Step) {}

    /// One more row that `step` will need.
    fn row_to_prefetch(&self, step: &Step) -> *const f32;
}

/// Takes the steps.
#[inline(always)]
pub fn take_steps<'a, I: NarrowIsa>(
    isa: I,
    state: &mut StepState<'a, Exclusive>,
    inputs: impl Inputs<'a>,
    outputs: &MatrixMut<'a>,
    (shape, steps): (StepShape, &[Step]),
) {
    let rows = shape.rows;
    with_len!(isa, padded_len::<I>(rows, GROUP), [2 3 4 5 6], pipeline(isa, state, inputs, outputs, (rows, steps)));
}

#[inline(always)]
fn pipeline<'a, I: NarrowIsa, T: Inputs<'a>, const N: usize>(
    isa: I,
    state: &mut StepState<'a, Exclusive>,
    mut inputs: T,
    outputs: &MatrixMut<'a>,
    (rows, steps): (usize, &[Step]),
) {
    let (outputs, len, count) = (*outputs, outputs.cols(), unpadded_len::<I, N>(rows));
    assert!(outputs.has_contiguous_rows());
    if steps.is_empty() {
        return;
    }
    let later = |index: usize| &steps[(index + LEAD).min(steps.len() - 1)];
    let address = |step: &Step, column: usize| {
        outputs.address(step.rows[column.min(count - 1)] as usize, 0).cast_const()
    };
    // The input and the scales of the step whose update is due.
    let (mut vector, mut due) = (state.work, None);
    for index in 0..=steps.len() {
        let (step, later, waiting) = (steps.get(index), later(index), vector);
        let early = [address(later, 0), address(later, 1), address(later, 2), address(later, 3)];
        let late = [address(later, 4), address(later, 5), inputs.row_to_prefetch(later)];
        let mut products = [I::F32x8::zero(isa)];
        if let Some(step) = step {
            vector = inputs.form(isa, state, step, later);
            if T::READS_EARLY {
                let rows = [rows_of::<N>(outputs, step, count)];
                products = dot_products(isa, Exclusive, [vector], rows, len, early);
            }
        }
        if let Some(before) = steps.get(index.wrapping_sub(1)) {
            let input = inputs.with_gradient(before, waiting);
            match due {
                Some(due) => {
                    let rows = rows_of::<N>(outputs, before, count);
                    update(isa, Exclusive, &input, len, rows, due, late)
                }
                None => outline!(isa, update(isa, Exclusive, &input, len, [], [], late)),
            }
            inputs.finish(isa, before);
        }
        if let Some(step) = step {
            if !T::READS_EARLY {
                let rows = [rows_of::<N>(outputs, step, count)];
                products = dot_products(isa, Exclusive, [vector], rows, len, early);
            }
            due = scales::<I, N>(isa, state, products[0], step, count);
        }
    }
}

/// The first `count` rows of a step, of which the last is repeated to make N.
#[inline(always)]
fn rows_of<'a, const N: usize>(
    outputs: MatrixMut<'a>,
    step: &Step,
    count: usize,
) -> [SpanMut<'a>; N] {
    let mut rows = [outputs.row(step.rows[0] as usize); N];
    for column in 1..N {
        rows[column] = outputs.row(step.rows[column.min(count - 1)] as usize);
    }
    rows
}

/// Alpha times each row's error, which is 0 for a row that is ignored. If a product is not finite
/// the step is skipped, so that a NaN does not spread from one row to the others.
#[inline(always)]
fn scales<I: NarrowIsa, const N: usize>(
    isa: I,
    state: &mut StepState<Exclusive>,
    products: I::F32x8,
    step: &Step,
    count: usize,
) -> Option<[f32; N]> {
    if !products.sum().is_finite() {
        return None;
    }
    let mut bits = [1; N];
    bits[0] = step.has_target ^ 1;
    let repeats = if count < N { u8::MAX << count } else { 0 };
    let products = products + ignoring(isa, (step.ignored | repeats).into());
    let errors = state.errors(Predictions::<I, N> { products, bits: &bits });
    Some(state.scales(errors))
}

/// Infinity in the lanes that have a bit in `ignored`, and in those past a group. The others are 0.
/// Added to the products, that takes those lanes out of the sigmoid's range.
#[inline(always)]
pub fn ignoring<V: Vector>(isa: V::Isa, ignored: u16) -> V {
    static ADDENDS: [[f32; 8]; 1 << GROUP] = {
        let (mut table, mut at) = ([[f32::INFINITY; 8]; 1 << GROUP], 0);
        while at < GROUP << GROUP {
            let (bits, lane) = (at / GROUP, at % GROUP);
            if bits >> lane & 1 == 0 {
                table[bits][lane] = 0.0;
            }
            at += 1;
        }
        table
    };
    V::read(isa, &ADDENDS[usize::from(ignored) % ADDENDS.len()])
}
