//! Makefiles, as a list of statements. Nothing is expanded here, since what a line means depends on those before it.

use super::Manifest;

#[derive(Debug, Default)]
pub struct Makefile(pub Vec<Directive>);

#[derive(Debug, PartialEq, Eq)]
pub enum Directive {
    Assign(Definition),
    /// `targets: NAME = value`
    AssignFor(String, Definition),
    Rule {
        targets: String,
        prerequisites: String,
    },
    /// A line of the last rule's recipe.
    Recipe(String),
    If(Conditional),
    Else(Option<Conditional>),
    EndIf,
    Include(String),
    /// With no names, it exports all.
    Export(String),
    Undefine(String),
    /// A line that means whatever it expands to, such as `$(eval …)`.
    Expand(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: String,
    pub flavour: MacroFlavour,
    pub value: String,
    pub exported: bool,
    /// It wins over the command line.
    pub overrides: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MacroFlavour {
    /// `=`
    Recursive,
    /// `:=`
    Simple,
    /// `?=`
    IfUndefined,
    /// `+=`
    Append,
    /// `!=`
    Shell,
}

/// `ifeq` and its kin. Without a second side, it asks whether a variable is defined.
#[derive(Debug, PartialEq, Eq)]
pub struct Conditional {
    pub left: String,
    pub right: Option<String>,
    pub negated: bool,
}

impl Manifest for Makefile {
    fn parse(text: &str) -> Self {
        let (mut lines, mut directives) = (logical_lines(text), Vec::new());
        let (mut prefix, mut in_rule) = ('\t', false);
        while let Some(line) = lines.next() {
            if let Some(recipe) = line.strip_prefix(prefix).filter(|_| in_rule) {
                directives.push(Directive::Recipe(recipe.replace(&format!("\\\n{prefix}"), "\\\n")));
                continue;
            }
            let (statement, comment) = split_comment(line);
            let statement = joined(statement).replace("\\#", "#");
            let Some((directive, recipe)) = directive(statement.trim_start(), &mut lines) else { continue };
            match &directive {
                Directive::If(_) | Directive::Else(_) | Directive::EndIf => {}
                Directive::Assign(Definition { name, value, .. }) if name == ".RECIPEPREFIX" => {
                    prefix = value.chars().next().unwrap_or('\t');
                }
                other => in_rule = matches!(other, Directive::Rule { .. }),
            }
            directives.push(directive);
            directives.extend(recipe.map(|recipe| Directive::Recipe([recipe, comment].concat())));
        }
        Self(directives)
    }
}

/// The lines, each with those that a backslash adds to it.
pub fn logical_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut backslashes = 0;
    text.split(move |next| {
        let ends = next == '\n' && backslashes % 2 == 0;
        backslashes = if next == '\\' { backslashes + 1 } else { 0_usize };
        ends
    })
}

fn joined(line: &str) -> String {
    let mut parts = line.split("\\\n");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |mut line, part| {
        line.truncate(line.trim_end().len());
        line + " " + part.trim_start()
    })
}

/// The characters that are in no `$(…)` or `${…}`, each with its place.
fn outside_references(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut previous) = (0_usize, ' ');
    text.char_indices().filter(move |&(_, next)| {
        let was_outside = depth == 0;
        match next {
            '(' | '{' if depth > 0 || previous == '$' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = next;
        was_outside && depth == 0
    })
}

/// The text before and after the first `mark` that is in no reference, and has no backslash before it.
pub fn split_outside(text: &str, mark: char) -> Option<(&str, &str)> {
    let is_escaped = |at: usize| text.get(..at).is_some_and(|before| before.ends_with('\\'));
    let (at, _) = outside_references(text).find(|&(at, next)| next == mark && !is_escaped(at))?;
    Some((text.get(..at)?, text.get(at + 1..)?))
}

fn split_comment(line: &str) -> (&str, &str) {
    split_outside(line, '#').map_or((line, ""), |(before, _)| line.split_at(before.len()))
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find([' ', '\t', '(']).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// What one line says, and the recipe that follows a rule's `;`. A `define` takes further `lines`.
fn directive<'l, 't>(line: &'l str, lines: &mut impl Iterator<Item = &'t str>) -> Option<(Directive, Option<&'l str>)> {
    let (word, rest) = first_word(line);
    let directive = match word {
        _ if line.is_empty() => return None,
        _ if let Some(conditional) = conditional(line) => Directive::If(conditional),
        "else" => Directive::Else(conditional(rest)),
        "endif" => Directive::EndIf,
        _ if let Some(definition) = definition(line, lines) => Directive::Assign(definition),
        "include" | "-include" | "sinclude" => Directive::Include(rest.to_owned()),
        "export" => Directive::Export(rest.to_owned()),
        "undefine" => Directive::Undefine(rest.to_owned()),
        "unexport" | "vpath" => return None,
        _ => return Some(rule(line).unwrap_or_else(|| (Directive::Expand(line.to_owned()), None))),
    };
    Some((directive, None))
}

fn rule(line: &str) -> Option<(Directive, Option<&str>)> {
    let (targets, rest) = split_outside(line, ':')?;
    let (targets, rest) = (targets.trim_end_matches('&').to_owned(), rest.trim_start_matches(':').trim_start());
    let (prerequisites, recipe) = split_outside(rest, ';').map_or((rest, None), |(head, recipe)| (head, Some(recipe)));
    if split_outside(prerequisites, '=').is_some() {
        return Some((Directive::AssignFor(targets, definition(rest, &mut std::iter::empty())?), None));
    }
    Some((Directive::Rule { targets, prerequisites: prerequisites.to_owned() }, recipe))
}

/// `NAME = value` and its kin, in a makefile or on make's command line.
pub fn definition<'t>(mut line: &str, lines: &mut impl Iterator<Item = &'t str>) -> Option<Definition> {
    let (mut exported, mut overrides, mut is_block) = (false, false, false);
    while let (word @ ("export" | "override" | "private" | "define"), rest) = first_word(line)
        && !rest.is_empty()
        && !rest.starts_with(['=', ':', '+', '?', '!'])
    {
        exported |= word == "export";
        overrides |= word == "override";
        is_block |= word == "define";
        line = rest;
    }
    let (head, value) = split_outside(line, '=').or(is_block.then_some((line, "")))?;
    let flavour = match head.chars().next_back() {
        Some(':') => MacroFlavour::Simple,
        Some('?') => MacroFlavour::IfUndefined,
        Some('+') => MacroFlavour::Append,
        Some('!') => MacroFlavour::Shell,
        _ => MacroFlavour::Recursive,
    };
    let name = head.trim_end_matches([':', '?', '+', '!']).trim();
    if split_outside(name, ':').is_some() {
        return None;
    }
    let value = if is_block { block(lines) } else { value.trim_start().to_owned() };
    Some(Definition { name: name.to_owned(), flavour, value, exported, overrides })
}

/// The lines up to the `endef` that closes a `define`.
fn block<'t>(lines: &mut impl Iterator<Item = &'t str>) -> String {
    let mut depth = 1;
    let inside = lines.take_while(|line| {
        match first_word(line.trim_start_matches(' ')).0 {
            "define" => depth += 1,
            "endef" => depth -= 1,
            _ => {}
        }
        depth > 0
    });
    inside.map(joined).collect::<Vec<_>>().join("\n")
}

fn conditional(line: &str) -> Option<Conditional> {
    let (word, rest) = first_word(line);
    let (left, right) = match word {
        "ifdef" | "ifndef" => (rest.trim(), None),
        "ifeq" | "ifneq" => sides(rest.trim()).map_or((rest, Some("")), |(left, right)| (left, Some(right))),
        _ => return None,
    };
    Some(Conditional { left: left.to_owned(), right: right.map(str::to_owned), negated: word.starts_with("ifn") })
}

/// The two sides of `(a, b)` or `"a" "b"`.
fn sides(text: &str) -> Option<(&str, &str)> {
    if let Some(inside) = text.strip_prefix('(') {
        let (left, right) = split_outside(inside.strip_suffix(')')?, ',')?;
        return Some((left.trim_end(), right.trim_start()));
    }
    let (left, right) = text.get(1..)?.split_once(text.chars().next()?)?;
    Some((left, right.trim().trim_matches(['"', '\''])))
}
