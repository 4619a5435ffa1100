//! What every kernel needs from the process: errors, memory, threads, files and tracing.

mod buffer;
pub mod crew;
mod error;
mod forced;
pub mod pool;
mod replace;
pub mod scratch;
mod settings;
pub mod text;
mod trace;

pub use buffer::{AlignedBuffer, TryPush, try_zeroed};
pub(crate) use error::require;
pub use error::{Error, Result, cold, require_rising};
#[cfg(feature = "internals")]
pub use forced::force_sharing;
pub use replace::replace_file;
#[cfg(feature = "internals")]
pub use settings::force_num_threads;
pub use settings::{num_threads, set_num_threads};
pub use trace::{is_tracing, trace};
