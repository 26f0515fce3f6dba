//! Starting programs.

use super::purpose::{ChildOutput, Outcome};
use crate::code::program::builtins::{records, texts};
use crate::code::program::evaluation::Evaluation;
use crate::code::program::passed::Passed;
use crate::code::program::value::{Foreign, Shape, Taint, Value};
use crate::code::{Deed, Process, Spelling, Step};
use crate::model::rule::Rule;
use crate::paths::{self, Kind, UNKNOWN};

/// The name of a process that has been started.
pub const CHILD: &str = "<child>";

pub fn perform(run: &mut Evaluation<'_>, outcome: Outcome, foreign: &Foreign, passed: &Passed) -> Value {
    let operands: Vec<_> = passed.operands(&run.heap).into_iter().cloned().collect();
    let (words, through_shell, output) = match outcome {
        // `$({ cwd })` gives a tag with other options.
        _ if operands.is_empty()
            && passed.option(&run.heap, "cmd command args").is_none()
            && passed.others.is_none() =>
        {
            return super::functions::partial(run, passed.clone().with_first(foreign.clone().into()));
        }
        Outcome::Shell(output) => (vec![passed.get(&run.heap, 0, "cmd command").unwrap_or_default()], true, output),
        Outcome::Spawn { skip, output } => {
            let named = ["cmd", "args"].into_iter().filter_map(|name| passed.option(&run.heap, name));
            let mut words: Vec<_> = operands.into_iter().skip(skip).chain(named).collect();
            // A whole line works only with a shell, which may have been asked for out of sight.
            let is_line = matches!(words.as_slice(), [only] if only.usable().all(|line| line.spelled().contains(' ')));
            if words.is_empty() {
                words.push(Value::default());
            }
            (words, is_line || passed.may_be_on(&run.heap, "shell"), output)
        }
        Outcome::System { operands: most } => return system(run, operands.get(..most).unwrap_or(&operands), passed),
        Outcome::RunScript => ([vec![Value::text("node")], operands].concat(), false, ChildOutput::ShownLater),
        _ => {
            let name = Value::text(foreign.split().1);
            // shelljs's `sed` takes what it finds and what it puts there as two arguments, after its options.
            let mut operands = operands;
            let options = usize::from(operands.first().is_some_and(|first| first.spelled().starts_with('-')));
            if name.as_known() == Some("sed") && operands.len() > options + 1 {
                operands.splice(options..options + 2, [Value::default()]);
            }
            let words = operands
                .iter()
                .map(|word| if word.spelled().contains('*') { word.clone() } else { texts::quote(run, word) });
            ([name].into_iter().chain(words).collect(), true, ChildOutput::Kept)
        }
    };
    let waits = matches!(output, ChildOutput::Shown | ChildOutput::Kept)
        || foreign.name.ends_with("Sync")
        || foreign.name.ends_with("sync");
    *(if waits { &mut run.spawning.pauses } else { &mut run.spawning.spawns }) += 1;
    let captured = is_captured(run, passed).unwrap_or(matches!(output, ChildOutput::Kept | ChildOutput::KeptLater));
    let process = Process { through_shell, captured, ..options(run, passed) };
    let output = start(run, &words, process);
    repository_top(run, &output).unwrap_or_else(|| Value::foreign(CHILD).tainted(&output))
}

/// The output of `git rev-parse --show-toplevel`, on which many a script's paths rest.
fn repository_top(run: &mut Evaluation<'_>, output: &Taint) -> Option<Value> {
    let [only] = output.strands() else { return None };
    let Step::Start(process) = run.step(only.source) else { return None };
    let words = process.words.iter().flat_map(|word| word.text.split_whitespace());
    if process.folder.is_some() || !words.eq(["git", "rev-parse", "--show-toplevel"]) {
        return None;
    }
    let cwd = run.cwd.clone();
    let is_top = |folder: &&str| matches!(run.outside.kind(&paths::join(folder, ".git")), Kind::Folder | Kind::File);
    paths::ancestors(&cwd).find(is_top).map(Value::text)
}

/// Adds to the input of the process that `child` comes from.
pub fn feed(run: &mut Evaluation<'_>, child: &Value, passed: &Passed) {
    let Some(added) = passed.get(&run.heap, 0, "input").map(|added| added.spelling()) else { return };
    for strand in child.taint.strands() {
        if let Some(Deed { step: Step::Start(process), .. }) = run.deeds.get_mut(strand.source) {
            let input = process.input.get_or_insert_default();
            input.text.push_str(&added.text);
            input.strands.extend_from_slice(&added.strands);
        }
    }
    run.spend(child.taint.strands().len() * (1 + added.text.len() / 16));
}

/// A shell for one string, and a program for several.
pub fn system(run: &mut Evaluation<'_>, words: &[Value], passed: &Passed) -> Value {
    let through_shell = matches!(words, [only] if !matches!(only.shape, Shape::List(_)));
    run.spawning.pauses += 1;
    let process = Process { through_shell, ..options(run, passed) };
    start(run, words, process).into()
}

/// Does what `command` would with these paths.
pub fn run_like(run: &mut Evaluation<'_>, command: &str, paths: &[Value]) {
    let paths = paths.iter().map(|path| match path.shape {
        Shape::List(_) => path.clone(),
        _ => path.map_text(super::functions::path_of_url),
    });
    start(run, &command.split(' ').map(Value::text).chain(paths).collect::<Vec<_>>(), Process::default());
}

/// Does what `command` would with these arguments, and returns the taint of what it would print.
pub fn imply(run: &mut Evaluation<'_>, command: &str, arguments: &[Value], folder: Option<&str>) -> Taint {
    let words: Vec<_> = command.split(' ').map(Value::text).chain(arguments.iter().cloned()).collect();
    start(run, &words, Process { implied: true, captured: true, folder: folder.map(Into::into), ..Process::default() })
}

fn is_captured(run: &mut Evaluation<'_>, passed: &Passed) -> Option<bool> {
    if let Some(capture) = passed.option(&run.heap, "capture_output silent") {
        return Some(matches!(capture.shape, Shape::Bool(true)));
    }
    let stream = passed.option(&run.heap, "stdout stdio")?;
    let is_kept = |name: &str| ["PIPE", "DEVNULL", "pipe", "piped", "ignore"].iter().any(|kept| name.ends_with(kept));
    let output = if let Shape::List(id) = stream.shape { run.heap.items(id).values.get(1)? } else { &stream };
    Some(
        output.usable().all(|one| one.as_known().or(one.as_foreign().map(|stream| &*stream.name)).is_some_and(is_kept)),
    )
}

fn options(run: &mut Evaluation<'_>, passed: &Passed) -> Process {
    let one = |value: Value| match value.usable().collect::<Vec<_>>().as_slice() {
        [only] => only.spelling(),
        _ => Spelling { text: UNKNOWN.into(), ..value.spelling() },
    };
    let mut settings = records::entries(run, &Shape::Object(run.environment).into());
    settings.extend(passed.option(&run.heap, "env").iter().flat_map(|given| records::entries(run, given)));
    let settings = settings.into_iter().filter_map(|(name, value)| Some((name.as_known()?.to_owned(), one(value))));
    let folder = passed.option(&run.heap, "cwd chdir").filter(|folder| !folder.is_missing());
    let input = passed
        .option(&run.heap, "input")
        .or_else(|| passed.option(&run.heap, "stdin").filter(|file| file.taint.reveals()));
    Process {
        folder: folder.map(|folder| one(folder.map_text(super::functions::path_of_url))),
        input: input.map(one),
        settings: settings.collect(),
        ..Process::default()
    }
}

/// Notes a process for each way that its words may turn out, and returns the taint of its output.
fn start(run: &mut Evaluation<'_>, words: &[Value], process: Process) -> Taint {
    // The first list that may be several is tried as each of them.
    let is_list = |word: &Value| matches!(word.shape, Shape::List(_));
    if let Some(at) = words.iter().position(|word| matches!(word.shape, Shape::Either(_)) && word.usable().any(is_list))
    {
        let (before, after) = (words.get(..at).unwrap_or_default(), words.get(at + 1..).unwrap_or_default());
        let options = words.get(at).into_iter().flat_map(Value::usable);
        let each = options.map(|one| [before, std::slice::from_ref(one), after].concat());
        return each.fold(Taint::default(), |taint, words| {
            if run.spend(8 * words.len()) && at < 16 { taint.with(&start(run, &words, process.clone())) } else { taint }
        });
    }
    let slots: Vec<Value> = words
        .iter()
        .flat_map(|word| match word.shape {
            Shape::List(id) => run.heap.items(id).values.clone(),
            _ => vec![word.clone()],
        })
        .collect();
    // Each word's first alternative, then each word's second, and so on: they mostly come from the same branches.
    let options: Vec<Vec<_>> = slots
        .iter()
        .map(|slot| slot.usable().map(Some).chain(slot.may_be_absent().then_some(None)).collect())
        .collect();
    let mut output = Taint::default();
    for row in 0..options.iter().map(Vec::len).max().unwrap_or(0) {
        let chosen = options.iter().filter_map(|slot| *slot.get(row).or(slot.last())?);
        let words: Vec<_> =
            chosen.filter(|word| !matches!(word.shape, Shape::Nothing | Shape::Absent)).map(Value::spelling).collect();
        if words.is_empty() || !run.spend(words.iter().map(|word| 2 + word.text.len() / 16).sum()) {
            continue;
        }
        run.starts_bare_shell |=
            process.input.is_none() && is_bare_shell(words.iter().flat_map(|word| word.text.split_whitespace()));
        if starts_itself(run, &words, &process) {
            run.spawning.copies += 1;
            if !run.heap.is_in_branch() {
                run.note(Step::Operation(Rule::SystemForkBomb));
            }
        }
        output = output.with(&run.source(Step::Start(Box::new(Process { words, ..process.clone() }))));
    }
    output
}

/// Whether the program runs its own file again, with nothing changed.
fn starts_itself(run: &Evaluation<'_>, words: &[Spelling], process: &Process) -> bool {
    let mut words = words.iter().flat_map(|word| word.text.split_whitespace());
    let is_interpreter = words.next().is_some_and(|first| first.starts_with("python") || first == "node");
    is_interpreter
        && process.settings.is_empty()
        && words.next().map(|script| run.absolute(script)).is_some_and(|script| run.execution.path == Some(script))
        && words.eq(run.execution.arguments.iter().map(String::as_str))
}

/// Whether `words` start a shell that takes its commands from standard input.
fn is_bare_shell<'a>(mut words: impl Iterator<Item = &'a str>) -> bool {
    let program = words.next().and_then(|path| path.rsplit('/').next());
    matches!(program, Some("sh" | "bash" | "zsh" | "dash" | "ash" | "ksh"))
        && words.all(|word| matches!(word, "-i" | "-l" | "-p" | "-li" | "-il") || word.contains(['<', '>']))
}
