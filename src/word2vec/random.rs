//! The linear congruential generator that word2vec has always used.

/// The generator's state.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Random(pub u64);

impl Random {
    /// The upper bits of the state before it advances: below 2^32, unless it was seeded above 2^48.
    #[inline(always)]
    pub fn draw(&mut self) -> u64 {
        let value = self.0 >> 16;
        self.0 = self.0.wrapping_mul(25_214_903_917).wrapping_add(11) & ((1 << 48) - 1);
        value
    }
}
