//! A whole model: a corpus or a vector file goes in, and vectors and neighbours come out.

use std::ffi::CStr;
use std::ops::ControlFlow;
use std::path::Path;

use super::corpus::{Corpus, Lexicon};
use super::progress::Word2VecProgress;
use super::train::{Trainer, Word2VecOptions};
use super::vectors::{self, Neighbour, Query, VectorSpace, Word2VecFormat, inverse_norm};
use crate::runtime::{AlignedBuffer, Error, Result, require, try_copy, try_zeroed};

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
    /// `None` if the model was loaded from a vector file.
    trainer: Option<Trainer>,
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
        Self::assemble(lexicon, vectors, Some(trainer))
    }

    /// Reads a vector file. The model answers queries and can be saved, but not trained.
    pub fn load(path: &Path, format: Word2VecFormat) -> Result<Self> {
        let (lexicon, vectors) = vectors::load(path, format)?;
        Self::assemble(lexicon, vectors.try_into()?, None)
    }

    fn assemble(
        lexicon: Lexicon,
        vectors: AlignedBuffer,
        trainer: Option<Trainer>,
    ) -> Result<Self> {
        let inverse_norms = try_zeroed(lexicon.count())?;
        let mut model = Self { lexicon, vectors, inverse_norms, trainer };
        model.refresh_norms();
        Ok(model)
    }

    /// Writes a vector file. An old one is replaced only when the new one is complete.
    pub fn save(&self, path: &Path, format: Word2VecFormat) -> Result<()> {
        vectors::save(path, format, &self.lexicon, &self.vectors)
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
        let trainer = self.trainer.as_mut().ok_or_else(|| {
            Error::invalid("model", "from a vector file", "come from a corpus to be trained")
        })?;
        let outcome = trainer.train(&self.lexicon, &mut self.vectors, corpus.into(), &mut progress);
        self.refresh_norms();
        outcome
    }

    /// The loss of each epoch that the latest training has finished.
    pub fn losses(&self) -> &[f64] {
        self.trainer.as_ref().map_or(&[], |trainer| &trainer.losses)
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

    /// All vectors, a row per word.
    pub fn vectors(&self) -> &[f32] {
        &self.vectors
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

    /// Checks the query, and calls `deliver` with up to `count` neighbours, which lie in scratch
    /// memory.
    pub(crate) fn search<R>(
        &self,
        query: Query,
        count: usize,
        deliver: impl FnOnce(&[Neighbour]) -> Result<R>,
    ) -> Result<R> {
        let size = self.vector_size();
        match query {
            Query::Word(word) => self.check_word("word", word)?,
            Query::Analogy(words) => {
                for (name, word) in ["a", "b", "c"].into_iter().zip(words) {
                    self.check_word(name, word)?;
                }
            }
            Query::Vector(vector) => {
                let len = vector.len();
                require!(len == size, "vector", format_args!("of {len} floats"), "have {size}");
                for (index, &value) in vector.iter().enumerate() {
                    require!(
                        value.is_finite(),
                        format_args!("vector[{index}]"),
                        value,
                        "be finite"
                    );
                }
            }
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

    fn refresh_norms(&mut self) {
        let size = self.vector_size();
        for (inverse, vector) in self.inverse_norms.iter_mut().zip(self.vectors.chunks(size)) {
            *inverse = inverse_norm(vector);
        }
    }
}
