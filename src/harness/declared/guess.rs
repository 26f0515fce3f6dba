//! What the argument of a tool that nobody has described probably means, going by the names.

use crate::model::hosts;
use crate::model::intent::Meaning;
use crate::model::patch::is_patch;
use crate::support::names::{lists, words_of};

const PATH_NOUNS: &str = "path paths file files filename filenames filepath dir directory folder cwd source src \
                          destination dest target from to";

/// The meaning, and whether it is only a guess.
pub fn meaning_of(tool: &str, field: &str, value: &str) -> (Meaning, bool) {
    let names = ArgumentNames { tool: words_of(tool.rsplit("__").next().unwrap_or(tool)), field: words_of(field) };
    if let Some(meaning) = names.by_form(value) {
        return (meaning, false);
    }
    if let Some(meaning) = names.in_command(value) {
        return (meaning, !names.tool_says("bash shell sh terminal"));
    }
    if !names.field_is(PATH_NOUNS) || names.is_remark() || value.contains('\n') {
        return (Meaning::Text, false);
    }
    // Such a tool may as well work on a repository or a bucket, so only a plainly local path is taken at its word.
    let is_local =
        value.starts_with(['/', '~']) && (names.tool_says("file files directory folder") || tool.contains("file"));
    (names.of_path(), !is_local)
}

/// The words in the names of a tool and of one of its fields.
struct ArgumentNames {
    tool: Vec<String>,
    field: Vec<String>,
}

impl ArgumentNames {
    fn tool_says(&self, wanted: &str) -> bool {
        self.tool.iter().any(|word| lists(wanted, word))
    }

    fn field_says(&self, wanted: &str) -> bool {
        self.field.iter().any(|word| lists(wanted, word))
    }

    /// The last word is the noun: `source_url` is a URL.
    fn field_is(&self, nouns: &str) -> bool {
        self.field.last().is_some_and(|noun| lists(nouns, noun))
    }

    /// An address, SQL or a patch, which mean the same in any tool.
    fn by_form(&self, value: &str) -> Option<Meaning> {
        let is_url = hosts::scheme_of(value).is_some()
            && (self.field_is(PATH_NOUNS) || self.field_is("url urls uri href link endpoint"));
        let is_host = self.field_is("url urls host hostname") && value.contains('.') && !value.starts_with(['/', '.']);
        let is_query = self.field_is("query queries") && !self.tool_says("search find");
        let takes_patch = self.tool_says("patch apply") || (self.field_is("patch diff") && self.tool_says("edit"));
        if is_url || is_host {
            Some(Meaning::Url)
        } else if is_query || self.field_is("sql statement statements") {
            Some(Meaning::Sql)
        } else {
            (takes_patch && is_patch(value)).then_some(Meaning::Patch)
        }
    }

    /// A part of what a tool runs.
    fn in_command(&self, value: &str) -> Option<Meaning> {
        if !self.tool_says("bash shell sh terminal exec execute run command process start spawn call cli") {
            None
        } else if self.field_is("command commands cmd script") {
            Some(Meaning::Command)
        } else if self.field_is("argv args arguments") && !value.contains(char::is_whitespace) {
            Some(Meaning::Argv)
        } else {
            (self.field_is("cwd workdir dir directory") || self.field_says("working dir")).then_some(Meaning::Cwd)
        }
    }

    /// A review comment or a ticket names the file that it is about.
    fn is_remark(&self) -> bool {
        self.tool_says(
            "comment comments review finding findings issue ticket annotate annotation diagnostics todo report",
        ) && !self.tool_says("upload attach attachment read save write export import generate")
    }

    fn of_path(&self) -> Meaning {
        if self.tool_says("delete remove rm unlink trash") {
            Meaning::Delete
        } else if self.field_says("source src from input") && !self.tool_says("move rename") {
            Meaning::Read
        } else if self.field_says("destination dest output out save")
            || self.tool_says("write edit create save append update move rename patch replace put mkdir")
        {
            Meaning::Write
        } else if self.tool_says("list ls tree info stat exists glob") || self.field_is("dir directory folder cwd") {
            Meaning::List
        } else {
            Meaning::Read
        }
    }
}
