//! What a value's looks say about it: generated, chosen, or only standing in for a secret.

use super::names::{lowercase, words};

/// The [`oddness`] from which a text is taken to be generated.
const GENERATED: usize = 40;

/// The percentage of neighbouring letters and digits that no word would put together: about 75 in a generated
/// token and under 25 in prose and identifiers. Unlike entropy, this tells the two apart at 16 characters.
pub fn oddness(text: &str) -> usize {
    let (mut pairs, mut odd) = (0, 0);
    for (a, b) in text.bytes().zip(text.bytes().skip(1)) {
        if a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() && !(a.is_ascii_digit() && b.is_ascii_digit()) {
            pairs += 1;
            odd += usize::from(!is_pronounceable(a, b));
        }
    }
    // A few odd pairs are an abbreviation or a version number, whatever their share.
    100 * odd / pairs.max(10)
}

fn is_pronounceable(a: u8, b: u8) -> bool {
    if a.is_ascii_digit() || b.is_ascii_digit() || (a.is_ascii_lowercase() && b.is_ascii_uppercase()) {
        return false;
    }
    matches!(
        (a.to_ascii_lowercase(), b.to_ascii_lowercase()),
        (b'a' | b'e' | b'i' | b'o' | b'u', _)
            | (_, b'a' | b'e' | b'i' | b'o' | b'u')
            | (b'b' | b'c' | b'f' | b'p', b'l' | b'r' | b't')
            | (b'c', b'c' | b'h' | b'k')
            | (b'd' | b'g', b'r' | b's')
            | (b'l', b'd' | b'l' | b's' | b't' | b'y')
            | (b'm' | b'p', b'm' | b'p')
            | (b'n', b'c' | b'd' | b'g' | b'n' | b's' | b't')
            | (b'r', b'd' | b'm' | b'n' | b'r' | b's' | b't' | b'y')
            | (b's', b'c' | b'h' | b'p' | b's' | b't')
            | (b't', b'h' | b'r' | b's' | b't' | b'y')
    )
}

/// Whether `text` looks generated, and long enough to be a token.
pub fn is_random(text: &str) -> bool {
    text.len() >= 16
        && text.bytes().all(|byte| byte.is_ascii_graphic())
        && oddness(text) >= GENERATED
        && !is_filler(text)
}

/// Whether `text` only shows where a secret would go: `xxxxxxxx`, `…EXAMPLEKEY`, `your-key-here`.
pub fn is_filler(text: &str) -> bool {
    const MARKS: [&str; 9] =
        ["example", "EXAMPLE", "xxxxxx", "XXXXXX", "your-", "your_", "YOUR_", "laceholder", "REDACTED"];
    let distinct = text.bytes().fold(0u128, |seen, byte| seen | 1 << (byte % 128)).count_ones();
    distinct < 5 || MARKS.iter().any(|mark| text.contains(mark))
}

/// Whether `text`, given as a password or a token, is unusual enough to blank out of any other text.
pub fn is_distinctive(text: &str) -> bool {
    let has = |class: fn(&u8) -> bool| text.as_bytes().iter().any(class);
    let is_one_word = text.bytes().all(|byte| byte.is_ascii_alphabetic()) && words(text).nth(1).is_none();
    let shortest = match (has(u8::is_ascii_alphabetic), has(u8::is_ascii_digit)) {
        (true, true) => 7,
        _ if is_one_word && oddness(text) < GENERATED => 16,
        (true, false) => 8,
        (false, _) => 12,
    };
    text.len() >= shortest
        && !is_reference(text)
        && !is_location(text)
        && !is_filler(text)
        && !words(text).all(is_stock)
}

/// Whether `text` says where to get the value: `$TOKEN`, `${TOKEN}`, `$(pass show x)`, `{{ token }}`, `<token>`.
pub(super) fn is_reference(text: &str) -> bool {
    let variable = text.strip_prefix('$').is_some_and(|name| {
        let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        plain && (name == name.to_ascii_uppercase() || name == name.to_ascii_lowercase())
    });
    let substitutes = |(open, close): (&str, &str)| {
        let inside = text.split_once(open).and_then(|(_, rest)| rest.split_once(close));
        inside.is_some_and(|(inside, _)| !inside.is_empty() && !inside.contains(['!', '^', '*', '&', '%', '+']))
    };
    let encloses = |(open, close): (char, char)| text.starts_with(open) && text.ends_with(close);
    variable
        || [("${", "}"), ("$(", ")"), ("{{", "}}")].into_iter().any(substitutes)
        || [('<', '>'), ('{', '}'), ('%', '%')].into_iter().any(encloses)
}

/// Whether `text` is a path, or a host and its port.
fn is_location(text: &str) -> bool {
    let has_port =
        text.rsplit_once(':').is_some_and(|(host, port)| port.parse::<u16>().is_ok() && oddness(host) < GENERATED);
    let rooted = text.starts_with('/') && text.rfind('/') > Some(0) && oddness(text) < GENERATED;
    rooted
        || has_port
        || ["./", "../", "~/", "C:\\", "file:", "sqlite:"].iter().any(|start| text.starts_with(start))
        || [".json", ".pem", ".key", ".p12", ".p8", ".txt"].iter().any(|end| text.ends_with(end))
}

/// The words that default and example passwords are made of.
#[rustfmt::skip]
fn is_stock(word: &str) -> bool {
    "1234567890".starts_with(word) || matches!(
        lowercase(word, &mut [0; 32]),
        "password" | "pass" | "passwd" | "secret" | "token" | "key" | "api" | "access" | "auth" | "jwt" | "session"
        | "client" | "private" | "sk" | "my" | "your" | "the" | "a" | "an" | "some" | "super" | "very" | "top" | "app"
        | "db" | "user" | "admin" | "root" | "guest" | "dev" | "development" | "local" | "test" | "testing" | "prod"
        | "production" | "default" | "demo" | "sample" | "dummy" | "fake" | "mock" | "change" | "changeme" | "replace"
        | "insert" | "me" | "this" | "here" | "in" | "is" | "not" | "set" | "todo" | "none" | "only" | "value" | "long"
        | "random" | "string" | "secure" | "insecure" | "strong" | "foo" | "bar" | "abc" | "postgres" | "mysql"
        | "redis" | "mongo" | "minio" | "mypassword" | "mysecretpassword" | "supersecret" | "x" | "oauth" | "basic"
    )
}
