//! The .NET types through which scripts reach files, the network, the environment and processes.

mod io;

use super::{HOST_STREAM, blocks, items, operators, strings, variables};
use crate::analyse::state::{PsClass, PsValue};
use crate::analyse::walker::Walker;
use crate::analyse::windows;
use crate::model::effect::Action;
use crate::model::hosts;
use crate::model::text::{Origin, Text};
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
        "io.fileinfo" | "io.directoryinfo" => value.map(&mut |path| items::file(walker, &path.string())),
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
        _ if ["folder", "target", "option", "filemode", "fileaccess"].iter().any(|kind| type_name.ends_with(kind)) => {
            name.into()
        }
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
    let argv = std::iter::once(format!("[{type_name}]::{name}")).chain(arguments.iter().map(|one| one.string().known));
    let value = walker.running(argv.collect(), span, |walker| act(walker, type_name, name, arguments, span));
    value.unwrap_or_else(|| unfollowed(walker, arguments, span))
}

/// `None` for a method that is not followed.
fn act(walker: &mut Walker<'_>, type_name: &str, name: &str, arguments: &[PsValue], span: Span) -> Option<PsValue> {
    let texts = texts_of(arguments, span);
    let first = arguments.first().cloned().unwrap_or_else(PsValue::null);
    let rest = arguments.get(1..).unwrap_or_default();
    match (type_name, name) {
        (_, "new") => Some(construct(walker, type_name, arguments, span)),
        ("io.file" | "io.directory" | "microsoft.visualbasic.fileio.filesystem", _) => {
            Some(first.map(&mut |path| io::call(walker, &Text { span, ..path.string() }, name, rest)))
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
            windows::start(walker, first.string(), texts.get(1).map(windows::words_of).unwrap_or_default(), span)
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
            walker.write_to(HOST_STREAM, PsValue::List(arguments.into()).printed());
            Some(PsValue::null())
        }
        _ => None,
    }
}

fn texts_of(arguments: &[PsValue], span: Span) -> Vec<Text> {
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
        ("io.path", "combine" | "join") => rest.iter().fold(first, |path, name| items::join(walker, &path, name)),
        ("io.path", "gettemppath") => format!("{}/", &*windows::variable(walker, "TEMP", span)).into(),
        ("io.path", "gettempfilename") => PsValue::lines(windows::act_as(walker, "mktemp", Vec::new(), None, span)),
        ("io.path", "getrandomfilename") | ("guid", "newguid") => made_up_name(walker).into(),
        ("io.path", "getfullpath") => first.map(&mut |path| items::file(walker, &path.string())),
        ("io.path", "getdirectoryname") => first.map(&mut |path| items::part(walker, "dirname", path, span)),
        ("io.path", "getfilename") => first.map(&mut |path| items::part(walker, "basename", path, span)),
        ("string", "isnullorempty" | "isnullorwhitespace") | (_, "ismatch") => PsValue::truth(None),
        ("string", "format") => strings::format(&first.string(), &PsValue::list(rest.to_vec()).items()),
        ("string", "join") => operators::binary(walker, "join", &PsValue::list(rest.to_vec()), &first),
        ("string", "concat") => Text::join(&texts_of(arguments, span), "").into(),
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
        "io.streamreader" => io::call(walker, &first, "openread", &[]),
        "io.streamwriter" => {
            let appends = matches!(arguments.get(1), Some(PsValue::Truth(flag)) if flag.failure.is_none());
            io::call(walker, &first, if appends { "appendtext" } else { "createtext" }, &[])
        }
        "io.filestream" => io::call(walker, &first, "open", arguments.get(1..).unwrap_or_default()),
        "io.fileinfo" | "io.directoryinfo" => items::file(walker, &first),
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

/// A method of an object; `None` if it has no effect of its own.
pub fn method(
    walker: &mut Walker<'_>,
    object: &PsValue,
    name: &str,
    arguments: &[PsValue],
    span: Span,
) -> Option<PsValue> {
    let (texts, platform) = (texts_of(arguments, span), walker.trace.disk.platform);
    let mut act =
        |command: &str, operands: Vec<Text>| Some(windows::act_as(walker, command, operands, None, span).into());
    match (object, name, texts.as_slice()) {
        (PsValue::Object(PsClass::File, path), _, _)
            if !lists("tostring replace", name)
                && !name.starts_with("trim")
                && !name.starts_with("to")
                && name != "substring" =>
        {
            Some(io::call(walker, &Text { span, ..path.clone() }, name, arguments))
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
        (_, "deletefolder" | "deletefile", [path, ..]) => Some(io::call(walker, path, "deletedirectory", &[])),
        (_, "getstring", _) => variables::assigned(walker, RECEIVED).map(|received| received.scrambled()),
        (_, "computehash", _) => Some(PsValue::unknown()),
        _ => None,
    }
}
