//! Results have the same bits at any address, at any thread count, and on every back end with a
//! fused multiply-add. One stored digest for each group of calls pins that across machines and
//! releases. SSE2 rounds products, so it is only compared with itself.

use std::num::NonZero;

use lanekit::Elementary;
use lanekit::internals::force_num_threads;

use crate::divide::Call;
use crate::simd::gemm::Gemm;
use crate::simd::inner_product::{Context, layer_forward};
use crate::softmax::softmax;
use crate::support::tensor::{Arrangement, Strided, count};
use crate::support::*;

/// FNV-1a over the floats' bits.
fn digest(values: &[f32]) -> u64 {
    let step = |hash: u64, bits: u32| (hash ^ u64::from(bits)).wrapping_mul(0x100_0000_01B3);
    bits(values).into_iter().fold(0xCBF2_9CE4_8422_2325, step)
}

/// Asserts that `results` has the `stored` digest at each placement and thread count.
#[track_caller]
fn check(stored: u64, results: impl Fn(Placement) -> Vec<f32>) {
    each_backend(|backend| {
        let mut want = matches!(backend, "avx512" | "avx2" | "neon").then_some(stored);
        for (threads, placement) in
            [(1, Placement::Start(0)), (2, Placement::Start(1)), (3, Placement::End)]
        {
            force_num_threads(NonZero::new(threads).unwrap());
            let got = digest(&results(placement));
            assert!(
                got == *want.get_or_insert(got),
                "{got:#x} on {backend} with {threads} threads"
            );
        }
    });
}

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

fn inner_product(sizes: [usize; 3], activation: i32, placement: Placement) -> Vec<f32> {
    let [m, n, k] = sizes;
    let params = [&[0.5, 1.5], &floats(4, n)[..]].concat();
    let context = Context::new(sizes, n % 2 == 0, activation).with(
        &floats(1, n * k),
        Some(&floats(2, n)),
        Some(&params),
    );
    context.forward(&floats(3, m * k), placement)
}

fn gemm(transposed: bool, sizes: [usize; 3], placement: Placement) -> Vec<f32> {
    let [m, n, k] = sizes;
    let gemm = Gemm { alpha: 0.7, beta: -0.3, placement, ..Gemm::plain(transposed, sizes) };
    gemm.run(&floats(1, m * k), &floats(2, k * n), &floats(3, m * n))
}

#[test]
fn inner_products() {
    check(0x0F5B_C3D6_9FB7_1CFE, |placement| {
        let by_size = SIZES.map(|sizes| inner_product(sizes, 0, placement));
        let by_activation =
            (1..=10).flat_map(|activation| inner_product([7, 21, 60], activation, placement));
        by_size.into_iter().flatten().chain(by_activation).collect()
    });
}

#[test]
fn single_rows_without_a_context() {
    check(0x284A_50DA_95DB_8062, |placement| {
        let row = |[_, n, k]: [usize; 3]| {
            layer_forward(&floats(1, k), &floats(2, n * k), Some(&floats(3, n)), n, placement)
        };
        SIZES.map(row).concat()
    });
}

#[test]
fn matrix_products() {
    check(0x7431_10F3_C2A7_42C0, |placement| {
        SIZES
            .map(|sizes| [gemm(false, sizes, placement), gemm(true, sizes, placement)].concat())
            .concat()
    });
}

/// Each has the work of three tasks, and they split columns, rows, and the rows of a narrow layer.
#[test]
fn products_that_are_split_between_threads() {
    check(0x01A9_6361_BF9B_ED82, |placement| {
        let by_columns = inner_product([100, 500, 310], 4, placement);
        let narrow = inner_product([1300, 12, 1000], 0, placement);
        [by_columns, gemm(false, [500, 100, 310], placement), narrow].concat()
    });
}

#[test]
fn softmaxes() {
    check(0x3BB8_95B8_9579_F23B, |placement| {
        let mut results = Vec::new();
        for shape in [[3, 600], [37, 10], [21, 49], [2, 3]] {
            for layout in [Arrangement::ROW_MAJOR, Arrangement::COLUMN_MAJOR, Arrangement::STEPPED]
            {
                for axis in [0, 1] {
                    let x: Vec<f32> = floats(1, count(&shape)).iter().map(|x| 30.0 * x).collect();
                    let input = Strided::new(
                        &shape,
                        Arrangement { placement, ..Arrangement::ROW_MAJOR },
                        &x,
                    );
                    let output = Strided::unwritten(&shape, Arrangement { placement, ..layout });
                    softmax(input.descriptor(), output.descriptor(), axis);
                    results.extend(output.values());
                }
            }
        }
        results
    });
}

#[test]
fn divisions() {
    check(0xF0E4_1C0E_DBE5_1A0C, |placement| {
        let tensor = |seed, shape: &[i64]| {
            Strided::new(
                shape,
                Arrangement { placement, ..Arrangement::ROW_MAJOR },
                &floats(seed, count(shape)),
            )
        };
        let calls: [(Call, &[i64]); 5] = [
            (Call::Div(0), &[7, 45]),
            (Call::Div(1), &[7, 4]),
            (Call::DivMe(0), &[2, 45]),
            (Call::DivDim(0), &[7]),
            (Call::DivAuto(0), &[]),
        ];
        let results = calls.map(|(call, divisor)| {
            let (a, c) = (tensor(1, &[7, 45]), tensor(3, &[7, 45]));
            call.run([&a, &tensor(2, divisor), &c], 0.3);
            [a.values(), c.values()].concat()
        });
        results.concat()
    });
}

#[test]
fn elementary_functions() {
    check(0x5386_97D1_9291_9B6F, |placement| {
        let results =
            [Elementary::Exp, Elementary::Log, Elementary::Tanh, Elementary::Erf].map(|function| {
                let positive: Vec<f32> =
                    floats(1, 1001).iter().map(|x| 100.0 * (x * x) * (x * x)).collect();
                let mut values = Guarded::new(&positive, placement);
                function.apply(&mut values);
                values.to_vec()
            });
        results.concat()
    });
}
