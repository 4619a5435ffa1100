//! gensim's `LineSentence`, `PathLineSentences`, `Text8Corpus` and `TaggedLineDocument`, without
//! the GIL.
//!
//! A file is read in [`blocks`], which are split into [`sentences`]. The scan of the vocabulary
//! counts those where they lie, and training takes them out as [`jobs`].

mod blocks;
mod jobs;
mod sentences;
mod text;

pub use blocks::{DamagedGzip, Failure};
pub use jobs::{TextJob, TextReader};
pub use sentences::{Sentences, Source};
pub use text::Text;
