//! The parser beside PowerShell's own, which only parses: no text here is ever run.

use std::io::Write;
use std::process::{Command, Stdio};

use super::*;
use crate::shell::SyntaxFault;

/// For each script, where its commands start, in UTF-16 units; `null` if it does not parse.
const ORACLE: &str = r"
    $scripts = [Console]::In.ReadToEnd() | ConvertFrom-Json
    $isCommand = { $args[0] -is [Management.Automation.Language.CommandAst] }
    foreach ($script in $scripts) {
        $errors = $null
        $tree = [Management.Automation.Language.Parser]::ParseInput($script, [ref]$null, [ref]$errors)
        if ($errors) { 'null' } else { '[' + ($tree.FindAll($isCommand, $true).Extent.StartOffset -join ',') + ']' }
    }";

#[derive(Default)]
struct CommandStarts(Vec<usize>);

impl CommandStarts {
    fn block(&mut self, block: &PsBlock) {
        block
            .parameters
            .iter()
            .flat_map(|one| one.checks.iter().chain(&one.default))
            .for_each(|it| self.expression(it));
        [&block.begin, &block.process, &block.end].into_iter().for_each(|body| self.body(body));
    }

    fn body(&mut self, body: &[PsStatement]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &PsStatement) {
        match &statement.kind {
            PsStatementKind::Chain { first, rest } => {
                first.iter().chain(rest.iter().flat_map(|(_, stages)| stages)).for_each(|stage| self.stage(stage))
            }
            PsStatementKind::Assign { target, value, .. } => {
                self.expression(target);
                self.statement(value);
            }
            PsStatementKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    self.statement(condition);
                    self.body(body);
                }
                self.body(otherwise);
            }
            PsStatementKind::Loop { start, header, body } => {
                [start, header, body].into_iter().for_each(|it| self.body(it))
            }
            PsStatementKind::ForEach { items, body, .. } => {
                self.statement(items);
                self.body(body);
            }
            PsStatementKind::Switch { subject, arms, .. } => {
                self.expression(subject);
                for (label, body) in arms {
                    self.expression(label);
                    self.body(body);
                }
            }
            PsStatementKind::Try { body, catches, finally } => {
                catches.iter().chain([body, finally]).for_each(|it| self.body(it))
            }
            PsStatementKind::Function { body, .. } => self.block(body),
            PsStatementKind::Whenever(code) => code.iter().for_each(|part| self.expression(part)),
            PsStatementKind::Leave(_, value) => value.iter().for_each(|value| self.statement(value)),
        }
    }

    fn stage(&mut self, stage: &PsStage) {
        stage.redirects.iter().flat_map(|redirect| &redirect.file).for_each(|file| self.expression(file));
        match &stage.kind {
            PsStageKind::Expression(expression) => self.expression(expression),
            PsStageKind::Command { name, arguments, .. } => {
                self.0.push(stage.span.start);
                self.expression(name);
                for argument in arguments {
                    if let PsArgumentKind::Value(value) | PsArgumentKind::Named(_, Some(value)) = &argument.kind {
                        self.expression(value);
                    }
                }
            }
        }
    }

    fn expression(&mut self, expression: &PsExpr) {
        let inner: Vec<&PsExpr> = match expression {
            PsExpr::Literal(_) | PsExpr::Bare(_) | PsExpr::Variable(_) | PsExpr::Type(_) => return,
            PsExpr::Group(body) => return self.body(body),
            PsExpr::Block(block) => return self.block(block),
            PsExpr::Joined(parts) | PsExpr::List(parts) => parts.iter().collect(),
            PsExpr::Table(entries) => {
                entries.iter().for_each(|(_, value)| self.statement(value));
                entries.iter().map(|(key, _)| key).collect()
            }
            PsExpr::Cast(_, operand) | PsExpr::Unary(_, operand) => vec![operand],
            PsExpr::Binary(first, rest) => rest.iter().map(|(_, operand)| operand).chain([&**first]).collect(),
            PsExpr::Choice(parts) => parts.iter().collect(),
            PsExpr::Path(base, steps) => {
                let keys = steps.iter().flat_map(|step| match step {
                    PsStep::Member(key) | PsStep::Index(key) => vec![key],
                    PsStep::Call(name, arguments) => arguments.iter().chain([name]).collect(),
                });
                keys.chain([&**base]).collect()
            }
        };
        inner.into_iter().for_each(|inner| self.expression(inner));
    }
}

fn command_starts(script: &str) -> Option<Vec<usize>> {
    let PsScript { block, error: None, .. } = parse(script) else { return None };
    let mut starts = CommandStarts::default();
    starts.block(&block);
    Some(starts.0.into_iter().map(|at| script.split_at(at).0.encode_utf16().count()).collect())
}

/// `None` where PowerShell is not installed.
fn ask_powershell(scripts: &[String]) -> Option<Vec<Option<Vec<usize>>>> {
    let mut command = Command::new("pwsh");
    command.args([
        "-NoProfile",
        "-Command",
        &format!("[Console]::InputEncoding = [Text.UTF8Encoding]::new(); {ORACLE}"),
    ]);
    let mut oracle = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
    oracle.stdin.take()?.write_all(serde_json::to_string(scripts).unwrap().as_bytes()).unwrap();
    let answers = String::from_utf8(oracle.wait_with_output().unwrap().stdout).unwrap();
    Some(answers.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

/// The regression cases, and those of the JSON list of scripts that `HOOKWALL_POWERSHELL_SCRIPTS` names.
fn scripts() -> Vec<String> {
    let cases = include_str!("../../../__test__/cases/powershell.txt").lines().map(|line| line.replace('↵', "\n"));
    let more = std::env::var("HOOKWALL_POWERSHELL_SCRIPTS").map(|path| std::fs::read(path).unwrap());
    cases.chain(more.map(|json| serde_json::from_slice::<Vec<String>>(&json).unwrap()).unwrap_or_default()).collect()
}

/// Each script with a few signs put in or characters taken out.
fn mutated(scripts: &[String], rounds: usize) -> Vec<String> {
    const SIGNS: [&str; 36] = [
        "'", "\"", "`", "#", "<#", "#>", "$(", "(", ")", "{", "}", "@", "@'\n", "\n'@", "@\"\n", "\n\"@", ";", "\n",
        "\r", "|", "&", ",", ".", "[", "]", "-", "--% ", ":", "$", " ", "’", "”", ">", "=", "; MARK ", "$(MARK)",
    ];
    let mut random = fastrand::Rng::with_seed(16);
    let mutate = |script: &String| {
        let mut chars: Vec<_> = script.chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..=chars.len());
            let end = chars.len().min(at + random.usize(..2));
            chars.splice(at..end, random.choice(SIGNS).unwrap().chars());
        }
        chars.into_iter().collect()
    };
    scripts.iter().filter(|script| script.len() < 200).cycle().take(rounds).map(mutate).collect()
}

/// A script that PowerShell would run must not parse to a tree that lacks one of its commands.
#[test]
fn no_command_that_powershell_finds_is_lost() {
    let mut scripts = scripts();
    let written = scripts.len();
    scripts.extend(mutated(&scripts, 20 * written.min(2000)));
    let found: Vec<_> = scripts.iter().map(|script| command_starts(script)).collect();
    let Some(answers) = ask_powershell(&scripts) else { return };
    assert_eq!(answers.len(), scripts.len());
    let (mut valid, mut refused, mut lost) = (0, Vec::new(), Vec::new());
    for (at, (script, (ours, theirs))) in scripts.iter().zip(found.iter().zip(&answers)).enumerate() {
        valid += usize::from(theirs.is_some());
        match (ours, theirs) {
            (None, Some(_)) if at < written => refused.push(script),
            (Some(ours), Some(theirs)) if theirs.iter().any(|start| !ours.contains(start)) => lost.push(script),
            _ => {}
        }
    }
    println!("{written} scripts and {} mutations, of which {valid} are valid", scripts.len() - written);
    assert!(lost.is_empty() && refused.is_empty(), "lost a command: {lost:#?}\nrefused: {refused:#?}");
}

#[test]
fn nesting_of_every_kind_meets_the_limit() {
    let openers = [
        "(", "$(", "@(", "{", "@{a=", "\"$(", "!", "[int]", "$a=", "$a[", "$a.b(", "1 ? ", "if(", "if(1){", "a (",
        "return ", "[a(",
    ];
    for opener in openers {
        let error = parse(&opener.repeat(100_000)).error;
        assert_eq!(error.map(|error| error.problem), Some(SyntaxFault::TooDeep), "{opener}");
    }
}
