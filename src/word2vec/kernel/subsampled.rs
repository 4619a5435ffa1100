//! Training in two calls, for a caller who draws the reduced windows itself.
//!
//! Such a caller has to know how many words are kept before it can train. Counting them, and
//! subsampling again to train, would read the thresholds twice, and another thread of a Python
//! program may change those in between. Here they are read once, and the kept words are stored.

use super::model::Model;
use super::operations::CheckedBatch;
use super::random::Random;
use super::validate::{self, Names};
use super::windows::{ReducedWindows, Sentences, keeps};
use crate::runtime::{Result, require};

/// Sentences without their unknown words, and without those that subsampling has dropped.
#[derive(Default)]
pub struct Subsampled {
    tokens: Vec<i32>,
    offsets: Vec<u64>,
}

impl Subsampled {
    /// Subsamples the parts of some [`Sentences`] in place, with the draws that a batch would take.
    pub fn new(
        model: Model,
        mut tokens: Vec<i32>,
        mut offsets: Vec<u64>,
        random: &mut Random,
        names: &Names,
    ) -> Result<Self> {
        let sentences = Sentences { tokens: &tokens, offsets: &offsets };
        validate::sentences(sentences, model.word_count(), names)?;
        let (mut start, mut len) = (offsets.first().copied().unwrap_or(0), 0);
        for end in &mut offsets {
            for index in start as usize..*end as usize {
                let token = tokens[index];
                tokens[len] = token;
                len += usize::from(keeps(token, model.thresholds, random));
            }
            start = std::mem::replace(end, len as u64);
        }
        tokens.truncate(len);
        tokens.shrink_to_fit();
        Ok(Self { tokens, offsets })
    }

    /// The number of kept words.
    pub fn count(&self) -> usize {
        self.tokens.len()
    }

    /// The kept words. A sentence may be empty.
    pub fn sentences(&self) -> Sentences<'_> {
        Sentences { tokens: &self.tokens, offsets: &self.offsets }
    }

    /// [`CheckedBatch::train`] on all of the kept words, with a reduction for each.
    pub fn train(
        &self,
        model: Model,
        reductions: &[u32],
        alpha: f32,
        random: &mut Random,
        loss: Option<&mut f64>,
        names: &Names,
    ) -> Result<usize> {
        let (len, count) = (reductions.len(), self.count());
        require!(len == count, "reduced_windows.len()", len, "be {count}, one per kept word");
        let model = Model { thresholds: None, ..model };
        let batch = CheckedBatch::new(model, self.sentences(), names)?;
        batch.train(ReducedWindows::Given(reductions), alpha, random, loss)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::Matrix;
    use crate::word2vec::kernel::{Architecture, Family, NegativeSampling};

    const NAMES: Names = Names {
        word_count: "words",
        token: "tokens[]",
        token_hint: "",
        has_tree: "tree",
        path_offset: "offsets[]",
        path_node: "nodes[]",
        cumulative: "cumulative[]",
        cumulative_len: "cumulative.len()",
        locks_len: "locks.len()",
    };
    const TOKENS: [i32; 16] = [3, 0, 1, -1, 2, 3, 0, 0, 1, 2, 3, -1, 1, 2, 0, 3];
    const OFFSETS: [u64; 5] = [1, 6, 6, 7, 15];
    const THRESHOLDS: [u32; 4] = [1 << 31, u32::MAX, 3 << 30, 0];

    /// The kept words, the random state, the loss and the weights that `train` leaves.
    fn outcome(
        train: impl FnOnce(Model, &mut Random, &mut f64) -> usize,
    ) -> (usize, u64, f64, [[f32; 12]; 2]) {
        let mut weights = [0.1, -0.05].map(|step| std::array::from_fn(|at| step * at as f32));
        let [inputs, outputs] = weights.each_mut().map(|it| Matrix::dense(&mut it[..], 4, 3));
        let model = Model {
            architecture: Architecture::SkipGram { shared: false },
            family: Family::Word2Vec,
            window: 3,
            inputs,
            locks: &[1.0],
            thresholds: Some(&THRESHOLDS),
            tree: None,
            negative: Some(NegativeSampling { draws: 2, cumulative: &[5, 9, 12, 14], outputs }),
        };
        let (mut random, mut loss) = (Random(0x1234_5678_9ABC), 0.0);
        (train(model, &mut random, &mut loss), random.0, loss, weights)
    }

    fn reductions(count: usize) -> Vec<u32> {
        Vec::from_iter((0..count as u32).map(|word| word % 3))
    }

    #[test]
    fn it_trains_as_one_batch_does_even_if_the_thresholds_change_meanwhile() {
        let want = outcome(|model, random, loss| {
            let sentences = Sentences { tokens: &TOKENS, offsets: &OFFSETS };
            let batch = CheckedBatch::new(model, sentences, &NAMES).unwrap();
            let given = reductions(batch.count_kept(*random));
            batch.train(ReducedWindows::Given(&given), 0.1, random, Some(loss)).unwrap()
        });
        assert!((3..=10).contains(&want.0) && want.2 > 0.0, "{want:?}");
        for later in [THRESHOLDS, [0; 4], [u32::MAX; 4]] {
            let got = outcome(|model, random, loss| {
                let kept = Subsampled::new(model, TOKENS.into(), OFFSETS.into(), random, &NAMES);
                let (kept, model) = (kept.unwrap(), Model { thresholds: Some(&later), ..model });
                let too_few = reductions(kept.count() - 1);
                assert!(kept.train(model, &too_few, 0.1, random, None, &NAMES).is_err());
                let given = reductions(kept.count());
                kept.train(model, &given, 0.1, random, Some(loss), &NAMES).unwrap()
            });
            assert_eq!(got, want);
        }
    }
}
