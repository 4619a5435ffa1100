//! Builds and runs a host.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::common::{self, c_files, in_project, levels, link_shared, run};

/// The hosts use GNU C, and leave the later fields of a struct zero.
pub fn compiler() -> Command {
    let mut cc = common::compiler(false);
    cc.args(["-std=gnu2x", "-D_GNU_SOURCE", "-O2", "-pthread", "-I"]);
    cc.arg(in_project("tests/hosts/table"));
    cc.args(["-Wno-pedantic", "-Wno-missing-field-initializers"]);
    cc
}

pub fn source(name: &str) -> PathBuf {
    in_project(&format!("tests/hosts/c/{name}.c"))
}

/// The table and what every host needs, as one object file.
static TABLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let sources = ["tests/hosts/table", "tests/hosts/table/exports"].into_iter().flat_map(c_files);
    let object = tempfile::NamedTempFile::new_in(folder).unwrap();
    run(compiler().args(sources).args(["-r", "-o"]).arg(object.path()));
    // A runner may give each test a process of its own.
    let path = folder.join("table.o");
    object.persist(&path).unwrap();
    path
});

pub struct Host {
    folder: TempDir,
}

impl Host {
    /// With the table and the shared library.
    pub fn new(name: &str) -> Self {
        Self::linked(name, |cc| cc)
    }

    /// Also with the allocator of `heap.h`.
    pub fn with_heap(name: &str) -> Self {
        Self::linked(name, |cc| cc.arg(source("heap")))
    }

    pub fn linked(name: &str, more: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        Self::build(name, |cc, folder| link_shared(more(cc).arg(&*TABLE), folder))
    }

    /// Without the table or the library.
    pub fn unlinked(name: &str, more: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        Self::build(name, |cc, _| more(cc.arg(in_project("tests/hosts/table/host.c"))))
    }

    fn build(
        name: &str,
        more: impl for<'a> FnOnce(&'a mut Command, &Path) -> &'a mut Command,
    ) -> Self {
        let host = Self { folder: tempfile::tempdir().unwrap() };
        std::fs::create_dir(host.workplace()).unwrap();
        let mut cc = compiler();
        more(cc.arg(source(name)), host.folder.path());
        run(cc.args(["-lm", "-ldl", "-o"]).arg(host.path()));
        host
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("host")
    }

    fn workplace(&self) -> PathBuf {
        self.folder.path().join("work")
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(self.path());
        command.env_clear().current_dir(self.workplace());
        command
    }

    /// The report of a command that must succeed, and print nothing else.
    pub fn run_as(&self, command: &mut Command) -> String {
        let output = command.current_dir(self.workplace()).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && errors.is_empty(), "{}: {errors}", output.status);
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn run(&self) -> String {
        self.run_as(&mut self.command())
    }

    pub fn run_silently(&self) {
        assert_eq!(self.run(), "");
    }

    pub fn run_on_each_backend(&self) -> impl Iterator<Item = String> {
        let names = levels().into_iter().map(|level| level.name().to_str().unwrap());
        names.map(|isa| self.run_as(self.command().env("LANEKIT_ISA", isa)))
    }
}
