//! The .NET types through which scripts reach files, the network, the environment and processes.

use super::cmdlets::{self, listing, processes};
use super::value::{PsClass, PsValue};
use super::{blocks, operators, variables};
use crate::analyse::walker::Walker;
use crate::analyse::windows;
use crate::model::effect::Action;
use crate::model::hosts;
use crate::model::text::{Origin, Text};
use crate::paths::{self, Selection};
use crate::shell::Span;
use crate::support::names::lists;

/// The name under which the script's scope notes that it has read from a socket.
pub const RECEIVED: &str = "socket:received";

/// Types whose methods only compute, so that a list of allowed commands need not name them.
const PURE_TYPES: &str = "math string regex text.regularexpressions.regex guid datetime timespan convert uri char int \
                          io.path text.encoding bitconverter array";

/// The folders of `[Environment]::GetFolderPath`.
const SPECIAL_FOLDERS: [(&str, &str); 7] = [
    ("userprofile", "~"),
    ("desktop", "~/Desktop"),
    ("mydocuments", "~/Documents"),
    ("personal", "~/Documents"),
    ("applicationdata", "~/AppData/Roaming"),
    ("localapplicationdata", "~/AppData/Local"),
    ("startup", "~/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup"),
];

pub fn cast(walker: &mut Walker<'_>, name: &str, value: PsValue) -> PsValue {
    match name {
        "void" => PsValue::null(),
        "bool" | "boolean" => PsValue::Truth(value.outcome().into()),
        "char" | "char[]" => value.map(&mut |code| {
            let letter = operators::number(code).and_then(|code| char::from_u32(code.try_into().ok()?));
            letter.map_or_else(|| code.clone(), |letter| letter.to_string().into())
        }),
        "io.fileinfo" | "io.directoryinfo" => value.map(&mut |path| listing::file(walker, &path.string())),
        _ => value,
    }
}

/// A static property. A member of an enumeration is its name.
pub fn property(type_name: &str, name: &str) -> PsValue {
    match (type_name, name) {
        ("io.path", "directoryseparatorchar") => "/".into(),
        ("environment", "newline") => "\n".into(),
        ("string", "empty") => "".into(),
        ("microsoft.win32.registry", "localmachine") => PsValue::Object(PsClass::Key, "HKLM".into()),
        ("microsoft.win32.registry", _) => PsValue::Object(PsClass::Key, "HKCU".into()),
        _ if ["folder", "target", "option"].iter().any(|kind| type_name.ends_with(kind)) => name.into(),
        _ => PsValue::unknown(),
    }
}

/// A name that is new each time, as a random one would be.
pub fn made_up_name(walker: &Walker<'_>) -> Text {
    format!("random-{}", walker.trace.disk.budget.left()).into()
}

/// A call of a static method or a constructor.
pub fn call(walker: &mut Walker<'_>, type_name: &str, name: &str, arguments: &[PsValue], span: Span) -> PsValue {
    if lists(PURE_TYPES, type_name) {
        return compute(walker, type_name, name, arguments, span);
    }
    let texts = strings(arguments, span);
    let argv = std::iter::once(format!("[{type_name}]::{name}")).chain(texts.iter().map(|text| text.known.clone()));
    let run = walker.trace.record(Action::Run(argv.collect()), span);
    let outer = walker.trace.running.replace(run);
    let first = arguments.first().cloned().unwrap_or_else(PsValue::null);
    let rest = arguments.get(1..).unwrap_or_default();
    let value = match (type_name, name) {
        (_, "new") => Some(construct(walker, type_name, arguments, span)),
        ("io.file" | "io.directory" | "microsoft.visualbasic.fileio.filesystem", _) => {
            Some(first.map(&mut |path| file_call(walker, &Text { span, ..path.string() }, name, rest)))
        }
        ("io.compression.zipfile", "createfromdirectory") => {
            let paths = texts.iter().take(2).rev().map(|path| windows::path(walker, path)).collect();
            Some(windows::act_as(walker, "zip -r", paths, None, span).into())
        }
        ("io.compression.zipfile", "extracttodirectory") => {
            let paths = texts.iter().take(2).rev().map(|path| windows::path(walker, path)).collect();
            Some(windows::act_as(walker, "unzip -d", paths, None, span).into())
        }
        ("environment", _) => environment(walker, name, &texts, span),
        ("diagnostics.process", "start") => Some(
            processes::start(walker, first.string(), texts.get(1).map(processes::words_of).unwrap_or_default(), span)
                .into(),
        ),
        ("diagnostics.process", "getprocessesbyname") => Some(PsValue::Object(PsClass::Process, first.string())),
        ("scriptblock" | "management.automation.scriptblock", "create") => {
            Some(PsValue::Object(PsClass::Code, first.string()))
        }
        ("microsoft.win32.registry", "setvalue") => Some(windows::act_as(walker, "reg add", texts, None, span).into()),
        ("runtime.interopservices.marshal", _) if let PsValue::Object(PsClass::Opaque, secret) = &first => {
            Some(secret.clone().into())
        }
        ("console", "write" | "writeline") => {
            walker.write_to(cmdlets::HOST_STREAM, PsValue::List(arguments.into()).printed());
            Some(PsValue::null())
        }
        _ => None,
    };
    walker.trace.running = outer;
    value.unwrap_or_else(|| unfollowed(walker, arguments, span))
}

fn strings(arguments: &[PsValue], span: Span) -> Vec<Text> {
    arguments.iter().map(|argument| Text { span, ..argument.string() }).collect()
}

fn unfollowed(walker: &mut Walker<'_>, arguments: &[PsValue], span: Span) -> PsValue {
    let given = PsValue::List(arguments.into());
    let outputs = blocks::run_any_in(walker, &given, span);
    PsValue::List([given, outputs].into()).scrambled()
}

fn compute(walker: &mut Walker<'_>, type_name: &str, name: &str, arguments: &[PsValue], span: Span) -> PsValue {
    let first = arguments.first().cloned().unwrap_or_else(PsValue::null);
    let rest = arguments.get(1..).unwrap_or_default();
    match (type_name, name) {
        ("io.path", "combine" | "join") => rest.iter().fold(first, |path, name| listing::join(walker, &path, name)),
        ("io.path", "gettemppath") => format!("{}/", &*windows::variable(walker, "TEMP", span)).into(),
        ("io.path", "gettempfilename") => PsValue::lines(windows::act_as(walker, "mktemp", Vec::new(), None, span)),
        ("io.path", "getrandomfilename") | ("guid", "newguid") => made_up_name(walker).into(),
        ("io.path", "getfullpath") => first.map(&mut |path| listing::file(walker, &path.string())),
        ("io.path", "getdirectoryname") => first.map(&mut |path| listing::part(walker, "dirname", path, span)),
        ("io.path", "getfilename") => first.map(&mut |path| listing::part(walker, "basename", path, span)),
        ("string", "isnullorempty" | "isnullorwhitespace") | (_, "ismatch") => PsValue::truth(None),
        ("string", "format") => operators::format(&first.string(), &PsValue::list(rest.to_vec()).items()),
        ("string", "join") => operators::binary(walker, "join", &PsValue::list(rest.to_vec()), &first),
        ("string", "concat") => Text::join(&strings(arguments, span), "").into(),
        ("convert", "frombase64string") => {
            windows::act_as(walker, "base64 -d", Vec::new(), Some(first.string()), span).into()
        }
        _ => unfollowed(walker, arguments, span),
    }
}

fn environment(walker: &mut Walker<'_>, name: &str, texts: &[Text], span: Span) -> Option<PsValue> {
    Some(match (name, texts) {
        ("getenvironmentvariable", [variable, ..]) => windows::variable(walker, variable, span).into(),
        ("getenvironmentvariables", _) => {
            PsValue::Object(PsClass::Variables, walker.trace.source(Action::Environment, span))
        }
        ("expandenvironmentvariables", [text]) => {
            let piece =
                |(at, piece)| if at % 2 == 1 { windows::variable(walker, piece, span) } else { text.with(piece) };
            Text::join(&text.split('%').enumerate().map(piece).collect::<Vec<_>>(), "").into()
        }
        ("setenvironmentvariable", [variable, value, target @ ..]) => {
            if target.iter().any(|target| !target.eq_ignore_ascii_case("process") && &**target != "0") {
                windows::act_as(walker, "setx --", vec![variable.clone(), value.clone()], None, span);
            }
            windows::set_variable(walker, variable, value.clone());
            PsValue::null()
        }
        ("getfolderpath", [folder, ..]) => {
            let (_, path) = SPECIAL_FOLDERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(folder))?;
            windows::path(walker, &Text::from(*path)).into()
        }
        _ => return None,
    })
}

/// `New-Object` and `::new`.
pub fn construct(walker: &mut Walker<'_>, type_name: &str, arguments: &[PsValue], span: Span) -> PsValue {
    let first = Text { span, ..arguments.first().map(PsValue::string).unwrap_or_default() };
    let wraps_stream = !matches!(arguments.first(), Some(PsValue::Text(_) | PsValue::Object(PsClass::File, _)));
    match type_name {
        "io.streamreader" | "io.streamwriter" if wraps_stream => {
            arguments.first().cloned().unwrap_or_else(PsValue::null)
        }
        "io.streamreader" => file_call(walker, &first, "openread", &[]),
        "io.streamwriter" => file_call(walker, &first, "createtext", &[]),
        "io.filestream" => file_call(walker, &first, "open", arguments.get(1..).unwrap_or_default()),
        "io.fileinfo" | "io.directoryinfo" => listing::file(walker, &first),
        "net.sockets.tcpclient" => {
            if !first.is_empty() {
                walker.trace.record(Action::Connect(hosts::host_of(&first)), span);
            }
            PsValue::Object(PsClass::Socket, Text::from_origin(Origin::Socket))
        }
        _ if type_name.starts_with("collections.") && type_name.contains("list") => {
            PsValue::list(arguments.iter().flat_map(PsValue::items).collect())
        }
        _ if type_name.ends_with("client")
            || type_name.ends_with("credential")
            || type_name.ends_with("connection")
            || type_name.contains("certificate") =>
        {
            let held = arguments.iter().map(|one| {
                if let PsValue::Object(PsClass::Opaque, secret) = one { secret.clone() } else { one.string() }
            });
            PsValue::Object(PsClass::Opaque, Text::join(&held.collect::<Vec<_>>(), "").scrambled())
        }
        _ => unfollowed(walker, arguments, span),
    }
}

/// The methods of `File` and `Directory`, which `FileInfo` and `DirectoryInfo` have too.
fn file_call(walker: &mut Walker<'_>, written: &Text, name: &str, rest: &[PsValue]) -> PsValue {
    let (path, span) = (windows::path(walker, written), written.span);
    let second = rest.first().cloned().unwrap_or_else(PsValue::null);
    let act = |walker: &mut Walker<'_>, command, more: Option<Text>| {
        let more = more.map(|path| windows::path(walker, &Text { span, ..path }));
        windows::act_as(walker, command, std::iter::once(path.clone()).chain(more).collect(), None, span)
    };
    match name {
        "readalllines" | "readlines" => return PsValue::lines(act(walker, "cat --", None)),
        "readalltext" | "readallbytes" | "openread" | "opentext" | "open" => return act(walker, "cat --", None).into(),
        "exists" => return PsValue::Truth(crate::analyse::bash::conditions::test(walker, &["-e".into(), path]).into()),
        "createtext" | "create" | "openwrite" | "appendtext" => {
            cmdlets::save(walker, &path, Text::default(), name == "appendtext");
            return PsValue::Object(PsClass::Writer, path);
        }
        _ if name.starts_with("writeall") || name.starts_with("appendall") => {
            cmdlets::save(walker, &path, second.printed(), name.starts_with("append"));
        }
        "delete" | "deletefile" if second.outcome().success.is_none() => _ = act(walker, "rm --", None),
        "delete" | "deletefile" | "deletedirectory" => _ = act(walker, "rm -r --", None),
        "copy" | "copyto" | "copyfile" | "copydirectory" => _ = act(walker, "cp -r --", Some(second.string())),
        "move" | "moveto" | "movefile" | "movedirectory" | "replace" => _ = act(walker, "mv --", Some(second.string())),
        "createdirectory" => {
            act(walker, "mkdir -p --", None);
            return listing::file(walker, &path);
        }
        _ if ["files", "directories", "entries"].iter().any(|kind| name.ends_with(kind)) => {
            let is_deep = rest.get(1).is_some_and(|option| !option.string().to_lowercase().starts_with("top"));
            let kind = [("files", paths::Kind::File), ("directories", paths::Kind::Folder)]
                .into_iter()
                .find(|(end, _)| name.ends_with(end));
            let tests = listing::named(&second.texts()).into_iter().chain(kind.map(|(_, kind)| paths::Test::Is(kind)));
            let selection = Selection {
                min_depth: 1,
                max_depth: if is_deep { usize::MAX } else { 1 },
                tests: vec![paths::Test::taking(tests)],
                ..Selection::default()
            };
            return PsValue::Object(PsClass::File, listing::select(walker, &path, &selection));
        }
        _ => return PsValue::unknown(),
    }
    PsValue::null()
}

/// A method of an object; `None` if it has no effect of its own.
pub fn method(
    walker: &mut Walker<'_>,
    object: &PsValue,
    name: &str,
    arguments: &[PsValue],
    span: Span,
) -> Option<PsValue> {
    let (texts, platform) = (strings(arguments, span), walker.trace.disk.platform);
    let mut act =
        |command: &str, operands: Vec<Text>| Some(windows::act_as(walker, command, operands, None, span).into());
    match (object, name, texts.as_slice()) {
        (PsValue::Object(PsClass::File, path), _, _)
            if !lists("tostring replace", name)
                && !name.starts_with("trim")
                && !name.starts_with("to")
                && name != "substring" =>
        {
            Some(file_call(walker, &Text { span, ..path.clone() }, name, arguments))
        }
        (PsValue::Object(PsClass::Process, process), "kill" | "terminate", _) => {
            act("taskkill /im", vec![process.clone()])
        }
        (PsValue::Object(PsClass::Key, key), "opensubkey" | "createsubkey", [below, ..]) => {
            Some(PsValue::Object(PsClass::Key, key.with(format!(r"{}\{}", &**key, &**below))))
        }
        (PsValue::Object(PsClass::Key, key), _, _) if name.starts_with("set") || name.starts_with("delete") => {
            act("reg add", vec![key.clone()])
        }
        (_, "downloadfile" | "downloadfileasync" | "downloadfiletaskasync", [url, file]) => {
            act("curl -o", vec![file.with(platform.respelled(file)), url.clone()])
        }
        (_, "uploadfile", [url, .., file]) => act("curl -T", vec![file.with(platform.respelled(file)), url.clone()]),
        (_, _, [url, .., data]) if name.starts_with("upload") || lists("postasync putasync", name) => {
            act("curl --data-raw", vec![data.clone(), url.clone()])
        }
        (_, _, [url])
            if name.starts_with("download") || lists("openread getasync getstringasync getbytearrayasync", name) =>
        {
            act("curl", vec![url.clone()])
        }
        // `$ExecutionContext.InvokeCommand` and `[powershell]::Create()`.
        (_, "invokescript" | "addscript", [code, ..]) => Some(blocks::run_text(walker, code.clone())),
        (_, "newscriptblock", [code]) => Some(PsValue::Object(PsClass::Code, code.clone())),
        // Windows Script Host.
        (_, "run" | "exec", [line, ..]) => act("cmd /c", vec![line.clone()]),
        (_, "deletefolder" | "deletefile", [path, ..]) => Some(file_call(walker, path, "deletedirectory", &[])),
        (_, "getstring", _) => variables::assigned(walker, RECEIVED).map(|received| received.scrambled()),
        (_, "computehash", _) => Some(PsValue::unknown()),
        _ => None,
    }
}
