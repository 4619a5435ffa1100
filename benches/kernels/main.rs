//! Each kernel on each back end that the CPU has, through the C ABI. `make compare` adds the peers.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each block calls the C ABI on local arrays")]

mod backends;

use std::hint::black_box;
use std::process::ExitCode;
use std::ptr;

use backends::Bench;
use backends::Bound::{Compute, Other};
use lanekit::Elementary;
use lanekit::ffi::lanekit::*;
use lanekit::ffi::{hpt::*, mlnet::*, niutensor::*, simd::*, word2vec::*};

/// Floats between `low` and `high`.
fn floats(len: usize, low: f32, high: f32) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| low + (high - low) * random.f32()).collect()
}

/// A descriptor, which borrows all three arguments.
fn tensor(data: &mut [f32], shape: &[i64], strides: Option<&[i64]>) -> LkTensor {
    LkTensor {
        data: data.as_mut_ptr().cast(),
        device: LkDevice { device_type: LK_DEVICE_CPU, device_id: 0 },
        ndim: shape.len() as i32,
        dtype: LkDataType { code: LK_DTYPE_FLOAT, bits: 32, lanes: 1 },
        shape: shape.as_ptr().cast_mut(),
        strides: strides.map_or(ptr::null_mut(), |strides| strides.as_ptr().cast_mut()),
        byte_offset: 0,
    }
}

/// An element is a floating-point operation.
fn dense(bench: &mut Bench) {
    for [m, n, k] in [
        [1, 4096, 1024],
        [1, 512, 512],
        [4, 1024, 1024],
        [16, 1536, 384],
        [128, 1536, 384],
        [128, 384, 1536],
        [512, 768, 768],
        [1024, 1024, 1024],
        [37, 129, 255],
    ] {
        let (a, b, mut c) = (floats(m * k, -1.0, 1.0), floats(k * n, -1.0, 1.0), vec![0.0; m * n]);
        let (a, b, c) = (a.as_ptr(), b.as_ptr(), c.as_mut_ptr());
        let (shape, operations) = (format!("{m}x{n}x{k}"), 2 * m * n * k);
        let bound = if m > 1 { Compute } else { Other };
        for (group, activation) in [
            ("inner product", SimdConvolutionActivationIdentity),
            ("inner product, GELU", SimdConvolutionActivationGelu),
        ] {
            let layer = SimdSynetInnerProduct32fInit(m, k, n, SimdFalse, activation);
            unsafe { SimdSynetInnerProduct32fSetParams(layer, b, ptr::null_mut(), b, ptr::null()) };
            bench.time([group, &shape], bound, operations, || unsafe {
                SimdSynetInnerProduct32fForward(layer, a, c)
            });
            unsafe { SimdRelease(layer) };
        }
        let (f32, no, yes) = (SimdTensorData32f, SimdFalse, SimdTrue);
        let layer = SimdSynetInnerProduct16bInit(m, n, k, f32, f32, f32, no, yes, yes);
        unsafe { SimdSynetInnerProduct16bSetParams(layer, b, b) };
        bench.time(["inner product, bf16", &shape], bound, operations, || unsafe {
            SimdSynetInnerProduct16bForward(layer, a.cast(), ptr::null(), ptr::null_mut(), c.cast())
        });
        unsafe { SimdRelease(layer) };
        // Narrowed operands, so that no pair of products saturates.
        let unsigned = Vec::from_iter((0..m * k).map(|at| (at % 181) as u8));
        let signed = Vec::from_iter((0..n * k).map(|at| ((at % 181) as i32 - 90) as i8));
        for (group, mode) in [
            ("inner product, int8", SimdSynetCompatibility8iNarrowed),
            ("inner product, precise int8", SimdSynetCompatibility8iPrecise),
        ] {
            bench.time([group, &shape], bound, operations, || unsafe {
                SimdSynetInnerProduct8i(m, n, k, unsigned.as_ptr(), signed.as_ptr(), c.cast(), mode)
            });
        }
        // Weights up to 64 in magnitude are summed in pairs.
        for (group, limit) in [("inner product, quantized", 90), ("inner product, 7 bits", 64)] {
            let (bytes, i8) = (SimdTensorData8u, SimdTensorData8i);
            let layer = SimdSynetQuantizedInnerProductInit(m, n, k, bytes, i8, bytes, yes, yes, no);
            let weights = Vec::from_iter(signed.iter().map(|&weight| weight.clamp(-limit, limit)));
            let (input, weights, scales) = (unsigned.as_ptr(), weights.as_ptr(), vec![0.01; n]);
            let (scales, bias) = (scales.as_ptr(), ptr::null());
            unsafe {
                SimdSynetQuantizedInnerProductSetParams(
                    layer, &0.1, &90, weights, scales, bias, &1.0, &128,
                );
            }
            bench.time([group, &shape], bound, operations, || unsafe {
                let buf = ptr::null_mut();
                SimdSynetQuantizedInnerProductForward(layer, input, ptr::null(), buf, c.cast())
            });
            unsafe { SimdRelease(layer) };
        }
        bench.time(["gemm NN", &shape], bound, operations, || unsafe {
            SimdGemm32fNN(m, n, k, &1.0, a, k, b, n, &0.0, c, n)
        });
        bench.time(["gemm NT", &shape], bound, operations, || unsafe {
            SimdGemm32fNT(m, n, k, &1.0, a, k, b, k, &0.0, c, n)
        });
    }
}

fn between_layers(bench: &mut Bench) {
    let [rows, cols, len] = [128, 1536, 128 * 1536];
    let (x, mut y) = (floats(len, -5.0, 5.0), vec![0.0; len]);
    let (x, y) = (x.as_ptr(), y.as_mut_ptr());
    let mut case =
        |name, bound, call: &dyn Fn()| bench.time(["between layers", name], bound, len, call);
    case("GELU", Compute, &|| unsafe { SimdSynetGelu32f(x, len, y) });
    case("sigmoid", Compute, &|| unsafe { SimdSynetSigmoid32f(x, len, &1.0, y) });
    case("softplus", Compute, &|| unsafe { SimdSynetSoftplus32f(x, len, &1.0, &20.0, y) });
    case("to bf16", Other, &|| unsafe { SimdFloat32ToBFloat16(x, len, y.cast()) });
    case("to f16", Other, &|| unsafe { SimdFloat32ToFloat16(x, len, y.cast()) });
    case("quantize", Other, &|| unsafe { SimdSynetQuantizeLinear(x, len, &20.0, 128, y.cast()) });
    case("dequantize", Other, &|| unsafe { SimdSynetDequantizeLinear(x.cast(), len, -9, &0.1, y) });
    case("cosine distance", Other, &|| unsafe { SimdCosineDistance32f(x, x, len, y) });
    for (name, format) in
        [("normalise rows", SimdTensorFormatNhwc), ("normalise columns", SimdTensorFormatNchw)]
    {
        case(name, Other, &|| unsafe {
            SimdSynetNormalizeLayerForwardV2(
                x,
                1,
                cols,
                rows,
                x,
                x,
                &1e-5,
                format,
                ptr::null_mut(),
                y,
            )
        });
    }
}

fn softmax(bench: &mut Bench) {
    let (mut x, mut y) = (floats(1 << 22, -5.0, 5.0), vec![0.0; 1 << 22]);
    let mut dy = floats(1 << 22, -1.0, 1.0);
    let mut case = |name, shape: &[i64], strides, axis| {
        let (input, output) = (tensor(&mut x, shape, strides), tensor(&mut y, shape, None));
        let upstream = tensor(&mut dy, shape, strides);
        let elements = shape.iter().product::<i64>() as usize;
        let dense_rows = strides.is_none() && axis == -1 && shape[shape.len() - 1] >= 128;
        let bound = if dense_rows { Compute } else { Other };
        bench.time(["softmax", name], bound, elements, || {
            _ = unsafe { hpt_softmax(&input, &output, axis) }
        });
        bench.time(["log-softmax", name], bound, elements, || {
            _ = unsafe { hpt_log_softmax(&input, &output, axis) }
        });
        bench.time(["softmax gradient", name], Other, elements, || {
            _ = unsafe { hpt_softmax_backward(&input, &upstream, &output, axis) }
        });
    };
    case("16", &[16], None, -1);
    case("4096x128", &[4096, 128], None, -1);
    case("64x32000", &[64, 32000], None, -1);
    case("100000x10", &[100_000, 10], None, -1);
    case("64x1000x49, middle axis", &[64, 1000, 49], None, 1);
    case("1024x1024, first axis", &[1024, 1024], None, 0);
    case("1024x1024, transposed", &[1024, 1024], Some(&[1, 1024]), -1);
    case("1024x1024, every second column", &[1024, 1024], Some(&[2048, 2]), -1);
}

fn division(bench: &mut Bench) {
    let [mut a, mut b, mut c] = [(); 3].map(|()| floats(1 << 20, 0.5, 2.0));
    let mut case = |name, shape: &[i64], divisor: &[i64], axis| {
        let (a, b, c) = (
            tensor(&mut a, shape, None),
            tensor(&mut b, divisor, None),
            tensor(&mut c, shape, None),
        );
        let elements = shape.iter().product::<i64>() as usize;
        bench.time(["division", name], Other, elements, || {
            _ = unsafe { nts_Div(&a, &b, &c, 0.0, axis) }
        });
    };
    case("16", &[16], &[16], 0);
    case("4096", &[4096], &[4096], 0);
    case("1024x1024", &[1024, 1024], &[1024, 1024], 0);
    case("1024x1024 by 1024x1", &[1024, 1024], &[1024, 1], 1);
    case("1024x1024 by 1024x4", &[1024, 1024], &[1024, 4], 1);
}

fn arithmetic(bench: &mut Bench) {
    let (square, row, len) = ([1024, 1024], [1024], 1 << 20);
    let mut arrays = [(); 5].map(|()| floats(len, 0.5, 2.0));
    let [a, b, c, da, db] = arrays.each_mut().map(|array| tensor(array, &square, None));
    let [b_row, db_row] = [1, 4].map(|index| tensor(&mut arrays[index], &row, None));
    let transposed = tensor(&mut arrays[1], &square, Some(&[1, 1024]));
    let mut case = |name, call: &dyn Fn() -> LkStatus| {
        bench.time(["arithmetic, 1024x1024", name], Other, len, || _ = call());
    };
    case("Multiply", &|| unsafe { nts_Multiply(&a, &b, &c, 0.0, 0) });
    case("Sum, b transposed", &|| unsafe { nts_Sum(&a, &transposed, &c, 1.0) });
    case("SubDim", &|| unsafe { nts_SubDim(&a, &b_row, &c, 1, 1.0) });
    case("DivBackward", &|| unsafe { nts_DivBackward(&a, &b, &c, &da, &db) });
    case("DivDimBackward", &|| unsafe { nts_DivDimBackward(&a, &b_row, &c, &da, &db_row, 1) });
}

fn sixteen_bits(bench: &mut Bench) {
    let (shape, len) = ([4096, 128], 4096 * 128);
    let values = floats(len, 0.5, 2.0);
    let mut arrays = [(); 3].map(|()| vec![0.0; len / 2]);
    for (group, code) in [("f16", LK_DTYPE_FLOAT), ("bf16", LK_DTYPE_BFLOAT)] {
        let dtype = LkDataType { code, bits: 16, lanes: 1 };
        let [x, divisor, y] =
            arrays.each_mut().map(|data| LkTensor { dtype, ..tensor(data, &shape, None) });
        let narrow =
            if code == LK_DTYPE_FLOAT { SimdFloat32ToFloat16 } else { SimdFloat32ToBFloat16 };
        for input in [&x, &divisor] {
            unsafe { narrow(values.as_ptr(), len, input.data.cast()) };
        }
        bench.time([group, "softmax 4096x128"], Compute, len, || {
            _ = unsafe { hpt_softmax(&x, &y, -1) }
        });
        bench.time([group, "Div 4096x128"], Other, len, || {
            _ = unsafe { nts_Div(&x, &divisor, &y, 0.0, 0) }
        });
    }
}

fn vectors(bench: &mut Bench) {
    for len in [100, 1000, 100_000] {
        let (x, mut y) = (floats(len, -1.0, 1.0), floats(len, -1.0, 1.0));
        let (x, y, count) = (x.as_ptr(), y.as_mut_ptr(), len as i32);
        let name = &len.to_string();
        bench.time(["DotU", name], Other, len, || _ = black_box(unsafe { DotU(x, y, count) }));
        bench.time(["SumSqU", name], Other, len, || _ = black_box(unsafe { SumSqU(x, count) }));
        bench.time(["AddScaleU", name], Other, len, || unsafe { AddScaleU(1e-3, x, y, count) });
    }
}

/// An element is an example, with one entry per field.
fn ffm(bench: &mut Bench) {
    for [m, d] in [[8, 4], [22, 8], [39, 4], [39, 16], [39, 20]] {
        let (fields, len) = (m as usize, (m * m * d) as usize);
        let (indices, values): (Vec<i32>, _) = ((0..m).collect(), floats(fields, 0.05, 0.2));
        let mut arrays = [
            vec![0.0; fields],
            floats(len, 0.0, 0.5),
            vec![1.0; fields],
            vec![1.0; len],
            vec![0.0; len],
        ];
        let [w, v, g, h, q] = arrays.each_mut().map(|array| array.as_mut_ptr());
        let (i, x, mut response) = (indices.as_ptr(), values.as_ptr(), 0.0);
        bench.time(["ffm", &format!("{m}x{d}")], Other, 1, || unsafe {
            CalculateIntermediateVariablesNative(m, d, m, i, i, x, w, v, q, &mut response);
            CalculateGradientAndUpdateNative(
                0.0,
                0.0,
                0.1,
                m,
                d,
                1.0,
                m,
                i,
                i,
                x,
                q,
                response - 1.0,
                w,
                v,
                g,
                h,
            );
        });
    }
}

/// An element is a step with five negatives, on rows that stay in the cache.
fn word2vec(bench: &mut Bench) {
    const WORDS: u32 = 256;
    let mut table: Vec<u32> = (1..=WORDS).collect();
    for size in [100, 300] {
        let len = WORDS as usize * size as usize;
        let mut arrays =
            [floats(len, -0.01, 0.01), vec![0.0; len], vec![0.0; size as usize], vec![1.0]];
        let [syn0, syn1neg, work, lock] = arrays.each_mut().map(|array| array.as_mut_ptr());
        let (table, mut state) = (table.as_mut_ptr(), 1);
        bench.time(["skip-gram", &format!("size {size}")], Other, 1, || unsafe {
            let [word, context] = [(); 2].map(|()| random_int32(&mut state) as u32 % WORDS);
            let loss = ptr::null_mut();
            state = w2v_fast_sentence_sg_neg(
                5,
                table,
                WORDS.into(),
                syn0,
                syn1neg,
                size,
                word,
                context,
                1e-3,
                work,
                state,
                lock,
                1,
                0,
                loss,
            );
        });
    }
}

fn elementary(bench: &mut Bench) {
    // Two allocations would lie 16 bytes apart modulo a page, where a Zen 3 copies a byte at a time.
    let mut both = floats(2 * 4096, 0.1, 4.0);
    let (inputs, values) = both.split_at_mut(4096);
    for function in [Elementary::Exp, Elementary::Log, Elementary::Tanh, Elementary::Erf] {
        bench.time(["elementary", &format!("{function:?}")], Compute, inputs.len(), || {
            values.copy_from_slice(inputs);
            function.apply(black_box(values));
        });
    }
}

fn main() -> ExitCode {
    let mut bench = Bench::from_arguments();
    for cases in [
        dense,
        between_layers,
        softmax,
        division,
        arithmetic,
        sixteen_bits,
        vectors,
        ffm,
        word2vec,
        elementary,
    ] {
        cases(&mut bench);
    }
    bench.verdict()
}
