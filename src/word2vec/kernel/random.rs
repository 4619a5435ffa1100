//! The linear congruential generator that word2vec has always used, and one that needs no state.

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

/// Random bits that depend on nothing but a seed and a counter. It is the step of wyrand.
#[inline(always)]
pub fn mix(seed: u64, counter: u64) -> u64 {
    let state = seed.wrapping_add(counter.wrapping_mul(0x2D35_8DCC_AA6C_78A5));
    let product = u128::from(state) * u128::from(state ^ 0x8BB8_4B93_962E_ACC9);
    (product >> 64) as u64 ^ product as u64
}
