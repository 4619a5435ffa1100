//! The sigmoid and its logarithm, by gensim's tables. The compiler computes them, so that no call
//! pays for initialisation or takes a lock.

use std::hint::select_unpredictable;

use crate::isa::{NarrowIsa, Vector};

/// The tables cover the open interval from minus this to this.
const LIMIT: f32 = 6.0;
/// gensim rounds 1000 / 12 down to 83. Trained vectors depend on that.
const SLOTS_PER_UNIT: f32 = 83.0;
/// The length of the derived tables, whose entries past those of [`SIGMOID`] are 0.
const SLOTS: usize = 1024;
/// The slot of a product that lies outside the interval, or is NaN.
const OUT_OF_RANGE: usize = SLOTS - 1;

/// The sigmoid at 1000 points from -6 on.
pub static SIGMOID: [f32; 1000] = {
    let (mut table, mut slot) = ([0.0; 1000], 0);
    while slot < table.len() {
        let fraction = (slot as f64 / 1000.0) as f32 as f64;
        let e = exp(LIMIT as f64 * (2.0 * fraction - 1.0)) as f32 as f64;
        table[slot] = (e / (e + 1.0)) as f32;
        slot += 1;
    }
    table
};

/// The label minus the sigmoid. Each slot has two entries: for label 1, and then for label 0.
static ERRORS: [f32; 2 * SLOTS] = {
    let (mut table, mut slot) = ([0.0; 2 * SLOTS], 0);
    while slot < SIGMOID.len() {
        (table[2 * slot], table[2 * slot + 1]) = (1.0 - SIGMOID[slot], -SIGMOID[slot]);
        slot += 1;
    }
    table
};

/// Each float -ln(sigmoid) of the table is a whole number of these.
pub const LOSS_UNIT: f64 = 1.0 / (1u64 << 32) as f64;

/// Minus the sigmoid's logarithm, in [`LOSS_UNIT`]s. Adding integers leaves the vector units free.
static LOSSES: [i64; SLOTS] = {
    let (mut table, mut slot) = ([0; SLOTS], 0);
    while slot < SIGMOID.len() {
        table[slot] = (-ln(SIGMOID[slot] as f64) as f32 as f64 / LOSS_UNIT) as i64;
        slot += 1;
    }
    table
};

/// The dot products of N targets, in the first lanes, and the targets' bits.
#[derive(Clone, Copy)]
pub struct Predictions<'a, I: NarrowIsa, const N: usize> {
    pub products: I::F32x8,
    pub bits: &'a [u8; N],
}

/// A target's label minus its prediction, as an index into [`ERRORS`].
#[derive(Clone, Copy)]
pub struct PredictionError(usize);

impl PredictionError {
    /// Whether the product was within the table's range. NaN is not.
    #[inline(always)]
    pub fn is_in_range(self) -> bool {
        self.0 < 2 * OUT_OF_RANGE
    }

    /// The error, or 0 if the product was out of range.
    #[inline(always)]
    pub fn value(self) -> f32 {
        ERRORS[self.0 % ERRORS.len()]
    }
}

impl<I: NarrowIsa, const N: usize> Predictions<'_, I, N> {
    #[inline(always)]
    pub fn errors(self) -> [PredictionError; N] {
        let (slots, mut errors) = (slots(self.products), [PredictionError(0); N]);
        for index in 0..N {
            let place = 2 * slots[index] as usize + usize::from(self.bits[index]);
            errors[index] = PredictionError(place % ERRORS.len());
        }
        errors
    }

    /// The logarithm of the probability of the labels. A product that is out of range adds 0.
    #[inline(always)]
    pub fn log_likelihood(self) -> f64 {
        let (if_label_1, if_label_0) =
            (slots(self.products), slots(self.products * self.products.constant(-1.0)));
        let mut sum = 0;
        for index in 0..N {
            let slot =
                select_unpredictable(self.bits[index] == 0, if_label_1[index], if_label_0[index]);
            sum -= LOSSES[slot as usize % SLOTS];
        }
        sum as f64 * LOSS_UNIT
    }
}

/// For each lane, a number whose low bits are its slot.
#[inline(always)]
fn slots<V: Vector>(products: V) -> [u32; 8] {
    let mut lanes = [0.0; 8];
    slot(products).write(&mut lanes);
    bytemuck::cast(lanes)
}

/// 2^23 + floor(83 (x + 6)), which as a float has the slot in its low bits. gensim computes the
/// slot in doubles, and this gives exactly the same one.
#[inline(always)]
fn slot<V: Vector>(x: V) -> V {
    const BIAS: f32 = (1 << 23) as f32;
    /// In doubles, x + 6 rounds to 6 for an x as low as -2^-51, so such an x is not rounded down.
    const ABSORBED: f32 = -SLOTS_PER_UNIT / (1u64 << 51) as f32;
    let (per_unit, origin) =
        (x.constant(SLOTS_PER_UNIT), x.constant(BIAS + SLOTS_PER_UNIT * LIMIT));
    let nearest = x.mul_add(per_unit, origin);
    // Adding the bias rounded to the nearest integer. To get the floor, see whether that rounded
    // up. Each half of x's digits multiplies exactly, so `excess` has the right sign even without
    // FMA.
    let upper = x.bits_and(!0xFFF);
    let excess = (x - upper).mul_add(per_unit, upper.mul_add(per_unit, origin - nearest));
    let floor = V::select(excess.lt(x.constant(ABSORBED)), nearest - x.constant(1.0), nearest);
    V::select(x.abs().lt(x.constant(LIMIT)), floor, x.constant(BIAS + OUT_OF_RANGE as f32))
}

/// e^x for |x| <= 7, by its series, to a few units in the last place.
const fn exp(x: f64) -> f64 {
    let (mut sum, mut n) = (1.0, 48.0);
    while n > 0.0 {
        sum = 1.0 + sum * x.abs() / n;
        n -= 1.0;
    }
    if x < 0.0 { 1.0 / sum } else { sum }
}

/// ln x for 0 < x <= 1, by the series of 2 artanh((x - 1) / (x + 1)) once x is near 1.
const fn ln(x: f64) -> f64 {
    if x < 0.7 {
        return ln(2.0 * x) - std::f64::consts::LN_2;
    }
    let t = (x - 1.0) / (x + 1.0);
    let (mut sum, mut n) = (0.0, 25.0);
    while n > 0.0 {
        sum = 1.0 / n + sum * t * t;
        n -= 2.0;
    }
    2.0 * t * sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_match_the_system_library_to_the_bit() {
        for slot in 0..1000 {
            let e = (6.0 * (2.0 * f64::from(slot as f32 / 1000.0) - 1.0)).exp() as f32;
            let sigmoid = (f64::from(e) / (f64::from(e) + 1.0)) as f32;
            assert_eq!(SIGMOID[slot], sigmoid, "slot {slot}");
            let loss = f64::from(-f64::from(sigmoid).ln() as f32);
            assert_eq!(LOSSES[slot] as f64 * LOSS_UNIT, loss, "slot {slot}");
        }
    }
}
