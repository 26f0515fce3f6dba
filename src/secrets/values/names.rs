//! What a variable's or a key's name says about its value.

/// What one word of a name says about the value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Hint {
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

impl Hint {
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
        let word = Hint::of(text);
        let other_sense = matches!(previous, Some(Hint::OtherSense | Hint::Label));
        secret_if_last = false;
        match word {
            Hint::Public => return false,
            Hint::Setting if previous.is_none() => return false,
            Hint::Secret => secret |= !(other_sense && text.eq_ignore_ascii_case("token")),
            Hint::SecretIfLast => secret_if_last = !other_sense,
            Hint::Pwd => secret |= previous.is_some() && !other_sense,
            Hint::Key if previous.is_none() => secret_if_last = name == "KEY",
            Hint::Key => secret |= !other_sense,
            Hint::Address => secret = service,
            Hint::Attribute | Hint::Label => secret = false,
            Hint::Service | Hint::Setting | Hint::OtherSense | Hint::Other => {}
        }
        service |= word == Hint::Service || text.eq_ignore_ascii_case("webhook");
        previous = Some(word);
    }
    secret || secret_if_last
}

/// Whether a name says that its value may be shown, however random that looks.
pub(super) fn is_public_name(name: &str) -> bool {
    let identifies =
        |word: &str| ["id", "sha", "commit", "version", "host"].iter().any(|it| word.eq_ignore_ascii_case(it));
    words(name).any(|word| Hint::of(word) == Hint::Public) || words(name).last().is_some_and(identifies)
}

/// Splits at punctuation, at camel-case humps and before a number that follows a word (`KEY2`, but not `S3`).
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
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
pub(super) fn lowercase<'a>(word: &str, buffer: &'a mut [u8]) -> &'a str {
    let Some(lower) = buffer.get_mut(..word.len()) else { return "" };
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    str::from_utf8(lower).unwrap_or_default()
}
