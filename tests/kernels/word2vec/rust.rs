//! The safe interface, `lanekit::Word2Vec`, on a corpus of the caller's own type.

use lanekit::{Error, Result, Token, TokenStream, Word2Vec, Word2VecFormat, Word2VecOptions};

use crate::support::{TextFile, lock_settings};

/// A word five times, and how many of those have been read.
struct Repeated<'a>(&'a str, usize);

impl TokenStream for Repeated<'_> {
    fn rewind(&mut self) {
        self.1 = 0;
    }

    fn next(&mut self) -> Result<Option<Token<'_>>> {
        self.1 += 1;
        Ok((self.1 <= 5).then_some(Token::Word(self.0)))
    }
}

#[test]
fn a_word_is_taken_only_if_a_vector_file_can_hold_it() -> Result<()> {
    let (file, _settings) = (TextFile::new(""), lock_settings());
    let options = Word2VecOptions::default;
    let (longest, too_long) = ("x".repeat(65_535), "x".repeat(65_536));

    Word2Vec::new(options(), &mut Repeated(&longest, 0))?
        .save(file.path(), Word2VecFormat::Text)?;
    assert_eq!(Word2Vec::load(file.path(), Word2VecFormat::Text)?.find(&longest), Some(0));

    let refused = Word2Vec::new(options(), &mut Repeated(&too_long, 0)).err();
    let names_it = |message: &str| message.contains("65536 bytes long");
    assert!(
        matches!(&refused, Some(Error::InvalidArgument(it)) if names_it(&it.to_string())),
        "{refused:?}"
    );
    Ok(())
}
