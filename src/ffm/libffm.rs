//! The libffm text format: a line per example, `label field:feature:value ...`.

use std::mem;
use std::path::Path;

use super::examples::{FfmExamples, FfmLabelled, is_label};
use super::indexing::IndexBuilder;
use crate::runtime::epochs::start_workers;
use crate::runtime::text::{TextFile, TextPiece, Token};
use crate::runtime::{
    Error, Reader, Result, Source, Team, TryGrow, cold, make_huge_room, try_copy,
};

/// Examples that were read from a file, with their labels if it has any.
#[derive(Debug)]
pub struct FfmData(pub(super) Arrays);

/// The arrays of [`FfmLabelled`].
#[derive(Debug, Default)]
pub(super) struct Arrays {
    offsets: Vec<usize>,
    pub fields: Vec<u32>,
    pub features: Vec<u32>,
    values: Vec<f32>,
    labels: Vec<f32>,
}

impl FfmData {
    /// Reads a libffm file, on up to [`num_threads`](crate::num_threads) threads. A label is 1, or
    /// else 0 or -1, which become 0. Either every line has one or none has.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_with(&mut start_workers(0)?, path, None, None, |_| Ok(()))
    }

    /// [`Self::read`], which calls `report` now and then with the number of examples so far.
    ///
    /// `labelled` says whether the lines have labels. If it is `None`, the first line decides. With
    /// an `index`, the entries are added to that, and the result has their rows for features.
    pub(super) fn read_with(
        team: &mut Team,
        path: &Path,
        labelled: Option<bool>,
        mut index: Option<&mut IndexBuilder>,
        mut report: impl FnMut(usize) -> Result<()>,
    ) -> Result<Self> {
        let text = TextFile::open(path)?.with_commas();
        let mut reader = Reader::new(File { path, text, labelled });
        let mut data = Self(Arrays { offsets: try_copy(&[0])?, ..Arrays::default() });
        let mut more = true;
        while more {
            let (known, mut growth) = index.as_mut().map(|it| (&it.known, &mut it.growth)).unzip();
            let parse = |piece: &Piece, Parsed { arrays, missed }: &mut Parsed| {
                // The entries before a bad word still count, as one of them may be refused first.
                let outcome = piece.parse(path, arrays);
                missed.clear();
                if let Some(known) = known {
                    let Arrays { fields, features, .. } = arrays;
                    known.look_up(0..fields.len(), fields, features, missed)?;
                }
                outcome
            };
            let take = |piece: &Piece, Parsed { arrays, missed }: &mut Parsed| {
                if let (Some(known), Some(growth)) = (known, &mut growth) {
                    let locate = |error, entry| piece.locate(path, error, entry);
                    growth.add_missed(
                        known,
                        (&arrays.fields, &mut arrays.features),
                        missed,
                        locate,
                    )?;
                }
                data.0.append(arrays)
            };
            more = reader.advance(team, parse, take)?;
            index.as_mut().map_or(Ok(()), |index| index.publish())?;
            report(data.examples().count())?;
        }
        if data.examples().count() == 0 {
            return Err(Error::malformed(path, "the file holds no example"));
        }
        Ok(data)
    }

    /// The examples, in the order of the file.
    pub fn examples(&self) -> FfmExamples<'_> {
        let Arrays { offsets, fields, features, values, .. } = &self.0;
        FfmExamples { offsets, fields, features, values }
    }

    /// The examples with their labels, 0 or 1. A file without labels gives none, and fitting then
    /// refuses them.
    pub fn labelled(&self) -> FfmLabelled<'_> {
        FfmLabelled { examples: self.examples(), labels: &self.0.labels, weights: None }
    }
}

impl Arrays {
    /// Adds what a piece holds, whose first line may continue the last one here.
    fn append(&mut self, piece: &Self) -> Result<()> {
        fn extend<T: Copy>(all: &mut Vec<T>, more: &[T]) -> Result<()> {
            make_huge_room(all, more.len()).map(|()| all.extend_from_slice(more))
        }
        self.offsets.make_room(piece.offsets.len())?;
        self.offsets.extend(piece.offsets.iter().map(|end| self.values.len() + end));
        extend(&mut self.fields, &piece.fields)?;
        extend(&mut self.features, &piece.features)?;
        extend(&mut self.values, &piece.values)?;
        extend(&mut self.labels, &piece.labels)
    }

    fn clear(&mut self) {
        self.offsets.clear();
        self.labels.clear();
        self.fields.clear();
        self.features.clear();
        self.values.clear();
    }
}

/// A file whose pieces know whether its lines have labels.
struct File<'a> {
    path: &'a Path,
    text: TextFile<'a>,
    labelled: Option<bool>,
}

impl Source for File<'_> {
    type Piece = Piece;

    fn read(&mut self, piece: &mut Piece) -> Result<bool> {
        let more = self.text.read(&mut piece.text)?;
        if self.labelled.is_none() {
            // Whoever parses the piece reports what is wrong with it.
            _ = piece.text.tokens(self.path, |token, _| {
                if let Token::Word(word) = token {
                    self.labelled.get_or_insert_with(|| !word.contains(':'));
                }
                Ok(())
            });
        }
        piece.labelled = self.labelled == Some(true);
        Ok(more)
    }
}

#[derive(Default)]
struct Piece {
    text: TextPiece,
    labelled: bool,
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

    fn parse(&self, path: &Path, arrays: &mut Arrays) -> Result<()> {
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
                    Item::Label(word) => {
                        let label = number(word).filter(|&label| is_label(label));
                        let label =
                            label.ok_or_else(|| malformed(word, "a label: 0, 1, -1 or +1"))?;
                        arrays.labels.try_push(if label > 0.0 { 1.0 } else { 0.0 })
                    }
                    Item::Entry(word) => {
                        let (field, feature, value) = match plain_entry(word) {
                            Some(entry) => entry,
                            None => cold(|| entry(word)).map_err(|rule| malformed(word, rule))?,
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

/// Parses `field:feature:value`, or says what the word should have been.
fn entry(word: &str) -> std::result::Result<(u32, u32, f32), &'static str> {
    const INDICES: &str = "an entry whose field and feature are integers from 0 to 4294967295";
    let parts = word.split_once(':').and_then(|(field, rest)| Some((field, rest.split_once(':')?)));
    let (field, (feature, value)) = parts.ok_or("an entry of the form field:feature:value")?;
    let value = number(value).ok_or("an entry whose value is a finite number, such as 0.5")?;
    Ok((field.parse().or(Err(INDICES))?, feature.parse().or(Err(INDICES))?, value))
}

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
