//! The random numbers that gensim's input vectors start with.

use numpy::PyReadwriteArray1;
use pyo3::prelude::*;

use crate::shutdown::ShutdownGuard;

/// The multiplier of PCG64 (O'Neill, 2014), which is numpy's default generator.
const MULTIPLIER: u128 = 0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645;

/// The floats that are drawn before they are scaled, which is then done in SIMD registers.
const BLOCK: usize = 512;

/// Fills `values` with (2u - 1) / `size`, for the float32s u that numpy's `Generator.random` draws
/// from a PCG64 with this state and increment.
#[pyfunction]
pub fn fill_uniform(
    mut values: PyReadwriteArray1<f32>,
    mut state: u128,
    increment: u128,
    size: f32,
) -> PyResult<()> {
    let _guard = ShutdownGuard::new();
    let (py, values) = (values.py(), values.as_slice_mut()?);
    py.detach(|| {
        let mut draws = [[0; 2]; BLOCK / 2];
        for block in values.chunks_mut(BLOCK) {
            draws.fill_with(|| {
                state = state.wrapping_mul(MULTIPLIER).wrapping_add(increment);
                let bits =
                    ((state >> 64) as u64 ^ state as u64).rotate_right((state >> 122) as u32);
                [bits as u32, (bits >> 32) as u32]
            });
            for (value, &draw) in block.iter_mut().zip(draws.as_flattened()) {
                // u is the top 24 bits over 2^24.
                *value = ((draw >> 8) as i32 as f32 / (1 << 23) as f32 - 1.0) / size;
            }
        }
    });
    Ok(())
}
