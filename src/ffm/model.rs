//! A whole classifier: it fits by AdaGrad on the logistic loss, and predicts.

use super::store::Fitted;
use super::workspace::Workspace;
use super::{FfmExamples, Step, forward, update};
use crate::runtime::{Error, Result, require, try_zeroed};

/// The settings of an [`Ffm`]. The defaults are ML.NET's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FfmOptions {
    /// The length of each latent vector. Multiples of 4 are fastest.
    pub latent_dim: u32,
    /// The passes over the examples.
    pub epochs: u32,
    /// AdaGrad's learning rate.
    pub learning_rate: f32,
    /// The L2 penalty on the linear weights.
    pub lambda_linear: f32,
    /// The L2 penalty on the latent weights.
    pub lambda_latent: f32,
    /// Whether each example is divided by its L2 norm.
    pub normalize: bool,
    /// Whether each pass takes the examples in a new random order.
    pub shuffle: bool,
    /// Seeds the initial weights and the order.
    pub seed: u64,
    /// The most bytes that the model may take while it is fitted.
    pub memory_limit: u64,
}

impl Default for FfmOptions {
    fn default() -> Self {
        Self {
            latent_dim: 20,
            epochs: 5,
            learning_rate: 0.1,
            lambda_linear: 1e-4,
            lambda_latent: 1e-4,
            normalize: true,
            shuffle: true,
            seed: 1,
            memory_limit: 8 << 30,
        }
    }
}

/// A binary classifier on sparse examples whose features are grouped in fields.
pub struct Ffm {
    options: FfmOptions,
    fitted: Option<Fitted>,
}

impl Ffm {
    /// A model that has yet to be fitted.
    pub fn new(options: FfmOptions) -> Result<Self> {
        let FfmOptions { latent_dim, epochs, learning_rate: rate, .. } = options;
        require!(latent_dim >= 1, "latent_dim", latent_dim, "be at least 1");
        require!(epochs >= 1, "epochs", epochs, "be at least 1");
        require!(rate > 0.0 && rate.is_finite(), "learning_rate", rate, "be finite and above 0");
        let penalties = [options.lambda_linear, options.lambda_latent];
        for (name, lambda) in ["lambda_linear", "lambda_latent"].into_iter().zip(penalties) {
            require!(lambda >= 0.0 && lambda.is_finite(), name, lambda, "be finite and at least 0");
        }
        Ok(Self { options, fitted: None })
    }

    /// Fits the model afresh. Each example has a label: 1, or else 0 or -1. The same examples and
    /// options give the same model on one machine. After an error the model is as it was.
    pub fn fit(&mut self, examples: FfmExamples, labels: &[f32]) -> Result<()> {
        examples.validate()?;
        let count = examples.count();
        require!(count >= 1, "count", count, "be at least 1");
        require!(
            labels.len() == count,
            "labels.len()",
            labels.len(),
            "be {count}, one per example"
        );
        for (index, &label) in labels.iter().enumerate() {
            require!(sign_of(label).is_some(), format!("labels[{index}]"), label, "be 0, 1 or -1");
        }

        let options = &self.options;
        let mut random = fastrand::Rng::with_seed(options.seed);
        let (mut fitted, mut squares) = Fitted::initial(examples, options, &mut random)?;
        let mut order: Vec<usize> = try_zeroed(count)?;
        order.iter_mut().zip(0..).for_each(|(slot, example)| *slot = example);

        let Fitted { shape, seen, weights } = &mut fitted;
        let (shape, weights, squares) = (*shape, weights.view_mut(), squares.view_mut());
        Workspace::with(shape, examples, |workspace| {
            for _ in 0..options.epochs {
                if options.shuffle {
                    random.shuffle(&mut order);
                }
                for &example in &order {
                    let (entries, sums) =
                        workspace.prepare(examples.entries(example), seen, options);
                    let response = forward(shape, entries, weights.read_only(), sums);
                    if !response.is_finite() {
                        return Err(diverged(example));
                    }
                    let sign = if labels[example] > 0.0 { 1.0 } else { -1.0 };
                    let step = Step {
                        lambda_linear: options.lambda_linear,
                        lambda_latent: options.lambda_latent,
                        learning_rate: options.learning_rate,
                        weight: 1.0,
                        slope: -sign * sigmoid(-sign * response),
                    };
                    update(shape, entries, step, sums.read_only(), weights, squares);
                }
            }
            Ok(())
        })??;
        self.fitted = Some(fitted);
        Ok(())
    }

    /// Writes the probability of label 1 for each example. An entry whose feature or field lies
    /// outside what was fitted adds nothing.
    pub fn predict(&self, examples: FfmExamples, probabilities: &mut [f32]) -> Result<()> {
        let fitted = self.fitted.as_ref();
        let fitted = fitted.ok_or_else(|| Error::invalid("model", "new", "be fitted first"))?;
        examples.validate()?;
        let (count, len) = (examples.count(), probabilities.len());
        require!(len == count, "probabilities.len()", len, "be {count}, one per example");
        Workspace::with(fitted.shape, examples, |workspace| {
            for (entries, probability) in examples.iter().zip(probabilities) {
                let (entries, sums) = workspace.prepare(entries, &fitted.seen, &self.options);
                *probability = sigmoid(forward(fitted.shape, entries, fitted.weights.view(), sums));
            }
        })
    }
}

/// +1 for the label 1, and -1 for 0 and -1.
pub(super) fn sign_of(label: f32) -> Option<f32> {
    match label {
        1.0 => Some(1.0),
        0.0 | -1.0 => Some(-1.0),
        _ => None,
    }
}

fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

fn diverged(example: usize) -> Error {
    Error::InvalidArgument(format!(
        "the response to example {example} overflows; set `normalize`, or lower `learning_rate`"
    ))
}
