//! Pipelines, and finding what a command's name stands for.

use super::binding::Given;
use super::statements::Yield;
use super::{HOST_STREAM, blocks, cmdlets, expressions, variables};
use crate::analyse::emptying::Stages;
use crate::analyse::state::{Exit, PsValue};
use crate::analyse::walker::Walker;
use crate::analyse::{processes, windows};
use crate::model::text::Text;
use crate::paths::{self, Follow, Kind};
use crate::programs;
use crate::shell::powershell::*;
use crate::shell::{self, OpenMode, Span};

/// What `*>` redirects besides the output: errors, and what `Write-Host` writes.
const OTHER_STREAMS: [u32; 2] = [2, HOST_STREAM];

/// A command with its arguments evaluated.
pub struct PsCommand {
    pub name: Text,
    pub arguments: Vec<Given>,
    pub input: Option<Vec<PsValue>>,
    pub span: Span,
}

pub fn pipeline(walker: &mut Walker<'_>, stages: &[PsStage], out: &mut Yield) -> Exit {
    let (mut output, mut exit) = (None, Exit::EITHER);
    let mut starts = Stages::begin(&walker.trace);
    for next in stages {
        starts.begin_next(&walker.trace);
        walker.settle(exit);
        let input = output.as_ref().map(PsValue::items);
        if !walker.pay_for_step(output.as_ref().map_or(0, PsValue::weight)) {
            return Exit::EITHER;
        }
        let (value, ended) = stage(walker, next, input);
        (output, exit) = (Some(value), ended);
    }
    starts.review(walker);
    output.into_iter().for_each(|output| out.write(output));
    exit
}

fn stage(walker: &mut Walker<'_>, stage: &PsStage, input: Option<Vec<PsValue>>) -> (PsValue, Exit) {
    let span = stage.span;
    match &stage.kind {
        PsStageKind::Expression(expression) => {
            let value = expressions::evaluate(walker, expression, span);
            redirected(walker, stage, |_| (value, Exit::EITHER))
        }
        PsStageKind::Command { name, dotted, arguments } => {
            let targets = expressions::evaluate(walker, name, span);
            let target = targets.alternatives().get(walker.choose(targets.alternatives().len()));
            let arguments = arguments.iter().flat_map(|argument| given(walker, argument)).collect();
            redirected(walker, stage, |walker| {
                invoke(walker, target.unwrap_or(&targets), *dotted, arguments, input, span)
            })
        }
    }
}

fn redirected(
    walker: &mut Walker<'_>,
    stage: &PsStage,
    run: impl FnOnce(&mut Walker<'_>) -> (PsValue, Exit),
) -> (PsValue, Exit) {
    let (count, span) = (walker.streams.count(), stage.span);
    let mut saves_output = false;
    for PsRedirect { stream, appends, file } in &stage.redirects {
        let Some(file) = file else { continue };
        let file = expressions::evaluate(walker, file, span).strings();
        let file = Text { span, ..file.get(walker.choose(file.len())).cloned().unwrap_or_default() };
        let kind = if *appends { OpenMode::Append } else { OpenMode::Write };
        windows::redirect(walker, stream.unwrap_or(1), &file, kind);
        if stream.is_none() {
            OTHER_STREAMS.into_iter().for_each(|other| windows::redirect(walker, other, &file, OpenMode::Append));
        }
        saves_output |= stream.is_none_or(|stream| stream == 1);
    }
    let (mut output, exit) = run(walker);
    if saves_output {
        walker.write_to(1, std::mem::replace(&mut output, PsValue::null()).printed());
    }
    walker.streams.close_after(count);
    (output, exit)
}

fn given(walker: &mut Walker<'_>, argument: &PsArgument) -> Vec<Given> {
    let span = argument.span;
    let plain = |value: PsValue| Given { span, ..Given::of(value) };
    match &argument.kind {
        PsArgumentKind::Named(name, value) => {
            let value = value.as_ref().map(|value| expressions::evaluate(walker, value, span));
            vec![Given { name: Some(name.clone()), value, is_bare: false, span }]
        }
        PsArgumentKind::Value(value) => {
            vec![Given {
                is_bare: matches!(value, PsExpr::Bare(_)),
                ..plain(expressions::evaluate(walker, value, span))
            }]
        }
        PsArgumentKind::Splat(name) => {
            let values = variables::get(walker, name, span);
            match values.alternatives().get(walker.choose(values.alternatives().len())) {
                Some(PsValue::Table(entries)) => entries
                    .iter()
                    .map(|(name, value)| Given { name: Some(name.known.clone()), ..plain(value.clone()) })
                    .collect(),
                // `@args` hands names on as names.
                Some(list) if name == "args" => list.texts().into_iter().map(Given::from_word).collect(),
                list => list.into_iter().flat_map(PsValue::items).map(plain).collect(),
            }
        }
        PsArgumentKind::Verbatim(line) => {
            shell::cmd::words(line).into_iter().map(|word| plain(shell::cmd::unquoted(word).into())).collect()
        }
    }
}

fn invoke(
    walker: &mut Walker<'_>,
    target: &PsValue,
    dotted: bool,
    arguments: Vec<Given>,
    input: Option<Vec<PsValue>>,
    span: Span,
) -> (PsValue, Exit) {
    let scoped = |walker: &mut Walker<'_>, walk: &mut dyn FnMut(&mut Walker<'_>) -> Option<PsValue>| {
        if dotted { walk(walker) } else { variables::in_child_scope(walker, walk) }
    };
    let mut name = Text { span, ..target.string() };
    let defined = |walker: &Walker<'_>, drive: &str, name: &str| {
        variables::assigned(walker, &format!("{drive}:{}", name.to_lowercase()))
    };
    if let Some(aliased) = defined(walker, "alias", &name) {
        name = Text { span, ..aliased.string() };
    }
    let code = defined(walker, "function", &name).unwrap_or_else(|| target.clone());
    let code = code.alternatives().get(walker.choose(code.alternatives().len())).unwrap_or(&code);
    if code.is_code() {
        let output = scoped(walker, &mut |walker| blocks::call(walker, code, arguments.clone(), input.clone(), span));
        return (output.unwrap_or_else(PsValue::null), Exit::EITHER);
    }
    let command = PsCommand { name, arguments, input, span };
    if let Some(script) = script_file(walker, &command.name) {
        let words: Vec<_> = std::iter::once(script).chain(command.arguments.iter().flat_map(Given::words)).collect();
        let output = scoped(walker, &mut |walker| Some(source(walker, &words, span)));
        return (output.unwrap_or_else(PsValue::null), Exit::EITHER);
    }
    match cmdlets::find(&command) {
        Some(cmdlet) => cmdlet.run(walker, command),
        None => program(walker, command),
    }
}

/// The full path of the script that a command names, unless that only stands for a program, as npm's shims do.
fn script_file(walker: &mut Walker<'_>, name: &Text) -> Option<Text> {
    paths::extension(name).filter(|extension| extension.eq_ignore_ascii_case("ps1"))?;
    let path = windows::path(walker, name);
    let file = walker.find(&path, Follow::All).location;
    let is_there = file.kind == Kind::File || walker.trace.written(&file.real).is_some();
    (is_there && !file.real.contains("/node_modules/")).then(|| name.with(file.written))
}

/// Runs a script file in the current scope. `words` are its full path and its arguments.
pub fn source(walker: &mut Walker<'_>, words: &[Text], span: Span) -> PsValue {
    let argv = std::iter::once(Text::from(".")).chain(words.iter().cloned()).collect();
    PsValue::lines(windows::piped(walker, None, |walker| {
        _ = walker.deeper(span, |walker| processes::execute(walker, argv, span))
    }))
}

/// Runs a program, or a cmdlet that needs no more than the program tables.
pub fn program(walker: &mut Walker<'_>, command: PsCommand) -> (PsValue, Exit) {
    let PsCommand { name, arguments, input, span } = command;
    // A shell that is given a block gets its text; anything else may run it here.
    let takes_text = matches!(&*programs::name_of(&name), "pwsh" | "powershell");
    let (mut argv, mut outputs) = (vec![name], Vec::new());
    for mut argument in arguments {
        if let Some(values) = argument.value.take() {
            let chosen = values.alternatives().get(walker.choose(values.alternatives().len())).unwrap_or(&values);
            if !takes_text {
                outputs.extend(blocks::run_any_in(walker, chosen, span).items());
            }
            argument.value = Some(chosen.clone());
        }
        for word in argument.words() {
            let word = windows::argument(walker, word);
            if argument.is_bare && word.contains(['*', '?']) && !word.starts_with('-') {
                argv.extend(windows::matches(walker, &word));
            } else {
                argv.push(word);
            }
        }
    }
    let mut exit = Exit::EITHER;
    let input = input.map(|items| PsValue::list(items).printed());
    let printed = windows::piped(walker, input, |walker| exit = windows::run_program(walker, argv, span));
    outputs.extend(PsValue::lines(printed).items());
    (PsValue::list(outputs), exit)
}
