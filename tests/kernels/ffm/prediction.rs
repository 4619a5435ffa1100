//! Predicting with a fitted model.

use std::ptr::null;

use lanekit::ffi::ffm::LkFfmOptions;

use super::call::random_entries;
use super::examples::{Examples, rows};
use super::owned::{Machine, defaults};
use crate::support::{
    Array, Placement, assert_same_bits, assert_same_on_any_threads, concurrently, each_backend,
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
fn unseen_features_and_fields_add_nothing() {
    let seen = vec![(0, 0, 0.5), (1, 4, 2.0)];
    let training = Examples::new(&[(1.0, seen.clone()), (0.0, vec![(0, 1, 1.0), (1, 3, 1.0)])]);
    each_backend(|_| {
        for normalize in [0, 1] {
            let machine = Machine::fitted(&LkFfmOptions { normalize, ..defaults() }, &training);
            let predict = |entries| machine.predict(&Examples::new(&[(0.0, entries)]))[0];
            assert_eq!(predict(vec![]), 0.5);
            assert_eq!(predict(vec![(0, 0, 0.0)]), 0.5);
            for unseen in [(1, 2, 3.0), (1, 5, 3.0), (0, -1, 3.0), (2, 0, 3.0), (-1, 0, 3.0)] {
                assert_eq!(predict(vec![unseen]), 0.5);
                let (with, without) = (vec![seen[0], unseen, seen[1]], seen.clone());
                assert_eq!(predict(with), predict(without), "{unseen:?}, normalize {normalize}");
            }
        }
    });
}
