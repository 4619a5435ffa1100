//! Vector files in word2vec's text and binary formats.
//!
//! ```text
//! load, save -> reader -+-> text   -> split, lines       all read through `input`
//!                       +-> binary -> word_end -> readings
//! ```

mod binary;
mod entry;
mod format;
mod input;
mod lines;
mod load;
mod reader;
mod readings;
mod save;
mod split;
mod text;
mod word_end;

pub use format::{MAX_SIZE, Word2VecFormat};
pub use load::load;
pub use save::save;
