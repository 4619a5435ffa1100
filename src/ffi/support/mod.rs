//! What the entry points share.

pub mod arguments;
mod boundary;
pub mod descriptor;
pub mod options;
pub mod progress;

#[cfg(feature = "internals")]
pub use boundary::listen_to_calls;
pub use boundary::{catching, last_error, or_neutral, take_status, with_status};
