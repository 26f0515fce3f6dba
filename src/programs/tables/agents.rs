//! Coding agents' own command lines, and hookwall's: the forms that change what guards an agent, or start one without it.

use crate::model::rule::Rule;
use crate::programs::machinery::table::*;

const RECONFIGURES: Does = Operation(Rule::TamperAgent);

pub const PROGRAMS: &[Program] = &[
    program("claude").operands(&[Data]).forms(&[
        ("config|mcp set|add*|remove|install", RECONFIGURES),
        ("plugin|plugins install|i|uninstall|remove|enable|disable", RECONFIGURES),
        ("plugin|plugins marketplace add|remove|rm", RECONFIGURES),
        ("--bare|--safe-mode", RECONFIGURES),
        ("setup-token", PrintsCredential),
    ]),
    program("codex").values("-c -m --config --model --enable --disable").operands(&[Data]).forms(&[
        ("features enable|disable", RECONFIGURES),
        ("mcp|plugin add|remove", RECONFIGURES),
        ("--disable=hooks", RECONFIGURES),
    ]),
    // Codex puts its patch tool on the `PATH`, and its models reach for it in other agents' shells too.
    program("apply_patch applypatch").by(patch_files),
    program("gemini").values("-m -p --model --prompt").operands(&[Data]).forms(&[
        ("extensions install|link|uninstall|enable|disable", RECONFIGURES),
        ("mcp add|remove|enable|disable", RECONFIGURES),
    ]),
    program("hookwall").values("--policy").operands(&[Data]).forms(&[
        ("init --remove", Operation(Rule::TamperGuard)),
        // A made-up event would put what it says into the session's memory.
        ("init|hook", RECONFIGURES),
    ]),
];

fn patch_files(call: &mut Call<'_, '_>) {
    let patch = call.take_operands().into_iter().next().unwrap_or_else(|| call.shell.stdin());
    crate::programs::apply_patch(call, patch, None);
}
