//! Back ends, files, handles and refusals.

use std::ffi::{CStr, CString, c_char};
use std::io::Read;

use flate2::Compression;
use flate2::read::GzEncoder;
use lanekit::ffi::lanekit::*;
use lanekit::internals::{Level, force_level};
use tempfile::TempPath;

/// The unit roundoff of `f32`.
pub const U: f64 = f32::EPSILON as f64 / 2.0;

/// Room for two shapes of 32 extents.
const MAX_MESSAGE_BYTES: usize = 2000;
/// What repeats may add to a file: enough to cross three of the readers' buffers.
const MAX_REPEATED_BYTES: usize = 200_000;

/// Switches to one of the CPU's back ends, and returns a source of further choices. Both follow the
/// length alone, so that most mutations of an input keep them.
pub fn settings_for(input: &[u8]) -> fastrand::Rng {
    let mut rng = fastrand::Rng::with_seed(input.len() as u64);
    force_level(rng.choice(Vec::from_iter(Level::supported())).unwrap());
    rng
}

/// Replaces each `<3*ab>` by `ababab`, so that short inputs reach the limits of words and buffers.
pub fn expanded(input: &[u8]) -> Vec<u8> {
    fn repeat(piece: &[u8]) -> Option<(usize, &[u8], &[u8])> {
        let (count, rest) = split_at_first(piece, b'*')?;
        let (unit, rest) = split_at_first(rest, b'>')?;
        Some((str::from_utf8(count).ok()?.parse().ok()?, unit, rest))
    }
    let mut pieces = input.split(|&byte| byte == b'<');
    let mut bytes = pieces.next().unwrap().to_vec();
    for piece in pieces {
        let (count, unit, rest) = repeat(piece).unwrap_or((1, b"<", piece));
        let most = MAX_REPEATED_BYTES.saturating_sub(bytes.len()) / unit.len().max(1);
        bytes.extend_from_slice(&unit.repeat(count.min(most)));
        bytes.extend_from_slice(rest);
    }
    bytes
}

/// What comes before and after the first `separator`.
pub fn split_at_first(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    bytes.iter().position(|&byte| byte == separator).map(|at| (&bytes[..at], &bytes[at + 1..]))
}

/// Whether two arrays have the same bits, or NaN at the same places.
pub fn same_floats(a: &[f32], b: &[f32]) -> bool {
    let same = |(a, b): (&f32, &f32)| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
    a.len() == b.len() && a.iter().zip(b).all(same)
}

/// The calling thread's latest refusal, which must be short.
pub fn last_error() -> String {
    let message = unsafe { CStr::from_ptr(lk_last_error()) }.to_str().unwrap();
    assert!(message.len() <= MAX_MESSAGE_BYTES, "{message}");
    message.to_owned()
}

/// Asserts that a call returned `LK_OK`, and left no refusal behind.
#[track_caller]
pub fn assert_ok(status: LkStatus) {
    assert_eq!([status, lk_take_status()], [LK_OK; 2], "{}", last_error());
}

/// The message of a call that must have been refused, with the status `want`.
#[track_caller]
pub fn refusal(status: LkStatus, want: LkStatus) -> String {
    assert_ne!(status, LK_OK, "the call was not refused");
    let message = last_error();
    assert_eq!([status, lk_take_status()], [want; 2], "{message}");
    message
}

/// A temporary file, with its path for C.
pub struct File {
    path: TempPath,
    c_path: CString,
}

impl File {
    /// A file that holds `content`.
    pub fn new(content: &[u8]) -> Self {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        std::fs::write(&path, content).unwrap();
        Self { c_path: CString::new(path.to_str().unwrap()).unwrap(), path }
    }

    /// A file in which a reader that inflates gzip finds `content`. The naive readers do not
    /// inflate, so content that looks like gzip is put in one more layer of it.
    pub fn inflating_to(content: &[u8]) -> Self {
        if !content.starts_with(&[0x1F, 0x8B]) {
            return Self::new(content);
        }
        let mut packed = vec![];
        GzEncoder::new(content, Compression::fast()).read_to_end(&mut packed).unwrap();
        Self::new(&packed)
    }

    /// The path.
    pub fn ptr(&self) -> *const c_char {
        self.c_path.as_ptr()
    }

    /// What the file holds now.
    pub fn content(&self) -> Vec<u8> {
        std::fs::read(&self.path).unwrap()
    }

    /// Asserts that a call refused this file with `want`, and named it and the fault's `place`.
    #[track_caller]
    pub fn assert_refused(&self, status: LkStatus, want: LkStatus, place: Place) {
        let (message, path) = (refusal(status, want), self.path.display());
        let words = match place {
            Place::Anywhere => path.to_string(),
            Place::Line(line) => format!("{path}, line {line}:"),
            Place::Word(word) => format!("{path}, word {word}:"),
        };
        assert!(message.contains(&words), "{message:?} lacks {words:?}");
    }
}

/// Where a file's first fault is, counted from 1.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// No one place is to blame.
    Anywhere,
    /// A line of text.
    Line(usize),
    /// A word of a binary file.
    Word(usize),
}

/// The owner of something that the library made.
pub struct Handle<T> {
    /// What the library stored.
    pub ptr: *mut T,
    free: unsafe extern "C" fn(*mut T),
}

impl<T> Handle<T> {
    /// What `create` stores, or its status if it refuses, and then it must store nothing.
    pub fn new(
        free: unsafe extern "C" fn(*mut T),
        create: impl FnOnce(*mut *mut T) -> LkStatus,
    ) -> Result<Self, LkStatus> {
        let untouched = std::ptr::dangling_mut();
        let mut ptr = untouched;
        let status = create(&mut ptr);
        assert_eq!(ptr == untouched, status != LK_OK);
        if status == LK_OK { Ok(Self { ptr, free }) } else { Err(status) }
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        unsafe { (self.free)(self.ptr) }
    }
}

/// What a call made that must have been accepted.
#[track_caller]
pub fn accepted<T>(made: Result<T, LkStatus>) -> T {
    assert_ok(status_of(&made));
    made.unwrap()
}

/// The status of the call that made something, or did not.
pub fn status_of<T>(made: &Result<T, LkStatus>) -> LkStatus {
    made.as_ref().err().copied().unwrap_or(LK_OK)
}
