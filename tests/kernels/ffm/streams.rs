//! What many partial fits learn.

use lanekit::ffi::ffm::*;

use super::examples::{Examples, RATING_NOISE, Row, noisy, ratings, relabelled};
use super::owned::{Machine, defaults, regression};
use super::reference::assert_close;
use super::saved::Saved;
use super::shapes::Form;
use crate::support::{assert_ok, lock_settings};

fn feed(machine: &Machine, rows: &[Row], part_len: usize) {
    rows.chunks(part_len).for_each(|part| assert_ok(machine.partial_fit(&Examples::new(part))));
}

#[test]
fn training_on_parts_comes_near_one_pass_over_the_whole() {
    let (rows, _settings) = (Form::Gaps.rows(6, 60, 11_000), lock_settings());
    let (training, held_out) = (&rows[..8000], Examples::new(&rows[8000..]));
    for objective in [LK_FFM_CLASSIFICATION, LK_FFM_REGRESSION] {
        let errors = [8000, 500, 20].map(|part_len| {
            let machine = Machine::new(&LkFfmOptions { objective, latent_dim: 4, ..defaults() });
            feed(&machine, training, part_len);
            assert_eq!(Saved::parse(&machine.saved()).number("examples_fitted"), 8000.0);
            held_out.squared_error(&machine.predict(&held_out))
        });
        let gains = errors.map(|error| held_out.moments()[1] - error);
        assert!(gains[0] > 0.02 && gains.iter().all(|&gain| gain > 0.9 * gains[0]), "{gains:?}");
    }
}

#[test]
fn training_goes_on_almost_as_well_without_the_sums() {
    let (rows, _settings) = (noisy(1, 9000), lock_settings());
    let (first, held_out) = (Machine::new(&defaults()), Examples::new(&rows[7000..]));
    feed(&first, &rows[..4000], 4000);
    let loss = |machine: &Machine| held_out.loss(&machine.predict(&held_out));
    let [with_sums, without] = [first.checkpoint(), first.saved()].map(|file| {
        let machine = Machine::load(file);
        feed(&machine, &rows[4000..7000], 1000);
        loss(&machine)
    });
    assert!(with_sums < loss(&first) && without < with_sums + 0.01, "{with_sums}, {without}");
}

#[test]
fn a_new_scale_of_the_labels_keeps_the_predictions() {
    let (rows, _settings) = (ratings(1, 100), lock_settings());
    let examples = Examples::new(&rows);
    let machine = Machine::fitted(&regression(), &examples);
    let scale = || Saved::parse(&machine.saved()).number("label_scale");
    let (before, first_scale) = (machine.predict(&examples), scale());
    // Steps this small change no prediction. Most features are not in the two examples.
    assert_ok(machine.set_options(|options| options.learning_rate = 1e-30));
    feed(&machine, &relabelled(&rows[..2], |label| 2.0 * label), 2);
    assert_eq!(scale(), first_scale);
    feed(&machine, &relabelled(&rows[..2], |label| 100.0 * label), 2);
    assert!(scale() > 10.0 * first_scale);
    assert_close(&machine.predict(&examples), &before, 1e-5);
}

#[test]
fn training_follows_labels_that_outgrow_those_of_the_first_part() {
    let (rows, _settings) = (relabelled(&ratings(1, 12_500), |it| 1e6 * it), lock_settings());
    let held_out = Examples::new(&rows[12_000..]);
    let starts: [fn(f32) -> f32; 4] = [|it| it, |it| 3e6 + 1e3 * it, |_| 0.0, |_| 3e6];
    let errors = starts.map(|start| {
        let machine = Machine::new(&regression());
        feed(&machine, &relabelled(&ratings(2, 100), start), 100);
        feed(&machine, &rows[..12_000], 500);
        held_out.squared_error(&machine.predict(&held_out)) / 1e12
    });
    assert!(errors.iter().all(|&error| error < 2.0 * RATING_NOISE), "{errors:?}");
}
