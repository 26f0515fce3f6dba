//! How a line is signed. The hash covers the line's exact bytes, so checking it needs no canonical JSON.

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

/// SHA-256, or HMAC-SHA-256 when there is a key.
pub(super) struct Signer(Option<Hmac<Sha256>>);

impl Signer {
    #[expect(clippy::expect_used, reason = "HMAC takes a key of any length")]
    pub fn new(key: Option<&[u8]>) -> Self {
        Self(key.map(|key| Hmac::new_from_slice(key).expect("any key will do")))
    }

    pub fn is_keyed(&self) -> bool {
        self.0.is_some()
    }

    /// Adds a last field to the JSON `object` that holds the hash of all that comes before it, and returns the hash.
    pub fn sign(&self, object: &mut String) -> String {
        object.pop();
        let hash = self.hash(object.as_bytes());
        object.push_str(&ending(&hash));
        hash
    }

    /// Whether `line` is what [`Self::sign`] made when it returned `hash`.
    pub fn signed(&self, line: &[u8], hash: &str) -> bool {
        line.strip_suffix(ending(hash).as_bytes()).is_some_and(|body| self.hash(body) == hash)
    }

    fn hash(&self, bytes: &[u8]) -> String {
        match &self.0 {
            Some(mac) => hex(&mac.clone().chain_update(bytes).finalize().into_bytes()),
            None => digest(bytes),
        }
    }
}

fn ending(hash: &str) -> String {
    format!(r#","hash":"{hash}"}}"#)
}

fn hex(bytes: &[u8]) -> String {
    let nibbles = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    nibbles.filter_map(|nibble| char::from_digit(nibble.into(), 16)).collect()
}
