//! The content of a row of the conversation: a text, or a list of the Messages API's blocks.

use serde_json::Value;

use crate::engine::Mask;
use crate::model::rule::Rule;

const READ_CALL: &str = "Called the Read tool with the following input: ";
const CLOSING: &str = "\n</system-reminder>";
/// How a line starts that names a file, whose text then follows.
const FILE_HEADINGS: [&str; 2] = ["Contents of ", "Note: "];
/// A path is no longer than this, so no more of a line is tried as one.
const MAX_PATH_BYTES: usize = 4096;

/// The rule that keeps the file at a path from being attached, if any does.
type Objector<'a> = &'a dyn Fn(&str) -> Option<Rule>;

/// Hides the secrets in what the model reads, and leaves ids and media alone. Says whether there were any.
pub fn redact(content: &mut Value, mask: Mask<'_>) -> bool {
    match content {
        Value::String(text) => mask.redact(text).map(|redacted| *text = redacted.text).is_some(),
        Value::Array(blocks) => blocks.iter_mut().fold(false, |changed, block| redact(block, mask) | changed),
        Value::Object(block) => {
            let is_text = block.get("type").is_some_and(|kind| kind == "text");
            let is_read = |field: &str| matches!(field, "text" | "content" | "source") || (is_text && field == "data");
            let parts = block.iter_mut().filter(|(field, _)| is_read(field));
            parts.fold(false, |changed, (_, part)| redact(part, mask) | changed)
        }
        _ => false,
    }
}

/// Takes the text of secret files out of an attachment: they can hold values that no rule finds.
pub fn withhold_files(attachment: &str, content: &mut Value, objects: Objector<'_>) -> bool {
    let Some(blocks) = content.as_array_mut() else { return false };
    let text_of = |block: &Value| block.get("text").and_then(Value::as_str).map(str::to_owned);
    // A mention is told as a call of Read, and then its result.
    let mentioned = blocks.first().and_then(text_of).and_then(|first| {
        let input: Value = serde_json::from_str(first.lines().find_map(|line| line.strip_prefix(READ_CALL))?).ok()?;
        objects(input.get("file_path")?.as_str()?)
    });
    if let Some(rule) = mentioned {
        blocks.truncate(1);
        blocks.push(serde_json::json!({ "type": "text", "text": notice(rule) }));
        return true;
    }
    // What a hook adds is the host's own text.
    let mut changed = false;
    for block in blocks.iter_mut().filter(|_| !attachment.starts_with("hook_")) {
        if let Some(Value::String(text)) = block.get_mut("text")
            && let Some(kept) = without_files(text, objects)
        {
            (*text, changed) = (kept, true);
        }
    }
    changed
}

fn without_files(text: &str, objects: Objector<'_>) -> Option<String> {
    let (body, closing) = text.strip_suffix(CLOSING).map_or((text, ""), |body| (body, CLOSING));
    let (mut kept, mut is_withholding, mut changed) = (String::new(), false, false);
    for line in body.split_inclusive('\n') {
        let Some(named) = named_in(line) else {
            kept.push_str(if is_withholding { "" } else { line });
            continue;
        };
        // A path may hold blanks, so each place where it could end is tried.
        let ends = named.match_indices([' ', ':', '\n']).map(|(end, _)| end).take_while(|&end| end < MAX_PATH_BYTES);
        let rule = ends.filter_map(|end| named.get(..end)).find_map(objects);
        kept.push_str(line);
        kept.extend(rule.map(|rule| format!("\n{}\n\n", notice(rule))));
        (is_withholding, changed) = (rule.is_some(), changed || rule.is_some());
    }
    changed.then(|| kept + closing)
}

/// The rest of a heading, from the absolute path that it names.
fn named_in(line: &str) -> Option<&str> {
    let rest = FILE_HEADINGS.iter().find_map(|heading| line.strip_prefix(heading))?;
    (rest.starts_with(['/', '\\']) || matches!(rest.get(1..3), Some(":\\" | ":/"))).then_some(rest)
}

fn notice(rule: Rule) -> String {
    let why = if rule == Rule::SandboxRead { "is outside the folders that may be read" } else { "is a secret file" };
    format!("[The content is withheld, since this {why}.] [hookwall {}]", rule.id())
}
