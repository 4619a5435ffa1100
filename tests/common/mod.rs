//! What the test programs share.

#![allow(dead_code, reason = "each test program uses a part")]

pub mod vectors;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use lanekit::internals::{Level, dot_products, level};

/// A path in the checkout.
pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The shared library that cargo built for this test, or that of an unpacked archive in
/// `LANEKIT_TEST_PREFIX`.
pub fn shared_library() -> PathBuf {
    let name = format!("{}lanekit{}", std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX);
    match std::env::var_os("LANEKIT_TEST_PREFIX") {
        Some(prefix) => Path::new(&prefix).join("lib").join(name),
        None => std::env::current_exe().unwrap().with_file_name(name),
    }
}

/// The static library that goes with [`shared_library`]. Beside the tests, cargo puts a hash into its
/// name, so it is the one that was built last.
pub fn static_library() -> PathBuf {
    let plain = shared_library().with_extension("a");
    if std::env::var_os("LANEKIT_TEST_PREFIX").is_some() {
        return plain;
    }
    let files = plain.parent().unwrap().read_dir().unwrap().map(Result::unwrap);
    let archives = files.filter(|file| {
        let name = file.file_name().into_string().unwrap();
        name.starts_with("liblanekit-") && name.ends_with(".a")
    });
    archives.max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap().path()
}

/// The folder of the headers that go with [`shared_library`].
fn headers() -> PathBuf {
    std::env::var_os("LANEKIT_TEST_PREFIX").map_or(in_project(""), PathBuf::from).join("include")
}

/// Every symbol that the shared library exports.
pub fn exports() -> BTreeSet<String> {
    let listing = run(Command::new("nm").args(["-D", "--defined-only"]).arg(shared_library()));
    listing.lines().map(|line| line.split_whitespace().last().unwrap().to_owned()).collect()
}

/// The names of the functions that a header declares.
pub fn functions(header: &str) -> impl Iterator<Item = &str> {
    // Only functions and their types start a line with a letter and have a parenthesis.
    let lines = header.lines().filter(|line| line.starts_with(char::is_alphabetic));
    let lines = lines.filter(|line| !line.starts_with("typedef"));
    lines.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next())
}

/// The C compiler, or the C++ one, in strict mode and with the project's headers on its path.
pub fn compiler(cpp: bool) -> Command {
    let mut build = cc::Build::new();
    build.target(env!("LANEKIT_TARGET")).host(env!("LANEKIT_HOST")).opt_level(1).debug(true);
    build.cargo_metadata(false).cpp(cpp).std(if cpp { "c++17" } else { "c99" });
    build.warnings(true).warnings_into_errors(true).flag("-pedantic").include(headers());
    build.get_compiler().to_command()
}

/// The C files in a folder of the checkout.
pub fn c_files(folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = std::fs::read_dir(in_project(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "c"))
}

/// Links to the shared library, which the program will find in `folder` under its SONAME.
#[cfg(unix)]
pub fn link_shared<'a>(cc: &'a mut Command, folder: &Path) -> &'a mut Command {
    let soname = folder.join("liblanekit.so.0");
    std::os::unix::fs::symlink(shared_library(), &soname).unwrap();
    cc.arg(soname).arg(format!("-Wl,-rpath,{}", folder.display()))
}

/// A program under valgrind, which fails on any error and on memory that is definitely lost.
/// Without valgrind, this reports the caller's check as skipped.
pub fn valgrind(program: PathBuf) -> Option<Command> {
    if Command::new("valgrind").arg("--version").output().is_err() {
        skip("the checks of memory need valgrind");
        return None;
    }
    let mut command = Command::new("valgrind");
    command.args(["--quiet", "--error-exitcode=99", "--leak-check=full"]);
    command.args(["--show-leak-kinds=definite", "--errors-for-leak-kinds=definite"]).arg(program);
    Some(command)
}

/// A program that [`compiler`] made, under the emulator that cargo was given for the target.
pub fn program(path: &Path) -> Command {
    let target = env!("LANEKIT_TARGET").replace('-', "_").to_uppercase();
    let runner = std::env::var(format!("CARGO_TARGET_{target}_RUNNER")).unwrap_or_default();
    let mut words = runner.split_whitespace().map(Path::new).chain([path]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words);
    command
}

/// The back ends to test: all that the CPU has, or the one that `LANEKIT_TEST_ISA` names. That must
/// be the library's own choice, and ends in `+dot` if it uses VNNI or NEON's dot products.
pub fn levels() -> Vec<Level> {
    let Ok(expected) = std::env::var("LANEKIT_TEST_ISA") else {
        return Level::supported().collect();
    };
    let chosen = level().name().to_str().unwrap();
    assert_eq!(format!("{chosen}{}", if dot_products().is_some() { "+dot" } else { "" }), expected);
    vec![level()]
}

/// Whether there is a C++ compiler. If not, this reports the caller's check as skipped.
pub fn has_cpp_compiler() -> bool {
    let found = compiler(true).arg("--version").output().is_ok();
    if !found {
        skip("the checks from C++ need a C++ compiler");
    }
    found
}

/// Says that a check is skipped for want of a tool. Under `CI=true` that is a failure.
pub fn skip(reason: &str) {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{reason}, and CI may not skip it");
    // The test runner would hide what `eprintln!` writes.
    std::io::stderr().write_all(format!("SKIPPED: {reason}\n").as_bytes()).unwrap();
}

/// Runs a command that must succeed, and returns what it printed on stdout.
pub fn run(command: &mut Command) -> String {
    let output =
        command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    stdout
}
