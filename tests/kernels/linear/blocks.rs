//! A layer's weights as GGUF has them, in every storage.

use std::ptr::null;

use half::{bf16, f16};
use lanekit::ffi::lanekit::LK_OK;
use lanekit::ffi::linear::*;

use super::call::{Linear, STORAGES, options_for};
use crate::products::{Operands, is_small};
use crate::quantised::Format;
use crate::support::activation::Activation;
use crate::support::heap::{held_bytes, peak_bytes};
use crate::support::*;

/// M, N and K, with whole panels, part of one, and leftover columns that are summed as dots.
const SIZES: [[usize; 3]; 6] =
    [[1, 1, 1], [2, 16, 32], [3, 35, 7], [2, 3, 200], [5, 50, 97], [1, 18, 1601]];

/// The bytes that a layer may take for its own fields, and for alignment.
const OVERHEAD: usize = 512;

/// The bytes of a GGUF tensor with the weights of `operands`.
fn model(storage: LkWeightStorage, operands: &Operands) -> Vec<u8> {
    let weights = operands.stored_weights(true).into_iter();
    match storage {
        LK_STORE_F32 => weights.flat_map(f32::to_le_bytes).collect(),
        LK_STORE_BF16 => weights.flat_map(|it| bf16::from_f32(it).to_le_bytes()).collect(),
        LK_STORE_F16 => weights.flat_map(|it| f16::from_f32(it).to_le_bytes()).collect(),
        LK_STORE_Q8_0 => Format::Q8_0.quantise(operands),
        _ => Format::Q4_0.quantise(operands),
    }
}

#[test]
fn a_layer_gives_the_blocks_of_the_model_and_is_made_again_from_them() {
    each_backend(|_| {
        for (storage, sizes) in STORAGES.into_iter().flat_map(|it| SIZES.map(|sizes| (it, sizes))) {
            let activation = Activation::exact_prelu(sizes[1]);
            let operands = Operands { activation, ..Operands::seeded(sizes) }.without_ties();
            let (want, what) = (model(storage, &operands), format!("{sizes:?} in {storage:?}"));
            let run = |layer: &Linear| layer.forward(&operands.a, None, Placement::End);
            let again = run(&Linear::from_blocks(storage, &want, &operands));
            for transposed in [false, true] {
                let layer = Linear::stored_as(storage, transposed, &operands);
                assert!(layer.blocks(Placement::End) == want, "{what}");
                assert_same_bits(&again, &run(&layer), &what);
            }
        }
    });
}

#[test]
fn any_bytes_come_back_at_any_alignment() {
    each_backend(|_| {
        for (storage, sizes) in STORAGES.into_iter().flat_map(|it| SIZES.map(|sizes| (it, sizes))) {
            let ([_, n, k], mut random) = (sizes, fastrand::Rng::with_seed(1));
            let mut bytes = model(storage, &Operands::seeded(sizes));
            random.fill(&mut bytes);
            // The bits of a NaN may change, so the exponents of 16 bits are not all ones.
            if matches!(storage, LK_STORE_BF16 | LK_STORE_F16) {
                bytes.iter_mut().skip(1).step_by(2).for_each(|high| *high &= !0x04);
            }
            for shift in 0..4 {
                let blocks = Guarded::new(&bytes, Placement::Start(shift));
                let layer = Linear::try_from_blocks([k, n], &blocks, null(), &options_for(storage));
                let back = layer.unwrap().blocks(Placement::Start(3 - shift));
                assert!(back == bytes, "{sizes:?} in {storage:?}, shifted by {shift}");
            }
        }
    });
}

#[test]
fn a_layer_holds_little_more_than_its_blocks_and_frees_them() {
    for storage in STORAGES {
        for sizes @ [_, n, k] in
            [[1, 16, 32], [1, 16, 416], [1, 64, 576], [1, 333, 100], [1, 1, 40]]
        {
            let operands = Operands { bias: None, ..Operands::seeded(sizes) };
            let before = held_bytes();
            let layer = Linear::stored_as(storage, true, &operands);
            let held = (held_bytes() - before) as usize;
            let [reported, blocks] =
                [lk_linear_bytes, lk_linear_blocks_size].map(|query| unsafe { query(layer.ptr()) });
            let what = format_args!("{sizes:?} in {storage:?}: {held}, {reported} and {blocks}");
            let padded = blocks / n * n.next_multiple_of(16);
            let most = match storage {
                _ if !is_small(n, k) => padded,
                LK_STORE_Q8_0 | LK_STORE_Q4_0 => padded + 4 * n * k.next_multiple_of(16),
                _ => 4 * n * k.next_multiple_of(16),
            };
            assert!((blocks..=most).contains(&reported), "{what}");
            assert!((reported..=reported + OVERHEAD).contains(&held), "{what}");
            drop(layer);
            assert_eq!(held_bytes(), before, "{what}");
        }
    }
}

#[test]
fn making_a_layer_from_blocks_takes_no_second_copy() {
    let sizes @ [_, n, k] = [1, 64, 576];
    for storage in STORAGES {
        let (blocks, options) = (model(storage, &Operands::seeded(sizes)), options_for(storage));
        let make = || drop(Linear::try_from_blocks([k, n], &blocks, null(), &options).unwrap());
        let (peak, size) = (peak_bytes(make), blocks.len());
        assert!((size..=size + OVERHEAD).contains(&peak), "{storage:?}: {peak} for {size}");
    }
}

#[test]
fn a_weight_that_the_storage_cannot_hold_is_refused() {
    let limits = [(LK_STORE_F16, 1.0), (LK_STORE_Q8_0, 127.0), (LK_STORE_Q4_0, 8.0)];
    for (storage, most) in limits.map(|(storage, factor)| (storage, factor * 65504f32)) {
        for index in [0, 1023, 1024, 2099] {
            let make = |weight| {
                let mut weights = vec![0.0; 2100];
                weights[index] = weight;
                Linear::try_new([2100, 1], weights.as_ptr(), null(), &options_for(storage))
            };
            for bad in [most.next_up(), -most.next_up(), f32::INFINITY, f32::NAN] {
                let words = format!("`weights` is {bad:e} at element {index}; it must lie in");
                assert_invalid(make(bad).err().unwrap_or(LK_OK), &words);
            }
            for greatest in [most, -most] {
                let y = make(greatest).unwrap().forward(&[127.0; 2100], None, Placement::End);
                assert_eq!(y, [127.0 * greatest], "{storage:?}");
            }
        }
    }
}

#[test]
fn blocks_of_another_size_or_layout_are_refused() {
    for (storage, row) in STORAGES.into_iter().zip([132, 66, 66, 68, 36]) {
        let (options, due) = (options_for(storage), 2 * row);
        let blocks = Array::new(vec![0u8; due + 1], Placement::End);
        let make = |size, options: &LkLinearOptions| {
            Linear::try_from_blocks([33, 2], &blocks[..size], null(), options)
        };
        let layer = Linear::stored_as(storage, true, &Operands::seeded([1, 2, 33]));
        for size in [0, row, due - 1, due + 1] {
            let words = format!("`blocks` is {size} bytes long; it must have {due}");
            assert_invalid(make(size, &options).err().unwrap_or(LK_OK), &words);
            let status = unsafe { lk_linear_to_blocks(layer.ptr(), blocks.ptr().cast(), size) };
            assert_invalid(status, &words);
            assert!(blocks.is_untouched());
        }
        let transposed = LkLinearOptions { layout: LK_INPUTS_BY_OUTPUTS, ..options };
        assert_invalid(make(due, &transposed).err().unwrap_or(LK_OK), "`options->layout`");
        // Nothing is allocated for sizes that the blocks do not bear out.
        let vast = Linear::try_from_blocks([1 << 40; 2], &blocks, null(), &options);
        assert_invalid(vast.err().unwrap_or(LK_OK), "`blocks`");
    }
}
