//! What a call would lose, given what git holds and what the session has made itself.

pub mod caches;
pub mod regenerable;

mod authorship;
mod checkout;
mod copy_back;
mod endangered;
mod guests;
mod lineage;
mod pathspec;
mod player;
mod replay;
mod repositories;
mod work;

pub use authorship::made_by_call;
pub use copy_back::work_under_copy;
pub use guests::is_all_own;
pub use pathspec::PathspecSet;
pub use repositories::Repositories;

use crate::model::effect::{Action, Change, Effect, EffectId, Target};
use crate::model::git::{GitAct, GitStanding, GitStep, Risk, Stake};
use crate::paths::{Kind, Location};
use crate::session::Authoring;
use crate::support::budget::{Overrun, Pace};
use crate::undo::CopyPlan;
use crate::workspace::Trace;
use endangered::Endangered;
use replay::{Replay, WorkSurveys};

/// Works out the stake of each git step that has one, and adds the effects on the files whose work would be lost.
pub fn assess(trace: &mut Trace<'_>) {
    let Some(last) = trace.effects.iter().rposition(|effect| step_of(effect).is_some_and(has_stake)) else { return };
    for (id, stake) in stakes(trace, last) {
        add_effects(trace, id, &stake);
        if let Some(Effect { action: Action::Git(step), .. }) = trace.effects.get_mut(id) {
            step.stake = stake;
        }
    }
}

/// What to note of a call that may run, and what to keep a copy of if that is wanted.
pub fn foresee(trace: &Trace<'_>, pace: Pace, keeps_copies: bool) -> Result<(Authoring, CopyPlan), Overrun> {
    let changes = |effect: &Effect| match &effect.action {
        Action::Run(argv) => authorship::lock_files(argv).is_some(),
        action => matches!(action, Action::Write(..) | Action::Delete(_) | Action::Git(_)),
    };
    if !trace.disk.is_visible() || !trace.effects.iter().any(changes) {
        return Ok(Default::default());
    }
    let disk = trace.workspace.disk(pace);
    let (endangered, repositories) =
        (Endangered::find(trace, &disk, keeps_copies), Repositories::new(trace.workspace, &disk));
    let authoring = authorship::about_to_change(trace, &endangered, &repositories);
    let plan = if keeps_copies { endangered.plan(&repositories) } else { CopyPlan::default() };
    // Past even the larger budget, the plan says what it lacks.
    if pace == Pace::Quick {
        disk.budget.check()?;
    }
    Ok((authoring, plan))
}

fn step_of(effect: &Effect) -> Option<&GitStep> {
    effect.action.git_step()
}

/// What a push overwrites is on another machine.
fn has_stake(step: &GitStep) -> bool {
    step.risk != Risk::None && !matches!(step.act, GitAct::Push { .. })
}

fn stakes(trace: &Trace<'_>, last: EffectId) -> Vec<(EffectId, Stake)> {
    let surveys = WorkSurveys::default();
    let (mut replay, mut stakes) = (Replay::new(trace, &surveys), Vec::new());
    for (id, effect) in trace.effects.iter().enumerate().take(last + 1) {
        let mut stake =
            if may_be_refused(trace, id) { replay_without(trace, &surveys, &[], id) } else { replay.play(id) };
        let Some(step) = step_of(effect).filter(|step| has_stake(step)) else { continue };
        // The worst comes either when no doubtful step runs, or when only those run that keep nothing safe.
        let is_saving = |id: &EffectId| trace.effects.get(*id).and_then(step_of).is_some_and(|step| saves(&step.act));
        let saving: Vec<_> = step.doubtful.iter().copied().filter(is_saving).collect();
        for skipped in [&step.doubtful, &saving].into_iter().filter(|skipped| !skipped.is_empty()) {
            stake = worse(stake, replay_without(trace, &surveys, skipped, id));
        }
        stakes.push((id, stake));
    }
    stakes
}

/// The stake of one step, played afresh after all the earlier ones that are not `skipped`.
fn replay_without<'t>(trace: &'t Trace<'t>, surveys: &WorkSurveys<'t>, skipped: &[EffectId], id: EffectId) -> Stake {
    let mut replay = Replay::new(trace, surveys);
    for earlier in (0..id).filter(|&id| skipped.binary_search(&id).is_err() && !may_be_refused(trace, id)) {
        replay.play(earlier);
    }
    trace.disk.budget.spend(id / 16);
    replay.play(id)
}

/// In `git merge --abort; git reset --hard`, the work may all be there still for the second step to lose.
fn may_be_refused(trace: &Trace<'_>, id: EffectId) -> bool {
    let step = trace.effects.get(id).and_then(step_of);
    step.is_some_and(|step| step.risk == Risk::Slight && !matches!(step.act, GitAct::SetRef { .. }))
}

fn saves(act: &GitAct) -> bool {
    use GitAct::{Advance, Commit, Push, SetRef, Stash};
    matches!(act, Stash { .. } | Commit { .. } | Push { .. } | Advance(_) | SetRef { revision: Some(_), .. })
}

fn worse(one: Stake, other: Stake) -> Stake {
    let size = |stake: &Stake| stake.files.len() + stake.commits + stake.stashes;
    let (mut worse, better) = if size(&other) > size(&one) { (other, one) } else { (one, other) };
    worse.is_whole &= better.is_whole;
    worse.touched.extend(better.touched);
    worse.records = worse.records.or(better.records);
    worse
}

/// So that the guards of secret files and settings, and users' rules on paths, see what git would do to them.
fn add_effects(trace: &mut Trace<'_>, id: EffectId, stake: &Stake) {
    let Some(cause) = trace.effects.get(id) else { return };
    if step_of(cause).is_none_or(|step| step.risk == Risk::Slight) {
        return;
    }
    let (span, setting) = (cause.span, cause.setting);
    for (standing, path) in &stake.files {
        let target = Target::here(Location { kind: trace.disk.kind(path), ..Location::unseen(path.clone()) });
        let action = match (standing, target.location.kind) {
            (_, Kind::Missing) => continue,
            (GitStanding::Edited, _) => Action::Write(target, Change::Content),
            (GitStanding::Untracked | GitStanding::Ignored, _) => Action::Delete(target.with_trees()),
        };
        let added = trace.record(action, span);
        trace.effects.get_mut(added).into_iter().for_each(|effect| (effect.setting, effect.by) = (setting, Some(id)));
    }
}
