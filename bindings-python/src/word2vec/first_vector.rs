//! The vector that `infer_vector` starts from.
//!
//! gensim takes it from numpy's `Generator(SFC64(seed))`. Making one of those takes half as long as
//! all of DBOW's steps on a short document, so the same numbers are computed here.

/// Uniform within 0.5 / `size` of 0.
pub fn first_vector(seed: u32, size: usize) -> Vec<f32> {
    let ([mut a, mut b, mut c], mut counter) = (seed_sequence(seed), 0u64);
    // Doty-Humphrey's Small Fast Chaotic generator, whose first 12 values are dropped.
    let values = std::iter::repeat_with(|| {
        counter += 1;
        let value = a.wrapping_add(b).wrapping_add(counter);
        (a, b, c) = (b ^ b >> 11, c.wrapping_add(c << 3), c.rotate_left(24).wrapping_add(value));
        (value >> 11) as f64 / (1u64 << 53) as f64
    });
    values.skip(12).take(size).map(|value| (value as f32 - 0.5) / size as f32).collect()
}

/// The state that numpy's `SeedSequence` gives for a seed, after O'Neill's `seed_seq_fe`.
fn seed_sequence(seed: u32) -> [u64; 3] {
    let mut hash = hasher(0x43B0_D7E5, 0x931E_8875);
    let mut pool = [seed, 0, 0, 0].map(&mut hash);
    for from in 0..pool.len() {
        for to in (0..pool.len()).filter(|&to| to != from) {
            let kept = pool[to].wrapping_mul(0xCA01_F9DD);
            let mixed = kept.wrapping_sub(hash(pool[from]).wrapping_mul(0x4973_F715));
            pool[to] = mixed ^ mixed >> 16;
        }
    }
    let mut hash = hasher(0x8B51_F9DD, 0x58F3_8DED);
    [0, 2, 0].map(|low| u64::from(hash(pool[low])) | u64::from(hash(pool[low + 1])) << 32)
}

/// A hash function that changes with each use.
fn hasher(mut constant: u32, multiplier: u32) -> impl FnMut(u32) -> u32 {
    move |value| {
        let value = value ^ constant;
        constant = constant.wrapping_mul(multiplier);
        let value = value.wrapping_mul(constant);
        value ^ value >> 16
    }
}
