//! The exact log-loss of a model on some sentences.

use std::iter::zip;
use std::slice;

use super::bag::Bag;
use super::context::{Context, Sum};
use super::family::Family;
use super::learn::StepState;
use super::model::Model;
use super::negatives::{StepNegatives, TargetLists};
use super::random::Random;
use super::step::Input;
use super::targets::Targets;
use super::windows::{ReducedWindows, Sentences, with_windows};
use crate::isa::{Isa, NarrowIsa, dispatch_narrow, outline};
use crate::math::log_loss;
use crate::runtime::Result;
use crate::vector;
use crate::view::{Exclusive, MatrixMut, Span, SpanMut};

/// The mean log-loss over all targets of the sentences, which is ln 2 before any training. Unlike
/// the loss that training reports, it includes the products beyond the sigmoid's table.
pub fn mean_log_loss(model: Model, sentences: Sentences) -> Result<f64> {
    with_windows(
        model,
        sentences,
        ReducedWindows::Drawn,
        &mut Random(1),
        |windows, [hidden, ..], random| {
            let (mut mean, state) =
                (Mean::default(), &mut StepState::new(Exclusive, 0.0, None, hidden));
            dispatch_narrow!(|isa| {
                for (position, &word) in windows.words.iter().enumerate() {
                    for input in windows.inputs(position, model.architecture, hidden) {
                        let input = form(isa, &model, input, hidden, state).read_only();
                        if let Some(tree) = model.tree {
                            mean.add(isa, input, tree.outputs, tree.path(word));
                        }
                        if let Some(sampling) = model.negative {
                            let mut negatives = StepNegatives::new(sampling, random);
                            let mut lists = TargetLists::new(word, sampling.draws);
                            while let Some((targets, _)) =
                                lists.next(isa, &mut negatives, &mut state.queue)
                            {
                                mean.add(isa, input, sampling.outputs, targets);
                            }
                        }
                    }
                }
                mean.sum / mean.count.max(1) as f64
            })
        },
    )
}

/// The vector of an input of word2vec or of FastText.
#[inline(always)]
fn form<'a, I: NarrowIsa>(
    isa: I,
    model: &Model<'a>,
    input: Input<'a>,
    hidden: SpanMut<'a>,
    state: &mut StepState<Exclusive>,
) -> SpanMut<'a> {
    let Family::FastText(subwords) = &model.family else {
        return input.vector(isa, model.inputs, state);
    };
    let (words, factor) = match &input {
        Input::Word(word) => {
            (Context::list(slice::from_ref(word)), subwords.skip_gram_factor(*word))
        }
        Input::Context(context, _) => {
            let rows: usize = context.words().map(|word| 1 + subwords.table.of(word).len()).sum();
            (*context, if context.mean { 1.0 / rows.max(1) as f32 } else { 1.0 })
        }
    };
    hidden.clear(isa);
    for index in 0..words.len() {
        let factor = if index + 1 == words.len() { factor } else { 1.0 };
        let total = Sum { factor, adds: true, output: hidden };
        Bag::of_word(model, subwords, &words.word(index)).sum(isa, total, state);
    }
    hidden
}

#[derive(Default)]
struct Mean {
    sum: f64,
    count: usize,
}

impl Mean {
    #[inline(always)]
    fn add<I: Isa>(&mut self, isa: I, input: Span, outputs: MatrixMut, targets: Targets) {
        outline!(
            isa,
            for (&row, &bit) in zip(targets.rows, targets.bits) {
                let product =
                    vector::dot_f64(isa, input, outputs.row(row as usize).read_only()) as f32;
                let margin = if bit == 0 { product } else { -product };
                self.sum += f64::from(log_loss(margin).0);
                self.count += 1;
            }
        )
    }
}
