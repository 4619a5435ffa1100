//! What every kernel needs from the process: errors, memory, threads, files and tracing.

mod buffer;
pub mod epochs;
mod error;
#[allow(unsafe_code)]
mod fallible;
pub mod gzip;
#[allow(unsafe_code)]
mod leaked;
mod memory;
pub mod pool;
mod reader;
mod refusal;
mod replace;
pub mod scratch;
mod settings;
mod sort;
#[allow(unsafe_code)]
mod team;
pub mod text;
mod threads;
mod trace;

pub use buffer::AlignedBuffer;
pub(crate) use error::require;
pub use error::{Error, Result, cold, excerpt, require_rising};
pub use fallible::{try_box, try_format};
pub use leaked::Leaked;
#[cfg(feature = "internals")]
pub use memory::HEADROOM;
pub use memory::{
    TryGrow, grown, make_huge_room, require_headroom, require_room, try_copy, try_zeroed,
};
#[cfg(feature = "internals")]
pub use pool::force_sharing;
pub use reader::{Reader, Source};
pub use refusal::{Notation, Refusal, Term};
pub use replace::replace_file;
#[cfg(feature = "internals")]
pub use settings::force_num_threads;
pub use settings::{num_threads, set_num_threads};
pub use sort::{sort_by_key, sort_few_by_key};
pub use team::Team;
pub use trace::trace;
