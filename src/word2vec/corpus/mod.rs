//! From text to a vocabulary, and to batches of word numbers.

mod batches;
mod counting;
mod lexicon;
mod lookups;
mod source;
mod vocabulary;

pub use batches::for_each_batch;
pub use counting::count_words;
pub use lexicon::Lexicon;
#[cfg(feature = "bindings")]
pub use lookups::Lookups;
pub use source::{Corpus, checked_word, corpus_error};
pub use vocabulary::Vocabulary;
