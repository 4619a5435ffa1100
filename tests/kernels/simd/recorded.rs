//! The cases that were recorded from Simd Library.

use lanekit::ffi::simd::*;
use safetensors::Dtype;

use super::activation::{FUNCTIONS, apply};
use super::channels::Image;
use super::context::{Context, Setup};
use super::convert::{BFLOAT16, FLOAT16};
use super::int8::Int8;
use super::normalize::Normalize;
use super::softmax::Softmax;
use super::{cosine, eltwise};
use crate::common::vectors::{self, Case};
use crate::products::{Operands, Route};
use crate::support::Placement::End;
use crate::support::activation::Activation;
use crate::support::*;

/// An array of `f32` or bfloat16.
fn values(case: &Case, name: &str) -> Vec<f32> {
    if case.tensors[name].dtype == Dtype::U16 {
        widened(&case.array(name))
    } else {
        case.array(name)
    }
}

fn sizes<const N: usize>(case: &Case, keys: [&str; N]) -> [usize; N] {
    keys.map(|key| case.int(key))
}

fn image(case: &Case) -> Image {
    let [channels, spatial] = sizes(case, ["channels", "spatial"]);
    Image { channels, spatial, format: SimdTensorFormatType(case.int("format")) }
}

fn gemm(case: &Case, transposed: bool) -> Vec<f32> {
    let [a, b, c] = ["A", "B", "C"].map(|name| Guarded::new(&case.array(name), End));
    let [m, n, k, lda, ldb, ldc] = sizes(case, ["M", "N", "K", "lda", "ldb", "ldc"]);
    let [alpha, beta] = ["alpha", "beta"].map(|key| case.float(key) as f32);
    let gemm = if transposed { SimdGemm32fNT } else { SimdGemm32fNN };
    unsafe { gemm(m, n, k, &alpha, a.ptr(), lda, b.ptr(), ldb, &beta, c.ptr(), ldc) };
    c.to_vec()
}

fn layer_forward(case: &Case) -> Vec<f32> {
    let [n, k] = sizes(case, ["count", "size"]);
    let (a, bias) = (case.array("src"), case.optional("bias"));
    let weights = crate::products::transposed(&case.array("weight"), n, k);
    let operands = Operands { a, weights, bias, ..Operands::seeded([1, n, k]) };
    Route::LayerForward.run(&operands, End)
}

fn inner_product(case: &Case, setup: Setup, keys: [&str; 3], names: [&str; 2]) -> Vec<f32> {
    let activation =
        if case.metadata.contains_key("activation") { case.int("activation") } else { 0 };
    let [a, b] = names.map(|name| values(case, name));
    let (bias, params) = (case.optional("bias"), case.optional("params"));
    Context::new(setup, sizes(case, keys), activation)
        .with(&b, bias.as_deref(), params.as_deref())
        .forward(&a, &b)
}

fn inner_product_with_flags(case: &Case, v7: bool, types: Option<[Type; 3]>) -> Vec<f32> {
    let [transposed, constant, biased] =
        sizes(case, ["transB", "constB", "bias"]).map(|flag| flag != 0);
    let setup = Setup { v7, types, transposed, constant, biased };
    inner_product(case, setup, ["M", "N", "K"], ["A", "B"])
}

fn normalize(case: &Case, element: Type) -> Vec<f32> {
    let (batch, eps) = (case.int("batch"), case.float("eps") as f32);
    let [x, scale, shift] = ["src", "scale", "shift"].map(|name| values(case, name));
    Normalize { element, batch, image: image(case), eps }.run(&x, [&scale, &shift], End)
}

fn softmax(case: &Case, softmax: Softmax) -> Vec<f32> {
    softmax.run(sizes(case, ["outer", "count", "inner"]), &values(case, "src"), End)
}

/// The result of a case whose output is floats.
fn replay(case: &Case) -> Vec<f32> {
    let array = |name| values(case, name);
    match case.text("fn") {
        "SimdGemm32fNN" => gemm(case, false),
        "SimdGemm32fNT" => gemm(case, true),
        "SimdSynetInnerProductLayerForward" => layer_forward(case),
        "SimdSynetInnerProduct32fForward" => {
            let setup = Setup { transposed: case.int::<i32>("transpose") != 0, ..Setup::V6 };
            inner_product(case, setup, ["batch", "output", "input"], ["src", "weight"])
        }
        "SimdSynetInnerProduct32fForwardV7" => inner_product_with_flags(case, true, None),
        "SimdSynetInnerProduct16bForward" => {
            let narrow = ["typeA", "typeB", "typeC"].map(|key| case.int::<i32>(key) == 7);
            let types = narrow.map(|narrow| if narrow { Type::Bf16 } else { Type::F32 });
            inner_product_with_flags(case, case.metadata.contains_key("activation"), Some(types))
        }
        "SimdBFloat16ToFloat32" => BFLOAT16.widen(&case.array("src"), End),
        "SimdFloat16ToFloat32" => FLOAT16.widen(&case.array("src"), End),
        "SimdSynetPreluLayerForward" => image(case).prelu(&array("src"), &array("slope"), End),
        "SimdSynetAddBias" => image(case).add_bias(&array("dst"), &array("bias"), End),
        "SimdSynetEltwiseLayerForward" => {
            let arrays: Vec<_> = array("src").chunks(case.int("size")).map(Vec::from).collect();
            eltwise::combine(case.int("type"), &arrays, case.optional("weight").as_deref(), End)
        }
        "SimdSynetSoftmaxLayerForward" => softmax(case, Softmax::LayerForward),
        "SimdSynetSoftmax32f" => softmax(case, Softmax::F32),
        "SimdSynetSoftmax16b" => softmax(case, Softmax::Bf16),
        "SimdSynetNormalizeLayerForwardV2" => normalize(case, Type::F32),
        "SimdSynetNormalizeLayerForward16bV2" => normalize(case, Type::Bf16),
        "SimdCosineDistance32f" => vec![cosine::distance(&array("a"), &array("b"), End)],
        name => {
            let function = FUNCTIONS.into_iter().find(|function| function.0 == name);
            let (_, number, keys) = function.unwrap_or_else(|| panic!("nothing replays {name}"));
            let params = keys.iter().map(|key| case.float(key) as f32).collect();
            apply(&Activation { number, params }, &array("src"), End)
        }
    }
}

fn check(case: &Case) {
    let name = &case.name;
    match case.text("fn") {
        "SimdSynetInnerProduct8i" => {
            let (src, weights) = (case.array("src"), case.array("weight"));
            let product = Int8 { sizes: sizes(case, ["M", "N", "K"]), src, weights };
            let got = product.run(case.int("compatibility"), End);
            assert_eq!(got, case.array::<i32>("out"), "{name}");
        }
        function @ ("SimdFloat32ToBFloat16" | "SimdFloat32ToFloat16") => {
            let format = if function == "SimdFloat32ToFloat16" { FLOAT16 } else { BFLOAT16 };
            assert_eq!(format.narrow(&case.array("src"), End), case.array::<u16>("out"), "{name}");
        }
        _ => {
            let (got, want) = (replay(case), values(case, "out"));
            assert_eq!(got.len(), want.len(), "{name}");
            for (at, (got, want)) in got.into_iter().zip(want).enumerate() {
                assert!(case.accepts(got.into(), want.into()), "{name}[{at}]: {got}, not {want}");
            }
        }
    }
    assert_accepted();
}

/// Replays the cases that narrow to binary16, or all the others, and returns their number.
fn check_cases(narrowing_to_binary16: bool) -> usize {
    let mut cases = vectors::load("simd");
    cases.retain(|case| case.name.ends_with("Float32ToFloat16") == narrowing_to_binary16);
    each_backend(|_| cases.iter().for_each(check));
    cases.len()
}

#[test]
fn the_case_with_binary16_ties_is_replayed() {
    assert_eq!(check_cases(true), 1);
}

#[test]
fn every_other_case_is_replayed() {
    assert_eq!(check_cases(false), 109);
}
