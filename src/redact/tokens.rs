//! Confirms tokens that announce themselves with a prefix.

use super::findings::Findings;
use super::shapes::{Hit, run};
use crate::secrets::values::formats::{Alphabet, Format};
use crate::secrets::values::{is_filler, oddness};

/// The prefix has said a lot already, so the body only has to be less regular than an identifier.
const MIN_ODDNESS: usize = 30;

pub fn confirm(format: &Format, hit: Hit<'_>, findings: &mut Findings<'_>) -> usize {
    let prefix = hit.slice(hit.start..hit.end);
    if prefix.starts_with(|c: char| c.is_ascii_alphanumeric()) && !starts_word(hit.before()) {
        return hit.end;
    }
    let body = run(hit.after(), format.length.end() + 1, |byte| format.alphabet.has(byte)).trim_end_matches('.');
    let end = hit.end + body.len();
    let ends_word = !hit.text.as_bytes().get(end).is_some_and(u8::is_ascii_alphanumeric);
    let is_identifier = || !matches!(format.alphabet, Alphabet::Hex | Alphabet::Upper) && oddness(body) < MIN_ODDNESS;
    if format.length.contains(&body.len()) && ends_word && !is_identifier() && !is_filler(body) {
        // A prefix that is an address or a setting's name is no part of the secret.
        let start = if prefix.ends_with(['/', '=']) { hit.end } else { hit.start };
        findings.add(start..end, format.kind);
    }
    end
}

/// `eyJ` is how base64 starts a JSON object. Three parts are a signed token, and five an encrypted one.
pub fn confirm_jwt(hit: Hit<'_>, findings: &mut Findings<'_>) -> usize {
    if !starts_word(hit.before()) {
        return hit.end;
    }
    let rest = run(hit.after(), usize::MAX, |byte| Alphabet::Dotted.has(byte)).trim_end_matches('.');
    let end = hit.end + rest.len();
    let mut parts = rest.splitn(3, '.');
    if let (Some(header), Some(signature)) = (parts.next(), parts.nth(1))
        && header.len() >= 12
        && signature.len() >= 16
        && !is_filler(signature)
    {
        findings.add(hit.start..end, "jwt");
    }
    end
}

/// Whether a word can start after `before`. Escapes end in letters and digits too: `\n`, `%3D`, a colour code.
fn starts_word(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [code @ .., b'm' | b'K'] => {
            code.iter().rev().take(16).find(|byte| !matches!(byte, b'0'..=b'9' | b';')) == Some(&b'[')
        }
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}
