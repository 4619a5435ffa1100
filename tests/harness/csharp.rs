//! The tests of the .NET library, built without NuGet and run on .NET 10.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::common::{in_project, levels, run, shared_library, skip};
use crate::exercise;

#[test]
fn through_p_invoke() {
    if !has_sdk() {
        return skip("the C# harness needs a .NET 10 SDK");
    }
    let folder = tempfile::tempdir().unwrap();
    let output = build(folder.path());
    symlink(shared_library(), output.join(shared_library().file_name().unwrap())).unwrap();
    exercise(dotnet().arg(output.join("Harness.dll")), levels());
}

/// Where there is no SDK, the script has told the user what to install.
fn has_sdk() -> bool {
    Command::new(in_project("scripts/dotnet-sdk")).stdout(Stdio::null()).status().unwrap().success()
}

fn dotnet() -> Command {
    Command::new(in_project("scripts/dotnet"))
}

/// Builds the harness and the library within `folder`, and returns the folder of the program.
fn build(folder: &Path) -> PathBuf {
    let output = folder.join("output");
    let mut build = dotnet();
    build.current_dir(in_project("bindings-csharp/Harness"));
    build.args(["build", "--configuration", "Release"]);
    run(build.arg("--artifacts-path").arg(folder).arg("--output").arg(&output));
    output
}
