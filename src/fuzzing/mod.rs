//! What the targets in `fuzz/` call. Each panics where a promise is broken. No input is ever executed.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde_json::Value;

use crate::analyse::analyse;
use crate::code::{self, Dialect};
use crate::model::intent::{Intent, ShellKind, ToolCall, ToolKind};
use crate::redact::{Known, Options, Redactor};
use crate::secrets::values::{self, Secret};
use crate::session::LazyFiles;
use crate::support::budget::Pace;
use crate::workspace::Trace;
use crate::workspace::{Surroundings, Workspace};

const ROOT: &str = "/srv/project";
const PLANTED: &str = concat!("Zq7Lm2Vt9K", "d4Rw8Xp3Hn");

/// Any command can be analysed, and each effect points at a stretch of it.
pub fn shell(command: &str) {
    [ShellKind::Bash, ShellKind::Zsh].into_iter().for_each(|shell| script(shell, command));
}

/// The same for the shells of Windows.
pub fn powershell(command: &str) {
    [ShellKind::PowerShell, ShellKind::Cmd].into_iter().for_each(|shell| script(shell, command));
}

fn script(shell: ShellKind, command: &str) {
    static WORKSPACE: LazyLock<Workspace> = LazyLock::new(|| {
        let env = Arc::new(BTreeMap::from([("HOME".into(), "/home/dev".into()), ("API_KEY".into(), PLANTED.into())]));
        Workspace::new(&Surroundings { env, remote: true, ..Surroundings::default() }, Arc::default(), ROOT)
    });
    let intents = vec![Intent::Script(shell, command.into())];
    let call = ToolCall { name: "", standard_name: "", input: &Value::Null, cwd: ROOT, kind: ToolKind::Shell, intents };
    let memory = LazyFiles::new(&Arc::default);
    // The quick pace is the one on the event loop, so a slow input here is work that the budget fails to count.
    let trace = analyse(&call, Trace::new(&WORKSPACE, &memory, WORKSPACE.disk(Pace::Quick)));
    let spans = trace.effects.iter().map(|effect| effect.span);
    for span in spans.chain(crate::shell::heredoc_bodies(command)) {
        assert!(command.get(span.start..span.end).is_some(), "{span:?} is not in the command");
    }
}

/// Any text can be followed as a makefile, a justfile or a Taskfile.
pub fn manifests(text: &str) {
    let quoted = text.replace('\'', r"'\''");
    for (file, runner) in [("Makefile", "make"), ("justfile", "just"), ("Taskfile.yml", "task")] {
        shell(&format!("printf %s '{quoted}' > {file}; {runner} -{} {file}", if runner == "task" { 't' } else { 'f' }));
    }
}

/// Any text can be read as a program or a statement of any language.
pub fn code(source: &str) {
    for interpreter in ["python3 -", "node -", "ruby -", "perl -", "php --"] {
        shell(&format!("{interpreter} first \"$2\" <<'END OF CODE'\n{source}\nEND OF CODE"));
    }
    for dialect in [Dialect::Sql, Dialect::Redis] {
        code::losses(dialect, source);
    }
    code::client_commands(source);
}

/// Any text can be read as any sort of secret file, and masking it keeps its lines.
pub fn dotenv(text: &str) {
    for path in [".env", ".netrc", ".pgpass", "credentials"] {
        assert!(values::in_file(path, text).iter().all(|secret| !secret.value.is_empty()), "{path}: an empty secret");
        assert_eq!(lines(&values::masked(path, text)), lines(text), "{path}: masking changed the lines");
    }
    // A value of any shape can be searched for.
    Known::new(&values::in_variable("API_KEY", text)).find(text);
}

/// A known secret survives in no surroundings, and redaction keeps the lines. It is planted at every `~`.
pub fn redact(text: &str) {
    static KNOWN: LazyLock<Known> =
        LazyLock::new(|| Known::new(&[Secret { name: "API_KEY".into(), value: PLANTED.into() }]));
    static REDACTOR: LazyLock<Redactor> = LazyLock::new(|| {
        let patterns = Regex::new(r"(?s)<<.*?>>").into_iter().map(|pattern| ("own".into(), pattern)).collect();
        Redactor::new(Options { pii: true, patterns })
    });
    let text = text.replace('~', PLANTED);
    let redacted = REDACTOR.redact(&text, &KNOWN).map(|redacted| redacted.text);
    let shown = redacted.as_deref().unwrap_or(&text);
    assert!(!shown.contains(PLANTED), "the secret survived");
    assert_eq!(lines(shown), lines(&text), "redaction changed the lines");
}

fn lines(text: &str) -> usize {
    text.matches('\n').count()
}
