//! Gathers the sentences of a corpus into batches of word numbers.

use super::lexicon::Lexicon;
use super::lookups::Lookups;
use super::source::Corpus;
use crate::runtime::text::Token;
use crate::runtime::{Result, TryGrow, try_copy};
use crate::word2vec::kernel::Sentences;

/// The most words of a batch, and so of a sentence. A longer one is cut.
pub const BATCH_WORDS: usize = 10_000;

/// Calls `visit` with as many whole sentences as fit a batch, until the corpus ends. No batch is
/// empty.
pub fn for_each_batch(
    corpus: &mut dyn Corpus,
    lexicon: &Lexicon,
    mut visit: impl FnMut(Sentences) -> Result<()>,
) -> Result<()> {
    // `words` holds the batch's whole sentences, which end at `finished`, and then the start of the
    // next sentence.
    let (mut words, mut offsets, mut finished) = (Lookups::new(lexicon), try_copy(&[0])?, 0);
    words.finish().make_room(BATCH_WORDS)?;
    offsets.make_room(BATCH_WORDS)?;
    corpus.read(&mut |token| {
        if let Token::Word(word) = token {
            if words.count() == BATCH_WORDS {
                let tokens = words.finish();
                visit(Sentences { tokens, offsets: &offsets })?;
                tokens.drain(..std::mem::take(&mut finished));
                offsets.truncate(1);
            }
            words.push(word.as_bytes());
        }
        let len = words.count() - finished;
        if len == BATCH_WORDS || (len > 0 && matches!(token, Token::EndOfLine)) {
            finished = words.count();
            offsets.push(finished as u64);
        }
        Ok(())
    })?;
    let tokens = words.finish();
    if tokens.len() > finished {
        offsets.push(tokens.len() as u64);
    }
    if tokens.is_empty() { Ok(()) } else { visit(Sentences { tokens, offsets: &offsets }) }
}
