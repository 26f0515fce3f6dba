//! What the argument of a tool that nobody has described probably means, going by the names.

use crate::model::hosts;
use crate::model::intent::Meaning;
use crate::model::patch::is_patch;
use crate::support::names::{lists, words_of};

fn any_of(words: &[String], wanted: &str) -> bool {
    words.iter().any(|word| lists(wanted, word))
}

/// The meaning, and whether it is only a guess.
pub fn meaning_of(tool: &str, field: &str, value: &str) -> (Meaning, bool) {
    let (field, verb) = (words_of(field), words_of(tool.rsplit("__").next().unwrap_or(tool)));
    let noun = field.last().map(std::slice::from_ref).unwrap_or_default();
    let names_path = any_of(
        noun,
        "path paths file files filename filenames filepath dir directory folder cwd source src destination dest \
         target from to",
    );
    match hosts::scheme_of(value) {
        Some(_) if names_path || any_of(noun, "url urls uri href link endpoint") => return (Meaning::Url, false),
        _ if any_of(noun, "url urls host hostname") && value.contains('.') && !value.starts_with(['/', '.']) => {
            return (Meaning::Url, false);
        }
        _ => {}
    }
    if any_of(noun, "sql statement statements") || (any_of(noun, "query queries") && !any_of(&verb, "search find")) {
        return (Meaning::Sql, false);
    }
    if is_patch(value) && (any_of(&verb, "patch apply") || (any_of(noun, "patch diff") && any_of(&verb, "edit"))) {
        return (Meaning::Patch, false);
    }
    if any_of(&verb, "bash shell sh terminal exec execute run command process start spawn call cli") {
        let is_guess = !any_of(&verb, "bash shell sh terminal");
        if any_of(noun, "command commands cmd script") {
            return (Meaning::Command, is_guess);
        }
        if any_of(noun, "argv args arguments") && !value.contains(char::is_whitespace) {
            return (Meaning::Argv, is_guess);
        }
        if any_of(noun, "cwd workdir dir directory") || any_of(&field, "working dir") {
            return (Meaning::Cwd, is_guess);
        }
    }
    // A review comment or a ticket names the file that it is about.
    let is_remark = any_of(
        &verb,
        "comment comments review finding findings issue ticket annotate annotation diagnostics todo report",
    ) && !any_of(&verb, "upload attach attachment read save write export import generate");
    if !names_path || is_remark || value.contains('\n') {
        return (Meaning::Text, false);
    }
    // Such a tool may as well work on a repository or a bucket, so only a plainly local path is taken at its word.
    let is_guess =
        !(value.starts_with(['/', '~']) && (any_of(&verb, "file files directory folder") || tool.contains("file")));
    let meaning = match () {
        () if any_of(&verb, "delete remove rm unlink trash") => Meaning::Delete,
        () if any_of(&field, "source src from input") && !any_of(&verb, "move rename") => Meaning::Read,
        () if any_of(&field, "destination dest output out save")
            || any_of(&verb, "write edit create save append update move rename patch replace put mkdir") =>
        {
            Meaning::Write
        }
        () if any_of(&verb, "list ls tree info stat exists glob") || any_of(noun, "dir directory folder cwd") => {
            Meaning::List
        }
        () => Meaning::Read,
    };
    (meaning, is_guess)
}
