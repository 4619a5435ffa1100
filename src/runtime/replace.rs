//! Saving a file without risking the old one.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use super::{Error, Result};

/// Saves what `write` produces. A file at `path`, or behind a link there, stays as it was until the
/// new one is complete and on the disk. A device or a pipe is written directly.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        write(&mut writer).and_then(|()| writer.flush())
    };
    replace(path, fill).map_err(|error| Error::writing(path, error))
}

fn replace(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    // Opening also refuses a write-protected file, which a rename would not.
    let (target, permissions) = match File::options().write(true).open(path) {
        Ok(old) if !old.metadata()?.is_file() => return fill(&old),
        Ok(old) => (path.canonicalize()?, Some(old.metadata()?.permissions())),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        Err(_) if path.is_symlink() => {
            return replace(&path.with_file_name(path.read_link()?), fill);
        }
        Err(_) => (std::path::absolute(path)?, None),
    };
    let folder = target.parent().unwrap_or(&target);
    let new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    permissions.map_or(Ok(()), |permissions| new.as_file().set_permissions(permissions))?;
    fill(new.as_file())?;
    new.as_file().sync_all()?;
    Ok(new.persist(&target).map(drop)?)
}
