//! From text to a vocabulary, and to batches of word numbers.

mod batches;
mod counting;
mod frequencies;
mod lexicon;
mod lookups;
mod source;
mod vocabulary;
mod word_list;

pub use batches::{BATCH_WORDS, Batcher, Numbered};
pub use counting::count_words;
#[cfg(feature = "bindings")]
pub use frequencies::{cumulative_weights, keep_chances, keep_thresholds};
pub use lexicon::Lexicon;
#[cfg(feature = "bindings")]
pub use lookups::Lookups;
pub use source::{Corpus, Fingerprint, Passes, TokenStream, checked_word};
pub use vocabulary::Vocabulary;
