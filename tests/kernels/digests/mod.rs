//! Results have the same bits at any address, at any thread count, and on every back end with a
//! fused multiply-add. One stored digest for each group of calls pins that across machines and
//! releases. SSE2 rounds products, so it is only compared with itself.
//!
//! After a deliberate change of bits, `UPDATE_DIGESTS=1` rewrites the tables.

mod groups;
mod tensors;

use std::num::NonZero;

use groups::Group;
use lanekit::internals::force_num_threads;

use crate::common::in_project;
use crate::support::*;

/// FNV-1a over the floats' bits.
fn digest(values: &[f32]) -> u64 {
    let step = |hash: u64, bits: u32| (hash ^ u64::from(bits)).wrapping_mul(0x100_0000_01B3);
    bits(values).into_iter().fold(0xCBF2_9CE4_8422_2325, step)
}

/// A group's line in a table, which must be the same at each placement and thread count.
fn line((name, results): &Group, backend: &str) -> String {
    let settings = [(1, Placement::Start(0)), (2, Placement::Start(1)), (3, Placement::End)];
    let digests = settings.map(|(threads, placement)| {
        force_num_threads(NonZero::new(threads).unwrap());
        digest(&results(placement))
    });
    assert_eq!(digests, [digests[0]; 3], "{name} on {backend} with {settings:?}");
    format!("{:016x} {name}\n", digests[0])
}

/// Asserts that the table of `groups` is `stored`, the content of `file`.
fn check(groups: &[Group], file: &str, stored: &str) {
    let path = in_project("tests/kernels/digests").join(file);
    let (mut want, mut update) = (stored.to_owned(), std::env::var_os("UPDATE_DIGESTS").is_some());
    each_backend(|backend| {
        let table: String = groups.iter().map(|group| line(group, backend)).collect();
        if matches!(backend, "avx512" | "avx2" | "neon") {
            // Only the first back end rewrites the table, and the others must agree with it.
            if std::mem::take(&mut update) {
                std::fs::write(&path, &table).unwrap();
                want.clone_from(&table);
            }
            let changed: Vec<_> = table.lines().filter(|line| !want.contains(line)).collect();
            assert!(
                table == want,
                "{changed:#?} changed on {backend}. UPDATE_DIGESTS=1 writes this to {}:\n{table}",
                path.display()
            );
        }
    });
}

#[test]
fn small_calls() {
    check(groups::SMALL, "small.txt", include_str!("small.txt"));
}

#[test]
fn small_calls_with_binary16_ties() {
    check(groups::BINARY16, "binary16.txt", include_str!("binary16.txt"));
}

#[test]
fn large_sums() {
    check(groups::LONG_SUMS, "sums.txt", include_str!("sums.txt"));
}

#[test]
fn large_products() {
    check(groups::LARGE, "large.txt", include_str!("large.txt"));
}
