//! Which values are secrets, judged by their names, their looks and the files that hold them.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::dotenv::{self, Entry};

/// A value worth hiding wherever it appears.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret {
    /// The variable or key that holds it.
    pub name: String,
    /// The value itself.
    pub value: String,
}

/// Leaves the value out, so that no log or panic message can show it.
impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Secret").field("name", &self.name).finish_non_exhaustive()
    }
}

const STAND_IN: &str = concat!("Qx7Lm2Vt9Kd4Rw8Zp3Hn", "6Bc5Jf1Gs0YuTaEiXoWq");

/// The secrets in one variable of a process's environment.
pub fn in_variable(name: &str, value: &str) -> Vec<Secret> {
    let parts = secret_parts(value, is_secret_name(name));
    worth_hiding(parts.into_iter().map(|part| (name, part)))
}

/// The secrets in a dotenv file or a credential store.
pub fn in_file(path: &str, text: &str) -> Vec<Secret> {
    let fields = fields(path, text);
    worth_hiding(fields.iter().flat_map(|Field { entry, secret }| {
        secret_parts(&entry.value, *secret).into_iter().map(|part| (entry.name.as_str(), part))
    }))
}

/// The file with one fixed stand-in for every password, token and line of a key, however weak.
pub fn masked(path: &str, text: &str) -> String {
    let mut parts: Vec<_> = fields(path, text)
        .into_iter()
        .flat_map(|Field { entry, secret }| secret_parts(text.get(entry.span).unwrap_or_default(), secret))
        .flat_map(str::lines)
        .filter(|part| !part.is_empty() && !is_reference(part))
        .map(|part| span_in(text, part))
        .collect();
    parts.sort_by_key(|part| part.start);
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for part in parts {
        if let Some(before) = text.get(copied..part.start) {
            masked.extend([before, STAND_IN]);
        }
        copied = copied.max(part.end);
    }
    masked + text.get(copied..).unwrap_or_default()
}

fn worth_hiding<'a>(parts: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Secret> {
    let mut seen = FxHashSet::default();
    parts
        .filter(|(_, part)| is_distinctive(part))
        // A program that parses a URL prints its password decoded.
        .flat_map(|(name, part)| [(name, part.to_owned()), (name, percent_decoded(part))])
        .filter(|(_, value)| is_distinctive(value) && seen.insert(value.clone()))
        .map(|(name, value)| Secret { name: name.to_owned(), value })
        .collect()
}

fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let escape = piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escape.unwrap_or((b'%', piece));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Where `part`, a slice of `text`, lies in it.
pub fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

// Names

/// What one word of a name says about the value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Word {
    /// It is a secret: `DB_PASSWORD`.
    Secret,
    /// It is a secret if the name ends here: `BASIC_AUTH`, but not `AUTH_FLOW`.
    SecretIfLast,
    /// It is a secret unless nothing says whose: `MYSQL_PWD`, but not `PWD`.
    Pwd,
    Key,
    /// The key, token or pass that follows is of another sort: `CACHE_KEY`, `PAGE_TOKEN`.
    OtherSense,
    /// It only describes what came before: `TOKEN_FILE`.
    Attribute,
    /// An attribute, or before a key another sense: `KEY_FILE` and `FILE_KEY`.
    Label,
    /// It is a switch or a bound, when the name starts so: `USE_TOKEN`.
    Setting,
    /// A service whose address carries credentials.
    Service,
    Address,
    Public,
    Other,
}

impl Word {
    #[rustfmt::skip]
    fn of(word: &str) -> Self {
        let mut buffer = [0; 32];
        match lowercase(word, &mut buffer) {
            "sshpass" | "dbpass" | "psk" | "dsn" | "mnemonic" | "connectionstring" | "connstr" => Self::Secret,
            "auth" | "authorization" | "pass" | "pw" | "pat" | "jwt" | "bearer" | "salt" | "pepper" | "creds"
            | "credential" | "credentials" | "secrets" | "passcode" | "webhook" => Self::SecretIfLast,
            "pwd" => Self::Pwd,
            "key" => Self::Key,
            "cache" | "sort" | "primary" | "foreign" | "partition" | "row" | "object" | "hash" | "map" | "lookup"
            | "idempotency" | "routing" | "storage" | "translation" | "registry" | "hot" | "meta" | "ctrl" | "shift"
            | "alt" | "site" | "project" | "issue" | "unique" | "group" | "s3" | "page" | "next" | "continuation"
            | "cancel" | "cancellation" | "first" | "second" | "last" | "render" | "old" | "eos" | "bos" | "pad"
            | "application" | "socket" | "config" | "query" | "state" | "lock" => Self::OtherSense,
            "file" | "path" | "name" | "id" | "index" | "field" | "column" | "prefix" | "type" => Self::Label,
            "dir" | "directory" | "folder" | "location" | "filename" | "ids" | "arn" | "ref" | "alias" | "host"
            | "port" | "endpoint" | "region" | "length" | "len" | "size" | "bits" | "count" | "limit" | "budget"
            | "usage" | "ttl" | "timeout" | "expiry" | "expires" | "expiration" | "lifetime" | "age" | "days"
            | "hours" | "minutes" | "seconds" | "ms" | "interval" | "header" | "param" | "algorithm" | "alg"
            | "format" | "version" | "enabled" | "disabled" | "required" | "policy" | "mode" | "method" | "provider"
            | "backend" | "store" | "vault" | "manager" | "helper" | "command" | "cmd" | "prompt" | "issuer"
            | "audience" | "scope" | "scopes" | "fingerprint" | "digest" | "checksum" | "pattern" | "regex"
            | "chars" | "code" | "address" | "user" | "username" | "rounds" | "suffix" | "kind" => Self::Attribute,
            "max" | "min" | "num" | "is" | "has" | "use" | "enable" | "disable" | "skip" | "require" | "allow"
            | "show" | "no" => Self::Setting,
            "database" | "db" | "postgres" | "postgresql" | "pg" | "mysql" | "mariadb" | "mongo" | "mongodb"
            | "redis" | "amqp" | "rabbitmq" | "broker" | "smtp" | "jdbc" | "datasource" | "cloudinary"
            | "connection" | "conn" => Self::Service,
            "url" | "uri" | "string" | "str" => Self::Address,
            "public" | "publishable" | "pub" => Self::Public,
            word if SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending)) => Self::Secret,
            _ => Self::Other,
        }
    }
}

/// These count inside a run-together word as well: `PGPASSWORD`.
const SECRET_ENDINGS: [&str; 9] =
    ["password", "passwd", "passphrase", "secret", "token", "apikey", "secretkey", "accesskey", "privatekey"];

/// Whether a variable's or a key's name says that it holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let (mut secret, mut secret_if_last, mut service) = (false, false, false);
    let mut previous = None;
    for text in words(name) {
        let word = Word::of(text);
        let other_sense = matches!(previous, Some(Word::OtherSense | Word::Label));
        secret_if_last = false;
        match word {
            Word::Public => return false,
            Word::Setting if previous.is_none() => return false,
            Word::Secret => secret |= !(other_sense && text.eq_ignore_ascii_case("token")),
            Word::SecretIfLast => secret_if_last = !other_sense,
            Word::Pwd => secret |= previous.is_some() && !other_sense,
            Word::Key if previous.is_none() => secret_if_last = name == "KEY",
            Word::Key => secret |= !other_sense,
            Word::Address => secret = service,
            Word::Attribute | Word::Label => secret = false,
            Word::Service | Word::Setting | Word::OtherSense | Word::Other => {}
        }
        service |= word == Word::Service || text.eq_ignore_ascii_case("webhook");
        previous = Some(word);
    }
    secret || secret_if_last
}

/// Whether a name says that its value may be shown, however random that looks.
fn is_public_name(name: &str) -> bool {
    let identifies =
        |word: &str| ["id", "sha", "commit", "version", "host"].iter().any(|it| word.eq_ignore_ascii_case(it));
    words(name).any(|word| Word::of(word) == Word::Public) || words(name).last().is_some_and(identifies)
}

/// Splits at punctuation, at camel-case humps and before a number that follows a word (`KEY2`, but not `S3`).
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
        let ends = |(at, (last, next)): (usize, (u8, u8))| {
            !next.is_ascii_alphanumeric()
                || (!last.is_ascii_uppercase() && next.is_ascii_uppercase())
                || (at > 0 && last.is_ascii_alphabetic() && next.is_ascii_digit())
        };
        let length = rest.bytes().zip(rest.bytes().skip(1)).enumerate().position(ends).map_or(rest.len(), |at| at + 1);
        let word;
        (word, rest) = rest.split_at_checked(length)?;
        (!word.is_empty()).then_some(word)
    })
}

/// `word` in lower case, or nothing if it is too long to be a word.
fn lowercase<'a>(word: &str, buffer: &'a mut [u8]) -> &'a str {
    let Some(lower) = buffer.get_mut(..word.len()) else { return "" };
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    str::from_utf8(lower).unwrap_or_default()
}

// Looks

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
fn is_reference(text: &str) -> bool {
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

// Parts of a value

/// The slices of `value` that are credentials. Unless it is `secret` as a whole, only those marked as such inside it.
fn secret_parts(value: &str, secret: bool) -> Vec<&str> {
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

const PEM_BEGIN: &str = "-----BEGIN ";

/// The base64 lines of the private keys in `text`, whether its line breaks are real or escaped.
fn key_lines(text: &str) -> impl Iterator<Item = &str> {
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

// Files

/// A value in a file, and whether its name or its place says that it is a secret.
struct Field {
    entry: Entry,
    secret: bool,
}

impl Field {
    /// A secret that is written as `part` of `text`, with no quotes or escapes.
    fn bare(name: &str, text: &str, part: &str) -> Self {
        Self { entry: Entry { name: name.to_owned(), value: part.to_owned(), span: span_in(text, part) }, secret: true }
    }

    /// For an entry that was read from `part` of `text`.
    fn within(mut self, text: &str, part: &str) -> Self {
        let start = span_in(text, part).start;
        self.entry.span = start + self.entry.span.start..start + self.entry.span.end;
        self
    }
}

fn fields(path: &str, text: &str) -> Vec<Field> {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let mut fields = if file.starts_with(".env") || file.ends_with("env") || file.starts_with(".dev.vars") {
        dotenv_fields(text)
    } else if file.ends_with("netrc") {
        let words = text.split_whitespace();
        let passwords = words.clone().zip(words.skip(1)).filter(|(keyword, _)| *keyword == "password");
        passwords.map(|(name, value)| Field::bare(name, text, value.trim_matches('"'))).collect()
    } else if file.contains("pgpass") {
        let passwords = lines.filter_map(|line| line.splitn(5, ':').nth(4));
        passwords.map(|value| Field::bare("password", text, value)).collect()
    } else {
        // Outside a key, the bare lines of a PEM file are certificates.
        let is_pem = text.contains(PEM_BEGIN);
        let is_only_line = !text.trim().contains('\n');
        let mut fields = Vec::new();
        for line in lines {
            let settings = settings(line);
            let is_bare = settings.is_empty() && !is_pem && !line.starts_with(['#', ';', '[', '<', '{']);
            if is_bare && (is_random(line) || line.contains("://") || (is_only_line && !line.contains('='))) {
                fields.push(Field::bare(&file, text, line));
            }
            fields.extend(settings.into_iter().map(|field| field.within(text, line)));
        }
        fields
    };
    fields.extend(key_lines(text).map(|line| Field::bare("private-key", text, line)));
    fields
}

fn dotenv_fields(text: &str) -> Vec<Field> {
    // A key that is commented out usually still works.
    let comments = text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    let field = |entry: Entry| Field {
        secret: is_secret_name(&entry.name) || (is_random(&entry.value) && !is_public_name(&entry.name)),
        entry,
    };
    std::iter::once(text)
        .chain(comments)
        .flat_map(|part| dotenv::parse(part).into_iter().map(move |entry| field(entry).within(text, part)))
        .collect()
}

/// The `name = value`, `name: value` and `<name>value<` pairs on one line of INI, TOML, YAML, JSON or XML.
fn settings(line: &str) -> Vec<Field> {
    let mut fields = Vec::new();
    let mut read = 0;
    for (at, separator) in line.match_indices(['=', ':', '>']) {
        let (Some(before), Some(after)) = (line.get(read..at), line.get(at + 1..)) else { continue };
        read = at + 1;
        let unquoted = before.trim_end_matches([' ', '\t', '"', '\'']);
        let name = unquoted.rsplit(|c| !dotenv::is_name_char(c)).next().unwrap_or_default();
        let value = after.trim_start();
        if name.is_empty() || value.is_empty() {
            continue;
        }
        let is_scalar = match separator {
            // In JSON only a string can be a secret, and anything else must not swallow the rest of the line.
            _ if before.ends_with('"') => value.starts_with('"'),
            ":" => after.starts_with([' ', '\t']) && !value.starts_with(['{', '[', '|', '>']),
            ">" => !value.starts_with('<'),
            _ => !value.starts_with(['{', '[']) && !value.trim_start_matches('=').is_empty(),
        };
        if is_scalar {
            let entry = match separator {
                ">" => Field::bare(name, line, value.split('<').next().unwrap_or_default()).entry,
                _ => Entry::read(name, line, read),
            };
            read = entry.span.end;
            // In a credential store, even a bare `key` is one.
            let secret = is_secret_name(name) || (name == "key" && is_random(&entry.value));
            fields.push(Field { entry, secret });
        }
    }
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token(seed: u64, length: usize) -> String {
        let mut rng = fastrand::Rng::with_seed(seed);
        (0..length).map(|_| rng.alphanumeric()).collect()
    }

    fn values(secrets: Vec<Secret>) -> Vec<String> {
        secrets.into_iter().map(|secret| secret.value).collect()
    }

    #[test]
    fn names_that_hold_secrets() {
        let names = "API_KEY GITHUB_TOKEN DB_PASSWORD PGPASSWORD DATABASE_URL REDIS_TLS_URL MONGODB_URI SENTRY_DSN \
            clientSecret AWS_SECRET_ACCESS_KEY SECRET_KEY_BASE MYSQL_PWD SMTP_PASS _authToken _auth x-api-key APIKey \
            OPENAI_API_KEY2 KEY SLACK_WEBHOOK_URL AZURE_STORAGE_CONNECTION_STRING client-key-data GITHUB_TOKEN_CI \
            OLD_PASSWORD VAULT_TOKEN GH_PAT Authorization S3_SECRET_KEY USER_PASSWORD CLAUDE_CODE_OAUTH_TOKEN";
        for name in names.split_whitespace() {
            assert!(is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn names_that_do_not() {
        let names = "PWD OLDPWD SSH_AUTH_SOCK KEYBOARD MAX_TOKENS TOKEN_FILE SSH_KEY_PATH PUBLIC_KEY CACHE_KEY AUTHOR \
            NEXT_PUBLIC_API_KEY GIT_ASKPASS key PATH API_URL TOKEN_URL PASSWORD_MIN_LENGTH TOKENIZERS_PARALLELISM \
            GOOGLE_APPLICATION_CREDENTIALS nextPageToken USE_AUTH SECRET_NAME KEY_COUNT MONKEY BYPASS DB_HOST é";
        for name in names.split_whitespace() {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn a_variable_gives_only_its_secret_part() {
        let secret = token(1, 24);
        let cases = [
            ("API_KEY", "§"),
            ("AUTHORIZATION", "Bearer §"),
            ("DATABASE_URL", "postgres://app:§@db.internal:5432/app"),
            ("HTTPS_PROXY", "http://me:§@proxy"),
            ("SENTRY_DSN", "https://§@o1.ingest.internal/42"),
            ("SLACK_WEBHOOK_URL", "https://hooks.internal/services/T1/§"),
            ("STORAGE", "Server=db;User Id=sa;Password=§;Pooling=true"),
            ("FEED", "https://feeds.internal/a?token=§&page=2"),
        ];
        for (name, value) in cases {
            assert_eq!(values(in_variable(name, &value.replace('§', &secret))), [secret.as_str()], "{name}");
        }
    }

    #[test]
    fn chosen_passwords_count() {
        for value in ["maple-Trombone-4417-quartz", "hunter2", "correct horse battery staple", "$uper$3cret!Pw"] {
            assert_eq!(values(in_variable("SERVICE_PASSWORD", value)), [value]);
        }
        let padded = token(7, 20) + "/Pw==";
        assert_eq!(values(in_variable("API_KEY", &padded)), [padded]);
        let url = ["redis://:", "w%40lrus-91", "@cache"].concat();
        assert_eq!(values(in_variable("CACHE", &url)), ["w%40lrus-91", "w@lrus-91"]);
    }

    #[test]
    fn ordinary_values_do_not() {
        let ordinary = "3000 development true postgres changeme password123 your-api-key-here dev-secret xxxxxxxxxxxx \
            file:./dev.db cache:6379 /run/secrets/db ./key.pem ${AWS_S3_KMS_PWD} $OTHER_TOKEN <token-goes-here> https://auth.internal/oauth/v2 \
            postgres://postgres:postgres@localhost/app http://localhost:5173/@vite/client1";
        for value in ordinary.split_whitespace() {
            assert_eq!(in_variable("API_SECRET", value), [], "{value}");
        }
        assert_eq!(in_variable("BUILD", &token(2, 32)), []);
    }

    #[test]
    fn files_give_their_secrets_and_mask_nothing_else() {
        let key = |body: &str| format!("{PEM_BEGIN}PRIVATE KEY-----{body}-----END PRIVATE KEY-----");
        let certificate = format!("{PEM_BEGIN}CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", token(3, 64));
        let cases: &[(&str, &str)] = &[
            (".env", "PORT=3000\r\nAPI_KEY='§' # live\r\n"),
            ("api/.env.local", &format!("ANYTHING=§\nNEXT_PUBLIC_KEY={0}\nGIT_SHA={0}\n", token(4, 32))),
            (".env", "# OLD_API_KEY=§\nAPI_KEY=${OTHER}\n"),
            (".env", "DATABASE_URL=postgres://app:§@db/app\n"),
            (".env", &format!("SIGNER=\"{}\"\n", key("\n§\n"))),
            (".aws/credentials", "[default]\nregion = eu-west-1\naws_secret_access_key = §\n"),
            (".npmrc", "registry=https://npm.internal/\n//npm.internal/:_authToken=§\n"),
            (".netrc", "machine host.internal\n  login dev\n  password §\n"),
            (".pgpass", "db:5432:*:app:§\n"),
            (".git-credentials", "https://dev:§@git.internal\n"),
            (".docker/config.json", r#"{"v":1,"auths":{"https://r.internal":{"auth":"§","email":"a@b.c"}}}"#),
            (".kube/config", "users:\n- name: admin\n  user:\n    client-key-data: §\n"),
            ("gh/hosts.yml", "github.com:\n  oauth_token: §\n  user: dev\n"),
            (".cargo/credentials.toml", "[registry]\ntoken = \"§\"\n"),
            (".m2/settings.xml", "<server><id>main</id><password>§</password></server>"),
            ("account.json", &format!("{{\n  \"private_key\": \"{}\\n\"\n}}", key("\\n§\\n"))),
            ("server.pem", &(certificate + &key("\r\n§\r\n"))),
            ("config/master.key", "§\n"),
        ];
        let secret = token(5, 40);
        for (path, template) in cases {
            let text = template.replace('§', &secret);
            assert_eq!(values(in_file(path, &text)), [secret.as_str()], "{path}: {template}");
            assert_eq!(masked(path, &text), template.replace('§', STAND_IN), "{path}");
        }
    }

    #[test]
    fn files_without_a_literal_secret_give_none() {
        let cases = [
            (".npmrc", "save-exact=true\n//npm.internal/:_authToken=${NPM_TOKEN}\n"),
            (".npmrc", "node-linker=hoisted\n"),
            (".envrc", "use flake\nexport API_TOKEN=$(pass show api/v2)\nPATH_add bin\n"),
        ];
        for (path, text) in cases {
            assert_eq!(in_file(path, text), [], "{text}");
            assert_eq!(masked(path, text), text);
        }
    }

    #[test]
    fn weak_and_multi_line_passwords_are_masked() {
        let expected = format!("DB_PASSWORD={STAND_IN}\nSECRET='{STAND_IN}\n{STAND_IN}'\n");
        assert_eq!(masked(".env", "DB_PASSWORD=postgres\nSECRET='one\ntwo'\n"), expected);
    }

    #[test]
    fn masking_any_text_keeps_its_lines() {
        let pieces =
            ["token", "password ", "=", ": ", ":", "\"", "\n", "\r", "#", "é", "://", "@", "<", ">", "a1", ";"];
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let text: String = (0..24).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            for path in [".env", ".netrc", ".pgpass", "credentials"] {
                assert_eq!(masked(path, &text).matches('\n').count(), text.matches('\n').count(), "{text:?}");
            }
        }
    }
}
