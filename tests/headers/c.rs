//! The C headers, which cbindgen writes.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::api::{Api, Header};
use crate::common::in_project;

/// Each header's name and the root of its module in `src/ffi/`.
pub const HEADERS: [(&str, &str); 10] = [
    ("lanekit", "lanekit/mod.rs"),
    ("ffm", "ffm/mod.rs"),
    ("hpt", "hpt.rs"),
    ("linear", "linear.rs"),
    ("attention", "attention.rs"),
    ("mlnet", "mlnet/mod.rs"),
    ("niutensor", "niutensor/mod.rs"),
    ("simd", "simd/mod.rs"),
    ("simd7", "simd7.rs"),
    ("word2vec", "word2vec/mod.rs"),
];

pub fn header_path(name: &str) -> PathBuf {
    in_project(&format!("include/lanekit/{name}.h"))
}

/// The text of a header, and what it declares. `earlier` has the headers before it in [`HEADERS`].
pub fn generate(name: &'static str, module: &str, earlier: &Api) -> (String, Header) {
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
        config.after_includes = Some(simd7_macros(earlier));
    } else if name == "attention" {
        config.includes = vec!["linear.h".into()];
    } else {
        config.includes = vec!["lanekit.h".into()];
    }
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(source).generate().unwrap();
    let (mut header, declared) = (Vec::new(), Header::new(name, &bindings));
    bindings.write(&mut header);
    // Markdown's fences keep rustdoc from running a formula as a test, and mean nothing in C.
    let lines = str::from_utf8(&header).unwrap().lines().filter(|line| !line.starts_with(" * ```"));
    let header: String = lines.map(|line| format!("{line}\n")).collect();
    (if name == "simd" { with_enums(&header, &declared) } else { header }, declared)
}

/// Gathers Simd's constants, which cbindgen writes as macros, into an enum for each of their types.
/// C++ gets types of their own, as in the original. C gets `int`, whatever size its enums have.
fn with_enums(header: &str, declared: &Header) -> String {
    let types =
        BTreeMap::from_iter(declared.constants.iter().map(|it| (&*it.name, it.kind.name())));
    let (constants, others): (Vec<&str>, Vec<&str>) =
        header.split("\n\n").partition(|text| text.contains("*/\n#define Simd"));
    let mut items = BTreeMap::<&str, Vec<String>>::new();
    for constant in constants {
        let (comment, definition) = constant.split_once("\n#define ").unwrap();
        let (name, value) = definition.split_once(' ').unwrap();
        let item = format!("    {comment}\n{name} = {value},").replace('\n', "\n    ");
        items.entry(types[name]).or_default().push(item);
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

fn version_macros() -> String {
    format!(
        "\n/**\n * The release that these headers belong to. `lk_version` gives the library's.\n \
         */\n#define LK_VERSION_STRING {:?}\n#define LK_VERSION_MAJOR {}\n\
         #define LK_VERSION_MINOR {}\n#define LK_VERSION_PATCH {}",
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
    )
}

/// A macro for each function of `simd.h` that ends in V7, which gives it its plain name.
fn simd7_macros(api: &Api) -> String {
    let plain_names = api.functions().filter_map(|function| function.name.strip_suffix("V7"));
    plain_names.map(|name| format!("\n#define {name} {name}V7")).collect()
}
