//! A whole model: a corpus or a vector file goes in, and vectors and neighbours come out.

use std::ffi::CStr;
use std::ops::ControlFlow;
use std::path::Path;

use super::corpus::{Corpus, Lexicon};
use super::progress::Word2VecProgress;
use super::train::{Trainer, Word2VecOptions};
use super::vectors::fasttext::{self, LoadedFastText};
use super::vectors::{
    self, Neighbour, Query, SubwordRows, VectorSpace, Word2VecFormat, inverse_norm,
};
use crate::runtime::{AlignedBuffer, Error, Result, excerpt, require, try_copy, try_zeroed};

/// Word vectors and what it takes to train them. Words are numbered from 0 by falling count.
///
/// ```no_run
/// # use std::path::Path;
/// use lanekit::{Word2Vec, Word2VecFormat, Word2VecOptions};
///
/// let corpus = Path::new("corpus.txt");
/// let mut model = Word2Vec::new(Word2VecOptions::default(), corpus)?;
/// model.train(corpus)?;
/// model.save(Path::new("vectors.bin"), Word2VecFormat::Binary)?;
/// # Ok::<(), lanekit::Error>(())
/// ```
pub struct Word2Vec {
    lexicon: Lexicon,
    vectors: AlignedBuffer,
    inverse_norms: Vec<f64>,
    origin: Origin,
}

/// Where a model comes from, and what it therefore has besides its words and their vectors.
#[allow(clippy::large_enum_variant, reason = "a model has one, and a box could fail to allocate")]
enum Origin {
    Corpus(Trainer),
    FastTextFile(LoadedFastText),
    VectorFile,
}

impl Word2Vec {
    /// Builds the vocabulary of a corpus, and gives each word a random vector.
    pub fn new<'a>(options: Word2VecOptions, corpus: impl Into<Corpus<'a>>) -> Result<Self> {
        Self::new_with_progress(options, corpus, |_| ControlFlow::Continue(()))
    }

    /// [`Self::new`], with a report about every 10,000 words. Breaking cancels the call.
    pub fn new_with_progress<'a>(
        options: Word2VecOptions,
        corpus: impl Into<Corpus<'a>>,
        mut progress: impl FnMut(&Word2VecProgress) -> ControlFlow<()>,
    ) -> Result<Self> {
        options.validate()?;
        let (trainer, lexicon, vectors) = Trainer::new(options, corpus.into(), &mut progress)?;
        Self::assemble(lexicon, vectors, Origin::Corpus(trainer))
    }

    /// Reads a vector file. The model answers queries and can be saved, but not trained.
    pub fn load(path: &Path, format: Word2VecFormat) -> Result<Self> {
        if format == Word2VecFormat::FastText {
            let (file, lexicon, vectors) = fasttext::load(path)?;
            return Self::assemble(lexicon, vectors, Origin::FastTextFile(file));
        }
        let (lexicon, vectors) = vectors::load(path, format)?;
        Self::assemble(lexicon, vectors.try_into()?, Origin::VectorFile)
    }

    fn assemble(lexicon: Lexicon, vectors: AlignedBuffer, origin: Origin) -> Result<Self> {
        let inverse_norms = try_zeroed(lexicon.count())?;
        let mut model = Self { lexicon, vectors, inverse_norms, origin };
        model.refresh_norms();
        Ok(model)
    }

    /// Writes a vector file. An old one is replaced only when the new one is complete.
    ///
    /// [`Word2VecFormat::FastText`] takes a model that comes from a corpus or from that format.
    pub fn save(&self, path: &Path, format: Word2VecFormat) -> Result<()> {
        let Self { lexicon, vectors, .. } = self;
        if format != Word2VecFormat::FastText {
            return vectors::save(path, format, lexicon, vectors);
        }
        match &self.origin {
            Origin::Corpus(trainer) => trainer.save_fasttext(path, lexicon, vectors),
            Origin::FastTextFile(file) => file.save(path),
            Origin::VectorFile => {
                let rule = "be another, as the model's file had no counts and no output vectors";
                Err(Error::invalid("format", "FastText", rule))
            }
        }
    }

    /// Trains on a corpus, which is read once per epoch. Unless its words have been counted already,
    /// it is first read to check and count them. A second call goes on from the first.
    ///
    /// The same corpus and options give the same vectors for any number of workers, but for
    /// hierarchical softmax on several.
    pub fn train<'a>(&mut self, corpus: impl Into<Corpus<'a>>) -> Result<()> {
        self.train_with_progress(corpus, |_| ControlFlow::Continue(()))
    }

    /// [`Self::train`], with a report about every 10,000 words and after each epoch. Breaking
    /// cancels the call, and the model keeps what it has learnt.
    pub fn train_with_progress<'a>(
        &mut self,
        corpus: impl Into<Corpus<'a>>,
        mut progress: impl FnMut(&Word2VecProgress) -> ControlFlow<()>,
    ) -> Result<()> {
        let Origin::Corpus(trainer) = &mut self.origin else {
            let rule = "come from a corpus to be trained";
            return Err(Error::invalid("model", "from a vector file", rule));
        };
        let outcome = trainer.train(&self.lexicon, &mut self.vectors, corpus.into(), &mut progress);
        self.refresh_norms();
        outcome
    }

    /// The loss of each epoch that the latest training has finished.
    pub fn losses(&self) -> &[f64] {
        if let Origin::Corpus(trainer) = &self.origin { &trainer.losses } else { &[] }
    }

    /// One of the [`Self::losses`].
    pub(crate) fn loss(&self, epoch: u32) -> Result<f64> {
        let finished = self.losses().len();
        require!(
            (epoch as usize) < finished,
            "epoch",
            epoch,
            "be below the number of finished epochs, {finished}"
        );
        Ok(self.losses()[epoch as usize])
    }

    /// The number of words.
    pub fn word_count(&self) -> usize {
        self.lexicon.count()
    }

    /// The floats in a vector.
    pub fn vector_size(&self) -> usize {
        self.vectors.len() / self.word_count()
    }

    /// The word with a number, as UTF-8.
    pub fn word(&self, number: u32) -> Result<&CStr> {
        self.check_word("word", number).map(|()| self.lexicon.c_word(number))
    }

    /// A word's number.
    pub fn find(&self, word: &str) -> Option<u32> {
        self.lexicon.find(word)
    }

    /// All vectors, a row per word. With n-grams, each is the mean of the word's own row and theirs.
    pub fn vectors(&self) -> &[f32] {
        &self.vectors
    }

    /// The rows that character n-grams share, or 0 if the model has no n-grams.
    pub fn bucket_count(&self) -> usize {
        self.subword_rows().map_or(0, |rows| rows.ngrams.buckets as usize)
    }

    /// Writes the vector of the word `text`. If the model has n-grams, that may be any word: one
    /// outside the vocabulary gets the mean of its n-grams' rows, or zeros if it has none.
    pub fn text_vector(&self, text: &str, vector: &mut [f32]) -> Result<()> {
        let size = self.check_len(vector)?;
        let Some(word) = self.find(text) else {
            return self.rows_for_unknown(text)?.compose(text.as_bytes(), None, vector);
        };
        vector.copy_from_slice(&self.vectors[word as usize * size..][..size]);
        Ok(())
    }

    /// Up to `count` other words with the greatest cosine similarity to `word`, the best first.
    pub fn nearest(&self, word: u32, count: usize) -> Result<Vec<Neighbour>> {
        self.search(Query::Word(word), count, try_copy)
    }

    /// "`a` is to `b` as `c` is to what?": up to `count` other words that are nearest to
    /// `b - a + c`, with each of the three scaled to length 1.
    pub fn analogy(&self, [a, b, c]: [u32; 3], count: usize) -> Result<Vec<Neighbour>> {
        self.search(Query::Analogy([a, b, c]), count, try_copy)
    }

    /// Up to `count` words with the greatest cosine similarity to a vector, the best first.
    pub fn nearest_to_vector(&self, vector: &[f32], count: usize) -> Result<Vec<Neighbour>> {
        self.search(Query::Vector(vector), count, try_copy)
    }

    /// Up to `count` other words that are nearest to the [`Self::text_vector`] of `text`.
    pub fn nearest_to_text(&self, text: &str, count: usize) -> Result<Vec<Neighbour>> {
        self.search(self.text_query(text)?, count, try_copy)
    }

    pub(crate) fn text_query<'a>(&'a self, text: &'a str) -> Result<Query<'a>> {
        match self.find(text) {
            Some(word) => Ok(Query::Word(word)),
            None => Ok(Query::Unknown(text, self.rows_for_unknown(text)?)),
        }
    }

    /// Checks the query, and calls `deliver` with up to `count` neighbours, which lie in scratch
    /// memory.
    pub(crate) fn search<R>(
        &self,
        query: Query,
        count: usize,
        deliver: impl FnOnce(&[Neighbour]) -> Result<R>,
    ) -> Result<R> {
        match query {
            Query::Word(word) => self.check_word("word", word)?,
            Query::Analogy(words) => {
                for (name, word) in ["a", "b", "c"].into_iter().zip(words) {
                    self.check_word(name, word)?;
                }
            }
            Query::Vector(vector) => {
                self.check_len(vector)?;
                for (index, &value) in vector.iter().enumerate() {
                    require!(
                        value.is_finite(),
                        format_args!("vector[{index}]"),
                        value,
                        "be finite"
                    );
                }
            }
            Query::Unknown(..) => {}
        }
        self.space().nearest(query, count, deliver)
    }

    /// What a search looks through.
    pub(crate) fn space(&self) -> VectorSpace<'_> {
        VectorSpace::new(self.vectors(), self.vector_size(), &self.inverse_norms)
    }

    fn check_word(&self, name: &str, word: u32) -> Result<()> {
        let words = self.word_count();
        require!((word as usize) < words, name, word, "be below the number of words, {words}");
        Ok(())
    }

    /// Returns the size of a vector.
    fn check_len(&self, vector: &[f32]) -> Result<usize> {
        let (len, size) = (vector.len(), self.vector_size());
        require!(len == size, "vector", format_args!("of {len} floats"), "have {size}");
        Ok(size)
    }

    /// `None` if no word can have an n-gram.
    fn subword_rows(&self) -> Option<&SubwordRows> {
        match &self.origin {
            Origin::Corpus(trainer) => trainer.subword_rows(),
            Origin::FastTextFile(file) => Some(&file.inputs).filter(|rows| rows.has_ngrams()),
            Origin::VectorFile => None,
        }
    }

    fn rows_for_unknown(&self, text: &str) -> Result<&SubwordRows> {
        self.subword_rows().ok_or_else(|| {
            let rule = "be in the vocabulary, as the model has no n-grams";
            Error::invalid("text", format_args!("{:?}", excerpt(text)), rule)
        })
    }

    fn refresh_norms(&mut self) {
        let size = self.vector_size();
        for (inverse, vector) in self.inverse_norms.iter_mut().zip(self.vectors.chunks(size)) {
            *inverse = inverse_norm(vector);
        }
    }
}
