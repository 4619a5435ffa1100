//! The libffm text format: a line per example, `label field:feature:value ...`.

use std::mem;
use std::path::Path;

use super::arrays::Arrays;
use super::examples::{FfmExamples, FfmLabelled};
use super::indexing::IndexBuilder;
use super::objective::FfmObjective;
use crate::runtime::epochs::start_workers;
use crate::runtime::text::{TextFile, TextPiece, Token};
use crate::runtime::{Error, Reader, Result, Source, Team, TryGrow, cold};

/// The most memory that is taken for a whole file on the evidence of its first lines.
const FIRST_ROOM: usize = 256 << 20;

/// Examples that were read from a file, with their labels if it has any.
#[derive(Debug)]
pub struct FfmData(Arrays);

impl FfmData {
    /// Reads a libffm file, on up to [`num_threads`](crate::num_threads) threads. A label is 1, or
    /// else 0 or -1, which become 0. Either every line has one or none has.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_for(path, FfmObjective::Classification)
    }

    /// [`Self::read`] for either objective. The labels of a regression are any finite numbers.
    pub fn read_for(path: &Path, objective: FfmObjective) -> Result<Self> {
        let labels = &mut Labels { objective, are_required: false, origin: Some(0.0) };
        read(&mut start_workers(0)?, path, (labels, FIRST_ROOM), None, &mut |_, _, _| Ok(()))
            .map(Self)
    }

    /// The examples, in the order of the file.
    pub fn examples(&self) -> FfmExamples<'_> {
        self.labelled().examples
    }

    /// The examples with their labels. A file without labels gives none, and fitting then refuses
    /// them.
    pub fn labelled(&self) -> FfmLabelled<'_> {
        self.0.labelled()
    }
}

/// The labels that a file should have.
#[derive(Clone, Copy, Default)]
pub struct Labels {
    pub objective: FfmObjective,
    /// Otherwise the first line decides whether there are any.
    pub are_required: bool,
    /// What is taken away from a regression's labels, so that an `f32` holds the digits in which
    /// they differ. If it is `None`, reading sets it from the first label.
    pub origin: Option<f64>,
}

/// A first label from this size on is the origin. A smaller one leaves an `f32` digits enough.
const FAR_LABEL: f64 = 1024.0;

/// Hears now and then of the examples that are held, and of how many have been read in all. It may
/// remove the first ones.
pub type Sink<'a> = &'a mut dyn FnMut(&mut Team, &mut Arrays, usize) -> Result<()>;

/// Reads a file, and returns the examples that `sink` has left. Its entries are added to `index`.
/// It sets aside up to `room` bytes for them at once, if the file looks that large.
pub fn read(
    team: &mut Team,
    path: &Path,
    (labels, room): (&mut Labels, usize),
    mut index: Option<&mut IndexBuilder>,
    sink: Sink,
) -> Result<Arrays> {
    let (text, labelled) =
        (TextFile::open(path)?.with_commas(), labels.are_required.then_some(true));
    let mut bytes = text.bytes();
    let mut reader = Reader::new(File { path, text, labelled, origin: labels.origin });
    let objective = labels.objective;
    let (mut held, mut count, mut more) = (Arrays::new()?, 0, true);
    while more {
        let (known, mut growth) = index.as_mut().map(|it| (&it.known, &mut it.growth)).unzip();
        let parse = |piece: &Piece, Parsed { arrays, missed }: &mut Parsed| {
            // The entries before a bad word still count, as one of them may be refused first.
            let outcome = piece.parse(path, objective, arrays);
            missed.clear();
            if let Some(known) = known {
                known.find_missed(arrays.labelled().examples, 0..arrays.fields.len(), missed)?;
            }
            outcome
        };
        let take = |piece: &Piece, Parsed { arrays, missed }: &mut Parsed| {
            if let (Some(known), Some(growth)) = (known, &mut growth) {
                let locate = |error, entry| piece.locate(path, error, entry);
                growth.add_missed(known, arrays.labelled().examples, missed, &locate)?;
            }
            if let Some(bytes) = bytes.take() {
                // The first lines tend to have the shortest numbers, so this errs on the high side.
                held.expect(arrays, 1.02 * bytes as f64 / piece.text.bytes().len() as f64, room)?;
            }
            labels.origin = piece.origin;
            count += arrays.offsets.len();
            held.append(arrays)
        };
        more = reader.advance(team, parse, take)?;
        index.as_mut().map_or(Ok(()), |index| index.publish())?;
        sink(team, &mut held, count)?;
    }
    if count == 0 {
        return Err(Error::malformed(path, "the file holds no example"));
    }
    Ok(held)
}

/// A file whose pieces know whether its lines have labels.
struct File<'a> {
    path: &'a Path,
    text: TextFile<'a>,
    labelled: Option<bool>,
    origin: Option<f64>,
}

impl Source for File<'_> {
    type Piece = Piece;

    fn read(&mut self, piece: &mut Piece) -> Result<bool> {
        let more = self.text.read(&mut piece.text)?;
        if self.labelled.is_none() || self.origin.is_none() {
            // Whoever parses the piece reports what is wrong with it.
            _ = piece.text.tokens(self.path, |token, _| {
                if let Token::Word(word) = token {
                    self.labelled.get_or_insert_with(|| !word.contains(':'));
                    let is_far = |label: &f64| (FAR_LABEL..f32::MAX.into()).contains(&label.abs());
                    self.origin
                        .get_or_insert_with(|| word.parse().ok().filter(is_far).unwrap_or(0.0));
                }
                Ok(())
            });
        }
        (piece.labelled, piece.origin) = (self.labelled == Some(true), self.origin);
        Ok(more)
    }
}

#[derive(Default)]
struct Piece {
    text: TextPiece,
    labelled: bool,
    origin: Option<f64>,
}

#[derive(Default)]
struct Parsed {
    /// Its offsets are only those at which a line ends.
    arrays: Arrays,
    /// The entries that the index did not know.
    missed: Vec<usize>,
}

/// The meaning of a token.
enum Item<'a> {
    Label(&'a str),
    Entry(&'a str),
    EndOfLine,
}

impl Piece {
    /// Calls `visit` with each item and its line.
    #[inline(always)]
    fn items(&self, path: &Path, mut visit: impl FnMut(Item, u64) -> Result<()>) -> Result<()> {
        let mut starts_line = self.text.starts_line();
        self.text.tokens(
            path,
            #[inline(always)]
            |token, line| {
                let is_first = mem::replace(&mut starts_line, token == Token::EndOfLine);
                let item = match token {
                    Token::Word(word) if is_first && self.labelled => Item::Label(word),
                    Token::Word(word) => Item::Entry(word),
                    Token::EndOfLine => Item::EndOfLine,
                };
                visit(item, line)
            },
        )
    }

    fn parse(&self, path: &Path, objective: FfmObjective, arrays: &mut Arrays) -> Result<()> {
        arrays.clear();
        self.items(
            path,
            #[inline(always)]
            |item, line| {
                let malformed = |word: &str, rule| {
                    cold(|| {
                        Error::malformed_line(
                            path,
                            line,
                            format_args!("`{word:.60}` is not {rule}"),
                        )
                    })
                };
                match item {
                    Item::Label(word) => arrays.labels.try_push(
                        label(word, objective, self.origin.unwrap_or(0.0))
                            .map_err(|rule| malformed(word, rule))?,
                    ),
                    Item::Entry(word) => {
                        let (field, feature, value) =
                            if let Some(entry) = short_entry(self.text.bytes(), word) {
                                entry
                            } else if let Some(entry) = plain_entry(word) {
                                entry
                            } else {
                                cold(|| entry(word)).map_err(|rule| malformed(word, rule))?
                            };
                        arrays.values.try_push(value)?;
                        arrays.features.try_push(feature)?;
                        arrays.fields.try_push(field)
                    }
                    Item::EndOfLine => arrays.offsets.try_push(arrays.values.len()),
                }
            },
        )
    }

    /// Adds to an error the line and the text of one of this piece's entries.
    #[cold]
    fn locate(&self, path: &Path, error: Error, entry: usize) -> Error {
        let (mut error, mut entries) = (Some(error), 0..);
        // Any error of the text comes after the entry.
        _ = self.items(path, |item, line| {
            if let Item::Entry(word) = item
                && entries.next() == Some(entry)
            {
                let place = format_args!("{}, line {line}: `{word:.60}`", path.display());
                error = error.take().map(|error| error.within(place));
            }
            Ok(())
        });
        error.expect("it is always put back")
    }
}

/// Parses a label, or says what the word should have been. A classifier's becomes 0 or 1.
#[inline(always)]
fn label(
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
fn entry(word: &str) -> std::result::Result<(u32, u32, f32), &'static str> {
    const INDICES: &str = "an entry whose field and feature are integers from 0 to 4294967295";
    let parts = word.split_once(':').and_then(|(field, rest)| Some((field, rest.split_once(':')?)));
    let (field, (feature, value)) = parts.ok_or("an entry of the form field:feature:value")?;
    let value = number(value).ok_or("an entry whose value is a finite number, such as 0.5")?;
    Ok((field.parse().or(Err(INDICES))?, feature.parse().or(Err(INDICES))?, value))
}

/// [`entry`] for the commonest words, such as `17:40095:1`: up to two digits, up to eight, and one.
/// No loop goes over the feature's digits, whose number no CPU can predict. `text` holds the word.
#[inline(always)]
fn short_entry(text: &[u8], word: &str) -> Option<(u32, u32, f32)> {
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
fn plain_entry(word: &str) -> Option<(u32, u32, f32)> {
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
