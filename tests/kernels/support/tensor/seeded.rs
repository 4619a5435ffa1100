//! Seeded values, and special ones among them.

use proptest::prelude::*;

/// `len` numbers between -1 and 1 that use all the bits of an f64. They depend on `seed` alone, in
/// every release.
pub fn spread(seed: u64, len: usize) -> Vec<f64> {
    let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let next = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        state as i64 as f64 / (1u64 << 63) as f64
    };
    std::iter::repeat_with(next).take(len).collect()
}

/// For each special value to put among a call's inputs: which input, where, and which value. Each
/// of the three wraps around.
#[derive(Clone, Debug, Default)]
pub struct Specials(Vec<[usize; 3]>);

impl Specials {
    /// Overwrites some elements of `inputs` with some of `choices`.
    pub fn put(&self, inputs: &mut [Vec<f64>], choices: &[f64]) {
        for [input, place, choice] in &self.0 {
            let input = &mut inputs[input % inputs.len()];
            let place = place % input.len();
            input[place] = choices[choice % choices.len()];
        }
    }
}

/// Mostly none, and otherwise a few.
pub fn specials() -> impl Strategy<Value = Specials> {
    let some = prop::collection::vec([0..60usize, 0..1 << 20, 0..420], 1..8);
    prop_oneof![3 => Just(Vec::new()), 2 => some].prop_map(Specials)
}
