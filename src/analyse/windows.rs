//! What PowerShell and cmd have in common: Windows' paths and variables, on whichever platform they are judged.

use super::state::{Exit, Stream};
use super::walker::Walker;
use super::{files, processes, variables};
use crate::model::effect::Machine;
use crate::model::hosts;
use crate::model::text::Text;
use crate::paths::{self, Follow, HOLE, Kind};
use crate::programs::{self, Shell};
use crate::shell::{OpenMode, Span, cmd};
use crate::support::names::lists;

/// The variables that every Windows has, for where the environment does not give them. `~` is the home folder.
const USUAL_VARIABLES: [(&str, &str); 13] = [
    ("APPDATA", "~/AppData/Roaming"),
    ("LOCALAPPDATA", "~/AppData/Local"),
    ("ONEDRIVE", "~/OneDrive"),
    ("HOMEDRIVE", ""),
    ("HOMEPATH", "~"),
    ("COMSPEC", "cmd.exe"),
    ("SYSTEMDRIVE", "C:"),
    ("SYSTEMROOT", r"C:\Windows"),
    ("WINDIR", r"C:\Windows"),
    ("PROGRAMDATA", r"C:\ProgramData"),
    ("PROGRAMFILES", r"C:\Program Files"),
    ("PROGRAMFILES(X86)", r"C:\Program Files (x86)"),
    ("PUBLIC", r"C:\Users\Public"),
];

/// The one spelling under which a variable is kept, since Windows ignores the case of its name.
fn variable_name(walker: &Walker<'_>, name: &str) -> String {
    let inherited = walker.trace.workspace.env.keys().find(|inherited| inherited.eq_ignore_ascii_case(name));
    inherited.cloned().unwrap_or_else(|| name.to_ascii_uppercase())
}

/// A variable of the environment. One that is not known to be set is unknown text.
pub fn variable(walker: &mut Walker<'_>, name: &str, span: Span) -> Text {
    let name = variable_name(walker, name);
    let upper = name.to_ascii_uppercase();
    let usual = USUAL_VARIABLES.iter().find(|(usual, _)| *usual == upper);
    let name = match (&*upper, usual) {
        _ if walker.assigned(&name).is_some() => &name,
        ("USERPROFILE", _) => "HOME",
        ("TEMP" | "TMP", _) => "TMPDIR",
        (_, Some((_, value))) if !walker.trace.workspace.env.contains_key(&name) => {
            return path(walker, &Text::from(*value));
        }
        _ => &name,
    };
    Text::join(&variables::lookup(walker, name, span).values, " ")
}

pub fn set_variable(walker: &mut Walker<'_>, name: &str, value: Text) {
    let name = variable_name(walker, name);
    walker.scope.export(&name);
    variables::set(walker, &name, value);
}

/// Text that is certainly a path, in this platform's spelling and with `~` put in.
pub fn path(walker: &mut Walker<'_>, written: &Text) -> Text {
    let mut path = walker.trace.disk.platform.respelled(written).into_owned();
    if let Some(inside) = paths::below("~", &path) {
        let home = Text::join(&variables::lookup(walker, "HOME", written.span).values, "");
        path = if inside.is_empty() { home.known } else { paths::join(&home, inside) };
    }
    let workspace = walker.trace.workspace;
    // Windows keeps its temp folder there, and so the path means the temp folder everywhere.
    let in_temp = paths::below(&workspace.home.written, &path)
        .and_then(|inside| paths::Platform::Windows.below("AppData/Local/Temp", inside));
    if let Some(inside) = in_temp.filter(|_| walker.place.machine == Machine::Here) {
        path = paths::join(&workspace.temp.written, inside);
    }
    written.with(path)
}

/// What a path matches. Names that start with a dot are not hidden on Windows.
pub fn matches(walker: &mut Walker<'_>, path: &Text) -> Vec<Text> {
    let cwd = walker.cwd();
    programs::windows_matches(&mut walker.trace, &cwd, path)
}

/// Whether a program's argument is a path with backslashes. Others may be patterns or code, and stay as they are.
fn is_path(walker: &mut Walker<'_>, word: &str) -> bool {
    let Some((first, _)) = word.split_once('\\').filter(|_| !word.contains('\n')) else { return false };
    match first.as_bytes() {
        [] => word.starts_with(r"\\"),
        [b'.' | b'~'] | [b'.', b'.'] | [b'/', ..] => true,
        [drive, b':', ..] => drive.is_ascii_alphabetic(),
        _ if first.starts_with(HOLE) => true,
        _ if first.contains(|next: char| !(next.is_alphanumeric() || "._-/".contains(next))) => false,
        _ => walker.find(first, Follow::All).location.kind == Kind::Folder,
    }
}

/// One argument for a program.
pub fn argument(walker: &mut Walker<'_>, word: Text) -> Text {
    if is_path(walker, &word) || word.starts_with("~/") || &*word == "~" { path(walker, &word) } else { word }
}

/// Runs a program by its name or path.
pub fn run_program(walker: &mut Walker<'_>, mut argv: Vec<Text>, span: Span) -> Exit {
    if let Some(command) = argv.first_mut().filter(|command| command.contains('\\')) {
        *command = path(walker, command);
    }
    // Windows has a `find` of its own, which searches for text and has no options with a dash.
    let is_find = argv.first().is_some_and(|command| programs::name_of(command) == "find");
    if is_find && argv.len() > 1 && !argv.iter().skip(1).any(|word| word.starts_with('-') || &**word == ".") {
        argv.splice(..1, ["findstr".into(), "/l".into()]);
    }
    processes::execute(walker, argv, span)
}

/// Runs `walk` with `input` to read, and returns what it prints.
pub fn piped(walker: &mut Walker<'_>, input: Option<Text>, walk: impl FnOnce(&mut Walker<'_>)) -> Text {
    let count = walker.streams.count();
    input.into_iter().for_each(|input| walker.streams.open(0, Stream::reading(input)));
    let output = walker.capture(walk).content();
    walker.streams.close_after(count);
    output
}

/// Has the effects of a program in the tables, and returns its output. `command` is its name and options.
pub fn act_as(walker: &mut Walker<'_>, command: &str, operands: Vec<Text>, input: Option<Text>, span: Span) -> Text {
    piped(walker, Some(input.unwrap_or_default()), |walker| walker.call("", span).act_as(command, operands))
}

/// Sends what is written to a descriptor to a file.
pub fn redirect(walker: &mut Walker<'_>, descriptor: u32, file: &Text, mode: OpenMode) {
    let path = if file.is_empty() { "/dev/null".into() } else { path(walker, file) };
    let stream = files::open(walker, &path, mode);
    walker.streams.open(descriptor, stream);
}

/// A command line as the program that is given it reads it.
pub fn words_of(line: &Text) -> Vec<Text> {
    cmd::words(line).iter().map(|word| line.with(cmd::unquoted(word))).collect()
}

/// Starts a program, or opens a document or an address, and returns what is printed.
pub fn start(walker: &mut Walker<'_>, file: Text, arguments: Vec<Text>, span: Span) -> Text {
    let is_program =
        paths::extension(&file).is_none_or(|extension| lists("exe com bat cmd msi", &extension.to_lowercase()));
    let opener = (!is_program || hosts::scheme_of(&file).is_some()).then(|| "xdg-open".into());
    let words = opener.into_iter().chain([file]).chain(arguments);
    let argv = words.map(|word| argument(walker, Text { span, ..word })).collect();
    piped(walker, None, |walker| _ = walker.deeper(span, |walker| run_program(walker, argv, span)))
}
