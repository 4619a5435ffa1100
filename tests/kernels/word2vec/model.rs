//! The steps, batches and scores of `word2vec.h` in float64.

use std::iter::{repeat, repeat_n, zip};

use super::call::*;
use crate::support::U;

/// Asserts that `got` is `want`, at the tolerance of the recorded cases.
#[track_caller]
pub fn assert_close(name: impl std::fmt::Debug, got: f64, want: f64) {
    assert!((got - want).abs() <= 1e-5 + 1e-5 * want.abs(), "{name:?}: got {got}, want {want}");
}

pub fn draw(state: &mut u64) -> u64 {
    let value = *state >> 16;
    *state = ((25_214_903_917 * u128::from(*state) + 11) % (1 << 48)) as u64;
    value
}

/// An entry of the table S.
pub fn sigmoid(slot: usize) -> f32 {
    let share = f64::from((slot as f64 / 1000.0) as f32);
    let e = f64::from((6.0 * (2.0 * share - 1.0)).exp() as f32);
    (e / (e + 1.0)) as f32
}

fn sigmoid_at(f: f64) -> f64 {
    sigmoid((83.0 * (f + 6.0)) as usize).into()
}

/// A row and its label.
type Target = (usize, f64);

fn path_targets(points: &[u32], codes: &[u8]) -> Vec<Target> {
    zip(points, codes).map(|(&node, &code)| (node as usize, f64::from(1 - code))).collect()
}

/// The words of `sentence` within `reach` of the one at `centre`.
fn context(sentence: &[usize], centre: usize, reach: usize) -> Vec<usize> {
    let places = centre.saturating_sub(reach)..sentence.len().min(centre + reach + 1);
    places.filter(|&place| place != centre).map(|place| sentence[place]).collect()
}

/// A row of a matrix.
struct Row {
    values: Vec<f64>,
    written: bool,
}

impl Row {
    fn new(values: impl Iterator<Item = f64>) -> Self {
        Self { values: values.collect(), written: false }
    }

    fn add(&mut self, factor: f64, other: &Self) {
        zip(&mut self.values, &other.values).for_each(|(sum, value)| *sum += factor * value);
        self.written = true;
    }
}

/// A network as it should be after some calls.
pub struct Model<'a> {
    network: &'a Network,
    /// The rows of `syn0`, `syn1` and `syn1neg`.
    matrices: [Vec<Row>; 3],
    alpha: f64,
    pub state: u64,
    pub loss: f64,
    /// Whether a product was so near a slot's edge that float32 may put it on the other side.
    pub near_an_edge: bool,
}

impl<'a> Model<'a> {
    fn new(network: &'a Network, alpha: f32, state: u64, loss: f64) -> Self {
        let matrices = network.matrices().map(|(_, matrix)| {
            let rows = matrix.before().chunks(network.settings.size as usize);
            rows.map(|row| Row::new(row.iter().copied().map(f64::from))).collect()
        });
        Self { network, matrices, alpha: alpha.into(), state, loss, near_an_edge: false }
    }

    pub fn after_step(network: &'a Network, step: &Step) -> Self {
        let mut model = Self::new(network, step.alpha, step.next_random, step.loss[0].into());
        let index = |m: i32| step.indexes[m as usize] as usize;
        let (word, inputs) = match step.mode.0 {
            SkipGram => (step.word_index as usize, vec![step.word2_index as usize]),
            Cbow => (index(step.i), (step.j..step.k).filter(|&m| m != step.i).map(index).collect()),
        };
        let targets = match step.mode.1 {
            Hierarchical => path_targets(&step.word_point, &step.word_code),
            Negative => model.draw_targets(word),
        };
        model.learn(step.mode.1, &inputs, &targets);
        model
    }

    /// The model, and the number of words kept.
    pub fn after_batch(network: &'a Network, batch: &Batch) -> (Self, i64) {
        let Settings { hs, negative, window, shrink_windows, .. } = network.settings;
        let mut model = Self::new(network, batch.alpha, batch.next_random[0], batch.loss[0]);
        let keep = |ends: &[u64]| model.keep(&batch.tokens[ends[0] as usize..ends[1] as usize]);
        let sentences = Vec::from_iter(batch.offsets.windows(2).map(keep));
        let kept = sentences.concat().len();
        let reductions = Vec::from_iter((0..kept).map(|p| match shrink_windows {
            0 => 0,
            _ if batch.reduced_windows.ptr().is_null() => draw(&mut model.state) % window as u64,
            _ => batch.reduced_windows[p].into(),
        }));
        let mut reaches = reductions.iter().map(|&reduction| window as usize - reduction as usize);
        for sentence in &sentences {
            for (centre, &word) in sentence.iter().enumerate() {
                let context = context(sentence, centre, reaches.next().unwrap());
                for inputs in batch.architecture.inputs(&context) {
                    if hs != 0 {
                        model.learn(Hierarchical, inputs, &model.path_of(word));
                    }
                    if negative > 0 {
                        let targets = model.draw_targets(word);
                        model.learn(Negative, inputs, &targets);
                    }
                }
            }
        }
        (model, kept as i64)
    }

    /// A score is minus the loss of hierarchical steps that change nothing.
    pub fn after_score(network: &'a Network, architecture: Architecture, tokens: &[i32]) -> Self {
        let mut model = Self::new(network, 0.0, 0, 0.0);
        let sentence = Vec::from_iter(tokens.iter().filter_map(|&token| token.try_into().ok()));
        for (centre, &word) in sentence.iter().enumerate() {
            let context = context(&sentence, centre, network.settings.window as usize);
            for inputs in architecture.inputs(&context) {
                model.learn(Hierarchical, inputs, &model.path_of(word));
            }
        }
        model
    }

    /// Asserts that the network has followed. A row that the model left alone has kept its bits.
    #[track_caller]
    pub fn assert_followed(&self) {
        for ((name, matrix), rows) in zip(self.network.matrices(), &self.matrices) {
            let wanted = rows.iter().flat_map(|row| zip(&row.values, repeat(row.written)));
            for (at, (&want, written)) in wanted.enumerate() {
                let (got, before) = (matrix[at], matrix.before()[at]);
                if !written {
                    assert_eq!(got.to_bits(), before.to_bits(), "{name}[{at}] changed");
                } else if want == f64::from(before) {
                    assert_eq!(got, before, "{name}[{at}] moved");
                } else {
                    assert_close((name, at), got.into(), want);
                }
            }
        }
        assert!(self.network.words_lockf.is_untouched() && self.network.cum_table.is_untouched());
    }

    fn keep(&mut self, tokens: &[i32]) -> Vec<usize> {
        let Network { settings, sample_int, .. } = self.network;
        let known = tokens.iter().filter_map(|&token| usize::try_from(token).ok());
        let stays =
            |&w: &usize| settings.sample == 0 || draw(&mut self.state) <= sample_int[w].into();
        known.filter(stays).collect()
    }

    fn path_of(&self, word: usize) -> Vec<Target> {
        let Network { points, codes, code_offsets, .. } = self.network;
        let path = code_offsets[word] as usize..code_offsets[word + 1] as usize;
        path_targets(&points[path.clone()], &codes[path])
    }

    fn draw_targets(&mut self, word: usize) -> Vec<Target> {
        let table = &self.network.cum_table;
        let mut targets = vec![(word, 1.0)];
        for _ in 0..self.network.settings.negative {
            let r = draw(&mut self.state) % u64::from(table[table.len() - 1]);
            let row = table.partition_point(|&entry| u64::from(entry) < r);
            if row != word {
                targets.push((row, 0.0));
            }
        }
        targets
    }

    /// A CBOW step. With one input, it is a skip-gram step.
    fn learn(&mut self, objective: Objective, inputs: &[usize], targets: &[Target]) {
        let Network { settings, words_lockf, .. } = self.network;
        let [syn0, syn1, syn1neg] = &mut self.matrices;
        let outputs = if objective == Hierarchical { syn1 } else { syn1neg };
        let q = 1.0 / inputs.len().max(1) as f64;
        let (forward, backward) = if settings.cbow_mean != 0 { (q, 1.0) } else { (1.0, q) };
        let [mut h, mut e] = [(); 2].map(|()| Row::new(repeat_n(0.0, settings.size as usize)));
        inputs.iter().for_each(|&c| h.add(forward, &syn0[c]));
        for &(row, y) in targets {
            let products = zip(&h.values, &outputs[row].values).map(|(h, o)| h * o);
            let (f, magnitude): (f64, f64) = (products.clone().sum(), products.map(f64::abs).sum());
            let to_edge = (f - (83.0 * f).round().clamp(-498.0, 498.0) / 83.0).abs();
            self.near_an_edge |= to_edge < 8.0 * U * magnitude;
            if -6.0 < f && f < 6.0 {
                let g = (y - sigmoid_at(f)) * self.alpha;
                e.add(g, &outputs[row]);
                outputs[row].add(g, &h);
                self.loss -= f64::from(sigmoid_at((2.0 * y - 1.0) * f).ln() as f32);
            }
        }
        for &c in inputs {
            syn0[c].add(f64::from(words_lockf[c % words_lockf.len()]) * backward, &e);
        }
    }
}

impl Architecture {
    /// The input words of each step that a context causes.
    fn inputs(self, context: &[usize]) -> Vec<&[usize]> {
        match self {
            SkipGram => context.chunks(1).collect(),
            Cbow => vec![context],
        }
    }
}
