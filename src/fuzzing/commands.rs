//! Commands, the programs in them and the manifests that they run, from the text to the guards' findings.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

use super::{PLANTED, pick};
use crate::analyse::analyse;
use crate::code::{self, Dialect};
use crate::guards::{self, Case, OwnPaths};
use crate::model::conventions::Conventions;
use crate::model::intent::{Intent, ShellKind, ToolCall, ToolKind};
use crate::paths::{Kind, Platform};
use crate::policy::Compiled;
use crate::redact::Known;
use crate::session::LazyFiles;
use crate::support::budget::Pace;
use crate::workspace::{Surroundings, Trace, Workspace};

static LINUX: LazyLock<Workspace> = LazyLock::new(|| workspace(Platform::Linux, "/home/dev"));
static WINDOWS: LazyLock<Workspace> = LazyLock::new(|| workspace(Platform::Windows, "C:/Users/dev"));

/// It is remote, so that no input has this machine's files read.
fn workspace(platform: Platform, home: &str) -> Workspace {
    let env = Arc::new(BTreeMap::from([("HOME".into(), home.into()), ("API_KEY".into(), PLANTED.into())]));
    let surroundings = Surroundings { env, platform, remote: true, ..Surroundings::default() };
    Workspace::new(&surroundings, Arc::default(), &format!("{home}/project"))
}

/// Any command can be judged, and each effect points at a stretch of it.
pub fn shell(input: &str) {
    let Some((shell, command)) = pick(&[ShellKind::Bash, ShellKind::Zsh], input) else { return };
    judge(&LINUX, shell, command, None);
    for span in crate::shell::heredoc_bodies(command) {
        assert!(command.get(span.start..span.end).is_some(), "a heredoc is not in the command");
    }
}

/// The same for the shells of Windows.
pub fn powershell(input: &str) {
    let Some((shell, command)) = pick(&[ShellKind::PowerShell, ShellKind::Cmd], input) else { return };
    judge(&WINDOWS, shell, command, None);
}

/// Any text can be followed as any manifest.
pub fn manifests(input: &str) {
    const RUNNERS: [(&str, &str); 10] = [
        ("Makefile", "make; make a b=c"),
        ("justfile", "just; just a b"),
        ("Taskfile.yml", "task; task a b=c -- d"),
        ("package.json", "npm run a -- b; npm install; pnpm -r a; turbo run a; nx run-many -t a"),
        ("deno.json", "deno task a"),
        ("composer.json", "composer run a"),
        ("project.json", "nx a"),
        ("pyproject.toml", "poe a; pdm run a; hatch run a; pixi run a"),
        ("mise.toml", "mise run a"),
        ("pnpm-workspace.yaml", "pnpm -r a"),
    ];
    let Some(((file, command), text)) = pick(&RUNNERS, input) else { return };
    judge(&LINUX, ShellKind::Bash, command, Some((file, text)));
}

/// Any text can be read as a program or a statement of any language.
pub fn code(input: &str) {
    const PROGRAMS: [(&str, &str); 7] = [
        ("a.py", "python3 a.py first \"$2\""),
        ("a.js", "node a.js first \"$2\""),
        ("a.ts", "bun a.ts first \"$2\""),
        ("a.rb", "ruby a.rb first \"$2\""),
        ("a.pl", "perl a.pl first \"$2\""),
        ("a.php", "php a.php first \"$2\""),
        ("a.sql", "psql -f a.sql; mongosh < a.sql; cypher-shell < a.sql"),
    ];
    let Some(((file, command), source)) = pick(&PROGRAMS, input) else { return };
    judge(&LINUX, ShellKind::Bash, command, Some((file, source)));
    if file == "a.sql" {
        code::losses(Dialect::Redis, source);
        code::client_commands(source);
    }
}

/// Judges a bash command in a project that has this file, given as its name and its text.
pub(super) fn judge_beside(command: &str, file: (&str, &str)) {
    judge(&LINUX, ShellKind::Bash, command, Some(file));
}

fn judge(workspace: &Workspace, shell: ShellKind, command: &str, file: Option<(&str, &str)>) {
    static POLICY: LazyLock<Option<Compiled>> =
        LazyLock::new(|| Compiled::from_json("policy", json!({}), &Conventions::NONE).ok());
    let memory = LazyFiles::new(&Arc::default);
    // The quick pace is the one on the event loop, so a slow input here is work that the budget fails to count.
    let mut trace = Trace::new(workspace, &memory, workspace.disk(Pace::Quick));
    if let Some((name, text)) = file {
        let path = workspace.root.child(name, Kind::File).real;
        trace.disk.plan(&path, Kind::File);
        trace.fill(&path, &text.into(), false);
    }
    let (cwd, intents) = (&workspace.root.written, vec![Intent::Script(shell, command.into())]);
    let call = ToolCall { name: "", standard_name: "", input: &Value::Null, cwd, kind: ToolKind::Shell, intents };
    let trace = analyse(&call, trace);
    for effect in &trace.effects {
        assert!(command.get(effect.span.start..effect.span.end).is_some(), "an effect is not in the command");
    }
    let Some(policy) = &*POLICY else { unreachable!("the default policy is valid") };
    let (own_paths, known) = (&OwnPaths::default(), &Known::default());
    guards::judge(&Case {
        call: &call,
        subagent: None,
        trace: &trace,
        policy,
        is_tenant: false,
        own_paths,
        copies: &[],
        known,
    });
}
