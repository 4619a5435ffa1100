//! FastText's `.bin` files. All numbers are little-endian, and there is no padding.
//!
//! ```text
//! signature     magic number, version                               not in the older form
//! header        the settings, and the numbers of words and labels
//! prune count   -1 unless the model is quantised                    not in the older form
//! dictionary    for each word and label: its bytes, 0, count, type
//! input         flag, rows, columns, floats: words, then buckets    the older form has no flag
//! output        flag, rows, columns, floats: a row per word         likewise
//! ```

mod dictionary;
mod header;
mod load;
mod save;
mod source;

pub use dictionary::Dictionary;
pub use header::{Header, MAGIC};
pub use load::{LoadedFastText, load};
pub use save::Contents;

const _: () = assert!(cfg!(target_endian = "little"), "the file's numbers are copied as they are");
