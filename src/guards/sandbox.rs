//! Reads and writes outside the allowed folders. Only the resolved path counts, so no link leads out.

use std::ops::ControlFlow;

use super::{Breach, Case};
use crate::git::Repository;
use crate::loss::caches::is_download_cache;
use crate::model::effect::{Action, Change, Effect, Extent, Target};
use crate::model::rule::Rule;
use crate::paths::{self, Disk, HOLE, Kind, Location};
use crate::policy::Compiled;
use crate::workspace::Workspace;

const HARMLESS_DEVICES: &str = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/stdin \
                                /dev/stdout /dev/stderr /dev/fd /proc/self/fd";
/// Running a program reads it.
const PROGRAM_FOLDERS: &str = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /opt/homebrew/bin";

/// The innermost of the project's folders that holds a real path.
pub fn root_of<'p>(case: &Case<'_>, path: &'p str) -> Option<&'p str> {
    let length = roots(case).filter(|root| paths::contains(root, path)).map(str::len).max();
    length.and_then(|length| path.get(..length)).or_else(|| root_in_worktree(case, path))
}

/// What stands for a root in a linked worktree of its repository. Tenants may each have one worktree of the same.
fn root_in_worktree<'p>(case: &Case<'_>, path: &'p str) -> Option<&'p str> {
    let (workspace, disk) = (case.trace.workspace, &case.trace.disk);
    if case.policy.confines(case.is_tenant) || path.starts_with("/dev/") {
        return None;
    }
    let linked = workspace.repository(path, disk).filter(Repository::is_linked)?;
    workspace.roots().find_map(|root| {
        let project =
            workspace.repository(&root.real, disk).filter(|git| git.common_folder() == linked.common_folder())?;
        let twin = case.trace.workspace.platform.fold(&linked.top, project.relative(&root.real).ok()?);
        path.get(..twin.len()).filter(|_| paths::contains(&twin, path))
    })
}

/// Whether a real path is in a download cache that is the agent's to clear.
pub fn may_clear(case: &Case<'_>, path: &str) -> bool {
    !is_configured(case) && is_download_cache(case.trace.workspace, path)
}

/// The roots, and the worktrees that the session has made or entered.
fn roots<'c>(case: &'c Case<'_>) -> impl Iterator<Item = &'c str> {
    let made_now = case.trace.new_worktrees();
    let roots = case.trace.workspace.roots().map(|root| root.real.as_str());
    roots
        .chain(case.trace.memory.worktrees())
        .chain(made_now.filter(|_| !is_configured(case)))
        .chain(case.trace.entered_worktree.as_deref())
}

fn is_configured(case: &Case<'_>) -> bool {
    case.policy.sandbox.is_some() || case.policy.confines(case.is_tenant)
}

pub(super) fn judge(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let target = effect.action.target().filter(|target| !target.foreign)?;
    let writes = !matches!(effect.action, Action::Read(_));
    // Unasked, the sandbox objects only to what is certain, and leaves git to its own rules.
    let is_minor = effect.setting.guessed || matches!(effect.action, Action::Write(_, Change::Repository));
    if !(if writes { is_configured(case) || !is_minor } else { case.policy.confines_reads(case.is_tenant) }) {
        return None;
    }
    let location = &target.location;
    if matches!(effect.action, Action::Delete(_)) && may_clear(case, &location.real) {
        return None;
    }
    // Of a path with an unknown part, only the folder before that part is certain.
    let known = location
        .real
        .split_once(HOLE)
        .map_or(&*location.real, |(start, _)| start.rsplit_once('/').map_or("", |(folder, _)| folder));
    let rule = if writes { Rule::SandboxWrite } else { Rule::SandboxRead };
    let may_be_no_path = effect.setting.guessed && !writes && !location.exists();
    if location.is_known() || !known.is_empty() {
        if !is_allowed(case, if location.is_known() { known } else { &location.real }, writes) {
            return (!may_be_no_path).then(|| case.at(rule, location));
        }
        if let Some(outside) = is_configured(case).then(|| link_out(case, target, writes)).flatten() {
            return Some(case.at(rule, &outside));
        }
    }
    // An unknown part may hold `..`.
    let is_doubtful = !location.is_known()
        && is_configured(case)
        && !effect.setting.established
        && !case.trace.workspace.is_temp(&location.real);
    (is_doubtful && (case.is_tenant || !may_be_no_path)).then(|| case.at(Rule::SandboxUnknown, location))
}

/// Where a recursive tool that follows links would leave the allowed folders.
fn link_out(case: &Case<'_>, target: &Target, writes: bool) -> Option<Location> {
    let Extent::Selected { selection, .. } = &target.extent else { return None };
    if !selection.follows_links || target.location.kind != Kind::Folder {
        return None;
    }
    case.trace.workspace.secrets.candidates(&target.location, selection, case.ignores(), |relative, found| {
        let reached = || {
            if found.kind == Kind::Folder {
                selection.may_enter(&target.location, relative, case.ignores())
            } else {
                selection.takes(&target.location, relative, Kind::File, case.ignores())
            }
        };
        if !is_allowed(case, &found.real, writes) && reached() {
            ControlFlow::Break(found.clone())
        } else {
            ControlFlow::Continue(())
        }
    })
}

fn is_allowed(case: &Case<'_>, path: &str, writes: bool) -> bool {
    case.bounds().allow(path, writes, root_of(case, path).is_some())
}

/// The folders that a policy lets an agent reach.
pub struct Bounds<'a> {
    pub policy: &'a Compiled,
    pub is_tenant: bool,
    pub workspace: &'a Workspace,
    pub disk: &'a Disk,
}

impl Bounds<'_> {
    /// Whether the agent may read a file that no call names, such as one mentioned in a prompt.
    pub fn allow_reading(&self, file: &Location) -> bool {
        let in_roots = self.workspace.is_in_roots(&file.real);
        !self.policy.confines_reads(self.is_tenant) || self.allow(&file.real, false, in_roots)
    }

    fn allow(&self, path: &str, writes: bool, in_roots: bool) -> bool {
        let (workspace, sandbox) = (self.workspace, self.policy.sandbox.as_ref());
        let in_any = |folders: &str| folders.split_ascii_whitespace().any(|folder| paths::contains(folder, path));
        let holds = |folder: &String| {
            if folder == "." { in_roots } else { paths::contains(&workspace.locate(folder, self.disk).real, path) }
        };
        let listed = |folders: Option<&Vec<String>>| folders.map_or(in_roots, |folders| folders.iter().any(holds));
        // The usual temp and settings folders are shared with other tenants.
        let is_shared = || match self.policy.confines(self.is_tenant) {
            true => workspace.private_home && paths::contains(&workspace.home.real, path),
            false => {
                workspace.is_temp(path)
                    || path == "/tmp"
                    || workspace
                        .in_harness_home(path)
                        .is_some_and(|(harness, inside)| (harness.is_for_agent)(inside, writes))
            }
        };
        listed(sandbox.and_then(|sandbox| sandbox.write.as_ref()))
            || (!writes && (listed(sandbox.and_then(|sandbox| sandbox.read.as_ref())) || in_any(PROGRAM_FOLDERS)))
            || in_any(HARMLESS_DEVICES)
            || is_shared()
    }
}
