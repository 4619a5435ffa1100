//! The reader of vector files.

use std::collections::HashSet;

use lanekit::ffi::lanekit::*;
use lanekit::ffi::word2vec::*;

use super::Outcome;
use super::embedding::{Embedding, FORMATS, ends_like_a_number};
use super::support::*;
use super::text::{MAX_WORD_BYTES, decoded, without_mark};

const SIZES: std::ops::RangeInclusive<usize> = 1..=65_536;

type Entry<'a> = (&'a str, Vec<f32>);

/// The input is a file, with [repeats](expanded). It is read in each format, and counts as accepted
/// if it has any.
pub fn check(input: &[u8]) -> Outcome {
    let (mut rng, bytes) = (settings_for(input), expanded(input));
    let (file, mut outcome) = (File::new(&bytes), Outcome::Refused);
    for format in FORMATS {
        let model = Embedding::load(&file, format);
        match parse(&bytes, format) {
            Ok(mut entries) => {
                let mut seen = HashSet::new();
                entries.retain(|&(word, _)| seen.insert(word));
                let (words, vectors): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
                let model = accepted(model);
                assert_eq!(model.words(), words);
                assert!(same_floats(model.vectors(), &vectors.concat()));
                model.check_uses(&mut rng);
                outcome = Outcome::Accepted;
            }
            Err(place) => file.assert_refused(status_of(&model), LK_MALFORMED_FILE, place),
        }
    }
    outcome
}

fn parse(bytes: &[u8], format: LkWord2VecFormat) -> Result<Vec<Entry<'_>>, Place> {
    let mut lines = Lines { rest: bytes, number: 0 };
    let (mut promised, mut size) = (None, None);
    if format != LK_WORD2VEC_HEADERLESS {
        let header = lines.next()?.ok_or(Place::Anywhere)?.split_ascii_whitespace();
        let numbers: Result<Vec<usize>, _> = header.map(str::parse).collect();
        let Ok(&[words, floats]) = numbers.as_deref() else { return Err(lines.place()) };
        let least = || if format == LK_WORD2VEC_BINARY { 4 * floats + 1 } else { 2 * floats };
        if !SIZES.contains(&floats) || words > bytes.len() / least() {
            return Err(lines.place());
        }
        (promised, size) = (Some(words), Some(floats));
    }

    let mut entries = vec![];
    loop {
        let (entry, place) = if format == LK_WORD2VEC_BINARY {
            let Some(start) = lines.rest.iter().position(|&byte| byte != b'\n') else { break };
            lines.rest = &lines.rest[start..];
            (binary_entry(&mut lines.rest, size.unwrap()), Place::Word(entries.len() + 1))
        } else {
            let Some(line) = lines.next()? else { break };
            (text_entry(line, &mut size), lines.place())
        };
        let entry = entry.filter(|(word, _)| word.len() <= MAX_WORD_BYTES);
        entries.push(entry.filter(|_| promised != Some(entries.len())).ok_or(place)?);
    }
    if entries.len() < promised.unwrap_or(0).max(1) { Err(Place::Anywhere) } else { Ok(entries) }
}

/// The first entry of a file without a header sets `size`.
fn text_entry<'a>(line: &'a str, size: &mut Option<usize>) -> Option<Entry<'a>> {
    let (word, numbers) = line.split_once(if line.contains(' ') { ' ' } else { '\t' })?;
    // Only its name stands for infinity, and no digits do.
    let number = |text: &str| {
        let has_digits = text.contains(|letter: char| letter.is_ascii_digit());
        text.parse().ok().filter(|value: &f32| value.is_finite() || !has_digits)
    };
    let vector: Vec<_> = numbers.split_ascii_whitespace().map(number).collect::<Option<_>>()?;
    let unclear = size.is_none() && ends_like_a_number(word);
    let fits = SIZES.contains(&vector.len()) && vector.len() == *size.get_or_insert(vector.len());
    (fits && !unclear).then_some((word, vector))
}

fn binary_entry<'a>(rest: &mut &'a [u8], size: usize) -> Option<Entry<'a>> {
    let word;
    (word, *rest) = split_at_first(rest, b' ')?;
    let floats = rest.split_off(..4 * size)?.as_chunks().0;
    Some((decoded(word)?, floats.iter().copied().map(f32::from_le_bytes).collect()))
}

struct Lines<'a> {
    rest: &'a [u8],
    number: usize,
}

impl<'a> Lines<'a> {
    /// The next line that is not blank, without the white space at its end.
    fn next(&mut self) -> Result<Option<&'a str>, Place> {
        while !self.rest.is_empty() {
            let line;
            (line, self.rest) = split_at_first(self.rest, b'\n').unwrap_or((self.rest, b""));
            self.number += 1;
            let line = decoded(line).ok_or(self.place())?.trim_ascii_end();
            let line = if self.number == 1 { without_mark(line) } else { line };
            if !line.is_empty() {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    fn place(&self) -> Place {
        Place::Line(self.number)
    }
}
