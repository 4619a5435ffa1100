//! The committed headers are what cbindgen makes of the source, compile alone, and declare exactly
//! what the library exports. With `UPDATE_HEADERS` set, the first test writes them instead.

mod common;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use common::{compiler, exports, in_project, run, skip};

/// Each header's name and the root of its module in `src/ffi/`.
const HEADERS: [(&str, &str); 7] = [
    ("lanekit", "lanekit.rs"),
    ("ffm", "ffm.rs"),
    ("hpt", "hpt.rs"),
    ("mlnet", "mlnet.rs"),
    ("niutensor", "niutensor.rs"),
    ("simd", "simd/mod.rs"),
    ("word2vec", "word2vec/mod.rs"),
];

fn header_path(name: &str) -> PathBuf {
    in_project(&format!("include/lanekit/{name}.h"))
}

fn generate(name: &str, module: &str) -> String {
    let source = in_project("src/ffi").join(module);
    let text = fs::read_to_string(&source).unwrap();
    let introduction: String = text
        .lines()
        .map_while(|line| line.strip_prefix("//!"))
        .map(|line| format!(" *{line}\n"))
        .collect();

    let mut config = cbindgen::Config::from_file(in_project("cbindgen.toml")).unwrap();
    config.header = Some(format!("/*\n{introduction} */"));
    config.include_guard = Some(format!("LANEKIT_{}_H", name.to_uppercase()));
    if name == "lanekit" {
        config.sys_includes = vec!["stddef.h".into(), "stdint.h".into()];
        config.export.include = vec!["LkTensor".into()];
    } else {
        config.includes = vec!["lanekit.h".into()];
    }
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(source)
        .generate()
        .unwrap()
        .write(&mut header);
    // Markdown's fences keep rustdoc from running a formula as a test, and mean nothing in C.
    let lines = str::from_utf8(&header).unwrap().lines().filter(|line| !line.starts_with(" * ```"));
    lines.map(|line| format!("{line}\n")).collect()
}

#[test]
fn headers_match_the_source() {
    for (name, module) in HEADERS {
        let generated = generate(name, module);
        if std::env::var_os("UPDATE_HEADERS").is_some() {
            fs::write(header_path(name), &generated).unwrap();
        }
        let committed = fs::read_to_string(header_path(name)).unwrap();
        assert!(committed == generated, "{name}.h is out of date: run `make headers`");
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
    if compiler(true).arg("--version").output().is_err() {
        return skip("compiling the headers as C++ needs a C++ compiler");
    }
    for (name, _) in HEADERS {
        run(compiler(true).args(["-fsyntax-only", "-x", "c++"]).arg(header_path(name)));
    }
}

#[test]
fn headers_declare_exactly_the_exports() {
    let mut declared = BTreeSet::new();
    for (name, _) in HEADERS {
        let header = fs::read_to_string(header_path(name)).unwrap();
        // Only a function's declaration starts a line with a letter and has a parenthesis.
        let lines = header.lines().filter(|line| line.starts_with(char::is_alphabetic));
        let heads = lines.filter_map(|line| Some(line.split_once('(')?.0));
        declared.extend(heads.map(|head| head.rsplit([' ', '*']).next().unwrap().to_owned()));
    }
    assert_eq!(declared, exports());
}
