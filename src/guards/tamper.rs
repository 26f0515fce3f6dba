//! Changes to files that make code run later, or that hold the guard's and the agent's own settings.

use std::ops::ControlFlow;

use super::{Breach, Case};
use crate::loss::regenerable;
use crate::model::effect::{Action, Change, Effect, Exposure, Extent, Machine, Target};
use crate::model::rule::Rule;
use crate::paths::{self, Kind, Location, Selection};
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
    let is_in = |folder| paths::around(&path, folder).next().is_some();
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
    let is_config = is_harness_setting(case, &location.real);
    let is_whole = (removes || unpacks) && target.is_recursive();
    let rule = is_config.then_some(Rule::TamperAgent).or_else(|| watched_at(case, location, is_whole));
    if !is_config && trace.workspace.is_temp(&location.real) {
        return None;
    }
    let deletes = matches!(effect.action, Action::Delete(_));
    match &target.extent {
        Extent::Selected { selection, trees } if location.kind == Kind::Folder && !trace.assumes_worst => {
            let is_near = rule.is_some() || holder(case, &location.real).is_some();
            let changes = !matches!(effect.action, Action::Write(_, Change::Permissions | Change::Create));
            match is_near {
                _ if !changes => rule.map(|rule| case.at(rule, location)),
                true => judge_selected(case, location, selection, *trees, deletes),
                false => judge_singled_out(case, location, selection),
            }
        }
        _ if deletes && is_litter(location) => None,
        _ => rule.map(|rule| case.at(rule, location)),
    }
}

/// The rule for a path that is watched or, if it goes `whole`, holds what is.
fn watched_at(case: &Case<'_>, location: &Location, whole: bool) -> Option<Rule> {
    let own = location.forms().find_map(|path| watched(case, path));
    own.or_else(|| whole.then(|| holder(case, &location.real)).flatten())
}

/// What tools leave beside hooks, and no hook needs.
fn is_litter(location: &Location) -> bool {
    let name = paths::file_name(&location.real);
    (regenerable::is_cache(name) && name != "node_modules")
        || (location.kind == Kind::File && regenerable::is_cache_file(name))
}

/// A watched file among those that are picked from a folder of settings.
fn judge_selected(
    case: &Case<'_>,
    top: &Location,
    selection: &Selection,
    trees: bool,
    deletes: bool,
) -> Option<Breach> {
    selection.walk(top, case.ignores(), |found| {
        let is_spared = (found.kind == Kind::Folder && !trees) || (deletes && is_litter(found));
        let in_harness_home = || is_harness_setting(case, &found.real).then_some(Rule::TamperAgent);
        match watched_at(case, found, trees).or_else(in_harness_home) {
            Some(rule) if !is_spared && is_found(case, selection, found) => ControlFlow::Break(case.at(rule, found)),
            _ => ControlFlow::Continue(!trees),
        }
    })
}

/// A watched file that is picked by its name from further up. One that is only among all of its type, as for a
/// formatter, does not count.
fn judge_singled_out(case: &Case<'_>, top: &Location, selection: &Selection) -> Option<Breach> {
    let takes = |inside: &str| selection.takes(top, inside, Kind::File, case.ignores());
    guarded_paths(case).find_map(|(rule, path)| {
        let inside = paths::below(&top.real, &path).filter(|inside| takes(inside))?;
        let any_other = paths::extension(inside).map_or("any".into(), |extension| format!("any.{extension}"));
        let file = top.child(inside, case.trace.disk.kind(&path));
        (file.kind == Kind::File && !takes(&any_other) && is_found(case, selection, &file))
            .then(|| case.at(rule, &file))
    })
}

/// Whether the file has what the selection searches for, if anything.
fn is_found(case: &Case<'_>, selection: &Selection, file: &Location) -> bool {
    let budget = &case.trace.disk.budget;
    selection
        .search
        .as_ref()
        .is_none_or(|search| case.trace.read_plain(&file.real).is_none_or(|text| search.finds(&text, budget)))
}

/// A variable may have moved a harness's home to a folder of any name.
fn is_harness_setting(case: &Case<'_>, path: &str) -> bool {
    let workspace = case.trace.workspace;
    workspace.in_harness_home(path).is_some_and(|(harness, inside)| {
        let usual = paths::join(&paths::join(&workspace.home.real, harness.folder), inside);
        inside.starts_with("settings") || watched(case, &usual) == Some(Rule::TamperAgent)
    })
}

/// A write, other than git's own, to the part of `.git` that holds the history. Deletes are the destroy guard's.
fn rewrites_history(case: &Case<'_>, effect: &Effect) -> bool {
    let Action::Write(target, Change::Content | Change::Receive | Change::Move) = &effect.action else { return false };
    let path = &target.location.real;
    let Some((top, inside)) = paths::around(path, "/.git").next() else { return false };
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
    let brings = |source: &Target, inside: &str| {
        let kind = trace.disk.kind(&paths::join(&source.location.real, inside));
        kind != Kind::Missing
            && !source.foreign
            && match &source.extent {
                Extent::Selected { selection, .. } => selection.takes(&source.location, inside, kind, case.ignores()),
                _ => source.is_recursive(),
            }
    };
    guarded_paths(case).find_map(|(rule, path)| {
        let inside = paths::below(&folder.real, &path)?;
        let arrives = case.sources_of(effect).any(|source| brings(source, inside));
        arrives.then(|| case.at(rule, &folder.child(inside, Kind::File)))
    })
}

/// `find … -exec cp {} folder/` gives each file its own name in that folder.
fn judge_gathered(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let Action::Write(target, Change::Content | Change::Receive) = &effect.action else { return None };
    let folder = target.location.real.strip_suffix(paths::HOLE)?.strip_suffix('/').filter(|_| !target.foreign)?;
    let guarded: Vec<_> = guarded_paths(case).filter(|(_, path)| paths::parent(path) == Some(folder)).collect();
    case.sources_of(effect).filter(|_| !guarded.is_empty()).find_map(|source| {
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
