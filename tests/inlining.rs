//! `scripts/check-inlining`, which `make test` runs on the release build, finds a kernel that has
//! lost its target features.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod common;

use std::fs;
use std::process::Command;

use common::{in_project, run};

/// The check's complaints about a library whose `kernel` computes `step`, and has this `attribute`.
fn complaints(attribute: &str, step: &str, option: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let [source, library] = ["sample.rs", "sample.so"].map(|name| folder.path().join(name));
    let text = format!(
        r#"
        use std::arch::x86_64::*;

        {attribute}
        fn kernel(rows: &mut [[f32; 8]]) {{
            for row in rows {{
                unsafe {{ {step} }}
            }}
        }}

        #[unsafe(no_mangle)]
        #[target_feature(enable = "avx2,fma")]
        pub fn enter(rows: &mut [[f32; 8]]) {{
            kernel(rows)
        }}
        "#
    );
    fs::write(&source, text).unwrap();
    let flags = ["--edition=2024", "--crate-type=cdylib", "-O", option];
    run(Command::new("rustc").args(flags).arg(source).arg("-o").arg(&library));
    let check = Command::new(in_project("scripts/check-inlining")).arg(library).output().unwrap();
    (!check.status.success()).then(|| String::from_utf8(check.stderr).unwrap())
}

const VECTOR: &str = "let x = _mm256_loadu_ps(row.as_ptr());
    _mm256_storeu_ps(row.as_mut_ptr(), _mm256_fmadd_ps(x, x, x))";
const SCALAR: &str = "row[0] = row[1].mul_add(row[2], row[3])";

#[test]
fn it_names_a_kernel_that_is_not_inlined() {
    // The checkout asks for v0 symbols, and `RUSTFLAGS` would bring the default ones back.
    for option in ["-Csymbol-mangling-version=v0", "-Cstrip=none"] {
        for step in [VECTOR, SCALAR] {
            assert_eq!(complaints("#[inline(always)]", step, option), None);
            let complaints = complaints("#[inline(never)]", step, option).unwrap();
            assert!(complaints.contains("sample::kernel calls"), "{complaints}");
        }
    }
}

#[test]
fn a_stripped_library_does_not_pass() {
    let complaints = complaints("#[inline(never)]", VECTOR, "-Cstrip=symbols").unwrap();
    assert!(complaints.contains("has no symbols"), "{complaints}");
}
