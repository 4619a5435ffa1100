//! `validation_fraction`.

use lanekit::ffi::ffm::*;

use super::examples::{Examples, noisy};
use super::owned::{Listener, Machine, epoch_losses, overfitting};
use super::reference::assert_close;
use super::saved::Saved;
use super::visits::{numbered, still, visits};
use crate::support::{assert_ok, lock_settings};

/// The examples that a fit to [`numbered`] ones never learns. It must learn the others throughout.
fn held_out(machine: &Machine) -> Vec<usize> {
    let visits = visits(machine);
    assert!(visits.iter().all(|&it| it == 0 || it as usize == machine.sizes()[2]), "{visits:?}");
    (0..visits.len()).filter(|&example| visits[example] == 0).collect()
}

#[test]
fn the_share_has_each_label_in_proportion_and_follows_the_seed() {
    let (examples, _settings) = (Examples::new(&numbered(180)), lock_settings());
    let [first, second] = [1, 2].map(|seed| {
        let options = LkFfmOptions { seed, validation_fraction: 0.3, patience: 0, ..still() };
        let held_out = held_out(&Machine::fitted(&options, &examples));
        let by_label = [0, 1].map(|label| held_out.iter().filter(|&it| it % 2 == label).count());
        let early = held_out.iter().filter(|&&it| it < 90).count();
        assert!(
            by_label.iter().all(|it| it.abs_diff(27) <= 2) && early.abs_diff(27) <= 4,
            "{held_out:?}"
        );
        held_out
    });
    assert_ne!(first, second);
}

#[test]
fn nothing_is_held_out_of_few_examples_beside_a_validation_set_or_in_a_partial_fit() {
    let _settings = lock_settings();
    let new = |validation_fraction| Machine::new(&LkFfmOptions { validation_fraction, ..still() });
    for (fraction, count, holds_out) in
        [(0.25, 80, true), (0.25, 78, false), (0.75, 80, true), (0.75, 78, false)]
    {
        let (machine, listener) = (new(fraction), Listener::new(|_| 0));
        assert_ok(machine.fit_with(&Examples::new(&numbered(count)), None, Some(&listener)));
        assert_eq!(held_out(&machine).is_empty(), !holds_out, "{fraction} of {count}");
        assert_eq!(epoch_losses(&listener)[0][1].is_nan(), !holds_out);
    }
    let (examples, [validated, partial]) = (Examples::new(&numbered(100)), [0.5; 2].map(new));
    assert_ok(validated.fit_with(&examples, Some(&Examples::small()), None));
    assert_ok(partial.partial_fit(&examples));
    assert!(held_out(&validated).is_empty() && held_out(&partial).is_empty());
}

#[test]
fn the_share_is_the_validation_set_that_stops_the_fit() {
    let (mut rows, _settings) = (noisy(1, 190), lock_settings());
    // An id keeps its linear weight of 0 only if its example is never learnt.
    (100..).zip(&mut rows).for_each(|(id, row)| row.1.push((3, id, 1.0)));
    for objective in [LK_FFM_CLASSIFICATION, LK_FFM_REGRESSION] {
        let options = LkFfmOptions {
            objective,
            validation_fraction: 0.3,
            learning_rate: 0.5,
            ..overfitting()
        };
        let (machine, listener) = (Machine::new(&options), Listener::new(|_| 0));
        assert_ok(machine.fit_with(&Examples::new(&rows), None, Some(&listener)));
        let (saved, losses, kept) =
            (Saved::parse(&machine.saved()), epoch_losses(&listener), machine.sizes()[2]);
        assert!(losses.len() == kept + 1 && losses[kept][1] >= losses[kept - 1][1], "{losses:?}");

        let unlearnt =
            rows.iter().filter(|row| saved.row("linear", row.1[3].1 as u32).unwrap() == [0.0]);
        let share = Examples::new(&Vec::from_iter(unlearnt.cloned()));
        let want = match objective {
            LK_FFM_REGRESSION => share.squared_error(&machine.predict(&share)),
            _ => share.loss(&machine.predict(&share)),
        };
        assert_close(&[losses[kept - 1][1]], &[want], 1e-5);
    }
}
