//! Why a call was refused.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::refusal::{Notation, Refusal};

/// The result of a call that can be refused.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call was refused. The text names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument breaks a rule, or a call came out of order.
    #[error("{0}")]
    InvalidArgument(Refusal),
    /// An element type or a device that the function does not take.
    #[error("{0}")]
    Unsupported(Refusal),
    /// An allocation failed.
    #[error("cannot allocate {bytes} bytes")]
    OutOfMemory {
        /// The size that was asked for.
        bytes: u128,
    },
    /// A file could not be read or written.
    #[error("cannot {action} {}: {source}", path.display())]
    Io {
        /// Such as "read" or "write".
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The operating system's reason.
        source: io::Error,
    },
    /// A file's content is not what its format allows.
    #[error("{0}")]
    Malformed(String),
    /// A function of the caller's asked to stop.
    #[error("cancelled by the caller")]
    Cancelled,
}

impl Error {
    /// "`argument` is `value`; it must `rule`".
    #[cold]
    #[doc(hidden)]
    pub fn invalid(
        argument: impl fmt::Display,
        value: impl fmt::Display,
        rule: impl fmt::Display,
    ) -> Self {
        Self::InvalidArgument(Refusal::of_text(&argument, &value, &rule))
    }

    /// [`Self::invalid`] for a shape or strides, which each language writes in its own way.
    #[cold]
    pub(crate) fn invalid_extents(
        argument: &dyn fmt::Display,
        extents: &[i64],
        rule: &dyn fmt::Display,
    ) -> Self {
        Self::InvalidArgument(Refusal::of_extents(argument, extents, rule))
    }

    /// [`Self::invalid`] for a type or a device.
    #[cold]
    pub(crate) fn unsupported(
        argument: impl fmt::Display,
        value: impl fmt::Display,
        rule: impl fmt::Display,
    ) -> Self {
        Self::Unsupported(Refusal::of_text(&argument, &value, &rule))
    }

    /// The same error for a caller who knows each first name of a pair as the second.
    #[cold]
    pub fn renamed(mut self, names: &[(&str, &str)]) -> Self {
        if let Self::InvalidArgument(refusal) | Self::Unsupported(refusal) = &mut self {
            refusal.rename(names);
        }
        self
    }

    /// The message in the notation of another language.
    #[doc(hidden)]
    pub fn worded(&self, notation: &Notation) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::InvalidArgument(refusal) | Self::Unsupported(refusal) => {
                refusal.write(notation, f)
            }
            other => write!(f, "{other}"),
        })
    }

    /// The failure to allocate `len` values of `T`.
    #[cold]
    pub(crate) fn out_of_memory<T>(len: usize) -> Self {
        Self::OutOfMemory { bytes: len as u128 * size_of::<T>() as u128 }
    }

    pub(crate) fn reading(path: &Path, source: io::Error) -> Self {
        Self::Io { action: "read", path: path.to_owned(), source }
    }

    pub(crate) fn writing(path: &Path, source: io::Error) -> Self {
        Self::Io { action: "write", path: path.to_owned(), source }
    }

    /// Says where a refused argument was met. Other errors stay as they are.
    #[cold]
    pub(crate) fn within(mut self, place: impl fmt::Display) -> Self {
        if let Self::InvalidArgument(refusal) | Self::Unsupported(refusal) = &mut self {
            refusal.locate(&place);
        }
        self
    }

    /// A fault of the file as a whole.
    pub(crate) fn malformed(path: &Path, problem: impl fmt::Display) -> Self {
        Self::Malformed(format!("{}: {problem}", path.display()))
    }

    /// A fault in one line, counted from 1.
    pub(crate) fn malformed_line(path: &Path, line: u64, problem: impl fmt::Display) -> Self {
        Self::Malformed(format!("{}, line {line}: {problem}", path.display()))
    }
}

/// `require!(condition, argument, value, rule...)` returns [`Error::invalid`] unless the condition
/// holds. The rule is a format string that completes "it must". A name or a value that needs
/// formatting takes `format_args!`, as `format!` aborts if the heap is full.
macro_rules! require {
    ($condition:expr, $argument:expr, $value:expr, $($rule:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            // The variant is chosen in line. Otherwise the compiler cannot tell the result from an
            // `Ok`, and keeps a way back into the code that follows.
            return Err($crate::runtime::Error::InvalidArgument($crate::runtime::cold(move || {
                $crate::runtime::Refusal::of_text(&$argument, &$value, &format_args!($($rule)+))
            })));
        }
    };
}

pub(crate) use require;

/// Refuses offsets of compressed rows that fall, and returns the first and the last, or two zeros.
pub fn require_rising<T>(offsets: &[T]) -> Result<[T; 2]>
where
    T: Copy + Default + Ord + fmt::Display,
{
    for (index, &[start, end]) in (1usize..).zip(offsets.array_windows()) {
        require!(
            start <= end,
            format_args!("offsets[{index}]"),
            end,
            "be at least the one before it, {start}"
        );
    }
    Ok([offsets.first(), offsets.last()].map(|offset| offset.copied().unwrap_or_default()))
}

/// As much of a user's text as a message shows.
pub fn excerpt(text: &str) -> &str {
    text.char_indices().nth(60).map_or(text, |(end, _)| &text[..end])
}

/// Keeps `work` out of line. Formatting takes the address of each value, which would otherwise
/// force those values out of registers on the path that succeeds.
#[cold]
#[inline(never)]
pub fn cold<R>(work: impl FnOnce() -> R) -> R {
    work()
}
