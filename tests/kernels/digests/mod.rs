//! Results have the same bits at any address, thread count and cache size, and on every back end
//! with a fused multiply-add. `table.txt` pins that across machines and releases, with one digest
//! for each group of calls. SSE2 rounds products, so it is only compared with itself.
//!
//! An export whose documentation states its extents has a group of its own, of seeded calls. After
//! adding one, or after a deliberate change of bits, `UPDATE_DIGESTS=1` rewrites the table.

mod coverage;
mod ffm;
mod groups;
#[path = "../../common/seeded/mod.rs"]
mod seeded;
mod tensors;
mod transformer;
mod word2vec;

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZero;

use lanekit::internals::{force_cache_bytes, force_num_threads, force_sharing};

use crate::common::in_project;
use crate::support::*;

const TABLE: &str = "tests/kernels/digests/table.txt";

/// The digest of each group, by its name.
fn stored() -> BTreeMap<String, String> {
    let text = fs::read_to_string(in_project(TABLE)).unwrap();
    let rows = text.lines().map(|line| line.split_once(' ').unwrap());
    rows.map(|(name, digest)| (name.into(), digest.into())).collect()
}

fn store(name: &str, digest: &str) {
    let mut table = stored();
    table.insert(name.into(), digest.into());
    let text: String = table.iter().map(|(name, digest)| format!("{name} {digest}\n")).collect();
    fs::write(in_project(TABLE), text).unwrap();
}

/// FNV-1a over the floats' bits.
fn digest(values: &[f32]) -> String {
    let step = |hash: u64, bits: u32| (hash ^ u64::from(bits)).wrapping_mul(0x100_0000_01B3);
    format!("{:016x}", bits(values).into_iter().fold(0xCBF2_9CE4_8422_2325, step))
}

/// The groups of seeded calls. ML.NET's and word2vec's own entry points promise no particular bits.
fn seeded_groups() -> Vec<(&'static str, impl Fn(Placement) -> Vec<f32>)> {
    let exports = seeded::EXPORTS.iter().filter(|it| !["mlnet", "word2vec"].contains(&it.header));
    let group = |export: &'static seeded::Export| {
        (export.name, move |placement| {
            let offset = if let Placement::Start(offset) = placement { offset } else { 3 };
            let fields = (0..seeded::VARIANTS).flat_map(|variant| export.run(variant, offset));
            let outputs = fields.filter(|(key, _)| key.ends_with("_out"));
            outputs.flat_map(|(_, field)| field.bytes).map(f32::from).collect()
        })
    };
    exports.map(group).collect()
}

/// A group's digest, which must be the same on three machines: this one, one with tiny caches, and
/// one with huge caches and two threads that share every call. Each has the arrays elsewhere.
fn agreed_digest(
    (name, results): &(&str, impl Fn(Placement) -> Vec<f32>),
    backend: &str,
) -> String {
    let on = |threads, caches, placement| {
        force_num_threads(NonZero::new(threads).unwrap());
        force_cache_bytes(caches);
        digest(&results(placement))
    };
    let cramped = on(1, TINY_CACHES, Placement::End);
    let (shared, busy) = force_sharing(|| on(2, [1 << 20, 64 << 20, 1 << 30], Placement::Start(1)));
    let plain = on(1, [0; 3], Placement::Start(0));
    assert_eq!(cramped, plain, "{name} on {backend}, with tiny caches");
    assert_eq!(shared, plain, "{name} on {backend}, on two threads");
    // An export's documentation does not say whether it splits a call.
    if !seeded::EXPORTS.iter().any(|export| export.name == *name) {
        let threads = if groups::NEVER_SPLIT.contains(name) { 1 } else { 2 };
        assert_eq!(busy, threads, "the threads that computed a call of {name} on {backend}");
    }
    plain
}

fn check(groups: &[(&str, impl Fn(Placement) -> Vec<f32>)]) {
    let mut update = std::env::var_os("UPDATE_DIGESTS").is_some();
    each_backend(|backend| {
        let digests = Vec::from_iter(groups.iter().map(|it| (it.0, agreed_digest(it, backend))));
        if is_fused(backend) {
            // Only the first back end rewrites the table, and the others must agree with it.
            if std::mem::take(&mut update) {
                digests.iter().for_each(|(name, digest)| store(name, digest));
            }
            let stored = stored();
            let changed =
                Vec::from_iter(digests.iter().filter(|(name, it)| stored.get(*name) != Some(it)));
            assert!(changed.is_empty(), "on {backend}, these differ from {TABLE}: {changed:?}");
        }
    });
}

#[test]
fn every_entry_point() {
    coverage::assert_calls_every_kernel(|| {
        check(groups::SMALL);
        check(transformer::GROUPS);
        check(&seeded_groups());
    });
}

#[test]
fn binary16_ties() {
    check(groups::BINARY16);
    check(transformer::BINARY16);
}

#[test]
fn sums_in_parts() {
    check(groups::LONG_SUMS);
}

#[test]
fn large_products() {
    check(groups::LARGE);
}

#[test]
fn factorization_machines() {
    check(ffm::GROUPS);
}

#[test]
fn word_vectors() {
    check(word2vec::GROUPS);
}

#[test]
fn the_table_has_a_row_for_each_group_and_no_other() {
    let _settings = lock_settings();
    let all = [groups::SMALL, groups::BINARY16, groups::LONG_SUMS, groups::LARGE].concat();
    let mut names = Vec::from_iter(all.iter().map(|group| group.0));
    names.extend(seeded_groups().iter().map(|group| group.0));
    names.extend(ffm::GROUPS.iter().chain(word2vec::GROUPS).map(|group| group.0));
    names.extend(transformer::GROUPS.iter().chain(transformer::BINARY16).map(|group| group.0));
    names.sort_unstable();
    assert_eq!(names, Vec::from_iter(stored().into_keys()));
}
