//! Vectors for documents that a Doc2Vec model has not been trained on.
//!
//! A new vector is trained as the document's only tag, and all other weights stay as they are.

use super::corpus::BATCH_WORDS;
use super::kernel::{Architecture, Documents, Model, Random, Sentences, mix};
use crate::runtime::{Result, pool, try_zeroed};
use crate::view::{Matrix, Shared};

/// The steps that repay waking a thread.
const STEPS_PER_THREAD: usize = 2000;

/// How vectors are inferred.
#[derive(Clone, Copy)]
pub struct Inference {
    /// The passes over each document.
    pub epochs: u32,
    /// The learning rate of the first pass.
    pub alpha: f64,
    /// That of the last.
    pub min_alpha: f64,
    /// Whether each word's window is shortened at random.
    pub shrink_windows: bool,
}

impl Inference {
    /// The model as inference sees it: DBOW takes no steps for the words.
    pub fn view(model: Model) -> Model {
        let is_dbow = matches!(model.architecture, Architecture::SkipGram { .. });
        Model { window: if is_dbow { 0 } else { model.window }, ..model }
    }

    /// The learning rate of a pass.
    pub fn rate(&self, epoch: u32) -> f32 {
        let fall = (self.alpha - self.min_alpha) / f64::from(self.epochs.max(2) - 1);
        (self.alpha - f64::from(epoch) * fall) as f32
    }

    /// Writes a row of `vectors` for each of the valid documents, on the library's threads. It
    /// depends on nothing but the model, the document's known words and `seed`. The model is a
    /// [`Self::view`].
    pub fn run(
        &self,
        model: Model,
        documents: Sentences,
        seed: u64,
        vectors: &mut [f32],
    ) -> Result<()> {
        let (count, size) = (documents.offsets.len() - 1, model.inputs.cols());
        let steps = documents.all().len().saturating_mul(self.epochs as usize);
        #[allow(unsafe_code)]
        // SAFETY: the model is only read, and each row of the result belongs to one document.
        let shared = unsafe { Shared::new((model, Matrix::dense(vectors, count, size))) };
        let least = (STEPS_PER_THREAD * count / steps.max(1)).max(1);
        pool::share(pool::threads_for(steps, STEPS_PER_THREAD), count, least, &|range| {
            let ((model, vectors), mut passes) = (shared.get(), Documents::default());
            let mut vector = try_zeroed(size)?;
            for index in range {
                self.infer(&model, documents.get(index), seed, &mut passes, &mut vector)?;
                vectors.row(index).set_all(0, &vector);
            }
            Ok(())
        })
    }

    fn infer(
        &self,
        model: &Model,
        tokens: &[i32],
        seed: u64,
        passes: &mut Documents,
        vector: &mut [f32],
    ) -> Result<()> {
        let known = tokens.iter().filter(|&&token| token >= 0);
        let seed = known.fold(mix(seed, 0), |hash, &token| mix(hash, token as u64));
        let (mut start, size) = (fastrand::Rng::with_seed(seed), vector.len() as f32);
        vector.fill_with(|| (start.f32() - 0.5) / size);
        let mut random = Random(start.u64(..) >> 16);
        for epoch in 0..self.epochs {
            let reduction = model.reductions(self.shrink_windows);
            passes.push(model, (tokens, &[0]), self.rate(epoch), &mut random, reduction)?;
            if passes.kept() >= BATCH_WORDS {
                passes.infer(model, vector)?;
            }
        }
        passes.infer(model, vector)
    }
}
