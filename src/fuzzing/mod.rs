//! The targets of `scripts/fuzz.sh`. Each panics where a promise is broken. No input is ever executed.
//!
//! Where a target has several readers, the first byte of its input picks one.

mod commands;
mod filters;
mod runner;
mod secrets;
mod stores;

use std::sync::LazyLock;

libfuzzer_sys::fuzz_target!(|input: &[u8]| runner::try_input(input, *TARGET));

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("TARGET").unwrap_or_default().as_str() {
    "shell" => |input| as_text(input, commands::shell),
    "powershell" => |input| as_text(input, commands::powershell),
    "code" => |input| as_text(input, commands::code),
    "manifests" => |input| as_text(input, commands::manifests),
    "filters" => |input| as_text(input, filters::filters),
    "secrets" => |input| as_text(input, secrets::secrets),
    "stores" => stores::stores,
    other => {
        eprintln!("there is no target `{other}`: try shell, powershell, code, manifests, filters, secrets or stores");
        std::process::exit(2)
    }
});

const PLANTED: &str = concat!("Zq7Lm2Vt9K", "d4Rw8Xp3Hn");

/// For the readers that take nothing but a file. It is this process's own.
static SCRATCH: LazyLock<String> =
    LazyLock::new(|| format!("{}/hookwall-fuzz-{}", std::env::temp_dir().display(), std::process::id()));

fn as_text(input: &[u8], target: fn(&str)) {
    _ = str::from_utf8(input).map(target);
}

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
