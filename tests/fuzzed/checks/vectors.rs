//! The reader of vector files.

use std::collections::HashSet;

use lanekit::ffi::lanekit::*;
use lanekit::ffi::word2vec::*;

use super::Outcome;
use super::embedding::{Embedding, FORMATS, ends_like_a_number};
use super::support::*;
use super::text::{MAX_WORD_BYTES, decoded, without_mark};

const SIZES: std::ops::RangeInclusive<usize> = 1..=65_536;

type Entry = (String, Vec<f32>);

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
                entries.retain(|(word, _)| seen.insert(word.clone()));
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

fn parse(bytes: &[u8], format: LkWord2VecFormat) -> Result<Vec<Entry>, Place> {
    let mut lines = Lines { rest: bytes, number: 0, cr_ends_lines: true };
    let (mut promised, mut size) = (None, None);
    if format != LK_WORD2VEC_HEADERLESS {
        let header = lines.next()?.ok_or(Place::Anywhere)?;
        let numbers: Result<Vec<usize>, _> =
            header.split_ascii_whitespace().map(str::parse).collect();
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
            (text_entry(&line, &mut size), lines.place())
        };
        let entry = entry.filter(|(word, _)| word.len() <= MAX_WORD_BYTES);
        entries.push(entry.filter(|_| promised != Some(entries.len())).ok_or(place)?);
    }
    if entries.len() < promised.unwrap_or(0).max(1) { Err(Place::Anywhere) } else { Ok(entries) }
}

/// The first entry of a file without a header sets `size`.
fn text_entry(line: &str, size: &mut Option<usize>) -> Option<Entry> {
    // Only its name stands for infinity, and no digits do.
    let number = |text: &str| {
        let has_digits = text.contains(|letter: char| letter.is_ascii_digit());
        text.parse().ok().filter(|value: &f32| value.is_finite() || !has_digits)
    };
    let entry = |word: &str, numbers: &str| {
        let vector: Vec<_> = numbers.split_ascii_whitespace().map(number).collect::<Option<_>>()?;
        size.is_none_or(|size| size == vector.len()).then(|| (word.to_owned(), vector))
    };
    let at_space = || {
        let indent = line.find(|letter| letter != ' ')?;
        let space = if indent > 0 { indent - 1 } else { line.find(' ')? };
        entry(&line[..space], &line[space..])
            .filter(|it| size.is_some() || !ends_like_a_number(&it.0))
    };
    let at_number = || {
        let is_number = |item: &str| match item.trim_matches(|it: char| !it.is_alphanumeric()) {
            "inf" | "nan" | "NaN" => true,
            bare => bare.starts_with(|it: char| it.is_ascii_digit()),
        };
        let items = Vec::from_iter(line.split([' ', '\t']));
        let in_word =
            (1..items.len()).find(|&at| is_number(items[at]) && !items[0].is_empty()).unwrap_or(1);
        let end = items[..in_word].join(" ").len();
        entry(line[..end].trim_end_matches([' ', '\t']), &line[end..])
    };
    let (word, vector) = at_space().or_else(at_number).filter(|it| SIZES.contains(&it.1.len()))?;
    *size = Some(vector.len());
    Some((word, vector))
}

fn binary_entry(rest: &mut &[u8], size: usize) -> Option<Entry> {
    let floats =
        |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
    let tame =
        |bytes: &[u8]| floats(bytes).iter().all(|x| *x == 0.0 || (1e-12..1e6).contains(&x.abs()));
    let first = rest.split_off(..=rest.iter().position(|&byte| byte == b' ')?)?;
    let (mut word, vector) = (mended(first)?, rest.get(..4 * size)?);
    // Wild floats may be the rest of a word.
    let text_of = |len: usize| decoded(&vector[..len]).filter(|it| !it.contains(char::is_control));
    let next = rest[4 * size..].split(|&byte| byte == b' ').next()?;
    let is_no_word =
        next.contains(&0) || str::from_utf8(next).is_err_and(|it| it.error_len().is_some());
    let mut ends =
        (1..4 * size).filter(|&len| (len % 4 != 0 || is_no_word) && vector[len - 1] == b' ');
    let is_certain =
        |len: usize| floats(&vector[len..]).iter().filter(|x| x.to_bits() != 0).count() >= 12;
    if !tame(vector) {
        match ends.find(|&len| text_of(len).is_some() && tame(&vector[len..])) {
            Some(len) if is_certain(len) => word += decoded(rest.split_off(..len)?)?,
            Some(_) if word == " " => return None,
            _ => {}
        }
    }
    word.pop();
    Some((word, floats(rest.split_off(..4 * size)?)))
}

/// The text, with U+FFFD for a cut letter at the end of its first item, unless that may be Latin-1.
fn mended(bytes: &[u8]) -> Option<String> {
    let end = bytes.iter().position(|byte| b" \t".contains(byte)).unwrap_or(0);
    let is_cut = str::from_utf8(&bytes[..end]).is_err_and(|fault| fault.error_len().is_none());
    let is_text = if is_cut && (end >= 48 || !bytes[..end - 1].is_ascii()) {
        !bytes[..end].contains(&0) && decoded(&bytes[end..]).is_some()
    } else {
        decoded(bytes).is_some()
    };
    is_text.then(|| String::from_utf8_lossy(bytes).into())
}

struct Lines<'a> {
    rest: &'a [u8],
    number: usize,
    cr_ends_lines: bool,
}

impl Lines<'_> {
    /// The next line that is not blank, without the white space at its end.
    fn next(&mut self) -> Result<Option<String>, Place> {
        while !self.rest.is_empty() {
            let ends = |at: usize| match self.rest[at..] {
                [b'\n', ..] | [_] => true,
                [b'\r', next, ..] => self.cr_ends_lines && next != b'\n',
                _ => false,
            };
            let bytes = self.rest.split_off(..=(0..).find(|&at| ends(at)).unwrap()).unwrap();
            self.number += 1;
            let line = mended(bytes).ok_or(self.place())?;
            let line = if self.number == 1 { without_mark(&line) } else { &line }.trim_ascii_end();
            if !line.is_empty() {
                self.cr_ends_lines &= !bytes.ends_with(b"\n");
                return Ok(Some(line.into()));
            }
        }
        Ok(None)
    }

    fn place(&self) -> Place {
        Place::Line(self.number)
    }
}
