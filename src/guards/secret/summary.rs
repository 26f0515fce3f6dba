//! What the model is told instead of a dotenv file's content.

use super::dotenv;
use crate::guards::Case;
use crate::model::rule::Rule;
use crate::paths::Location;
use crate::secrets::{Filling, Overview};

/// A reason is read by a model, at a cost for each word.
const MAX_NAMES: usize = 60;
const MAX_PROBLEMS: usize = 8;

const WAY_FORWARD: &str = "You may print a plain setting (grep ^NAME= FILE), and a program can load the file itself \
                           (--env-file, source). Secrets are for the user to set.";

pub fn of(case: &Case<'_>, file: &Location) -> Option<String> {
    let is_wanted = dotenv::is_dotenv(case, file)
        && !case.trace.assumes_worst
        && case.is_on(Rule::SecretRead)
        && case.trace.workspace.is_in_roots(&file.real);
    let overview = is_wanted.then(|| Overview::of(&file.real, &case.trace.disk))??;
    let template = overview.template.as_deref();
    if !overview.exists {
        return template.map(|template| format!("It does not exist. To start one, copy {template} to it."));
    }
    let names =
        |state: Filling| overview.variables.iter().filter(|it| it.state == state).map(|it| it.name.as_str()).collect();
    let groups: [(String, Vec<_>); 5] = [
        ("Secrets that are set".into(), names(Filling::Secret)),
        ("Plain settings".into(), names(Filling::Plain)),
        ("Empty".into(), names(Filling::Empty)),
        ("Only a stand-in".into(), names(Filling::StandIn)),
        (
            format!("Missing, though in {}", template.unwrap_or_default()),
            overview.missing.iter().map(String::as_str).collect(),
        ),
    ];
    let mut sentences = Vec::new();
    sentences.extend(overview.variables.is_empty().then(|| "It sets nothing.".to_owned()));
    for (heading, names) in groups.into_iter().filter(|(_, names)| !names.is_empty()) {
        let more = names.len().saturating_sub(MAX_NAMES);
        let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
        sentences.push(format!("{heading} ({}{rest}).", names.get(..names.len() - more)?.join(", ")));
    }
    for problem in overview.problems.iter().take(MAX_PROBLEMS) {
        let place = problem.line.map_or_else(|| "The file".to_owned(), |line| format!("Line {line}"));
        let name = problem.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        sentences.push(format!("{place}{name} {}.", problem.problem));
    }
    sentences.push(WAY_FORWARD.into());
    Some(sentences.join(" "))
}
