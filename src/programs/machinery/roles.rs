//! Turns a table entry and a program's arguments into effects.

use super::options::Arguments;
use super::table::*;
use super::{unlisted, verbs};
use crate::model::effect::{Action, Change};
use crate::model::text::Origin;
use crate::paths::{self, Kind};
use crate::programs::tables::{databases, languages};

pub fn apply(program: &Program, call: &mut Call<'_, '_>, words: Vec<Text>) {
    if !call.trace().disk.budget.spend(words.iter().map(|word| 1 + word.len() / 16).sum()) {
        return;
    }
    call.arguments = Arguments::parse(program, &words);
    if program.forms.is_empty() && call.has(program.dry_run) {
        return;
    }
    call.words = words;
    let mut saved = None;
    // Code runs last, in the folder and with the settings that the other options give it.
    let options = call.arguments.flags.iter().filter_map(|flag| Some((flag.role?, flag.value.as_ref()?)));
    let mut options: Vec<_> = options
        .filter(|(role, _)| !matches!(role, Data | Attached | Switch | Pair))
        .map(|(role, value)| (role, value.clone()))
        .collect();
    options.sort_by_key(|(role, _)| (*role != Folder, matches!(role, Script | Code(_) | Query(_) | QueryFile(_))));
    if let Some(subcommand) = call.arguments.subcommand.filter(|_| !call.has("--help")) {
        options.into_iter().for_each(|(role, value)| play(call, role, value, &mut saved));
        if let Some(function) = program.function {
            function(call);
        }
        let mut words = call.take_operands().into_iter();
        call.subcommand = words.next().unwrap_or_default().known;
        return apply(subcommand, call, words.collect());
    }
    let (early, late): (Vec<_>, Vec<_>) =
        options.into_iter().partition(|(role, _)| !matches!(role, Query(_) | QueryFile(_)));
    early.into_iter().for_each(|(role, value)| play(call, role, value, &mut saved));

    let dry_run = !program.forms.is_empty() && call.arguments.is_dry_run(program.dry_run);
    let form = program
        .forms
        .iter()
        .find(|(pattern, _)| !dry_run && verbs::matches(pattern, &call.arguments))
        .map(|(_, does)| *does);
    if let Some(function) = program.function {
        function(call);
    }
    if let Some(Operation(rule)) = form {
        call.operation(rule);
    }
    late.into_iter().for_each(|(role, value)| play(call, role, value, &mut saved));
    let takes_secret = takes_secret_on_stdin(&call.arguments);
    play_operands(program, call, &mut saved);
    let output = match (form, program.output) {
        (Some(PrintsCredential), _) => call.source(Action::Credential),
        (Some(PrintsEnvironment), _) => call.source(Action::Environment),
        (Some(Downloads), _) => Text::from_origin(Origin::Download),
        (Some(PrintsSetup), _) | (_, Silent) => Text::default(),
        (Some(Decodes), _) => {
            let mut decoded = call.take_input().scrambled();
            decoded.flow.origin = decoded.flow.origin.max(Some(Origin::Decoded));
            decoded
        }
        (Some(Summarises), _) | (_, Summary) => Text::unknown(),
        (_, Lines) => call.take_input(),
        (_, Derived) if call.input.is_none() && takes_secret => Text::unknown(),
        (_, Derived) => call.take_input().scrambled(),
    };
    match saved {
        Some(path) => call.save(&path, output, false),
        None => call.print(output),
    }
}

/// `--password-stdin`, `--with-token` and the like: the way to hand over a secret without showing it.
fn takes_secret_on_stdin(arguments: &Arguments) -> bool {
    arguments.flags.iter().any(|flag| {
        let has = |words| flag.name.split('-').any(|word| lists(words, word));
        let value = flag.value.as_deref().unwrap_or_else(|| arguments.operand(flag.position));
        let names_stdin = has("stdin with") || lists("- 0 stdin", value) || paths::descriptor_of(value) == Some(0);
        flag.name == "--stdin" || (has("token password passphrase key secret") && names_stdin)
    })
}

fn play_operands(program: &Program, call: &mut Call<'_, '_>, saved: &mut Option<Text>) {
    if let Some(&role @ (Guessed | Named)) = program.operands.last() {
        unlisted::guess_paths(call, role == Guessed);
    }
    let mut operands = std::mem::take(&mut call.arguments.operands).into_iter();
    for index in 0.. {
        match program.operand_role(index) {
            Command => return call.run(operands.collect()),
            CommandLine if operands.len() > 0 => return call.run_script(Text::join(operands.as_slice(), " ")),
            role => match operands.next() {
                Some(operand) => play(call, role, operand, saved),
                None => return,
            },
        }
    }
}

fn play(call: &mut Call<'_, '_>, role: Role, value: Text, saved: &mut Option<Text>) {
    match role {
        Data | Attached | Switch | Pair | Rest | Guessed | Command | CommandLine => {}
        Named => unlisted::note_path(call, &value),
        Listed => call.list(&value),
        Used => _ = call.read(&value),
        Input => call.read_input(&value),
        OperandList => {
            let names = call.read_names(&value);
            call.arguments.operands.extend(names);
        }
        Uploaded => {
            let content = call.read_as(&value, |target| target.with_trees());
            call.send(&content);
        }
        Saved => *saved = Some(value),
        Written => call.write(&value, Change::Content, Kind::File),
        Touched => call.write(&value, Change::Create, Kind::File),
        MadeFolder if call.locate(&value).location.kind == Kind::Folder => call.list(&value),
        MadeFolder => call.write(&value, Change::Create, Kind::Folder),
        Deleted | DeletedTree => call.delete(&value, role == DeletedTree),
        Folder => call.change_folder(&value),
        Address => _ = call.connect(&value),
        Script => call.run_script(value),
        Code(language) => {
            let code = if &*value == "-" { call.code_from_stdin() } else { value };
            languages::run_code(call, language, &code);
        }
        Query(dialect) => databases::run_query(call, dialect, value),
        QueryFile(dialect) => {
            let content = call.read(&value);
            databases::run_query(call, dialect, content);
        }
    }
}
