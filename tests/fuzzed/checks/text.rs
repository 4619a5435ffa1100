//! A naive reader of lines and words.

use super::support::Place;

pub const MAX_WORD_BYTES: usize = 65_535;

/// The text, if it is UTF-8 without a NUL.
pub fn decoded(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}

pub fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// What `parse` makes of the words of each line that has any, or the first line with a fault.
pub fn parse_lines<'a, T>(
    bytes: &'a [u8],
    mut parse: impl FnMut(Vec<&'a str>) -> Option<T>,
) -> Result<Vec<T>, Place> {
    let lines = bytes.split(|&byte| byte == b'\n');
    let lines =
        lines.flat_map(|line| line.strip_suffix(b"\r").unwrap_or(line).split(|&b| b == b'\r'));
    let mut parsed = vec![];
    for (line, place) in lines.zip((1..).map(Place::Line)) {
        let words = decoded(line).ok_or(place)?.split_whitespace().map(without_mark);
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        if words.iter().any(|word| word.len() > MAX_WORD_BYTES) {
            return Err(place);
        } else if !words.is_empty() {
            parsed.push(parse(words).ok_or(place)?);
        }
    }
    if parsed.is_empty() { Err(Place::Anywhere) } else { Ok(parsed) }
}
