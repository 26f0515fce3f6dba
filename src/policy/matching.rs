//! Users' names, hosts and patterns, compiled once.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::Regex;

use super::Invalid;
use super::values::Matcher;
use crate::model::conventions::Conventions;
use crate::model::hosts;
use crate::paths::Pattern;

/// Up to this many bytes of literals, a DFA's speed is worth its memory.
const MAX_DFA_BYTES: usize = 32 << 10;
/// Regexes are joined into alternations of this many, which stay small enough for the lazy DFA.
const REGEXES_PER_GROUP: usize = 256;
/// An automaton gets through about this many bytes in one unit of the budget.
const BYTES_PER_UNIT: usize = 256;

/// Names in which `*` stands for any text.
#[derive(Clone, Debug, Default)]
pub struct Names(Vec<Pattern>);

impl Names {
    pub fn new(names: &[String]) -> Self {
        Self(names.iter().map(|name| Pattern::new(&Pattern::escape(name).replace("\\*", "*"))).collect())
    }

    pub fn of_tools(names: &[String], conventions: &Conventions) -> Result<Self, Invalid> {
        names.iter().try_for_each(|name| check_tool_name(name, conventions))?;
        Ok(Self::new(&names.iter().map(|name| conventions.standard_name(name).to_owned()).collect::<Vec<_>>()))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(name))
    }
}

/// Refuses the spellings that would silently match no tool.
pub fn check_tool_name(name: &str, conventions: &Conventions) -> Result<(), Invalid> {
    match conventions.tools.iter().find(|tool| tool.eq_ignore_ascii_case(name)) {
        Some(tool) if *tool != name => {
            Err(Invalid::new(format!("`{name}` matches no tool, since case counts. Did you mean `{tool}`?")))
        }
        _ if name.contains(['(', '|']) => {
            Err(Invalid::new(format!("`{name}` matches no tool: give one tool's name, without a command or a path")))
        }
        _ => Ok(()),
    }
}

/// Refuses the command patterns that would silently match nothing.
pub fn check_commands(patterns: &[String]) -> Result<(), Invalid> {
    for pattern in patterns {
        match pattern.split_whitespace().next() {
            None => return Err(Invalid::new("it must start with a program's name")),
            Some(program) if program.contains('(') => {
                let bare = pattern
                    .split_once('(')
                    .map_or(pattern.as_str(), |(_, rest)| rest)
                    .trim_end_matches([')', '*', ':', ' ']);
                return Err(Invalid::new(format!(
                    "`{pattern}` is written like a permission rule. Give the command alone: `{bare}`"
                )));
            }
            Some(_) => {}
        }
    }
    Ok(())
}

/// Hosts in their canonical form; one that starts with a dot stands for its subdomains, and an empty one for all.
#[derive(Clone, Debug, Default)]
pub struct Hosts(Vec<String>);

impl Hosts {
    pub fn new(patterns: &[String]) -> Result<Self, Invalid> {
        let canonical = |pattern: &String| {
            let (dot, name) = pattern.strip_prefix("*.").map_or(("", pattern.as_str()), |domain| (".", domain));
            let is_bare = !name.contains(['/', '*', '@']) && (name.matches(':').count() != 1);
            match hosts::host_of(name).filter(|_| is_bare) {
                _ if pattern == "*" => Ok(String::new()),
                Some(host) => Ok(format!("{dot}{host}")),
                None => Err(Invalid::new(format!(
                    "`{pattern}` is not a host: give a name such as `example.com` or `*.example.com`, without scheme, \
                     port or path"
                ))),
            }
        };
        patterns.iter().map(canonical).collect::<Result<_, _>>().map(Self)
    }

    pub fn matches(&self, host: &str) -> bool {
        self.0
            .iter()
            .any(|known| known == host || known.is_empty() || (known.starts_with('.') && host.ends_with(known)))
    }

    pub fn names_exactly(&self, host: &str) -> bool {
        self.0.iter().any(|known| known == host)
    }

    /// As users write them.
    pub fn patterns(&self) -> Vec<String> {
        self.0
            .iter()
            .map(|known| if known.is_empty() || known.starts_with('.') { format!("*{known}") } else { known.clone() })
            .collect()
    }
}

/// Literals and regexes to search text for. The time hardly depends on how many literals there are.
#[derive(Clone, Debug)]
pub struct Patterns {
    literals: Option<AhoCorasick>,
    regexes: Vec<Regex>,
}

impl Patterns {
    /// `prepare` gives each literal the form in which it is searched for.
    pub fn new(matchers: &[Matcher], ignore_case: bool, prepare: impl Fn(&str) -> String) -> Result<Self, Invalid> {
        let (mut literals, mut sources) = (Vec::new(), Vec::new());
        for matcher in matchers {
            match matcher {
                Matcher::Literal(literal) if prepare(literal).trim().is_empty() => {
                    return Err(Invalid::new(format!("{literal:?} would match everything")));
                }
                Matcher::Literal(literal) => literals.push(prepare(literal)),
                Matcher::Regex(source) => sources.push(source),
            }
        }
        let mut regexes = Vec::new();
        for group in sources.chunks(REGEXES_PER_GROUP) {
            // Compiled one by one, a group that is too large fits, and a faulty regex is named.
            match Regex::new(&group.iter().map(|source| source.inline()).collect::<Vec<_>>().join("|")) {
                Ok(joined) if group.iter().all(|source| regex_syntax::parse(&source.regex).is_ok()) => {
                    regexes.push(joined)
                }
                _ => regexes.extend(group.iter().map(|source| source.compile()).collect::<Result<Vec<_>, _>>()?),
            }
        }
        let kind = (literals.iter().map(String::len).sum::<usize>() <= MAX_DFA_BYTES).then_some(AhoCorasickKind::DFA);
        let build = || {
            AhoCorasick::builder().kind(kind).ascii_case_insensitive(ignore_case).build(&literals).map_err(Invalid::new)
        };
        Ok(Self { literals: (!literals.is_empty()).then(build).transpose()?, regexes })
    }

    pub fn find_literal<'t>(&self, text: &'t str) -> Option<&'t str> {
        text.get(self.literals.as_ref()?.find(text)?.range())
    }

    pub fn find_regex<'t>(&self, text: &'t str) -> Option<&'t str> {
        self.regexes.iter().find_map(|regex| regex.find(text)).map(|found| found.as_str())
    }

    /// The work of searching this many bytes.
    pub fn cost(&self, bytes: usize) -> usize {
        (1 + self.regexes.len()) * (1 + bytes / BYTES_PER_UNIT)
    }
}
