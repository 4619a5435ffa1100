//! Files that may be compressed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;

use super::{Error, Result, replace_file, require_headroom, require_room};

/// What every gzip file starts with, and no UTF-8 text does.
const MAGIC: [u8; 2] = [0x1F, 0x8B];
/// More memory than the encoder or the decoder allocates. Both abort if an allocation fails.
const ROOM: usize = 1 << 20;

/// The content of a file or a pipe, inflated if it is gzip.
pub enum Content {
    /// A file that is not gzip.
    Plain(BufReader<File>),
    /// The decoder of the current member, or `None` after the last. Joined gzip files have several
    /// members. `MultiGzDecoder` reads those too, but it refuses zeros after a member.
    Gzip(Option<Box<GzDecoder<BufReader<File>>>>),
}

impl Content {
    /// Opens the file, whose first bytes tell whether it is gzip.
    pub fn open(path: &Path) -> Result<Self> {
        require_headroom()?;
        let unreadable = |error| Error::reading(path, error);
        let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
        if !file.fill_buf().map_err(unreadable)?.starts_with(&MAGIC) {
            return Ok(Self::Plain(file));
        }
        require_room(ROOM).map(|()| Self::Gzip(Some(GzDecoder::new(file).into())))
    }

    /// The number of bytes, if it is known before they are read.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> Option<u64> {
        let Self::Plain(file) = self else { return None };
        file.get_ref().metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    }

    /// The error for a read that has failed. If it has no code from the system, it came from the
    /// decoder.
    #[cold]
    pub fn failure(path: &Path, error: io::Error) -> Error {
        match error.raw_os_error() {
            Some(_) => Error::reading(path, error),
            None => {
                Error::malformed(path, format_args!("the gzip data is cut or damaged: {error}"))
            }
        }
    }
}

impl Read for Content {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        loop {
            let member = match self {
                Self::Plain(file) => return file.read(bytes),
                Self::Gzip(None) => return Ok(0),
                Self::Gzip(Some(member)) => member,
            };
            let read = member.read(bytes)?;
            if read > 0 || bytes.is_empty() {
                return Ok(read);
            }
            let goes_on = skip_padding(member.get_mut())?;
            if let Self::Gzip(member) = self {
                let ended = member.take().filter(|_| goes_on);
                *member = ended.map(|ended| GzDecoder::new(ended.into_inner()).into());
            }
        }
    }
}

/// Skips the zeros with which tapes and disks fill their last block, and returns whether more
/// follows.
fn skip_padding(file: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let ahead = file.fill_buf()?;
        match ahead.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!ahead.is_empty()),
            zeros => file.consume(zeros),
        }
    }
}

/// [`replace_file`], through gzip if the name ends in `.gz`.
pub fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    if path.extension().is_none_or(|extension| extension != "gz") {
        return replace_file(path, |file| write(file));
    }
    require_room(ROOM)?;
    replace_file(path, |file| {
        // The encoder is slow on the few bytes of one number.
        let mut gzip = io::BufWriter::new(GzEncoder::new(file, Compression::default()));
        write(&mut gzip)?;
        gzip.into_inner()?.finish().map(drop)
    })
}
