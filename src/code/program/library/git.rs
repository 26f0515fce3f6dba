//! Git libraries. A call is put as the git command that would do the same.

use super::processes;
use crate::code::program::builtins::records;
use crate::code::program::evaluation::Evaluation;
use crate::code::program::passed::Passed;
use crate::code::program::value::{Foreign, Shape, Taint, Value};
use crate::support::names::{lists, words_of};

/// simple-git's methods that take git's own arguments.
const PLAIN_METHODS: &str = "push checkout stash branch tag rebase rm add show diff";

pub fn call(run: &mut Evaluation<'_>, foreign: &Foreign, passed: &Passed) -> Option<Taint> {
    let (name, owner) = (foreign.split().1, foreign.links().rev().nth(1).unwrap_or_default());
    let forced = passed.may_be_on(&run.heap, "force");
    let is_hard = |value: &Value| {
        value
            .as_foreign()
            .map_or_else(|| value.spelled().to_string(), |mode| mode.name.clone())
            .to_lowercase()
            .ends_with("hard")
    };
    let text = |text: &str| vec![Value::text(text)];
    let (command, words) = match (foreign.root(), name) {
        // GitPython's `repo.git` takes any command.
        ("git", "execute") => return Some(processes::imply(run, "command", &passed.positional, folder(foreign))),
        ("git", _) if matches!(owner, "git" | "Git") && foreign.links().count() > 2 => {
            (words_of(name).join("-"), [flags(passed), passed.positional.clone()].concat())
        }
        ("simple-git", "raw") => return Some(processes::imply(run, "git", &passed.positional, folder(foreign))),
        ("simple-git", "clean") if let Some(letters) = passed.at(0).as_known() => {
            (format!("clean -{}", letters.trim_start_matches('-')), given(run, &passed.without_first()))
        }
        ("simple-git", "clean") => {
            let modes = run
                .spellings(&passed.at(0))
                .into_iter()
                .map(|mode| Value::text(&format!("-{}", mode.text.trim_start_matches('-'))));
            ("clean".into(), modes.chain(given(run, &passed.without_first())).collect())
        }
        ("simple-git", "reset") if passed.at(0).as_known() == Some("hard") => {
            ("reset --hard".into(), given(run, &passed.without_first()))
        }
        ("simple-git", "deleteLocalBranch" | "deleteLocalBranches")
            if matches!(passed.at(1).shape, Shape::Bool(true)) =>
        {
            ("branch -D".into(), vec![passed.at(0)])
        }
        ("simple-git", _) if name == "reset" || lists(PLAIN_METHODS, name) => (name.into(), given(run, passed)),
        ("simple-git", _) => return None,

        ("git", "reset") if owner == "head" && matches!(passed.at(2).shape, Shape::Bool(true)) => {
            ("reset --hard".into(), Vec::new())
        }
        (_, "reset") if passed.may_be_on(&run.heap, "working_tree") || passed.all().any(is_hard) => {
            ("reset --hard".into(), Vec::new())
        }
        (_, "checkout" | "checkout_head")
            if forced || passed.all().filter_map(Value::as_foreign).any(|mode| mode.name.ends_with("FORCE")) =>
        {
            ("checkout --force".into(), text("."))
        }
        ("dulwich", "clean") => ("clean -fd".into(), Vec::new()),
        ("dulwich", "branch_delete") => ("branch -D".into(), passed.get(&run.heap, 1, "name").into_iter().collect()),
        ("dulwich", "stash_drop") => ("stash drop".into(), Vec::new()),
        ("dulwich", "restore") => ("restore --".into(), passed.get(&run.heap, 1, "paths").into_iter().collect()),
        ("git", "remove") if owner == "index" && passed.may_be_on(&run.heap, "working_tree") => {
            let options = flags(passed).into_iter().filter(|flag| flag.as_known() != Some("--working-tree"));
            ("rm".into(), options.chain([passed.at(0)]).collect())
        }
        (_, "delete_head") if forced => ("branch -D".into(), passed.positional.clone()),
        ("isomorphic-git", "deleteBranch") => {
            ("branch -D".into(), passed.option(&run.heap, "ref").into_iter().collect())
        }
        (_, "push") => {
            let how = [
                ("force", "--force"),
                ("force_with_lease", "--force-with-lease"),
                ("delete", "--delete"),
                ("mirror", "--mirror"),
            ];
            let flags =
                how.iter().filter(|(option, _)| passed.may_be_on(&run.heap, option)).map(|(_, flag)| Value::text(flag));
            let refs = passed.get(&run.heap, if foreign.root() == "dulwich" { 2 } else { 0 }, "refspec refspecs ref");
            ("push".into(), flags.chain(text("origin")).chain(refs).collect())
        }
        _ => return None,
    };
    Some(processes::imply(run, &format!("git {command}"), &words, folder(foreign)))
}

/// The folder that the repository was opened in.
fn folder(foreign: &Foreign) -> Option<&str> {
    let opens =
        |link: &str| matches!(link, "Repo()" | "Repository()" | "Git()" | "simpleGit()" | "simple-git()" | "init()");
    let label = foreign.labels.first().filter(|_| foreign.name.split('.').take(3).any(opens))?;
    // The first label may as well be a later call's.
    (label.starts_with(['/', '.', '~']) && !label.starts_with(".env")).then_some(label)
}

/// Keyword arguments as options: `force=True` is `--force`, and `n=5` is `-n5`.
pub fn flags(passed: &Passed) -> Vec<Value> {
    let flag = |(name, value): &(std::rc::Rc<str>, Value)| {
        let (name, joint) =
            if name.len() == 1 { (format!("-{name}"), "") } else { (format!("--{}", name.replace('_', "-")), "=") };
        match value.shape {
            Shape::Bool(false) | Shape::Nothing => None,
            Shape::Text(_) | Shape::Number(_) => Some(Value::text(&format!("{name}{joint}{}", value.spelled()))),
            _ => Some(Value::text(&name)),
        }
    };
    passed.named.iter().filter(|(name, _)| !name.starts_with('_')).filter_map(flag).collect()
}

/// simple-git takes words, lists of them, and objects whose keys are options.
fn given(run: &mut Evaluation<'_>, passed: &Passed) -> Vec<Value> {
    let words = |value: &Value| match value.shape {
        Shape::Object(_) => records::entries(run, value).into_iter().map(|(option, _)| option).collect(),
        Shape::Function(_) => Vec::new(),
        _ => vec![value.clone()],
    };
    passed.positional.iter().flat_map(words).collect()
}
