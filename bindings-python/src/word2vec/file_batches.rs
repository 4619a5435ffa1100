//! The batches that one of gensim's workers forms of a `corpus_file`.
//!
//! One random state runs through them all, so other boundaries would give other vectors.

use std::collections::VecDeque;
use std::mem;

use lanekit::Result;
use lanekit::bindings::Source;
use lanekit::bindings::word2vec::Numbered;

use super::batch::Batch;
use super::corpus_file::{CorpusFile, Piece};
use super::lexicon::Lexicon;

/// gensim cuts a line into sentences of this many words, and ends a batch with the sentence that
/// takes it past this many.
const BATCH_WORDS: usize = 10_000;

pub struct FileBatches<'a> {
    file: CorpusFile<'a>,
    lexicon: &'a Lexicon,
    /// The words that may still be read. The batch that passes this is the last.
    quota: f64,
    piece: Piece,
    gathered: Gathered,
}

impl<'a> FileBatches<'a> {
    /// With `whole_lines`, as for Doc2Vec, each line is one sentence, however long or blank.
    pub fn new(file: CorpusFile<'a>, lexicon: &'a Lexicon, quota: f64, whole_lines: bool) -> Self {
        let gathered = Gathered { whole_lines, ..Gathered::default() };
        Self { file, lexicon, quota, piece: Piece::default(), gathered }
    }
}

impl Source for FileBatches<'_> {
    type Piece = Batch;

    fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        if self.quota < 0.0 {
            return Ok(false);
        }
        let mut numbered = Numbered::default();
        while self.gathered.full.is_empty() && self.file.read(&mut self.piece)? {
            self.piece.look_up(self.lexicon, &mut numbered);
            self.gathered.push(&numbered);
        }
        let Gathered { full, open, .. } = &mut self.gathered;
        *batch = full.pop_front().unwrap_or_else(|| mem::take(open));
        self.quota -= batch.tokens().len() as f64;
        Ok(batch.sentences() > 0)
    }
}

/// Words on their way into batches.
#[derive(Default)]
struct Gathered {
    whole_lines: bool,
    full: VecDeque<Batch>,
    open: Batch,
    /// The words since the latest line end or cut.
    sentence: Vec<i32>,
}

impl Gathered {
    fn push(&mut self, Numbered { tokens, line_ends }: &Numbered) {
        let mut start = 0;
        for &end in line_ends {
            self.extend(&tokens[mem::replace(&mut start, end)..end]);
            self.end_sentence();
        }
        self.extend(&tokens[start..]);
    }

    fn extend(&mut self, mut tokens: &[i32]) {
        while !self.whole_lines
            && let Some(rest_of_sentence) = tokens.split_off(..BATCH_WORDS - self.sentence.len())
        {
            self.sentence.extend(rest_of_sentence);
            self.end_sentence();
        }
        self.sentence.extend(tokens);
    }

    fn end_sentence(&mut self) {
        if self.whole_lines || !self.sentence.is_empty() {
            self.open.push(self.sentence.drain(..));
        }
        if self.open.tokens().len() > BATCH_WORDS {
            self.full.push_back(mem::take(&mut self.open));
        }
    }
}
