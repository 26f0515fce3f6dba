//! Ordinary files that hold a secret, where only a full gate would see the SDK send their lines.
//!
//! Once a file has been edited or printed, the SDK sends the lines around its next change, unless it is Read first.

use std::sync::Arc;
use std::time::SystemTime;

use crate::engine::{Failure, Scene};
use crate::guards::lists::HARMLESS_BUILTINS;
use crate::guards::{Breach, Case, Finding, reason};
use crate::model::effect::{Action, Effect, Exposure};
use crate::model::intent::ToolKind;
use crate::model::rule::Rule;
use crate::paths::{self, Kind, Location};
use crate::programs;
use crate::session::{FollowedFile, Recency, Session, Update};
use crate::support::budget::{Budget, Pace};
use crate::support::names::lists;

/// The SDK takes note of no more files than this from one call.
const MAX_OPENED: usize = 16;
/// Programs that change no file, but through effects of their own.
const VIEWERS: &str = "ls cat head tail grep rg find wc which stat file du sort uniq cut tr sleep date diff nl";

/// Ordered by how sure it is that a file holds a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    Nothing,
    SecretShape,
    KnownValue,
}

struct SeenFile {
    path: String,
    changed_at: Option<SystemTime>,
    holds: Holds,
}

/// The files that a call edits or prints.
pub fn opened_by<'c>(case: &'c Case<'_>) -> Vec<&'c Location> {
    let (edits, prints) = (case.call.kind == ToolKind::Editor, matches!(case.call.standard_name, "Read" | "Bash"));
    let opened = case.trace.effects.iter().filter_map(|effect| match &effect.action {
        Action::Write(target, _) if edits => Some(&target.location),
        Action::Read(target) if prints && target.location.kind == Kind::File => {
            (effect.exposure == Exposure::Shown && !effect.setting.guessed).then_some(&target.location)
        }
        _ => None,
    });
    opened.take(MAX_OPENED).collect()
}

/// What could change a file that must be read again first.
pub fn judge_changes(case: &Case<'_>, to_reread: &[String]) -> Vec<Finding> {
    let Some(first) = to_reread.first().filter(|_| case.call.kind != ToolKind::Editor) else { return Vec::new() };
    let finding = |path: &String, effect| case.finding(Breach::of(Rule::SecretReread, path), effect);
    let changed_by = |effect: &Effect| match &effect.action {
        Action::Write(target, _) => to_reread.iter().find(|path| paths::contains(&target.location.real, path)),
        Action::Run(argv) => (!only_looks(argv)).then_some(first),
        _ => None,
    };
    let effects = &case.trace.effects;
    // These may change any file, and a subagent's Read does not count for the agent that started it.
    let is_opaque =
        matches!(case.call.kind, ToolKind::Delegate(_)) || (case.call.kind == ToolKind::Custom && effects.is_empty());
    let by_effect = effects.iter().enumerate().filter_map(|(id, effect)| Some(finding(changed_by(effect)?, Some(id))));
    by_effect.chain(is_opaque.then(|| finding(first, None))).collect()
}

/// The output of a skill's or a slash command's shell command goes straight into the prompt.
pub fn judge_inline(case: &Case<'_>, printed: &[&Location]) -> Option<Finding> {
    let holds_secret = |file: &&&Location| {
        let text = paths::read_text(&file.real, &case.trace.disk.budget).unwrap_or_default();
        case.policy.redactor.redact(&text, case.known).is_some()
    };
    let (file, id) = (printed.iter().find(holds_secret)?, Rule::SecretImport.id());
    let reason = reason("would print a file that holds a secret", &file.real, id, "Read it instead.");
    Some(Finding { reason, ..case.finding(Rule::SecretImport.into(), None) })
}

/// Starts to follow the files that a call has shown, and returns what to tell the model of them.
pub async fn follow(scene: &Arc<Scene>, shown: Vec<String>) -> Result<Option<String>, Failure> {
    if scene.guard.assignee.surroundings.remote || !scene.guard.is_on(Rule::SecretReread) {
        return Ok(None);
    }
    let (mut with_secrets, mut updates) = (Vec::new(), Vec::new());
    for SeenFile { path, changed_at, holds } in look_into(scene, shown).await? {
        if holds != Holds::Nothing {
            with_secrets.push(path.clone());
            updates.push(Update::Followed(path, Some(FollowedFile::HoldsSecret)));
        } else if scene.occasion.subagent_id.is_none() {
            // What a subagent is shown is forgotten when it ends.
            updates.push(Update::Followed(path, Some(FollowedFile::CleanAt(changed_at))));
        }
    }
    scene.memory.commit(updates).await?;
    Ok((!with_secrets.is_empty()).then(|| {
        format!(
            "There are secrets in {}. Before you run anything else, Read it again (one line is enough), or its next \
             change would be sent to you unredacted.",
            with_secrets.join(" and ")
        )
    }))
}

pub async fn note_reread(scene: &Scene, path: &str) -> Result<(), Failure> {
    let followed = |session: &Session| -> Vec<_> {
        session.watched.iter().map(|(path, _)| path).chain(&session.to_reread).cloned().collect()
    };
    let (mut followed, workspace) = (scene.memory.read(Recency::Seen, followed).await?, &scene.premises().workspace);
    if !followed.is_empty() {
        let read = workspace.locate(path, &workspace.disk(Pace::Quick)).real;
        followed.retain(|path| *path == read);
    }
    scene.memory.commit(followed.into_iter().map(|path| Update::Followed(path, None)).collect()).await
}

/// A file that held no secret when it was shown, and now holds `at_least` this. The next request would send it.
pub async fn newly_secret(scene: &Arc<Scene>, at_least: Holds) -> Result<Option<String>, Failure> {
    let watched =
        |session: &Session| -> Vec<_> { session.watched.iter().map(|(path, then)| (path.clone(), *then)).collect() };
    let watched = scene.memory.read(Recency::Seen, watched).await?.into_iter();
    let changed: Vec<_> = watched.filter(|(path, then)| *then != time_of_change(path)).map(|(path, _)| path).collect();
    if changed.is_empty() || scene.occasion.subagent_id.is_some() {
        return Ok(None);
    }
    let changed = look_into(scene, changed).await?;
    if let Some(leaking) = changed.iter().find(|file| file.holds >= at_least) {
        return Ok(Some(leaking.path.clone()));
    }
    // The SDK sends only a file's first change.
    scene.memory.commit(changed.into_iter().map(|file| Update::Followed(file.path, None)).collect()).await?;
    Ok(None)
}

fn only_looks(argv: &[String]) -> bool {
    let program = programs::name_of(argv.first().map_or("", |name| name));
    lists(VIEWERS, &program)
        || lists(HARMLESS_BUILTINS, &program)
        || programs::matches_command("git status|diff|log|show", argv, true)
}

fn time_of_change(path: &str) -> Option<SystemTime> {
    std::fs::metadata(path).and_then(|file| file.modified()).ok()
}

async fn look_into(scene: &Arc<Scene>, paths: Vec<String>) -> Result<Vec<SeenFile>, Failure> {
    let size = |path: &String| std::fs::metadata(path).map_or(0, |file| file.len());
    let bytes = paths.iter().map(size).sum::<u64>().try_into().unwrap_or(usize::MAX);
    let scan = scene.scanning(bytes, move |mask| {
        let look = |path: &String| {
            let changed_at = time_of_change(path);
            let text = paths::read_text(path, &Budget::new(Pace::Patient)).unwrap_or_default();
            let holds = match mask.redact(&text) {
                None => Holds::Nothing,
                Some(_) if mask.known.find(&text).is_some() => Holds::KnownValue,
                Some(_) => Holds::SecretShape,
            };
            SeenFile { path: path.clone(), changed_at, holds }
        };
        paths.iter().map(look).collect()
    });
    scan.await
}
