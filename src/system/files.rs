//! Unnamed temporary files, and copying a file's permissions.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// The folder for a temporary file that may be larger than memory, and such a file. It vanishes
/// when it is closed, and with the process.
pub fn large_temporary() -> (PathBuf, io::Result<File>) {
    // `/tmp` is often held in memory, and `/var/tmp` is not.
    if cfg!(target_os = "linux")
        && std::env::var_os("TMPDIR").is_none_or(|folder| folder.is_empty())
        && let Ok(file) = tempfile::tempfile_in("/var/tmp")
    {
        return ("/var/tmp".into(), Ok(file));
    }
    (std::env::temp_dir(), tempfile::tempfile())
}

/// A new file in `folder` that vanishes with the process unless [`link`] names it. `None` where the
/// system or the file system has no such files, or the folder allows none.
#[cfg(target_os = "linux")]
pub fn create_unnamed(folder: &Path) -> Option<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let file = File::options().write(true).custom_flags(libc::O_TMPFILE).open(folder).ok()?;
    Path::new(&path_of(&file)).exists().then_some(file)
}

/// Gives a name to a file from [`create_unnamed`].
#[cfg(target_os = "linux")]
pub fn link(file: &File, name: &Path) -> io::Result<()> {
    use std::ffi::CString;

    use libc::{AT_FDCWD, AT_SYMLINK_FOLLOW};
    let (from, to) =
        (CString::new(path_of(file))?, CString::new(name.as_os_str().as_encoded_bytes())?);
    // SAFETY: both are C strings.
    match unsafe { libc::linkat(AT_FDCWD, from.as_ptr(), AT_FDCWD, to.as_ptr(), AT_SYMLINK_FOLLOW) }
    {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(target_os = "linux")]
fn path_of(file: &File) -> String {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file))
}

#[cfg(not(target_os = "linux"))]
pub fn create_unnamed(_: &Path) -> Option<File> {
    None
}

#[cfg(not(target_os = "linux"))]
pub fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Has the system begin to put a file's content on the disk, without waiting for that.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn start_writeback(file: &File) {
    #[cfg(target_os = "linux")]
    // SAFETY: it takes no memory, and only fails for what is not a file.
    unsafe {
        libc::sync_file_range(
            std::os::fd::AsRawFd::as_raw_fd(file),
            0,
            0,
            libc::SYNC_FILE_RANGE_WRITE,
        )
    };
}

/// Gives `new` the permissions of `old`, and its owner, group and ACL as far as the process may.
#[cfg(unix)]
pub fn copy_access(old: &File, new: &File) -> io::Result<()> {
    use std::fs::Permissions;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    let metadata = old.metadata()?;
    let mut mode = metadata.mode();
    if fchown(new, None, Some(metadata.gid())).is_err() {
        // The file keeps another group, which must get no more access than everyone else has.
        mode &= !0o070 | (mode & 0o007) << 3;
    }
    #[cfg(target_os = "linux")]
    copy_acl(old, new);
    new.set_permissions(Permissions::from_mode(mode))?;
    // This comes last, because a process that has given a file away may no longer be allowed to
    // change it.
    let _ = fchown(new, Some(metadata.uid()), None);
    Ok(())
}

#[cfg(not(unix))]
pub fn copy_access(old: &File, new: &File) -> io::Result<()> {
    new.set_permissions(old.metadata()?.permissions())
}

#[cfg(target_os = "linux")]
fn copy_acl(old: &File, new: &File) {
    use std::os::fd::AsRawFd;
    /// The longest extended attribute.
    const MOST_BYTES: usize = 1 << 16;
    let (name, mut acl) = (c"system.posix_acl_access".as_ptr(), vec![0u8; MOST_BYTES]);
    let (old, new, value) = (old.as_raw_fd(), new.as_raw_fd(), acl.as_mut_ptr().cast());
    // SAFETY: the name is a C string, and `value` has room for what is read and then written.
    unsafe {
        match usize::try_from(libc::fgetxattr(old, name, value, MOST_BYTES)) {
            Ok(len) => libc::fsetxattr(new, name, value, len, 0),
            // The old file has no ACL, so remove any that the new one inherited from its folder.
            Err(_) => libc::fremovexattr(new, name),
        }
    };
}
