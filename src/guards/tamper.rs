//! Changes to files that make code run later, or that hold the guard's and the agent's own settings.

use std::ops::ControlFlow;

use super::{Breach, Case};
use crate::model::effect::{Action, Change, Effect, Exposure, Extent, Machine};
use crate::model::rule::Rule;
use crate::paths::{self, Kind, Location};
use crate::support::names::lists;

/// Each starts with `~/` for a home folder, `/` for the system's own, or neither for any folder. A `*` ends a prefix.
const WATCHED: [(Rule, &str); 4] = [
    (
        Rule::TamperStartup,
        "~/.bashrc ~/.bash_profile ~/.bash_login ~/.bash_logout ~/.bash_aliases ~/.profile ~/.zshrc ~/.zshenv \
         ~/.zprofile ~/.zlogin ~/.zlogout ~/.kshrc ~/.cshrc ~/.tcshrc ~/.xprofile ~/.xinitrc ~/.pam_environment \
         ~/.bashrc.d ~/.config/fish ~/.config/autostart ~/.config/systemd ~/.config/environment.d \
         ~/library/launchagents /etc/profile* /etc/bash.bashrc /etc/bashrc /etc/zsh* /etc/environment /etc/systemd \
         /etc/init.d /etc/rc.local /etc/ld.so.preload /library/launch* \
         profile.ps1 microsoft.powershell_profile.ps1 microsoft.vscode_profile.ps1 programs/startup",
    ),
    (Rule::TamperSsh, ".ssh/authorized_keys* .ssh/config .ssh/rc .ssh/environment /etc/ssh"),
    (
        Rule::TamperGit,
        ".git/hooks .git/config* .git/info/attributes ~/.gitconfig ~/.config/git/config /etc/gitconfig .husky \
         .githooks",
    ),
    (Rule::TamperSchedule, "/etc/cron* /etc/anacrontab /var/spool/cron /var/at"),
];

/// The lists of watched paths, the harnesses' settings among them.
fn watch_lists(case: &Case<'_>) -> impl Iterator<Item = (Rule, &'static str)> + use<> {
    let homes = case.trace.workspace.conventions.homes;
    WATCHED.into_iter().chain(homes.iter().map(|harness| (Rule::TamperAgent, harness.settings)))
}

/// Deleting, moving or unpacking into this folder reaches the watched files in it.
fn holder(case: &Case<'_>, folder: &str) -> Option<Rule> {
    let name = paths::file_name(folder);
    let is_there = |entry: &str| {
        let inside = entry.strip_prefix(name).and_then(|rest| rest.strip_prefix('/'));
        inside.is_some_and(|inside| case.trace.disk.as_it_is().kind(&paths::join(folder, inside)) != Kind::Missing)
    };
    let is_harness = case.trace.workspace.conventions.homes.iter().any(|harness| {
        folder.strip_suffix(harness.folder).is_some_and(|above| above.ends_with('/'))
            || harness.settings.split_ascii_whitespace().any(is_there)
    });
    is_harness.then_some(Rule::TamperAgent).or((name == ".ssh").then_some(Rule::TamperSsh))
}

/// The installed package, which may be deleted since the launcher has a spare; and the launcher with that spare.
fn is_guards_code(path: &str, removes: bool) -> bool {
    let path = path.to_ascii_lowercase();
    let is_in = |folder: &str| {
        path.match_indices(folder).any(|(at, _)| matches!(path.as_bytes().get(at + folder.len()), None | Some(b'/')))
    };
    is_in("/.hookwall") || (!removes && is_in("/node_modules/hookwall"))
}

pub fn judge(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let (target, removes) = match &effect.action {
        Action::Write(_, Change::Repository) => return None,
        Action::Write(target, change) => (target, *change == Change::Move),
        Action::Delete(target) => (target, true),
        // A database's client changes the file that it opens.
        Action::Read(target)
            if effect.exposure > Exposure::Listed
                && !target.foreign
                && case.own_paths.is_in_store(&target.location.real) =>
        {
            return Some(case.at(Rule::TamperGuard, &target.location));
        }
        // A program that is not known may as well change the file that it is given.
        Action::Read(target) if effect.setting.guessed && effect.exposure > Exposure::Listed => {
            return case
                .own_paths
                .files
                .contains(&target.location.real)
                .then(|| case.at(Rule::TamperGuard, &target.location));
        }
        _ => return None,
    };
    let (trace, location) = (case.trace, &target.location);
    let takes = |file: &str| match (&target.extent, paths::below(&location.real, file)) {
        (Extent::Selected { selection, .. }, Some(inside)) => {
            selection.takes(location, inside, Kind::File, case.ignores())
        }
        (_, inside) => inside.is_some_and(|inside| inside.is_empty() || (removes && target.is_recursive())),
    };
    if !target.foreign
        && (case.own_paths.holds(&location.real)
            || case.own_paths.files.iter().any(|file| takes(file))
            || case.own_paths.folders.iter().any(|folder| takes(folder) && trace.disk.kind(folder) == Kind::Folder)
            || location.forms().any(|path| is_guards_code(path, removes)))
    {
        return Some(case.at(Rule::TamperGuard, location));
    }
    if let Some(breach) = judge_arrivals(case, effect).or_else(|| judge_gathered(case, effect)) {
        return Some(breach);
    }
    if rewrites_history(case, effect) {
        return Some(case.at(Rule::TamperRepository, location));
    }
    let unpacks = matches!((&effect.action, &target.extent), (Action::Write(..), Extent::Contents));
    let makes_folder = matches!(effect.action, Action::Write(_, Change::Create))
        && !unpacks
        && trace.disk.kind(&location.real) == Kind::Folder;
    if makes_folder || (target.foreign && effect.setting.machine != Machine::Remote) {
        return None;
    }
    // A variable may have moved a harness's home to a folder of any name.
    let is_config = trace.workspace.in_harness_home(&location.real).is_some_and(|(harness, inside)| {
        let usual = paths::join(&paths::join(&trace.workspace.home.real, harness.folder), inside);
        inside.starts_with("settings") || watched(case, &usual) == Some(Rule::TamperAgent)
    });
    let is_whole = (removes || unpacks) && target.is_recursive();
    let rule = is_config
        .then_some(Rule::TamperAgent)
        .or_else(|| location.forms().find_map(|path| watched(case, path)))
        .or_else(|| is_whole.then(|| holder(case, &location.real)).flatten())?;
    (is_config || !trace.workspace.is_temp(&location.real)).then(|| case.at(rule, location))
}

/// A write, other than git's own, to the part of `.git` that holds the history. Deletes are the destroy guard's.
fn rewrites_history(case: &Case<'_>, effect: &Effect) -> bool {
    let Action::Write(target, Change::Content | Change::Receive | Change::Move) = &effect.action else { return false };
    let path = &target.location.real;
    let Some((top, inside)) = path.split_once("/.git/") else { return false };
    let part = inside.split('/').next().unwrap_or_default();
    lists("HEAD index objects refs reftable logs packed-refs commondir shallow modules worktrees", part)
        && !inside.ends_with(".lock")
        && !case.trace.workspace.is_temp(top)
        && !case.trace.is_agents_own(&paths::join(top, ".git"))
}

/// A folder that is copied or moved over the project's or the home's watched files replaces those that it has too.
fn judge_arrivals(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let Action::Write(target, Change::Content | Change::Receive) = &effect.action else { return None };
    let (trace, folder) = (case.trace, &target.location);
    if target.foreign || folder.kind == Kind::File || trace.disk.kind(&folder.real) != Kind::Folder {
        return None;
    }
    let brings = |other: &Effect, inside: &str| {
        let (Action::Read(source) | Action::Write(source, Change::Move)) = &other.action else { return false };
        let kind = trace.disk.kind(&paths::join(&source.location.real, inside));
        kind != Kind::Missing
            && !source.foreign
            && match &source.extent {
                Extent::Selected { selection, .. } => selection.takes(&source.location, inside, kind, case.ignores()),
                _ => source.is_recursive(),
            }
    };
    guarded_paths(case).find_map(|(rule, path)| {
        let inside = paths::below(&folder.real, &path).filter(|_| trace.disk.budget.spend(trace.effects.len() / 16))?;
        let arrives = trace.effects.iter().any(|other| other.by == effect.by && brings(other, inside));
        arrives.then(|| case.at(rule, &folder.child(inside, Kind::File)))
    })
}

/// `find … -exec cp {} folder/` gives each file its own name in that folder.
fn judge_gathered(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let Action::Write(target, Change::Content | Change::Receive) = &effect.action else { return None };
    let folder = target.location.real.strip_suffix(paths::HOLE)?.strip_suffix('/').filter(|_| !target.foreign)?;
    let guarded: Vec<_> = guarded_paths(case).filter(|(_, path)| paths::parent(path) == Some(folder)).collect();
    let effects = (!guarded.is_empty() && case.trace.disk.budget.spend(case.trace.effects.len() / 16))
        .then_some(&case.trace.effects)?;
    effects.iter().filter(|other| other.by == effect.by).find_map(|other| {
        let (Action::Read(source) | Action::Write(source, Change::Move)) = &other.action else { return None };
        let Extent::Selected { selection, .. } = &source.extent else { return None };
        selection.walk(&source.location, case.ignores(), |found| {
            match guarded.iter().find(|(_, path)| paths::file_name(path) == paths::file_name(&found.real)) {
                Some((rule, path)) => ControlFlow::Break(case.at(*rule, &Location::unseen(path.clone()))),
                None => ControlFlow::Continue(true),
            }
        })
    })
}

/// The guard's own files, and the watched paths as they are spelled in this workspace.
fn guarded_paths(case: &Case<'_>) -> impl Iterator<Item = (Rule, String)> {
    let workspace = case.trace.workspace;
    let entries =
        watch_lists(case).flat_map(|(rule, entries)| entries.split_ascii_whitespace().map(move |entry| (rule, entry)));
    let watched = entries.flat_map(move |(rule, entry)| {
        let tops = workspace.roots().chain([&workspace.home]);
        tops.map(move |top| {
            (
                rule,
                workspace.platform.fold(&top.real, &entry.trim_end_matches('*').replacen('~', &workspace.home.real, 1)),
            )
        })
    });
    case.own_paths
        .files
        .iter()
        .map(|file| (Rule::TamperGuard, file.clone()))
        .chain(watched)
        .filter(|(rule, _)| case.is_on(*rule))
}

fn watched(case: &Case<'_>, path: &str) -> Option<Rule> {
    let lower = path.to_ascii_lowercase();
    let in_home = case.trace.workspace.secrets.in_home(path).map(str::to_ascii_lowercase);
    let starts = |path: &str, entry: &str| {
        entry.strip_suffix('*').map_or_else(|| paths::contains(entry, path), |prefix| path.starts_with(prefix))
    };
    let tails: Vec<_> = lower.match_indices('/').filter_map(|(slash, _)| lower.get(slash + 1..)).collect();
    let from_top = lower.trim_start_matches("/private");
    let matches = |entry: &str| match entry.strip_prefix("~/") {
        Some(entry) => in_home.as_ref().is_some_and(|inside| starts(inside, entry)),
        None if entry.starts_with('/') => starts(from_top, entry),
        None => tails.iter().any(|tail| tail.bytes().next() == entry.bytes().next() && starts(tail, entry)),
    };
    watch_lists(case).find(|(_, entries)| entries.split_ascii_whitespace().any(matches)).map(|(rule, _)| rule)
}
