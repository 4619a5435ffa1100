//! Saving a file without risking the old one.
//!
//! `tempfile` picks a free name and does the rename. The code here adds what it lacks: following
//! links, passing on who may use the file, and a new file that has no name while it is written.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use super::{Error, Result, require_headroom};
use crate::system::files;

/// Saves what `write` produces. A file at `path`, or behind a link there, stays as it was until the
/// new one is complete and on the disk. A device, a pipe or an open descriptor is appended to.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<NewFile>) -> io::Result<()>,
) -> Result<()> {
    require_headroom()?;
    let fill = |file: &File| {
        let mut writer = BufWriter::with_capacity(1 << 16, NewFile { file, waiting: 0 });
        write(&mut writer).and_then(|()| writer.flush())
    };
    replace(path, fill).map_err(|error| Error::writing(path, error))
}

/// A file that goes to the disk while it is written, so that little is left to wait for at the end.
pub struct NewFile<'a> {
    file: &'a File,
    /// The bytes since the disk was last set to work.
    waiting: usize,
}

impl Write for NewFile<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const WRITEBACK_BYTES: usize = 4 << 20;
        let written = self.file.write(&bytes[..bytes.len().min(WRITEBACK_BYTES)])?;
        self.waiting += written;
        if self.waiting >= WRITEBACK_BYTES {
            files::start_writeback(self.file);
            self.waiting = 0;
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn replace(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    // Opening the old file refuses one that is write-protected, which a rename would not. It also
    // refuses a loop of links, so the recursion below ends.
    let old = match File::options().append(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        outcome => Some(outcome?),
    };
    let target = std::path::absolute(path)?;
    let folder = target.parent().unwrap_or(&target).canonicalize()?;
    match old {
        // A link in /proc, such as the target of /dev/stdout, stands for a file that is open
        // already.
        Some(old) if !old.metadata()?.is_file() || folder.starts_with("/proc") => {
            return fill(&old);
        }
        _ if target.is_symlink() => return replace(&folder.join(target.read_link()?), fill),
        _ => {}
    }
    let complete = |new: &File| {
        old.map_or(Ok(()), |old| files::copy_access(&old, new))?;
        fill(new)?;
        new.sync_all()
    };
    // A rename needs a file with a name. Where the system allows it, the new file gets that name
    // only once it is complete, so that a killed process leaves nothing behind.
    let names = tempfile::Builder::new();
    let name = if let Some(new) = files::create_unnamed(&folder) {
        complete(&new)?;
        names.make_in(&folder, |name| files::link(&new, name))?.into_temp_path()
    } else {
        let new = names.make_in(&folder, |name| File::create_new(name)).map_err(|error| {
            let problem = format!("its folder {} takes no new file: {error}", folder.display());
            io::Error::new(error.kind(), problem)
        })?;
        complete(new.as_file())?;
        new.into_temp_path()
    };
    Ok(name.persist(&target)?)
}
