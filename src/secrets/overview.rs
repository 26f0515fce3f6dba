//! What can be said of a dotenv file without showing a value.

use std::collections::BTreeMap;

use serde::Serialize;

use super::dotenv::{self, Variable};
use super::hidden::{hidden_spans, is_stray_key};
use super::values;
use crate::paths::{self, Disk};
use crate::shell;

const TEMPLATE_ENDINGS: [&str; 5] = [".example", ".sample", ".template", ".dist", ".defaults"];
/// A longer name is more likely a line of some value.
const MAX_NAME_BYTES: usize = 80;

#[derive(Debug, Serialize)]
pub struct Overview {
    pub exists: bool,
    /// In the order of the lines that count.
    pub variables: Vec<VariableState>,
    /// The template's file name.
    pub template: Option<String>,
    /// The template's names that the file lacks.
    pub missing: Vec<String>,
    pub problems: Vec<Misreading>,
}

#[derive(Debug, Serialize)]
pub struct VariableState {
    pub name: String,
    pub line: usize,
    pub state: Filling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Filling {
    Plain,
    Secret,
    Empty,
    /// A secret's place, still with the value that the template has there.
    StandIn,
}

/// Something that loaders disagree on, or that none reads as it was meant.
#[derive(Debug, Serialize)]
pub struct Misreading {
    /// `None` for the file as a whole.
    pub line: Option<usize>,
    pub name: Option<String>,
    pub problem: &'static str,
}

/// The file name and the text of the template beside a dotenv file: `.env.local.example`, or else `.env.example`.
pub fn template_of(path: &str, disk: &Disk) -> Option<(String, String)> {
    let (folder, name) = (paths::parent(path)?, paths::file_name(path));
    let stems = [name, ".env"].into_iter().take(if name == ".env" { 1 } else { 2 });
    let names = stems.flat_map(|stem| TEMPLATE_ENDINGS.map(|ending| [stem, ending].concat()));
    let mut names = names.chain(["env.example", "example.env", "sample.env"].map(String::from));
    names.find_map(|name| {
        // A link could lead to any file.
        let path = Some(paths::join(folder, &name)).filter(|path| disk.kind(path) == paths::Kind::File)?;
        Some((name, paths::read_text(&path, &disk.budget)?))
    })
}

impl Overview {
    /// Of the dotenv file at this real path. `None` if it is there and cannot be read.
    pub fn of(path: &str, disk: &Disk) -> Option<Self> {
        let exists = disk.kind(path) != paths::Kind::Missing;
        let text =
            if exists { disk.is_visible().then(|| paths::read_text(path, &disk.budget))?? } else { String::new() };
        let (template, examples) = template_of(path, disk).unzip();
        let examples = examples.unwrap_or_default();
        // It is parsed three times, and each value is looked at.
        disk.budget.spend((text.len() + examples.len()) / 4).then_some(())?;
        let hidden = hidden_spans(path, &text, &examples)?;
        let starts: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_of = |at: usize| 1 + starts.partition_point(|&end| end < at);
        let (all, examples) = (dotenv::parse(&text), dotenv::parse(&examples));
        let is_hidden = |from: usize, to: usize| {
            hidden.get(hidden.partition_point(|span| span.end <= from)).is_some_and(|span| span.start < to)
        };
        // A line of a value that lacks its quotes can look like an assignment.
        let is_named =
            |it: &&Variable| is_showable(&it.name) && !is_hidden(line_start(&text, it.span.start), it.span.start);
        let assigned: Vec<_> = all.iter().filter(is_named).collect();
        let last: BTreeMap<_, _> = assigned.iter().map(|it| (it.name.as_str(), it.span.start)).collect();
        let example_values: BTreeMap<_, _> = examples.iter().map(|it| (it.name.as_str(), it.value.as_str())).collect();

        let (mut variables, mut problems) = (Vec::new(), whole_file_problems(path, &text, disk));
        let is_script = paths::file_name(path).starts_with(".envrc");
        for it in &assigned {
            let (name, line) = (it.name.clone(), line_of(it.span.start));
            let is_overridden = last.get(it.name.as_str()) != Some(&it.span.start);
            let problem = if is_overridden {
                Some("is set again further down, and most loaders take the last")
            } else {
                problem_in(it, &text)
            };
            problems.extend(problem.filter(|_| !is_script).map(|problem| Misreading {
                line: Some(line),
                name: Some(name.clone()),
                problem,
            }));
            let state = match example_values.get(it.name.as_str()) {
                _ if it.value.is_empty() => Filling::Empty,
                _ if is_hidden(it.span.start, it.span.end) => Filling::Secret,
                Some(example) if *example == it.value && values::is_secret_name(&it.name) => Filling::StandIn,
                _ => Filling::Plain,
            };
            variables.extend((!is_overridden).then_some(VariableState { name, line, state }));
        }
        let lines_taken: Vec<_> = assigned.iter().map(|it| line_of(it.span.start)..=line_of(it.span.end)).collect();
        for (line, content) in (1..).zip(text.lines().map(str::trim)).filter(|_| !is_script) {
            let taken = lines_taken.get(lines_taken.partition_point(|taken| *taken.end() < line));
            if !content.is_empty() && !content.starts_with('#') && !taken.is_some_and(|taken| taken.contains(&line)) {
                let problem = "is no NAME=value line; a value of several lines needs double quotes";
                problems.push(Misreading { line: Some(line), name: None, problem });
            }
        }
        problems.sort_by_key(|problem| problem.line);
        let mut listed = std::collections::BTreeSet::new();
        let missing = examples
            .iter()
            .filter(|it| is_showable(&it.name) && !last.contains_key(it.name.as_str()) && listed.insert(&it.name));
        Some(Self { exists, variables, template, missing: missing.map(|it| it.name.clone()).collect(), problems })
    }
}

fn is_showable(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES && !is_stray_key(name)
}

fn line_start(text: &str, at: usize) -> usize {
    text.get(..at).and_then(|before| before.rfind(['\n', '\r'])).map_or(0, |end| end + 1)
}

fn whole_file_problems(path: &str, text: &str, disk: &Disk) -> Vec<Misreading> {
    let start = paths::read_start(path, 4, &disk.budget).unwrap_or_default();
    let found = [
        (start.starts_with("\u{fffd}\u{fffd}"), "is saved as UTF-16, which few loaders read; save it as UTF-8"),
        (
            start.starts_with('\u{feff}'),
            "starts with a byte order mark, which some loaders take for a part of the first name",
        ),
        (
            text.contains("\r\n"),
            "has CRLF line ends, so a shell that sources it puts a carriage return into each value",
        ),
    ];
    found
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, problem)| Misreading { line: None, name: None, problem })
        .collect()
}

fn problem_in(variable: &Variable, text: &str) -> Option<&'static str> {
    let head = text.get(line_start(text, variable.span.start)..variable.span.start)?;
    let raw = text.get(variable.span.clone())?;
    let quote = head.chars().next_back().filter(|last| "\"'`".contains(*last));
    let (has_equals, is_bare) = (head.contains('='), quote.is_none());
    let expands = |(_, after): (&str, &str)| {
        after.starts_with(|next: char| next.is_ascii_alphanumeric()) && after.contains(char::is_lowercase)
    };
    Some(match () {
        () if !has_equals => "has a colon for its =, which most loaders do not read",
        () if !shell::is_name(&variable.name) => "is no name that a shell can set",
        () if is_bare && raw.starts_with(['"', '\'']) => "opens a quote that is not closed",
        () if is_bare && raw.starts_with(['“', '‘', '”']) => {
            "has typographic quotes, which become a part of the value"
        }
        () if head.contains(" =") || (head.contains("= ") && !raw.is_empty()) => {
            "has a blank beside its =, which shells and docker run do not accept"
        }
        () if is_bare && raw.contains('#') => "has a # outside quotes, where Node and dotenv end the value",
        () if quote != Some('\'') && raw.split_once('$').is_some_and(expands) => {
            "has a $ outside single quotes, which shells and Compose expand"
        }
        () if is_bare && !raw.contains("$(") && raw.contains([' ', '&', ';', '|', '<', '>', '(', ')']) => {
            "needs quotes if a shell is to source the file"
        }
        () => return None,
    })
}
