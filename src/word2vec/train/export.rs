//! A trainer's model as a FastText `.bin` file.

use std::path::Path;

use super::trainer::Trainer;
use crate::runtime::Result;
use crate::word2vec::corpus::Lexicon;
use crate::word2vec::vectors::fasttext::{Contents, Dictionary, Header};

impl Trainer {
    /// The file has room for the output vectors of one objective. Of both it gets those of
    /// negative sampling.
    pub fn save_fasttext(&self, path: &Path, lexicon: &Lexicon, vectors: &[f32]) -> Result<()> {
        let Self { options, weights, .. } = self;
        let field = |setting: u32| setting.min(i32::MAX as u32) as i32;
        let (ngrams, words) = (options.ngrams(), lexicon.count() as i32);
        let header = Header {
            size: field(options.vector_size),
            window: field(options.window),
            epochs: field(options.epochs),
            min_count: field(options.min_count),
            negative: field(options.negative),
            word_ngrams: 1,
            loss: match options.negative {
                0 => Header::HIERARCHICAL_SOFTMAX,
                _ => Header::NEGATIVE_SAMPLING,
            },
            model: if options.skip_gram { Header::SKIP_GRAM } else { Header::CBOW },
            bucket: ngrams.map_or(0, |ngrams| field(ngrams.buckets)),
            min_n: field(options.min_n),
            max_n: field(options.max_n),
            rate_interval: 100,
            sample: options.sample,
            entries: words,
            words,
            labels: 0,
            corpus_words: self.corpus_words as i64,
        };
        let inputs =
            self.subword_rows().map_or([vectors, &[]], |rows| [&rows.words, &rows.buckets]);
        let dictionary = &Dictionary::new(lexicon, &self.counts)?;
        Contents { header, dictionary, inputs, outputs: weights.outputs(options) }.save(path)
    }
}
