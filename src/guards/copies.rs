//! The copies that are kept for an undo. They hold whatever was in the files, so the agent may neither read them nor
//! put them back: no rule would see which files that is.

use super::{Breach, Case};
use crate::model::effect::{Action, Effect, Exposure, Extent, Target};
use crate::model::rule::Rule;
use crate::paths::{self, HOLE, Kind};
use crate::programs;
use crate::support::names::lists;

pub fn judge(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    match &effect.action {
        Action::Run(argv) => undoes(argv).then(|| Rule::TamperUndo.into()),
        Action::Read(_) if effect.exposure == Exposure::Listed => None,
        Action::Read(target) => reaches_copies(case, target).then(|| case.at(Rule::TamperUndo, &target.location)),
        Action::Write(target, _)
            if !case.copies.iter().any(|folder| paths::contains(folder, &target.location.real)) =>
        {
            None
        }
        Action::Write(target, _) | Action::Delete(target) => {
            reaches_copies(case, target).then(|| case.at(Rule::TamperGuard, &target.location))
        }
        _ => None,
    }
}

fn reaches_copies(case: &Case<'_>, target: &Target) -> bool {
    let (top, disk) = (&target.location, &case.trace.disk);
    let takes_in = |folder: &str| {
        let Some(inside) = paths::below(&top.real, folder).filter(|_| disk.kind(folder) == Kind::Folder) else {
            return false;
        };
        match &target.extent {
            Extent::Selected { selection, .. } => {
                selection.takes(top, &paths::join(inside, "own/blobs/0"), Kind::File, case.ignores())
            }
            _ => target.is_recursive(),
        }
    };
    !target.foreign && case.copies.iter().any(|folder| paths::contains(folder, &top.real) || takes_in(folder))
}

fn undoes(argv: &[String]) -> bool {
    let Some(at) = argv.iter().position(|word| word.contains("hookwall")) else { return false };
    let (Some(program), Some((named, words))) = (argv.first(), argv.get(at..).and_then(<[_]>::split_first)) else {
        return false;
    };
    let program = programs::name_of(program);
    let runs_javascript = lists("node nodejs bun deno tsx ts-node", &program);
    let is_command = program == "hookwall"
        || (runs_javascript && (named.contains("/cli/") || programs::name_of(named).ends_with("hookwall")));
    let Some((verb, rest)) = words.split_first().filter(|_| is_command) else { return false };
    let only_looks = rest.iter().take_while(|word| *word != "--").any(|word| lists("--list --help -h", word));
    (verb == "undo" || verb.contains(HOLE)) && !only_looks
}
