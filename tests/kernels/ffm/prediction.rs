//! Predicting with a fitted model.

use std::ptr::null;

use lanekit::ffi::ffm::{LkFfmOptions, lk_ffm_predict};

use super::call::random_entries;
use super::examples::{Examples, rows};
use super::owned::{Machine, defaults};
use super::reference::{Reference, assert_close};
use crate::support::{
    Array, Placement, assert_invalid, assert_same_bits, assert_same_on_any_threads, concurrently,
    each_backend,
};

#[test]
fn any_batches_give_the_same_bits() {
    let all = rows(30);
    each_backend(|_| {
        let machine = Machine::fitted(null(), &Examples::small());
        let whole = machine.predict(&Examples::new(&all));
        for size in [1, 4, 29] {
            let parts = all.chunks(size).flat_map(|part| machine.predict(&Examples::new(part)));
            assert_same_bits(&Vec::from_iter(parts), &whole, size);
        }
        assert!(machine.predict(&Examples::new(&[])).is_empty());
    });
}

#[test]
fn a_large_batch_has_the_same_bits_on_any_threads() {
    // So many fields make the batch worth five threads.
    let example = |i| ((i % 2) as f32, random_entries(i, 16, i as usize % 20));
    let all = Vec::from_iter((0..1501).map(example));
    let (training, batch) = (Examples::new(&all[..40]), Examples::new(&all));
    each_backend(|name| {
        let machine = Machine::fitted(null(), &training);
        assert!(machine.predict(&batch).iter().all(|p| (0.0..=1.0).contains(p)));
        assert_same_on_any_threads(name, || machine.predict(&batch));
    });
}

#[test]
fn threads_predict_parts_without_labels_or_weights() {
    each_backend(|_| {
        let machine = Machine::fitted(null(), &Examples::small());
        let whole = machine.predict(&Examples::small());
        concurrently(|thread| {
            let (mut part, first) = (Examples::small(), 2 * thread as usize);
            part.offsets = Array::new(part.offsets[first..=first + 2].to_vec(), Placement::End);
            part.count = 2;
            part.labels.pass_null();
            part.weights = Array::new([f32::NAN; 2], Placement::End);
            assert_eq!(machine.predict(&part), whole[first..first + 2]);
        });
    });
}

#[test]
fn a_response_that_overflows_is_refused_and_the_other_examples_are_predicted() {
    let mut huge = Examples::small();
    huge.values.edit(|all| [8, 24].into_iter().for_each(|at| all[at..at + 4].fill(1e30)));
    each_backend(|_| {
        let machine =
            Machine::fitted(&LkFfmOptions { normalize: 0, ..defaults() }, &Examples::small());
        let (mut want, got) =
            (machine.predict(&Examples::small()), Array::new([7.0; 8], Placement::End));
        let status = unsafe { lk_ffm_predict(machine.0, &huge.raw(), got.ptr()) };
        assert_invalid(status, "the response to example 2, counted from 0, overflows");
        (want[2], want[6]) = (f32::NAN, f32::NAN);
        assert_same_bits(&got, &want, "probabilities");
    });
}

#[test]
fn unseen_features_and_fields_add_no_term() {
    let seen = vec![(0, 0, 0.5), (1, 4, 2.0)];
    let training = Examples::new(&[(1.0, seen.clone()), (0.0, vec![(0, 1, 1.0), (1, 3, 1.0)])]);
    each_backend(|_| {
        for normalize in [0, 1] {
            let machine = Machine::fitted(&LkFfmOptions { normalize, ..defaults() }, &training);
            let predict = |entries| machine.predict(&Examples::new(&[(0.0, entries)]))[0];
            let (intercept, bare) = (Reference::of(&machine.saved()).intercept, predict(vec![]));
            assert_close(&[bare], &[1.0 / (1.0 + (-intercept).exp())], 1e-7);
            assert_eq!(predict(vec![(0, 0, 0.0)]), bare);
            for unseen in [(1, 2, 3.0), (1, 5, 3.0), (0, -1, 3.0), (2, 0, 3.0), (-1, 0, 3.0)] {
                assert_eq!(predict(vec![unseen]), bare);
                let (with, without) = (vec![seen[0], unseen, seen[1]], seen.clone());
                if normalize == 0 || !(0..2).contains(&unseen.0) {
                    assert_eq!(predict(with), predict(without), "{unseen:?}");
                } else {
                    // It still counts in the norm.
                    let want = Reference::of(&machine.saved())
                        .predict(&Examples::new(&[(0.0, with.clone())]));
                    assert_close(&[predict(with.clone())], &want, 1e-6);
                    assert_ne!(predict(with), predict(without), "{unseen:?}");
                }
            }
        }
    });
}
