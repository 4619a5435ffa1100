//! The log-likelihood of a sentence.

use super::learn::StepState;
use super::model::{Model, Tree};
use super::random::Random;
use super::sigmoid::Predictions;
use super::step::Input;
use super::windows::{ReducedWindows, Sentences, with_windows};
use crate::isa::{NarrowIsa, Vector, dispatch_narrow};
use crate::runtime::Result;
use crate::vector;
use crate::view::{Exclusive, MatrixMut};

/// The log-likelihood of a valid sentence under hierarchical softmax. No word is subsampled, and no
/// window is reduced.
pub fn score_unchecked(model: Model, tree: Tree, sentence: Sentences) -> Result<f64> {
    let model = Model { thresholds: None, ..model };
    with_windows(
        model,
        sentence,
        ReducedWindows::None,
        &mut Random(0),
        |windows, [hidden, ..], _| {
            let (mut total, state) = (0.0, &mut StepState::new(Exclusive, 0.0, None, hidden));
            dispatch_narrow!(|isa| {
                for (position, &word) in windows.words.iter().enumerate() {
                    for input in windows.inputs(position, model.architecture, hidden) {
                        total += predict(isa, model.inputs, input, tree, word, state);
                    }
                }
                total
            })
        },
    )
}

#[inline(always)]
fn predict<'a, I: NarrowIsa>(
    isa: I,
    inputs: MatrixMut<'a>,
    input: Input<'a>,
    tree: Tree,
    word: u32,
    state: &mut StepState<Exclusive>,
) -> f64 {
    let (input, path, mut sum) =
        (input.vector(isa, inputs, state).read_only(), tree.path(word), 0.0);
    for (&row, &bit) in path.rows.iter().zip(path.bits) {
        let product = vector::dot(isa, input, tree.outputs.row(row as usize).read_only());
        sum += state.sigmoid.log_likelihood(Predictions::<I, 1> {
            products: Vector::splat(isa, product),
            bits: &[bit],
        });
    }
    sum
}
