//! The kinds of value that a policy is made of, read so that a mistake gets a precise message.

use std::fmt;

use regex::{Regex, RegexBuilder};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Invalid;

/// `false`, `true` or options.
#[derive(Clone, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(untagged, inline))]
pub enum Section<T> {
    Switch(bool),
    Options(T),
}

/// One text or a list of them.
#[derive(Clone, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(untagged, inline))]
pub enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

/// A literal text or a regex.
#[derive(Clone, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(untagged, extend("tsAlso" = "RegExp")))]
pub enum Matcher {
    Literal(String),
    Regex(RegexSource),
}

/// A regex as JSON can hold it, in the syntax of Rust's `regex` crate.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RegexSource {
    /// The pattern.
    pub regex: String,
    /// JavaScript's flags, of which `i`, `m` and `s` count.
    #[serde(default)]
    pub flags: String,
}

/// One of the user's functions, which stays in JavaScript under this number.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[serde(expecting = "a function")]
pub struct Callback {
    #[serde(rename = "$callback")]
    pub id: u32,
}

impl<T: Default> Section<T> {
    /// The section's options if it is on; `by_default` says whether it is when the policy is silent.
    pub fn resolve(section: Option<Self>, by_default: bool) -> Option<T> {
        match section.unwrap_or(Self::Switch(by_default)) {
            Self::Switch(on) => on.then(T::default),
            Self::Options(options) => Some(options),
        }
    }
}

impl OneOrMany {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

impl RegexSource {
    /// The pattern with its flags written into it.
    pub fn inline(&self) -> String {
        format!("(?{}:{})", self.flags.chars().filter(|flag| "ims".contains(*flag)).collect::<String>(), self.regex)
    }

    pub fn compile(&self) -> Result<Regex, Invalid> {
        let has = |flag| self.flags.contains(flag);
        let built = RegexBuilder::new(&self.regex)
            .case_insensitive(has('i'))
            .multi_line(has('m'))
            .dot_matches_new_line(has('s'))
            .build();
        built.map_err(|error| {
            Invalid::new(format!(
                "/{}/ does not compile. Matching takes linear time, so look-around and backreferences are not \
                 available.\n{error}",
                self.regex
            ))
        })
    }
}

/// A value that has a short form and a long one. Unlike serde's `untagged`, it reports what is wrong inside the latter.
struct Forms<T, Long> {
    expecting: &'static str,
    boolean: Option<fn(bool) -> T>,
    text: Option<fn(String) -> T>,
    long: fn(Long) -> T,
    /// Whether the long form is a list, and not an object.
    is_list: bool,
}

impl<'de, T, Long: Deserialize<'de>> Visitor<'de> for Forms<T, Long> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expecting)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<T, E> {
        self.boolean.map(|make| make(value)).ok_or_else(|| E::invalid_type(de::Unexpected::Bool(value), &self))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<T, E> {
        self.text.map(|make| make(value.to_owned())).ok_or_else(|| E::invalid_type(de::Unexpected::Str(value), &self))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        if self.is_list {
            return Err(de::Error::invalid_type(de::Unexpected::Other("an object or a regex"), &self));
        }
        Long::deserialize(MapAccessDeserializer::new(map)).map(self.long)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        // serde would fill a struct's fields from a list, in order.
        if !self.is_list {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        }
        Long::deserialize(SeqAccessDeserializer::new(list)).map(self.long)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Section<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Forms {
            expecting: "true, false or an object of options",
            boolean: Some(Self::Switch),
            text: None,
            long: Self::Options,
            is_list: false,
        })
    }
}

impl<'de> Deserialize<'de> for OneOrMany {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Forms {
            expecting: "a string or a list of strings",
            boolean: None,
            text: Some(Self::One),
            long: Self::Many,
            is_list: true,
        })
    }
}

impl<'de> Deserialize<'de> for Matcher {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Forms {
            expecting: "a string or a regex",
            boolean: None,
            text: Some(Self::Literal),
            long: Self::Regex,
            is_list: false,
        })
    }
}

/// Below this Jaro-Winkler score, two names share little but common letters.
const MIN_LIKENESS: f64 = 0.75;

const NEVER_ALLOW: &str =
    ". A guard never grants permission: to set a rule aside, use `exempt`, or `off` in `overrides`";

/// Reads `value`. The error names the key under `at`, the value, and the nearest right spelling.
pub fn read<T: DeserializeOwned>(at: &str, value: &Value) -> Result<T, Invalid> {
    if !value.is_object() {
        return Err(Invalid::of(at, format!("expected an object, not {value}")));
    }
    serde_path_to_error::deserialize(value).map_err(|error| {
        let message = error.inner().to_string();
        let hint = hint_for(&message);
        let message = if hint.is_empty() { &message } else { message.split(", expected").next().unwrap_or_default() };
        Invalid::of(format!("{at}.{}", error.path()), format!("{message}{hint}"))
    })
}

/// What to write in place of an unknown key or choice. serde quotes that first, and then those that it knows.
fn hint_for(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next().filter(|_| message.starts_with("unknown")) {
        Some("allow") if message.contains("`deny`") && message.contains("variant") => NEVER_ALLOW.into(),
        Some(wrong) => suggestion(wrong, quoted),
        None => String::new(),
    }
}

/// A sentence that offers the nearest of `known`, if one is near.
pub fn suggestion<'k>(wrong: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    let scored =
        known.into_iter().map(|name| (strsim::jaro_winkler(&wrong.to_lowercase(), &name.to_lowercase()), name));
    let nearest = scored.max_by(|one, other| one.0.total_cmp(&other.0)).filter(|(score, _)| *score > MIN_LIKENESS);
    nearest.map(|(_, name)| format!(". Did you mean `{name}`?")).unwrap_or_default()
}
