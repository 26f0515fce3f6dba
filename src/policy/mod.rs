//! The options: their types, validation and compilation.

mod checks;
mod decisions;
mod file;
mod invalid;
mod layers;
mod matching;
pub mod options;
mod prompts;
mod rules;
mod spelling;
mod values;

use std::sync::Arc;

use serde_json::Value;

pub use decisions::names_rule;
pub use file::parse_file;
pub use invalid::{At, Invalid};
pub use layers::{with_own, with_role};
pub use matching::{Hosts, Names, check_tool_name};
pub use rules::{FieldTest, Limit, PatternRule, UserRule, UserRules};
pub use values::{Callback, read, suggestion};

use crate::model::conventions::Conventions;
use crate::model::rule::{Decision, Rule};
use crate::paths::PathSet;
use crate::redact::{self, Redactor};
use crate::secrets::SecretNames;
use decisions::{Decisions, Enabled};
use options::*;
use prompts::PromptScreen;
use values::{Matcher, Section};

/// A list of what is allowed, and one of what is denied.
#[derive(Debug, Default)]
pub struct Gate<T> {
    pub allow: Option<T>,
    pub deny: T,
}

/// A policy, validated and ready to be applied.
#[derive(Debug)]
pub struct Compiled {
    pub preset: Preset,
    pub enforces: bool,
    /// Whether a verdict can depend on what a call does, rather than only on its text.
    pub needs_effects: bool,
    decisions: Decisions,
    pub secret_names: Arc<SecretNames>,
    /// `None` unless the policy sets it.
    pub sandbox: Option<SandboxOptions>,
    sandbox_is_off: bool,
    pub hosts: Gate<Hosts>,
    pub tool_names: Gate<Names>,
    pub tools: ToolOptions,
    pub allowed_commands: Option<Vec<String>>,
    pub patterns: Vec<PatternRule>,
    pub rules: UserRules,
    pub limits: Vec<Limit>,
    /// Reasons and logs are redacted even where output is not.
    pub redactor: Redactor,
    pub redacts: bool,
    /// `None` where no copies are kept.
    pub undo: Option<UndoOptions>,
    /// Fields of tools' output that are left as they are.
    spared: Vec<(Names, Vec<String>)>,
    pub prompts: Option<PromptScreen>,
    pub approvals: ApprovalOptions,
    pub stop: Option<StopOptions>,
    pub context: Option<String>,
    pub transcripts: Option<String>,
    pub backoff: Option<(Names, BackoffOptions)>,
}

fn each<O, T>(
    key: &str,
    options: Option<Vec<O>>,
    compile: impl Fn(O) -> Result<T, Invalid>,
) -> Result<Vec<T>, Invalid> {
    let numbered = options.into_iter().flatten().enumerate();
    numbered.map(|(index, options)| compile(options).at(format!("{key}[{index}]"))).collect()
}

impl Compiled {
    /// `key` is where the policy stands, for errors.
    pub fn from_json(key: &str, mut json: Value, conventions: &Conventions) -> Result<Self, Invalid> {
        spelling::tidy(&mut json).at(key)?;
        Self::new(read(key, &json)?, conventions).at(key)
    }

    fn new(policy: Policy, conventions: &Conventions) -> Result<Self, Invalid> {
        checks::settings(&policy)?;
        let preset = policy.preset.unwrap_or(Preset::Default);
        let (guards_secrets, guards_all) =
            (preset != Preset::None, matches!(preset, Preset::Default | Preset::Container));
        let sandbox_is_off = matches!(policy.sandbox, Some(Section::Switch(false)));
        let secrets = Section::resolve(policy.secrets, guards_secrets);
        let commands = Section::resolve(policy.commands, guards_all);
        let network = Section::resolve(policy.network, guards_all);
        let sandbox = Section::resolve(policy.sandbox, false);
        let redact = Section::resolve(policy.redact, guards_secrets);
        let undo = Section::resolve(policy.undo, preset != Preset::None);
        let tools = policy.tools.unwrap_or_default();
        let enabled = Enabled {
            preset,
            secrets: secrets.is_some(),
            commands: commands.is_some(),
            network: network.is_some(),
            sandbox: sandbox.is_some(),
            sandbox_is_off,
            redact: redact.is_some(),
            undo: undo.is_some(),
            unlisted_commands: commands.as_ref().and_then(|commands| commands.otherwise),
            unlisted_hosts: network.as_ref().and_then(|network| network.otherwise),
            unlisted_tools: tools.otherwise,
        };
        let decisions = Decisions::new(&enabled, policy.overrides.unwrap_or_default()).at("overrides")?;

        let patterns = each("patterns", policy.patterns, |rule| PatternRule::new(rule, conventions))?;
        let rules = UserRules::new(policy.rules.unwrap_or_default(), conventions)?;
        checks::exemptions(&rules, &patterns)?;
        let allowed_commands = commands.as_ref().and_then(|commands| commands.allow.clone());
        matching::check_commands(allowed_commands.as_deref().unwrap_or_default()).at("commands.allow")?;
        let needs_effects =
            enabled.has_any() || policy.limits.is_some() || decisions.has_overrides() || !rules.all.is_empty();
        let (secrets, network) = (secrets.unwrap_or_default(), network.unwrap_or_default());
        let tool_names = |names: &[String]| Names::of_tools(names, conventions);
        let with_tools = |backoff: BackoffOptions| Ok((tool_names(&backoff.tools)?, backoff));
        Ok(Self {
            preset,
            enforces: policy.mode != Some(Mode::Observe),
            needs_effects,
            decisions,
            secret_names: Arc::new(SecretNames::new(
                PathSet::new(&secrets.files).map_err(Invalid::new).at("secrets.files")?,
                PathSet::new(&secrets.except).map_err(Invalid::new).at("secrets.except")?,
                [secrets.files, secrets.except],
            )),
            sandbox,
            sandbox_is_off,
            hosts: Gate {
                allow: network.allow.as_deref().map(Hosts::new).transpose().at("network.allow")?,
                deny: Hosts::new(&network.deny).at("network.deny")?,
            },
            tool_names: Gate {
                allow: tools.allow.as_deref().map(tool_names).transpose().at("tools.allow")?,
                deny: tool_names(&tools.deny).at("tools.deny")?,
            },
            tools,
            allowed_commands,
            patterns,
            rules,
            limits: each("limits", policy.limits, |limit| Limit::new(limit, conventions))?,
            undo,
            redacts: redact.is_some(),
            spared: spared(redact.as_ref(), conventions).at("redact.except")?,
            redactor: redactor(redact.unwrap_or_default())?,
            prompts: Section::resolve(policy.prompts, false).map(PromptScreen::new).transpose().at("prompts.block")?,
            approvals: policy.approvals.unwrap_or_default(),
            stop: policy.stop,
            context: policy.context,
            transcripts: policy.transcripts,
            backoff: policy.backoff.map(with_tools).transpose().at("backoff.tools")?,
        })
    }

    /// Whether the agent is confined to its root, for reading too, where the policy names no folders.
    pub fn confines(&self, is_tenant: bool) -> bool {
        is_tenant && !self.sandbox_is_off
    }

    /// The fields of this tool's output that are not redacted.
    pub fn spared_fields(&self, tool: &str) -> Vec<String> {
        self.spared.iter().filter(|(tools, _)| tools.matches(tool)).flat_map(|(_, fields)| fields.clone()).collect()
    }

    pub fn confines_reads(&self, is_tenant: bool) -> bool {
        self.confines(is_tenant) || self.sandbox.as_ref().is_some_and(|sandbox| sandbox.read.is_some())
    }

    pub fn decision(&self, rule: Rule, is_tenant: bool) -> Decision {
        self.decisions.get(rule, self.confines(is_tenant))
    }
}

fn spared(options: Option<&RedactOptions>, conventions: &Conventions) -> Result<Vec<(Names, Vec<String>)>, Invalid> {
    let compile = |(tool, fields): (&String, &values::OneOrMany)| {
        Ok((Names::of_tools(std::slice::from_ref(tool), conventions)?, fields.as_slice().to_vec()))
    };
    options.into_iter().flat_map(|options| &options.except).map(compile).collect()
}

fn redactor(options: RedactOptions) -> Result<Redactor, Invalid> {
    let compile = |(name, matcher): (String, Matcher)| {
        let compiled = match matcher {
            _ if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) => {
                Err(Invalid::new("a name may hold only letters, digits, `-` and `_`"))
            }
            Matcher::Literal(literal) => regex::Regex::new(&regex::escape(&literal)).map_err(Invalid::new),
            Matcher::Regex(source) => source.compile(),
        };
        compiled.at(format!("redact.patterns.{name}")).map(|regex| (name, regex))
    };
    Ok(Redactor::new(redact::Options {
        pii: options.pii,
        patterns: options.patterns.into_iter().map(compile).collect::<Result<_, _>>()?,
    }))
}
