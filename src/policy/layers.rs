//! A role's policy and a user's own, each laid over the base policy.

use serde_json::{Map, Value};

use super::decisions::rules_named;
use super::options::{Override, Policy};
use super::{At, Compiled, Invalid, read};
use crate::model::conventions::Conventions;
use crate::model::hosts;
use crate::model::rule::Decision;

/// What all roles of a guard share.
const SHARED_KEYS: [&str; 9] = ["roles", "audit", "counters", "onEvent", "root", "home", "env", "disk", "platform"];
/// The lists that a role adds to, since replacing them would drop the base policy's denials in silence.
const ADDED_LISTS: [&str; 2] = ["rules", "patterns"];

/// What a user's own policy may set: each of these can only stop more.
const TIGHTENING: &str = "$schema context overrides rules patterns limits secrets.files network.allow network.deny \
                          tools.allow tools.deny commands.allow redact.pii redact.patterns prompts.block prompts.context";
/// The parts of a rule that let something through or change it.
const LOOSENING_ACTIONS: [&str; 4] = ["exempt", "set", "clamp", "moveTo"];

/// The base policy with a role's objects merged over it, its rules and patterns added, and all else replacing.
pub fn with_role(base: &Value, role: &Value) -> Result<Value, Invalid> {
    fn merge(base: &mut Value, over: &Value) {
        match (base, over) {
            (Value::Object(base), Value::Object(over)) => {
                over.iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value))
            }
            (base, over) => *base = over.clone(),
        }
    }
    if let Some(key) = SHARED_KEYS.into_iter().find(|key| role.get(key).is_some()) {
        return Err(Invalid::of(key, "all roles share this, so set it at the top of the policy"));
    }
    let mut merged = base.clone();
    merge(&mut merged, role);
    for key in ADDED_LISTS {
        // The role's own come first, so that an error's index is the one in the role.
        if let (Some(Value::Array(own)), Some(Value::Array(inherited))) = (merged.get_mut(key), base.get(key)) {
            let is_replaced =
                |entry: &Value| entry.get("id").is_some_and(|id| own.iter().any(|other| other.get("id") == Some(id)));
            let kept: Vec<_> = inherited.iter().filter(|entry| !is_replaced(entry)).cloned().collect();
            own.extend(kept);
        }
    }
    Ok(merged)
}

/// `base`, which is `compiled`, tightened by a user's `own` policy.
pub fn with_own(
    base: &Value,
    compiled: &Compiled,
    own: &Value,
    conventions: &Conventions,
) -> Result<Compiled, Invalid> {
    let mut own = own.clone();
    super::spelling::tidy(&mut own).at("policy")?;
    let options: Policy = read("policy", &own)?;
    let mut merged = base.as_object().cloned().unwrap_or_default();
    for (key, value) in own.as_object().into_iter().flatten().filter(|(key, _)| *key != "overrides") {
        tighten(&mut merged, key, key, value, compiled).at("policy")?;
    }
    let mut tightened = Compiled::from_json("policy", merged.into(), conventions)?;
    for (name, wanted) in options.overrides.into_iter().flatten() {
        let is_family = !name.contains('.');
        for rule in rules_named(&name).at("policy.overrides")? {
            // Decisions are ordered by strictness. A family may hold rules that are stricter already.
            match (Decision::from(wanted), tightened.decision(rule, true)) {
                (decision, _)
                    if wanted == Override::Off || (decision < compiled.decision(rule, false) && !is_family) =>
                {
                    return Err(loosens(&format!("policy.overrides.{name}")));
                }
                (decision, for_tenant) if decision > tightened.decision(rule, false) => {
                    tightened.decisions.set(rule, decision, decision >= for_tenant);
                    tightened.needs_effects = true;
                }
                _ => {}
            }
        }
    }
    Ok(tightened)
}

fn tighten(
    into: &mut Map<String, Value>,
    path: &str,
    key: &str,
    value: &Value,
    base: &Compiled,
) -> Result<(), Invalid> {
    let is_section =
        TIGHTENING.split(' ').any(|allowed| allowed.split_once('.').is_some_and(|(section, _)| section == path));
    let slot = into.entry(key).or_insert(Value::Null);
    if is_section && (value.is_object() || value == true) {
        if !slot.is_object() {
            *slot = Map::new().into();
        }
        let Value::Object(section) = slot else { return Ok(()) };
        let mut parts = value.as_object().into_iter().flatten();
        return parts.try_for_each(|(key, value)| tighten(section, &format!("{path}.{key}"), key, value, base));
    }
    let acts = |rule: &Value| LOOSENING_ACTIONS.iter().any(|action| rule.get(action).is_some());
    match (slot, value) {
        _ if !TIGHTENING.split(' ').any(|allowed| allowed == path) => return Err(loosens(path)),
        (_, Value::Array(rules)) if path == "rules" && rules.iter().any(acts) => {
            return Err(Invalid::of(path, "a user's own rules may stop calls, but not exempt or rewrite them"));
        }
        (slot, Value::Array(entries)) if key == "allow" => {
            if let Some(wider) = entries.iter().filter_map(Value::as_str).find(|entry| !is_allowed(path, entry, base)) {
                return Err(Invalid::of(path, format!("`{wider}` is more than the base policy allows")));
            }
            *slot = value.clone();
        }
        // The user's own come first, so that an error's index is the one in their policy.
        (Value::Array(entries), Value::Array(more)) => drop(entries.splice(..0, more.iter().cloned())),
        (Value::Object(entries), Value::Object(more)) => {
            if let Some(name) = more.keys().find(|name| entries.contains_key(*name)) {
                return Err(loosens(&format!("{path}.{name}")));
            }
            entries.extend(more.clone());
        }
        (Value::String(text), Value::String(more)) => *text = format!("{text}\n\n{more}"),
        (Value::Bool(true), Value::Bool(false)) => return Err(loosens(path)),
        (_, Value::Null) => {}
        (slot, _) => *slot = value.clone(),
    }
    Ok(())
}

/// Whether the base policy lets through all that this entry of an `allow` list does.
fn is_allowed(list: &str, entry: &str, base: &Compiled) -> bool {
    match list {
        "tools.allow" => base.tool_names.allow.as_ref().is_none_or(|tools| tools.matches(entry)),
        "commands.allow" => base.allowed_commands.as_ref().is_none_or(|commands| {
            commands
                .iter()
                .any(|command| entry.strip_prefix(command).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')))
        }),
        _ => {
            let host = hosts::host_of(entry).unwrap_or_else(|| entry.to_ascii_lowercase());
            let allowed = base.hosts.allow.as_ref();
            // Naming a metadata service outright sets its rule aside.
            match hosts::is_metadata(&host) {
                true => allowed.is_some_and(|hosts| hosts.names_exactly(&host)),
                false => allowed.is_none_or(|hosts| hosts.matches(&host)),
            }
        }
    }
}

fn loosens(key: &str) -> Invalid {
    Invalid::of(key, "a user's own policy can only tighten the base policy, and this could loosen it")
}
