//! `@path` in prompts, commands, skills and CLAUDE.md files, which the SDK expands without a tool call.

use std::collections::VecDeque;
use std::sync::Arc;

use super::names::HOME;
use crate::engine::{Failure, Refusal, Scene, attempt};
use crate::guards::sandbox::Bounds;
use crate::guards::{Breach, Case};
use crate::model::rule::{Decision, Rule};
use crate::paths::{self, Follow, Kind, Location};
use crate::redact::{Freshness, Known};
use crate::secrets::Mention;
use crate::support::budget::{Overrun, Pace};
use crate::support::names::lists;

/// The SDK follows imports this deep.
const MAX_HOPS: usize = 5;
const INSTRUCTION_FILES: [&str; 4] = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md"];
const MAX_FOLDERS: usize = 128;

pub struct Imports<'a> {
    pub bounds: Bounds<'a>,
    pub known: &'a Known,
    /// Whether the gate will see what is imported, and so hides its secrets.
    pub is_gated: bool,
}

/// A file that must not be expanded, and the rule that says so.
pub type Leak = (Rule, Location);

/// The paths that `text` mentions: `@path`, `@"a path"`, `@path#L1`, at its start or after a blank.
fn mentions(text: &str) -> impl Iterator<Item = &str> {
    let is_start = |at: usize| {
        text.get(..at)
            .and_then(|before| before.chars().next_back())
            .is_none_or(|last| last.is_whitespace() || "。、？！".contains(last))
    };
    text.match_indices('@').filter(move |(at, _)| is_start(*at)).filter_map(|(at, _)| {
        let rest = text.get(at + 1..)?;
        let end = |next: char| if rest.starts_with('"') { matches!(next, '"' | '\n') } else { next.is_whitespace() };
        let path = rest.trim_start_matches('"').split(end).next()?.split('#').next()?;
        Some(path.trim_end_matches(|last: char| !last.is_alphanumeric() && last != '_')).filter(|path| !path.is_empty())
    })
}

impl Imports<'_> {
    /// The first file that `text` must not mention.
    pub fn in_text(&self, text: &str, folder: &Location) -> Option<Leak> {
        self.mentioned(text, folder).into_iter().find_map(|file| Some((self.objection(&file)?, file)))
    }

    pub fn at_path(&self, path: &str) -> Option<Leak> {
        let file = self.bounds.workspace.locate(path, self.bounds.disk);
        Some((self.objection(&file)?, file))
    }

    pub fn refusal(&self, (rule, file): &Leak) -> Refusal {
        let why = match rule {
            Rule::SandboxRead => "is outside the folders that may be read",
            _ => "would be sent whole, and it holds a secret. Name the file without the @",
        };
        Refusal { rule: rule.id(), why: format!("@{} {why}", self.bounds.workspace.display(&file.written)) }
    }

    /// What the slash command or skill of this name must not mention.
    pub fn in_command(&self, name: &str, cwd: &Location) -> Option<Leak> {
        let (name, Bounds { workspace, disk, .. }) = (name.trim_start_matches('/').replace(':', "/"), &self.bounds);
        let folders = [paths::join(&workspace.root.real, ".claude"), workspace.home_of(&HOME, disk).real];
        let mut files = folders
            .iter()
            .flat_map(|folder| [format!("{folder}/commands/{name}.md"), format!("{folder}/skills/{name}/SKILL.md")])
            .map(|path| workspace.locate(&path, disk))
            .filter(|file| file.kind == Kind::File);
        files.find_map(|file| {
            let body = paths::read_text(&file.real, &disk.budget).unwrap_or_default();
            self.as_link(&file)
                .or_else(|| [cwd, &workspace.root].into_iter().find_map(|from| self.in_text(&body, from)))
        })
    }

    /// The instruction files of a real folder.
    pub fn instruction_files(&self, folder: &str) -> Vec<Location> {
        let disk = self.bounds.disk;
        let rule_folders = self.folders_under(&paths::join(folder, ".claude/rules"));
        let rules = rule_folders
            .iter()
            .flat_map(|folder| disk.entries(folder).into_iter().map(|(name, _)| paths::join(folder, &name)));
        INSTRUCTION_FILES
            .into_iter()
            .map(|name| paths::join(folder, name))
            .chain(rules)
            .map(|path| disk.locate(&Location::unknown(), &path, Follow::All))
            .filter(|file| file.kind == Kind::File)
            .collect()
    }

    /// What the instruction files of a real folder must not import, directly or not.
    pub fn in_instructions(&self, folder: &str) -> Vec<Leak> {
        let Bounds { workspace, disk, .. } = &self.bounds;
        let mut files = self.instruction_files(folder);
        let mut leaks: Vec<_> = files.iter().filter_map(|file| self.as_link(file)).collect();
        for _ in 0..MAX_HOPS {
            for file in std::mem::take(&mut files) {
                let beside = Location::unseen(paths::parent(&file.written).unwrap_or_default().to_owned());
                let text = paths::read_text(&file.real, &disk.budget).unwrap_or_default();
                for imported in self.mentioned(&text, &beside) {
                    match self.objection(&imported) {
                        Some(rule) => leaks.push((rule, imported)),
                        None => files.push(imported),
                    }
                }
            }
        }
        // Instructions above the root are the host's own, and may import from anywhere.
        let is_projects = workspace.is_in_roots(folder);
        leaks.retain(|(rule, _)| is_projects || *rule != Rule::SandboxRead);
        leaks
    }

    /// `top` and the first folders under it, nearest first, less hidden ones and dependencies.
    pub fn folders_under(&self, top: &str) -> Vec<String> {
        let disk = self.bounds.disk;
        let (mut found, mut pending) = (Vec::new(), VecDeque::new());
        pending.extend((disk.kind(top) != Kind::Missing).then(|| top.to_owned()));
        while let Some(folder) = pending.pop_front().filter(|_| found.len() < MAX_FOLDERS) {
            for (name, kind) in disk.entries(&folder) {
                if kind == Kind::Folder && !name.starts_with('.') && !lists("node_modules target vendor", &name) {
                    pending.push_back(paths::join(&folder, &name));
                }
            }
            found.push(folder);
        }
        found
    }

    /// The files that `text` mentions and that are there to be expanded.
    fn mentioned(&self, text: &str, folder: &Location) -> Vec<Location> {
        let Bounds { workspace, disk, .. } = &self.bounds;
        let paths = mentions(text).take_while(|_| disk.budget.spend(2));
        paths.map(|path| workspace.locate_from(folder, path, disk)).filter(Location::exists).collect()
    }

    /// A project's instruction file that is a link imports what it leads to.
    fn as_link(&self, file: &Location) -> Option<Leak> {
        let in_project = self.bounds.workspace.is_in_roots(&file.written);
        (in_project && file.real != file.written).then(|| Some((self.objection(file)?, file.clone()))).flatten()
    }

    fn objection(&self, file: &Location) -> Option<Rule> {
        let Bounds { policy, is_tenant, workspace, disk } = &self.bounds;
        let is_on = |rule| policy.decision(rule, *is_tenant) != Decision::Pass;
        // First, so that the answer says nothing of what is in a file out of reach.
        if is_on(Rule::SandboxRead) && !self.bounds.allow_reading(file) {
            return Some(Rule::SandboxRead);
        }
        let holds_secret = || {
            let text = (file.kind == Kind::File).then(|| paths::read_text(&file.real, &disk.budget)).flatten();
            let is_cut = || paths::is_past_limit(&file.real);
            text.is_some_and(|text| policy.redactor.redact(&text, self.known).is_some() || is_cut())
        };
        let is_secret = || workspace.secrets.is_secret(file, Mention::Loose, disk);
        (!self.is_gated && is_on(Rule::SecretImport) && (is_secret() || (policy.redacts && holds_secret())))
            .then_some(Rule::SecretImport)
    }

    /// What the SDK would import on loading the instructions of the folders between the root and `file`.
    fn above(&self, file: &Location) -> impl Iterator<Item = Leak> {
        let Bounds { workspace, disk, .. } = &self.bounds;
        let is_nested = |folder: &&str| paths::below(&workspace.root.real, folder).is_some_and(|rest| !rest.is_empty());
        let has_instructions = |folder: &&str| {
            let mut names = INSTRUCTION_FILES.iter().filter_map(|file| file.split('/').next());
            names.any(|name| disk.kind(&paths::join(folder, name)) != Kind::Missing)
        };
        let folders = paths::ancestors(&file.real).skip(1).take_while(is_nested).filter(has_instructions);
        folders.flat_map(|folder| self.in_instructions(folder))
    }
}

/// The rule that keeps a file from being attached whole, even with the secrets in it redacted.
pub fn unfit_to_attach(bounds: &Bounds<'_>, path: &str) -> Option<Rule> {
    let Bounds { policy, is_tenant, workspace, disk } = bounds;
    let is_on = |rule| policy.decision(rule, *is_tenant) != Decision::Pass;
    let file = Some(workspace.locate(path, disk)).filter(|file| file.kind == Kind::File)?;
    // Instructions above the root are the host's own.
    let is_hosts = !workspace.is_in_roots(&file.written) && paths::extension(&file.written) == Some("md");
    if is_on(Rule::SandboxRead) && !is_hosts && !bounds.allow_reading(&file) {
        return Some(Rule::SandboxRead);
    }
    (is_on(Rule::SecretImport) && workspace.secrets.is_secret(&file, Mention::Loose, disk))
        .then_some(Rule::SecretImport)
}

/// Runs `look` with the scene's imports and its folder.
pub async fn look<T: Send + 'static>(
    scene: &Arc<Scene>,
    is_gated: bool,
    look: impl Fn(&Imports<'_>, &Location) -> T + Send + 'static,
) -> Result<T, Failure> {
    let scene = Arc::clone(scene);
    attempt(move |pace| look_at(&scene, is_gated, pace, &look)).await
}

pub fn look_at<T>(
    scene: &Scene,
    is_gated: bool,
    pace: Pace,
    look: impl Fn(&Imports<'_>, &Location) -> T,
) -> Result<T, Overrun> {
    let known =
        if scene.guard.policy.redacts && !is_gated { scene.known(Freshness::Now, pace)? } else { Arc::default() };
    let (workspace, disk) = (&scene.premises().workspace, scene.premises().workspace.disk(pace));
    let imports = Imports { bounds: scene.bounds(&disk), known: &known, is_gated };
    let found = look(&imports, &workspace.locate(&scene.occasion.cwd, &disk));
    disk.budget.check().map(|()| found)
}

/// A skill loads its own text, and opening a file loads the instructions of the folders above it.
/// The SDK itself has been told not to read the `denied` files.
pub fn judge(case: &Case<'_>, opened: &[&Location], is_gated: bool, denied: &[String]) -> Option<Breach> {
    let (workspace, disk) = (case.trace.workspace, &case.trace.disk);
    let confines = case.is_on(Rule::SandboxRead) && case.policy.confines_reads(case.is_tenant);
    if !confines && (is_gated || !case.is_on(Rule::SecretImport)) {
        return None;
    }
    let imports = Imports { bounds: case.bounds(), known: case.known, is_gated };
    let (rule, file) = if case.call.standard_name == "Skill" {
        imports.in_command(case.call.input.get("skill")?.as_str()?, &workspace.locate(case.call.cwd, disk))?
    } else {
        opened.iter().flat_map(|file| imports.above(file)).find(|(_, file)| !denied.contains(&file.real))?
    };
    Some(case.at(rule, &file))
}
