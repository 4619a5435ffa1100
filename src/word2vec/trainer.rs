//! The passes over a corpus file, which is streamed in batches.

use std::path::Path;

use super::batch::{self, Model};
use super::vocabulary::Vocabulary;
use super::{Cuts, Random, Sentences, Word2VecOptions};
use crate::runtime::text::{Token, read_tokens};
use crate::runtime::{Error, Result, require};

/// The most words of a batch, and so of a sentence. A longer line is cut.
const BATCH_WORDS: usize = 10_000;

/// Trains for all epochs. The learning rate falls with the share of the words that is done.
pub fn train(
    path: &Path,
    vocabulary: &Vocabulary,
    model: Model,
    options: &Word2VecOptions,
    random: &mut Random,
) -> Result<()> {
    let kind = path.metadata().map_err(|error| Error::io(path, error))?.file_type();
    // A folder gets the system's own message below.
    let rereadable = kind.is_file() || kind.is_dir();
    require!(rereadable, "corpus", path.display(), "be a regular file, to be read several times");

    // This pass also finds any fault of the file before a weight changes.
    let (mut words, mut any_known) = (0, false);
    read_tokens(path, |token, _| {
        if let Token::Word(word) = token {
            words += 1;
            any_known = any_known || vocabulary.find(word).is_some();
        }
        Ok(())
    })?;
    if !any_known {
        return Err(Error::malformed(path, "no word is in the vocabulary"));
    }

    let cuts = if options.shrink_windows { Cuts::Drawn } else { Cuts::None };
    let (first, last) = (f64::from(options.alpha), f64::from(options.min_alpha));
    let all_words = f64::from(options.epochs) * words as f64;
    let mut done = 0;
    for _ in 0..options.epochs {
        for_each_batch(path, vocabulary, |sentences| {
            let alpha = last.max(first - (first - last) * done as f64 / all_words);
            done += sentences.all().len() as u64;
            batch::train(model, sentences, cuts, alpha as f32, random, None).map(drop)
        })?;
    }
    Ok(())
}

/// Calls `visit` with as many whole sentences as fit a batch, until the file ends.
fn for_each_batch(
    path: &Path,
    vocabulary: &Vocabulary,
    mut visit: impl FnMut(Sentences) -> Result<()>,
) -> Result<()> {
    // The batch's sentences, and after them the start of the next one.
    let (mut tokens, mut offsets) = (Vec::new(), vec![0]);
    let mut finished = 0;
    read_tokens(path, |token, _| {
        if let Token::Word(word) = token {
            if tokens.len() == BATCH_WORDS {
                visit(Sentences { tokens: &tokens, offsets: &offsets })?;
                tokens.drain(..std::mem::take(&mut finished));
                offsets.truncate(1);
            }
            tokens.push(vocabulary.find(word).map_or(-1, |number| number as i32));
        }
        let len = tokens.len() - finished;
        if len == BATCH_WORDS || (len > 0 && matches!(token, Token::EndOfLine)) {
            finished = tokens.len();
            offsets.push(finished as u64);
        }
        Ok(())
    })?;
    visit(Sentences { tokens: &tokens, offsets: &offsets })
}
