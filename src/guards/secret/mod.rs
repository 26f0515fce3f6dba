//! Secret files, variables and credentials.

mod change;
mod committed;
mod dotenv;
mod outflow;
mod read;
mod search;
mod summary;

pub use outflow::judge_edits;

use super::{Breach, Case};
use crate::model::effect::{Action, Change, Effect, Exposure, Machine};
use crate::model::rule::Rule;
use crate::paths;
use crate::secrets::values;

pub fn judge(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let has_secrets = effect.setting.machine != Machine::Throwaway;
    match &effect.action {
        Action::Write(target, Change::Content | Change::Move | Change::Receive) | Action::Delete(target) => {
            change::judge(case, effect, target)
        }
        Action::Git(step) => committed::judge(case, effect, step),
        _ if effect.exposure < Exposure::Sent => None,
        Action::Read(target) => read::judge(case, effect, target),
        Action::Environment if has_secrets => Some(Rule::SecretEnvironment.into()),
        // A dotenv file is where a secret belongs, and the write to it is asked about.
        _ if dotenv::is_only_copied(effect, |path| dotenv::is_private(case, path)) => None,
        Action::Credential => Some(Rule::SecretToken.into()),
        Action::Variable(name) if has_secrets => judge_variable(case, effect, name),
        _ => None,
    }
}

fn judge_variable(case: &Case<'_>, effect: &Effect, name: &str) -> Option<Breach> {
    let established = effect.setting.established;
    // Sending a variable to a service is what it is for, and so is a project's script putting it in a file.
    if effect.exposure == Exposure::Sent || (effect.exposure == Exposure::Copied && established) {
        return None;
    }
    let holds_secret =
        || case.trace.workspace.env.get(name).is_some_and(|value| !values::in_variable(name, value).is_empty());
    let is_dotenv = |other: &Effect| {
        other.action.target().is_some_and(|file| paths::file_name(&file.location.written).starts_with(".env"))
    };
    // A project's script may have set the variable in a way that is not followed.
    let by_name = match established {
        true => values::is_secret_name(name) && case.trace.effects.iter().any(is_dotenv),
        false => name == paths::UNKNOWN || values::is_secret_name(name),
    };
    (by_name || holds_secret()).then(|| Breach::of(Rule::SecretVariable, format!("${name}")))
}
