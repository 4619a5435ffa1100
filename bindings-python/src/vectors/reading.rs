//! The entries in a block of a vector file, by gensim's rules.
//!
//! Those differ from the library's own reader's: a word ends at its first space whatever follows,
//! its bytes are left for Python to decode, and a number is first rounded to a double.

use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::shutdown::ShutdownGuard;

/// The words, the bytes of their numbers, and where in the block the next entry starts.
type Entries<'py> = (Vec<Bound<'py, PyBytes>>, Bound<'py, PyBytes>, usize);

/// Parses up to `most` lines from `start` on, into doubles. The block ends with a whole line.
///
/// It stops before a line that is anything but a word and `size` plain numbers, each after one
/// space. Python then decides whether that line is valid.
#[pyfunction]
pub fn parse_text_vectors<'py>(
    py: Python<'py>,
    block: &[u8],
    start: usize,
    size: usize,
    most: usize,
) -> Entries<'py> {
    let _guard = ShutdownGuard::new();
    let (mut words, mut numbers, mut rest) = (vec![], vec![], &block[start..]);
    while words.len() < most
        && let Some((word, after)) = parse_line(rest, size, &mut numbers)
    {
        words.push(PyBytes::new(py, word));
        rest = after;
    }
    let numbers = PyBytes::new(py, bytemuck::cast_slice(&numbers[..words.len() * size]));
    (words, numbers, block.len() - rest.len())
}

/// Appends the numbers of the first line. Returns its word, and the text after the line.
fn parse_line<'a>(
    text: &'a [u8],
    size: usize,
    numbers: &mut Vec<f64>,
) -> Option<(&'a [u8], &'a [u8])> {
    let (word, mut rest) = text.split_at(text.iter().position(|byte| b" \n".contains(byte))?);
    for _ in 0..size {
        let digits = rest.strip_prefix(b" ")?;
        let (number, len) = fast_float2::parse_partial::<f64, _>(digits).ok()?;
        numbers.push(Some(number).filter(|number| number.is_finite())?);
        rest = &digits[len..];
    }
    let padding = rest.iter().take_while(|byte| b" \t\r".contains(byte)).count();
    match &rest[padding..] {
        // Without numbers, white space at the end of the word is padding too.
        _ if size == 0 => None,
        [] => Some((word, &[])),
        [b'\n', after @ ..] => Some((word, after)),
        _ => None,
    }
}

/// Splits off up to `most` entries of `size` floats, and stops before an incomplete one.
#[pyfunction]
pub fn parse_binary_vectors<'py>(
    py: Python<'py>,
    block: &[u8],
    size: usize,
    most: usize,
) -> Entries<'py> {
    let _guard = ShutdownGuard::new();
    let (mut words, mut floats, mut rest) = (vec![], Vec::with_capacity(block.len()), block);
    let bytes = size.saturating_mul(size_of::<f32>());
    while words.len() < most
        && let Some(space) = rest.iter().position(|&byte| byte == b' ')
        && let Some((vector, after)) = rest[space + 1..].split_at_checked(bytes)
    {
        words.push(PyBytes::new(py, &rest[..space]));
        floats.extend_from_slice(vector);
        rest = after;
    }
    (words, PyBytes::new(py, &floats), block.len() - rest.len())
}
