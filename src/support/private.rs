//! Files and folders that only their owner can open.

use std::fs::{DirBuilder, OpenOptions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

pub fn make_folder(path: &Path) -> io::Result<()> {
    let mut folders = DirBuilder::new();
    #[cfg(unix)]
    folders.mode(0o700);
    folders.recursive(true).create(path)
}

/// Makes the folder that `file` is to be in, and returns options that create it private.
pub fn options_in_folder(file: &Path) -> io::Result<OpenOptions> {
    file.parent().map_or(Ok(()), make_folder).map(|()| options())
}

/// Options that create a file private.
pub fn options() -> OpenOptions {
    let options = OpenOptions::new();
    #[cfg(unix)]
    let options = { options }.mode(0o600).clone();
    options
}

/// Makes a file that was copied from elsewhere private, and one that its owner can delete.
pub fn restrict(file: &Path) -> io::Result<()> {
    let mut permissions = std::fs::metadata(file)?.permissions();
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, 0o600);
    #[cfg(not(unix))]
    #[allow(clippy::permissions_set_readonly_false, reason = "it opens the file to others only on Unix")]
    permissions.set_readonly(false);
    std::fs::set_permissions(file, permissions)
}

/// Fails for a folder that someone else could have laid in a shared place: a link, another's, or one open to others.
pub fn check_folder(path: &Path) -> io::Result<()> {
    let found = std::fs::symlink_metadata(path)?;
    #[cfg(unix)]
    let is_private = found.uid() == user_id() && found.mode() & 0o077 == 0;
    #[cfg(not(unix))]
    let is_private = true;
    if found.is_dir() && is_private {
        Ok(())
    } else {
        Err(io::Error::other(format!("{} is not a private folder", path.display())))
    }
}

/// Zero where each user has a temp folder of their own, and so needs no telling apart.
pub fn user_id() -> u32 {
    #[cfg(unix)]
    return rustix::process::geteuid().as_raw();
    #[cfg(not(unix))]
    0
}
