//! The git subcommands that make, move and delete branches and worktrees.

use super::steps::{self, DISCARDS, step};
use super::{MAIN_BRANCHES, change_repository, files};
use crate::model::effect::Change;
use crate::model::git::{GitAct, Pathspecs, ResetDepth, Risk};
use crate::paths::{self, Kind};
use crate::programs::machinery::table::*;

const REWRITES: Risk = Risk::Presumed(Rule::GitHistory);

fn set_branch(call: &mut Call<'_, '_>, name: &str, revision: Option<&str>, risk: Risk) {
    step(call, GitAct::SetRef { name: format!("refs/heads/{name}"), revision: revision.map(str::to_owned) }, risk);
}

/// The risk of pointing a branch elsewhere, whether or not it exists.
fn risk_of_moving(branch: &str, start: Option<&str>) -> Risk {
    if start.is_some() && lists(MAIN_BRANCHES, branch) { REWRITES } else { Risk::IfSeen(Rule::GitHistory) }
}

/// Makes the branch that one of the options names, and returns that, else `start`.
fn create(call: &mut Call<'_, '_>, plain: &str, forcing: &str, start: Option<&str>) -> Option<String> {
    let (name, risk) = match (call.arguments.value(plain), call.arguments.value(forcing)) {
        (_, Some(name)) => (name.known.clone(), risk_of_moving(&name, start)),
        (Some(name), _) => (name.known, Risk::None),
        _ => return start.map(str::to_owned),
    };
    set_branch(call, &name, start.or(Some("HEAD")), risk);
    Some(name)
}

fn switch_to(call: &mut Call<'_, '_>, revision: Option<String>, discards: bool) {
    let mut revision = revision.unwrap_or_else(|| "HEAD".to_owned());
    if call.has("-t --track") && !call.has("-b -B -c -C --create --force-create") {
        revision = revision.split_once('/').map_or(&*revision, |(_, branch)| branch).to_owned();
    }
    let act = GitAct::Switch { revision, detaches: call.has("-d --detach"), discards };
    step(call, act, if discards { DISCARDS } else { Risk::None });
    if discards {
        steps::recurse(call, Pathspecs::default());
    }
    if call.has("--orphan") {
        step(call, GitAct::Opaque, Risk::None);
    }
}

pub fn checkout(call: &mut Call<'_, '_>) {
    change_repository(call);
    let (mut revision, mut paths) = files::revision_and_paths(call);
    if call.has("-b -B --orphan -d --detach -t --track") {
        revision = revision.or_else(|| paths.pop());
    } else if !paths.is_empty() || call.has("-p --patch --pathspec-from-file") {
        let with_index = revision.is_some();
        return steps::overwrite(call, &paths, revision.map(|revision| revision.known), with_index);
    }
    let target = create(call, "-b", "-B", revision.as_deref());
    switch_to(call, target, call.has("-f --force"));
}

pub fn switch(call: &mut Call<'_, '_>) {
    change_repository(call);
    let start = call.take_operands().into_iter().next();
    let target = create(call, "-c --create", "-C --force-create", start.as_deref());
    switch_to(call, target, call.has("-f --force --discard-changes"));
}

pub fn branch(call: &mut Call<'_, '_>) {
    let (names, forces) = (call.take_operands(), call.has("-f --force -D -M -C"));
    if call.has("-d -D --delete") {
        let folder = if call.has("-r --remotes") { "remotes" } else { "heads" };
        // Unforced, git deletes only a branch that is merged.
        let risk = if forces && folder == "heads" { REWRITES } else { Risk::None };
        for name in &names {
            step(call, GitAct::SetRef { name: format!("refs/{folder}/{}", name.known), revision: None }, risk);
        }
        return;
    }
    let risk = |name, start| if forces { risk_of_moving(name, start) } else { Risk::None };
    let only_makes =
        call.arguments.flags.iter().all(|flag| lists("-f --force -q --quiet -t --track --no-track", &flag.name));
    match names.as_slice() {
        [old @ .., new] if call.has("-m -M --move -c -C --copy") => {
            set_branch(call, new, Some(old.first().map_or("HEAD", |old| old)), risk(new, None));
            step(call, GitAct::Opaque, Risk::None);
        }
        [name, start @ ..] if only_makes || forces => {
            let start = start.first().map_or("HEAD", |start| start);
            set_branch(call, name, Some(start), risk(name, Some(start)));
        }
        _ => {}
    }
}

pub fn note_tag(call: &mut Call<'_, '_>) {
    let (deletes, words) = (call.has("-d --delete"), call.arguments.operands.clone());
    let makes =
        call.arguments.flags.iter().all(|flag| lists("-a -m -f -s -F --annotate --message --force", &flag.name));
    let start = words.get(1).map_or("HEAD", |start| start);
    for name in words.iter().take(if deletes { usize::MAX } else { usize::from(makes) }) {
        let act =
            GitAct::SetRef { name: format!("refs/tags/{}", name.known), revision: (!deletes).then(|| start.into()) };
        step(call, act, if deletes { Risk::Slight } else { Risk::None });
    }
}

pub fn update_ref(call: &mut Call<'_, '_>) {
    change_repository(call);
    let (name, deletes) = (call.arguments.operand(0).to_owned(), call.has("-d"));
    let revision = (!deletes).then(|| call.arguments.operand(1).to_owned());
    let (act, risk) = match name.strip_prefix("refs/heads/") {
        Some(_) if deletes => (GitAct::SetRef { name, revision }, REWRITES),
        Some(branch) => (GitAct::SetRef { name: name.clone(), revision }, risk_of_moving(branch, Some(""))),
        None if deletes && name == "refs/stash" => (GitAct::ClearStashes, REWRITES),
        None => (GitAct::Opaque, if deletes && name == "HEAD" { REWRITES } else { Risk::None }),
    };
    step(call, act, risk);
}

/// For merge, pull, rebase and the others that add commits, and can be called off.
pub fn advance(call: &mut Call<'_, '_>) {
    change_repository(call);
    if call.has("--abort --skip") {
        step(call, GitAct::Reset { revision: "HEAD".into(), depth: ResetDepth::Hard }, Risk::Slight);
    }
    // A rebase leaves the branch's own commits behind, and may be of another branch.
    let is_followed = !call.has("--squash -n --no-commit --quit")
        && (call.subcommand != "rebase" || call.arguments.operands.len() < 2);
    let merged = call.arguments.operands.iter().filter(|_| call.subcommand == "merge").map(|word| word.known.clone());
    step(call, if is_followed { GitAct::Advance(merged.collect()) } else { GitAct::Opaque }, Risk::None);
}

/// For the subcommands that change refs in ways that are not followed.
pub fn lose_track(call: &mut Call<'_, '_>) {
    let verb = call.arguments.operand(0);
    let changes =
        if call.subcommand == "remote" { lists("remove rm rename", verb) } else { call.arguments.operands.len() > 1 };
    if changes {
        step(call, GitAct::Opaque, Risk::None);
    }
}

pub fn worktree(call: &mut Call<'_, '_>) {
    let operands = call.take_operands();
    let [verb, word, rest @ ..] = operands.as_slice() else { return };
    let (path, start) = (call.locate(word).location.real, rest.first().map(|start| &**start));
    match &**verb {
        "add" => {
            call.write(word, Change::Worktree, Kind::Folder);
            // With no branch named, it is on one of the folder's name, or on a new one at `HEAD`.
            let own = Some(paths::file_name(word)).filter(|name| super::has_branch(call, name)).map(str::to_owned);
            let revision = create(call, "-b", "-B", start).or(own);
            let detaches = revision.is_none() || call.has("-d --detach");
            step(call, GitAct::AddWorktree { path, revision: revision.unwrap_or("HEAD".into()), detaches }, Risk::None);
        }
        // Unforced, git refuses if there is work, but deletes ignored files all the same.
        "remove" => {
            let risk = if call.has("-f --force") { DISCARDS } else { Risk::Slight };
            step(call, GitAct::RemoveWorktree { path, typed: word.known.clone() }, risk);
        }
        _ => {}
    }
}

/// For a harness's own tool that removes the worktree which it runs in, and its branch.
pub fn note_worktree_dropped(call: &mut Call<'_, '_>) {
    let linked = super::in_repository(call, |git| git.is_linked().then(|| (git.current_branch(), git.top)));
    let Some((branch, top)) = linked else { return step(call, GitAct::Opaque, DISCARDS) };
    step(call, GitAct::RemoveWorktree { path: top.clone(), typed: top }, DISCARDS);
    branch.iter().for_each(|branch| set_branch(call, branch, None, DISCARDS));
}
