//! The memory limit.

use std::ptr::null;

use lanekit::ffi::ffm::LkFfmOptions;
use lanekit::ffi::lanekit::LK_OK;

use super::examples::{Examples, libffm};
use super::owned::{Machine, defaults, unusual};
use crate::support::heap::{on_a_new_thread, peak_bytes};
use crate::support::{TextFile, assert_invalid, assert_ok, last_error};

#[test]
fn the_limit_follows_the_formula_of_the_header_and_is_kept() {
    let (k, m, d) = (100, 30, 20);
    let examples = Examples::new(&[(1.0, (0..k).map(|j| (j % m, j << 20, 1.0)).collect())]);
    for (validated, patience, workers, bytes) in
        [(false, 1, 1, 4), (true, 0, 1, 4), (true, 1, 1, 8), (false, 1, 4, 4)]
    {
        let about = (bytes * k * m * (d + 1) + 4 * m * m * d) as u64;
        let fit = |memory_limit| {
            let options = LkFfmOptions {
                memory_limit,
                patience,
                workers,
                latent_dim: 17,
                epochs: 1,
                ..defaults()
            };
            Machine::new(&options).fit_with(&examples, validated.then_some(&examples), None)
        };
        assert_invalid(fit(about * 97 / 100), "`memory_limit`");
        let limit = about * 103 / 100;
        let peak = on_a_new_thread(|| peak_bytes(|| assert_ok(fit(limit))));
        // Starting a thread probes for its address space, which this count would take for memory.
        assert!(workers > 1 || peak as u64 <= limit, "{peak} bytes under a limit of {limit}");
    }
}

#[test]
fn the_entry_that_passes_the_limit_is_refused_by_its_place_before_any_allocation() {
    for (field, memory_limit) in [(1000, 1 << 20), (20_000, 8 << 30), (u32::MAX, u64::MAX)] {
        let options = LkFfmOptions { memory_limit, latent_dim: 20, ..unusual() };
        let machine = Machine::fitted(&options, &Examples::small());
        let (before, limit) = (machine.saved(), format!("`memory_limit` is {memory_limit}"));
        let rows = [(1.0, vec![(0, 0, 1.0)]), (0.0, vec![(1, 1, 1.0), (field as i32, 2, 1.0)])];
        // The reader does not get as far as the last line.
        let (examples, file) =
            (Examples::new(&rows), TextFile::new(format!("\r\n{}bad", libffm(&rows))));
        let peak = peak_bytes(|| {
            assert_invalid(machine.fit(&examples), &limit);
            assert!(last_error().contains("example 1, entry 2"), "{}", last_error());
            assert_invalid(machine.fit_file(file.ptr(), null(), None), &limit);
            let place = format!("{}, line 3: `{field}:2:1`", file.path().display());
            assert!(last_error().contains(&place), "{}", last_error());
        });
        assert!(peak < 1 << 20 && machine.saved() == before, "{peak} bytes");
    }
}

#[test]
fn too_many_features_are_refused_at_the_line_where_they_become_so() {
    let rows = Vec::from_iter((0..50).map(|j| (1.0, vec![(2, j, 1.0)])));
    let machine = Machine::new(&LkFfmOptions { memory_limit: 10_000, workers: 1, ..defaults() });
    let most =
        (1..50).take_while(|&count| machine.fit(&Examples::new(&rows[..count])) == LK_OK).count();
    assert!((25..=40).contains(&most), "{most}");
    let file = TextFile::new(libffm(&rows));
    assert_invalid(machine.fit_file(file.ptr(), null(), None), &format!("line {}:", most + 1));
}

#[test]
fn a_validation_set_does_not_make_the_model_grow() {
    let [training, validation] = ["1 0:0:1", "1 0:0:1 4294967295:7:1"].map(TextFile::new);
    let machine = Machine::new(&unusual());
    assert_ok(machine.fit_file(training.ptr(), validation.ptr(), None));
    assert_eq!(machine.sizes()[..2], [1, 1]);
}

#[test]
fn a_latent_dim_beyond_the_limit_is_refused() {
    let machine = Machine::new(&LkFfmOptions { latent_dim: u32::MAX, ..defaults() });
    assert_invalid(machine.fit(&Examples::small()), "`memory_limit`");
}

#[test]
fn a_stray_field_is_refused_rather_than_slowing_every_example() {
    let (machine, file) = (Machine::new(&defaults()), TextFile::new("1 0:1:1\n0 2000:3:1\n"));
    assert_invalid(machine.fit_file(file.ptr(), null(), None), "line 2: `2000:3:1`");
    assert!(last_error().contains("2001 x 2001 x 20; it must be at most 2^24"), "{}", last_error());
}
