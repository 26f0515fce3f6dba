//! Files and folders that only their owner can open.

use std::fs::{DirBuilder, OpenOptions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

pub fn make_folder(path: &Path) -> io::Result<()> {
    let mut folders = DirBuilder::new();
    #[cfg(unix)]
    folders.mode(0o700);
    folders.recursive(true).create(path)
}

/// Makes the folder that `file` is to be in, and returns options that create it private.
pub fn options_in_folder(file: &Path) -> io::Result<OpenOptions> {
    file.parent().map_or(Ok(()), make_folder)?;
    let options = OpenOptions::new();
    #[cfg(unix)]
    let options = { options }.mode(0o600).clone();
    Ok(options)
}
