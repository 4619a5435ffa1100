//! The C# harness, built without NuGet and run on .NET 10.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::common::{in_project, run, shared_library, skip};
use crate::exercise;

#[test]
fn through_p_invoke() {
    let Some(dotnet) = find_dotnet() else {
        return skip("the C# harness needs a .NET 10 SDK");
    };
    let folder = tempfile::tempdir().unwrap();
    let output = build(&dotnet, folder.path());
    symlink(shared_library(), output.join(shared_library().file_name().unwrap())).unwrap();
    exercise(Command::new(dotnet).arg(output.join("Harness.dll")));
}

/// The path of `dotnet`. Where there is none, the script has told the user what to install.
fn find_dotnet() -> Option<PathBuf> {
    let mut script = Command::new(in_project("scripts/dotnet-sdk"));
    let output = script.stderr(Stdio::inherit()).output().unwrap();
    output.status.success().then(|| str::from_utf8(&output.stdout).unwrap().trim_end().into())
}

/// Builds the harness within `folder`, offline, and returns the folder that holds the program.
fn build(dotnet: &Path, folder: &Path) -> PathBuf {
    let output = folder.join("output");
    let mut build = Command::new(dotnet);
    build.current_dir(in_project("bindings-csharp/Harness"));
    build.args(["build", "--configuration", "Release", "--disable-build-servers"]);
    build.arg("--artifacts-path").arg(folder).arg("--output").arg(&output);
    // With a folder as the only source of packages, NuGet's registry is never asked.
    build.arg("--source").arg(folder).env("DOTNET_CLI_HOME", folder);
    build.envs([
        ("DOTNET_CLI_TELEMETRY_OPTOUT", "true"),
        ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true"),
        ("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false"),
        ("DOTNET_NOLOGO", "true"),
        ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "true"),
    ]);
    run(&mut build);
    output
}
