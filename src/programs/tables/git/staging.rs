//! The git subcommands that put files into the index.

use super::files::excluded_pathspec;
use super::{change_repository, repository};
use crate::model::effect::{Exposure, Extent, Target};
use crate::paths::{Filter, Kind, Selection, Staging};
use crate::programs::machinery::table::*;

pub fn add(call: &mut Call<'_, '_>) {
    if call.arguments.is_dry_run("-n") {
        return;
    }
    change_repository(call);
    super::steps::note_add(call);
    let staging = if call.has("-u --update -p --patch") { Staging::Tracked } else { Staging::All };
    let (paths, takes_all) = (call.take_operands(), call.has("-A --all -u --update --pathspec-from-file"));
    stage(call, paths, Some(staging).filter(|_| !call.has("-f --force")), takes_all);
}

pub fn update_index(call: &mut Call<'_, '_>) {
    if call.has("--add") {
        let paths = call.take_operands();
        change_repository(call);
        super::steps::note_add(call);
        stage(call, paths, None, false);
    }
}

/// `git commit -a`, and `git commit PATH`.
pub fn commit_changes(call: &mut Call<'_, '_>) {
    if call.subcommand == "commit" && !call.arguments.is_dry_run("") {
        let (paths, takes_all) = (call.take_operands(), call.has("-a --all"));
        stage(call, paths, Some(Staging::Tracked), takes_all);
    }
}

/// Without `staging`, what is ignored is taken too. If it `takes_all`, no path means the whole work tree.
fn stage(call: &mut Call<'_, '_>, mut paths: Vec<Text>, staging: Option<Staging>, takes_all: bool) {
    let filters = paths.iter().filter_map(|path| excluded_pathspec(path)).map(Filter::exclude).collect();
    let selection = Selection { filters, staging, exclusion: "':!*{}'", ..Selection::default() };
    paths.retain(|path| excluded_pathspec(path).is_none());
    if (paths.is_empty() && (takes_all || !selection.filters.is_empty())) || paths.iter().any(|path| &**path == ":/") {
        paths = vec![repository(call).map_or_else(|| call.here(), |top| call.here().with(top))];
    }
    let select = |found: Target| match found.location.kind {
        Kind::File if staging.is_some() && !found.is_recursive() => {
            Target { extent: Extent::Selected { selection: selection.clone().into(), trees: false }, ..found }
        }
        Kind::Folder => found.selecting(selection.clone()),
        _ => found,
    };
    for path in paths.iter().flat_map(|path| call.expand(path)).collect::<Vec<_>>() {
        let content = call.read_as(&path, select);
        call.trace().expose(&content, Exposure::Copied);
    }
}
