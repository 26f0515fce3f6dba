//! Files that a pipeline empties: the shell does so before any of its commands has read them.

use super::walker::Walker;
use crate::model::effect::{Action, Effect, EffectId, Exposure, Extent, Site, Target};
use crate::model::rule::Rule;
use crate::model::text::{Deferred, Text};
use crate::paths::Kind;
use crate::programs::{self, Call};
use crate::support::budget::Cost;

impl Walker<'_> {
    /// Judges the files that have been emptied since there were `known` of them, by a pipeline that has just been
    /// walked. `stages` has the first effect of each of its commands.
    pub fn review_emptied(&mut self, known: usize, stages: &[EffectId]) {
        for id in self.trace.emptied.split_off(known.min(self.trace.emptied.len())) {
            let Some(effect) = self.trace.effects.get(id) else { continue };
            let (Some(file), span) = (effect.action.target().cloned(), effect.span) else { continue };
            let content = self.trace.written(&file.location.real).and_then(Text::stands_for);
            if let Some(Deferred::Committed(named)) = content {
                let (named, cwd) = (named.clone(), self.cwd());
                programs::note_written_from_git(&mut Call::new(self, "git".into(), cwd, span), &named, &file);
            } else if self.is_also_read(id, &file, stages) {
                self.trace.record(Action::Operation(Rule::DestroyOverwrite, Site::File(file.location)), span);
            }
        }
    }

    fn is_also_read(&self, write: EffectId, file: &Target, stages: &[EffectId]) -> bool {
        let (effects, first) = (&self.trace.effects, stages.first().copied().unwrap_or(write));
        let own_stage = stages.iter().copied().rfind(|&start| start <= write).unwrap_or(first);
        let Some(writer) = effects.get(write).filter(|_| self.pay(Cost::Comparison, effects.len() - first)) else {
            return false;
        };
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
            && effects.iter().enumerate().skip(first).any(reads_it)
    }
}
