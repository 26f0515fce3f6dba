//! The options: their types, validation and compilation.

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
use options::*;
use prompts::PromptScreen;
use values::{Matcher, Section};

/// A harness overrides the ninth block in a row.
const MAX_STOP_BLOCKS: u32 = 8;
/// The longest that a policy may wait for anything: a week. Every hook is given longer, so none is cut off.
const MAX_WAIT_MS: u64 = 7 * 24 * 60 * 60 * 1000;

/// A list of what is allowed, a list of what is denied, and the decision for the rest.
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
    decisions: Vec<Decision>,
    /// The rules whose decision the policy names, which nothing else then changes.
    overridden: Vec<Rule>,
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

impl From<Objection> for Decision {
    fn from(objection: Objection) -> Self {
        match objection {
            Objection::Deny => Self::Deny,
            Objection::Ask => Self::Ask,
        }
    }
}

fn each<O, T>(
    key: &str,
    options: Option<Vec<O>>,
    compile: impl Fn(O) -> Result<T, Invalid>,
) -> Result<Vec<T>, Invalid> {
    let numbered = options.into_iter().flatten().enumerate();
    numbered.map(|(index, options)| compile(options).at(format!("{key}[{index}]"))).collect()
}

/// Whether `name` is the rule `id`, or its family.
pub fn names_rule(name: &str, id: &str) -> bool {
    id.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl From<Override> for Decision {
    fn from(wanted: Override) -> Self {
        match wanted {
            Override::Deny => Self::Deny,
            Override::Ask => Self::Ask,
            Override::Off => Self::Pass,
        }
    }
}

impl Compiled {
    /// `key` is where the policy stands, for errors.
    pub fn from_json(key: &str, mut json: Value, conventions: &Conventions) -> Result<Self, Invalid> {
        spelling::tidy(&mut json).at(key)?;
        Self::new(read(key, &json)?, conventions).at(key)
    }

    fn new(policy: Policy, conventions: &Conventions) -> Result<Self, Invalid> {
        check_waits(&policy)?;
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
        if undo.as_ref().and_then(|undo| undo.max_age_days).is_some_and(|days| days <= 0.0) {
            return Err(Invalid::of("undo.maxAgeDays", "it must be over 0. To keep nothing, set undo to false"));
        }
        let tools = policy.tools.unwrap_or_default();
        let otherwise = |objection: Option<Objection>| objection.map_or(Decision::Deny, Decision::from);

        let decide = |rule: Rule| {
            let on = |on: bool| if on { rule.describe().decision } else { Decision::Pass };
            let throwaway = preset == Preset::Container;
            match (rule, rule.family()) {
                (Rule::SecretPlaceholder | Rule::SecretSend, _) => on(redact.is_some()),
                (Rule::SecretImport, _) => on(secrets.is_some() || redact.is_some()),
                // A lone hook may never see the read that it would wait for.
                (Rule::SecretReread, _) => on(redact.is_some() && preset != Preset::None),
                (Rule::UnknownLimit | Rule::TamperGuard | Rule::NetworkDenied | Rule::ToolDenied, _) => on(true),
                (Rule::TamperUndo, _) => on(undo.is_some() || commands.is_some() || secrets.is_some()),
                (Rule::UndoUnkept, _) => on(undo.is_some() && commands.is_some()),
                (Rule::SandboxWrite, _) if sandbox.is_some() => Decision::Deny,
                (Rule::SandboxWrite, _) => on(preset == Preset::Default && !sandbox_is_off),
                (Rule::NetworkUnlisted, _) => otherwise(network.as_ref().and_then(|network| network.otherwise)),
                (Rule::ToolUnlisted, _) => otherwise(tools.otherwise),
                (Rule::CommandUnlisted, _) => otherwise(commands.as_ref().and_then(|commands| commands.otherwise)),
                (Rule::SystemForkBomb, _) => on(commands.is_some()),
                (Rule::DestroyOutside | Rule::TamperStartup | Rule::TamperSchedule, _) | (_, "system") => {
                    on(commands.is_some() && !throwaway)
                }
                (_, "secret") => on(secrets.is_some()),
                (_, "sandbox") => on(sandbox.is_some()),
                (_, "network") => on(network.is_some()),
                _ => on(commands.is_some()),
            }
        };
        let mut decisions: Vec<_> = Rule::ALL.iter().copied().map(decide).collect();
        let mut overridden = Vec::new();
        // In key order a family comes before its rules, so the narrower name wins.
        for (name, decision) in policy.overrides.into_iter().flatten() {
            check_rule_name(&name, &[]).at("overrides")?;
            for (&rule, slot) in Rule::ALL.iter().zip(&mut decisions).filter(|(rule, _)| names_rule(&name, rule.id())) {
                overridden.push(rule);
                *slot = decision.into();
            }
        }

        let patterns = each("patterns", policy.patterns, |rule| PatternRule::new(rule, conventions))?;
        let rules = UserRules::new(policy.rules.unwrap_or_default(), conventions)?;
        let pattern_ids = patterns.iter().map(|rule| rule.options.id.as_deref().unwrap_or("pattern"));
        let own_ids: Vec<_> = rules.all.iter().map(|rule| rule.options.id.as_str()).chain(pattern_ids).collect();
        for (index, rule) in rules.all.iter().enumerate() {
            let exempt = rule.options.exempt.iter().flat_map(|names| names.as_slice());
            exempt
                .into_iter()
                .try_for_each(|name| check_rule_name(name, &own_ids))
                .at(format!("rules[{index}].exempt"))?;
        }
        let allowed_commands = commands.as_ref().and_then(|commands| commands.allow.clone());
        matching::check_commands(allowed_commands.as_deref().unwrap_or_default()).at("commands.allow")?;
        if let Some(stop) = &policy.stop {
            check_stop(stop)?;
        }
        if policy
            .approvals
            .as_ref()
            .is_some_and(|approvals| approvals.permission_requests && approvals.on_ask.is_none())
        {
            return Err(Invalid::of("approvals.permissionRequests", "it needs an onAsk to answer them"));
        }
        let sections = [
            secrets.is_some(),
            commands.is_some(),
            network.is_some(),
            sandbox.is_some(),
            redact.is_some(),
            undo.is_some(),
            policy.limits.is_some(),
        ];
        let needs_effects = sections.contains(&true) || !overridden.is_empty() || !rules.all.is_empty();
        let (secrets, network) = (secrets.unwrap_or_default(), network.unwrap_or_default());
        Ok(Self {
            preset,
            enforces: policy.mode != Some(Mode::Observe),
            needs_effects,
            decisions,
            overridden,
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
                allow: tools
                    .allow
                    .as_deref()
                    .map(|names| Names::of_tools(names, conventions))
                    .transpose()
                    .at("tools.allow")?,
                deny: Names::of_tools(&tools.deny, conventions).at("tools.deny")?,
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
            backoff: policy
                .backoff
                .map(|backoff| Names::of_tools(&backoff.tools, conventions).map(|tools| (tools, backoff)))
                .transpose()
                .at("backoff.tools")?,
        })
    }

    /// `for_tenants` if that is to hold where a tenant would otherwise get a decision of its own.
    fn set_decision(&mut self, rule: Rule, decision: Decision, for_tenants: bool) {
        self.decisions.get_mut(rule as usize).into_iter().for_each(|slot| *slot = decision);
        self.overridden.extend(for_tenants.then_some(rule));
        self.needs_effects = true;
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
        match rule {
            Rule::SandboxRead | Rule::SandboxWrite if self.confines(is_tenant) && !self.overridden.contains(&rule) => {
                Decision::Deny
            }
            Rule::SandboxUnknown if self.confines(is_tenant) && !self.overridden.contains(&rule) => Decision::Ask,
            _ => self.decisions.get(rule as usize).copied().unwrap_or(Decision::Deny),
        }
    }
}

fn check_rule_name(name: &str, own_ids: &[&str]) -> Result<(), Invalid> {
    let known = || Rule::ALL.iter().flat_map(|rule| [rule.id(), rule.family()]).chain(own_ids.iter().copied());
    if known().any(|known| known == name) {
        Ok(())
    } else {
        Err(Invalid::new(format!("unknown rule `{name}`{}", suggestion(name, known()))))
    }
}

fn check_waits(policy: &Policy) -> Result<(), Invalid> {
    let of_rules = policy.rules.iter().flatten().map(|rule| ("rules.timeoutMs", rule.timeout_ms));
    let others = [
        ("stop.timeoutMs", policy.stop.as_ref().and_then(|stop| stop.timeout_ms)),
        ("approvals.timeoutMs", policy.approvals.as_ref().and_then(|approvals| approvals.timeout_ms)),
    ];
    match of_rules.chain(others).find(|(_, wait)| *wait > Some(MAX_WAIT_MS)) {
        Some((key, _)) => Err(Invalid::of(key, format!("at most {MAX_WAIT_MS}, which is a week"))),
        None => Ok(()),
    }
}

fn check_stop(stop: &StopOptions) -> Result<(), Invalid> {
    match stop.run.as_deref() {
        None if stop.files.is_empty() && stop.check.is_none() => Err(Invalid::of("stop", "give files, run or check")),
        Some([]) => Err(Invalid::of("stop.run", "it must start with a program")),
        Some([line]) if line.contains(' ') && !line.contains(['/', '\\']) => Err(Invalid::of(
            "stop.run",
            format!("no shell is used, so give each word by itself: {:?}", line.split(' ').collect::<Vec<_>>()),
        )),
        _ if stop.max_blocks > Some(MAX_STOP_BLOCKS) => Err(Invalid::of(
            "stop.maxBlocks",
            format!("at most {MAX_STOP_BLOCKS}, since the SDK overrides further blocks"),
        )),
        _ => Ok(()),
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
