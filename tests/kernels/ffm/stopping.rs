//! Early stopping.

use lanekit::ffi::ffm::LkFfmOptions;

use super::examples::{Examples, noisy};
use super::owned::{Listener, Machine, epoch_losses, overfitting};
use super::reference::assert_close;
use super::saved::Saved;
use crate::support::{assert_ok, each_backend, floats_around, lock_settings};

/// The model, and the validation loss of each epoch that ran.
fn fit(options: LkFfmOptions, training: &Examples, validation: &Examples) -> (Machine, Vec<f64>) {
    let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
    assert_ok(machine.fit_with(training, Some(validation), Some(&listener)));
    (machine, epoch_losses(&listener).into_iter().map(|[_, loss]| loss).collect())
}

/// The epochs that run, and those that are kept, by the rule of the header.
pub fn expected(losses: &[f64], patience: usize) -> [usize; 2] {
    let best = |ran: usize| 1 + (0..ran).min_by(|&a, &b| losses[a].total_cmp(&losses[b])).unwrap();
    let ran = (1..losses.len()).find(|&ran| ran - best(ran) == patience).unwrap_or(losses.len());
    [ran, best(ran)]
}

fn weight_bits(machine: &Machine) -> [Vec<u32>; 3] {
    ["intercept", "linear", "latent"].map(|name| Saved::parse(&machine.saved()).array(name))
}

#[test]
fn it_stops_when_its_patience_ends_and_keeps_the_bits_of_the_best_epoch() {
    let (training, validation) = (Examples::new(&noisy(1, 100)), Examples::new(&noisy(2, 60)));
    let validation = validation.weighted(floats_around(1.0, 1.0, 1, 60));
    each_backend(|_| {
        // A loss that rises for a moment, falls further, and then rises for good.
        let telling = |seed| {
            let options =
                LkFfmOptions { seed, patience: 0, epochs: 15, learning_rate: 0.5, ..overfitting() };
            let all = fit(options, &training, &validation).1;
            let [[_, hasty], [ran, patient]] = [1, 3].map(|patience| expected(&all, patience));
            (hasty < patient && ran < all.len()).then_some((options, all))
        };
        let (options, all) = (0..100).find_map(telling).unwrap();
        for patience in [0, 1, 3, u32::MAX] {
            let (machine, losses) =
                fit(LkFfmOptions { patience, ..options }, &training, &validation);
            let [ran, kept] =
                if patience == 0 { [all.len(); 2] } else { expected(&all, patience as usize) };
            assert_eq!((&losses[..], machine.sizes()[2]), (&all[..ran], kept), "{patience}");
            let shorter =
                Machine::fitted(&LkFfmOptions { epochs: kept as u32, ..options }, &training);
            assert!(weight_bits(&machine) == weight_bits(&shorter), "{patience}");
            assert_close(
                &[losses[kept - 1]],
                &[validation.loss(&machine.predict(&validation))],
                1e-5,
            );
            assert_eq!(Machine::load(machine.saved()).sizes(), machine.sizes());
        }
    });
}

#[test]
fn an_equal_loss_is_no_new_lowest() {
    let (unseen, _settings) = (Examples::new(&[(1.0, vec![(0, 99, 1.0)])]), lock_settings());
    // Steps this small leave the intercept at the even odds of the examples.
    let options = LkFfmOptions { patience: 3, learning_rate: 1e-30, ..overfitting() };
    let (machine, losses) = fit(options, &Examples::small(), &unseen);
    assert_close(&losses, &[2f64.ln(); 4], 1e-7);
    assert_eq!(machine.sizes()[2], 1);
}

#[test]
fn a_falling_loss_keeps_the_last_epoch() {
    let (examples, _settings) = (Examples::small(), lock_settings());
    let options = LkFfmOptions { epochs: 4, learning_rate: 0.1, ..overfitting() };
    let (machine, losses) = fit(options, &examples, &examples);
    assert!(losses.len() == 4 && losses.is_sorted_by(|a, b| a > b), "{losses:?}");
    assert!(machine.saved() == Machine::fitted(&options, &examples).saved());
}
