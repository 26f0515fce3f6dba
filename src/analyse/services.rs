//! What the programs' tables can ask of the shell that runs them.

use super::state::{Binding, Key};
use super::walker::Walker;
use super::{processes, variables};
use crate::model::effect::{EffectId, Extent, Machine, Target};
use crate::model::text::Text;
use crate::paths::{self, Disk, Follow, Kind, Location};
use crate::programs::{Child, Shell};
use crate::shell::{ShellKind, Span};
use crate::support::budget::Cost;
use crate::workspace::Trace;

impl<'a> Shell<'a> for Walker<'a> {
    fn trace(&mut self) -> &mut Trace<'a> {
        &mut self.trace
    }

    fn disk(&self) -> &Disk {
        &self.trace.disk
    }

    fn locate(&self, cwd: &Location, path: &str, follow: Follow) -> Target {
        let respelled = matches!(self.shell, ShellKind::PowerShell | ShellKind::Cmd)
            .then(|| self.trace.disk.platform.respelled(path));
        let path = respelled.as_deref().unwrap_or(path);
        if self.place.machine == Machine::Here {
            let mut location = self.trace.disk.locate(cwd, path, follow);
            if self.levels.branches > 0 && self.scope.holds(&Key::Missing(location.real.clone())) {
                location.kind = Kind::Missing;
            }
            return Target::here(location);
        }
        let there = paths::Platform::Linux.fold(&cwd.written, path);
        match self.place.mounts.iter().find_map(|(inner, outer)| Some((outer, paths::below(inner, &there)?))) {
            Some((outer, rest)) => Target::here(self.trace.disk.locate(outer, rest, follow)),
            None => Target { location: Location::unseen(there), extent: Extent::Itself, foreign: true },
        }
    }

    fn variable(&mut self, name: &str, span: Span) -> Option<Text> {
        let found = variables::lookup(self, name, span);
        found.values.into_iter().next().filter(|_| found.is_set == Some(true))
    }

    fn assigned(&mut self, name: &str) -> Option<Text> {
        if !self.scope.has_variables() {
            return None;
        }
        match self.binding(Key::Variable(name.to_owned())) {
            Binding::Values { values, .. } => values.into_iter().next(),
            _ => None,
        }
    }

    fn input(&mut self, descriptor: u32) -> Option<Text> {
        self.streams.input_from(descriptor)
    }

    fn print(&mut self, text: Text) {
        self.write_to(1, text);
    }

    fn print_error(&mut self, text: Text) {
        self.write_to(2, text);
    }

    fn spawn(&mut self, child: Child) {
        processes::run_child(self, child);
    }

    fn note_happened(&mut self, id: EffectId) {
        self.steps.push(id);
        self.scope.set(Key::Step(id), Binding::Holds);
    }

    fn has_happened(&self, id: EffectId) -> bool {
        self.scope.holds(&Key::Step(id))
    }

    fn doubtful_steps(&self) -> Vec<EffectId> {
        self.pay(Cost::Comparison, self.steps.len());
        self.steps.iter().copied().filter(|&id| !self.has_happened(id)).collect()
    }

    fn output_of(&mut self, child: Child) -> Text {
        let pipe = self.capture(|walker| processes::run_child(walker, child));
        let output = if pipe.is_uncertain() { pipe.content().scrambled() } else { pipe.content() };
        output.with(output.trim_end_matches('\n'))
    }
}
