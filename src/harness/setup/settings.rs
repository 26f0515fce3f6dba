//! Our entries in a settings file. All else in it stays as it was, comments and layout too.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::{LAUNCHER, Product, SetupScope};
use crate::paths;
use crate::support::json::strings_in;

const BOM: &str = "\u{feff}";

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("it is not JSON: {0}")]
    NotJson(#[from] jsonc_parser::errors::ParseError),
    #[error("it must hold an object")]
    NotAnObject,
    #[error("`hooks` must be an object")]
    HooksNotAnObject,
    #[error("`hooks.{0}` must be a list")]
    NotAList(&'static str),
}

pub fn read(text: &str) -> Result<Value, SettingsError> {
    let parsed: Option<Value> =
        jsonc_parser::parse_to_serde_value(text.trim_start_matches(BOM), &ParseOptions::default())?;
    Ok(parsed.unwrap_or_default())
}

/// A file that is missing or is no JSON says nothing.
pub fn read_file(path: &str) -> Value {
    std::fs::read_to_string(path).ok().and_then(|text| read(&text).ok()).unwrap_or_default()
}

/// What `find` takes from the strongest of a harness's settings files that speaks of it, with that file's path.
pub fn strongest<T>(product: &Product, scope: &SetupScope, find: impl Fn(&Value) -> Option<T>) -> Option<(String, T)> {
    product.settings_files.split_ascii_whitespace().rev().find_map(|name| {
        let file = match name.strip_prefix("~/") {
            Some(name) => paths::join(&scope.folder_of(product), name),
            None => paths::join(&scope.root, name),
        };
        find(&read_file(&file)).map(|found| (file, found))
    })
}

pub fn is_ours(entry: &Value) -> bool {
    strings_in(entry).any(|text| text.contains(LAUNCHER))
}

/// `text` with our entries, or without them. `None` if that leaves the file with nothing to say.
pub fn edit(product: &Product, scope: &SetupScope, text: &str, removes: bool) -> Result<Option<String>, SettingsError> {
    if removes && !text.contains(LAUNCHER) {
        return Ok(Some(text.to_owned()));
    }
    let (bom, text) = text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest));
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let top = root.object_value_or_create().ok_or(SettingsError::NotAnObject)?;
    if product.is_versioned && !removes && top.get("version").is_none() {
        top.insert(0, "version", 1.into());
    }
    let hooks = top.object_value_or_create("hooks").ok_or(SettingsError::HooksNotAnObject)?;
    let wanted = if removes { Vec::new() } else { product.entries(scope) };
    remove_all_but(&hooks, &wanted);
    for (event, entry) in wanted {
        let list = hooks.array_value_or_create(event).ok_or(SettingsError::NotAList(event))?;
        if !list.to_serde_value().is_some_and(|entries| is_ours(&entries)) {
            list.append(input_of(entry));
        }
    }
    if hooks.properties().is_empty() {
        top.get("hooks").into_iter().for_each(|hooks| hooks.remove());
    }
    let edited = root.to_string();
    let rest: String = edited.split_whitespace().collect();
    Ok((rest != "{}" && rest != r#"{"version":1}"#).then(|| format!("{bom}{edited}")))
}

/// An entry that is as wanted stays in its place, since Codex's trust in it goes by that.
fn remove_all_but(hooks: &CstObject, wanted: &[(&str, Value)]) {
    for event in hooks.properties() {
        let Some(list) = event.array_value().filter(|list| !list.elements().is_empty()) else { continue };
        let name = event.decoded_name().unwrap_or_default();
        let kept = wanted.iter().find(|(wanted, _)| *wanted == name).map(|(_, entry)| entry);
        remove_ours(&list, kept);
        if kept.is_none() && list.elements().is_empty() {
            event.remove();
        }
    }
}

fn remove_ours(list: &CstArray, mut kept: Option<&Value>) {
    for element in list.elements() {
        let Some(entry) = element.to_serde_value().filter(is_ours) else { continue };
        if kept.take_if(|kept| **kept == entry).is_some() {
            continue;
        }
        // Someone may have put a hook of their own into our group.
        let group = element.as_object().and_then(|group| group.array_value("hooks"));
        group.iter().for_each(|group| remove_ours(group, None));
        if group.is_none_or(|group| group.elements().is_empty()) {
            CstNode::remove(element);
        }
    }
}

fn input_of(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input_of).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(name, value)| (name, input_of(value))).collect())
        }
    }
}
