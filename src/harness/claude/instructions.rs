//! CLAUDE.md and its kin, which the SDK loads at startup where no hook sees it. Only a full gate does.

use std::collections::{BTreeMap, BTreeSet};

use super::imports::Imports;
use super::names::HOME;
use crate::engine::{Refusal, Scene};
use crate::guards::sandbox::Bounds;
use crate::model::rule::Rule;
use crate::paths::{self, Location};
use crate::redact::Freshness;
use crate::support::budget::Pace;

/// What must be kept from loading.
#[derive(Debug, Default)]
pub struct Instructions {
    /// The imported files that the SDK is told not to read.
    pub denied_imports: Vec<String>,
    /// The instruction files that hold a secret themselves, each with the text that the model gets instead.
    pub redacted: BTreeMap<String, String>,
    /// Nothing was looked at, since the gate was expected to be full.
    pub were_left_to_gate: bool,
}

impl Instructions {
    pub fn survey(scene: &Scene) -> Self {
        let (guard, workspace) = (&scene.guard, &scene.premises().workspace);
        if !guard.policy.enforces || !(guard.is_on(Rule::SecretImport) || guard.is_on(Rule::SandboxRead)) {
            return Self::default();
        }
        let disk = workspace.disk(Pace::Patient);
        // This runs on the event loop, so in a large tree only names and shapes count.
        let known = guard.policy.redacts.then(|| scene.known(Freshness::LastSeen, Pace::Quick).ok()).flatten();
        let known = known.unwrap_or_default();
        let imports = Imports { bounds: scene.bounds(&disk), known: &known, is_gated: false };
        let start = workspace.locate(&scene.occasion.cwd, &disk);
        // Folders past these are looked at when a call opens a file in them, which is then refused.
        let mut folders = imports.folders_under(&start.real);
        folders.extend(folders_at_startup(&imports.bounds, &start));
        Self::in_folders(&imports, &folders)
    }

    pub fn for_the_model(&self) -> impl Iterator<Item = String> {
        self.redacted.iter().map(|(path, text)| format!("Instructions from {path}, with its secrets hidden:\n\n{text}"))
    }

    fn in_folders(imports: &Imports<'_>, folders: &[String]) -> Self {
        let Bounds { policy, disk, .. } = imports.bounds;
        let leaks = folders.iter().flat_map(|folder| imports.in_instructions(folder));
        let denied: BTreeSet<_> = leaks.flat_map(|(_, file)| [file.real, file.written]).collect();
        let files = folders.iter().filter(|_| policy.redacts).flat_map(|folder| imports.instruction_files(folder));
        let redacted = files.filter(|file| !denied.contains(&file.real)).filter_map(|file| {
            let redacted = policy.redactor.redact(&paths::read_text(&file.real, &disk.budget)?, imports.known)?;
            Some((file.written, redacted.text))
        });
        Self { redacted: redacted.collect(), denied_imports: denied.into_iter().collect(), were_left_to_gate: false }
    }
}

/// Why no prompt may be sent by an agent whose gate has turned out not to be full.
pub fn refusal(imports: &Imports<'_>, cwd: &Location) -> Option<Refusal> {
    let found = Instructions::in_folders(imports, &folders_at_startup(&imports.bounds, cwd));
    let file = imports.bounds.workspace.display(found.denied_imports.first().or(found.redacted.keys().next())?);
    let why = format!(
        "{file} would be sent with the project's instructions, and must not be. The gate cannot hide it here, since \
         mods are restricted or off: take the secret or the import out"
    );
    Some(Refusal { rule: Rule::SecretImport.id(), why })
}

fn folders_at_startup(bounds: &Bounds<'_>, cwd: &Location) -> Vec<String> {
    let config = bounds.workspace.home_of(&HOME, bounds.disk).real;
    paths::ancestors(&cwd.real).map(str::to_owned).chain([config]).collect()
}
