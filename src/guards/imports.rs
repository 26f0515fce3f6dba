//! `@path` in prompts, commands, skills and CLAUDE.md files, which the SDK expands without a tool call.

use super::{Breach, Case};
use crate::paths::{self, Disk, Follow, Kind, Location};
use crate::redact::{Known, Redactor};
use crate::rule::Rule;
use crate::secrets::Mention;
use crate::workspace::Workspace;

/// The SDK follows imports this deep.
const MAX_HOPS: usize = 5;
const INSTRUCTION_FILES: [&str; 3] = ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"];

pub struct Imports<'a> {
    pub workspace: &'a Workspace,
    pub disk: &'a Disk,
    /// Given if a file that merely holds a secret counts too.
    pub redaction: Option<(&'a Redactor, &'a Known)>,
}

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
    /// The files that `text` mentions and that are there to be expanded.
    pub fn mentioned(&self, text: &str, folder: &Location) -> Vec<Location> {
        let paths = mentions(text).take_while(|_| self.disk.budget.spend(2));
        paths
            .map(|path| self.workspace.locate_from(folder, path, self.disk))
            .filter(|file| file.kind != Kind::Missing)
            .collect()
    }

    pub fn would_leak(&self, file: &Location) -> bool {
        let holds_secret = |(redactor, known): (&Redactor, &Known)| {
            let text = (file.kind == Kind::File).then(|| paths::read_text(&file.real, &self.disk.budget)).flatten();
            text.is_some_and(|text| redactor.redact(&text, known).is_some())
        };
        self.workspace.secrets.is_secret(file, Mention::Loose, self.disk) || self.redaction.is_some_and(holds_secret)
    }

    /// The files with secrets that the instruction files of `folder` import, directly or not.
    pub fn in_instructions(&self, folder: &Location) -> Vec<Location> {
        let rules = self
            .disk
            .entries(&paths::join(&folder.real, ".claude/rules"))
            .into_iter()
            .map(|(name, _)| format!(".claude/rules/{name}"));
        let names = INSTRUCTION_FILES.into_iter().map(str::to_owned).chain(rules);
        let mut files: Vec<_> = names
            .map(|name| self.disk.locate(folder, &name, Follow::All))
            .filter(|file| file.kind == Kind::File)
            .collect();
        let mut leaks = Vec::new();
        for _ in 0..MAX_HOPS {
            let imported = files.iter().flat_map(|file| {
                let beside = Location::unseen(paths::parent(&file.written).unwrap_or_default().to_owned());
                self.mentioned(&paths::read_text(&file.real, &self.disk.budget).unwrap_or_default(), &beside)
            });
            let (leaking, plain): (Vec<_>, Vec<_>) = imported.partition(|file| self.would_leak(file));
            leaks.extend(leaking);
            files = plain;
        }
        leaks
    }

    /// A file with a secret that the slash command or skill of this name mentions.
    pub fn in_command(&self, name: &str) -> Option<Location> {
        let (name, workspace) = (name.trim_start_matches('/').replace(':', "/"), self.workspace);
        let folders = [paths::join(&workspace.root.real, ".claude"), workspace.config.real.clone()];
        let files = folders
            .iter()
            .flat_map(|folder| [format!("{folder}/commands/{name}.md"), format!("{folder}/skills/{name}/SKILL.md")]);
        let bodies =
            files.filter(|_| self.disk.is_visible()).filter_map(|file| paths::read_text(&file, &self.disk.budget));
        bodies.flat_map(|body| self.mentioned(&body, &workspace.root)).find(|file| self.would_leak(file))
    }
}

/// Reading a file loads the CLAUDE.md files of the folders above it, and a skill loads its own text.
pub(super) fn judge(case: &Case<'_>) -> Option<Breach> {
    let (workspace, disk) = (case.trace.workspace, &case.trace.disk);
    let imports =
        Imports { workspace, disk, redaction: case.policy.redacts.then_some((&case.policy.redactor, case.known)) };
    let leak = match case.tool {
        _ if !case.is_on(Rule::SecretImport) => None,
        "Skill" => imports.in_command(case.call.input.get("skill")?.as_str()?),
        "Read" => {
            let file = &case.trace.effects.first()?.action.target()?.location;
            let nested = paths::ancestors(&file.real).skip(1).take_while(|folder| {
                paths::below(&workspace.root.real, folder).is_some_and(|inside| !inside.is_empty())
            });
            let has_instructions = |folder: &&str| {
                ["CLAUDE.md", "CLAUDE.local.md", ".claude"]
                    .iter()
                    .any(|name| disk.kind(&paths::join(folder, name)) != Kind::Missing)
            };
            let mut leaks = nested
                .filter(has_instructions)
                .flat_map(|folder| imports.in_instructions(&Location::unseen(folder.to_owned())));
            leaks.find(|leak| !case.denied_imports.contains(&leak.real))
        }
        _ => None,
    };
    leak.map(|file| case.at(Rule::SecretImport, &file))
}
