//! `init_w2v_config`, byte for byte against gensim's layout.

#![cfg(target_pointer_width = "64")]

use std::ptr::{null, null_mut, without_provenance_mut as address};

use bytemuck::{bytes_of, cast_slice};
use lanekit::ffi::lanekit::LK_INVALID_ARGUMENT;
use lanekit::ffi::word2vec::{W2vModel, Word2VecConfig, init_w2v_config};

use crate::support::{Array, Placement, assert_accepted, assert_refused};

const CONFIG_BYTES: usize = 320_128;

/// No two fields are equal, and no pointer can be followed.
fn model(hs: i32, negative: i32, sample: i32) -> W2vModel {
    W2vModel {
        hs,
        negative,
        sample,
        cbow_mean: 1,
        window: 11,
        shrink_windows: 12,
        workers: 13,
        size: 14,
        vocab_len: 15,
        words_lockf_len: 16,
        syn0: address(0x100),
        syn1: address(0x200),
        syn1neg: address(0x300),
        words_lockf: address(0x400),
        cum_table: address(0x500),
        cum_table_len: 17,
        sample_int: address(0x600),
        code_offsets: address(0x700),
        codes: address(0x800),
        points: address(0x900),
        next_random: u64::MAX - 18,
        running_training_loss: 19.1,
    }
}

fn stale_config() -> Array<u8> {
    Array::new(vec![0xA5; CONFIG_BYTES], Placement::End)
}

#[test]
fn the_structs_have_the_stated_sizes() {
    assert_eq!([size_of::<Word2VecConfig>(), size_of::<W2vModel>()], [CONFIG_BYTES, 136]);
}

#[test]
fn it_writes_the_fields_in_use_and_no_other_byte() {
    let cases = [
        (0, 0, 0, 0, 0),
        (1, 0, 0, 1, 0xB00),
        (0, 5, 0, -3, 0),
        (0, 0, 7, 0, 0),
        (1, 5, 7, 2, 0xB00),
    ];
    for (hs, negative, sample, compute_loss, neu1) in cases {
        let config = stale_config();
        let mut want = config.to_vec();
        let mut put = |at: usize, bytes: &[u8]| want[at..at + bytes.len()].copy_from_slice(bytes);
        let [thins, tallies] = [sample, compute_loss].map(|flag| i32::from(flag != 0));
        put(0, cast_slice(&[hs, negative, thins, tallies, 14, 11, 1, 13]));
        put(32, cast_slice(&[19.1f32, 0.25]));
        put(56, bytes_of(&16u32));
        for (in_use, at, value) in [
            (true, 40, 0x100),
            (true, 48, 0x400),
            (true, 64, 0xA00),
            (neu1 != 0, 72, neu1),
            (hs != 0, 160_088, 0x200),
            (negative != 0, 320_096, 0x300),
            (negative != 0, 320_104, 0x500),
            (negative != 0, 320_112, 17),
            (negative != 0 || sample != 0, 320_120, usize::MAX - 18),
        ] {
            if in_use {
                put(at, bytes_of(&value));
            }
        }
        let (c, m) = (config.ptr().cast(), model(hs, negative, sample));
        let (work, neu1) = (address(0xA00), address(neu1));
        assert_eq!(unsafe { init_w2v_config(c, &m, 0.25, compute_loss, work, neu1) }, 0);
        assert_accepted();
        let first_difference = || (0..CONFIG_BYTES).find(|&at| config[at] != want[at]);
        assert!(*config == want, "byte {:?} of {m:?}", first_difference());
    }
}

#[test]
fn null_structs_are_refused() {
    let (config, model) = (stale_config(), model(1, 5, 1));
    for (name, c, m) in [("`c`", null_mut(), &raw const model), ("`m`", config.ptr(), null())] {
        assert_eq!(unsafe { init_w2v_config(c.cast(), m, 0.25, 1, address(16), address(32)) }, -1);
        assert_refused(LK_INVALID_ARGUMENT, name);
    }
    assert!(config.is_untouched());
}
