//! Users' own rules and limits, compiled.

use std::collections::{BTreeSet, HashMap, HashSet};

use regex::Regex;

use super::matching::{Hosts, Names, Patterns, check_commands};
use super::options::{Counted, LimitOptions, PatternOptions, Payer, RuleOptions};
use super::values::{Matcher, OneOrMany};
use super::{At, Invalid};
use crate::limits::Period;
use crate::model::conventions::Conventions;
use crate::model::effect::{Action, Effect};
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
    pub branch: Option<Names>,
    pub subagent: Option<Names>,
    pub input: Vec<(String, FieldTest)>,
}

/// Something that a call must hold for a rule to apply to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Cue {
    Program(String),
    /// A program and one of its arguments, in lower case.
    Verb(String, String),
    /// A host, or a domain that it is under.
    Host(String),
    /// A tool's name, or `mcp__server__*`.
    Tool(String),
}

impl Cue {
    fn of_tool(name: &str) -> impl Iterator<Item = Self> {
        let servers =
            name.match_indices('_').filter_map(|(at, _)| Some(format!("{}__*", name.get(..at)?.strip_suffix('_')?)));
        servers.chain([name.to_owned()]).map(Self::Tool)
    }

    /// For a command pattern; `None` if a wildcard stands for its program.
    fn of_pattern(pattern: &str) -> Option<Vec<Self>> {
        let mut terms = pattern.split_whitespace();
        let names = terms.next().filter(|names| !names.contains('*'))?.split('|').map(programs::name_of);
        let is_plain =
            |term: &&str| term.split('|').all(|verb| verb.starts_with(char::is_alphanumeric) && !verb.contains('*'));
        Some(match terms.find(is_plain) {
            Some(verbs) => names
                .flat_map(|name| verbs.split('|').map(move |verb| Self::Verb(name.clone(), verb.to_ascii_lowercase())))
                .collect(),
            None => names.map(Self::Program).collect(),
        })
    }
}

/// Rules in their order, indexed so that thousands cost about what ten do.
#[derive(Debug, Default)]
pub struct UserRules {
    pub all: Vec<UserRule>,
    by_cue: HashMap<Cue, Vec<usize>>,
    /// The programs that are in a [`Cue::Verb`].
    with_verbs: HashSet<String>,
    /// The paths of the rules that have no cue, and the rule that each belongs to.
    pub globs: Option<PathSet>,
    glob_owners: Vec<usize>,
    general: Vec<usize>,
}

fn compile<T>(
    key: &str,
    texts: Option<&OneOrMany>,
    compile: impl Fn(&[String]) -> Result<T, Invalid>,
) -> Result<Option<T>, Invalid> {
    let compile = |texts: &OneOrMany| match texts.as_slice() {
        [] => Err(Invalid::new("an empty list matches nothing")),
        texts => compile(texts),
    };
    texts.map(compile).transpose().at(key)
}

impl UserRule {
    /// The cues of which a call must hold one, if a condition names them outright.
    fn cues(&self, conventions: &Conventions) -> Option<Vec<Cue>> {
        self.command_cues().or_else(|| self.host_cues()).or_else(|| self.tool_cues(conventions))
    }

    fn command_cues(&self) -> Option<Vec<Cue>> {
        let mut cues = Vec::new();
        for command in self.options.command.as_ref()?.as_slice() {
            cues.extend(Cue::of_pattern(command)?);
        }
        Some(cues)
    }

    fn host_cues(&self) -> Option<Vec<Cue>> {
        let patterns = self.host.as_ref()?.patterns();
        let hosts = patterns.iter().map(|host| host.trim_start_matches("*."));
        hosts.map(|host| (!host.contains('*')).then(|| Cue::Host(host.into()))).collect()
    }

    /// A rule with a path is found by that, since many such rules name the same few tools.
    fn tool_cues(&self, conventions: &Conventions) -> Option<Vec<Cue>> {
        let names = self.options.tool.as_ref().filter(|_| self.path.is_none())?.as_slice();
        let is_outright = |name: &str| !name.strip_suffix("__*").unwrap_or(name).contains('*');
        let standard = names.iter().map(|name| conventions.standard_name(name));
        standard.map(|name| is_outright(name).then(|| Cue::Tool(name.into()))).collect()
    }

    pub fn is_enforced(&self) -> bool {
        self.options.mode != Some(super::options::Mode::Observe)
    }

    pub fn rewrites(&self) -> bool {
        !self.options.set.is_empty() || !self.options.clamp.is_empty() || self.options.move_to.is_some()
    }

    pub fn tests_effects(&self) -> bool {
        self.options.command.is_some() || self.path.is_some() || self.host.is_some() || self.branch.is_some()
    }

    fn new(options: RuleOptions, conventions: &Conventions) -> Result<Self, Invalid> {
        let RuleOptions { decision, exempt, set, clamp, move_to, context, check, .. } = &options;
        if options.id.is_empty() {
            return Err(Invalid::of("id", "every rule needs one"));
        }
        if decision.is_none()
            && exempt.is_none()
            && set.is_empty()
            && clamp.is_empty()
            && move_to.is_none()
            && context.is_none()
            && check.is_none()
        {
            return Err(Invalid::of(
                "decision",
                format!(
                    "rule `{}` does nothing. Give it a decision, exempt, set, clamp, moveTo, context or check",
                    options.id
                ),
            ));
        }

        if options.access.is_some() && options.path.is_none() {
            return Err(Invalid::of("access", "it narrows `path`, so give that too; `**` is any path"));
        }
        if options.branch.is_some() && (options.path.is_some() || options.host.is_some()) {
            return Err(Invalid::of("branch", "it cannot go with `path` or `host`, so make them two rules"));
        }
        compile("command", options.command.as_ref(), check_commands)?;
        let field = |(name, matcher): (&String, &Matcher)| match matcher {
            Matcher::Literal(text) => Ok((name.clone(), FieldTest::Like(Names::new(std::slice::from_ref(text))))),
            Matcher::Regex(source) => {
                Ok((name.clone(), FieldTest::Regex(source.compile().at(format!("input.{name}"))?)))
            }
        };
        Ok(Self {
            tool: compile("tool", options.tool.as_ref(), |names| Names::of_tools(names, conventions))?,
            path: compile("path", options.path.as_ref(), |globs| PathSet::new(globs).map_err(Invalid::new))?,
            host: compile("host", options.host.as_ref(), Hosts::new)?,
            branch: compile("branch", options.branch.as_ref(), |names| Ok(Names::new(names)))?,
            subagent: compile("subagent", options.subagent.as_ref(), |names| Ok(Names::new(names)))?,
            input: options.input.iter().map(field).collect::<Result<_, Invalid>>()?,
            options,
        })
    }
}

impl UserRules {
    pub fn new(options: Vec<RuleOptions>, conventions: &Conventions) -> Result<Self, Invalid> {
        let (mut rules, mut globs) = (Self::default(), Vec::new());
        for (index, options) in options.into_iter().enumerate() {
            let rule = UserRule::new(options, conventions).at(format!("rules[{index}]"))?;
            match (rule.cues(conventions), &rule.options.path) {
                (Some(cues), _) => cues.into_iter().for_each(|cue| rules.by_cue.entry(cue).or_default().push(index)),
                (None, Some(paths)) => {
                    globs.extend_from_slice(paths.as_slice());
                    rules.glob_owners.resize(globs.len(), index);
                }
                (None, None) => rules.general.push(index),
            }
            rules.all.push(rule);
        }
        let with_verbs = |cue: &Cue| if let Cue::Verb(program, _) = cue { Some(program.clone()) } else { None };
        rules.with_verbs = rules.by_cue.keys().filter_map(with_verbs).collect();
        // Globs too many for one automaton are tried rule by rule.
        rules.globs = PathSet::new(&globs).ok().filter(|_| !globs.is_empty());
        if rules.globs.is_none() {
            rules.general.append(&mut rules.glob_owners);
        }
        Ok(rules)
    }

    fn cues_of(&self, action: &Action) -> Vec<Cue> {
        match action {
            Action::Run(argv) if let Some((program, words)) = argv.split_first() => {
                let name = programs::name_of(program);
                let words = if self.with_verbs.contains(&name) { words } else { &[] };
                let verbs = words.iter().map(|word| Cue::Verb(name.clone(), word.to_ascii_lowercase()));
                verbs.chain([Cue::Program(name.clone())]).collect()
            }
            Action::Connect(Some(host)) => {
                let domains = std::iter::successors(Some(host.as_str()), |name| Some(name.split_once('.')?.1));
                domains.map(|name| Cue::Host(name.into())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The indexes of the rules that may apply to a call, in order. `globs` are its matches of [`Self::globs`].
    pub fn candidates(
        &self,
        tools: [&str; 2],
        effects: &[Effect],
        globs: impl Iterator<Item = usize>,
    ) -> BTreeSet<usize> {
        let cues = effects
            .iter()
            .flat_map(|effect| self.cues_of(&effect.action))
            .chain(tools.into_iter().flat_map(Cue::of_tool));
        let cued = cues.collect::<HashSet<_>>().into_iter().filter_map(|cue| self.by_cue.get(&cue)).flatten();
        cued.chain(globs.filter_map(|glob| self.glob_owners.get(glob))).chain(&self.general).copied().collect()
    }
}

#[derive(Debug)]
pub struct PatternRule {
    pub options: PatternOptions,
    pub tools: Option<Names>,
    pub patterns: Patterns,
}

impl PatternRule {
    pub fn new(mut options: PatternOptions, conventions: &Conventions) -> Result<Self, Invalid> {
        let block = std::mem::take(&mut options.block);
        Ok(Self {
            tools: options.tools.as_deref().map(|names| Names::of_tools(names, conventions)).transpose().at("tools")?,
            patterns: Patterns::new(&block, options.ignore_case, str::to_owned).at("block")?,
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
    pub fn new(options: LimitOptions, conventions: &Conventions) -> Result<Self, Invalid> {
        let tools = options.tool.as_ref().map(|tools| tools.as_slice().join(","));
        let effect = options.effect.map(|effect| format!("{effect:?}").to_lowercase());
        let described = [tools, effect].into_iter().flatten().reduce(|tools, effect| format!("{tools}.{effect}"));
        Ok(Self {
            name: options.id.or(described).unwrap_or_else(|| "calls".into()),
            tool: compile("tool", options.tool.as_ref(), |names| Names::of_tools(names, conventions))?,
            effect: options.effect,
            by: options.by.unwrap_or(Payer::User),
            max: options.max.ok_or_else(|| Invalid::of("max", "every limit needs one"))?,
            per: options.per.ok_or_else(|| Invalid::of("per", "every limit needs one, from `second` to `month`"))?,
        })
    }
}
