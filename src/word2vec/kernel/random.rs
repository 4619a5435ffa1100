//! The linear congruential generator that word2vec has always used.

const FACTOR: u64 = 25_214_903_917;
const ADDEND: u64 = 11;
const MASK: u64 = (1 << 48) - 1;

/// The generator's state.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Random(pub u64);

impl Random {
    /// Returns the upper bits of the state, and then advances it. The result is below 2^32, unless
    /// the seed was above 2^48.
    #[inline(always)]
    pub fn draw(&mut self) -> u64 {
        let value = self.0 >> 16;
        self.0 = self.0.wrapping_mul(FACTOR).wrapping_add(ADDEND) & MASK;
        value
    }

    /// Advances the state by that many draws, in logarithmic time.
    #[inline(always)]
    pub fn skip(&mut self, mut draws: u64) {
        let (mut factor, mut addend) = (FACTOR, ADDEND);
        while draws > 0 {
            if draws % 2 == 1 {
                self.0 = self.0.wrapping_mul(factor).wrapping_add(addend) & MASK;
            }
            addend = addend.wrapping_mul(factor).wrapping_add(addend);
            factor = factor.wrapping_mul(factor);
            draws /= 2;
        }
    }
}
