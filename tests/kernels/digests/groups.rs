//! The calls whose results are digested.

use lanekit::Elementary;

use super::tensors::{self, arithmetic, divisions, long_lanes, short_lanes, softmaxes};
use crate::products::{Operands, Route};
use crate::simd::channels::{FORMATS, Image};
use crate::simd::context::Setup;
use crate::simd::convert::{BFLOAT16, FLOAT16};
use crate::simd::gemm::Gemm;
use crate::simd::int8::{Int8, NARROWED, OVERFLOW, PRECISE};
use crate::simd::normalize::Normalize;
use crate::simd::quantized_product::Quantized;
use crate::simd::softmax::Softmax;
use crate::simd::{activation, cosine, eltwise};
use crate::softmax::Function;
use crate::support::activation::Activation;
use crate::support::tensor::Dtype;
use crate::support::*;

/// A name, and the results with the arrays at a placement.
pub type Group = (&'static str, fn(Placement) -> Vec<f32>);

pub const SMALL: &[Group] = &[
    ("inner_product_32f", |at| products(at, |route| is_context(route, false, true))),
    ("inner_product_32f_with_b", |at| products(at, |route| is_context(route, false, false))),
    ("inner_product_16b", |at| products(at, |route| is_context(route, true, true))),
    ("inner_product_16b_with_b", |at| products(at, |route| is_context(route, true, false))),
    ("inner_product_16b_in_every_type", in_every_type),
    ("wide_tiles", wide_tiles),
    ("layer_forward", |at| products(at, |route| matches!(route, Route::LayerForward))),
    ("linear", |at| products(at, |route| matches!(route, Route::Linear { .. }))),
    ("matrix_products", matrix_products),
    ("int8_products", int8_products),
    ("narrowed_int8_products", narrowed_int8_products),
    ("quantized_products", quantized_products),
    ("conversions", conversions),
    ("activations", activations),
    ("channel_layers", channel_layers),
    ("eltwise_layers", eltwise_layers),
    ("simd_softmaxes", simd_softmaxes),
    ("normalizations", normalizations),
    ("cosine_distances", cosine_distances),
    ("softmaxes", softmaxes),
    ("divisions", divisions),
    ("elementary_functions", elementary_functions),
    ("softmaxes_to_f32", |at| short_lanes(&[Function::Softmax], Dtype::F32, at)),
    ("log_softmaxes_to_f32", |at| short_lanes(&[Function::LogSoftmax], Dtype::F32, at)),
    ("softmax_gradients_f32", |at| short_lanes(&Function::BACKWARD, Dtype::F32, at)),
    ("softmax_family_to_f64", |at| short_lanes(&Function::ALL, Dtype::F64, at)),
    ("softmax_family_bf16", |at| short_lanes(&Function::ALL, Dtype::Bf16, at)),
    ("arithmetic_f32", |at| arithmetic(Dtype::F32, at)),
    ("arithmetic_f64", |at| arithmetic(Dtype::F64, at)),
    ("arithmetic_bf16", |at| arithmetic(Dtype::Bf16, at)),
    ("division_gradients_f32", |at| gradients(Dtype::F32, at)),
    ("division_gradients_f64", |at| gradients(Dtype::F64, at)),
    ("division_gradients_bf16", |at| gradients(Dtype::Bf16, at)),
];

/// The groups whose calls stay on the calling thread at any size.
pub const NEVER_SPLIT: &[&str] = &[
    "activations",
    "conversions",
    "cosine_distances",
    "elementary_functions",
    "eltwise_layers",
    "normalizations",
    "rotary_tables",
    "weight_blocks",
];

/// These are apart because Bochs rounds ties to binary16 wrongly.
pub const BINARY16: &[Group] = &[
    ("softmax_family_to_f16", |at| short_lanes(&Function::ALL, Dtype::F16, at)),
    ("arithmetic_f16", |at| arithmetic(Dtype::F16, at)),
    ("division_gradients_f16", |at| gradients(Dtype::F16, at)),
];

/// Sums that are long enough to be split.
pub const LONG_SUMS: &[Group] = &[
    ("long_lanes", long_lanes),
    ("long_division_gradients", |at| tensors::gradients(Dtype::F32, &[&[35_001, 2]], at)),
];

/// Each shape has the work of three tasks. They split columns, rows, and the rows of a narrow layer.
pub const LARGE: &[Group] = &[
    ("split_by_columns", |at| on_main_routes([100, 500, 310], at)),
    ("split_by_rows", |at| on_main_routes([500, 100, 310], at)),
    ("split_and_narrow", |at| on_main_routes([1300, 12, 1000], at)),
    ("several_blocks_of_k", |at| on_main_routes([40, 130, 3101], at)),
];

/// M, N and K around the edges of tiles, panels and blocks, for both orders of addition.
const SIZES: [[usize; 3]; 9] = [
    [1, 1, 1],
    [1, 133, 37],
    [2, 48, 16],
    [5, 31, 7],
    [6, 64, 9],
    [13, 81, 50],
    [7, 1, 100],
    [5, 10, 333],
    [8, 17, 1600],
];

fn is_context(route: Route, narrow: bool, with_weights: bool) -> bool {
    matches!(route, Route::Context(Setup { types, constant, .. })
        if types.is_some() == narrow && constant == with_weights)
}

/// Each size and each activation, on the routes that are `chosen`.
fn products(placement: Placement, chosen: fn(Route) -> bool) -> Vec<f32> {
    let activated = |activation| Operands { activation, ..Operands::seeded([3, 21, 60]) };
    let activated = Activation::all(21).into_iter().map(activated);
    let mut results = Vec::new();
    for operands in SIZES.map(Operands::seeded).into_iter().chain(activated) {
        for route in Route::main() {
            if chosen(route) && route.has(&operands.activation) {
                results.extend(route.run(&operands, placement));
            }
        }
    }
    results
}

fn on_main_routes(sizes: [usize; 3], placement: Placement) -> Vec<f32> {
    let operands = Operands::seeded(sizes);
    Route::main().into_iter().flat_map(|route| route.run(&operands, placement)).collect()
}

fn in_every_type(placement: Placement) -> Vec<f32> {
    let operands = Operands::seeded([7, 35, 37]);
    Route::all().into_iter().flat_map(|route| route.run(&operands, placement)).collect()
}

/// Each height of a tile, under each number of panels that the widest registers take at once.
fn wide_tiles(placement: Placement) -> Vec<f32> {
    let on_few_routes = |[m, k]: [usize; 2]| {
        let operands = Operands::seeded([m, 15 * 16 + 5, k]);
        Route::few().into_iter().flat_map(move |route| route.run(&operands, placement))
    };
    (1..=7).chain([13]).flat_map(|m| [[m, 11], [m, 139]]).flat_map(on_few_routes).collect()
}

fn gemm(transposed: bool, sizes: [usize; 3], placement: Placement) -> Vec<f32> {
    let [m, n, k] = sizes;
    let gemm = Gemm { alpha: 0.7, beta: -0.3, placement, ..Gemm::plain(transposed, sizes) };
    gemm.run(&floats(1, m * k), &floats(2, k * n), &floats(3, m * n))
}

fn matrix_products(placement: Placement) -> Vec<f32> {
    SIZES
        .map(|sizes| [gemm(false, sizes, placement), gemm(true, sizes, placement)].concat())
        .concat()
}

fn int8_products(placement: Placement) -> Vec<f32> {
    let both = |sizes| {
        [PRECISE, OVERFLOW].map(|flags| Int8::seeded(sizes).run_as_floats(flags, placement))
    };
    SIZES.map(both).as_flattened().concat()
}

fn narrowed_int8_products(placement: Placement) -> Vec<f32> {
    let run = |sizes| Int8::seeded(sizes).narrowed().run_as_floats(NARROWED, placement);
    [[15, 17, 131], [3, 5, 64]].map(run).concat()
}

fn quantized_products(placement: Placement) -> Vec<f32> {
    let both = |sizes| {
        [false, true]
            .map(|transposed| Quantized::seeded(sizes, transposed).run_as_floats(placement))
    };
    SIZES.map(both).as_flattened().concat()
}

fn conversions(placement: Placement) -> Vec<f32> {
    let values: Vec<f32> = floats(1, 1001).iter().map(|x| 1e5 * x * (x * x) * (x * x)).collect();
    [BFLOAT16, FLOAT16]
        .map(|format| format.widen(&format.narrow(&values, placement), placement))
        .concat()
}

fn activations(placement: Placement) -> Vec<f32> {
    let values = [floats_around(0.0, 4.0, 1, 301), floats_around(0.0, 100.0, 2, 100)].concat();
    let apply = |function| activation::apply(function, &values, placement);
    activation::activations().iter().flat_map(apply).collect()
}

fn channel_layers(placement: Placement) -> Vec<f32> {
    let (values, params) = (floats(1, 19 * 21), floats(2, 19));
    let both = |image: Image| {
        [image.prelu(&values, &params, placement), image.add_bias(&values, &params, placement)]
    };
    FORMATS.map(|format| both(Image { channels: 19, spatial: 21, format })).as_flattened().concat()
}

fn eltwise_layers(placement: Placement) -> Vec<f32> {
    let (arrays, weights) = ([1, 2, 3, 4, 5].map(|seed| floats(seed, 75)), floats(6, 5));
    (0..4)
        .flat_map(|operation| eltwise::combine(operation, &arrays, Some(&weights), placement))
        .collect()
}

/// Outer, middle and inner sizes, for rows along and across memory.
const ROWS: [[usize; 3]; 6] =
    [[3, 600, 1], [37, 10, 1], [2, 21, 49], [2, 3, 2], [1, 20_001, 1], [1, 1100, 5]];

fn simd_softmaxes(placement: Placement) -> Vec<f32> {
    let all = |shape: [usize; 3]| {
        let x = floats_around(0.0, 10.0, 1, shape.iter().product());
        Softmax::ALL.map(|softmax| softmax.run(shape, &x, placement))
    };
    ROWS.map(all).as_flattened().concat()
}

fn normalizations(placement: Placement) -> Vec<f32> {
    let run = |call: Normalize| {
        let [scale, shift] = [2, 3].map(|seed| floats(seed, call.image.channels));
        call.run(&floats_around(3.0, 2.0, 1, call.len()), [&scale, &shift], placement)
    };
    ROWS.into_iter().flat_map(Normalize::all).flat_map(run).collect()
}

fn cosine_distances(placement: Placement) -> Vec<f32> {
    let distance = |size| {
        cosine::distance(
            &floats_around(1.0, 0.5, 1, size),
            &floats_around(1.0, 0.5, 2, size),
            placement,
        )
    };
    (1..70).chain([384, 1001, 20_001]).map(distance).collect()
}

fn gradients(dtype: Dtype, placement: Placement) -> Vec<f32> {
    tensors::gradients(dtype, &[&[7, 45], &[301, 3], &[5, 4, 21]], placement)
}

fn elementary_functions(placement: Placement) -> Vec<f32> {
    let results =
        [Elementary::Exp, Elementary::Log, Elementary::Tanh, Elementary::Erf].map(|function| {
            let positive: Vec<f32> =
                floats(1, 1001).iter().map(|x| 100.0 * (x * x) * (x * x)).collect();
            let mut values = Guarded::new(&positive, placement);
            function.apply(&mut values);
            values.to_vec()
        });
    results.concat()
}
