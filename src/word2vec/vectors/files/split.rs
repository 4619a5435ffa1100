//! Where a line's word ends and its numbers begin. Writers escape nothing, so a word may hold
//! spaces, tabs and numbers.

/// The white space between the items of a line.
const GAPS: [char; 2] = [' ', '\t'];

/// A word, and the numbers after it with the gap before them.
pub type Split<'a> = (&'a str, &'a str);

/// Splits a line at its first space, as is right for nearly every line.
pub fn at_space(line: &str) -> Option<Split<'_>> {
    // Before the numbers of the word " " come two spaces.
    let indent = line.len() - line.trim_start_matches(' ').len();
    let end = if indent > 0 { indent - 1 } else { line.find(' ')? };
    Some(line.split_at(end))
}

/// Splits a line before the first number after its first item, so that a word may hold spaces. A
/// line with too many numbers, or two lines joined, then has the wrong count and is refused. An
/// indented line is split at its first gap.
pub fn at_number(line: &str) -> Split<'_> {
    let starts_number =
        |&gap: &usize| line[gap + 1..].split(GAPS).next().is_some_and(looks_like_a_number);
    let gaps = || line.match_indices(GAPS).map(|(gap, _)| gap);
    let end = gaps()
        .find(starts_number)
        .filter(|_| !line.starts_with(GAPS))
        .or_else(|| gaps().next())
        .unwrap_or(line.len());
    line.split_at(line[..end].trim_end_matches(GAPS).len())
}

/// Splits a line before its last `size` items, if any numbers before those are clearly part of the
/// word, as in "route 66". That is so if a tab follows the word. It is also so if the word's
/// numbers are not written as floats, while all of the vector's are.
pub fn at_size(line: &str, size: usize) -> Option<Split<'_>> {
    let word = (0..size).try_fold(line, |rest, _| Some(without_last_item(rest)?.0))?;
    let numbers = &line[word.len()..];
    let later_items = || items(word).skip(1);
    // Two joined lines have a whole vector between the first word and the second.
    let inner_items = later_items().take(later_items().count().saturating_sub(1));
    let may_be_joined = inner_items.filter(|item| looks_like_a_number(item)).count() >= size;
    let is_set_apart = starts_with_a_tab(numbers)
        || !(later_items().any(looks_like_a_float) || items(numbers).any(is_integer));
    (is_set_apart && !may_be_joined && !word.contains('\t') && !line.starts_with(GAPS))
        .then_some((word, numbers))
}

/// The size of a vector in a file without a header, from its first line and some that follow.
///
/// Usually it is the count of numbers at the end of the first line. But the first of those may
/// belong to the word, as in "route 66". Then the first line without that doubt decides.
pub fn vector_size<'a>(first: &str, others: impl Iterator<Item = &'a str>) -> usize {
    let clear_size = |line: &str| {
        let numbers = last_numbers(line);
        let is_clear = starts_with_a_tab(numbers)
            || (items(numbers).next().is_some_and(looks_like_a_float) && !numbers.contains('\t'));
        is_clear.then(|| items(numbers).count())
    };
    let count = items(last_numbers(first)).count();
    let size = clear_size(first).or_else(|| others.filter_map(clear_size).next());
    size.filter(|&size| size < count && at_size(first, size).is_some()).unwrap_or(count)
}

/// All the numbers at the end of a line, with the gap before them.
fn last_numbers(line: &str) -> &str {
    let is_number = |item: &str| item.parse::<f32>().is_ok();
    // A word may hold tabs, but not right before a number.
    let may_be_word = |word: &str| !word.rsplit_once('\t').is_some_and(|(_, end)| is_number(end));
    match at_space(line) {
        Some((word, numbers)) if may_be_word(word) && items(numbers).all(is_number) => numbers,
        _ => {
            let mut word = line;
            while let Some((rest, _)) = without_last_item(word).filter(|it| is_number(it.1)) {
                word = rest;
            }
            &line[word.len()..]
        }
    }
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split_ascii_whitespace()
}

/// The text before the last gap, and the item after it.
fn without_last_item(text: &str) -> Option<(&str, &str)> {
    text.rsplit_once(GAPS).map(|(rest, item)| (rest.trim_end_matches(GAPS), item))
}

fn starts_with_a_tab(numbers: &str) -> bool {
    numbers.trim_start_matches(' ').starts_with('\t')
}

fn is_integer(item: &str) -> bool {
    item.parse::<i64>().is_ok()
}

/// Whether an item was meant as a number. A malformed one counts too, so that it is refused and
/// does not become part of the word. "Infinity" is also an English word, so of the special values
/// only the spellings that programs write count.
fn looks_like_a_number(item: &str) -> bool {
    let bare = item.trim_matches(|letter: char| !letter.is_alphanumeric());
    matches!(bare, "inf" | "nan" | "NaN")
        || bare.starts_with(|letter: char| letter.is_ascii_digit())
}

/// A number with a sign, a fraction or an exponent, unlike "66", "3rd" and "(1984)".
fn looks_like_a_float(item: &str) -> bool {
    let has_fraction =
        item.as_bytes().windows(2).any(|it| matches!(it, [b'.' | b',', b'0'..=b'9']));
    let is_plain = item.bytes().all(|byte| byte.is_ascii_digit());
    looks_like_a_number(item) && (has_fraction || (!is_plain && item.parse::<f32>().is_ok()))
}
