//! What every kernel needs from the process: errors, memory, threads, text files and tracing.

mod buffer;
mod error;
pub mod pool;
pub mod scratch;
mod settings;
pub mod text;
mod trace;

pub use buffer::{AlignedBuffer, TryPush, try_zeroed};
pub(crate) use error::require;
pub use error::{Error, Result, cold, require_rising};
#[cfg(feature = "internals")]
pub use settings::force_num_threads;
pub use settings::{num_threads, set_num_threads};
pub use trace::{is_tracing, trace};
