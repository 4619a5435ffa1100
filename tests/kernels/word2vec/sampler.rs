//! Negatives follow `cum_table` as it is at each call, whatever the library remembers of it.

use fastrand::Rng;

use super::call::*;
use super::model::Model;
use super::random::SETTINGS;
use crate::support::Placement::End;
use crate::support::{Array, assert_accepted, concurrently, each_backend};

/// The weight of a word, among so many.
type Shape = fn(&mut Rng, usize, usize) -> f64;

const SHAPES: [Shape; 6] = [
    |_, _, _| 1.0,
    |_, word, _| (word as f64 + 1.0).powf(-0.75),
    // Long runs of equal entries, at both ends too.
    |_, word, len| f64::from([len / 3, len / 2].contains(&word)),
    |rng, _, _| rng.f64().powi(40),
    // Nearly all the words share a thousandth of the draws, at one end and at the other.
    |_, word, len| if word == 0 { 1000.0 * len as f64 } else { 1.0 },
    |_, word, len| if word == len - 1 { 1000.0 * len as f64 } else { 1.0 },
];

fn fill(table: &mut [u32], shape: Shape, last: u32, rng: &mut Rng) {
    let mut total = 0.0;
    let totals = Vec::from_iter((0..table.len()).map(|word| {
        total += shape(rng, word, table.len());
        total
    }));
    for (entry, sum) in table.iter_mut().zip(totals) {
        *entry = (sum / total * f64::from(last)).round() as u32;
    }
}

/// A network whose inputs are frozen at 1, so that each draw leaves a mark on its row alone.
fn network(len: usize) -> Network {
    let settings = Settings { hs: 0, sample: 0, negative: 11, size: 1, vocab_len: 1, ..SETTINGS };
    Network {
        settings: Settings { vocab_len: len as u32, ..settings },
        syn0: Array::new(vec![1.0; len], End),
        syn1neg: Array::new(vec![0.0; len], End),
        words_lockf: Array::new([0.0], End),
        cum_table: Array::new(vec![1; len], End),
        ..Network::random(1, settings, End)
    }
}

/// A mark at this rate is above the tolerance, and a slot's error is far below it.
const ALPHA: f32 = 1e-4;

/// Checks a step and a batch, and then draws enough for any cache to learn the table.
fn check(network: &mut Network, rng: &mut Rng) {
    let (architecture, len) = (ARCHITECTURES[rng.usize(0..2)], network.cum_table.len());
    // The first draw hits an entry, or lies next to it.
    let value = u64::from(network.cum_table[rng.usize(0..len)]) + rng.u64(0..3);
    let next_random = value.saturating_sub(1) << 16;
    network.syn1neg.edit(|rows| rows.fill(0.0));
    let step = network.random_step(rng.u64(..), (architecture, Negative), &[], End);
    let step = Step { alpha: ALPHA, next_random, ..step };
    let want = Model::after_step(network, &step);
    assert_eq!(network.step(&step), want.state);
    want.assert_followed();

    network.syn1neg.edit(|rows| rows.fill(0.0));
    let batch = |words| network.random_batch(next_random, architecture, &[words], End);
    let checked = Batch { alpha: ALPHA, ..batch(10 + len as u64 / 500) };
    let (want, kept) = Model::after_batch(network, &checked);
    assert_eq!((network.train(&checked), checked.next_random[0]), (kept, want.state));
    want.assert_followed();

    network.train(&batch(20 + len as u64 / 10));
    assert_accepted();
}

/// Takes one table through every shape for each of `lasts`, in place.
fn check_changes(len: usize, lasts: &[u32]) {
    let (mut network, mut rng) = (network(len), Rng::with_seed(len as u64));
    for &last in lasts {
        for shape in SHAPES {
            network.cum_table.edit(|table| fill(table, shape, last, &mut rng));
            check(&mut network, &mut rng);
        }
    }
}

#[test]
fn a_table_that_changes_in_place_is_followed() {
    each_backend(|_| [1, 2, 17].into_iter().for_each(|len| check_changes(len, &[3, u32::MAX])));
}

#[test]
fn training_follows_short_tables_of_every_length() {
    let lasts = [1, 2, 37, 1 << 16, (1 << 31) - 1, 1 << 31, u32::MAX];
    (1..=40).for_each(|len| check_changes(len, &lasts));
}

#[test]
fn a_large_table_that_changes_in_place_is_followed() {
    check_changes(100_003, &[1, 70_000, (1 << 31) - 1, u32::MAX]);
}

/// Each thread has matrices of its own, so that its results are exact, and takes turns on both
/// tables.
#[test]
fn training_threads_share_two_tables() {
    each_backend(|_| {
        let mut tables = [40, 5000].map(|len| Array::new(vec![0; len], End));
        let mut rng = Rng::with_seed(1);
        for shape in SHAPES {
            for table in &mut tables {
                table.edit(|table| fill(table, shape, (1 << 31) - 1, &mut rng));
            }
            concurrently(|thread| {
                let mut networks = tables.each_ref().map(|table| {
                    let mut network = network(table.len());
                    network.cum_table.edit(|copy| copy.copy_from_slice(table));
                    network.cum_table.pass_address_of(table);
                    network
                });
                let mut rng = Rng::with_seed(thread);
                (0..8).for_each(|_| check(&mut networks[rng.usize(0..2)], &mut rng));
            });
        }
    });
}
