//! The reader of vector files.

use std::collections::HashSet;

use lanekit::ffi::lanekit::*;
use lanekit::ffi::word2vec::*;

use super::Outcome;
use super::embedding::{Embedding, FORMATS};
use super::support::*;
use super::text::{MAX_WORD_BYTES, decoded, without_mark};

const SIZES: std::ops::RangeInclusive<usize> = 1..=65_536;

type Entry = (String, Vec<f32>);

/// The input is a file, with [repeats](expanded). It is read in each format, and counts as accepted
/// if it has any.
pub fn check(input: &[u8]) -> Outcome {
    let (mut rng, bytes) = (settings_for(input), expanded(input));
    let (file, mut outcome) = (File::inflating_to(&bytes), Outcome::Refused);
    for format in FORMATS {
        let model = Embedding::load(&file, format);
        let mut has_choice = false;
        match parse(&bytes, format, &mut has_choice) {
            // Which reading wins is tested in `spaced_words.rs`. Here it must be one of them.
            plain if has_choice && !plain.as_deref().is_ok_and(|it| must_stand(it, &bytes)) => {
                match model {
                    Ok(model) => {
                        assert_found_in(&bytes, &model);
                        outcome = Outcome::Accepted;
                    }
                    Err(status) => file.assert_refused(status, LK_MALFORMED_FILE, Place::Anywhere),
                }
            }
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

/// Whether the plain reading must stand: its words are ordinary, and its vectors are either moderate,
/// or short and laid out as lanekit saves them.
fn must_stand(entries: &[Entry], file: &[u8]) -> bool {
    let (size, mut seen) = (entries[0].1.len(), HashSet::new());
    let mut saved = format!("{} {size}\n", entries.len()).into_bytes();
    for (word, vector) in entries {
        if word.is_empty() || word.contains('\n') || !seen.insert(word) {
            return false;
        }
        saved.extend(word.bytes().chain([b' ']).chain(vector.iter().flat_map(|x| x.to_le_bytes())));
    }
    let is_moderate = |x: &f32| *x == 0.0 || (1e-9..1e4).contains(&x.abs());
    entries.iter().flat_map(|it| &it.1).all(is_moderate) || (size < 16 && saved == file)
}

/// Asserts that a binary file has each word before its vector, and in the model's order.
fn assert_found_in(mut file: &[u8], model: &Embedding) {
    let (words, vectors) = (model.words(), model.vectors());
    for (word, vector) in words.iter().zip(vectors.chunks(vectors.len() / words.len())) {
        let word = if word.contains("\\x") { "" } else { word };
        let mut entry = format!("{word} ").into_bytes();
        entry.extend(vector.iter().flat_map(|value| value.to_le_bytes()));
        let start = file.windows(entry.len()).position(|bytes| bytes == entry).unwrap();
        file = &file[start + entry.len()..];
    }
}

/// A binary word ends at its first space. `has_choice` is set if a later one could end it too.
fn parse(
    bytes: &[u8],
    format: LkWord2VecFormat,
    has_choice: &mut bool,
) -> Result<Vec<Entry>, Place> {
    let mut lines = Lines { rest: bytes, number: 0, cr_ends_lines: first_line_ends_in_cr(bytes) };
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
            let entry = binary_entry(&mut lines.rest, size.unwrap(), has_choice);
            (entry, Place::Word(entries.len() + 1))
        } else {
            let Some(line) = lines.next()? else { break };
            let size = *size.get_or_insert_with(|| first_size(&line, lines.rest));
            (text_entry(&line, size).filter(|_| SIZES.contains(&size)), lines.place())
        };
        let entry = entry.filter(|(word, _)| word.len() <= MAX_WORD_BYTES);
        entries.push(entry.filter(|_| promised != Some(entries.len())).ok_or(place)?);
    }
    if entries.len() < promised.unwrap_or(0).max(1) { Err(Place::Anywhere) } else { Ok(entries) }
}

const GAPS: [char; 2] = [' ', '\t'];

fn is_number(item: &str) -> bool {
    item.parse::<f32>().is_ok()
}

fn is_like_a_number(item: &str) -> bool {
    match item.trim_matches(|it: char| !it.is_alphanumeric()) {
        "inf" | "nan" | "NaN" => true,
        bare => bare.starts_with(|it: char| it.is_ascii_digit()),
    }
}

fn is_like_a_float(item: &str) -> bool {
    let starts_with_digit = |part: &str| part.starts_with(|it: char| it.is_ascii_digit());
    is_like_a_number(item)
        && (item.split(['.', ',']).skip(1).any(starts_with_digit)
            || (is_number(item) && item.contains(|it: char| !it.is_ascii_digit())))
}

/// The first space, or the last of an indent.
fn first_space(line: &str) -> Option<usize> {
    let indent = line.find(|letter| letter != ' ')?;
    if indent > 0 { Some(indent - 1) } else { line.find(' ') }
}

/// Where each run of gaps starts.
fn gaps(line: &str) -> Vec<usize> {
    let all = line.match_indices(GAPS).map(|(at, _)| at);
    all.filter(|&at| !line[..at].ends_with(GAPS)).collect()
}

fn is_after_a_tab(numbers: &str) -> bool {
    numbers.chars().find(|&letter| letter != ' ') == Some('\t')
}

/// Where a word ends that has numbers of its own, before `size` more.
fn end_of_numbered_word(line: &str, size: usize) -> Option<usize> {
    let end = *gaps(line).iter().rev().nth(size.checked_sub(1)?)?;
    let (word, numbers) = line.split_at(end);
    let later = Vec::from_iter(word.split_ascii_whitespace().skip(1));
    let is_joined = later.iter().rev().skip(1).filter(|it| is_like_a_number(it)).count() >= size;
    let is_spelt_apart = !later.iter().any(|it| is_like_a_float(it))
        && numbers.split_ascii_whitespace().all(|it| it.parse::<i64>().is_err());
    let is_plain = !is_joined && !word.contains('\t') && !line.starts_with(' ');
    (is_plain && end > 0 && (is_after_a_tab(numbers) || is_spelt_apart)).then_some(end)
}

/// The size of a vector in a file without a header.
fn first_size(first: &str, rest: &[u8]) -> usize {
    // The numbers at a line's end, and whether none of them can belong to its word.
    let numbers = |line: &str| {
        let usual = first_space(line).filter(|&end| {
            line[end..].split_ascii_whitespace().all(is_number)
                && !line[..end].split('\t').skip(1).last().is_some_and(is_number)
        });
        let item = |&gap: &usize| line[gap..].split(GAPS).find(|it| !it.is_empty()).unwrap();
        let run = || gaps(line).into_iter().rev().take_while(|gap| is_number(item(gap))).last();
        let numbers = &line[usual.or_else(run).unwrap_or(line.len())..];
        let items = Vec::from_iter(numbers.split_ascii_whitespace());
        let has_float = items.first().is_some_and(|it| is_like_a_float(it));
        (items.len(), is_after_a_tab(numbers) || (has_float && !numbers.contains('\t')))
    };
    let mut others =
        Vec::from_iter(rest[..rest.len().min(1 << 20)].split(|it| b"\r\n".contains(it)));
    others.truncate(others.len() - usize::from(rest.len() >= 1 << 20));
    let others = others.into_iter().filter_map(|line| str::from_utf8(line).ok());
    let lines = [first].into_iter().chain(others.map(str::trim_ascii_end));
    match lines.map(numbers).find(|it| it.1) {
        Some((size, _))
            if size < numbers(first).0 && end_of_numbered_word(first, size).is_some() =>
        {
            size
        }
        _ => numbers(first).0,
    }
}

fn text_entry(line: &str, size: usize) -> Option<Entry> {
    // Only its name stands for infinity, and no digits do.
    let number = |text: &str| {
        let has_digits = text.contains(|letter: char| letter.is_ascii_digit());
        text.parse().ok().filter(|value: &f32| value.is_finite() || !has_digits)
    };
    let entry = |end: usize| {
        let vector: Vec<_> =
            line[end..].split_ascii_whitespace().map(number).collect::<Option<_>>()?;
        (vector.len() == size).then(|| (line[..end].to_owned(), vector))
    };
    let items = Vec::from_iter(line.split(GAPS));
    let in_word = (1..items.len())
        .find(|&at| is_like_a_number(items[at]) && !items[0].is_empty())
        .unwrap_or(1);
    let before_a_number = items[..in_word].join(" ").trim_end_matches(' ').len();
    let ends = [first_space(line), Some(before_a_number), end_of_numbered_word(line, size)];
    ends.into_iter().flatten().find_map(entry)
}

fn binary_entry(rest: &mut &[u8], size: usize, has_choice: &mut bool) -> Option<Entry> {
    let first = rest.split_off(..=rest.iter().position(|&byte| byte == b' ')?)?;
    let (mut word, vector) = (decode_word(first, first.len() - 1)?, rest.split_off(..4 * size)?);
    *has_choice |= vector.iter().take_while(|&&byte| byte != 0).any(|&byte| byte == b' ');
    word.pop();
    Some((word, vector.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()))
}

/// The text, with escapes for a letter that is cut at `end`, unless that may be Latin-1.
fn decode_word(bytes: &[u8], end: usize) -> Option<String> {
    let cut = str::from_utf8(&bytes[..end]).err().filter(|fault| fault.error_len().is_none());
    let cut = cut.filter(|_| end >= 48 || !bytes[..end - 1].is_ascii());
    let start = cut.map_or(end, |fault| fault.valid_up_to());
    let escapes = String::from_iter(bytes[start..end].iter().map(|byte| format!("\\x{byte:x}")));
    Some([decoded(&bytes[..start])?, &escapes, decoded(&bytes[end..])?].concat())
}

/// The first line ends only after its first number.
fn first_line_ends_in_cr(bytes: &[u8]) -> bool {
    let starts_number = |it: &[u8]| b" \t".contains(&it[0]) && !it[1].is_ascii_whitespace();
    let rest = &bytes[bytes.windows(2).position(starts_number).unwrap_or(bytes.len())..];
    let end = rest.iter().position(|byte| b"\r\n".contains(byte));
    end.is_some_and(|end| rest[end] == b'\r' && rest.get(end + 1) != Some(&b'\n'))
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
            let gap = bytes.iter().position(|byte| b" \t".contains(byte)).unwrap_or(0);
            let line = decode_word(bytes, gap).ok_or(self.place())?;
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
