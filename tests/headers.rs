//! The committed headers are what cbindgen makes of the source, compile alone, and declare exactly
//! what the library exports. With `UPDATE_HEADERS` set, the first test writes them instead.

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use common::{compiler, exports, functions, has_cpp_compiler, in_project, run};

/// Each header's name and the root of its module in `src/ffi/`.
const HEADERS: [(&str, &str); 9] = [
    ("lanekit", "lanekit.rs"),
    ("ffm", "ffm/mod.rs"),
    ("hpt", "hpt.rs"),
    ("linear", "linear.rs"),
    ("mlnet", "mlnet/mod.rs"),
    ("niutensor", "niutensor/mod.rs"),
    ("simd", "simd/mod.rs"),
    ("simd7", "simd7.rs"),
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
        config.after_includes = Some(version_macros());
        config.export.include = vec!["LkTensor".into()];
    } else if name == "simd7" {
        config.includes = vec!["simd.h".into()];
        config.after_includes = Some(simd7_macros());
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
    let header: String = lines.map(|line| format!("{line}\n")).collect();
    if name == "simd" { with_enums(&header) } else { header }
}

/// Gathers Simd's constants, which cbindgen writes as macros, into an enum for each of their types.
/// C++ gets types of their own, as in the original. C gets `int`, whatever size its enums have.
fn with_enums(header: &str) -> String {
    let types = simd_constant_types();
    let (constants, others): (Vec<&str>, Vec<&str>) =
        header.split("\n\n").partition(|text| text.contains("*/\n#define Simd"));
    let mut items = BTreeMap::<&str, Vec<String>>::new();
    for constant in constants {
        let (comment, definition) = constant.split_once("\n#define ").unwrap();
        let (name, value) = definition.split_once(' ').unwrap();
        let item = format!("    {comment}\n{name} = {value},").replace('\n', "\n    ");
        items.entry(&types[name]).or_default().push(item);
    }
    let paragraphs = others.iter().map(|text| match text.split_once("\ntypedef int ") {
        Some((comment, name)) => {
            let name = name.trim_end_matches(';');
            let items = items.remove(name).unwrap().join("\n\n");
            format!(
                "{comment}\n#ifdef __cplusplus\nenum {name} : int\n#else\ntypedef int {name};\n\
                 enum\n#endif\n{{\n{items}\n}};"
            )
        }
        None => text.to_string(),
    });
    let header = Vec::from_iter(paragraphs).join("\n\n");
    assert!(items.is_empty(), "no function takes {:?}", items.keys());
    header
}

/// The type of each constant of `simd.h`, by name. cbindgen's macros do not keep it.
fn simd_constant_types() -> BTreeMap<String, String> {
    let files = fs::read_dir(in_project("src/ffi/simd")).unwrap();
    let source: String = files.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()).collect();
    let constants = source.lines().filter_map(|line| line.strip_prefix("pub const "));
    let typed = constants.filter_map(|line| line.split_once(" =")?.0.split_once(": "));
    typed.map(|(name, kind)| (name.to_owned(), kind.to_owned())).collect()
}

fn version_macros() -> String {
    format!(
        "\n/**\n * The release that these headers belong to. `lk_version` gives the library's.\n */\n\
         #define LK_VERSION_STRING {:?}\n#define LK_VERSION_MAJOR {}\n\
         #define LK_VERSION_MINOR {}\n#define LK_VERSION_PATCH {}",
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
    )
}

/// A macro for each function of `simd.h` that ends in V7, which gives it its plain name.
fn simd7_macros() -> String {
    let header = fs::read_to_string(header_path("simd")).unwrap();
    let plain_names = functions(&header).filter_map(|name| name.strip_suffix("V7"));
    plain_names.map(|name| format!("\n#define {name} {name}V7")).collect()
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
