//! The sigmoid and its logarithm, by gensim's tables. The compiler computes them, so that no call
//! pays for initialisation or takes a lock.

use std::hint::select_unpredictable;

use super::family::Family;
use super::model::{Architecture, Model};
use crate::isa::{NarrowIsa, Vector};

/// The length of the derived tables.
const SLOTS: usize = 1024;
/// The slot of a product that is skipped. Its error and its loss are 0.
const OUT_OF_RANGE: usize = SLOTS - 1;
/// The slots of the products below and above the interval, where those are not skipped.
const BELOW: usize = SLOTS - 3;
const ABOVE: usize = SLOTS - 2;
/// As a float, this plus a slot has the slot in its low bits.
const BIAS: f32 = (1 << 23) as f32;

/// word2vec's sigmoid, at 1000 points from -6 on.
pub static SIGMOID: [f32; 1000] = tabulate(6.0);

static WORD2VEC_TABLES: Tables = Tables::new(&SIGMOID);
static FASTTEXT_TABLES: Tables = Tables::new(&tabulate::<512>(8.0));

/// Each float -ln(sigmoid) of a table is rounded down to a whole number of these. For word2vec's
/// that changes none.
pub const LOSS_UNIT: f64 = 1.0 / (1u64 << 32) as f64;

/// The sigmoid at N points from `-limit` on.
const fn tabulate<const N: usize>(limit: f64) -> [f32; N] {
    let (mut table, mut slot) = ([0.0; N], 0);
    while slot < N {
        let fraction = (slot as f64 / N as f64) as f32 as f64;
        let e = exp(limit * (2.0 * fraction - 1.0)) as f32 as f64;
        table[slot] = (e / (e + 1.0)) as f32;
        slot += 1;
    }
    table
}

struct Tables {
    /// The label minus the sigmoid. Each slot has two entries: for label 1, and then for label 0.
    errors: [f32; 2 * SLOTS],
    /// Minus the sigmoid's logarithm, in [`LOSS_UNIT`]s. Adding integers leaves the vector units free.
    losses: [i64; SLOTS],
}

impl Tables {
    const fn new(sigmoid: &[f32]) -> Self {
        let (mut errors, mut losses, mut slot) = ([0.0; 2 * SLOTS], [0; SLOTS], 0);
        while slot < sigmoid.len() {
            (errors[2 * slot], errors[2 * slot + 1]) = (1.0 - sigmoid[slot], -sigmoid[slot]);
            losses[slot] = (-ln(sigmoid[slot] as f64) as f32 as f64 / LOSS_UNIT) as i64;
            slot += 1;
        }
        (errors[2 * BELOW], errors[2 * ABOVE + 1], losses[BELOW]) = (1.0, -1.0, losses[0]);
        Self { errors, losses }
    }
}

/// A table, and how a product finds its slot.
#[derive(Clone, Copy)]
pub struct Sigmoid {
    tables: &'static Tables,
    /// The table covers the open interval from minus this to this.
    limit: f32,
    slots_per_unit: f32,
    /// [`BIAS`] plus the slot of 0.
    origin: f32,
    /// Whether the sigmoid is 0 or 1 beyond the interval. Otherwise such a target is skipped.
    saturates: bool,
}

impl Sigmoid {
    /// gensim rounds 1000 / 12 down to 83. Trained vectors depend on that.
    pub const WORD2VEC: Self = Self::new(&WORD2VEC_TABLES, 6.0, 83.0);
    const FASTTEXT: Self = Self::new(&FASTTEXT_TABLES, 8.0, 32.0);

    const fn new(tables: &'static Tables, limit: f32, slots_per_unit: f32) -> Self {
        let origin = BIAS + slots_per_unit * limit;
        Self { tables, limit, slots_per_unit, origin, saturates: false }
    }

    /// The one that gensim uses for a model's steps, of negative sampling or of the tree.
    #[inline(always)]
    pub fn of(model: &Model, for_negatives: bool) -> Self {
        let saturates = for_negatives && matches!(model.architecture, Architecture::Cbow { .. });
        match model.family {
            Family::Word2Vec | Family::Doc2Vec(_) => Self::WORD2VEC,
            Family::FastText(_) | Family::Summed { .. } => Self { saturates, ..Self::FASTTEXT },
        }
    }

    /// Each target's label minus its prediction.
    #[inline(always)]
    pub fn errors<I: NarrowIsa, const N: usize>(
        &self,
        Predictions { products, bits }: Predictions<I, N>,
    ) -> [PredictionError; N] {
        let (slots, mut errors) = (self.slots(products), [PredictionError(0); N]);
        for index in 0..N {
            let place = 2 * slots[index] as usize + usize::from(bits[index]);
            errors[index] = PredictionError(place % (2 * SLOTS));
        }
        errors
    }

    /// The value of an error, which is 0 if the product was out of range.
    #[inline(always)]
    pub fn value(&self, error: PredictionError) -> f32 {
        self.tables.errors[error.0 % (2 * SLOTS)]
    }

    /// The logarithm of the probability of the labels. A product that is out of range adds 0.
    #[inline(always)]
    pub fn log_likelihood<I: NarrowIsa, const N: usize>(
        &self,
        Predictions { products, bits }: Predictions<I, N>,
    ) -> f64 {
        let (if_label_1, if_label_0) =
            (self.slots(products), self.slots(products * products.constant(-1.0)));
        let mut sum = 0;
        for index in 0..N {
            let slot = select_unpredictable(bits[index] == 0, if_label_1[index], if_label_0[index]);
            sum -= self.tables.losses[slot as usize % SLOTS];
        }
        sum as f64 * LOSS_UNIT
    }

    /// For each lane, a number whose low bits are floor(`slots_per_unit` (x + `limit`)). gensim
    /// computes that in doubles, and this gives exactly the same.
    #[inline(always)]
    fn slots<V: Vector>(&self, x: V) -> [u32; 8] {
        /// In doubles, x + 6 rounds to 6 for an x as low as -2^-51, so such an x is not rounded down.
        const ABSORBED: f32 = -83.0 / (1u64 << 51) as f32;
        let (per_unit, origin) = (x.constant(self.slots_per_unit), x.constant(self.origin));
        let nearest = x.mul_add(per_unit, origin);
        // Adding the bias rounded to the nearest integer. To get the floor, see whether that rounded
        // up. Each half of x's digits multiplies exactly, so `excess` has the right sign even
        // without FMA.
        let upper = x.bits_and(!0xFFF);
        let excess = (x - upper).mul_add(per_unit, upper.mul_add(per_unit, origin - nearest));
        let floor = V::select(excess.lt(x.constant(ABSORBED)), nearest - x.constant(1.0), nearest);
        let mut outside = x.constant(BIAS + OUT_OF_RANGE as f32);
        if self.saturates {
            let (below, above) = (x.constant(BIAS + BELOW as f32), x.constant(BIAS + ABOVE as f32));
            let beyond = V::select(x.lt(x.constant(0.0)), below, above);
            outside = V::select(x.abs().lt(x.constant(f32::INFINITY)), beyond, outside);
        }
        let mut lanes = [0.0; 8];
        V::select(x.abs().lt(x.constant(self.limit)), floor, outside).write(&mut lanes);
        bytemuck::cast(lanes)
    }
}

/// The dot products of N targets, in the first lanes, and the targets' bits.
#[derive(Clone, Copy)]
pub struct Predictions<'a, I: NarrowIsa, const N: usize> {
    pub products: I::F32x8,
    pub bits: &'a [u8; N],
}

/// A target's label minus its prediction, as an index into [`Tables::errors`].
#[derive(Clone, Copy)]
pub struct PredictionError(usize);

impl PredictionError {
    /// Whether the product was within the table's range. NaN is not.
    #[inline(always)]
    pub fn is_in_range(self) -> bool {
        self.0 < 2 * OUT_OF_RANGE
    }
}

/// e^x for |x| <= 8, by its series, to a few units in the last place.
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
        for (slot, &tabulated) in SIGMOID.iter().enumerate() {
            let e = (6.0 * (2.0 * f64::from(slot as f32 / 1000.0) - 1.0)).exp() as f32;
            let sigmoid = (f64::from(e) / (f64::from(e) + 1.0)) as f32;
            assert_eq!(tabulated, sigmoid, "slot {slot}");
            let loss = f64::from(-f64::from(sigmoid).ln() as f32);
            assert_eq!(WORD2VEC_TABLES.losses[slot] as f64 * LOSS_UNIT, loss, "slot {slot}");
        }
    }
}
