//! Calls every export from C and from C#, on each back end that the CPU has.
//!
//! A harness runs in `data/`, and its one argument is the file of cases that [`case`] describes.
//! It does everything twice: with its buffers on a 64-byte boundary, and one element past one. It
//! stops at the first failed check, and prints what [`report`] describes. It may write in `TMPDIR`.
//!
//! The C# harness is also the test suite of the .NET library.
//!
//! `make headers` writes the calls of exports that take only scalars, arrays and tensors. Any other
//! export needs a call in its family's file of each harness, in `c/families/` and in
//! `bindings-csharp/Harness/Families/`. The tests fail until both harnesses have called it, and
//! have replayed its recorded cases.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/seeded/mod.rs"]
mod seeded;

mod c;
mod case;
mod computed;
mod csharp;
mod recorded;
mod report;

use std::fs;
use std::process::Command;

use common::{exports, in_project, run};
use lanekit::internals::Level;
use report::Report;

/// Runs a harness on some back ends. It must call every export and replay every case.
fn exercise(harness: &mut Command, levels: impl IntoIterator<Item = Level>) {
    let exports = exports();
    let folder = tempfile::tempdir().unwrap();
    let recorded = recorded::cases(&exports, folder.path());
    let file = folder.path().join("cases");
    harness.arg(&file).current_dir(in_project("tests/harness/data"));
    harness.env("TMPDIR", folder.path()).env_remove("LANEKIT_NUM_THREADS");

    for level in levels {
        let computed = computed::cases(level);
        let cases = Vec::from_iter(recorded.iter().chain(&computed));
        fs::write(&file, cases.iter().map(ToString::to_string).collect::<String>()).unwrap();
        let isa = level.name().to_str().unwrap();
        let report = Report(run(harness.env("LANEKIT_ISA", isa)));
        report.assert_lists("isa", [isa]);
        report.assert_lists("version", [env!("CARGO_PKG_VERSION")]);
        report.assert_lists("called", &exports);
        for placement in ["aligned", "misaligned"] {
            report.assert_lists(placement, cases.iter().map(|case| &case.name));
        }
        let checks: String = report.values("checks").into_iter().collect();
        println!("{isa}: {} exports, {} cases, {checks} checks", exports.len(), cases.len());
    }
}
