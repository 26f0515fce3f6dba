//! Secret files, variables and credentials.

use std::ops::ControlFlow;

use super::{Breach, Case};
use crate::model::effect::{Action, Change, Effect, Exposure, Extent, Machine, Target};
use crate::model::rule::Rule;
use crate::paths::{self, Kind, Location, Selection};
use crate::secrets::{self, Mention, values};

pub fn judge(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let has_secrets = effect.setting.machine != Machine::Throwaway;
    match &effect.action {
        Action::Read(target) if effect.exposure >= Exposure::Sent => judge_read(case, effect, target),
        Action::Write(target, Change::Content | Change::Move | Change::Receive) | Action::Delete(target) => {
            judge_change(case, effect, target)
        }
        Action::Environment if effect.exposure >= Exposure::Sent && has_secrets => Some(Rule::SecretEnvironment.into()),
        Action::Credential if effect.exposure >= Exposure::Sent => Some(Rule::SecretToken.into()),
        // Sending a variable to a service is what it is for, and so is a project's script putting it in a file.
        Action::Variable(name)
            if has_secrets
                && (effect.exposure == Exposure::Shown
                    || (effect.exposure == Exposure::Copied && !effect.setting.established)) =>
        {
            let holds_secret =
                || case.trace.workspace.env.get(name).is_some_and(|value| !values::in_variable(name, value).is_empty());
            // A project's script may have set the variable in a way that is not followed.
            let by_name = !effect.setting.established && (name == paths::UNKNOWN || values::is_secret_name(name));
            let is_loaded = || {
                effect.setting.established
                    && values::is_secret_name(name)
                    && case.trace.effects.iter().any(|other| {
                        other
                            .action
                            .target()
                            .is_some_and(|file| paths::file_name(&file.location.written).starts_with(".env"))
                    })
            };
            (by_name || is_loaded() || holds_secret()).then(|| Breach::of(Rule::SecretVariable, format!("${name}")))
        }
        _ => None,
    }
}

fn judge_read(case: &Case<'_>, effect: &Effect, target: &Target) -> Option<Breach> {
    let rule = if effect.exposure == Exposure::Shown { Rule::SecretRead } else { Rule::SecretCopy };
    let mention = if effect.setting.guessed { Mention::Loose } else { Mention::Read };
    let file = secret_in(case, target, mention)?;
    let Extent::Selected { selection, .. } = &target.extent else { return Some(case.at(rule, &file)) };
    let exclusion = selection.exclusion.replace(
        "{}",
        if paths::file_name(&file.written).starts_with(".env") { ".env*" } else { paths::file_name(&file.written) },
    );
    let advice = (!exclusion.is_empty() && file != target.location)
        .then(|| format!("Leave it out with {exclusion}, or name narrower folders."));
    Some(Breach {
        advice,
        ..case.at(if selection.search.is_some() && rule == Rule::SecretRead { Rule::SecretSearch } else { rule }, &file)
    })
}

/// A secret file that is among the target's paths.
fn secret_in(case: &Case<'_>, target: &Target, mention: Mention) -> Option<Location> {
    let (secrets, disk, top) = (&case.trace.workspace.secrets, &case.trace.disk, &target.location);
    if secrets.is_secret(top, mention, disk) {
        return Some(top.clone());
    }
    let everything = Selection::default();
    let (selection, trees) = match &target.extent {
        Extent::Selected { selection, trees } => (&**selection, *trees),
        Extent::Tree => (&everything, false),
        _ => return None,
    };
    let holds_match = |file: &Location| {
        let text = || paths::read_text(&disk.origin(&file.real), &disk.budget);
        // Against the masked text, so that the verdict says nothing of the values.
        selection.search.as_ref().is_none_or(|search| {
            search.seeks_tokens()
                || text().is_none_or(|text| search.finds(&values::masked(&file.written, &text), &disk.budget))
        })
    };
    secrets.find(top, selection, trees, case.ignores(), |file| {
        if holds_match(file) { ControlFlow::Break(file.clone()) } else { ControlFlow::Continue(()) }
    })
}

fn judge_change(case: &Case<'_>, effect: &Effect, target: &Target) -> Option<Breach> {
    let (trace, location) = (case.trace, &target.location);
    let is_store = || {
        trace.workspace.secrets.usual_content(&location.written).is_some_and(|usual| {
            usual == "id_rsa"
                || location.kind != Kind::Folder
                || trace.disk.kind(&paths::join(&location.real, usual)) != Kind::Missing
        })
    };
    let file = match &target.extent {
        // A whole folder is the destroy guard's business, unless it is a store of credentials.
        Extent::Tree | Extent::Contents
            if is_store() && !matches!(effect.action, Action::Write(_, Change::Content)) =>
        {
            location.clone()
        }
        Extent::Selected { selection, .. }
            if !selection.is_indiscriminate() || matches!(effect.action, Action::Write(..)) =>
        {
            secret_in(
                case,
                &Target { extent: Extent::Selected { selection: selection.clone(), trees: false }, ..target.clone() },
                Mention::Write,
            )?
        }
        Extent::Selected { .. } => return None,
        _ => secret_in(
            case,
            &Target::here(location.clone()),
            if effect.setting.guessed { Mention::Loose } else { Mention::Write },
        )?,
    };
    let is_its_template = |(id, read): (usize, &Effect)| {
        let feeds_file = || {
            read.by == effect.by || trace.written(&file.real).is_some_and(|content| content.flow.sources.contains(&id))
        };
        matches!(&read.action, Action::Read(source) if secrets::is_template(&source.location.written)) && feeds_file()
    };

    let seeded = (file.kind == Kind::Missing || trace.is_new(&file.real))
        && trace.effects.iter().enumerate().any(is_its_template);
    let own_scratch = trace.workspace.is_temp(&file.real) && trace.is_agents_own(&file.real);
    (!seeded && !own_scratch).then(|| case.at(Rule::SecretWrite, &file))
}
