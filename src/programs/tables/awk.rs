//! As much of awk's language as it takes to see where a program reaches outside its input.

use crate::paths::HOLE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Run,
    Read,
    Write,
    Variable,
}

/// The string literals that name a command, a file or a variable. What is joined onto one is a hole.
pub fn reaches(program: &str) -> Vec<(Reach, String)> {
    // With the escaped quotes out of the way, code and literals take turns.
    let program = program.replace("\\\"", "'");
    let pieces: Vec<_> = program.split('"').collect();
    let mut found = Vec::new();
    let mut in_print = false;
    for window in pieces.windows(3).step_by(2) {
        let [before, literal, after] = window else { continue };
        let statement = before.rsplit([';', '{', '}', '\n']).next().unwrap_or_default();
        in_print = statement.contains("print") || (in_print && statement == *before);
        let after = after.trim_start();
        if let Some(reach) = reach_of(before.trim_end(), after, in_print) {
            let is_whole = after.is_empty() || after.starts_with([')', ']', '|', ';', '}']);
            found.push((reach, if is_whole { (*literal).to_owned() } else { format!("{literal}{HOLE}") }));
        }
    }
    found
}

/// Whether a variable is among what the program prints, or puts into a line.
pub fn prints(program: &str, variable: &str) -> bool {
    let code: String = program.split('"').step_by(2).collect();
    code.split([';', '{', '}', '\n']).any(|statement| {
        let words = statement.split(|next: char| !next.is_ascii_alphanumeric() && next != '_');
        let mut output = words.skip_while(|word| !matches!(*word, "print" | "printf" | "sub" | "gsub"));
        output.find(|word| *word == variable || *word == "length") == Some(variable)
    })
}

fn reach_of(before: &str, after: &str, in_print: bool) -> Option<Reach> {
    let is_piped_to = in_print && before.ends_with('|') && !before.ends_with("||");
    let is_piped_from = after.strip_prefix('|').is_some_and(|rest| rest.trim_start().starts_with("getline"));
    match before {
        _ if before.ends_with("system(") || is_piped_to || is_piped_from => Some(Reach::Run),
        _ if before.ends_with('<') && before.contains("getline") => Some(Reach::Read),
        _ if before.ends_with('>') && in_print => Some(Reach::Write),
        _ => before.ends_with("ENVIRON[").then_some(Reach::Variable),
    }
}
