//! Interpreters, and what their inline code does.

use super::{databases, packages};
use crate::code::{self, Dialect, Language, Language::*, Step};
use crate::model::effect::{Action, Change};
use crate::model::text::Origin;
use crate::paths::{self, Kind};
use crate::programs::machinery::table::*;
use crate::programs::machinery::unlisted;
use crate::programs::tasks::npm;

const NODE: Program = program("node nodejs tsx ts-node zx vite-node")
    .values(
        "-e -p -r -C --eval --print --require --import --loader --conditions --input-type --test-name-pattern \
         --test-reporter --test-reporter-destination --test-concurrency --test-timeout --test-shard \
         --test-skip-pattern --disable-warning --unhandled-rejections --experimental-loader --dns-result-order \
         --run --title --watch-path --allow-fs-read --allow-fs-write",
    )
    .options(&[("--env-file --env-file-if-exists", Used)])
    .operands(&[Rest])
    .by(interpret);

pub const PROGRAMS: &[Program] = &[
    program("python pypy py ipython").values("-c -m -W -X").last_options("-c -m").operands(&[Rest]).by(interpret),
    NODE,
    Program { names: "bun", ..NODE }.subcommands(packages::BUN).by(npm::run_bun),
    program("deno").subcommands(&[
        program("eval").operands(&[Code(JavaScript), Data]),
        Program { names: "run", ..NODE },
        packages::DENO_TASK,
    ]),
    program("ruby jruby").values("-e -r -I -C").options(&[("-i -F -0", Attached)]).operands(&[Rest]).by(interpret),
    program("perl").values("-e -E -I").options(&[("-i -M -m -F -C", Attached)]).operands(&[Rest]).by(interpret),
    program("php").values("-r -d -c -f -S -t").operands(&[Rest]).by(interpret),
    program(
        "lua luajit r rscript tclsh osascript elixir iex julia groovy scala kotlin swift jshell raku racket guile bb \
         clojure runghc",
    )
    .values("-e -E --eval")
    .operands(&[Guessed])
    .also(run_other_language),
];

pub fn language_of(program: &str) -> Option<Language> {
    Some(match program.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.') {
        "python" | "pypy" | "py" | "ipython" => Python,
        "ruby" | "jruby" => Ruby,
        "perl" => Perl,
        "php" => Php,
        name if lists(NODE.names, name) || matches!(name, "bun" | "deno") => JavaScript,
        _ => return None,
    })
}

pub fn interpret(call: &mut Call<'_, '_>) {
    let Some(language) = language_of(&call.name) else { return };
    if let Some(module) = call.arguments.value("-m").filter(|_| language == Python) {
        let argv = std::iter::once(module).chain(call.take_operands()).collect();
        return call.run(argv);
    }
    if let Some(script) = call.arguments.value("--run").filter(|_| language == JavaScript) {
        return npm::run_for_node(call, &script);
    }
    let inline = match language {
        Python => call.arguments.values("-c"),
        Php => {
            call.arguments.operands.splice(..0, call.arguments.value("-f"));
            call.arguments.values("-r")
        }
        Ruby | Perl => call.arguments.values("-e -E"),
        JavaScript => inline_javascript(call),
    };
    // After `php --` come the arguments of the code on the standard input.
    let reads_stdin = call.arguments.operands.is_empty() || (language == Php && call.arguments.separator == Some(0));
    let script = (inline.is_empty() && !reads_stdin).then(|| call.arguments.operands.remove(0));
    match script.filter(|script| &**script != "-" && paths::descriptor_of(script) != Some(0)) {
        Some(script) => run_script_file(call, language, &script),
        None if inline.is_empty() => {
            let code = call.code_from_stdin();
            run_code(call, language, &code);
        }
        None => run_code(call, language, &Text::join(&inline, "\n")),
    }
    let words = call.take_operands();
    if call.has("-i") && matches!(language, Ruby | Perl) {
        super::wipes::check_program(call, &Text::join(&call.arguments.values("-e -E"), "\n"), &words);
        return call.edit_in_place(&words);
    }
    crate::programs::machinery::roles::apply(&unlisted::ANY_SCRIPT, call, words);
}

fn inline_javascript(call: &mut Call<'_, '_>) -> Vec<Text> {
    let mut code = call.arguments.values("-e --eval");
    for printed in call.arguments.values("-p --print") {
        // In `node -pe code` and `node -p -e code`, the code is a word further on.
        let is_flag = matches!(&*printed, "e" | "-e") && !call.arguments.operands.is_empty();
        let printed = if is_flag { call.arguments.operands.remove(0) } else { printed };
        let (before, last) = printed.trim_end_matches([';', ' ', '\n']).rsplit_once(';').unwrap_or(("", &printed));
        code.push(printed.with(format!("{before};console.log({last})")));
    }
    code
}

/// A file's code is followed only if this call wrote it: a project's own programs are not inline code.
fn run_script_file(call: &mut Call<'_, '_>, language: Language, script: &Text) {
    let content = if crate::model::hosts::is_web_address(script) { call.connect(script) } else { call.read(script) };
    if content.stands_for().is_none() && (content.flow.origin.is_some() || content.len() > 1) {
        run_code(call, language, &content);
    } else {
        unlisted::run_as_tool(call, script);
    }
}

/// Of a language that has no tokenizer, only string literals are seen: as shell commands, or as files that it reads.
pub fn guess_at_code(call: &mut Call<'_, '_>, code: &Text) {
    const RUNNERS: [&str; 8] =
        ["execute", "popen", "system", "shell script", "shell", "cmd", "shell-command", "command-to-string"];
    const TESTS: [&str; 4] = ["exist", "isfile", "load", "stat"];
    let pieces: Vec<_> = code.split(if code.contains('"') { '"' } else { '\'' }).collect();
    for [before, literal] in pieces.as_chunks().0 {
        let function = before
            .trim_end_matches(['(', ' '])
            .rsplit(['(', ';', '=', '\n'])
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        if RUNNERS.iter().any(|runner| function.ends_with(runner)) {
            call.run_script(code.with(*literal));
        } else if !literal.contains(char::is_whitespace) && !TESTS.iter().any(|test| function.contains(test)) {
            call.guessing(|call| call.show(&code.with(*literal)));
        }
    }
}

fn run_other_language(call: &mut Call<'_, '_>) {
    let inline = call.arguments.values("-e -E --eval");
    for code in &inline {
        guess_at_code(call, code);
        if call.name == "osascript" && code.contains("with administrator privileges") {
            call.operation(Rule::SystemSudo);
        }
    }
    let (code, span) = (call.code_from_stdin(), call.span);
    if inline.is_empty() && matches!(call.arguments.operand(0), "" | "-") {
        if code.flow.origin.is_some() { call.trace().run_unread(&code, span) } else { guess_at_code(call, &code) }
    }
}

pub fn run_code(call: &mut Call<'_, '_>, language: Language, code: &Text) {
    let (span, code) = (call.span, call.trace().load(code.clone()));
    if code.is_unknown() {
        return call.trace().run_unread(&code, span);
    }
    if !call.trace().disk.budget.spend(code.len() / 4) {
        return;
    }
    let arguments: Vec<_> = call.arguments.operands.iter().map(|operand| &**operand).collect();
    for step in code::actions(language, &code, &arguments) {
        take_step(call, step, &Text { span: if code.span.end == 0 { span } else { code.span }, ..code.with("") });
    }
}

/// `like` carries the history of the code's holes.
pub fn take_step(call: &mut Call<'_, '_>, step: Step, like: &Text) {
    let home = call.trace().workspace.home.written.clone();
    let text = |text: String| {
        like.with(paths::below("~", &text).map_or_else(|| text.clone(), |rest| paths::join(&home, rest)))
    };
    let paths = |call: &mut Call<'_, '_>, path: String| {
        if path.contains(['*', '?']) { call.expand(&text(path)) } else { vec![text(path)] }
    };
    match step {
        Step::Read { path } => paths(call, path).iter().for_each(|path| call.show(path)),
        Step::LoadDotenv { path } => _ = call.read(&text(path)),
        Step::Write { path } => paths(call, path).iter().for_each(|path| call.write(path, Change::Content, Kind::File)),
        Step::Delete { path, recursive } => paths(call, path).iter().for_each(|path| call.delete(path, recursive)),
        Step::Copy { from, to, recursive } => {
            call.run(vec!["cp".into(), if recursive { "-rT" } else { "-p" }.into(), text(from), text(to)])
        }
        Step::Move { from, to } => call.run(vec!["mv".into(), text(from), text(to)]),
        Step::ChangeFolder { path } => call.change_folder(&text(path)),
        Step::Shell { script } => call.run_script(like.with(script)),
        Step::Run { argv } => call.run(argv.into_iter().map(text).collect()),
        Step::PrintVariable { name } => call.print_variable(&name),
        Step::PrintEnvironment => call.print_from(Action::Environment),
        Step::PrintHoles => call.print(like.clone().scrambled()),
        Step::Connect { url } => _ = call.connect(&like.with(url)),
        Step::Query { text } => databases::note_losses(call, Dialect::Sql, &text),
        Step::SocketShell => call.operation(Rule::RemoteShell),
        Step::Evaluate { origin } => {
            let code = match origin {
                code::Provenance::Download => Text::from_origin(Origin::Download),
                code::Provenance::Decoded => Text::from_origin(Origin::Decoded),
                code::Provenance::Stdin => call.shell.stdin(),
                code::Provenance::Other => Text::unknown(),
            };
            call.trace().run_unread(&code, like.span);
        }
    }
}
