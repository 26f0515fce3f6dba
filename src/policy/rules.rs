//! Users' own rules and limits, compiled.

use std::collections::HashMap;

use regex::Regex;

use super::matching::{Hosts, Names, Patterns};
use super::options::{Counted, LimitOptions, PatternOptions, Payer, RuleOptions};
use super::values::{Matcher, OneOrMany};
use crate::limits::Period;
use crate::paths::PathSet;
use crate::programs;

#[derive(Debug)]
pub enum FieldTest {
    Like(Names),
    Regex(Regex),
}

#[derive(Debug)]
pub struct UserRule {
    pub options: RuleOptions,
    pub tool: Option<Names>,
    pub path: Option<PathSet>,
    pub host: Option<Hosts>,
    pub subagent: Option<Names>,
    pub input: Vec<(String, FieldTest)>,
}

/// Rules in their order, with those that name a program indexed by it, so that thousands cost little.
#[derive(Debug, Default)]
pub struct UserRules {
    pub all: Vec<UserRule>,
    by_program: HashMap<String, Vec<usize>>,
    general: Vec<usize>,
}

fn compile<T>(
    key: &str,
    texts: Option<&OneOrMany>,
    compile: impl Fn(&[String]) -> Result<T, String>,
) -> Result<Option<T>, String> {
    let compile = |texts: &OneOrMany| match texts.as_slice() {
        [] => Err("an empty list matches nothing".into()),
        texts => compile(texts),
    };
    texts.map(compile).transpose().map_err(|error| format!("{key}: {error}"))
}

impl UserRule {
    pub fn rewrites(&self) -> bool {
        !self.options.set.is_empty() || !self.options.clamp.is_empty() || self.options.move_to.is_some()
    }

    pub fn tests_effects(&self) -> bool {
        self.options.command.is_some() || self.path.is_some() || self.host.is_some()
    }

    fn new(options: RuleOptions) -> Result<Self, String> {
        let RuleOptions { decision, exempt, set, clamp, move_to, context, check, .. } = &options;
        if options.id.is_empty() {
            return Err("id: every rule needs one".into());
        }
        if decision.is_none()
            && exempt.is_none()
            && set.is_empty()
            && clamp.is_empty()
            && move_to.is_none()
            && context.is_none()
            && check.is_none()
        {
            return Err(format!(
                "decision: rule `{}` does nothing. Give it a decision, exempt, set, clamp, moveTo, context or check",
                options.id
            ));
        }
        if options.command.iter().flat_map(OneOrMany::as_slice).any(|command| command.trim().is_empty()) {
            return Err("command: it must start with a program's name".into());
        }
        if options.access.is_some() && options.path.is_none() {
            return Err("access: it narrows `path`, so give that too; `**` is any path".into());
        }
        compile("command", options.command.as_ref(), |_| Ok(()))?;
        let field = |(name, matcher): (&String, &Matcher)| match matcher {
            Matcher::Literal(text) => Ok((name.clone(), FieldTest::Like(Names::new(std::slice::from_ref(text))))),
            Matcher::Regex(source) => Ok((
                name.clone(),
                FieldTest::Regex(source.compile().map_err(|error| format!("input.{name}: {error}"))?),
            )),
        };
        Ok(Self {
            tool: compile("tool", options.tool.as_ref(), Names::of_tools)?,
            path: compile("path", options.path.as_ref(), |globs| {
                PathSet::new(globs).map_err(|error| error.to_string())
            })?,
            host: compile("host", options.host.as_ref(), Hosts::new)?,
            subagent: compile("subagent", options.subagent.as_ref(), |names| Ok(Names::new(names)))?,
            input: options.input.iter().map(field).collect::<Result<_, String>>()?,
            options,
        })
    }
}

impl UserRules {
    pub fn new(options: Vec<RuleOptions>) -> Result<Self, String> {
        let mut rules = Self::default();
        for (index, options) in options.into_iter().enumerate() {
            let commands = options.command.iter().flat_map(OneOrMany::as_slice);
            let programs: Vec<_> = commands
                .filter_map(|command| command.split_whitespace().next())
                .flat_map(|names| names.split('|'))
                .collect();
            if programs.is_empty() || programs.iter().any(|name| name.contains('*')) {
                rules.general.push(index);
            } else {
                programs
                    .into_iter()
                    .for_each(|name| rules.by_program.entry(programs::name_of(name)).or_default().push(index));
            }
            rules.all.push(UserRule::new(options).map_err(|error| format!("rules[{index}].{error}"))?);
        }
        Ok(rules)
    }

    /// The indexes of the rules that may apply to a call which runs these commands, in order.
    pub fn candidates<'c>(&self, commands: impl Iterator<Item = &'c str>) -> Vec<usize> {
        let mut names: Vec<_> = commands.filter(|_| !self.by_program.is_empty()).map(programs::name_of).collect();
        names.sort_unstable();
        names.dedup();
        let mut found: Vec<_> =
            names.iter().filter_map(|name| self.by_program.get(name)).flatten().chain(&self.general).copied().collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

#[derive(Debug)]
pub struct PatternRule {
    pub options: PatternOptions,
    pub tools: Option<Names>,
    pub patterns: Patterns,
}

impl PatternRule {
    pub fn new(mut options: PatternOptions) -> Result<Self, String> {
        let block = std::mem::take(&mut options.block);
        Ok(Self {
            tools: options
                .tools
                .as_deref()
                .map(Names::of_tools)
                .transpose()
                .map_err(|error| format!("tools: {error}"))?,
            patterns: Patterns::new(&block, options.ignore_case, str::to_owned)
                .map_err(|error| format!("block: {error}"))?,
            options,
        })
    }
}

#[derive(Debug)]
pub struct Limit {
    /// Part of the stored key, so its form must not change.
    pub name: String,
    pub tool: Option<Names>,
    pub effect: Option<Counted>,
    pub by: Payer,
    pub max: u64,
    pub per: Period,
}

impl Limit {
    pub fn new(options: LimitOptions) -> Result<Self, String> {
        let tools = options.tool.as_ref().map(|tools| tools.as_slice().join(","));
        let effect = options.effect.map(|effect| format!("{effect:?}").to_lowercase());
        let described = [tools, effect].into_iter().flatten().reduce(|tools, effect| format!("{tools}.{effect}"));
        Ok(Self {
            name: options.id.or(described).unwrap_or_else(|| "calls".into()),
            tool: compile("tool", options.tool.as_ref(), Names::of_tools)?,
            effect: options.effect,
            by: options.by.unwrap_or(Payer::User),
            max: options.max.ok_or("max: every limit needs one")?,
            per: options.per.ok_or("per: every limit needs one, from `second` to `month`")?,
        })
    }
}
