//! Tar and zip files. A call is put as the command that would do the same.

use super::functions::FRESH_TEMP;
use super::purpose::{ARCHIVE, ArchiveUse};
use super::{files, processes};
use crate::code::program::builtins::texts::{self, Glue};
use crate::code::program::evaluation::Evaluation;
use crate::code::program::passed::Passed;
use crate::code::program::value::{Foreign, Value};

pub fn perform(run: &mut Evaluation<'_>, action: ArchiveUse, foreign: &Foreign, passed: &Passed) -> Value {
    let (heap, here) = (&run.heap, || Value::text("."));
    // Which names a function or a list lets through is not worked out. Python's own filters are named by a string.
    let picks_members = passed.option(heap, "filter members").is_some_and(|picker| picker.as_text().is_none());
    match action {
        ArchiveUse::Open => {
            let (path, mode) = (passed.get(heap, 0, "name file").unwrap_or_default(), files::mode_of(run, passed));
            let archive = Foreign { name: ARCHIVE.into(), labels: vec![path.spelled()], ..Foreign::default() };
            return Value::from(archive).tainted(&files::open(run, &path, &mode).taint);
        }
        ArchiveUse::Add | ArchiveUse::Create if picks_members => {}
        ArchiveUse::Add => pack(run, passed.get(heap, 0, "name filename").unwrap_or_else(here)),
        ArchiveUse::MakeArchive if passed.may_be_on(heap, "dry_run") => {}
        ArchiveUse::MakeArchive => {
            let root = passed.get(heap, 2, "root_dir").unwrap_or_else(here);
            let parts: Vec<_> = [root].into_iter().chain(passed.get(heap, 3, "base_dir")).collect();
            let packed = texts::concatenate(run, &parts, Glue::Resolve);
            pack(run, packed);
        }
        ArchiveUse::Create => {
            let archive = passed.option(heap, "file f").unwrap_or(Value::text(FRESH_TEMP));
            let folder = passed.option(heap, "cwd C").unwrap_or_else(here);
            let members = passed.get(heap, 0, "").unwrap_or_default();
            processes::run_like(run, "tar -cf", &[archive, Value::text("-C"), folder, members]);
        }
        ArchiveUse::ExtractAll => {
            let archive = foreign.labels.first().filter(|_| !picks_members).map(|path| Value::text(path));
            unpack(run, archive, passed.get(heap, 0, "path"), Vec::new());
        }
        ArchiveUse::UnpackArchive => {
            unpack(run, passed.get(heap, 0, "filename"), passed.get(heap, 1, "extract_dir"), Vec::new());
        }
        ArchiveUse::Extract => {
            let strip = passed.option(heap, "strip").map(|count| format!("--strip-components={}", count.spelled()));
            let keep = (picks_members || passed.may_be_on(heap, "keep k")).then(|| "--keep-old-files".to_owned());
            let options = strip.iter().chain(&keep).map(|option| Value::text(option));
            let more = options.chain(passed.get(heap, 0, "")).collect();
            unpack(run, passed.option(heap, "file f"), passed.option(heap, "cwd C"), more);
        }
    }
    Value::default()
}

fn pack(run: &mut Evaluation<'_>, path: Value) {
    processes::run_like(run, "cp -rT", &[path, Value::text(FRESH_TEMP)]);
}

/// The entry for tar knows a zip file too.
fn unpack(run: &mut Evaluation<'_>, archive: Option<Value>, folder: Option<Value>, more: Vec<Value>) {
    folder.iter().for_each(|folder| files::make_folder(run, folder));
    let places = [archive.unwrap_or_default(), Value::text("-C"), folder.unwrap_or(Value::text("."))];
    processes::run_like(run, "tar -xf", &[places.to_vec(), more].concat());
}
