//! The predictions of a fitted model, for arrays and for files.

use std::io::{self, Write};
use std::iter::{successors, zip};
use std::path::Path;
use std::time::Instant;

use super::arrays::resize;
use super::examples::FfmExamples;
use super::fitted::Fitted;
use super::libffm::{self, Labels};
use super::loss::Outcome;
use super::objective::{FfmObjective, Targets};
use super::options::FfmOptions;
use super::progress::{FfmProgress, Observer};
use super::responses::Responder;
use super::scores::{FfmScores, Scorer};
use super::tiles::{Lookup, Norm};
use crate::runtime::epochs::{check_cancelled, start_workers};
use crate::runtime::{Error, Result, pool, replace_file, require};
use crate::view::{Shared, SpanMut};

/// A fitted model with its settings.
#[derive(Clone, Copy)]
pub struct Predictor<'a> {
    responder: Responder<'a>,
    targets: Targets,
    workers: u32,
}

impl<'a> Predictor<'a> {
    pub fn new(options: &FfmOptions, fitted: &'a Fitted, workers: u32) -> Self {
        let norm = Norm::new(options.normalize, fitted.unseen_in_norm);
        let lookup = Lookup::new(norm, Some(&fitted.features));
        let responder = Responder { weights: &fitted.weights, lookup };
        Self { responder, targets: fitted.targets, workers }
    }

    /// Predicts on the threads of the pool. An example that overflows gets NaN, and the first such
    /// is named in an error.
    pub fn predict(self, examples: FfmExamples, predictions: &mut [f32]) -> Result<()> {
        validate(examples, "predictions.len()", predictions)?;
        #[allow(unsafe_code)]
        // SAFETY: the threads take different examples, each with its own prediction.
        let results = unsafe { Shared::new(SpanMut::from(&mut *predictions)) };
        let (count, per_thread) = (examples.count(), self.responder.part_len(examples));
        pool::share(pool::threads_for(count, per_thread), count, per_thread, &|part| {
            self.responder.for_each(examples, part, |example, response| {
                results.get().set(example, self.rounded(response).unwrap_or(f32::NAN));
            })
        })?;
        predictions.iter().position(|it| it.is_nan()).map_or(Ok(()), |it| Err(overflow(it)))
    }

    /// Calls `take` with the responses to some lines of a libffm file at a time, in order.
    pub fn respond_to_file(
        self,
        path: &Path,
        take: &mut dyn FnMut(&[f32]) -> Result<()>,
        observer: Observer,
    ) -> Result<FfmScores> {
        let Targets { objective, offset, .. } = self.targets;
        let labels = &mut Labels { objective, are_required: false, origin: Some(offset) };
        let (mut scorer, mut responses, start) =
            (Scorer::new(self.targets), vec![], Instant::now());
        let team = &mut start_workers(self.workers)?;
        libffm::read(team, path, (labels, 0), None, &mut |team, arrays, read| {
            let (data, count) = (arrays.labelled(), arrays.count());
            resize(&mut responses, count)?;
            self.responder.respond(team, data.examples, &|at| at, &mut responses)?;
            if let Some(example) = responses.iter().position(|&it| self.rounded(it).is_none()) {
                return Err(overflow(read - count + example).within(path.display()));
            }
            for (&label, &response) in zip(data.labels, &responses) {
                scorer.add(Outcome {
                    target: self.targets.of(offset + f64::from(label)),
                    weight: 1.0,
                    response,
                })?;
            }
            take(&responses)?;
            arrays.remove_first(count);
            check_cancelled(observer(&FfmProgress::reading(read as u64, start)))
        })?;
        Ok(scorer.scores())
    }

    /// Writes a prediction for each example of a libffm file, on a line of its own.
    pub fn predict_file(self, path: &Path, output: &Path, observer: Observer) -> Result<FfmScores> {
        let mut outcome = Err(Error::Cancelled);
        let saved = replace_file(output, |file| {
            let mut write = |responses: &[f32]| {
                self.write_lines(responses, file).map_err(|error| Error::writing(output, error))
            };
            outcome = self.respond_to_file(path, &mut write, observer);
            // Any error keeps the old file, and `outcome` has the real one.
            outcome.as_ref().map(drop).map_err(|_| io::ErrorKind::Interrupted.into())
        });
        match saved {
            Err(Error::Io { source, .. }) if source.kind() == io::ErrorKind::Interrupted => outcome,
            saved => saved.and(outcome),
        }
    }

    /// The probability of label 1, or a regression's label.
    pub fn prediction(self, response: f32) -> f64 {
        self.targets.prediction(response)
    }

    /// That as an `f32`, unless it overflows.
    fn rounded(self, response: f32) -> Option<f32> {
        Some(self.prediction(response) as f32).filter(|it| it.is_finite())
    }

    fn write_lines(self, responses: &[f32], file: &mut impl Write) -> io::Result<()> {
        let mut predictions = responses.iter().map(|&it| self.prediction(it));
        match self.targets.objective {
            FfmObjective::Classification => {
                predictions.try_for_each(|it| writeln!(file, "{}", it as f32))
            }
            // An `f32` would lose the differences between labels that are far from 0.
            FfmObjective::Regression => predictions.try_for_each(|it| write_double(file, it)),
        }
    }
}

/// Writes a line that reads back as `number`, and as an `f32` gives `number as f32`.
fn write_double(file: &mut impl Write, number: f64) -> io::Result<()> {
    if (number.next_down() as f32) < number.next_up() as f32 {
        // Halfway between two `f32`s, the shortest decimal may lie on the wrong side. The exact
        // one has as many places as the binary fraction has.
        let doubled = successors(Some(number), |it| Some(2.0 * it));
        let places = doubled.take_while(|&it| libm::trunc(it) != it).count();
        return writeln!(file, "{number:.places$}");
    }
    writeln!(file, "{number}")
}

/// Unstable parts for this project's Python package, which encodes tables itself.
#[cfg(feature = "bindings")]
impl Predictor<'_> {
    /// Writes the responses on the model's workers, with reports.
    pub fn respond(
        self,
        examples: FfmExamples,
        responses: &mut [f32],
        observer: Observer,
    ) -> Result<()> {
        validate(examples, "responses.len()", responses)?;
        // Starting a thread takes about as long as one part.
        let is_short = examples.count() <= 4 * self.responder.part_len(examples);
        let team = &mut start_workers(if is_short { 1 } else { self.workers })?;
        let start = Instant::now();
        for round in crate::view::blocks(0..examples.count(), self.responder.round_len(examples)) {
            let (first, done) = (round.start, round.end as u64);
            self.responder.respond(team, examples, &|at| first + at, &mut responses[round])?;
            check_cancelled(observer(&FfmProgress::reading(done, start)))?;
        }
        responses.iter().position(|it| !it.is_finite()).map_or(Ok(()), |it| Err(overflow(it)))
    }

    /// The scores of some responses, each with its label.
    pub fn score(self, responses: &[f32], labels: &[f64]) -> Result<FfmScores> {
        let mut scorer = Scorer::new(self.targets);
        for (&response, &label) in zip(responses, labels) {
            scorer.add(Outcome { target: self.targets.of(label), weight: 1.0, response })?;
        }
        Ok(scorer.scores())
    }

    /// The file of [`Self::predict_file`], for responses that are at hand.
    pub fn save_predictions(self, responses: &[f32], output: &Path) -> Result<()> {
        replace_file(output, |file| self.write_lines(responses, file))
    }
}

fn validate(examples: FfmExamples, name: &str, results: &[f32]) -> Result<()> {
    examples.validate()?;
    let (count, len) = (examples.count(), results.len());
    require!(len == count, name, len, "be {count}, one per example");
    Ok(())
}

#[cold]
fn overflow(example: usize) -> Error {
    let rule =
        format_args!("be smaller, as the response to example {example}, counted from 0, overflows");
    Error::invalid("values", "too large for this model", rule)
}

#[cfg(test)]
mod tests {
    use super::write_double;

    #[test]
    fn a_double_halfway_between_floats_reads_back_in_both_types() {
        for bits in (0..f32::MAX.to_bits()).step_by(999_983) {
            let halfway =
                f64::midpoint(f32::from_bits(bits).into(), f32::from_bits(bits + 1).into());
            for number in [halfway, -halfway, halfway.next_up(), halfway.next_down()] {
                let mut line = vec![];
                write_double(&mut line, number).unwrap();
                let text = str::from_utf8(&line).unwrap().trim_end();
                assert_eq!((text.parse(), text.parse()), (Ok(number), Ok(number as f32)), "{text}");
            }
        }
    }
}
