//! The C harness, bound to the library in each of three ways.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::common::{compiler, in_project, run, shared_library};
use crate::exercise;

#[test]
fn linked_to_the_shared_library() {
    let folder = tempfile::tempdir().unwrap();
    let soname = folder.path().join("liblanekit.so.0");
    symlink(shared_library(), &soname).unwrap();
    build_and_exercise(|cc| cc.arg(soname).arg(format!("-Wl,-rpath,{}", folder.path().display())));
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

fn build_and_exercise(bind: impl FnOnce(&mut Command) -> &mut Command) {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("harness");
    let root = in_project("tests/harness/c");
    let sources = [root.clone(), root.join("families")]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "c"));
    run(bind(compiler(false).arg("-I").arg(&root).args(sources)).args(["-lm", "-o"]).arg(&program));
    exercise(&mut Command::new(program));
}
