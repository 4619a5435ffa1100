//! Small C programs that put the library through what a host process may do to it. Each is a file
//! in `c/`, which says what it checks, and runs as a process of its own in an empty folder.
//!
//! Most go through every export, by the table in `table/`. `make headers` writes the probe of an
//! export whose documentation states its extents. Any other needs one in `table/exports/`, and
//! [`the_table_has_every_export`] fails until then.

#![cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]

#[path = "../common/mod.rs"]
mod common;
mod host;

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use common::{exports, in_project, run, shared_library, valgrind};
use host::Host;

fn lines(report: &str) -> BTreeSet<String> {
    report.lines().map(str::to_owned).collect()
}

/// Asserts that a host's report has these lines, and so that it has really put them to the test.
#[track_caller]
fn assert_reports(report: &str, expected: &[&str]) {
    let (lines, mut missing) = (lines(report), expected.to_vec());
    missing.retain(|&line| !lines.contains(line));
    assert!(missing.is_empty(), "{missing:?} are not among {lines:?}");
}

#[test]
fn the_table_has_every_export() {
    assert_eq!(lines(&Host::new("listing").run()), exports());
}

#[test]
fn every_array_stays_in_bounds_at_every_length() {
    for report in Host::new("bounds").run_on_each_backend() {
        assert!(report.trim().parse::<usize>().unwrap() > 100_000, "only {report} calls");
    }
}

#[test]
fn offsets_go_past_32_bits() {
    let expected = [
        "CalculateGradientAndUpdateNative",
        "CalculateIntermediateVariablesNative",
        "lk_ffm_fit",
        "lk_ffm_partial_fit",
        "lk_ffm_predict",
        "w2v_fast_sentence_cbow_hs",
        "w2v_fast_sentence_sg_neg",
        "w2v_train_batch_sg",
        "w2v_saxpy",
        "hpt_softmax",
        "nts_DivDimBackward",
        "lk_linear_forward",
        "lk_attention",
        "lk_rms_norm",
    ];
    for report in Host::new("far").run_on_each_backend() {
        assert_reports(&report, &expected);
    }
}

#[test]
fn only_exports_that_make_something_allocate() {
    let report = Host::with_heap("allocations").run();
    assert_reports(&report, &["lk_linear_new", "SimdAllocate", "lk_ffm_fit"]);
}

#[test]
fn each_bad_argument_is_refused_by_name() {
    /// Besides those without any argument: they take anything, or only what they cannot check.
    const NEVER_REFUSE: [&str; 8] = [
        "SimdFree",
        "SimdRelease",
        "SimdSetFastMode",
        "SimdSetThreadNumber",
        "lk_ffm_data_free",
        "lk_ffm_free",
        "lk_linear_free",
        "lk_word2vec_free",
    ];
    let report = Host::new("refusals").run();
    let refusing = BTreeSet::from_iter(report.lines().map(|line| line.split(' ').next().unwrap()));
    let headers = fs::read_dir(in_project("include/lanekit")).unwrap();
    let headers: String =
        headers.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let mut others = Vec::from_iter(exports());
    others
        .retain(|name| !refusing.contains(&**name) && !headers.contains(&format!("{name}(void)")));
    assert_eq!(others, NEVER_REFUSE);
}

#[test]
fn refusals_are_clean_under_valgrind() {
    let host = Host::new("refusals");
    if let Some(mut valgrind) = valgrind(host.path()) {
        assert_reports(&host.run_as(valgrind.arg("briefly")), &["lk_ffm_load path"]);
    }
}

#[test]
fn a_shortage_of_memory_is_a_status() {
    let host = Host::with_heap("capped");
    let short_of = |what| host.run_as(host.command().arg(what));
    // Others may find room in what their probes have freed.
    let expected = ["SimdAllocate", "lk_linear_new", "lk_ffm_fit", "hpt_softmax"];
    assert_reports(&short_of("addresses"), &expected);
    let expected = [
        "SimdGemm32fNN",
        "SimdSynetInnerProduct32fInit",
        "lk_attention",
        "lk_linear_from_blocks",
        "lk_rms_norm",
        "lk_ffm_fit_file",
        "lk_ffm_load",
        "lk_ffm_partial_fit",
        "lk_ffm_partial_fit_file",
        "lk_ffm_predict",
        "lk_ffm_predict_file",
        "lk_word2vec_load",
        "lk_word2vec_nearest",
        "lk_word2vec_train",
        "w2v_train_batch_sg",
        "nts_DivDimBackward",
    ];
    assert_reports(&short_of("heap"), &expected);
    assert_reports(&short_of("requests"), &expected);
}

#[test]
fn an_exhausted_heap_aborts_nothing() {
    Host::with_heap("exhausted").run_silently();
}

#[test]
fn calls_run_serially_where_threads_cannot_start() {
    let expected = [
        "SimdGemm32fNN",
        "hpt_softmax",
        "nts_Div",
        "lk_attention",
        "lk_rotary",
        "lk_ffm_fit",
        "lk_word2vec_train",
    ];
    assert_reports(&Host::new("threadless").run(), &expected);
}

#[test]
fn calls_fit_a_small_stack() {
    // The rest is promised to the host.
    for report in Host::new("small_stack").run_on_each_backend() {
        assert!(report.trim().parse::<usize>().unwrap() <= 40 << 10, "{report} bytes");
    }
}

#[test]
fn the_float_mode_is_the_callers() {
    Host::new("float_mode").run_silently();
}

#[test]
fn loading_leaves_no_trace_and_unloading_does_no_harm() {
    let host = Host::unlinked("loading", |cc| cc);
    assert_eq!(host.run_as(host.command().arg(shared_library())), "");
}

#[test]
fn a_plug_in_with_the_static_library_can_be_closed() {
    let host = Host::unlinked("closing", |cc| cc);
    let plug_in = host.path().with_file_name("plug_in.so");
    run(host::compiler()
        .args(["-shared", "-fPIC", "-o"])
        .args([&plug_in, &host::source("plug_in"), &in_project("tests/hosts/table/host.c")])
        .args([common::static_library().as_os_str(), "-lm".as_ref(), "-ldl".as_ref()]));
    for work in ["refuse", "multiply", "train", "train_on_workers"] {
        assert_eq!(host.run_as(host.command().arg(&plug_in).arg(work)), "");
    }
}

#[test]
fn constructors_and_destructors_may_use_threads() {
    // The library asks the program how many CPUs there are.
    let host = Host::unlinked("constructing", |cc| cc.arg("-rdynamic"));
    let plug_in = host.path().with_file_name("plug_in.so");
    let mut cc = host::compiler();
    cc.args(["-DPLUG_IN", "-shared", "-fPIC", "-o"])
        .args([&plug_in, &host::source("constructing")]);
    run(common::link_shared(&mut cc, plug_in.parent().unwrap()));
    assert_eq!(host.run_as(host.command().arg(&plug_in)), "2 3 closed");
}

#[test]
fn idle_workers_burn_no_core() {
    Host::new("idling").run_silently();
}

#[test]
fn a_run_of_single_rows_takes_threads_and_allocates_nothing() {
    Host::with_heap("single_rows").run_silently();
}

#[test]
fn the_scratch_of_attention_does_not_grow_with_the_context() {
    Host::with_heap("long_context").run_silently();
}

#[test]
fn a_thread_that_ends_leaves_no_memory() {
    Host::with_heap("thread_exit").run_silently();
}

#[test]
fn children_compute_after_fork() {
    let host = Host::new("forking");
    host.run_silently();
    let output = host.command().env("LANEKIT_VERBOSE", "1").output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn workers_take_no_signals() {
    Host::new("signals").run_silently();
}

#[test]
fn threads_share_contexts() {
    Host::new("sharing").run_silently();
}

#[test]
fn a_full_disk_or_a_kill_leaves_the_old_file() {
    Host::new("saving").run_silently();
}

#[test]
fn the_cache_of_a_fit_goes_however_that_ends() {
    Host::new("caching").run_silently();
}

#[test]
fn limits_are_kept_at_once() {
    Host::new("limits").run_silently();
}

#[test]
fn namesakes_in_the_host_change_no_result() {
    let alone = Host::new("namesakes").run();
    let beside = Host::linked("namesakes", |cc| cc.arg("-DNAMESAKES")).run();
    assert_eq!(beside, format!("Scale Sum {alone}"));
}

#[test]
fn a_build_without_simds_names_lives_beside_them() {
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/without-simd");
    run(Command::new(env!("CARGO"))
        .args(["build", "--locked", "--package=lanekit-c", "--target-dir", target])
        .args(["--no-default-features", "--features=hpt", "--config=profile.dev.opt-level=0"])
        .current_dir(in_project("")));
    let (lanekit, mock) = (format!("{target}/liblanekit.so.0"), format!("{target}/libSimd.so"));
    fs::copy(format!("{target}/debug/liblanekit.so"), &lanekit).unwrap();
    run(host::compiler().args(["-shared", "-o", &mock]).arg(host::source("mock_simd")));
    // The first library with a name is the one that answers.
    let libraries = [lanekit, mock, format!("-Wl,-rpath,{target}")];
    Host::unlinked("beside_simd", |cc| cc.args(libraries)).run_silently();
}
