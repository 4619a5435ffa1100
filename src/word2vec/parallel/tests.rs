//! Training in parts takes the same steps as training in the order of the text.
//!
//! All negatives are words that the text lacks, whose output rows are 0. At a tiny rate, the change
//! of every other row is then the sum of its steps, whatever their order.

use std::iter::zip;
use std::sync::Mutex;

use super::batch::Batch;
use super::{Rounds, in_order};
use crate::runtime::Team;
use crate::view::Matrix;
use crate::word2vec::kernel::{
    Architecture, Family, InputRows, Model, NegativeSampling, Sentences, Subwords,
};
use crate::word2vec::ngrams::NgramTable;

/// The words of the text, and as many negatives after them.
const WORDS: usize = 1024;
const SIZE: usize = 21;
/// The rows of n-grams or of tags.
const FURTHER_ROWS: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Word2Vec,
    FastText,
    Doc2Vec,
}

#[derive(Clone, Copy, Debug)]
struct Case {
    kind: Kind,
    architecture: Architecture,
    window: u32,
    draws: usize,
    locks: &'static [f32],
}

/// The changes of the rows of the input vectors, the output vectors, and the n-grams or tags.
fn changes(case: Case, train: impl FnOnce(Model, &mut Vec<Batch>)) -> [Vec<Vec<f32>>; 3] {
    let Case { kind, architecture, window, draws, locks } = case;
    let slots = match architecture {
        Architecture::Concatenation { tags, .. } => (tags + 2 * window) as usize,
        _ => 1,
    };
    // Each matrix has this many rows that are not 0, and this many floats in a row.
    let shapes = [(WORDS, SIZE), (WORDS, SIZE * slots), (FURTHER_ROWS, SIZE)];
    let mut random = fastrand::Rng::with_seed(1);
    let before = shapes.map(|(rows, cols)| {
        let mut values = Vec::from_iter((0..rows * cols).map(|_| random.f32() - 0.5));
        values.resize(2 * WORDS * cols, 0.0);
        values
    });
    let mut after = before.clone();
    let [inputs, outputs, rows] = after.each_mut().map(|it| {
        let cols = it.len() / (2 * WORDS);
        Matrix::dense(&mut it[..], 2 * WORDS, cols)
    });
    let mut table = NgramTable::default();
    for word in 0..2 * WORDS {
        let mut draw = |_| random.u32(..FURTHER_ROWS as u32);
        table.push(&Vec::from_iter((0..word % 4).map(&mut draw))).unwrap();
    }
    let family = match kind {
        Kind::Word2Vec => Family::Word2Vec,
        Kind::FastText => Family::FastText(Subwords { rows, locks, table: &table }),
        Kind::Doc2Vec => Family::Doc2Vec(InputRows { rows, locks }),
    };
    let cumulative =
        &Vec::from_iter((1..=2 * WORDS).map(|it| (it.saturating_sub(WORDS) << 20) as u32));
    let negative = Some(NegativeSampling { draws, cumulative, outputs });
    let (thresholds, tree) = (None, None);
    let model = Model { architecture, family, window, inputs, locks, thresholds, tree, negative };

    // Skip-gram takes more steps in a wider window, and their sum must stay tiny.
    let is_skip_gram = matches!(architecture, Architecture::SkipGram { .. });
    let alpha = if is_skip_gram && window > 0 { 2e-4 / window as f32 } else { 1e-4 };
    // In the order of the text, FastText's skip-gram has the same pairs only with whole windows.
    let shrinks = !(is_skip_gram && kind == Kind::FastText);
    // One sentence crosses minibatches, and one batch has no word.
    let mut batches =
        Vec::from_iter([&[0, 1, 3, 40, 5000][..], &[0, 0], &[0, 700, 701]].map(|offsets| {
            let tokens = &Vec::from_iter((0..5000).map(|_| random.i32(-1..WORDS as i32)));
            // DBOW keeps the order of the text unless there are many tags.
            let short = Vec::from_iter((0..=offsets[offsets.len() - 1]).step_by(20));
            let offsets = if is_skip_gram && kind == Kind::Doc2Vec { &short } else { offsets };
            let (mut batch, sentences) = (Batch::default(), Sentences { tokens, offsets });
            // A document has two tags, none, one twice, or one that an earlier document has too.
            let tags = Vec::from_iter((0..offsets.len() as u32).map(|it| {
                [vec![it, it + 300], vec![], vec![it, it], vec![it, it.saturating_sub(3)]]
                    [it as usize % 4]
                    .clone()
            }));
            let tags_of = |sentence: usize| &tags[sentence][..];
            batch
                .prepare(model, (sentences, &tags_of), shrinks, (7, alpha, random.u64(..)))
                .unwrap();
            batch
        }));
    train(model, &mut batches);
    std::array::from_fn(|matrix| {
        let all = Vec::from_iter(zip(&after[matrix], &before[matrix]).map(|(new, old)| new - old));
        all.chunks(shapes[matrix].1).map(<[f32]>::to_vec).collect()
    })
}

fn train_in_parts(model: Model, batches: &mut Vec<Batch>) {
    let (mut rounds, team) =
        (Rounds::new(model, 1 << 30, true), &mut Team::new("test", 3).unwrap());
    let batches = Mutex::new(batches);
    let take = |index: usize, batch: &mut Batch| {
        std::mem::swap(batch, &mut batches.lock().unwrap()[index]);
        Ok(())
    };
    rounds.load(team, model, 3, take).unwrap();
    let all = std::iter::from_fn(|| rounds.next(team, model, None).unwrap());
    assert_eq!(all.map(|round| round.items).sum::<u64>(), 21);
    assert_eq!(rounds.part_count(), 8);
}

fn check(case: Case) {
    let want = changes(case, |model, batches| {
        batches.iter().for_each(|batch| _ = in_order::train_alone(model, batch, false).unwrap());
    });
    let got = changes(case, train_in_parts);
    for (matrix, (got, want)) in got.iter().zip(&want).enumerate() {
        for (word, (got, want)) in zip(got, want).take(WORDS).enumerate() {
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
        check(Case { kind: Kind::Word2Vec, architecture, window: 5, draws: 5, locks: &[1.0] });
        check(Case {
            kind: Kind::Word2Vec,
            architecture,
            window: 1,
            draws: 1,
            locks: &[0.0, 1.0, 0.5],
        });
        check(Case {
            kind: Kind::Word2Vec,
            architecture,
            window: 17,
            draws: 12,
            locks: &[1.0, 0.0],
        });
    }
}

#[test]
fn the_rows_of_ngrams_and_tags_get_them_too() {
    for (window, draws, locks) in [(3, 5, &[1.0][..]), (2, 7, &[0.0, 1.0, 0.5])] {
        for architecture in architectures() {
            check(Case { kind: Kind::FastText, architecture, window, draws, locks });
            check(Case { kind: Kind::Doc2Vec, architecture, window, draws, locks });
        }
        let architecture = Architecture::Concatenation { null_word: 4, tags: 2 };
        check(Case { kind: Kind::Doc2Vec, architecture, window, draws, locks });
        let architecture = Architecture::SkipGram { shared: false };
        check(Case { kind: Kind::Doc2Vec, architecture, window: 0, draws, locks });
    }
}

#[test]
fn a_nan_stays_in_its_row() {
    for architecture in architectures() {
        let case = Case { kind: Kind::Word2Vec, architecture, window: 5, draws: 5, locks: &[1.0] };
        let all = changes(case, |model, batches| {
            model.inputs.row(3).set(0, f32::NAN);
            model.negative.unwrap().outputs.row(WORDS + 3).set(0, f32::NAN);
            train_in_parts(model, batches);
        });
        assert_eq!(
            all.map(|matrix| matrix.iter().flatten().filter(|value| value.is_nan()).count()),
            [1, 1, 0]
        );
    }
}
