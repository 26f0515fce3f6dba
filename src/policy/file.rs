//! A policy file: JSON, with comments and trailing commas.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;

use super::Invalid;
use crate::paths::Platform;

const PATHS: [&str; 5] = ["/root", "/home", "/audit/file", "/counters/file", "/transcripts"];

/// The file's own paths start from `folder`.
pub fn parse_file(text: &str, folder: &str) -> Result<Value, Invalid> {
    let text = text.trim_start_matches('\u{feff}');
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).map_err(Invalid::new)?;
    let tree = parsed.value.ok_or_else(|| Invalid::new("it is empty; the default policy is `{}`"))?;
    if let Some(repeated) = repeated_key(&tree) {
        let line = text.get(..repeated.start()).unwrap_or_default().matches('\n').count() + 1;
        let key = repeated.name.as_str();
        return Err(Invalid::new(format!("`{key}` is given again on line {line}, which would drop the first")));
    }
    let mut policy = Value::from(tree);
    for pointer in PATHS {
        if let Some(Value::String(path)) = policy.pointer_mut(pointer).filter(|path| **path != crate::limits::IN_MEMORY)
        {
            *path = Platform::HOST.absolute(folder, path);
        }
    }
    Ok(policy)
}

fn repeated_key<'t, 'a>(value: &'t ast::Value<'a>) -> Option<&'t ast::ObjectProp<'a>> {
    match value {
        ast::Value::Array(list) => list.elements.iter().find_map(repeated_key),
        ast::Value::Object(object) => {
            let mut seen = std::collections::HashSet::new();
            let repeated = object.properties.iter().find(|entry| !seen.insert(entry.name.as_str()));
            repeated.or_else(|| object.properties.iter().find_map(|entry| repeated_key(&entry.value)))
        }
        _ => None,
    }
}
