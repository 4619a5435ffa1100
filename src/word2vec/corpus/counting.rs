//! The passes over a corpus that train nothing and only count. Each goes on from a rewind.

use std::mem;
use std::path::Path;
use std::time::Instant;

use arrayvec::ArrayVec;

use super::batches::BATCH_WORDS;
use super::lexicon::Lexicon;
use super::lookups::{Lookups, PENDING};
use super::source::{MAX_PIECE_WORDS, Passes, Piece};
use super::word_list::WordList;
use crate::runtime::epochs::check_cancelled;
use crate::runtime::text::Token;
use crate::runtime::{Reader, Result, Team, TryGrow};
use crate::word2vec::progress::{Observer, Word2VecProgress};

/// Every distinct word of a corpus, in the order in which they first occur, and each one's count.
///
/// The threads look the words up, which is most of the work. The calling thread counts those that
/// they have found, and inserts the others between two waves of pieces.
pub fn count_each_word(
    team: &mut Team,
    corpus: &mut Passes,
    observer: Observer,
) -> Result<(Lexicon, Vec<u64>)> {
    let (mut lexicon, mut counts, mut unknown) = (Lexicon::default(), vec![], vec![]);
    let path = corpus.path();
    let (mut reader, mut progress) = (Reader::new(corpus), Reports::new(observer));
    loop {
        let parse = |piece: &Piece, words: &mut Words| words.fill(piece, path, &lexicon);
        let take = |_: &Piece, words: &mut Words| {
            for number in words.tokens.iter().filter_map(|&token| usize::try_from(token).ok()) {
                counts[number] += 1;
            }
            unknown.try_push(mem::take(&mut words.unknown))?;
            progress.words += words.tokens.len() as u64;
            Ok(())
        };
        let goes_on = reader.advance(team, parse, take)?;
        progress.report()?;
        for words in unknown.drain(..) {
            lexicon.insert_all(words.iter(), |number| {
                if number as usize == counts.len() {
                    counts.try_push(0)?;
                }
                counts[number as usize] += 1;
                Ok(())
            })?;
        }
        if !goes_on {
            return Ok((lexicon, counts));
        }
    }
}

/// The number of words in a corpus, and whether `lexicon` has any of them.
pub fn count_words(
    team: &mut Team,
    corpus: &mut Passes,
    lexicon: &Lexicon,
    observer: Observer,
) -> Result<(u64, bool)> {
    let path = corpus.path();
    let (mut reader, mut progress, mut any_known) =
        (Reader::new(corpus), Reports::new(observer), false);
    loop {
        let look_up = !any_known;
        let parse = |piece: &Piece, (words, known): &mut (usize, bool)| {
            (*words, *known) = (0, false);
            piece.tokens(path, |token| {
                if let Token::Word(word) = token {
                    *words += 1;
                    *known = *known || (look_up && lexicon.find(word).is_some());
                }
                Ok(())
            })
        };
        let take = |_: &Piece, &mut (words, known): &mut (usize, bool)| {
            any_known |= known;
            progress.words += words as u64;
            Ok(())
        };
        let goes_on = reader.advance(team, parse, take)?;
        progress.report()?;
        if !goes_on {
            return Ok((progress.words, any_known));
        }
    }
}

/// The words of a piece as numbers, and the text of those that have none yet.
#[derive(Default)]
struct Words {
    tokens: Vec<i32>,
    unknown: WordList,
}

impl Words {
    fn fill(&mut self, piece: &Piece, path: Option<&Path>, lexicon: &Lexicon) -> Result<()> {
        let mut lookups = Lookups::reusing(lexicon, mem::take(&mut self.tokens));
        lookups.finish().make_room(MAX_PIECE_WORDS)?;
        let mut pending = ArrayVec::<&str, PENDING>::new();
        let mut finish = |lookups: &mut Lookups, pending: &mut ArrayVec<&str, PENDING>| {
            let tokens = lookups.finish();
            let tokens = &tokens[tokens.len() - pending.len()..];
            let mut unknown = pending.drain(..).zip(tokens).filter(|&(_, &token)| token < 0);
            unknown.try_for_each(|(word, _)| self.unknown.push(word))
        };
        piece.tokens(path, |token| {
            let Token::Word(word) = token else { return Ok(()) };
            lookups.push(word.as_bytes());
            pending.push(word);
            if pending.is_full() { finish(&mut lookups, &mut pending) } else { Ok(()) }
        })?;
        finish(&mut lookups, &mut pending)?;
        self.tokens = mem::take(lookups.finish());
        Ok(())
    }
}

/// Reports after each [`BATCH_WORDS`].
struct Reports<'a> {
    observer: Observer<'a>,
    start: Instant,
    /// The words that are done, and those that were done at the latest call of [`Self::report`].
    words: u64,
    reported: u64,
}

impl<'a> Reports<'a> {
    fn new(observer: Observer<'a>) -> Self {
        Self { observer, start: Instant::now(), words: 0, reported: 0 }
    }

    fn report(&mut self) -> Result<()> {
        let next =
            (mem::replace(&mut self.reported, self.words) + 1).next_multiple_of(BATCH_WORDS as u64);
        (next..=self.words).step_by(BATCH_WORDS).try_for_each(|words_done| {
            let elapsed = self.start.elapsed();
            check_cancelled((self.observer)(&Word2VecProgress {
                words_done,
                elapsed,
                ..Default::default()
            }))
        })
    }
}
