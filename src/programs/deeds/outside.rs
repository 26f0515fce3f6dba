//! Answers a program's questions about the disk and the environment, as they will be when it starts.

use std::ops::ControlFlow;

use crate::code::{self, Outside, SourceFile};
use crate::model::effect::{Action, Target};
use crate::model::rule::Rule;
use crate::paths::{self, Kind, Location, Platform, Selection};
use crate::programs::Call;
use crate::support::budget::Budget;
use crate::support::names::lists;
use crate::workspace::Standing;

/// Folders of installed packages, whose code is a library's unless the agent has changed it.
const INSTALLED: &str = "node_modules site-packages dist-packages .venv venv";

/// A project's script may run many programs. This much takes a sixth of a call's budget, and further established code
/// counts as installed.
const MAX_ESTABLISHED_BYTES_A_SCRIPT: usize = 2 << 20;

pub struct Lookout<'c, 's, 'a>(pub &'c mut Call<'s, 'a>);

impl Lookout<'_, '_, '_> {
    fn locate(&self, path: &str) -> Location {
        let target = self.0.locate(path);
        if target.foreign { Location::unknown() } else { target.location }
    }
}

impl Outside for Lookout<'_, '_, '_> {
    fn budget(&self) -> &Budget {
        &self.0.shell.disk().budget
    }

    fn platform(&self) -> Platform {
        self.0.shell.disk().platform
    }

    fn variable(&mut self, name: &str) -> Option<String> {
        let given = self.0.env.iter().rfind(|(own, _)| own == name).map(|(_, value)| value.clone());
        given.or_else(|| self.0.shell.variable(name, self.0.span)).map(|value| value.known)
    }

    fn kind(&mut self, path: &str) -> Kind {
        self.locate(path).kind
    }

    fn entries(&mut self, folder: &str) -> Option<Vec<(String, Kind)>> {
        let (folder, disk) = (self.locate(folder), self.0.shell.disk());
        (folder.kind != Kind::Unseen)
            .then(|| disk.entries(&folder.real).into_iter().chain(disk.planned_entries(&folder.real)).collect())
    }

    fn secret_files(&mut self, folder: &str) -> Vec<String> {
        let (top, mut found) = (self.0.locate(folder).location, Vec::new());
        let trace = self.0.trace();
        let ignores = trace.workspace.ignores(&trace.disk);
        trace.workspace.secrets.find(&top, &Selection::default(), false, ignores, |file| {
            found.extend(paths::below(&top.written, &file.written).map(str::to_owned));
            ControlFlow::<()>::Continue(())
        });
        found
    }

    fn source(&mut self, path: &str) -> Option<SourceFile> {
        let file = Some(self.locate(path)).filter(|file| file.kind == Kind::File)?;
        let span = self.0.span;
        let trace = self.0.trace();
        let (established, earlier) = match trace.standing(&file.real) {
            Standing::Established => (true, None),
            Standing::Changed(earlier) => (false, earlier),
        };
        let is_installed = file.real.split('/').any(|name| lists(INSTALLED, name));
        let may_pass_over = established && trace.may_pass_over(&file.real);
        let is_sated = trace.setting.established && *trace.established_code_bytes() > MAX_ESTABLISHED_BYTES_A_SCRIPT;
        if may_pass_over && (is_installed || is_sated) {
            return None;
        }
        let text = match trace.written(&file.real) {
            Some(_) => {
                let content = trace.read(Target::here(file), span);
                trace.load(content).known
            }
            None if paths::is_past_limit(&file.real) => {
                if !may_pass_over {
                    trace.record(
                        Action::Unknown(Rule::UnknownLimit, "a program's file of more than 4 MiB".into()),
                        span,
                    );
                }
                return None;
            }
            None => trace.read_plain(&file.real)?,
        };
        *trace.established_code_bytes() += if established { text.len().min(code::MAX_ESTABLISHED_BYTES) } else { 0 };
        Some(SourceFile { text, established, may_pass_over, earlier })
    }
}
