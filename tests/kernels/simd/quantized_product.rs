//! `SimdSynetQuantizedInnerProduct`.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use bytemuck::Pod;
use lanekit::ffi::lanekit::*;
use lanekit::ffi::simd::*;
use proptest::prelude::*;

use super::context::{Context, Setup};
use super::int8::Int8;
use super::quantize::to_byte;
use crate::common::vectors;
use crate::support::Placement::End;
use crate::support::activation::IDENTITY;
use crate::support::heap::*;
use crate::support::*;

const TYPES: [SimdTensorDataType; 3] = [SimdTensorData8u, SimdTensorData8i, SimdTensorData8u];

/// The arguments of a product. `None` is NULL.
#[derive(Clone)]
pub struct Quantized {
    sizes: [usize; 3],
    transposed: bool,
    bias_flag: bool,
    a: Vec<u8>,
    b: Vec<i8>,
    b_scale: Vec<f32>,
    bias: Option<Vec<i32>>,
    /// Those of A and C.
    scales: [Option<f32>; 2],
    zeros: [Option<u8>; 2],
}

struct Layer(*mut c_void);

unsafe impl Sync for Layer {}

impl Drop for Layer {
    fn drop(&mut self) {
        unsafe { SimdRelease(self.0) };
    }
}

fn init(sizes: [usize; 3], types: [SimdTensorDataType; 3], flags: [bool; 3]) -> Layer {
    let ([m, n, k], [a, b, c]) = (sizes, types);
    let [transposed, constant, bias] = flags.map(|flag| SimdBool(flag.into()));
    Layer(SimdSynetQuantizedInnerProductInit(m, n, k, a, b, c, transposed, constant, bias))
}

fn or_null<T: Pod>(array: &Option<Guarded<T>>) -> *const T {
    array.as_ref().map_or(null(), |array| array.ptr().cast_const())
}

impl Layer {
    /// The arrays are unmapped afterwards, so the context cannot have kept them.
    fn set(&self, product: &Quantized, at: Placement) {
        let (b, b_scale) = (Guarded::new(&product.b, at), Guarded::new(&product.b_scale, at));
        let bias = product.bias.as_ref().map(|bias| Guarded::new(bias, at));
        let scales = product.scales.map(|scale| scale.map(|it| Guarded::new(&[it], at)));
        let zeros = product.zeros.map(|zero| zero.map(|it| Guarded::new(&[it], at)));
        let ([a_scale, c_scale], [a_zero, c_zero]) =
            (scales.each_ref().map(or_null), zeros.each_ref().map(or_null));
        let (b, b_scale, bias) = (b.ptr(), b_scale.ptr(), or_null(&bias));
        unsafe {
            SimdSynetQuantizedInnerProductSetParams(
                self.0, a_scale, a_zero, b, b_scale, bias, c_scale, c_zero,
            );
        }
        assert_accepted();
    }

    /// `SetParams` with `aScale`, `b`, `bScale`, `bias` and `cScale`.
    fn set_raw(&self, [a_scale, b, b_scale, bias, c_scale]: [*mut f32; 5]) {
        let (b, bias, zero) = (b.cast(), bias.cast(), null());
        unsafe {
            SimdSynetQuantizedInnerProductSetParams(
                self.0, a_scale, zero, b, b_scale, bias, c_scale, zero,
            );
        }
    }

    fn call(&self, a: *const u8, c: *mut u8) {
        unsafe { SimdSynetQuantizedInnerProductForward(self.0, a, null(), null_mut(), c) };
    }

    fn forward(&self, product: &Quantized, at: Placement) -> Vec<u8> {
        let [m, n, _] = product.sizes;
        let (a, c) = (Guarded::new(&product.a, at), Guarded::new(&vec![0x5A; m * n], at));
        self.call(a.ptr(), c.ptr());
        assert_accepted();
        c.to_vec()
    }
}

impl Quantized {
    /// Operands over the whole range of their types, and scales at which few results saturate.
    pub fn seeded(sizes: [usize; 3], transposed: bool) -> Self {
        let ([_, n, k], Int8 { src: a, weights: b, .. }) = (sizes, Int8::seeded(sizes));
        Self {
            sizes,
            transposed,
            bias_flag: true,
            a,
            b,
            b_scale: floats(3, n).iter().map(|x| 0.01 * x).collect(),
            bias: Some(floats(4, n).iter().map(|x| (5000.0 * x) as i32).collect()),
            scales: [Some(0.02), Some(0.017 * (k as f32).sqrt())],
            zeros: [Some(119), Some(131)],
        }
    }

    /// One row and one column, with a factor of 1 and nothing added.
    fn dot(a: &[u8], b: &[i8]) -> Self {
        Self {
            a: a.into(),
            b: b.into(),
            b_scale: vec![1.0],
            bias: None,
            scales: [Some(1.0); 2],
            zeros: [None; 2],
            ..Self::seeded([1, 1, a.len()], true)
        }
    }

    fn layer(&self, placement: Placement) -> Layer {
        let layer = init(self.sizes, TYPES, [self.transposed, true, self.bias_flag]);
        layer.set(self, placement);
        layer
    }

    fn run(&self, placement: Placement) -> Vec<u8> {
        self.layer(placement).forward(self, placement)
    }

    pub fn run_as_floats(&self, placement: Placement) -> Vec<f32> {
        self.run(placement).into_iter().map(f32::from).collect()
    }

    fn model(&self) -> Vec<u8> {
        let [m, n, k] = self.sizes;
        let [a_scale, c_scale] = self.scales.map(|scale| scale.unwrap_or(0.0));
        let [a_zero, c_zero] = self.zeros.map(|zero| zero.unwrap_or(0));
        let element = |i: usize, j: usize| {
            let weight = |at| self.b[if self.transposed { j * k + at } else { at * n + j }];
            let input = |at| i64::from(self.a[i * k + at]) - i64::from(a_zero);
            let sum: i64 = (0..k).map(|at| input(at) * i64::from(weight(at))).sum();
            let sum = sum + self.bias.as_ref().map_or(0, |bias| i64::from(bias[j]));
            to_byte(sum as i32 as f32 * (a_scale * self.b_scale[j] / c_scale), c_zero.into())
        };
        (0..m * n).map(|at| element(at / n, at % n)).collect()
    }

    #[track_caller]
    fn check_against(&self, want: &[u8], placement: Placement) {
        let got = self.run(placement);
        assert_eq!(got.len(), want.len());
        for (at, (got, want)) in got.iter().zip(want).enumerate() {
            assert_eq!(got, want, "{:?}, element {at}", self.sizes);
        }
    }
}

#[test]
fn the_recorded_cases_are_replayed() {
    let cases = vectors::of_function("simd-quantized", "SimdSynetQuantizedInnerProductForward");
    assert_eq!(cases.len(), 14);
    for case in cases {
        let given = |key| case.metadata.contains_key(key);
        let product = Quantized {
            sizes: ["M", "N", "K"].map(|key| case.int(key)),
            transposed: case.int::<i32>("transB") != 0,
            bias_flag: case.int::<i32>("bias") != 0,
            a: case.array("A"),
            b: case.array("b"),
            b_scale: case.array("bScale"),
            bias: case.optional("bias"),
            scales: ["aScale", "cScale"].map(|key| given(key).then(|| case.float(key) as f32)),
            zeros: ["aZero", "cZero"].map(|key| given(key).then(|| case.int(key))),
        };
        let want: Vec<u8> = case.array("out");
        assert_eq!(product.model(), want, "the model of {}", case.name);
        each_backend(|_| assert_eq!(product.run(End), want, "{}", case.name));
    }
}

#[test]
fn any_size_and_layout_match_the_model() {
    each_backend(|_| {
        let sizes = [1..15usize, 1..150, 1..200];
        let inputs = (sizes, any::<[bool; 3]>(), any::<[Option<u8>; 2]>(), placements());
        proptest!(seeded(200), |((sizes, [transposed, bias_flag, biased], zeros, at) in inputs)| {
            let mut product = Quantized { bias_flag, zeros, ..Quantized::seeded(sizes, transposed) };
            product.bias.take_if(|_| !biased);
            product.check_against(&product.model(), at);
        });
    });
}

#[test]
fn several_blocks_match_the_model_on_any_threads() {
    for sizes in [[131, 530, 170], [700, 7, 1801], [1, 2100, 1100]] {
        let product = Quantized::seeded(sizes, false);
        let want = product.model();
        assert!(want.iter().filter(|&&byte| byte % 255 == 0).count() < want.len() / 4);
        each_backend(|_| {
            product.check_against(&want, End);
            assert_same_on_any_threads(format_args!("{sizes:?}"), || product.run_as_floats(End));
        });
    }
}

#[test]
fn pairs_of_products_never_saturate() {
    each_backend(|_| {
        let product = Quantized::dot(&[255; 2], &[127; 2]);
        assert_eq!(Quantized { b_scale: vec![1.0 / 512.0], ..product }.run(End), [127]);
        // Weights up to 64 are summed in pairs. The bias leaves 100 of an exact sum.
        for weight in [-128, -65, -64, 64, 65, 127] {
            for at in [0, 68] {
                let mut product = Quantized::dot(&[255; 70], &[0; 70]);
                product.b[at..][..2].fill(weight);
                product.bias = Some(vec![100 - 2 * 255 * i32::from(weight)]);
                assert_eq!(product.run(End), [100], "{weight} at {at}");
            }
        }
        let mut narrow = Quantized::seeded([9, 37, 131], true);
        narrow.b.iter_mut().for_each(|weight| *weight = (*weight).clamp(-64, 64));
        narrow.check_against(&narrow.model(), End);
    });
}

#[test]
fn sums_wrap_beyond_32_bits() {
    let scaled = |product| Quantized { b_scale: vec![1.0 / (1 << 25) as f32], ..product };
    let centred = |product, a_zero| Quantized { zeros: [a_zero, Some(128)], ..scaled(product) };
    each_backend(|_| {
        let biased = Quantized { bias: Some(vec![i32::MAX]), ..Quantized::dot(&[1], &[1]) };
        assert_eq!(centred(biased, None).run(End), [128 - 64]);
        // 70,000 x 255 x 127 is 2^32 less 60.4 x 2^25.
        let long = |a| Quantized::dot(&[a; 70_000], &[127; 70_000]);
        assert_eq!(centred(long(255), None).run(End), [128 - 60]);
        assert_eq!(centred(long(0), Some(255)).run(End), [128 + 60]);
        assert_eq!(centred(long(255), Some(255)).run(End), [128]);
    });
}

#[test]
fn results_beyond_32_bits_saturate_at_their_own_end() {
    let b_scale = [3e9, f32::INFINITY, -3e9, f32::NEG_INFINITY, f32::NAN, 0.0, -2.0].repeat(21);
    let product = Quantized {
        sizes: [1, b_scale.len(), 1],
        b: vec![1; b_scale.len()],
        b_scale,
        zeros: [None, Some(9)],
        ..Quantized::dot(&[1], &[1])
    };
    each_backend(|_| assert_eq!(product.run(End), [255, 255, 0, 0, 0, 9, 7].repeat(21)));
}

#[test]
fn a_null_scale_is_0() {
    let product = Quantized { zeros: [None, Some(9)], ..Quantized::dot(&[3], &[2]) };
    let with = |scales| Quantized { scales, ..product.clone() }.run(End)[0];
    let scales = [[Some(1.0); 2], [None, Some(1.0)], [Some(1.0), None], [None; 2]];
    assert_eq!(scales.map(with), [15, 9, 255, 0]);
}

#[test]
fn set_params_replaces_everything() {
    let second = Quantized { bias: None, zeros: [None; 2], ..Quantized::seeded([3, 21, 70], true) };
    let first = Quantized { b: vec![-3; 21 * 70], ..Quantized::seeded([3, 21, 70], true) };
    each_backend(|_| {
        let layer = first.layer(End);
        assert_eq!(layer.forward(&first, End), first.model());
        layer.set(&second, End);
        assert_eq!(layer.forward(&second, End), second.model());
    });
}

#[test]
fn threads_share_a_context_without_buf() {
    let product = Quantized::seeded([40, 70, 90], false);
    let layer = product.layer(End);
    concurrently(|thread| {
        let mut own = product.clone();
        own.a.rotate_left(thread as usize);
        let want = own.model();
        (0..50).for_each(|_| assert_eq!(layer.forward(&own, End), want));
    });
}

#[test]
fn scratch_is_bounded_and_a_warm_call_allocates_nothing() {
    let product = Quantized::seeded([1500, 1500, 3], true);
    each_backend(|_| {
        let (layer, mut c) = (product.layer(End), vec![0; 1500 * 1500]);
        assert_small_scratch("the product", || layer.call(product.a.as_ptr(), c.as_mut_ptr()));
        assert_no_allocation_once_warm(|| layer.call(product.a.as_ptr(), c.as_mut_ptr()));
    });
}

#[test]
fn the_queries_describe_the_context_and_release_frees_it() {
    let product = Quantized::seeded([2, 300, 501], true);
    each_backend(|backend| unsafe {
        let before = held_bytes();
        let layer = product.layer(End);
        let bytes = SimdSynetQuantizedInnerProductInternalBufferSize(layer.0);
        assert!((300 * 501..=(held_bytes() - before) as usize).contains(&bytes), "{bytes}");
        assert_eq!(SimdSynetQuantizedInnerProductExternalBufferSize(layer.0), 0);
        let info = CStr::from_ptr(SimdSynetQuantizedInnerProductInfo(layer.0));
        assert_eq!(info.to_str(), Ok(backend));
        assert_accepted();
        drop(layer);
        assert_eq!(held_bytes(), before);
    });
}

#[test]
fn init_refuses_sizes() {
    for (sizes, status, words) in [
        ([0, 1, 1], LK_INVALID_ARGUMENT, "`M` is 0"),
        ([1, 0, 1], LK_INVALID_ARGUMENT, "`N` is 0"),
        ([1, 1, 0], LK_INVALID_ARGUMENT, "`K` is 0"),
        ([usize::MAX, 1, 2], LK_INVALID_ARGUMENT, "`M * K`"),
        ([1 << 32, 1 << 32, 1], LK_INVALID_ARGUMENT, "`M * N`"),
        ([1, 1 << 32, 1 << 32], LK_INVALID_ARGUMENT, "`K * N`"),
        ([1, 1 << 46, 1], LK_OUT_OF_MEMORY, "cannot allocate"),
    ] {
        assert!(init(sizes, TYPES, [true; 3]).0.is_null(), "{words}");
        assert_refused(status, words);
    }
}

#[test]
fn init_refuses_other_types_and_changing_weights() {
    for (index, name) in ["typeA", "typeB", "typeC"].into_iter().enumerate() {
        for number in (-1..10).filter(|&number| number != TYPES[index].0) {
            let mut types = TYPES;
            types[index] = SimdTensorDataType(number);
            assert!(init([1; 3], types, [true; 3]).0.is_null());
            assert_refused(LK_UNSUPPORTED, &format!("`{name}` is {number}"));
        }
    }
    assert!(init([1; 3], TYPES, [true, false, true]).0.is_null());
    assert_refused(LK_UNSUPPORTED, "`constB` is 0");
}

#[test]
fn a_refused_set_params_leaves_the_context_unchanged() {
    let product = Quantized::seeded([2, 5, 7], true);
    let layer = product.layer(End);
    let names = ["aScale", "b", "bScale", "bias", "cScale"];
    for (index, value) in [(1, "NULL"), (2, "NULL"), (0, "0x"), (2, "0x"), (3, "0x"), (4, "0x")] {
        check_refusal(&format!("`{}` is {value}", names[index]), |x| {
            let mut pointers = [x; 5];
            pointers[index] = if value == "NULL" { null_mut() } else { x.wrapping_byte_add(1) };
            layer.set_raw(pointers);
        });
        assert_eq!(layer.forward(&product, End), product.model());
    }
}

#[test]
fn forward_needs_parameters_and_its_arrays() {
    let layer = init([2; 3], TYPES, [true; 3]);
    check_refusal("`b` is NULL", |x| layer.set_raw([x, null_mut(), x, x, x]));
    check_refusal("SetParams first", |x| layer.call(x.cast(), x.cast()));
    layer.set(&Quantized::seeded([2; 3], true), End);
    check_refusal("`A` is NULL", |x| layer.call(null(), x.cast()));
    check_refusal("`C` is NULL", |x| layer.call(x.cast(), null_mut()));
}

#[test]
fn a_context_of_another_family_is_refused_by_name() {
    let check_unusable = |layer: &Layer, words: &str| unsafe {
        check_refusal(words, |x| layer.set_raw([x; 5]));
        check_refusal(words, |x| layer.call(x.cast(), x.cast()));
        for size in [
            SimdSynetQuantizedInnerProductInternalBufferSize,
            SimdSynetQuantizedInnerProductExternalBufferSize,
        ] {
            check_refusal(words, |_| assert_eq!(size(layer.0), 0));
        }
        check_refusal(words, |_| assert!(SimdSynetQuantizedInnerProductInfo(layer.0).is_null()));
    };
    check_unusable(&Layer(null_mut()), "`context` is NULL");
    let product = Quantized::seeded([2; 3], true);
    for (setup, family) in [(Setup::V6, "32f"), (Setup::V7, "32f"), (Setup::V7_16B, "16b")] {
        let (mut float, mut layer) = (Context::new(setup, [2; 3], IDENTITY), product.layer(End));
        std::mem::swap(&mut float.ptr, &mut layer.0);
        check_unusable(&layer, &format!("`context` is a {family} one"));
        assert!(last_error().contains("come from SimdSynetQuantizedInnerProductInit"));
        super::context_refusals::check_unusable(&float, "`context` is a quantized one");
        assert!(last_error().contains(&format!("come from SimdSynetInnerProduct{family}Init")));
        std::mem::swap(&mut float.ptr, &mut layer.0);
        assert_eq!(layer.forward(&product, End), product.model());
    }
}
