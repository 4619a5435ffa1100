//! The words of a libffm file: labels and entries.

use crate::ffm::objective::FfmObjective;

/// Parses a label, or says what the word should have been. A classifier's becomes 0 or 1.
#[inline(always)]
pub fn label(
    word: &str,
    objective: FfmObjective,
    origin: f64,
) -> std::result::Result<f32, &'static str> {
    let label = number(word).filter(|&label| objective.takes(label));
    match objective {
        FfmObjective::Classification => {
            label.map(|label| f32::from(label > 0.0)).ok_or("a label: 0, 1, -1 or +1")
        }
        FfmObjective::Regression => {
            let distance = |_| Some((word.parse::<f64>().ok()? - origin) as f32);
            let label = if origin == 0.0 { label } else { label.and_then(distance) };
            label.filter(|label| label.is_finite()).ok_or("a label: a finite number")
        }
    }
}

/// Parses `field:feature:value`, or says what the word should have been.
pub fn entry(word: &str) -> std::result::Result<(u32, u32, f32), &'static str> {
    const INDICES: &str = "an entry whose field and feature are integers from 0 to 4294967295";
    let parts = word.split_once(':').and_then(|(field, rest)| Some((field, rest.split_once(':')?)));
    let (field, (feature, value)) = parts.ok_or("an entry of the form field:feature:value")?;
    let value = number(value).ok_or("an entry whose value is a finite number, such as 0.5")?;
    Ok((field.parse().or(Err(INDICES))?, feature.parse().or(Err(INDICES))?, value))
}

/// [`entry`] for the commonest words, such as `17:40095:1`: up to two digits, up to eight, and one.
/// No loop goes over the feature's digits, whose number no CPU can predict. `text` holds the word.
#[inline(always)]
pub fn short_entry(text: &[u8], word: &str) -> Option<(u32, u32, f32)> {
    let digit = |byte: u8| u32::from(byte.wrapping_sub(b'0'));
    let [ref indices @ .., b':', value @ b'0'..=b'9'] = *word.as_bytes() else { return None };
    let (field, start) = match *indices {
        [a @ b'0'..=b'9', b':', ..] => (digit(a), 2),
        [a @ b'0'..=b'9', b @ b'0'..=b'9', b':', ..] => (10 * digit(a) + digit(b), 3),
        _ => return None,
    };
    let (len, end) =
        (indices.len() - start, indices.as_ptr_range().end.addr() - text.as_ptr().addr());
    let last_eight = text[..end].last_chunk().filter(|_| (1..=8).contains(&len))?;
    // A byte for each digit, with zeros before the first.
    let digits = (u64::from_le_bytes(*last_eight) ^ (BYTES * 0x30)) & (u64::MAX << (64 - 8 * len));
    if (digits | digits.wrapping_add(BYTES * 6)) & (BYTES * 0xF0) != 0 {
        return None;
    }
    // Join the digits in pairs, then in fours, and then all eight.
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    Some((field, (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, digit(value) as f32))
}

/// A 1 in each byte.
const BYTES: u64 = u64::MAX / 255;

/// [`entry`] in one pass, for a valid word whose indices have only digits, ten at most.
#[inline(always)]
pub fn plain_entry(word: &str) -> Option<(u32, u32, f32)> {
    let (field, at) = index_and_colon(word.as_bytes(), 0)?;
    let (feature, at) = index_and_colon(word.as_bytes(), at)?;
    Some((field, feature, number(word.get(at..)?)?))
}

/// The integer at `start`, and the place after the colon that ends it.
#[inline(always)]
fn index_and_colon(word: &[u8], start: usize) -> Option<(u32, usize)> {
    let (mut index, mut at) = (0u64, start);
    while let digit @ b'0'..=b'9' = *word.get(at)? {
        index = index.wrapping_mul(10).wrapping_add((digit - b'0').into());
        at += 1;
    }
    let index = u32::try_from(index).ok()?;
    (word[at] == b':' && (1..=10).contains(&(at - start))).then_some((index, at + 1))
}

/// A finite number. Most labels and values are a single digit.
#[inline(always)]
fn number(text: &str) -> Option<f32> {
    match *text.as_bytes() {
        [digit @ b'0'..=b'9'] => Some((digit - b'0').into()),
        _ => text.parse().ok().filter(|value: &f32| value.is_finite()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_path_agrees_with_the_general_one() {
        let (mut random, mut taken) = (fastrand::Rng::with_seed(1), [0; 9]);
        for _ in 0..300_000 {
            // The neighbours of the digits and of the colon, and a character of two bytes.
            let mut part = |most| {
                let mut one = || match random.u8(..40) {
                    0 => random.choice(['/', ':', ';', '?', '@', 'é', 'ÿ', '+']).unwrap(),
                    _ => random.digit(10),
                };
                String::from_iter((0..one() as usize % most).map(|_| one()))
            };
            let (word, before) = ([part(4), part(10), part(3)].join(":"), part(9));
            let text = format!("{before}{word}");
            if let Some(got) = short_entry(text.as_bytes(), &text[before.len()..]) {
                assert_eq!(Ok(got), entry(&word), "{word}");
                taken[word.split(':').nth(1).unwrap().len()] += 1;
            }
        }
        assert!(taken[1..].iter().all(|&count| count > 100), "{taken:?}");
    }
}
