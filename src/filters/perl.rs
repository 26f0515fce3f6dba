//! The Perl one-liners that are sed scripts in another spelling.

use super::split_unescaped;

/// What separates the parts of a script that is made here. No pattern holds it.
const DELIMITER: char = '\u{2}';

/// The script for `sed -E` that does what `code` does to each line, if that is only to replace or to pick.
pub fn as_sed(code: &str) -> Option<String> {
    let code = code.trim().trim_end_matches(';');
    if let Some((printed, pattern)) = code.strip_prefix("print").and_then(|rest| rest.split_once(" if ")) {
        return picking(printed.trim(), pattern);
    }
    if let Some((pattern, printed)) = code.split_once(" and print").or_else(|| code.split_once(" && print")) {
        return picking(printed.trim(), pattern);
    }
    if let Some(pattern) = code.strip_prefix("print unless ") {
        return Some(format!("\\{DELIMITER}{}{DELIMITER}!p", lone_pattern(pattern)?));
    }
    let (mut script, mut rest) = (String::new(), code);
    while !rest.is_empty() {
        let mut chars = rest.strip_prefix('s')?.chars();
        let delimiter = chars.next().filter(|delimiter| "/|#!,~".contains(*delimiter))?;
        let (pattern, after) = split_unescaped(chars.as_str(), delimiter)?;
        let (replacement, after) = split_unescaped(after, delimiter)?;
        let (flags, after) = after.split_once(';').unwrap_or((after, ""));
        flags.trim().chars().all(|flag| "gi".contains(flag)).then_some(())?;
        let (pattern, replacement) = (plain_pattern(pattern)?, sed_replacement(replacement)?);
        script += &format!("s{DELIMITER}{pattern}{DELIMITER}{replacement}{DELIMITER}{flags};");
        rest = after.trim_start();
    }
    Some(script)
}

/// `print PRINTED if PATTERN`
fn picking(printed: &str, pattern: &str) -> Option<String> {
    let pattern = lone_pattern(pattern)?;
    if printed.is_empty() {
        return Some(format!("\\{DELIMITER}{pattern}{DELIMITER}p"));
    }
    let quoted = printed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|text| !text.contains('"'));
    let text = quoted.or((printed.len() == 2 && printed.starts_with('$')).then_some(printed))?;
    let replacement = sed_replacement(text.trim_end_matches("\\n"))?;
    Some(format!("s{DELIMITER}^.*?(?:{pattern}).*{DELIMITER}{replacement}{DELIMITER}p"))
}

fn lone_pattern(code: &str) -> Option<&str> {
    let (pattern, after) = split_unescaped(code.trim().strip_prefix('/')?, '/')?;
    plain_pattern(pattern).filter(|_| after.is_empty())
}

/// A pattern that holds no variable and no code.
fn plain_pattern(pattern: &str) -> Option<&str> {
    let interpolates = pattern
        .split(['$', '@'])
        .skip(1)
        .any(|after| after.starts_with(|next: char| next.is_alphanumeric() || "{_$".contains(next)));
    (!interpolates && !pattern.contains("?{") && !pattern.contains("*{") && !pattern.contains(DELIMITER))
        .then_some(pattern)
}

/// A replacement in which `$1` is a group, as sed spells it. `None` if it holds another variable.
pub fn sed_replacement(replacement: &str) -> Option<String> {
    let has_array = replacement.split('@').skip(1).any(|after| after.starts_with(['{', '$']));
    let replacement = Some(replacement).filter(|text| !has_array && !text.contains(DELIMITER))?.replace('&', "\\&");
    let mut pieces = replacement.split('$');
    let mut spelled = pieces.next()?.to_owned();
    for piece in pieces {
        let (group, rest) =
            piece.strip_prefix('{').map_or(piece.split_at_checked(1), |braced| braced.split_once('}'))?;
        spelled += &format!("\\{}{rest}", group.parse::<u8>().ok().filter(|group| *group < 10)?);
    }
    Some(spelled)
}
