//! What a program was built against still holds. `abi.txt` has a line for each fact of the C ABI:
//! a signature, a type, a field's place, a constant. The headers may add facts, and lose none.
//!
//! With `UPDATE_HEADERS` set, new facts are added to the file. Nothing removes one.

#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

mod common;

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use common::{compiler, exports, in_project, program, run, shared_library};

/// Structs that carry their size, or that only the library makes. They may gain fields at the end.
const GROWABLE: [&str; 2] = ["Options", "Progress"];

/// All headers as one text.
fn headers() -> String {
    let files =
        fs::read_dir(in_project("include/lanekit")).unwrap().map(|file| file.unwrap().path());
    let mut paths = Vec::from_iter(files.filter(|path| path.extension().unwrap() == "h"));
    // Each needs `lanekit.h`, `attention.h` needs `linear.h`, and `simd7.h` renames what `simd.h`
    // declares.
    let is_needed =
        |path: &std::path::Path| path.ends_with("lanekit.h") || path.ends_with("linear.h");
    paths.sort_by_key(|path| (!is_needed(path), path.clone()));
    let texts: String = paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    String::from_iter(texts.split_inclusive('\n').filter(|line| !line.starts_with("#include \"")))
}

/// The macros, and the declarations without comments and with single spaces.
fn split(headers: &str) -> (Vec<String>, Vec<String>) {
    let code: String =
        headers.split("/*").map(|part| part.split_once("*/").map_or(part, |it| it.1)).collect();
    let (mut macros, mut declarations, mut open) = (vec![], vec![], String::new());
    let only_cpp = |line: &str| line.contains("extern \"C\"") || line.ends_with(" : int");
    for line in code.lines().filter(|line| !only_cpp(line)).map(str::trim) {
        if let Some(definition) = line.strip_prefix("#define ") {
            macros.push(definition.to_owned());
        } else if !line.is_empty() && !line.starts_with('#') {
            open = format!("{open} {line}");
            if line.ends_with(';') && open.contains('{') == open.contains('}') {
                declarations.push(std::mem::take(&mut open).trim_matches([' ', ';']).to_owned());
            }
        }
    }
    (macros, declarations)
}

/// The type and the name in `const float *name` or `int name[3]`.
fn type_and_name(declarator: &str) -> (String, &str) {
    let declarator = declarator.trim();
    let (start, array) = declarator.split_at(declarator.find('[').unwrap_or(declarator.len()));
    let (kind, name) = start.split_at(start.rfind([' ', '*']).map_or(start.len(), |at| at + 1));
    (format!("{}{array}", kind.trim()), name)
}

/// A C program that prints the facts.
fn survey(headers: &str) -> String {
    let (macros, declarations) = split(headers);
    let constant = |name: &str| format!(r#"printf("constant {name} %.9g\n", (double){name});"#);
    let mut statements = vec![];
    for (name, value) in macros.iter().filter_map(|definition| definition.split_once(' ')) {
        if value.ends_with("V7") {
            statements.push(format!(r#"puts("macro {name} {value}");"#));
        } else if !name.starts_with("LK_VERSION_") {
            statements.push(constant(name));
        }
    }
    for declaration in &declarations {
        let body = declaration.split_once('{').and_then(|(_, rest)| rest.split_once('}'));
        match (body, declaration.rsplit_once('(')) {
            (Some((items, "")), _) => {
                statements.extend(
                    items.split(',').filter_map(|it| it.split_whitespace().next()).map(constant),
                );
            }
            (Some((fields, name)), _) => {
                let name = name.trim();
                for (kind, field) in fields.trim().split_terminator(';').map(type_and_name) {
                    let offset = format!("offsetof({name}, {field})");
                    statements.push(format!(
                        r#"printf("field {name}.{field} at %zu: {kind}\n", {offset});"#
                    ));
                }
                if !GROWABLE.iter().any(|ending| name.ends_with(ending)) {
                    statements.push(format!(
                        r#"printf("struct {name} of %zu bytes\n", sizeof({name}));"#
                    ));
                }
            }
            // The names of parameters are no part of the ABI.
            (None, Some((start, parameters))) => {
                let types =
                    parameters.trim_end_matches(')').split(',').map(|it| type_and_name(it).0);
                statements
                    .push(format!(r#"puts("{start}({})");"#, Vec::from_iter(types).join(", ")));
            }
            (None, None) => statements.push(format!(r#"puts("{declaration}");"#)),
        }
    }
    format!("#include <stdio.h>\n{headers}\nint main(void) {{\n{}\n}}\n", statements.join("\n"))
}

fn facts(headers: &str) -> BTreeSet<String> {
    let folder = tempfile::tempdir().unwrap();
    let [source, path] = ["survey.c", "survey"].map(|name| folder.path().join(name));
    fs::write(&source, survey(headers)).unwrap();
    run(compiler(false).arg(source).arg("-o").arg(&path));
    run(&mut program(&path)).lines().map(str::to_owned).collect()
}

fn snapshot() -> BTreeSet<String> {
    fs::read_to_string(in_project("tests/abi.txt")).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn the_headers_keep_every_fact_of_the_snapshot() {
    let (snapshot, facts) = (snapshot(), facts(&headers()));
    let lost = Vec::from_iter(snapshot.difference(&facts));
    assert!(lost.is_empty(), "programs that were built on these would break: {lost:#?}");
    if std::env::var_os("UPDATE_HEADERS").is_some() {
        let text: String = facts.iter().map(|fact| format!("{fact}\n")).collect();
        fs::write(in_project("tests/abi.txt"), text).unwrap();
    }
}

#[test]
fn a_change_or_a_removal_loses_a_fact_and_an_addition_none() {
    let (headers, snapshot) = (headers(), snapshot());
    for (old, new, breaks) in [
        ("float Sum(const float *src, int c);", "", true),
        ("float Sum(const float *src, int c);", "float Sum(const float *src, size_t c);", true),
        ("float Sum(const float *src, int c);", "double Sum(const float *src, int c);", true),
        ("#define LK_CANCELLED 6", "#define LK_CANCELLED 8", true),
        ("SimdTrue = 1,", "SimdTrue = 2,", true),
        ("typedef int32_t LkStatus;", "typedef int64_t LkStatus;", true),
        ("uint64_t index,", "uint32_t index,", true),
        ("int32_t ndim;", "float ndim;", true),
        ("float min_alpha;", "float min_alpha; float later;", true),
        ("uint64_t byte_offset;", "uint64_t byte_offset; int later;", true),
        ("} LkFfmOptions;", "uint64_t later; } LkFfmOptions;", false),
        (
            "float Sum(const float *src, int c);",
            "float Sum(const float *x, int n);\nint f(void);",
            false,
        ),
    ] {
        assert!(headers.contains(old), "{old}");
        assert_eq!(!snapshot.is_subset(&facts(&headers.replace(old, new))), breaks, "{old}: {new}");
    }
}

#[test]
fn the_library_exports_each_function_of_the_snapshot() {
    let (snapshot, exports) = (Vec::from_iter(snapshot()).join("\n"), exports());
    let functions = Vec::from_iter(common::functions(&snapshot));
    assert!(functions.len() > 100);
    assert_eq!(functions.into_iter().find(|&name| !exports.contains(name)), None);
}

/// The dynamic linker would give such a reference to a host's function of that name.
#[test]
fn the_library_refers_to_no_export_by_name() {
    let (relocations, exports) =
        (run(Command::new("readelf").arg("-rW").arg(shared_library())), exports());
    assert!(relocations.contains("malloc"));
    assert_eq!(relocations.split_whitespace().find(|&word| exports.contains(word)), None);
}
