//! The safe interface, `lanekit::Word2Vec`, on a corpus of the caller's own type.

use lanekit::{Corpus, Error, Result, Token, Word2Vec, Word2VecFormat, Word2VecOptions};

use crate::support::{TextFile, lock_settings};

struct Sentence<'a>(&'a [&'a str]);

impl Corpus for Sentence<'_> {
    fn read(&mut self, visit: &mut dyn FnMut(Token) -> Result<()>) -> Result<()> {
        self.0.iter().try_for_each(|word| visit(Token::Word(word)))
    }
}

#[test]
fn a_word_is_taken_only_if_a_vector_file_can_hold_it() -> Result<()> {
    let (file, _settings) = (TextFile::new(""), lock_settings());
    let options = Word2VecOptions::default;
    let (longest, too_long) = ("x".repeat(65_535), "x".repeat(65_536));

    Word2Vec::new(options(), Sentence(&[&longest[..]; 5]))?
        .save(file.path(), Word2VecFormat::Text)?;
    assert_eq!(Word2Vec::load(file.path(), Word2VecFormat::Text)?.find(&longest), Some(0));

    let refused = Word2Vec::new(options(), Sentence(&[&too_long[..]; 5])).err();
    let names_it = |message: &str| message.contains("65536 bytes long");
    assert!(
        matches!(&refused, Some(Error::InvalidArgument(it)) if names_it(&it.to_string())),
        "{refused:?}"
    );
    Ok(())
}
