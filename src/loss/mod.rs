//! What a call would lose, given what git holds and what the session has made itself.

pub mod caches;
pub mod regenerable;

mod checkout;
mod lineage;
mod pathspec;
mod replay;
mod scene;
mod work;

use crate::model::effect::{Action, Change, Effect, EffectId, Target};
use crate::model::git::{GitAct, GitStep, Risk, Stake, Standing};
use crate::paths::{Kind, Location};
use crate::workspace::Trace;
use replay::{Replay, Surveys};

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

fn step_of(effect: &Effect) -> Option<&GitStep> {
    effect.action.git_step()
}

/// What a push overwrites is on another machine.
fn has_stake(step: &GitStep) -> bool {
    step.risk != Risk::None && !matches!(step.act, GitAct::Push { .. })
}

fn stakes(trace: &Trace<'_>, last: EffectId) -> Vec<(EffectId, Stake)> {
    let surveys = Surveys::default();
    let (mut replay, mut stakes) = (Replay::new(trace, &surveys), Vec::new());
    for (id, effect) in trace.effects.iter().enumerate().take(last + 1) {
        let mut stake = replay.play(id);
        let Some(step) = step_of(effect).filter(|step| has_stake(step)) else { continue };
        // The worst comes either when no doubtful step runs, or when only those run that keep nothing safe.
        let is_saving = |id: &EffectId| trace.effects.get(*id).and_then(step_of).is_some_and(|step| saves(&step.act));
        let saving: Vec<_> = step.doubtful.iter().copied().filter(is_saving).collect();
        for skipped in [&step.doubtful, &saving].into_iter().filter(|skipped| !skipped.is_empty()) {
            let mut other = Replay::new(trace, &surveys);
            (0..id).filter(|id| skipped.binary_search(id).is_err()).for_each(|earlier| _ = other.play(earlier));
            stake = worse(stake, other.play(id));
        }
        stakes.push((id, stake));
    }
    stakes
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
            (Standing::Edited, _) => Action::Write(target, Change::Content),
            (Standing::Untracked | Standing::Ignored, _) => Action::Delete(target.with_trees()),
        };
        let added = trace.record(action, span);
        trace.effects.get_mut(added).into_iter().for_each(|effect| (effect.setting, effect.by) = (setting, Some(id)));
    }
}
