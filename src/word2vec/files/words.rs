//! Where a word ends and its vector begins. Writers escape nothing, so a word may hold a space.

use std::ops::Range;

/// The white space between the items of a line.
const GAPS: [char; 2] = [' ', '\t'];

/// Splits a line at its first space, as is right for nearly every line.
pub fn split_at_space(line: &str) -> Option<(&str, &str)> {
    // Before the numbers of the word " " come two spaces.
    let indent = line.len() - line.trim_start_matches(' ').len();
    if indent > 0 { Some((&line[..indent - 1], &line[indent..])) } else { line.split_once(' ') }
}

/// Splits a line before the first number after its first item. So a word may hold spaces, but a
/// line with too many numbers, or two lines joined, is not mistaken for one that does. Nor is an
/// indented line.
pub fn split_at_number(line: &str) -> (&str, &str) {
    let starts_number =
        |&gap: &usize| line[gap + 1..].split(GAPS).next().is_some_and(looks_like_a_number);
    let gaps = || line.match_indices(GAPS).map(|(gap, _)| gap);
    let end = gaps()
        .find(starts_number)
        .filter(|_| !line.starts_with(GAPS))
        .or_else(|| gaps().next())
        .unwrap_or(line.len());
    (line[..end].trim_end_matches(GAPS), &line[end..])
}

/// Whether a word could also be read as a shorter one, a tab and a number. Only the size of a
/// vector tells, and without a header the first line has to give that.
pub fn ends_like_a_number(word: &str) -> bool {
    word.rsplit_once('\t').is_some_and(|(_, rest)| rest.parse::<f32>().is_ok())
}

/// A number that is misspelt counts too, so that it is refused and does not join the word.
/// "Infinity" is also a word, so only the spellings that programs write count.
fn looks_like_a_number(item: &str) -> bool {
    let bare = item.trim_matches(|letter: char| !letter.is_alphanumeric());
    matches!(bare, "inf" | "nan" | "NaN")
        || bare.starts_with(|letter: char| letter.is_ascii_digit())
}

/// The bytes of a last letter that the first word of `bytes` holds only a part of.
///
/// word2vec.c cuts a long word at any byte. A short word of ASCII and one other byte is more likely
/// to be Latin-1, and is left to be refused.
pub fn cut_letter(bytes: &[u8]) -> Option<Range<usize>> {
    const LONG_WORD: usize = 48;
    let end = bytes.iter().position(|&byte| GAPS.contains(&byte.into()))?;
    let fault = str::from_utf8(&bytes[..end]).err().filter(|fault| fault.error_len().is_none())?;
    let may_be_latin_1 = end < LONG_WORD && bytes[..end - 1].is_ascii();
    (!may_be_latin_1).then_some(fault.valid_up_to()..end)
}

/// A word of a binary file that goes on after its first space.
pub struct LongerWord {
    /// The bytes that belong to it, with the space after them.
    pub len: usize,
    /// Whether chance can be ruled out.
    pub certain: bool,
}

/// Looks for the rest of a word in `bytes`, which were read as its vector and are not tame.
///
/// Text, and floats that are read a few bytes early, have wild exponents. So the word goes on if
/// the floats after some text and a space are tame.
pub fn longer_word(bytes: &[u8], ahead: &[u8]) -> Option<LongerWord> {
    /// One random float in four is tame.
    const CONVINCING: usize = 12;
    let text = bytes.utf8_chunks().next()?.valid().split(char::is_control).next()?;
    let mut ends = text.match_indices(' ').map(|(space, _)| space + 1);
    // A shift by whole floats leaves them as tame as they were. Then only the bytes `ahead` can
    // tell, if they cannot be the next word.
    let next = ahead.split(|&byte| byte == b' ').next().unwrap_or_default();
    let is_no_word = || {
        next.contains(&0) || str::from_utf8(next).is_err_and(|fault| fault.error_len().is_some())
    };
    let len = ends.find(|&len| (len % 4 != 0 || is_no_word()) && are_tame(&bytes[len..]))?;
    let witnesses = bytes[len..].as_chunks().0.iter().filter(|&&float| float != [0; 4]).count();
    Some(LongerWord { len, certain: witnesses >= CONVINCING })
}

/// Whether all the floats have magnitudes that training gives.
pub fn are_tame(bytes: &[u8]) -> bool {
    let magnitudes = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).abs());
    // Without an early exit, the loop is vectorised.
    magnitudes.fold(true, |all, x| all & ((x == 0.0) | (1e-12..1e6).contains(&x)))
}
