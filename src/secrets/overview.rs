//! What can be said of a dotenv file without showing a value.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use serde::Serialize;

use super::dotenv::{self, Variable};
use super::hidden::{hidden_spans, is_blank_form, is_stray_key};
use super::{is_dotenv, is_template, values};
use crate::paths::{self, Disk, Follow, Kind, Location};
use crate::shell;
use crate::support::budget::Pace;

const TEMPLATE_ENDINGS: [&str; 5] = [".example", ".sample", ".template", ".dist", ".defaults"];
/// A longer name is more likely a line of some value.
const MAX_NAME_BYTES: usize = 80;

#[derive(Debug, Serialize)]
pub struct Overview {
    pub path: String,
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
    /// A secret's place, still with the template's value, or with one such as `changeme`.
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
        let path = Some(paths::join(folder, &name)).filter(|path| disk.kind(path) == Kind::File)?;
        Some((name, paths::read_text(&path, &disk.budget)?))
    })
}

/// Of the dotenv file at an absolute path, or of each in that folder. Where only a template is there, `.env` is missing.
pub fn overviews(path: &str) -> Result<Vec<Overview>, NoOverview> {
    let disk = Disk::new(Pace::Patient, true, None);
    let place = disk.locate(&Location::unknown(), path, Follow::All);
    let mut files = vec![place.written.clone()];
    if place.kind == Kind::Folder {
        let entries = disk.entries(&place.real).into_iter().map(|(name, _)| disk.locate(&place, &name, Follow::All));
        let is_wanted =
            |file: &Location| file.kind == Kind::File && is_dotenv(&file.written) && !is_template(&file.written);
        files = entries.filter(is_wanted).map(|file| file.written).collect();
        files.sort();
        let usual = paths::join(&place.written, ".env");
        files.extend((files.is_empty() && template_of(&usual, &disk).is_some()).then_some(usual));
    }
    match () {
        () if files.is_empty() => Err(NoOverview::NoneInFolder),
        () if !files.iter().all(|file| is_dotenv(file)) && !place.exists() => Err(NoOverview::Missing),
        () if !files.iter().all(|file| is_dotenv(file)) => Err(NoOverview::NotDotenv),
        () => files.iter().map(|file| Overview::of(file, &disk).ok_or(NoOverview::Unreadable)).collect(),
    }
}

#[derive(Clone, Copy, Debug)]
pub enum NoOverview {
    Missing,
    NoneInFolder,
    NotDotenv,
    Unreadable,
}

impl fmt::Display for NoOverview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "there is no such file or folder",
            Self::NoneInFolder => "there is no dotenv file in this folder",
            Self::NotDotenv => "this is not named as a dotenv file is (.env, .env.local, prod.env)",
            Self::Unreadable => "a dotenv file there cannot be read",
        })
    }
}

impl Overview {
    /// Of the dotenv file at this path. `None` if it is there and cannot be read.
    pub fn of(path: &str, disk: &Disk) -> Option<Self> {
        let exists = disk.kind(path) != Kind::Missing;
        let read = || disk.is_visible().then(|| paths::read_text(path, &disk.budget)).flatten();
        let text = if exists { read()? } else { String::new() };
        let (template, examples) = template_of(path, disk).unzip();
        let examples = examples.unwrap_or_default();
        // It is parsed three times, and each value is looked at.
        disk.budget.spend((text.len() + examples.len()) / 4).then_some(())?;
        let sheet = Sheet::new(&text, hidden_spans(path, &text, &examples)?);
        let examples = dotenv::parse(&examples).into_iter().filter(|example| is_showable(&example.name));
        let examples: BTreeMap<_, _> = examples.map(|example| (example.name, example.value)).collect();

        let state = |it: &Variable| match examples.get(&it.name) {
            _ if it.value.is_empty() => Filling::Empty,
            _ if sheet.is_hidden(it.span.clone()) => Filling::Secret,
            Some(example) if *example == it.value && values::is_secret_name(&it.name) => Filling::StandIn,
            _ if is_blank_form(&it.value) && values::is_secret_name(&it.name) => Filling::StandIn,
            _ => Filling::Plain,
        };
        let describe = |it: &Variable| VariableState {
            name: it.name.clone(),
            line: sheet.line_of(it.span.start),
            state: state(it),
        };
        let variables = sheet.variables.iter().filter(|it| !sheet.is_overridden(it)).map(describe).collect();
        let missing = examples.keys().filter(|name| !sheet.last.contains_key(*name)).cloned().collect();
        let mut problems = whole_file_problems(path, &text, disk);
        // direnv's file is a shell script, and no other loader reads it.
        if !paths::file_name(path).starts_with(".envrc") {
            problems.extend(sheet.misread_values().chain(sheet.loose_lines()));
        }
        problems.sort_by_key(|problem| problem.line);
        Some(Self { path: path.to_owned(), exists, variables, template, missing, problems })
    }
}

/// A dotenv file's text, with where its lines, assignments and secrets are.
struct Sheet<'t> {
    text: &'t str,
    line_ends: Vec<usize>,
    hidden: Vec<Range<usize>>,
    variables: Vec<Variable>,
    /// Where the last value of each name starts.
    last: BTreeMap<String, usize>,
}

impl<'t> Sheet<'t> {
    fn new(text: &'t str, hidden: Vec<Range<usize>>) -> Self {
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        let mut sheet = Self { text, line_ends, hidden, variables: Vec::new(), last: BTreeMap::new() };
        // A line of a value that lacks its quotes can look like an assignment.
        let is_named =
            |it: &Variable| is_showable(&it.name) && !sheet.is_hidden(line_start(text, it.span.start)..it.span.start);
        sheet.variables = dotenv::parse(text).into_iter().filter(is_named).collect();
        sheet.last = sheet.variables.iter().map(|it| (it.name.clone(), it.span.start)).collect();
        sheet
    }

    fn line_of(&self, at: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < at)
    }

    fn is_hidden(&self, span: Range<usize>) -> bool {
        let next = self.hidden.get(self.hidden.partition_point(|hidden| hidden.end <= span.start));
        next.is_some_and(|hidden| hidden.start < span.end)
    }

    fn is_overridden(&self, variable: &Variable) -> bool {
        self.last.get(&variable.name) != Some(&variable.span.start)
    }

    fn misread_values(&self) -> impl Iterator<Item = Misreading> {
        self.variables.iter().filter_map(|it| {
            let overridden =
                self.is_overridden(it).then_some("is set again further down, and most loaders take the last");
            let problem = overridden.or_else(|| problem_in(it, self.text))?;
            Some(Misreading { line: Some(self.line_of(it.span.start)), name: Some(it.name.clone()), problem })
        })
    }

    fn loose_lines(&self) -> impl Iterator<Item = Misreading> {
        let is_taken = |line: usize| {
            let next = self.variables.get(self.variables.partition_point(|it| self.line_of(it.span.end) < line));
            next.is_some_and(|it| self.line_of(it.span.start) <= line)
        };
        let is_loose =
            move |(line, content): &(usize, &str)| !content.is_empty() && !content.starts_with('#') && !is_taken(*line);
        let problem = "is no NAME=value line; a value of several lines needs double quotes";
        let lines = (1..).zip(self.text.lines().map(str::trim));
        lines.filter(is_loose).map(move |(line, _)| Misreading { line: Some(line), name: None, problem })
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
    // `$HOME` is meant to be expanded.
    let expands = |(_, after): (&str, &str)| {
        after.chars().take_while(char::is_ascii_alphanumeric).any(|next| !next.is_uppercase())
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
