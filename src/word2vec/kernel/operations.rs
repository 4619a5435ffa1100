//! The operations on a caller's own model. Each checks its arguments before it writes anything.

use super::batch::train_unchecked;
use super::input_rows::InputRows;
use super::learn::StepState;
use super::model::Model;
use super::random::Random;
use super::score::score_unchecked;
use super::step::{Input, Learner, Objective, single_unchecked};
use super::validate::{self, Names};
use super::windows::{self, ReducedWindows, Sentences};
use crate::runtime::{Error, Result};
use crate::view::{Exclusive, MatrixMut, SpanMut};

/// How many of the tokens a batch would keep, if it started from the state `random`.
pub fn count_kept(
    tokens: &[i32],
    words: usize,
    thresholds: Option<&[u32]>,
    random: Random,
    names: &Names,
) -> Result<usize> {
    validate::sentences(Sentences { tokens, offsets: &[0, tokens.len() as u64] }, words, names)?;
    Ok(windows::count_kept(tokens, thresholds, random))
}

/// The log-likelihood of one sentence under hierarchical softmax. It writes no weight.
pub fn score(model: Model, tokens: &[i32], names: &Names) -> Result<f64> {
    let tree = model.tree.ok_or_else(|| Error::invalid(names.has_tree, 0, "be set for a score"))?;
    let sentence = Sentences { tokens, offsets: &[0, tokens.len() as u64] };
    validate::window(model.window)?;
    validate::sentences(sentence, model.word_count(), names)?;
    validate::paths(tree, tokens, names)?;
    score_unchecked(model, tree, sentence)
}

/// A model, and sentences that it can be trained on.
#[derive(Clone, Copy)]
pub struct CheckedBatch<'a> {
    model: Model<'a>,
    sentences: Sentences<'a>,
}

impl<'a> CheckedBatch<'a> {
    /// Checks the model, the sentences, and the paths of their words.
    pub fn new(model: Model<'a>, sentences: Sentences<'a>, names: &Names) -> Result<Self> {
        model.validate(names)?;
        validate::sentences(sentences, model.word_count(), names)?;
        if let Some(tree) = model.tree {
            validate::paths(tree, sentences.all(), names)?;
        }
        Ok(Self { model, sentences })
    }

    /// How many words [`Self::train`] would keep, if it started from the state `random`.
    pub fn count_kept(&self, random: Random) -> usize {
        windows::count_kept(self.sentences.all(), self.model.thresholds, random)
    }

    /// Trains the model, adds to `loss`, and returns the number of kept words.
    ///
    /// # Panics
    /// If fewer reductions are given than words are kept.
    pub fn train(
        &self,
        reduced: ReducedWindows,
        alpha: f32,
        random: &mut Random,
        loss: Option<&mut f64>,
    ) -> Result<usize> {
        if let ReducedWindows::Given(reductions) = reduced {
            validate::reduced_windows(reductions, self.model.window)?;
        }
        train_unchecked(self.model, self.sentences, reduced, alpha, random, loss)
    }
}

/// One step of skip-gram or CBOW, outside any batch.
pub struct SingleStep<'a> {
    /// The input vectors, with a row for each word that the step names.
    pub inputs: MatrixMut<'a>,
    /// See [`Model::locks`].
    pub locks: &'a [f32],
    /// The learning rate.
    pub alpha: f32,
    /// Scratch for one row.
    pub work: SpanMut<'a>,
    /// The running loss, if it is wanted.
    pub loss: Option<&'a mut f32>,
}

impl<'a> SingleStep<'a> {
    /// Trains `input` to predict `objective`.
    #[inline(always)]
    pub fn train(self, input: Input<'a>, objective: Objective, names: &Names) -> Result<()> {
        let Self { inputs, locks, alpha, work, loss } = self;
        validate::locks(locks, names)?;
        if let Objective::Negative(_, sampling, _) = &objective {
            validate::negative_sampling(sampling, names)?;
        }
        let state = StepState::new(Exclusive, alpha, loss.as_deref().copied().map(f64::from), work);
        let mut learner = Learner { inputs: InputRows { rows: inputs, locks }, state };
        single_unchecked(&mut learner, input, objective);
        if let Some((loss, total)) = loss.zip(learner.state.loss) {
            *loss = total as f32;
        }
        Ok(())
    }
}
