//! The methods of `File` and `Directory`, which `FileInfo` and `DirectoryInfo` have too.

use crate::analyse::powershell::items;
use crate::analyse::state::{PsClass, PsValue};
use crate::analyse::walker::Walker;
use crate::analyse::{files, windows};
use crate::model::text::Text;
use crate::paths::{Kind, Selection, Test};

/// `rest` are the arguments after the path.
pub fn call(walker: &mut Walker<'_>, written: &Text, name: &str, rest: &[PsValue]) -> PsValue {
    let name = if name == "open" { opening(rest) } else { name };
    let (path, span) = (windows::path(walker, written), written.span);
    let second = rest.first().cloned().unwrap_or_else(PsValue::null);
    let act = |walker: &mut Walker<'_>, command, more: Option<Text>| {
        let more = more.map(|path| windows::path(walker, &Text { span, ..path }));
        windows::act_as(walker, command, std::iter::once(path.clone()).chain(more).collect(), None, span)
    };
    match name {
        "readalllines" | "readlines" => return PsValue::lines(act(walker, "cat --", None)),
        "readalltext" | "readallbytes" | "openread" | "opentext" => return act(walker, "cat --", None).into(),
        "exists" => return PsValue::Truth(files::exists(walker, &path).into()),
        "createtext" | "create" | "openwrite" | "appendtext" => {
            items::save(walker, &path, Text::default(), name == "appendtext");
            return PsValue::Object(PsClass::Writer, path);
        }
        _ if name.starts_with("writeall") || name.starts_with("appendall") => {
            items::save(walker, &path, second.printed(), name.starts_with("append"));
        }
        "delete" | "deletefile" if second.outcome().success.is_none() => _ = act(walker, "rm --", None),
        "delete" | "deletefile" | "deletedirectory" => _ = act(walker, "rm -r --", None),
        "copy" | "copyto" | "copyfile" | "copydirectory" => _ = act(walker, "cp -r --", Some(second.string())),
        "move" | "moveto" | "movefile" | "movedirectory" | "replace" => _ = act(walker, "mv --", Some(second.string())),
        "createdirectory" => {
            act(walker, "mkdir -p --", None);
            return items::file(walker, &path);
        }
        _ if name.ends_with("files") => return list(walker, &path, Some(Kind::File), rest),
        _ if name.ends_with("directories") => return list(walker, &path, Some(Kind::Folder), rest),
        _ if name.ends_with("entries") => return list(walker, &path, None, rest),
        _ => return PsValue::unknown(),
    }
    PsValue::null()
}

/// The method that `Open` comes to, given its `FileMode` and its `FileAccess`. Each may be a name or a number.
fn opening(arguments: &[PsValue]) -> &'static str {
    let word = |at: usize| arguments.get(at).map(|value| value.string().to_lowercase()).unwrap_or_default();
    match (&*word(0), &*word(1)) {
        ("append" | "6", _) => "appendtext",
        ("createnew" | "1" | "create" | "2" | "truncate" | "5", _) | (_, "write" | "2") => "create",
        _ => "openread",
    }
}

/// `GetFiles` and its kin, which may be given a wildcard and a `SearchOption`.
fn list(walker: &mut Walker<'_>, folder: &Text, kind: Option<Kind>, rest: &[PsValue]) -> PsValue {
    let wildcards = rest.first().map(PsValue::texts).unwrap_or_default();
    let is_deep = rest.get(1).is_some_and(|option| !option.string().to_lowercase().starts_with("top"));
    let selection = Selection {
        min_depth: 1,
        max_depth: if is_deep { usize::MAX } else { 1 },
        tests: vec![Test::taking(items::named(&wildcards).into_iter().chain(kind.map(Test::Is)))],
        ..Selection::default()
    };
    PsValue::Object(PsClass::File, items::select(walker, folder, &selection))
}
