//! The credentials inside a value: a URL's password, a connection string's setting, the lines of a key.

use super::looks::is_random;
use super::names::is_secret_name;

/// The slices of `value` that are credentials. Unless it is `secret` as a whole, only those marked as such inside it.
pub(super) fn secret_parts(value: &str, secret: bool) -> Vec<&str> {
    if value.contains(PEM_BEGIN) {
        return key_lines(value).collect();
    }
    let urls = value.split("://").skip(1);
    let mut parts: Vec<_> = urls.clone().filter_map(url_password).collect();
    let has_url = value.contains("://");
    // An `=` in a token or a password does not make it a list of settings.
    if !secret || has_url || (value.contains([';', ' ']) && value.matches('=').count() > 1) {
        let settings = value.split([';', '&', '?', ' ', ',']).filter_map(|setting| setting.split_once('='));
        parts.extend(settings.filter(|(name, _)| is_secret_name(name) || *name == "Pwd").map(|(_, value)| value));
    }
    if secret && parts.is_empty() && has_url {
        // A webhook or a DSN has its token in the path or in place of the user.
        let pieces = urls.flat_map(|url| url.split(['/', '@', '?', '&', '=', ':']));
        parts.extend(pieces.filter(|piece| !piece.contains('.') && is_random(piece)));
    } else if secret && parts.is_empty() {
        parts.push(["Bearer ", "Basic "].iter().find_map(|scheme| value.strip_prefix(scheme)).unwrap_or(value));
    }
    parts
}

/// The password of the URL that continues with `rest` after its `://`.
pub fn url_password(rest: &str) -> Option<&str> {
    let ends_url = |byte: u8| byte <= b' ' || matches!(byte, b'"' | b'\'' | b'`' | b'\\');
    let user = rest.bytes().position(|byte| ends_url(byte) || matches!(byte, b':' | b'/' | b'['))?;
    let rest = rest.get(user..)?.strip_prefix(':')?;
    let after_digits = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_port = after_digits.len() < rest.len() && after_digits.starts_with(['/', '?', ',', ')']);
    if is_port {
        return None;
    }
    // People leave `@` and `/` unescaped in passwords, so this ends at the last `@` before the path or the next URL.
    let mut end = None;
    let mut previous = 0;
    for (at, byte) in rest.bytes().enumerate() {
        match byte {
            b'@' => end = Some(at),
            b'/' | b'?' | b',' if end.is_some() || previous == b':' => break,
            _ if ends_url(byte) => break,
            _ => {}
        }
        previous = byte;
    }
    rest.get(..end?)
}

pub(super) const PEM_BEGIN: &str = "-----BEGIN ";

/// The base64 lines of the private keys in `text`, whether its line breaks are real or escaped.
pub(super) fn key_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(PEM_BEGIN)
        .skip(1)
        .filter_map(|block| block.split_once("-----").filter(|(label, _)| label.contains("PRIVATE KEY")))
        .filter_map(|(_, body)| body.split("-----").next())
        .flat_map(|body| body.split("\\n").flat_map(|line| line.split("\\r")).flat_map(str::split_whitespace))
        .filter(|line| line.bytes().all(is_base64))
}

/// Whether `byte` is a digit of standard base64, or its padding.
pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}
