//! The C harness, bound to the library in each of three ways, a program written for Simd 7,
//! and the C++ adapter for NiuTensor.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::common::{compiler, has_cpp_compiler, in_project, levels, program, run, shared_library};
use crate::exercise;

#[test]
fn linked_to_the_shared_library() {
    let folder = tempfile::tempdir().unwrap();
    build_and_exercise(|cc| link_shared(cc, folder.path()));
}

#[test]
fn linked_to_the_static_library() {
    let archive = shared_library().with_extension("a");
    build_and_exercise(|cc| cc.arg(archive).args(["-lpthread", "-ldl"]));
}

#[test]
fn through_dlopen() {
    build_and_exercise(|cc| cc.arg(format!("-DDLOPEN={:?}", shared_library())).arg("-ldl"));
}

#[test]
fn a_simd_7_program_needs_only_the_header() {
    build_and_run(&mut compiler(false), "tests/harness/simd7.c");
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

/// Links to the shared library, which the program will find in `folder` under its SONAME.
fn link_shared<'a>(cc: &'a mut Command, folder: &Path) -> &'a mut Command {
    let soname = folder.join("liblanekit.so.0");
    symlink(shared_library(), &soname).unwrap();
    cc.arg(soname).arg(format!("-Wl,-rpath,{}", folder.display()))
}

fn build_and_exercise(bind: impl FnOnce(&mut Command) -> &mut Command) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("harness");
    let root = in_project("tests/harness/c");
    let sources = [root.clone(), root.join("families")]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "c"));
    run(bind(compiler(false).arg("-I").arg(&root).args(sources)).args(["-lm", "-o"]).arg(&path));
    exercise(&mut program(&path));
}
