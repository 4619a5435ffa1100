//! The tables of the sigmoid and its logarithm. The compiler computes them, so that no call pays
//! for initialisation or takes a lock.

const SLOTS: usize = 1000;
/// The tables cover the open interval from minus this to this.
const LIMIT: f32 = 6.0;

/// The sigmoid at 1000 points from -6 on.
pub static SIGMOID: [f32; SLOTS] = {
    let mut table = [0.0; SLOTS];
    let mut slot = 0;
    while slot < SLOTS {
        let fraction = (slot as f64 / SLOTS as f64) as f32 as f64;
        let e = exp(LIMIT as f64 * (2.0 * fraction - 1.0)) as f32 as f64;
        table[slot] = (e / (e + 1.0)) as f32;
        slot += 1;
    }
    table
};

static LOG_SIGMOID: [f32; SLOTS] = {
    let mut table = [0.0; SLOTS];
    let mut slot = 0;
    while slot < SLOTS {
        table[slot] = ln(SIGMOID[slot] as f64) as f32;
        slot += 1;
    }
    table
};

/// The sigmoid of `x`, or `None` outside the table's range and for NaN.
#[inline(always)]
pub fn sigmoid(x: f32) -> Option<f32> {
    slot(x).map(|slot| SIGMOID[slot])
}

/// The logarithm of the probability of `label` given `x`, or 0 where [`sigmoid`] is `None`.
#[inline(always)]
pub fn log_likelihood(x: f32, label: bool) -> f64 {
    slot(if label { x } else { -x }).map_or(0.0, |slot| LOG_SIGMOID[slot].into())
}

/// The factor is 83 rather than 1000 / 12, as in gensim: trained vectors depend on it.
#[inline(always)]
fn slot(x: f32) -> Option<usize> {
    (x.abs() < LIMIT).then(|| (83.0 * (f64::from(x) + f64::from(LIMIT))) as u32 as usize)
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
        for slot in 0..SLOTS {
            let e = (6.0 * (2.0 * f64::from(slot as f32 / 1000.0) - 1.0)).exp() as f32;
            let sigmoid = (f64::from(e) / (f64::from(e) + 1.0)) as f32;
            assert_eq!(SIGMOID[slot], sigmoid, "slot {slot}");
            assert_eq!(LOG_SIGMOID[slot], f64::from(sigmoid).ln() as f32, "slot {slot}");
        }
    }
}
