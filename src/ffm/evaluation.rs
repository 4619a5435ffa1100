//! Judges weights on a share of a set, during a fit.

use std::iter::zip;

use super::arrays::resize;
use super::dataset::Dataset;
use super::loss::{Loss, Outcome};
use super::lots::Share;
use super::objective::Targets;
use super::options::FfmOptions;
use super::responses::Responder;
use super::scores::Scorer;
use super::store::Store;
use super::tiles::{Lookup, Norm};
use crate::runtime::{Result, Team, TryGrow, epochs};

/// The workers of a fit, and the reports to its caller.
pub type Driver<'a> = epochs::Driver<'a, Loss>;

/// Some weights, and the examples on which they are judged, whose entries have their rows.
pub struct Evaluation<'a, 'set> {
    pub options: &'a FfmOptions,
    pub targets: Targets,
    pub weights: &'a Store,
    pub set: &'a mut Dataset<'set>,
    pub share: Share,
}

impl Evaluation<'_, '_> {
    pub fn score(self, driver: &mut Driver) -> Result<Scorer> {
        let mut scorer = Scorer::new(self.targets);
        self.in_rounds(driver, &mut |_, outcomes| {
            outcomes.iter().try_for_each(|it| scorer.add(*it))
        })?;
        Ok(scorer)
    }

    /// Calls `take` with the outcomes of some examples at a time, in order. How many those are does
    /// not depend on the threads.
    ///
    /// Meanwhile the caller gets the latest report again, so that it can still cancel.
    pub fn in_rounds(
        self,
        driver: &mut Driver,
        take: &mut dyn FnMut(&mut Team, &[Outcome]) -> Result<()>,
    ) -> Result<()> {
        let Self { options, targets, weights, set, share } = self;
        let lookup = Lookup::new(Norm::new(options.normalize, true), None);
        let responder = Responder { weights, lookup };
        let (mut chosen, mut responses, mut outcomes) = (vec![], vec![], vec![]);
        set.rewind(None);
        while set.advance(driver.team)? {
            let (window, data) = (set.window(), set.window().data);
            let (mut examples, round_len) =
                (window.examples_in(share).peekable(), responder.round_len(data.examples));
            while examples.peek().is_some() {
                chosen.clear();
                examples.by_ref().take(round_len).try_for_each(|it| chosen.try_push(it))?;
                resize(&mut responses, chosen.len())?;
                responder.respond(driver.team, data.examples, &|at| chosen[at], &mut responses)?;
                outcomes.clear();
                for (&example, &response) in zip(&chosen, &responses) {
                    options.check_response(|| window.number(example), response)?;
                    let (target, weight) = (targets.of(data.labels[example]), data.weight(example));
                    outcomes.try_push(Outcome { target, weight, response })?;
                }
                take(driver.team, &outcomes)?;
                driver.report()?;
            }
        }
        Ok(())
    }
}
