//! git commands that lose work, and the words for what would go.

use super::{Breach, Case};
use crate::loss;
use crate::model::effect::{Action, Change, Effect, Target};
use crate::model::git::{GitStanding, GitStep, Stake};
use crate::model::rule::Rule;

const MAX_NAMED_FILES: usize = 3;

pub fn judge(case: &Case<'_>, step: &GitStep) -> Option<Breach> {
    let (rule, stake) = (step.broken_rule()?, &step.stake);
    if !stake.is_loss() || !stake.is_whole {
        return Some(rule.into());
    }
    let mut names: Vec<_> =
        stake.files.iter().map(|(_, path)| case.trace.workspace.display(path)).take(MAX_NAMED_FILES).collect();
    names.extend((stake.files.len() > MAX_NAMED_FILES).then(|| "…".to_owned()));
    let names = if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) };
    Some(Breach { advice: advice(stake).map(str::to_owned), ..Breach::of(rule, describe(stake) + &names) })
}

/// A worktree starts from a commit, so its files lack the uncommitted work of those that they are copied back over.
pub fn judge_copy_back(case: &Case<'_>, effect: &Effect, target: &Target) -> Option<Breach> {
    let (trace, to) = (case.trace, &target.location);
    if target.foreign || !to.exists() || effect.setting.established {
        return None;
    }
    let source = case.effects_before(effect).last().filter(|source| source.by == effect.by)?;
    let (Action::Read(from) | Action::Write(from, Change::Move)) = &source.action else { return None };
    let file = loss::work_under_copy(trace, &from.location, to)?;
    let advice = "The copy is from another worktree, which lacks that work. Merge its branch, or apply its diff.";
    let subject = format!("1 edited file ({})", trace.workspace.display(&file));
    Some(Breach { advice: Some(advice.into()), ..Breach::of(Rule::GitDiscard, subject) })
}

/// Such as "2 edited files and 1 commit that is on no other branch".
fn describe(stake: &Stake) -> String {
    let files = |standing| stake.files.iter().filter(|(other, _)| *other == standing).count();
    let kinds = [
        (files(GitStanding::Edited), "edited file", "edited files"),
        (files(GitStanding::Untracked), "untracked file", "untracked files"),
        (files(GitStanding::Ignored), "ignored file or folder", "ignored files or folders"),
        (stake.stashes, "stash", "stashes"),
        (stake.commits, "commit that is on no other branch", "commits that are on no other branch"),
    ];
    let phrase = |(count, one, many)| format!("{count} {}", if count == 1 { one } else { many });
    let phrases: Vec<_> = kinds.into_iter().filter(|(count, ..)| *count > 0).map(phrase).collect();
    match phrases.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => phrases.concat(),
    }
}

/// A way forward that passes, where the rule's own would not.
fn advice(stake: &Stake) -> Option<&'static str> {
    let furthest = stake.files.iter().map(|(standing, _)| *standing).max();
    match (furthest, stake.commits) {
        (Some(GitStanding::Ignored), _) => Some("Name only the folders that a build can make again."),
        (Some(GitStanding::Untracked), 0) => Some("Keep them first with git stash -u, or name only your own files."),
        (Some(_), 1..) => Some("Keep it first with git stash -u and git branch NAME."),
        (None, 1..) => Some("Keep them on a branch of another name first, or use git revert."),
        _ => None,
    }
}
