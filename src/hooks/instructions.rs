//! CLAUDE.md and its kin, which the SDK loads at startup where no hook sees it.

use std::collections::{BTreeMap, BTreeSet};

use super::engine::Guard;
use crate::model::rule::Rule;
use crate::paths;
use crate::redact::Freshness;
use crate::support::budget::Pace;

/// What must be kept from loading.
#[derive(Clone, Debug, Default)]
pub struct Instructions {
    /// The imported files that the SDK is told not to read.
    pub denied_imports: Vec<String>,
    /// The instruction files that hold a secret themselves, each with the text that the model gets instead.
    pub redacted: BTreeMap<String, String>,
}

impl Guard {
    pub(super) fn survey_instructions(&self, cwd: &str) -> Instructions {
        if !self.policy.enforces || !(self.is_on(Rule::SecretImport) || self.is_on(Rule::SandboxRead)) {
            return Instructions::default();
        }
        let site = self.site(cwd);
        let disk = site.workspace.disk(Pace::Patient);
        // This runs on the event loop, so in a large tree only names and shapes count.
        let known = self.policy.redacts.then(|| self.known(&site, Freshness::LastSeen, Pace::Quick)).flatten();
        let known = known.unwrap_or_default();
        let imports = self.imports(&site, &disk, &known);
        let start = site.workspace.locate(cwd, &disk).real;
        // Folders past these are looked at when a call opens a file in them, which is then refused.
        let nested = imports.folders_under(&start);
        let above = paths::ancestors(&start).skip(1).chain([site.workspace.config.real.as_str()]);
        let folders: Vec<_> = above.chain(nested.iter().map(String::as_str)).collect();

        let leaks = folders.iter().flat_map(|folder| imports.in_instructions(folder));
        let denied: BTreeSet<_> = leaks.flat_map(|(_, file)| [file.real, file.written]).collect();
        let files = folders.iter().filter(|_| self.policy.redacts).flat_map(|folder| imports.instruction_files(folder));
        let redacted = files.filter(|file| !denied.contains(&file.real)).filter_map(|file| {
            let text = self.redact_text(&paths::read_text(&file.real, &disk.budget)?, &known)?.text;
            Some((file.written, text))
        });
        Instructions { redacted: redacted.collect(), denied_imports: denied.into_iter().collect() }
    }

    /// What the model is told when a session starts, and again after compaction.
    pub(super) fn opening_context(&self) -> Option<String> {
        let files = self.binding.instructions.redacted.iter();
        let instructions =
            files.map(|(path, text)| format!("Instructions from {path}, with its secrets hidden:\n\n{text}"));
        self.policy.context.iter().cloned().chain(instructions).reduce(|all, more| format!("{all}\n\n{more}"))
    }
}
