//! The vector files that word2vec has always written.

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

pub use format::{MAX_SIZE, Word2VecFormat};
pub use load::load;
pub use save::save;
