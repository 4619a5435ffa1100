//! Training in parts takes the same steps as training in the order of the text.
//!
//! All negatives are words that the text lacks, whose output rows are 0. At a tiny rate, the change
//! of every other row is then the sum of its steps, whatever their order.

use super::batch::Batch;
use super::{Rounds, in_order};
use crate::runtime::Team;
use crate::view::Matrix;
use crate::word2vec::kernel::{Architecture, Family, Model, NegativeSampling, Sentences};

/// The words of the text, and as many negatives after them.
const WORDS: usize = 1024;
const SIZE: usize = 21;

#[derive(Clone, Copy, Debug)]
struct Case {
    architecture: Architecture,
    window: u32,
    draws: usize,
    locks: &'static [f32],
}

/// The changes of the input rows and of the output rows.
fn changes(case: Case, train: impl FnOnce(Model, &mut Vec<Batch>)) -> [Vec<f32>; 2] {
    let mut random = fastrand::Rng::with_seed(1);
    let mut matrix = || {
        let mut values = Vec::from_iter((0..WORDS * SIZE).map(|_| random.f32() - 0.5));
        values.resize(2 * WORDS * SIZE, 0.0);
        values
    };
    let before = [matrix(), matrix()];
    let mut after = before.clone();
    let [inputs, outputs] = after.each_mut().map(|it| Matrix::dense(&mut it[..], 2 * WORDS, SIZE));
    let cumulative =
        &Vec::from_iter((1..=2 * WORDS).map(|it| (it.saturating_sub(WORDS) << 20) as u32));
    let Case { architecture, window, draws, locks } = case;
    let negative = Some(NegativeSampling { draws, cumulative, outputs });
    let model = Model {
        architecture,
        family: Family::Word2Vec,
        window,
        inputs,
        locks,
        thresholds: None,
        tree: None,
        negative,
    };

    // Skip-gram takes more steps in a wider window, and their sum must stay tiny.
    let is_cbow = matches!(architecture, Architecture::Cbow { .. });
    let alpha = if is_cbow { 1e-4 } else { 2e-4 / window as f32 };
    // One sentence crosses minibatches, and one batch has no word.
    let mut batches =
        Vec::from_iter([&[0, 1, 3, 40, 5000][..], &[0, 0], &[0, 700, 701]].map(|offsets| {
            let tokens = &Vec::from_iter((0..5000).map(|_| random.i32(-1..WORDS as i32)));
            let (mut batch, sentences) = (Batch::default(), Sentences { tokens, offsets });
            batch.prepare(model, (sentences, &|_| &[]), true, (7, alpha, random.u64(..))).unwrap();
            batch
        }));
    train(model, &mut batches);
    [0, 1].map(|it| after[it].iter().zip(&before[it]).map(|(new, old)| new - old).collect())
}

fn train_in_parts(model: Model, batches: &mut Vec<Batch>) {
    let (mut rounds, team) =
        (Rounds::new(model, 1 << 30, true), &mut Team::new("test", 3).unwrap());
    rounds.load(model, batches).unwrap();
    let all = std::iter::from_fn(|| rounds.next(team, model, &mut || ()).unwrap());
    assert_eq!(all.map(|round| round.items).sum::<u64>(), 21);
    assert_eq!(rounds.part_count(), 8);
}

fn check(case: Case) {
    let want = changes(case, |model, batches| {
        batches.iter().for_each(|batch| _ = in_order::train_alone(model, batch, false).unwrap());
    });
    let got = changes(case, train_in_parts);
    for (matrix, (got, want)) in got.iter().zip(&want).enumerate() {
        for (word, (got, want)) in got.chunks(SIZE).zip(want.chunks(SIZE)).take(WORDS).enumerate() {
            let length: f32 = want.iter().map(|value| value * value).sum();
            let error: f32 = got.iter().zip(want).map(|(a, b)| (a - b) * (a - b)).sum();
            assert!(error <= 0.03 * 0.03 * length, "{case:?}: matrix {matrix}, row {word}");
        }
    }
}

fn architectures() -> impl Iterator<Item = Architecture> {
    let both = |flag| [Architecture::SkipGram { shared: flag }, Architecture::Cbow { mean: flag }];
    [false, true].into_iter().flat_map(both)
}

#[test]
fn each_row_gets_the_steps_of_the_text() {
    for architecture in architectures() {
        check(Case { architecture, window: 5, draws: 5, locks: &[1.0] });
        check(Case { architecture, window: 1, draws: 1, locks: &[0.0, 1.0, 0.5] });
        check(Case { architecture, window: 17, draws: 12, locks: &[1.0, 0.0] });
    }
}

#[test]
fn a_nan_stays_in_its_row() {
    for architecture in architectures() {
        let case = Case { architecture, window: 5, draws: 5, locks: &[1.0] };
        let all = changes(case, |model, batches| {
            model.inputs.row(3).set(0, f32::NAN);
            model.negative.unwrap().outputs.row(WORDS + 3).set(0, f32::NAN);
            train_in_parts(model, batches);
        });
        assert_eq!(all.map(|matrix| matrix.iter().filter(|value| value.is_nan()).count()), [1, 1]);
    }
}
