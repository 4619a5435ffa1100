//! The C harness, bound to the library in each of three ways, programs written for Simd,
//! and the C++ adapter for NiuTensor.

use std::path::{Path, PathBuf};
use std::process::Command;

use lanekit::internals::Level;

use crate::common::{
    c_files, compiler, has_cpp_compiler, in_project, levels, link_shared, program, run,
    shared_library, valgrind,
};
use crate::exercise;

#[test]
fn linked_to_the_shared_library() {
    let folder = tempfile::tempdir().unwrap();
    build_and_exercise(|cc| link_shared(cc, folder.path()));
}

#[test]
fn linked_to_the_static_library() {
    let archive = crate::common::static_library();
    build_and_exercise(|cc| cc.arg(archive).args(["-lpthread", "-ldl"]));
}

#[test]
fn through_dlopen() {
    build_and_exercise(|cc| cc.arg(format!("-DDLOPEN={:?}", shared_library())).arg("-ldl"));
}

#[test]
fn under_valgrind() {
    let folder = tempfile::tempdir().unwrap();
    let harness = build(folder.path(), |cc| link_shared(cc, folder.path()));
    // Its CPU has no AVX-512.
    let levels = levels().into_iter().filter(|&level| level < Level::Avx512);
    if let Some(mut command) = valgrind(harness) {
        exercise(command.env("UNDER_VALGRIND", "1"), levels);
    }
}

#[test]
fn a_simd_7_program_needs_only_the_header() {
    build_and_run(&mut compiler(false), "tests/harness/simd7.c");
}

#[test]
fn a_simd_7_binary_is_refused_where_its_calls_give_it_away() {
    build_and_run(&mut compiler(false), "tests/simd7/refused.c");
}

#[test]
fn simds_enums_are_types_of_their_own_in_cpp() {
    if has_cpp_compiler() {
        build_and_run(compiler(true).arg("-std=c++11"), "tests/harness/simd_enums.cpp");
    }
}

#[test]
fn the_cpp_adapter_takes_niutensors_own_tensors() {
    if has_cpp_compiler() {
        build_and_run(compiler(true).arg("-std=c++11"), "tests/harness/xtensor.cpp");
    }
}

/// Builds a program of one file, which must succeed on each back end.
fn build_and_run(cc: &mut Command, source: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("program");
    cc.arg(in_project(source)).arg("-o").arg(&path);
    run(link_shared(cc, folder.path()));
    for level in levels() {
        run(program(&path).env("LANEKIT_ISA", level.name().to_str().unwrap()));
    }
}

fn build_and_exercise(bind: impl FnOnce(&mut Command) -> &mut Command) {
    let folder = tempfile::tempdir().unwrap();
    exercise(&mut program(&build(folder.path(), bind)), levels());
}

fn build(folder: &Path, bind: impl FnOnce(&mut Command) -> &mut Command) -> PathBuf {
    let (path, root) = (folder.join("harness"), in_project("tests/harness/c"));
    let sources = c_files("tests/harness/c").chain(c_files("tests/harness/c/families"));
    run(bind(compiler(false).arg("-I").arg(root).args(sources)).args(["-lm", "-o"]).arg(&path));
    path
}
