//! Files that a pipeline empties: the shell does so before any of its commands has read them.

use super::walker::Walker;
use crate::model::effect::{Action, Effect, EffectId, Exposure, Extent, Site, Target};
use crate::model::rule::Rule;
use crate::model::text::{Deferred, Text};
use crate::paths::Kind;
use crate::programs;
use crate::support::budget::Cost;
use crate::workspace::Trace;

/// Where in the trace each command of a pipeline starts.
pub struct Stages {
    /// How many files had been emptied before the pipeline.
    emptied: usize,
    first: EffectId,
    later: Vec<EffectId>,
}

impl Stages {
    pub fn begin(trace: &Trace<'_>) -> Self {
        Self { emptied: trace.emptied.len(), first: trace.effects.len(), later: Vec::new() }
    }

    pub fn begin_next(&mut self, trace: &Trace<'_>) {
        self.later.push(trace.effects.len());
    }

    /// Judges the files that the pipeline has emptied, once all of it has been walked.
    pub fn review(self, walker: &mut Walker<'_>) {
        if walker.trace.emptied.len() <= self.emptied {
            return;
        }
        for id in walker.trace.emptied.split_off(self.emptied) {
            let Some(effect) = walker.trace.effects.get(id) else { continue };
            let (Some(file), span) = (effect.action.target().cloned(), effect.span) else { continue };
            let content = walker.trace.written(&file.location.real).and_then(Text::stands_for);
            if let Some(Deferred::Committed(named)) = content {
                let named = named.clone();
                programs::note_written_from_git(&mut walker.call("git", span), &named, &file);
            } else if self.also_read(&walker.trace, id, &file) {
                walker.trace.record(Action::Operation(Rule::DestroyOverwrite, Site::File(file.location)), span);
            }
        }
    }

    fn also_read(&self, trace: &Trace<'_>, write: EffectId, file: &Target) -> bool {
        let effects = &trace.effects;
        let Some(writer) = effects.get(write) else { return false };
        if !trace.disk.budget.pay(Cost::Comparison, effects.len() - self.first) {
            return false;
        }
        let own_stage = self.later.iter().copied().rfind(|&start| start <= write).unwrap_or(self.first);
        let reads_it = |(id, effect): (EffectId, &Effect)| {
            let Action::Read(source) = &effect.action else { return false };
            // `$(cat f)` among the command's own words has run before its redirections.
            let is_in_time = (own_stage..write).contains(&id) && effect.by != writer.by;
            // In `cat *.txt > all.txt` the output is not meant as an input.
            let is_by_chance = matches!(source.extent, Extent::Match) && matches!(file.extent, Extent::Itself);
            source.location.real == file.location.real
                && effect.exposure > Exposure::Listed
                && effect.setting.established == writer.setting.established
                && (file.location.kind == Kind::File || !effect.setting.guessed)
                && !is_in_time
                && !is_by_chance
        };
        file.location.is_known()
            && file.location.kind != Kind::Special
            && effects.iter().enumerate().skip(self.first).any(reads_it)
    }
}
