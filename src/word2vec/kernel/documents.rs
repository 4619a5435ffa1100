//! Doc2Vec in gensim's order, in which each document has a random stream of its own.

use super::bag_steps::{Run, train_bags};
use super::family::Family;
use super::input_rows::InputRows;
use super::learn::StepState;
use super::model::{Architecture, Model};
use super::negatives::Stream;
use super::random::Random;
use super::window_list::WindowList;
use super::windows::with_scratch;
use crate::runtime::{Result, TryGrow};
use crate::view::{Exclusive, Matrix, ReadOnly, Sharing};

/// Documents whose random draws have been settled.
#[derive(Default)]
pub struct Documents {
    list: WindowList,
    runs: Vec<Run>,
    streams: Vec<Stream>,
}

impl Documents {
    /// Appends a document of valid tokens and tags, to be trained at the rate `alpha`. `random`
    /// advances by all of its draws. `reduction` gives the amount by which each kept word's window
    /// is narrowed, which is below the window.
    ///
    /// It returns the number of kept words and tags.
    pub fn push(
        &mut self,
        model: &Model,
        document: (&[i32], &[u32]),
        alpha: f32,
        random: &mut Random,
        reduction: impl FnMut(&mut Random) -> u32,
    ) -> Result<usize> {
        let start = self.kept();
        let counted = self.list.push_document(model, document, random, reduction)?;
        let (windows, end) = (self.list.windows(), self.kept());
        let steps = match model.architecture {
            Architecture::SkipGram { .. } => {
                windows.pairs_at(start..end) + windows.tag_pairs_at(start..end)
            }
            _ => end - start,
        };
        let draws = steps * model.negative.map_or(0, |sampling| sampling.draws);
        if end > start {
            self.runs.try_push(Run { end, alpha })?;
            self.streams.try_push(Stream { random: *random, draws })?;
        }
        random.skip(draws as u64);
        Ok(counted)
    }

    /// The number of words that subsampling has kept.
    pub fn kept(&self) -> usize {
        self.list.windows().words.len()
    }

    /// Trains the model on the documents, and forgets them.
    pub fn train(&mut self, model: &Model) -> Result<()> {
        self.take_steps(model, Exclusive)
    }

    /// Trains `vector` alone, which stands for the tag 0, and forgets the documents. The model's
    /// weights are only read.
    pub fn infer(&mut self, model: &Model, vector: &mut [f32]) -> Result<()> {
        let tags = InputRows { rows: Matrix::dense(vector, 1, model.inputs.cols()), locks: &[1.0] };
        self.take_steps(&Model { locks: &[0.0], family: Family::Doc2Vec(tags), ..*model }, ReadOnly)
    }

    fn take_steps(&mut self, model: &Model, sharing: impl Sharing) -> Result<()> {
        with_scratch(model, 0, |[work, rows @ ..]: [_; 3], _| {
            let state = StepState::new(sharing, 0.0, None, work);
            train_bags(model, &self.list.windows(), (&self.runs, &self.streams), rows, state)
        })??;
        self.list.clear();
        self.runs.clear();
        self.streams.clear();
        Ok(())
    }
}
