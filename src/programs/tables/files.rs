//! Programs that make, list, name and delete files.

use crate::model::effect::{Change, Target};
use crate::model::text::{Deferred, Wildcard};
use crate::paths::{self, Follow, Kind, Selection};
use crate::programs::machinery::table::*;

pub const PROGRAMS: &[Program] = &[
    program("rm srm").gnu().by(remove),
    program("unlink rmdir").gnu().operands(&[Deleted]).output(Silent),
    program("shred").gnu().values("-n -s --iterations --size --random-source").by(shred),
    program("rimraf del del-cli premove trash trash-put wipe rmtrash").by(remove_matching),
    program("rip").values("--graveyard").dry_run("-s -u --seance --unbury").operands(&[DeletedTree]).output(Silent),
    program("fdupes jdupes").forms(&[("-d|--delete -N|--noprompt|--no-prompt", Operation(Rule::DestroyWork))]),
    program("dvc").forms(&[
        ("gc -c|--cloud", Operation(Rule::InfraCloud)),
        ("gc|destroy", Operation(Rule::DestroyWork)),
        ("checkout|pull -f|--force", Operation(Rule::GitDiscard)),
    ]),
    program("mkdir mkdirp").gnu().values("-m --mode").operands(&[MadeFolder]).output(Silent),
    program("mkfifo").gnu().values("-m --mode").operands(&[Touched]).output(Silent),
    program("touch").gnu().values("-d -t -r --date --reference").operands(&[Touched]).output(Silent),
    program("truncate").gnu().values("-s -r --size --reference").by(truncate),
    program("fallocate").gnu().values("-l -o --length --offset").by(truncate),
    program("gio").subcommands(&[program("trash remove").operands(&[DeletedTree]), filter("cat")]),
    program("dos2unix").by(super::rehearsed::drop_carriage_returns),
    program("unix2dos").operands(&[Written]).output(Silent),
    program("chmod chown chgrp chattr chflags").gnu().values("--reference --from").by(change_permissions),
    program("setfacl").gnu().values("-m -x -M -X --modify --remove --set").by(change_permissions),
    program("mktemp").gnu().values("-p --suffix").by(make_temporary),
    program("ls dir").gnu().values("-I -w -T --ignore --width").by(list),
    program("tree").values("-I -L -P").options(&[("-o", Written)]).operands(&[Listed]).output(Summary),
    program("file").options(&[("-f --files-from", OperandList)]).operands(&[Listed]).output(Summary),
    program("du").values("--exclude").options(&[("--files0-from", OperandList)]).operands(&[Listed]).output(Summary),
    program("stat").values("-c --format --printf").operands(&[Listed]).output(Summary),
    program("eza exa lsd").values("-I --ignore-glob").operands(&[Listed]).output(Summary),
    program("df getfacl lsattr mdls xattr namei fuser").operands(&[Listed]).output(Summary),
    program("man")
        .options(&[("-P --pager", Script), ("-l --local-file", Input)])
        .variables(&[("MANPAGER PAGER", Carries::Helper)])
        .operands(&[Data]),
    program("realpath readlink").gnu().values("--relative-to --relative-base").by(print_real_paths),
    program("dirname").by(print_folders),
    program("basename").gnu().values("-s --suffix").by(print_name),
    program("which whence").by(print_programs),
    program("sleep true false date seq uname whoami id hostname nproc uuidgen whereis tldr tput")
        .operands(&[Data])
        .output(Summary),
];

fn remove(call: &mut Call<'_, '_>) {
    let recursive = call.has("-r -R --recursive");
    for path in call.take_operands() {
        call.delete(&path, recursive);
    }
}

/// For the programs that expand globs themselves, and take folders without being told to.
fn remove_matching(call: &mut Call<'_, '_>) {
    if call.arguments.is_dry_run("") {
        return;
    }
    for pattern in call.take_operands().iter().filter(|pattern| !pattern.starts_with('!')) {
        call.expand(pattern).iter().for_each(|path| call.delete(path, true));
    }
}

/// Emptying many files at once loses as much as deleting them.
fn truncate(call: &mut Call<'_, '_>) {
    for path in call.take_operands() {
        call.write(&path, Change::Content, Kind::File);
        if path.wildcard != Wildcard::No || path.stands_for().is_some() {
            call.delete(&path, false);
        }
    }
}

fn shred(call: &mut Call<'_, '_>) {
    for path in call.take_operands() {
        call.write(&path, Change::Content, Kind::File);
        call.delete(&path, false);
    }
}

fn change_permissions(call: &mut Call<'_, '_>) {
    let recursive = call.has("-R --recursive");
    // In `chmod -x file` the mode reads as an option.
    let mode_is_option = call.name == "setfacl" || call.has("--reference -r -w -x -i");
    for path in call.take_operands().iter().skip(usize::from(!mode_is_option)) {
        for target in call.emptied_folder(path).filter(|_| recursive).into_iter().chain(call.targets(path, Follow::All))
        {
            call.trace().write(
                if recursive { target.with_trees() } else { target },
                Change::Permissions,
                Kind::File,
                path.span,
            );
        }
    }
}

fn make_temporary(call: &mut Call<'_, '_>) {
    let template = call.arguments.operands.first().cloned().unwrap_or_else(|| "tmp.XXXXXXXXXX".into());
    let folder = match call.arguments.value("-p --tmpdir") {
        Some(folder) => folder.known,
        None if call.has("-t --tmpdir") || call.arguments.operands.is_empty() => {
            call.trace().workspace.temp.written.clone()
        }
        None => String::new(),
    };
    // The number keeps the names of one call apart, as the random part would.
    let name = format!("{}{}", template.known, call.trace().effects.len());
    let path = Text { span: call.span, ..paths::join(&folder, &name).into() };
    call.write(&path, Change::Create, if call.has("-d --directory") { Kind::Folder } else { Kind::File });
    call.print_line(path);
}

fn list(call: &mut Call<'_, '_>) {
    let (hidden, itself) = (call.has("-a -A --all --almost-all"), call.has("-d --directory"));
    let mut paths = call.take_operands();
    if paths.is_empty() {
        paths.push(call.here());
    }
    let max_depth = if call.has("-R --recursive") { usize::MAX } else { 1 };
    let mut listed = Vec::new();
    for path in &paths {
        for target in call.targets(path, Follow::All) {
            let target = match target.location.kind {
                Kind::Folder if !itself => {
                    target.selecting(Selection { min_depth: 1, max_depth, hidden, ..Selection::default() })
                }
                _ => target,
            };
            call.trace().list(target.clone(), path.span);
            listed.push(target);
        }
    }
    call.print_line(Text::deferred(Deferred::Paths(listed)));
}

fn print_real_paths(call: &mut Call<'_, '_>) {
    for path in call.take_operands() {
        let Target { location, .. } = call.locate(&path);
        call.list(&path);
        call.print_line(path.with(location.real));
    }
}

fn print_folders(call: &mut Call<'_, '_>) {
    for path in call.take_operands() {
        let folder = match path.trim_end_matches('/').rsplit_once('/') {
            Some(("", _)) => path.with("/"),
            Some((folder, _)) => path.with(folder),
            None if path.is_known() => path.with("."),
            None => path.scrambled(),
        };
        call.print_line(folder);
    }
}

fn print_name(call: &mut Call<'_, '_>) {
    let suffix =
        call.arguments.value("-s --suffix").map_or_else(|| call.arguments.operand(1).to_owned(), |suffix| suffix.known);
    if let Some(path) = call.take_operands().into_iter().next() {
        let name = paths::file_name(&path);
        let known = name.strip_suffix(&suffix).unwrap_or(name).to_owned();
        call.print_line(Text { known, ..path.scrambled() });
    }
}

fn print_programs(call: &mut Call<'_, '_>) {
    for name in call.take_operands() {
        call.print_line(name.with(format!("/usr/bin/{}", &*name)));
    }
}
