//! PowerShell to effects.
//!
//! Its variables and branches live in the walker's scope, as bash's do. Its cmdlets act as the programs that do the
//! same job, so that `Remove-Item -Recurse` is judged by the entry for `rm -r`.

mod binding;
mod blocks;
mod cmdlets;
mod commands;
mod conditions;
mod dotnet;
mod expressions;
mod items;
mod members;
mod operators;
mod sequences;
mod statements;
mod strings;
mod variables;

use super::scripts;
use super::state::{Exit, PsValue};
use super::variables::positional;
use super::walker::Walker;
use crate::shell::{self, Span};
use crate::support::budget::Cost;

/// The number of the stream that `Write-Host` writes to.
const HOST_STREAM: u32 = 6;

/// Runs a script with the walker's positional parameters, and prints what it yields.
pub fn run(walker: &mut Walker<'_>, text: &str) -> Exit {
    let shell::powershell::PsScript { block: script, error, pieces } = shell::powershell::parse(text);
    walker.pay(Cost::Word, pieces);
    let arguments = positional(walker).into_iter().map(binding::Given::from_word).collect();
    let piped = Some(walker.streams.input()).filter(|input| !input.is_empty() && text.contains("$input"));
    let input = piped.map(|input| vec![PsValue::lines(input)]);
    let output = blocks::run(walker, &script, arguments, input, Span::default());
    walker.write_to(1, output.printed());
    scripts::note_error(walker, error.as_ref());
    Exit::EITHER
}
