//! What becomes of a call that breaks each built-in rule.

use std::collections::BTreeMap;

use super::options::{Objection, Override, Preset};
use super::{Invalid, suggestion};
use crate::model::rule::{Decision, Rule};

/// Which sections of a policy are on, and what each does with what its list of allowed things lacks.
pub struct Enabled {
    pub preset: Preset,
    pub secrets: bool,
    pub commands: bool,
    pub network: bool,
    pub sandbox: bool,
    /// It is `false`, and not only left out.
    pub sandbox_is_off: bool,
    pub redact: bool,
    pub undo: bool,
    pub unlisted_commands: Option<Objection>,
    pub unlisted_hosts: Option<Objection>,
    pub unlisted_tools: Option<Objection>,
}

impl Enabled {
    pub fn has_any(&self) -> bool {
        self.secrets || self.commands || self.network || self.sandbox || self.redact || self.undo
    }

    fn decide(&self, rule: Rule) -> Decision {
        let otherwise = |objection: Option<Objection>| objection.map_or(Decision::Deny, Decision::from);
        match rule {
            Rule::NetworkUnlisted => otherwise(self.unlisted_hosts),
            Rule::ToolUnlisted => otherwise(self.unlisted_tools),
            Rule::CommandUnlisted => otherwise(self.unlisted_commands),
            Rule::SandboxWrite if self.sandbox => Decision::Deny,
            _ if self.switches_on(rule) => rule.describe().decision,
            _ => Decision::Pass,
        }
    }

    fn switches_on(&self, rule: Rule) -> bool {
        match (rule, rule.family()) {
            (Rule::SecretPlaceholder | Rule::SecretSend, _) => self.redact,
            (Rule::SecretImport, _) => self.secrets || self.redact,
            // A lone hook may never see the read that it would wait for.
            (Rule::SecretReread, _) => self.redact && self.preset != Preset::None,
            (Rule::UnknownLimit | Rule::TamperGuard | Rule::NetworkDenied | Rule::ToolDenied, _) => true,
            (Rule::TamperUndo, _) => self.undo || self.commands || self.secrets,
            (Rule::UndoUnkept, _) => self.undo && self.commands,
            (Rule::SandboxWrite, _) => self.preset == Preset::Default && !self.sandbox_is_off,
            (Rule::SystemForkBomb, _) => self.commands,
            (Rule::DestroyOutside | Rule::TamperStartup | Rule::TamperSchedule, _) | (_, "system") => {
                self.commands && self.preset != Preset::Container
            }
            (_, "secret") => self.secrets,
            (_, "sandbox") => self.sandbox,
            (_, "network") => self.network,
            _ => self.commands,
        }
    }
}

#[derive(Debug)]
pub struct Decisions {
    /// In the order of [`Rule::ALL`], which is that of the variants.
    by_rule: Vec<Decision>,
    /// The rules whose decision the policy names, which nothing else then changes.
    overridden: Vec<Rule>,
}

impl Decisions {
    pub fn new(enabled: &Enabled, overrides: BTreeMap<String, Override>) -> Result<Self, Invalid> {
        let by_rule = Rule::ALL.iter().map(|&rule| enabled.decide(rule)).collect();
        let mut decisions = Self { by_rule, overridden: Vec::new() };
        // In key order a family comes before its rules, so the narrower name wins.
        for (name, wanted) in overrides {
            for rule in rules_named(&name)? {
                decisions.set(rule, wanted.into(), true);
            }
        }
        Ok(decisions)
    }

    pub fn has_overrides(&self) -> bool {
        !self.overridden.is_empty()
    }

    /// `when_confined` if that is to hold for a confined agent too, which would otherwise get a decision of its own.
    pub fn set(&mut self, rule: Rule, decision: Decision, when_confined: bool) {
        if let Some(slot) = self.by_rule.get_mut(rule as usize) {
            *slot = decision;
        }
        if when_confined {
            self.overridden.push(rule);
        }
    }

    pub fn get(&self, rule: Rule, is_confined: bool) -> Decision {
        match rule {
            Rule::SandboxRead | Rule::SandboxWrite if is_confined && !self.overridden.contains(&rule) => Decision::Deny,
            Rule::SandboxUnknown if is_confined && !self.overridden.contains(&rule) => Decision::Ask,
            _ => self.by_rule.get(rule as usize).copied().unwrap_or(Decision::Deny),
        }
    }
}

/// The rule that `name` is, or the rules of that family.
pub fn rules_named(name: &str) -> Result<impl Iterator<Item = Rule>, Invalid> {
    check_rule_name(name, &[])?;
    Ok(Rule::ALL.iter().copied().filter(move |rule| names_rule(name, rule.id())))
}

pub fn check_rule_name(name: &str, own_ids: &[&str]) -> Result<(), Invalid> {
    let known = || Rule::ALL.iter().flat_map(|rule| [rule.id(), rule.family()]).chain(own_ids.iter().copied());
    if known().any(|known| known == name) {
        Ok(())
    } else {
        Err(Invalid::new(format!("unknown rule `{name}`{}", suggestion(name, known()))))
    }
}

impl From<Objection> for Decision {
    fn from(objection: Objection) -> Self {
        match objection {
            Objection::Deny => Self::Deny,
            Objection::Ask => Self::Ask,
        }
    }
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
