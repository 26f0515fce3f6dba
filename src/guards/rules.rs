//! Users' own rules: which apply to a call, and what they do to it.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use serde_json::Value;

use super::{Case, Finding, reason};
use crate::model::effect::{Action, Effect, EffectId, Exposure, Extent, Target};
use crate::model::git::{GitAct, Push};
use crate::model::intent::ToolKind;
use crate::model::rule::{Decision, Rule};
use crate::paths::{self, Filter, Kind, Location, Selection};
use crate::policy::options::{Access, Objection};
use crate::policy::{FieldTest, UserRule, names_rule};
use crate::programs;

/// A rule that applies, by its index, with the effect that meets its conditions.
pub type Applied = (usize, Option<EffectId>);

/// The value at a name such as `limit` or `options.limit`.
pub fn field<'v>(input: &'v Value, name: &str) -> Option<&'v Value> {
    input.get(name).or_else(|| name.split('.').try_fold(input, |value, key| value.get(key)))
}

fn set_field(input: &mut Value, name: &str, value: Value) {
    fn descend<'v>(object: &'v mut Value, key: &str) -> Option<&'v mut Value> {
        Some(object.as_object_mut()?.entry(key).or_insert_with(|| Value::Object(Default::default())))
    }
    if let Some(slot) = name.split('.').try_fold(input, descend) {
        *slot = value;
    }
}

pub fn applying(case: &Case<'_>) -> Vec<Applied> {
    let (effects, rules) = (&case.trace.effects, &case.policy.rules);
    if rules.all.is_empty() {
        return Vec::new();
    }

    let fitting: Vec<_> = rules
        .candidates([case.call.standard_name, case.call.name], effects, matching_globs(case).into_iter())
        .into_iter()
        .filter_map(|index| Some((index, rules.all.get(index)?)))
        // A rule is tried against each effect, about four in a microsecond.
        .filter(|(_, rule)| case.trace.disk.budget.spend(1 + effects.len() / 4) && fits_call(case, rule))
        .map(|(index, rule)| (index, rule, causes(case, rule)))
        .filter(|(_, _, causes)| !causes.is_empty())
        .collect();
    let exemptions: Vec<_> = fitting
        .iter()
        .map(|(_, rule, _)| *rule)
        .filter(|rule| rule.options.exempt.is_some() && rule.is_enforced())
        .collect();
    let applied = fitting.iter().filter_map(|(index, rule, causes)| {
        // An exemption for one part of a call must not hide another part that breaks the same rule.
        let is_exempt = |cause| exemptions.iter().any(|other| waives(case, other, &rule.options.id, cause));
        let mut standing = causes.iter().copied().filter(|&cause| !is_exempt(cause));
        let cause = match (standing.next(), standing.next()) {
            (None, _) if rule.options.check.is_some() => return None,
            (None, _) => *causes.first()?,
            // An approval of the first path would be taken for one of the others.
            (Some(_), Some(_)) if rule.path.is_some() && rule.options.decision == Some(Objection::Ask) => None,
            (Some(cause), _) => cause,
        };
        Some((*index, cause))
    });
    applied.collect()
}

/// Which of all the rules' globs match a path of the call, found in one walk instead of one a rule.
fn matching_globs(case: &Case<'_>) -> BTreeSet<usize> {
    let (workspace, mut matched) = (case.trace.workspace, BTreeSet::new());
    let Some(globs) = &case.policy.rules.globs else { return matched };
    for effect in &case.trace.effects {
        if let Some(target) = effect.action.target() {
            any_path(case, target, effect.exposure > Exposure::Listed, |path| {
                matched.extend(globs.matching(path, &workspace.root, &workspace.home));
                false
            });
        }
    }
    matched
}

/// Whether `test` holds for the target's own path or, if `deep`, for a file that it takes in.
fn any_path(case: &Case<'_>, target: &Target, deep: bool, mut test: impl FnMut(&str) -> bool) -> bool {
    let top = &target.location;
    if top.forms().any(&mut test) {
        return true;
    }
    let mut selection = match &target.extent {
        _ if !deep || top.kind != Kind::Folder => return false,
        Extent::Selected { selection, .. } => (**selection).clone(),
        Extent::Tree => Selection::default(),
        _ => return false,
    };
    selection.filters.push(Filter::exclude_folders("node_modules"));
    let visit =
        |found: &Location| match found.kind != Kind::Folder && case.trace.disk.budget.spend(1) && test(&found.real) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(true),
        };
    selection.walk(top, case.ignores(), visit).is_some()
}

/// The effects that meet the rule's conditions. For a rule with none on effects, the call as a whole does.
fn causes(case: &Case<'_>, rule: &UserRule) -> Vec<Option<EffectId>> {
    let effects = &case.trace.effects;
    if !rule.tests_effects() {
        return vec![None];
    }
    if rule.host.is_some() && !effects.iter().any(|effect| fits_host(rule, effect)) {
        return Vec::new();
    }
    let fits = |effect: &Effect| {
        let is_the_one = match rule.path {
            Some(_) => fits_path(case, rule, effect, false),
            None => rule.host.is_none() || fits_host(rule, effect),
        };
        is_the_one && fits_command(case, rule, effect, false) && fits_branch(rule, effect, false)
    };
    effects.iter().enumerate().filter(|(_, effect)| fits(effect)).map(|(id, _)| Some(id)).collect()
}

fn fits_call(case: &Case<'_>, rule: &UserRule) -> bool {
    let started = if let ToolKind::Delegate(subagent) = case.call.kind { subagent } else { None };
    let fits_field = |(name, test): &(String, FieldTest)| {
        let Some(value) = field(case.call.input, name) else { return false };
        let text = value.as_str().map_or_else(|| value.to_string().into(), std::borrow::Cow::from);
        case.trace.disk.budget.spend_on_bytes(text.len())
            && match test {
                FieldTest::Like(names) => names.matches(&text),
                FieldTest::Regex(regex) => regex.is_match(&text),
            }
    };
    case.is_tool(rule.tool.as_ref())
        && rule
            .subagent
            .as_ref()
            .is_none_or(|types| case.subagent.into_iter().chain(started).any(|name| types.matches(name)))
        && rule.input.iter().all(fits_field)
}

fn fits_command(case: &Case<'_>, rule: &UserRule, effect: &Effect, strictly: bool) -> bool {
    let Some(patterns) = &rule.options.command else { return true };
    case.runs_behind(effect)
        .any(|argv| patterns.as_slice().iter().any(|pattern| programs::matches_command(pattern, argv, strictly)))
}

/// A branch that cannot be told may be any, so it is stopped and never exempt (`strictly`).
fn fits_branch(rule: &UserRule, effect: &Effect, strictly: bool) -> bool {
    let Some(names) = &rule.branch else { return true };
    match effect.action.git_step().map(|step| &step.act) {
        Some(GitAct::Push(push)) => push.branch.as_ref().map_or(!strictly, |branch| names.matches(branch)),
        _ => false,
    }
}

/// In a pattern such as `git push origin bot/*`, the last word means where the push goes, and only that.
fn names_destination(case: &Case<'_>, rule: &UserRule, effect: &Effect) -> bool {
    let (Some(patterns), Some(GitAct::Push(Push { alone: Some(alone), .. }))) =
        (&rule.options.command, effect.action.git_step().map(|step| &step.act))
    else {
        return true;
    };
    let mut plain = alone.clone();
    plain
        .last_mut()
        .into_iter()
        .for_each(|refspec| *refspec = refspec.rsplit(':').next().unwrap_or_default().to_owned());
    let names_it =
        |pattern: &String| programs::matches_command(pattern, if pattern.contains(':') { alone } else { &plain }, true);
    // A pattern for a script or task that runs git says nothing of git's own words.
    let mut outer = case.runs_behind(effect).skip(1);
    let matches = |argv| patterns.as_slice().iter().any(|pattern| programs::matches_command(pattern, argv, true));
    patterns.as_slice().iter().any(names_it) || outer.any(matches)
}

fn fits_host(rule: &UserRule, effect: &Effect) -> bool {
    matches!((&effect.action, &rule.host), (Action::Connect(Some(host)), Some(hosts)) if hosts.matches(host))
}

/// To be exempt (`strictly`), the path itself must match; to be stopped, it is enough that a match is under it.
fn fits_path(case: &Case<'_>, rule: &UserRule, effect: &Effect, strictly: bool) -> bool {
    let (Some(set), Some(target), workspace) = (&rule.path, effect.action.target(), case.trace.workspace) else {
        return false;
    };
    let access_fits = match (rule.options.access, &effect.action) {
        (None | Some(Access::Read), Action::Read(_)) => strictly || effect.exposure > Exposure::Listed,
        (None | Some(Access::Write), Action::Write(..) | Action::Delete(_))
        | (Some(Access::Delete), Action::Delete(_)) => true,
        _ => false,
    };
    let (top, matches) = (&target.location, |path: &str| set.matches(path, &workspace.root, &workspace.home));
    if strictly || !access_fits {
        return access_fits && matches(&top.real);
    }
    any_path(case, target, true, matches)
}

pub fn finding(rule: &UserRule, decision: Decision, why: Option<&str>, effect: Option<EffectId>) -> Finding {
    let advice = why.or(rule.options.reason.as_deref()).unwrap_or_default();
    Finding {
        rule: rule.options.id.clone(),
        decision,
        reason: reason("is against a rule of this project", "", &rule.options.id, advice),
        effect,
    }
}

/// Whether `rule` waives `finding`. It does so only for what its conditions name, never for the rest of the call.
pub fn exempts(case: &Case<'_>, rule: &UserRule, finding: &Finding) -> bool {
    waives(case, rule, &finding.rule, finding.effect)
}

fn waives(case: &Case<'_>, rule: &UserRule, id: &str, cause: Option<EffectId>) -> bool {
    let mut named = rule.options.exempt.iter().flat_map(|names| names.as_slice());
    if !case.trace.disk.budget.spend(1) || !named.any(|name| names_rule(name, id)) {
        return false;
    }
    let effects = &case.trace.effects;
    let Some(effect) = cause.and_then(|id| effects.get(id)) else { return !rule.tests_effects() };
    let is_connection = |effect: &&Effect| matches!(effect.action, Action::Connect(_));
    let hosts_fit = || {
        if is_connection(&effect) {
            return fits_host(rule, effect);
        }
        // Naming a host covers what the connecting program does, and running what was downloaded.
        let connections = || effects.iter().filter(is_connection);
        let is_related = id == Rule::RemoteDownload.id()
            || connections().any(|connection| connection.by.is_some() && connection.by == effect.by);
        is_related && connections().all(|connection| fits_host(rule, connection))
    };
    fits_command(case, rule, effect, true)
        && fits_branch(rule, effect, true)
        && names_destination(case, rule, effect)
        && (rule.path.is_none() || fits_path(case, rule, effect, true))
        && (rule.host.is_none() || hosts_fit())
}

/// Applies the rule's rewrites, and returns what was changed in words for the model.
pub fn rewrite(case: &Case<'_>, rule: &UserRule, input: &mut Value) -> Vec<String> {
    let options = &rule.options;
    let mut changes: Vec<(&str, Value)> =
        options.set.iter().map(|(name, value)| (name.as_str(), value.clone())).collect();
    for (name, &most) in &options.clamp {
        let given = field(input, name).and_then(|value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()));
        // Through text, so that 50.0 comes out as 50.
        changes.extend(
            given
                .filter(|&given| given > most)
                .and_then(|_| most.to_string().parse().ok())
                .map(|most| (name.as_str(), Value::Number(most))),
        );
    }
    let named =
        case.trace.workspace.conventions.path_fields.iter().find_map(|&name| Some((name, input.get(name)?.as_str()?)));
    if let Some((folder, (name, path))) = options.move_to.as_ref().zip(named) {
        let (workspace, disk) = (case.trace.workspace, &case.trace.disk);
        let (folder, path) = (workspace.locate(folder, disk).written, workspace.locate(path, disk).written);
        let relative =
            paths::below(&workspace.root.written, &path).unwrap_or_else(|| workspace.platform.split_top(&path).1);
        changes.extend((!paths::contains(&folder, &path)).then(|| (name, paths::join(&folder, relative).into())));
    }
    changes.retain(|(name, value)| field(input, name) != Some(value));
    let apply = |(name, value): (&str, Value)| {
        let told = format!("Rule {} changed this call's {name} to {value}.", options.id);
        set_field(input, name, value);
        told
    };
    changes.into_iter().map(apply).collect()
}
