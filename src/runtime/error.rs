//! Why a call was refused.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of a call that can be refused.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call was refused. The text names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument breaks a rule, or a call came out of order.
    #[error("{0}")]
    InvalidArgument(String),
    /// An element type or a device that the function does not take.
    #[error("{0}")]
    Unsupported(String),
    /// An allocation failed.
    #[error("cannot allocate {bytes} bytes")]
    OutOfMemory {
        /// The size that was asked for.
        bytes: u128,
    },
    /// A file could not be read or written.
    #[error("cannot {action} {}: {source}", path.display())]
    Io {
        /// "read" or "write".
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
    pub(crate) fn invalid(
        argument: impl fmt::Display,
        value: impl fmt::Display,
        rule: impl fmt::Display,
    ) -> Self {
        explained(|| Self::InvalidArgument(format!("`{argument}` is {value}; it must {rule}")))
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

    /// Says where an invalid argument was met. Other errors stay as they are.
    #[cold]
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        match self {
            Self::InvalidArgument(text) => Self::InvalidArgument(format!("{place}: {text}")),
            other => other,
        }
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
/// holds. The rule is a format string that completes "it must".
macro_rules! require {
    ($condition:expr, $argument:expr, $value:expr, $($rule:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::runtime::explained(move || {
                $crate::runtime::Error::invalid($argument, $value, format_args!($($rule)+))
            }));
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
            format!("offsets[{index}]"),
            end,
            "be at least the one before it, {start}"
        );
    }
    Ok([offsets.first(), offsets.last()].map(|offset| offset.copied().unwrap_or_default()))
}

/// The error that `explain` makes, or a shortage if the heap has no room for its text.
#[cold]
#[inline(never)]
pub fn explained(explain: impl FnOnce() -> Error) -> Error {
    super::require_headroom().err().unwrap_or_else(explain)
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
