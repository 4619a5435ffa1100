//! Everything that is generated from `src/ffi/` is up to date. With `UPDATE_HEADERS` set, the first
//! test writes those files instead. The headers also compile alone, and declare exactly what the
//! library exports.
//!
//! | Module     | Writes                                                   | From                |
//! |------------|----------------------------------------------------------|---------------------|
//! | [`c`]      | The headers                                              | Signatures and docs |
//! | [`csharp`] | `Lanekit.Native`                                         | Signatures and docs |
//! | [`replay`] | The calls by which both harnesses replay a case          | Signatures          |
//! | [`probes`] | Probes for the table in `tests/hosts/`                   | Documented extents  |
//! | [`seeded`] | Calls on seeded arguments, for the harnesses and digests | Documented extents  |

#[path = "../common/mod.rs"]
mod common;

mod api;
mod c;
mod csharp;
mod extents;
mod probes;
mod replay;
mod seeded;
mod text;
mod xml_doc;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use api::Api;
use c::{HEADERS, header_path};
use common::{compiler, exports, functions, has_cpp_compiler, in_project, run};

/// This folder holds nothing but generated files.
const NATIVE: &str = "bindings-csharp/Lanekit/Native";

/// The path and the text of each generated file.
fn generate() -> BTreeMap<PathBuf, String> {
    let (mut api, mut files) = (Api(vec![]), BTreeMap::new());
    for (name, module) in HEADERS {
        let (text, header) = c::generate(name, module, &api);
        files.insert(header_path(name), text);
        api.0.push(header);
    }
    let native = csharp::files(&api).into_iter();
    files.extend(native.map(|(name, text)| (in_project(NATIVE).join(name), text)));
    let tables = [
        ("bindings-csharp/Harness/Families/Generated.cs", replay::in_csharp(&api)),
        ("tests/harness/c/families/generated.c", replay::in_c(&api)),
        ("tests/hosts/table/exports/generated.c", probes::file(&api)),
        ("tests/common/seeded/generated.rs", seeded::file(&api)),
    ];
    files.extend(tables.map(|(path, text)| (in_project(path), text)));
    files
}

#[test]
fn generated_files_match_the_source() {
    let files = generate();
    for (path, generated) in &files {
        let is_current = || fs::read_to_string(path).is_ok_and(|text| text == *generated);
        if std::env::var_os("UPDATE_HEADERS").is_some() && !is_current() {
            fs::write(path, generated).unwrap();
        }
        assert!(is_current(), "{} is out of date: run `make headers`", path.display());
    }
    for path in fs::read_dir(in_project(NATIVE)).unwrap().map(|entry| entry.unwrap().path()) {
        assert!(
            files.contains_key(&path),
            "{} is not generated: move or delete it",
            path.display()
        );
    }
}

#[test]
fn each_header_compiles_alone_as_c99() {
    for (name, _) in HEADERS {
        run(compiler(false).args(["-fsyntax-only", "-x", "c"]).arg(header_path(name)));
    }
}

#[test]
fn each_header_compiles_alone_as_cpp17() {
    if !has_cpp_compiler() {
        return;
    }
    let adapter = header_path("niutensor").with_extension("hpp");
    for path in HEADERS.map(|(name, _)| header_path(name)).into_iter().chain([adapter]) {
        run(compiler(true).args(["-fsyntax-only", "-x", "c++"]).arg(path));
    }
}

#[test]
fn headers_declare_exactly_the_exports() {
    let mut declared = BTreeSet::new();
    for (name, _) in HEADERS {
        let header = fs::read_to_string(header_path(name)).unwrap();
        declared.extend(functions(&header).map(str::to_owned));
    }
    assert_eq!(declared, exports());
}

/// Any other macro could rewrite a name in the program that includes the header.
#[test]
fn every_macro_has_a_prefix() {
    for (name, _) in HEADERS {
        let header = fs::read_to_string(header_path(name)).unwrap();
        for definition in header.lines().filter_map(|line| line.strip_prefix("#define ")) {
            let prefixed = ["LK_", "LANEKIT_", "Simd"].iter().any(|it| definition.starts_with(it));
            assert!(prefixed, "{name}.h defines {definition}");
        }
    }
}
