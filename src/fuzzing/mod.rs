//! What the targets in `fuzz/` call. Each panics where a promise is broken. No input is ever executed.
//!
//! Where a target has several readers, the first byte of its input picks one.

mod commands;
mod filters;
mod secrets;
mod stores;

use std::sync::LazyLock;

pub use commands::{code, manifests, powershell, shell};
pub use filters::filters;
pub use secrets::secrets;
pub use stores::stores;

const PLANTED: &str = concat!("Zq7Lm2Vt9K", "d4Rw8Xp3Hn");

/// For the readers that take nothing but a file. It is this process's own.
static SCRATCH: LazyLock<String> =
    LazyLock::new(|| format!("{}/hookwall-fuzz-{}", std::env::temp_dir().display(), std::process::id()));

/// The choice that the first byte picks, `a` being the first, and the rest of the input.
fn pick<'t, T: Copy>(choices: &[T], input: &'t str) -> Option<(T, &'t str)> {
    let number = input.bytes().next()?.checked_sub(b'a')?;
    Some((*choices.get(usize::from(number))?, input.get(1..)?))
}

/// Writes a file under [`SCRATCH`], and returns its path.
fn save(name: &str, content: &[u8]) -> String {
    let path = crate::paths::join(&SCRATCH, name);
    let saved = std::fs::write(&path, content).or_else(|_| {
        std::fs::create_dir_all(crate::paths::parent(&path).unwrap_or_default())?;
        std::fs::write(&path, content)
    });
    assert!(saved.is_ok(), "{path} cannot be written");
    path
}
