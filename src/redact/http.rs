//! Confirms the credentials of HTTP: passwords in URLs, and authorization schemes.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::findings::Findings;
use super::shapes::{Hit, run};
use crate::secrets::values::{is_base64, is_distinctive, is_random, url_password};

const MAX_BASIC: usize = 512;

pub fn confirm_url(hit: Hit<'_>, findings: &mut Findings<'_>) -> usize {
    if let Some(password) = url_password(hit.after()).filter(|password| is_distinctive(password)) {
        findings.add_vague(hit.span_of(password), "url-password");
    }
    hit.end
}

pub fn confirm_bearer(hit: Hit<'_>, findings: &mut Findings<'_>) -> usize {
    let token = run(hit.after(), usize::MAX, |byte| is_base64(byte) || b"-_.~|%".contains(&byte)).trim_end_matches('.');
    if is_random(token) {
        findings.add_vague(hit.span_of(token), "bearer-token");
    }
    hit.end
}

pub fn confirm_basic(hit: Hit<'_>, findings: &mut Findings<'_>) -> usize {
    let encoded = run(hit.after(), MAX_BASIC, is_base64);
    let mut buffer = [0; MAX_BASIC];
    let decoded = STANDARD.decode_slice(encoded, &mut buffer).ok().and_then(|length| buffer.get(..length));
    let login = decoded.and_then(|bytes| str::from_utf8(bytes).ok()?.split_once(':'));
    // Some services take the key as the user, with no password.
    if login.is_some_and(|(user, password)| is_distinctive(password) || is_random(user)) {
        findings.add(hit.span_of(encoded), "basic-auth");
    }
    hit.end
}
