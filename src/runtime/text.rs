//! Text files as a stream of words and line ends, in constant memory.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Error, Result};

/// The most bytes in a word.
pub const MAX_WORD_BYTES: usize = 65_535;

/// A piece of a text file.
pub enum Token<'a> {
    /// Text between white space. It is not empty and holds no NUL.
    Word(&'a str),
    /// Follows each line that has a word, the last one too.
    EndOfLine,
}

/// Calls `visit` with each token of a UTF-8 file and its line number, counted from 1.
/// Lines end in LF, CRLF or CR, and byte-order marks are dropped, those of joined files too.
pub fn read_tokens(path: &Path, mut visit: impl FnMut(Token, u64) -> Result<()>) -> Result<()> {
    let mut file = File::open(path).map_err(|error| Error::io(path, error))?.chain(&b"\n"[..]);
    let mut buffer = Vec::with_capacity(MAX_WORD_BYTES + 1);
    let (mut line, mut line_has_words, mut previous) = (1, false, 0);
    loop {
        // The buffer starts with the unfinished word of the last round.
        let scanned = buffer.len();
        let mut next = file.by_ref().take((MAX_WORD_BYTES + 1 - scanned) as u64);
        if next.read_to_end(&mut buffer).map_err(|error| Error::io(path, error))? == 0 {
            return Ok(());
        }
        let mut start = 0;
        for (end, &byte) in buffer.iter().enumerate().skip(scanned) {
            if matches!(byte, b' ' | b'\t'..=b'\r') {
                let text = decode(&buffer[start..end])
                    .map_err(|problem| Error::malformed_line(path, line, problem))?;
                // Only now can the wider spaces be seen, such as the no-break one.
                for word in text.split_whitespace() {
                    visit(Token::Word(word), line)?;
                    line_has_words = true;
                }
                if byte == b'\r' || (byte == b'\n' && previous != b'\r') {
                    if std::mem::take(&mut line_has_words) {
                        visit(Token::EndOfLine, line)?;
                    }
                    line += 1;
                }
                start = end + 1;
            }
            previous = byte;
        }
        buffer.drain(..start);
        if buffer.len() > MAX_WORD_BYTES {
            let problem = format!("more than {MAX_WORD_BYTES} bytes without a space or line end");
            return Err(Error::malformed_line(path, line, problem));
        }
    }
}

fn decode(bytes: &[u8]) -> std::result::Result<&str, &'static str> {
    match str::from_utf8(bytes) {
        Ok(text) if !bytes.contains(&0) => Ok(text.trim_start_matches('\u{feff}')),
        Ok(_) => Err("the text is not UTF-8: it holds a NUL byte, as UTF-16 and binary files do"),
        Err(_) => Err("the text is not UTF-8; save the file in that encoding"),
    }
}
