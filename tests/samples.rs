//! The manual's code works. The packages' own tests run its Python and its C#.

#![cfg(target_os = "linux")]

mod common;

use std::fs;
use std::path::PathBuf;

use common::{compiler, has_cpp_compiler, in_project, link_shared, program, run};

/// The files in a folder and below it.
fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// The language and the text of each fenced block.
fn blocks() -> Vec<(String, String)> {
    let pages =
        ["docs", "README.md", "CONTRIBUTING.md"].map(in_project).into_iter().flat_map(files);
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let manual: String = pages.map(|path| fs::read_to_string(path).unwrap()).collect();
    let fenced = manual.split("```").skip(1).step_by(2).map(|it| it.split_once('\n').unwrap());
    fenced.map(|(language, text)| (language.to_owned(), text.to_owned())).collect()
}

fn samples(language: &str) -> Vec<String> {
    let samples = blocks().into_iter().filter(|(own, _)| own == language);
    let samples = Vec::from_iter(samples.map(|(_, text)| text));
    assert!(!samples.is_empty(), "the manual has no {language}");
    samples
}

/// A sample prints what the comment after each `printf` says, and nothing on stderr. One without
/// `main` is the body of that.
fn check(sample: &str, cpp: bool) {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let examples = fs::read_to_string(in_project("tests/harness/data/xor.ffm")).unwrap();
    write("train.ffm", &examples);
    write("valid.ffm", &examples);
    write("corpus.txt", &"the quick brown fox\n".repeat(10));

    let headers = ["ffm", "hpt", "word2vec"].map(|name| format!("#include <lanekit/{name}.h>\n"));
    let whole = format!("#include <stdio.h>\n{}int main(void) {{\n{sample}}}\n", headers.concat());
    let source = if cpp { "sample.cpp" } else { "sample.c" };
    write(source, if sample.contains("int main(") { sample } else { &whole });
    let mut cc = compiler(cpp);
    run(link_shared(cc.current_dir(&folder).arg(source), folder.path()));

    let output = program(&folder.path().join("a.out")).current_dir(&folder).output().unwrap();
    let printing = sample.lines().filter(|line| line.contains("printf(\""));
    let expected = printing.map(|line| line.split("/* ").nth(1).unwrap().replace(" */", "\n"));
    assert!(output.status.success() && output.stderr.is_empty(), "{sample}{output:?}");
    assert_eq!(String::from_utf8(output.stdout).unwrap(), String::from_iter(expected), "{sample}");
}

#[test]
fn c_prints_what_the_manual_says() {
    samples("c").iter().for_each(|sample| check(sample, false));
}

#[test]
fn cpp_prints_what_the_manual_says() {
    if has_cpp_compiler() {
        samples("cpp").iter().for_each(|sample| check(sample, true));
    }
}

#[test]
fn rust_is_quoted_from_the_library() {
    let sources =
        files(in_project("src")).into_iter().map(|path| fs::read_to_string(path).unwrap());
    // `cargo test` runs that page's samples as the crate's own.
    let sources = String::from_iter(sources) + include_str!("../docs/rust.md");
    for sample in samples("rust") {
        assert!(sources.contains(&sample), "no source has\n{sample}");
    }
}

#[test]
fn no_block_is_in_a_language_that_goes_untested() {
    let dotnet = fs::read_to_string(in_project("docs/dotnet.md")).unwrap();
    for sample in samples("csharp") {
        assert!(dotnet.contains(&sample), "the .NET package's test reads one page only:\n{sample}");
    }
    for (language, text) in blocks() {
        let known = ["c", "cpp", "csharp", "python", "rust", "sh", "text"].contains(&&*language);
        assert!(known, "{language:?}:\n{text}");
    }
}
