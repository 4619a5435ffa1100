//! Turns the recorded vectors, whose conventions differ between families, into cases.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::fs;
use std::path::Path;

use safetensors::Dtype;
use serde_json::Value;

use crate::case::{Case, field};
use crate::common::vectors::{self, Recorded, load};

/// The recorded cases, but for those of ML.NET and word2vec that no function of `exports` can
/// replay. Files that cases name are written to `folder`.
pub fn cases(exports: &BTreeSet<String>, folder: &Path) -> Vec<Case> {
    let mut cases = Vec::new();
    cases.extend(load("mlnet").into_iter().map(mlnet));
    cases.extend(load("word2vec").into_iter().map(|recorded| word2vec(recorded, folder)));
    cases.retain(|case| exports.contains(&case.function));
    for padded in [false, true] {
        cases.extend(load("niutensor").into_iter().filter_map(|it| axis_of_division(it, padded)));
        cases.extend(load("niutensor").into_iter().map(|recorded| niutensor(recorded, padded)));
        cases.extend(load("hpt").into_iter().map(|recorded| hpt(recorded, padded)));
    }
    cases.extend(["simd", "simd-quantized"].into_iter().flat_map(load).map(simd));
    cases
}

fn simd(mut recorded: vectors::Case) -> Case {
    // `Init` has a flag, and `SetParams` an array, of the same name.
    if recorded.text("fn").contains("InnerProduct")
        && let Some(flag) = recorded.metadata.remove("bias")
    {
        recorded.metadata.insert("hasBias".into(), flag);
    }
    // The 16b functions round a computed value, whereas a conversion must give the very bits.
    if recorded.text("fn").contains("16b") {
        let halves = recorded.tensors.values_mut().filter(|tensor| tensor.dtype == Dtype::U16);
        halves.for_each(|tensor| tensor.dtype = Dtype::BF16);
    }
    let mut case = flatten(recorded);
    let output = match &*case.function {
        "SimdCosineDistance32f" => "distance",
        _ if case.fields.contains_key("A") => "C",
        _ => "dst",
    };
    case.expect("out", output);
    if case.function.contains("Normalize") {
        // Simd's scratch, which lanekit must leave alone.
        case.fields.insert("buf".into(), field(Dtype::F32, &[7f32; 64]));
    }
    case
}

fn mlnet(recorded: vectors::Case) -> Case {
    let mut case = flatten(recorded);
    for key in Vec::from_iter(case.fields.keys().cloned()) {
        if let Some(argument) = key.strip_prefix("out_") {
            case.expect(&key, argument);
        }
    }
    case
}

fn word2vec(recorded: vectors::Case, folder: &Path) -> Case {
    if recorded.text("fn") == "build_vocab" {
        return vocabulary(recorded, folder);
    }
    let mut case = flatten(recorded);
    if case.function == "sigmoid_table" {
        case.function = "w2v_exp_table".into();
    }
    if case.fields.contains_key("incx") {
        // The cases of BLAS spell its parameters in lower case.
        for name in ["N", "X", "X_out", "incX", "Y", "Y_out", "incY"] {
            case.rename(&name.to_lowercase(), name);
        }
        case.expect("out", "return");
    }
    case.expect("out", "result");
    case.expect("kept", "result");
    case
}

/// The order of a vocabulary, from a corpus whose words are their own places by first sight.
fn vocabulary(recorded: vectors::Case, folder: &Path) -> Case {
    let counts = recorded.array::<u64>("raw_counts").into_iter().enumerate();
    let corpus: String = counts.map(|(word, n)| format!("{word}\n").repeat(n as usize)).collect();
    let path = folder.join(&recorded.name);
    fs::write(&path, corpus).unwrap();
    let path = CString::new(path.to_str().unwrap()).unwrap();

    let mut case = Case { function: "lk_word2vec_new".into(), ..flatten(recorded) };
    case.fields.insert("corpus".into(), field(Dtype::U8, path.as_bytes_with_nul()));
    case.expect("order", "order");
    case
}

fn niutensor(recorded: vectors::Case, padded: bool) -> Case {
    with_tensors(flatten(recorded), &["a", "b", "c", "dc", "da", "db"], padded)
}

/// A case of `nts_DivAuto` also records what `nts_GetDivDimIndex` returns for its operands.
fn axis_of_division(recorded: vectors::Case, padded: bool) -> Option<Case> {
    (recorded.text("fn") == "nts_DivAuto").then(|| {
        let mut case = Case { function: "nts_GetDivDimIndex".into(), ..flatten(recorded) };
        case.name += "/index";
        case.fields.retain(|key, _| ["a", "b", "index"].contains(&key.as_str()));
        case.expect("index", "return");
        with_tensors(case, &["a", "b"], padded)
    })
}

fn hpt(mut recorded: vectors::Case, padded: bool) -> Case {
    // The file stores these two types as unsigned integers.
    for (key, tensor) in &mut recorded.tensors {
        match recorded.metadata[if key == "out" { "out_dtype" } else { "dtype" }].as_str() {
            Some("bf16") => tensor.dtype = Dtype::BF16,
            Some("bool") => tensor.dtype = Dtype::BOOL,
            _ => {}
        }
    }
    let mut case = flatten(recorded);
    for key in ["shape", "strides", "offset"] {
        case.rename(key, &format!("in.{key}"));
    }
    case.expect("out", "out");
    case.expect("dx", "dx");
    with_tensors(case, &["out", "y", "dy", "dx"], padded)
}

fn with_tensors(mut case: Case, keys: &[&str], padded: bool) -> Case {
    keys.iter().for_each(|key| case.describe(key, padded));
    case.name += if padded { "/padded" } else { "/dense" };
    case
}

/// A case with the arrays and the numeric metadata as its fields. An array wins a clash of names.
fn flatten(recorded: vectors::Case) -> Case {
    let function = recorded.text("fn").to_owned();
    let metadata = recorded.metadata.into_iter();
    let numbers = metadata.filter_map(|(key, value)| Some((key, numeric(&value)?)));
    Case { name: recorded.name, function, fields: numbers.chain(recorded.tensors).collect() }
}

fn numeric(value: &Value) -> Option<Recorded> {
    if value.is_f64() {
        return Some(field(Dtype::F64, &[value.as_f64()?]));
    }
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let integers: Vec<i64> = items.iter().map(Value::as_i64).collect::<Option<_>>()?;
    Some(field(Dtype::I64, &integers))
}
