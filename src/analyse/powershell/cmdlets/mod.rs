//! The cmdlets that work on objects or on PowerShell's own state. Those that need only their words are in the program
//! tables.
//!
//! Parameters are as `Get-Command` lists them in PowerShell 7.6, with those that only Windows has.

mod files;
mod listing;
mod objects;
mod processes;
mod providers;
mod session;
mod web;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::binding::{self, Bound, Given};
use super::commands::{self, PsCommand};
use super::variables;
use crate::analyse::state::{Exit, PsValue};
use crate::analyse::walker::Walker;
use crate::analyse::{cmd, windows};
use crate::model::text::Text;
use crate::programs;
use crate::shell::Span;
use crate::support::names::lists;

/// Aliases on Windows that are programs elsewhere, where they take other options.
const PROGRAMS_ELSEWHERE: &str = "cat cp curl diff kill ls mkdir mv ps rm rmdir sort tee wget";

pub struct Cmdlet {
    /// Its name, then its aliases.
    names: &'static str,
    /// The parameters that take the arguments without a name, in order.
    positions: &'static str,
    /// Each parameter is its name, then its aliases, with `|` between them.
    values: &'static str,
    switches: &'static str,
    /// What it does shows in effects of its own, so a list of allowed commands need not name it.
    is_language: bool,
    function: fn(&mut Invocation<'_, '_>) -> PsValue,
}

const fn cmdlet(names: &'static str, function: fn(&mut Invocation<'_, '_>) -> PsValue) -> Cmdlet {
    Cmdlet { names, positions: "", values: "", switches: "", is_language: false, function }
}

static BY_NAME: LazyLock<FxHashMap<String, &Cmdlet>> = LazyLock::new(|| {
    let families =
        [files::CMDLETS, listing::CMDLETS, objects::CMDLETS, processes::CMDLETS, session::CMDLETS, web::CMDLETS];
    let cmdlets = families.into_iter().flatten();
    cmdlets
        .flat_map(|cmdlet| cmdlet.names.split_ascii_whitespace().map(move |name| (name.to_lowercase(), cmdlet)))
        .collect()
});

pub fn find(command: &PsCommand) -> Option<&'static Cmdlet> {
    let name = command.name.to_lowercase();
    let name = name.strip_prefix("microsoft.powershell.").and_then(|name| name.rsplit('\\').next()).unwrap_or(&name);
    let first = || command.arguments.first().and_then(|first| first.value.as_ref()).map(PsValue::string);
    let names = |wanted: &str| {
        command.arguments.iter().flat_map(|given| &given.name).any(|name| lists(wanted, &name.to_lowercase()))
    };
    // Windows PowerShell has these aliases and PowerShell 7 has not.
    let is_program = match name {
        "curl" | "wget" => !names("uri outfile infile method body headers usebasicparsing"),
        "sc" => first()
            .is_some_and(|verb| lists("query queryex qc start stop pause delete config create", &verb.to_lowercase())),
        _ => false,
    };
    BY_NAME.get(name).copied().filter(|_| !is_program)
}

impl Cmdlet {
    const fn positions(self, positions: &'static str) -> Self {
        Self { positions, ..self }
    }

    const fn values(self, values: &'static str) -> Self {
        Self { values, ..self }
    }

    const fn switches(self, switches: &'static str) -> Self {
        Self { switches, ..self }
    }

    const fn language(self) -> Self {
        Self { is_language: true, ..self }
    }

    pub fn run(&self, walker: &mut Walker<'_>, command: PsCommand) -> (PsValue, Exit) {
        let (span, alias) = (command.span, command.name.to_lowercase());
        let words: Vec<_> = command.arguments.iter().flat_map(Given::words).collect();
        // `rmdir /s /q` fails here, but what its author meant is judged.
        if words.iter().any(|word| word.len() == 2 && word.starts_with('/')) && programs::is_cmd_builtin(&alias) {
            let printed = windows::piped(walker, None, |walker| _ = cmd::run_file_command(walker, &alias, words, span));
            return (PsValue::lines(printed), Exit::EITHER);
        }
        let parameters = binding::declared(self.switches, self.values);
        let bound = binding::bind(command.arguments.clone(), parameters, self.positions.split_ascii_whitespace());
        let has_long_option = || words.iter().any(|word| word.starts_with("--"));
        if lists(PROGRAMS_ELSEWHERE, &alias) && (bound.has_unknown_name || has_long_option()) {
            return commands::program(walker, command);
        }
        let name = self.names.split(' ').next().unwrap_or_default();
        let act = |walker: &mut Walker<'_>| {
            let mut invocation = Invocation { walker, name, bound, input: command.input, span, exit: Exit::EITHER };
            let output = if invocation.is_on("whatif") { PsValue::null() } else { (self.function)(&mut invocation) };
            if let Some(variable) = invocation.text("outvariable") {
                variables::set(invocation.walker, &variable.to_lowercase(), output.clone(), span);
            }
            (output, invocation.exit)
        };
        if self.is_language {
            return act(walker);
        }
        let argv = std::iter::once(name.to_owned()).chain(words.into_iter().map(|word| word.known));
        walker.running(argv.collect(), span, act)
    }
}

/// One run of a cmdlet.
pub struct Invocation<'w, 'a> {
    walker: &'w mut Walker<'a>,
    name: &'static str,
    bound: Bound<'static>,
    input: Option<Vec<PsValue>>,
    span: Span,
    exit: Exit,
}

impl Invocation<'_, '_> {
    fn get(&self, name: &str) -> Option<PsValue> {
        self.bound.named.iter().rfind(|(bound, _)| *bound == name).map(|(_, value)| value.clone())
    }

    /// Whether a switch is on for certain.
    fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value.outcome().failure.is_none())
    }

    /// Whether a switch may be on.
    fn has(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value.outcome().success.is_some())
    }

    fn texts(&self, name: &str) -> Vec<Text> {
        let texts = self.get(name).map(|value| value.texts()).unwrap_or_default();
        texts.into_iter().map(|text| Text { span: self.span, ..text }).collect()
    }

    fn text(&self, name: &str) -> Option<Text> {
        self.get(name).map(|value| Text { span: self.span, ..value.string() })
    }

    /// The objects to work on: those of the parameter `name`, or else the pipeline's.
    fn objects(&mut self, name: &str) -> Vec<PsValue> {
        self.get(name).map(|value| value.items()).or_else(|| self.input.take()).unwrap_or_default()
    }

    fn act_as(&mut self, command: &str, operands: Vec<Text>, input: Option<Text>) -> Text {
        windows::act_as(self.walker, command, operands, input, self.span)
    }
}
