//! As much of sed's language as it takes to see where a script reaches outside its input.

/// The `r`, `w` and `e` commands of a script, and those flags of `s`, each with its argument.
pub fn outside_commands(script: &str) -> Vec<(char, &str)> {
    commands(script).into_iter().filter(|(command, _)| "rRwWe".contains(*command)).collect()
}

/// Those, and the commands and flags that print.
pub fn commands(script: &str) -> Vec<(char, &str)> {
    let mut found = Vec::new();
    let mut chars = script.chars();
    while let Some(command) = chars.next() {
        let rest = chars.as_str();
        let split_line = || rest.split_once('\n').unwrap_or((rest, ""));
        chars = match command {
            '/' => past(rest, '/'),
            's' | 'y' | '\\' => {
                let Some(delimiter) = chars.next() else { break };
                let rest = past(chars.as_str(), delimiter);
                if command == '\\' {
                    rest
                } else {
                    past(rest, delimiter)
                        .trim_start_matches(|flag: char| "giImM".contains(flag) || flag.is_ascii_digit())
                }
            }
            'r' | 'R' | 'w' | 'W' | 'e' => {
                let (line, next_lines) = split_line();
                found.push((command, line.trim()));
                next_lines
            }
            'a' | 'i' | 'c' | 'p' | 'P' | 'l' | '=' | 'F' => {
                found.push((command, ""));
                if "aic".contains(command) { past(rest, '\n') } else { rest }
            }
            '#' => split_line().1,
            ':' | 'b' | 't' | 'T' => rest.trim_start_matches(|next| !matches!(next, ';' | '\n')),
            _ => rest,
        }
        .chars();
    }
    found
}

/// What follows the first `delimiter` that has no backslash before it.
fn past(text: &str, delimiter: char) -> &str {
    let mut chars = text.chars();
    while let Some(next) = chars.next().filter(|&next| next != delimiter) {
        if next == '\\' {
            chars.next();
        }
    }
    chars.as_str()
}
