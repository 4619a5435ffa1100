//! The libffm text format: a line per example, `label field:feature:value ...`.

mod words;

use std::mem;
use std::ops::Range;
use std::path::Path;

use words::{entry, label, plain_entry, short_entry};

use super::arrays::Arrays;
use super::examples::{FfmExamples, FfmLabelled};
use super::indexing::IndexBuilder;
use super::objective::FfmObjective;
use crate::runtime::epochs::start_workers;
use crate::runtime::text::{TextFile, TextPiece, Token};
use crate::runtime::{Error, Reader, Result, Source, Team, TryGrow, cold};

/// The most memory that is taken for a whole file on the evidence of its first lines.
const FIRST_ROOM: usize = 256 << 20;

/// A file takes such room only after this many good entries, so that a bad one costs no memory.
const PROVEN_ENTRIES: usize = 1 << 16;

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

/// A first label of such a size is the origin. A smaller one leaves an `f32` digits enough, and the
/// distances from a larger one might overflow.
const FAR_LABELS: Range<f64> = 1024.0..1e20;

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
            if let Some(bytes) = bytes.take_if(|_| held.values.len() >= PROVEN_ENTRIES) {
                // It is only a guess, so the arrays may still grow as needed if there is no room.
                _ = held.expect(
                    arrays,
                    1.02 * bytes as f64 / piece.text.bytes().len() as f64,
                    room,
                );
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
                    let is_far = |label: &f64| FAR_LABELS.contains(&label.abs());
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
